import type { Json, JsonObject } from '../../model/json.ts';

type FlatmapEntry = [path: string, value: string];

/** Deeper than any provider nests its blocks. */
const MAX_DEPTH = 32;

/**
 * Rebuilds the attributes that Terraform 0.11 stored as flat strings, in which `x.#` is the size of a list and `x.%`
 * of a map. The format has no types, so numbers stay text.
 */
export function expandFlatmap(flat: JsonObject): JsonObject {
  return expandObject(
    Object.entries(flat).filter((entry): entry is FlatmapEntry => typeof entry[1] === 'string'),
    0,
  );
}

function expandObject(entries: FlatmapEntry[], depth: number): JsonObject {
  const groups = Map.groupBy(entries, ([path]) => path.split('.', 1)[0] ?? '');
  return Object.fromEntries([...groups].map(([name, group]) => [name, expandValue(name, group, depth)]));
}

function expandValue(name: string, group: FlatmapEntry[], depth: number): Json {
  const nestedEntries = group
    .filter(([path]) => path !== name)
    .map(([path, value]): FlatmapEntry => [path.slice(name.length + 1), value]);
  if (nestedEntries.length === 0) {
    const value = group[0]?.[1] ?? null;
    return value === 'true' ? true : value === 'false' ? false : value;
  }
  if (depth >= MAX_DEPTH) return null;
  const items = nestedEntries.filter(([path]) => path !== '#' && path !== '%');
  // The keys of a map may hold dots. The oldest providers gave maps a `#` as well.
  if (nestedEntries.some(([path]) => path === '%')) return Object.fromEntries(items);
  if (items.length === nestedEntries.length) return expandObject(items, depth + 1);
  if (!items.every(([path]) => /^~?-?\d+(?:\.|$)/.test(path))) return Object.fromEntries(items);
  // Whole-number keys enumerate in ascending order. The elements of a set are under their hashes.
  return Object.values(expandObject(items, depth + 1));
}
