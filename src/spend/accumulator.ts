import { deduplicateMessages, type Message } from '../model/message.ts';
import { UnreadableFile } from '../text/read.ts';
import {
  type BilledResource,
  type BillingSourceKind,
  type BillingStatement,
  type Charge,
  type LedgerEntry,
  type LedgerPartition,
  type PartitionFields,
  type ResourceCost,
  UNATTRIBUTED,
  UNKNOWN_CURRENCY,
} from './ledger.ts';
import { SPEND_MESSAGES } from './messages.ts';
import { type Money, ZERO } from './money.ts';
import { hashText, packRowHash, RowHashMultiset } from './row-hashes.ts';
import { type ExactAmount, ExactSum, toBillionths } from './sum.ts';

/** Far above the projects times SKUs times regions of any account. A wrong column gives one for each row. */
const MAX_ENTRIES = 1_000_000;

/** Every BigQuery job and GKE pod is a billed resource. Beyond this, new ones still count and get no price. */
const MAX_RESOURCES = 200_000;

const TOO_MANY_RESOURCES = SPEND_MESSAGES.tooManyResources({ limit: MAX_RESOURCES });

const KIND_SERVICES = { usage: UNATTRIBUTED, tax: 'Tax', adjustment: 'Adjustments', rounding: 'Rounding' };

export interface CostAccumulatorOptions {
  /** Stores a hash of each row, to detect duplicates. */
  hashRows?: boolean;
  /** Rows to leave out, by partition key. */
  excludedRows?: Map<string, Float64Array>;
}

/**
 * A partition with the indexes that find its rows. Joining a key for every row is slow, so the first entry of a SKU and
 * the first resource of a name are indexed by that alone, and only later ones under a joined key.
 */
interface IndexedPartition {
  partition: LedgerPartition;
  /** By scope first. */
  entries: Map<string, Map<string, LedgerEntry>>;
  resources: Map<string, ResourceCost>;
  excludedRows: RowHashMultiset | undefined;
}

/** Sums a source's charges as they stream past, so that memory follows its dimensions and not its rows. */
export class CostAccumulator {
  readonly statement: BillingStatement;
  private readonly partitions = new Map<string, IndexedPartition>();
  private readonly names = new Map<string, string>();
  private last: { indexedPartition: IndexedPartition; fields: PartitionFields } | undefined;
  private entries = 0;
  private resources = 0;
  private readonly options: CostAccumulatorOptions;

  constructor(source: string, kind: BillingSourceKind, options: CostAccumulatorOptions = {}) {
    this.options = options;
    this.statement = {
      ...kind,
      source,
      capturedAt: null,
      family: null,
      extract: null,
      scopesAreIds: true,
      range: null,
      partitions: [],
      statedTotal: null,
      unassignedAmount: ZERO,
      rowsRead: 0,
      rowsRejected: 0,
      isTruncated: false,
      units: [],
      notes: [],
    };
  }

  get hashesRows(): boolean {
    return this.options.hashRows ?? false;
  }

  add(charge: Charge): void {
    const indexedPartition = this.getPartition(charge);
    if (this.hashesRows && !this.registerRow(indexedPartition, charge)) return;
    const { amount, list, credits, resource } = charge;
    const entry = this.getEntry(indexedPartition, charge);
    const cost =
      resource && entry.kind === 'usage' ? this.getResourceCost(indexedPartition, entry, resource) : undefined;
    indexedPartition.partition.rows += 1;
    if (list !== null && list !== undefined) indexedPartition.partition.hasListPrices = true;
    entry.charged.add(amount);
    entry.listed.add(list ?? amount);
    cost?.net.add(amount);
    for (const { kind, amount: credit } of credits ?? []) {
      entry.credited[kind] ??= new ExactSum();
      entry.credited[kind].add(credit);
      cost?.net.add(credit);
    }
  }

  /** Records that the source covers these days, even if nothing was charged on them. */
  recordCoverage(partitionFields: PartitionFields): void {
    this.getPartition(partitionFields);
  }

  /** Adds to the total that the source states. */
  addStatedTotal(amount: Money): void {
    this.statement.statedTotal = amount.plus(this.statement.statedTotal ?? ZERO);
  }

  addNote(note: Message): void {
    this.statement.notes = deduplicateMessages([...this.statement.notes, note]);
  }

  private getPartition(partitionFields: PartitionFields): IndexedPartition {
    const { last } = this;
    const isSamePartition =
      last !== undefined &&
      !this.statement.daily &&
      last.fields.month === partitionFields.month &&
      last.fields.account === partitionFields.account &&
      last.fields.accountName === partitionFields.accountName &&
      last.fields.document === partitionFields.document &&
      last.fields.currency === partitionFields.currency;
    const indexedPartition = isSamePartition ? last.indexedPartition : this.findPartition(partitionFields);
    indexedPartition.partition.days |= partitionFields.days;
    if (partitionFields.open) indexedPartition.partition.open = true;
    if (partitionFields.monthBasis === 'usage') indexedPartition.partition.monthBasis = 'usage';
    return indexedPartition;
  }

  private findPartition(partitionFields: PartitionFields): IndexedPartition {
    const { account = '', accountName = '', document = '', month, currency = '' } = partitionFields;
    const day = this.statement.daily ? (partitionFields.day ?? null) : null;
    const key = `${account || accountName}\0${document}\0${day ?? month}\0${currency}`;
    let indexedPartition = this.partitions.get(key);
    if (!indexedPartition) {
      const partition: LedgerPartition = {
        key,
        statement: this.statement,
        account: account || null,
        accountName: accountName || null,
        document: document || null,
        month,
        day,
        monthBasis: partitionFields.monthBasis,
        days: 0,
        open: false,
        currency: currency || UNKNOWN_CURRENCY,
        hasListPrices: false,
        rows: 0,
        entries: [],
        resources: [],
        rowHashes: new Map(),
        uncertainties: [],
      };
      const excludedRows = this.options.excludedRows?.get(key);
      indexedPartition = {
        partition,
        entries: new Map(),
        resources: new Map(),
        excludedRows: excludedRows && new RowHashMultiset(excludedRows),
      };
      this.partitions.set(key, indexedPartition);
      this.statement.partitions.push(partition);
      this.countEntry();
    }
    this.last = { indexedPartition, fields: partitionFields };
    return indexedPartition;
  }

  private registerRow({ partition, excludedRows }: IndexedPartition, charge: Charge): boolean {
    const { scope, service, sku, region, kind, resource, day = '', detail, amount, credits = [] } = charge;
    let hash = 0;
    for (const text of [scope, service, sku, region, kind, resource?.globalName || resource?.name, day, detail]) {
      hash = hashText(text ?? '', hash);
    }
    let amountHash = hashText(formatCanonicalAmount(amount), hash);
    for (const credit of credits) amountHash = hashText(formatCanonicalAmount(credit.amount), amountHash);
    hash = packRowHash(hash, amountHash);
    if (excludedRows?.consumeHash(hash)) return false;
    const hashes = partition.rowHashes.get(day) ?? partition.rowHashes.getOrInsert(day, []);
    hashes.push(hash);
    return true;
  }

  private getEntry({ partition, entries }: IndexedPartition, charge: Charge): LedgerEntry {
    const { scope = '', sku = '', kind = 'usage' } = charge;
    const service = charge.service || KIND_SERVICES[kind];
    const region = charge.region || null;
    const labelCenter = charge.labelCenter || null;
    const bySku = entries.get(scope) ?? entries.getOrInsert(scope, new Map());
    const first = bySku.get(sku);
    if (
      first?.service === service &&
      first.region === region &&
      first.kind === kind &&
      first.labelCenter === labelCenter
    ) {
      return first;
    }
    const key = first ? `${sku}\0${service}\0${region}\0${kind}\0${labelCenter}` : sku;
    const existing = bySku.get(key);
    if (existing) return existing;

    this.countEntry();
    const entry = {
      scope: this.internString(scope) || null,
      scopeName: this.internString(charge.scopeName ?? '') || null,
      service: this.internString(service),
      sku: this.internString(sku),
      region: region && this.internString(region),
      kind,
      labelCenter,
      charged: new ExactSum(),
      listed: new ExactSum(),
      credited: {},
    };
    partition.entries.push(entry);
    return bySku.getOrInsert(key, entry);
  }

  private getResourceCost(
    { partition, resources }: IndexedPartition,
    entry: LedgerEntry,
    { name, globalName }: BilledResource,
  ): ResourceCost | undefined {
    const { scope, service, region } = entry;
    const first = resources.get(globalName || name);
    if (first?.scope === scope && first.service === service && (name === '' || first.name === name)) return first;
    const key = first ? `${globalName}\0${name}\0${scope}\0${service}` : globalName || name;
    const existing = resources.get(key);
    if (existing) return existing;

    if (this.resources === MAX_RESOURCES) {
      if (!this.statement.notes.includes(TOO_MANY_RESOURCES)) this.addNote(TOO_MANY_RESOURCES);
      return undefined;
    }
    this.resources += 1;
    const cost = { scope, service, region, name, globalName, net: new ExactSum() };
    partition.resources.push(cost);
    return resources.getOrInsert(key, cost);
  }

  /** One copy of each name in one Unicode form, which saves memory and lets most comparisons be pointer comparisons. */
  private internString(name: string): string {
    return this.names.get(name) ?? this.names.getOrInsert(name, name.normalize());
  }

  private countEntry(): void {
    if (++this.entries <= MAX_ENTRIES) return;
    const problem = `has over ${MAX_ENTRIES} combinations of month, project, service, SKU and region, which is the limit. Give fewer months at a time`;
    throw new UnreadableFile(this.statement.source, problem);
  }
}

/** The same text for equal amounts. Rounded to 15 digits, which is all that a spreadsheet's copy preserves. */
function formatCanonicalAmount(amount: ExactAmount): string {
  if (typeof amount === 'number') return String(amount);
  const roundedAmount = amount.toSignificantDigits(15);
  return String(toBillionths(roundedAmount.toNumber()) ?? roundedAmount);
}
