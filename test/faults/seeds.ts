import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { discover } from '../../src/api/discover.ts';
import { PROVIDERS } from '../../src/model/provider.ts';
import { startCloud } from '../cloud/server.ts';
import { CAPTURED_AT, PROJECTS } from '../demo/company.ts';
import { createFakeClock } from '../support/clock.ts';
import { FAKE_CREDENTIALS } from '../support/command.ts';
import { createEdgeCaseServices, createEdgeCaseWorkspace } from './edge-cases.ts';
import { injectNetworkFaults } from './network.ts';

export interface SeedResult {
  /** Verdicts and totals that are neither the clean run's nor marked as unknown. */
  wrong: string[];
  findings: number;
  unverified: number;
}

/** Runs the whole job without faults, and returns the function that runs it under a seed's faults and compares. */
export async function createFaultHarness() {
  const tempDirectory = mkdtempSync(join(tmpdir(), 'stocktake-faults-'));
  const directory = createEdgeCaseWorkspace(join(tempDirectory, 'workspace'));
  const cloud = await startCloud(createEdgeCaseServices());

  async function runDiscover(stallTimeout?: number) {
    const run = join(tempDirectory, 'run');
    rmSync(run, { recursive: true, force: true });
    cloud.requests = [];
    const clock = createFakeClock(CAPTURED_AT);
    return discover({
      directory,
      run,
      clock,
      stallTimeout,
      projects: PROJECTS,
      consent: PROVIDERS,
      endpoint: cloud.url,
      env: FAKE_CREDENTIALS,
    });
  }

  const baseline = (await runDiscover()).artifacts;
  const verdicts = new Map(baseline.drift.resources.map(({ id, verdict }) => [id, verdict]));

  async function runSeed(seed: number): Promise<SeedResult> {
    cloud.services = [injectNetworkFaults(seed, createEdgeCaseServices(seed))];
    const { artifacts, handoff, gaps } = await runDiscover(200);
    const findings = artifacts.drift.resources;
    const mismatches = findings
      .filter(({ id, verdict }) => verdict !== 'unverified' && verdict !== verdicts.get(id))
      .map(({ id, verdict, reason }) => `${id} is ${verdict} (${reason}), not ${verdicts.get(id) ?? 'absent'}`);
    const seen = new Set(findings.map(({ id }) => id));
    const missingFindings = baseline.drift.resources.filter(
      ({ id, verdict }) => verdict === 'unmanaged' && !seen.has(id),
    );
    const baselineGaps = new Set(baseline.drift.gaps.map(({ detail }) => detail));
    for (const { id, provider } of missingFindings) {
      if (!gaps.some((gap) => gap.provider === provider && !baselineGaps.has(gap.detail)))
        mismatches.push(`${id} is gone without a gap`);
    }
    const cost = artifacts.openaiUsage?.summary.monthly_cost_usd ?? null;
    if (cost !== null && cost !== baseline.openaiUsage.summary.monthly_cost_usd)
      mismatches.push(`OpenAI cost is ${cost}`);
    mismatches.push(...handoff.failures.map(({ message }) => message));
    return { wrong: mismatches, findings: findings.length, unverified: artifacts.drift.summary.unverified };
  }

  async function closeHarness() {
    await cloud.close();
    rmSync(tempDirectory, { recursive: true, force: true });
  }
  return { clean: baseline, run: runSeed, close: closeHarness };
}
