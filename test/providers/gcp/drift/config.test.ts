import { describe, expect, it } from 'vitest';
import { UNKNOWN } from '../../../../src/model/partial.ts';
import { buildGcpConfig, createGcpReferenceFinder } from '../../../../src/providers/gcp/drift/index.ts';
import {
  buildGcpAsset,
  buildProjectPolicy,
  buildScenarioDriftInput,
  COMPUTE,
  computeScenarioOutcomes,
  declareInCode,
  declareInState,
  PROJECT_NUMBER,
} from './scenario.ts';

const buildConfigs = (world) => computeScenarioOutcomes(world).map(buildGcpConfig);
const EMAIL = 'api@shop.iam.gserviceaccount.com';

const service = buildGcpAsset('run/Service', 'locations/us-east1/services/api', {
  metadata: { name: 'api' },
  spec: {
    template: {
      metadata: {
        annotations: {
          'run.googleapis.com/cloudsql-instances': 'shop:us-east1:db,shop:us-east1:gone',
          'run.googleapis.com/vpc-access-connector': 'main',
        },
      },
      spec: {
        serviceAccountName: EMAIL,
        containers: [
          {
            image: 'api:2',
            env: [
              { name: 'MODE', value: 'hunter2' },
              { name: 'KEY', valueFrom: { secretKeyRef: { name: 'api-key' } } },
            ],
          },
        ],
      },
    },
  },
});

describe('config', () => {
  it("lets live values win under Terraform's names, and flattens Cloud SQL", () => {
    const assets = [
      buildGcpAsset('sqladmin/Instance', 'instances/db', {
        databaseVersion: 'POSTGRES_16',
        settings: { tier: 'db-custom-4-16384', dataDiskSizeGb: '50', storageAutoResize: false },
      }),
    ];
    const terraform = [
      declareInState('google_sql_database_instance.db', {
        name: 'db',
        root_password: 'hunter2',
        settings: [{ tier: 'db-f1-micro' }],
      }),
    ];
    const [config] = buildConfigs({ assets, terraform });
    expect(config).toMatchObject({
      name: 'db',
      project: 'shop',
      tier: 'db-custom-4-16384',
      disk_size_gb: 50,
      disk_autoresize: false,
      database_version: 'POSTGRES_16',
    });
    expect(config.settings.tier).toBe('db-custom-4-16384');
    expect(JSON.stringify(config)).not.toContain('hunter2');
  });

  it('lists an environment by its names alone, and names the newer type', () => {
    const template = [{ spec: [{ containers: [{ image: 'api:1', env: [{ name: 'OLD', value: 'hunter2' }] }] }] }];
    const terraform = [declareInState('google_cloud_run_service.api', { name: 'api', location: 'us-east1', template })];
    const [config] = buildConfigs({ assets: [service], terraform });
    expect(config).toMatchObject({ env_var_names: ['KEY', 'MODE'], live_type: 'google_cloud_run_v2_service' });
    expect(config.template.spec.containers).toEqual({ image: 'api:2' });
    expect(buildConfigs({ terraform })[0].env_var_names).toEqual(['OLD']);
    expect(buildConfigs({ assets: [service] })[0]).not.toHaveProperty('live_type');
  });

  it("gives a firewall's rules as Terraform's blocks", () => {
    const assets = [
      buildGcpAsset('compute/Firewall', 'global/firewalls/ssh', { allowed: [{ IPProtocol: 'tcp', ports: ['22'] }] }),
    ];
    expect(buildConfigs({ assets })[0].allow).toEqual([{ protocol: 'tcp', ports: ['22'] }]);
  });

  it("hides a value whose key suggests a secret, and keeps a secret's name", () => {
    const code = {
      secret_id: 'db-password',
      labels: { api_token: 'hunter2', team: 'web' },
      rotation: [{ rotation_period: UNKNOWN }],
    };
    expect(buildConfigs({ terraform: [declareInCode('google_secret_manager_secret.db', code)] })).toEqual([
      { secret_id: 'db-password', project: 'shop', labels: { api_token: '[REDACTED]', team: 'web' } },
    ]);
  });

  it("keeps none of a notification channel's settings", () => {
    const state = {
      name: 'projects/shop/notificationChannels/1',
      labels: { url: 'https://example.com/hook?key=hunter2' },
    };
    expect(JSON.stringify(declareInState('google_monitoring_notification_channel.hook', state))).not.toContain(
      'hunter2',
    );
  });

  it('keeps the identifying attributes of a type that has no definition', () => {
    const code = { connection_id: 'warehouse', location: 'EU', cloud_sql: [{ credential: [{ password: 'hunter2' }] }] };
    expect(buildConfigs({ terraform: [declareInCode('google_bigquery_connection.w', code)] })).toEqual([
      { connection_id: 'warehouse', location: 'EU' },
    ]);
  });
});

describe('references', () => {
  it('resolves names, emails, connection names and project numbers to live resources only', () => {
    const { live } = buildScenarioDriftInput({
      assets: [
        service,
        buildGcpAsset('cloudresourcemanager/Project', 'projects/shop', { projectNumber: PROJECT_NUMBER }),
        buildGcpAsset('sqladmin/Instance', 'instances/db', {
          settings: { ipConfiguration: { privateNetwork: `projects/${PROJECT_NUMBER}/global/networks/main` } },
        }),
        buildGcpAsset('sqladmin/Database', 'instances/db/databases/orders'),
        buildGcpAsset('vpcaccess/Connector', 'locations/us-east1/connectors/main', { network: 'main' }),
        buildGcpAsset('compute/Network', 'global/networks/main'),
        buildGcpAsset('compute/Subnetwork', 'regions/us-east1/subnetworks/web', {
          network: `${COMPUTE}/global/networks/main`,
        }),
        buildGcpAsset('iam/ServiceAccount', `serviceAccounts/${EMAIL}`, { email: EMAIL }),
        buildGcpAsset('secretmanager/Secret', 'secrets/api-key'),
      ],
      policies: [buildProjectPolicy({ 'roles/cloudsql.client': [`serviceAccount:${EMAIL}`] })],
    });
    const find = createGcpReferenceFinder(live);
    const getType = (key) => live.find((resource) => resource.key === key).type.replace('google_', '');
    const edges = live.flatMap((resource) =>
      find(resource).map(({ key }) => `${getType(resource.key)} > ${getType(key)}`),
    );
    expect(edges.sort()).toEqual([
      'cloud_run_v2_service > secret_manager_secret',
      'cloud_run_v2_service > service_account',
      'cloud_run_v2_service > sql_database_instance',
      'cloud_run_v2_service > vpc_access_connector',
      'compute_subnetwork > compute_network',
      'project_iam_member > project',
      'project_iam_member > service_account',
      'sql_database > sql_database_instance',
      'sql_database_instance > compute_network',
      'vpc_access_connector > compute_network',
    ]);
  });
});

describe('a resource that only the source has', () => {
  it("is in its provider's region", () => {
    const subnet = {
      ...declareInCode('google_compute_subnetwork.a', { name: 'a' }),
      providerDefaults: { region: 'us-east1' },
    };
    expect(buildConfigs({ terraform: [subnet] })).toMatchObject([{ name: 'a', region: 'us-east1' }]);
  });
});
