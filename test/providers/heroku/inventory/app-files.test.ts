import { describe, expect, it } from 'vitest';
import { readAppJson, readHerokuYml } from '../../../../src/providers/heroku/inventory/app-files/manifests.ts';
import { readProcfile } from '../../../../src/providers/heroku/inventory/app-files/procfile.ts';
import { readTree } from '../../../support/directories.ts';
import { auditHerokuAccount, parseHerokuWorkspace } from '../drift/audit.ts';
import { buildAppStateEntry } from '../drift/company.ts';

const PROCFILE = '# Processes\nweb: bundle exec puma -p $PORT\n\nworker:bin/café --queue mail\n';
const APP_JSON = {
  name: 'The Shop',
  buildpacks: [{ url: 'heroku/ruby' }, { url: 'https://ci:hunter2@git.example.com/pack.git' }],
  addons: ['papertrail', { plan: 'heroku-postgresql:essential-0', options: { key: 'hunter2' } }],
  env: { LOG_LEVEL: 'hunter2', API_KEY: { value: 'hunter2' } },
  formation: { clock: { quantity: 1, size: 'basic' } },
  scripts: { postdeploy: 'seed hunter2' },
};
const HEROKU_YML = `setup:
  addons:
    - plan: heroku-redis
      as: CACHE
  config:
    BUCKET: hunter2
build:
  docker: { web: Dockerfile }
  config: { NPM_TOKEN: hunter2 }
release:
  image: web
  command: [bin/migrate]
run:
  worker:
    command: [python work.py --password hunter2]
    image: web
`;
const state = [buildAppStateEntry('shop')];

describe('files at the root', () => {
  it('add commands, buildpacks, add-ons and variable names, and no value', async () => {
    const { inventory, resource, run } = await parseHerokuWorkspace({
      state,
      files: { Procfile: PROCFILE, 'app.json': APP_JSON, 'heroku.yml': HEROKU_YML },
    });
    expect(inventory.metadata).toMatchObject({ discovery_sources: ['terraform', 'procfile'], confidence: 'full' });
    expect(inventory.apps[0].buildpacks).toEqual(['heroku/ruby', 'https://git.example.com/pack']);
    expect(resource('formation:shop:web')).toMatchObject({
      source: 'terraform',
      app_files: ['Procfile', 'heroku.yml'],
      tf_file: null,
      config: { command: 'bundle exec puma -p $PORT', quantity: 0, dyno_type: 'unknown' },
    });
    expect(['worker', 'release', 'clock'].map((type) => resource(`formation:shop:${type}`).config.command)).toEqual([
      'bin/café --queue mail',
      'bin/migrate',
      null,
    ]);
    expect(
      inventory.resources.filter(({ resource_type: type }) => type === 'addon').map((each) => each.resource_id),
    ).toEqual([
      'addon:shop:heroku-postgresql:essential-0',
      'addon:shop:heroku-redis:default',
      'addon:shop:papertrail:default',
    ]);
    expect(resource('config:shop').config.config_var_keys).toEqual(['API_KEY', 'BUCKET', 'LOG_LEVEL']);
    expect(JSON.stringify(readTree(run))).not.toContain('hunter2');
  });

  it('report no Terraform where there is only a capture', async () => {
    const { inventory, resource } = await auditHerokuAccount(
      { apps: [{ name: 'shop' }] },
      { files: { 'app.json': APP_JSON } },
    );
    expect(inventory.metadata.discovery_sources).toEqual(['procfile', 'live']);
    expect(inventory.terraform_metadata).toBeUndefined();
    for (const id of ['formation:shop:clock', 'addon:shop:papertrail:default'])
      expect(resource(id)).toMatchObject({ source: 'terraform', app_files: ['app.json'], tf_address: null });
    expect(resource('app:shop')).not.toHaveProperty('app_files');
  });

  it('never override what is live, and raise no finding', async () => {
    const shop = {
      name: 'shop',
      buildpacks: ['heroku/go'],
      config: ['LOG_LEVEL'],
      formation: { web: { command: 'bin/live' } },
      addons: [{ name: 'db', plan: 'heroku-postgresql:standard-0' }],
    };
    const { inventory, resource, findings } = await auditHerokuAccount(
      { apps: [shop] },
      { state, files: { Procfile: PROCFILE, 'app.json': APP_JSON } },
    );
    expect(resource('formation:shop:web').config).toMatchObject({ command: 'bin/live', quantity: 1 });
    expect(inventory.apps[0].buildpacks).toEqual(['heroku/go']);
    expect(resource('addon:shop:heroku-postgresql:essential-0')).toBeUndefined();
    expect(resource('config:shop').config).toMatchObject({
      config_var_keys: ['DATABASE_URL', 'LOG_LEVEL'],
      app_file_keys: ['API_KEY', 'LOG_LEVEL'],
    });
    expect(findings.map(({ name }) => name)).not.toContain('worker');
  });

  it('go to the app that app.json names, among several', async () => {
    const { resource } = await parseHerokuWorkspace({
      state: [...state, buildAppStateEntry('blog')],
      files: { Procfile: PROCFILE, 'app.json': { name: 'blog' } },
    });
    expect([resource('formation:blog:web')?.heroku_app, resource('formation:shop:web')]).toEqual(['blog', undefined]);
  });

  it("fill in the commands of several declared apps, and give none a process that may be another's", async () => {
    const web = ['heroku_formation.web', { app: 'blog', type: 'web', quantity: 2, size: 'basic' }] as const;
    const { resource } = await parseHerokuWorkspace({
      state: [...state, buildAppStateEntry('blog'), [...web]],
      files: { Procfile: PROCFILE },
    });
    expect(resource('formation:blog:web').config).toEqual({
      process_type: 'web',
      command: 'bundle exec puma -p $PORT',
      dyno_type: 'basic',
      quantity: 2,
    });
    expect([resource('formation:unassociated:worker').heroku_app, resource('formation:shop:web')]).toEqual([
      'unassociated',
      undefined,
    ]);
  });
});

it('a directory named for an app describes it, and other directories are not read', async () => {
  const files = {
    'apps/shop/Procfile': 'web: bin/shop',
    'examples/demo/Procfile': 'broken',
    Procfile: 'web: bin/blog',
  };
  const { resource, diagnostics } = await parseHerokuWorkspace({
    state: [...state, buildAppStateEntry('blog')],
    files,
  });
  expect(['shop', 'blog'].map((app) => resource(`formation:${app}:web`).config.command)).toEqual([
    'bin/shop',
    'bin/blog',
  ]);
  expect(diagnostics.filter(({ severity }) => severity === 'warning')).toEqual([]);
});

it.each([
  ['a BOM and CRLF', Buffer.from(`\ufeff${PROCFILE.replaceAll('\n', '\r\n')}`)],
  ['no-break spaces', PROCFILE.replaceAll(' ', '\u00a0')],
  ['UTF-16', Buffer.from(`\ufeff${PROCFILE}`, 'utf16le')],
  ['Windows-1252', Buffer.from(PROCFILE, 'latin1')],
  ['old Mac line ends and indentation', PROCFILE.replaceAll('\n', '\r  ')],
])('a Procfile saved with %s reads like a clean one', async (_, Procfile) => {
  const [saved, clean] = [
    await parseHerokuWorkspace({ state, files: { Procfile } }),
    await parseHerokuWorkspace({ state, files: { Procfile: PROCFILE } }),
  ];
  expect(saved.inventory).toEqual(clean.inventory);
});

it('a broken file is a warning on its app, with the line and without the text', async () => {
  const files = {
    Procfile: 'web: bin/web\nhunter2 bin/worker\n',
    'app.json': '{\n "env": hunter2\n}',
    'heroku.yml': 'run:\n\tweb: hunter2\n',
  };
  const { inventory, resource, diagnostics } = await parseHerokuWorkspace({ state, files });
  expect(inventory.apps[0]).toMatchObject({
    procfile_parse_warning: expect.stringContaining('Procfile:2'),
    app_json_parse_warning: expect.stringContaining('app.json:2'),
    heroku_yml_parse_warning: expect.stringMatching(/heroku.yml:2.*tab/),
  });
  expect([inventory.metadata.confidence, resource('formation:shop:web').config.command]).toEqual([
    'reduced',
    'bin/web',
  ]);
  expect(JSON.stringify([inventory, diagnostics])).not.toContain('hunter2');
});

it('a file over the limit is refused by name', async () => {
  const { inventory } = await parseHerokuWorkspace({ state, files: { Procfile: 'web: bin/web\n'.repeat(100_000) } });
  expect(inventory.apps[0].procfile_parse_warning).toMatch(/over the limit of 1 MB/);
});

it.each([
  '{"expo": {"name": "x", "env": {"A": 1}}}',
  '{"name": "x", "displayName": "X"}',
  '{"pages": []}',
  '{"expo": {,}',
])("%s is not Heroku's app.json", (text) => {
  expect(readAppJson(text, 'app.json')).toBeNull();
});

it('a part of the wrong form is noted, and the others are read', () => {
  const declaration = readAppJson('{"addons": "papertrail", "env": {"A": "1", "B=2": ""}}', 'app.json');
  expect([declaration?.variables, declaration?.problems.length]).toEqual([['A'], 2]);
});

it('the later of two lines for a process counts', () => {
  expect([...readProcfile('web: a\nweb: b').processes]).toEqual([['web', 'b']]);
});

it('a heroku.yml whose aliases expand without end is refused', () => {
  const levels = Array.from(
    { length: 12 },
    (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`,
  );
  expect(() => readHerokuYml(['l0: &l0 [x]', ...levels].join('\n'), 'heroku.yml')).toThrow(/expands too far/);
});
