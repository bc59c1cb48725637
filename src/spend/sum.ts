import { Money, ZERO } from './money.ts';

/**
 * An exact amount. A number is an integer count of billionths, which represents nearly every cell of an export:
 * making a decimal of each would take longer than parsing the CSV.
 */
export type ExactAmount = Money | number;

const BILLION = 1e9;

/** Below this, nine decimals make at most 15 digits, all of which a double holds. */
const MAX_FAST_PATH_AMOUNT = 1e6;

/** A number of at most 15 digits as billionths, or null when it is too large or too fine for that. */
export function toBillionths(amount: number): number | null {
  const count = Math.round(amount * BILLION);
  return Math.abs(amount) < MAX_FAST_PATH_AMOUNT && count / BILLION === amount ? count : null;
}

export function toMoney(amount: ExactAmount): Money {
  return typeof amount === 'number' ? new Money(amount).dividedBy(BILLION) : amount;
}

/** An exact running total. Integers add exactly up to 2^53, and are flushed into a decimal well before that. */
export class ExactSum {
  private count = 0;
  private flushedTotal: Money = ZERO;

  add(amount: ExactAmount): void {
    if (typeof amount !== 'number') this.flushedTotal = this.flushedTotal.plus(amount);
    else {
      this.count += amount;
      if (Math.abs(this.count) > 2 ** 52) this.flushCount();
    }
  }

  get value(): Money {
    if (this.count !== 0) this.flushCount();
    return this.flushedTotal;
  }

  private flushCount(): void {
    this.flushedTotal = this.flushedTotal.plus(toMoney(this.count));
    this.count = 0;
  }
}
