import {
  type AddonSpec,
  type AppSpec,
  deriveHerokuId,
  type HerokuAccountSpec,
  type PipelineSpec,
  type SpaceSpec,
} from './heroku-account.ts';
import { buildAppResponses } from './heroku-app-responses.ts';
import {
  buildAppRef,
  buildFeatures,
  buildPermissions,
  buildRef,
  buildSecretValues,
  buildTelemetryDrains,
  buildUserRef,
  TIMESTAMPS,
} from './heroku-fields.ts';

const REGIONS = ['us', 'eu', 'virginia', 'oregon', 'frankfurt', 'dublin'];
const DEFAULT_ATTACHMENT_NAMES = { 'heroku-postgresql': 'DATABASE', 'heroku-redis': 'REDIS', 'heroku-kafka': 'KAFKA' };
const PRICES = { 'essential-0': 500, 'standard-0': 5000, 'standard-2': 20_000, mini: 300, 'premium-0': 1500 };
const DYNO_CENTS = {
  Eco: 0,
  Basic: 700,
  'Standard-1X': 2500,
  'Standard-2X': 5000,
  'Performance-M': 25_000,
  'Performance-L': 50_000,
};

const getAddonService = (addon: AddonSpec) => addon.plan.split(':')[0];
const getAttachmentName = (addon: AddonSpec) =>
  addon.as ??
  DEFAULT_ATTACHMENT_NAMES[getAddonService(addon)] ??
  getAddonService(addon).toUpperCase().replaceAll('-', '_');

/** Every path that the account answers, with its response. `secret` stands wherever Heroku sends one. */
export function buildHerokuResponses(account: HerokuAccountSpec, secret: string): Map<string, unknown> {
  const { email = 'deploy@example.com', apps = [], pipelines = [], spaces = [] } = account;
  const referencedTeams = [...apps, ...pipelines, ...spaces].flatMap(({ team }) => team ?? []);
  const teams = [
    ...new Map(
      [...referencedTeams.map((name) => ({ name })), ...(account.teams ?? [])].map((team) => [team.name, team]),
    ).values(),
  ] as NonNullable<HerokuAccountSpec['teams']>;
  const responses = new Map<string, unknown>();
  const byName = new Map(apps.map((app) => [app.name, app]));
  const getPipelineId = (name: string) =>
    pipelines.find((each) => each.name === name)?.id ?? deriveHerokuId('pipeline', name);
  const buildSpaceRef = (name: string) => ({
    id: spaces.find((each) => each.name === name)?.id ?? deriveHerokuId('space', name),
    name,
  });

  function buildAppResponse(app: AppSpec) {
    const generation = app.generation ?? 'cedar';
    const stack = buildRef('stack', app.stack ?? (generation === 'fir' ? 'cnb' : 'heroku-24'));
    const space = spaces.find(({ name }) => name === app.space);
    return {
      ...buildAppRef(app),
      ...TIMESTAMPS,
      acm: app.acm ?? false,
      archived_at: null,
      buildpack_provided_description: null,
      stack,
      build_stack: stack,
      generation: buildRef('generation', generation),
      git_url: `https://git.heroku.com/${app.name}.git`,
      internal_routing: app.internalRouting ?? null,
      maintenance: false,
      owner: buildUserRef(app.team ? `${app.team}@herokumanager.com` : email),
      organization: app.team ? buildRef('team', app.team) : null,
      team: app.team ? buildRef('team', app.team) : null,
      region: buildRef('region', app.region ?? (app.space ? (space?.region ?? 'virginia') : 'us')),
      released_at: TIMESTAMPS.updated_at,
      repo_size: null,
      slug_size: null,
      space: app.space ? { ...buildSpaceRef(app.space), shield: space?.shield ?? false } : null,
      web_url: `https://${app.name}-1a2b3c4d5e6f.herokuapp.com/`,
    };
  }

  function buildTeamAppResponse(app: AppSpec) {
    const { acm: _acm, generation: _generation, organization: _organization, ...rest } = buildAppResponse(app);
    const space = app.space ? buildSpaceRef(app.space) : null;
    return { ...rest, space, team: { name: app.team }, joined: !app.unjoined, locked: app.locked ?? false };
  }

  function buildAddonResponse(app: AppSpec, addon: AddonSpec) {
    const { contract = false, metered } = addon;
    const price = {
      cents: contract || metered ? 0 : (addon.cents ?? PRICES[addon.plan.split(':')[1]] ?? 0),
      contract,
      unit: 'month',
    };
    return {
      ...buildRef('addon', addon.name),
      ...TIMESTAMPS,
      created_at: addon.created ?? TIMESTAMPS.created_at,
      actions: [],
      addon_service: buildRef('service', getAddonService(addon)),
      app: buildAppRef(app),
      billing_entity: { ...buildAppRef(app), type: 'app' },
      billed_price: price,
      config_vars: [`${getAttachmentName(addon)}_URL`],
      plan: { ...buildRef('plan', addon.plan), price: { ...price, ...(metered && { metered }) } },
      provider_id: `resource-${secret}`,
      provision_message: `Connect with ${secret}`,
      state: addon.state ?? 'provisioned',
      web_url: `https://addons-sso.heroku.com/apps/${app.name}?token=${secret}`,
    };
  }

  const addons = apps.flatMap((app) =>
    (app.addons ?? []).map((addon) => ({ app, addon, response: buildAddonResponse(app, addon) })),
  );
  const attachments = addons.flatMap(({ app, addon, response }) =>
    [{ app: app.name, name: getAttachmentName(addon), namespace: undefined }, ...(addon.attachments ?? [])].map(
      (each) => ({
        addon: response,
        app: byName.get(each.app) ?? { name: each.app },
        response: {
          id: deriveHerokuId('attachment', each.app, each.name),
          ...TIMESTAMPS,
          name: each.name,
          namespace: each.namespace ?? null,
          addon: { ...buildRef('addon', addon.name), app: buildAppRef(app) },
          app: buildAppRef(byName.get(each.app) ?? { name: each.app }),
          web_url: null,
          log_input_url: `https://token:${secret}@1.us.logplex.io/logs`,
        },
      }),
    ),
  );
  const couplings = apps.flatMap((app) => {
    if (!app.pipeline) return [];
    const { name, stage, id = getPipelineId(name) } = app.pipeline;
    return [
      {
        app,
        response: {
          id: deriveHerokuId('coupling', app.name),
          ...TIMESTAMPS,
          app: { id: buildAppRef(app).id },
          pipeline: { id },
          stage,
        },
      },
    ];
  });
  const attachmentsByApp = new Map(apps.map((app) => [app, [] as typeof attachments]));
  for (const each of attachments) attachmentsByApp.get(each.app)?.push(each);
  const couplingByApp = new Map(couplings.map(({ app, response }) => [app, response]));

  function addApp(app: AppSpec): void {
    const sharedResponses = {
      appResponse: buildAppResponse(app),
      appAttachments: attachmentsByApp.get(app)!,
      coupling: couplingByApp.get(app),
    };
    const responsesByPath = buildAppResponses(app, sharedResponses, secret);
    for (const [path, response] of Object.entries(responsesByPath))
      if (response) responses.set(`/apps/${app.name}${path}`, response);
  }

  function buildPipelineResponse({ name, id, team }: PipelineSpec) {
    const owner = team
      ? { id: deriveHerokuId('team', team), type: 'team' }
      : { id: deriveHerokuId('user', email), type: 'user' };
    return { id: id ?? getPipelineId(name), name, ...TIMESTAMPS, owner, generation: buildRef('generation', 'cedar') };
  }

  function buildSpaceResponse({
    name,
    team,
    region = 'virginia',
    shield = false,
    generation = 'cedar',
    cidr = '10.0.0.0/16',
  }: SpaceSpec) {
    const references = {
      organization: { name: team },
      team: buildRef('team', team),
      region: buildRef('region', region),
    };
    return {
      ...buildSpaceRef(name),
      ...TIMESTAMPS,
      ...references,
      shield,
      state: 'allocated',
      cidr,
      data_cidr: '10.1.0.0/16',
      generation: buildRef('generation', generation),
    };
  }

  function addSpace(space: SpaceSpec): void {
    const parentRef = buildSpaceRef(space.name);
    const rules = (space.rules ?? ['allow 0.0.0.0/0']).map((rule) => ({
      action: rule.split(' ')[0],
      source: rule.split(' ')[1],
    }));
    const responsesByPath = {
      '': buildSpaceResponse(space),
      '/nat': { ...TIMESTAMPS, sources: ['192.0.2.10', '192.0.2.11'], state: 'enabled' },
      '/inbound-ruleset': {
        id: deriveHerokuId('ruleset', space.name),
        space: parentRef,
        created_at: TIMESTAMPS.created_at,
        created_by: email,
        rules,
      },
      '/peerings': (space.peerings ?? []).map(
        ({ id, vpc = 'vpc-0a1b2c3d', cidrs = ['10.100.0.0/16'], status = 'active', type = 'customer-managed' }) => ({
          pcx_id: id,
          type,
          status,
          cidr_blocks: cidrs,
          aws_vpc_id: vpc,
          aws_region: 'us-east-1',
          aws_account_id: '123456789012',
          expires: TIMESTAMPS.updated_at,
        }),
      ),
      '/vpn-connections': (space.vpn ?? []).map(({ name, publicIp = '203.0.113.1', cidrs = ['172.16.0.0/16'] }) => ({
        id: deriveHerokuId('vpn', space.name, name),
        name,
        public_ip: publicIp,
        routable_cidrs: cidrs,
        space_cidr_block: '10.0.0.0/16',
        ike_version: 1,
        status: 'active',
        status_message: 'active',
        tunnels: [{ ip: '198.51.100.1', customer_ip: publicIp, pre_shared_key: secret, status: 'UP' }],
      })),
      '/members': Object.entries(space.access ?? {}).map(([address, names]) => ({
        id: deriveHerokuId('access', space.name, address),
        ...TIMESTAMPS,
        space: parentRef,
        user: buildUserRef(address),
        permissions: buildPermissions(names),
      })),
      '/telemetry-drains': buildTelemetryDrains(secret, space.telemetry, 'space', parentRef),
    };
    for (const [path, response] of Object.entries(responsesByPath))
      responses.set(`/spaces/${space.name}${path}`, response);
  }

  function buildTeamResponse({ name, role = 'admin', enterprise }: (typeof teams)[number]) {
    const kind = {
      type: enterprise ? 'enterprise' : 'team',
      enterprise_account: enterprise ? buildRef('enterprise', enterprise) : null,
    };
    return {
      ...buildRef('team', name),
      ...TIMESTAMPS,
      ...kind,
      role,
      default: false,
      credit_card_collections: !enterprise,
      provisioned_licenses: false,
    };
  }

  const selectResponses = <Entry extends { app: AppSpec; response: unknown }>(
    list: Entry[],
    predicate: (app: AppSpec) => boolean,
  ) => list.filter(({ app }) => predicate(app)).map(({ response }) => response);
  const isJoined = (app: AppSpec) => !app.unjoined;
  const allPipelines: PipelineSpec[] = [...pipelines];
  for (const { pipeline, team } of apps) {
    if (pipeline && !allPipelines.some(({ name }) => name === pipeline.name))
      allPipelines.push({ name: pipeline.name, team });
  }
  const enterprises = [...new Set(teams.flatMap(({ enterprise }) => enterprise ?? []))];

  responses.set('/account', {
    ...buildUserRef(email),
    ...TIMESTAMPS,
    name: secret,
    sms_number: secret,
    two_factor_authentication: true,
    verified: true,
  });
  responses.set('/account/features', buildFeatures(account.features ?? {}));
  responses.set('/apps', apps.filter(isJoined).map(buildAppResponse));
  responses.set('/addons', selectResponses(addons, isJoined));
  responses.set('/addon-attachments', selectResponses(attachments, isJoined));
  responses.set('/pipeline-couplings', selectResponses(couplings, isJoined));
  responses.set('/pipelines', allPipelines.map(buildPipelineResponse));
  responses.set('/spaces', spaces.map(buildSpaceResponse));
  responses.set('/teams', teams.filter(({ role }) => role !== null).map(buildTeamResponse));
  responses.set(
    '/regions',
    REGIONS.map((name) => buildRef('region', name)),
  );
  responses.set(
    '/enterprise-accounts',
    enterprises.map((name) => ({
      ...buildRef('enterprise', name),
      ...TIMESTAMPS,
      permissions: ['view'],
      trial: false,
    })),
  );
  responses.set(
    '/dyno-sizes',
    Object.entries(DYNO_CENTS).map(([name, cents]) => ({
      ...buildRef('size', name),
      cost: { cents, unit: 'month' },
      dedicated: cents > 5000,
      generation: buildRef('generation', 'cedar'),
    })),
  );
  for (const name of enterprises) {
    responses.set(
      `/enterprise-accounts/${deriveHerokuId('enterprise', name)}/teams`,
      teams.filter(({ enterprise }) => enterprise === name).map(buildTeamResponse),
    );
  }
  for (const team of teams) {
    const isInTeam = (each: { team?: string }) => each.team === team.name;
    const responsesByPath = {
      '': buildTeamResponse(team),
      '/apps': apps.filter(isInTeam).map(buildTeamAppResponse),
      '/addons': selectResponses(addons, isInTeam),
      '/pipeline-couplings': selectResponses(couplings, isInTeam),
      '/spaces': spaces.filter(isInTeam).map(buildSpaceResponse),
      '/members': Object.entries(team.members ?? {}).map(([address, role]) => ({
        id: deriveHerokuId('member', team.name, address),
        ...TIMESTAMPS,
        email: address,
        role,
        federated: false,
        two_factor_authentication: true,
        user: { ...buildUserRef(address), name: secret },
      })),
    };
    for (const [path, response] of Object.entries(responsesByPath))
      responses.set(`/teams/${team.name}${path}`, response);
  }
  for (const pipeline of allPipelines) {
    const response = buildPipelineResponse(pipeline);
    const defaults = {
      automatic_review_apps: false,
      destroy_stale_apps: false,
      stale_days: 0,
      wait_for_ci: false,
      base_name: null,
      deploy_target: null,
    };
    responses.set(`/pipelines/${response.id}`, response);
    for (const stage of ['review', 'test'])
      responses.set(
        `/pipelines/${response.id}/stage/${stage}/config-vars`,
        buildSecretValues(secret, pipeline.config?.[stage]),
      );
    if (pipeline.reviewApps) {
      responses.set(`/pipelines/${response.id}/review-app-config`, {
        ...defaults,
        pipeline_id: response.id,
        repo: { id: 1001 },
        ...pipeline.reviewApps,
      });
    }
  }
  for (const space of spaces) addSpace(space);
  for (const app of apps) addApp(app);
  return responses;
}
