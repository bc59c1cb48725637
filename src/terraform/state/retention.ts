import { applyProjection, getChildProjection, type Projection } from '../../allowlist/projection.ts';
import type { TerraformAllowlist } from '../../allowlist/terraform.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import { getCloudForType } from '../../model/provider.ts';
import { asObject, isObject } from '../../model/values.ts';
import { collectJsonStrings, type SecretIndex } from './secrets.ts';
import type { AttributePath, RecordedInstance } from './snapshot.ts';

/** Adds the sensitive values in retained fields, since those are the ones that providers copy into others. */
export function collectStateSecrets(
  instances: Iterable<RecordedInstance>,
  allowlist: TerraformAllowlist,
  secrets: SecretIndex,
): void {
  for (const instance of instances) {
    if (instance.sensitive.length === 0 || getCloudForType(instance.type) === null) continue;
    const projection = allowlist.getProjection(instance.type);
    for (const path of instance.sensitive) {
      const node = getProjectionNode(projection, path);
      const value = getValueAtPath(instance.attributes, path);
      if (!node || value === undefined || isExempt(path, node)) continue;
      for (const text of collectJsonStrings(applyProjection(value, node))) secrets.add(text);
    }
  }
}

/** An instance's listed fields, less those that hold a sensitive value or a copy of one. */
export function retainAttributes(instance: RecordedInstance, projection: Projection, secrets: SecretIndex): JsonObject {
  const retained = asObject(applyProjection(instance.attributes, projection));
  for (const path of instance.sensitive) {
    const node = getProjectionNode(projection, path);
    if (!node || isExempt(path, node)) continue;
    const value = getValueAtPath(retained, path);
    if (value !== undefined && containsValues(value, node)) redactPath(retained, path);
  }
  if (!secrets.isEmpty) redactSecretCopies(retained, secrets);
  return retained;
}

/** The provider marks these whatever they hold, and the allowlist defines which part of them is safe. */
function isExempt([name]: AttributePath, { leaf }: Projection): boolean {
  return leaf !== null && leaf !== 'value' && String(name).startsWith('sensitive_');
}

/** The keys of a map and the presence of a field disclose no value. */
function containsValues(value: Json, node: Projection): boolean {
  if (value === null || value === '' || node.leaf === 'present') return false;
  if (Array.isArray(value)) return value.some((item) => containsValues(item, node));
  if (!isObject(value)) return true;
  return Object.entries(value).some(([key, item]) => containsValues(item, getChildProjection(node, key) ?? node));
}

function getProjectionNode(projection: Projection, path: AttributePath): Projection | undefined {
  let node: Projection | undefined = projection;
  for (const step of path) if (node && typeof step === 'string') node = getChildProjection(node, step);
  return node;
}

function getValueAtPath(value: Json | undefined, path: AttributePath): Json | undefined {
  let currentValue = value;
  for (const step of path) {
    if (Array.isArray(currentValue)) currentValue = currentValue[Number(step)];
    else currentValue = isObject(currentValue) && Object.hasOwn(currentValue, step) ? currentValue[step] : undefined;
  }
  return currentValue;
}

/**
 * Removes the whole map, list or block that holds a value. With only the value gone, the rest would read as the
 * complete collection and differ from the live one.
 */
function redactPath(retained: JsonObject, path: AttributePath): void {
  const names = path.filter((step) => typeof step === 'string');
  if (names.length === 0) for (const name of Object.keys(retained)) delete retained[name];
  else removePath(retained, names.length > 1 && typeof path.at(-1) === 'string' ? names.slice(0, -1) : names);
}

function removePath(value: Json | undefined, names: string[]): void {
  const [name = '', ...rest] = names;
  if (Array.isArray(value)) for (const item of value) removePath(item, names);
  else if (isObject(value) && rest.length > 0) removePath(value[name], rest);
  else if (isObject(value)) delete value[name];
}

function redactSecretCopies(retained: JsonObject, secrets: SecretIndex): void {
  const secretPaths: AttributePath[] = [];
  const visitValue = (value: Json, path: AttributePath): void => {
    if (typeof value === 'string' && secrets.hasMatch(value)) secretPaths.push(path);
    else if (Array.isArray(value)) for (const [index, item] of value.entries()) visitValue(item, [...path, index]);
    else if (isObject(value)) {
      for (const [key, item] of Object.entries(value)) {
        // The keys of a map are data, where those of the resource and its blocks are the provider's names.
        if (typeof path.at(-1) === 'string' && secrets.hasMatch(key)) secretPaths.push([...path, key]);
        else visitValue(item, [...path, key]);
      }
    }
  };
  visitValue(retained, []);
  for (const path of secretPaths) redactPath(retained, path);
}
