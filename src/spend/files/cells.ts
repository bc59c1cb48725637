import type { BillingOptions, DateOrder, DecimalMark } from '../../model/billing-options.ts';
import { isCompatibleCurrency } from '../currency.ts';
import { SPEND_MESSAGES } from '../messages.ts';
import { type Money, parseAmount } from '../money.ts';
import { toBillionths, toMoney } from '../sum.ts';
import { parseAmountCandidates } from './amounts.ts';
import { type DateCandidates, type ParsedDate, parseDateCandidates, parseMonthText } from './dates.ts';
import { throwInvalidCell } from './problems.ts';

/** How a file writes ambiguous values. A convention that one pass detects too late is the input of the next pass. */
export interface TableConventions extends Pick<BillingOptions, 'decimalMark' | 'dateOrder'> {
  /** Its discount columns hold positive numbers. */
  positiveCredits?: boolean;
  /** Its rows belong to the months of their own dates, and not to one invoice. */
  severalMonths?: boolean;
}

/** Nearly every amount of an export: at most 15 digits, a point, and not the three decimals that could be thousands. */
const UNAMBIGUOUS_AMOUNT_PATTERN = /^-?(?:0\.\d{1,9}|\d{1,6}\.(?:\d{1,2}|\d{4,9})|\d(?:\.\d{1,8})?e-\d\d?)$/i;

const BLANK = /^(?:|-|null|none|\\N)$/i;

/** A month of hourly rows has 744 different times. */
const MAX_CACHE_ENTRIES = 50_000;

/** Decides between two ways of writing from the cells that can be read only one way. */
class FormatDetector<Choice extends string> {
  private readonly votes = new Map<Choice, number>();
  private appliedFormat: Choice | undefined;
  /** The first cell that could be read both ways. */
  ambiguousCell: { text: string; line: number } | undefined;
  readonly explicitFormat: Choice | undefined;

  constructor(explicitFormat: Choice | undefined) {
    this.explicitFormat = explicitFormat;
    this.appliedFormat = explicitFormat;
  }

  /** A cell that proves a choice counts 1, and one that only suggests it a little. */
  vote(choice: Choice, weight: number = 1): void {
    this.votes.set(choice, (this.votes.get(choice) ?? 0) + weight);
    this.appliedFormat ??= choice;
  }

  getCurrentFormat(fallback: Choice): Choice {
    this.appliedFormat ??= fallback;
    return this.appliedFormat;
  }

  get decided(): boolean {
    return this.explicitFormat !== undefined || this.votes.size > 0;
  }

  get detectedFormat(): Choice | undefined {
    return this.explicitFormat ?? [...this.votes].sort((a, b) => b[1] - a[1])[0]?.[0];
  }

  get needsReparse(): boolean {
    return this.detectedFormat !== undefined && this.detectedFormat !== this.appliedFormat;
  }
}

const HINT_WEIGHT = 1e-9;

/** Reads the amounts and dates of one table, and learns its conventions as it goes. */
export class CellParser {
  /** The line being read, for messages. */
  line = 0;
  /** The currency that the amounts themselves carry. */
  currency: string | null = null;
  private readonly mark: FormatDetector<DecimalMark>;
  private readonly order: FormatDetector<DateOrder>;
  private readonly signs = { positive: 0, negative: 0 };
  private readonly dates = new Map<string, DateCandidates | null>();
  private readonly months = new Map<string, string | null>();
  private readonly conventions: TableConventions;
  private readonly delimiter: string | null;

  constructor(conventions: TableConventions, delimiter: string | null) {
    this.conventions = conventions;
    this.delimiter = delimiter;
    this.mark = new FormatDetector(conventions.decimalMark);
    this.order = new FormatDetector(conventions.dateOrder);
  }

  /** An unambiguous amount as a count of billionths. Null for any other cell, which `parseAmount` then reads. */
  parseBillionths(cell: unknown): number | null {
    if (typeof cell === 'number') return toBillionths(cell);
    if (cell === '0') return 0;
    if (
      typeof cell !== 'string' ||
      !UNAMBIGUOUS_AMOUNT_PATTERN.test(cell) ||
      this.mark.getCurrentFormat('point') !== 'point'
    )
      return null;
    const count = toBillionths(Number(cell));
    if (count !== null) this.mark.vote('point');
    return count;
  }

  /** Null for an empty cell. */
  parseAmount(cell: unknown): Money | null {
    if (typeof cell !== 'string') {
      if (cell === null || cell === undefined) return null;
      return parseAmount(cell) ?? throwInvalidCell(SPEND_MESSAGES.cellNotAmount());
    }
    const count = this.parseBillionths(cell);
    if (count !== null) return toMoney(count);
    if (BLANK.test(cell.trim())) return null;

    const candidates = parseAmountCandidates(cell) ?? throwInvalidCell(SPEND_MESSAGES.cellNotAmount());
    const { point, comma, currency } = candidates;
    if (currency !== null) this.recordCurrency(currency);
    if (point && comma && point.equals(comma)) return point;
    if (point && comma) this.mark.ambiguousCell ??= { text: cell.trim(), line: this.line };
    else this.mark.vote(point ? 'point' : 'comma');
    const mark = this.mark.getCurrentFormat('point');
    return candidates[mark] ?? throwInvalidCell(SPEND_MESSAGES.cellDecimalMarkDiffers({ mark }));
  }

  /** Learns from a number that is no money, such as a quantity. */
  observeNumber(cell: unknown): void {
    if (typeof cell !== 'string' || this.mark.decided) return;
    const { point, comma } = parseAmountCandidates(cell) ?? {};
    if (!point !== !comma) this.mark.vote(point ? 'point' : 'comma', HINT_WEIGHT);
  }

  /** An amount from a column of discounts, negative whichever way the file writes them. */
  parseCredit(cell: unknown): Money | null {
    const amount = this.parseAmount(cell);
    if (!amount || amount.isZero()) return null;
    this.signs[amount.isNegative() ? 'negative' : 'positive'] += 1;
    return this.conventions.positiveCredits ? amount.negated() : amount;
  }

  /** Null for an empty cell. `isPreferred` selects the candidate that the rest of the row suggests. */
  parseDate(cell: unknown, isPreferred?: (candidate: ParsedDate) => boolean): ParsedDate | null {
    const text = getCellText(cell);
    let candidates = this.dates.get(text);
    if (candidates === undefined) {
      candidates = BLANK.test(text)
        ? null
        : (parseDateCandidates(text) ?? throwInvalidCell(SPEND_MESSAGES.cellNotDate()));
      cacheValue(this.dates, text, candidates);
    }
    if (candidates === null || candidates.dmy === candidates.mdy) return candidates?.dmy ?? null;

    const { dmy, mdy } = candidates;
    if (!dmy || !mdy) this.order.vote(dmy ? 'dmy' : 'mdy');
    else if (isPreferred && isPreferred(dmy) !== isPreferred(mdy))
      this.order.vote(isPreferred(dmy) ? 'dmy' : 'mdy', HINT_WEIGHT);
    else this.order.ambiguousCell ??= { text, line: this.line };
    const order = this.order.getCurrentFormat('mdy');
    return (
      candidates[order] ??
      throwInvalidCell(SPEND_MESSAGES.cellDateOrderDiffers({ firstComponent: order === 'dmy' ? 'day' : 'month' }))
    );
  }

  /** Null for an empty cell. A spreadsheet turns a month into its first day. */
  parseMonth(cell: unknown): string | null {
    const text = getCellText(cell);
    let month = this.months.get(text);
    if (month === undefined) {
      month = parseMonthText(text);
      cacheValue(this.months, text, month);
    }
    return month ?? this.parseDate(cell, ({ dayOfMonth }) => dayOfMonth === 1)?.month ?? null;
  }

  /** The conventions for a second pass, or null when the first pass used the right ones. */
  getCorrections(): TableConventions | null {
    const hasInvertedCredits =
      !this.conventions.positiveCredits && this.signs.positive > 0 && this.signs.negative === 0;
    if (!this.mark.needsReparse && !this.order.needsReparse && !hasInvertedCredits) return null;
    const positiveCredits = hasInvertedCredits || this.conventions.positiveCredits;
    return {
      ...this.conventions,
      decimalMark: this.mark.detectedFormat,
      dateOrder: this.order.detectedFormat,
      positiveCredits,
    };
  }

  /** The first ambiguity that no cell has resolved, with the flag that would resolve it. */
  getAmbiguity(isZeroDecimalCurrency: boolean): { problem: string; line: number } | null {
    const [amount, date] = [this.mark, this.order].map(({ detectedFormat, ambiguousCell }) =>
      detectedFormat ? undefined : ambiguousCell,
    );
    // Programs write 1.944 for just under two, and only a locale with decimal commas needs semicolons.
    const isUnambiguous = amount?.text.includes(',') ? isZeroDecimalCurrency : this.delimiter !== ';';
    if (amount && !isUnambiguous) {
      const problem = `${amount.text} could have a decimal point or a decimal comma, and no other amount shows which. Give --decimal-mark point or --decimal-mark comma`;
      return { problem, line: amount.line };
    }
    if (!date) return null;
    const problem = `${date.text} could have the day or the month first, and no other date shows which. Give --date-order dmy or --date-order mdy`;
    return { problem, line: date.line };
  }

  private recordCurrency(currency: string): void {
    const currentCurrency = this.currency ?? currency;
    if (!isCompatibleCurrency(currentCurrency, currency) && !isCompatibleCurrency(currency, currentCurrency))
      throwInvalidCell(SPEND_MESSAGES.cellCurrencyDiffers({ currency, expected: currentCurrency }));
    if (isCompatibleCurrency(currentCurrency, currency)) this.currency = currency;
  }
}

export function getCellText(cell: unknown): string {
  if (typeof cell === 'string') return cell.trim();
  if (cell instanceof Date) return Number.isNaN(cell.getTime()) ? '' : String(cell.getTime());
  return typeof cell === 'number' || typeof cell === 'boolean' ? String(cell) : '';
}

function cacheValue<Value>(cache: Map<string, Value>, text: string, value: Value): void {
  if (cache.size >= MAX_CACHE_ENTRIES) cache.clear();
  cache.set(text, value);
}
