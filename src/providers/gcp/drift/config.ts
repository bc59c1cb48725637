import { getPathSegments } from '../../../allowlist/field-path.ts';
import type { DriftOutcome } from '../../../drift/drift-input.ts';
import { getReaderPaths, getUnsetValue, readFieldValue } from '../../../drift/field.ts';
import { isUnset } from '../../../drift/normalizers.ts';
import type { DeclaredResource } from '../../../model/declared.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { type PartialObject, type PartialValue, Unknown } from '../../../model/partial.ts';
import { isObject, sortUniqueStrings } from '../../../model/values.ts';
import { MASK } from '../../../secrets/patterns.ts';
import { getServiceAccountEmail } from '../resources/accounts.ts';
import { flattenStrings } from '../resources/fields.ts';
import { getSlotReader } from '../resources/naming.ts';
import { GCP_TERRAFORM_TYPES, normalizeFieldShapes } from '../resources/registry.ts';
import type { GcpField } from '../resources/resource-definition.ts';
import { isGrant } from './iam/grants.ts';
import { type GcpLiveResource, isGcpLiveResource } from './resources.ts';

const SECRET_KEY = /passw|secret|token|credential|(?:private|api|access)[_-]?key/i;
/** These name a secret or a key, and hold none. */
const SECRET_REFERENCE_KEY = /^(?:secret|secret_id|private_key_type)$/;

/** Bookkeeping, and what `env_var_names` replaces. */
const EXCLUDED_KEY =
  /^(?:id|self_link|effective_labels|terraform_labels|policy_data|creation_timestamp|create_time|time_created|creation_time|env|user_env_vars|(?:\w+_)?environment_variables)$/;

const FLAT_SQL_SETTINGS = {
  tier: 'tier',
  disk_size_gb: 'disk_size',
  disk_autoresize: 'disk_autoresize',
  availability_type: 'availability_type',
};

/** A resource's retained attributes under Terraform's names, with blocks as plain objects. Live values win. */
export function buildGcpConfig({
  expectedResource,
  live,
}: Pick<DriftOutcome, 'expectedResource' | 'live'>): JsonObject {
  const declared = expectedResource?.declared;
  const config = declared ? buildDeclaredConfig(declared) : {};
  if (expectedResource && typeof expectedResource.scope === 'string') config.project = expectedResource.scope;
  if (expectedResource && typeof expectedResource.location === 'string')
    addLocation(config, expectedResource.declared.type, expectedResource.location);
  if (live && isGcpLiveResource(live)) addLiveAttributes(config, live, declared?.type ?? live.type);
  if (live && isGrant(live) && !declared) Object.assign(config, { project: live.scope, ...live.target, ...live.data });

  if (isObject(config.settings) && (declared?.type ?? live?.type) === 'google_sql_database_instance') {
    for (const [flatKey, name] of Object.entries(FLAT_SQL_SETTINGS)) {
      const value = config.settings[name];
      if (value !== undefined && value !== 0) config[flatKey] = value;
    }
  }
  return redactObject(config);
}

function buildDeclaredConfig({ type, state, code }: DeclaredResource): JsonObject {
  const stateConfig = state && toConfigObject(state, false);
  const codeConfig = code && toConfigObject(code, false);
  const config = stateConfig ?? codeConfig ?? {};
  if (stateConfig && codeConfig) mergeObjects(config, codeConfig);

  const names: string[] = [];
  for (const { field, declared = field } of GCP_TERRAFORM_TYPES.get(type)?.envFields ?? []) {
    for (const side of [stateConfig && state, codeConfig && code]) {
      if (side) names.push(...flattenStrings(toConfigValue(readFieldValue(side, declared) ?? null)));
    }
  }
  if (names.length > 0) config.env_var_names = sortUniqueStrings(names);
  return config;
}

/** Drops what is unknown or unset, and unwraps a list of one block. */
function toConfigValue(value: PartialValue, key = ''): Json | undefined {
  if (typeof value !== 'object') return value === '' ? undefined : value;
  if (value === null || value instanceof Unknown) return undefined;
  if (!Array.isArray(value)) return toConfigObject(value, key.endsWith('labels'));
  if (value.length === 0) return undefined;
  const items = value.map((item) => toConfigValue(item)).filter((item) => item !== undefined);
  if (items.length === 0) return undefined;
  return items.length === 1 && isObject(items[0]) ? items[0] : items;
}

/** The keys of labels are the user's own, so none of them is bookkeeping. */
function toConfigObject(value: PartialObject, isLabels: boolean): JsonObject | undefined {
  let object: JsonObject | undefined;
  for (const name in value) {
    const item = value[name];
    const configValue =
      item === undefined || (!isLabels && EXCLUDED_KEY.test(name)) ? undefined : toConfigValue(item, name);
    if (configValue === undefined) continue;
    object ??= {};
    object[name] = configValue;
  }
  return object;
}

function mergeObjects(target: JsonObject, source: JsonObject): void {
  for (const key in source) {
    const current = target[key];
    const value = source[key] ?? null;
    if (isObject(current) && isObject(value)) mergeObjects(current, value);
    else target[key] = value;
  }
}

/** The source may leave the region or the zone to its provider block. */
function addLocation(config: JsonObject, typeName: string, location: string): void {
  const type = GCP_TERRAFORM_TYPES.get(typeName);
  const slot = type?.kind.template.slots.find(({ name }) => name === 'location');
  const [attribute] = slot ? getReaderPaths(getSlotReader(slot, type?.naming)) : [];
  if (attribute !== undefined) config[attribute] ??= location;
}

function addLiveAttributes(config: JsonObject, resource: GcpLiveResource, typeName: string): void {
  const { definition: kind, parts } = resource;
  const type = kind.types.get(typeName) ?? kind;
  config.project = resource.scope;
  for (const slot of kind.template.slots) {
    const attribute = getReaderPaths(getSlotReader(slot, type.naming))[0];
    const value = parts[slot.name];
    if (attribute !== undefined && value !== undefined && attribute !== 'id') config[attribute] ??= value;
  }
  if (kind.type === 'google_service_account') {
    config.email = getServiceAccountEmail(resource.name, resource.scope);
    config.account_id = resource.name.replace(/@.*/, '');
  }
  config.name ??= resource.name;
  if (resource.location !== null && !('location' in config || 'region' in config || 'zone' in config)) {
    config.location = resource.location;
  }
  if (kind.newest !== undefined && typeName !== resource.type) config.live_type = kind.newest;

  const names: string[] = [];
  let namesKnown = false;
  for (const field of normalizeFieldShapes(type.fields)) {
    const value = readLiveValue(field, resource);
    if (value === undefined) continue;
    if (field.contentType === 'env') {
      namesKnown = true;
      names.push(...flattenStrings(value));
    } else {
      setAtPath(config, getPathSegments(field.field), value);
    }
  }
  if (names.length > 0) config.env_var_names = sortUniqueStrings(names);
  else if (namesKnown) delete config.env_var_names;
}

/** Null where the live resource is known not to have it, and undefined where the capture does not say. */
function readLiveValue(
  { live, displayReader, rule, apiDefault }: GcpField,
  { data, isPathCaptured }: GcpLiveResource,
): Json | undefined {
  const value = readFieldValue(data, live);
  if (value !== undefined && displayReader) return readFieldValue(data, displayReader);
  if (value !== undefined) return rule && !isUnset(value) ? rule(value) : value;
  const isKnown =
    typeof live === 'string'
      ? isPathCaptured(live)
      : live.from.every(isPathCaptured) && getUnsetValue(live) !== undefined;
  if (!isKnown) return undefined;
  return apiDefault === undefined || apiDefault === false || apiDefault === 0 ? null : apiDefault;
}

/** Sets a value at a path. Where Terraform has several blocks, a list of as many values is spread over them. */
function setAtPath(target: JsonObject, pathSegments: string[], value: Json, segmentIndex = 0): void {
  const segment = pathSegments[segmentIndex] ?? '';
  const current = target[segment];
  if (segmentIndex === pathSegments.length - 1) {
    if (!isUnset(value)) target[segment] = value;
    else if (typeof current === 'boolean') target[segment] = false;
    else if (typeof current === 'number') target[segment] = 0;
    else if (current !== undefined) delete target[segment];
  } else if (Array.isArray(current)) {
    if (!Array.isArray(value) || value.length !== current.length) return;
    for (const [index, item] of current.entries())
      if (isObject(item)) setAtPath(item, pathSegments, value[index] ?? null, segmentIndex + 1);
  } else if (isObject(current) || !isUnset(value)) {
    const block = isObject(current) ? current : {};
    target[segment] = block;
    setAtPath(block, pathSegments, value, segmentIndex + 1);
  }
}

function redactObject(config: JsonObject): JsonObject {
  const copy: JsonObject = {};
  for (const key in config) {
    const value = config[key] ?? null;
    const isSecret = typeof value === 'string' && SECRET_KEY.test(key) && !SECRET_REFERENCE_KEY.test(key);
    copy[key] = isSecret ? MASK : redactValue(value);
  }
  return copy;
}

function redactValue(value: Json): Json {
  if (typeof value !== 'object' || value === null) return value;
  return Array.isArray(value) ? value.map(redactValue) : redactObject(value);
}
