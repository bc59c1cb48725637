import { DAY_MS } from './clock.ts';
import { compareText } from './values.ts';

// Days are YYYY-MM-DD and months YYYY-MM, always in UTC. Both sort as text.

/** A range of days. `until` is exclusive. */
export interface DateWindow {
  since: string;
  until: string;
}

export const MAX_MONTH_DAYS = 31;

export function formatUtcDay(time: Date | number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function formatUtcMonth(time: Date | number): string {
  return formatUtcDay(time).slice(0, 7);
}

export function isDay(text: string): boolean {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
  return !Number.isNaN(time) && formatUtcDay(time) === text;
}

export function isMonth(text: string): boolean {
  return isDay(`${text}-01`);
}

export function addDays(day: string, days: number): string {
  return formatUtcDay(Date.parse(day) + days * DAY_MS);
}

export function addMonths(month: string, months: number): string {
  const firstDay = new Date(`${month}-01`);
  return formatUtcMonth(firstDay.setUTCMonth(firstDay.getUTCMonth() + months));
}

export function countWindowDays({ since, until }: DateWindow): number {
  return (Date.parse(until) - Date.parse(since)) / DAY_MS;
}

export function listWindowDays(window: DateWindow): string[] {
  return Array.from({ length: countWindowDays(window) }, (_, index) => addDays(window.since, index));
}

export function getMonthWindow(month: string): DateWindow {
  return { since: `${month}-01`, until: `${addMonths(month, 1)}-01` };
}

/** `2026-02-01 to 2026-02-28`, naming the last day that is inside. */
export function describeWindow({ since, until }: DateWindow): string {
  return `${since} to ${addDays(until, -1)}`;
}

/** The month to profile: `requestedMonth`, else the latest that is complete or has just ended, else the latest. */
export function selectProfileMonth<
  Month extends { month: string | null; complete: boolean; open: boolean; provisional: boolean },
>(months: readonly Month[], requestedMonth: string | null | undefined): Month | undefined {
  if (requestedMonth) return months.find(({ month }) => month === requestedMonth);
  const latestFirst = months.toSorted((a, b) => compareText(b.month ?? '', a.month ?? ''));
  return latestFirst.find(({ complete, open, provisional }) => complete || (provisional && !open)) ?? latestFirst[0];
}
