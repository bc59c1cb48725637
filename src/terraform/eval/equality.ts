import { compareNumbers, formatNumeric, isNumeric, toDouble } from './number.ts';
import {
  compareCodePoints,
  type HclValue,
  isWhollyKnown,
  MappingValue,
  SequenceValue,
  UnknownValue,
  unmarkValue,
} from './value.ts';

/** Terraform's `==`, or null when the result is unknown. */
export function testValueEquality(left: HclValue, right: HclValue): boolean | null {
  const [a, b] = [unmarkValue(left), unmarkValue(right)];
  if (a instanceof UnknownValue) return canUnknownEqual(a, b) ? null : false;
  if (b instanceof UnknownValue) return canUnknownEqual(b, a) ? null : false;
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b) === 0;

  let pairs: [HclValue, HclValue | undefined][];
  if (a instanceof SequenceValue && b instanceof SequenceValue) {
    if (a.items.length !== b.items.length) return false;
    pairs = a.items.map((item, index) => [item, b.items[index]]);
  } else if (a instanceof MappingValue && b instanceof MappingValue) {
    if (a.members.size !== b.members.size) return false;
    pairs = [...a.members].map(([key, member]) => [member, b.members.get(key)]);
  } else {
    return a === b;
  }
  if (a.kind !== null && b.kind !== null && a.kind !== b.kind) return false;
  // An empty list and a null have a type, which takes part in the comparison and which we do not track.
  const typed = a.kind === 'tuple' || a.kind === 'object';
  let isCertain = a.kind !== null && b.kind !== null && (a === b || (!a.hasNull && (typed || pairs.length > 0)));
  for (const [leftMember, rightMember] of pairs) {
    const isEqual = rightMember === undefined ? false : testValueEquality(leftMember, rightMember);
    if (isEqual === false) return false;
    isCertain &&= isEqual === true;
  }
  return isCertain ? true : null;
}

function canUnknownEqual({ notNull, fragments }: UnknownValue, other: HclValue): boolean {
  if (other === null) return !notNull;
  if (fragments.length === 0 || other instanceof UnknownValue) return true;
  return typeof other === 'string' && other.startsWith(fragments[0] ?? '') && other.endsWith(fragments.at(-1) ?? '');
}

/** Text that is the same for equal known values of one type, and that orders a set of collections as Terraform does. */
export function getValueKey(value: HclValue): string {
  const unmarked = unmarkValue(value);
  if (unmarked === null) return '~';
  if (typeof unmarked === 'string') return JSON.stringify(unmarked);
  if (typeof unmarked === 'boolean') return unmarked ? 'T' : 'F';
  if (isNumeric(unmarked)) return formatNumeric(unmarked) ?? String(toDouble(unmarked));
  if (unmarked instanceof SequenceValue) {
    const items = unmarked.items.map((item) => `${getValueKey(item)};`).join('');
    return unmarked.kind === 'tuple' ? `<${items}>` : `[${items}]`;
  }
  if (unmarked instanceof UnknownValue) return '?';
  if (unmarked.kind === 'object')
    return `<${unmarked.entries.map(([, member]) => `${getValueKey(member)};`).join('')}>`;
  return `{${unmarked.entries.map(([key, member]) => `${JSON.stringify(key)}:${getValueKey(member)};`).join('')}}`;
}

export function deduplicateValues(items: readonly HclValue[]): HclValue[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    const identity = getValueKey(item);
    const isNew = !seen.has(identity);
    seen.add(identity);
    return isNew;
  });
}

/** A set of items of one type. Null when an unknown item leaves its size or its order open. */
export function createSet(items: readonly HclValue[], sample: HclValue = null): SequenceValue | null {
  if (items.length > 1 && !items.every(isWhollyKnown)) return null;
  const keyed = deduplicateValues(items).map((item) => ({
    item,
    value: unmarkValue(item),
    identity: getValueKey(item),
  }));
  keyed.sort((a, b) => {
    if (typeof a.value === 'string' && typeof b.value === 'string') return compareCodePoints(a.value, b.value);
    if (isNumeric(a.value) && isNumeric(b.value)) return compareNumbers(a.value, b.value);
    return compareCodePoints(a.identity, b.identity);
  });
  return new SequenceValue(
    'set',
    keyed.map(({ item }) => item),
    sample,
  );
}
