import { createHash, type Hash } from 'node:crypto';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { BillingOptions } from '../../model/billing-options.ts';
import { computeSha256 } from '../../text/hash.ts';
import { asUnreadable, readBytes, UnreadableFile } from '../../text/read.ts';
import type { CostCenters } from '../cost-centers.ts';
import type { BillingStatement } from '../ledger.ts';
import type { TableConventions } from './cells.ts';
import { looksLikeJson } from './json-records.ts';
import type { LayoutDetector } from './layouts.ts';
import { NotBillingDataError } from './problems.ts';
import type { ParsedTable, TableParseOptions, TableParseResult } from './table-parser.ts';
import { EXPORT_TOO_LARGE_MESSAGE, MAX_EXPORT_BYTES, openTextStream } from './text.ts';

/** Formats that are sent as billing and cannot be read, by their first bytes. */
const OTHER_FORMATS = [
  ['%PDF', 'is a PDF. Download the cost table of that invoice as CSV'],
  ['\xd0\xcf\x11\xe0', 'is an XLS or password-protected workbook. Save it as XLSX or CSV, without a password'],
  ['PAR1', 'is a Parquet file. Export it as JSON Lines or CSV'],
  ['Obj\x01', 'is an Avro file. Export it as JSON Lines or CSV'],
  ['version https://git-lfs', 'is a Git LFS pointer. Fetch the file with: git lfs pull'],
] as const;

/** Successive passes can correct the decimal mark, then the sign of discounts, then the months. */
const MAX_PARSE_PASSES = 4;

export interface BillingFileOptions {
  /** The file as the user knows it. */
  file: string;
  detector: LayoutDetector;
  options: BillingOptions;
  centers: CostCenters;
  /** Other files are read too, of which this may be a copy. */
  hasOtherFiles: boolean;
}

export interface ParsedBillingFile extends Omit<ParsedTable, 'statement'> {
  statements: BillingStatement[];
  sha256: string;
  /** Why each sheet of a workbook that was left out could not be read. */
  sheetErrors: UnreadableFile[];
}

type Pass = (parseOptions: TableParseOptions) => Promise<TableParseResult> | TableParseResult;

/** Reads a billing file of any layout. Throws `NotBillingDataError` for another kind of file, else `UnreadableFile`. */
export async function readBillingFile(
  path: string,
  { file, detector, options, centers, hasOtherFiles }: BillingFileOptions,
): Promise<ParsedBillingFile> {
  const signature = readFileSignature(path, file);
  const unsupportedFormat = OTHER_FORMATS.find(([magicBytes]) => signature.startsWith(magicBytes));
  if (unsupportedFormat) throw new NotBillingDataError(file, unsupportedFormat[1]);
  const { decimalMark, dateOrder, currency } = options;
  const parseOptions = {
    file,
    detector,
    centers,
    currency,
    hashRows: hasOtherFiles,
    conventions: { decimalMark, dateOrder },
  };

  if (signature.startsWith('PK\x03\x04')) return readWorkbook(path, parseOptions);

  let hash: Hash = createHash('sha256');
  const { statement, ...table } = await readTable((pass) => {
    hash = createHash('sha256');
    return readStream(path, signature.startsWith('\x1f\x8b'), hash, pass);
  }, parseOptions);
  return { ...table, statements: [statement], sha256: hash.digest('hex'), sheetErrors: [] };
}

/** One workbook can have a sheet for each provider, so an unreadable sheet does not affect the others. */
async function readWorkbook(path: string, parseOptions: TableParseOptions): Promise<ParsedBillingFile> {
  const { readBillingSheets, MAX_WORKBOOK_BYTES } = await import('./xlsx.ts');
  const content = readBytes(path, MAX_WORKBOOK_BYTES);
  const sheets = await readBillingSheets(content, parseOptions);
  const hasMultipleSheets = sheets.length > 1;
  const parsedFile: ParsedBillingFile = {
    statements: [],
    sha256: computeSha256(content),
    diagnostics: [],
    sheetErrors: [],
  };
  for (const { name, parseTable } of sheets) {
    const source = hasMultipleSheets ? `${parseOptions.file}#${name}` : parseOptions.file;
    try {
      const table = await readTable(parseTable, {
        ...parseOptions,
        hashRows: parseOptions.hashRows || hasMultipleSheets,
        sheet: { name, source },
      });
      parsedFile.statements.push(table.statement);
      parsedFile.diagnostics.push(...table.diagnostics);
      parsedFile.firstRejectedRow ??= table.firstRejectedRow;
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      const ErrorClass = error instanceof NotBillingDataError ? NotBillingDataError : UnreadableFile;
      parsedFile.sheetErrors.push(new ErrorClass(source, error.problem, error.line));
    }
  }
  if (parsedFile.statements.length > 0) return parsedFile;
  throw parsedFile.sheetErrors.find((error) => !(error instanceof NotBillingDataError)) ?? parsedFile.sheetErrors[0];
}

async function readStream(
  path: string,
  zipped: boolean,
  hash: Hash,
  parseOptions: TableParseOptions,
): Promise<TableParseResult> {
  const stream = await openTextStream(path, parseOptions.file, zipped, hash);
  try {
    if (stream.head.toString().trim() === '') throw new NotBillingDataError(parseOptions.file, 'is empty');
    if (looksLikeJson(stream.head)) return await (await import('./json.ts')).readJsonRecords(stream, parseOptions);
    return await (await import('./csv.ts')).readBillingCsv(stream, parseOptions);
  } finally {
    await stream.close();
  }
}

async function readTable(pass: Pass, parseOptions: TableParseOptions): Promise<ParsedTable> {
  let conventions: TableConventions = parseOptions.conventions;
  for (let passCount = 0; passCount < MAX_PARSE_PASSES; passCount++) {
    const outcome = await pass({ ...parseOptions, conventions });
    if ('reparseWith' in outcome) {
      conventions = outcome.reparseWith;
      continue;
    }
    outcome.statement.rereadWithoutRows = async (excludedRows) =>
      (await readTable(pass, { ...parseOptions, conventions, excludedRows })).statement.partitions;
    return outcome;
  }
  throw new UnreadableFile(parseOptions.file, 'changed while it was being read');
}

function readFileSignature(path: string, file: string): string {
  try {
    const stats = statSync(path);
    // A pipe cannot be read a second time, and opening one can wait for ever.
    if (!stats.isFile()) throw new UnreadableFile(file, 'is not a regular file');
    if (stats.size > MAX_EXPORT_BYTES) throw new UnreadableFile(file, EXPORT_TOO_LARGE_MESSAGE);
    const descriptor = openSync(path, 'r');
    try {
      const bytes = Buffer.alloc(32);
      return bytes.toString('latin1', 0, readSync(descriptor, bytes));
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    throw asUnreadable(file, error);
  }
}
