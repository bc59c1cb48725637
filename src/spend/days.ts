import { countWindowDays, type DateWindow, getMonthWindow } from '../model/calendar.ts';

/** Days of one month as bits, the first day lowest. Zero means that the days are not known. */
export type DayMask = number;

export const ALL_DAYS_MASK: DayMask = 0x7fffffff;

export function toDayMask(dayOfMonth: number): DayMask {
  return 1 << (dayOfMonth - 1);
}

/** The days of `month` that lie inside `window`. */
export function getWindowDayMask(month: string, window: DateWindow): DayMask {
  const { since, until } = getMonthWindow(month);
  if (window.until <= since || window.since >= until) return 0;
  const firstDay = window.since <= since ? 1 : Number(window.since.slice(8));
  const endDay = window.until >= until ? countWindowDays({ since, until }) + 1 : Number(window.until.slice(8));
  return Math.max(0, 2 ** (endDay - 1) - 2 ** (firstDay - 1));
}

export function countMaskDays(month: string, days: DayMask): number {
  return (days & getWindowDayMask(month, getMonthWindow(month))).toString(2).replaceAll('0', '').length;
}

export function coversMonth(month: string, days: DayMask): boolean {
  return countMaskDays(month, days) === countWindowDays(getMonthWindow(month));
}
