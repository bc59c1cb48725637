import {
  type CatalogKey,
  type CatalogTable,
  type CheckConstraint,
  createCatalogKey,
  type ForeignKey,
  getKeyColumns,
  getReferencedColumns,
  splitTableName,
} from '../schema/catalog.ts';
import { MAX_IDENTIFIER_LENGTH } from './cursor.ts';
import type { SqlExpression } from './expression.ts';
import type { SqlReplay } from './replay.ts';

// A later migration drops a constraint by the name that the server generated, so the same names are generated here.

export function addCatalogKey(replay: SqlReplay, table: CatalogTable, key: CatalogKey, label?: string): void {
  const { catalog, dialect } = replay;
  const columns = getKeyColumns(key);
  if (dialect === 'postgres') {
    const nameParts =
      key.kind === 'primary'
        ? []
        : deduplicateNames([...key.parts.map(({ value }) => getNamePart(value)), ...key.include]);
    key.name ??= generatePostgresName(replay, table, nameParts, label ?? (key.kind === 'primary' ? 'pkey' : 'key'));
  } else if (dialect === 'mysql') {
    table.keys = table.keys.filter((other) => !other.implicit || !isKeyPrefix(replay, getKeyColumns(other), key));
    const isNameTaken = (name: string): boolean => table.keys.some((other) => catalog.isSameName(other.name, name));
    const stem = columns[0] || 'functional_index';
    key.name =
      key.kind === 'primary'
        ? 'PRIMARY'
        : (key.name ?? findUnusedName((n) => (n ? `${stem}_${n + 1}` : stem), isNameTaken));
  }
  table.keys.push(key);
  if (key.name !== null) replay.registerConstraintName(key.name, table);
  if (key.kind !== 'primary') return;
  for (const name of columns) {
    const column = catalog.getColumn(table, name);
    // SQLite allows nulls in a primary key, unless it is the row id.
    if (column && (dialect !== 'sqlite' || (columns.length === 1 && column.type === 'integer')))
      column.nullable = false;
  }
}

export function addForeignKey(replay: SqlReplay, table: CatalogTable, key: ForeignKey, indexName: string | null): void {
  if (replay.dialect === 'postgres') key.name ??= generatePostgresName(replay, table, key.columns, 'fkey');
  if (replay.dialect === 'mysql') {
    if (!table.keys.some((other) => isKeyPrefix(replay, key.columns, other))) {
      addCatalogKey(
        replay,
        table,
        createCatalogKey('index', key.columns, key.at, { name: key.name ?? indexName, implicit: true }),
      );
    }
    const numbers = table.foreignKeys.map(({ name }) => Number(/_ibfk_(\d+)$/.exec(name ?? '')?.[1] ?? 0));
    key.name ??= indexName ?? `${table.name}_ibfk_${Math.max(0, ...numbers) + 1}`;
  }
  key.references = replay.catalog.getReferencedColumns(key);
  table.foreignKeys.push(key);
  if (key.name !== null) replay.registerConstraintName(key.name, table);
}

export function addCheckConstraint(replay: SqlReplay, table: CatalogTable, check: CheckConstraint): void {
  if (replay.dialect === 'postgres') {
    const columns = [...new Set(getReferencedColumns(check.test))];
    check.name ??= generatePostgresName(replay, table, columns.length === 1 ? columns : [], 'check');
  } else if (replay.dialect === 'mysql') {
    const isNameTaken = (name: string): boolean => table.checks.some((other) => other.name === name);
    check.name ??= check.column ?? findUnusedName((n) => `CONSTRAINT_${n + 1}`, isNameTaken);
  }
  table.checks.push(check);
  if (check.name !== null) replay.registerConstraintName(check.name, table);
}

function isKeyPrefix(replay: SqlReplay, columns: string[], key: CatalogKey): boolean {
  const keyColumns = getKeyColumns(key);
  return columns.every((name, index) => replay.catalog.isSameName(name, keyColumns[index] ?? null));
}

function findUnusedName(getCandidateName: (attempt: number) => string, isNameTaken: (name: string) => boolean): string {
  let attempt = 0;
  while (isNameTaken(getCandidateName(attempt))) attempt++;
  return getCandidateName(attempt);
}

function getNamePart(value: SqlExpression): string {
  if (value.kind === 'cast' && value.args[0]) return getNamePart(value.args[0]);
  return value.kind === 'column' || value.kind === 'call' ? value.name : 'expr';
}

function deduplicateNames(nameParts: string[]): string[] {
  const used = new Set<string>();
  for (const namePart of nameParts)
    used.add(
      findUnusedName(
        (n) => namePart + (n || ''),
        (name) => used.has(name),
      ),
    );
  return [...used];
}

/** `table_columns_label`, with the longer of the first two parts truncated until the name fits. */
function generatePostgresName(replay: SqlReplay, table: CatalogTable, nameParts: string[], label: string): string {
  const { schema, unqualifiedName } = splitTableName(table.name);
  const getCandidateName = (attempt: number): string => {
    const suffix = label + (attempt || '');
    const columns = nameParts.join('_');
    let [left, right] = [unqualifiedName.length, columns.length];
    while (left + right > MAX_IDENTIFIER_LENGTH - suffix.length - (columns ? 2 : 1)) {
      if (left > right) left--;
      else right--;
    }
    return [unqualifiedName.slice(0, left), columns.slice(0, right), suffix].filter(Boolean).join('_');
  };
  return findUnusedName(getCandidateName, (name) => replay.findConstraintTable(name, schema) !== undefined);
}
