import { basename, dirname } from 'node:path';
import { createWarning, type Diagnostic } from '../../model/diagnostic.ts';
import type { Message } from '../../model/message.ts';
import { UnreadableFile } from '../../text/read.ts';
import { CostAccumulator, type CostAccumulatorOptions } from '../accumulator.ts';
import type { CostCenters } from '../cost-centers.ts';
import { isCompatibleCurrency, parseCurrency } from '../currency.ts';
import { type BillingStatement, UNKNOWN_CURRENCY } from '../ledger.ts';
import { SPEND_MESSAGES } from '../messages.ts';
import { getCurrencyDecimals } from '../money.ts';
import { CellParser, type TableConventions } from './cells.ts';
import { type BillingLayout, BillingRow, type Preamble, type TableReader } from './layout.ts';
import type { LayoutDetector } from './layouts.ts';
import { detectBillingPeriod } from './period.ts';
import { InvalidCellError } from './problems.ts';

const MAX_REPORTED_ROWS = 20;

/** BigQuery numbers the files of one extract from zero, padded to twelve digits. A timestamp has no such padding. */
const SHARD_NUMBER = /0{6}\d{6}(?=(?:\.[a-z]+)*$)/i;

export interface TableParseOptions extends CostAccumulatorOptions {
  /** The file as the user knows it. */
  file: string;
  /** Of a workbook: its sheet's name, and what messages call it. */
  sheet?: { name: string; source: string };
  detector: LayoutDetector;
  centers: CostCenters;
  conventions: TableConventions;
  /** `--currency`. */
  currency?: string;
}

/** Where a table's fields are, however it is stored. */
export interface ColumnAccessor {
  getCell(field: string): unknown;
  /** Undefined for a field that the table lacks. */
  getTitle(field: string): string | undefined;
  delimiter: string | null;
  preamble: Preamble;
}

export interface ParsedTable {
  statement: BillingStatement;
  diagnostics: Diagnostic[];
  firstRejectedRow?: { problem: Message; line: number };
}

export type TableParseResult = ParsedTable | { reparseWith: TableConventions };

/** One pass over one table whose layout is known. */
export class TableParser {
  readonly accumulator: CostAccumulator;
  readonly cells: CellParser;
  readonly reader: TableReader<string>;
  private readonly row: BillingRow<string>;
  private readonly diagnostics: Diagnostic[] = [];
  private firstRejectedRow: ParsedTable['firstRejectedRow'];
  private readonly source: string;
  private readonly options: TableParseOptions;

  constructor(layout: BillingLayout, columns: ColumnAccessor, options: TableParseOptions) {
    this.options = options;
    const { file, sheet, centers, conventions } = options;
    const { preamble } = columns;
    this.source = sheet?.source ?? file;
    this.accumulator = new CostAccumulator(this.source, layout.kind, options);
    this.cells = new CellParser(conventions, columns.delimiter);
    this.row = new BillingRow(columns.getCell, (field) => columns.getTitle(field) ?? field, this.cells);
    const fileName = basename(file);
    this.reader = layout.createReader({
      accumulator: this.accumulator,
      cells: this.cells,
      conventions,
      centers,
      fileName,
      preamble,
      period: this.tryRead(() => detectBillingPeriod(fileName, sheet?.name ?? '', preamble, this.cells)),
      hasField: (field) => columns.getTitle(field) !== undefined,
      getColumnCurrency: (field) => getTitleCurrency(columns.getTitle(field) ?? ''),
    });
  }

  /** Reads the row that `columns` now shows. `getLine` finds a cell inside a record of many lines. */
  readRow(line: number, getLine?: (path: InvalidCellError['path']) => number): void {
    this.cells.line = line;
    try {
      this.reader.readRow(this.row);
      this.accumulator.statement.rowsRead += 1;
    } catch (error) {
      if (!(error instanceof InvalidCellError)) throw error;
      this.rejectRow(error.problem, () => getLine?.(error.path) ?? line);
    }
  }

  rejectRow(problem: Message, line: number | (() => number)): void {
    if (++this.accumulator.statement.rowsRejected > MAX_REPORTED_ROWS) return;
    const location = { file: this.source, line: typeof line === 'number' ? line : line() };
    this.firstRejectedRow ??= { problem, line: location.line };
    this.diagnostics.push(createWarning(SPEND_MESSAGES.rowRejected({ problem }), location));
  }

  finish(family: string): TableParseResult {
    const { statement } = this.accumulator;
    const inferredConventions = this.reader.finishTable?.();
    const corrected = this.cells.getCorrections();
    if (inferredConventions || corrected)
      return { reparseWith: { ...this.options.conventions, ...corrected, ...inferredConventions } };

    const cellCurrency = this.cells.currency;
    for (const partition of statement.partitions) {
      if (cellCurrency !== null && isCompatibleCurrency(partition.currency, cellCurrency))
        partition.currency = cellCurrency;
    }
    const currency = statement.partitions[0]?.currency ?? UNKNOWN_CURRENCY;
    const ambiguity = this.cells.getAmbiguity(
      getCurrencyDecimals(parseCurrency(currency) ?? this.options.currency ?? '') === 0,
    );
    if (ambiguity) throw new UnreadableFile(this.source, ambiguity.problem, ambiguity.line);

    const { file } = this.options;
    statement.family = `${family} ${statement.family ?? ''}`;
    statement.extract = SHARD_NUMBER.test(file)
      ? `${dirname(file)}/${basename(file).replace(SHARD_NUMBER, '*')}`
      : null;
    if (this.options.conventions.positiveCredits) this.accumulator.addNote(SPEND_MESSAGES.positiveDiscounts());
    const unreportedCount = statement.rowsRejected - MAX_REPORTED_ROWS;
    if (unreportedCount > 0)
      this.diagnostics.push(
        createWarning(SPEND_MESSAGES.moreRowsRejected({ rowCount: unreportedCount }), { file: this.source }),
      );
    return { statement, diagnostics: this.diagnostics, firstRejectedRow: this.firstRejectedRow };
  }

  private tryRead<Value>(read: () => Value): Value | null {
    try {
      return read();
    } catch (error) {
      if (error instanceof InvalidCellError) return null;
      throw error;
    }
  }
}

function getTitleCurrency(title: string): string {
  const symbol = /[([]([^()[\]]{1,6})[)\]]\s*$/.exec(title.normalize('NFKC'))?.[1] ?? /usd$/i.exec(title.trim())?.[0];
  return (symbol && parseCurrency(symbol)) || '';
}
