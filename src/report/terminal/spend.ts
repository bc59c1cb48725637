import type { Artifacts } from '../../model/artifacts.ts';
import { SOURCE_TITLES } from '../../model/provider.ts';
import type { DriftCost, SpendTotal } from '../../model/spend-profile.ts';
import { isRunRate } from '../../model/spend-profile.ts';
import { formatCount, formatNumber } from '../../text/format.ts';
import type { ProviderPresenter } from '../presenter.ts';
import { buildSpendSeries, formatBasis, formatMonthStatus } from '../spend-series.ts';
import { alignColumns, escapeControlCharacters, type TerminalStyle } from './style.ts';

/** This subject's lines in the summary of `discover` and `parse`. */
export function formatSpendLines(
  artifacts: Artifacts,
  { colours: { bold } }: TerminalStyle,
  presenters: readonly ProviderPresenter[],
): string[] {
  const { spendProfile: profile } = artifacts;
  if (!profile) return [];
  const rows = buildSpendSeries(profile)
    .filter(({ lacksRequestedMonth }) => !lacksRequestedMonth)
    .map(({ focus }) => [
      SOURCE_TITLES[focus.provider],
      formatPeriodLabel(focus),
      formatNumber(focus.net),
      `${escapeControlCharacters(focus.currency)} ${formatBasis(focus.basis)}`,
      formatMonthStatus(focus),
    ]);
  // A cent is only rounding, and gets no warning either.
  const mismatchCount = profile.reconciliation.filter(({ difference }) => Math.abs(Number(difference)) > 0.01).length;
  const lines = [
    ...alignColumns(rows, [2]),
    ...presenters.flatMap((presenter) => presenter.formatSpendSummaryLines?.(artifacts) ?? []),
    ...(mismatchCount > 0
      ? [`${formatCount(mismatchCount, 'source misses its', 'sources miss their')} stated total.`]
      : []),
    ...formatDriftCostLines(profile.drift_cost),
    ...profile.unknown.map(({ what }) => escapeControlCharacters(what)),
  ];
  return [
    `${bold('Spend')} (in full, and how to get what is unknown: stocktake spend)`,
    ...lines.map((line) => `  ${line}`),
  ];
}

export function formatPeriodLabel(total: SpendTotal): string {
  return isRunRate(total) ? 'run rate' : (total.month ?? 'no month');
}

export function formatDriftCostLines(cost: DriftCost | undefined): string[] {
  if (!cost || cost.unmanaged_resources === 0) return [];
  return [
    ...cost.totals.map(({ provider, month, currency, basis, amount, resources, partial }) => {
      const periodLabel = month === null ? 'a month' : `in ${partial ? 'the covered part of ' : ''}${month}`;
      const resourceLabel = formatCount(resources, `unmanaged ${SOURCE_TITLES[provider]} resource`);
      return `${resourceLabel}: ${formatNumber(amount)} ${escapeControlCharacters(currency)} ${periodLabel}, ${formatBasis(basis)}.`;
    }),
    ...(cost.unpriced > 0
      ? [`${formatCount(cost.unpriced, 'unmanaged resource has', 'unmanaged resources have')} no known cost.`]
      : []),
  ];
}
