import { createSet } from './equality.ts';
import { EvaluationFailure, throwEvaluationFailure } from './limits.ts';
import { forceValue, getDeepMarks, getMarks, markValue } from './marks.ts';
import { formatNumeric, isNumeric, type Numeric, parseNumeric } from './number.ts';
import {
  createObject,
  createTuple,
  getCollectionMembers,
  type HclValue,
  isCollection,
  LazyObject,
  MappingValue,
  NULL_TEXT,
  SequenceValue,
  UNKNOWN_NOT_NULL,
  UnknownValue,
  type UnmarkedValue,
  unmarkValue,
} from './value.ts';

export interface AttributeType {
  type: TypeConstraint;
  optional: boolean;
  fallback: HclValue;
}

export type TypeConstraint =
  | 'any'
  | 'string'
  | 'number'
  | 'bool'
  | { kind: 'list' | 'set' | 'map'; element: TypeConstraint }
  | { kind: 'tuple'; elements: TypeConstraint[] }
  | { kind: 'object'; attributes: Map<string, AttributeType> };

/** Thrown where the result for a known value might differ from Terraform's. The operation's result is then unknown. */
export const UNKNOWN_RESULT = Symbol('untold');

export function throwUnknownResult(): never {
  throw UNKNOWN_RESULT;
}

export function toHclString(value: UnmarkedValue): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return String(value);
  return isNumeric(value) ? (formatNumeric(value) ?? throwUnknownResult()) : throwTypeMismatch('a string', value);
}

export function toHclNumber(value: UnmarkedValue): Numeric {
  if (isNumeric(value)) return value;
  if (typeof value === 'string' && /^[+-]?(?:inf|[\d.]+p[+-]?\d+)$/i.test(value)) throwUnknownResult();
  return (typeof value === 'string' ? parseNumeric(value) : null) ?? throwTypeMismatch('a number', value);
}

export function toHclBool(value: UnmarkedValue): boolean {
  if (typeof value === 'boolean') return value;
  if (value === 'true' || value === '1') return true;
  return value === 'false' || value === '0' ? false : throwTypeMismatch('a bool', value);
}

export function throwTypeMismatch(expected: string, value: UnmarkedValue): never {
  return throwEvaluationFailure(`${expected} is needed, and ${describeType(value)} was given`);
}

function describeType(value: UnmarkedValue): string {
  if (value === null) return 'null';
  if (value instanceof SequenceValue) return `a ${value.kind ?? 'list'}`;
  if (value instanceof MappingValue) return value.kind === 'map' ? 'a map' : 'an object';
  if (typeof value === 'string') return 'a string';
  return typeof value === 'boolean' ? 'a bool' : 'a number';
}

/** Converts a value as a variable's type does, filling in the defaults of optional attributes. */
export function convertValue(input: HclValue, type: TypeConstraint): HclValue {
  if (type === 'any') return input;
  const value = typeof type === 'object' && type.kind === 'map' ? forceValue(input) : input;
  const unmarked = unmarkValue(value);
  if (unmarked === null) return type === 'string' && value === null ? NULL_TEXT : value;
  try {
    const result = convertUnmarked(unmarked, type);
    return result === unmarked ? value : markValue(result, getMarks(value));
  } catch (error) {
    if (error !== UNKNOWN_RESULT) throw error;
    return markValue(UNKNOWN_NOT_NULL, getDeepMarks(value));
  }
}

function convertUnmarked(value: NonNullable<UnmarkedValue>, type: Exclude<TypeConstraint, 'any'>): HclValue {
  if (
    typeof type === 'object' &&
    type.kind === 'object' &&
    (value instanceof MappingValue || value instanceof LazyObject)
  ) {
    return convertObject(value, type.attributes);
  }
  if (value instanceof UnknownValue) {
    if (type === 'string') return value.fragments.length > 0 ? value : new UnknownValue(value.notNull, ['', '']);
    return value.fragments.length === 0 ? value : new UnknownValue(value.notNull);
  }
  if (type === 'string') return toHclString(value);
  if (type === 'number') return toHclNumber(value);
  if (type === 'bool') return toHclBool(value);
  if (type.kind === 'object') return throwTypeMismatch('an object', value);
  if (type.kind === 'tuple') {
    if (!(value instanceof SequenceValue) || value.items.length !== type.elements.length) {
      return throwTypeMismatch(`a tuple of ${type.elements.length}`, value);
    }
    return createTuple(type.elements.map((element, index) => convertValue(value.items[index] ?? null, element)));
  }
  if (!isCollection(value) || value instanceof MappingValue !== (type.kind === 'map'))
    return throwTypeMismatch(`a ${type.kind}`, value);
  const convertedMembers = getCollectionMembers(value).map((member) => convertValue(member, type.element));
  const members = containsAnyType(type.element) ? unifyValues(convertedMembers) : convertedMembers;
  const sample = members.length > 0 ? null : (createTypeSample(type.element) ?? value.sample);
  if (value instanceof MappingValue) return rebuildMapping(value, 'map', members, 0, sample);
  return type.kind === 'set'
    ? (createSet(members, sample) ?? throwUnknownResult())
    : new SequenceValue('list', members, sample);
}

function createTypeSample(type: TypeConstraint): HclValue {
  if (typeof type === 'string') return { any: null, string: '', number: 0, bool: false }[type];
  if (type.kind === 'tuple') return createTuple(type.elements.map(createTypeSample));
  if (type.kind === 'object')
    return createObject([...type.attributes].map(([name, member]) => [name, createTypeSample(member.type)]));
  const sample = createTypeSample(type.element);
  return type.kind === 'map' ? new MappingValue('map', new Map(), sample) : new SequenceValue(type.kind, [], sample);
}

function convertObject(value: MappingValue | LazyObject, attributes: Map<string, AttributeType>): HclValue {
  const input = value instanceof LazyObject ? unmarkValue(forceValue(value)) : value;
  return createObject(
    [...attributes].map(([name, { type, optional, fallback }]) => {
      const member = getMember(input, name);
      if (member === undefined && !optional) throwEvaluationFailure(`the attribute ${name} is required`);
      return [name, applyNullDefault(convertValue(member ?? null, type), fallback)];
    }),
  );
}

/** Each member of an unknown object is as unknown as the object. */
function getMember(value: UnmarkedValue, name: string): HclValue | undefined {
  if (value instanceof MappingValue) return value.members.get(name);
  return value instanceof LazyObject ? value.getMember(name) : value;
}

/** Replaces null with a default. */
export function applyNullDefault(value: HclValue, fallback: HclValue): HclValue {
  const unmarked = unmarkValue(value);
  if (unmarked === null) return markValue(fallback, getMarks(value));
  const couldBeNull = unmarked instanceof UnknownValue && !unmarked.notNull;
  return couldBeNull && unmarkValue(fallback) !== null ? markValue(UNKNOWN_NOT_NULL, getMarks(value)) : value;
}

function containsAnyType(type: TypeConstraint): boolean {
  if (typeof type === 'string') return type === 'any';
  if (type.kind === 'object') return [...type.attributes.values()].some((attribute) => containsAnyType(attribute.type));
  return type.kind === 'tuple' ? type.elements.some(containsAnyType) : containsAnyType(type.element);
}

function rebuildMapping(
  { members }: MappingValue,
  kind: MappingValue['kind'],
  values: readonly HclValue[],
  offset = 0,
  sample: HclValue = null,
): MappingValue {
  return new MappingValue(
    kind,
    new Map([...members.keys()].map((key, index) => [key, values[offset + index] ?? null])),
    sample,
  );
}

/**
 * Converts values to the one type that they can all take, as the results of a condition and the items of a list must.
 */
export function unifyValues(values: readonly HclValue[]): readonly HclValue[] {
  try {
    return unifyAll(values);
  } catch (error) {
    // Terraform lets some mismatches pass when a part has no type of its own.
    const untyped = values
      .map(unmarkValue)
      .some((value) => isCollection(value) && (value.hasNull || value.hasUnknown || value.kind === null));
    throw error instanceof EvaluationFailure && untyped ? UNKNOWN_RESULT : error;
  }
}

/** The members of some collections in one type, and after them a sample of that type if an empty one has any. */
export function unifyMembers(
  collections: readonly (SequenceValue | MappingValue)[],
  unifier = unifyValues,
): readonly HclValue[] {
  const samples = collections
    .filter((each) => each.sample !== null && getCollectionMembers(each).length === 0)
    .map(({ sample }) => sample);
  return unifier([...collections.flatMap(getCollectionMembers), ...samples]);
}

function unifyAll(values: readonly HclValue[]): readonly HclValue[] {
  const knownValues = values.map(unmarkValue).filter((value) => value !== null && !(value instanceof UnknownValue));
  if (knownValues.length === 0 || values.length === 1) return values;
  if (!knownValues.some(isCollection)) {
    const stringCount = values.filter(isText).length;
    if (stringCount > 0)
      return stringCount === values.length ? values : values.map((value) => convertValue(value, 'string'));
    return knownValues.every(isNumeric) || !knownValues.some(isNumeric) ? values : throwNoCommonType();
  }

  let unified: HclValue[];
  if (knownValues.every((value) => value instanceof SequenceValue)) unified = unifySequences(knownValues);
  else if (knownValues.every((value) => value instanceof MappingValue)) unified = unifyMappings(knownValues);
  else return throwNoCommonType();
  // A null or an unknown has a type of its own, which may turn a tuple into a list or an object into a map.
  const hasNullOrUnknown = knownValues.length < values.length;
  // Beside a null of no type at all, Terraform converts nothing.
  if (
    hasNullOrUnknown &&
    knownValues.length > 1 &&
    knownValues.some((value, index) => hasTypeChanged(value, unified[index]))
  )
    throwUnknownResult();
  let next = 0;
  return values.map((value) => {
    const unmarked = unmarkValue(value);
    if (!isCollection(unmarked)) return value;
    const result = unified[next++] ?? null;
    return markValue(
      hasNullOrUnknown && unmarked.kind !== 'list' && unmarked.kind !== 'map' ? eraseCollectionKind(result) : result,
      getMarks(value),
    );
  });
}

/** Whether a conversion has changed a number or a bool into a string. */
function hasTypeChanged(before: HclValue | undefined, after: HclValue | undefined): boolean {
  const [unmarkedBefore, unmarkedAfter] = [unmarkValue(before ?? null), unmarkValue(after ?? null)];
  if (!isCollection(unmarkedBefore) || !isCollection(unmarkedAfter))
    return typeof unmarkedBefore !== typeof unmarkedAfter;
  const members = getCollectionMembers(unmarkedAfter);
  return (
    unmarkedBefore !== unmarkedAfter &&
    getCollectionMembers(unmarkedBefore).some((member, index) => hasTypeChanged(member, members[index]))
  );
}

function isText(value: HclValue): boolean {
  const unmarked = unmarkValue(value);
  return (
    typeof unmarked === 'string' ||
    value === NULL_TEXT ||
    (unmarked instanceof UnknownValue && unmarked.fragments.length > 0)
  );
}

/** Represents a branch that failed, which unifies with any type. */
export const UNTYPED = new UnknownValue(false);

/** Whether an unknown could turn out to have no type in common with a value. */
export function canTypesConflict(value: UnmarkedValue, other: UnmarkedValue): boolean {
  return other instanceof UnknownValue && other !== UNTYPED && (isCollection(value) || other.fragments.length === 0);
}

function throwNoCommonType(): never {
  return throwEvaluationFailure('the values have no type in common');
}

export function eraseStructuralKind(value: HclValue): HclValue {
  const unmarked = unmarkValue(value);
  return isCollection(unmarked) && (unmarked.kind === 'tuple' || unmarked.kind === 'object')
    ? eraseCollectionKind(value)
    : value;
}

export function eraseCollectionKind(value: HclValue): HclValue {
  const unmarked = unmarkValue(value);
  if (!isCollection(unmarked) || unmarked.kind === 'set') return value;
  const untypedCollection =
    unmarked instanceof SequenceValue
      ? new SequenceValue(null, unmarked.items)
      : new MappingValue(null, unmarked.members);
  return markValue(untypedCollection, getMarks(value));
}

function unifySequences(collections: SequenceValue[]): HclValue[] {
  const length = collections[0]?.items.length ?? 0;
  const areKindsKnown = collections.every(({ kind }) => kind !== null);
  if (collections.every(({ kind, items }) => (kind ?? 'tuple') === 'tuple' && items.length === length)) {
    const columns = Array.from({ length }, (_, index) =>
      unifyAll(collections.map(({ items }) => items[index] ?? null)),
    );
    return collections.map(
      (_, row) =>
        new SequenceValue(
          areKindsKnown ? 'tuple' : null,
          columns.map((column) => column[row] ?? null),
        ),
    );
  }
  const items = unifyMembers(collections, unifyAll);
  const [anySet, anyList] = ['set', 'list'].map((expected) => collections.some(({ kind }) => kind === expected));
  const [isSetResult, mixed] = [anySet && !anyList, anySet && collections.some(({ kind }) => kind !== 'set')];
  let offset = 0;
  return collections.map((sequence) => {
    const sequenceItems = items.slice(offset, offset + sequence.items.length);
    offset += sequenceItems.length;
    // Where a set meets another kind, Terraform may convert strings to numbers instead.
    if (
      mixed &&
      sequence.kind === (anyList ? 'list' : 'set') &&
      sequenceItems.some((item, index) => hasTypeChanged(sequence.items[index], item))
    )
      throwUnknownResult();
    const sample = sequenceItems.length > 0 ? null : (items.at(-1) ?? null);
    return isSetResult
      ? (createSet(sequenceItems, sample) ?? markValue(UNKNOWN_NOT_NULL, getDeepMarks(sequence)))
      : new SequenceValue('list', sequenceItems, sample);
  });
}

function unifyMappings(collections: MappingValue[]): HclValue[] {
  const keys = [...(collections[0]?.members.keys() ?? [])];
  const areKindsKnown = collections.every(({ kind }) => kind !== null);
  const hasSameKeys = ({ kind, members }: MappingValue): boolean =>
    kind !== 'map' && members.size === keys.length && keys.every((key) => members.has(key));
  if (collections.every(hasSameKeys)) {
    const columns = keys.map((key) => unifyAll(collections.map(({ members }) => members.get(key) ?? null)));
    return collections.map(
      (_, row) =>
        new MappingValue(
          areKindsKnown ? 'object' : null,
          new Map(keys.map((key, index) => [key, columns[index]?.[row] ?? null])),
        ),
    );
  }
  const values = unifyMembers(collections, unifyAll);
  let offset = 0;
  return collections.map((mapping) => {
    offset += mapping.members.size;
    return rebuildMapping(
      mapping,
      'map',
      values,
      offset - mapping.members.size,
      mapping.members.size > 0 ? null : values.at(-1),
    );
  });
}
