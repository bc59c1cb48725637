import { getEntryCredits, listLedgerEntries, sumPartitionNet } from '../ledger.ts';
import { SPEND_MESSAGES } from '../messages.ts';
import { formatMoneyAmount, type Money, sumMoney } from '../money.ts';
import { parseAmountCandidates } from './amounts.ts';
import { getCellText } from './cells.ts';
import type { HeaderTranslation, TableRow } from './layout.ts';
import { type BillingLayout, type Preamble, toColumnKey } from './layout.ts';
import type { LayoutDetector } from './layouts.ts';
import { InvalidCellError, throwInvalidCell } from './problems.ts';
import { type TableParseOptions, type TableParseResult, TableParser } from './table-parser.ts';

/** The console's preamble has eight rows, and people add titles. */
export const MAX_PREAMBLE_ROWS = 50;

/** The columns of which a row has one unless it is a footer. */
const NAMING_FIELDS = ['service', 'sku', 'app', 'description', 'lineItem', 'project', 'start', 'month'];

const TOTAL = /^(?:(?:grand|filtered|invoice) )?(sub-?)?totals?(?: (?:amount(?: due)?|due|cost))?:?$|^sum:?$/i;
const LABEL = /^(?:tax(?:es)?|adjustments?):?$/i;

/** Testing one of them for a total adds up the whole table. */
const MAX_NUMERIC_ONLY_ROWS = 20;

export interface TableHeader {
  layout: BillingLayout;
  cells: readonly unknown[];
  /** How many rows come before it. */
  index: number;
  preamble: Preamble;
  translateRow?: HeaderTranslation['translateRow'];
}

/** Finds the header among a table's first rows. Throws for a table that is known and must not be read. */
export function findTableHeader(rows: readonly TableRow[], file: string, detector: LayoutDetector): TableHeader | null {
  const preamble = new Map<string, unknown>();
  for (const [index, cells] of rows.slice(0, MAX_PREAMBLE_ROWS).entries()) {
    const keys = new Set(cells.map((cell) => toColumnKey(getCellText(cell))));
    const layout = detector.detectLayout(keys, preamble, file);
    if (layout) return { layout, cells, index, preamble };
    const translation = detector.translateHeader(cells, rows.slice(index + 1, MAX_PREAMBLE_ROWS));
    if (translation)
      return {
        layout: translation.layout,
        cells: translation.titles,
        index,
        preamble,
        translateRow: translation.translateRow,
      };
    const [name, value] = cells.filter((cell) => getCellText(cell) !== '');
    if (value !== undefined) preamble.set(toColumnKey(getCellText(name)), value);
  }
  return null;
}

/** Reads the rows under a header, of a CSV file or of a sheet, and tells data from footers, notes and damage. */
export class GridParser {
  private readonly parser: TableParser;
  private readonly titles: string[];
  private readonly positions = new Map<string, number>();
  private readonly nameColumnIndex: number;
  private readonly amountColumnIndex: number;
  private readonly hasSeparateCredits: boolean;
  /** The rows above the header state a total. */
  private readonly hasPreambleTotal: boolean;
  private current: readonly unknown[] = [];
  /** Lines of words alone: notes if nothing follows them, and broken rows otherwise. */
  private pendingTextLines: number[] = [];
  /** The first short row, until it is known whether the file was cut off there. */
  private pendingShortRow: { cells: readonly unknown[]; line: number } | null = null;
  private allowsShortRows = false;
  /** The last row that was read is a footer. */
  private isAfterFooter = false;
  private numericOnlyRowCount = 0;
  private readonly totals: { total?: Money; subtotal?: Money } = {};

  private readonly translateRow: TableHeader['translateRow'];

  constructor(
    { layout, cells, preamble, translateRow }: TableHeader,
    delimiter: string | null,
    options: TableParseOptions,
  ) {
    this.translateRow = translateRow;
    this.titles = cells.map(getCellText);
    while (this.titles.at(-1) === '') this.titles.pop();
    const keys = this.titles.map(toColumnKey);
    for (const [field, names] of Object.entries(layout.columns)) {
      const position = names.map((name) => keys.indexOf(name)).find((index) => index >= 0);
      if (position !== undefined) this.positions.set(field, position);
    }
    const findFirstColumn = (fields: readonly string[]): number =>
      fields.flatMap((field) => this.positions.get(field) ?? [])[0] ?? -1;
    this.nameColumnIndex = findFirstColumn(NAMING_FIELDS);
    this.amountColumnIndex = findFirstColumn(layout.totalFields);
    this.hasSeparateCredits = layout.hasSeparateCredits ?? false;
    const getCell = (field: string): unknown => {
      const position = this.positions.get(field);
      return position === undefined ? undefined : (this.current[position] ?? '');
    };
    const getTitle = (field: string): string | undefined => this.titles[this.positions.get(field) ?? -1];
    this.parser = new TableParser(layout, { getCell, getTitle, delimiter, preamble }, options);
    this.hasPreambleTotal = this.parser.accumulator.statement.statedTotal !== null;
  }

  add(cells: readonly unknown[], line: number): void {
    const name = getCellText(cells[this.nameColumnIndex]);
    const isDataRow =
      name !== '' && cells.length === this.titles.length && getCellText(cells[this.amountColumnIndex]) !== '';
    if (isDataRow && !this.isHeader(name) && !(name.length <= 20 && TOTAL.test(name))) this.read(cells, line);
    else this.addIrregularRow(this.translateRow?.(cells) ?? cells, line);
  }

  finish(): TableParseResult {
    if (this.pendingShortRow) this.parser.rejectRow(SPEND_MESSAGES.rowTruncated(), this.pendingShortRow.line);
    const { accumulator } = this.parser;
    const { statement } = accumulator;
    const footer = this.getFooterNet();
    // What the rows state between them lacks a rejected row, and would agree with a total that is short.
    if (footer && statement.rowsRejected > 0 && !this.hasPreambleTotal) statement.statedTotal = footer;
    if (
      footer &&
      statement.statedTotal &&
      formatMoneyAmount(footer, '') !== formatMoneyAmount(statement.statedTotal, '')
    ) {
      accumulator.addNote(
        SPEND_MESSAGES.totalRowDiffers({ amount: formatMoneyAmount(footer, statement.partitions[0]?.currency ?? '') }),
      );
    }
    statement.statedTotal ??= footer ?? null;
    const columnKeys = new Set(this.titles.map(toColumnKey).filter(Boolean));
    return this.parser.finish([...columnKeys].sort().join());
  }

  /** Under a column of costs, a total leaves out the credits that other columns hold. */
  private getFooterNet(): Money | undefined {
    const footer = this.totals.total ?? this.totals.subtotal;
    const entries = listLedgerEntries(this.parser.accumulator.statement.partitions);
    const matchesGross = footer
      ?.minus(sumMoney(entries, ({ charged }) => charged.value))
      .abs()
      .lessThan(0.005);
    return matchesGross && this.hasSeparateCredits ? footer?.plus(sumMoney(entries, getEntryCredits)) : footer;
  }

  private isHeader(name: string): boolean {
    return name === this.titles[this.nameColumnIndex];
  }

  private addIrregularRow(cells: readonly unknown[], line: number): void {
    const nonEmptyTexts = cells.map(getCellText).filter((text) => text !== '');
    const [first = ''] = nonEmptyTexts;
    if (nonEmptyTexts.length === 0 || first.startsWith('#') || this.isHeader(getCellText(cells[this.nameColumnIndex])))
      return;
    if (this.readFooter(cells, line)) {
      this.isAfterFooter = true;
      return;
    }
    // Under the total, no row was cut off: what people add there is a remark or a sign-off.
    const isComment =
      nonEmptyTexts.length === 1
        ? this.titles.length > 2
        : this.isAfterFooter && getCellText(cells[this.amountColumnIndex]) === '';
    if (isComment && !nonEmptyTexts.some(parseAmountCandidates)) this.pendingTextLines.push(line);
    else if (cells.slice(this.titles.length).some((cell) => getCellText(cell) !== '')) {
      const problem = SPEND_MESSAGES.tooManyCells({ cellCount: cells.length, columnCount: this.titles.length });
      this.parser.rejectRow(problem, line);
    } else if (cells.length < this.titles.length && !this.allowsShortRows && !this.pendingShortRow) {
      this.rejectPendingTextLines();
      this.pendingShortRow = { cells, line };
    } else this.read(cells, line);
  }

  private read(cells: readonly unknown[], line: number): void {
    this.flushShortRow();
    this.rejectPendingTextLines();
    this.isAfterFooter = false;
    this.current = cells;
    this.parser.readRow(line);
  }

  private flushShortRow(): void {
    if (!this.pendingShortRow) return;
    this.current = this.pendingShortRow.cells;
    this.parser.readRow(this.pendingShortRow.line);
    this.pendingShortRow = null;
    this.allowsShortRows = true;
  }

  private rejectPendingTextLines(): void {
    if (this.pendingTextLines.length === 0) return;
    for (const line of this.pendingTextLines.splice(0)) this.parser.rejectRow(SPEND_MESSAGES.rowWithoutAmount(), line);
  }

  /** A row with no words is a total if it adds up, and otherwise a charge that belongs to no project or service. */
  private matchesRunningTotal(text: string): boolean {
    const { partitions, rowsRead } = this.parser.accumulator.statement;
    const { point, comma } = parseAmountCandidates(text) ?? {};
    const sums = [sumPartitionNet(partitions), sumMoney(listLedgerEntries(partitions), ({ charged }) => charged.value)];
    return (
      rowsRead > 1 && sums.some((total) => [point, comma].some((amount) => amount?.minus(total).abs().lessThan(0.01)))
    );
  }

  /** A total is a check and never a charge: adding it would double the month. */
  private readFooter(cells: readonly unknown[], line: number): boolean {
    const texts = cells.map(getCellText);
    const name = texts[this.nameColumnIndex] ?? '';
    const labelIndex = texts.findIndex((text) => TOTAL.test(text) || (name === '' && LABEL.test(text)));
    const nonNumericTexts = texts.filter(
      (text, index) => text !== '' && (index === this.nameColumnIndex || !parseAmountCandidates(text)),
    );
    if (labelIndex < 0 ? nonNumericTexts.length > 0 : name !== '' && !TOTAL.test(name)) return false;
    this.flushShortRow();
    if (
      labelIndex < 0 &&
      !(
        this.numericOnlyRowCount++ < MAX_NUMERIC_ONLY_ROWS &&
        this.matchesRunningTotal(texts[this.amountColumnIndex] ?? '')
      )
    )
      return false;

    const { cells: reader, reader: layout } = this.parser;
    reader.line = line;
    const label = texts[labelIndex] ?? '';
    // The console puts a label just before its amount, and can leave the row a cell short.
    const isShortRow =
      cells.length < this.titles.length && (this.amountColumnIndex - labelIndex <= 2 || cells.length <= labelIndex + 2);
    const position =
      labelIndex >= 0 && (labelIndex === this.amountColumnIndex || isShortRow)
        ? labelIndex + 1
        : this.amountColumnIndex;
    const readFooterAmount = (): Money =>
      reader.parseAmount(cells[position]) ?? throwInvalidCell(SPEND_MESSAGES.cellEmpty());
    try {
      if (layout.readFooter?.(label.toLowerCase(), readFooterAmount)) return true;
      if (LABEL.test(label)) return false;
      if (texts[position]) this.totals[TOTAL.exec(label)?.[1] ? 'subtotal' : 'total'] = readFooterAmount();
    } catch (error) {
      if (!(error instanceof InvalidCellError)) throw error;
      const { problem } = error;
      if (LABEL.test(label)) this.parser.rejectRow(SPEND_MESSAGES.invalidCell({ column: label, problem }), line);
      else this.parser.accumulator.addNote(SPEND_MESSAGES.totalRowInvalid({ line, problem }));
    }
    return true;
  }
}
