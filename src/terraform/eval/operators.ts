import type { BinaryOperator } from '../hcl/syntax.ts';
import { recordUncertainOperation } from './access.ts';
import { toHclBool, toHclNumber } from './convert.ts';
import { testValueEquality } from './equality.ts';
import { BIG_ARITHMETIC_STEP_COST, type EvaluationBudget, throwEvaluationFailure } from './limits.ts';
import { forceValue, getDeepMarks, getMarks, joinMarks, markValue, toMetadataMarks } from './marks.ts';
import { applyArithmetic, compareNumbers, negateNumeric } from './number.ts';
import { getValueWeight, type HclValue, UNKNOWN_NOT_NULL, UnknownValue, unmarkValue } from './value.ts';

export function applyUnary(operator: '!' | '-', operand: HclValue, budget: EvaluationBudget): HclValue {
  const value = unmarkValue(operand);
  const marks = getMarks(operand);
  if (value instanceof UnknownValue) {
    recordUncertainOperation(budget);
    return markValue(UNKNOWN_NOT_NULL, marks);
  }
  return markValue(operator === '!' ? !toHclBool(value) : negateNumeric(toHclNumber(value)), marks);
}

export function applyBinary(
  operator: Exclude<BinaryOperator, '&&' | '||'>,
  left: HclValue,
  right: HclValue,
  budget: EvaluationBudget,
): HclValue {
  if (operator === '==' || operator === '!=') return evaluateEquality(operator === '==', left, right, budget);
  const marks = joinMarks(getMarks(left), getMarks(right));
  const [a, b] = [unmarkValue(left), unmarkValue(right)].map((value) =>
    value instanceof UnknownValue ? undefined : toHclNumber(value),
  );
  if (a === undefined || b === undefined) {
    recordUncertainOperation(budget);
    return markValue(UNKNOWN_NOT_NULL, marks);
  }
  if (!Number.isInteger(a) || !Number.isInteger(b) || operator === '/') budget.consumeSteps(BIG_ARITHMETIC_STEP_COST);
  switch (operator) {
    case '<':
      return markValue(compareNumbers(a, b) < 0, toMetadataMarks(marks));
    case '<=':
      return markValue(compareNumbers(a, b) <= 0, toMetadataMarks(marks));
    case '>':
      return markValue(compareNumbers(a, b) > 0, toMetadataMarks(marks));
    case '>=':
      return markValue(compareNumbers(a, b) >= 0, toMetadataMarks(marks));
    default:
      if (b !== 0 || (operator !== '/' && operator !== '%')) return markValue(applyArithmetic(operator, a, b), marks);
      // Terraform's quotient is infinite, which we have no value for, and its remainder is the dividend.
      if (operator === '%') return markValue(a, marks);
      return a === 0 ? throwEvaluationFailure('zero is divided by zero') : UNKNOWN_NOT_NULL;
  }
}

function evaluateEquality(expected: boolean, left: HclValue, right: HclValue, budget: EvaluationBudget): HclValue {
  // A test for null is common on large objects, and needs no traversal of their members.
  const shallow = unmarkValue(left) === null || unmarkValue(right) === null;
  if (!shallow) budget.consumeSteps(getValueWeight(left) + getValueWeight(right));
  const isEqual = shallow ? testValueEquality(left, right) : testValueEquality(forceValue(left), forceValue(right));
  const marks = shallow
    ? joinMarks(getMarks(left), getMarks(right))
    : joinMarks(getDeepMarks(left), getDeepMarks(right));
  return markValue(isEqual === null ? UNKNOWN_NOT_NULL : isEqual === expected, toMetadataMarks(marks));
}
