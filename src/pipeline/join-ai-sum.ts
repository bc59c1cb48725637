/** The profiles' amounts are already rounded to cents, so they are added as integer cents. */
export function sumAmounts(amounts: number[]): number {
  return amounts.reduce((cents, amount) => cents + Math.round(amount * 100), 0) / 100;
}
