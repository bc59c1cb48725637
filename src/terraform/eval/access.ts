import { toHclNumber, toHclString } from './convert.ts';
import { type EvaluationBudget, throwEvaluationFailure } from './limits.ts';
import { getMarks, getSecrecyMarks, joinMarks, markValue } from './marks.ts';
import {
  type HclValue,
  LazyObject,
  MappingValue,
  SequenceValue,
  UNKNOWN_NULLABLE,
  UnknownInstances,
  UnknownValue,
  type UnmarkedValue,
  unmarkValue,
} from './value.ts';

export function getAttributeValue(target: HclValue, name: string, budget: EvaluationBudget): HclValue {
  const value = unmarkValue(target);
  let member: HclValue | undefined;
  if (value instanceof MappingValue) member = value.members.get(name);
  else if (value instanceof LazyObject) member = value.getMember(name);
  else if (value instanceof UnknownValue) member = selectUnknownMember(value, name, budget);
  else
    throwEvaluationFailure(
      value === null ? 'an attribute of null is read' : 'an attribute is read from a value that has none',
    );
  if (member === undefined) throwEvaluationFailure('the object has no such attribute');
  return value === target ? member : markValue(member, getMarks(target));
}

export function getElementValue(target: HclValue, markedKey: HclValue, budget: EvaluationBudget): HclValue {
  const [value, key] = [unmarkValue(target), unmarkValue(markedKey)];
  if (value === null || key === null) throwEvaluationFailure('an index is used on null, or is null');
  const marks = joinMarks(getMarks(target), getSecrecyMarks(markedKey));
  if (key instanceof UnknownValue) return markValue(selectUnknownMember(value, null, budget), marks);
  if (!(value instanceof SequenceValue)) return markValue(getAttributeValue(value, toHclString(key), budget), marks);

  if (value.kind === 'set') throwEvaluationFailure('the elements of a set have no index');
  const index = toHclNumber(key);
  const item = typeof index === 'number' ? value.items[index] : undefined;
  return item === undefined ? throwEvaluationFailure('the index is out of range') : markValue(item, marks);
}

function selectUnknownMember(value: UnmarkedValue, key: string | null, budget: EvaluationBudget): HclValue {
  const unknown = recordUncertainOperation(budget);
  return value instanceof UnknownInstances ? value.selectInstance(key) : unknown;
}

/** The result of an operation on an unknown value, which might turn out to fail. */
export function recordUncertainOperation(budget: EvaluationBudget): UnknownValue {
  budget.uncertainOperationCount += 1;
  return UNKNOWN_NULLABLE;
}

/** The keys and values that a loop sees. */
export function listCollectionEntries(collection: SequenceValue | MappingValue): [key: HclValue, value: HclValue][] {
  if (collection instanceof MappingValue) return collection.entries;
  return collection.items.map((item, index) => [collection.kind === 'set' ? item : index, item]);
}
