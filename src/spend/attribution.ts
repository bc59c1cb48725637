import type { Provider } from '../model/provider.ts';
import type { CostCenters } from './cost-centers.ts';
import {
  getEntryCredits,
  getEntryGross,
  getEntryTax,
  type LedgerEntry,
  listLedgerEntries,
  sumPartitionNet,
  UNATTRIBUTED,
} from './ledger.ts';
import { Money, sumMoney } from './money.ts';
import type { Amounts } from './rounding.ts';
import type { BillingExport } from './select.ts';

export interface SpendDimensions {
  scope: string | null;
  service: string;
  cost_center: string;
}

export type AttributedRow = SpendDimensions & Amounts;

const IS_ATTRIBUTED = {
  scope: ({ scope }: LedgerEntry): boolean => scope !== null,
  service: ({ service }: LedgerEntry): boolean => service !== UNATTRIBUTED,
};

/**
 * The export that best splits `selectedExport` by `dimension`: itself, unless it lacks that dimension and an
 * alternative with the same total has it, as when one month was downloaded by project and again by line item.
 */
export function selectAttributedExport(
  dimension: keyof typeof IS_ATTRIBUTED,
  selectedExport: BillingExport,
  alternatives: BillingExport[],
): BillingExport {
  const hasDimension = (partitions: BillingExport): boolean =>
    listLedgerEntries(partitions).some(IS_ATTRIBUTED[dimension]);
  if (alternatives.length === 0 || hasDimension(selectedExport)) return selectedExport;
  const net = sumPartitionNet(selectedExport);
  return (
    alternatives.find(
      (partitions) => hasDimension(partitions) && sumPartitionNet(partitions).minus(net).abs().lessThan(1e-6),
    ) ?? selectedExport
  );
}

/**
 * The rows of an export. One without labels, such as an invoice, is split by the labels of an alternative that has
 * them.
 */
export function attributeRows(
  provider: Provider,
  selectedExport: BillingExport,
  alternatives: BillingExport[],
  centers: CostCenters,
): AttributedRow[] {
  const entries = listLedgerEntries(selectedExport);
  const hasLabels = (each: LedgerEntry[]): boolean => each.some(({ labelCenter }) => labelCenter !== null);
  const labelled =
    centers.usesLabels && !hasLabels(entries) ? alternatives.map(listLedgerEntries).find(hasLabels) : undefined;
  const shares = labelled && getLabelShares(entries, labelled);

  return entries.flatMap((entry) => {
    const { scope, service } = entry;
    const amounts = { gross: getEntryGross(entry), credits: getEntryCredits(entry), tax: getEntryTax(entry) };
    const row = { scope, service, cost_center: centers.getCostCenter(provider, entry), ...amounts };
    const split = shares?.get(getShareKey(entry));
    if (!split) return row;
    const remainingShare = new Money(1).minus(sumMoney(split, ([, share]) => share));
    return [...split, [row.cost_center, remainingShare] as const]
      .filter(([, share]) => share.abs().greaterThan(1e-12))
      .map(([center, share]) => ({
        ...row,
        cost_center: center,
        gross: row.gross.times(share),
        credits: row.credits.times(share),
        tax: row.tax.times(share),
      }));
  });
}

function getShareKey({ scope, service }: LedgerEntry): string {
  return `${scope}\0${service}`;
}

/**
 * For each project and service, each cost centre's share of the gross. What the labelled rows do not cover has none.
 */
function getLabelShares(
  entries: LedgerEntry[],
  labelled: LedgerEntry[],
): Map<string, (readonly [center: string, share: Money])[]> {
  const entriesByKey = Map.groupBy(entries, getShareKey);
  return new Map(
    [...Map.groupBy(labelled, getShareKey)].map(([key, rows]) => {
      const totalGross = Money.max(sumMoney(rows, getEntryGross), sumMoney(entriesByKey.get(key) ?? [], getEntryGross));
      const byCenter = totalGross.greaterThan(0) ? [...Map.groupBy(rows, ({ labelCenter }) => labelCenter)] : [];
      return [
        key,
        byCenter.flatMap(([center, each]) =>
          center === null ? [] : [[center, sumMoney(each, getEntryGross).dividedBy(totalGross)] as const],
        ),
      ];
    }),
  );
}
