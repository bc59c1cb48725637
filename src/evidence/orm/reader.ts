import type { SourceLocation } from '../../model/diagnostic.ts';
import type { Dialect } from '../../model/evidence-schema.ts';
import { sortUniqueStrings } from '../../model/values.ts';
import type { DeclarationOutline, OutlineValue } from '../outline/model.ts';
import type { DeclarationScope } from '../outline/scope.ts';
import {
  type CatalogColumn,
  type CatalogTable,
  createCatalogColumn,
  createCatalogKey,
  createForeignKey,
  getPrimaryKey,
  type ParsedSchema,
  type SchemaCatalog,
} from '../schema/catalog.ts';
import { type EvidenceSources, getCommonPath } from '../sources.ts';
import { TokenCursor } from '../sql/cursor.ts';
import { createConstantExpression, parseExpressionOrOpaque, type SqlExpression } from '../sql/expression.ts';

/** The input of an ORM parser. */
export interface OrmModelFiles {
  sources: EvidenceSources;
  /** The files that use the ORM. */
  outlines: DeclarationOutline[];
  /** Those files, and the files that define their bases, constants and enums. */
  scope: DeclarationScope;
  /** The likeliest dialect, for an ORM whose models do not name one. */
  dialect: Dialect | null;
}

/** Records that part of a table was not parsed, so that its missing members are not reported as drift. */
export function markTableUnverified(
  sources: EvidenceSources,
  table: CatalogTable,
  { file, line }: SourceLocation,
  reason: string,
): void {
  sources.addGap(file, line, `${table.name}: ${reason}`);
  table.unverifiedReason ??= `${file}:${line}: ${reason}`;
}

/** Null, with a gap, when another model has the name already. */
export function addModelTable(
  sources: EvidenceSources,
  catalog: SchemaCatalog,
  name: string,
  at: SourceLocation,
  overrides: Partial<CatalogTable>,
): CatalogTable | null {
  const existingTable = catalog.getTable(name);
  if (!existingTable) return catalog.addTable(name, at, overrides);
  sources.addGap(
    at.file,
    at.line,
    `${name} is defined at ${existingTable.at.file}:${existingTable.at.line} too, and that one is listed; choose with --from`,
  );
  return null;
}

export function toParsedSchemas(format: ParsedSchema['format'], catalog: SchemaCatalog): ParsedSchema[] {
  const tables = [...catalog.tables.values()];
  const files = sortUniqueStrings(
    tables.flatMap(({ at, columns }) => [at.file, ...columns.map((column) => column.at.file)]),
  );
  return files.length > 0 ? [{ format, path: getCommonPath(files), files, catalog }] : [];
}

export function parseSqlExpression(text: string, dialect: Dialect | null): SqlExpression {
  return parseExpressionOrOpaque(TokenCursor.fromText(text, dialect ?? 'postgres'));
}

/** A default that is written as a literal. */
export function toLiteralExpression(node: OutlineValue | undefined): SqlExpression | null {
  if (node?.kind === 'text') return { kind: 'string', text: node.text };
  return node?.kind === 'constant' && node.text !== 'null' ? createConstantExpression(node.text) : null;
}

/** A placeholder for a condition or an expression that is written in the ORM's query API. */
export const OPAQUE_ORM_EXPRESSION: SqlExpression = { kind: 'opaque', text: '(in code)' };

/** The column that stores a model's field. */
export function getColumnNameForField(table: CatalogTable | undefined, field: string): string {
  return table?.columns.find((column) => column.field === field)?.name ?? field;
}

export function getPrimaryColumn(table: CatalogTable | undefined): CatalogColumn | undefined {
  const [name] = getPrimaryKey(table);
  return table?.columns.find((column) => column.name === name);
}

/**
 * The table that an ORM creates for a many-to-many relation. `joinColumns` are its columns and the tables that they
 * reference.
 */
export function addJoinTable(
  catalog: SchemaCatalog,
  name: string,
  joinColumns: [string, string][],
  at: SourceLocation,
): void {
  if (catalog.getTable(name)) return;
  catalog.addTable(name, at, {
    role: 'unmanaged',
    columns: joinColumns.map(([column, target]) =>
      createCatalogColumn(column, at, {
        type: getPrimaryColumn(catalog.getTable(target))?.type ?? null,
        nullable: false,
      }),
    ),
    keys: [
      createCatalogKey(
        'unique',
        joinColumns.map(([column]) => column),
        at,
      ),
    ],
    foreignKeys: joinColumns.map(([column, target]) => createForeignKey([column], target, at)),
  });
}
