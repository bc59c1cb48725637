import {
  caseInsensitive,
  createListNormalizer,
  isUnset,
  type Normalizer,
  normalizeNumber,
} from '../../../drift/normalizers.ts';
import {
  formatHerokuScope,
  getHerokuGeneration,
  getReferenceId,
  getReferenceName,
  getTeamName,
  UUID_PATTERN,
} from '../../../model/heroku-api.ts';
import { WILDCARD } from '../../../model/manifest.ts';
import { asObject, asText } from '../../../model/values.ts';
import type { HerokuAccount } from '../drift/account/index.ts';
import type { HerokuParentResource } from '../drift/account/parent-resources.ts';
import { findSnapshotListing, type HerokuItemList, type HerokuUnverifiedReason } from '../drift/account/snapshot.ts';
import { HEROKU_DRIFT_MESSAGES } from '../drift/messages.ts';
import type { HerokuField } from './resource-definition.ts';
import {
  APP_PARENT,
  createOptionalReader,
  defineVariableNamesField,
  formatImportIdByName,
  type HerokuResourceDefinition,
  normalizeHerokuBoolean,
  normalizeTeam,
  toVariableNameList,
} from './resource-definition.ts';

const BUILDPACK_REGISTRY_PATTERN =
  /^(?:urn:buildpack:(.+)|https:\/\/(?:buildpack-registry|codon-buildpacks)\.s3\.amazonaws\.com\/buildpacks\/(.+)\.tgz)$/;

/** A buildpack in Heroku's registry has a name, a URN and two URLs. */
export const normalizeBuildpackName: Normalizer = (value) => {
  if (typeof value !== 'string') return value;
  const [, urn, archive] = BUILDPACK_REGISTRY_PATTERN.exec(value) ?? [];
  return urn ?? archive ?? value.replace(/(?:\.git)?\/?$/, '');
};

/** Heroku still takes the names that these sizes once had. */
const LEGACY_DYNO_SIZES = new Map([
  ['1x', 'standard-1x'],
  ['2x', 'standard-2x'],
  ['px', 'performance-l'],
  ['hobby', 'basic'],
]);

export const normalizeDynoSize: Normalizer = (value) =>
  typeof value === 'string' ? (LEGACY_DYNO_SIZES.get(value.toLowerCase()) ?? value.toLowerCase()) : value;

/** The app with its buildpacks and the names of its config vars, which Terraform treats as its attributes. */
function listAppWithDetails(parent: HerokuParentResource, account: HerokuAccount): HerokuItemList {
  if (parent.unreadable) return { items: [], unverifiedReason: parent.unreadable, evidence: null };
  const { snapshot, data: appData } = parent;
  const team = getTeamName(appData);
  const data = normalizeTeam(appData);
  if (appData.stack !== undefined) data.build_stack ??= appData.stack;

  const buildpacks = account.list(parent, 'app.buildpacks');
  // A Fir app's buildpacks are in its image, and the provider records none.
  if (!buildpacks.unverifiedReason && getHerokuGeneration(appData) !== 'fir') {
    data.buildpacks = buildpacks.items
      .toSorted((a, b) => Number(a.data.ordinal) - Number(b.data.ordinal))
      .map((item) => getReferenceName(item.data.buildpack) ?? asText(asObject(item.data.buildpack).url));
  }
  const config = toVariableNameList(account.list(parent, 'app.config'));
  Object.assign(data, config.items[0]?.data);

  const appUnverifiedReason = account.list(parent, 'app').unverifiedReason;
  const teamListUnverifiedReason = findSnapshotListing(
    snapshot,
    'team.apps',
    formatHerokuScope('team', team ?? ''),
  ).unverifiedReason;
  const unverifiedReasons = {
    buildpacks: buildpacks.unverifiedReason,
    config_var_keys: config.unverifiedReason,
    acm: appUnverifiedReason,
    locked:
      team && teamListUnverifiedReason?.notAttempted
        ? findSnapshotListing(snapshot, 'teams', WILDCARD).unverifiedReason
        : teamListUnverifiedReason,
  };
  const isReadFailure = (entry: [string, HerokuUnverifiedReason | null]): entry is [string, HerokuUnverifiedReason] =>
    entry[1] !== null && (!entry[1].notAttempted || snapshot.interrupted) && data[entry[0]] === undefined;
  const readFailures = Object.fromEntries(Object.entries(unverifiedReasons).filter(isReadFailure));
  return { items: [{ data, evidence: parent.evidence, readFailures }], unverifiedReason: null, evidence: null };
}

const appFields: HerokuField[] = [
  { field: 'name', live: 'name', rule: caseInsensitive, severity: 'medium' },
  { field: 'region', live: 'region.name', rule: caseInsensitive, severity: 'medium' },
  // `stack` follows only at the next build.
  { field: 'stack', live: 'build_stack.name', declared: createOptionalReader('stack'), severity: 'medium' },
  {
    field: 'space',
    live: 'space.name',
    getOverrides: ({ data }) => ({ agrees: (space) => space === getReferenceId(data.space) }),
    severity: 'high',
  },
  {
    field: 'organization.name',
    live: 'team.name',
    rule: caseInsensitive,
    getOverrides: ({ declared: { state }, data }) => ({
      // Before version 5, whose ids are UUIDs, the provider recorded a team only if the source named one.
      declared: UUID_PATTERN.test(asText(state?.id) ?? '') ? undefined : createOptionalReader('organization.name'),
      agrees: (team) => team === getReferenceId(data.team),
    }),
    severity: 'high',
  },
  {
    field: 'organization.locked',
    live: 'locked',
    declared: { from: ['organization.locked'], to: (locked) => locked ?? undefined },
    rule: normalizeHerokuBoolean,
    severity: 'high',
  },
  { field: 'acm', live: 'acm', rule: normalizeHerokuBoolean, apiDefault: false, severity: 'medium' },
  {
    field: 'internal_routing',
    live: 'internal_routing',
    rule: normalizeHerokuBoolean,
    apiDefault: false,
    severity: 'high',
  },
  defineVariableNamesField('config_vars'),
  defineVariableNamesField('sensitive_config_vars'),
  {
    field: 'buildpacks',
    live: 'buildpacks',
    filter: 'url',
    isDerived: true,
    rule: createListNormalizer(normalizeBuildpackName),
    // An app that was given no buildpacks gets the one that its first deploy detects.
    getOverrides: ({ declared: { code, state } }) =>
      (code?.buildpacks ?? null) !== null || !isUnset(state?.buildpacks) ? {} : null,
    severity: 'medium',
  },
];

export const appDefinition: HerokuResourceDefinition = {
  kind: 'app',
  types: ['heroku_app'],
  parentType: 'app',
  parentAttributes: [],
  call: 'apps',
  list: listAppWithDetails,
  fields: appFields,
  details: [
    'id',
    'owner.email',
    'team.id',
    'organization.name',
    'space.id',
    'space.shield',
    'stack.name',
    'generation',
    'generation.name',
    'maintenance',
  ],
  attributes: ['uuid', 'generation'],
  severity: { unmanaged: 'medium', missing: 'high' },
  importId: ({ name }) => name,
};

/** Dynos that `heroku run`, the Scheduler and the release phase start belong to no formation. */
const ONE_OFF_PROCESS_TYPES = new Set(['run', 'scheduler', 'advanced-scheduler', 'release']);

function listFormations(parent: HerokuParentResource, account: HerokuAccount): HerokuItemList {
  const listing = account.list(parent, 'app.formation');
  const sizes = findSnapshotListing(parent.snapshot, 'dyno-sizes', WILDCARD).items;
  const items = listing.items
    .filter(({ data }) => parent.snapshot.method === 'api' || !ONE_OFF_PROCESS_TYPES.has(String(data.type)))
    .map(({ data, evidence }) => {
      const size = asText(data.size) ?? getReferenceName(data.dyno_size);
      const billedSize = size && getBilledSize(size, parent, account);
      const cost = sizes.find((each) => asText(each.data.name)?.toLowerCase() === billedSize?.toLowerCase())?.data.cost;
      const pricingFields = {
        ...(billedSize !== size && { billed_size: billedSize }),
        ...(cost && { dyno_cost: cost }),
      };
      return { data: { ...data, ...(size && { size }), ...pricingFields }, evidence };
    });
  return { ...listing, items };
}

/** The API calls a Shield space's dynos Private. Null when the capture does not say which kind the space is. */
function getBilledSize(size: string, { data }: HerokuParentResource, account: HerokuAccount): string | null {
  if (!/^private-/i.test(size)) return size;
  const shield =
    asObject(data.space).shield ?? account.find('space', getReferenceName(data.space) ?? '')[0]?.data.shield;
  if (typeof shield !== 'boolean') return null;
  return shield ? size.replace(/^private/i, 'Shield') : size;
}

export const formationDefinition: HerokuResourceDefinition = {
  kind: 'formation',
  types: ['heroku_formation'],
  ...APP_PARENT,
  call: 'app.formation',
  list: listFormations,
  name: { live: 'type', declared: 'type' },
  fields: [
    { field: 'quantity', live: 'quantity', rule: normalizeNumber, severity: 'medium' },
    {
      field: 'size',
      live: 'size',
      rule: normalizeDynoSize,
      // In a Shield space the API can say Private-M where the CLI says Shield-M.
      agrees: (declared, live) =>
        String(declared).replace('shield-', 'private-') === String(live).replace('shield-', 'private-'),
      severity: 'medium',
    },
  ],
  details: ['id', 'dyno_size.name', 'command|command'],
  severity: { unmanaged: 'medium', missing: 'medium' },
  importId: formatImportIdByName,
  getOwnership: ({ data }) =>
    data.quantity === 0
      ? {
          reason: 'idle_process_type',
          note: HEROKU_DRIFT_MESSAGES.idleProcessType(),
        }
      : null,
  absent({ declared, parent }) {
    if (parent.snapshot.method === 'api') return null;
    const quantities = [declared.code?.quantity, declared.state?.quantity].filter((each) => (each ?? null) !== null);
    return quantities.length > 0 && quantities.every((quantity) => Number(quantity) > 0)
      ? { remark: HEROKU_DRIFT_MESSAGES.noRunningDyno() }
      : { reason: 'scaled_to_zero', note: HEROKU_DRIFT_MESSAGES.scaledToZero() };
  },
};

export const configDefinition: HerokuResourceDefinition = {
  kind: 'config',
  types: ['heroku_app_config_association'],
  ...APP_PARENT,
  call: 'app.config',
  list: (parent, account) => toVariableNameList(account.list(parent, 'app.config')),
  fields: [defineVariableNamesField('vars'), defineVariableNamesField('sensitive_vars')],
  shared: true,
  details: ['|keys'],
  severity: { unmanaged: 'none', missing: 'medium' },
  importId: () => null,
  // Names that Terraform was never given are no drift, so there is nothing to report of an undeclared config.
  isInactive: () => true,
};

/** Heroku turns these on for new apps. */
const DEFAULT_FEATURES = new Set(['http-routing-2-dot-0', 'spaces-dns-discovery']);

/** These are off until someone turns them on. */
const OPT_IN_FEATURES = new Set([
  'http-session-affinity',
  'log-runtime-metrics',
  'preboot',
  'runtime-dyno-build-metadata',
  'runtime-dyno-metadata',
]);

/** The API does not say who turned a feature on, and Heroku adds features and changes their defaults. */
const POSSIBLE_DEFAULT_REASON: HerokuUnverifiedReason = {
  reason: 'maybe_default',
  note: HEROKU_DRIFT_MESSAGES.possibleDefaultFeature(),
};

export const featureDefinition: HerokuResourceDefinition = {
  kind: 'feature',
  types: ['heroku_app_feature'],
  ...APP_PARENT,
  call: 'app.features',
  name: { live: 'name', declared: 'name' },
  sharedId: true,
  defaults: { enabled: true },
  fields: [{ field: 'enabled', live: 'enabled', rule: normalizeHerokuBoolean, severity: 'low' }],
  details: ['id'],
  severity: { unmanaged: 'low', missing: 'low' },
  importId: formatImportIdByName,
  isInactive: ({ enabled }) => enabled !== true,
  getOwnership({ data }) {
    const name = String(data.name);
    if (OPT_IN_FEATURES.has(name)) return null;
    return DEFAULT_FEATURES.has(name)
      ? { reason: 'default_feature', note: HEROKU_DRIFT_MESSAGES.defaultFeature(), implied: true }
      : { unverifiedReason: POSSIBLE_DEFAULT_REASON };
  },
};
