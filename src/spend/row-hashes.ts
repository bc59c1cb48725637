/**
 * 53 bits of a text and of the hash before it, which a double holds exactly.
 * It runs on every row of a large export, where a call into
 * node:crypto would cost more than parsing the row.
 */
export function hashText(text: string, seed: number): number {
  let high = Math.imul(0x811c9dc5 ^ (seed / 2 ** 32), 0x01000193);
  let low = Math.imul(seed ^ 0x9e3779b9, 0x5bd1e995) + text.length;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    high = Math.imul(high ^ code, 0x01000193);
    low = Math.imul(low + code, 0x5bd1e995);
    low ^= low >>> 15;
  }
  return ((high ^ (high >>> 11)) & 0x1fffff) * 2 ** 32 + (low >>> 0);
}

const AMOUNT_RANGE = 2 ** 21;

/** One number for a row: 32 bits of the hash of its dimensions, above 21 bits of the hash of its amounts. */
export function packRowHash(dimensionHash: number, amountHash: number): number {
  return Math.floor(dimensionHash / AMOUNT_RANGE) * AMOUNT_RANGE + (amountHash % AMOUNT_RANGE);
}

/** The dimension hashes of sorted row hashes, which are sorted too. */
export function toDimensionHashes(rowHashes: Float64Array): Float64Array {
  return rowHashes.map((hash) => Math.floor(hash / AMOUNT_RANGE));
}

/** The hashes that two sorted lists share, each as often as it is in both. */
export function intersectHashes(a: Float64Array, b: Float64Array): Float64Array {
  const commonHashes: number[] = [];
  let otherIndex = 0;
  for (const hash of a) {
    while ((b[otherIndex] ?? Number.POSITIVE_INFINITY) < hash) otherIndex++;
    if (b[otherIndex] === hash) {
      commonHashes.push(hash);
      otherIndex++;
    }
  }
  return Float64Array.from(commonHashes);
}

/** Two sorted lists as one. Sorting again for each of a thousand shards would take longer than reading them. */
export function mergeHashes(a: Float64Array, b: Float64Array): Float64Array {
  const combined = new Float64Array(a.length + b.length);
  let [otherIndex, length] = [0, 0];
  for (const hash of a) {
    while ((b[otherIndex] ?? Number.POSITIVE_INFINITY) < hash) combined[length++] = b[otherIndex++] ?? 0;
    combined[length++] = hash;
  }
  combined.set(b.subarray(otherIndex), length);
  return combined;
}

export function sortHashes(lists: readonly ArrayLike<number>[]): Float64Array {
  const combined = new Float64Array(lists.reduce((length, list) => length + list.length, 0));
  let offset = 0;
  for (const list of lists) {
    combined.set(list, offset);
    offset += list.length;
  }
  return combined.sort();
}

/** Sorted hashes, each of which can be taken as often as it is listed. */
export class RowHashMultiset {
  private readonly consumedCounts: Uint32Array;
  private readonly hashes: Float64Array;

  constructor(hashes: Float64Array) {
    this.hashes = hashes;
    this.consumedCounts = new Uint32Array(hashes.length);
  }

  consumeHash(hash: number): boolean {
    let first = 0;
    for (let end = this.hashes.length; first < end;) {
      const middle = (first + end) >>> 1;
      if ((this.hashes[middle] ?? 0) < hash) first = middle + 1;
      else end = middle;
    }
    const consumedCount = this.consumedCounts[first] ?? 0;
    if (this.hashes[first + consumedCount] !== hash) return false;
    this.consumedCounts[first] = consumedCount + 1;
    return true;
  }
}
