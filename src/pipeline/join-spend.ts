import type { DriftOutcome, LiveResource } from '../drift/drift-input.ts';
import type { Artifacts } from '../model/artifacts.ts';
import type { Finding } from '../model/drift-report.ts';
import type { Provider } from '../model/provider.ts';
import type { SpendAnalysis } from '../spend/index.ts';
import { formatMoneyAmount } from '../spend/money.ts';
import { buildSpendProfile } from '../spend/profile.ts';
import type { ResourcePrice } from '../spend/resource-price.ts';
import type { RetainedSpend } from './retained-spend.ts';
import { mergeRetainedRows, retainsLatestMonth } from './retained-spend.ts';

/**
 * Adds the spend artifacts and prices the drift. `stocktake spend` calls it with the artifacts that the run already
 * has, no `outcomes`, and the live resources for the run rate in `liveByProvider`.
 */
export function joinSpend(
  artifacts: Artifacts,
  spend: SpendAnalysis,
  outcomes: DriftOutcome[],
  retained: RetainedSpend | null,
  liveByProvider: ReadonlyMap<Provider, LiveResource[]> = groupLiveResources(outcomes),
): Artifacts {
  const { drift } = artifacts;
  const { ledger, sources } = spend;
  const findings = drift?.resources ?? [];
  const liveById = new Map(outcomes.flatMap(({ finding, live }) => (live ? [[finding.id, live]] : [])));
  const prices = new Map<string, ResourcePrice>();
  const joined = { ...artifacts, ...spend.artifacts };
  for (const source of sources) {
    const isRetained = retained !== null && retainsLatestMonth(retained, source.provider, ledger.months);
    const context = { ledger, retainedArtifacts: isRetained ? retained.previous : undefined };
    const providerFindings = findings.filter(({ provider }) => provider === source.provider);
    for (const [id, price] of source.priceResources?.(providerFindings, { ...context, liveById }) ?? [])
      prices.set(id, price);
    Object.assign(joined, source.buildArtifacts?.(artifacts, context));
  }

  const current = buildSpendProfile(ledger, sources, liveByProvider, drift && { findings, prices });
  const spendProfile = retained ? mergeRetainedRows(current ?? retained.previous.spendProfile, retained) : current;
  return {
    ...joined,
    ...(spendProfile && { spendProfile }),
    ...(drift && {
      drift: { ...drift, resources: findings.map((finding) => attachPrice(finding, prices.get(finding.id))) },
    }),
  };
}

/** Several findings can share one live resource, which is listed once. */
function groupLiveResources(outcomes: DriftOutcome[]): Map<Provider, LiveResource[]> {
  return new Map(
    Map.groupBy(outcomes, ({ finding }) => finding.provider)
      .entries()
      .map(([provider, group]) => [provider, [...new Set(group.flatMap(({ live }) => live ?? []))]]),
  );
}

function attachPrice(finding: Finding, price: ResourcePrice | undefined): Finding {
  if (!price) return finding.monthly_cost === null ? finding : { ...finding, monthly_cost: null };
  const { amount, currency, basis } = price;
  return { ...finding, monthly_cost: { amount: formatMoneyAmount(amount, currency), currency, basis } };
}
