import type { SourceLocation } from './diagnostic.ts';
import type { EvidenceGap } from './evidence.ts';

export const DIALECTS = ['postgres', 'mysql', 'sqlite'] as const;
export type Dialect = (typeof DIALECTS)[number];

export type SchemaFormat =
  | 'sql_migrations'
  | 'sql'
  | 'prisma'
  | 'drizzle'
  | 'typeorm'
  | 'rails'
  | 'django'
  | 'sqlalchemy'
  | 'mongoose'
  | 'firestore';

export interface SchemaColumn {
  name: string;
  /** The model's name for it, where that differs. */
  field: string | null;
  /** Null when the source does not specify it, as for `nullable`. */
  type: string | null;
  nullable: boolean | null;
  default: string | null;
  generated: string | null;
  auto_increment: boolean;
  values: string[] | null;
  /** Whether the type allows each; null when the type is unknown. */
  filterable: boolean | null;
  sortable: boolean | null;
  groupable: boolean | null;
  /** Whether it leads an index that covers every row. */
  indexed: boolean;
  at: SourceLocation;
}

export interface SchemaIndex {
  name: string | null;
  /** Column names or expressions. */
  columns: string[];
  unique: boolean;
  where: string | null;
  method: string | null;
  at: SourceLocation;
}

export interface SchemaForeignKey {
  name: string | null;
  columns: string[];
  table: string;
  references: string[];
  on_delete: string | null;
  on_update: string | null;
  at: SourceLocation;
}

export interface SchemaRelation {
  kind: 'many_to_one' | 'one_to_one' | 'one_to_many' | 'many_to_many';
  table: string;
  /** The referring columns, or the join table. */
  through: string;
}

export interface SchemaTable {
  name: string;
  kind: 'table' | 'view' | 'collection';
  model: string | null;
  /** False when it may have more members than are listed; a gap or the format gives the reason. */
  complete: boolean;
  columns: SchemaColumn[];
  primary_key: string[];
  unique_keys: string[][];
  foreign_keys: SchemaForeignKey[];
  indexes: SchemaIndex[];
  checks: { name: string | null; expression: string; at: SourceLocation }[];
  relations: SchemaRelation[];
  at: SourceLocation;
}

/** One description of a database: a directory of migrations, a schema file, or an ORM's models. */
export interface SchemaSource {
  format: SchemaFormat;
  path: string;
  dialect: Dialect | null;
  /** The SQL is valid in more than one dialect; `--dialect` selects one. */
  dialect_assumed: boolean;
  files: string[];
  tables: SchemaTable[];
  enums: { name: string; values: string[]; at: SourceLocation }[];
}

export interface SchemaDifference {
  object: 'table' | 'view' | 'column' | 'primary_key' | 'unique_key' | 'index' | 'foreign_key' | 'check' | 'enum';
  table: string | null;
  name: string;
  change: 'changed' | 'only_in_source' | 'only_in_live';
  /** On a change: `type`, `nullable`, `default`, `definition`... */
  property: string | null;
  intended: string | null;
  live: string | null;
  intended_at: SourceLocation | null;
  live_at: SourceLocation | null;
}

export interface SchemaDrift {
  dump: string;
  dialect: Dialect;
  source: { format: SchemaFormat; path: string };
  /** Other sources that could have been compared. */
  alternatives: string[];
  tables_compared: number;
  differences: SchemaDifference[];
  /** Differences that an unparsed input could explain. */
  unverified: (SchemaDifference & { reason: string })[];
  ignored: { table: string; reason: string }[];
  not_compared: string[];
}

export interface SchemaEvidence {
  sources: SchemaSource[];
  drift: SchemaDrift | null;
  gaps: EvidenceGap[];
}
