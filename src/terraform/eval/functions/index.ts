import type { ExpressionOf } from '../../hcl/syntax.ts';
import { recordUncertainOperation } from '../access.ts';
import { UNKNOWN_RESULT } from '../convert.ts';
import type { ExpressionEvaluator, VariableBindings } from '../evaluator.ts';
import { checkStringLength, EvaluationFailure } from '../limits.ts';
import {
  forceValue,
  getDeepMarks,
  getMarks,
  joinMarks,
  markValue,
  NO_MARKS,
  toMetadataMarks,
  unmarkDeep,
} from '../marks.ts';
import {
  getCollectionMembers,
  getValueWeight,
  type HclValue,
  isCollection,
  isWhollyKnown,
  normalizeUnicode,
  SequenceValue,
  UNKNOWN_NOT_NULL,
  UNKNOWN_NULLABLE,
  UnknownValue,
  unmarkValue,
} from '../value.ts';
import { COLLECTION_FUNCTIONS } from './collections.ts';
import { ENCODING_FUNCTIONS } from './encoding.ts';
import { FILE_FUNCTIONS } from './files.ts';
import { FORMAT_FUNCTIONS } from './format.ts';
import { SPECIAL_FORMS } from './forms.ts';

import { MAP_FUNCTIONS } from './maps.ts';
import { NETWORK_FUNCTIONS } from './network.ts';
import { NUMBER_FUNCTIONS } from './numbers.ts';
import { SET_FUNCTIONS } from './sets.ts';
import { type Builtin, type EvaluationRuntime, requireSequence } from './signature.ts';
import { STRING_FUNCTIONS } from './strings.ts';
import { TIME_FUNCTIONS } from './time.ts';

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  [
    COLLECTION_FUNCTIONS,
    ENCODING_FUNCTIONS,
    FILE_FUNCTIONS,
    FORMAT_FUNCTIONS,

    MAP_FUNCTIONS,
    NETWORK_FUNCTIONS,
    SET_FUNCTIONS,
    NUMBER_FUNCTIONS,
    STRING_FUNCTIONS,
    TIME_FUNCTIONS,
  ].flatMap((library) => Object.entries(library)),
);

/** These can return null, so an unknown result of theirs could be null too. */
const NULLABLE = /^(?:lookup|one|element|jsondecode|yamldecode|to\w+)$/;

export function callFunction(
  call: ExpressionOf<'call'>,
  evaluator: ExpressionEvaluator,
  bindings: VariableBindings,
): HclValue {
  const name = call.name.startsWith('core::') ? call.name.slice(6) : call.name;
  const { runtime } = evaluator;
  const form = Object.hasOwn(SPECIAL_FORMS, name) ? SPECIAL_FORMS[name] : undefined;
  if (form) return call.expandLast ? recordUncertainOperation(runtime.budget) : form(call.args, evaluator, bindings);

  const argumentValues = call.args.map((arg) => forceValue(evaluator.evaluate(arg, bindings)));
  const builtin = BUILTINS.get(name) ?? runtime.providerFunctions.get(name);
  try {
    // A function that is impure, a provider's, or newer than this code may well succeed, so it is no failure.
    if (!builtin) throw UNKNOWN_RESULT;
    return applyBuiltin(name, builtin, call.expandLast ? expandLastArgument(argumentValues) : argumentValues, runtime);
  } catch (error) {
    if (error instanceof EvaluationFailure) throw new EvaluationFailure(`${name}: ${error.message}`);
    if (error !== UNKNOWN_RESULT) throw error;
    recordUncertainOperation(runtime.budget);
    for (const arg of argumentValues) runtime.budget.consumeSteps(getValueWeight(arg) >> 4);
    return markValue(
      builtin && !NULLABLE.test(name) ? UNKNOWN_NOT_NULL : UNKNOWN_NULLABLE,
      argumentValues.map(getDeepMarks).reduce(joinMarks, NO_MARKS),
    );
  }
}

function expandLastArgument(argumentValues: HclValue[]): HclValue[] {
  const last = argumentValues.at(-1) ?? null;
  return [
    ...argumentValues.slice(0, -1),
    ...requireSequence(last).items.map((item) => markValue(forceValue(item), getMarks(last))),
  ];
}

function applyBuiltin(name: string, { reads, run }: Builtin, args: HclValue[], runtime: EvaluationRuntime): HclValue {
  const { budget } = runtime;
  const shallow = reads === 'shape';
  for (const arg of args)
    budget.consumeSteps(
      shallow && isCollection(unmarkValue(arg))
        ? 1
        : getValueWeight(arg) * (typeof unmarkValue(arg) === 'string' ? 4 : 1),
    );
  if (reads === 'content' && !args.every(isWhollyKnown)) throw UNKNOWN_RESULT;

  const result = run(args.map(shallow ? unmarkValue : unmarkDeep), runtime, args);
  if (reads === 'fragments' && !args.every(isGuaranteedText)) budget.uncertainOperationCount += 1;
  if (typeof result === 'string') checkStringLength(result.length);
  if (result instanceof SequenceValue && name !== 'lookup' && name !== 'element')
    budget.consumeSteps(getCollectionMembers(result).length);
  else if (typeof result === 'string') budget.consumeSteps(getValueWeight(result));

  const marks = args.map(shallow ? getMarks : getDeepMarks).reduce(joinMarks, NO_MARKS);
  const isMetadata = typeof result === 'boolean' || name === 'length';
  return markValue(
    typeof result === 'string' ? normalizeUnicode(result) : result,
    isMetadata ? toMetadataMarks(marks) : marks,
  );
}

function isGuaranteedText(value: HclValue): boolean {
  const unmarked = unmarkValue(value);
  return isCollection(unmarked)
    ? getCollectionMembers(unmarked).every(isGuaranteedText)
    : !(unmarked instanceof UnknownValue) || (unmarked.notNull && unmarked.fragments.length > 0);
}
