import type { Message } from '../model/message.ts';
import { compareText, sortUniqueStrings } from '../model/values.ts';
import { isCurrencyCode } from './currency.ts';
import { countMaskDays } from './days.ts';
import {
  areAccountNamesDifferent,
  type BillingStatement,
  getCoveredDays,
  type LedgerPartition,
  listLedgerEntries,
  matchesStatedTotal,
  SOURCE_RANKS,
  sumPartitionNet,
} from './ledger.ts';
import { SPEND_MESSAGES } from './messages.ts';
import { compareShards } from './shards.ts';

const RANK_LABELS = {
  [SOURCE_RANKS.invoice]: 'an invoice',
  [SOURCE_RANKS.export]: 'an export',
  [SOURCE_RANKS.summary]: 'a summary report',
};

/** Whether one partition of one source is in the totals, and why not. */
export interface PartitionSelection {
  partition: LedgerPartition;
  /** What of it is in the totals: itself, itself without rows that another file has, or nothing. */
  counted: LedgerPartition | null;
  /** For a superseded partition: what would have been counted. */
  retained?: LedgerPartition | null;
  reason: Message | null;
  /** The partitions that are counted instead. Empty for a duplicate, which needs no reconciliation. */
  supersededBy: LedgerPartition[];
}

/** The shards of one export for one account and period, with each row once. */
export type BillingExport = LedgerPartition[];

export interface SourceSelection {
  choices: PartitionSelection[];
  counted: BillingExport[];
  /** For each counted export, the exports that it supersedes, in order of precedence. */
  alternatives: Map<BillingExport, BillingExport[]>;
  /** The counted and the superseded exports, each period's in order of precedence. */
  exports: BillingExport[];
}

/** For each provider, account and period, selects the source that is counted. */
export async function selectSpendSources(statements: readonly BillingStatement[]): Promise<SourceSelection> {
  const partitions = statements.flatMap((statement) => statement.partitions);
  const periods = Map.groupBy(partitions, ({ statement, day, month }) => `${statement.provider} ${day ?? month}`);
  const candidates = await deduplicateRows([...periods.values()].map(groupByFamily));
  const selection: SourceSelection = { choices: [], counted: [], alternatives: new Map(), exports: [] };

  for (const period of candidates) {
    const selectedExports: BillingExport[] = [];
    const ranked = period
      .map((choices) => ({ choices, retained: choices.flatMap(({ counted }) => counted ?? []) }))
      .sort((a, b) => compareExports(a.retained, b.retained));
    for (const { choices, retained } of ranked) {
      const preferredExports = selectedExports.filter((selected) => hasOverlap(selected, retained));
      const supersedingPartitions = preferredExports.flat();
      if (preferredExports.length === 1 && preferredExports[0])
        selection.alternatives.getOrInsert(preferredExports[0], []).push(retained);
      if (hasGreaterTotal(retained, supersedingPartitions)) recordConflict(supersedingPartitions, retained);
      if (supersedingPartitions.length === 0) selectedExports.push(retained);
      selection.exports.push(retained);
      for (const choice of choices) {
        const isSuperseded = supersedingPartitions.length > 0 && choice.counted !== null;
        selection.choices.push(
          isSuperseded
            ? {
                ...choice,
                counted: null,
                retained: choice.counted,
                reason: describeExclusion(choice.partition, supersedingPartitions),
                supersededBy: supersedingPartitions,
              }
            : choice,
        );
      }
    }
    selection.counted.push(...selectedExports);
  }
  return selection;
}

/** Whether `superseded` has more spend than the selected files of the same rank, which may therefore be filtered. */
function hasGreaterTotal(superseded: BillingExport, selectedExports: LedgerPartition[]): boolean {
  const [firstSuperseded] = superseded;
  const isPeer = ({ statement, currency }: LedgerPartition): boolean =>
    statement.capturedAt === null &&
    statement.rank === firstSuperseded?.statement.rank &&
    statement.basis === firstSuperseded.statement.basis &&
    currency === firstSuperseded.currency;
  if (selectedExports.length === 0 || !selectedExports.every(isPeer)) return false;
  const [supersededTotal, selectedTotal] = [sumPartitionNet(superseded), sumPartitionNet(selectedExports)];
  // A summary's rounded rows miss an exact sum by a little.
  return supersededTotal.minus(selectedTotal).greaterThan(selectedTotal.abs().dividedBy(1000).plus(0.01));
}

function recordConflict([counted]: LedgerPartition[], [other]: LedgerPartition[]): void {
  if (!counted || !other || getLastDay(counted.statement) > getLastDay(other.statement)) return;
  const [source, otherSource] = [counted.statement.source, other.statement.source];
  counted.uncertainties.push({
    what: SPEND_MESSAGES.sourcesConflict({ source, otherSource }),
    advice: SPEND_MESSAGES.resolveConflict(),
  });
}

/** Of two downloads, the one with the later last day is the later version, and overrides the days of the other. */
const lastDays = new WeakMap<BillingStatement, string>();

function getLastDay(statement: BillingStatement): string {
  return lastDays.getOrInsertComputed(
    statement,
    ({ partitions }) =>
      partitions
        .flatMap(({ rowHashes }) => [...rowHashes.keys()])
        .sort()
        .at(-1) ?? '',
  );
}

/**
 * Groups the partitions of one period that could be shards or copies of one export, each group in order of precedence.
 */
function groupByFamily(partitions: LedgerPartition[]): LedgerPartition[][] {
  const groups = Map.groupBy(partitions, (partition) => {
    const { statement, account, accountName, currency } = partition;
    const { family, layout, source } = statement;
    return JSON.stringify([
      layout,
      (isCompleteInvoice(partition) ? null : family) ?? source,
      account ?? accountName,
      currency,
    ]);
  });
  return [...groups.values()].flatMap((group) => {
    // A shard that was cut from a cost table has no invoice number of its own.
    const documents = sortUniqueStrings(group.flatMap(({ document }) => document ?? []));
    const byDocument = Map.groupBy(group, ({ document }) => (documents.length > 1 ? document : null));
    return [...byDocument.values()].map((members) => members.sort((a, b) => compareExports([a], [b])));
  });
}

/**
 * A file that adds up to its invoice is not a shard: another file of that invoice is a version, however its rows
 * differ.
 */
function isCompleteInvoice({ statement, document, currency }: LedgerPartition): boolean {
  const identified = document !== null || statement.isSingleInvoice === true;
  return identified && statement.basis === 'invoiced' && matchesStatedTotal(statement, statement.partitions, currency);
}

/** Drops copies, and reads again, without the repeated rows, each file that overlaps another in part. */
async function deduplicateRows(periods: LedgerPartition[][][]): Promise<PartitionSelection[][][]> {
  const overlaps: { choice: PartitionSelection; duplicateHashes: Float64Array }[] = [];
  const choices = periods.map((period) =>
    period.map((family) =>
      compareShards(family).map(({ partition, duplicateHashes, duplicateOf, isOtherVersion }): PartitionSelection => {
        if (!duplicateOf) return { partition, counted: partition, reason: null, supersededBy: [] };
        const isFullDuplicate = duplicateHashes.length === partition.rows;
        const { source } = duplicateOf.statement;
        const duplicateReason = isFullDuplicate
          ? SPEND_MESSAGES.allRowsDuplicated({ source })
          : SPEND_MESSAGES.someRowsDuplicated({ rowCount: duplicateHashes.length, source });
        if (isOtherVersion && !(isFullDuplicate && sumPartitionNet([partition]).equals(sumPartitionNet([duplicateOf]))))
          recordConflict([duplicateOf], [partition]);
        const choice: PartitionSelection =
          isOtherVersion && isFullDuplicate
            ? {
                partition,
                counted: null,
                reason: SPEND_MESSAGES.superseded({ sources: [source], precedence: SPEND_MESSAGES.sameLines() }),
                supersededBy: [duplicateOf],
              }
            : { partition, counted: null, reason: duplicateReason, supersededBy: [] };
        if (!isFullDuplicate) overlaps.push({ choice, duplicateHashes });
        return choice;
      }),
    ),
  );
  for (const [statement, statementOverlaps] of Map.groupBy(overlaps, ({ choice }) => choice.partition.statement)) {
    const rereadPartitions = await statement.rereadWithoutRows?.(
      new Map(statementOverlaps.map(({ choice, duplicateHashes }) => [choice.partition.key, duplicateHashes])),
    );
    for (const { choice } of statementOverlaps) {
      const rest = rereadPartitions?.find(({ key }) => key === choice.partition.key);
      if (rest)
        choice.counted = { ...choice.partition, rows: rest.rows, entries: rest.entries, resources: rest.resources };
    }
  }
  return choices;
}

/**
 * Invoice, then export, then summary; the API before a file; then the newer, the one with more days, the more detailed.
 */
function compareExports(a: BillingExport, b: BillingExport): number {
  const [first, second] = [a[0]?.statement, b[0]?.statement];
  if (!first || !second) return 0;
  const compareDescending = (measure: (partitions: BillingExport) => number): number => measure(b) - measure(a);
  return (
    first.rank - second.rank ||
    compareText(second.capturedAt ?? '', first.capturedAt ?? '') ||
    compareDescending((partitions) => countMaskDays(partitions[0]?.month ?? '2000-01', getCoveredDays(partitions))) ||
    compareDescending((partitions) => Number(partitions.some(({ resources }) => resources.length > 0))) ||
    compareDescending((partitions) => partitions.reduce((rows, partition) => rows + partition.rows, 0)) ||
    // A copy that has lost its invoice number would also displace the month's other invoices.
    compareDescending((partitions) => Number(partitions.some(({ document }) => document !== null))) ||
    // Of two downloads of a period that was still running, the later is the larger.
    sumPartitionNet(b).comparedTo(sumPartitionNet(a)) ||
    first.source.length - second.source.length ||
    compareText(first.source, second.source)
  );
}

/** Of one period's exports, best first, those that overlap none before them. */
export function removeOverlappingExports(exports: readonly BillingExport[]): BillingExport[] {
  const retained: BillingExport[] = [];
  for (const partitions of exports)
    if (!retained.some((other) => hasOverlap(other, partitions))) retained.push(partitions);
  return retained;
}

/** Two sources of one period are taken to describe the same charges unless something shows that they cannot. */
function hasOverlap(a: BillingExport, b: BillingExport): boolean {
  const [first, second] = [a[0], b[0]];
  if (!first || !second) return false;
  const areKnownAndDifferent = (x: string | null, y: string | null): boolean => x !== null && y !== null && x !== y;
  const getCurrencyCode = ({ currency }: LedgerPartition): string | null =>
    isCurrencyCode(currency) ? currency : null;
  const sameBasis = first.statement.basis === second.statement.basis;
  if (
    areKnownAndDifferent(first.account, second.account) ||
    (sameBasis && areKnownAndDifferent(getCurrencyCode(first), getCurrencyCode(second)))
  )
    return false;
  if (first.statement.layout === second.statement.layout && areKnownAndDifferent(first.document, second.document))
    return false;
  const [firstRange, secondRange] = [first.statement.range, second.statement.range];
  if (firstRange && secondRange && (firstRange.until <= secondRange.since || secondRange.until <= firstRange.since))
    return false;
  if (getCoveredDays(a) !== 0 && getCoveredDays(b) !== 0 && (getCoveredDays(a) & getCoveredDays(b)) === 0) return false;
  // Captures of different OpenAI projects have had each other's rows taken out.
  const captures = first.statement.daily && first.statement.capturedAt !== null && second.statement.capturedAt !== null;
  if (captures) return false;
  if (first.account !== null && first.account === second.account) return true;
  return !areAccountNamesDifferent(first.accountName, second.accountName) && !hasDisjointScopes(a, b);
}

function hasDisjointScopes(a: BillingExport, b: BillingExport): boolean {
  const listScopes = (partitions: BillingExport): string[] =>
    partitions.every(({ statement }) => statement.scopesAreIds)
      ? listLedgerEntries(partitions).flatMap(({ scope }) => scope ?? [])
      : [];
  const [first, second] = [new Set(listScopes(a)), new Set(listScopes(b))];
  return first.size > 0 && second.size > 0 && first.isDisjointFrom(second);
}

function describeExclusion({ statement }: LedgerPartition, supersedingPartitions: LedgerPartition[]): Message {
  return SPEND_MESSAGES.superseded({
    sources: sortUniqueStrings(supersedingPartitions.map((partition) => partition.statement.source)),
    precedence: describePrecedence(supersedingPartitions[0]?.statement ?? statement, statement),
  });
}

function describePrecedence(selected: BillingStatement, superseded: BillingStatement): Message {
  if (selected.rank < superseded.rank)
    return SPEND_MESSAGES.higherRank({
      selected: RANK_LABELS[selected.rank],
      superseded: RANK_LABELS[superseded.rank],
    });
  if (selected.capturedAt === null) return SPEND_MESSAGES.equalOrMoreDetail();
  return superseded.capturedAt === null ? SPEND_MESSAGES.apiOverFile() : SPEND_MESSAGES.newerCapture();
}
