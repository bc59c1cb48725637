import { describe, expect, it } from 'vitest';
import { gcpClustersSchema, gcpInventorySchema } from '../../../../src/model/gcp-inventory.ts';
import { classifyGcpType } from '../../../../src/providers/gcp/inventory/classify.ts';
import { MAX_SERVED_PRIMARIES } from '../../../../src/providers/gcp/inventory/serves.ts';
import { formatGcpLines } from '../../../../src/providers/gcp/report/summary.ts';
import { createTerminalStyle } from '../../../../src/report/terminal/style.ts';
import { buildMockAsset } from '../../../cloud/gcp.ts';
import { buildDriftedShopProject, buildDriftedState } from '../../../cloud/gcp-drift.ts';
import { buildShopProject, captureGcp, startMockGoogle } from '../collect/support.ts';
import { parseGcpRun } from '../drift/live/audit.ts';

const PROVIDER = 'provider "google" {\n  project = "shop"\n  region = "us-east1"\n}\n';

/** `block('pubsub_topic.t', 'labels = {}')`, named after its label. */
function formatBlock(address: string, ...body: string[]): string {
  const [type, label] = address.split('.');
  return `resource "google_${type}" "${label}" {\n${[`name = "${label}"`, ...body].join('\n')}\n}\n`;
}

async function buildInventory(blocks: string[], run?: string) {
  const result = await parseGcpRun(run, blocks.length > 0 ? { 'main.tf': PROVIDER + blocks.join('') } : {});
  expect(result.handoff.ok).toBe(true);
  const shortenAddress = (address: string) => address.replace('google_', '');
  const edges = result.clusters.clusters.flatMap((cluster) => cluster.edges);
  const resource = (address: string) =>
    result.inventory.resources.find((each) => shortenAddress(each.address) === address)!;
  return {
    ...result,
    resource,
    edges,
    links: edges
      .map(({ from, to, relationship_type: type }) => `${shortenAddress(from)} ${type} ${shortenAddress(to)}`)
      .sort(),
    cluster: (address: string) =>
      result.clusters.clusters.find(({ cluster_id }) => cluster_id === resource(address).cluster_id)!,
  };
}

const APP = [
  formatBlock('compute_network.vpc'),
  formatBlock('compute_subnetwork.apps', 'network = google_compute_network.vpc.id'),
  formatBlock('vpc_access_connector.link', 'subnet {\nname = google_compute_subnetwork.apps.name\n}'),
  formatBlock('service_account.api', 'account_id = "api"'),
  formatBlock(
    'sql_database_instance.db',
    'settings {\nip_configuration {\nprivate_network = google_compute_network.vpc.id\n}\n}',
  ),
  formatBlock('sql_database.app', 'instance = google_sql_database_instance.db.name'),
  formatBlock('redis_instance.cache'),
  formatBlock('pubsub_topic.orders', 'kms_key_name = google_kms_crypto_key.key.id'),
  formatBlock('pubsub_subscription.ship', 'topic = google_pubsub_topic.orders.id'),
  formatBlock('kms_crypto_key.key'),
  formatBlock('storage_bucket.logs', 'location = "US"'),
  formatBlock('logging_project_sink.audit', 'destination = google_storage_bucket.logs.name'),
  formatBlock('project_iam_member.client', 'member = "serviceAccount:${google_service_account.api.email}"'),
  formatBlock('project_service.run', 'service = "run.googleapis.com"'),
  formatBlock('monitoring_dashboard.board'),
  formatBlock(
    'cloud_run_v2_service.api',
    'location = "us-east1"',
    'depends_on = [google_sql_database.app]',
    'template {\nservice_account = google_service_account.api.email\nvpc_access {\nconnector = google_vpc_access_connector.link.id\n}\ncontainers {',
    ...[
      'sql_database_instance.db.connection_name',
      'redis_instance.cache.host',
      'pubsub_topic.orders.id',
      'storage_bucket.logs.name',
    ].map((value, index) => `env {\nname = "V${index}"\nvalue = google_${value}\n}`),
    '}\n}',
  ),
];

const topics = (count: number) => Array.from({ length: count }, (_, index) => formatBlock(`pubsub_topic.t${index}`));

describe('classification', () => {
  it.each([
    ['google_cloud_run_v2_job', 'compute', null, 0.99],
    ['google_alloydb_cluster', 'database', null, 0.99],
    ['google_compute_security_policy', 'networking', null, 0.99],
    ['google_service_account', 'security', 'identity', 0.99],
    ['google_service_account_iam_binding', 'security', 'access_control', 0.99],
    ['google_compute_router_nat', 'networking', 'network_path', 0.99],
    ['google_kms_crypto_key', 'security', 'encryption', 0.99],
    ['google_project_service', 'orchestration', 'orchestration', 0.99],
    ['google_sql_user', 'database', 'configuration', 0.99],
    ['google_edgenetwork_vpn_thing', 'networking', 'network_path', 0.65],
    ['google_native_widget', 'other', 'configuration', 0.5],
    ['google_constructor', 'other', 'configuration', 0.5],
  ])('puts %s in %s as %s', (type, tier, role, confidence) => {
    expect(classifyGcpType(type)).toMatchObject({ tier, role, confidence });
  });

  it('lists types that it does not know, and leaves out sign-in with a notice', async () => {
    const { inventory, diagnostics } = await buildInventory([
      formatBlock('native_widget.w'),
      formatBlock('identity_platform_tenant.t'),
    ]);
    expect(inventory.resources.map(({ address }) => address)).toEqual(['google_native_widget.w']);
    expect(diagnostics.map(({ message }) => message)).toContainEqual(
      expect.stringContaining('google_identity_platform_tenant.t'),
    );
  });
});

describe('edges', () => {
  it('are typed by what they join, and follow a connector to its network', async () => {
    const { links, edges } = await buildInventory(APP);
    expect(links).toEqual([
      'cloud_run_v2_service.api cache_dependency redis_instance.cache',
      'cloud_run_v2_service.api data_dependency sql_database_instance.db',
      'cloud_run_v2_service.api identity_binding service_account.api',
      'cloud_run_v2_service.api network_membership compute_network.vpc',
      'cloud_run_v2_service.api network_path vpc_access_connector.link',
      'cloud_run_v2_service.api orchestration sql_database.app',
      'cloud_run_v2_service.api publishes_to pubsub_topic.orders',
      'cloud_run_v2_service.api reads_from storage_bucket.logs',
      'compute_subnetwork.apps network_membership compute_network.vpc',
      'logging_project_sink.audit writes_to storage_bucket.logs',
      'project_iam_member.client access_control service_account.api',
      'pubsub_subscription.ship reads_from pubsub_topic.orders',
      'pubsub_topic.orders encryption kms_crypto_key.key',
      'sql_database.app configuration sql_database_instance.db',
      'sql_database_instance.db network_membership compute_network.vpc',
      'vpc_access_connector.link network_membership compute_network.vpc',
      'vpc_access_connector.link network_path compute_subnetwork.apps',
    ]);
    expect(edges.find(({ relationship_type }) => relationship_type === 'cache_dependency')?.evidence).toEqual({
      field_path: 'template.containers.env.value',
      reference: 'google_redis_instance.cache.host',
    });
  });

  it('keep both pieces of evidence, and never come from a similar name', async () => {
    const { run } = await captureGcp(await startMockGoogle({ projects: [buildShopProject()] }));
    const blocks = [
      formatBlock('pubsub_topic.orders'),
      formatBlock('pubsub_subscription.ship', 'topic = google_pubsub_topic.orders.id'),
    ];
    const { edges } = await buildInventory(blocks, run);
    expect(
      edges
        .filter(({ to }) => to === 'google_pubsub_topic.orders')
        .map(({ from, evidence }) => [from, evidence.reference]),
    ).toEqual([
      ['google_pubsub_subscription.ship', 'google_pubsub_topic.orders.id'],
      ['google_pubsub_subscription.ship', 'projects/shop/topics/orders'],
    ]);
  });

  it('give a secondary the primaries that it reaches through other secondaries', async () => {
    const { resource } = await buildInventory(APP);
    expect(resource('project_iam_member.client').serves).toEqual(['google_cloud_run_v2_service.api']);
    expect(resource('compute_subnetwork.apps').serves).toEqual([
      'google_cloud_run_v2_service.api',
      'google_compute_network.vpc',
    ]);
    expect(resource('monitoring_dashboard.board').serves).toEqual([]);
  });

  it('do not multiply in a large subnet', async () => {
    const formatSubnetBlock = (address: string, field: string) =>
      formatBlock(address, `count = ${MAX_SERVED_PRIMARIES + 1}`, field);
    const { resource } = await buildInventory([
      formatBlock('compute_subnetwork.apps'),
      formatSubnetBlock(
        'compute_instance.vm',
        'network_interface {\nsubnetwork = google_compute_subnetwork.apps.id\n}',
      ),
      formatSubnetBlock('compute_address.ip', 'subnetwork = google_compute_subnetwork.apps.id'),
    ]);
    expect(resource('compute_subnetwork.apps').serves).toHaveLength(MAX_SERVED_PRIMARIES + 1);
    expect(resource('compute_address.ip[0]').serves).toHaveLength(3);
  });
});

describe('clusters', () => {
  it('give each of up to 8 primaries its own, above the network', async () => {
    const { inventory, clusters, cluster } = await buildInventory([...APP, ...topics(2)]);
    expect(inventory.metadata.clustering_mode).toBe('simplified');
    expect(clusters.creation_order.map(({ depth, clusters: level }) => [depth, level.length])).toEqual([
      [0, 1],
      [1, 8],
    ]);
    expect(cluster('compute_network.vpc')).toMatchObject({
      cluster_id: 'networking_vpc_global_001',
      secondary_resources: ['google_compute_subnetwork.apps', 'google_vpc_access_connector.link'],
    });
    expect(cluster('cloud_run_v2_service.api')).toMatchObject({
      cluster_id: 'compute_cloudrun_us-east1_001',
      network: 'networking_vpc_global_001',
      secondary_resources: expect.arrayContaining(['google_project_service.run', 'google_service_account.api']),
    });
    expect(cluster('monitoring_dashboard.board')).toMatchObject({
      cluster_id: 'monitoring_shared_global_001',
      primary_resources: [],
    });
  });

  it('group more by type and region, with depth the longest path', async () => {
    const { inventory, resource, cluster } = await buildInventory([
      ...APP,
      ...topics(3),
      formatBlock('redis_instance.far', 'region = "europe-west1"'),
    ]);
    expect(inventory.metadata).not.toHaveProperty('clustering_mode');
    expect(cluster('pubsub_topic.orders').primary_resources).toHaveLength(4);
    expect(resource('redis_instance.far').cluster_id).toBe('database_redis_europe-west1_001');
    expect(
      ['compute_network.vpc', 'sql_database_instance.db', 'cloud_run_v2_service.api'].map(
        (each) => resource(each).depth,
      ),
    ).toEqual([0, 1, 2]);
  });

  it('merge where data depends both ways, and break another cycle at its weakest edge', async () => {
    const formatSqlInstance = (label: string, region: string, primary?: string) =>
      formatBlock(
        `sql_database_instance.${label}`,
        `region = "${region}"`,
        primary ? `master_instance_name = google_sql_database_instance.${primary}.name` : '',
      );
    const { cluster, inventory } = await buildInventory([
      ...topics(5),
      formatSqlInstance('a', 'us-east1'),
      formatSqlInstance('a2', 'us-west1', 'a'),
      formatSqlInstance('b', 'us-west1'),
      formatSqlInstance('b2', 'us-east1', 'b'),
      formatBlock('storage_bucket.x', 'labels = { to = google_pubsub_topic.t0.name }'),
      formatBlock('pubsub_topic.y', 'depends_on = [google_storage_bucket.x]'),
    ]);
    expect(cluster('sql_database_instance.a').primary_resources).toHaveLength(4);
    expect([cluster('storage_bucket.x').dependencies, cluster('pubsub_topic.y').dependencies]).toEqual([
      ['messaging_pubsub_global_001'],
      [],
    ]);
    expect(inventory.metadata.parse_warnings).toEqual([expect.stringMatching(/cycle.*\(orchestration\)/)]);
  });

  it('fail their schema when a count or a membership is wrong', async () => {
    const { inventory, clusters } = await buildInventory(APP);
    expect(
      gcpInventorySchema.safeParse({ ...inventory, resources: [...inventory.resources, inventory.resources[0]] })
        .success,
    ).toBe(false);
    expect(gcpClustersSchema.safeParse({ ...clusters, clusters: clusters.clusters.slice(1) }).success).toBe(false);
  });
});

describe('with a capture', () => {
  it('names live-only resources, qualifying them only to break a tie', async () => {
    const buildRedis = (project: string, region: string) =>
      buildMockAsset('redis/Instance', `projects/${project}/locations/${region}/instances/my-cache`);
    const projects = [
      {
        id: 'shop',
        number: '111',
        assets: [
          buildRedis('shop', 'us-east1'),
          buildRedis('shop', 'us-west1'),
          buildMockAsset('pubsub/Topic', 'projects/shop/topics/A-b'),
          buildMockAsset('pubsub/Topic', 'projects/shop/topics/a_b'),
        ],
      },
      {
        id: 'lab',
        number: '222',
        assets: [
          buildRedis('lab', 'us-east1'),
          buildMockAsset('iam/ServiceAccount', 'projects/lab/serviceAccounts/ci-bot@lab.iam.gserviceaccount.com'),
        ],
      },
    ];
    const { run } = await captureGcp(await startMockGoogle({ projects }), { projects: ['shop', 'lab'] });
    const { inventory } = await buildInventory([], run);
    expect(inventory.resources.map(({ address }) => address)).toEqual([
      'google_pubsub_topic.a_b_1',
      'google_pubsub_topic.a_b_2',
      'google_redis_instance.my_cache_lab',
      'google_redis_instance.my_cache_shop_us_east1',
      'google_redis_instance.my_cache_shop_us_west1',
      'google_service_account.ci_bot',
    ]);
    expect(inventory.metadata).toMatchObject({ clustering_mode: 'simplified_live', discovery_sources: ['live'] });
    expect(inventory.live_metadata).not.toHaveProperty('drift');
    expect(inventory.resources.some((each) => each.unmanaged_by_terraform)).toBe(false);
  });

  it('agrees with the drift report, and lets live values win', async () => {
    const project = buildDriftedShopProject();
    project.assets!.push(buildMockAsset('run/Revision', 'projects/shop/locations/us-east1/revisions/r'));
    const { run } = await captureGcp(await startMockGoogle({ projects: [project] }));
    const { inventory, drift, artifacts } = await parseGcpRun(run, { 'terraform.tfstate': buildDriftedState() });
    const { missing, unmanaged } = drift.summary;
    expect(inventory.live_metadata).toMatchObject({
      billing_accounts: { shop: project.billingAccount },
      drift: { resources_live_only: unmanaged, resources_terraform_only: missing },
    });
    expect(inventory.resources.filter((each) => each.unmanaged_by_terraform)).toHaveLength(unmanaged);
    expect(inventory.resources.filter((each) => each.not_found_live)).toHaveLength(missing);
    const address = 'google_sql_database_instance.other';
    expect(inventory.resources.find((each) => each.address === address)).toMatchObject({
      source: 'live+terraform',
      finding_id: drift.resources.find((each) => each.address === address)!.id,
      config: { tier: 'db-g1-small' },
    });
    expect(inventory.live_metadata?.drift?.config_conflicts).toContainEqual({
      address,
      field: 'settings.tier',
      terraform_value: 'db-f1-micro',
      live_value: 'db-g1-small',
    });
    expect(formatGcpLines(artifacts, createTerminalStyle(false, 120)).join('\n')).toMatch(
      new RegExp(
        `Discovered \\d+ total resources across \\d+ clusters[^]+from project shop[^]+${unmanaged} resources live but not in Terraform, ${missing} in[^]+Skipped 1 unmapped asset type`,
      ),
    );
  });
});

describe('AI detection', () => {
  const formatModuleBlock = (name: string) => `module "${name}" {\n source = "example/absent/google"\n}\n`;

  it.each([
    [formatBlock('vertex_ai_index.i'), 0.95, true, ['vertex_ai']],
    [formatBlock('dialogflow_cx_agent.a'), 0.8, true, ['dialogflow']],
    [formatModuleBlock('ml_platform'), 0.7, true, []],
    ['variable "geminiKeyName" {}\n', 0.6, false, []],
    [`${formatModuleBlock('html_email')}variable "domain" {}\nvariable "provisioning_model" {}\n`, 0, false, []],
    [formatBlock('project_service.ai', 'service = "aiplatform.googleapis.com"'), 0, false, []],
  ])('scores %j at %d', async (source, confidence, has_ai_workload, ai_services) => {
    const { inventory } = await buildInventory([...topics(1), source]);
    expect(inventory.ai_detection).toMatchObject({ confidence, has_ai_workload, ai_services });
  });

  it('counts live resources, mapped or not', async () => {
    const assets = [
      buildMockAsset('bigquery/Model', 'projects/shop/datasets/sales/models/churn'),
      buildMockAsset('aiplatform/Model', 'projects/shop/locations/us-east1/models/1'),
    ];
    const project = { ...buildShopProject(), assets };
    const { inventory } = await buildInventory(
      [],
      (await captureGcp(await startMockGoogle({ projects: [project] }))).run,
    );
    expect(inventory.ai_detection).toMatchObject({
      confidence: 0.95,
      confidence_level: 'very_high',
      ai_services: ['bigquery_ml', 'vertex_ai'],
    });
  });
});
