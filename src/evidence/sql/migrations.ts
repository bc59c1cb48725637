import { posix } from 'node:path';
import { DIALECTS, type Dialect } from '../../model/evidence-schema.ts';
import { compareText } from '../../model/values.ts';
import type { ParsedSchema } from '../schema/catalog.ts';
import { type EvidenceSources, MAX_DEFINITION_BYTES } from '../sources.ts';
import {
  detectDialectFromBanner,
  detectDialectFromName,
  detectDialectFromSql,
  detectUnsupportedDialect,
  stripSqlComments,
} from './dialect.ts';
import { SqlReplay } from './replay.ts';
import { endSession, runSqlScript } from './script.ts';

export interface SqlScript {
  file: string;
  /** Each with the line on which it starts. */
  fragments: { text: string; line: number }[];
}

export interface DialectChoice {
  /** From `--dialect`. */
  forced: Dialect | null;
  /** The dump's or the project's dialect, for SQL whose dialect cannot be detected. */
  fallback: Dialect | null;
  /** The dump is MariaDB's. */
  mariadb?: boolean;
}

export const SQL_FILE = /\.(?:sql|psql|pgsql|mysql|ddl)$/i;

const VERSION_PREFIX = /^(?:[vb]?\d|R__)/i;
const DOWN_MIGRATION_FILE =
  /(?:^|[/._-])(?:down|rollback|undo|revert)\.sql$|\/(?:down|rollbacks?|revert|verify)\/|\/U\d[^/]*__[^/]*$/i;
/** How goose, sql-migrate, dbmate, Play, MyBatis and tern mark the part that undoes a migration. */
const DOWN_SECTION_MARKER =
  /^(?:--[ \t]*(?:\+goose down\b|\+migrate down\b|migrate:down\b|down[ \t]*$|down migration[ \t]*$|\/\/@undo\b)|(?:#[ \t]*)?-{2,3} !downs|-+ create above \/ drop below -+)/im;
const DDL_STATEMENT = /\b(?:create|alter)\b[\w\s]{1,40}?\b(?:table|view|type|index)\b/i;
/** MariaDB executes the comments that are marked for MySQL before 5.7, and skips later ones. */
const MYSQL_ONLY = /\/\*!(?:50[7-9]\d\d|[6-9]\d{4})(?!\d)/g;
const DIALECT_TAG = /\.(\w+)(?=(?:\.up)?\.sql$)/;

/** Finds each series of migrations and each standalone schema file, and replays them. */
export function readSqlSchemas(sources: EvidenceSources, files: string[], choice: DialectChoice): ParsedSchema[] {
  const scripts = files.flatMap((file): SqlScript[] => {
    if (
      DOWN_MIGRATION_FILE.test(file) &&
      !sources.isExplicitFile(file) &&
      !/(?:drop|cool|count|mark|break)[_-]down\.sql$/i.test(file)
    )
      return [];
    const text = sources.readText(file, MAX_DEFINITION_BYTES);
    return text === null
      ? []
      : [{ file, fragments: [{ text: text.slice(0, DOWN_SECTION_MARKER.exec(text)?.index), line: 1 }] }];
  });
  const series = Map.groupBy(scripts, ({ file }) => getMigrationDirectory(file));
  const unversionedScripts = series.get(null) ?? [];
  series.delete(null);
  const migrationSchemas = [...series].flatMap(([directory, members]) =>
    groupByDialectTag(sortMigrations(sources, members)).flatMap(({ scripts, tag }) =>
      replayScripts(sources, 'sql_migrations', directory ?? '.', scripts, { ...choice, forced: tag ?? choice.forced }),
    ),
  );
  const ddlScripts = unversionedScripts.filter((script) => DDL_STATEMENT.test(stripSqlComments(getScriptText(script))));
  const standaloneSchemas = [...Map.groupBy(ddlScripts, ({ file }) => posix.dirname(file))].flatMap(
    ([directory, members]) =>
      groupStandaloneScripts(members).flatMap((part) =>
        replayScripts(sources, 'sql', part.length === 1 ? (part[0]?.file ?? directory) : directory, part, choice),
      ),
  );
  return [...migrationSchemas, ...standaloneSchemas];
}

function getScriptText({ fragments }: SqlScript): string {
  return fragments.map(({ text }) => text).join(';\n');
}

/** The directory whose migrations the file belongs to. */
function getMigrationDirectory(file: string): string | null {
  const segments = file.split('/');
  const [name = '', parent = '', grandparent = ''] = segments.toReversed();
  if (/^(?:latest|schema|structure|dump|snapshot)\b/i.test(name) && !VERSION_PREFIX.test(parent)) return null;
  const isInVersionDirectory = VERSION_PREFIX.test(parent);
  const isVersion = VERSION_PREFIX.test(name) || /^(?:migrations?|migrate|deploy)$/i.test(parent);
  if (!isInVersionDirectory && !isVersion) return null;
  const levelCount = isInVersionDirectory ? 2 : /^up$/i.test(parent) && VERSION_PREFIX.test(grandparent) ? 3 : 1;
  return segments.slice(0, -levelCount).join('/') || '.';
}

/** By version: `V2` before `V10`, `1.9` before `1.10`, and repeatable or unnumbered files last. */
export function sortMigrations(sources: EvidenceSources, scripts: SqlScript[]): SqlScript[] {
  const directory = posix.dirname(posix.dirname(scripts[0]?.file ?? '.'));
  const plan = sources.allFiles.includes(posix.join(directory, 'sqitch.plan'))
    ? sources.tryReadText(posix.join(directory, 'sqitch.plan'))
    : '';
  const plannedFiles = plan.split('\n').map((line) => `${/^\S*/.exec(line)?.[0]}.sql`);
  const getPlanIndex = ({ file }: SqlScript): number => plannedFiles.indexOf(posix.basename(file));
  return scripts.toSorted(
    (a, b) => getPlanIndex(a) - getPlanIndex(b) || comparePaths(a.file.split('/'), b.file.split('/')),
  );
}

function comparePaths(a: string[], b: string[]): number {
  const index = a.findIndex((segment, partIndex) => segment !== b[partIndex]);
  const [left = '', right = ''] = [a[index], b[index]];
  const [first, second] = [parseVersion(left), parseVersion(right)];
  if (first.length === 0 || second.length === 0) return second.length - first.length || compareText(left, right);
  for (let partIndex = 0; partIndex < Math.max(first.length, second.length); partIndex++) {
    const [x = -1n, y = -1n] = [first[partIndex], second[partIndex]];
    if (x !== y) return x < y ? -1 : 1;
  }
  return compareText(left, right);
}

function parseVersion(name: string): bigint[] {
  // Diesel writes one timestamp with dashes or without. After a long number, digits belong to the title.
  const undashed = name.replace(/^(\d{4})[-_](\d\d)[-_](\d\d)[-_](\d{6})/, '$1$2$3$4');
  const version = /^[vb]?(\d{12,}|\d+(?:[._-]\d+(?![a-z\d]))*)/i.exec(undashed)?.[1];
  return version?.split(/[._-]/).map(BigInt) ?? [];
}

/** `1_init.mysql.up.sql` replaces `1_init.up.sql` on MySQL. */
function groupByDialectTag(scripts: SqlScript[]): { scripts: SqlScript[]; tag: Dialect | null }[] {
  const getDialectTag = ({ file }: SqlScript): Dialect | null =>
    detectDialectFromName(DIALECT_TAG.exec(file)?.[1] ?? '');
  const tags = DIALECTS.filter((dialect) => scripts.some((script) => getDialectTag(script) === dialect));
  if (tags.length === 0) return [{ scripts, tag: null }];
  return tags.map((tag) => {
    const taggedScripts = scripts.filter(
      (script) => getDialectTag(script) === tag && !script.file.includes('.cockroach'),
    );
    const replaced = new Set(taggedScripts.map(({ file }) => file.replace(DIALECT_TAG, '')));
    const retainedScripts = new Set(taggedScripts);
    return {
      tag,
      scripts: scripts.filter(
        (script) => retainedScripts.has(script) || (getDialectTag(script) === null && !replaced.has(script.file)),
      ),
    };
  });
}

/** The unnumbered files of a directory are one schema, unless they are dumps or define a table twice. */
function groupStandaloneScripts(scripts: SqlScript[]): SqlScript[][] {
  const createdTables = scripts.map((script) => {
    const matches = getScriptText(script).matchAll(/\bcreate\s+table\s+(?:if\s+not\s+exists\s+)?([^\s(]+)/gi);
    return [...new Set([...matches].map(([, name = '']) => name.replace(/["`]|public\./g, '').toLowerCase()))];
  });
  const names = createdTables.flat();
  const areSeparate =
    new Set(names).size < names.length ||
    scripts.some((script) => detectDialectFromBanner(getScriptText(script))) ||
    new Set(scripts.flatMap((script) => detectDialectFromSql(getScriptText(script)) ?? [])).size > 1;
  if (areSeparate) return scripts.map((script) => [script]);
  const creatingScripts = new Set(scripts.filter((_, index) => createdTables[index]?.length));
  return [[...creatingScripts, ...scripts.filter((script) => !creatingScripts.has(script))]];
}

export function replayScripts(
  sources: EvidenceSources,
  format: ParsedSchema['format'],
  path: string,
  scripts: SqlScript[],
  choice: DialectChoice,
): ParsedSchema[] {
  const text = scripts
    .map((script) => getScriptText(script).slice(0, 2_000_000))
    .join('\n')
    .slice(0, 20_000_000);
  if (!DDL_STATEMENT.test(text)) return [];
  const unsupportedDialect = choice.forced
    ? null
    : (detectUnsupportedDialect(text) ?? /clickhouse|mssql|sqlserver|oracle|bigquery|snowflake/i.exec(path)?.[0]);
  if (unsupportedDialect) {
    sources.addGap(path, null, `This is SQL for ${unsupportedDialect}, which is not read`);
    return [];
  }
  const configuredDialects = ['migration_lock.toml', 'meta/_journal.json'].map(
    (name) => /(?:provider|dialect)"?\s*[=:]\s*"(\w+)/.exec(sources.tryReadText(posix.join(path, name)))?.[1] ?? '',
  );
  const detectedDialect =
    choice.forced ??
    detectDialectFromName(configuredDialects.join(' ')) ??
    detectDialectFromName(path) ??
    detectDialectFromSql(text);
  const hasBackticks = stripSqlComments(text).includes('`');
  const fallback = hasBackticks && choice.fallback !== 'sqlite' ? 'mysql' : choice.fallback;
  let replay = replayWithDialect(detectedDialect ?? fallback ?? 'postgres', scripts, choice);
  // SQL with no detected dialect is parsed in the dialect that accepts most of it. SQLite would accept anything.
  for (const dialect of detectedDialect ? [] : (['postgres', 'mysql'] as const)) {
    const other =
      replay.gaps.length > 0 && dialect !== replay.dialect ? replayWithDialect(dialect, scripts, choice) : replay;
    if (other.gaps.length < replay.gaps.length) replay = other;
  }
  for (const { file, line, reason } of replay.gaps) sources.addGap(file, line, reason);
  const { catalog } = replay;
  if (catalog.tables.size === 0 && catalog.enums.size === 0) return [];
  const isDump =
    !/(?:structure|schema)\.sql$/.test(path) &&
    (detectDialectFromBanner(text) !== null || /dump|backup|live/i.test(posix.basename(path)));
  return [
    {
      format,
      path,
      isDump: isDump && format === 'sql',
      files: scripts.map(({ file }) => file),
      catalog,
      isDialectAssumed: detectedDialect === null,
    },
  ];
}

function replayWithDialect(dialect: Dialect, scripts: SqlScript[], { mariadb }: DialectChoice): SqlReplay {
  const replay = new SqlReplay(dialect);
  for (const { file, fragments } of scripts) {
    for (const fragment of fragments)
      runSqlScript(replay, file, mariadb ? fragment.text.replace(MYSQL_ONLY, '/* ') : fragment.text, fragment.line);
    endSession(replay);
  }
  return replay;
}
