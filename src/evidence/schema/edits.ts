import { walkSqlExpression } from '../sql/expression.ts';
import {
  type CatalogTable,
  getKeyExpressions,
  getReferencedColumns,
  getTableExpressions,
  type SchemaCatalog,
} from './catalog.ts';

export function renameTable(catalog: SchemaCatalog, table: CatalogTable, name: string): void {
  const oldName = table.name;
  catalog.tables.delete(catalog.foldCase(oldName));
  catalog.tables.set(catalog.foldCase(name), table);
  table.name = name;
  for (const other of catalog.tables.values()) {
    for (const key of other.foreignKeys) if (catalog.isSameName(key.table, oldName)) key.table = name;
    if (other.parents.length > 0) other.parents = other.parents.map((parent) => (parent === oldName ? name : parent));
    if (other.referencedNames.delete(catalog.foldCase(oldName))) other.referencedNames.add(catalog.foldCase(name));
  }
  if (catalog.dialect !== 'mysql') return;
  // InnoDB renames the constraints that it named itself.
  for (const key of table.foreignKeys) {
    if (key.name?.startsWith(`${oldName}_ibfk_`)) key.name = name + key.name.slice(oldName.length);
  }
}

export function renameColumn(catalog: SchemaCatalog, table: CatalogTable, oldName: string, name: string): void {
  const applyRename = (column: string): string => (catalog.isSameName(column, oldName) ? name : column);
  for (const column of table.columns) column.name = applyRename(column.name);
  for (const expression of getTableExpressions(table)) {
    for (const node of walkSqlExpression(expression)) if (node.kind === 'column') node.name = applyRename(node.name);
  }
  for (const key of table.keys) key.include = key.include.map(applyRename);
  for (const check of table.checks) check.column &&= applyRename(check.column);
  for (const key of table.foreignKeys) key.columns = key.columns.map(applyRename);
  for (const other of catalog.tables.values()) {
    for (const key of other.foreignKeys) {
      if (catalog.isSameName(key.table, table.name)) key.references = key.references.map(applyRename);
    }
  }
}

export function dropColumn(catalog: SchemaCatalog, table: CatalogTable, name: string): void {
  const includesColumn = (names: string[]): boolean => names.some((other) => catalog.isSameName(other, name));
  for (const other of catalog.tables.values()) {
    if (other.foreignKeys.length === 0) continue;
    other.foreignKeys = other.foreignKeys.filter(
      (key) => !(catalog.isSameName(key.table, table.name) && includesColumn(catalog.getReferencedColumns(key))),
    );
  }
  table.columns = table.columns.filter(
    (column) => !includesColumn([column.name, ...getReferencedColumns(column.generated)]),
  );
  table.checks = table.checks.filter(({ test }) => !includesColumn(getReferencedColumns(test)));
  table.foreignKeys = table.foreignKeys.filter(({ columns }) => !includesColumn(columns));
  // MySQL removes the column from its indexes; Postgres drops those indexes.
  if (catalog.dialect === 'mysql') {
    for (const key of table.keys)
      key.parts = key.parts.filter(({ value }) => !includesColumn(getReferencedColumns(value)));
  }
  table.keys = table.keys.filter(
    (key) =>
      key.parts.length > 0 &&
      !includesColumn([...key.include, ...getKeyExpressions(key).flatMap(getReferencedColumns)]),
  );
}

/**
 * Only Postgres cascades to a table's dependents. Elsewhere a table can be dropped and recreated while references to it
 * remain.
 */
export function dropTable(catalog: SchemaCatalog, table: CatalogTable): void {
  if (!catalog.tables.delete(catalog.foldCase(table.name)) || catalog.dialect !== 'postgres') return;
  for (const other of catalog.tables.values()) {
    if (other.parents.includes(table.name) || other.referencedNames.has(table.name)) dropTable(catalog, other);
    else if (other.foreignKeys.length > 0)
      other.foreignKeys = other.foreignKeys.filter((key) => key.table !== table.name);
  }
}

export function dropViewsReferencing(catalog: SchemaCatalog, ...names: string[]): void {
  for (const view of catalog.tables.values()) {
    if (names.every((name) => view.referencedNames.has(name))) dropTable(catalog, view);
  }
}
