import { pipeline } from 'node:stream/promises';
import { CsvError, type Options, Parser } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { MEGABYTE, UnreadableFile } from '../../text/read.ts';
import { findTableHeader, GridParser, MAX_PREAMBLE_ROWS, type TableHeader } from './grid.ts';
import { NotBillingDataError, UnknownLayoutError } from './problems.ts';
import type { TableParseOptions, TableParseResult } from './table-parser.ts';
import type { TextStream } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];

const MAX_ROW_BYTES = MEGABYTE;

/** Ensures that a chunk has been parsed before the next is requested. */
const UNBUFFERED = { writableHighWaterMark: 0 };

const DIALECT = {
  record_delimiter: '\n',
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
} satisfies Options;

/** Hands each record over as it is parsed, with the line on which it ends. Nothing is queued. */
class RecordCallbackParser extends Parser {
  private readonly onRecord: (cells: string[], line: number) => void;

  constructor(options: Options, onRecord: (cells: string[], line: number) => void) {
    super(options);
    this.onRecord = onRecord;
  }

  override push(record: string[] | null): boolean {
    if (record === null) return super.push(null);
    if (this.destroyed) return false;
    try {
      this.onRecord(record, this.info.lines);
    } catch (error) {
      this.destroy(error as Error);
    }
    return true;
  }
}

export async function readBillingCsv(
  { head, chunks }: TextStream,
  options: TableParseOptions,
): Promise<TableParseResult> {
  const { header, firstLine, ...dialect } = detectDialect(head, options);
  const grid = new GridParser(header, dialect.delimiter, options);
  let lastLine = 0;
  // From the header on: csv-parse builds an error, stack and all, for each record that is not as long as its first.
  const parser = new RecordCallbackParser(
    { ...DIALECT, ...dialect, from_line: firstLine, ...UNBUFFERED },
    (cells, line) => {
      // The line on which a record starts differs only when a cell holds a line break, or empty lines came before.
      if (lastLine > 0) grid.add(cells, line > lastLine + 1 ? line - countLineBreaks(cells) : line);
      lastLine = line;
    },
  );

  // Checked once a chunk: the parser's own limit is checked once a byte.
  async function* limitRowSize(): AsyncGenerator<Buffer> {
    let [line, bytes] = [0, 0];
    for await (const chunk of chunks) {
      [line, bytes] = [lastLine, line === lastLine ? bytes + chunk.length : 0];
      if (bytes > MAX_ROW_BYTES) {
        throw new UnreadableFile(
          options.file,
          'has a row over the limit of 1 MB, or a quote that is never closed',
          line + 1,
        );
      }
      yield chunk;
    }
  }

  try {
    await pipeline(limitRowSize, parser.resume());
  } catch (error) {
    // The parser's own messages quote the file.
    if (!(error instanceof CsvError)) throw error;
    throw new UnreadableFile(
      options.file,
      'has a quote that is never closed, so it is cut off or damaged',
      lastLine + 1,
    );
  }
  return grid.finish();
}

/** The delimiter is the one under which a known header appears. */
function detectDialect(
  head: Buffer,
  { file, detector }: TableParseOptions,
): { header: TableHeader; firstLine: number; delimiter: string; ltrim: boolean } {
  for (const delimiter of DELIMITERS) {
    // Trimming is slow, and needed only where a space would hide an opening quote.
    const ltrim =
      delimiter !== '\t' && new RegExp(`(?:^|\n|[${delimiter}]) +"[^"]*" *(?:[${delimiter}]|\n)`).test(head.toString());
    const rows = parseFirstRows(head, { delimiter, ltrim });
    const header = findTableHeader(
      rows.map(({ cells }) => cells),
      file,
      detector,
    );
    if (header) return { header, firstLine: rows[header.index]?.line ?? 1, delimiter, ltrim };
  }
  if (/^\s*(?:```|\/[/*])[^\n]*\n\s*[[{]/.test(head.toString('utf8', 0, 4096))) {
    throw new NotBillingDataError(file, 'is not valid JSON: it starts with a comment or a code fence', 1);
  }
  if (head.includes(0)) throw new NotBillingDataError(file, 'is not text, gzip or XLSX');
  throw new UnknownLayoutError(file, 'header', detector.description);
}

function countLineBreaks(cells: string[]): number {
  return cells.join('').split('\n').length - 1;
}

function parseFirstRows(head: Buffer, dialect: Options): { cells: string[]; line: number }[] {
  const rows: { cells: string[]; line: number }[] = [];
  const collectRow = (cells: string[], { lines }: { lines: number }): string[] => {
    rows.push({ cells, line: lines - countLineBreaks(cells) });
    return cells;
  };
  try {
    parse(head, { ...DIALECT, ...dialect, to: MAX_PREAMBLE_ROWS, on_record: collectRow });
  } catch (error) {
    // The head can end inside a quoted cell, and a wrong delimiter can misplace a quote.
    if (!(error instanceof CsvError)) throw error;
  }
  return rows;
}
