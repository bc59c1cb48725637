import type { Json } from '../../model/json.ts';
import { throwUnknownResult } from '../eval/convert.ts';
import { encodeJson } from '../eval/functions/json.ts';
import { requireString, requireStringList } from '../eval/functions/signature.ts';
import { fromJson } from '../eval/json.ts';
import { getDeepMarks, joinMarks, markValue, NO_MARKS } from '../eval/marks.ts';
import { type HclValue, isWhollyKnown, UNKNOWN_NOT_NULL, unmarkValue } from '../eval/value.ts';
import { getBlockType } from '../hcl/syntax.ts';
import type { BlockReader } from '../hints.ts';
import { type BoundBlock, expandBlocks } from './blocks.ts';
import type { ModuleInstance } from './module-instance.ts';

/** Encodes the result of `buildJson`. It has the marks of every value that was read, and is unknown if one of them is. */
export function evaluateJsonAttribute(
  scope: ModuleInstance,
  block: BoundBlock,
  buildJson: (block: BlockReader) => Json,
): HclValue {
  let marks = NO_MARKS;
  let isKnown = true;

  function createBlockReader({ body, bindings }: BoundBlock): BlockReader {
    function readArgument<Result>(name: string, convertValue: (value: HclValue) => Result): Result | undefined {
      const attribute = body.attributes.get(name);
      const value = attribute ? scope.evaluator.evaluate(attribute.value, bindings) : null;
      marks = joinMarks(marks, getDeepMarks(value));
      isKnown &&= isWhollyKnown(value);
      return isKnown && unmarkValue(value) !== null ? convertValue(value) : undefined;
    }

    return {
      getString: (name) => readArgument(name, requireString) ?? '',
      getStringList: (name) => readArgument(name, requireStringList) ?? [],
      listBlocks(type) {
        // In JSON syntax, nested blocks are parsed as arguments.
        if (body.attributes.has(type)) throwUnknownResult();
        const declaredBlocks = body.blocks.filter((nested) => getBlockType(nested) === type);
        const expansion = expandBlocks(scope, declaredBlocks, bindings, false);
        isKnown &&= expansion.known;
        return expansion.blocks.map(createBlockReader);
      },
    };
  }

  const json = buildJson(createBlockReader(block));
  return markValue(isKnown ? encodeJson(fromJson(json)) : UNKNOWN_NOT_NULL, marks);
}
