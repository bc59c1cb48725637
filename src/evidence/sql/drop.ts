import { getKeyExpressions, splitTableName } from '../schema/catalog.ts';
import { dropColumn, dropTable, dropViewsReferencing } from '../schema/edits.ts';
import type { TokenCursor } from './cursor.ts';
import { type SqlExpression, walkSqlExpression } from './expression.ts';
import type { SqlReplay } from './replay.ts';

export function dropObjects(replay: SqlReplay, cursor: TokenCursor, object: string): void {
  cursor.accept('CONCURRENTLY');
  const ignoreMismatch = cursor.accept('IF EXISTS') !== null;
  const isCascade = cursor.containsPhrase('CASCADE');
  for (const item of cursor.readItems()) {
    const path = item.readPath();
    const name = path.at(-1) ?? '';
    if (object === 'TABLE' || object === 'VIEW') {
      // Dropping an object that does not exist leaves the schema unchanged.
      const table = replay.catalog.getTable(replay.resolveTableName(path));
      if (table) dropTable(replay.catalog, table);
    } else if (object === 'INDEX') dropIndex(replay, item, path, ignoreMismatch);
    else if (object === 'TYPE' || object === 'DOMAIN') dropType(replay, name, isCascade);
    else if (object === 'SCHEMA' && replay.dialect === 'postgres') {
      for (const table of replay.catalog.tables.values()) {
        if (splitTableName(table.name).schema === name) dropTable(replay.catalog, table);
      }
    } else if (object === 'FUNCTION' && isCascade) dropFunctionDependents(replay, name);
  }
}

function dropIndex(replay: SqlReplay, cursor: TokenCursor, path: string[], ignoreMismatch: boolean): void {
  const name = path.at(-1) ?? '';
  const table = cursor.accept('ON')
    ? replay.catalog.getTable(replay.resolveTableName(cursor.readPath()))
    : (replay.findConstraintTable(name, path.at(-2) ?? replay.schema) ??
      replay.findConstraintTable(name, path.at(-2) ?? null));
  const key = table?.keys.find((other) => replay.catalog.isSameName(other.name, name));
  if (table && key) table.keys = table.keys.filter((other) => other !== key);
  else replay.reportMismatch(`there is no index ${name}`, ignoreMismatch);
}

function dropType(replay: SqlReplay, name: string, isCascade: boolean): void {
  replay.catalog.enums.delete(name);
  if (!isCascade) return;
  for (const table of replay.catalog.tables.values()) {
    for (const column of table.columns) {
      if (column.type === name || column.type === `${name}[]`) dropColumn(replay.catalog, table, column.name);
    }
  }
}

function dropFunctionDependents(replay: SqlReplay, name: string): void {
  const callsFunction = (root: SqlExpression | null): boolean =>
    walkSqlExpression(root).some((node) => node.kind === 'call' && node.name === name);
  dropViewsReferencing(replay.catalog, name);
  for (const table of replay.catalog.tables.values()) {
    table.keys = table.keys.filter((key) => !getKeyExpressions(key).some(callsFunction));
    table.checks = table.checks.filter(({ test }) => !callsFunction(test));
    for (const column of table.columns) {
      if (callsFunction(column.default)) column.default = null;
      if (callsFunction(column.generated)) dropColumn(replay.catalog, table, column.name);
    }
  }
}
