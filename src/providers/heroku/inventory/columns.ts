import { type FieldReader, readFieldValue } from '../../../drift/field.ts';
import {
  caseInsensitive,
  createListNormalizer,
  createSetNormalizer,
  isUnset,
  type Normalizer,
  normalizeNumber,
} from '../../../drift/normalizers.ts';
import { getReferenceName, splitPlan } from '../../../model/heroku-api.ts';
import type { HerokuResourceType } from '../../../model/heroku-inventory.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { containsUnknown, type PartialObject } from '../../../model/partial.ts';
import { liveServiceReader } from '../resources/addons.ts';
import { normalizeBuildpackName, normalizeDynoSize } from '../resources/apps.ts';
import { drainUrlReader, getDrainHost } from '../resources/drains.ts';
import { normalizeHerokuBoolean } from '../resources/resource-definition.ts';
import { createRulesReader } from '../resources/spaces.ts';

/** One key of a resource's `config`. */
export interface HerokuConfigColumn {
  live: FieldReader | null;
  /** The Terraform field, as a difference names it. Null for what only Heroku knows. */
  field: string | null;
  rule?: Normalizer;
  /** Reads Terraform when `field` alone does not. */
  declared?: FieldReader;
}

function defineColumn(
  live: FieldReader | null,
  field: string | null = null,
  normalizer?: Normalizer,
  declared?: FieldReader,
): HerokuConfigColumn {
  return { live, field, rule: normalizer, declared };
}

/** For a field that has one name on both sides. */
function defineSameNameColumn(name: string, normalizer?: Normalizer): HerokuConfigColumn {
  return defineColumn(name, name, normalizer);
}

const getPlanService: Normalizer = (plan) => splitPlan(String(plan)).service;
const getPlanTier: Normalizer = (plan) => splitPlan(String(plan)).tier;
const getPlanProvider: Normalizer = (plan) =>
  String(getPlanService(plan)).startsWith('heroku-') ? 'heroku' : getPlanService(plan);
const definePlanColumn = (normalizer: Normalizer): HerokuConfigColumn =>
  defineColumn(liveServiceReader, null, normalizer, 'plan');
const normalizeNames = createSetNormalizer();

export const HEROKU_CONFIG_COLUMNS: Record<HerokuResourceType, Record<string, HerokuConfigColumn>> = {
  app: {
    app_name: defineSameNameColumn('name'),
    region: defineColumn('region.name', 'region'),
    stack: defineColumn('build_stack.name', 'stack'),
    running_stack: defineColumn('stack.name'),
    space: defineColumn('space.name', 'space'),
    organization: defineColumn('team.name', 'organization.name'),
    buildpacks: defineSameNameColumn('buildpacks', createListNormalizer(normalizeBuildpackName)),
    acm_enabled: defineSameNameColumn('acm', normalizeHerokuBoolean),
    internal_routing: defineSameNameColumn('internal_routing', normalizeHerokuBoolean),
    locked: defineColumn('locked', 'organization.locked', normalizeHerokuBoolean),
    maintenance: defineColumn('maintenance'),
  },
  formation: {
    process_type: defineSameNameColumn('type'),
    command: defineColumn('command'),
    dyno_type: defineSameNameColumn('size', normalizeDynoSize),
    quantity: defineSameNameColumn('quantity', normalizeNumber),
  },
  addon: {
    addon_name: defineSameNameColumn('name'),
    addon_service: definePlanColumn(getPlanService),
    plan: defineColumn('plan.name', 'plan', getPlanTier),
    provider: definePlanColumn(getPlanProvider),
    config_var_keys: defineColumn('config_vars', null, normalizeNames, 'config_vars'),
  },
  attachment: {
    attachment_name: defineSameNameColumn('name'),
    namespace: defineSameNameColumn('namespace'),
    addon_id: defineColumn('addon.id', 'addon_id'),
    addon_name: defineColumn('addon.name'),
    addon_app: defineColumn('addon.app.name'),
  },
  domain: {
    hostname: defineSameNameColumn('hostname'),
    sni_endpoint: defineColumn(
      {
        from: ['sni_endpoint'],
        to: (endpoint) => getReferenceName(endpoint) ?? readFieldValue({ endpoint }, 'endpoint.id'),
      },
      'sni_endpoint_id',
    ),
    cname: defineSameNameColumn('cname'),
    acm_status: defineColumn('acm_status'),
  },
  certificate: {
    certificate_name: defineSameNameColumn('name'),
    fingerprint: defineSameNameColumn('certificate_chain'),
    domains: defineColumn('ssl_cert.cert_domains', null, normalizeNames),
    issuer: defineColumn('ssl_cert.issuer'),
    expires_at: defineColumn('ssl_cert.expires_at'),
  },
  config: {},
  drain: { host: defineColumn('url', 'url', getDrainHost, drainUrlReader), addon_name: defineColumn('addon.name') },
  telemetry_drain: {
    host: defineColumn('exporter.endpoint', 'endpoint', getDrainHost),
    exporter_type: defineColumn('exporter.type', 'exporter_type'),
    signals: defineSameNameColumn('signals', normalizeNames),
    owner_type: defineColumn('owner.type', 'owner_type'),
    header_keys: defineColumn('exporter.headers', 'headers', (map) =>
      normalizeNames(Array.isArray(map) ? map : Object.keys(map ?? {})),
    ),
  },
  webhook: {
    host: defineSameNameColumn('url', getDrainHost),
    level: defineSameNameColumn('level'),
    include: defineSameNameColumn('include', normalizeNames),
  },
  feature: {
    feature_name: defineSameNameColumn('name'),
    enabled: defineSameNameColumn('enabled', normalizeHerokuBoolean),
  },
  collaborator: {
    email: defineColumn('user.email', 'email', caseInsensitive),
    role: defineColumn('role'),
    permissions: defineColumn('permissions.name', 'permissions', normalizeNames),
  },
  pipeline: {
    pipeline_name: defineSameNameColumn('name'),
    owner_id: defineSameNameColumn('owner.id'),
    owner_type: defineSameNameColumn('owner.type'),
  },
  pipeline_coupling: { pipeline_name: defineColumn('pipeline.name', 'pipeline'), stage: defineSameNameColumn('stage') },
  pipeline_config: { stage: defineColumn('stage', 'pipeline_stage') },
  review_app_config: {
    automatic_review_apps: defineSameNameColumn('automatic_review_apps', normalizeHerokuBoolean),
    destroy_stale_apps: defineSameNameColumn('destroy_stale_apps', normalizeHerokuBoolean),
    stale_days: defineSameNameColumn('stale_days', normalizeNumber),
    wait_for_ci: defineSameNameColumn('wait_for_ci', normalizeHerokuBoolean),
    base_name: defineSameNameColumn('base_name'),
    repo_id: defineColumn('repo.id', 'repo_id', normalizeNumber),
    deploy_target_type: defineSameNameColumn('deploy_target.type'),
    deploy_target: defineSameNameColumn('deploy_target.id'),
  },
  space: {
    space_name: defineSameNameColumn('name'),
    region: defineColumn('region.name', 'region'),
    shield: defineSameNameColumn('shield', normalizeHerokuBoolean),
    organization: defineColumn('team.name', 'organization'),
    cidr: defineSameNameColumn('cidr'),
    data_cidr: defineSameNameColumn('data_cidr'),
    generation: defineSameNameColumn('generation', (generation) => getReferenceName(generation)),
  },
  ruleset: { rules: defineColumn(createRulesReader('rules'), 'rule', undefined, createRulesReader('rule')) },
  peering: {
    pcx_id: defineColumn('pcx_id', 'vpc_peering_connection_id'),
    status: defineSameNameColumn('status'),
    type: defineSameNameColumn('type'),
    vpc_id: defineColumn('aws_vpc_id'),
    peer_cidrs: defineColumn('cidr_blocks', null, normalizeNames),
  },
  vpn: {
    vpn_name: defineSameNameColumn('name'),
    public_ip: defineSameNameColumn('public_ip'),
    routable_cidrs: defineSameNameColumn('routable_cidrs', normalizeNames),
    status: defineColumn('status'),
  },
  space_access: {
    email: defineColumn('user.email', 'email', caseInsensitive),
    permissions: defineColumn('permissions.name', 'permissions', normalizeNames),
  },
  team_member: {
    email: defineSameNameColumn('email', caseInsensitive),
    role: defineSameNameColumn('role'),
    federated: defineSameNameColumn('federated', normalizeHerokuBoolean),
    two_factor_authentication: defineColumn('two_factor_authentication'),
  },
  account_feature: {
    feature_name: defineSameNameColumn('name'),
    enabled: defineSameNameColumn('enabled', normalizeHerokuBoolean),
  },
};

export function normalizeColumnValue({ rule: normalizer }: HerokuConfigColumn, value: Json): Json {
  if (isUnset(value)) return Array.isArray(value) ? [] : null;
  return normalizer ? normalizer(value) : value;
}

/** Live values win field by field. Where Heroku did not say, `declared` are tried in order. */
export function buildResourceConfig(
  type: HerokuResourceType,
  live: JsonObject | null,
  declared: (PartialObject | null)[],
): JsonObject {
  const entries = Object.entries(HEROKU_CONFIG_COLUMNS[type]).map(([key, column]): [string, Json] => {
    const actual = live && column.live ? readFieldValue(live, column.live) : undefined;
    if (actual !== undefined) return [key, normalizeColumnValue(column, actual)];
    const reader = column.declared ?? column.field;
    const values = declared.map((attributes) =>
      attributes && reader ? readFieldValue(attributes, reader) : undefined,
    );
    const knownValue = values.find((value) => value !== undefined && value !== null && !containsUnknown(value));
    return [key, normalizeColumnValue(column, (knownValue ?? null) as Json)];
  });
  return Object.fromEntries(entries);
}
