import type { Finding } from '../model/drift-report.ts';
import type { DriftCost } from '../model/spend-profile.ts';
import { compareText } from '../model/values.ts';
import { formatMoneyAmount, sumMoney } from './money.ts';
import type { ResourcePrice } from './resource-price.ts';

/** The known cost of the unmanaged findings. `prices` is keyed by finding id. */
export function computeUnmanagedCost(
  findings: readonly Finding[],
  prices: ReadonlyMap<string, ResourcePrice>,
): Omit<DriftCost, 'services_without_inventory'> {
  const unmanaged = findings.filter(({ verdict }) => verdict === 'unmanaged');
  const priced = unmanaged.flatMap(({ id, provider }) => {
    const price = prices.get(id);
    return price ? { provider, ...price } : [];
  });
  const totals = [...Map.groupBy(priced, ({ provider, currency, basis }) => `${provider} ${currency} ${basis}`)]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, groupItems]) =>
      groupItems.slice(0, 1).map(({ provider, month, currency, basis }) => ({
        provider,
        month,
        currency,
        basis,
        amount: formatMoneyAmount(
          sumMoney(groupItems, ({ amount }) => amount),
          currency,
        ),
        resources: groupItems.length,
        partial: groupItems.some(({ partial }) => partial),
      })),
    );
  return {
    unmanaged_resources: unmanaged.length,
    priced: priced.length,
    unpriced: unmanaged.length - priced.length,
    totals,
  };
}
