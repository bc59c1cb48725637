import type { Json, JsonObject } from './json.ts';

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asArray(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/** A value as a flat list. `Array.prototype.flat` is several times slower, and this runs for every compared field. */
export function flattenJson(value: Json | undefined, output: Json[] = []): Json[] {
  if (Array.isArray(value)) for (let index = 0; index < value.length; index++) flattenJson(value[index], output);
  else if (value !== undefined) output.push(value);
  return output;
}

/** A non-empty string, or null: providers and Terraform both write "unset" as an empty string. */
export function asText(value: unknown): string | null {
  return typeof value === 'string' && value !== '' ? value : null;
}

/** Orders by code unit, so that output does not depend on the machine's locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function sortUniqueStrings(values: Iterable<string>): string[] {
  return [...new Set(values)].sort();
}

/** Whether an object has no keys, without listing them. */
export function isEmpty(object: object): boolean {
  for (const _ in object) return false;
  return true;
}

/** Caches the result for each argument. */
export function memoize<Key, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new Map<Key, Result>();
  return (key) => results.getOrInsertComputed(key, compute);
}

/** Finds the last item with a key, through an index that is built at the first search. Null is not a key. */
export function createLookup<Item>(
  items: Item[],
  getKey: (item: Item) => string | null,
): (key: string) => Item | undefined {
  let index: Map<string | null, Item> | undefined;
  return (key) => {
    if (!index) {
      index = new Map();
      for (const item of items) index.set(getKey(item), item);
    }
    return index.get(key);
  };
}
