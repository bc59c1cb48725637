import { isUnset, type Normalizer } from '../../../drift/normalizers.ts';
import type { Json } from '../../../model/json.ts';
import { getLastSegment } from '../allowlist/names.ts';
import { toRelativeResourcePath } from './template.ts';

/** A rule that changes text and leaves other values alone. */
export function createStringNormalizer(transform: (text: string) => Json): Normalizer {
  return (value) => (typeof value === 'string' ? transform(value) : value);
}

/** Terraform says `e2-medium` where the API gives the machine type's full URL. */
export const toShortName = createStringNormalizer(getLastSegment);

export const toResourcePath = createStringNormalizer((link) =>
  toRelativeResourcePath(link).replace(/\/cryptoKeyVersions\/\d+$/, ''),
);

export const normalizeToUpperCase = createStringNormalizer((text) => text.toUpperCase());

/** For filters and expressions, which heredocs indent and end with a newline. */
export const normalizeWhitespace = createStringNormalizer((text) => text.replace(/\s+/g, ' ').trim());

/** Maps the listed aliases, and leaves the rest as they are. A value mapped to null counts as unset. */
export function mapAliases(aliases: Record<string, Json>): Normalizer {
  const aliasMap = new Map(Object.entries(aliases));
  return (value) => {
    const text = String(value);
    return aliasMap.has(text) ? (aliasMap.get(text) ?? null) : value;
  };
}

/** An enum's zero value, such as `SSL_MODE_UNSPECIFIED`, means that it is not set. */
export const dropUnspecifiedEnum = createStringNormalizer((text) => (text.endsWith('UNSPECIFIED') ? null : text));

const SECONDS_PER_UNIT: Record<string, number> = { h: 3600, m: 60, s: 1 };

/** `600`, `600s`, `600.000s` and `10m` are all `600s`. */
export const normalizeDuration: Normalizer = (value) => {
  const text = String(value);
  if (/^\d+$/.test(text)) return `${Number(text)}s`;
  if (!/^(?:\d+(?:\.\d+)?[hms])+$/.test(text)) return value;
  const terms = [...text.matchAll(/([\d.]+)([hms])/g)];
  return `${terms.reduce((sum, [, amount, unit = 's']) => sum + Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1), 0)}s`;
};

/** `1000m` is `1`. */
export const normalizeCpuQuantity: Normalizer = (value) => {
  const [, amount, milli] = /^(\d*\.?\d+)(m)?$/.exec(String(value)) ?? [];
  return amount === undefined ? value : String(Number(amount) / (milli ? 1000 : 1));
};

const BYTE_UNITS: [string, number][] = [
  ['Ti', 2 ** 40],
  ['T', 1e12],
  ['Gi', 2 ** 30],
  ['G', 1e9],
  ['Mi', 2 ** 20],
  ['M', 1e6],
  ['Ki', 2 ** 10],
  ['k', 1e3],
];

/** A Kubernetes quantity in the largest unit that divides it: `1024Mi` is `1Gi`. */
export const normalizeByteQuantity: Normalizer = (value) => {
  const [, amount, unit] = /^(\d*\.?\d+)([kKMGT]i?)?$/.exec(String(value)) ?? [];
  const factor = unit === undefined ? 1 : BYTE_UNITS.find(([name]) => name === unit)?.[1];
  if (amount === undefined || factor === undefined) return value;
  const total = Math.round(Number(amount) * factor);
  const [name, size] = BYTE_UNITS.find(([, each]) => total % each === 0) ?? ['', 1];
  return `${total / size}${name}`;
};

/** `10.0.0.1/32` is `10.0.0.1`. */
export const normalizeCidr = createStringNormalizer((range) => range.toLowerCase().replace(/^([\d.]+)\/32$/, '$1'));

/** `80-80` is `80`. */
export const normalizePortRange: Normalizer = (value) => String(value).replace(/^(\d+)-\1$/, '$1');

/** A service account's email, given as that or as the account's resource name. */
export const normalizeAccountEmail = createStringNormalizer((account) => getLastSegment(account).toLowerCase());

/** Applies a rule to a value, or to each block's value when a path passes through several blocks. */
export function applyPerBlock(normalizeValue: Normalizer = (value) => value): Normalizer {
  const normalizeRecursively: Normalizer = (value) => {
    if (!Array.isArray(value)) return isUnset(value) ? null : normalizeValue(value);
    const values = value.map(normalizeRecursively);
    return values.every(isUnset) ? null : values;
  };
  return normalizeRecursively;
}

/**
 * Whether two references name one resource. Either may be an unqualified name, a partial path or a short form such as
 * `project/region/name`, and a project's number may stand for its id.
 */
export function isSameResourceReference(a: Json, b: Json): boolean {
  if (typeof a !== 'string' || typeof b !== 'string') return a === b;
  return hasSameSuffix(a, b) || hasSameSuffix(a, expandShortPath(b, a)) || hasSameSuffix(expandShortPath(a, b), b);
}

/** Puts a short form's parts at the positions that they have in a full path. */
function expandShortPath(shortPath: string, fullPath: string): string {
  const parts = shortPath.split('/');
  // In Compute's paths `global` stands alone, where a region or a zone follows a word.
  const slotPattern = /(?<=^|\/)(?!global\/)(\w+)\/[^/]+/g;
  const slotCount = fullPath.startsWith('projects/') ? [...fullPath.matchAll(slotPattern)].length : 0;
  if (parts.length > slotCount) return shortPath;
  let partIndex = parts.length - slotCount;
  return fullPath.replace(slotPattern, (pair, collection: string) => {
    const part = parts[partIndex++];
    return part === undefined ? pair : `${collection}/${part}`;
  });
}

function hasSameSuffix(a: string, b: string): boolean {
  const [left, right] = [a.split('/').reverse(), b.split('/').reverse()];
  return left.every((segment, index) => {
    const other = right[index];
    if (other === undefined || other === segment) return true;
    return left[index + 1] === 'projects' && /^(?:\d+|-)$/.test(segment) !== /^(?:\d+|-)$/.test(other);
  });
}

/** `1.29` asks for any `1.29.x`, and `latest` for whatever is newest. */
export function matchesVersionPrefix(declared: Json, live: Json): boolean {
  const [requested, running] = [String(declared).replace(/\.$/, ''), String(live)];
  return (
    requested === 'latest' ||
    requested === '-' ||
    running.startsWith(`${requested}.`) ||
    running.startsWith(`${requested}-`)
  );
}

export function isNewerVersion(live: Json, declared: Json): boolean {
  const parseVersionNumbers = (version: Json): number[] => (String(version).match(/\d+/g) ?? []).map(Number);
  const [running, requested] = [parseVersionNumbers(live), parseVersionNumbers(declared)];
  const mismatchIndex = requested.findIndex((number, index) => number !== running[index]);
  return mismatchIndex >= 0 && (running[mismatchIndex] ?? 0) > (requested[mismatchIndex] ?? 0);
}
