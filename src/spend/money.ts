import { Decimal } from 'decimal.js';

/** Wide enough that no sum of real amounts is ever rounded: OpenAI writes 30 decimals, and no amount reaches 10^15. */
export const Money = Decimal.clone({ precision: 64, rounding: Decimal.ROUND_HALF_UP });
export type Money = Decimal;

export const ZERO: Money = new Money(0);

const AMOUNT_PATTERN = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,5})?$/i;
const MAX_AMOUNT_LENGTH = 100;
const MAX_EXPONENT = 14;

/** The currencies of Google's billing accounts that have no minor unit. */
const ZERO_DECIMAL_CURRENCIES = new Set(['JPY', 'KRW', 'VND', 'CLP']);

/** An amount as programs write it: a number, or its text. Null for anything else. */
export function parseAmount(value: unknown): Money | null {
  const isValid =
    typeof value === 'string'
      ? value.length <= MAX_AMOUNT_LENGTH && AMOUNT_PATTERN.test(value)
      : Number.isFinite(value);
  const amount = isValid ? new Money(value as string | number) : null;
  return amount && amount.e <= MAX_EXPONENT ? amount : null;
}

export function sumMoney<Item>(items: Iterable<Item>, getAmount: (item: Item) => Money): Money {
  let total = ZERO;
  for (const item of items) {
    const amount = getAmount(item);
    if (amount !== ZERO) total = total === ZERO ? amount : total.plus(amount);
  }
  return total;
}

export function getCurrencyDecimals(currency: string): number {
  return ZERO_DECIMAL_CURRENCIES.has(currency) ? 0 : 2;
}

export function roundMoney(amount: Money, currency: string): Money {
  const result = amount.toDecimalPlaces(getCurrencyDecimals(currency));
  // Else a tiny credit would be written as -0.00.
  return result.isZero() ? ZERO : result;
}

export function formatMoneyAmount(amount: Money, currency: string): string {
  return roundMoney(amount, currency).toFixed(getCurrencyDecimals(currency));
}

export function toRoundedNumber(amount: Money, currency: string): number {
  return roundMoney(amount, currency).toNumber();
}

/**
 * Rounds amounts so that they add up to `total`, which is their sum rounded either way. The cents that independent
 * rounding gains or loses go to the amounts that were nearest to rounding the other way.
 */
export function roundToTotal(amounts: readonly Money[], total: Money, currency: string): Money[] {
  const results = amounts.map((amount) => roundMoney(amount, currency));
  const roundingDifference = total.minus(sumMoney(results, (amount) => amount));
  if (roundingDifference.isZero()) return results;
  const step = new Money(10).pow(-getCurrencyDecimals(currency)).times(roundingDifference.s);
  const nearest = amounts
    .map((amount, index) => ({ index, remainder: amount.minus(results[index] ?? ZERO).times(roundingDifference.s) }))
    .sort((a, b) => b.remainder.comparedTo(a.remainder));
  for (const { index } of nearest.slice(0, roundingDifference.dividedBy(step).toNumber())) {
    results[index] = step.plus(results[index] ?? ZERO);
  }
  return results;
}
