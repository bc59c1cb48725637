import type { InstanceKey } from '../address.ts';
import { findNestedBlock } from '../config/module.ts';
import { listCollectionEntries } from '../eval/access.ts';
import { throwTypeMismatch, toHclBool } from '../eval/convert.ts';
import type { VariableBindings } from '../eval/evaluator.ts';
import { requireInteger } from '../eval/functions/signature.ts';
import { throwEvaluationFailure } from '../eval/limits.ts';
import { forceValue, getDeepMarks, getMarks, markValue } from '../eval/marks.ts';
import {
  createTuple,
  type HclValue,
  isCollection,
  LazyObject,
  MappingValue,
  PUBLIC,
  SequenceValue,
  UNKNOWN_NOT_NULL,
  UNKNOWN_NULLABLE,
  UnknownInstances,
  UnknownValue,
  unmarkValue,
  type ValueMarks,
} from '../eval/value.ts';
import type { HclAttribute, HclBlock } from '../hcl/syntax.ts';
import { MASKED_KEY } from '../state/secrets.ts';
import type { ModuleInstance } from './module-instance.ts';

export interface Repetition {
  key: InstanceKey;
  /** `count` or `each`. */
  bindings: VariableBindings;
}

/** The instances of a resource block or a module call. */
export interface InstanceExpansion<Instance> {
  /** From the source, or else those that the state and the plan record. */
  instances: Instance[];
  /** Represents any instance, when the source does not determine the keys. */
  placeholder: Instance | null;
  /** What a reference to the block gives. */
  value: HclValue;
}

/** @param createInstance Receives each repetition, and whether the instance is a placeholder. */
export function expandInstances<Instance extends { value: HclValue }>(
  scope: ModuleInstance,
  block: HclBlock,
  address: string,
  createInstance: (repetition: Repetition, isPlaceholder: boolean) => Instance,
): InstanceExpansion<Instance> {
  const { attributes } = block;
  const enabled = block.blocks.length > 0 ? findNestedBlock(block, 'lifecycle')?.attributes.get('enabled') : undefined;
  const argument = attributes.get('count') ?? attributes.get('for_each') ?? enabled;
  const { repetitions, marks } = evaluateRepetitions(scope, block, argument);
  if (repetitions) {
    const instances = repetitions.map((repetition) => createInstance(repetition, false));
    const values = instances.map(({ value }) => value);
    let value = values[0] ?? null;
    if (argument?.name === 'count') value = createTuple(values);
    if (argument?.name === 'for_each')
      value = new MappingValue(
        'object',
        new Map(repetitions.map(({ key }, index) => [String(key), values[index] ?? null])),
      );
    return { instances, placeholder: null, value };
  }

  const { records, secrets } = scope.context.settings;
  const unknownValue = markValue(UNKNOWN_NULLABLE, marks);
  const bindKey = (key: HclValue): VariableBindings =>
    argument?.name === 'count' ? createCountBinding(key) : createEachBinding(key, unknownValue);
  const recorded = new Map(
    records.getInstanceKeys(address).map((key) => {
      const isRedacted = typeof key === 'string' && (key.startsWith(MASKED_KEY) || secrets.hasMatch(key));
      return [
        String(key),
        createInstance({ key, bindings: bindKey(isRedacted || key === null ? UNKNOWN_NOT_NULL : key) }, false),
      ];
    }),
  );
  const placeholder = createInstance({ key: null, bindings: bindKey(UNKNOWN_NOT_NULL) }, true);
  const selectInstance = (key: string | null): HclValue => (recorded.get(String(key)) ?? placeholder).value;
  const isRepeated = argument?.name === 'count' || argument?.name === 'for_each';
  return {
    instances: [...recorded.values()],
    placeholder,
    value: isRepeated ? new UnknownInstances(selectInstance) : UNKNOWN_NULLABLE,
  };
}

function evaluateRepetitions(
  scope: ModuleInstance,
  block: HclBlock,
  argument: HclAttribute | undefined,
): { repetitions: Repetition[] | null; marks: ValueMarks } {
  const { context } = scope;
  let repetitions: Repetition[] | null = null;
  const argumentValue = context.evaluateIsolated(argument ?? block, () => {
    const value = argument ? forceValue(scope.evaluator.evaluate(argument.value, null)) : true;
    const unmarked = unmarkValue(value);
    if (unmarked instanceof UnknownValue) return value;
    if (argument?.name === 'for_each') {
      repetitions = getForEachRepetitions(value, scope);
      return value;
    }
    const count = argument?.name === 'count' ? requireInteger(unmarked) : Number(toHclBool(unmarked));
    if (count < 0) throwEvaluationFailure('it is negative');
    context.reserveCapacity(count);
    if (argument?.name !== 'count') repetitions = count === 0 ? [] : [{ key: null, bindings: null }];
    else repetitions = Array.from({ length: count }, (_, key) => ({ key, bindings: createCountBinding(key) }));
    return value;
  });
  return { repetitions, marks: repetitions ? getMarks(argumentValue) : getDeepMarks(argumentValue) };
}

/** Null when a key is unknown, or is sensitive and so must not appear in an address. */
function getForEachRepetitions(value: HclValue, { context }: ModuleInstance): Repetition[] | null {
  const collection = unmarkValue(value);
  const isList = collection instanceof SequenceValue && (collection.kind === 'list' || collection.kind === 'tuple');
  if (!isCollection(collection) || (isList && collection.items.length > 0))
    return throwTypeMismatch('a map or a set of strings', collection);
  const entries =
    collection instanceof SequenceValue
      ? collection.items.map((item): [HclValue, HclValue] => [item, item])
      : listCollectionEntries(collection);
  if (entries.some(([key]) => unmarkValue(key) instanceof UnknownValue)) return null;

  const marks = getMarks(value);
  const keys = entries.map(([key]) => {
    const text = unmarkValue(key);
    return typeof text === 'string' ? text : throwTypeMismatch('a set of strings', text);
  });
  if (marks.secrecy !== PUBLIC || entries.some(([key]) => getMarks(key).secrecy !== PUBLIC)) {
    for (const key of keys) context.settings.secrets.add(key);
    return null;
  }
  context.reserveCapacity(keys.length);
  for (const key of keys) context.publicKeys.add(key);
  const byKey = new Map(
    entries.map(([key, item], index) => [keys[index] ?? '', createEachBinding(key, markValue(item, marks))]),
  );
  return [...byKey].map(([key, bindings]) => ({ key, bindings }));
}

function createCountBinding(index: HclValue): VariableBindings {
  return {
    name: 'count',
    value: new LazyObject((name) => (name === 'index' ? index : throwEvaluationFailure('count has only an index'))),
    outer: null,
  };
}

export function createEachBinding(
  key: HclValue,
  value: HclValue,
  name = 'each',
  outer: VariableBindings = null,
): VariableBindings {
  const members = new Map([
    ['key', key],
    ['value', value],
  ]);
  return { name, value: new MappingValue('object', members), outer };
}
