import { buildMockAsset, buildPermissionDeniedError, createGcpService, type MockResources } from '../cloud/gcp.ts';
import { createHerokuService } from '../cloud/heroku.ts';
import type { HerokuAccountSpec } from '../cloud/heroku-account.ts';
import { createHerokuBillingService, type MockHerokuBilling } from '../cloud/heroku-billing.ts';
import { createOpenaiService, type MockOpenaiOrganization } from '../cloud/openai.ts';
import type { MockService } from '../cloud/server.ts';

// The live side of the synthetic company whose repository is captures/workspace.

export const CAPTURED_AT = new Date('2026-12-08T09:30:00Z');
export const PROJECTS = ['larkspur-data', 'larkspur-prod'];

/** Every finding but those in sync and the platform's own, as `type name`. */
export const EXPECTED_FINDINGS = {
  'google_compute_firewall allow-ssh-from-office': 'changed',
  'google_sql_database_instance orders-prod': 'changed',
  'heroku_formation web': 'changed',
  'google_pubsub_topic order-events-dead-letters': 'missing',
  'google_storage_bucket larkspur-customer-exports': 'unmanaged',
  'google_storage_bucket_iam_member roles/storage.objectViewer allUsers': 'unmanaged',
  'google_compute_instance forecast-experiment': 'unmanaged',
  'heroku_addon redis-granite-77310': 'unmanaged',
  'heroku_formation worker': 'unmanaged',
  'google_cloud_scheduler_job nightly-export': 'unverified',
  'google_storage_bucket larkspur-sandbox-notebooks': 'out_of_scope',
  'google_storage_bucket larkspur-loadtest-w49': 'ignored',
};

const REGION = 'europe-west1';
const COMPUTE = 'https://www.googleapis.com/compute/v1';

/** `secret` stands in each position where Google can send one. */
export function buildCompanyGcpResources(secret = 'not-a-real-secret'): MockResources {
  const prod = 'projects/larkspur-prod';
  const data = 'projects/larkspur-data';
  const network = `${prod}/global/networks/prod-vpc`;
  const defaultNetwork = `${COMPUTE}/${data}/global/networks/default`;

  const buildBucket = (name: string, labels?: object, policy?) =>
    buildMockAsset(
      'storage/Bucket',
      `larkspur-${name}`,
      {
        location: 'EU',
        storageClass: 'STANDARD',
        labels,
        iamConfiguration: { uniformBucketLevelAccess: { enabled: true } },
      },
      { policy },
    );
  const buildServiceAssets = (name: string, displayName: string, version: string) => {
    const email = `${name}@larkspur-prod.iam.gserviceaccount.com`;
    const container = {
      image: `europe-docker.pkg.dev/larkspur-prod/apps/${name}:${version}`,
      env: [{ name: 'DATABASE_URL', value: secret }],
      command: ['serve', secret],
      args: [secret],
    };
    const annotations = {
      'run.googleapis.com/cloudsql-instances': `larkspur-prod:${REGION}:orders-prod`,
      'example.com/note': secret,
    };
    return [
      buildMockAsset('iam/ServiceAccount', `${prod}/serviceAccounts/${email}`, { displayName }),
      buildMockAsset('run/Service', `${prod}/locations/${REGION}/services/${name}`, {
        spec: { template: { metadata: { annotations }, spec: { serviceAccountName: email, containers: [container] } } },
      }),
    ];
  };
  const ssh = { direction: 'INGRESS', sourceRanges: ['0.0.0.0/0'], allowed: [{ IPProtocol: 'tcp', ports: ['22'] }] };

  const shop = [
    buildMockAsset('compute/Network', network, {
      autoCreateSubnetworks: false,
      routingConfig: { routingMode: 'REGIONAL' },
    }),
    buildMockAsset('compute/Subnetwork', `${prod}/regions/${REGION}/subnetworks/prod-apps`, {
      network: `${COMPUTE}/${network}`,
      ipCidrRange: '10.20.1.0/24',
    }),
    buildMockAsset('compute/Firewall', `${prod}/global/firewalls/allow-ssh-from-office`, {
      ...ssh,
      network: `${COMPUTE}/${network}`,
      priority: 1000,
    }),
    buildMockAsset('dns/ManagedZone', `${prod}/managedZones/larkspur-public`, {
      dnsName: 'larkspur.example.',
      description: 'Public names',
      visibility: 'public',
    }),
    buildMockAsset('sqladmin/Instance', `${prod}/instances/orders-prod`, {
      region: REGION,
      databaseVersion: 'POSTGRES_16',
      rootPassword: secret,
      settings: {
        tier: 'db-custom-8-30720',
        availabilityType: 'REGIONAL',
        dataDiskSizeGb: '137',
        storageAutoResize: true,
        backupConfiguration: { enabled: true },
      },
    }),
    buildMockAsset('redis/Instance', `${prod}/locations/${REGION}/instances/carts`, {
      tier: 'BASIC',
      memorySizeGb: 2,
      authorizedNetwork: network,
    }),
    ...['product-images', 'invoices', 'backups'].map((name) => buildBucket(name, { env: 'prod', team: 'platform' })),
    buildBucket('customer-exports', undefined, {
      bindings: [{ role: 'roles/storage.objectViewer', members: ['allUsers'] }],
    }),
    buildBucket('loadtest-w49'),
    buildMockAsset('pubsub/Topic', `${prod}/topics/order-events`),
    buildMockAsset('pubsub/Subscription', `${prod}/subscriptions/shipping`, {
      topic: `${prod}/topics/order-events`,
      ackDeadlineSeconds: 30,
    }),
    buildMockAsset('secretmanager/Secret', `${prod}/secrets/orders-database-url`, {
      name: 'projects/481516234200/secrets/orders-database-url',
      replication: { automatic: {} },
    }),
    ...buildServiceAssets('orders-api', 'Orders Api', '2.15.3'),
    ...buildServiceAssets('support-agent', 'Support Agent', '0.9.1'),
  ];
  const analytics = [
    buildMockAsset('bigquery/Dataset', `${data}/datasets/sales`, { location: 'EU' }),
    buildMockAsset('compute/Network', `${data}/global/networks/default`, {
      autoCreateSubnetworks: true,
      description: 'Default network for the project',
    }),
    buildMockAsset('compute/Firewall', `${data}/global/firewalls/default-allow-ssh`, {
      ...ssh,
      network: defaultNetwork,
      priority: 65534,
      description: 'Allow SSH from anywhere',
    }),
    buildMockAsset('compute/Instance', `${data}/zones/${REGION}-b/instances/forecast-experiment`, {
      status: 'RUNNING',
      machineType: `${COMPUTE}/${data}/zones/${REGION}-b/machineTypes/n2-standard-16`,
      networkInterfaces: [{ network: defaultNetwork }],
      metadata: { items: [{ key: 'startup-script', value: secret }] },
    }),
  ];
  const billingAccount = '01A2B3-C4D5E6-F7A8B9';
  return {
    projects: [
      { id: 'larkspur-prod', number: '481516234200', billingAccount, assets: shop },
      { id: 'larkspur-data', number: '481516234201', billingAccount, assets: analytics },
    ],
  };
}

export const HEROKU: HerokuAccountSpec = {
  email: 'platform@larkspur.example',
  apps: [
    {
      name: 'larkspur-storefront',
      team: 'larkspur',
      region: 'eu',
      config: ['NEXTAUTH_SECRET', 'ORDERS_API_URL'],
      formation: {
        web: { quantity: 3, size: 'Performance-M', command: 'npm start' },
        worker: {
          quantity: 2,
          size: 'Standard-2X',
          command: 'QUEUE_TOKEN=not-a-real-secret node jobs/send-receipts.js',
        },
      },
      addons: [
        { name: 'postgresql-alpine-20418', plan: 'heroku-postgresql:standard-0' },
        { name: 'redis-granite-77310', plan: 'heroku-redis:premium-2', cents: 6000 },
      ],
      domains: ['shop.larkspur.example'],
    },
    { name: 'larkspur-admin', team: 'larkspur', region: 'eu', formation: { web: { command: 'npm run admin' } } },
  ],
};

const INVOICES: MockHerokuBilling = {
  teams: [
    {
      name: 'larkspur',
      invoices: [
        { month: '2026-09', charges: 22_500, platform: 17_500, databases: 5000 },
        { month: '2026-10', charges: 38_500, platform: 27_500, databases: 11_000 },
        { month: '2026-11', charges: 74_500, platform: 63_500, databases: 11_000 },
      ],
    },
  ],
};

const DAYS = Array.from({ length: 30 }, (_, index) =>
  new Date(Date.UTC(2026, 10, 8 + index)).toISOString().slice(0, 10),
);

/** Each model, with what it uses on an ordinary day. The first is paid for and appears nowhere in the code. */
const MODELS = [
  { model: 'gpt-4o', project_id: 'proj_marketing', endpoint: 'completions', tokens: 1_100_000, dollars: 6.4 },
  { model: 'gpt-4.1-mini', project_id: 'proj_support', endpoint: 'completions', tokens: 9_000_000, dollars: 5.1 },
  {
    model: 'text-embedding-3-small',
    project_id: 'proj_support',
    endpoint: 'embeddings',
    tokens: 4_000_000,
    dollars: 0.08,
  },
];

const dailyUsage = MODELS.flatMap((modelUsage) =>
  DAYS.map((day, index) => ({ ...modelUsage, day, load: 0.8 + (index % 7) / 15 })),
);

export const OPENAI: MockOpenaiOrganization = {
  id: 'org-larkspur',
  projects: [
    { id: 'proj_support', name: 'Support agent' },
    { id: 'proj_marketing', name: 'Marketing' },
  ],
  costs: dailyUsage.map(({ day, project_id, model, dollars, load }) => ({
    day,
    project_id,
    line_item: `${model}, input`,
    amount: Number((dollars * load).toFixed(4)),
  })),
  usage: Object.fromEntries(
    ['completions', 'embeddings'].map((name) => [
      name,
      dailyUsage
        .filter(({ endpoint }) => endpoint === name)
        .map(({ day, project_id, model, tokens, load }) => ({
          day,
          project_id,
          model,
          input_tokens: Math.round(tokens * load),
          ...(name === 'completions' && { output_tokens: Math.round((tokens * load) / 8) }),
          num_model_requests: Math.round((tokens * load) / 1500),
        })),
    ]),
  ),
};

/** The credential may not list Scheduler jobs in the analytics project, which leaves one gap. */
const denySchedulerRequest: MockService = ({ host, path }) =>
  host.startsWith('cloudscheduler.') && path.includes('larkspur-data') ? buildPermissionDeniedError() : undefined;

export function createCompanyServices(secret = 'not-a-real-secret'): MockService[] {
  return [
    denySchedulerRequest,
    createGcpService(buildCompanyGcpResources(secret)),
    createHerokuService(HEROKU, { secret }),
    createHerokuBillingService(INVOICES),
    createOpenaiService(OPENAI),
  ];
}
