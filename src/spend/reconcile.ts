import { deduplicateMessages, type Message, withMessages } from '../model/message.ts';
import type { Reconciliation } from '../model/spend-profile.ts';
import { compareText } from '../model/values.ts';
import { type BillingStatement, type LedgerPartition, sumPartitionNet, UNKNOWN_CURRENCY } from './ledger.ts';
import { SPEND_MESSAGES } from './messages.ts';
import { formatMoneyAmount, roundMoney } from './money.ts';
import type { PartitionSelection } from './select.ts';

const MAX_REASONS = 2;

/** Compares each source with its stated total and with the sources that supersede it. Returns one row per currency. */
export function reconcileStatements(
  statements: readonly BillingStatement[],
  choices: readonly PartitionSelection[],
): Reconciliation[] {
  const bySource = Map.groupBy(choices, ({ partition }) => partition.statement);
  const getSupersededPartitions = createSupersededLookup(choices);
  return statements
    .toSorted((a, b) => compareText(a.provider, b.provider) || compareText(a.source, b.source))
    .flatMap((statement) => {
      const byCurrency = [...Map.groupBy(bySource.get(statement) ?? [], ({ partition }) => partition.currency)].sort(
        ([a], [b]) => compareText(a, b),
      );
      if (byCurrency.length === 0) byCurrency.push([UNKNOWN_CURRENCY, []]);
      // A total over several currencies would mean nothing.
      const stated = byCurrency.length === 1 ? statement.statedTotal : null;

      return byCurrency.map(([currency, currencyChoices]): Reconciliation => {
        const computedTotal = roundMoney(
          sumPartitionNet(currencyChoices.map(({ partition }) => partition)).plus(statement.unassignedAmount),
          currency,
        );
        const months = [...Map.groupBy(currencyChoices, ({ partition }) => partition.month)].sort(([a], [b]) =>
          compareText(a ?? '', b ?? ''),
        );
        return {
          source: statement.source,
          provider: statement.provider,
          layout: statement.layout,
          basis: statement.basis,
          currency,
          stated_total: stated && formatMoneyAmount(stated, currency),
          our_total: formatMoneyAmount(computedTotal, currency),
          difference: stated && formatMoneyAmount(computedTotal.minus(roundMoney(stated, currency)), currency),
          rows_read: statement.rowsRead,
          rows_rejected: statement.rowsRejected,
          counted: currencyChoices.some(({ counted }) => counted !== null),
          months: months.map(([month, partitions]) => ({
            month,
            currency,
            ...reconcileMonth(partitions, currency, getSupersededPartitions),
          })),
          ...withMessages({ notes: statement.notes }),
        };
      });
    });
}

/** The shards of a superseded export are compared as one: they share their `supersededBy` array. */
function createSupersededLookup(
  choices: readonly PartitionSelection[],
): (choice: PartitionSelection) => LedgerPartition[] {
  const groups = Map.groupBy(
    choices.filter(({ supersededBy }) => supersededBy.length > 0),
    ({ supersededBy }) => supersededBy,
  );
  return ({ supersededBy }) => groups.get(supersededBy)?.map(({ partition, retained }) => retained ?? partition) ?? [];
}

function reconcileMonth(
  choices: PartitionSelection[],
  currency: string,
  getSupersededPartitions: (choice: PartitionSelection) => LedgerPartition[],
): Omit<Reconciliation['months'][number], 'month' | 'currency'> {
  const supersededChoices = choices.filter(({ supersededBy }) => supersededBy.length > 0);
  const supersedingPartitions = new Set(supersededChoices.flatMap((choice) => choice.supersededBy));
  const { basis } = choices[0]?.partition.statement ?? {};
  const comparable = [...supersedingPartitions].every(
    (supersedingPartition) =>
      supersedingPartition.currency === currency &&
      (supersedingPartition.statement.basis === 'list_price') === (basis === 'list_price'),
  );
  const supersedingTotal =
    supersedingPartitions.size > 0 && comparable ? roundMoney(sumPartitionNet(supersedingPartitions), currency) : null;
  const computedTotal = roundMoney(
    sumPartitionNet(new Set(supersededChoices.flatMap(getSupersededPartitions))),
    currency,
  );
  const reasons = deduplicateMessages(choices.flatMap(({ reason }) => reason ?? [])).sort((a, b) =>
    compareText(a.text, b.text),
  );
  return {
    net: formatMoneyAmount(sumPartitionNet(choices.map(({ partition }) => partition)), currency),
    counted: choices.some(({ counted }) => counted !== null),
    ...withMessages({ reason: joinReasons(reasons) }),
    counted_net: supersedingTotal && formatMoneyAmount(supersedingTotal, currency),
    difference: supersedingTotal && formatMoneyAmount(computedTotal.minus(supersedingTotal), currency),
  };
}

function joinReasons(reasons: Message[]): Message | null {
  if (reasons.length <= 1) return reasons[0] ?? null;
  const omittedCount = reasons.length - MAX_REASONS;
  return omittedCount > 0
    ? SPEND_MESSAGES.truncatedReasons({ reasons: reasons.slice(0, MAX_REASONS), omittedCount })
    : SPEND_MESSAGES.reasons({ reasons });
}
