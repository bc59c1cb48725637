import { getChildProjection, type Projection } from '../allowlist/projection.ts';
import type { Json } from '../model/json.ts';
import {
  containsUnknown,
  isPartialObject,
  type PartialObject,
  type PartialValue,
  UNKNOWN,
  Unknown,
} from '../model/partial.ts';
import { asArray, asObject, isObject } from '../model/values.ts';
import { retainAttributes } from './state/retention.ts';
import type { SecretIndex } from './state/secrets.ts';
import type { PlannedInstance } from './state/snapshot.ts';

/**
 * What the source would set, according to a plan. It fills in what the source itself, if there is any, leaves unknown.
 */
export function applyPlannedValues(
  code: PartialObject | null,
  planned: PlannedInstance,
  projection: Projection,
  secrets: SecretIndex,
): PartialObject {
  const retained = retainAttributes(planned, projection, secrets);
  const after = overlayUnknowns(retained, planned.unknown, projection);
  if (!isPartialObject(after)) return code ?? {};
  if (code) return fillUnknowns(code, after) as PartialObject;

  const { configured } = planned;
  // A plan's list of arguments leaves out `dynamic` blocks.
  const isBlock = (value: PartialValue): boolean => Array.isArray(value) && value.some(isPartialObject);
  const configuredEntries = Object.entries(after).filter(([name, value]) =>
    configured ? configured.has(name) || isBlock(value) : value !== UNKNOWN,
  );
  const redactedNames = [...(configured ?? [])].filter(
    (name) => projection.children.has(name) && !Object.hasOwn(after, name),
  );
  return Object.fromEntries([...configuredEntries, ...redactedNames.map((name) => [name, UNKNOWN])]);
}

/** A plan leaves unknown values out, and marks their paths in a parallel structure. */
function overlayUnknowns(value: Json | undefined, unknown: Json | undefined, node: Projection): PartialValue {
  if (unknown === true) return UNKNOWN;
  if (Array.isArray(value)) return value.map((item, index) => overlayUnknowns(item, asArray(unknown)[index], node));
  if (!isObject(value)) return value ?? null;
  const marks = asObject(unknown);
  const added = Object.keys(marks).filter(
    (name) => marks[name] === true && (getChildProjection(node, name) || node.leaf === 'keys'),
  );
  const names = new Set([...Object.keys(value), ...added]);
  return Object.fromEntries(
    [...names].map((name) => {
      const child = getChildProjection(node, name);
      return [name, child ? overlayUnknowns(value[name], marks[name], child) : null];
    }),
  );
}

function fillUnknowns(value: PartialValue, planned: PartialValue | undefined): PartialValue {
  if (planned === undefined || planned instanceof Unknown || !containsUnknown(value)) return value;
  if (isPartialObject(value) && isPartialObject(planned)) {
    return Object.fromEntries(
      Object.entries(value).map(([name, member]) => [
        name,
        fillUnknowns(member, Object.hasOwn(planned, name) ? planned[name] : undefined),
      ]),
    );
  }
  // The elements of a set are in another order in the plan, so only single blocks are paired.
  if (Array.isArray(value) && Array.isArray(planned) && value.length === 1 && planned.length === 1)
    return [fillUnknowns(value[0] ?? null, planned[0])];
  return planned;
}
