import { describe, expect, it } from 'vitest';
import { UNKNOWN, Unknown } from '../../../../src/model/partial.ts';
import {
  buildDeclaredResource,
  buildGcpAsset,
  buildSummaryAsset,
  COMPUTE,
  computeScenarioFindings,
  computeScenarioVerdicts,
  declareInCode,
  declareInState,
  PROJECT_NUMBER,
} from './scenario.ts';

const RING = 'locations/europe/keyRings/main';
const key = buildGcpAsset('cloudkms/CryptoKey', `${RING}/cryptoKeys/data`);
const buildTopic = (project) => buildGcpAsset('pubsub/Topic', `projects/${project}/topics/orders`);

describe('which resource a block means', () => {
  it.each([`projects/shop/${RING}`, `projects/${PROJECT_NUMBER}/${RING}`, 'shop/europe/main', 'europe/main'])(
    'reads the parent %s',
    (ring) => {
      const terraform = [declareInCode('google_kms_crypto_key.data', { name: 'data', key_ring: ring })];
      expect(computeScenarioVerdicts({ assets: [key], terraform })).toEqual({ data: 'in_sync fields_agree' });
    },
  );

  it('follows a reference to a parent whose id has no value yet', () => {
    const references = [{ field: 'key_ring', address: 'google_kms_key_ring.main', attribute: 'id' }];
    const terraform = [
      declareInCode('google_kms_key_ring.main', { name: 'main', location: 'Europe' }),
      declareInCode('google_kms_crypto_key.data', { name: 'data', key_ring: UNKNOWN }, { references }),
      declareInCode('google_kms_crypto_key.gone', { name: 'gone', key_ring: UNKNOWN }, { references }),
    ];
    expect(computeScenarioVerdicts({ assets: [buildGcpAsset('cloudkms/KeyRing', RING), key], terraform })).toEqual({
      main: 'in_sync fields_agree',
      data: 'in_sync fields_agree',
      gone: 'missing not_found',
    });
  });

  it("lets a self link's project and region override the provider's", () => {
    const router = buildGcpAsset('compute/Router', 'regions/us-east1/routers/edge', { nats: [{ name: 'out' }] });
    const code = { name: 'out', router: `${COMPUTE}/regions/us-east1/routers/edge` };
    const providerDefaults = { project: 'other', region: 'us-west1' };
    expect(
      computeScenarioVerdicts({
        assets: [router],
        terraform: [declareInCode('google_compute_router_nat.out', code, { providerDefaults })],
      }).out,
    ).toMatch(/^in_sync/);
  });

  it("takes the region from the provider's zone", () => {
    const terraform = [
      declareInCode('google_compute_address.web', { name: 'web' }, { providerDefaults: { zone: 'us-east1-b' } }),
    ];
    expect(computeScenarioFindings({ terraform })[0]).toMatchObject({ verdict: 'missing', location: 'us-east1' });
  });

  it('gives source without a project to the one captured project', () => {
    expect(
      computeScenarioVerdicts({ terraform: [declareInCode('google_pubsub_topic.orders', { name: 'orders' })] }),
    ).toEqual({
      orders: 'missing not_found',
    });
  });

  it.each([
    ['two projects were captured', { name: 'orders' }, ['shop', 'lab']],
    ['its project is unknown', { name: 'orders', project: UNKNOWN }, ['shop']],
  ])('matches by name and is never missing when %s', (_, code, projects) => {
    const terraform = [declareInCode('google_pubsub_topic.orders', code)];
    expect(computeScenarioVerdicts({ projects, terraform })).toEqual({ orders: 'unverified unknown_scope' });
    expect(computeScenarioVerdicts({ projects, terraform, assets: [buildTopic('shop')] })).toEqual({
      orders: 'in_sync fields_agree',
    });
  });

  it('never calls a bucket missing without knowing its project', () => {
    const terraform = [declareInCode('google_storage_bucket.files', { name: 'files', location: 'EU' })];
    expect(computeScenarioVerdicts({ projects: ['shop', 'lab'], terraform })).toEqual({
      files: 'unverified unknown_scope',
    });
  });

  it('leaves unverified only the names that a partly known one could be', () => {
    const assets = ['shop-logs-1a2b', 'scratch'].map((name) => buildGcpAsset('storage/Bucket', name));
    const terraform = [declareInCode('google_storage_bucket.logs', { name: new Unknown(['shop-logs-', '']) })];
    expect(computeScenarioVerdicts({ assets, terraform })).toMatchObject({
      'shop-logs-1a2b': 'unverified unknown_name',
      scratch: 'unmanaged not_in_terraform',
    });
  });

  it('matches what Google numbers by its id in state, or by its display name in source', () => {
    const assets = [buildGcpAsset('monitoring/AlertPolicy', 'alertPolicies/42', { displayName: 'Errors' })];
    const stateResource = declareInState('google_monitoring_alert_policy.a', {
      name: `projects/${PROJECT_NUMBER}/alertPolicies/42`,
      display_name: 'Old',
    });
    expect(computeScenarioVerdicts({ assets, terraform: [stateResource] })).toEqual({
      Errors: 'changed fields_differ',
    });
    const sourceResource = declareInCode('google_monitoring_alert_policy.a', { display_name: 'Errors' });
    expect(computeScenarioVerdicts({ assets, terraform: [sourceResource] })).toEqual({
      Errors: 'in_sync fields_agree',
    });
  });

  it('matches a service account by its id', () => {
    const email = 'deploy@shop.iam.gserviceaccount.com';
    const assets = [buildGcpAsset('iam/ServiceAccount', 'serviceAccounts/1098', { email })];
    expect(computeScenarioFindings({ assets })[0]).toMatchObject({
      name: 'deploy',
      import_id: `projects/shop/serviceAccounts/${email}`,
    });
    expect(
      computeScenarioVerdicts({
        assets,
        terraform: [declareInCode('google_service_account.d', { account_id: 'deploy' })],
      }),
    ).toEqual({
      deploy: 'in_sync fields_agree',
    });
  });

  it('tells MySQL users apart by host, and finds an IAM user without its domain', () => {
    const buildUser = (name, host) =>
      buildGcpAsset('sqladmin/User', `instances/db/users/${name}@${host}`, { name, host });
    const declareUser = (label, code) => declareInCode(`google_sql_user.${label}`, { instance: 'db', ...code });
    const verdicts = computeScenarioVerdicts({
      assets: [buildUser('app', '%'), buildUser('app', '10.0.0.1'), buildUser('deploy', '%')],
      terraform: [
        declareUser('app', { name: 'app' }),
        declareUser('iam', { name: 'deploy@shop.iam.gserviceaccount.com' }),
      ],
    });
    expect(verdicts).toEqual({
      app: 'in_sync fields_agree',
      deploy: 'in_sync fields_agree',
      'app@10.0.0.1': 'unmanaged not_in_terraform',
    });
  });

  it('reports a new name in the source as not applied', () => {
    const terraform = [
      declareInState('google_pubsub_topic.orders', { name: 'orders' }, { code: { name: 'purchases' } }),
    ];
    expect(computeScenarioFindings({ assets: [buildTopic('shop')], terraform })).toMatchObject([
      { verdict: 'changed', differences: [{ field: 'name', code: 'purchases', live: 'orders', cause: 'not_applied' }] },
    ]);
  });

  it('lets several blocks enable one service', () => {
    const assets = [buildGcpAsset('serviceusage/Service', 'services/run.googleapis.com', { state: 'ENABLED' })];
    const terraform = ['a', 'b'].map((label) =>
      declareInState(`google_project_service.${label}`, { service: 'run.googleapis.com' }),
    );
    expect(computeScenarioFindings({ assets, terraform }).map(({ verdict }) => verdict)).toEqual([
      'in_sync',
      'in_sync',
    ]);
  });
});

describe('what an absence proves', () => {
  const pool = declareInState('google_container_node_pool.web', { name: 'web', cluster: 'main', location: 'us-east1' });
  const CLUSTER = 'locations/us-east1/clusters/main';

  it.each([
    [
      'its cluster lacks it',
      { assets: [buildGcpAsset('container/Cluster', CLUSTER)] },
      'missing deleted_outside_terraform',
    ],
    ['clusters were denied', { denied: ['container/Cluster'] }, 'unverified denied'],
    [
      'only a summary of its cluster was captured',
      { assets: [buildSummaryAsset('container/Cluster', CLUSTER)] },
      'unverified settings_not_captured',
    ],
    ['its project was not asked for', { projects: ['lab'] }, 'out_of_scope not_asked'],
  ])('of a node pool when %s', (_, world, verdict) => {
    expect(computeScenarioVerdicts({ ...world, terraform: [pool] }).web).toBe(verdict);
  });

  it('counts a role that is deleted and still listed as gone', () => {
    const assets = [buildGcpAsset('iam/Role', 'roles/deployer', { deleted: true })];
    expect(computeScenarioFindings({ assets })).toEqual([]);
    expect(
      computeScenarioVerdicts({
        assets,
        terraform: [declareInState('google_project_iam_custom_role.d', { role_id: 'deployer' })],
      }).deployer,
    ).toMatch(/^missing/);
  });

  it('says nothing of a type that has no kind', () => {
    const terraform = [buildDeclaredResource('google_folder.teams', { state: { name: 'folders/42' } })];
    expect(computeScenarioFindings({ terraform })).toMatchObject([
      { verdict: 'unverified', reason: 'unsupported_type', severity: 'none' },
    ]);
  });
});
