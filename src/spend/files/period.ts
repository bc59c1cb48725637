import { addDays, type DateWindow, getMonthWindow, isDay, isMonth } from '../../model/calendar.ts';
import { type CellParser, getCellText } from './cells.ts';
import { parseMonthText } from './dates.ts';
import type { Preamble } from './layout.ts';

const RANGE = /(\d{4}-\d\d-\d\d)\D{1,8}(\d{4}-\d\d-\d\d)/;

/** A month that is not the start of a date: `billing-2026-08-03.csv` may be named for its creation date. */
const MONTH = /(?<![\da-f])(20\d\d)[-_]?(\d\d)(?![-_]?\d|[a-f])/i;

/** `2026-07_2026-09` or `202607 to 202609`. */
const MONTH_RANGE = /(?<!\d)(20\d\d)[-_]?(\d\d)\D{1,8}(20\d\d)[-_]?(\d\d)(?![-_]?\d)/;

/** `Oct 2026`, `2026-october` or `10.2026`, with no day beside it. */
const MONTH_NAME_PATTERNS = [
  /(?<![a-z]|\d(?:st|nd|rd|th)?[-_. ]*)([a-z]{3,9})[-_., ]*(20\d\d)(?![-_.]?\d)/gi,
  /(?<!\d)(?=20\d\d[-_. ]*([a-z]{3,9})(?![a-z]|[-_. ]*\d))(20\d\d)/gi,
  /(?<![\da-z]|\d[-_. ])(\d\d)[-_.](20\d\d)(?![-_.]?\d)/gi,
];

/** The period that a file states: in its preamble, else its sheet name, else its file name, as console downloads do. */
export function detectBillingPeriod(
  fileName: string,
  sheet: string,
  preamble: Preamble,
  cells: CellParser,
): DateWindow | null {
  const getPreambleCell = (...keys: string[]): unknown =>
    keys.map((key) => preamble.get(key)).find((cell) => getCellText(cell));
  const month = parseMonthText(
    getCellText(getPreambleCell('invoicemonth', 'billingmonth', 'billingperiod', 'month', 'period')),
  );
  if (month) return getMonthWindow(month);
  const [start, end] = [getPreambleCell('startdate', 'periodstart'), getPreambleCell('enddate', 'periodend')];
  if (start && end) return toInclusiveWindow(cells.parseDate(start)?.day, cells.parseDate(end)?.day);

  const range = RANGE.exec(getCellText(getPreambleCell('daterange', 'timerange', 'billingperiod', 'period')));
  // A sheet called `Oct 15` may be named for a day, and Excel names one after the first 31 letters of its CSV file.
  const sheetMonth = /\d{4}/.test(sheet) ? parseMonthText(sheet) : null;
  if (!range && sheetMonth) return getMonthWindow(sheetMonth);
  return range ? toInclusiveWindow(range[1], range[2]) : getPeriodOfName(fileName);
}

export function getPeriodOfName(fileName: string): DateWindow | null {
  const [, first, last] = RANGE.exec(fileName) ?? [];
  if (first) return toInclusiveWindow(first, last);
  const months = MONTH_RANGE.exec(fileName) ?? [];
  const [from, to] = [months.slice(1, 3).join('-'), months.slice(3).join('-')];
  if (isMonth(from) && isMonth(to) && from <= to)
    return { since: getMonthWindow(from).since, until: getMonthWindow(to).until };
  const fileNameMonth = parseMonthInName(fileName);
  return fileNameMonth ? getMonthWindow(fileNameMonth) : null;
}

function parseMonthInName(name: string): string | null {
  const numbered = MONTH.exec(name)?.slice(1).join('-') ?? '';
  if (isMonth(numbered)) return numbered;
  // `Jul-Sep 2026` is a quarter.
  const monthWords = (name.match(/[a-z]+/gi) ?? []).filter((word) => parseMonthText(`${word} 2026`));
  const matchedMonths = MONTH_NAME_PATTERNS.flatMap((pattern) => [...name.matchAll(pattern)]).flatMap(
    ([, month, year]) => parseMonthText(`${month}-${year}`) ?? [],
  );
  return monthWords.length <= 1 && matchedMonths.length === 1 ? (matchedMonths[0] ?? null) : null;
}

/** The month that a period lies in, or null when it crosses into another. */
export function getSingleMonth(period: DateWindow | null): string | null {
  const month = period?.since.slice(0, 7) ?? null;
  return period && month === addDays(period.until, -1).slice(0, 7) ? month : null;
}

function toInclusiveWindow(first = '', last = ''): DateWindow | null {
  return isDay(first) && isDay(last) && first <= last ? { since: first, until: addDays(last, 1) } : null;
}
