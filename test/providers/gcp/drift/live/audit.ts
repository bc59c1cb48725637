import { parse } from '../../../../../src/api/parse.ts';
import { createFakeClock } from '../../../../support/capture.ts';
import { createTempDirectory } from '../../../../support/directories.ts';

export async function parseGcpRun(run: string | undefined, files: Record<string, unknown> = {}) {
  const result = await parse({ directory: createTempDirectory(files), run, clock: createFakeClock() });
  const { drift, gcpInventory, gcpClusters } = result.artifacts;
  return { ...result, drift: drift!, inventory: gcpInventory!, clusters: gcpClusters! };
}
