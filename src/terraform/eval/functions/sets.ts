import { throwUnknownResult, unifyMembers } from '../convert.ts';
import { createSet, getValueKey } from '../equality.ts';
import { createList, createTuple, type HclValue, SequenceValue } from '../value.ts';
import { countSequenceItems, unifyWithinBudget } from './collections.ts';
import {
  type Builtin,
  type BuiltinTable,
  defineVariadicFunction,
  type EvaluationRuntime,
  requireSequence,
} from './signature.ts';

function defineSetOperation(minArgumentCount: number, shouldInclude: (inOthers: boolean[]) => boolean): Builtin {
  return defineVariadicFunction(requireSequence, minArgumentCount, (sequences) => {
    const items = unifyMembers(sequences);
    let offset = 0;
    const [first = [], ...others] = sequences.map((each) => {
      offset += each.items.length;
      return items.slice(offset - each.items.length, offset);
    });
    const identities = others.map((other) => new Set(other.map(getValueKey)));
    return createSet(
      first.filter((item) => shouldInclude(identities.map((other) => other.has(getValueKey(item))))),
      items.at(-1),
    );
  });
}

function computeSetProduct(sequences: SequenceValue[], runtime: EvaluationRuntime): HclValue {
  runtime.budget.consumeSteps(sequences.reduce((count, { items }) => count * items.length, sequences.length));
  if (sequences.some(({ items }) => items.length === 0))
    return new SequenceValue(
      sequences.some(({ kind }) => kind === 'set') ? 'set' : 'list',
      [],
      createTuple(sequences.map(({ items, sample }) => items[0] ?? sample)),
    );
  let rows: HclValue[][] = [[]];
  for (const each of sequences) {
    const items = unifyWithinBudget(each.items, runtime);
    rows = rows.flatMap((row) => items.map((item) => [...row, item]));
  }
  const product = createList(rows.map(createTuple));
  runtime.budget.consumeSteps(product.weight);
  return sequences.some(({ kind }) => kind === 'set') ? (createSet(product.items) ?? throwUnknownResult()) : product;
}

export const SET_FUNCTIONS: BuiltinTable = {
  setintersection: defineSetOperation(1, (inOthers) => !inOthers.includes(false)),
  setproduct: defineVariadicFunction(requireSequence, 2, computeSetProduct, 'shape'),
  setsubtract: defineSetOperation(2, (inOthers) => !inOthers.includes(true)),
  setunion: defineVariadicFunction(requireSequence, 1, (sequences) => {
    const items = unifyMembers(sequences);
    return createSet(items.slice(0, countSequenceItems(sequences)), items.at(-1));
  }),
};
