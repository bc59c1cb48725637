import { parseCurrency } from '../../../spend/currency.ts';
import { parseAmountCandidates } from '../../../spend/files/amounts.ts';
import { getCellText } from '../../../spend/files/cells.ts';
import type { HeaderTranslation, TableRow } from '../../../spend/files/layout.ts';
import { type Money, sumMoney } from '../../../spend/money.ts';
import { reportsLayout } from './reports.ts';

/** The English titles of the money columns, by their number. The console has had both sets. */
const MONEY_TITLES: Record<number, string[]> = {
  5: ['Cost', 'Discounts', 'Promotions and others', 'Unrounded subtotal', 'Subtotal'],
  6: ['List cost', 'Negotiated savings', 'Savings programs', 'Other savings', 'Unrounded subtotal', 'Subtotal'],
};
const CURRENCY_SUFFIX = /\(([^()]{1,6})\)$/;
const CATALOG_ID = /^[0-9A-F]{4}(?:-[0-9A-F]{4}){2}$/;

/**
 * Recognises a Reports download in any language by its shape: the money columns end in a currency, and in each row the
 * cost and the savings add up to the subtotal.
 */
export function translateReportsHeader(header: TableRow, followingRows: readonly TableRow[]): HeaderTranslation | null {
  const currencySymbols = header.map((cell) => CURRENCY_SUFFIX.exec(getCellText(cell).normalize('NFKC'))?.[1] ?? '');
  const start = currencySymbols.findIndex((mark) => parseCurrency(mark) !== null);
  const moneyColumnCount = currencySymbols.filter((mark) => mark === currencySymbols[start]).length;
  const moneyTitles = MONEY_TITLES[moneyColumnCount];
  if (start < 1 || !moneyTitles) return null;
  const rows = followingRows.filter((row) => getCellText(row[0]) !== '');
  const mark = (['point', 'comma'] as const).find((each) =>
    rows.every((row) => hasConsistentSubtotal(row.slice(start, start + moneyColumnCount), each)),
  );
  if (rows.length === 0 || !mark) return null;

  const dimensions = inferDimensionTitles(
    Array.from({ length: start }, (_, index) => rows.map((row) => getCellText(row[index]))),
  );
  const titles = [
    ...dimensions,
    ...moneyTitles.map((title) => `${title} (${currencySymbols[start]})`),
    ...header.slice(start + moneyColumnCount).map((_, index) => `Column ${index}`),
  ];
  let footers: Money[] = [];
  const labelIndex = start + moneyColumnCount - 3;
  return {
    layout: reportsLayout,
    titles,
    translateRow(row) {
      const amount = readAmount(row[labelIndex + 1], mark);
      if (getCellText(row[0]) !== '' || !amount || !/\p{L}/u.test(getCellText(row[labelIndex]))) return row;
      const isTotal =
        footers.length > 0 &&
        sumMoney(footers, (each) => each)
          .minus(amount)
          .abs()
          .lessThan(0.01);
      const label = isTotal ? 'Total' : (['Subtotal', 'Tax'][footers.length] ?? 'Adjustments');
      // A sheet is read again with the same header when its conventions are corrected.
      footers = isTotal ? [] : [...footers, amount];
      return row.with(labelIndex, label);
    },
  };
}

function readAmount(cell: unknown, mark: 'point' | 'comma'): Money | null {
  return parseAmountCandidates(getCellText(cell))?.[mark] ?? null;
}

/** Every amount but the unrounded subtotal is rounded, to integers in some currencies. */
function hasConsistentSubtotal(cells: TableRow, mark: 'point' | 'comma'): boolean {
  const amounts = cells.flatMap((cell) => readAmount(getCellText(cell) || '0', mark) ?? []);
  const [unrounded, subtotal] = amounts.slice(-2);
  if (amounts.length < cells.length || !unrounded || !subtotal) return false;
  const computed = sumMoney(amounts.slice(0, -2), (each) => each);
  return computed.minus(unrounded).abs().lessThanOrEqualTo(2) && subtotal.minus(unrounded).abs().lessThanOrEqualTo(0.5);
}

/** Names the columns before the money by their values. An id follows the description or the name that it belongs to. */
function inferDimensionTitles(columns: string[][]): string[] {
  const titles = columns.map((_, index) => `Dimension ${index}`);
  const catalogs = ['Service', 'SKU'];
  for (const [index, values] of columns.entries()) {
    const matchesAllValues = (pattern: RegExp): boolean =>
      values.some(Boolean) && values.every((value) => value === '' || pattern.test(value));
    if (matchesAllValues(/^\d{4}-\d\d-\d\d$/)) titles[index] = 'Date';
    else if (matchesAllValues(/^\d{4}-\d\d$/)) titles[index] = 'Month';
    else if (index > 0 && matchesAllValues(CATALOG_ID)) {
      const catalog = catalogs.shift();
      titles.splice(index - 1, 2, `${catalog} description`, `${catalog} ID`);
    } else if (index > 1 && catalogs.length === 2 && matchesAllValues(/^\d+$/))
      titles.splice(index - 2, 3, 'Project name', 'Project ID', 'Project number');
  }
  return titles;
}
