import type { Json } from '../model/json.ts';
import { isPartialObject, type PartialObject, type PartialValue, UNKNOWN, Unknown } from '../model/partial.ts';
import { maskCommand } from '../secrets/command.ts';
import { maskCondition } from '../secrets/condition.ts';
import { maskDescription, maskFlagValue, maskKnownSecrets, maskLabel, maskPolicyText } from '../secrets/free-text.ts';
import { maskQuery } from '../secrets/query.ts';
import { getCertificateFingerprint, redactUrl, reduceUrlToHost } from '../secrets/url.ts';
import { ANY_KEY, type FieldFilter, parseFieldPath } from './field-path.ts';

/** A list of fields, compiled. */
export interface Projection {
  /** Set where a listed field ends. */
  leaf: FieldFilter | 'value' | null;
  children: Map<string, Projection>;
  /** Set where an object's own type decides which of its fields are retained. */
  selectProjection?: (value: PartialObject) => Projection;
}

/** Lists nested deeper than any API nests them are dropped, so that a hostile response cannot exhaust the stack. */
const MAX_LIST_DEPTH = 8;

const TEXT_FILTERS = {
  host: reduceUrlToHost,
  url: redactUrl,
  command: maskCommand,
  condition: maskCondition,
  query: maskQuery,
  description: maskDescription,
  text: maskKnownSecrets,
  policy: maskPolicyText,
  certificate: getCertificateFingerprint,
};

export function compileFields(fields: readonly string[]): Projection {
  const root: Projection = { leaf: null, children: new Map() };
  for (const field of fields) {
    const { steps, filter } = parseFieldPath(field);
    const node = ensureProjectionNode(root, steps);
    // A field that is listed both ways retains its filter.
    if (node.leaf === null || node.leaf === 'value') node.leaf = filter ?? 'value';
  }
  return root;
}

/** What is retained of one key of an object, if anything. */
export function getChildProjection({ children }: Projection, key: string): Projection | undefined {
  return key === '__proto__' ? undefined : (children.get(key) ?? children.get(ANY_KEY));
}

/** The node at `steps`, added if it is not there. */
export function ensureProjectionNode(root: Projection, steps: readonly string[]): Projection {
  let node = root;
  for (const step of steps) node = node.children.getOrInsertComputed(step, () => ({ leaf: null, children: new Map() }));
  return node;
}

/**
 * Projects a value to the listed fields, in the same shape. A listed field retains scalars and lists of scalars only:
 * an object found there is dropped, since nobody has reviewed its fields. Projecting twice changes nothing.
 */
export function applyProjection(value: Json, projection: Projection): Json | undefined;
export function applyProjection(value: PartialValue, projection: Projection): PartialValue | undefined;
export function applyProjection(value: PartialValue, projection: Projection): PartialValue | undefined {
  return projectValue(value, projection, 0);
}

function projectValue(value: PartialValue, node: Projection, listDepth: number): PartialValue | undefined {
  if (value === null) return null;
  if (typeof value !== 'object' && node.leaf === 'value') return value;
  // The known fragments of a filtered value could be the very part that the filter removes.
  if (value instanceof Unknown)
    return node.leaf === 'value' || (node.leaf === 'text' && isPublicText(value)) ? value : UNKNOWN;
  if (node.leaf === 'present') return isSet(value);
  if (Array.isArray(value)) {
    if (listDepth >= MAX_LIST_DEPTH) return undefined;
    if (value.length === 0) return [];
    const items: PartialValue[] = [];
    for (const item of value) {
      const retained = projectValue(item, node, listDepth + 1);
      if (retained !== undefined) items.push(retained);
    }
    return items;
  }
  if (typeof value === 'object') return projectObject(value, node.selectProjection?.(value) ?? node);
  if (node.leaf === null || node.leaf === 'value' || node.leaf === 'keys' || typeof value !== 'string')
    return undefined;
  return TEXT_FILTERS[node.leaf](value);
}

function projectObject(value: PartialObject, node: Projection): PartialObject | undefined {
  if (node.leaf !== 'keys' && node.children.size === 0) return undefined;
  const anyKey = node.children.get(ANY_KEY);
  const retained: PartialObject = {};
  for (const key in value) {
    if (key === '__proto__') continue;
    const child = node.children.get(key) ?? anyKey;
    const item = child ? projectValue(value[key] ?? null, child, 0) : node.leaf === 'keys' ? null : undefined;
    const isLabel = typeof item === 'string' && child === anyKey && child?.leaf === 'value';
    if (item !== undefined) retained[key] = isLabel ? maskLabel(key, item) : item;
  }
  return maskSecretFlag(retained);
}

/** In a list of `name` and `value` pairs, the name is the value's position. */
export function maskSecretFlag(retained: PartialObject): PartialObject {
  const { name, value } = retained;
  return typeof value === 'string' && value !== '' && name !== undefined
    ? { ...retained, value: maskFlagValue(name, value) }
    : retained;
}

function isPublicText(value: Unknown): boolean {
  return maskKnownSecrets(String(value)) === String(value);
}

function isSet(value: PartialValue): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isPartialObject(value) ? Object.keys(value).length > 0 : value !== '' && value !== false;
}
