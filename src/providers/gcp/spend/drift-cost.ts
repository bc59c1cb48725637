import { selectProfileMonth } from '../../../model/calendar.ts';
import type { Finding } from '../../../model/drift-report.ts';
import type { DriftCost, UnknownSpend } from '../../../model/spend-profile.ts';
import { compareText } from '../../../model/values.ts';
import { getEntryGross, getEntryNet, listLedgerEntries, UNATTRIBUTED } from '../../../spend/ledger.ts';
import { formatMoneyAmount, roundMoney, sumMoney } from '../../../spend/money.ts';
import type { SpendLedger } from '../../../spend/spend-ledger.ts';
import { createUnknownSpend } from '../../../spend/unknown-spend.ts';
import { GCP_SPEND_MESSAGES } from './messages.ts';
import { listGcpMonths } from './profile.ts';
import { createServiceTypeMatcher } from './services.ts';

export function listUnpricedDrift(findings: readonly Finding[], { exports }: SpendLedger): UnknownSpend[] {
  const resourceCount = findings.filter(({ verdict }) => verdict === 'unmanaged').length;
  if (resourceCount === 0 || exports.flat().some(({ resources }) => resources.length > 0)) return [];
  return [
    createUnknownSpend(
      'gcp',
      GCP_SPEND_MESSAGES.unmanagedCostUnknown({ resourceCount }),
      GCP_SPEND_MESSAGES.enableDetailedExport(),
    ),
  ];
}

/** A project without any finding was not captured, so its services are not listed. */
export function listServicesWithoutInventory(
  findings: readonly Finding[],
  { months, requestedMonth }: SpendLedger,
): DriftCost['services_without_inventory'] {
  const spend = selectProfileMonth(listGcpMonths(months), requestedMonth);
  if (!spend) return [];
  const { month, currency, basis } = spend;
  const inventory = findings.filter(({ verdict }) => verdict !== 'out_of_scope');
  const typesByScope = new Map(
    [...Map.groupBy(inventory, ({ scope }) => scope)].map(([scope, scopeFindings]) => [
      scope,
      [...new Set(scopeFindings.filter(({ verdict }) => verdict !== 'missing').map(({ type }) => type))],
    ]),
  );
  const usage = listLedgerEntries(spend.partitions).filter(
    ({ kind, scope, service }) => kind === 'usage' && scope !== null && service !== UNATTRIBUTED,
  );
  return [...Map.groupBy(usage, ({ scope, service }) => `${scope}\0${service}`)]
    .flatMap(([key, entries]) => {
      const { scope = null, service = '' } = entries[0] ?? {};
      const isBilled = roundMoney(sumMoney(entries, getEntryGross), currency).greaterThan(0);
      const isAbsent = typesByScope.get(scope)?.some(createServiceTypeMatcher(service)) === false;
      return isBilled && isAbsent ? { key, scope, service, net: sumMoney(entries, getEntryNet) } : [];
    })
    .sort((a, b) => b.net.comparedTo(a.net) || compareText(a.key, b.key))
    .map(({ scope, service, net }) => ({
      provider: 'gcp',
      month,
      currency,
      basis,
      scope,
      service,
      amount: formatMoneyAmount(net, currency),
    }));
}
