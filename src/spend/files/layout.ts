import type { DateWindow } from '../../model/calendar.ts';
import type { Message } from '../../model/message.ts';
import type { CostAccumulator } from '../accumulator.ts';
import type { CostCenters } from '../cost-centers.ts';
import { parseCurrency } from '../currency.ts';
import type { BillingSourceKind } from '../ledger.ts';
import { SPEND_MESSAGES } from '../messages.ts';
import type { Money } from '../money.ts';
import type { ExactAmount } from '../sum.ts';
import { type CellParser, getCellText, type TableConventions } from './cells.ts';
import type { ParsedDate } from './dates.ts';
import { InvalidCellError } from './problems.ts';

/** The billing files of one provider. */
export interface ProviderFileFormats {
  /** Providers are tried in ascending order, so those with distinctive column names need the lower numbers. */
  detectionOrder: number;
  /** The first that recognises a table reads it, so specific layouts precede general ones. */
  layouts: readonly BillingLayout[];
  /** Recognises a header in another language by the rows that follow it. */
  translateHeader?(header: TableRow, followingRows: readonly TableRow[]): HeaderTranslation | null;
  /** Why a table of this provider with the column `keys` is not billing data, or null. */
  getRejectionReason?(keys: ReadonlySet<string>): string | null;
}

export type TableRow = readonly unknown[];

export interface HeaderTranslation {
  layout: BillingLayout;
  /** The column titles in English. */
  titles: string[];
  /** Gives a footer row its English label, and returns any other row unchanged. */
  translateRow(row: TableRow): TableRow;
}

/** One way in which billing data is laid out. Columns are found by name, so their order and case do not matter. */
export interface BillingLayout<Field extends string = string> {
  kind: BillingSourceKind;
  /** Each field's column names as `toColumnKey` gives them, the preferred first. */
  columns: Record<Field, readonly string[]>;
  /** The column whose total a footer states. The first that the table has counts. */
  totalFields: readonly Field[];
  /** That column is gross, with credits in others. */
  hasSeparateCredits?: boolean;
  matchesHeader(hasField: (field: Field) => boolean, keys: ReadonlySet<string>, preamble: Preamble): boolean;
  createReader(table: BillingTable<Field>): TableReader<Field>;
}

export interface TableReader<Field extends string> {
  /** Adds the row's charges, or throws `InvalidCellError` having added none. */
  readRow(row: BillingRow<Field>): void;
  /**
   * Reads a row such as `Tax` that has a label instead of a name, and returns whether it did. Not needed for totals.
   */
  readFooter?(label: string, amount: () => Money): boolean;
  /** Returns conventions when the table must be read again with them. */
  finishTable?(): TableConventions | undefined;
}

/** The `name,value` rows above a header, by `toColumnKey` of the name. */
export type Preamble = ReadonlyMap<string, unknown>;

export interface BillingTable<Field extends string> {
  accumulator: CostAccumulator;
  cells: CellParser;
  conventions: TableConventions;
  centers: CostCenters;
  /** Without its directory. */
  fileName: string;
  preamble: Preamble;
  /** The dates that the preamble or the file's name gives. */
  period: DateWindow | null;
  /** For JSON, whose records leave out what is null, this is true of a field once any record has had it. */
  hasField(field: Field): boolean;
  /** The currency in a column's title, as in `Cost (€)` or `costAtListUSD`. */
  getColumnCurrency(field: Field): string;
}

/**
 * `Service description`, `service.description` and `serviceDescription` are one column, as are `Cost` and `Cost ($)`.
 */
export function toColumnKey(getTitle: string): string {
  return getTitle
    .normalize('NFKC')
    .replace(/[([][^()[\]]{1,6}[)\]]\s*$/, '')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '');
}

const NULL_TEXT_PATTERN = /^(?:null|NULL|None|nan|NaN|\\N)$/;

/**
 * The cells of the row being read. A cell that is not what its field needs throws `InvalidCellError`, naming the
 * column.
 */
export class BillingRow<Field extends string> {
  readonly getCell: (field: Field) => unknown;
  private readonly getTitle: (field: Field) => string;
  private readonly cells: CellParser;

  constructor(cell: (field: Field) => unknown, getTitle: (field: Field) => string, cells: CellParser) {
    this.getCell = cell;
    this.getTitle = getTitle;
    this.cells = cells;
  }

  readText(field: Field): string {
    const cell = this.getCell(field);
    if (cell === undefined) return '';
    const text = getCellText(cell);
    return text.length <= 4 && text !== '' && NULL_TEXT_PATTERN.test(text) ? '' : text;
  }

  readAmount(field: Field): Money | null {
    return this.parseCell(field, (cell) => this.cells.parseAmount(cell));
  }

  /** As `readAmount`, but faster, for the columns of an export, which are only summed. */
  readExactAmount(field: Field): ExactAmount | null {
    const cell = this.getCell(field);
    return cell === undefined ? null : (this.cells.parseBillionths(cell) ?? this.readAmount(field));
  }

  readRequiredAmount(field: Field): Money {
    return this.readAmount(field) ?? this.throwEmptyField(field);
  }

  readCredit(field: Field): Money | null {
    return this.parseCell(field, (cell) => this.cells.parseCredit(cell));
  }

  /** As `parseCurrency` returns it. Null for an empty cell. */
  readCurrency(field: Field): string | null {
    const text = this.readText(field);
    return text === ''
      ? null
      : (parseCurrency(text) ?? this.throwInvalidField(field, SPEND_MESSAGES.cellNotCurrency()));
  }

  readDate(field: Field, isPreferred?: (candidate: ParsedDate) => boolean): ParsedDate | null {
    return this.parseCell(field, (cell) => this.cells.parseDate(cell, isPreferred));
  }

  readMonth(field: Field): string | null {
    return this.parseCell(field, (cell) => this.cells.parseMonth(cell));
  }

  parseCell<Value>(field: Field, reader: (cell: unknown) => Value): Value | null {
    const cell = this.getCell(field);
    if (cell === undefined) return null;
    try {
      return reader(cell);
    } catch (error) {
      if (error instanceof InvalidCellError) this.throwInvalidField(field, error.problem, error.path);
      throw error;
    }
  }

  throwInvalidField(field: Field, problem: Message, path: InvalidCellError['path'] = []): never {
    const column = this.getTitle(field);
    throw new InvalidCellError(SPEND_MESSAGES.invalidCell({ column, problem }), [column, ...path]);
  }

  throwEmptyField(field: Field): never {
    this.throwInvalidField(field, SPEND_MESSAGES.cellEmpty());
  }
}
