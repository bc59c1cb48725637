import { isCredentialName } from '../../secrets/patterns.ts';
import { isAttributeEnabled } from '../config/module.ts';
import { applyNullDefault, convertValue, type TypeConstraint } from '../eval/convert.ts';
import { throwEvaluationFailure } from '../eval/limits.ts';
import { getMarks, markSensitiveValue, markValue } from '../eval/marks.ts';
import { parseTypeConstraint } from '../eval/types.ts';
import {
  getValueWeight,
  type HclValue,
  normalizeUnicode,
  UNKNOWN_NOT_NULL,
  UNKNOWN_NULLABLE,
  UnknownValue,
  unmarkValue,
} from '../eval/value.ts';
import { parseExpressionText } from '../hcl/native.ts';
import { HclSyntaxError } from '../hcl/scanner.ts';
import type { HclBlock, HclExpression } from '../hcl/syntax.ts';
import type { ModuleInstance } from './module-instance.ts';

export function isSensitiveVariable({ attributes }: HclBlock): boolean {
  return isAttributeEnabled(attributes.get('sensitive')) || isAttributeEnabled(attributes.get('ephemeral'));
}

/** The value of an input variable: what it was given or its default, in its type. */
export function evaluateVariable(scope: ModuleInstance, name: string, declaration: HclBlock): HclValue {
  const { context, caller } = scope;
  const { attributes } = declaration;
  const argument = caller?.block.attributes.get(name);
  const assignment = caller ? undefined : context.settings.assignments.get(name);
  const syntaxNode = argument ?? (assignment && 'expression' in assignment ? assignment.expression : declaration);

  return context.evaluateIsolated(syntaxNode, () => {
    const constantEvaluator = scope.evaluator.createWithResolver(() =>
      throwEvaluationFailure('it cannot refer to other values'),
    );
    const evaluateConstant = (expression: HclExpression): HclValue => constantEvaluator.evaluate(expression, null);
    const constraint = attributes.get('type');
    const type: TypeConstraint | null = constraint ? parseTypeConstraint(constraint.value, evaluateConstant) : null;

    let inputValue: HclValue | undefined;
    if (caller && argument) inputValue = caller.scope.evaluator.evaluate(argument.value, caller.bindings);
    else if (assignment && 'text' in assignment) {
      const literal = type === null || (typeof type === 'string' && type !== 'any');
      inputValue = literal ? normalizeUnicode(assignment.text) : evaluateConstant(parseAssignment(assignment.text));
    } else if (assignment)
      inputValue = 'value' in assignment ? assignment.value : evaluateConstant(assignment.expression.value);

    const defaultAttribute = attributes.get('default');
    const evaluateDefault = (): HclValue =>
      defaultAttribute ? convertValue(evaluateConstant(defaultAttribute.value), type ?? 'any') : UNKNOWN_NULLABLE;
    if (inputValue === undefined && !defaultAttribute && !caller) context.unset.add(name);
    // Recorded before the conversion, which may fail although a state still has the value.
    const recordSecret = (text: string): void => context.settings.secrets.add(text);
    // A credential is passed by `TF_VAR_*` or `--var` whether or not its variable says `sensitive`.
    const isSecret =
      isSensitiveVariable(declaration) || (assignment !== undefined && 'text' in assignment && isCredentialName(name));
    if (inputValue !== undefined && isSecret) markSensitiveValue(inputValue, recordSecret);
    if (inputValue !== undefined && type !== null && type !== 'any')
      context.runtime.budget.consumeSteps(getValueWeight(inputValue));

    let value = inputValue === undefined ? evaluateDefault() : convertValue(inputValue, type ?? 'any');
    if (attributes.has('nullable') && !isAttributeEnabled(attributes.get('nullable'))) {
      const unmarked = unmarkValue(value);
      if (unmarked === null) value = applyNullDefault(value, evaluateDefault());
      else if (unmarked instanceof UnknownValue && !unmarked.notNull)
        value = markValue(UNKNOWN_NOT_NULL, getMarks(value));
    }
    return isSecret ? markSensitiveValue(value, recordSecret) : value;
  });
}

function parseAssignment(text: string): HclExpression {
  try {
    return parseExpressionText(text);
  } catch (error) {
    if (!(error instanceof HclSyntaxError)) throw error;
    return throwEvaluationFailure(`the value of --var or TF_VAR is not valid: ${error.message}`);
  }
}
