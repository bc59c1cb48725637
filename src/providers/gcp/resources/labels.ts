import { getPathSegments } from '../../../allowlist/field-path.ts';
import { readFieldValue } from '../../../drift/field.ts';
import { isSameValue, isUnset, type Normalizer } from '../../../drift/normalizers.ts';
import type { DeclaredResource } from '../../../model/declared.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { isPartialObject, type PartialObject, type PartialValue, UNKNOWN, Unknown } from '../../../model/partial.ts';
import { asObject } from '../../../model/values.ts';
import { createFallbackReader, snakeToCamelCase } from './fields.ts';
import type { GcpField } from './resource-definition.ts';

/** Google and its tools add these by themselves. A key with a slash cannot be a user's label. */
const PLATFORM_LABEL = /^goog-|^deployment-tool$|\//;

const filterUserLabels: Normalizer = (labels) => {
  const allLabels = asObject(labels);
  const filteredLabels: JsonObject = {};
  for (const key in allLabels) if (!PLATFORM_LABEL.test(key)) filteredLabels[key] = allLabels[key] ?? '';
  return filteredLabels;
};

/** A map that Terraform replaces entirely, such as Cloud SQL's `user_labels`. */
export function defineUserLabelsField(field: string, live = snakeToCamelCase(field)): GcpField {
  return {
    field,
    live,
    severity: 'low',
    rule: filterUserLabels,
    allowlistPaths: { live: [`${live}.*`], declared: [`${field}.*`] },
  };
}

/**
 * From provider 5.0 `labels` holds the configured keys only, and `effective_labels` beside it holds all that the last
 * refresh saw.
 */
export function defineLabelsField(field = 'labels', live = snakeToCamelCase(field)): GcpField {
  const getSiblingPath = (name: string): string => field.replace(/\w+$/, name);
  const [effective, configured] = [getSiblingPath('effective_labels'), getSiblingPath('terraform_labels')];
  return {
    ...defineUserLabelsField(field, live),
    declared: createFallbackReader(effective, field),
    contentType: 'labels',
    allowlistPaths: { live: [`${live}.*`], declared: [field, effective, configured].map((path) => `${path}.*`) },
  };
}

/** With no state, a live label that the source lacks is no drift: Terraform would leave it alone. */
export function isSubsetOfLiveLabels(declared: Json, live: Json): boolean {
  const actual = asObject(live);
  return Object.entries(asObject(declared)).every(([key, value]) => isSameValue(value, actual[key] ?? null));
}

/**
 * The source with the `effective_labels` that Terraform would plan: its own labels over the provider's defaults, over
 * those that the state holds and that were never configured.
 */
export function addPlannedLabels(
  { code, state, providerDefaults }: DeclaredResource,
  field: string,
): PartialObject | null {
  if (!code) return null;
  const codeLabels = readFieldValue(code, field) ?? null;
  const defaults = providerDefaults.default_labels ?? null;
  if (codeLabels === null && defaults === null) return code;

  const pathSegments = getPathSegments(field);
  const parent = pathSegments.length > 1 ? pathSegments[0] : undefined;
  const readStateValue = (key: string): Json =>
    (state && readFieldValue(state, parent ? `${parent}.${key}` : key)) ?? null;
  const terraformLabels = readStateValue('terraform_labels');
  const configured = isUnset(terraformLabels) ? readStateValue(pathSegments.at(-1) ?? '') : terraformLabels;
  const planned = computePlannedLabels(
    asObject(readStateValue('effective_labels')),
    asObject(configured),
    defaults,
    codeLabels,
  );

  if (parent === undefined) return Object.assign({}, code, { effective_labels: planned });
  const [first] = [code[parent]].flat();
  return isPartialObject(first) ? { ...code, [parent]: [{ ...first, effective_labels: planned }] } : code;
}

function computePlannedLabels(
  stateLabels: JsonObject,
  configured: JsonObject,
  ...labelMaps: PartialValue[]
): PartialValue {
  const planned: PartialObject = {};
  for (const key in stateLabels) if (!Object.hasOwn(configured, key)) planned[key] = stateLabels[key] ?? null;
  for (const map of labelMaps) {
    if (map instanceof Unknown) return UNKNOWN;
    // A null value leaves the label out.
    if (isPartialObject(map)) for (const key in map) if (map[key] !== null) planned[key] = map[key] ?? null;
  }
  return planned;
}
