import type { SourceLocation } from '../../model/diagnostic.ts';
import type { EvidenceGap } from '../../model/evidence.ts';
import type { Dialect } from '../../model/evidence-schema.ts';
import { type CatalogTable, qualifyTableName, SchemaCatalog, splitTableName } from '../schema/catalog.ts';
import { SqlParseError, type TokenCursor } from './cursor.ts';
import type { SqlToken } from './tokens.ts';

/** The server state during a series of scripts. */
export class SqlReplay {
  readonly catalog: SchemaCatalog;
  readonly gaps: EvidenceGap[] = [];
  /** The statements of each routine that changes tables, for when it is called. */
  readonly routines = new Map<string, SqlToken[][]>();
  /** The tables that have had a key or constraint of each name. */
  private readonly tablesByConstraintName = new Map<string, Set<CatalogTable>>();
  file = '';
  /** The schema in which Postgres creates an unqualified name. */
  schema = 'public';
  /** Inside a condition or an exception handler, where an inapplicable statement is skipped. */
  guarded = false;
  readonly dialect: Dialect;

  constructor(dialect: Dialect) {
    this.dialect = dialect;
    this.catalog = new SchemaCatalog(dialect);
  }

  getLocation(cursor: TokenCursor): SourceLocation {
    return { file: this.file, line: cursor.line };
  }

  /** The name under which a new table is listed: with its schema in Postgres, unless that is `public`. */
  qualifyName(path: string[]): string {
    const name = path.at(-1) ?? '';
    const schema = path.at(-2) ?? this.schema;
    return this.dialect === 'postgres' ? qualifyTableName(schema, name) : name;
  }

  /** The name of an existing table, found along the search path. */
  resolveTableName(path: string[]): string {
    const name = this.qualifyName(path);
    const [unqualifiedName = ''] = path;
    return path.length === 1 && !this.catalog.getTable(name) && this.catalog.getTable(unqualifiedName)
      ? unqualifiedName
      : name;
  }

  /** A table that is altered but was never created is added as incomplete. */
  getOrCreateTable(name: string, at: SourceLocation): CatalogTable {
    const table = this.catalog.getTable(name);
    if (table) return table;
    const created = this.catalog.addTable(name, at);
    this.markTablesUnverified(at.line, `${name} is altered, and no statement before this creates it`, [created]);
    this.catalog.missingBaselineReason ??= created.unverifiedReason;
    return created;
  }

  /** Reports that a statement names an object that is missing or already exists. */
  reportMismatch(problem: string, ignoreMismatch: boolean): void {
    if (!ignoreMismatch && !this.guarded) throw new SqlParseError(problem);
  }

  markTablesUnverified(line: number, reason: string, tables: Iterable<CatalogTable>): void {
    this.gaps.push({ file: this.file, line, reason });
    for (const table of tables) table.unverifiedReason ??= `${this.file}:${line}: ${reason}`;
  }

  markCatalogUnverified(line: number, reason: string): void {
    this.markTablesUnverified(line, reason, []);
    this.catalog.unverifiedReason ??= `${this.file}:${line}: ${reason}`;
  }

  registerConstraintName(name: string, table: CatalogTable): void {
    const key = this.catalog.foldCase(name);
    this.tablesByConstraintName.getOrInsertComputed(key, () => new Set()).add(table);
  }

  /** The table that has a key or constraint of this name. In Postgres such names are unique within a schema. */
  findConstraintTable(name: string, schema: string | null): CatalogTable | undefined {
    return [...(this.tablesByConstraintName.get(this.catalog.foldCase(name)) ?? [])].find(
      (table) =>
        this.catalog.getTable(table.name) === table &&
        (schema === null || this.dialect !== 'postgres' || splitTableName(table.name).schema === schema) &&
        [...table.keys, ...table.foreignKeys, ...table.checks].some((item) => this.catalog.isSameName(item.name, name)),
    );
  }
}
