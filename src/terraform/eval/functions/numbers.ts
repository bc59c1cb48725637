import { throwUnknownResult } from '../convert.ts';
import { BIG_ARITHMETIC_STEP_COST, EVALUATION_LIMITS, LimitExceededError, throwEvaluationFailure } from '../limits.ts';
import {
  applyArithmetic,
  compareNumbers,
  floorNumeric,
  fromBigInt,
  type Numeric,
  negateNumeric,
  parseNumeric,
  toDouble,
} from '../number.ts';
import type { UnmarkedValue } from '../value.ts';
import {
  type BuiltinTable,
  defineFixedFunction,
  defineVariadicFunction,
  requireInteger,
  requireKnown,
  requireNumber,
  requireSequence,
} from './signature.ts';

const DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

/** `log` and `pow` work on doubles. */
function fromDouble(value: number): Numeric {
  return (
    (Number.isFinite(value) && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? parseNumeric(String(value)) : null) ??
    throwUnknownResult()
  );
}

function computePower(base: number, exponent: number): Numeric {
  const result = exponent === 0.5 ? Math.sqrt(base) : base ** exponent;
  // Go and JavaScript may differ in the last digit of a result that is not exact.
  const exact = Number.isInteger(exponent) && Number.isInteger(Math.log2(Math.abs(result))) && Math.abs(result) > 1e-6;
  const isIntegerPower = Number.isInteger(base) && Number.isInteger(exponent) && exponent >= 0;
  return exponent === 0.5 || exact || isIntegerPower ? fromDouble(result) : throwUnknownResult();
}

function computeAbsolute(value: Numeric): Numeric {
  if (typeof value === 'number') return Math.abs(value);
  return value.numerator < 0n ? negateNumeric(value) : value;
}

function parseInteger(input: UnmarkedValue, base: number): Numeric {
  const value = requireKnown(input);
  if (typeof value !== 'string' || base < 2 || base > DIGITS.length)
    return throwEvaluationFailure('it takes a string and a base from 2 to 62');
  if (value.length > EVALUATION_LIMITS.digits)
    throw new LimitExceededError('digits in a number', EVALUATION_LIMITS.digits);
  const digits = (base <= 36 ? value.toLowerCase() : value).replace(/^[+-]/, '');
  let result = 0n;
  for (const character of digits || ' ') {
    const digit = DIGITS.indexOf(character);
    if (digit < 0 || digit >= base) throwEvaluationFailure('the text is no number in that base');
    result = result * BigInt(base) + BigInt(digit);
  }
  return fromBigInt(value.startsWith('-') ? -result : result);
}

export const NUMBER_FUNCTIONS: BuiltinTable = {
  abs: defineFixedFunction([requireNumber], computeAbsolute),
  ceil: defineFixedFunction([requireNumber], (value) => applyArithmetic('-', 0, floorNumeric(negateNumeric(value)))),
  floor: defineFixedFunction([requireNumber], (value) => floorNumeric(value)),
  log: defineFixedFunction([requireNumber, requireNumber], (value, base) =>
    fromDouble(Math.log(toDouble(value)) / Math.log(toDouble(base))),
  ),
  max: defineVariadicFunction(requireNumber, 1, (values) =>
    values.reduce((a, b) => (compareNumbers(a, b) < 0 ? b : a)),
  ),
  min: defineVariadicFunction(requireNumber, 1, (values) =>
    values.reduce((a, b) => (compareNumbers(a, b) > 0 ? b : a)),
  ),
  parseint: defineFixedFunction([requireKnown, requireInteger], parseInteger),
  pow: defineFixedFunction([requireNumber, requireNumber], (base, exponent) =>
    computePower(toDouble(base), toDouble(exponent)),
  ),
  signum: defineFixedFunction([requireInteger], (value) => Math.sign(value) + 0),
  sum: defineFixedFunction([requireSequence], ({ items }, { budget }) => {
    const values = items.map(requireNumber);
    if (values.length === 0) throwEvaluationFailure('the list is empty');
    if (!values.every(Number.isInteger)) budget.consumeSteps(values.length * BIG_ARITHMETIC_STEP_COST);
    return values.reduce((a, b) => applyArithmetic('+', a, b));
  }),
};
