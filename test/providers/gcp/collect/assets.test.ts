import { describe, expect, it } from 'vitest';
import { buildMockAsset, buildPermissionDeniedError, type MockAsset, type MockResources } from '../../../cloud/gcp.ts';
import { readTree } from '../../../support/directories.ts';
import { parseGcpRun } from '../drift/live/audit.ts';
import { captureGcp, startMockGoogle, stubMatchingRequests } from './support.ts';

const PROVIDER = 'provider "google" {\n  project = "shop"\n  region = "us-east1"\n}\n';

async function auditAssets(assets: MockAsset[], source: string, overrides: Partial<MockResources> = {}, ...faults) {
  const { run } = await captureGcp(
    await startMockGoogle({ projects: [{ id: 'shop', number: '111', assets }], ...overrides }, ...faults),
  );
  const { drift } = await parseGcpRun(run, { 'main.tf': PROVIDER + source });
  const { verdict, notes } = drift.resources.find(({ address }) => address?.endsWith('.it')) ?? {};
  return { run, verdict, notes, drift };
}

describe('an asset that the inventory truncated', () => {
  const buildTableAsset = (truncated: boolean) =>
    buildMockAsset('bigquery/Table', 'projects/shop/datasets/d/tables/t', { type: 'TABLE' }, { truncated });
  const source = `resource "google_bigquery_table" "it" {
    dataset_id = "d"
    table_id = "t"
    clustering = ["day"]
  }`;

  it.each(['full', 'viewer'] as const)('has settings that are not known (%s access)', async (access) => {
    expect((await auditAssets([buildTableAsset(true)], source, { access })).verdict).toBe('unverified');
    expect((await auditAssets([buildTableAsset(false)], source, { access })).verdict).toBe('changed');
  });

  it.each(['full', 'viewer'] as const)('still says by its labels who made it (%s access)', async (access) => {
    const labels = { 'goog-gke-node': '' };
    const node = buildMockAsset(
      'compute/Instance',
      'projects/shop/zones/us-east1-b/instances/n',
      { labels },
      { truncated: true },
    );
    const { drift } = await auditAssets([node], source, { access });
    expect(drift.resources.find(({ name }) => name === 'n').verdict).toBe('platform_owned');
  });

  it('proves no grant missing, unless its service gives the policy', async () => {
    const topic = buildMockAsset(
      'pubsub/Topic',
      'projects/shop/topics/t',
      {},
      { truncated: true, policy: { bindings: [] } },
    );
    const grant = `resource "google_pubsub_topic_iam_member" "it" {
      topic = "t"
      role = "roles/pubsub.viewer"
      member = "group:dev@example.com"
    }`;
    expect(
      (await auditAssets([topic], grant, {}, stubMatchingRequests('t:getIamPolicy', buildPermissionDeniedError())))
        .verdict,
    ).toBe('unverified');
    expect((await auditAssets([topic], grant)).verdict).toBe('missing');
  });
});

describe.each([
  {
    type: 'SslPolicy',
    collection: 'sslPolicies',
    block: 'google_compute_ssl_policy',
    body: 'custom_features = ["A"]',
    legacy: { customFeature: ['A'] },
    other: { customFeatures: ['B'] },
  },
  {
    type: 'ExternalVpnGateway',
    collection: 'externalVpnGateways',
    block: 'google_compute_external_vpn_gateway',
    body: 'interface { ip_address = "203.0.113.1" }',
    legacy: { interface: [{ ipAddress: '203.0.113.1' }] },
    other: { interfaces: [{ ipAddress: '203.0.113.2' }] },
  },
  {
    type: 'InstanceTemplate',
    collection: 'instanceTemplates',
    block: 'google_compute_instance_template',
    body: 'network_interface {\n network = "main"\n access_config {}\n}',
    legacy: { properties: { networkInterface: [{ network: 'main', accessConfigs: [{ name: 'nat' }] }] } },
    other: { properties: { networkInterfaces: [{ network: 'main' }] } },
  },
])('a $type in the asset list', ({ type, collection, block, body, legacy, other }) => {
  it("is not changed for a field under its legacy name, and is compared on today's", async () => {
    const getVerdict = async (data: object) => {
      const live = buildMockAsset(`compute/${type}`, `projects/shop/global/${collection}/it`, data);
      return (await auditAssets([live], `resource "${block}" "it" {\n name = "it"\n ${body}\n}`)).verdict;
    };
    expect([await getVerdict(legacy), await getVerdict(other)]).toEqual(['in_sync', 'changed']);
  });
});

describe('a secret in a retained field', () => {
  const SECRET = 'planted-4f9a';
  const findFilesContaining = (text: string, run: string) =>
    Object.entries(readTree(run)).flatMap(([file, content]) => (content.includes(text) ? file : []));
  const buildRuleExpression = (value: string, country: string) =>
    `request.headers['x-edge'] == '${value}' && origin.region_code == '${country}'`;

  it.each([
    {
      what: "a health check's query",
      live: (path: string) =>
        buildMockAsset('compute/HealthCheck', 'projects/shop/global/healthChecks/it', {
          httpHealthCheck: { requestPath: `/${path}?key=${SECRET}` },
        }),
      type: 'google_compute_health_check',
      body: `http_health_check { request_path = "/AU?key=${SECRET}" }`,
    },
    {
      what: "a Cloud Armor rule's header value",
      live: (country: string) =>
        buildMockAsset('compute/SecurityPolicy', 'projects/shop/global/securityPolicies/it', {
          rules: [
            { priority: 1, action: 'allow', match: { expr: { expression: buildRuleExpression(SECRET, country) } } },
          ],
        }),
      type: 'google_compute_security_policy',
      body: `rule {\n priority = 1\n action = "allow"\n match {\n expr { expression = "${buildRuleExpression(SECRET, 'AU')}" }\n}\n}`,
    },
    {
      what: "a database's salt",
      live: (value: string) =>
        buildMockAsset('sqladmin/Instance', 'projects/shop/instances/it', {
          settings: {
            databaseFlags: [
              { name: 'anon.salt', value: SECRET },
              { name: 'timezone', value },
            ],
          },
        }),
      type: 'google_sql_database_instance',
      body: `settings {
        database_flags {\n name = "anon.salt"\n value = "${SECRET}"\n}
        database_flags {\n name = "timezone"\n value = "AU"\n}
      }`,
    },
  ])('is in no file when it is $what, and the rest is compared', async ({ live, type, body }) => {
    const source = `resource "${type}" "it" {\n name = "it"\n ${body}\n}`;
    const results = [await auditAssets([live('AU')], source), await auditAssets([live('NZ')], source)];
    expect(results.map(({ verdict }) => verdict)).toEqual(['in_sync', 'changed']);
    for (const { run } of [...results, await auditAssets([], source)])
      expect(findFilesContaining(SECRET, run)).toEqual([]);
  });

  it.each([
    ["request.headers['x-edge'] == 'VALUE'", 'in_sync', true],
    ["inIpRange(request.headers['x-forwarded-for'], 'VALUE/8')", 'changed', false],
  ])('leaves a change in %s %s, and says whether it was masked', async (form, expected, isMasked) => {
    const expression = form.replace('VALUE', '11.0.0.0');
    const live = buildMockAsset('compute/SecurityPolicy', 'projects/shop/global/securityPolicies/it', {
      rules: [{ priority: 1, action: 'allow', match: { expr: { expression } } }],
    });
    const source = `resource "google_compute_security_policy" "it" {
      name = "it"
      rule {\n priority = 1\n action = "allow"\n match {\n expr { expression = "${form.replace('VALUE', '10.0.0.0')}" }\n}\n}
    }`;
    const { verdict, notes } = await auditAssets([live], source);
    expect([verdict, notes.some((note) => note.includes('was not compared'))]).toEqual([expected, isMasked]);
  });

  it("is in no file when a search gives a notification channel's settings as its labels", async () => {
    const labels = { url: `https://hooks.example.com/${SECRET}` };
    const channel = buildMockAsset('monitoring/NotificationChannel', 'projects/shop/notificationChannels/1', {
      labels,
    });
    const { run } = await auditAssets([channel], '', { access: 'viewer' });
    expect(findFilesContaining('notificationChannels/1', run)).not.toEqual([]);
    expect(findFilesContaining(SECRET, run)).toEqual([]);
  });
});
