import { describe, expect, it } from 'vitest';
import { GCP_PLATFORM_RULES } from '../../../../src/providers/gcp/drift/platform/index.ts';
import {
  buildGcpAsset,
  buildProjectPolicy,
  buildSummaryAsset,
  COMPUTE,
  computeScenarioFindings,
  computeScenarioVerdicts,
  declareInCode,
  declareInState,
  PROJECT_NUMBER,
} from './scenario.ts';

const ZONE = 'zones/us-east1-b';
const REGION = 'locations/us-east1';
const DEFAULT = `${COMPUTE}/global/networks/default`;

const buildNetwork = (name, data) => buildGcpAsset('compute/Network', `global/networks/${name}`, data);
const buildSubnet = (name, range, data = {}) =>
  buildGcpAsset('compute/Subnetwork', `regions/us-east1/subnetworks/${name}`, {
    network: DEFAULT,
    ipCidrRange: range,
    ...data,
  });
const buildFirewall = (name, data = {}) =>
  buildGcpAsset('compute/Firewall', `global/firewalls/${name}`, { network: DEFAULT, ...data });
const buildRoute = (name, data) => buildGcpAsset('compute/Route', `global/routes/${name}`, data);
const buildVm = (name, data = {}) => buildGcpAsset('compute/Instance', `${ZONE}/instances/${name}`, data);
const buildDisk = (name, data = {}) => buildGcpAsset('compute/Disk', `${ZONE}/disks/${name}`, data);
const buildGroupManager = (name, data = {}) =>
  buildGcpAsset('compute/InstanceGroupManager', `${ZONE}/instanceGroupManagers/${name}`, data);
const buildAccount = (email) => buildGcpAsset('iam/ServiceAccount', `serviceAccounts/${email}`, { email });
const buildBucket = (name) => buildGcpAsset('storage/Bucket', name);
const buildTopic = (name) => buildGcpAsset('pubsub/Topic', `topics/${name}`);
const buildCluster = (data = {}) => buildGcpAsset('container/Cluster', `${REGION}/clusters/prod`, data);
const buildSqlInstance = (name, data) => buildGcpAsset('sqladmin/Instance', `instances/${name}`, data);
const buildRecordSet = (name, type) =>
  buildGcpAsset('dns/ResourceRecordSet', `managedZones/main/rrsets/${name}/${type}`, { name, type });
const buildRunService = (name, labels = {}) =>
  buildGcpAsset('run/Service', `${REGION}/services/${name}`, { metadata: { name, labels } });
const attached = (name, more = {}) => ({ source: `${COMPUTE}/${ZONE}/disks/${name}`, ...more });
const buildDiskUsers = (name) => ({ users: [`${COMPUTE}/${ZONE}/instances/${name}`] });

const buildPublicRule = (IPProtocol, ...ports) => ({
  priority: 65534,
  sourceRanges: ['0.0.0.0/0'],
  allowed: [{ IPProtocol, ...(ports.length > 0 && { ports }) }],
});
const defaultNetwork = buildNetwork('default', {
  autoCreateSubnetworks: true,
  description: 'Default network for the project',
});
const internal = buildFirewall('default-allow-internal', {
  priority: 65534,
  sourceRanges: ['10.128.0.0/9'],
  allowed: [
    { IPProtocol: 'tcp', ports: ['0-65535'] },
    { IPProtocol: 'udp', ports: ['0-65535'] },
    { IPProtocol: 'icmp' },
  ],
});
const managedCluster = declareInCode('google_container_cluster.prod', { name: 'prod', location: 'us-east1' });

/** For each rule: what it recognises, a near miss that must still be reported, and what is around them. */
const CASES = {
  default_network: [defaultNetwork, buildNetwork('default', { description: 'Our main network' })],
  auto_subnet: [buildSubnet('default', '10.142.0.0/20'), buildSubnet('default', '10.0.0.0/20'), [defaultNetwork]],
  default_firewall: [internal, buildFirewall('default-allow-http', buildPublicRule('tcp', '80'))],
  default_route: [
    buildRoute('default-route-1a2b3c4d5e6f7a8b', { nextHopNetwork: DEFAULT }),
    buildRoute('default-route-1a2b3c4d5e6f7a8b', { nextHopIp: '10.0.0.9' }),
  ],
  automatic_address: ['NAT_AUTO', 'GCE_ENDPOINT'].map((purpose) =>
    buildGcpAsset('compute/Address', 'regions/us-east1/addresses/nat-auto-ip-1', { purpose }),
  ),
  service_peering: ['redis-peer-123', 'redis-peer-office'].map((name) =>
    buildNetwork('main', { peerings: [{ name }] }),
  ),
  connector_firewall: [buildFirewall('aet-useast1-main-hcfw'), buildFirewall('aet-allow-all')],
  attachment_session: ['MANAGED_BY_ATTACHMENT', 'MANAGED_BY_USER'].map((managementType) =>
    buildGcpAsset('compute/Router', 'regions/us-east1/routers/edge', { bgpPeers: [{ name: 'peer', managementType }] }),
  ),
  cluster_node_pool: [
    buildCluster({ nodePools: [{ name: 'default-pool' }] }),
    buildCluster({ nodePools: [{ name: 'added-by-hand' }] }),
  ],
  gke_node: [buildVm('gke-prod-default-pool-1a2b3c4d-x7k2'), buildVm('gke-prod-bastion'), [buildCluster()]],
  gke_volume: [
    ...['prod', 'deleted'].map((name) =>
      buildDisk('data', { labels: { 'goog-gke-volume': '', 'goog-k8s-cluster-name': name } }),
    ),
    [buildCluster()],
  ],
  gke_network: [buildFirewall('gke-prod-1a2b3c4d-vms'), buildFirewall('gke-prod-allow-all'), [buildCluster()]],
  gke_load_balancer: [buildFirewall('k8s-fw-a1b2c3d4e5f6'), buildFirewall('k8s-admin-access'), [buildCluster()]],
  boot_disk: [
    buildDisk('web', buildDiskUsers('web')),
    buildDisk('data', buildDiskUsers('web')),
    [buildVm('web', { disks: [attached('web', { boot: true }), attached('data')] })],
  ],
  managed_group: [buildVm('web-x7k2'), buildVm('web-prod'), [buildGroupManager('web', { baseInstanceName: 'web' })]],
  function_part: [
    buildRunService('resize', { 'goog-managed-by': 'cloudfunctions' }),
    buildRunService('resize', { 'managed-by': 'cloudfunctions' }),
  ],
  event_transport: [buildTopic('eventarc-us-east1-resize-123456-789'), buildTopic('eventarc-audit')],
  service_label: [
    buildVm('etl-m', { labels: { 'goog-dataproc-cluster-name': 'etl' } }),
    buildVm('etl-m', { labels: { dataproc: 'etl' } }),
  ],
  app_engine_database: [
    ...['(default)', 'orders'].map((name) =>
      buildGcpAsset('firestore/Database', `databases/${name}`, { appEngineIntegrationMode: 'ENABLED' }),
    ),
    [buildGcpAsset('appengine/Application', 'apps/shop')],
  ],
  replica_copy: [
    ...['replica', 'db'].map((name) => buildGcpAsset('sqladmin/Database', `instances/${name}/databases/orders`)),
    [buildSqlInstance('db', {}), buildSqlInstance('replica', { masterInstanceName: 'shop:db' })],
  ],
  zone_record: [
    buildRecordSet('example.com.', 'NS'),
    buildRecordSet('lab.example.com.', 'NS'),
    [buildGcpAsset('dns/ManagedZone', 'managedZones/main', { dnsName: 'example.com.' })],
  ],
  scanned_project: [
    buildGcpAsset('cloudresourcemanager/Project', 'projects/shop'),
    buildGcpAsset('appengine/Application', 'apps/shop'),
  ],
  enabled_service: [buildGcpAsset('serviceusage/Service', 'services/run.googleapis.com'), buildRunService('run')],
  default_service_account: [
    buildAccount(`${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`),
    buildAccount('compute@shop.iam.gserviceaccount.com'),
  ],
  google_managed_key: ['SYSTEM_MANAGED', 'USER_MANAGED'].map((keyType) =>
    buildGcpAsset('iam/ServiceAccountKey', 'serviceAccounts/ci@shop.iam.gserviceaccount.com/keys/1a2b', { keyType }),
  ),
  default_logging: ['_Default', 'default'].map((name) => buildGcpAsset('logging/LogSink', `sinks/${name}`)),
  staging_bucket: [
    buildBucket(`gcf-v2-sources-${PROJECT_NUMBER}-us-east1`),
    buildBucket('gcf-v2-sources-999999999-us-east1'),
  ],
  deploy_repository: ['gcf-artifacts', 'gcf-artifacts-old'].map((name) =>
    buildGcpAsset('artifactregistry/Repository', `${REGION}/repositories/${name}`),
  ),
  system_topic: [buildTopic('container-analysis-notes-v1'), buildTopic('container-analysis-alerts')],
  system_database: [
    ...['postgres', 'mysql'].map((name) => buildGcpAsset('sqladmin/Database', `instances/db/databases/${name}`)),
    [buildSqlInstance('db', { databaseVersion: 'POSTGRES_16' })],
  ],
  hidden_dataset: [`_${'1a2b'.repeat(10)}`, '_staging'].map((datasetId) =>
    buildGcpAsset('bigquery/Dataset', `datasets/${datasetId}`, { datasetReference: { datasetId } }),
  ),
  history: [true, false].map((autoCreated) =>
    buildGcpAsset('compute/Snapshot', 'global/snapshots/web-20261201', { autoCreated }),
  ),
};

/** The finding on an asset, or on what is listed inside it. */
function getAssetFinding(subject, around = [], world = {}) {
  const evidence = { file: 'subject.json', position: '' };
  const findings = computeScenarioFindings({
    assets: [{ ...subject, evidence }, ...around],
    terraform: [managedCluster],
    ...world,
  });
  return findings.filter((finding) => finding.evidence === evidence).sort((a, b) => b.id.length - a.id.length)[0];
}

describe('each platform rule', () => {
  it('has a case here', () => {
    expect(Object.keys(CASES)).toEqual(GCP_PLATFORM_RULES.map(({ reason }) => reason));
  });

  it.each(Object.entries(CASES))('%s labels its own, and reports a near miss', (reason, [own, nearMiss, around]) => {
    expect(getAssetFinding(own, around)).toMatchObject({
      verdict: 'platform_owned',
      reason,
      notes: [expect.any(String)],
      import_id: null,
    });
    expect(getAssetFinding(nearMiss, around).verdict).toBe('unmanaged');
  });

  it('does not apply to a declared resource', () => {
    const terraform = [declareInState('google_compute_network.default', { name: 'default' })];
    expect(computeScenarioVerdicts({ assets: [defaultNetwork], terraform })).toEqual({
      default: 'in_sync fields_agree',
    });
  });
});

describe('a fresh project', () => {
  const formatServiceAgent = (domain) => `serviceAccount:service-${PROJECT_NUMBER}@${domain}.iam.gserviceaccount.com`;
  const fresh = {
    assets: [
      buildGcpAsset('cloudresourcemanager/Project', 'projects/shop'),
      buildGcpAsset('serviceusage/Service', 'services/compute.googleapis.com', { state: 'ENABLED' }),
      defaultNetwork,
      buildSubnet('default', '10.142.0.0/20'),
      internal,
      buildFirewall('default-allow-icmp', buildPublicRule('icmp')),
      buildFirewall('default-allow-ssh', buildPublicRule('tcp', '22')),
      buildFirewall('default-allow-rdp', buildPublicRule('tcp', '3389')),
      buildRoute('default-route-0f1e2d3c4b5a6978', { description: 'Default route to the Internet.' }),
      buildRoute('default-route-r-1a2b3c4d5e6f7a8b', { nextHopNetwork: DEFAULT }),
      buildAccount(`${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`),
      buildAccount('shop@appspot.gserviceaccount.com'),
      ...['_Default', '_Required'].flatMap((name) => [
        buildGcpAsset('logging/LogSink', `sinks/${name}`, {
          destination: `logging.googleapis.com/projects/shop/locations/global/buckets/${name}`,
        }),
        buildGcpAsset('logging/LogBucket', `locations/global/buckets/${name}`, {
          retentionDays: name === '_Default' ? 30 : 400,
        }),
      ]),
      ...['shop.appspot.com', 'staging.shop.appspot.com', 'eu.artifacts.shop.appspot.com', 'shop_cloudbuild'].map(
        buildBucket,
      ),
    ],
    policies: [
      buildProjectPolicy({
        'roles/owner': ['user:founder@example.com'],
        'roles/editor': [
          `serviceAccount:${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`,
          `serviceAccount:${PROJECT_NUMBER}@cloudservices.gserviceaccount.com`,
        ],
        'roles/compute.serviceAgent': [formatServiceAgent('compute-system')],
        'roles/container.serviceAgent': [formatServiceAgent('container-engine-robot')],
      }),
    ],
  };

  it('has nothing unmanaged but its owner, and its open SSH and RDP rules stay visible', () => {
    const findings = computeScenarioFindings(fresh);
    expect(findings.filter(({ verdict }) => verdict !== 'platform_owned')).toMatchObject([
      { name: 'roles/owner user:founder@example.com' },
    ]);
    const listNamesBySeverity = (rank) => findings.filter(({ severity }) => severity === rank).map(({ name }) => name);
    expect(listNamesBySeverity('high')).toEqual(['roles/owner user:founder@example.com']);
    expect(listNamesBySeverity('medium')).toEqual(['default-allow-rdp', 'default-allow-ssh']);
  });

  it.each([
    [buildFirewall('default-allow-ssh', buildPublicRule('tcp', '22', '8080')), 'high'],
    [buildFirewall('default-allow-internal', { ...internal.data, sourceRanges: ['0.0.0.0/0'] }), 'high'],
    [
      buildFirewall('default-allow-ssh', { ...buildPublicRule('tcp', '22'), sourceRanges: ['35.235.240.0/20'] }),
      'medium',
    ],
    [buildNetwork('default', { autoCreateSubnetworks: false }), 'medium'],
    [buildSubnet('default', '10.142.0.0/16'), 'medium'],
    [buildGcpAsset('logging/LogSink', 'sinks/_Default', { disabled: true }), 'high'],
  ])('reports an edited default: $name', (subject, severity) => {
    expect(getAssetFinding(subject)).toMatchObject({ verdict: 'unmanaged', reason: 'edited_default', severity });
  });

  it('has nothing unmanaged with a managed GKE cluster and a second-generation function', () => {
    const group = 'gke-prod-web-1a2b3c4d-grp';
    const node = 'gke-prod-web-1a2b3c4d-x7k2';
    const labels = { 'goog-gke-node': '', 'goog-k8s-cluster-name': 'prod' };
    const toProjectPath = (path) => `projects/shop/${path}`;
    const assets = [
      ...fresh.assets.filter(({ assetType }) => !assetType.endsWith('Subnetwork')),
      buildSubnet('default', '10.142.0.0/20', {
        privateIpGoogleAccess: true,
        secondaryIpRanges: [{ rangeName: 'gke-prod-pods-9f8e7d6c' }],
      }),
      buildCluster({
        nodePools: [{ name: 'web', instanceGroupUrls: [`${COMPUTE}/${ZONE}/instanceGroupManagers/${group}`] }],
      }),
      buildGroupManager(group, { instanceGroup: `${COMPUTE}/${ZONE}/instanceGroups/${group}` }),
      buildGcpAsset('compute/InstanceGroup', `${ZONE}/instanceGroups/${group}`),
      buildGcpAsset('compute/InstanceTemplate', 'regions/us-east1/instanceTemplates/gke-prod-web-1a2b3c4d', {
        properties: { labels },
      }),
      buildVm(node, { labels, disks: [attached(node, { boot: true })] }),
      buildDisk(node, { labels, ...buildDiskUsers(node) }),
      buildDisk('pvc-0a1b2c3d-1111-2222-3333-444455556666'),
      ...['all', 'vms', 'inkubelet', 'exkubelet'].map((end) => buildFirewall(`gke-prod-9f8e7d6c-${end}`)),
      buildGcpAsset('compute/ForwardingRule', `regions/us-east1/forwardingRules/a${'0'.repeat(31)}`, {
        description: '{"kubernetes.io/service-name":"web/web"}',
      }),
      buildGcpAsset('cloudfunctions/Function', `${REGION}/functions/resize`, {
        serviceConfig: {
          service: toProjectPath(`${REGION}/services/resize`),
          environmentVariables: { LOG_EXECUTION_ID: 'true' },
        },
        eventTrigger: { trigger: toProjectPath(`${REGION}/triggers/resize-123456`) },
      }),
      buildRunService('resize'),
      buildGcpAsset('eventarc/Trigger', `${REGION}/triggers/resize-123456`, {
        transport: {
          pubsub: {
            topic: toProjectPath('topics/eventarc-resize'),
            subscription: toProjectPath('subscriptions/eventarc-resize-sub'),
          },
        },
      }),
      buildTopic('eventarc-resize'),
      buildGcpAsset('pubsub/Subscription', 'subscriptions/eventarc-resize-sub'),
      buildBucket(`gcf-v2-sources-${PROJECT_NUMBER}-us-east1`),
      buildBucket(`gcf-v2-uploads-${PROJECT_NUMBER}.us-east1.cloudfunctions.appspot.com`),
      buildGcpAsset('artifactregistry/Repository', `${REGION}/repositories/gcf-artifacts`),
    ];
    const terraform = [
      managedCluster,
      declareInState('google_container_node_pool.web', { name: 'web', cluster: 'prod', location: 'us-east1' }),
      declareInState('google_cloudfunctions2_function.resize', {
        name: 'resize',
        location: 'us-east1',
        service_config: [{ environment_variables: {} }],
      }),
    ];
    const others = computeScenarioFindings({ ...fresh, assets, terraform }).filter(
      ({ verdict, name }) => verdict !== 'platform_owned' && !name.includes('user:founder'),
    );
    expect(others.map(({ name, verdict }) => `${name} ${verdict}`).sort()).toEqual([
      'prod in_sync',
      'resize in_sync',
      'web in_sync',
    ]);
  });
});

describe('when the capture cannot say who owns it', () => {
  it.each([
    ['a disk in use while VMs were denied', buildDisk('web', buildDiskUsers('web')), ['compute/Instance']],
    ['a node by its name while clusters were denied', buildVm('gke-lab-pool-1a2b3c4d-x7k2'), ['container/Cluster']],
    ["GKE's firewall rule in a Shared VPC host", buildFirewall('gke-lab-1a2b3c4d-vms'), []],
    [
      'a default rule seen only by search',
      buildSummaryAsset('compute/Firewall', 'global/firewalls/default-allow-ssh'),
      [],
    ],
  ])('%s is unverified', (_, subject, denied) => {
    expect(getAssetFinding(subject, [], { denied })).toMatchObject({
      verdict: 'unverified',
      reason: 'owner_not_captured',
    });
  });

  it('a detached disk is still reported, even one that was a node', () => {
    expect(getAssetFinding(buildDisk('old'), [], { denied: ['compute/Instance'] }).verdict).toBe('unmanaged');
    expect(
      getAssetFinding(buildDisk('gke-prod-web-1a2b3c4d-x7k2', { labels: { 'goog-gke-node': '' } }), [buildCluster()])
        .verdict,
    ).toBe('unmanaged');
  });
});
