import type { Projection } from '../../../allowlist/projection.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { isObject } from '../../../model/values.ts';

/** Keys that old exports and `gcloud storage` have under another word altogether. */
const KEY_ALIASES = new Map([
  ['tag', 'item'],
  ['externalip', 'natip'],
  ['defaultstorageclass', 'storageclass'],
]);

const MAX_LIST_DEPTH = 8;

/**
 * Returns a function that renames keys to the form in which `projection` lists them. Exports use snake case, and
 * old ones give Compute Engine's lists singular names. The keys of maps, such as labels, are left alone.
 */
export function createKeyNormalizer(singularLists: boolean): (value: JsonObject, projection: Projection) => JsonObject {
  const indexes = new Map<Projection, Map<string, string>>();

  function findAllowlistKey(key: string, value: Json, node: Projection): string | undefined {
    const index = indexes.getOrInsertComputed(node, () => {
      const names = [...node.children.keys()];
      const singulars = singularLists
        ? names.map((name) => [`${toSingular(normalizeKey(name))}[]`, name] as const)
        : [];
      return new Map([...singulars, ...names.map((name) => [normalizeKey(name), name] as const)]);
    });
    const normalizedKey = KEY_ALIASES.get(normalizeKey(key)) ?? normalizeKey(key);
    return index.get(normalizedKey) ?? (Array.isArray(value) ? index.get(`${normalizedKey}[]`) : undefined);
  }

  function normalizeValue(value: Json, node: Projection, depth: number): Json {
    if (node.children.size === 0) return value;
    if (Array.isArray(value))
      return depth < MAX_LIST_DEPTH ? value.map((item) => normalizeValue(item, node, depth + 1)) : value;
    return isObject(value) ? normalizeObject(value, node) : value;
  }

  function normalizeObject(object: JsonObject, node: Projection): JsonObject {
    if (node.children.has('*') || node.leaf !== null) return object;
    const renamed: JsonObject = {};
    for (const [key, value] of Object.entries(object)) {
      const name = node.children.has(key) ? key : findAllowlistKey(key, value, node);
      const child = name === undefined ? undefined : node.children.get(name);
      if (name && child && (name === key || !Object.hasOwn(object, name)))
        renamed[name] = normalizeValue(value, child, 0);
    }
    return renamed;
  }
  return normalizeObject;
}

function normalizeKey(key: string): string {
  return key.toLowerCase().replaceAll('_', '');
}

function toSingular(word: string): string {
  return word.replace(/ies$/, 'y').replace(/(?<=ss)es$|(?<!s)s$/, '');
}
