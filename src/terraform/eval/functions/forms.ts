import { parseTemplateText } from '../../hcl/native.ts';
import { HclSyntaxError } from '../../hcl/scanner.ts';
import type { HclExpression } from '../../hcl/syntax.ts';
import { recordUncertainOperation } from '../access.ts';
import { convertValue, UNKNOWN_RESULT } from '../convert.ts';
import type { ExpressionEvaluator, VariableBindings } from '../evaluator.ts';
import { EvaluationFailure, throwEvaluationFailure } from '../limits.ts';
import { forceValue, getDeepMarks, getMarks, joinMarks, markSecrecy, markValue, NO_MARKS } from '../marks.ts';
import { parseTypeConstraint } from '../types.ts';
import {
  type HclValue,
  isWhollyKnown,
  PUBLIC,
  SENSITIVE,
  UNKNOWN_NOT_NULL,
  UNKNOWN_NULLABLE,
  unmarkValue,
} from '../value.ts';
import { decodeUtf8 } from './encoding.ts';
import { readFileContent } from './files.ts';
import { type EvaluationRuntime, requireMapping, requireString } from './signature.ts';

/** A function that evaluates its own arguments. */
type SpecialForm = (args: HclExpression[], evaluator: ExpressionEvaluator, bindings: VariableBindings) => HclValue;

function requireOneArgument([expression, ...rest]: HclExpression[]): HclExpression {
  return expression && rest.length === 0 ? expression : throwEvaluationFailure('it takes one argument');
}

function requireTwoArguments([first, second, ...rest]: HclExpression[]): [HclExpression, HclExpression] {
  return first && second && rest.length === 0 ? [first, second] : throwEvaluationFailure('it takes two arguments');
}

function defineUnaryForm(run: (value: HclValue) => HclValue): SpecialForm {
  return (args, evaluator, bindings) => run(evaluator.evaluate(requireOneArgument(args), bindings));
}

function evaluateGuarded(
  expression: HclExpression,
  evaluator: ExpressionEvaluator,
  bindings: VariableBindings,
): HclValue | EvaluationFailure {
  const { budget } = evaluator.runtime;
  budget.tryDepth += 1;
  const result = evaluator.tryEvaluate(expression, bindings);
  budget.tryDepth -= 1;
  return result;
}

/** An expression that worked on an unknown value might yet fail, and then the next one would be the result. */
const evaluateTry: SpecialForm = (args, evaluator, bindings) => {
  const { budget } = evaluator.runtime;
  const initialUncertainCount = budget.uncertainOperationCount;
  for (const expression of args) {
    const result = evaluateGuarded(expression, evaluator, bindings);
    if (result instanceof EvaluationFailure) budget.uncertainOperationCount = initialUncertainCount;
    else if (budget.uncertainOperationCount === initialUncertainCount) return result;
    else return markValue(recordUncertainOperation(budget), getDeepMarks(result));
  }
  return throwEvaluationFailure('every expression failed');
};

const evaluateCan: SpecialForm = (args, evaluator, bindings) => {
  const { budget } = evaluator.runtime;
  const initialUncertainCount = budget.uncertainOperationCount;
  const result = evaluateGuarded(requireOneArgument(args), evaluator, bindings);
  const isCertain = budget.uncertainOperationCount === initialUncertainCount;
  budget.uncertainOperationCount = initialUncertainCount;
  if (result instanceof EvaluationFailure) return false;
  return isCertain && isWhollyKnown(result) ? true : UNKNOWN_NOT_NULL;
};

function defineTemplateForm(load: (source: string, runtime: EvaluationRuntime) => string): SpecialForm {
  return (args, evaluator, bindings) => {
    const { runtime } = evaluator;
    const [source = null, variables = null] = requireTwoArguments(args).map((arg) =>
      forceValue(evaluator.evaluate(arg, bindings)),
    );
    const marks = [source, variables].map(getMarks).reduce(joinMarks, NO_MARKS);
    try {
      const { members } = requireMapping(variables);
      const template = load(requireString(source), runtime);
      runtime.budget.consumeSteps(template.length >> 2);
      runtime.budget.increaseDepth(4);
      const resolveVariable = (name: string): HclValue =>
        members.has(name)
          ? (members.get(name) ?? null)
          : throwEvaluationFailure('the template uses a variable that is not given');
      return markValue(
        evaluator.createWithResolver(resolveVariable).evaluate(parseTemplateText(template), null),
        marks,
      );
    } catch (error) {
      if (error instanceof HclSyntaxError) throwEvaluationFailure(`the template is not valid: ${error.message}`);
      if (error !== UNKNOWN_RESULT) throw error;
      return markValue(recordUncertainOperation(runtime.budget), joinMarks(marks, getDeepMarks(variables)));
    }
  };
}

export const SPECIAL_FORMS: Record<string, SpecialForm> = {
  try: evaluateTry,
  can: evaluateCan,
  convert(args, evaluator, bindings) {
    const [value, type] = requireTwoArguments(args);
    return convertValue(
      evaluator.evaluate(value, bindings),
      parseTypeConstraint(type, (inner) => evaluator.evaluate(inner, bindings)),
    );
  },
  ephemeralasnull: defineUnaryForm((value) => (getDeepMarks(value).secrecy === PUBLIC ? value : UNKNOWN_NULLABLE)),
  issensitive: defineUnaryForm(
    (value) => getMarks(value).secrecy !== PUBLIC || (isWhollyKnown(value) ? false : UNKNOWN_NOT_NULL),
  ),
  nonsensitive: defineUnaryForm((value) => {
    const { secrecy, origins } = getMarks(value);
    return secrecy === SENSITIVE ? markValue(unmarkValue(value), { secrecy: PUBLIC, origins }) : value;
  }),
  sensitive: defineUnaryForm((value) => markSecrecy(value, SENSITIVE)),
  templatefile: defineTemplateForm((path, runtime) => decodeUtf8(readFileContent(path, runtime))),
  templatestring: defineTemplateForm((template) => template),
};
