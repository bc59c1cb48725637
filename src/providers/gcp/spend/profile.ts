import type { BillingProfile } from '../../../model/billing-profile.ts';
import {
  countWindowDays,
  formatUtcDay,
  getMonthWindow,
  MAX_MONTH_DAYS,
  selectProfileMonth,
} from '../../../model/calendar.ts';
import type { Diagnostic } from '../../../model/diagnostic.ts';
import { createWarning } from '../../../model/diagnostic.ts';
import { type Message, withMessages } from '../../../model/message.ts';
import { compareText, sortUniqueStrings } from '../../../model/values.ts';
import {
  type CreditKind,
  getEntryCredits,
  getEntryGross,
  type LedgerEntry,
  listLedgerEntries,
  sumPartitionNet,
} from '../../../spend/ledger.ts';
import { type Money, sumMoney, toRoundedNumber, ZERO } from '../../../spend/money.ts';
import type { MonthlySpend } from '../../../spend/months.ts';
import type { SpendLedger } from '../../../spend/spend-ledger.ts';
import { formatTruncatedList } from '../../../text/format.ts';
import { GCP_SPEND_MESSAGES } from './messages.ts';
import { detectBillingAiSignals, getServiceTerraformType } from './services.ts';

const COMMITMENT_FEE = /^commitment/i;
const TOP_SKUS = 3;
const TERMS: Record<string, '1_year' | '3_year'> = { 1: '1_year', 3: '3_year' };

/** Google Cloud's totals that a billing profile can describe: billed before list price, then by descending net. */
export function listGcpMonths(spend: readonly MonthlySpend[]): MonthlySpend[] {
  const getBasisRank = ({ basis }: MonthlySpend): number => Number(basis === 'list_price');
  return spend
    .filter((month) => month.provider === 'gcp' && !spansMultipleMonths(month))
    .sort(
      (a, b) =>
        getBasisRank(a) - getBasisRank(b) || sumPartitionNet(b.partitions).comparedTo(sumPartitionNet(a.partitions)),
    );
}

/** Whether a total is made of sums over more days than a month has. */
function spansMultipleMonths({ partitions }: MonthlySpend): boolean {
  const days = sortUniqueStrings(
    partitions.flatMap(({ statement: { range } }) => (range ? [range.since, range.until] : [])),
  );
  const [since, until] = [days[0], days.at(-1)];
  return since !== undefined && until !== undefined && countWindowDays({ since, until }) > MAX_MONTH_DAYS;
}

export function getMultiMonthWarnings(spend: readonly MonthlySpend[]): Diagnostic[] {
  return spend
    .filter(spansMultipleMonths)
    .map(({ sources }) =>
      createWarning(
        `${formatTruncatedList(sources)} sums more than a month, so it is in no monthly figure. In Reports, group by Month > Service and download it again.`,
      ),
    );
}

export function buildBillingProfile(ledger: SpendLedger): BillingProfile | undefined {
  const months = listGcpMonths(ledger.months);
  const selectedMonth = selectProfileMonth(months, ledger.requestedMonth);
  if (!selectedMonth) return undefined;
  const { currency, partitions, month, complete, sources } = selectedMonth;
  const toNumber = (amount: Money): number => toRoundedNumber(amount, currency);
  const entries = listLedgerEntries(partitions).filter(({ kind }) => kind !== 'tax');
  const charged = entries.filter(({ kind }) => kind === 'usage');
  const fees = charged.filter(({ sku }) => COMMITMENT_FEE.test(sku));
  const usage = charged.filter(({ sku }) => !COMMITMENT_FEE.test(sku));
  const total = sumListCosts(usage);

  const services = rankCostGroups(usage, ({ service }) => service).map(({ name, cost, groupEntries }) => {
    const getMatchingCost = (pattern: RegExp): number =>
      sumListCosts(pattern.test(name) ? groupEntries : groupEntries.filter(({ sku }) => pattern.test(sku))).toNumber();
    const signals = detectBillingAiSignals(
      [name, ...sortUniqueStrings(groupEntries.map(({ sku }) => sku))],
      getMatchingCost,
    );
    const skus = rankCostGroups(
      groupEntries.filter(({ sku }) => sku !== ''),
      ({ sku }) => sku,
    ).slice(0, TOP_SKUS);
    const share = total.greaterThan(0) ? cost.dividedBy(total).toDecimalPlaces(4).toNumber() : 1;
    const row = {
      gcp_service: name,
      gcp_service_type: getServiceTerraformType(name),
      monthly_cost: toDisplayCost(cost, currency),
      percentage_of_total: Math.min(1, share),
      top_skus: skus.map((sku) => ({ sku_description: sku.name, monthly_cost: toDisplayCost(sku.cost, currency) })),
      ai_signals: signals.map(({ signal }) => signal),
    };
    return { row, confidence: Math.max(0, ...signals.map(({ confidence }) => confidence)) };
  });
  const withAi = services.filter(({ confidence }) => confidence > 0);

  const sumCreditKind = (kind: CreditKind): Money => sumMoney(entries, (entry) => entry.credited[kind]?.value ?? ZERO);
  const [feeTotal, committed] = [sumMoney(fees, getEntryGross), sumCreditKind('committed_usage_discount')];
  const negotiated = sumMoney(usage, getEntryGross).minus(total);
  const saved = committed.negated().minus(feeTotal);
  const otherMonths = months.filter((other) => other !== selectedMonth && other.month === month);

  const warnings = [
    ...getMonthWarnings(selectedMonth),
    ...(feeTotal.isZero()
      ? []
      : [
          GCP_SPEND_MESSAGES.commitmentFeesExcluded({
            fees: toNumber(feeTotal),
            net: toNumber(sumPartitionNet(partitions)),
          }),
        ]),
    ...otherMonths.map((other) => GCP_SPEND_MESSAGES.otherCurrencyOrBasis({ sources: other.sources })),
    ...sources.flatMap(ledger.getSourceWarnings),
  ];
  return {
    metadata: {
      report_date: formatUtcDay(ledger.now),
      project_directory: ledger.workspace,
      billing_source: sources.join(', '),
      billing_period: month,
      complete,
      ...withMessages({ warnings }),
    },
    summary: { total_monthly_spend: toNumber(total), service_count: services.length, currency },
    services: services.map(({ row }) => row),
    commitments: {
      has_active_cuds: fees.length > 0 || !committed.isZero(),
      total_monthly_commitment_fees: toNumber(feeTotal),
      total_monthly_cud_credits: toNumber(committed),
      effective_discount_percent: total.greaterThan(0) ? toRoundedNumber(saved.times(100).dividedBy(total), '') : 0,
      details: buildCommitmentDetails(fees, toNumber),
    },
    cost_basis: {
      uses_list_price: partitions.some(({ hasListPrices }) => hasListPrices),
      total_at_list: toNumber(total),
      total_net_of_discounts: toNumber(sumMoney(charged, getEntryGross).plus(sumMoney(entries, getEntryCredits))),
      discount_breakdown: {
        committed_usage_discount: toNumber(committed),
        sustained_usage_discount: toNumber(sumCreditKind('sustained_usage_discount')),
        free_tier: toNumber(sumCreditKind('free_tier')),
        other: toNumber(sumCreditKind('other').plus(negotiated)),
      },
    },
    ai_signals: {
      detected: withAi.length > 0,
      confidence: Math.max(0, ...withAi.map(({ confidence }) => confidence)),
      services: withAi.map(({ row }) => row.gcp_service),
    },
  };
}

function sumListCosts(entries: readonly LedgerEntry[]): Money {
  return sumMoney(entries, ({ listed }) => listed.value);
}

/** A listed cost is above zero, so one under half a cent retains two significant digits. */
function toDisplayCost(cost: Money, currency: string): number {
  return toRoundedNumber(cost, currency) || cost.toSignificantDigits(2).toNumber();
}

function rankCostGroups(
  entries: readonly LedgerEntry[],
  getName: (entry: LedgerEntry) => string,
): { name: string; cost: Money; groupEntries: LedgerEntry[] }[] {
  return [...Map.groupBy(entries, getName)]
    .map(([name, groupEntries]) => ({ name, groupEntries, cost: sumListCosts(groupEntries) }))
    .filter(({ cost }) => cost.greaterThan(0))
    .sort((a, b) => b.cost.comparedTo(a.cost) || compareText(a.name, b.name));
}

function getMonthWarnings({ month, open, daysCovered }: MonthlySpend): Message[] {
  if (month === null) return [];
  if (open) return [GCP_SPEND_MESSAGES.monthOpen({ month })];
  const dayCount = countWindowDays(getMonthWindow(month));
  return daysCovered < dayCount
    ? [GCP_SPEND_MESSAGES.daysMissing({ coveredDayCount: daysCovered, dayCount, month })]
    : [];
}

function buildCommitmentDetails(
  fees: LedgerEntry[],
  toNumber: (amount: Money) => number,
): BillingProfile['commitments']['details'] {
  return [...Map.groupBy(fees, ({ sku, region, service }) => `${sku}\0${region}\0${service}`)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, groupEntries]) => {
      const { sku = '', region = null, service = '' } = groupEntries[0] ?? {};
      const years = /\b([13])[ -]?y(?:ea)?rs?\b/i.exec(sku)?.[1];
      return {
        type: /dollar|spend|flexible/i.test(sku) ? 'dollar_based' : 'resource_based',
        term: TERMS[years ?? ''] ?? null,
        covered_services: [service],
        region,
        monthly_fee: toNumber(sumMoney(groupEntries, getEntryGross)),
        sku_description: sku,
      };
    });
}
