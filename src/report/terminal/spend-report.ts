import type { Artifacts } from '../../model/artifacts.ts';
import { addMonths } from '../../model/calendar.ts';
import { SOURCE_TITLES } from '../../model/provider.ts';
import type { Reconciliation, SpendFigures, SpendProfile, SpendTotal } from '../../model/spend-profile.ts';
import { isRunRate } from '../../model/spend-profile.ts';
import { formatCount, formatNumber, formatTruncatedList, truncateText } from '../../text/format.ts';
import { sumDecimalStrings } from '../amounts.ts';
import type { ProviderPresenter } from '../presenter.ts';
import { getScopeNoun } from '../presenter.ts';
import {
  buildSpendSeries,
  filterRowsByTotal,
  formatBasis,
  formatMonthStatus,
  getCompleteMonthChange,
  type SpendSeries,
} from '../spend-series.ts';
import { formatDriftCostLines, formatPeriodLabel } from './spend.ts';
import { alignColumns, escapeControlCharacters, type TerminalStyle } from './style.ts';

const MAX_MONTHS = 13;
const MAX_ROWS = 8;
const MAX_CHANGE_ROWS = 5;
const MAX_SOURCES = 12;
const MAX_NAME_LENGTH = 32;

const AMOUNT_COLUMNS = ['gross', 'credits', 'tax', 'net'] as const;

type Row = { label: string; figures: Pick<SpendFigures, (typeof AMOUNT_COLUMNS)[number] | 'change'>; remark?: string };

/** What `stocktake spend` prints. */
export function formatSpendReportLines(
  { run, artifacts }: { run: string; artifacts: Artifacts & { spendProfile: SpendProfile } },
  style: TerminalStyle,
  presenters: readonly ProviderPresenter[],
): string[] {
  const { spendProfile: profile } = artifacts;
  const { bold } = style.colours;
  const labelByScope = new Map(presenters.flatMap((presenter) => presenter.listScopeLabels?.(artifacts) ?? []));
  const formatSection = (title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [bold(title), ...lines.map((line) => line && `  ${line}`), ''];
  return [
    ...buildSpendSeries(profile).flatMap((series) =>
      formatSection(
        formatSeriesTitle(series),
        formatSeriesLines(series, profile, getScopeNoun(presenters, series.focus.provider), labelByScope, style),
      ),
    ),
    ...presenters.flatMap((presenter) =>
      formatSection(`${SOURCE_TITLES[presenter.provider]} usage`, presenter.formatUsageLines?.(artifacts) ?? []),
    ),
    ...formatSection('The price of drift', formatDriftSpendLines(profile)),
    ...formatSection('Sources', formatSourceLines(profile.reconciliation)),
    ...formatSection(
      'Unknown',
      profile.unknown.flatMap(({ what, advice }) => [
        escapeControlCharacters(what),
        `  ${escapeControlCharacters(advice)}`,
      ]),
    ),
    `${bold('Run:')} ${escapeControlCharacters(run)}`,
    ...(profile.totals.length > 0
      ? [
          `${bold('As a workbook:')} stocktake report --format xlsx --out stocktake.xlsx --run ${escapeControlCharacters(run)}`,
        ]
      : []),
  ];
}

function formatSeriesTitle({ months, focus }: SpendSeries): string {
  const bases = [...new Set(months.map(({ month_basis }) => month_basis))].join(' or ');
  const period = isRunRate(focus) ? 'a month of the captured dynos and add-ons' : `by ${bases} month`;
  return `${SOURCE_TITLES[focus.provider]}: ${escapeControlCharacters(focus.currency)} ${formatBasis(focus.basis)}, ${period}`;
}

function formatSeriesLines(
  series: SpendSeries,
  profile: SpendProfile,
  scopeNoun: string,
  labelByScope: Map<string, string>,
  { colours: { dim } }: TerminalStyle,
): string[] {
  const { months: totals, focus, lacksRequestedMonth } = series;
  const isComparable = (total: SpendTotal): boolean => getCompleteMonthChange(series, total) !== null;
  const months = totals
    .filter((total, index) => index >= totals.length - MAX_MONTHS || total === focus)
    .map((total) => ({
      label: formatPeriodLabel(total),
      figures: { ...total, change: getCompleteMonthChange(series, total) },
      remark: formatMonthStatus(total),
    }));

  const tables: [string, Row[]][] = [['Month', months]];
  if (!lacksRequestedMonth) {
    const buildBreakdownRows = <Figures extends SpendFigures>(
      rows: Figures[],
      getLabel: (row: Figures) => string,
    ): Row[] =>
      aggregateOverflowRows(
        filterRowsByTotal(rows, focus).map((row) => ({
          label: getLabel(row),
          figures: isComparable(focus) ? row : { ...row, change: null },
        })),
      );

    const formatBreakdownTitle = (dimension: string): string => `${formatPeriodLabel(focus)} by ${dimension}`;
    const hasScopes = filterRowsByTotal(profile.by_scope, focus).some((row) => row.scope !== null);
    tables.push(
      [
        formatBreakdownTitle(scopeNoun),
        hasScopes
          ? buildBreakdownRows(
              profile.by_scope,
              (row) => labelByScope.get(row.scope ?? '') ?? row.scope ?? `(no ${scopeNoun})`,
            )
          : [],
      ],
      [formatBreakdownTitle('service'), buildBreakdownRows(profile.by_service, (row) => row.service)],
      [formatBreakdownTitle('cost centre'), buildBreakdownRows(profile.by_cost_center, (row) => row.cost_center)],
    );
  }

  const hasChanges = totals.some(isComparable);
  const cells = tables
    .filter(([, rows]) => rows.length > 0)
    .flatMap(([title, rows]) => [
      [],
      [title, 'Gross', 'Credits', 'Tax', 'Net', ...(hasChanges ? ['Change'] : [])],
      ...rows.map(({ label, figures, remark = '' }) => [
        truncateText(escapeControlCharacters(label), MAX_NAME_LENGTH),
        ...AMOUNT_COLUMNS.map((column) => formatNumber(figures[column])),
        ...(hasChanges ? [figures.change === null ? '' : formatSignedAmount(figures.change)] : []),
        remark,
      ]),
    ]);
  const lines = alignColumns(cells, hasChanges ? [1, 2, 3, 4, 5] : [1, 2, 3, 4]);
  const table = lines.map((line, index) => (cells[index - 1]?.length === 0 ? dim(line) : line)).slice(1);
  return [...table, ...(lacksRequestedMonth ? [] : formatLargestChangeLines(focus, profile, dim))];
}

/** The first rows and one for all the rest, so that the table still adds up. */
function aggregateOverflowRows(rows: Row[]): Row[] {
  if (rows.length <= MAX_ROWS + 1) return rows;
  const overflowRows = rows.slice(MAX_ROWS);
  const sumColumn = (column: (typeof AMOUNT_COLUMNS)[number]): string =>
    sumDecimalStrings(overflowRows.map(({ figures }) => figures[column]));
  const figures = {
    gross: sumColumn('gross'),
    credits: sumColumn('credits'),
    tax: sumColumn('tax'),
    net: sumColumn('net'),
    change: overflowRows.every(({ figures }) => figures.change !== null)
      ? sumDecimalStrings(overflowRows.map(({ figures }) => figures.change ?? '0'))
      : null,
  };
  return [...rows.slice(0, MAX_ROWS), { label: `(${formatCount(overflowRows.length, 'other')})`, figures }];
}

function formatSignedAmount(amount: string): string {
  return (Number(amount) > 0 ? '+' : '') + formatNumber(amount);
}

function formatLargestChangeLines(
  focus: SpendTotal,
  { movers }: SpendProfile,
  dim: (text: string) => string,
): string[] {
  const changeRows = filterRowsByTotal(movers, focus).slice(0, MAX_CHANGE_ROWS);
  const [first] = changeRows;
  // Compared with a complete month, every cost in an open month would appear to have decreased.
  if (!first || focus.open) return [];
  const rows = changeRows.map(({ scope, service, previous, net, change }) => [
    formatSignedAmount(change),
    truncateText(escapeControlCharacters([scope, service].filter(Boolean).join(': ')), 2 * MAX_NAME_LENGTH),
    `${formatNumber(previous)} to ${formatNumber(net)}`,
  ]);
  const caveat = first.complete ? '' : ' (the two months are not both complete)';
  return ['', dim(`Biggest movers from ${addMonths(first.month, -1)}${caveat}`), ...alignColumns(rows, [0])];
}

function formatDriftSpendLines({ drift_cost: cost }: SpendProfile): string[] {
  const unmatchedServices = (cost?.services_without_inventory ?? []).map(
    ({ scope, service, amount, currency }) => `${service} in ${scope} (${formatNumber(amount)} ${currency})`,
  );
  return [
    ...formatDriftCostLines(cost),
    ...(unmatchedServices.length > 0
      ? [
          `Billed, with nothing in the inventory: ${escapeControlCharacters(formatTruncatedList(unmatchedServices, 5))}.`,
        ]
      : []),
  ];
}

/** A year of daily files would bury those that need a look, so among many the unremarkable are only counted. */
function formatSourceLines(sources: Reconciliation[]): string[] {
  const needsReview = ({ difference, rows_rejected, months, notes }: Reconciliation): boolean =>
    Number(difference) !== 0 || rows_rejected > 0 || notes.length > 0 || months.some(({ reason }) => reason !== null);
  const displayedSources = (sources.length > MAX_SOURCES ? sources.filter(needsReview) : sources).slice(0, MAX_SOURCES);
  const lines = displayedSources.flatMap(formatReconciliationLines).map(escapeControlCharacters);
  const omittedCount = sources.length - displayedSources.length;
  return omittedCount > 0
    ? [
        ...lines,
        `${formatCount(omittedCount, displayedSources.length > 0 ? 'more source' : 'source')}, listed in spend-profile.json`,
      ]
    : lines;
}

function formatReconciliationLines(source: Reconciliation): string[] {
  const { our_total, currency, rows_read, rows_rejected, layout } = source;
  const rows = `${formatCount(rows_read, 'row')}${rows_rejected > 0 ? `, ${rows_rejected} rejected` : ''}`;
  return [
    source.source,
    `  ${layout}, ${rows}: ${formatNumber(our_total)} ${currency}, ${describeStatedTotalDifference(source)}.`,
    ...[...source.months.flatMap(formatMonthSelectionLines), ...source.notes].map((remark) => `  ${remark}`),
  ];
}

function describeStatedTotalDifference({ stated_total: stated, difference }: Reconciliation): string {
  if (stated === null || difference === null) return 'no stated total';
  return Number(difference) === 0
    ? 'equal to its stated total'
    : `${formatSignedAmount(difference)} from its stated ${formatNumber(stated)}`;
}

function formatMonthSelectionLines({
  month,
  counted: isCounted,
  reason,
  difference,
}: Reconciliation['months'][number]): string[] {
  if (reason === null) return [];
  const selectionText = `${month ?? 'It'} is ${isCounted ? 'counted in part' : 'not counted'}: ${reason}`;
  if (difference === null) return [`${selectionText}.`];
  return [
    `${selectionText}; ${Number(difference) === 0 ? 'the two agree' : `this one is ${formatSignedAmount(difference)} from it`}.`,
  ];
}
