import { convertValue, throwUnknownResult, unifyValues } from '../convert.ts';
import { throwEvaluationFailure } from '../limits.ts';
import { getMarks, getSecrecyMarks, joinMarks, markValue, NO_MARKS } from '../marks.ts';
import { isNumeric } from '../number.ts';
import {
  createList,
  getValueWeight,
  type HclValue,
  isCollection,
  isWhollyKnown,
  LazyObject,
  MappingValue,
  NULL_TEXT,
  SequenceValue,
  UnknownValue,
  type UnmarkedValue,
  unmarkValue,
} from '../value.ts';
import {
  acceptAnyValue,
  type BuiltinTable,
  defineFixedFunction,
  defineVariadicFunction,
  type EvaluationRuntime,
  requireMapping,
  requireOrderedSequence,
  requireSequence,
  requireString,
  requireStringList,
} from './signature.ts';

function mergeMaps(args: UnmarkedValue[], { budget }: EvaluationRuntime): HclValue {
  const mappings = args.filter((arg) => arg !== null).map(requireMapping);
  const members = new Map<string, HclValue>();
  for (const each of mappings) {
    budget.consumeSteps(each.members.size);
    for (const [key, member] of each.members) members.set(key, member);
  }
  // Maps merge to a map only when their types are the same, which we do not track.
  return new MappingValue(
    mappings.length === 0 || mappings.some(({ kind }) => kind === 'object') ? 'object' : null,
    members,
  );
}

function lookupMember([target = null, key = null, ...rest]: UnmarkedValue[], { budget }: EvaluationRuntime): HclValue {
  const [fallback] = rest;
  if (rest.length > 1) throwEvaluationFailure('it takes at most 3 arguments');
  if (target instanceof LazyObject) {
    const member = target.getMember(requireString(key));
    return isWhollyKnown(member) || fallback === undefined
      ? member
      : markValue(new UnknownValue(false), getMarks(member));
  }
  const { kind, members, sample: declared } = requireMapping(target);
  const member = members.get(requireString(key));
  const [sample = declared ?? undefined] = members.values();
  const typed = kind === 'map' && sample !== undefined && fallback !== undefined;
  // The default must have the type of a map's elements, even when it is not needed.
  const converted =
    typed && (member === undefined || !isCollection(unmarkValue(sample)))
      ? convertToSampleType(fallback, sample, budget)
      : fallback;
  const result = member === undefined ? converted : member;
  return result === undefined ? throwEvaluationFailure('the map has no such key') : result;
}

function convertToSampleType(value: UnmarkedValue, sample: HclValue, budget: EvaluationRuntime['budget']): HclValue {
  const unmarkedSample = unmarkValue(sample);
  if (typeof unmarkedSample === 'string' || sample === NULL_TEXT) return convertValue(value, 'string');
  if (typeof unmarkedSample === 'boolean') return convertValue(value, 'bool');
  if (isNumeric(unmarkedSample)) return convertValue(value, 'number');
  budget.consumeSteps(getValueWeight(sample) + getValueWeight(value));
  try {
    return unifyValues([value, sample])[0] ?? null;
  } catch (error) {
    if (error instanceof Error) throw error;
    return throwUnknownResult();
  }
}

function transposeMap(source: MappingValue): HclValue {
  const groups = new Map<string, string[]>();
  for (const [key, values] of source.entries) {
    for (const value of requireStringList(values)) {
      const group = groups.get(value) ?? [];
      group.push(key);
      groups.set(value, group);
    }
  }
  return new MappingValue('map', new Map([...groups].map(([value, keys]) => [value, createList(keys)])));
}

function zipMap(keys: SequenceValue, { kind, items, sample }: SequenceValue): HclValue {
  if (keys.items.length !== items.length) throwEvaluationFailure('the lists differ in length');
  const members = new Map(keys.items.map((key, index) => [requireString(key), items[index] ?? null]));
  const marks = keys.items.map(getSecrecyMarks).reduce(joinMarks, NO_MARKS);
  return markValue(new MappingValue(kind === 'list' ? 'map' : kind && 'object', members, sample), marks);
}

function createSequenceForMap(source: MappingValue, items: readonly HclValue[], sample = source.sample): SequenceValue {
  return source.kind === 'map'
    ? new SequenceValue('list', items, sample)
    : new SequenceValue(source.kind && 'tuple', items);
}

export const MAP_FUNCTIONS: BuiltinTable = {
  keys: defineFixedFunction([requireMapping], (source) => createSequenceForMap(source, source.keys, ''), 'shape'),
  lookup: defineVariadicFunction(acceptAnyValue, 2, lookupMember, 'shape'),
  merge: defineVariadicFunction(acceptAnyValue, 0, mergeMaps, 'shape'),
  transpose: defineFixedFunction([requireMapping], transposeMap),
  values: defineFixedFunction(
    [requireMapping],
    (source) =>
      createSequenceForMap(
        source,
        source.entries.map(([, member]) => member),
      ),
    'shape',
  ),
  zipmap: defineFixedFunction([requireSequence, requireOrderedSequence], zipMap, 'shape'),
};
