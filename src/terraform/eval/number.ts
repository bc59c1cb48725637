import { EVALUATION_LIMITS, LimitExceededError } from './limits.ts';

/**
 * Terraform's numbers are binary floats of 512 bits, and `ceil` and `==` can tell them from both doubles and decimals.
 * An integer up to 2^53, or a decimal of up to 15 digits, is a plain number that stands for the float nearest to
 * its digits. Any other is the exact ratio of its float.
 */
export class BigNumber {
  readonly numerator: bigint;
  readonly denominator: bigint;

  constructor(numerator: bigint, denominator: bigint) {
    this.numerator = numerator;
    this.denominator = denominator;
  }
}

export type Numeric = number | BigNumber;

const PRECISION = 512;
/** Longer fractions are rounding noise, which depends on the precision of each operand and so on its history. */
const MAX_FRACTION_DIGITS = 40;
const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === 'number' || value instanceof BigNumber;
}

export function parseNumeric(text: string): Numeric | null {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  if (text === '-0') return -0;
  const ratio = parseRatio(text);
  return ratio && simplifyRatio(ratio);
}

function parseRatio(text: string): BigNumber | null {
  const [, sign = '', integerPart = '', fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
  if (integerPart === '' && fraction === '') return null;
  if (text.length > EVALUATION_LIMITS.digits || Math.abs(Number(exponent)) > EVALUATION_LIMITS.digits)
    throwDigitLimit();
  const { numerator, denominator } = scaleByPowerOfTen(
    new BigNumber(BigInt(sign + integerPart + fraction), 1n),
    Number(exponent) - fraction.length,
  );
  return roundToFloat(numerator, denominator);
}

function throwDigitLimit(): never {
  throw new LimitExceededError('digits in a number', EVALUATION_LIMITS.digits);
}

function scaleByPowerOfTen({ numerator, denominator }: BigNumber, power: number): BigNumber {
  const factor = 10n ** BigInt(Math.abs(power));
  return power < 0 ? new BigNumber(numerator, denominator * factor) : new BigNumber(numerator * factor, denominator);
}

function getMagnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

function getBitLength(value: bigint): number {
  return getMagnitude(value).toString(2).length;
}

function roundHalfEven({ numerator, denominator }: BigNumber): bigint {
  const size = getMagnitude(numerator);
  const doubledRemainder = (size % denominator) * 2n;
  const quotient = size / denominator;
  const rounded =
    doubledRemainder > denominator || (doubledRemainder === denominator && quotient % 2n === 1n)
      ? quotient + 1n
      : quotient;
  return numerator < 0n ? -rounded : rounded;
}

function roundToFloat(numerator: bigint, denominator: bigint): BigNumber {
  if (denominator < 0n) return roundToFloat(-numerator, -denominator);
  if (numerator === 0n) return new BigNumber(0n, 1n);
  const size = getBitLength(numerator) - getBitLength(denominator);
  if (Math.abs(size) > EVALUATION_LIMITS.digits * 4) throwDigitLimit();
  const shiftRatio = (bitCount: bigint): BigNumber =>
    bitCount < 0n
      ? new BigNumber(numerator, denominator << -bitCount)
      : new BigNumber(numerator << bitCount, denominator);
  let shift = BigInt(PRECISION - size);
  const trial = shiftRatio(shift);
  if (getBitLength(trial.numerator / trial.denominator) > PRECISION) shift -= 1n;
  const mantissa = roundHalfEven(shiftRatio(shift));
  return shift < 0n ? new BigNumber(mantissa << -shift, 1n) : new BigNumber(mantissa, 1n << shift);
}

function toRatio(value: Numeric): BigNumber {
  if (typeof value !== 'number') return value;
  return (Number.isInteger(value) ? null : parseRatio(String(value))) ?? new BigNumber(BigInt(value), 1n);
}

function simplifyRatio(ratio: BigNumber): Numeric {
  const integerPart = toExactInteger(ratio);
  if (integerPart !== null) return fromBigInt(integerPart);
  const short = toDouble(ratio, 15);
  const exact =
    !Number.isInteger(short) && Math.abs(short) >= 1e-6 && Number.isFinite(short) && compareNumbers(short, ratio) === 0;
  return exact ? short : ratio;
}

export function fromBigInt(value: bigint): Numeric {
  return getMagnitude(value) <= Number.MAX_SAFE_INTEGER ? Number(value) : roundToFloat(value, 1n);
}

/** Null for a number with a fraction. */
export function toExactInteger(value: Numeric): bigint | null {
  const { numerator, denominator } = toRatio(value);
  return numerator % denominator === 0n ? numerator / denominator : null;
}

export function toDouble(value: Numeric, count = 25): number {
  if (typeof value === 'number') return value;
  const { digits, exponent } = getSignificantDigits(value, count);
  return Number(`${value.numerator < 0n ? '-' : ''}0.${digits}e${exponent + 1}`);
}

/** The first `count` digits, rounded, and the power of ten of the first. */
export function getSignificantDigits(value: Numeric, count: number): { digits: string; exponent: number } {
  const { numerator, denominator } = toRatio(value);
  if (numerator === 0n) return { digits: '0'.repeat(count), exponent: 0 };
  const size = new BigNumber(getMagnitude(numerator), denominator);
  let exponent = size.numerator.toString().length - denominator.toString().length;
  const leading = scaleByPowerOfTen(size, -exponent);
  if (leading.numerator < leading.denominator) exponent -= 1;
  const digits = roundHalfEven(scaleByPowerOfTen(size, count - 1 - exponent)).toString();
  return { digits: digits.slice(0, count), exponent: exponent + digits.length - count };
}

/** The digits of the number without its sign, rounded to `decimalPlaces` after the point. */
export function formatFixedDigits(value: Numeric, decimalPlaces: number): string {
  const digits = getMagnitude(roundHalfEven(scaleByPowerOfTen(toRatio(value), decimalPlaces)))
    .toString()
    .padStart(decimalPlaces + 1, '0');
  return decimalPlaces === 0 ? digits : `${digits.slice(0, -decimalPlaces)}.${digits.slice(-decimalPlaces)}`;
}

/** The fewest digits that give the number back, or null when only rounding noise would. */
export function getShortestDigits(value: Numeric): { digits: string; exponent: number } | null {
  const integerPart = toExactInteger(value);
  if (integerPart !== null && getBitLength(integerPart) <= PRECISION) {
    const digits = getMagnitude(integerPart).toString();
    return { digits: digits.replace(/(?<=.)0+$/, ''), exponent: digits.length - 1 };
  }
  const { digits, exponent } = getSignificantDigits(value, MAX_FRACTION_DIGITS);
  const { numerator, denominator } = toRatio(value);
  const roundTripped = scaleByPowerOfTen(new BigNumber(BigInt(digits), 1n), exponent + 1 - digits.length);
  const isEqual =
    compareNumbers(
      roundToFloat(roundTripped.numerator, roundTripped.denominator),
      new BigNumber(getMagnitude(numerator), denominator),
    ) === 0;
  return isEqual ? { digits: digits.replace(/0+$/, ''), exponent } : null;
}

/** The number as Terraform converts it to a string, or null when that is undetermined. */
export function formatNumeric(value: Numeric): string | null {
  if (typeof value === 'number') return Object.is(value, -0) ? '-0' : String(value);
  const shortest = getShortestDigits(value);
  if (!shortest) return null;
  const { digits, exponent } = shortest;
  const sign = value.numerator < 0n ? '-' : '';
  if (exponent < 0) return `${sign}0.${'0'.repeat(-exponent - 1)}${digits}`;
  const fraction = digits.slice(exponent + 1);
  return sign + digits.slice(0, exponent + 1).padEnd(exponent + 1, '0') + (fraction && `.${fraction}`);
}

export function compareNumbers(a: Numeric, b: Numeric): number {
  if (typeof a === 'number' && typeof b === 'number') return Math.sign(a - b);
  const [x, y] = [toRatio(a), toRatio(b)];
  const difference = x.numerator * y.denominator - y.numerator * x.denominator;
  return difference < 0n ? -1 : difference > 0n ? 1 : 0;
}

export function negateNumeric(value: Numeric): Numeric {
  return typeof value === 'number' ? -value : new BigNumber(-value.numerator, value.denominator);
}

export function floorNumeric(value: Numeric): Numeric {
  if (typeof value === 'number') return Math.floor(value) + 0;
  const { numerator, denominator } = value;
  return fromBigInt(numerator / denominator - (numerator % denominator < 0n ? 1n : 0n));
}

/** The divisor of `/` and `%` must not be zero. */
export function applyArithmetic(operator: '+' | '-' | '*' | '/' | '%', a: Numeric, b: Numeric): Numeric {
  if (typeof a === 'number' && typeof b === 'number' && Number.isInteger(a) && Number.isInteger(b)) {
    const integerResult = computeIntegerResult(operator, a, b);
    if (Number.isSafeInteger(integerResult)) return integerResult;
  }
  if (a === 0 && operator !== '+' && operator !== '-' && operator !== '%') return a * compareNumbers(b, 0);
  if (b === 0 && operator === '*') return b * compareNumbers(a, 0);
  if (operator === '-') return applyArithmetic('+', a, negateNumeric(b));
  if (operator === '%') {
    const { numerator, denominator } = toRatio(applyArithmetic('/', a, b));
    return applyArithmetic('-', a, applyArithmetic('*', b, fromBigInt(numerator / denominator)));
  }
  const [x, y] = [toRatio(a), toRatio(b)];
  if (operator === '+')
    return simplifyRatio(
      roundToFloat(x.numerator * y.denominator + y.numerator * x.denominator, x.denominator * y.denominator),
    );
  if (operator === '*') return simplifyRatio(roundToFloat(x.numerator * y.numerator, x.denominator * y.denominator));
  return simplifyRatio(roundToFloat(x.numerator * y.denominator, x.denominator * y.numerator));
}

function computeIntegerResult(operator: string, a: number, b: number): number {
  if (operator === '+') return a + b;
  if (operator === '-') return a - b;
  if (operator === '*') return a * b;
  if (operator === '%') return (a % b) + 0;
  return a % b === 0 ? a / b : Number.NaN;
}
