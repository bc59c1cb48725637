import { basename } from 'node:path';
import { formatUtcMonth } from '../model/calendar.ts';
import { CONFIG_FILE, type Config } from '../model/config.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import type { UnknownSpend } from '../model/spend-profile.ts';
import { sortUniqueStrings } from '../model/values.ts';
import { formatTruncatedList } from '../text/format.ts';
import { coversMonth } from './days.ts';
import {
  type BillingStatement,
  canShareAccount,
  getCoveredDays,
  type LedgerEntry,
  type LedgerPartition,
  NOT_ITEMISED,
  sumPartitionNet,
} from './ledger.ts';
import { SPEND_MESSAGES } from './messages.ts';
import { roundMoney } from './money.ts';
import { differsFromInvoiceTotal, type MonthlySpend } from './months.ts';
import type { BillingExport } from './select.ts';
import { ExactSum } from './sum.ts';
import { createUnknownSpend } from './unknown-spend.ts';

/** A billing file that could not be read, with the month that its name gives. */
export interface UnreadableBillingFile {
  file: string;
  month: string | null;
}

/** A larger twelve-digit number in a file's name is a timestamp. */
const MAX_SHARD_NUMBER = 100_000;

/** BigQuery numbers the shards of an extract from 0 without gaps, and each holds rows of any month. */
export function recordMissingShards(statements: readonly BillingStatement[]): void {
  for (const [extract, shards] of Map.groupBy(statements, ({ extract }) => extract)) {
    if (extract === null) continue;
    const offset = basename(extract).lastIndexOf('*');
    const numbers = new Set(shards.map(({ source }) => Number(basename(source).slice(offset, offset + 12))));
    const last = [...numbers].reduce((a, b) => Math.max(a, b));
    if (!(last < MAX_SHARD_NUMBER) || numbers.size === last + 1) continue;
    const missing = Array.from({ length: last }, (_, number) => number).filter((number) => !numbers.has(number));
    const names = missing.map((number) => basename(extract).replace(/\*(?!.*\*)/, String(number).padStart(12, '0')));
    const uncertainty = {
      what: SPEND_MESSAGES.shardsMissing({ shards: names }),
      advice: SPEND_MESSAGES.downloadAllShards(),
    };
    for (const partition of shards.flatMap(({ partitions }) => partitions)) partition.uncertainties.push(uncertainty);
  }
}

/** Adds to an invoice the line that makes it equal its amount due, as when its savings rows were not downloaded. */
export function addUnitemisedLine(partitions: BillingExport): void {
  const [first] = partitions;
  const amountDue = first?.statement.statedTotal;
  const isOneInvoice = ({ statement }: LedgerPartition): boolean =>
    statement.statesAmountDue === true &&
    statement.partitions.length === 1 &&
    statement.rowsRejected === 0 &&
    !!amountDue &&
    !!statement.statedTotal?.equals(amountDue);
  if (!first || !amountDue || !partitions.every(isOneInvoice) || !differsFromInvoiceTotal(partitions)) return;

  const difference = amountDue.minus(roundMoney(sumPartitionNet(partitions), first.currency));
  const charged = new ExactSum();
  charged.add(difference);
  const entry: LedgerEntry = {
    scope: null,
    scopeName: null,
    service: NOT_ITEMISED,
    sku: '',
    region: null,
    kind: 'adjustment',
    labelCenter: null,
    charged,
    listed: charged,
    credited: {},
  };
  // A copy, so that the reconciliation still shows what the lines add up to.
  partitions[0] = { ...first, entries: [...first.entries, entry] };
  if (difference.isNegative()) return;
  first.uncertainties.push({
    what: SPEND_MESSAGES.invoiceLinesMissing({ source: first.statement.source }),
    advice: SPEND_MESSAGES.downloadWithoutFilter(),
  });
}

/** Marks the months for which some account, project or file is absent from the exports that count. */
export function recordAbsentData(
  selectedExports: readonly BillingExport[],
  unreadableFiles: readonly UnreadableBillingFile[],
  closedAccounts: Config['closed_accounts'],
): void {
  for (const partitions of Map.groupBy(selectedExports.flat(), ({ statement }) => statement.provider).values()) {
    const byMonth = Map.groupBy(partitions, ({ month }) => month);
    // An API's answer for a month is complete by itself, so only a file's account is expected again.
    const accounts = Map.groupBy(
      partitions.filter((partition) => partition.statement.capturedAt === null),
      (partition) => partition.account ?? partition.accountName,
    );
    for (const [month, present] of byMonth) {
      if (month === null) continue;
      for (const [name, history] of accounts)
        if (name !== null) recordAbsentAccount(name, history, month, present, closedAccounts);
      recordLimitedScope(month, present);
      for (const { file } of unreadableFiles.filter((each) => each.month === month)) {
        present[0]?.uncertainties.push({
          what: SPEND_MESSAGES.fileUnreadable({ file }),
          advice: SPEND_MESSAGES.correctFile(),
        });
      }
    }
  }
}

function recordAbsentAccount(
  name: string,
  history: LedgerPartition[],
  month: string,
  present: LedgerPartition[],
  closedAccounts: Config['closed_accounts'],
): void {
  const previous = history.findLast((partition) => partition.month !== null && partition.month < month);
  if (!previous) return;
  const lastMonth = closedAccounts[name] ?? closedAccounts[previous.accountName ?? ''];
  const canBeSameAccount = (partition: LedgerPartition): boolean =>
    partition.statement === previous.statement || canShareAccount(partition, previous);
  if ((lastMonth !== undefined && lastMonth < month) || present.some(canBeSameAccount)) return;
  const parameters = { account: name, month: previous.month ?? '' };
  const what =
    previous.accountName && previous.accountName !== name
      ? SPEND_MESSAGES.namedAccountAbsent({ ...parameters, name: previous.accountName })
      : SPEND_MESSAGES.accountAbsent(parameters);
  for (const partition of present.filter(({ currency }) => currency === previous.currency)) {
    partition.uncertainties.push({ what, advice: SPEND_MESSAGES.addAccountFile({ configFile: CONFIG_FILE }) });
  }
}

function recordLimitedScope(month: string, present: LedgerPartition[]): void {
  const limited = present.filter(({ statement }) => statement.limitedTo);
  if (
    limited.length === 0 ||
    coversMonth(month, getCoveredDays(present.filter(({ statement }) => !statement.limitedTo)))
  )
    return;
  const projects = sortUniqueStrings(limited.flatMap(({ statement }) => statement.limitedTo ?? []));
  limited[0]?.uncertainties.push({
    what: SPEND_MESSAGES.scopeLimited({ projects }),
    advice: SPEND_MESSAGES.captureAllProjects(),
  });
}

/** A file that was last written within a month cannot hold all of it, whatever its name says. */
export function recordEarlyDownload({ partitions, basis, source }: BillingStatement, modified: Date): void {
  for (const partition of basis === 'invoiced' ? [] : partitions) {
    if (partition.month !== formatUtcMonth(modified) || !coversMonth(partition.month, partition.days)) continue;
    partition.uncertainties.push({
      what: SPEND_MESSAGES.savedBeforeMonthEnd({ source }),
      advice: SPEND_MESSAGES.downloadAgain(),
    });
  }
}

/** One entry for each reason that leaves months incomplete. */
export function describeUncertainties(months: readonly MonthlySpend[]): UnknownSpend[] {
  const monthUncertainties = months.flatMap(({ provider, month, partitions }) =>
    partitions.flatMap(({ uncertainties }) => uncertainties.map((each) => ({ provider, month, ...each }))),
  );
  return [
    ...Map.groupBy(monthUncertainties, ({ provider, what: message }) => `${provider} ${message}`).values(),
  ].flatMap((group) => {
    const period = formatTruncatedList(sortUniqueStrings(group.map(({ month }) => month ?? 'the period')));
    return group
      .slice(0, 1)
      .map(({ provider, what: cause, advice }) =>
        createUnknownSpend(
          provider,
          SPEND_MESSAGES.periodIncomplete({ title: SOURCE_TITLES[provider], period, cause }),
          advice,
        ),
      );
  });
}
