import type { LiveResource } from '../drift/drift-input.ts';
import type { Finding } from '../model/drift-report.ts';
import { FORMAT_VERSION } from '../model/manifest.ts';
import type { Provider } from '../model/provider.ts';
import type { SpendProfile } from '../model/spend-profile.ts';
import { compareText } from '../model/values.ts';
import { computeUnmanagedCost } from './drift-cost.ts';
import { groupSpendByMonth } from './months.ts';
import { reconcileStatements } from './reconcile.ts';
import type { ResourcePrice } from './resource-price.ts';
import type { SpendLedger } from './spend-ledger.ts';
import type { SpendSource } from './spend-source.ts';
import { buildSpendTables } from './totals.ts';

export interface PricedDrift {
  findings: readonly Finding[];
  /** By finding id. */
  prices: ReadonlyMap<string, ResourcePrice>;
}

/** Undefined when the run has no spend source, no run rate and no unknown spend. */
export function buildSpendProfile(
  ledger: SpendLedger,
  sources: readonly SpendSource[],
  liveByProvider: ReadonlyMap<Provider, readonly LiveResource[]>,
  drift: PricedDrift | undefined,
): SpendProfile | undefined {
  const { requestedMonth, now } = ledger;
  const runRates = sources.flatMap(
    (source) => source.computeRunRate?.(liveByProvider.get(source.provider) ?? [], ledger) ?? [],
  );
  const runRateStatements = runRates.flatMap(({ statement }) => statement ?? []);
  const unknown = [...ledger.unknown, ...runRates.flatMap((runRate) => runRate.unknown)];
  if (ledger.reconciliation.length + unknown.length + runRateStatements.length === 0) return undefined;

  const hasMissingInvoices = (provider: Provider): boolean =>
    sources.some((source) => source.provider === provider && source.invoicesPerScope) &&
    ledger.unknown.some((entry) => entry.provider === provider && entry.scope !== null);
  const runRateExports = runRateStatements.map(({ partitions }) => partitions);
  const months = [
    ...ledger.months.map((month) => (hasMissingInvoices(month.provider) ? { ...month, complete: false } : month)),
    ...groupSpendByMonth(runRateExports, now).map((month) => ({ ...month, open: false, provisional: false })),
  ].sort((a, b) => compareText(a.provider, b.provider));
  const runRateChoices = runRateExports
    .flat()
    .map((partition) => ({ partition, counted: partition, reason: null, supersededBy: [] }));

  const listFindings = (source: SpendSource): Finding[] =>
    drift?.findings.filter(({ provider }) => provider === source.provider) ?? [];
  return {
    format_version: FORMAT_VERSION,
    generated_at: now.toISOString(),
    month: requestedMonth ?? null,
    ...buildSpendTables(months, ledger, requestedMonth),
    reconciliation: [...ledger.reconciliation, ...reconcileStatements(runRateStatements, runRateChoices)],
    usage_units: ledger.units,
    ...(drift && {
      drift_cost: {
        ...computeUnmanagedCost(drift.findings, drift.prices),
        services_without_inventory: sources.flatMap(
          (source) => source.listServicesWithoutInventory?.(listFindings(source), ledger) ?? [],
        ),
      },
    }),
    unknown: [
      ...unknown,
      ...sources.flatMap((source) => source.listUnpricedDrift?.(listFindings(source), ledger) ?? []),
    ],
  };
}
