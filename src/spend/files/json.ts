import { createRequire } from 'node:module';
import type { JsonObject } from '../../model/json.ts';
import { asObject, isObject } from '../../model/values.ts';
import { parseJson } from '../../text/json.ts';
import { UnreadableFile } from '../../text/read.ts';
import { SPEND_MESSAGES } from '../messages.ts';
import { splitJsonRecords } from './json-records.ts';
import { type BillingLayout, toColumnKey } from './layout.ts';
import { type InvalidCellError, NoRowsError, NotBillingDataError, UnknownLayoutError } from './problems.ts';
import { type TableParseOptions, type TableParseResult, TableParser } from './table-parser.ts';
import type { TextStream } from './text.ts';

/** The keys under which a wrapper document lists its records. */
const WRAPPER_KEYS = ['rows', 'data', 'items', 'records', 'results', 'invoices'];

/** `project.labels` is as deep as any layout's fields lie. */
const MAX_FIELD_DEPTH = 2;
const SAMPLED_ITEMS = 5;
const MAX_CACHED_NAMES = 10_000;

const INVALID_RECORD_MESSAGE = SPEND_MESSAGES.invalidJsonRecord();

type Path = InvalidCellError['path'];

export async function readJsonRecords(stream: TextStream, options: TableParseOptions): Promise<TableParseResult> {
  const { file, detector } = options;
  const fields = new RecordFields();
  let records: RecordTable | undefined;
  const syntaxErrors: UnreadableFile[] = [];

  const detectLayout = (): BillingLayout | undefined => detector.detectLayout(fields.keys(), new Map(), file);

  function readRecord(record: JsonObject, line: number, getLine: (path: Path) => number, wrapped: boolean): void {
    fields.load(record);
    const layout = records?.layout ?? detectLayout();
    const wrapper = wrapped ? undefined : WRAPPER_KEYS.find((name) => Array.isArray(record[name]));
    if (wrapper !== undefined && !detectLayout()) {
      for (const [index, item] of (record[wrapper] as unknown[]).entries()) {
        if (isObject(item)) readRecord(item, line, (path) => getLine([wrapper, index, ...path]), true);
        else records?.parser.rejectRow(SPEND_MESSAGES.recordNotObject(), () => getLine([wrapper, index]));
      }
      return;
    }
    if (!layout) throw new UnknownLayoutError(file, 'fields', detector.description);
    records ??= new RecordTable(layout, fields, options);
    for (const error of syntaxErrors.splice(0)) records.parser.rejectRow(INVALID_RECORD_MESSAGE, error.line ?? line);
    records.parser.readRow(line, getLine);
  }

  try {
    await splitJsonRecords(stream, file, (text, line) => {
      const record = parseRecord(text);
      if (record) readRecord(record, line, (path) => line + countLinesBefore(text, path), false);
      else if (records) records.parser.rejectRow(INVALID_RECORD_MESSAGE, line);
      else if (syntaxErrors.push(createSyntaxError(text, file, line)) > SAMPLED_ITEMS) throw syntaxErrors[0];
    });
  } catch (error) {
    // Until a record has been recognised, a broken file is as likely to be anything else.
    if (records || error instanceof NotBillingDataError || !(error instanceof UnreadableFile)) throw error;
    throw new NotBillingDataError(file, error.problem, error.line);
  }
  if (records) return records.parser.finish('json');
  const [syntaxError] = syntaxErrors;
  throw syntaxError ? new NotBillingDataError(file, syntaxError.problem, syntaxError.line) : new NoRowsError(file);
}

function parseRecord(text: string): JsonObject | null {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : null;
  } catch {
    return null;
  }
}

/** Locates the syntax error in a record that starts on `line`, without quoting its content. */
function createSyntaxError(text: string, file: string, line: number): UnreadableFile {
  try {
    parseJson(text, file);
  } catch (error) {
    if (error instanceof UnreadableFile) return new UnreadableFile(file, error.problem, line + (error.line ?? 1) - 1);
  }
  return new UnreadableFile(file, 'is not a JSON object', line);
}

function countLinesBefore(text: string, path: Path): number {
  if (!text.includes('\n')) return 0;
  const { findNodeAtLocation, parseTree } = createRequire(import.meta.url)(
    'jsonc-parser',
  ) as typeof import('jsonc-parser');
  const tree = parseTree(text);
  const steps = path.flatMap<string | number>((step) => (typeof step === 'string' ? step.split('.') : step));
  for (let length = steps.length; tree && length > 0; length--) {
    const node = findNodeAtLocation(tree, steps.slice(0, length));
    if (node) return text.slice(0, node.offset).split('\n').length - 1;
  }
  return 0;
}

/** A record's values by column key, so that `{service: {description}}` reads as the column `service.description`. */
class RecordFields {
  readonly values = new Map<string, unknown>();
  /** Every column that any record has had, as it was written. */
  readonly titles = new Map<string, string>();
  private readonly names = new Map<string, string>();

  load(record: JsonObject): void {
    this.values.clear();
    this.add(record, '', '', 1);
  }

  /** To recognise a layout by: with the fields of each list's first items, as `charges[]amount`. */
  keys(): Set<string> {
    const nested = [...this.values].flatMap(([key, value]) =>
      Array.isArray(value)
        ? value
            .slice(0, SAMPLED_ITEMS)
            .flatMap((item) => Object.keys(asObject(item)))
            .map((name) => `${key}[]${toColumnKey(name)}`)
        : [],
    );
    return new Set([...this.values.keys(), ...nested]);
  }

  private add(object: JsonObject, prefix: string, titlePrefix: string, depth: number): void {
    for (const name in object) {
      const value = object[name];
      const key = prefix + this.getColumnKey(name);
      if (!this.titles.has(key) && this.titles.size < MAX_CACHED_NAMES) this.titles.set(key, titlePrefix + name);
      if (isObject(value) && depth < MAX_FIELD_DEPTH) this.add(value, key, `${titlePrefix}${name}.`, depth + 1);
      this.values.set(key, value);
    }
  }

  private getColumnKey(name: string): string {
    const key = this.names.get(name) ?? toColumnKey(name);
    if (this.names.size < MAX_CACHED_NAMES) this.names.set(name, key);
    return key;
  }
}

/** The records of a file, all in the layout of the first. */
class RecordTable {
  readonly parser: TableParser;
  readonly layout: BillingLayout;

  constructor(layout: BillingLayout, { values, titles }: RecordFields, options: TableParseOptions) {
    this.layout = layout;
    const findColumnKey = (map: Map<string, unknown>, field: string): string =>
      layout.columns[field]?.find((key) => map.has(key)) ?? '\0';
    const getCell = (field: string): unknown => values.get(findColumnKey(values, field));
    const getTitle = (field: string): string | undefined => titles.get(findColumnKey(titles, field));
    this.parser = new TableParser(layout, { getCell, getTitle, delimiter: null, preamble: new Map() }, options);
  }
}
