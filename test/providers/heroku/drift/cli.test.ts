import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { HEROKU_SECRET, deriveHerokuId as id } from '../../../cloud/heroku.ts';
import { createTempDirectory, readTree } from '../../../support/directories.ts';
import { auditHerokuAccount, createCliCaptureRun, type HerokuStateEntry, parseHerokuWorkspace } from './audit.ts';
import { buildHerokuCliOutput } from './cli-output.ts';
import { buildAppStateEntry, buildCompanyAccount, buildCompanyStateEntries } from './company.ts';

const state = buildCompanyStateEntries();
const buildCliFiles = () => buildHerokuCliOutput(buildCompanyAccount());
const listWarnings = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === 'warning');

describe('a capture made with the Heroku CLI', () => {
  it('gives what the API gives wherever the CLI shows it, and is left unchanged', async () => {
    const run = createCliCaptureRun(buildCliFiles());
    const before = readTree(join(run, 'live-capture'));
    const [cli, api] = [
      await parseHerokuWorkspace({ state }, run),
      await auditHerokuAccount(buildCompanyAccount(), { state }),
    ];

    for (const key of [
      'app:shop',
      'formation:shop:web',
      'addon:shop:heroku-postgresql:standard-0',
      'attachment:blog:SHOP_DB',
      'domain:shop:shop.example.com',
      'config:shop',
      'collaborator:shop:agency@example.com',
      'pipeline:storefront',
      'peering:core:pcx-0123',
      'space:core',
    ]) {
      expect(cli.resource(key), key).toEqual(api.resource(key));
    }
    expect(cli.judged('changed', 'missing', 'unmanaged', 'out_of_scope')).toEqual([]);
    expect(cli.finding('heroku_drain.logs')).toMatchObject({ verdict: 'unverified', reason: 'not_captured' });
    expect(cli.finding('heroku_addon.db').evidence?.file).toBe('live-capture/addons.json');
    expect(cli.inventory.live_metadata).toMatchObject({
      method: 'cli',
      captured_at: '2026-03-09T12:00:00.000Z',
      apps_captured: 3,
    });
    expect(cli.inventory.live_metadata?.limitations).toContain(
      'formations scaled to zero are not visible to live discovery',
    );
    expect(cli.inventory.metadata.confidence).toBe('full');
    expect(readTree(join(run, 'live-capture'))).toEqual(before);
    expect(JSON.stringify(cli.artifacts)).not.toContain(HEROKU_SECRET);
  });

  it('leaves unknown what trimmed files do not show', async () => {
    const database = { name: 'db', app: { name: 'shop' }, plan: { name: 'heroku-postgresql:standard-0' } };
    const createTrimmedRun = (addon: object) =>
      createCliCaptureRun({
        'apps.json': [{ name: 'shop', stack: { name: 'heroku-22' }, build_stack: { name: 'heroku-24' } }],
        'addons.json': [addon],
        'config-keys-shop.json': ['DATABASE_URL', 'MODE'],
        'pipelines.json': [{ name: 'line' }],
      });
    const { resource } = await parseHerokuWorkspace({}, createTrimmedRun(database));
    expect(resource('config:shop').config).toMatchObject({ addon_var_keys: null, undeclared_keys: null });
    expect(resource('pipeline:line').config.review_apps_enabled).toBeNull();
    expect(resource('app:shop').config).toMatchObject({ stack: 'heroku-24', running_stack: 'heroku-22' });

    const resultWithVariables = await parseHerokuWorkspace(
      {},
      createTrimmedRun({ ...database, config_vars: ['DATABASE_URL'] }),
    );
    expect(resultWithVariables.resource('config:shop').config).toMatchObject({
      addon_var_keys: ['DATABASE_URL'],
      undeclared_keys: null,
    });
  });

  const service = { addon_service: { name: 'heroku-redis' } };
  it.each([
    ['the tier apart from the service', { ...service, plan: { name: 'mini' } }, 'in_sync', ['plan']],
    ['another tier apart from the service', { ...service, plan: { name: 'premium-0' } }, 'changed', ['plan']],
    ['the service alone', service, 'unverified', []],
    ['neither service nor plan', {}, 'unverified', []],
    ['another service alone', { addon_service: { name: 'papertrail' } }, 'missing', []],
  ])('judges an add-on whose entry gives %s', async (_, entry, verdict, compared) => {
    const source = 'resource "heroku_addon" "cache" {\n app = "shop"\n plan = "heroku-redis:mini"\n}\n';
    const run = createCliCaptureRun({
      'apps.json': [{ name: 'shop' }],
      'addons.json': [{ name: 'cache', app: { name: 'shop' }, ...entry }],
    });
    const { finding } = await parseHerokuWorkspace({ files: { 'main.tf': source } }, run);
    expect(finding('heroku_addon.cache')).toMatchObject({ verdict, compared_fields: compared });
  });

  it('retains a declared quantity of 0, reports a process that should run, and counts no one-off dyno', async () => {
    const buildFormationEntry = (type: string, quantity: number): HerokuStateEntry => [
      `heroku_formation.${type}`,
      { app_id: id('app', 'shop'), type, quantity, size: 'basic' },
    ];
    const output = buildCliFiles();
    output['ps-shop.json'].push({ name: 'run.1234', type: 'run', size: 'Basic', command: 'bash' });
    const { finding, resource } = await parseHerokuWorkspace(
      { state: [...state, buildFormationEntry('idle', 0), buildFormationEntry('worker', 1)] },
      createCliCaptureRun(output),
    );
    expect(finding('heroku_formation.idle')).toMatchObject({ verdict: 'unverified', reason: 'scaled_to_zero' });
    expect(resource('formation:shop:idle')).toMatchObject({ source: 'terraform', config: { quantity: 0 } });
    expect(resource('formation:shop:idle').not_found_live).toBeUndefined();
    expect([finding('heroku_formation.worker').verdict, resource('formation:shop:run')]).toEqual([
      'missing',
      undefined,
    ]);
  });

  it('proves an app missing only when every app was selected', async () => {
    const declared = [...state, buildAppStateEntry('gone')];
    expect(
      (await parseHerokuWorkspace({ state: declared }, createCliCaptureRun(buildCliFiles()))).judged('missing'),
    ).toEqual(['heroku_app.gone']);
    for (const manifest of [{ apps_selected: ['shop'] }, { apps_filtered: true }]) {
      const { finding, judged } = await parseHerokuWorkspace(
        { state: declared },
        createCliCaptureRun(buildCliFiles(), manifest),
      );
      expect([finding('heroku_app.gone').verdict, judged('missing')]).toEqual(['out_of_scope', []]);
    }
  });

  it('marks an app whose commands all failed, whether or not they are listed with a file', async () => {
    const output = Object.fromEntries(Object.entries(buildCliFiles()).filter(([name]) => !name.includes('-shop.')));
    const failed = [
      {
        command: 'heroku apps:info -a shop --json',
        file: 'app-shop.json',
        status: 'failed',
        note: 'Error ID: forbidden',
      },
      { command: 'heroku ps -a shop --json', file: null, status: 'failed', note: '403 Forbidden' },
    ];
    const { inventory, judged } = await parseHerokuWorkspace({ state }, createCliCaptureRun(output, {}, failed));
    expect(inventory.apps.at(-1)).toMatchObject({
      app_name: 'shop',
      discovery_status: 'discovery_failed',
      failure_reason: expect.stringContaining('403'),
    });
    expect([inventory.metadata.confidence, judged('missing')]).toEqual(['reduced', []]);
  });

  it.each([[{ API_KEY: 'hunter2' }], [['API_KEY=hunter2']]])(
    'discards %j in place of names, and warns against passing it on',
    async (content) => {
      const result = await parseHerokuWorkspace(
        { state },
        createCliCaptureRun({ ...buildCliFiles(), 'config-keys-shop.json': content }),
      );
      expect(listWarnings(result)[0]).toMatchObject({
        file: 'live-capture/config-keys-shop.json',
        message: expect.stringContaining('do not pass this file on'),
      });
      expect(result.finding('heroku_app_config_association.mail').verdict).toBe('unverified');
      expect(JSON.stringify([result.artifacts, result.diagnostics])).not.toMatch(/hunter2|API_KEY/);
    },
  );

  it.each([
    ['cut short', '[\n{"type": "web"', 2],
    ['an error object', '{"id": "forbidden"}', undefined],
    ['empty', '', undefined],
  ])('warns of a file that is %s, and calls nothing in it missing', async (_, content, line) => {
    const result = await parseHerokuWorkspace(
      { state },
      createCliCaptureRun({ ...buildCliFiles(), 'ps-shop.json': content }),
    );
    expect(listWarnings(result)).toMatchObject([{ file: 'live-capture/ps-shop.json', line }]);
    expect(result.finding('heroku_formation.web')).toMatchObject({ verdict: 'unverified', reason: 'damaged' });
  });

  it("reads what PowerShell redirects, with the CLI's own warning ahead of it", async () => {
    const saved = Object.entries(buildCliFiles()).map(([name, content]) => {
      const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
      return [
        name,
        Buffer.from(`\ufeff ›   Warning: heroku update available\n${text}`.replaceAll('\n', '\r\n'), 'utf16le'),
      ];
    });
    expect((await parseHerokuWorkspace({ state }, createCliCaptureRun(Object.fromEntries(saved)))).artifacts).toEqual(
      (await parseHerokuWorkspace({ state }, createCliCaptureRun(buildCliFiles()))).artifacts,
    );
  });

  it('gives each database its own section of the text', async () => {
    const addons = ['postgresql:standard-0', 'postgresql:essential-0', 'redis:premium-0', 'kafka:basic-0'].map(
      (plan, index) => ({ name: `data-${index}`, plan: `heroku-${plan}`, as: `DATA${index}` }),
    );
    const output = {
      ...buildHerokuCliOutput({ apps: [{ name: 'shop', addons }] }),
      'pg-shop.out':
        '=== DATA1_URL\n\nData Size: 512 MB / 1 GB (50%)\nTables: 1,204/4000 (In compliance)\nAdd-on: data-1\n\n=== DATA0_URL\nPG Version: 15.8\nConnection Pooling: Available\nAdd-on: data-0\n\n=== SHARED_URL\nPG Version: 9.6\nAdd-on: theirs',
      'redis-shop.out':
        '=== data-2 (DATA2_URL)\nVersion: 7.0.11\nMaxmemory: allkeys-lru\nHA Status: Available\nRequires TLS: Yes',
      'kafka-shop.out': '=== DATA3_URL\nTopics: [███·······] 12 / 40 topics, see heroku kafka:topics',
    };
    const { inventory } = await parseHerokuWorkspace({}, createCliCaptureRun(output));
    expect(Object.fromEntries(inventory.resources.map(({ config }) => [config.addon_name, config]))).toMatchObject({
      'data-0': { pg_version: '15.8', connection_pooling: true, data_size_gb: null },
      'data-1': { pg_version: null, connection_pooling: false, data_size_gb: 0.5, table_count: 1204 },
      'data-2': {
        redis_version: '7.0.11',
        maxmemory_policy: 'allkeys-lru',
        ha_enabled: true,
        encryption_in_transit: true,
      },
      'data-3': { topic_count: 12, partitions_per_topic: null },
    });
  });

  it.skipIf(process.platform === 'win32')('reads nothing outside its directory', async () => {
    const outside = join(createTempDirectory({ 'ps-shop.json': [{ type: 'outside' }] }), 'ps-shop.json');
    const { 'ps-shop.json': _own, ...output } = buildCliFiles();
    const run = createCliCaptureRun(output, {}, [{ file: outside, status: 'ok' }]);
    symlinkSync(outside, join(run, 'live-capture/ps-shop.json'));
    const result = await parseHerokuWorkspace({ state }, run);
    expect([result.resource('formation:shop:outside'), listWarnings(result)[0].message]).toEqual([
      undefined,
      expect.stringContaining('leads out of'),
    ]);
  });
});
