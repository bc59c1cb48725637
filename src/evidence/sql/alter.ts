import {
  type CatalogColumn,
  type CatalogTable,
  getKeyColumns,
  getPrimaryKey,
  splitTableName,
} from '../schema/catalog.ts';
import { dropColumn, dropViewsReferencing, renameColumn, renameTable } from '../schema/edits.ts';
import { insertColumn, readColumnDefault, readColumnDefinition, readGeneratedClause } from './columns.ts';
import { applyPendingConstraints, isAtConstraint, type PendingConstraint, readConstraints } from './constraints.ts';
import { SqlParseError, type TokenCursor } from './cursor.ts';
import { parseExpressionOrOpaque } from './expression.ts';
import type { SqlReplay } from './replay.ts';
import { readSqlType } from './types.ts';

/** Actions that change nothing in the catalog: storage, ownership, triggers, options. */
const IGNORED_ACTIONS = new Set(
  `OWNER ENABLE DISABLE FORCE NO CLUSTER SET RESET VALIDATE REPLICA OPTIONS ENGINE DEFAULT CHARACTER CHARSET COLLATE
  COMMENT AUTO_INCREMENT ALGORITHM LOCK ROW_FORMAT KEY_BLOCK_SIZE CONVERT ORDER PARTITION REORGANIZE COALESCE REMOVE
  TRUNCATE ANALYZE OPTIMIZE REBUILD STATS_PERSISTENT STATS_AUTO_RECALC MAX_ROWS AVG_ROW_LENGTH TABLESPACE`.split(/\s+/),
);

export function alterTable(replay: SqlReplay, cursor: TokenCursor): void {
  const ignoreMismatch = cursor.accept('IF EXISTS') !== null;
  cursor.accept('ONLY');
  const at = replay.getLocation(cursor);
  const name = replay.resolveTableName(cursor.readPath());
  cursor.accept('*');
  // Postgres accepts ALTER TABLE on sequences and indexes too.
  if (!replay.catalog.getTable(name)) {
    const { schema, unqualifiedName } = splitTableName(name);
    const isRename = replay.dialect === 'postgres' && cursor.isAt('RENAME TO');
    if (isRename && (renameIndex(replay, [schema, unqualifiedName], cursor) || /_seq\d*$/.test(unqualifiedName)))
      return;
    if (ignoreMismatch || replay.guarded || cursor.isAt('OWNER TO', 'ENABLE', 'DISABLE')) return;
  }
  const table = replay.getOrCreateTable(name, at);
  const pending: PendingConstraint[] = [];
  // Servers execute the drops of a statement first, so that a name can be dropped and added in either order.
  const actions = cursor.readItems().sort((a, b) => Number(b.isAt('DROP')) - Number(a.isAt('DROP')));
  for (const action of actions) {
    const line = action.line;
    try {
      pending.push(...applyAction(replay, table, action));
    } catch (error) {
      if (!(error instanceof SqlParseError)) throw error;
      replay.markTablesUnverified(line, `A change to ${table.name} was not applied: ${error.message}`, [table]);
    }
  }
  applyPendingConstraints(pending);
}

function applyAction(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): PendingConstraint[] {
  if (cursor.accept('ADD')) return applyAddAction(replay, table, cursor);
  if (cursor.isAt('MODIFY', 'CHANGE')) return redefineColumn(replay, table, cursor);
  if (cursor.accept('DROP')) applyDropAction(replay, table, cursor);
  else if (cursor.accept('ALTER')) alterColumn(replay, table, cursor);
  else if (cursor.accept('RENAME')) applyRenameAction(replay, table, cursor);
  else if (cursor.accept('SET SCHEMA'))
    renameTable(
      replay.catalog,
      table,
      replay.qualifyName([cursor.readName(), splitTableName(table.name).unqualifiedName]),
    );
  else if (cursor.accept('INHERIT')) table.parents.push(replay.resolveTableName(cursor.readPath()));
  else if (cursor.accept('ATTACH PARTITION')) {
    const partition = replay.getOrCreateTable(replay.resolveTableName(cursor.readPath()), replay.getLocation(cursor));
    Object.assign(partition, { role: 'partition', parents: [table.name], columns: [] });
  } else if (cursor.accept('DETACH PARTITION')) {
    const partition = replay.getOrCreateTable(replay.resolveTableName(cursor.readPath()), replay.getLocation(cursor));
    const { columns, keys, foreignKeys, checks } = structuredClone(table);
    Object.assign(partition, { role: null, parents: [], columns, keys, foreignKeys, checks });
  } else if (!IGNORED_ACTIONS.has(cursor.peekKey()) || cursor.isAt('NO INHERIT')) cursor.fail();
  return [];
}

function applyAddAction(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): PendingConstraint[] {
  if (cursor.isAt('PARTITION', 'SYSTEM VERSIONING')) return [];
  if (isAtConstraint(cursor)) return readConstraints(replay, table, cursor);
  cursor.accept('COLUMN');
  const ignoreMismatch = cursor.accept('IF NOT EXISTS') !== null;
  return (cursor.isAt('(') ? cursor.readGroup().readItems() : [cursor]).flatMap((item) => {
    if (isAtConstraint(item)) return readConstraints(replay, table, item);
    const definition = readColumnDefinition(replay, table, item);
    if (replay.catalog.getColumn(table, definition.column.name)) {
      replay.reportMismatch(`it has a column ${definition.column.name} already`, ignoreMismatch);
      return [];
    }
    insertColumn(replay, table, definition);
    return definition.constraints;
  });
}

/** It is not a mismatch when a partially known table lacks the object that a statement names. */
function findColumn(
  replay: SqlReplay,
  table: CatalogTable,
  name: string,
  ignoreMismatch: boolean,
): CatalogColumn | undefined {
  const column = replay.catalog.getColumn(table, name);
  if (!column)
    replay.reportMismatch(
      `it has no column ${name}`,
      ignoreMismatch || table.unverifiedReason !== null || table.parents.length > 0 || table.kind === 'view',
    );
  return column;
}

/** MySQL's MODIFY and CHANGE replace the entire definition. */
function redefineColumn(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): PendingConstraint[] {
  const isRename = cursor.next().key === 'CHANGE';
  cursor.accept('COLUMN');
  const ignoreMismatch = cursor.accept('IF EXISTS') !== null;
  const oldName = isRename ? cursor.readName() : null;
  const definition = readColumnDefinition(replay, table, cursor);
  const { column } = definition;
  const oldColumn = findColumn(replay, table, oldName ?? column.name, ignoreMismatch);
  if (!oldColumn) return [];
  table.checks = table.checks.filter((check) => !replay.catalog.isSameName(check.column, oldColumn.name));
  if (oldColumn.name !== column.name) renameColumn(replay.catalog, table, oldColumn.name, column.name);
  if (getPrimaryKey(table).includes(column.name)) column.nullable = false;
  if (definition.after === null) Object.assign(oldColumn, column);
  else {
    table.columns = table.columns.filter((other) => other !== oldColumn);
    insertColumn(replay, table, definition);
  }
  return definition.constraints;
}

function applyDropAction(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): void {
  const { catalog } = replay;
  const mysqlKinds =
    replay.dialect === 'mysql' ? ['PRIMARY KEY', 'FOREIGN KEY', 'INDEX', 'KEY', 'CHECK', 'PARTITION'] : [];
  const kind = cursor.accept('COLUMN', 'CONSTRAINT', ...mysqlKinds) ?? 'COLUMN';
  if (kind === 'PARTITION') return;
  const ignoreMismatch = cursor.accept('IF EXISTS') !== null;
  const name = kind === 'PRIMARY KEY' ? 'PRIMARY' : cursor.readName();
  const isCascade = cursor.isAt('CASCADE');
  if (kind === 'COLUMN') {
    if (!findColumn(replay, table, name, ignoreMismatch)) return;
    if (isCascade) for (const column of [name, '*']) dropViewsReferencing(catalog, table.name, column);
    dropColumn(catalog, table, name);
    return;
  }
  // MySQL names its first unnamed check `table_chk_1`, and MariaDB `CONSTRAINT_1`.
  const checkNumber = replay.dialect === 'mysql' ? /_chk_(\d+)$/.exec(name)?.[1] : undefined;
  const item =
    getConstraintsOfKind(table, kind).find((other) => catalog.isSameName(other.name, name)) ??
    table.checks[Number(checkNumber) - 1];
  if (!item)
    replay.reportMismatch(
      `it has no key or constraint ${name}`,
      ignoreMismatch || table.unverifiedReason !== null || table.parents.length > 0,
    );
  const key = table.keys.find((other) => other === item);
  if (key && isCascade) {
    for (const other of catalog.tables.values()) {
      other.foreignKeys = other.foreignKeys.filter(
        (foreignKey) =>
          foreignKey.table !== table.name ||
          catalog.getReferencedColumns(foreignKey).join() !== getKeyColumns(key).join(),
      );
    }
  }
  table.keys = table.keys.filter((other) => other !== item);
  table.checks = table.checks.filter((other) => other !== item);
  table.foreignKeys = table.foreignKeys.filter((other) => other !== item);
}

function getConstraintsOfKind({ keys, foreignKeys, checks }: CatalogTable, kind: string): { name: string | null }[] {
  if (kind === 'FOREIGN KEY') return foreignKeys;
  if (kind === 'CHECK') return checks;
  return kind === 'CONSTRAINT' ? [...foreignKeys, ...checks, ...keys] : keys;
}

function alterColumn(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): void {
  if (cursor.isAt('CONSTRAINT') || (replay.dialect === 'mysql' && cursor.isAt('INDEX', 'CHECK'))) return;
  cursor.accept('COLUMN');
  const at = replay.getLocation(cursor);
  const column = findColumn(replay, table, cursor.readName(), false);
  if (!column) return;
  if (cursor.accept('SET DATA TYPE', 'TYPE')) column.type = readSqlType(cursor).text;
  else if (cursor.accept('SET DEFAULT')) readColumnDefault(cursor, column);
  else if (cursor.accept('DROP DEFAULT'))
    Object.assign(column, { default: null, autoIncrement: column.autoIncrement && replay.dialect === 'mysql' });
  else if (cursor.isAt('SET NOT NULL', 'DROP NOT NULL')) column.nullable = cursor.isAt('DROP');
  else if (cursor.accept('ADD GENERATED ALWAYS AS', 'ADD GENERATED BY DEFAULT AS')) readGeneratedClause(cursor, column);
  // With IF EXISTS the sequence may belong to a serial column, and then it remains.
  else if (cursor.accept('DROP IDENTITY')) column.autoIncrement &&= cursor.isAt('IF EXISTS');
  else if (cursor.accept('DROP EXPRESSION')) column.generated = null;
  else if (cursor.accept('SET EXPRESSION AS')) column.generated = parseExpressionOrOpaque(cursor.readGroup());
  else {
    cursor.expect('SET', 'RESET', 'RESTART', 'OPTIONS');
    return;
  }
  column.at = at;
}

function applyRenameAction(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): void {
  const { catalog } = replay;
  const at = replay.getLocation(cursor);
  if (cursor.accept('TO', 'AS') || !cursor.containsPhrase('TO')) {
    const name = cursor.readUnqualifiedName();
    renameTable(catalog, table, replay.qualifyName([splitTableName(table.name).schema, name]));
    table.at = at;
    return;
  }
  const kind = cursor.peekKey(1) === 'TO' ? null : cursor.accept('COLUMN', 'CONSTRAINT', 'INDEX', 'KEY');
  const oldName = cursor.readName();
  cursor.expect('TO');
  const name = cursor.readName();
  if (kind === null || kind === 'COLUMN') {
    const column = findColumn(replay, table, oldName, false);
    if (column) column.at = at;
    renameColumn(catalog, table, oldName, name);
    return;
  }
  const item = [...table.keys, ...table.foreignKeys, ...table.checks].find((other) =>
    catalog.isSameName(other.name, oldName),
  );
  // Postgres 18 names NOT NULL constraints.
  if (!item)
    replay.reportMismatch(
      `it has no key or constraint ${oldName}`,
      table.unverifiedReason !== null || /_not_null\d*$/.test(oldName),
    );
  else item.name = name;
  replay.registerConstraintName(name, table);
}

export function renameIndex(replay: SqlReplay, path: string[], cursor: TokenCursor): boolean {
  const table = replay.findConstraintTable(path.at(-1) ?? '', path.at(-2) ?? null);
  const key = table?.keys.find(({ name }) => name === path.at(-1));
  if (!table || !key) return false;
  cursor.expect('RENAME TO');
  key.name = cursor.readName();
  replay.registerConstraintName(key.name, table);
  return true;
}
