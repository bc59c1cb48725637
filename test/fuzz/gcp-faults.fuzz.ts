// Captures Google Cloud under random faults. Every verdict must be the clean run's, or unverified.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { capture } from '../../src/api/capture.ts';
import { parse } from '../../src/api/parse.ts';
import { createGcpService, type MockResources } from '../cloud/gcp.ts';
import { buildDriftedShopProject, buildDriftedState, findFalseVerdicts } from '../cloud/gcp-drift.ts';
import { createFaultInjector, faultPlanArbitrary } from '../cloud/gcp-faults.ts';
import { type MockService, startCloud } from '../cloud/server.ts';
import { assertForSeconds } from './time-limit.ts';

const seconds = Number(process.argv[2] ?? 10);
const clock = { now: () => new Date('2026-03-10T09:30:00Z'), sleep: async () => {} };

async function captureDriftReport(resources: MockResources, ...faults: MockService[]) {
  const directory = mkdtempSync(join(tmpdir(), 'stocktake-fuzz-'));
  const cloud = await startCloud([...faults, createGcpService(resources)]);
  try {
    writeFileSync(join(directory, 'terraform.tfstate'), JSON.stringify(buildDriftedState()));
    const env = { GOOGLE_OAUTH_ACCESS_TOKEN: 'fake-google-token' };
    await capture('gcp', { directory, env, clock, consent: ['gcp'], endpoint: cloud.url, projects: ['shop'] });
    const { artifacts, handoff } = await parse({ directory, clock });
    if (!handoff.ok) throw new Error('The gate failed');
    return artifacts.drift!;
  } finally {
    await cloud.close();
    rmSync(directory, { recursive: true });
  }
}

const baseline = await captureDriftReport({ projects: [buildDriftedShopProject()] });
const runCount = await assertForSeconds(seconds, [faultPlanArbitrary], async ({ access, bareSearch, ...plan }) => {
  const drift = await captureDriftReport(
    { projects: [buildDriftedShopProject()], access, bareSearch, pageSize: 20 },
    createFaultInjector(plan),
  );
  const mismatches = findFalseVerdicts(baseline, drift);
  if (mismatches.length > 0) throw new Error(mismatches.join('\n'));
  if (drift.summary.unverified > 0 && drift.gaps.length === 0) throw new Error('Unverified, with no gap to say why');
});
console.log(`${runCount} faulty captures of ${baseline.resources.length} resources gave no false verdict`);
