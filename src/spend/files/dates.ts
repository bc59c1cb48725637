import type { DateOrder } from '../../model/billing-options.ts';
import { isDay } from '../../model/calendar.ts';
import { DAY_MS } from '../../model/clock.ts';

/** A date as written in UTC or Pacific time, the zones that providers write. From any other zone it is moved to UTC. */
export interface ParsedDate {
  day: string;
  month: string;
  dayOfMonth: number;
  /** HH:MM, and 00:00 when there is none. */
  time: string;
  /** Set when it was moved to UTC. */
  instant?: number;
}

/** What a date's text can mean. Only `03/04/2026` and its like differ by order. */
export type DateCandidates = Record<DateOrder, ParsedDate | null>;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const TIME =
  /(?:,? |T)(?:at )?(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)? ?([ap]m)? ?(?:Z|[a-z]{3,4})? ?(?:([+-])(\d\d?)(?::?(\d\d))?)?$/i;

/** In minutes. */
const PROVIDER_OFFSETS = [0, -420, -480];

/** Excel counts days from here. */
const SERIAL_EPOCH = Date.UTC(1899, 11, 30);
const [FIRST_YEAR, LAST_YEAR] = [2005, 2099];
const MAX_CELL_LENGTH = 80;

export function parseDateCandidates(cell: string): DateCandidates | null {
  if (cell.length > MAX_CELL_LENGTH) return null;
  const text = cell.normalize('NFKC').replace(/\s+/g, ' ').replace(/^'/, '').trim();
  const isNumericDate = /^\d+(?:[.,]\d+)?(?:e\+?\d+)?$/i.test(text) && !/^20\d{6}$/.test(text);
  if (isNumericDate) return toUnambiguousCandidates(fromNumericDate(Number(text.replace(',', '.'))));

  const timeMatch = TIME.exec(text);
  const [, hour = '0', minute = '00', meridiem, sign, zoneHours = '0', zoneMinutes = '0'] = timeMatch ?? [];
  const offset = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const hours = meridiem ? (Number(hour) % 12) + (meridiem.toLowerCase() === 'pm' ? 12 : 0) : Number(hour);
  const buildDate = (year?: string, month?: string | number, day?: string): ParsedDate | null =>
    fromZone(createParsedDate(year, month, day, `${padTwoDigits(hours)}:${minute}`), offset);
  const date = text.slice(0, timeMatch?.index).replace(/^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i, '');

  const yearFirst = /^(\d{4})[-/. ] ?(\d\d?)[-/. ] ?(\d\d?)[.Z]?$/.exec(date) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(date);
  if (yearFirst) return toUnambiguousCandidates(buildDate(yearFirst[1], yearFirst[2], yearFirst[3]));

  const yearLast = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)$/.exec(date);
  if (yearLast) {
    const [, first, separator, second, year] = yearLast;
    const [dmy, mdy] = [buildDate(year, second, first), buildDate(year, first, second)];
    // No locale writes month.day.year.
    if (separator === '.' || dmy?.day === mdy?.day) return toUnambiguousCandidates(dmy);
    return { dmy, mdy };
  }

  const tokens = date.replace(/(?<=\d)(?:st|nd|rd|th)\b/i, '').split(/[-/., ]+/);
  const monthTokenIndex = tokens.findIndex((token) => parseMonthName(token) > 0);
  const numbers = tokens.filter((token) => /^\d+$/.test(token));
  if (monthTokenIndex < 0 || tokens.length !== 3 || numbers.length !== 2) return null;
  const [day, year] = numbers[0]?.length === 4 ? numbers.reverse() : numbers;
  return toUnambiguousCandidates(buildDate(year, parseMonthName(tokens[monthTokenIndex] ?? ''), day));
}

/**
 * The month of `202607`, `2026-07`, `07/2026`, `July 2026` or `Jul-26`. Null for anything else, including a full date.
 */
export function parseMonthText(cell: string): string | null {
  if (cell.length > MAX_CELL_LENGTH) return null;
  // A spreadsheet takes 202607 for a number, and may give it a separator, decimals or an exponent.
  const normalized = cell.normalize('NFKC').trim().replace(/^'/, '');
  const text = /^2\.\d+e\+?0?5$/i.test(normalized)
    ? String(Number(normalized))
    : normalized.replace(/^(20\d)[,.'’\s]?(\d{3})(?:[.,]0+)?$/, '$1$2');
  const [, year, month] = /^(\d{4})(\d\d)$/.exec(text) ?? /^(\d{4})[-/. ](\d\d?|[a-z]+)$/i.exec(text) ?? [];
  const [, monthFirst, yearLast] =
    /^(\d\d?)[-/.](\d{4})$/.exec(text) ?? /^([a-z]+)[-/., ]+(\d{4}|\d\d)$/i.exec(text) ?? [];
  const monthText = month ?? monthFirst ?? '';
  return (
    createParsedDate(year ?? yearLast, Number(monthText) || parseMonthName(monthText), '1', '00:00')?.month ?? null
  );
}

function fromZone(localDate: ParsedDate | null, offset: number): ParsedDate | null {
  // A date without a time, such as the start of a billing period, is written as local midnight with a zone.
  if (!localDate || localDate.time === '00:00' || PROVIDER_OFFSETS.includes(offset)) return localDate;
  const instant = Date.parse(`${localDate.day}T${localDate.time}Z`) - offset * 60_000;
  const utc = fromNumericDate(instant);
  return utc && { ...utc, instant };
}

/** The day on which Google bills an instant. */
export function getPacificDay(instant: number): string {
  return Temporal.Instant.fromEpochMilliseconds(instant)
    .toZonedDateTimeISO('America/Los_Angeles')
    .toPlainDate()
    .toString();
}

function parseMonthName(token: string): number {
  return token.length < 3 ? 0 : MONTHS.findIndex((name) => name.startsWith(token.toLowerCase())) + 1;
}

/** A spreadsheet's day number, or Unix time in seconds, milliseconds or microseconds: their ranges do not meet. */
function toEpochMilliseconds(count: number): number {
  if (count < 1e5) return SERIAL_EPOCH + count * DAY_MS;
  if (count < 1e11) return count * 1000;
  return count < 1e14 ? count : count / 1000;
}

function fromNumericDate(count: number): ParsedDate | null {
  const time = new Date(toEpochMilliseconds(count));
  // A spreadsheet's fraction of a day can be slightly less than the hour that it represents.
  time.setTime(Math.round(time.getTime() / 1000) * 1000);
  if (Number.isNaN(time.getTime())) return null;
  const [, year, month, day, timeText = ''] = /^(\d+)-(\d+)-(\d+)T(\d+:\d+)/.exec(time.toISOString()) ?? [];
  return createParsedDate(year, month, day, timeText);
}

function createParsedDate(year = '', month: string | number = '', dayOfMonth = '', time: string): ParsedDate | null {
  const fullYear = Number(year.length === 2 ? `20${year}` : year);
  const day = `${fullYear}-${padTwoDigits(month)}-${padTwoDigits(dayOfMonth)}`;
  if (fullYear < FIRST_YEAR || fullYear > LAST_YEAR || !isDay(day)) return null;
  return { day, month: day.slice(0, 7), dayOfMonth: Number(dayOfMonth), time };
}

function padTwoDigits(number: string | number): string {
  return String(number).padStart(2, '0');
}

function toUnambiguousCandidates(date: ParsedDate | null): DateCandidates | null {
  return date && { dmy: date, mdy: date };
}
