import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { describeDiagnostic } from '../../../../../src/model/diagnostic.ts';
import { generateGcpScript } from '../../../../../src/providers/gcp/collect/script.ts';
import { buildGcpState, getReportVerdicts } from '../../../../cloud/gcp-drift.ts';
import { ISOLATED_ENV } from '../../../../support/command.ts';
import { createTempDirectory, readJsonAtPath, readTree } from '../../../../support/directories.ts';
import { parseGcpRun } from './audit.ts';

/** A text in place of a file's content is the note of a command that failed. */
function createCliRun(files: Record<string, unknown>, method = 'per_service', command = 'gcloud'): string {
  const captures = Object.entries(files).map(([name, content]) => ({
    command,
    file: `${name}.json`,
    ...(typeof content === 'string' ? { status: 'failed', note: content } : { status: 'ok', note: null }),
  }));
  const manifest = {
    captured_at: '2026-03-01T00:00:00Z',
    gcloud_version: '500.0.0',
    account: 'ops@example.com',
    project: 'shop',
    method,
    cai_enable_offered: true,
    cai_enable_accepted: false,
    captures,
  };
  const jsonFiles = Object.entries({ ...files, manifest }).filter(([, content]) => typeof content !== 'string');
  return createTempDirectory(
    Object.fromEntries(jsonFiles.map(([name, content]) => [`live-capture/${name}.json`, content])),
  );
}

const buildStateFiles = (...resources: [string, string, object][]) => ({
  'terraform.tfstate': buildGcpState(resources),
});
const declareSqlInstance = (name: string, overrides = {}): [string, string, object] => [
  'google_sql_database_instance',
  name,
  { name, region: 'us-east1', ...overrides },
];
const declareRedis = (region: string): [string, string, object] => [
  'google_redis_instance',
  region,
  { name: 'cache', region },
];
const declareDataset = (id: string, location = 'US'): [string, string, object] => [
  'google_bigquery_dataset',
  id,
  { dataset_id: id, location },
];
const runService = (env: object[]) => ({
  metadata: { name: 'api', namespace: '111', labels: { 'cloud.googleapis.com/location': 'us-east1' } },
  spec: {
    template: {
      metadata: {
        annotations: {
          'run.googleapis.com/vpc-access-connector': 'link',
          'run.googleapis.com/cloudsql-instances': 'shop:us-east1:db',
        },
      },
      spec: { containers: [{ image: 'a', env }] },
    },
  },
});

describe('a capture made with gcloud', () => {
  it('gives an inventory of every file, with its edges, and is left unchanged', async () => {
    const run = createCliRun({
      run: [runService([{ name: 'MODE' }])],
      sql: [{ name: 'db', region: 'us-east1', settings: { tier: 'db-f1-micro' } }],
      gke: [{ name: 'batch', location: 'us-east1-b' }],
      functions: [{ name: 'projects/shop/locations/us-east1/functions/old', runtime: 'go121' }],
      buckets: [{ name: 'shop-logs', location: 'US', default_storage_class: 'NEARLINE' }],
      pubsub: [{ name: 'projects/shop/topics/orders' }],
      gce: [{ name: 'vm', zone: 'https://www.googleapis.com/compute/v1/projects/shop/zones/us-east1-b' }],
      networks: [{ name: 'main' }],
      subnets: [{ name: 'apps', region: 'us-east1', network: 'main' }],
      firewalls: [{ name: 'web' }],
      secrets: [{ name: 'projects/111/secrets/key' }],
      sa: [{ email: 'api@shop.iam.gserviceaccount.com' }],
      dns: [{ name: 'public' }],
      spanner: [{ name: 'ledger' }],
      firestore: [{ name: 'projects/shop/databases/docs', locationId: 'nam5' }],
      bq: [{ datasetReference: { datasetId: 'sales' }, location: 'US' }],
      regions: [{ name: 'us-east1' }],
      'redis-us-east1': [{ name: 'cache' }],
      'vertex-us-east1': [{ name: 'projects/111/locations/us-east1/endpoints/7', displayName: 'ranker' }],
      'connector-link': { name: 'projects/shop/locations/us-east1/connectors/link', network: 'main' },
    });
    const before = readTree(join(run, 'live-capture'));
    const { inventory, clusters, handoff, diagnostics } = await parseGcpRun(run);
    expect([handoff.ok, diagnostics]).toEqual([true, []]);
    expect(
      inventory.resources
        .map(({ name }) => name)
        .sort()
        .join(' '),
    ).toBe('api api apps batch cache db docs key ledger link main old orders public ranker sales shop_logs vm web');
    expect(inventory.resources.find(({ name }) => name === 'shop_logs')?.config.storage_class).toBe('NEARLINE');
    expect(inventory.live_metadata).toMatchObject({
      project: 'shop',
      method: 'per_service',
      cai_enable_offered: true,
      capture_warnings: [],
    });
    const edges = clusters.clusters
      .flatMap((cluster) => cluster.edges)
      .filter(({ from }) => from.includes('cloud_run'));
    expect(edges.map(({ to, relationship_type }) => `${relationship_type} ${to}`).sort()).toEqual([
      'data_dependency google_sql_database_instance.db',
      'network_membership google_compute_network.main',
      'network_path google_vpc_access_connector.link',
    ]);
    expect(readTree(join(run, 'live-capture'))).toEqual(before);
  });

  it('compares the fields that it has, and takes an absent one as unknown', async () => {
    const run = createCliRun({
      sql: ['same', 'other'].map((name) => ({ name, region: 'us-east1', settings: { tier: name } })),
    });
    const settings = { settings: [{ tier: 'same', availability_type: 'REGIONAL', user_labels: { a: 'b' } }] };
    const { drift } = await parseGcpRun(
      run,
      buildStateFiles(
        declareSqlInstance('same', settings),
        declareSqlInstance('other', settings),
        declareSqlInstance('gone'),
      ),
    );
    expect(Object.values(getReportVerdicts(drift))).toEqual(expect.arrayContaining(['in_sync', 'changed', 'missing']));
    expect(drift.resources.find(({ name }) => name === 'other')).toMatchObject({
      differences: [{ field: 'settings.tier' }],
      evidence: { file: 'live-capture/sql.json', position: '/1' },
    });
  });

  it.each([
    ['failed', { sql: 'SERVICE_DISABLED' }, 'disabled'],
    ['was not run', {}, 'not_covered'],
    ['wrote something else', { sql: { error: 'x' } }, 'damaged'],
    ['wrote broken JSON', { sql: Buffer.from('[{"name":') }, 'damaged'],
    ['left out the names', { sql: [{ region: 'us-east1' }] }, 'malformed'],
  ])('proves nothing missing when the command %s', async (_, files, reason) => {
    const { drift } = await parseGcpRun(
      createCliRun({ pubsub: [], ...files }),
      buildStateFiles(declareSqlInstance('db')),
    );
    expect(drift.resources).toMatchObject([{ verdict: 'unverified', reason }]);
  });

  it('covers only the regions that it has', async () => {
    const { drift } = await parseGcpRun(
      createCliRun({ 'redis-us-east1': [] }),
      buildStateFiles(declareRedis('us-east1'), declareRedis('us-west1')),
    );
    expect(getReportVerdicts(drift)).toEqual({
      'google_redis_instance.us-east1': 'missing',
      'google_redis_instance.us-west1': 'unverified',
    });
  });

  it("takes Redis's instance named - for a region that did not answer, and for nothing more", async () => {
    const run = createCliRun({ 'redis-all': [{ name: 'projects/shop/locations/us-west1/instances/-' }] });
    const { drift } = await parseGcpRun(run, buildStateFiles(declareRedis('us-east1'), declareRedis('us-west1')));
    expect(getReportVerdicts(drift)).toEqual({
      'google_redis_instance.us-east1': 'missing',
      'google_redis_instance.us-west1': 'unverified',
    });
    expect(drift.gaps).toContainEqual(
      expect.objectContaining({ reason: 'unavailable', detail: 'redis-all.json: us-west1 did not answer' }),
    );
  });

  it('reads the locations that bq could not reach', async () => {
    const bq = { results: [{ datasetReference: { datasetId: 'here' }, location: 'US' }], unreachable: ['EU'] };
    const { drift } = await parseGcpRun(
      createCliRun({ bq }),
      buildStateFiles(declareDataset('here'), declareDataset('far', 'EU')),
    );
    expect(getReportVerdicts(drift)).toEqual({
      'google_bigquery_dataset.here': 'in_sync',
      'google_bigquery_dataset.far': 'unverified',
    });
    expect(drift.resources.find(({ name }) => name === 'here')?.evidence?.position).toBe('/results/0');
  });

  describe('from a command that can omit resources silently', () => {
    const buildSearchResult = (name: string, location: string) => ({
      assetType: 'sqladmin.googleapis.com/Instance',
      name: `//cloudsql.googleapis.com/projects/shop/instances/${name}`,
      location,
    });

    it('says so beside what is missing', async () => {
      const { drift } = await parseGcpRun(createCliRun({ sql: [] }), buildStateFiles(declareSqlInstance('db')));
      expect(drift.resources).toMatchObject([
        { verdict: 'missing', notes: [expect.stringContaining('does not say when a region did not answer')] },
      ]);
    });

    it('proves nothing in a region of which only the search has anything', async () => {
      const assets = [buildSearchResult('db', 'us-east1'), buildSearchResult('stray', 'us-east1')];
      const { drift } = await parseGcpRun(createCliRun({ assets, sql: [] }), buildStateFiles(declareSqlInstance('db')));
      expect(drift.resources).toMatchObject([{ name: 'db', verdict: 'unverified', reason: 'unavailable' }]);
    });

    it('overrules the search in a region that did answer', async () => {
      const files = { assets: [buildSearchResult('db', 'us-east1')], sql: [{ name: 'kept', region: 'us-east1' }] };
      const { drift } = await parseGcpRun(
        createCliRun(files),
        buildStateFiles(declareSqlInstance('db'), declareSqlInstance('kept')),
      );
      expect(getReportVerdicts(drift)['google_sql_database_instance.db']).toBe('missing');
    });

    it('does not call a dataset missing that the search has, whatever else bq lists', async () => {
      const name = '//bigquery.googleapis.com/projects/shop/datasets/closed';
      const assets = [{ assetType: 'bigquery.googleapis.com/Dataset', name, location: 'US' }];
      const bq = [{ datasetReference: { datasetId: 'open' }, location: 'US' }];
      const { drift } = await parseGcpRun(
        createCliRun({ assets, bq }),
        buildStateFiles(declareDataset('closed'), declareDataset('open')),
      );
      expect(getReportVerdicts(drift)).toEqual({
        'google_bigquery_dataset.closed': 'unverified',
        'google_bigquery_dataset.open': 'in_sync',
      });
    });
  });

  it("leaves an instance's databases and users unverified, since no command lists them", async () => {
    const run = createCliRun({ assets: [], sql: [{ name: 'db', region: 'us-east1' }] });
    const declareSqlChild = (type: string): [string, string, object] => [type, 'app', { name: 'app', instance: 'db' }];
    const { drift } = await parseGcpRun(
      run,
      buildStateFiles(
        declareSqlInstance('db'),
        declareSqlChild('google_sql_database'),
        declareSqlChild('google_sql_user'),
      ),
    );
    expect(getReportVerdicts(drift)).toMatchObject({
      'google_sql_database.app': 'unverified',
      'google_sql_user.app': 'unverified',
    });
  });

  it('lets a service overrule the search, and says what rests on the search alone', async () => {
    const result = (assetType: string, name: string) => ({
      assetType,
      name: `//${assetType.split('/')[0]}/${name}`,
      project: 'projects/111',
    });
    const assets = [
      result('container.googleapis.com/Cluster', 'projects/shop/zones/us-east1-b/clusters/gone'),
      result('pubsub.googleapis.com/Topic', 'projects/111/topics/orders'),
      result('run.googleapis.com/Revision', 'projects/shop/locations/us-east1/revisions/r'),
    ];
    const { drift, inventory } = await parseGcpRun(
      createCliRun({ assets, gke: [] }, 'asset_search'),
      buildStateFiles(declareSqlInstance('db')),
    );
    expect(
      drift.resources.map(({ name, verdict, notes }) => [name, verdict, notes.join().includes('search alone')]).sort(),
    ).toEqual([
      ['db', 'missing', true],
      ['orders', 'unmanaged', true],
    ]);
    expect(inventory.live_metadata?.unmapped_asset_types).toEqual({ 'run.googleapis.com/Revision': 1 });
  });

  it("keeps a notification channel's settings out of the reports when the search gives them as labels", async () => {
    const channel = {
      assetType: 'monitoring.googleapis.com/NotificationChannel',
      name: '//monitoring.googleapis.com/projects/shop/notificationChannels/1',
      project: 'projects/111',
      labels: { url: 'planted-4f9a' },
    };
    const outputText = JSON.stringify(
      (await parseGcpRun(createCliRun({ assets: [channel] }, 'asset_search'))).artifacts,
    );
    expect([outputText.includes('notificationChannels/1'), outputText.includes('planted')]).toEqual([true, false]);
  });

  it.each([
    ['sql', 'gcloud sql instances list --format="json(name,region)"', 'missing'],
    ['sql', 'gcloud sql instances list --limit=5', 'missing'],
    ['sql', 'gcloud sql instances list --limit 0', 'unverified'],
    ['sql', 'gcloud sql instances list --filter="name:web"', 'unverified'],
    ['sql', 'gcloud sql instances list --region us-west1', 'unverified'],
    ['assets', 'gcloud asset search-all-resources --asset-types=.*googleapis.com/.*', 'missing'],
    ['assets', "gcloud asset search-all-resources --asset-types='run.*,sqladmin.googleapis.com/Instance'", 'missing'],
    ['assets', 'gcloud asset search-all-resources --asset-types=compute.googleapis.com.*', 'unverified'],
    ['assets', 'gcloud asset search-all-resources --query=location:us-west1', 'unverified'],
  ])('holds an empty %s.json to what `%s` asked for: %s', async (file, command, verdict) => {
    const { drift } = await parseGcpRun(
      createCliRun({ [file]: [] }, 'per_service', command),
      buildStateFiles(declareSqlInstance('db')),
    );
    expect(drift.resources.map((each) => each.verdict)).toEqual([verdict]);
  });

  it.each([
    ['bq ls --format=json', 'unverified', {}],
    ['bq ls --format=json --max_results=1000', 'missing', { assets: [] }],
  ])('takes 50 datasets from `%s` to make another %s', async (command, verdict, search) => {
    const bq = Array.from({ length: 50 }, (_, index) => ({ datasetReference: { datasetId: `d${index}` } }));
    const declared = buildStateFiles(['google_bigquery_dataset', 'last', { dataset_id: 'last' }]);
    const { drift } = await parseGcpRun(createCliRun({ bq, ...search }, 'per_service', command), declared);
    expect(drift.resources.find(({ name }) => name === 'last')?.verdict).toBe(verdict);
  });

  it('takes an empty file from bq for a project without datasets', async () => {
    const { drift } = await parseGcpRun(
      createCliRun({ bq: Buffer.from(''), assets: [] }),
      buildStateFiles(declareDataset('gone')),
    );
    expect(drift.resources.map(({ verdict }) => verdict)).toEqual(['missing']);
  });

  it('does not prove a dataset absent from bq alone, which lists only what its user may read', async () => {
    const { drift } = await parseGcpRun(createCliRun({ bq: [] }), buildStateFiles(declareDataset('gone')));
    expect(drift.resources.map(({ verdict }) => verdict)).toEqual(['unverified']);
  });

  it('matches a DNS policy that the search knows by number', async () => {
    const name = '//dns.googleapis.com/projects/shop/policies/123';
    const assets = [{ assetType: 'dns.googleapis.com/Policy', name, displayName: 'inbound' }];
    const { drift } = await parseGcpRun(
      createCliRun({ assets }),
      buildStateFiles(['google_dns_policy', 'p', { name: 'inbound' }]),
    );
    expect(drift.resources.map((each) => [each.name, each.verdict])).toEqual([['inbound', 'in_sync']]);
  });

  it.each([
    ['json(buildConfig.runtime,environment,name)', {}, 'google_cloudfunctions_function'],
    ['json(buildConfig.runtime,environment,name)', { environment: 'GEN_2' }, 'google_cloudfunctions2_function'],
    ['json(name)', {}, 'google_cloudfunctions2_function'],
  ])('tells the generation of a function from %s and %j', async (format, fields, type) => {
    const functions = [{ name: 'projects/shop/locations/us-east1/functions/f', ...fields }];
    const { inventory } = await parseGcpRun(
      createCliRun({ functions }, 'per_service', `gcloud functions list --format=${format}`),
    );
    expect(inventory.resources.map((each) => each.type)).toEqual([type]);
  });

  it('warns of a file that holds values, and copies none', async () => {
    const run = createCliRun({ run: [runService([{ name: 'MODE', value: 'CANARY' }])] });
    const result = await parseGcpRun(run);
    expect(result.diagnostics.map(describeDiagnostic)).toEqual([
      expect.stringMatching(/^live-capture\/run.json: .*do not pass this file on/),
    ]);
    expect(result.inventory.resources[0].config.env_var_names).toEqual(['MODE']);
    expect(JSON.stringify(result)).not.toContain('CANARY');
  });
});

describe('the script', () => {
  it('asks bq for datasets, hidden ones too, and for the locations that it could not reach', () => {
    expect(generateGcpScript('bash')).toMatch(
      / bq .* ls "--datasets" "--all" "--max_results=\d+" "--print_unreachable"\n/,
    );
  });

  it('keeps the fields of both shapes in which gcloud prints functions', () => {
    const [, fields = ''] = /functions list "--format=json\((.*)\)"/.exec(generateGcpScript('bash')) ?? [];
    expect(fields.split(',')).toEqual(
      expect.arrayContaining([
        'buildConfig.runtime',
        'runtime',
        'availableMemoryMb',
        'secretEnvironmentVariables[].key',
      ]),
    );
  });

  it.each(['bash', 'powershell'] as const)('only lists, and filters every gcloud command (%s)', (shell) => {
    const commands = generateGcpScript(shell)
      .split('\n')
      .filter((line) => /^ *(?:capture|Save-Capture) \S+ gcloud /.test(line));
    expect(commands.length).toBeGreaterThan(20);
    for (const command of commands) {
      expect(command).toMatch(/ (?:list|describe|get-iam-policy|search-all-resources) .*"--format=json\(/);
      expect(command).not.toMatch(
        /env\[\]\.value[,)]|items\[\]\.value|[eE]nvironmentVariables[,)]|pushEndpoint|annotations[,)]/,
      );
    }
  });

  it.skipIf(process.platform === 'win32')(
    'writes a capture that parses, with failed and partial commands as gaps',
    async () => {
      const gcloud = `#!/bin/sh
case "$*" in
  'version') echo 'Google Cloud SDK 588.0.0' ;;
  'config get-value account') echo ops@example.com ;;
  'compute regions list'*) echo us-east1; echo us-west1 ;;
  'projects'*) echo '{}' ;;
  'asset'*|'ai'*) echo 'ERROR: "SERVICE_DISABLED"' >&2; exit 1 ;;
  'container'*) echo 'WARNING: The following zones did not respond: us-east1-b.' >&2; echo '[]' ;;
  'pubsub topics'*) echo '[{"name": "projects/shop/topics/orders"}]' ;;
  *) echo '[]' ;;
esac\n`;
      const bq = `#!/bin/sh\necho '{"results":[]}'\n`;
      const directory = createTempDirectory({ gcloud, bq, 'capture.sh': generateGcpScript('bash') });
      for (const name of ['gcloud', 'bq']) chmodSync(join(directory, name), 0o755);
      const run = join(directory, 'a run');
      execFileSync('bash', [join(directory, 'capture.sh'), 'shop', run], {
        env: { ...ISOLATED_ENV, PATH: `${directory}:${ISOLATED_ENV.PATH}` },
        stdio: 'ignore',
      });
      const manifest = readJsonAtPath(run, 'live-capture', 'manifest.json');
      expect(manifest).toMatchObject({ gcloud_version: '588.0.0', account: 'ops@example.com', method: 'per_service' });
      expect(manifest.captures.filter(({ status }) => status !== 'ok').map(({ file }) => file)).toEqual([
        'assets.json',
        'gke.json',
        'vertex-us-east1.json',
      ]);
      const { drift } = await parseGcpRun(
        run,
        buildStateFiles(
          ['google_container_cluster', 'batch', { name: 'batch', location: 'us-east1-b' }],
          ['google_pubsub_topic', 'orders', { name: 'orders' }],
          ['google_bigquery_dataset', 'd', { dataset_id: 'd' }],
        ),
      );
      expect(getReportVerdicts(drift)).toMatchObject({
        'google_container_cluster.batch': 'unverified',
        'google_pubsub_topic.orders': 'in_sync',
        'google_bigquery_dataset.d': 'unverified',
      });
    },
  );
});

it('advises running the script again, since the manifest would still call a repeated command failed', async () => {
  const { drift } = await parseGcpRun(
    createCliRun({ sql: 'permission denied' }),
    buildStateFiles(declareSqlInstance('db')),
  );
  expect(drift.gaps.find(({ reason }) => reason === 'denied')?.advice).toMatch(/^Run the script again into a new/);
});
