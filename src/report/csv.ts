import { stringify } from 'csv-stringify/sync';
import { escapeCellText, type ReportCell, type ReportTable } from './tables.ts';

/** Spreadsheets skip leading blanks, and take the full-width forms of these signs too. */
const FORMULA = /^(?:\t|\s*[=+\-@＝＋－＠])/;
const NUMBER = /^-?\d+(?:\.\d+)?$/;

export function renderCsv({ columns, rows }: ReportTable): string {
  return stringify([columns.map(({ name }) => name), ...rows.map((row) => row.map(formatCsvField))], {
    // Where a spreadsheet splits on semicolons or tabs, what follows one would start a cell, and could be a formula.
    quoted_match: /[;\t]/,
  });
}

/** Excel reads UTF-8 as its local code page unless a byte order mark says otherwise. Plain ASCII needs none. */
export function addByteOrderMark(csv: string): string {
  return /\P{ASCII}/u.test(csv) ? `\ufeff${csv}` : csv;
}

function formatCsvField(cell: ReportCell): string {
  const text = cell === null ? '' : escapeCellText(String(cell));
  return FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
}
