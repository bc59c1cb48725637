import { parseJsonValue } from '../../hcl/json.ts';
import { HclNestingError, HclSyntaxError } from '../../hcl/scanner.ts';
import type { HclExpression } from '../../hcl/syntax.ts';
import { toHclString } from '../convert.ts';
import { EVALUATION_LIMITS, LimitExceededError, throwEvaluationFailure } from '../limits.ts';
import { parseNumeric } from '../number.ts';
import { createObject, createTuple, type HclValue, MappingValue, SequenceValue } from '../value.ts';
import { requireKnown } from './signature.ts';

/** JSON as Terraform writes it: keys in order, and the characters that matter to HTML escaped. */
export function encodeJson(input: HclValue): string {
  const value = requireKnown(input);
  if (value instanceof SequenceValue) return `[${value.items.map(encodeJson).join(',')}]`;
  if (value instanceof MappingValue) {
    return `{${value.entries.map(([key, member]) => `${encodeJson(key)}:${encodeJson(member)}`).join(',')}}`;
  }
  if (typeof value !== 'string') return value === null ? 'null' : toHclString(value);
  return JSON.stringify(value).replace(
    /[<>&\u2028\u2029]/g,
    (match) => `\\u${match.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Unlike `JSON.parse`, keeps long numbers exact. */
export function decodeJson(text: string): HclValue {
  try {
    return evaluateConstant(parseJsonValue(text));
  } catch (error) {
    if (!(error instanceof HclSyntaxError)) throw error;
    if (error instanceof HclNestingError)
      throw new LimitExceededError('levels in a value', EVALUATION_LIMITS.valueDepth);
    return throwEvaluationFailure('the text is not valid JSON');
  }
}

function evaluateConstant(expression: HclExpression): HclValue {
  if (expression.kind === 'tuple') return createTuple(expression.items.map(evaluateConstant));
  if (expression.kind === 'object') {
    return createObject(
      expression.items.map(({ key, value }) => [String(evaluateConstant(key)), evaluateConstant(value)]),
    );
  }
  if (expression.kind === 'number') return parseNumeric(expression.text);
  return expression.kind === 'literal' ? expression.value : null;
}
