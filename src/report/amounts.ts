import { Decimal } from 'decimal.js';

/** Adds decimal strings exactly, and writes the sum with as many decimals as they have. */
export function sumDecimalStrings(amounts: readonly string[]): string {
  const decimalPlaces = amounts.reduce(
    (maxPlaces, amount) => Math.max(maxPlaces, amount.split('.')[1]?.length ?? 0),
    0,
  );
  return amounts.reduce((total, amount) => total.plus(amount), new Decimal(0)).toFixed(decimalPlaces);
}
