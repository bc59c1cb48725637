import { buildMockAsset, type MockProject } from './gcp-resources.ts';

const COMPUTE = 'https://www.googleapis.com/compute/v1';

/** One resource of each common type. */
export function buildShopProject(id = 'shop', number = '111', overrides: Partial<MockProject> = {}): MockProject {
  const projectPath = `projects/${id}`;
  const network = `${COMPUTE}/${projectPath}/global/networks/main`;
  const account = `api@${id}.iam.gserviceaccount.com`;
  const buildGrant = (role: string, member: string) => ({ policy: { bindings: [{ role, members: [member] }] } });
  const assets = [
    buildMockAsset('compute/Network', `${projectPath}/global/networks/main`, { autoCreateSubnetworks: false }),
    buildMockAsset('compute/Subnetwork', `${projectPath}/regions/us-central1/subnetworks/apps`, {
      network,
      ipCidrRange: '10.0.0.0/24',
    }),
    buildMockAsset('compute/Firewall', `${projectPath}/global/firewalls/web`, {
      network,
      sourceRanges: ['0.0.0.0/0'],
      allowed: [{ IPProtocol: 'tcp', ports: ['443'] }],
    }),
    buildMockAsset('compute/Instance', `${projectPath}/zones/us-central1-a/instances/worker`, {
      machineType: `${COMPUTE}/${projectPath}/zones/us-central1-a/machineTypes/e2-small`,
      networkInterfaces: [{ network }],
    }),
    buildMockAsset('compute/GlobalAddress', `${projectPath}/global/addresses/front`, { address: '203.0.113.7' }),
    buildMockAsset('compute/Address', `${projectPath}/regions/us-central1/addresses/front`, { address: '203.0.113.8' }),
    buildMockAsset(
      'run/Service',
      `${projectPath}/locations/us-central1/services/api`,
      { spec: { template: { spec: { serviceAccountName: account, containers: [{ image: 'gcr.io/shop/api:1' }] } } } },
      buildGrant('roles/run.invoker', 'allUsers'),
    ),
    buildMockAsset('cloudfunctions/Function', `${projectPath}/locations/us-central1/functions/resize`, {
      environment: 'GEN_2',
      buildConfig: { runtime: 'nodejs20' },
    }),
    buildMockAsset('sqladmin/Instance', `${projectPath}/instances/orders`, {
      region: 'us-central1',
      databaseVersion: 'POSTGRES_15',
      settings: { tier: 'db-custom-2-7680' },
    }),
    buildMockAsset('sqladmin/Database', `${projectPath}/instances/orders/databases/app`, { charset: 'UTF8' }),
    buildMockAsset('sqladmin/User', `${projectPath}/instances/orders/users/app@%`, { name: 'app', host: '%' }),
    buildMockAsset('container/Cluster', `${projectPath}/locations/us-central1-a/clusters/batch`, { network: 'main' }),
    buildMockAsset(
      'storage/Bucket',
      `${id}-assets`,
      { storageClass: 'STANDARD' },
      buildGrant('roles/storage.objectViewer', 'allUsers'),
    ),
    buildMockAsset('pubsub/Topic', `${projectPath}/topics/orders`),
    buildMockAsset('pubsub/Subscription', `${projectPath}/subscriptions/ship`, {
      topic: `${projectPath}/topics/orders`,
      ackDeadlineSeconds: 10,
    }),
    buildMockAsset('redis/Instance', `${projectPath}/locations/us-central1/instances/cache`, { memorySizeGb: 1 }),
    buildMockAsset('secretmanager/Secret', `${projectPath}/secrets/db`, {
      name: `projects/${number}/secrets/db`,
      labels: { team: 'a' },
    }),
    buildMockAsset(
      'iam/ServiceAccount',
      `${projectPath}/serviceAccounts/${account}`,
      { displayName: 'API' },
      buildGrant('roles/iam.serviceAccountUser', 'group:dev@example.com'),
    ),
    buildMockAsset('bigquery/Dataset', `${projectPath}/datasets/sales`, { defaultTableExpirationMs: '3600000' }),
    buildMockAsset('dns/ManagedZone', `${projectPath}/managedZones/public`, { dnsName: 'example.com.' }),
    buildMockAsset('dns/ResourceRecordSet', `${projectPath}/managedZones/public/rrsets/www.example.com./A`, {
      ttl: 300,
      rrdatas: ['203.0.113.7'],
    }),
    buildMockAsset('cloudscheduler/Job', `${projectPath}/locations/europe-west1/jobs/nightly`, {
      schedule: '0 3 * * *',
    }),
    buildMockAsset('aiplatform/Endpoint', `${projectPath}/locations/us-central1/endpoints/42`, {
      displayName: 'ranker',
    }),
  ];
  const condition = { title: 'office hours', expression: 'request.time.getHours("UTC") < 18' };
  const policy = { bindings: [{ role: 'roles/editor', members: ['group:dev@example.com'], condition }] };
  return { id, number, billingAccount: '0A0A0A-1B1B1B-2C2C2C', policy, assets, ...overrides };
}
