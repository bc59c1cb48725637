import { describe, expect, it } from 'vitest';
import { createGcpService } from '../cloud/gcp.ts';
import { createHerokuService } from '../cloud/heroku.ts';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory } from '../support/directories.ts';
import {
  createBucketAsset,
  createBucketState,
  createFirewallAsset,
  createProject,
  declareBucket,
  PROJECT_ASSET,
  PROVIDER_BLOCK,
} from './support.ts';

const SOURCE = { 'main.tf': PROVIDER_BLOCK + declareBucket('data') };
const getDaysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();

describe('missing', () => {
  it.each([
    [{ nextPageToken: 'more' }, 'unverified'],
    [{ nextPageToken: '' }, 'missing'],
  ])('with %j in a complete export is %s', async (page, verdict) => {
    const project = createProject(SOURCE);
    await project.importAssets({ assets: [PROJECT_ASSET], ...page });
    expect((await project.parse()).verdicts).toEqual({ data: verdict });
  });

  it.each([
    ['2025-06-02T00:00:00Z', 'unverified'],
    ['2025-06-01T11:50:00Z', 'unverified'],
    ['2025-05-01T00:00:00Z', 'missing'],
  ])('for a resource created at %s is %s', async (created, verdict) => {
    const project = createProject({
      ...SOURCE,
      'terraform.tfstate': createBucketState(['data'], {}, { time_created: created }),
    });
    await project.importAssets({ readTime: '2025-06-01T12:00:00Z', assets: [PROJECT_ASSET] });
    expect((await project.parse()).verdicts).toEqual({ data: verdict });
    expect((await project.runOrThrow(['report', '--format', 'markdown'])).stdout).toMatch(/2025-06-01|1 Jun 2025/);
  });

  it.each([
    ['asset_viewer', 'unverified'],
    ['full', 'missing'],
  ] as const)('with %s access to the confirming call is %s', async (access, verdict) => {
    const project = createProject({
      'main.tf': `${PROVIDER_BLOCK}resource "google_sql_database_instance" "db" { name = "db" }`,
    });
    await project.captureFrom('gcp', [createGcpService({ projects: [{ id: 'shop', number: '111' }], access })]);
    expect((await project.parse()).verdicts).toEqual({ db: verdict });
  });

  it.each([
    [403, 'unverified'],
    [404, 'missing'],
  ])('for a Heroku app whose lookup gives %i is %s', async (status, verdict) => {
    const project = createProject({ 'main.tf': 'resource "heroku_app" "a" { name = "moved" }' });
    const handleLookup = ({ path }) =>
      path === '/apps/moved' ? { status, body: { id: status === 403 ? 'forbidden' : 'not_found' } } : undefined;
    await project.captureFrom('heroku', [handleLookup, createHerokuService({})]);
    expect((await project.parse()).verdicts).toEqual({ moved: verdict });
  });

  it.each([
    ['db/users.ddl', 'CREATE TABLE users (id INT64, phone STRING(20)) PRIMARY KEY (id);'],
    [
      'db/spanner.sql',
      'CREATE TABLE users (id INT64 NOT NULL, phone STRING(MAX), tags ARRAY<STRING(9)>,) PRIMARY KEY (id);',
    ],
    [
      'db/bigquery.sql',
      'CREATE OR REPLACE TABLE `p.d.users` (id INT64, a STRUCT<b STRING>, phone STRING OPTIONS(description="x"));',
    ],
    ['migrations/2_phone.js', "exports.up = (knex) => knex.schema.alterTable('users', (t) => t.string('phone'));"],
    ['bigquery/users_schema.json', '[{"name": "phone", "type": "STRING"}]'],
  ])('is not said by evidence find of a column in %s', async (file, text) => {
    const cwd = createTempDirectory({ 'sql/schema.sql': 'CREATE TABLE users (id int);', [file]: text });
    const findEvidence = async (name: string) =>
      JSON.parse((await runStocktake(['evidence', 'find', name, '--json'], { cwd })).stdout);
    expect([(await findEvidence('users.phone')).exhausted, (await findEvidence('users.fax')).exhausted]).toEqual([
      false,
      true,
    ]);
  });
});

describe('in_sync', () => {
  const declareFirewall = (ranges: string, variable = '') =>
    `${PROVIDER_BLOCK}variable "office" { ${variable} }\nresource "google_compute_firewall" "ssh" {
      name = "ssh"\n network = "main"\n description = "For admins"\n source_ranges = ${ranges}
      allow {\n protocol = "tcp"\n ports = ["22"]\n }\n }`;

  it.each([
    ['an unknown value', declareFirewall('var.office'), { verdict: 'unverified', likely: 'in_sync' }, 'unknown_value'],
    ['a sensitive value', declareFirewall('var.office', 'sensitive = true'), { verdict: 'in_sync' }, 'sensitive'],
    ['another value', declareFirewall('["10.0.0.0/8"]'), { verdict: 'changed' }, null],
    ['the same value', declareFirewall('["0.0.0.0/0"]'), { verdict: 'in_sync' }, null],
  ])('names what it skipped, with %s in a high-severity field', async (_, source, expected, reason) => {
    const project = createProject({ 'main.tf': source });
    await project.importAssets([createFirewallAsset()]);
    const unchecked = [
      { field: 'description', reason: 'not_retained' },
      ...(reason ? [{ field: 'source_ranges', reason }] : []),
    ];
    expect((await project.parse()).getFinding('ssh')).toMatchObject({ ...expected, unchecked_fields: unchecked });
    for (const format of ['html', 'csv']) {
      expect((await project.runOrThrow(['report', '--format', format])).stdout).toContain(
        'description (its value is not retained)',
      );
    }
  });
});

describe('--fail-on', () => {
  const twoProjects = SOURCE['main.tf'] + declareBucket('other', 'project = "pay"', 'other');

  it.each([
    ['drift', [], 4],
    ['drift', ['rogue'], 3],
  ])('%s with a denied project and the extra buckets %j exits %i', async (failOn, extra, code) => {
    const project = createProject({ 'main.tf': twoProjects });
    const assets = ['data', ...extra].map((name) => ({ ...createBucketAsset(name), data: { name, location: 'US' } }));
    await project.captureFrom('gcp', [
      createGcpService({
        projects: [
          { id: 'shop', number: '111', assets },
          { id: 'pay', number: '222', denied: true },
        ],
      }),
    ]);
    expect((await project.parse(['--fail-on', failOn])).code).toBe(code);
  });

  it.each([
    [true, 4],
    [false, 0],
  ])('for a name that is partly unknown, with denied = %s, exits %i', async (denied, code) => {
    const source = `${twoProjects.replace(/name\s*= "(?!data)(\w+)"/, 'name = "$1-${var.suffix}"')}\nvariable "suffix" {}`;
    const project = createProject({ 'main.tf': source });
    const assets = [{ ...createBucketAsset('data'), data: { name: 'data', location: 'US' } }];
    const projects = [
      { id: 'shop', number: '111', assets },
      { id: 'pay', number: '222', assets: [], denied },
    ];
    await project.captureFrom('gcp', [createGcpService({ projects })]);
    expect((await project.parse(['--fail-on', 'changed'])).code).toBe(code);
  });

  it('exits 4 for a project that the export lacks or a provider that was not captured, and 0 for one left out', async () => {
    const project = createProject({ 'main.tf': twoProjects });
    await project.importAssets([createBucketAsset('data')]);
    expect((await project.parse(['--fail-on', 'drift'])).code).toBe(0);
    await project.importAssets([createBucketAsset('data')], ['--complete', '--project', 'shop,pay']);
    expect((await project.parse(['--fail-on', 'drift'])).code).toBe(4);

    const mixed = createProject({ ...SOURCE, 'app.tf': 'resource "heroku_app" "a" { name = "shop" }' });
    await mixed.importAssets([createBucketAsset('data')]);
    expect((await mixed.parse(['--fail-on', 'drift'])).code).toBe(4);
  });

  it.each([
    [6, [], 0],
    [8, [], 4],
    [8, ['--max-age', '30'], 0],
    [2, ['--max-age', '36h'], 4],
    [2, ['--max-age', 'soon'], 2],
  ])('with a capture %i days old and %j exits %i', async (days, flags, code) => {
    const project = createProject(SOURCE);
    await project.importAssets({ readTime: getDaysAgo(days), assets: [PROJECT_ASSET, createBucketAsset('data')] });
    expect((await project.parse(['--fail-on', 'drift', ...flags])).code).toBe(code);
  });

  it('counts an unmanaged rule that opens more ports than in the baseline', async () => {
    const [before, after] = [createProject(SOURCE), createProject(SOURCE)];
    const parseWithPorts = async (project, ports: string, flags: string[] = []) => {
      await project.importAssets([
        createBucketAsset('data'),
        createFirewallAsset({ allowed: [{ IPProtocol: 'tcp', ports: [ports] }] }),
      ]);
      return (await project.parse(flags)).code;
    };
    await parseWithPorts(before, '443');
    const flags = ['--fail-on', 'drift', '--baseline', before.run];
    expect([await parseWithPorts(after, '443', flags), await parseWithPorts(after, '0-65535', flags)]).toEqual([0, 3]);
  });
});
