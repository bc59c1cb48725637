import { parse } from '../../../../src/api/parse.ts';
import type { CaptureSettings } from '../../../../src/collect/capture.ts';
import { createHerokuService, type HerokuAccountSpec, type MockHerokuOptions } from '../../../cloud/heroku.ts';
import { type MockResponse, type MockService, startCloud } from '../../../cloud/server.ts';
import { captureFromMockCloud, createFakeClock } from '../../../support/capture.ts';
import { createTempDirectory } from '../../../support/directories.ts';
import { buildHerokuState, type HerokuStateEntry } from './company.ts';

export type { HerokuStateEntry };

/** Answers in Heroku's place for the paths that match. */
export function stubPathResponse(path: RegExp, response: MockResponse): MockService {
  return (request) => (path.test(request.path) ? response : undefined);
}

const stubEmptyInvoices = stubPathResponse(/\/(?:invoices|usage\/\w+)$/, { body: [] });

export type HerokuCaptureTestOptions = Partial<CaptureSettings> & {
  run?: string;
  heroku?: MockHerokuOptions;
  faults?: MockService[];
  latency?: number;
};

export async function captureAccount(
  account: HerokuAccountSpec,
  { heroku, faults = [], latency, ...settings }: HerokuCaptureTestOptions = {},
) {
  const service = createHerokuService(account, heroku);
  const cloud = await startCloud([...faults, service, stubEmptyInvoices], { latency });
  try {
    const record = await captureFromMockCloud(cloud, 'heroku', settings);
    return {
      ...record,
      requests: cloud.requests,
      paths: cloud.requests.map(({ path }) => path),
      peak: cloud.peak,
      bucket: service.bucket,
    };
  } finally {
    await cloud.close();
  }
}

export interface HerokuTestWorkspace {
  state?: HerokuStateEntry[];
  files?: Record<string, unknown>;
}

/** Parses a workspace against a run, and fails unless the result passes the hand-off validation. */
export async function parseHerokuWorkspace({ state, files }: HerokuTestWorkspace, run: string = createTempDirectory()) {
  const directory = createTempDirectory({ ...(state && { 'terraform.tfstate': buildHerokuState(state) }), ...files });
  const result = await parse({ directory, run, clock: createFakeClock() });
  if (!result.handoff.ok) throw new Error(JSON.stringify(result.handoff));
  const { drift, herokuInventory: inventory } = result.artifacts;
  const findings = drift!.resources;
  return {
    ...result,
    findings,
    inventory: inventory!,
    /** By Terraform address, or by id without the provider. */
    finding: (key: string) => findings.find(({ address, id }) => address === key || id === `heroku:${key}`)!,
    resource: (id: string) => inventory!.resources.find(({ resource_id }) => resource_id === id)!,
    /** The addresses, else the ids, of the findings that have one of these verdicts. */
    judged: (...verdicts: string[]) =>
      findings
        .filter(({ verdict }) => verdicts.includes(verdict))
        .map(({ address, id }) => address ?? id.slice('heroku:'.length))
        .sort(),
  };
}

export async function auditHerokuAccount(
  account: HerokuAccountSpec,
  { state, files, ...capture }: HerokuTestWorkspace & HerokuCaptureTestOptions = {},
) {
  return parseHerokuWorkspace({ state, files }, (await captureAccount(account, capture)).run);
}

/** A run that holds these files of the CLI, with their manifest. `extraCaptures` are further entries of it. */
export function createCliCaptureRun(
  files: Record<string, unknown>,
  manifest: object = {},
  extraCaptures: object[] = [],
): string {
  const captures = [
    ...Object.keys(files).map((file) => ({ command: 'heroku', file, status: 'ok', note: null })),
    ...extraCaptures,
  ];
  const metadata = { captured_at: '2026-03-09T12:00:00Z', account: 'deploy@example.com', cli_version: 'heroku/11.9.0' };
  const allFiles = { ...files, 'manifest.json': { ...metadata, captures, ...manifest } };
  return createTempDirectory(
    Object.fromEntries(Object.entries(allFiles).map(([name, content]) => [`live-capture/${name}`, content])),
  );
}
