import readWorkbook from 'read-excel-file/node';
import { MEGABYTE, UnreadableFile } from '../../text/read.ts';
import { findTableHeader, GridParser, type TableHeader } from './grid.ts';
import { NotBillingDataError, UnknownLayoutError } from './problems.ts';
import type { TableParseOptions, TableParseResult } from './table-parser.ts';

/** A workbook is read into memory. Its sheets are XML, about ten times the size of the file. */
export const MAX_WORKBOOK_BYTES = 50 * MEGABYTE;
const MAX_UNZIPPED_BYTES = 400 * MEGABYTE;

const DIRECTORY_ENTRY = Buffer.from('PK\x01\x02', 'latin1');
const END_OF_DIRECTORY = Buffer.from('PK\x05\x06', 'latin1');

export interface BillingSheet {
  name: string;
  /** Throws `NotBillingDataError` for a table that is known and must not be read. */
  parseTable(options: TableParseOptions): TableParseResult;
}

/** The sheets of a workbook that have a known header. */
export async function readBillingSheets(content: Buffer, options: TableParseOptions): Promise<BillingSheet[]> {
  const { file, detector } = options;
  if (!content.includes('xl/'))
    throw new NotBillingDataError(file, 'is a zip archive and no XLSX workbook. Unzip it first');
  if (getUnzippedSize(content) > MAX_UNZIPPED_BYTES) {
    throw new UnreadableFile(file, `unzips to over the limit of ${MAX_UNZIPPED_BYTES / MEGABYTE} MB. Save it as CSV`);
  }
  const workbook = await readWorkbook(content).catch(() => {
    throw new UnreadableFile(file, 'is a damaged XLSX workbook');
  });
  const sheets = workbook.flatMap(({ sheet, data }) => toBillingSheet(sheet, data, options) ?? []);
  if (sheets.length === 0) throw new UnknownLayoutError(file, 'header', detector.description);
  return sheets;
}

function toBillingSheet(name: string, rows: unknown[][], { file, detector }: TableParseOptions): BillingSheet | null {
  let header: TableHeader | null;
  try {
    header = findTableHeader(rows, file, detector);
  } catch (error) {
    if (!(error instanceof NotBillingDataError)) throw error;
    return {
      name,
      parseTable() {
        throw error;
      },
    };
  }
  if (!header) return null;
  return {
    name,
    parseTable(options) {
      const grid = new GridParser(header, null, options);
      for (const [index, cells] of rows.entries()) if (index > header.index) grid.add(cells, index + 1);
      return grid.finish();
    },
  };
}

/** The sizes that the archive's directory declares, added up. */
function getUnzippedSize(content: Buffer): number {
  const end = content.lastIndexOf(END_OF_DIRECTORY);
  if (end < 0 || end + 20 > content.length) return 0;
  let size = 0;
  let offset = content.indexOf(DIRECTORY_ENTRY, content.readUInt32LE(end + 16));
  for (; offset >= 0 && offset + 28 <= end; offset = content.indexOf(DIRECTORY_ENTRY, offset + 46))
    size += content.readUInt32LE(offset + 24);
  return size;
}
