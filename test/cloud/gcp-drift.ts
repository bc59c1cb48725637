import type { DriftReport } from '../../src/model/drift-report.ts';
import { buildMockAsset, type MockProject } from './gcp-resources.ts';
import { buildShopProject } from './gcp-shop.ts';

const PROJECT_PATH = 'projects/shop';
const region = 'us-central1';
const buildLabels = (value: string) => ({ labels: { team: value } });

type LiveAssetSpec = [type: string, path: string, data: object];

/**
 * For each common type: its state and its live form, given a name and a setting that can differ. The live side of
 * `changed` has the second setting.
 */
const RESOURCE_FACTORIES: Record<
  string,
  [settings: unknown[], make: (name: string, value) => [state: object, live: LiveAssetSpec]]
> = {
  google_cloud_run_v2_service: [
    ['app:1', 'app:2'],
    (name, image) => [
      { name, location: region, template: [{ containers: [{ image }] }] },
      [
        'run/Service',
        `${PROJECT_PATH}/locations/${region}/services/${name}`,
        { spec: { template: { spec: { containers: [{ image }] } } } },
      ],
    ],
  ],
  google_cloudfunctions2_function: [
    ['nodejs20', 'nodejs22'],
    (name, runtime) => [
      { name, location: region, build_config: [{ runtime }] },
      [
        'cloudfunctions/Function',
        `${PROJECT_PATH}/locations/${region}/functions/${name}`,
        { environment: 'GEN_2', buildConfig: { runtime } },
      ],
    ],
  ],
  google_sql_database_instance: [
    ['db-f1-micro', 'db-g1-small'],
    (name, tier) => [
      { name, region, settings: [{ tier }] },
      ['sqladmin/Instance', `${PROJECT_PATH}/instances/${name}`, { region, settings: { tier } }],
    ],
  ],
  google_container_cluster: [
    ['a', 'b'],
    (name, team) => [
      { name, location: `${region}-a`, resource_labels: { team } },
      ['container/Cluster', `${PROJECT_PATH}/locations/${region}-a/clusters/${name}`, { resourceLabels: { team } }],
    ],
  ],
  google_container_node_pool: [
    ['e2-small', 'e2-medium'],
    (name, type) => [
      { name, cluster: `host-${name}`, location: region, node_config: [{ machine_type: type }] },
      [
        'container/Cluster',
        `${PROJECT_PATH}/locations/${region}/clusters/host-${name}`,
        { nodePools: [{ name, config: { machineType: type } }] },
      ],
    ],
  ],
  google_compute_instance: [
    ['e2-small', 'e2-medium'],
    (name, type) => [
      { name, zone: `${region}-a`, machine_type: type },
      [
        'compute/Instance',
        `${PROJECT_PATH}/zones/${region}-a/instances/${name}`,
        { machineType: `zones/${region}-a/machineTypes/${type}` },
      ],
    ],
  ],
  google_compute_network: [
    ['REGIONAL', 'GLOBAL'],
    (name, routingMode) => [
      { name, routing_mode: routingMode },
      ['compute/Network', `${PROJECT_PATH}/global/networks/${name}`, { routingConfig: { routingMode } }],
    ],
  ],
  google_compute_subnetwork: [
    ['10.1.0.0/24', '10.1.0.0/20'],
    (name, ipCidrRange) => [
      { name, region, ip_cidr_range: ipCidrRange },
      ['compute/Subnetwork', `${PROJECT_PATH}/regions/${region}/subnetworks/${name}`, { ipCidrRange }],
    ],
  ],
  google_compute_firewall: [
    ['10.0.0.0/8', '0.0.0.0/0'],
    (name, range) => [
      { name, source_ranges: [range] },
      ['compute/Firewall', `${PROJECT_PATH}/global/firewalls/${name}`, { sourceRanges: [range] }],
    ],
  ],
  google_compute_global_address: [
    ['203.0.113.1', '203.0.113.2'],
    (name, address) => [
      { name, address },
      ['compute/GlobalAddress', `${PROJECT_PATH}/global/addresses/${name}`, { address }],
    ],
  ],
  google_storage_bucket: [
    ['STANDARD', 'NEARLINE'],
    (name, storageClass) => [{ name, storage_class: storageClass }, ['storage/Bucket', name, { storageClass }]],
  ],
  google_pubsub_topic: [
    ['a', 'b'],
    (name, team) => [
      { name, ...buildLabels(team) },
      ['pubsub/Topic', `${PROJECT_PATH}/topics/${name}`, buildLabels(team)],
    ],
  ],
  google_pubsub_subscription: [
    [20, 60],
    (name, seconds) => [
      { name, ack_deadline_seconds: seconds },
      ['pubsub/Subscription', `${PROJECT_PATH}/subscriptions/${name}`, { ackDeadlineSeconds: seconds }],
    ],
  ],
  google_redis_instance: [
    [1, 5],
    (name, size) => [
      { name, region, memory_size_gb: size },
      ['redis/Instance', `${PROJECT_PATH}/locations/${region}/instances/${name}`, { memorySizeGb: size }],
    ],
  ],
  google_secret_manager_secret: [
    ['a', 'b'],
    (name, team) => [
      { secret_id: name, ...buildLabels(team) },
      [
        'secretmanager/Secret',
        `${PROJECT_PATH}/secrets/${name}`,
        { name: `projects/111/secrets/${name}`, ...buildLabels(team) },
      ],
    ],
  ],
  google_service_account: [
    [false, true],
    (name, disabled) => [
      { account_id: name, disabled },
      ['iam/ServiceAccount', `${PROJECT_PATH}/serviceAccounts/${name}@shop.iam.gserviceaccount.com`, { disabled }],
    ],
  ],
  google_bigquery_dataset: [
    [3_600_000, 7_200_000],
    (name, expirationMs) => [
      { dataset_id: name, default_table_expiration_ms: expirationMs },
      ['bigquery/Dataset', `${PROJECT_PATH}/datasets/${name}`, { defaultTableExpirationMs: String(expirationMs) }],
    ],
  ],
  google_dns_managed_zone: [
    ['a.example.com.', 'b.example.com.'],
    (name, dnsName) => [
      { name, dns_name: dnsName },
      ['dns/ManagedZone', `${PROJECT_PATH}/managedZones/${name}`, { dnsName }],
    ],
  ],
  google_dns_record_set: [
    [60, 300],
    (name, ttl) => [
      { name: `${name}.example.com.`, type: 'A', managed_zone: 'public', ttl },
      ['dns/ResourceRecordSet', `${PROJECT_PATH}/managedZones/public/rrsets/${name}.example.com./A`, { ttl }],
    ],
  ],
  google_sql_database: [
    ['UTF8', 'LATIN1'],
    (name, charset) => [
      { name, instance: 'orders', charset },
      ['sqladmin/Database', `${PROJECT_PATH}/instances/orders/databases/${name}`, { charset }],
    ],
  ],
};

export const INJECTED_DRIFT_TYPES = Object.keys(RESOURCE_FACTORIES);
export const EXPECTED_VERDICT_BY_NAME = { same: 'in_sync', other: 'changed', gone: 'missing', extra: 'unmanaged' };

/** The shop, with a resource of each common type for each planted verdict. */
export function buildDriftedShopProject(overrides: Partial<MockProject> = {}): MockProject {
  const project = buildShopProject('shop', '111', overrides);
  for (const [[first, second], buildResource] of Object.values(RESOURCE_FACTORIES)) {
    project.assets!.push(
      ...[buildResource('same', first), buildResource('other', second), buildResource('extra', first)].map(([, live]) =>
        buildMockAsset(...live),
      ),
    );
  }
  return project;
}

export function buildGcpState(resources: [type: string, label: string, attributes: object][]) {
  return {
    version: 4,
    terraform_version: '1.9.0',
    resources: resources.map(([type, name, attributes]) => ({
      mode: 'managed',
      type,
      name,
      provider: 'provider["registry.terraform.io/hashicorp/google"]',
      instances: [{ attributes: { project: 'shop', ...attributes } }],
    })),
  };
}

export function buildDriftedState() {
  const grant = { bucket: 'shop-assets', role: 'roles/storage.objectViewer' };
  return buildGcpState([
    ...Object.entries(RESOURCE_FACTORIES).flatMap(([type, [[first], buildResource]]) =>
      ['same', 'other', 'gone'].map((name): [string, string, object] => [type, name, buildResource(name, first)[0]]),
    ),
    ['google_container_cluster', 'host', { name: 'host-extra', location: region, remove_default_node_pool: true }],
    ['google_storage_bucket_iam_member', 'same', { ...grant, member: 'allUsers' }],
    ['google_storage_bucket_iam_member', 'gone', { ...grant, member: 'group:web@example.com' }],
    ['google_project_iam_member', 'gone', { role: 'roles/viewer', member: 'group:web@example.com' }],
  ]);
}

export function getReportVerdicts({ resources }: DriftReport): Record<string, string> {
  return Object.fromEntries(resources.map(({ id, address, verdict }) => [address ?? id, verdict]));
}

/** The verdicts of a faulty run that are neither the clean run's nor unverified. */
export function findFalseVerdicts(clean: DriftReport, faulty: DriftReport): string[] {
  const expected = getReportVerdicts(clean);
  return Object.entries(getReportVerdicts(faulty))
    .filter(([id, verdict]) => verdict !== 'unverified' && verdict !== expected[id])
    .map(([id, verdict]) => `${id} is ${verdict}, not ${expected[id]}`);
}
