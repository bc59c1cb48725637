import { isNumeric } from './number.ts';
import {
  getCollectionMembers,
  type HclValue,
  isCollection,
  LazyObject,
  MarkedValue,
  mapMembers,
  NULL_TEXT,
  PUBLIC,
  SECRET,
  SENSITIVE,
  type Secrecy,
  UnknownValue,
  type UnmarkedValue,
  unmarkValue,
  type ValueMarks,
  type ValueOrigin,
} from './value.ts';

/** Each of a thousand instances that reads a list made from a thousand resources would otherwise cite them all. */
const MAX_ORIGINS = 100;

export const NO_MARKS: ValueMarks = { secrecy: PUBLIC, origins: [] };

export function getMarks(value: HclValue): ValueMarks {
  return value instanceof MarkedValue && value !== NULL_TEXT ? value : NO_MARKS;
}

export function joinMarks(a: ValueMarks, b: ValueMarks): ValueMarks {
  if (a === NO_MARKS || a === b) return b;
  if (b === NO_MARKS) return a;
  return { secrecy: Math.max(a.secrecy, b.secrecy) as Secrecy, origins: joinOrigins(a.origins, b.origins) };
}

function joinOrigins(a: readonly ValueOrigin[], b: readonly ValueOrigin[]): readonly ValueOrigin[] {
  if (a.length === 0) return b;
  if (b.length === 0 || a === b || a.length >= MAX_ORIGINS) return a;
  return [...new Set([...a, ...b])].slice(0, MAX_ORIGINS);
}

export function markValue(value: HclValue, marks: ValueMarks): HclValue {
  if (marks.secrecy === PUBLIC && marks.origins.length === 0) return value;
  const { secrecy, origins } = joinMarks(getMarks(value), marks);
  return new MarkedValue(unmarkValue(value), secrecy, origins);
}

/** What a value passes on when it only chooses between others, as a condition or a key does. */
export function getSecrecyMarks(value: HclValue): ValueMarks {
  return value instanceof MarkedValue && value.secrecy !== PUBLIC ? { secrecy: value.secrecy, origins: [] } : NO_MARKS;
}

/** The marks of a property of a value, such as a comparison or a length, which does not hold its content. */
export function toMetadataMarks(marks: ValueMarks): ValueMarks {
  return marks.secrecy === SECRET ? { secrecy: SENSITIVE, origins: marks.origins } : marks;
}

export function getDeepMarks(value: HclValue): ValueMarks {
  const unmarked = unmarkValue(value);
  let marks = getMarks(value);
  if (unmarked instanceof LazyObject && unmarked.origin)
    return joinMarks(marks, { secrecy: PUBLIC, origins: [unmarked.origin] });
  if (isCollection(unmarked) && unmarked.hasMarks)
    for (const member of getCollectionMembers(unmarked)) marks = joinMarks(marks, getDeepMarks(member));
  return marks;
}

export function unmarkDeep(value: HclValue): UnmarkedValue {
  const unmarked = unmarkValue(value);
  return isCollection(unmarked) && unmarked.hasMarks ? mapMembers(unmarked, unmarkDeep) : unmarked;
}

export function markSecrecy(value: HclValue, secrecy: Secrecy): HclValue {
  return markValue(value, { secrecy, origins: [] });
}

/** Marks the value of a sensitive variable. `onString` receives each of its strings. */
export function markSensitiveValue(value: HclValue, onString: (text: string) => void): HclValue {
  const markSecret = (member: HclValue): HclValue => {
    const unmarked = unmarkValue(member);
    if (isCollection(unmarked)) return markValue(mapMembers(unmarked, markSecret), getMarks(member));
    if (typeof unmarked === 'string') onString(unmarked);
    const hasContent = typeof unmarked === 'string' || isNumeric(unmarked) || unmarked instanceof UnknownValue;
    return hasContent ? markSecrecy(member, SECRET) : member;
  };
  return markSecrecy(markSecret(value), SENSITIVE);
}

/** Lists the members of a module's outputs, for an operation that needs them all. */
export function forceValue(value: HclValue): HclValue {
  const unmarked = unmarkValue(value);
  return unmarked instanceof LazyObject && unmarked.getAllMembers
    ? markValue(unmarked.getAllMembers(), getMarks(value))
    : value;
}
