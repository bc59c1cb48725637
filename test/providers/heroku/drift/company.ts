import { buildFakePem, HEROKU_SECRET, type HerokuAccountSpec, deriveHerokuId as id } from '../../../cloud/heroku.ts';

export type HerokuStateEntry = [address: string, attributes: Record<string, unknown>];

export function buildHerokuState(resources: HerokuStateEntry[]) {
  return {
    version: 4,
    terraform_version: '1.9.0',
    serial: 1,
    lineage: 'test',
    resources: resources.map(([address, attributes]) => ({
      mode: 'managed',
      type: address.split('.')[0],
      name: address.split('.')[1],
      provider: 'provider["registry.terraform.io/heroku/heroku"]',
      instances: [{ schema_version: 1, attributes }],
    })),
  };
}

/** An account with one of everything that the Terraform provider can manage. */
export function buildCompanyAccount() {
  return {
    features: { 'team-internal-routing': true },
    teams: [{ name: 'acme', members: { 'ops@example.com': 'member' } }],
    apps: [
      {
        name: 'shop',
        team: 'acme',
        acm: false,
        buildpacks: ['heroku/nodejs', 'heroku/ruby'],
        config: ['LOG_LEVEL', 'STRIPE_KEY', 'SMTP_URL'],
        formation: { web: { quantity: 2, size: 'Standard-1X', command: 'bundle exec puma' } },
        addons: [
          { name: 'shop-db', plan: 'heroku-postgresql:standard-0', attachments: [{ app: 'blog', name: 'SHOP_DB' }] },
        ],
        domains: [{ hostname: 'shop.example.com', certificate: 'tyrannosaurus-1' }],
        certificates: [{ name: 'tyrannosaurus-1', domains: ['shop.example.com'] }],
        drains: ['syslog+tls://logs.example.com:6514'],
        webhooks: [{ url: 'https://hooks.example.com' }],
        features: { preboot: true },
        collaborators: [{ email: 'agency@example.com', permissions: ['deploy', 'view'] }],
        pipeline: { name: 'storefront', stage: 'production' },
      },
      { name: 'blog', region: 'eu', collaborators: ['editor@example.com'] },
      {
        name: 'api',
        team: 'acme',
        space: 'next',
        generation: 'fir',
        telemetry: [{ endpoint: 'https://otel.example.com', headers: ['x-key'] }],
      },
    ],
    pipelines: [
      {
        name: 'storefront',
        team: 'acme',
        config: { review: ['SEED'] },
        reviewApps: { automatic_review_apps: true, deploy_target: { type: 'region', id: id('region', 'eu') } },
      },
    ],
    spaces: [
      {
        name: 'core',
        team: 'acme',
        rules: ['allow 203.0.113.0/24', 'allow 198.51.100.7/32'],
        peerings: [{ id: 'pcx-0123' }],
        vpn: [{ name: 'office' }],
        access: { 'ops@example.com': ['create_apps'] },
      },
      {
        name: 'next',
        team: 'acme',
        generation: 'fir',
        telemetry: [{ endpoint: 'https://traces.example.com', signals: ['traces'] }],
      },
    ],
  } satisfies HerokuAccountSpec as Required<HerokuAccountSpec>;
}

export function buildAppStateEntry(name: string, attributes: Record<string, unknown> = {}): HerokuStateEntry {
  const defaults = {
    space: null,
    organization: [],
    buildpacks: [],
    config_vars: {},
    sensitive_config_vars: {},
    acm: false,
    internal_routing: false,
  };
  return [
    `heroku_app.${name}`,
    { id: id('app', name), uuid: id('app', name), name, region: 'us', stack: 'heroku-24', ...defaults, ...attributes },
  ];
}

/** The state of version 5 of the provider that matches `company()`, with a secret wherever it records one. */
export function buildCompanyStateEntries(secret: string = HEROKU_SECRET): HerokuStateEntry[] {
  const shop = { app_id: id('app', 'shop') };
  const team = { organization: [{ name: 'acme', locked: false, personal: false }] };
  const pipeline = id('pipeline', 'storefront');
  const space = {
    organization: 'acme',
    region: 'virginia',
    shield: false,
    cidr: '10.0.0.0/16',
    data_cidr: '10.1.0.0/16',
  };
  const exporter = { exporter_type: 'otlphttp' };
  return [
    buildAppStateEntry('shop', {
      ...team,
      buildpacks: ['heroku/nodejs', 'heroku/ruby'],
      config_vars: { LOG_LEVEL: secret },
      sensitive_config_vars: { STRIPE_KEY: secret },
      all_config_vars: { LOG_LEVEL: secret, STRIPE_KEY: secret, DATABASE_URL: secret },
    }),
    buildAppStateEntry('blog', { region: 'eu' }),
    buildAppStateEntry('api', { ...team, space: 'next', region: 'virginia', stack: 'cnb', generation: 'fir' }),
    [
      'heroku_formation.web',
      { id: id('formation', 'shop', 'web'), ...shop, type: 'web', quantity: 2, size: 'standard-1x' },
    ],
    [
      'heroku_app_config_association.mail',
      { id: `config:${shop.app_id}`, ...shop, vars: null, sensitive_vars: { SMTP_URL: secret } },
    ],
    [
      'heroku_app_feature.preboot',
      { id: `${shop.app_id}:${id('feature', 'preboot')}`, ...shop, name: 'preboot', enabled: true },
    ],
    [
      'heroku_addon.db',
      {
        id: id('addon', 'shop-db'),
        ...shop,
        name: 'shop-db',
        plan: 'heroku-postgresql:standard-0',
        config: { key: secret },
        config_vars: ['DATABASE_URL'],
        config_var_values: { DATABASE_URL: secret },
      },
    ],
    [
      'heroku_addon_attachment.db',
      {
        id: id('attachment', 'blog', 'SHOP_DB'),
        app_id: id('app', 'blog'),
        addon_id: id('addon', 'shop-db'),
        name: 'SHOP_DB',
        namespace: '',
      },
    ],
    [
      'heroku_domain.shop',
      {
        id: id('domain', 'shop', 'shop.example.com'),
        ...shop,
        hostname: 'shop.example.com',
        sni_endpoint_id: id('certificate', 'shop', 'tyrannosaurus-1'),
      },
    ],
    [
      'heroku_ssl.shop',
      {
        id: id('certificate', 'shop', 'tyrannosaurus-1'),
        ...shop,
        name: 'tyrannosaurus-1',
        certificate_chain: buildFakePem('tyrannosaurus-1'),
        private_key: secret,
      },
    ],
    [
      'heroku_drain.logs',
      {
        id: id('drain', 'shop', 0),
        ...shop,
        url: `syslog+tls://user:${secret}@logs.example.com:6514/${secret}`,
        sensitive_url: null,
        token: secret,
      },
    ],
    [
      'heroku_telemetry_drain.api',
      {
        id: id('telemetry', 'api', 0),
        owner_id: id('app', 'api'),
        owner_type: 'app',
        ...exporter,
        endpoint: `https://otel.example.com/${secret}`,
        signals: ['logs'],
        headers: { 'x-key': secret },
      },
    ],
    [
      'heroku_telemetry_drain.space',
      {
        id: id('telemetry', 'next', 0),
        owner_id: id('space', 'next'),
        owner_type: 'space',
        ...exporter,
        endpoint: 'https://traces.example.com',
        signals: ['traces'],
        headers: {},
      },
    ],
    [
      'heroku_app_webhook.releases',
      {
        id: id('webhook', 'shop', 0),
        ...shop,
        url: `https://hooks.example.com/${secret}`,
        level: 'notify',
        include: ['api:release'],
        secret,
        authorization: secret,
      },
    ],
    [
      'heroku_collaborator.editor',
      { id: id('collaborator', 'blog', 'editor@example.com'), app_id: id('app', 'blog'), email: 'editor@example.com' },
    ],
    [
      'heroku_team_collaborator.agency',
      {
        id: id('collaborator', 'shop', 'agency@example.com'),
        ...shop,
        email: 'Agency@example.com',
        permissions: ['view', 'deploy'],
      },
    ],
    [
      'heroku_team_member.ops',
      { id: 'acme:ops@example.com', team: 'acme', email: 'ops@example.com', role: 'member', federated: false },
    ],
    [
      'heroku_account_feature.routing',
      { id: 'deploy@example.com:team-internal-routing', name: 'team-internal-routing', enabled: true },
    ],
    [
      'heroku_pipeline.storefront',
      { id: pipeline, name: 'storefront', owner: [{ id: id('team', 'acme'), type: 'team' }] },
    ],
    ['heroku_pipeline_coupling.shop', { id: id('coupling', 'shop'), ...shop, pipeline, stage: 'production' }],
    [
      'heroku_pipeline_config_var.review',
      {
        id: `${pipeline}:review`,
        pipeline_id: pipeline,
        pipeline_stage: 'review',
        vars: { SEED: secret },
        sensitive_vars: {},
        all_vars: { SEED: secret },
      },
    ],
    [
      'heroku_review_app_config.storefront',
      {
        id: pipeline,
        pipeline_id: pipeline,
        org_repo: 'acme/shop',
        repo_id: 1001,
        automatic_review_apps: true,
        base_name: '',
        destroy_stale_apps: false,
        stale_days: 0,
        wait_for_ci: false,
        deploy_target: [{ type: 'region', id: 'eu' }],
      },
    ],
    ['heroku_space.core', { id: id('space', 'core'), name: 'core', ...space, generation: 'cedar' }],
    ['heroku_space.next', { id: id('space', 'next'), name: 'next', ...space, generation: 'fir' }],
    [
      'heroku_space_inbound_ruleset.core',
      {
        id: id('ruleset', 'old'),
        space: 'core',
        rule: [
          { action: 'allow', source: '198.51.100.7/32' },
          { action: 'allow', source: '203.0.113.0/24' },
        ],
      },
    ],
    [
      'heroku_space_peering_connection_accepter.aws',
      {
        id: 'pcx-0123',
        space: id('space', 'core'),
        vpc_peering_connection_id: 'pcx-0123',
        status: 'active',
        type: 'customer-managed',
      },
    ],
    [
      'heroku_space_vpn_connection.office',
      {
        id: `core:${id('vpn', 'core', 'office')}`,
        space: 'core',
        name: 'office',
        public_ip: '203.0.113.1',
        routable_cidrs: ['172.16.0.0/16'],
        tunnels: [{ ip: '198.51.100.1', pre_shared_key: secret }],
      },
    ],
    [
      'heroku_space_app_access.ops',
      { id: id('user', 'ops@example.com'), space: 'core', email: 'ops@example.com', permissions: ['create_apps'] },
    ],
  ];
}

/** `company()` after someone has changed every one of its resources by hand. */
export function buildChangedCompanyAccount(): HerokuAccountSpec {
  const account = buildCompanyAccount();
  const [shop, blog, api] = account.apps;
  const [core, next] = account.spaces;
  account.features = { 'team-internal-routing': false };
  account.teams[0].members = { 'ops@example.com': 'admin', 'ci@example.com': 'collaborator' };
  Object.assign(shop, {
    locked: true,
    buildpacks: ['heroku/ruby', 'heroku/nodejs'],
    config: ['STRIPE_KEY'],
    formation: { web: { quantity: 3, size: 'Standard-2X' } },
    addons: [
      {
        name: 'shop-db',
        plan: 'heroku-postgresql:standard-2',
        attachments: [{ app: 'blog', name: 'SHOP_DB', namespace: 'credential:admin' }],
      },
    ],
    domains: ['shop.example.com'],
    certificates: [{ name: 'tyrannosaurus-1', chain: buildFakePem('renewed') }],
    drains: ['syslog+tls://elsewhere.example.com:6514'],
    webhooks: [{ url: 'https://hooks.example.com', level: 'sync', include: ['api:release', 'dyno'] }],
    features: { preboot: false },
    collaborators: [{ email: 'agency@example.com', permissions: ['deploy', 'manage', 'view'] }],
    pipeline: { name: 'front', stage: 'staging' },
  });
  Object.assign(blog, {
    stack: 'heroku-22',
    collaborators: [{ email: 'desk@example.com', id: id('collaborator', 'blog', 'editor@example.com') }],
  });
  Object.assign(api, {
    acm: true,
    telemetry: [{ endpoint: 'https://otel.example.com', signals: ['logs', 'metrics'], headers: ['x-key'] }],
  });
  Object.assign(account.pipelines[0], {
    name: 'front',
    id: id('pipeline', 'storefront'),
    config: {},
    reviewApps: { automatic_review_apps: true, deploy_target: { type: 'region', id: id('region', 'us') } },
  });
  Object.assign(core, {
    shield: true,
    rules: ['allow 0.0.0.0/0'],
    peerings: [{ id: 'pcx-0123', status: 'deleted' }],
    vpn: [{ name: 'office', cidrs: ['172.16.0.0/12'] }],
  });
  Object.assign(next, {
    cidr: '10.2.0.0/16',
    telemetry: [{ endpoint: 'https://traces.example.com', signals: ['traces'], type: 'otlp' }],
  });
  return account;
}
