import type { HerokuBilling } from '../../../model/heroku-billing.ts';
import type { HerokuInventory } from '../../../model/heroku-inventory.ts';
import { readMessage, withMessages } from '../../../model/message.ts';
import { compareText, sortUniqueStrings } from '../../../model/values.ts';
import { getEntryNet, listLedgerEntries, sumPartitionNet } from '../../../spend/ledger.ts';
import { roundMoney, roundToTotal, sumMoney, toRoundedNumber } from '../../../spend/money.ts';
import { getMonthStatus } from '../../../spend/months.ts';
import { type BillingExport, removeOverlappingExports } from '../../../spend/select.ts';
import type { SpendLedger } from '../../../spend/spend-ledger.ts';
import { getHerokuServiceCategory } from './lines.ts';
import { HEROKU_SPEND_MESSAGES } from './messages.ts';

const NO_APP = 'unknown';

/** Null when the run has no Heroku billing source and requested none. */
export function buildHerokuBilling(ledger: SpendLedger): HerokuBilling | null {
  return buildAvailableBilling(ledger) ?? buildUnavailableBilling(ledger);
}

export function attachBilling(
  { billing_profile: _, ...inventory }: HerokuInventory,
  billing: HerokuBilling | null,
): HerokuInventory {
  const presentSources = new Set([...inventory.metadata.discovery_sources, 'billing']);
  if (!billing?.available) presentSources.delete('billing');
  const sources = (['terraform', 'procfile', 'billing', 'live'] as const).filter((source) =>
    presentSources.has(source),
  );
  return {
    ...inventory,
    metadata: { ...inventory.metadata, discovery_sources: sources },
    ...(billing && { billing_profile: billing }),
  } as HerokuInventory;
}

function buildUnavailableBilling({
  statements,
  unknownFromCaptures,
  requestedMonth,
}: SpendLedger): HerokuBilling | null {
  const unknown = unknownFromCaptures.filter(({ provider }) => provider === 'heroku');
  if (unknown.length === 0 && !statements.some(({ provider }) => provider === 'heroku')) return null;
  const warnings = [
    requestedMonth === undefined
      ? HEROKU_SPEND_MESSAGES.noClosedInvoice()
      : HEROKU_SPEND_MESSAGES.noInvoiceForMonth({ month: requestedMonth }),
    ...unknown.map((entry) => readMessage(entry, 'what')),
  ];
  return {
    available: false,
    total_monthly_cost: null,
    currency: null,
    billing_period: null,
    source_file: null,
    source_format: null,
    line_items: [],
    ...withMessages({ parse_warnings: warnings }),
  };
}

/** The requested month, else the latest closed one, from its most detailed source. */
function buildAvailableBilling(ledger: SpendLedger): HerokuBilling | null {
  const { requestedMonth, now } = ledger;
  const exports = ledger.exports.filter(([partition]) => partition?.statement.provider === 'heroku');
  const getLatestMonth = (list: BillingExport[]): string | null | undefined =>
    sortUniqueStrings(list.flatMap(([partition]) => partition?.month ?? [])).at(-1);
  const closed = exports.filter((partitions) => !getMonthStatus([partitions], now).open);
  const month = requestedMonth ?? getLatestMonth(closed) ?? null;
  const countApps = (partitions: BillingExport): number =>
    new Set(listLedgerEntries(partitions).flatMap(({ scope }) => scope ?? [])).size;
  const exportsByDetail = (requestedMonth ? exports : closed)
    .filter(([partition]) => partition?.month === month)
    .sort(
      (a, b) =>
        countApps(b) - countApps(a) ||
        (countApps(a) > 0 ? listLedgerEntries(b).length - listLedgerEntries(a).length : 0),
    );
  const currency = exportsByDetail[0]?.[0]?.currency;
  if (currency === undefined) return null;

  const selectedExports = removeOverlappingExports(
    exportsByDetail.filter(([partition]) => partition?.currency === currency),
  );
  const partitions = selectedExports.flat();
  const sources = sortUniqueStrings(partitions.map(({ statement }) => statement.source));
  const total = roundMoney(sumPartitionNet(partitions), currency);
  const lines = [
    ...Map.groupBy(listLedgerEntries(partitions), ({ scope, service, sku }) => `${scope ?? '~'}\0${service}\0${sku}`),
  ]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, lineEntries]) => ({ entry: lineEntries[0], net: sumMoney(lineEntries, getEntryNet) }));
  const costs = roundToTotal(
    lines.map(({ net }) => net),
    total,
    currency,
  );
  const conflictingExports = exportsByDetail.filter(
    (other) => !selectedExports.includes(other) && !roundMoney(sumPartitionNet(other), currency).equals(total),
  );

  const warnings = [
    ...(month !== null && getMonthStatus(selectedExports, now).open
      ? [HEROKU_SPEND_MESSAGES.monthOpen({ month })]
      : []),
    ...sources.flatMap(ledger.getSourceWarnings),
    ...conflictingExports.map((other) =>
      HEROKU_SPEND_MESSAGES.sourceDiffers({
        source: other[0]?.statement.source ?? '',
        amount: toRoundedNumber(sumPartitionNet(other), currency),
      }),
    ),
  ];
  return {
    available: true,
    total_monthly_cost: total.toNumber(),
    currency,
    billing_period: month,
    source_file: sources.join(', '),
    source_format: sortUniqueStrings(partitions.map(({ statement }) => statement.layout)).join(', '),
    line_items: lines.map(({ entry, net }, index) => ({
      resource_name: entry?.scope ?? NO_APP,
      category: getHerokuServiceCategory(entry?.service ?? ''),
      cost: toRoundedNumber(costs[index] ?? net, currency),
    })),
    ...withMessages({ parse_warnings: warnings }),
  };
}
