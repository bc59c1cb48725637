import { parseAddressExpression } from '../config/traversal.ts';
import { listCollectionEntries } from '../eval/access.ts';
import { throwTypeMismatch } from '../eval/convert.ts';
import type { VariableBindings } from '../eval/evaluator.ts';
import { forceValue, getDeepMarks, getMarks, getSecrecyMarks, markValue } from '../eval/marks.ts';
import { type HclValue, isCollection, UNKNOWN_NULLABLE, UnknownValue, unmarkValue } from '../eval/value.ts';
import { getBlockType, type HclBlock, type HclBody } from '../hcl/syntax.ts';
import { createEachBinding } from './expansion.ts';
import type { ModuleInstance } from './module-instance.ts';

/** A nested block with the names that its arguments can see. */
export interface BoundBlock {
  body: HclBody;
  bindings: VariableBindings;
}

/** The blocks of one type. When their number is not known, a `dynamic` among them gives one with an unknown iterator. */
export interface BlockList {
  blocks: BoundBlock[];
  known: boolean;
}

/** Expands the `dynamic` ones among some blocks. */
export function expandBlocks(
  scope: ModuleInstance,
  declaredBlocks: readonly HclBlock[],
  bindings: VariableBindings,
  quiet: boolean,
): BlockList {
  const list: BlockList = { blocks: [], known: true };
  for (const block of declaredBlocks) {
    if (block.type !== 'dynamic') {
      list.blocks.push({ body: block, bindings });
      continue;
    }
    const argument = block.attributes.get('for_each');
    const body = block.blocks.find(({ type }) => type === 'content');
    if (!argument || !body) {
      list.known = false;
      continue;
    }
    const iterator = parseAddressExpression(block.attributes.get('iterator')?.value)?.[0]?.name ?? getBlockType(block);
    const expandDynamicBlock = (): HclValue => {
      const source = forceValue(scope.evaluator.evaluate(argument.value, bindings));
      const collection = unmarkValue(source);
      if (collection instanceof UnknownValue) return markValue(UNKNOWN_NULLABLE, getDeepMarks(source));
      if (!isCollection(collection)) return throwTypeMismatch('a collection', collection);
      const entries = listCollectionEntries(collection);
      scope.context.reserveCapacity(entries.length, 'blocks');
      for (const [key, value] of entries) {
        list.blocks.push({
          body,
          bindings: createEachBinding(
            markValue(key, getSecrecyMarks(source)),
            markValue(value, getMarks(source)),
            iterator,
            bindings,
          ),
        });
      }
      return null;
    };
    const unknown = scope.context.evaluateIsolated(argument, expandDynamicBlock, quiet);
    if (unknown === null) continue;
    list.known = false;
    list.blocks.push({ body, bindings: createEachBinding(UNKNOWN_NULLABLE, unknown, iterator, bindings) });
  }
  return list;
}
