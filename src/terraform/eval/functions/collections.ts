import { convertValue, type TypeConstraint, throwUnknownResult, unifyMembers, unifyValues } from '../convert.ts';
import { deduplicateValues, getValueKey, testValueEquality } from '../equality.ts';
import { BIG_ARITHMETIC_STEP_COST, throwEvaluationFailure } from '../limits.ts';
import { getMarks, getSecrecyMarks, joinMarks, markValue, NO_MARKS } from '../marks.ts';
import { applyArithmetic, compareNumbers, type Numeric } from '../number.ts';
import { splitGraphemes } from '../text.ts';
import {
  compareCodePoints,
  createList,
  createStringList,
  createTuple,
  getValueWeight,
  type HclValue,
  isWhollyKnown,
  LazyObject,
  MappingValue,
  NULL_TEXT,
  SequenceValue,
  UNKNOWN_NOT_NULL,
  UnknownValue,
  type UnmarkedValue,
  unmarkValue,
  type ValueMarks,
} from '../value.ts';
import {
  acceptAnyValue,
  type Builtin,
  type BuiltinTable,
  defineFixedFunction,
  defineVariadicFunction,
  type EvaluationRuntime,
  requireBool,
  requireInteger,
  requireKnown,
  requireNumber,
  requireOrderedSequence,
  requireSequence,
  requireStringList,
} from './signature.ts';

/** Terraform's own limit. */
const MAX_RANGE_LENGTH = 1024;

function defineConversion(type: TypeConstraint): Builtin {
  const convertArgument = (value: UnmarkedValue, { budget }: EvaluationRuntime): HclValue => {
    budget.consumeSteps(getValueWeight(value));
    if (!isWhollyKnown(value) && type !== 'string') budget.uncertainOperationCount += 1;
    return convertValue(value, type);
  };
  return defineFixedFunction([acceptAnyValue], convertArgument, 'shape');
}

/** The kind of a sequence made from another's items. */
function getResultKind({ kind }: SequenceValue): SequenceValue['kind'] {
  return kind === 'set' ? 'list' : kind;
}

export function unifyWithinBudget(values: readonly HclValue[], { budget }: EvaluationRuntime): readonly HclValue[] {
  for (const value of values) budget.consumeSteps(getValueWeight(value));
  return unifyValues(values);
}

export function countSequenceItems(sequences: SequenceValue[]): number {
  return sequences.reduce((sum, { items }) => sum + items.length, 0);
}

function coalesceValues(args: HclValue[], runtime: EvaluationRuntime): HclValue {
  for (const value of unifyWithinBudget(args, runtime)) {
    const inner = unmarkValue(value);
    if (inner instanceof UnknownValue)
      return inner instanceof LazyObject || (inner.notNull && inner.fragments.some(Boolean))
        ? value
        : throwUnknownResult();
    if (inner !== null && inner !== '') return value;
  }
  return throwEvaluationFailure('every argument is null or empty');
}

function coalesceList(args: UnmarkedValue[], { budget }: EvaluationRuntime): HclValue {
  // A null list is skipped. A null of no type is an error, and we cannot tell the two apart.
  if (args.includes(null)) budget.uncertainOperationCount += 1;
  const [first] = args.filter(
    (arg) => arg instanceof UnknownValue || (arg !== null && requireOrderedSequence(arg).items.length > 0),
  );
  return requireOrderedSequence(first ?? throwEvaluationFailure('every list is empty'));
}

function concatenateSequences(sequences: SequenceValue[], runtime: EvaluationRuntime): HclValue {
  runtime.budget.consumeSteps(countSequenceItems(sequences));
  const items = sequences.flatMap((each) => each.items);
  if (sequences.some(({ kind }) => kind === 'tuple')) return createTuple(items);
  if (sequences.some(({ kind }) => kind === null)) return new SequenceValue(null, items);
  try {
    const unifiedItems = unifyMembers(sequences, (values) => unifyWithinBudget(values, runtime));
    return new SequenceValue('list', unifiedItems.slice(0, items.length), unifiedItems.at(-1));
  } catch (error) {
    if (error instanceof Error) throw error;
    return createTuple(items);
  }
}

function flattenSequence({ items }: SequenceValue, { budget }: EvaluationRuntime): HclValue {
  const flat: HclValue[] = [];
  let marks = NO_MARKS;
  const visitItem = (item: HclValue, inherited: ValueMarks): void => {
    const value = unmarkValue(item);
    budget.consumeSteps(1);
    // An unknown could be a list, unless it is known to be a string or an object.
    if (value instanceof UnknownValue && !(value instanceof LazyObject) && value.fragments.length === 0)
      throwUnknownResult();
    if (!(value instanceof SequenceValue)) return void flat.push(markValue(item, inherited));
    marks = joinMarks(marks, getSecrecyMarks(item));
    for (const inner of value.items) visitItem(inner, joinMarks(inherited, getMarks(item)));
  };
  for (const item of items) visitItem(item, NO_MARKS);
  return markValue(createTuple(flat), marks);
}

function getLength(value: UnmarkedValue): HclValue {
  const inner = requireKnown(value);
  if (typeof inner === 'string') return splitGraphemes(inner).length;
  return inner instanceof MappingValue ? inner.members.size : requireSequence(inner).items.length;
}

function getElement({ items }: SequenceValue, index: number): HclValue {
  if (items.length === 0) throwEvaluationFailure('the list is empty');
  return items.at(index % items.length) ?? null;
}

function sliceSequence(source: SequenceValue, from: number, to: number): HclValue {
  if (from < 0 || to < from || to > source.items.length) throwEvaluationFailure('the range is outside the list');
  return new SequenceValue(
    source.kind,
    source.items.slice(from, to),
    source.kind === 'list' ? (source.items[0] ?? source.sample) : null,
  );
}

function chunkList(source: SequenceValue, size: number, runtime: EvaluationRuntime): HclValue {
  if (size < 0) throwEvaluationFailure('the size is negative');
  const items = unifyWithinBudget(source.items, runtime);
  if (items.length === 0) return new SequenceValue('list', [], new SequenceValue('list', [], source.sample));
  const step = size || items.length;
  return createList(
    Array.from({ length: Math.ceil(items.length / step) }, (_, index) =>
      createList(items.slice(index * step, (index + 1) * step)),
    ),
  );
}

function createRange(args: Numeric[], { budget }: EvaluationRuntime): HclValue {
  if (args.length > 3) throwEvaluationFailure('it takes at most 3 arguments');
  const [first = 0, limit = 0, stepArgument] = args.length === 1 ? [0, ...args] : args;
  const step = stepArgument ?? (compareNumbers(limit, first) < 0 ? -1 : 1);
  const direction = compareNumbers(step, 0);
  if (direction === 0 || compareNumbers(first, limit) === direction)
    throwEvaluationFailure('the step does not lead to the limit');
  const items: Numeric[] = [];
  for (
    let current = first;
    compareNumbers(limit, current) === direction;
    current = applyArithmetic('+', current, step)
  ) {
    if (items.push(current) > MAX_RANGE_LENGTH)
      throwEvaluationFailure(`it is over Terraform's limit of ${MAX_RANGE_LENGTH} values`);
    if (!Number.isInteger(current)) budget.consumeSteps(BIG_ARITHMETIC_STEP_COST);
  }
  return createList(items);
}

/** -1 when it is surely absent, and infinity when it is there but an unknown item before it could be it too. */
function findItemIndex({ items }: SequenceValue, target: UnmarkedValue): number {
  let isCertain = true;
  for (const [index, item] of items.entries()) {
    const isEqual = testValueEquality(item, target);
    if (isEqual) return isCertain ? index : Number.POSITIVE_INFINITY;
    isCertain &&= isEqual === false;
  }
  return isCertain ? -1 : throwUnknownResult();
}

function requireItemIndex(source: SequenceValue, target: UnmarkedValue): HclValue {
  const position = findItemIndex(source, target);
  if (position < 0) throwEvaluationFailure('the list has no such item');
  return Number.isFinite(position) ? position : UNKNOWN_NOT_NULL;
}

function defineQuantifier(shortCircuitValue: boolean): Builtin {
  const evaluateQuantifier = ({ items }: SequenceValue): HclValue => {
    const knownItems = items.filter(isWhollyKnown);
    if (knownItems.map((item) => item !== null && requireBool(item)).includes(shortCircuitValue))
      return shortCircuitValue;
    return knownItems.length === items.length ? !shortCircuitValue : UNKNOWN_NOT_NULL;
  };
  return defineFixedFunction([requireSequence], evaluateQuantifier, 'fragments');
}

function matchKeys(values: SequenceValue, keys: SequenceValue, target: SequenceValue): HclValue {
  if (keys.items.length !== values.items.length) throwEvaluationFailure('the lists differ in length');
  const identities = unifyValues([...keys.items, ...target.items]).map(getValueKey);
  const search = new Set(identities.slice(keys.items.length));
  return createList(unifyValues(values.items).filter((_, index) => search.has(identities[index] ?? '')));
}

export const COLLECTION_FUNCTIONS: BuiltinTable = {
  alltrue: defineQuantifier(false),
  anytrue: defineQuantifier(true),
  chunklist: defineFixedFunction([requireSequence, requireInteger], chunkList, 'shape'),
  coalesce: {
    reads: 'shape',
    run: (args, runtime, markedArguments) =>
      coalesceValues(
        args.map((arg, index) => (markedArguments[index] === NULL_TEXT ? NULL_TEXT : arg)),
        runtime,
      ),
  },
  coalescelist: defineVariadicFunction(acceptAnyValue, 1, coalesceList, 'shape'),
  compact: defineFixedFunction(
    [requireSequence],
    ({ items }) => {
      const isNonEmpty = (value: UnmarkedValue): boolean =>
        value instanceof UnknownValue
          ? value.fragments.some(Boolean) || throwUnknownResult()
          : value !== null && value !== '';
      const nonEmptyItems = items
        .filter((item) => isNonEmpty(unmarkValue(item)))
        .map((item) => convertValue(item, 'string'));
      return createStringList(nonEmptyItems);
    },
    'shape',
  ),
  concat: defineVariadicFunction(requireOrderedSequence, 1, concatenateSequences, 'shape'),
  contains: defineFixedFunction(
    [requireSequence, acceptAnyValue],
    (source, target) => findItemIndex(source, target ?? throwEvaluationFailure('the value is null')) >= 0,
    'fragments',
  ),
  distinct: defineFixedFunction(
    [requireSequence],
    ({ items, sample }, runtime) =>
      items.length > 1 && !items.every(isWhollyKnown)
        ? throwUnknownResult()
        : new SequenceValue('list', deduplicateValues(unifyWithinBudget(items, runtime)), sample),
    'shape',
  ),
  element: defineFixedFunction([requireOrderedSequence, requireInteger], getElement, 'shape'),
  flatten: defineFixedFunction([requireSequence], flattenSequence, 'shape'),
  index: defineFixedFunction([requireOrderedSequence, acceptAnyValue], requireItemIndex, 'fragments'),
  length: defineFixedFunction([acceptAnyValue], getLength, 'shape'),
  matchkeys: defineFixedFunction([requireSequence, requireSequence, requireSequence], matchKeys),
  one: defineFixedFunction(
    [requireSequence],
    ({ items }) => (items.length > 1 ? throwEvaluationFailure('the list has more than one item') : (items[0] ?? null)),
    'shape',
  ),
  range: defineVariadicFunction(requireNumber, 1, createRange),
  reverse: defineFixedFunction(
    [requireSequence],
    (source) => new SequenceValue(getResultKind(source), source.items.toReversed(), source.sample),
    'shape',
  ),
  slice: defineFixedFunction([requireOrderedSequence, requireInteger, requireInteger], sliceSequence, 'shape'),
  sort: defineFixedFunction([requireStringList], (items) => createStringList(items.sort(compareCodePoints))),
  tobool: defineConversion('bool'),
  tolist: defineConversion({ kind: 'list', element: 'any' }),
  tomap: defineConversion({ kind: 'map', element: 'any' }),
  tonumber: defineConversion('number'),
  toset: defineConversion({ kind: 'set', element: 'any' }),
  tostring: defineConversion('string'),
};
