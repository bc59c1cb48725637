import { UsageError } from '../../model/diagnostic.ts';
import type { Dialect, SchemaEvidence } from '../../model/evidence-schema.ts';
import { compareText } from '../../model/values.ts';
import { readOrmSchemas } from '../orm/index.ts';
import { isCodeFile } from '../outline/read.ts';
import type { Repository } from '../repository.ts';
import { EvidenceSources } from '../sources.ts';
import { detectDialectFromBanner, detectDialectFromName } from '../sql/dialect.ts';
import { type DialectChoice, readSqlSchemas, SQL_FILE } from '../sql/migrations.ts';
import type { ParsedSchema } from './catalog.ts';
import { describeSchemaSource } from './describe.ts';
import { compareWithLive } from './drift.ts';
import { openDump, replayDump } from './dump.ts';

export interface SchemaOptions {
  /** Files or directories to read instead of searching. */
  from?: string[];
  /** A schema-only dump of the real database. */
  live?: string;
  /** The dialect of SQL whose dialect cannot be detected. */
  dialect?: Dialect;
}

const DEPENDENCY_MANIFEST =
  /^(?:package\.json|requirements\.txt|pyproject\.toml|Gemfile|go\.mod|Cargo\.toml|pom\.xml|build\.gradle)$/;
const UNSUPPORTED_FORMATS: [RegExp, string][] = [
  [/\.cql$/, 'Cassandra CQL is not read'],
  [/(?:^|\/)(?:db[./])?changelog[^/]*(?:\/.*)?\.(?:xml|ya?ml)$/, 'Liquibase change logs are not read'],
  [/(?:^|\/)database\/migrations\/.*\.php$/, 'Laravel migrations are not read'],
  [/(?:^|\/)priv\/repo\/migrations\/.*\.exs$/, 'Ecto migrations are not read'],
  [/(?:^|\/)Migrations\/.*\.cs$/, 'Entity Framework migrations are not read'],
  [/\.dbml$/, 'DBML is not read'],
];

/**
 * Reads every database description in the repository, without a cache, and compares one with the `live` dump if that is
 * set.
 */
export async function readSchema(repository: Repository, options: SchemaOptions = {}): Promise<SchemaEvidence> {
  const sources = new EvidenceSources(repository, options.from);
  const dump = options.live === undefined ? null : openDump(repository, options.live);
  const forced = options.dialect ?? null;
  const bannerDialect = dump && detectDialectFromBanner(dump.text);
  if (bannerDialect && forced && forced !== bannerDialect)
    throw new UsageError(`--dialect is ${forced}, but ${dump.path} is a ${bannerDialect} dump.`);
  // Postgres and MySQL dumps have a banner, so a dump with no detected dialect is SQLite's.
  const inferredDialect = dump && (bannerDialect ?? forced ?? dump.dialect ?? 'sqlite');
  const parsedSchemas = await findSchemas(
    sources,
    { forced, fallback: inferredDialect, mariadb: /MariaDB/.test(dump?.text.slice(0, 1000) ?? '') },
    dump?.path,
  );
  if (!dump || !inferredDialect)
    return { sources: parsedSchemas.map(describeSchemaSource), drift: null, gaps: sources.gaps };

  // SQLite stores any type name verbatim, so its dump can look like another dialect's.
  const sourceDialects = new Set(parsedSchemas.map(({ catalog }) => catalog.dialect ?? inferredDialect));
  const dialect =
    !bannerDialect &&
    !sourceDialects.has(inferredDialect) &&
    sourceDialects.has('sqlite') &&
    !/\bENGINE=/.test(dump.text)
      ? 'sqlite'
      : inferredDialect;
  const replay = replayDump(dump, dialect);
  for (const { file, line, reason } of replay.gaps) sources.addGap(file, line, reason);
  const drift = compareWithLive(
    parsedSchemas,
    { format: 'sql', path: dump.path, files: [dump.path], catalog: replay.catalog },
    dialect,
  );
  return { sources: parsedSchemas.map(describeSchemaSource), drift, gaps: sources.gaps };
}

export async function findSchemas(
  sources: EvidenceSources,
  dialectOptions: DialectChoice = { forced: null, fallback: null },
  dump?: string,
): Promise<ParsedSchema[]> {
  const manifestTexts = sources.allFiles
    .filter((path) => DEPENDENCY_MANIFEST.test(path))
    .map((path) => sources.tryReadText(path));
  const choice = {
    ...dialectOptions,
    fallback: dialectOptions.fallback ?? detectDialectFromName(manifestTexts.join('\n')),
  };
  const files = sources.files.filter((path) => path !== dump);
  sources.addExcludedFilesGap(/\.(?:sql|prisma)$/, 'schema file');
  const unsupportedFiles = Map.groupBy(
    files,
    (path) => UNSUPPORTED_FORMATS.find(([pattern]) => pattern.test(path))?.[1],
  );
  for (const [reason, paths] of unsupportedFiles) if (reason) sources.addGapForFiles(paths, reason);

  const parsedSchemas = [
    ...readSqlSchemas(
      sources,
      files.filter(
        (path) =>
          SQL_FILE.test(path) ||
          (sources.isExplicitFile(path) && !isCodeFile(path) && !/\.(?:prisma|rules|json|cql)$/i.test(path)),
      ),
      choice,
    ),
    ...(await readOrmSchemas(sources, choice)),
  ];
  const parsedFiles = new Set(parsedSchemas.flatMap((parsedSchema) => parsedSchema.files));
  for (const path of files)
    if (sources.isExplicitFile(path) && !parsedFiles.has(path)) sources.addGap(path, null, 'No schema was found in it');
  return parsedSchemas.sort((a, b) => compareText(a.path, b.path));
}
