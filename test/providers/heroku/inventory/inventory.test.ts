import { beforeAll, describe, expect, it } from 'vitest';
import { herokuInventorySchema } from '../../../../src/model/heroku-inventory.ts';
import { deriveHerokuId as id } from '../../../cloud/heroku.ts';
import { auditHerokuAccount } from '../drift/audit.ts';
import {
  buildAppStateEntry,
  buildChangedCompanyAccount,
  buildCompanyAccount,
  buildCompanyStateEntries,
} from '../drift/company.ts';
import { type Audit, formatSummaryLines } from './support.ts';

describe('an inventory from a capture and a state', () => {
  let inSync: Audit, changed: Audit;
  beforeAll(async () => {
    [inSync, changed] = await Promise.all(
      [buildCompanyAccount(), buildChangedCompanyAccount()].map((account) =>
        auditHerokuAccount(account, { state: buildCompanyStateEntries() }),
      ),
    );
  });

  it('lists each resource under its id, and none that only comes with its parent', () => {
    expect(inSync.inventory.resources.map(({ resource_id }) => resource_id)).toEqual([
      'account_feature:account:team-internal-routing',
      'addon:shop:heroku-postgresql:standard-0',
      'app:api',
      'app:blog',
      'app:shop',
      'attachment:blog:SHOP_DB',
      'certificate:shop:tyrannosaurus-1',
      'collaborator:blog:editor@example.com',
      'collaborator:shop:agency@example.com',
      'config:blog',
      'config:shop',
      'domain:shop:shop.example.com',
      'drain:shop:logs.example.com:6514',
      'feature:shop:preboot',
      'formation:shop:web',
      'peering:core:pcx-0123',
      'pipeline:storefront',
      'pipeline_config:storefront:review',
      'pipeline_coupling:shop',
      'review_app_config:storefront',
      'ruleset:core',
      'space:core',
      'space:next',
      'space_access:core:ops@example.com',
      'team_member:acme:ops@example.com',
      'telemetry_drain:api:otel.example.com',
      'telemetry_drain:next:traces.example.com',
      'vpn:core:office',
      'webhook:shop:hooks.example.com',
    ]);
    expect(inSync.inventory.metadata).toMatchObject({
      total_apps_discovered: 3,
      discovery_sources: ['terraform', 'live'],
      confidence: 'full',
    });
    expect(inSync.inventory.live_metadata).toMatchObject({
      apps_captured: 3,
      default_heroku_domains_skipped: 3,
      drift: { config_conflicts: [] },
    });
  });

  it.each([
    [
      'app:shop',
      'shop',
      {
        app_name: 'shop',
        region: 'us',
        stack: 'heroku-24',
        space: null,
        organization: 'acme',
        buildpacks: ['heroku/nodejs', 'heroku/ruby'],
        acm_enabled: false,
      },
    ],
    [
      'formation:shop:web',
      'shop',
      { process_type: 'web', command: 'bundle exec puma', dyno_type: 'standard-1x', quantity: 2 },
    ],
    ['domain:shop:shop.example.com', 'shop', { hostname: 'shop.example.com', sni_endpoint: 'tyrannosaurus-1' }],
    ['certificate:shop:tyrannosaurus-1', 'shop', { expires_at: '2027-01-31T00:00:00Z', domains: ['shop.example.com'] }],
    ['drain:shop:logs.example.com:6514', 'shop', { host: 'logs.example.com:6514' }],
    [
      'config:shop',
      'shop',
      {
        config_var_keys: ['DATABASE_URL', 'LOG_LEVEL', 'SMTP_URL', 'STRIPE_KEY'],
        addon_var_keys: ['DATABASE_URL'],
        undeclared_keys: [],
      },
    ],
    [
      'pipeline:storefront',
      'unassociated',
      { stages: [{ stage: 'production', app: 'shop' }], review_apps_enabled: true, detection_status: 'detect-only' },
    ],
    [
      'space:core',
      'unassociated',
      {
        space_name: 'core',
        region: 'virginia',
        shield: false,
        peering: { detected: true, vpc_id: 'vpc-0a1b2c3d', peer_cidr: '10.100.0.0/16' },
      },
    ],
    ['space:next', 'unassociated', { generation: 'fir', peering: { detected: false, vpc_id: null, peer_cidr: null } }],
    ['vpn:core:office', 'unassociated', { space_name: 'core', public_ip: '203.0.113.1' }],
  ])('describes %s', (key, heroku_app, config) => {
    expect(inSync.resource(key)).toMatchObject({ heroku_app, source: 'live+terraform', config });
  });

  it('counts a shared add-on once, for its owner, and attributes its variable to it on the other app', () => {
    expect(inSync.inventory.resources.filter(({ resource_type: type }) => type === 'addon')).toMatchObject([
      { heroku_app: 'shop' },
    ]);
    expect(inSync.resource('config:blog').config).toEqual({
      config_var_keys: ['SHOP_DB_URL'],
      addon_var_keys: ['SHOP_DB_URL'],
      undeclared_keys: [],
    });
  });

  it('lets live values win, and names each conflict as config does', () => {
    const { drift } = changed.inventory.live_metadata!;
    expect(changed.resource('formation:shop:web')).toMatchObject({
      tf_resource_name: 'web',
      config: { quantity: 3, dyno_type: 'standard-2x' },
    });
    expect(drift!.config_conflicts).toEqual(
      expect.arrayContaining([
        {
          resource_id: 'formation:shop:web',
          field: 'dyno_type',
          terraform_value: 'standard-1x',
          live_value: 'standard-2x',
        },
        {
          resource_id: 'addon:shop:heroku-postgresql:standard-2',
          field: 'plan',
          terraform_value: 'standard-0',
          live_value: 'standard-2',
        },
        { resource_id: 'app:api', field: 'acm_enabled', terraform_value: false, live_value: true },
        {
          resource_id: 'config:shop',
          field: 'config_var_keys',
          terraform_value: ['LOG_LEVEL', 'SMTP_URL', 'STRIPE_KEY'],
          live_value: ['DATABASE_URL', 'STRIPE_KEY'],
        },
      ]),
    );
    // The app and an association have each lost a name, and the app has one list of names.
    expect(drift!.config_conflicts).toHaveLength(changed.findings.flatMap(({ differences }) => differences).length - 1);
    for (const { resource_id: key, field } of drift!.config_conflicts)
      expect(changed.resource(key).config).toHaveProperty(field);
    expect(changed.resource('addon:shop:heroku-postgresql:standard-0')).toBeUndefined();
  });

  it('states its counts in the summary', () => {
    expect(formatSummaryLines(inSync)).toEqual([
      'Heroku',
      'Discovered 29 total resources across 3 apps.',
      'Live discovery captured 3 apps via the Platform API.',
      'Drift check: 0 resources live but not in Terraform, 0 in Terraform but not live, 0 config conflicts (live values used).',
      'Detected 1 pipeline (detect-only).',
      'Generation detection: 2 Cedar, 1 Fir, 0 unknown.',
    ]);
  });

  it.each<[string, (inventory) => unknown]>([
    ['no timestamp', ({ metadata }) => delete metadata.discovery_timestamp],
    ['a wrong number of apps', ({ apps }) => apps.pop()],
    ...['resource_id', 'resource_type', 'heroku_app', 'config'].map((key): [string, (inventory) => unknown] => [
      `a resource without ${key}`,
      ({ resources }) => delete resources[0][key],
    ]),
    ...['cluster_id', 'creation_order_depth', 'edges', 'dependencies', 'must_migrate_together', 'config_vars'].map(
      (key): [string, (inventory) => unknown] => [
        `the key ${key}`,
        ({ resources }) => Object.assign(resources[1].config, { [key]: [] }),
      ],
    ),
    ['two resources with one id', ({ resources }) => resources.push(resources[0])],
    [
      'Terraform as a source and no resource from it',
      ({ resources }) => resources.map((each) => Object.assign(each, { source: 'live' })),
    ],
    [
      'captured apps and no resource from them',
      ({ resources }) => resources.map((each) => Object.assign(each, { source: 'terraform' })),
    ],
    ['live resources and no live_metadata', (inventory) => delete inventory.live_metadata],
    ['live resources and no live among the sources', ({ metadata }) => metadata.discovery_sources.pop()],
    [
      'the value of a config var',
      ({ resources }) => Object.assign(resources.find((each) => each.resource_type === 'config').config, { A: 'b' }),
    ],
    ['billing as a source and no billing_profile', ({ metadata }) => metadata.discovery_sources.push('billing')],
  ])('fails its postconditions with %s', (_, spoil) => {
    const inventory = structuredClone(inSync.inventory);
    expect(herokuInventorySchema.safeParse(inventory).success).toBe(true);
    spoil(inventory);
    expect(herokuInventorySchema.safeParse(inventory).success).toBe(false);
  });
});

describe('add-ons', () => {
  it('have their price, and a database its details', async () => {
    const addons = [
      { name: 'db', plan: 'heroku-postgresql:standard-0', cents: 4950 },
      {
        name: 'small',
        plan: 'heroku-postgresql:essential-0',
        details: { num_bytes: undefined, num_tables: undefined, postgres_version: undefined },
      },
      { name: 'large', plan: 'heroku-postgresql:advanced', metered: true },
      { name: 'new', plan: 'heroku-postgresql:standard-2', state: 'provisioning' },
      { name: 'cache', plan: 'heroku-redis:mini' },
      { name: 'bus', plan: 'heroku-kafka:basic-0', contract: true },
      { name: 'logs', plan: 'papertrail:choklad' },
    ];
    const { inventory } = await auditHerokuAccount({ apps: [{ name: 'shop', addons }] });
    const configs = Object.fromEntries(inventory.resources.map(({ config }) => [config.addon_name, config]));
    expect(configs).toMatchObject({
      db: {
        provider: 'heroku',
        plan: 'standard-0',
        monthly_price_usd: 49.5,
        pg_version: '16.4',
        data_size_gb: 12.5,
        table_count: 42,
        connection_pooling: true,
      },
      small: { pg_version: '16.4', data_size_gb: 12.5, table_count: 42, connection_pooling: false },
      large: {
        monthly_price_usd: null,
        pg_version: '17.5',
        data_size_gb: 140.3,
        table_count: 310,
        connection_pooling: null,
      },
      new: { pg_version: null, connection_pooling: null },
      cache: { redis_version: '7.2.4', maxmemory_policy: 'noeviction', ha_enabled: false, encryption_in_transit: true },
      bus: { monthly_price_usd: null, topic_count: 2, partitions_per_topic: 8, replication_factor: 3 },
      logs: { provider: 'papertrail', addon_service: 'papertrail', monthly_price_usd: 0 },
    });
    expect(inventory.metadata.confidence).toBe('full');
  });

  it('of one plan stay two, and the older gets the id without a suffix', async () => {
    const plan = 'heroku-redis:mini';
    const addons = [
      { name: 'a-new', plan, created: '2026-01-01T00:00:00Z' },
      { name: 'z-old', plan, as: 'CACHE' },
    ];
    const { resource } = await auditHerokuAccount({ apps: [{ name: 'shop', addons }] });
    expect([`addon:shop:${plan}`, `addon:shop:${plan}:a-new`].map((key) => resource(key).config.addon_name)).toEqual([
      'z-old',
      'a-new',
    ]);
  });
});

describe('flags', () => {
  it('mark only what is unmanaged or missing, and count the verdicts', async () => {
    const { resource, inventory } = await auditHerokuAccount(
      { apps: [{ name: 'shop', formation: { web: {}, worker: { quantity: 0 } } }] },
      { state: [buildAppStateEntry('shop'), buildAppStateEntry('gone')] },
    );
    expect(resource('formation:shop:web')).toMatchObject({ source: 'live', unmanaged_by_terraform: true });
    expect(resource('app:gone')).toMatchObject({ source: 'terraform', not_found_live: true });
    expect(inventory.apps[0]).toMatchObject({ app_name: 'gone', app_id: id('app', 'gone'), not_found_live: true });
    expect(resource('formation:shop:worker').config.quantity).toBe(0);
    expect(JSON.stringify([resource('app:shop'), resource('formation:shop:worker')])).not.toMatch(
      /unmanaged_by|not_found/,
    );
    expect(inventory.live_metadata?.drift).toMatchObject({ resources_live_only: 1, resources_terraform_only: 1 });
  });

  it('are absent without Terraform, and so is the drift', async () => {
    const { inventory, artifacts } = await auditHerokuAccount(buildCompanyAccount());
    expect(JSON.stringify(inventory)).not.toMatch(/unmanaged_by_terraform|"drift"|terraform_metadata/);
    expect([inventory.metadata.discovery_sources, artifacts.drift?.assessed]).toEqual([['live'], false]);
  });
});
