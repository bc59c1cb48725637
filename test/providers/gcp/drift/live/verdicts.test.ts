import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import type { MockResources } from '../../../../cloud/gcp.ts';
import {
  buildDriftedShopProject,
  buildDriftedState,
  EXPECTED_VERDICT_BY_NAME,
  findFalseVerdicts,
  getReportVerdicts,
  INJECTED_DRIFT_TYPES,
} from '../../../../cloud/gcp-drift.ts';
import { createFaultInjector, faultPlanArbitrary } from '../../../../cloud/gcp-faults.ts';
import { ASSET_API, captureGcp, startMockGoogle, stubMatchingRequests } from '../../collect/support.ts';
import { parseGcpRun } from './audit.ts';

const files = { 'terraform.tfstate': buildDriftedState() };

async function computeDrift(resources: MockResources, ...faults) {
  const { run } = await captureGcp(await startMockGoogle(resources, ...faults));
  return (await parseGcpRun(run, files)).drift;
}

it('finds each injected verdict for each common type', async () => {
  const { resources } = await computeDrift({ projects: [buildDriftedShopProject()] });
  for (const type of INJECTED_DRIFT_TYPES) {
    const typeFindings = resources.filter((finding) => finding.type === type);
    const getVerdictByName = (name: string) =>
      typeFindings.find((finding) => finding.name.split(/[.@]/)[0] === name)?.verdict;
    expect(
      Object.fromEntries(Object.keys(EXPECTED_VERDICT_BY_NAME).map((name) => [name, getVerdictByName(name)])),
      type,
    ).toEqual(EXPECTED_VERDICT_BY_NAME);
  }
});

it('gives the same verdicts by asset list, by search with service lists, and by service lists alone', async () => {
  const byList = getReportVerdicts(await computeDrift({ projects: [buildDriftedShopProject()] }));
  expect(Object.values(byList)).not.toContain('unverified');
  expect(getReportVerdicts(await computeDrift({ projects: [buildDriftedShopProject()], access: 'viewer' }))).toEqual(
    byList,
  );
  expect(
    getReportVerdicts(
      await computeDrift({ projects: [buildDriftedShopProject()], access: 'viewer', bareSearch: true }),
    ),
  ).toEqual(byList);
  expect(
    getReportVerdicts(await computeDrift({ projects: [buildDriftedShopProject({ disabled: [ASSET_API] })] })),
  ).toEqual(byList);
});

it('leaves a type that no service list covers unverified when the asset API is off', async () => {
  const main = 'resource "google_pubsub_schema" "s" {\n  project = "shop"\n  name = "s"\n}\n';
  const getVerdict = async (disabled: string[]) => {
    const { run } = await captureGcp(await startMockGoogle({ projects: [buildDriftedShopProject({ disabled })] }));
    const { drift } = await parseGcpRun(run, { 'main.tf': main });
    return [getReportVerdicts(drift)['google_pubsub_schema.s'], drift.gaps.some(({ closable }) => closable)];
  };
  expect(await getVerdict([])).toEqual(['missing', false]);
  expect(await getVerdict([ASSET_API])).toEqual(['unverified', true]);
});

it('compares the region that answered, and leaves the other unverified', async () => {
  const buildService = (name, location) =>
    `resource "google_cloud_run_v2_service" "${name}" {\n project = "shop"\n name = "${name}"\n location = "${location}"\n}\n`;
  const partial = stubMatchingRequests('namespaces/shop/services', { body: { unreachable: ['europe-west1'] } });
  const { run } = await captureGcp(
    await startMockGoogle({ projects: [buildDriftedShopProject({ disabled: [ASSET_API] })] }, partial),
  );
  const { drift } = await parseGcpRun(run, {
    'main.tf': buildService('a', 'us-central1') + buildService('b', 'europe-west1'),
  });
  expect(getReportVerdicts(drift)).toMatchObject({
    'google_cloud_run_v2_service.a': 'missing',
    'google_cloud_run_v2_service.b': 'unverified',
  });
});

it('gives no false verdict under faults', async () => {
  const baseline = await computeDrift({ projects: [buildDriftedShopProject()] });
  const property = fc.property(faultPlanArbitrary, async ({ access, bareSearch, ...plan }) => {
    const drift = await computeDrift(
      { projects: [buildDriftedShopProject()], access, bareSearch, pageSize: 20 },
      createFaultInjector(plan),
    );
    expect(findFalseVerdicts(baseline, drift)).toEqual([]);
  });
  await fc.assert(property, { seed: 4, numRuns: 12, endOnFailure: true });
});

it('gives no false verdict when a capture file is deleted', async () => {
  const baseline = await computeDrift({ projects: [buildDriftedShopProject()] });
  for (const deletedFilePattern of [/^asset\.list/, /^sql\.instances|^gke|^dns/, /policy|policies/]) {
    const { run, captures } = await captureGcp(await startMockGoogle({ projects: [buildDriftedShopProject()] }));
    for (const { call, file } of captures) if (deletedFilePattern.test(call)) rmSync(join(run, 'live-capture', file!));
    const { drift } = await parseGcpRun(run, files);
    expect(findFalseVerdicts(baseline, drift)).toEqual([]);
    expect(drift.gaps).toContainEqual(expect.objectContaining({ reason: 'damaged', closable: true }));
  }
});
