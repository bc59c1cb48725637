import { describe, expect, it } from 'vitest';
import { deriveHerokuId as id } from '../../../cloud/heroku.ts';
import { auditHerokuAccount, stubPathResponse } from './audit.ts';
import { ALARMS, APP, buildShopAccount, formatAppChildBlock } from './shop.ts';

describe('from source alone', () => {
  const buildDatabase = (name: string, tier: string) => ({ name, plan: `heroku-postgresql:${tier}` });

  it('finds the app, the pipeline, the space and the add-on through references', async () => {
    const account = {
      apps: [
        {
          name: 'shop',
          formation: { web: { quantity: 2 } },
          features: { preboot: true },
          drains: ['https://logs.example.com'],
          addons: [
            { ...buildDatabase('db', 'standard-0'), attachments: [{ app: 'blog', name: 'HEROKU_POSTGRESQL_RED' }] },
          ],
          pipeline: { name: 'line', stage: 'production' },
        },
        { name: 'blog' },
      ],
      spaces: [{ name: 'core', team: 'acme', vpn: [{ name: 'office' }] }],
    };
    const main = [
      APP,
      APP.replaceAll('shop', 'blog'),
      'resource "heroku_pipeline" "line" { name = "line" }\n',
      'resource "heroku_space" "core" {\n name = "core"\n organization = "acme"\n}\n',
      formatAppChildBlock('formation', 'web', 'type = "web"\nquantity = "2"\nsize = "Standard-1x"'),
      formatAppChildBlock('addon', 'db', 'plan = "heroku-postgresql:standard-0"'),
      formatAppChildBlock('drain', 'logs', 'url = "https://user:hunter2@logs.example.com/path"'),
      formatAppChildBlock('pipeline_coupling', 'shop', 'pipeline = heroku_pipeline.line.id\nstage = "production"'),
      'resource "heroku_app_feature" "preboot" {\n app_id = heroku_addon.db.app_id\n name = "preboot"\n}\n',
      'resource "heroku_addon_attachment" "db" {\n app_id = heroku_app.blog.id\n addon_id = heroku_addon.db.id\n}\n',
      'resource "heroku_space_vpn_connection" "office" {\n space = heroku_space.core.id\n name = "office"\n}\n',
    ];
    const { judged, finding } = await auditHerokuAccount(account, { files: { 'main.tf': main.join('') } });
    expect(judged(...ALARMS)).toEqual([]);
    expect(judged('in_sync')).toHaveLength(main.length);
    expect(finding('heroku_pipeline_coupling.shop').compared_fields).toEqual(['pipeline', 'stage']);
    expect(finding('heroku_app_feature.preboot').compared_fields).toEqual(['enabled']);
  });

  it('finds an app and an add-on through their data sources', async () => {
    const main = [
      'data "heroku_app" "shop" { name = "shop" }\ndata "heroku_addon" "db" { name = "db" }\n',
      formatAppChildBlock('formation', 'web', 'type = "web"\nquantity = 1'),
      formatAppChildBlock('addon_attachment', 'db', 'addon_id = data.heroku_addon.db.id'),
    ];
    const addons = [{ ...buildDatabase('db', 'standard-0'), attachments: [{ app: 'shop', name: 'DATABASE' }] }];
    const apps = ['shop', 'blog'].map((name) => ({
      name,
      formation: { web: {} },
      addons: name === 'blog' ? addons : [],
    }));
    const files = { 'main.tf': main.join('').replaceAll('= heroku_app', '= data.heroku_app') };
    const { judged } = await auditHerokuAccount({ apps }, { files });
    expect([judged('in_sync'), judged('unverified')]).toEqual([
      ['heroku_addon_attachment.db', 'heroku_formation.web'],
      [],
    ]);
  });

  it("does not take an add-on's own attachment for a declared one", async () => {
    const main =
      APP +
      formatAppChildBlock('addon', 'db', 'plan = "heroku-postgresql"') +
      formatAppChildBlock('addon_attachment', 'db', 'addon_id = heroku_addon.db.id');
    const computeVerdict = async (...names: string[]) => {
      const addons = [
        { ...buildDatabase('db', 'standard-0'), attachments: names.map((name) => ({ app: 'shop', name })) },
      ];
      return (await auditHerokuAccount(buildShopAccount({ addons }), { files: { 'main.tf': main } })).finding(
        'heroku_addon_attachment.db',
      ).verdict;
    };
    expect([await computeVerdict(), await computeVerdict('HEROKU_POSTGRESQL_RED')]).toEqual(['missing', 'in_sync']);
  });

  it('pairs add-ons by plan before service, so that only the resized one has changed', async () => {
    const files = {
      'main.tf':
        APP +
        formatAppChildBlock('addon', 'a', 'plan = "heroku-postgresql:essential-0"') +
        formatAppChildBlock('addon', 'b', 'plan = "heroku-postgresql:standard-0"') +
        formatAppChildBlock('addon', 'c', 'plan = "papertrail:choklad"'),
    };
    const { finding, judged } = await auditHerokuAccount(
      buildShopAccount({
        addons: [
          buildDatabase('first', 'standard-0'),
          buildDatabase('second', 'essential-2'),
          { name: 'cache', plan: 'heroku-redis:mini' },
        ],
      }),
      { files },
    );
    expect(finding('heroku_addon.b')).toMatchObject({ verdict: 'in_sync', name: 'first' });
    expect(finding('heroku_addon.a')).toMatchObject({ verdict: 'changed', name: 'second' });
    expect([judged('missing'), judged('unmanaged')]).toEqual([['heroku_addon.c'], ['addon:shop:cache']]);
  });

  it('counts add-ons of one plan: a third is unmanaged, and one short is missing', async () => {
    const files = {
      'main.tf': APP + formatAppChildBlock('addon', 'db', 'count = 2\nplan = "heroku-postgresql:standard-0"'),
    };
    const buildLiveAccount = (...names: string[]) =>
      buildShopAccount({ addons: names.map((name) => buildDatabase(name, 'standard-0')) });
    expect((await auditHerokuAccount(buildLiveAccount('a', 'b', 'c'), { files })).judged(...ALARMS)).toEqual([
      'addon:shop:c',
    ]);
    expect((await auditHerokuAccount(buildLiveAccount('a'), { files })).judged(...ALARMS)).toEqual([
      'heroku_addon.db[1]',
    ]);
  });

  it('pairs nothing by `fallbackMatchers` from a list that was cut short', async () => {
    const files = { 'main.tf': APP + formatAppChildBlock('addon', 'db', 'plan = "heroku-postgresql:standard-0"') };
    const body = [
      {
        id: id('addon', 'other'),
        name: 'other',
        app: { name: 'shop' },
        plan: { name: 'heroku-postgresql:essential-0' },
      },
    ];
    const { judged } = await auditHerokuAccount(buildShopAccount(), {
      files,
      faults: [stubPathResponse(/^\/addons$/, { status: 206, body })],
    });
    expect([judged('unverified'), judged('changed', 'missing', 'unmanaged')]).toEqual([
      ['addon:shop:other', 'heroku_addon.db'],
      [],
    ]);
  });

  it('leaves unverified only the drains of that app when a URL is not known', async () => {
    const files = {
      'main.tf': `variable "url" {}\n${APP}${APP.replaceAll('shop', 'blog')}${formatAppChildBlock('drain', 'logs', 'url = var.url')}`,
    };
    const drains = ['https://logs.example.com'];
    const { judged } = await auditHerokuAccount(
      {
        apps: [
          { name: 'shop', drains },
          { name: 'blog', drains },
        ],
      },
      { files },
    );
    expect(judged('unverified')).toEqual(['drain:shop:logs.example.com', 'heroku_drain.logs']);
    expect(judged('unmanaged', 'missing')).toEqual(['drain:blog:logs.example.com']);
  });

  it('leaves unverified only the apps that a partly known name could be', async () => {
    const main = `variable "stage" {}\n${APP.replace('name = "shop"', 'name = "shop-${var.stage}"')}${formatAppChildBlock('formation', 'web', 'type = "web"')}`;
    const apps = ['shop-eu', 'shop-us', 'blog'].map((name) => ({ name, formation: { web: {} } }));
    const { judged } = await auditHerokuAccount({ apps }, { files: { 'main.tf': main } });
    expect(judged('unmanaged', 'missing', 'changed')).toEqual(['app:blog', 'formation:blog:web']);
  });

  it('reports a coupling to another pipeline, by name', async () => {
    const main = `${APP}resource "heroku_pipeline" "line" { name = "line" }\n${formatAppChildBlock('pipeline_coupling', 'shop', 'pipeline = heroku_pipeline.line.id\nstage = "staging"')}`;
    const { finding } = await auditHerokuAccount(buildShopAccount({ pipeline: { name: 'other', stage: 'staging' } }), {
      files: { 'main.tf': main },
    });
    expect(finding('heroku_pipeline_coupling.shop').differences).toMatchObject([
      { field: 'pipeline', code: 'line', live: 'other' },
    ]);
  });

  it('accepts what ignore_changes names: a quantity, or one config var', async () => {
    const app = APP.replace(
      '}',
      'config_vars = { A = "1", B = "2" }\nlifecycle { ignore_changes = [config_vars["B"]] }\n}',
    );
    const files = {
      'main.tf':
        app +
        formatAppChildBlock(
          'formation',
          'web',
          'type = "web"\nquantity = 1\nlifecycle { ignore_changes = [quantity] }',
        ),
    };
    const { judged, finding } = await auditHerokuAccount(
      buildShopAccount({ config: ['A'], formation: { web: { quantity: 4 } } }),
      {
        files,
      },
    );
    expect([judged(...ALARMS), finding('heroku_formation.web').reason]).toEqual([[], 'ignore_changes']);
    expect(
      (await auditHerokuAccount(buildShopAccount({ config: ['B'], formation: { web: {} } }), { files })).judged(
        ...ALARMS,
      ),
    ).toEqual(['heroku_app.shop']);
  });
});
