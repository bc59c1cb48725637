import { type LedgerPartition, sumPartitionNet } from './ledger.ts';
import { intersectHashes, mergeHashes, sortHashes, toDimensionHashes } from './row-hashes.ts';

/** How a partition overlaps the others that have the same columns, account and month. */
export interface ShardComparison {
  partition: LedgerPartition;
  /** Its rows that an earlier partition already has: none, some or all. */
  duplicateHashes: Float64Array;
  /** The first of the partitions that it repeats. */
  duplicateOf: LedgerPartition | null;
  /** The repeated rows are another version of that partition's, with other amounts or other lines. */
  isOtherVersion: boolean;
}

/**
 * Distinguishes shards, which add up, from copies and overlapping downloads. `partitions` are in order of precedence.
 *
 * Two shards can hold equal rows by chance, as when two machines cost the same in the same hour. So equal rows count
 * as repeated only when they are no chance: on every day that both sides have, one side holds all the other's rows.
 * Parts whose rows mostly have the same dimensions are versions of each other, and the days that both have count once.
 */
export function compareShards(partitions: readonly LedgerPartition[]): ShardComparison[] {
  if (partitions.length === 1)
    return partitions.map((partition) => ({
      partition,
      duplicateHashes: new Float64Array(),
      duplicateOf: null,
      isOtherVersion: false,
    }));
  const seenByDay = new Map<string, { hashes: Float64Array; partitions: LedgerPartition[] }>();

  return partitions.map((partition) => {
    const days = [...partition.rowHashes].map(([day, list]) => {
      const hashes = sortHashes([list]);
      const seen = seenByDay.get(day);
      return { day, hashes, seen, commonHashes: seen ? intersectHashes(hashes, seen.hashes) : new Float64Array() };
    });
    const { keyed, extract } = partition.statement;
    const overlapping = days.filter(({ seen }) => seen !== undefined);
    const isSubset = overlapping.every(
      ({ hashes, seen, commonHashes }) => commonHashes.length === Math.min(hashes.length, seen?.hashes.length ?? 0),
    );
    const overlappingPartitions = [...new Set(overlapping.flatMap(({ seen }) => seen?.partitions ?? []))];
    const isSameExtract =
      extract !== null && overlappingPartitions.every(({ statement }) => statement.extract === extract);
    const countRows = (measure: (day: (typeof days)[number]) => number): number =>
      overlapping.reduce((rows, day) => rows + measure(day), 0);
    const isOtherVersion = !isSameExtract && !isSubset && isVersion();
    function isVersion(): boolean {
      const matching = countRows(
        ({ hashes, seen }) =>
          intersectHashes(toDimensionHashes(hashes), toDimensionHashes(seen?.hashes ?? hashes)).length,
      );
      if (keyed) return matching > countRows(({ commonHashes }) => commonHashes.length);
      const comparable = countRows(({ hashes, seen }) => Math.min(hashes.length, seen?.hashes.length ?? 0));
      const isRevised = matching === comparable && comparable * 2 >= partition.rows;
      return (
        isRevised ||
        countRows(({ commonHashes }) => commonHashes.length) * 2 > comparable ||
        (matching * 2 > comparable &&
          overlappingPartitions.some((overlappingPartition) => hasSameSum(partition, overlappingPartition)))
      );
    }
    const repeating = !isSameExtract && (keyed || isSubset);

    const repeatedByDay = days.map(({ day, hashes, seen, commonHashes }) => {
      const duplicateHashes = isOtherVersion && seen ? hashes : repeating ? commonHashes : new Float64Array();
      const newHashes = subtractHashes(hashes, duplicateHashes);
      if (newHashes.length > 0)
        seenByDay.set(day, {
          hashes: seen ? mergeHashes(seen.hashes, newHashes) : newHashes,
          partitions: [...(seen?.partitions ?? []), partition],
        });
      return duplicateHashes;
    });
    const duplicateHashes = sortHashes(repeatedByDay);
    return {
      partition,
      duplicateHashes,
      duplicateOf: duplicateHashes.length > 0 ? (overlappingPartitions[0] ?? null) : null,
      isOtherVersion,
    };
  });
}

/** As of a copy whose amounts a spreadsheet has rounded to cents. */
function hasSameSum(a: LedgerPartition, b: LedgerPartition): boolean {
  if (a.rows !== b.rows || a.rows < 3 || a.days !== b.days) return false;
  const net = sumPartitionNet([a]);
  return net
    .minus(sumPartitionNet([b]))
    .abs()
    .lessThan(Math.min(a.rows * 0.005, net.abs().toNumber() / 100));
}

/** `hashes` without `commonHashes`, which it contains. Both are sorted. */
function subtractHashes(hashes: Float64Array, commonHashes: Float64Array): Float64Array {
  let index = 0;
  return hashes.filter((hash) => {
    if (commonHashes[index] !== hash) return true;
    index++;
    return false;
  });
}
