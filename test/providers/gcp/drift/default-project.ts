import { buildMockAsset, type MockProject } from '../../../cloud/gcp.ts';

export const NEW_PROJECT_NUMBER = '481516234200';
export const PROJECT_PATH = 'projects/shop';
export const REGION = 'us-central1';
export const ZONE = 'us-central1-a';
export const COMPUTE_ACCOUNT = `${NEW_PROJECT_NUMBER}-compute@developer.gserviceaccount.com`;

export const buildComputeLink = (path: string) => `https://www.googleapis.com/compute/v1/${PROJECT_PATH}/${path}`;
export const buildComputeAsset = (type: string, path: string, data = {}, overrides = {}) =>
  buildMockAsset(`compute/${type}`, `${PROJECT_PATH}/${path}`, data, overrides);
export const formatServiceAgent = (domain: string) =>
  `serviceAccount:service-${NEW_PROJECT_NUMBER}@${domain}.iam.gserviceaccount.com`;
export const buildRolePolicy = (roles: Record<string, string[]>) => ({
  bindings: Object.entries(roles).map(([role, members]) => ({ role, members })),
});

export function buildBucketAsset(name: string, data = {}, roles = {}) {
  const defaults = {
    'roles/storage.legacyBucketOwner': ['projectEditor:shop', 'projectOwner:shop'],
    'roles/storage.legacyBucketReader': ['projectViewer:shop'],
  };
  const settings = {
    projectNumber: NEW_PROJECT_NUMBER,
    storageClass: 'STANDARD',
    iamConfiguration: { uniformBucketLevelAccess: { enabled: false }, publicAccessPrevention: 'inherited' },
    softDeletePolicy: { retentionDurationSeconds: '604800' },
  };
  return buildMockAsset(
    'storage/Bucket',
    name,
    { ...settings, ...data },
    { policy: buildRolePolicy({ ...defaults, ...roles }) },
  );
}

export function buildFirewallAsset(name: string, sourceRanges: string[], allowed: object[], data = {}) {
  const common = { direction: 'INGRESS', priority: 65534, disabled: false, logConfig: { enable: false } };
  const network = buildComputeLink('global/networks/default');
  return buildComputeAsset('Firewall', `global/firewalls/${name}`, {
    ...common,
    network,
    sourceRanges,
    allowed,
    ...data,
  });
}

/** A VM and its boot disk. */
export function buildVmAssets(name: string, data = {}, disk = {}) {
  const source = buildComputeLink(`zones/${ZONE}/disks/${name}`);
  return [
    buildComputeAsset('Instance', `zones/${ZONE}/instances/${name}`, {
      machineType: buildComputeLink(`zones/${ZONE}/machineTypes/e2-medium`),
      status: 'RUNNING',
      disks: [{ boot: true, autoDelete: true, source, diskSizeGb: '10' }],
      networkInterfaces: [
        {
          network: buildComputeLink('global/networks/default'),
          subnetwork: buildComputeLink(`regions/${REGION}/subnetworks/default`),
        },
      ],
      scheduling: { preemptible: false, provisioningModel: 'STANDARD' },
      ...data,
    }),
    buildComputeAsset('Disk', `zones/${ZONE}/disks/${name}`, {
      sizeGb: '10',
      users: [buildComputeLink(`zones/${ZONE}/instances/${name}`)],
      ...disk,
    }),
  ];
}

/** A project as it is once Compute Engine has been enabled, with further assets and grants. */
export function buildDefaultProject(assets: MockProject['assets'] = [], roles = {}): MockProject {
  const network = buildComputeLink('global/networks/default');
  const allAddresses = ['0.0.0.0/0'];
  const allPorts = ['0-65535'];
  const ranges = { [REGION]: '10.128.0.0/20', 'europe-west1': '10.132.0.0/20', 'africa-south1': '10.218.0.0/20' };
  const defaults = [
    buildComputeAsset('Network', 'global/networks/default', {
      description: 'Default network for the project',
      autoCreateSubnetworks: true,
      routingConfig: { routingMode: 'REGIONAL' },
    }),
    ...Object.entries(ranges).flatMap(([region, range], index) => [
      buildComputeAsset('Subnetwork', `regions/${region}/subnetworks/default`, {
        network,
        ipCidrRange: range,
        privateIpGoogleAccess: false,
        purpose: 'PRIVATE',
        stackType: 'IPV4_ONLY',
      }),
      buildComputeAsset('Route', `global/routes/default-route-r-5b7e0c1d9a3f246${index}`, {
        description: `Default local route to the subnetwork ${range}.`,
        network,
        destRange: range,
        priority: 0,
        nextHopNetwork: network,
      }),
    ]),
    buildComputeAsset('Route', 'global/routes/default-route-0c9d8e7f6a5b4321', {
      description: 'Default route to the Internet.',
      network,
      destRange: '0.0.0.0/0',
      priority: 1000,
      nextHopGateway: buildComputeLink('global/gateways/default-internet-gateway'),
    }),
    buildFirewallAsset('default-allow-icmp', allAddresses, [{ IPProtocol: 'icmp' }]),
    buildFirewallAsset('default-allow-ssh', allAddresses, [{ IPProtocol: 'tcp', ports: ['22'] }]),
    buildFirewallAsset('default-allow-rdp', allAddresses, [{ IPProtocol: 'tcp', ports: ['3389'] }]),
    buildFirewallAsset(
      'default-allow-internal',
      ['10.128.0.0/9'],
      [{ IPProtocol: 'tcp', ports: allPorts }, { IPProtocol: 'udp', ports: allPorts }, { IPProtocol: 'icmp' }],
    ),
    buildMockAsset('iam/ServiceAccount', `${PROJECT_PATH}/serviceAccounts/${COMPUTE_ACCOUNT}`, {
      displayName: 'Compute Engine default service account',
    }),
    buildMockAsset('iam/ServiceAccountKey', `${PROJECT_PATH}/serviceAccounts/${COMPUTE_ACCOUNT}/keys/0f1e2d3c4b5a`, {
      keyType: 'SYSTEM_MANAGED',
    }),
    ...Object.entries({ _Default: 30, _Required: 400 }).flatMap(([name, retentionDays]) => [
      buildMockAsset('logging/LogBucket', `${PROJECT_PATH}/locations/global/buckets/${name}`, {
        retentionDays,
        lifecycleState: 'ACTIVE',
      }),
      buildMockAsset('logging/LogSink', `${PROJECT_PATH}/sinks/${name}`, {
        destination: `logging.googleapis.com/${PROJECT_PATH}/locations/global/buckets/${name}`,
      }),
    ]),
    ...['bigquery', 'compute', 'logging', 'oslogin', 'storage'].map((name) =>
      buildMockAsset('serviceusage/Service', `${PROJECT_PATH}/services/${name}.googleapis.com`, { state: 'ENABLED' }),
    ),
  ];
  const grants = {
    'roles/owner': ['user:founder@example.com'],
    'roles/editor': [
      `serviceAccount:${COMPUTE_ACCOUNT}`,
      `serviceAccount:${NEW_PROJECT_NUMBER}@cloudservices.gserviceaccount.com`,
    ],
    'roles/compute.serviceAgent': [formatServiceAgent('compute-system')],
  };
  const retainedDefaults = defaults.filter(({ name }) => !assets.some((each) => each.name === name));
  return {
    id: 'shop',
    number: NEW_PROJECT_NUMBER,
    assets: [...retainedDefaults, ...assets],
    policy: buildRolePolicy({ ...grants, ...roles }),
  };
}
