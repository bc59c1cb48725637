import type { DateWindow } from '../model/calendar.ts';
import type { Message } from '../model/message.ts';
import type { Provider } from '../model/provider.ts';
import type { Basis, UsageUnits } from '../model/spend-profile.ts';
import type { DayMask } from './days.ts';
import { type Money, roundMoney, sumMoney, ZERO } from './money.ts';
import { type ExactAmount, type ExactSum, toMoney } from './sum.ts';

/** The service of a charge that names none. */
export const UNATTRIBUTED = 'Unattributed';

/** The service of what an invoice's total has beyond its lines. */
export const NOT_ITEMISED = 'Not itemised';
export const UNKNOWN_CURRENCY = 'unknown';

/** When sources overlap, the lowest counts. */
export const SOURCE_RANKS = { invoice: 0, export: 1, summary: 2 } as const;

export type CreditKind = 'committed_usage_discount' | 'sustained_usage_discount' | 'free_tier' | 'other';

export interface Credit {
  kind: CreditKind;
  amount: ExactAmount;
}

export function sumCredits(credits: readonly Credit[]): Money {
  return sumMoney(credits, ({ amount }) => toMoney(amount));
}

export type ChargeKind = 'usage' | 'tax' | 'adjustment' | 'rounding';

/** A billed resource as Google's detailed export names it. Either name may be empty. */
export interface BilledResource {
  name: string;
  globalName: string;
}

/** One row of a source. Text that the source does not give is empty or left out. */
export interface Charge {
  account?: string;
  accountName?: string;
  /** The invoice that it is on. */
  document?: string;
  month: string | null;
  monthBasis: 'invoice' | 'usage';
  days: DayMask;
  /** The provider says that the month is still running. */
  open?: boolean;
  currency?: string;
  /** The project or app. */
  scope?: string;
  scopeName?: string;
  service?: string;
  sku?: string;
  region?: string;
  kind?: ChargeKind;
  resource?: BilledResource;
  /** The cost centre that its labels select. */
  labelCenter?: string;
  /** Before credits. For the kind `tax`, the tax. */
  amount: ExactAmount;
  list?: ExactAmount | null;
  credits?: readonly Credit[];
  /** The day of use, and whatever else tells this row from others like it. Only for finding copies. */
  day?: string;
  detail?: string;
}

/** The fields that determine the partition of a charge. */
export type PartitionFields = Omit<Charge, 'amount'>;

/** One row of the ledger: the charges of a partition that agree in every dimension. */
export interface LedgerEntry {
  scope: string | null;
  scopeName: string | null;
  service: string;
  sku: string;
  region: string | null;
  kind: ChargeKind;
  labelCenter: string | null;
  /** Before credits. For the kind `tax`, the tax. */
  charged: ExactSum;
  /** The same at list price, wherever the source gives one. */
  listed: ExactSum;
  credited: Partial<Record<CreditKind, ExactSum>>;
}

export interface ResourceCost extends BilledResource {
  scope: string | null;
  service: string;
  region: string | null;
  net: ExactSum;
}

/** One source's charges for one account, period and currency. Overlaps are resolved for each partition. */
export interface LedgerPartition {
  /** The same in every pass over its source. */
  key: string;
  statement: BillingStatement;
  account: string | null;
  accountName: string | null;
  document: string | null;
  month: string | null;
  /** Set for a provider whose overlaps are resolved by day. */
  day: string | null;
  monthBasis: 'invoice' | 'usage';
  days: DayMask;
  open: boolean;
  currency: string;
  hasListPrices: boolean;
  rows: number;
  entries: LedgerEntry[];
  resources: ResourceCost[];
  /** Why its month cannot be called complete, besides its days and its rejected rows. */
  uncertainties: SpendUncertainty[];
  /** A hash of each row, by day of use. Empty when the source has nothing to be a copy of. */
  rowHashes: Map<string, number[]>;
}

/** Why a total may be incomplete, and how to resolve that. */
export type SpendUncertainty = Record<'what' | 'advice', Message>;

/** The layout and precedence of a source. */
export interface BillingSourceKind {
  provider: Provider;
  layout: string;
  basis: Basis;
  rank: (typeof SOURCE_RANKS)[keyof typeof SOURCE_RANKS];
  /** No two rows share their dimensions, so such a pair from two files is one row downloaded twice. */
  keyed?: boolean;
  /** Its partitions are days and not months. */
  daily?: boolean;
  /** A source holds at most one invoice, so it is identified even without an invoice number. */
  isSingleInvoice?: boolean;
}

/** One file, sheet or capture, read. */
export interface BillingStatement extends BillingSourceKind {
  /** A file as the user knows it, or a capture relative to the run. */
  source: string;
  /** When the API was called; null for a file. */
  capturedAt: string | null;
  /** Sources with the same columns can be shards of one export. Null for one that is never sharded. */
  family: string | null;
  /** What the shards of one BigQuery extract have in common by name. */
  extract: string | null;
  /** Its scopes are ids, and so are comparable with those of another source. */
  scopesAreIds: boolean;
  /** The dates of a source that has no months and crosses from one into another. */
  range: DateWindow | null;
  partitions: LedgerPartition[];
  statedTotal: Money | null;
  /** `statedTotal` is the amount due on one invoice, which holds whichever lines the file shows. */
  statesAmountDue?: boolean;
  /** The requested projects, when not all were requested. */
  limitedTo?: string[];
  /** Read, and in no partition because it belongs to no one month. */
  unassignedAmount: Money;
  rowsRead: number;
  rowsRejected: number;
  /** Part of the source never arrived. */
  isTruncated: boolean;
  units: UsageUnits[];
  notes: Message[];
  /** Reads the source again without the row hashes in `rows`, which is keyed by partition key. */
  rereadWithoutRows?(rows: Map<string, Float64Array>): Promise<LedgerPartition[]>;
}

export function getEntryGross({ kind, charged }: LedgerEntry): Money {
  return kind === 'tax' ? ZERO : charged.value;
}

export function getEntryTax({ kind, charged }: LedgerEntry): Money {
  return kind === 'tax' ? charged.value : ZERO;
}

export function getEntryCredits({ credited }: LedgerEntry): Money {
  return sumMoney(Object.values(credited), ({ value }) => value);
}

export function getEntryNet(entry: LedgerEntry): Money {
  return entry.charged.value.plus(getEntryCredits(entry));
}

export function sumPartitionNet(partitions: Iterable<LedgerPartition>): Money {
  return sumMoney(partitions, ({ entries }) => sumMoney(entries, getEntryNet));
}

/** Whether `partitions` add up, within a cent, to the total that a source states. */
export function matchesStatedTotal(
  { statedTotal }: BillingStatement,
  partitions: readonly LedgerPartition[],
  currency: string,
): boolean {
  return (
    statedTotal !== null &&
    roundMoney(sumPartitionNet(partitions), currency).minus(statedTotal).abs().lessThanOrEqualTo(0.01)
  );
}

export function getCoveredDays(partitions: readonly LedgerPartition[]): DayMask {
  return partitions.reduce((days, partition) => days | partition.days, 0);
}

export function listLedgerEntries(partitions: readonly LedgerPartition[]): LedgerEntry[] {
  return partitions.flatMap(({ entries }) => entries);
}

/** A name from a file's name may have gained "Copy of", or lost its punctuation. */
export function areAccountNamesDifferent(a: string | null, b: string | null): boolean {
  const [first = '', second = ''] = [a, b].map((name) => (name ?? '').toLowerCase().replace(/[^\p{L}\p{N}]/gu, ''));
  return !first.includes(second) && !second.includes(first);
}

/** False when the ids, or else the names, show two accounts. */
export function canShareAccount(a: LedgerPartition, b: LedgerPartition): boolean {
  return a.account !== null && b.account !== null
    ? a.account === b.account
    : !areAccountNamesDifferent(a.accountName, b.accountName);
}
