import type { Json } from '../model/json.ts';
import { compareText, flattenJson, isEmpty, isObject } from '../model/values.ts';

/** Converts a value to the canonical form in which it is compared and reported. It is never given an unset value. */
export type Normalizer = (value: Json) => Json;

/** Terraform writes an unset value as null, `""`, `[]` or `{}`, and APIs leave it out. */
export function isUnset(value: Json | undefined): boolean {
  if (value === undefined || value === null || value === '') return true;
  if (typeof value !== 'object') return false;
  return Array.isArray(value) ? value.length === 0 : isEmpty(value);
}

/** As in Terraform, `1` equals `"1"`, and strings are compared in Unicode's composed form. */
function toComparableText(value: Json): string {
  return String(value).normalize();
}

/** Text that is the same for equal values. Keys are sorted. */
export function computeValueFingerprint(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(computeValueFingerprint).join(',')}]`;
  if (!isObject(value)) return value === null ? 'null' : JSON.stringify(toComparableText(value));
  const keys = Object.keys(value).sort(compareText);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${computeValueFingerprint(value[key] ?? null)}`).join(',')}}`;
}

/** Whether two values have the same fingerprint, without building it. */
export function isSameValue(a: Json, b: Json): boolean {
  if (a === b) return true;
  if (a === null || b === null) return false;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => isSameValue(item, b[index] ?? null));
  }
  if (!isObject(a) || !isObject(b))
    return typeof a !== 'object' && typeof b !== 'object' && toComparableText(a) === toComparableText(b);
  let keyCount = 0;
  for (const key in a) {
    if (!Object.hasOwn(b, key) || !isSameValue(a[key] ?? null, b[key] ?? null)) return false;
    keyCount += 1;
  }
  return keyCount === Object.keys(b).length;
}

export const caseInsensitive: Normalizer = (value) => (typeof value === 'string' ? value.toLowerCase() : value);

/** APIs send 64-bit integers as strings. */
export const normalizeNumber: Normalizer = (value) =>
  typeof value === 'string' && value.trim() !== '' && Number.isFinite(Number(value)) ? Number(value) : value;

/** A list whose order matters. */
export function createListNormalizer(item: Normalizer = (value) => value): (value: Json) => Json[] {
  return (value) =>
    flattenJson(value)
      .filter((element) => !isUnset(element))
      .map((element) => item(element));
}

/** A list whose order and repeats do not matter. */
export function createSetNormalizer(item?: Normalizer): (value: Json) => Json[] {
  const normalizeList = createListNormalizer(item);
  return (value) => {
    const items = normalizeList(value);
    if (items.length < 2) return items;
    const uniqueItems = new Map(items.map((element) => [computeValueFingerprint(element), element]));
    return [...uniqueItems].sort(([a], [b]) => compareText(a, b)).map(([, element]) => element);
  };
}
