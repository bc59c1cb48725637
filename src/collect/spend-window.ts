import type { DateWindow } from '../model/calendar.ts';
import {
  addDays,
  addMonths,
  countWindowDays,
  formatUtcDay,
  formatUtcMonth,
  getMonthWindow,
  isDay,
  isMonth,
} from '../model/calendar.ts';
import { UsageError } from '../model/diagnostic.ts';
import { compareText } from '../model/values.ts';
import type { CaptureScope } from './collector.ts';

const DEFAULT_DAYS = 30;
const DEFAULT_MONTHS = 12;
const MAX_WINDOW_DAYS = 3660;

type WindowFlags = Pick<CaptureScope, 'since' | 'until' | 'month'>;

/** The complete UTC days to capture. Today is still being metered, so a window that reaches it is truncated. */
export function resolveDayWindow(flags: WindowFlags, now: Date): DateWindow & { isTruncated: boolean } {
  checkFlags(flags);
  const today = formatUtcDay(now);
  const month = flags.month === undefined ? undefined : getMonthWindow(flags.month);
  const hasDateFlags = flags.since !== undefined || flags.until !== undefined;
  const end = (hasDateFlags ? flags.until : month?.until) ?? today;
  const until = getEarlierDate(end, today);
  const since = (hasDateFlags ? flags.since : month?.since) ?? addDays(until, -DEFAULT_DAYS);
  if (since >= until) {
    throw new UsageError(`The window starts on ${since} and holds no complete day yet: it is ${today} in UTC.`);
  }
  return { ...checkLength({ since, until }), isTruncated: end > today };
}

/**
 * The first and last month of monthly billing to capture. `--month` brings the month before it, to compare with;
 * the default is the running month and the twelve before it.
 */
export function resolveMonthRange(flags: WindowFlags, now: Date): { first: string; last: string } {
  checkFlags(flags);
  const currentMonth = formatUtcMonth(now);
  const hasDateFlags = flags.since !== undefined || flags.until !== undefined;
  const end = (hasDateFlags ? flags.until && addDays(flags.until, -1).slice(0, 7) : flags.month) ?? currentMonth;
  const last = getEarlierDate(end, currentMonth);
  const first =
    flags.since?.slice(0, 7) ?? addMonths(last, hasDateFlags || flags.month === undefined ? -DEFAULT_MONTHS : -1);
  if (first > last || (!hasDateFlags && end > currentMonth)) {
    throw new UsageError(`The requested billing period has not begun: it is ${currentMonth} in UTC.`);
  }
  checkLength({ since: `${first}-01`, until: `${last}-01` });
  return { first, last };
}

/** The days of the months `first` to `last`. */
export function getMonthsWindow(first: string, last: string): DateWindow {
  return { since: getMonthWindow(first).since, until: getMonthWindow(last).until };
}

function checkFlags({ since, until, month }: WindowFlags): void {
  for (const [flag, day] of Object.entries({ '--since': since, '--until': until })) {
    if (day !== undefined && !isDay(day)) throw new UsageError(`${flag} must be a date such as 2026-01-31.`);
  }
  if (month !== undefined && !isMonth(month)) throw new UsageError('--month must be a month such as 2026-01.');
  if (since !== undefined && until !== undefined && since >= until) {
    throw new UsageError('--since must be earlier than --until, which is the first day left out.');
  }
}

function checkLength(window: DateWindow): DateWindow {
  if (countWindowDays(window) <= MAX_WINDOW_DAYS) return window;
  throw new UsageError(`The window is over the limit of ${MAX_WINDOW_DAYS} days. Give a later --since.`);
}

function getEarlierDate(a: string, b: string): string {
  return compareText(a, b) < 0 ? a : b;
}
