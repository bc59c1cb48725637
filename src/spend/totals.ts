import { addMonths, selectProfileMonth } from '../model/calendar.ts';
import type { CostChange, SpendFigures, SpendProfile, SpendTotal } from '../model/spend-profile.ts';
import { compareText, sortUniqueStrings } from '../model/values.ts';
import type { AttributedRow, SpendDimensions } from './attribution.ts';
import { attributeRows, selectAttributedExport } from './attribution.ts';
import type { CostCenters } from './cost-centers.ts';
import { UNATTRIBUTED } from './ledger.ts';
import { formatMoneyAmount, type Money, ZERO } from './money.ts';
import type { MonthlySpend } from './months.ts';
import { type Amounts, addAmounts, getNetAmount, roundAmounts, roundRows } from './rounding.ts';
import type { BillingExport, SourceSelection } from './select.ts';

const MAX_MOVERS = 10;

type GroupDimensions = SpendDimensions;

/** A total, with its exact rows. */
interface MonthTotals extends MonthlySpend {
  total: Amounts;
  rows: AttributedRow[];
  /** The rows for a breakdown by one dimension alone, where another source has it and `rows` do not. */
  rowsBy: Partial<Record<keyof GroupDimensions, AttributedRow[]>>;
}

type AttributionContext = { centers: CostCenters } & Pick<SourceSelection, 'alternatives'>;

type Tables = Pick<SpendProfile, 'totals' | 'breakdown' | 'by_scope' | 'by_service' | 'by_cost_center' | 'movers'>;

/** The totals of the ledger and their breakdowns. `requestedMonth` selects the month of `movers`. */
export function buildSpendTables(
  spend: readonly MonthlySpend[],
  attribution: AttributionContext,
  requestedMonth: string | undefined,
): Tables {
  const { centers } = attribution;
  const months = spend.map((month) => attributeMonth(month, attribution));
  const series = [
    ...Map.groupBy(months, ({ provider, currency, basis }) => `${provider} ${currency} ${basis}`).values(),
  ];
  const previousMonths = new Map(
    series.flatMap((seriesMonths) => {
      const byMonth = new Map(seriesMonths.map((month) => [month.month, month]));
      return seriesMonths.map(
        (month) => [month, month.month ? byMonth.get(addMonths(month.month, -1)) : undefined] as const,
      );
    }),
  );

  function buildBreakdown<Key extends keyof GroupDimensions>(
    keys: Key[],
  ): (SpendFigures & Pick<GroupDimensions, Key>)[] {
    const breakdowns = new Map(months.map((month) => [month, aggregateByKeys(month, keys)]));
    return months.flatMap((month) => {
      const previous = previousMonths.get(month);
      const previousBreakdown = previous && breakdowns.get(previous);
      const current = breakdowns.get(month) ?? new Map();
      // What was billed last month and no longer is has a row too, so that the changes add up to the total's.
      const discontinuedRows = [...(previousBreakdown ?? [])]
        .filter(([key]) => !current.has(key))
        .map(([key, { dimensions }]) => [key, { dimensions, amounts: addAmounts([]) }] as const);
      return [...(breakdowns.get(month) ?? []), ...discontinuedRows].map(([key, { dimensions, amounts }]) => {
        const previousAmount = previousBreakdown?.get(key)?.amounts;
        const { provider, ...figures } = formatFigures(
          month,
          amounts,
          previousBreakdown && (previousAmount ? getNetAmount(previousAmount) : ZERO),
        );
        return { provider, ...dimensions, ...figures };
      });
    });
  }

  return {
    totals: months.map((month) => buildTotal(month, previousMonths.get(month))),
    breakdown: buildBreakdown(['scope', 'service', 'cost_center']),
    by_scope: buildBreakdown(['scope']),
    by_service: buildBreakdown(['service']),
    by_cost_center: centers.mapped ? buildBreakdown(['cost_center']) : [],
    movers: series.flatMap((seriesMonths) => {
      const month = selectProfileMonth(seriesMonths, requestedMonth);
      const previous = month && previousMonths.get(month);
      return month && previous ? listMovers(month, previous) : [];
    }),
  };
}

function attributeMonth(month: MonthlySpend, { centers, alternatives }: AttributionContext): MonthTotals {
  const listRows = (
    select: (selectedExport: BillingExport, alternativeExports: BillingExport[]) => BillingExport,
  ): AttributedRow[] =>
    month.exports.flatMap((selectedExport) => {
      const alternativeExports = alternatives.get(selectedExport) ?? [];
      return attributeRows(month.provider, select(selectedExport, alternativeExports), alternativeExports, centers);
    });
  const rows = listRows((selectedExport) => selectedExport);
  const rowsBy: MonthTotals['rowsBy'] = {};
  if (month.exports.some((selectedExport) => alternatives.has(selectedExport))) {
    rowsBy.service = listRows((selectedExport, alternativeExports) =>
      selectAttributedExport('service', selectedExport, alternativeExports),
    );
    rowsBy.scope = listRows((selectedExport, alternativeExports) =>
      selectAttributedExport('scope', selectedExport, alternativeExports),
    );
    if (!centers.usesLabels) rowsBy.cost_center = rowsBy.scope;
  }
  return { ...month, rows, rowsBy, total: roundAmounts(addAmounts(rows), month.currency) };
}

/** The month's rows summed by `keys`, by descending net, and rounded so that they add up to its total. */
function aggregateByKeys<Key extends keyof GroupDimensions>(
  month: MonthTotals,
  keys: Key[],
): Map<string, { dimensions: Pick<GroupDimensions, Key>; amounts: Amounts }> {
  const [firstKey, secondKey] = keys;
  const attributed = (firstKey && !secondKey && month.rowsBy[firstKey]) || month.rows;
  const groups = [...Map.groupBy(attributed, (row) => JSON.stringify(keys.map((key) => row[key])))]
    .map(([key, rows]) => {
      const exact = addAmounts(rows);
      const dimensions = Object.fromEntries(keys.map((name) => [name, rows[0]?.[name]])) as Pick<GroupDimensions, Key>;
      return { key, dimensions, exact, net: getNetAmount(exact) };
    })
    .sort((a, b) => b.net.comparedTo(a.net) || compareText(a.key, b.key));
  const roundedRows = roundRows(
    groups.map(({ exact }) => exact),
    month.total,
    month.currency,
  );
  return new Map(
    groups.map(({ key, dimensions, exact }, index) => [key, { dimensions, amounts: roundedRows[index] ?? exact }]),
  );
}

function formatFigures(
  { provider, month, currency, basis, complete }: MonthTotals,
  amounts: Amounts,
  previous?: Money,
): SpendFigures {
  const formatAmount = (amount: Money): string => formatMoneyAmount(amount, currency);
  const net = getNetAmount(amounts);
  const { gross, credits, tax } = amounts;
  const change = previous ? formatAmount(net.minus(previous)) : null;
  return {
    provider,
    month,
    currency,
    basis,
    gross: formatAmount(gross),
    credits: formatAmount(credits),
    tax: formatAmount(tax),
    net: formatAmount(net),
    complete,
    change,
  };
}

function buildTotal(month: MonthTotals, previous: MonthTotals | undefined): SpendTotal {
  const { open, provisional, daysCovered, sources, partitions } = month;
  return {
    ...formatFigures(month, month.total, previous && getNetAmount(previous.total)),
    open,
    month_basis: partitions.every(({ monthBasis }) => monthBasis === 'invoice') ? 'invoice' : 'usage',
    provisional,
    days_covered: daysCovered,
    accounts: sortUniqueStrings(partitions.flatMap(({ account }) => account ?? [])),
    sources,
  };
}

function listMovers(month: MonthTotals, previous: MonthTotals): CostChange[] {
  // An invoice beside an itemised month would show every line as new.
  const hasDimension = (monthTotals: MonthTotals, key: 'scope' | 'service'): boolean =>
    monthTotals.rows.some((row) => row[key] !== null && ![UNATTRIBUTED, 'Tax'].includes(row[key]));
  const keys = (['scope', 'service'] as const).filter(
    (key) => hasDimension(month, key) === hasDimension(previous, key),
  );
  const [currentGroups, previousGroups] = [aggregateByKeys(month, keys), aggregateByKeys(previous, keys)];
  const { provider, currency, basis } = month;
  const formatAmount = (amount: Money): string => formatMoneyAmount(amount, currency);

  return [...new Map([...previousGroups, ...currentGroups])]
    .map(([key, { dimensions }]) => {
      const [net = ZERO, previousAmount = ZERO] = [currentGroups, previousGroups]
        .map((breakdowns) => breakdowns.get(key))
        .map((row) => row && getNetAmount(row.amounts));
      return {
        key,
        dimensions: dimensions as Partial<GroupDimensions>,
        net,
        previousAmount,
        change: net.minus(previousAmount),
      };
    })
    .filter(({ change }) => !change.isZero())
    .sort((a, b) => b.change.abs().comparedTo(a.change.abs()) || compareText(a.key, b.key))
    .slice(0, MAX_MOVERS)
    .map(({ dimensions: { scope = null, service = UNATTRIBUTED }, net, previousAmount, change }) => ({
      provider,
      month: month.month ?? '',
      currency,
      basis,
      scope,
      service,
      previous: formatAmount(previousAmount),
      net: formatAmount(net),
      change: formatAmount(change),
      complete: month.complete && previous.complete,
    }));
}
