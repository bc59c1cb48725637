import { describe, expect, it } from 'vitest';
import { buildMockAsset, buildPermissionDeniedError, type MockProject } from '../../../cloud/gcp.ts';
import { getReportVerdicts } from '../../../cloud/gcp-drift.ts';
import { parseGcpRun } from '../drift/live/audit.ts';
import { ASSET_API, captureGcp, getSortedNames, startMockGoogle, stubMatchingRequests } from './support.ts';

const buildProject = (overrides: Partial<MockProject>): MockProject => ({
  id: 'shop',
  number: '111',
  disabled: [ASSET_API],
  ...overrides,
});

describe("BigQuery's list of datasets", () => {
  const assets = ['sales', 'payroll', '_staging'].map((id) =>
    buildMockAsset('bigquery/Dataset', `projects/shop/datasets/${id}`),
  );
  const source = ['sales', 'payroll', '_staging', 'gone']
    .map((id) => `resource "google_bigquery_dataset" "${id}" {\n project = "shop"\n dataset_id = "${id}"\n}\n`)
    .join('');

  async function getDatasetVerdicts(run: string) {
    const verdictsByAddress = getReportVerdicts((await parseGcpRun(run, { 'main.tf': source })).drift);
    return ['sales', 'payroll', '_staging', 'gone'].map((id) => verdictsByAddress[`google_bigquery_dataset.${id}`]);
  }

  it('has the hidden ones too', async () => {
    const { run } = await captureGcp(await startMockGoogle({ projects: [buildProject({ assets })] }));
    expect(await getDatasetVerdicts(run)).toEqual(['in_sync', 'in_sync', 'in_sync', 'missing']);
  });

  it('proves none missing to a credential that may read only some, until it is resumed with the grant', async () => {
    const shop = buildProject({ assets, readableDatasets: ['sales'] });
    const cloud = await startMockGoogle({ projects: [shop] });
    const { run, live } = await captureGcp(cloud);
    expect(await getDatasetVerdicts(run)).toEqual(['in_sync', 'unverified', 'unverified', 'unverified']);
    expect(live.listGaps(() => true)).toContainEqual(
      expect.objectContaining({ detail: expect.stringContaining('bigquery.datasets.get on the project') }),
    );
    shop.readableDatasets = undefined;
    await captureGcp(cloud, { run, resume: true });
    expect(await getDatasetVerdicts(run)).toEqual(['in_sync', 'in_sync', 'in_sync', 'missing']);
  });

  it.each([true, false])('leaves a gap to close only if a dataset is declared (%s)', async (isDeclared) => {
    const { live } = await captureGcp(
      await startMockGoogle({ projects: [buildProject({ assets, readableDatasets: [] })] }),
    );
    expect(live.listGaps(() => isDeclared).filter(({ detail }) => detail.startsWith('bigquery.'))).toMatchObject([
      { reason: 'denied', closable: isDeclared, advice: expect.stringContaining('Grant bigquery.datasets.get') },
    ]);
  });

  it('proves none missing when the permission cannot be tested', async () => {
    const { run } = await captureGcp(
      await startMockGoogle(
        { projects: [buildProject({ assets })] },
        stubMatchingRequests(':testIamPermissions', buildPermissionDeniedError()),
      ),
    );
    expect(await getDatasetVerdicts(run)).toEqual(['in_sync', 'in_sync', 'in_sync', 'unverified']);
  });

  it('does not overrule the search on a dataset that the credential may not read', async () => {
    const shop = buildProject({ assets, readableDatasets: ['sales'], disabled: [] });
    const { run } = await captureGcp(await startMockGoogle({ projects: [shop], access: 'viewer' }));
    expect((await getDatasetVerdicts(run)).slice(0, 3)).toEqual(['in_sync', 'in_sync', 'in_sync']);
  });
});

describe('the databases and users of Cloud SQL', () => {
  const source = ['database', 'user']
    .map((type) => `resource "google_sql_${type}" "app" {\n project = "shop"\n instance = "main"\n name = "app"\n}\n`)
    .join('');

  function buildInstanceAssets(name: string, activationPolicy: string, overrides = {}) {
    const path = `projects/shop/instances/${name}`;
    return [
      buildMockAsset('sqladmin/Instance', path, { region: 'us-east1', settings: { activationPolicy }, ...overrides }),
      buildMockAsset('sqladmin/Database', `${path}/databases/app`),
      buildMockAsset('sqladmin/User', `${path}/users/app`),
    ];
  }

  async function auditSqlAssets(assets: MockProject['assets']) {
    const { run } = await captureGcp(await startMockGoogle({ projects: [buildProject({ assets, disabled: [] })] }));
    const { resources, gaps } = (await parseGcpRun(run, { 'main.tf': source })).drift;
    const sqlResources = resources.filter(({ type }) => /^google_sql_(?:database|user)$/.test(type));
    return { verdicts: sqlResources.map(({ verdict }) => verdict).sort(), gaps };
  }

  it('are unverified on an instance that is stopped, with one gap that says how to start it', async () => {
    const { verdicts, gaps } = await auditSqlAssets(buildInstanceAssets('main', 'NEVER'));
    expect(verdicts).toEqual(['unverified', 'unverified']);
    expect(gaps).toEqual([
      expect.objectContaining({
        detail: expect.stringContaining('instance main is not running, so its databases and users cannot be listed'),
        advice: expect.stringContaining('gcloud sql instances patch main --activation-policy always --project shop'),
        closable: true,
      }),
    ]);
  });

  it.each([
    ['ALWAYS', ['in_sync', 'in_sync', 'platform_owned', 'platform_owned'], []],
    ['NEVER', ['in_sync', 'in_sync'], [expect.stringContaining('instance copy is not running')]],
  ])('are compared on a primary whose replica is activated %s', async (policy, expected, details) => {
    const replica = buildInstanceAssets('copy', policy, { masterInstanceName: 'shop:main' });
    const { verdicts, gaps } = await auditSqlAssets([...buildInstanceAssets('main', 'ALWAYS'), ...replica]);
    expect([verdicts, gaps.map(({ detail }) => detail)]).toEqual([expected, details]);
  });
});

it("asks Compute Engine's aggregated lists for every sort of scope, as gcloud does", async () => {
  const cloud = await startMockGoogle({ projects: [buildProject({})] });
  await captureGcp(cloud);
  const aggregated = cloud.requests.filter(({ path }) => path.includes('/aggregated/'));
  expect(new Set(aggregated.map(({ query }) => query.get('includeAllScopes')))).toEqual(new Set(['true']));
});

it.each([
  [[], 'gap'],
  [['global'], 'gap'],
  [['us-east1'], 'complete'],
])("when Vertex AI's locations are %j, calls its endpoints' listing a %s", async (ids, status) => {
  const body = { locations: ids.map((locationId) => ({ locationId })) };
  const locations = stubMatchingRequests(/^aiplatform\.googleapis\.com\/v1\/projects\/shop\/locations\?/, { body });
  const { live } = await captureGcp(await startMockGoogle({ projects: [buildProject({})] }, locations));
  expect(live.getCoverage('aiplatform.googleapis.com/Endpoint', 'shop', 'us-east1').status).toBe(status);
});

it('finds an enabled service under the project number, past the largest page, and no disabled one', async () => {
  const buildServiceAsset = (name: string, state: string) =>
    buildMockAsset('serviceusage/Service', `projects/shop/services/${name}`, {
      name: `projects/111/services/${name}`,
      state,
    });
  const enabled = Array.from({ length: 201 }, (_, index) => buildServiceAsset(`api${index}.googleapis.com`, 'ENABLED'));
  const cloud = await startMockGoogle({
    projects: [buildProject({ assets: [...enabled, buildServiceAsset('off.googleapis.com', 'DISABLED')] })],
  });
  const { live } = await captureGcp(cloud);
  expect(getSortedNames(live.assets.filter(({ assetType }) => assetType === enabled[0].assetType))).toEqual(
    getSortedNames(enabled),
  );
  expect(cloud.requests.filter(({ host }) => host.startsWith('serviceusage.'))).toHaveLength(2);
});
