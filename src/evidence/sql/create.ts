import { type CatalogTable, createCatalogColumn, createCatalogKey, splitTableName } from '../schema/catalog.ts';
import { readColumnDefinition } from './columns.ts';
import {
  applyPendingConstraints,
  createPendingKey,
  isAtConstraint,
  type PendingConstraint,
  readConstraints,
  readKeyBody,
} from './constraints.ts';
import { SqlParseError, type TokenCursor } from './cursor.ts';
import { addCatalogKey, addCheckConstraint } from './naming.ts';
import { getQueryColumns, getReferencedNames } from './query.ts';
import type { SqlReplay } from './replay.ts';

/** Above what any of the three servers allows. */
const MAX_TABLE_ELEMENTS = 5000;

/** `modifiers` are the words between CREATE and TABLE. */
export function createTable(replay: SqlReplay, cursor: TokenCursor, modifiers: string[]): void {
  const ignoreMismatch = cursor.accept('IF NOT EXISTS') !== null;
  const at = replay.getLocation(cursor);
  const name = replay.qualifyName(cursor.readPath());
  const temporary = modifiers.some((word) => word.startsWith('TEMP'));
  if (replay.catalog.getTable(name) && !modifiers.includes('REPLACE')) {
    replay.reportMismatch(`${name} exists already`, ignoreMismatch);
    return;
  }
  const table = replay.catalog.addTable(name, at, { role: temporary ? 'temporary' : null });
  if (modifiers.includes('VIRTUAL')) readVirtualTable(replay, table, cursor);
  else if (cursor.accept('PARTITION OF'))
    Object.assign(table, { role: 'partition', parents: [replay.resolveTableName(cursor.readPath())] });
  else if (cursor.accept('LIKE')) applyPendingConstraints(copyTable(replay, table, cursor));
  else readTableBody(replay, table, cursor);
}

function readTableBody(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): void {
  const hasElementList = cursor.isAt('(') && !cursor.isAt('( SELECT', '( WITH');
  const elements = hasElementList ? cursor.readGroup().readItems() : [];
  if (elements.length > MAX_TABLE_ELEMENTS)
    cursor.fail(`it has over ${MAX_TABLE_ELEMENTS} columns and constraints, which is the limit`);
  const pending: PendingConstraint[] = [];
  for (const element of elements) {
    const line = element.line;
    const elementName = element.peek()?.text ?? '';
    const isColumn = !isAtConstraint(element) && !element.isAt('LIKE');
    try {
      pending.push(...readElement(replay, table, element));
    } catch (error) {
      if (!(error instanceof SqlParseError)) throw error;
      if (isColumn && /^\w+$/.test(elementName))
        table.columns.push(createCatalogColumn(elementName, { file: replay.file, line }));
      replay.markTablesUnverified(
        line,
        `A ${isColumn ? 'column' : 'constraint'} of ${table.name} was not read: ${error.message}`,
        [table],
      );
    }
  }
  applyPendingConstraints(pending);
  if (cursor.accept('INHERITS'))
    table.parents = cursor
      .readGroup()
      .readItems()
      .map((item) => replay.resolveTableName(item.readPath()));
  if (hasElementList && !cursor.containsPhrase('AS', 'SELECT')) return;

  cursor.readUntil('AS', 'SELECT', '( SELECT');
  if (cursor.done) cursor.fail('it lists no columns');
  cursor.accept('AS');
  const { columns, complete } = getQueryColumns(replay, cursor);
  for (const column of columns) {
    if (replay.catalog.getColumn(table, column.name)) continue;
    // Only Postgres copies the type and nothing else. MySQL copies more, and SQLite keeps just the affinity.
    const copiesType = replay.dialect === 'postgres';
    table.columns.push({
      ...column,
      type: copiesType ? column.type : null,
      nullable: replay.dialect === 'mysql' ? null : true,
    });
  }
  if (!complete)
    table.unverifiedReason = `${table.at.file}:${table.at.line}: the columns of ${table.name} come from a query`;
}

function readElement(replay: SqlReplay, table: CatalogTable, element: TokenCursor): PendingConstraint[] {
  if (element.accept('LIKE')) return copyTable(replay, table, element);
  if (isAtConstraint(element)) return readConstraints(replay, table, element);
  const { column, constraints } = readColumnDefinition(replay, table, element);
  table.columns.push(column);
  return constraints;
}

function copyTable(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): PendingConstraint[] {
  const name = replay.resolveTableName(cursor.readPath());
  const original = replay.catalog.getTable(name) ?? cursor.fail(`there is no table ${name}`);
  const isMysql = replay.dialect === 'mysql';
  const includesOption = (option: string): boolean =>
    isMysql ||
    (cursor.containsPhrase('INCLUDING ALL', `INCLUDING ${option}`) && !cursor.containsPhrase(`EXCLUDING ${option}`));
  table.unverifiedReason ??= original.unverifiedReason;
  for (const column of structuredClone(original.columns)) {
    if (!includesOption('DEFAULTS')) column.default = null;
    if (!includesOption('DEFAULTS') && !includesOption('IDENTITY')) column.autoIncrement = false;
    if (!includesOption('GENERATED')) column.generated = null;
    table.columns.push(column);
  }
  if (includesOption('CONSTRAINTS'))
    for (const check of structuredClone(original.checks)) addCheckConstraint(replay, table, check);
  return structuredClone(includesOption('INDEXES') ? original.keys : []).map((key) =>
    createPendingKey(
      replay,
      table,
      { ...key, name: isMysql ? key.name : null },
      key.kind === 'index' ? 'idx' : undefined,
    ),
  );
}

/** Each module defines its arguments; those of the full-text and R-tree modules are columns or `option=value`. */
function readVirtualTable(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): void {
  table.role = 'virtual';
  cursor.readUntil('(');
  for (const item of cursor.done ? [] : cursor.readGroup().readItems()) {
    if (item.isAtName() && !item.containsPhrase('='))
      table.columns.push(createCatalogColumn(item.readName(), replay.getLocation(item)));
  }
}

export function createIndex(replay: SqlReplay, cursor: TokenCursor, modifiers: string[]): void {
  cursor.accept('CONCURRENTLY');
  const ignoreMismatch = cursor.accept('IF NOT EXISTS') !== null;
  const key = createCatalogKey(modifiers.includes('UNIQUE') ? 'unique' : 'index', [], replay.getLocation(cursor));
  key.name = cursor.isAt('ON') ? null : cursor.readUnqualifiedName();
  key.method = modifiers.find((word) => word === 'FULLTEXT' || word === 'SPATIAL')?.toLowerCase() ?? null;
  cursor.readUntil('ON');
  cursor.expect('ON ONLY', 'ON');
  const table = replay.getOrCreateTable(replay.resolveTableName(cursor.readPath()), key.at);
  readKeyBody(cursor, key);
  const owner =
    key.name === null
      ? undefined
      : replay.dialect === 'mysql'
        ? table
        : replay.findConstraintTable(key.name, splitTableName(table.name).schema);
  const conflictingKey = owner?.keys.find((other) => replay.catalog.isSameName(other.name, key.name));
  // MySQL drops an index that it created implicitly for a foreign key.
  if (conflictingKey && !conflictingKey.implicit) {
    if (modifiers.includes('REPLACE')) table.keys = table.keys.filter((other) => other !== conflictingKey);
    else {
      replay.reportMismatch(`the index ${key.name} exists already`, ignoreMismatch);
      return;
    }
  }
  addCatalogKey(replay, table, key, 'idx');
}

export function createView(replay: SqlReplay, cursor: TokenCursor, modifiers: string[]): void {
  const ignoreMismatch = cursor.accept('IF NOT EXISTS') !== null;
  const at = replay.getLocation(cursor);
  const name = replay.qualifyName(cursor.readPath());
  if (ignoreMismatch && replay.catalog.getTable(name)) return;
  const names = cursor.isAt('(') ? cursor.readNames() : null;
  cursor.readUntil('AS');
  cursor.expect('AS');
  const referencedNames = getReferencedNames(replay, cursor);
  const query = getQueryColumns(replay, cursor);
  replay.catalog.addTable(name, at, {
    kind: 'view',
    referencedNames,
    columns: names?.map((column) => createCatalogColumn(column, at)) ?? query.columns,
    role: modifiers.some((word) => word.startsWith('TEMP')) ? 'temporary' : null,
    unverifiedReason:
      names || query.complete ? null : `${at.file}:${at.line}: the columns of ${name} come from a query`,
  });
}
