import { countWindowDays, getMonthWindow, selectProfileMonth } from '../model/calendar.ts';
import type { Basis, Reconciliation, SpendFigures, SpendProfile, SpendTotal } from '../model/spend-profile.ts';
import { isRunRate } from '../model/spend-profile.ts';
import { compareText } from '../model/values.ts';
import { formatMonthTitle, humanizeIdentifier } from './formatting.ts';

// How every format, and the terminal, reads a spend profile.

const BASIS_LABELS = {
  invoiced: 'invoiced',
  reported: 'as reported',
  list_price: 'at list price',
} as const satisfies Record<Basis, string>;

type TotalKey = Pick<SpendFigures, 'provider' | 'month' | 'currency' | 'basis'>;

/** Totals that can share a table or a chart: one provider, currency and basis, by month. */
export interface SpendSeries {
  months: SpendTotal[];
  /** The requested month, or else the latest complete one, or else the latest. */
  focus: SpendTotal;
  /** `--month` names a month that the series lacks. A run rate holds for any month. */
  lacksRequestedMonth: boolean;
}

export function buildSpendSeries(spend: SpendProfile | null): SpendSeries[] {
  if (!spend) return [];
  const groups = Map.groupBy(spend.totals, ({ provider, currency, basis }) => `${provider} ${currency} ${basis}`);
  return [...groups.values()].flatMap((totals) => {
    const months = totals.toSorted((a, b) => compareText(a.month ?? '', b.month ?? ''));
    const requestedTotal = selectProfileMonth(months, spend.month);
    const focus = requestedTotal ?? selectProfileMonth(months, null);
    return focus ? { months, focus, lacksRequestedMonth: !requestedTotal && !isRunRate(focus) } : [];
  });
}

/** The rows of a breakdown that make up a total. */
export function filterRowsByTotal<Row extends TotalKey>(rows: Row[], total: TotalKey): Row[] {
  const keys = ['provider', 'currency', 'basis', 'month'] as const;
  return rows.filter((row) => keys.every((key) => row[key] === total[key]));
}

/** The change from the month before, when both are complete. Compared with a partial month, any month shows an increase. */
export function getCompleteMonthChange({ months }: SpendSeries, total: SpendTotal): string | null {
  return total.complete && months[months.indexOf(total) - 1]?.complete ? total.change : null;
}

/** `as reported`, `at list price`. */
export function formatBasis(basis: string): string {
  return Object.hasOwn(BASIS_LABELS, basis) ? BASIS_LABELS[basis as Basis] : humanizeIdentifier(basis);
}

/** `Feb 2026`, `Mar 2026 (open, 9 of 31 days)` or `Run rate`. */
export function formatSpendPeriod(total: SpendTotal): string {
  const monthStatus = formatMonthStatus(total);
  return isRunRate(total) ? 'Run rate' : `${formatMonthTitle(total.month)}${monthStatus && ` (${monthStatus})`}`;
}

/** `open, 9 of 31 days`, `provisional`, or nothing for a month that is final. */
export function formatMonthStatus(total: SpendTotal): string {
  const { complete, open, provisional, month, days_covered: coveredDays } = total;
  if (month === null || isRunRate(total)) return '';
  if (complete && !provisional) return '';
  const dayCount = countWindowDays(getMonthWindow(month));
  const days = coveredDays < dayCount ? `${coveredDays} of ${dayCount} days` : '';
  return [open ? 'open' : provisional && days === '' ? 'provisional' : 'incomplete', days].filter(Boolean).join(', ');
}

/** Why a source, or a month of it, was set aside, and what its reader noted. */
export function listReconciliationNotes({ months, notes }: Reconciliation): string[] {
  return [...new Set([...months.flatMap(({ reason }) => reason ?? []), ...notes])];
}
