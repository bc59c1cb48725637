import type { SchemaColumn, SchemaRelation, SchemaSource, SchemaTable } from '../../model/evidence-schema.ts';
import { compareText } from '../../model/values.ts';
import { hasSecretKeyword, isCredentialName, MASK } from '../../secrets/patterns.ts';
import { type SqlExpression, walkSqlExpression } from '../sql/expression.ts';
import { formatSqlExpression } from '../sql/normalizer.ts';
import { getTypeFamily } from '../sql/types.ts';
import {
  type CatalogColumn,
  type CatalogKey,
  type CatalogTable,
  type ForeignKey,
  getKeyColumns,
  getPrimaryKey,
  getReferencedColumns,
  type ParsedSchema,
  type SchemaCatalog,
} from './catalog.ts';

export function describeSchemaSource({
  format,
  path,
  files,
  catalog,
  isDialectAssumed = false,
}: ParsedSchema): SchemaSource {
  const tables = [...catalog.tables.values()].sort((a, b) => compareText(a.name, b.name));
  const links = tables.flatMap((table) => table.foreignKeys.map((key) => ({ table, key })));
  const incoming = Map.groupBy(links, ({ key }) => catalog.foldCase(key.table));
  return {
    format,
    path,
    dialect: catalog.dialect,
    dialect_assumed: isDialectAssumed,
    files,
    tables: tables.map((table) => toSchemaTable(catalog, table, incoming.get(catalog.foldCase(table.name)) ?? [])),
    enums: [...catalog.enums.values()].sort((a, b) => compareText(a.name, b.name)),
  };
}

/** Includes inherited columns. */
export function listAllColumns(
  catalog: SchemaCatalog,
  table: CatalogTable,
  visited: Set<CatalogTable> = new Set(),
): CatalogColumn[] {
  if (table.parents.length === 0 || visited.has(table)) return table.columns;
  visited.add(table);
  const parents = table.parents.flatMap((name) => catalog.getTable(name) ?? []);
  const inherited = parents.flatMap((parent) => listAllColumns(catalog, parent, visited));
  return [...inherited.filter(({ name }) => !catalog.getColumn(table, name)), ...table.columns];
}

/** Names of columns that store one of a few categories. */
const CATEGORY_COLUMN =
  /status|state|type|kind|role|mode|level|stage|category|currency|locale|lang|country|region|zone|plan|tier|visibility|priority|format|method|source|theme|colou?r|unit|env/i;
const COMMON_VALUE =
  /^(?:|\{\}|\[\]|[\d :.+-]{1,5}|\d{4}-\d\d-\d\d(?:[ T][\d:.+Z-]+)?|\d+ [a-z]+|[tfyn]|true|false|yes|no|none|null|now|utc|unknown|untitled|default|anonymous|new|draft|pending|active|english|simple)$/i;
const SINGLE_WORD =
  /^(?:[a-z]+(?:[_ -][a-z]+)?|[A-Z]+(?:_[A-Z]+)*|[A-Z][a-z]+(?:\/[A-Z][A-Za-z_]+)?|[a-z]{2}[-_][A-Z]{2})$/;
/** Functions that take a key or a pepper. */
const CRYPTO_CALL = /(?:hmac|crypt|digest|md5|sha\d*|pgp_\w+)\(/i;

/**
 * A migration may contain a password or a key as a literal, so a string is retained only when it is known to be
 * structure. `column` is the column whose default is `expression`, and `members` are that column's enum values.
 */
export function formatRedactedExpression(
  expression: SqlExpression,
  column: string = '',
  members: readonly string[] | null = null,
): string {
  const copy = structuredClone(expression);
  const isSecret = [column, ...getReferencedColumns(copy)].some(
    (name) =>
      (hasSecretKeyword(name.replace(/author/gi, '')) || isCredentialName(name)) &&
      !/(?:type|kind|method|status|mode)$/i.test(name),
  );
  const text = formatSqlExpression(copy);
  const isStructure = (value: string): boolean => {
    if (isSecret || CRYPTO_CALL.test(text)) return false;
    if (COMMON_VALUE.test(value) || members?.includes(value) || /^nextval\(/i.test(text)) return true;
    // In a check or an index, a pattern or a single word describes the data.
    if (column === '') return SINGLE_WORD.test(value) || !/[A-Za-z\d]{4}/.test(value);
    return CATEGORY_COLUMN.test(column) && SINGLE_WORD.test(value);
  };
  for (const node of walkSqlExpression(copy)) {
    if (node.kind === 'opaque') node.text = node.text.replace(/'[^']*'/g, `'${MASK}'`);
    if (isSecret && node.kind === 'constant' && /^0x0*[^0]/.test(node.text)) node.text = MASK;
    if (
      node.kind === 'constant' &&
      /^\d/.test(node.text) &&
      isCredentialName(column) &&
      !/(?:count|limit|length|ttl|max|min|cost|budget|tokens)/i.test(column) &&
      node.text.length > 3
    )
      node.text = MASK;
    if (node.kind !== 'string' || /^(?:|\{\}|\[\]|[\d :.+-]{1,5})$/.test(node.text)) continue;
    if (!isStructure(node.text)) node.text = MASK;
  }
  return formatSqlExpression(copy);
}

export function formatKeyParts({ parts }: CatalogKey): string[] {
  return parts.map(({ value, descending, detail }) =>
    [
      formatRedactedExpression(value) + (detail.startsWith('(') ? detail : ''),
      descending ? 'desc' : '',
      detail.startsWith('(') ? '' : detail,
    ]
      .filter(Boolean)
      .join(' '),
  );
}

function toSchemaTable(
  catalog: SchemaCatalog,
  table: CatalogTable,
  incoming: { table: CatalogTable; key: ForeignKey }[],
): SchemaTable {
  const { name, kind, model, at } = table;
  const leadingColumns = new Set(
    table.keys.filter(({ where }) => where === null).map((key) => catalog.foldCase(getKeyColumns(key)[0] ?? '')),
  );
  return {
    name,
    kind,
    model,
    complete: table.unverifiedReason === null && catalog.unverifiedReason === null,
    columns: listAllColumns(catalog, table).map((column) =>
      toSchemaColumn(catalog, table, column, leadingColumns.has(catalog.foldCase(column.name))),
    ),
    primary_key: getPrimaryKey(table),
    unique_keys: table.keys.filter((key) => key.kind === 'unique' && isSimpleKey(key)).map(getKeyColumns),
    foreign_keys: table.foreignKeys.map((key) => ({
      name: key.name,
      columns: key.columns,
      table: key.table,
      references: catalog.getReferencedColumns(key),
      on_delete: key.onDelete,
      on_update: key.onUpdate,
      at: key.at,
    })),
    indexes: table.keys
      .filter((key) => key.kind !== 'primary')
      .map((key) => ({
        name: key.name,
        columns: formatKeyParts(key),
        unique: key.kind === 'unique',
        where: key.where && formatRedactedExpression(key.where),
        method: key.method,
        at: key.at,
      })),
    checks: table.checks.map((check) => ({
      name: check.name,
      expression: formatRedactedExpression(check.test),
      at: check.at,
    })),
    relations: listRelations(table, incoming),
    at,
  };
}

/** A key without a prefix length, an expression or a WHERE clause. */
export function isSimpleKey(key: CatalogKey): boolean {
  return (
    key.where === null && key.parts.every(({ value, detail }) => value.kind === 'column' && !detail.startsWith('('))
  );
}

function toSchemaColumn(
  catalog: SchemaCatalog,
  table: CatalogTable,
  column: CatalogColumn,
  indexed: boolean,
): SchemaColumn {
  const { name, field, type, nullable, at } = column;
  const values = column.values ?? catalog.enums.get(type?.replace(/\[\]$/, '') ?? '')?.values ?? null;
  const family = getTypeFamily(type) ?? (values ? 'enum' : null);
  // Postgres has no equality for these, so it can neither compare, sort nor group them.
  const incomparable =
    catalog.dialect === 'postgres' && /^(?:json|xml|point|polygon|line|circle|box|path)(?:\[\])?$/.test(type ?? '');
  const isComparable = family === null ? null : !incomparable;
  const scalar = family === null ? null : !/^(?:json|array|binary|search|spatial|xml)$/.test(family);
  return {
    name,
    field: field === name ? null : field,
    type,
    nullable,
    default: column.default && formatRedactedExpression(column.default, name, values),
    generated: column.generated && formatRedactedExpression(column.generated, name),
    auto_increment: column.autoIncrement,
    values,
    filterable: isComparable,
    sortable: scalar,
    groupable: table.kind === 'collection' ? scalar : isComparable && family !== 'search' && family !== 'spatial',
    indexed,
    at,
  };
}

function isUnique(table: CatalogTable, columns: string[]): boolean {
  return table.keys.some(
    (key) => key.kind !== 'index' && isSimpleKey(key) && getKeyColumns(key).every((name) => columns.includes(name)),
  );
}

function listRelations(table: CatalogTable, incoming: { table: CatalogTable; key: ForeignKey }[]): SchemaRelation[] {
  const formatForeignKey = (owner: CatalogTable, key: ForeignKey): string => `${owner.name}(${key.columns.join(', ')})`;
  const relations = table.foreignKeys.map(
    (key): SchemaRelation => ({
      kind: isUnique(table, key.columns) ? 'one_to_one' : 'many_to_one',
      table: key.table,
      through: formatForeignKey(table, key),
    }),
  );
  for (const { table: other, key } of incoming) {
    const isOneToOne = isUnique(other, key.columns);
    if (!isOneToOne || other !== table)
      relations.push({
        kind: isOneToOne ? 'one_to_one' : 'one_to_many',
        table: other.name,
        through: formatForeignKey(other, key),
      });
    // A join table has two foreign keys, which are unique together and not individually.
    const otherKey =
      other.foreignKeys.length === 2 ? other.foreignKeys.find((candidate) => candidate !== key) : undefined;
    if (
      otherKey &&
      !isOneToOne &&
      !isUnique(other, otherKey.columns) &&
      isUnique(other, [...key.columns, ...otherKey.columns])
    ) {
      relations.push({ kind: 'many_to_many', table: otherKey.table, through: other.name });
    }
  }
  const distinct = new Map(
    [...relations, ...table.relations].map((relation) => [
      `${relation.table} ${relation.kind} ${relation.through}`,
      relation,
    ]),
  );
  return [...distinct].sort(([a], [b]) => compareText(a, b)).map(([, relation]) => relation);
}
