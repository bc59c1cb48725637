import { describe, expect, it } from 'vitest';
import { type AppSpec, buildHerokuError, deriveHerokuId as id } from '../../../cloud/heroku.ts';
import { auditHerokuAccount, type HerokuStateEntry, stubPathResponse } from './audit.ts';
import { buildAppStateEntry } from './company.ts';
import { ALARMS, buildShopAccount, buildWebFormationEntry, onShop } from './shop.ts';

describe('equivalent values in different formats', () => {
  it.each([
    ['standard-1x', 'Standard-1X', 'in_sync'],
    ['standard-1x', 'Standard-2X', 'changed'],
    ['hobby', 'Basic', 'in_sync'],
    ['shield-m', 'Private-M', 'in_sync'],
    ['shield-m', 'Private-L', 'changed'],
  ])('size %s against %s is %s', async (declared, size, verdict) => {
    const { finding } = await auditHerokuAccount(buildShopAccount({ formation: { web: { size } } }), {
      state: [buildAppStateEntry('shop'), buildWebFormationEntry({ size: declared })],
    });
    expect(finding('heroku_formation.web').verdict).toBe(verdict);
  });

  it.each([
    [['heroku/nodejs', 'heroku/ruby'], 'in_sync'],
    [
      ['urn:buildpack:heroku/nodejs', 'https://buildpack-registry.s3.amazonaws.com/buildpacks/heroku/ruby.tgz'],
      'in_sync',
    ],
    [['heroku/ruby', 'heroku/nodejs'], 'changed'],
    [['heroku/nodejs'], 'changed'],
    [[], 'in_sync'],
  ])('buildpacks %j against nodejs then ruby are %s', async (buildpacks, verdict) => {
    const { finding } = await auditHerokuAccount(buildShopAccount({ buildpacks: ['heroku/nodejs', 'heroku/ruby'] }), {
      state: [buildAppStateEntry('shop', { buildpacks })],
    });
    expect(finding('heroku_app.shop').verdict).toBe(verdict);
  });

  it('compares only the service of a plan that has no tier', async () => {
    const addon: HerokuStateEntry = [
      'heroku_addon.db',
      { id: id('addon', 'db'), ...onShop, name: 'db', plan: 'heroku-postgresql' },
    ];
    const { judged } = await auditHerokuAccount(
      buildShopAccount({ addons: [{ name: 'db', plan: 'heroku-postgresql:essential-0' }] }),
      {
        state: [buildAppStateEntry('shop'), addon],
      },
    );
    expect(judged(...ALARMS)).toEqual([]);
  });
});

describe('with a state', () => {
  it('takes a renamed app for one changed field, and retains its children', async () => {
    const account = buildShopAccount({ name: 'store', id: id('app', 'shop'), formation: { web: {} } });
    const { judged, finding } = await auditHerokuAccount(account, {
      state: [buildAppStateEntry('shop'), buildWebFormationEntry()],
    });
    expect(judged(...ALARMS)).toEqual(['heroku_app.shop']);
    expect(finding('heroku_app.shop').differences).toMatchObject([{ field: 'name', state: 'shop', live: 'store' }]);
  });

  it('matches by name an app that was made again under a new id', async () => {
    const { judged } = await auditHerokuAccount(buildShopAccount({ id: id('app', 'again'), formation: { web: {} } }), {
      state: [buildAppStateEntry('shop'), buildWebFormationEntry({ id: id('old') })],
    });
    expect(judged(...ALARMS)).toEqual([]);
  });

  it('reads version 4 of the provider, in which apps go by name', async () => {
    const account = buildShopAccount({
      name: 'store',
      id: id('app', 'shop'),
      team: 'acme',
      formation: { web: { quantity: 2 } },
      features: { preboot: true },
      certificates: [{ name: 'old' }],
    });
    const { judged, inventory } = await auditHerokuAccount(account, {
      state: [
        buildAppStateEntry('shop', { id: 'shop' }),
        buildWebFormationEntry({ app_id: undefined, app: 'shop' }),
        [
          'heroku_app_feature.preboot',
          { id: `shop:${id('feature', 'preboot')}`, app: 'shop', name: 'preboot', enabled: true },
        ],
        ['heroku_cert.old', { id: id('certificate', 'store', 'old'), app: 'shop', name: 'old' }],
      ],
    });
    expect(judged(...ALARMS)).toEqual(['heroku_app.shop', 'heroku_formation.web']);
    expect(inventory.live_metadata?.drift?.config_conflicts.map(({ field }) => field)).toEqual([
      'app_name',
      'quantity',
    ]);
  });

  it('reports an app that has moved from its owner to a team', async () => {
    const { finding } = await auditHerokuAccount(buildShopAccount({ team: 'acme' }), {
      state: [buildAppStateEntry('shop')],
    });
    expect(finding('heroku_app.shop').differences).toMatchObject([
      { field: 'organization.name', live: 'acme', severity: 'high' },
    ]);
  });

  it("tells one app's feature from another's, although they share an id", async () => {
    const account = { apps: [{ name: 'blog', features: { preboot: true } }, { name: 'shop' }] };
    const feature: HerokuStateEntry = [
      'heroku_app_feature.preboot',
      { id: `${onShop.app_id}:${id('feature', 'preboot')}`, ...onShop, name: 'preboot', enabled: true },
    ];
    const { judged } = await auditHerokuAccount(account, {
      state: [buildAppStateEntry('shop'), buildAppStateEntry('blog'), feature],
    });
    expect([judged('changed'), judged('unmanaged')]).toEqual([
      ['heroku_app_feature.preboot'],
      ['feature:blog:preboot'],
    ]);
  });

  it('never calls builds, releases, slugs, promotions and local configs missing, and names a type it does not know', async () => {
    const types = ['build', 'app_release', 'slug', 'pipeline_promotion', 'config', 'novelty'];
    const state = [
      buildAppStateEntry('shop'),
      ...types.map((type): HerokuStateEntry => [`heroku_${type}.x`, { id: id(type), ...onShop }]),
    ];
    const { judged, finding, inventory, artifacts } = await auditHerokuAccount(buildShopAccount(), { state });
    expect(judged(...ALARMS)).toEqual(types.map((type) => `heroku_${type}.x`).sort());
    for (const type of types.slice(0, -1))
      expect(finding(`heroku_${type}.x`)).toMatchObject({ verdict: 'unverified', reason: 'one_off', severity: 'none' });
    expect(artifacts.drift!.gaps.map(({ kind }) => kind)).toEqual(['heroku_novelty']);
    expect(finding('heroku_novelty.x')).toMatchObject({ verdict: 'unverified', reason: 'unsupported_type' });
    expect(inventory.terraform_metadata?.resource_types_extracted).toContain('heroku_build');
  });

  it('puts a build out of scope with its app', async () => {
    const state: HerokuStateEntry[] = [buildAppStateEntry('shop'), ['heroku_build.x', { id: id('build'), ...onShop }]];
    const { finding } = await auditHerokuAccount(
      { apps: [{ name: 'shop' }, { name: 'blog' }] },
      { state, apps: ['blog'] },
    );
    expect(finding('heroku_build.x')).toMatchObject({ verdict: 'out_of_scope', scope: 'shop' });
  });

  it('calls nothing missing on a forbidden app, and leaves one gap for it', async () => {
    const addon: HerokuStateEntry = [
      'heroku_addon.db',
      { id: id('addon', 'db'), ...onShop, name: 'db', plan: 'heroku-postgresql:standard-0' },
    ];
    const { judged, gaps } = await auditHerokuAccount(buildShopAccount({ forbidden: true }), {
      state: [buildAppStateEntry('shop'), buildWebFormationEntry(), addon],
    });
    expect(judged('unverified')).toEqual(['heroku_addon.db', 'heroku_formation.web']);
    expect(gaps).toMatchObject([
      { scope: 'shop', kind: null, reason: 'denied', detail: expect.stringContaining('403') },
    ]);
  });

  it('calls no app missing whose team the account is not in', async () => {
    const { finding, gaps } = await auditHerokuAccount(buildShopAccount(), {
      state: [buildAppStateEntry('theirs', { organization: [{ name: 'globex' }] })],
    });
    expect(finding('heroku_app.theirs')).toMatchObject({ verdict: 'unverified', reason: 'denied' });
    expect(gaps).toMatchObject([{ advice: 'Capture with an account that is a member of globex.' }]);
  });

  it("leaves a domain's certificate to ACM, and cannot tell when the app's setting was not read", async () => {
    const domain: HerokuStateEntry = [
      'heroku_domain.shop',
      { ...onShop, hostname: 'shop.example.com', sni_endpoint_id: id('old') },
    ];
    const computeVerdict = async (acm: boolean, ...faults) => {
      const account = buildShopAccount({
        team: 'acme',
        unjoined: true,
        acm,
        domains: [{ hostname: 'shop.example.com', certificate: 'new' }],
      });
      return (await auditHerokuAccount(account, { state: [domain], faults })).finding('heroku_domain.shop').verdict;
    };
    const refused = stubPathResponse(/^\/apps\/shop$/, buildHerokuError(403, 'forbidden'));
    expect([await computeVerdict(true), await computeVerdict(false), await computeVerdict(false, refused)]).toEqual([
      'in_sync',
      'changed',
      'unverified',
    ]);
  });

  it('proves nothing absent by a list that has an entry without a name', async () => {
    const faults = [stubPathResponse(/formation$/, { body: [{ id: id('odd'), quantity: 1 }] })];
    const { finding } = await auditHerokuAccount(buildShopAccount(), {
      state: [buildAppStateEntry('shop'), buildWebFormationEntry()],
      faults,
    });
    expect(finding('heroku_formation.web')).toMatchObject({ verdict: 'unverified', reason: 'malformed' });
  });
});

describe('what the platform made', () => {
  const state = [buildAppStateEntry('shop', { organization: [{ name: 'acme' }] })];

  it.each<[string, Partial<AppSpec>, string, Partial<AppSpec>]>([
    [
      'idle_process_type',
      { formation: { console: { quantity: 0 } } },
      'formation:shop:console',
      { formation: { console: { quantity: 1 } } },
    ],
    [
      'addon_drain',
      { drains: [{ url: 'syslog://logs.example.com', addon: 'papertrail-1' }] },
      'drain:shop:logs.example.com',
      { drains: ['syslog://logs.example.com'] },
    ],
    [
      'acm_certificate',
      { acm: true, certificates: [{ name: 'x', issuer: "/C=US/O=Let's Encrypt/CN=R11" }] },
      'certificate:shop:x',
      { certificates: [{ name: 'x', issuer: "/O=Let's Encrypt" }] },
    ],
    [
      'team_access',
      { collaborators: [{ email: 'ops@example.com', role: 'member' }] },
      'collaborator:shop:ops@example.com',
      { collaborators: ['ops@example.com'] },
    ],
    [
      'own_attachment',
      { addons: [{ name: 'db', plan: 'heroku-postgresql:standard-0', attachments: [{ app: 'shop', name: 'COPY' }] }] },
      'attachment:shop:COPY',
      {
        addons: [
          {
            name: 'db',
            plan: 'heroku-postgresql:standard-0',
            attachments: [{ app: 'shop', name: 'COPY', namespace: 'credential:analyst' }],
          },
        ],
      },
    ],
  ])('%s is folded away, and its near miss is reported', async (reason, made, key, nearMiss) => {
    expect(
      (await auditHerokuAccount(buildShopAccount({ team: 'acme', ...made }), { state })).finding(key),
    ).toMatchObject({
      verdict: 'platform_owned',
      reason,
    });
    expect(
      (await auditHerokuAccount(buildShopAccount({ team: 'acme', ...nearMiss }), { state })).finding(key).verdict,
    ).toBe('unmanaged');
  });

  it('leaves a fresh team app with nothing to report', async () => {
    const { findings } = await auditHerokuAccount(
      buildShopAccount({ team: 'acme', features: { 'http-routing-2-dot-0': true } }),
      {
        state,
      },
    );
    expect(findings.map(({ reason }) => reason).sort()).toEqual([
      'app_owner',
      'default_domain',
      'default_feature',
      'fields_agree',
    ]);
  });

  it('raises no alarm for a feature that may be on by default', async () => {
    const features = { preboot: true, 'added-next-year': true };
    const apps = [
      { name: 'shop', team: 'acme', features },
      { name: 'line-pr-4', features, pipeline: { name: 'line', stage: 'review' } },
    ];
    const { finding, resource } = await auditHerokuAccount({ apps }, { state });
    expect(finding('feature:shop:preboot').verdict).toBe('unmanaged');
    expect(finding('feature:shop:added-next-year')).toMatchObject({ verdict: 'unverified', reason: 'maybe_default' });
    expect(resource('feature:shop:added-next-year').config.enabled).toBe(true);
    expect(finding('feature:line-pr-4:added-next-year').reason).toBe('review_app');
  });

  it('gives a review app and all on it to its pipeline, unless Terraform declares the app', async () => {
    const review = { formation: { web: {} }, addons: [], pipeline: { name: 'line', stage: 'review' } };
    const apps = [
      { name: 'line-pr-4', ...review },
      { name: 'shop', team: 'acme', ...review },
      { name: 'stage', pipeline: { name: 'line', stage: 'staging' } },
    ];
    const { finding } = await auditHerokuAccount({ apps }, { state });
    for (const key of ['app:line-pr-4', 'formation:line-pr-4:web'])
      expect(finding(key)).toMatchObject({ verdict: 'platform_owned', reason: 'review_app' });
    for (const key of ['app:stage', 'formation:shop:web']) expect(finding(key).verdict).toBe('unmanaged');

    const unverifiedAudit = await auditHerokuAccount(
      { apps },
      { state, faults: [stubPathResponse(/couplings$/, buildHerokuError(403, 'forbidden'))] },
    );
    expect(unverifiedAudit.finding('app:line-pr-4').verdict).toBe('unverified');
  });

  it("folds away a space's default rules, Heroku's own peering and an admin's access", async () => {
    const peerings = [
      { id: 'pcx-data', type: 'heroku-managed' },
      { id: 'pcx-asked', status: 'pending-acceptance' },
      { id: 'pcx-live' },
    ];
    const access = {
      'admin@example.com': ['create_apps'],
      'dev@example.com': ['create_apps'],
      'guest@example.com': [],
    };
    const teams = [{ name: 'acme', members: { 'admin@example.com': 'admin', 'dev@example.com': 'member' } }];
    const { findings } = await auditHerokuAccount(
      { teams, spaces: [{ name: 'core', team: 'acme', peerings, access }] },
      { state },
    );
    const inSpace = findings.filter(({ id }) => id.includes(':core:') || id.includes('ruleset'));
    expect(Object.fromEntries(inSpace.map(({ name, reason }) => [name, reason]))).toEqual({
      core: 'default_ruleset',
      'pcx-data': 'managed_peering',
      'pcx-asked': 'inactive_peering',
      'pcx-live': 'not_in_terraform',
      'admin@example.com': 'team_admin',
      'dev@example.com': 'not_in_terraform',
    });
  });
});
