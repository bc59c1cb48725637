import type { SourceLocation } from '../../model/diagnostic.ts';
import type { Dialect, SchemaFormat, SchemaRelation, SchemaTable } from '../../model/evidence-schema.ts';
import { createColumnExpression, type SqlExpression, walkSqlExpression } from '../sql/expression.ts';

export interface CatalogColumn {
  name: string;
  field: string | null;
  type: string | null;
  nullable: boolean | null;
  default: SqlExpression | null;
  /** MySQL's `ON UPDATE`. */
  onUpdate: SqlExpression | null;
  generated: SqlExpression | null;
  autoIncrement: boolean;
  values: string[] | null;
  at: SourceLocation;
}

export interface CatalogKeyPart {
  value: SqlExpression;
  descending: boolean;
  /** A prefix length, an operator class or the ordering of nulls. */
  detail: string;
}

export interface CatalogKey {
  kind: 'primary' | 'unique' | 'index';
  name: string | null;
  parts: CatalogKeyPart[];
  where: SqlExpression | null;
  /** Null for a B-tree. */
  method: string | null;
  include: string[];
  /** Created implicitly by the server or the ORM for a foreign key that has no usable index. */
  implicit: boolean;
  at: SourceLocation;
}

export interface ForeignKey {
  name: string | null;
  columns: string[];
  table: string;
  /** Empty for the primary key. */
  references: string[];
  onDelete: string | null;
  onUpdate: string | null;
  /** Not enforced by every server, so its absence from a dump is not drift. */
  optional: boolean;
  at: SourceLocation;
}

export interface CheckConstraint {
  name: string | null;
  test: SqlExpression;
  /** MariaDB ties a check to the column that it was written on, and replaces it with that column. */
  column: string | null;
  at: SourceLocation;
}

export interface CatalogTable {
  name: string;
  kind: SchemaTable['kind'];
  model: string | null;
  columns: CatalogColumn[];
  keys: CatalogKey[];
  foreignKeys: ForeignKey[];
  checks: CheckConstraint[];
  /** Relations that no foreign key of this source shows. */
  relations: SchemaRelation[];
  /** Fields of its model that reference another model and are not columns. */
  links: { name: string; type: string; at: SourceLocation }[];
  /** Why it may differ from what is recorded here. */
  unverifiedReason: string | null;
  /** The names in a view's query, to follow CASCADE. */
  referencedNames: Set<string>;
  parents: string[];
  role: 'partition' | 'temporary' | 'virtual' | 'unmanaged' | null;
  at: SourceLocation;
}

export interface EnumType {
  name: string;
  values: string[];
  at: SourceLocation;
}

/**
 * A database as one source describes it. Every parser fills a catalog, so that all sources share the rendering and
 * comparison code.
 */
export class SchemaCatalog {
  readonly tables = new Map<string, CatalogTable>();
  readonly enums = new Map<string, EnumType>();
  /** Why any table may differ from what is recorded here. */
  unverifiedReason: string | null = null;
  /** Why the database may have had tables before the first statement. */
  missingBaselineReason: string | null = null;
  /** Why the database may have a table whose name is not known. */
  unnamedTableReason: string | null = null;
  readonly dialect: Dialect | null;

  constructor(dialect: Dialect | null) {
    this.dialect = dialect;
  }

  /** MySQL and SQLite match names case-insensitively. */
  foldCase(name: string): string {
    return this.dialect === 'mysql' || this.dialect === 'sqlite' ? name.toLowerCase() : name;
  }

  isSameName(a: string | null, b: string | null): boolean {
    return a !== null && b !== null && this.foldCase(a) === this.foldCase(b);
  }

  getTable(name: string): CatalogTable | undefined {
    return this.tables.get(this.foldCase(name));
  }

  getColumn(table: CatalogTable, name: string): CatalogColumn | undefined {
    return table.columns.find((column) => this.isSameName(column.name, name));
  }

  addTable(name: string, at: SourceLocation, overrides: Partial<CatalogTable> = {}): CatalogTable {
    const lists = { columns: [], keys: [], foreignKeys: [], checks: [], relations: [], links: [], parents: [] };
    const table: CatalogTable = {
      name,
      kind: 'table',
      model: null,
      unverifiedReason: null,
      referencedNames: new Set(),
      role: null,
      at,
      ...lists,
      ...overrides,
    };
    this.tables.set(this.foldCase(name), table);
    return table;
  }

  /** The columns that a foreign key references, by default the primary key's. */
  getReferencedColumns({ table, references }: ForeignKey): string[] {
    return references.length > 0 ? references : getPrimaryKey(this.getTable(table));
  }
}

/** A catalog, and where it came from. */
export interface ParsedSchema {
  format: SchemaFormat;
  path: string;
  files: string[];
  catalog: SchemaCatalog;
  /** The source does not show its dialect. */
  isDialectAssumed?: boolean;
  /** The source is itself a database dump, not the intended schema. */
  isDump?: boolean;
}

/** A table is listed with its schema, unless that is `public`. */
export function qualifyTableName(schema: string | null, unqualifiedName: string): string {
  return schema === null || schema === 'public' ? unqualifiedName : `${schema}.${unqualifiedName}`;
}

export function splitTableName(name: string): { schema: string; unqualifiedName: string } {
  const dotIndex = name.indexOf('.');
  return dotIndex === -1
    ? { schema: 'public', unqualifiedName: name }
    : { schema: name.slice(0, dotIndex), unqualifiedName: name.slice(dotIndex + 1) };
}

export function createCatalogColumn(
  name: string,
  at: SourceLocation,
  overrides: Partial<CatalogColumn> = {},
): CatalogColumn {
  const defaults = {
    field: null,
    type: null,
    nullable: null,
    default: null,
    onUpdate: null,
    generated: null,
    values: null,
  };
  return { name, ...defaults, autoIncrement: false, at, ...overrides };
}

export function createCatalogKey(
  kind: CatalogKey['kind'],
  columns: string[],
  at: SourceLocation,
  overrides: Partial<CatalogKey> = {},
): CatalogKey {
  const parts = columns.map((name) => ({ value: createColumnExpression(name), descending: false, detail: '' }));
  return { kind, name: null, parts, where: null, method: null, include: [], implicit: false, at, ...overrides };
}

export function createForeignKey(
  columns: string[],
  table: string,
  at: SourceLocation,
  overrides: Partial<ForeignKey> = {},
): ForeignKey {
  return {
    name: null,
    columns,
    table,
    references: [],
    onDelete: null,
    onUpdate: null,
    optional: false,
    at,
    ...overrides,
  };
}

/** A key's column names; an expression yields an empty name. */
export function getKeyColumns({ parts }: CatalogKey): string[] {
  return parts.map(({ value }) => (value.kind === 'column' ? value.name : ''));
}

export function getPrimaryKey(table: CatalogTable | undefined): string[] {
  const key = table?.keys.find(({ kind }) => kind === 'primary');
  return key ? getKeyColumns(key) : [];
}

export function getReferencedColumns(expression: SqlExpression | null): string[] {
  return [...walkSqlExpression(expression)].flatMap((node) => (node.kind === 'column' ? [node.name] : []));
}

export function getKeyExpressions(key: CatalogKey): SqlExpression[] {
  return [...key.parts.map(({ value }) => value), ...(key.where ? [key.where] : [])];
}

export function getTableExpressions(table: CatalogTable): SqlExpression[] {
  return [
    ...table.columns.flatMap((column) => [column.default ?? [], column.generated ?? []].flat()),
    ...table.keys.flatMap(getKeyExpressions),
    ...table.checks.map(({ test }) => test),
  ];
}
