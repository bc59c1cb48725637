import { describe, expect, it } from 'vitest';
import { type HerokuAccountSpec, deriveHerokuId as id } from '../../../cloud/heroku.ts';
import { auditHerokuAccount, createCliCaptureRun, type HerokuStateEntry, parseHerokuWorkspace } from './audit.ts';
import { buildHerokuCliOutput } from './cli-output.ts';
import { buildAppStateEntry, buildCompanyAccount, buildCompanyStateEntries } from './company.ts';

const omitFiles = (files: object, names: RegExp) =>
  Object.fromEntries(Object.entries(files).filter(([name]) => !names.test(name)));

describe("attachments in the CLI's output", () => {
  const deletedEntry: HerokuStateEntry = [
    'heroku_addon_attachment.gone',
    { id: id('gone'), app_id: id('app', 'blog'), addon_id: id('addon', 'other'), name: 'GONE' },
  ];
  const state = [...buildCompanyStateEntries(), deletedEntry];

  async function computeVerdicts(files: Record<string, unknown>, manifest = {}, more: object[] = []) {
    const { findings } = await parseHerokuWorkspace({ state }, createCliCaptureRun(files, manifest, more));
    const declared = findings.filter(({ type, address }) => type === 'heroku_addon_attachment' && address);
    return declared.map(({ verdict }) => verdict).sort();
  }

  it('are verified by `addons --app`', async () => {
    expect(await computeVerdicts(buildHerokuCliOutput(buildCompanyAccount()))).toEqual(['in_sync', 'missing']);
  });

  it('are unverified with `addons --all` alone, which lists none for any add-on', async () => {
    expect(await computeVerdicts(omitFiles(buildHerokuCliOutput(buildCompanyAccount()), /^addons-/))).toEqual([
      'unverified',
      'unverified',
    ]);
  });

  it('are read from a list of all add-ons that has them', async () => {
    const files = buildHerokuCliOutput(buildCompanyAccount());
    const merged = { ...omitFiles(files, /^addons-/), 'addons.json': files['addons-shop.json'] };
    expect(await computeVerdicts(merged)).toEqual(['in_sync', 'missing']);
  });

  it('are not missing from an app that the account-wide lists leave out', async () => {
    const account = buildCompanyAccount();
    Object.assign(account.apps[1]!, { team: 'acme', unjoined: true });
    const files = buildHerokuCliOutput(account);
    expect(files['addons-blog.json']).toEqual([]);
    expect(await computeVerdicts(files, { apps_selected: ['blog'], apps_filtered: true })).toEqual([
      'unverified',
      'unverified',
    ]);
  });

  it('are not missing when an add-on of the app shows none', async () => {
    const files = buildHerokuCliOutput(buildCompanyAccount());
    files['addons-blog.json'][0].attachments = [];
    expect(await computeVerdicts(files)).toEqual(['unverified', 'unverified']);
  });

  it('are not missing from an app for which nothing is printed', async () => {
    expect(await computeVerdicts({ ...buildHerokuCliOutput(buildCompanyAccount()), 'addons-blog.json': [] })).toEqual([
      'unverified',
      'unverified',
    ]);
  });

  it('are a gap when the command failed, and that spoils no other list', async () => {
    const failed = { command: 'heroku addons --app blog --json', file: null, status: 'failed', note: 'HTTP 429' };
    const run = createCliCaptureRun(omitFiles(buildHerokuCliOutput(buildCompanyAccount()), /^addons-blog/), {}, [
      failed,
    ]);
    const { finding, inventory } = await parseHerokuWorkspace({ state }, run);
    expect([finding(deletedEntry[0]).verdict, finding('heroku_addon.db').verdict]).toEqual(['unverified', 'in_sync']);
    expect(inventory.live_metadata?.capture_warnings).toEqual(['blog: addons-blog: HTTP 429']);
  });
});

describe("pipelines in the CLI's output", () => {
  const [first, second] = [id('pipeline', 'line'), id('second')];
  const account: HerokuAccountSpec = {
    apps: [
      { name: 'one', pipeline: { name: 'line', stage: 'staging' } },
      { name: 'two', pipeline: { name: 'line', id: second, stage: 'staging' } },
      { name: 'loose' },
    ],
    pipelines: [{ name: 'line' }, { name: 'line', id: second }],
  };
  const coupled = { one: first, two: second, loose: second };
  const state = Object.entries(coupled).flatMap(([app, pipeline]): HerokuStateEntry[] => [
    buildAppStateEntry(app),
    [
      `heroku_pipeline_coupling.${app}`,
      { id: id('coupling', app), app_id: id('app', app), pipeline, stage: 'staging' },
    ],
  ]);

  async function computeVerdicts(files: Record<string, unknown>) {
    const { finding } = await parseHerokuWorkspace({ state }, createCliCaptureRun(files));
    return Object.keys(coupled).map((app) => finding(`heroku_pipeline_coupling.${app}`).verdict);
  }

  it('are told apart by id when they share a name', async () => {
    expect(await computeVerdicts(omitFiles(buildHerokuCliOutput(account), /^app-/))).toEqual([
      'in_sync',
      'in_sync',
      'missing',
    ]);
  });

  it('are read from files named for the pipeline, with `coupling` as older versions print it', async () => {
    const files = omitFiles(buildHerokuCliOutput(buildCompanyAccount()), /^app-/);
    const { pipeline, apps } = files[`pipeline-${id('pipeline', 'storefront')}.json`];
    const older = apps.map(({ pipelineCoupling, ...app }) => ({ ...app, coupling: pipelineCoupling }));
    const filesByPipelineName = {
      ...omitFiles(files, /^pipeline-/),
      'pipeline-storefront.json': { pipeline, apps: older },
    };
    const unlinkedEntry: HerokuStateEntry = [
      'heroku_pipeline_coupling.loose',
      { id: id('gone'), app_id: id('app', 'blog'), pipeline: pipeline.id, stage: 'staging' },
    ];
    const { finding } = await parseHerokuWorkspace(
      { state: [...buildCompanyStateEntries(), unlinkedEntry] },
      createCliCaptureRun(filesByPipelineName),
    );
    expect([finding('pipeline_coupling:shop').verdict, finding(unlinkedEntry[0]).verdict]).toEqual([
      'in_sync',
      'missing',
    ]);
  });

  it('prove no coupling missing when one file stands for two of a name', async () => {
    const files = buildHerokuCliOutput(account);
    const filesByPipelineName = {
      ...omitFiles(files, /^(?:app|pipeline)-/),
      'pipeline-line.json': files[`pipeline-${first}.json`],
    };
    expect(await computeVerdicts(filesByPipelineName)).toEqual(['in_sync', 'unverified', 'unverified']);
  });

  it("take an app's own word for a pipeline that the list leaves out", async () => {
    const files = { ...omitFiles(buildHerokuCliOutput(account), /^pipeline-/), 'pipelines.json': [] };
    expect(await computeVerdicts(files)).toEqual(['in_sync', 'in_sync', 'missing']);
  });

  it('have one coupling for an app, though one of its two accounts has no id', async () => {
    const files = buildHerokuCliOutput(account);
    for (const app of files[`pipeline-${first}.json`].apps) app.pipelineCoupling = { stage: 'staging' };
    const { findings } = await parseHerokuWorkspace({ state }, createCliCaptureRun(files));
    const couplingFindings = findings.filter(({ id }) => id.includes('pipeline_coupling:one'));
    expect(couplingFindings.map(({ verdict }) => verdict)).toEqual(['in_sync']);
  });

  it('take a coupling that names no app as that of the app whose file it is in', async () => {
    const files = omitFiles(buildHerokuCliOutput(account), /^pipeline-/);
    delete files['app-one.json'].pipeline_coupling.app;
    expect((await computeVerdicts(files))[0]).toBe('in_sync');
  });

  it('are named in a gap by their name', async () => {
    const failed = { file: `pipeline-${second}.json`, status: 'failed', note: 'HTTP 429' };
    const { artifacts } = await parseHerokuWorkspace(
      {},
      createCliCaptureRun(buildHerokuCliOutput(account), {}, [failed]),
    );
    expect(JSON.stringify(artifacts.drift)).toContain('"scope":"pipeline:line"');
  });
});

describe("add-ons in the CLI's output", () => {
  it('gives for Advanced Postgres what the API gives, and reads its units as powers of 1,000', async () => {
    const account = { apps: [{ name: 'shop', addons: [{ name: 'big', plan: 'heroku-postgresql:advanced' }] }] };
    const [key, files] = ['addon:shop:heroku-postgresql:advanced', buildHerokuCliOutput(account)];
    expect((await parseHerokuWorkspace({}, createCliCaptureRun(files))).resource(key)).toEqual(
      (await auditHerokuAccount(account)).resource(key),
    );

    files['data-pg-big.out'] = files['data-pg-big.out'].replace('140.26 GB', '1.50 TB');
    expect((await parseHerokuWorkspace({}, createCliCaptureRun(files))).resource(key).config.data_size_gb).toBe(1500);
  });

  it("does not give a shared Key-Value Store's details to the app's own, whose config var is alike", async () => {
    const files = buildHerokuCliOutput({
      apps: [{ name: 'shop', addons: [{ name: 'mine', plan: 'heroku-redis:mini' }] }],
    });
    files['redis-shop.out'] = `=== theirs (REDIS_URL)\n\nVersion: 6.2.1\n${files['redis-shop.out']}`;
    const { resource } = await parseHerokuWorkspace({}, createCliCaptureRun(files));
    expect(resource('addon:shop:heroku-redis:mini').config.redis_version).toBe('7.2.4');
  });

  it('proves no add-on missing from a list whose entries name no app', async () => {
    const files = omitFiles(buildHerokuCliOutput(buildCompanyAccount()), /^addons\.json/);
    for (const addon of files['addons-shop.json']) addon.app = undefined;
    expect(
      (await parseHerokuWorkspace({ state: buildCompanyStateEntries() }, createCliCaptureRun(files))).finding(
        'heroku_addon.db',
      ).verdict,
    ).toBe('in_sync');
  });

  it('takes no price of 0 from `apps:info`, which cannot tell a metered add-on from a free one', async () => {
    const addons = [
      { name: 'model', plan: 'heroku-inference:standard', metered: true },
      { name: 'cache', plan: 'heroku-redis:mini' },
    ];
    const { resource } = await parseHerokuWorkspace(
      {},
      createCliCaptureRun(omitFiles(buildHerokuCliOutput({ apps: [{ name: 'shop', addons }] }), /^addons/)),
    );
    expect(addons.map(({ plan }) => resource(`addon:shop:${plan}`).config.monthly_price_usd)).toEqual([null, 3]);
  });
});
