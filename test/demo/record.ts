import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { capture } from '../../src/api/capture.ts';
import { systemClock } from '../../src/model/clock.ts';
import { PROVIDERS } from '../../src/model/provider.ts';
import { CAPTURE_DIRECTORIES } from '../../src/run/manifest.ts';
import { startCloud } from '../cloud/server.ts';
import { FAKE_CREDENTIALS } from '../support/command.ts';
import { CAPTURED_AT, createCompanyServices, PROJECTS } from './company.ts';

/** Captures the company into `run` with the real collector, and leaves the capture directories alone there. */
export async function recordCompany(run: string): Promise<void> {
  const cloud = await startCloud(createCompanyServices());
  const directory = mkdtempSync(join(tmpdir(), 'stocktake-record-'));
  const options = {
    directory,
    run,
    projects: PROJECTS,
    consent: PROVIDERS,
    endpoint: cloud.url,
    env: FAKE_CREDENTIALS,
    clock: systemClock(CAPTURED_AT),
  };
  try {
    for (const provider of PROVIDERS) await capture(provider, options);
  } finally {
    await cloud.close();
    rmSync(directory, { recursive: true });
  }
  for (const name of ['.phase-status.json', 'run-inputs.json', '.gitignore']) rmSync(join(run, name), { force: true });
  // The port is the only thing that differs from one recording to the next.
  for (const manifest of CAPTURE_DIRECTORIES.map((captureDirectory) => join(run, captureDirectory, 'manifest.json'))) {
    writeFileSync(manifest, readFileSync(manifest, 'utf8').replaceAll(cloud.url, 'http://127.0.0.1'));
  }
}
