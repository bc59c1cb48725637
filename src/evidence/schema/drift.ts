import { StocktakeError } from '../../model/diagnostic.ts';
import type { Dialect, SchemaDrift } from '../../model/evidence-schema.ts';
import { compareText } from '../../model/values.ts';
import { formatCount } from '../../text/format.ts';
import { type CatalogTable, type EnumType, type ParsedSchema, type SchemaCatalog, splitTableName } from './catalog.ts';
import {
  type CandidateDifference,
  compareTable,
  createSchemaDifference,
  type SchemaComparison,
} from './compare-table.ts';

/** The history tables of migration tools. */
const MIGRATION_HISTORY_TABLE =
  /^(?:_*(?:prisma|drizzle|sqlx|diesel_schema|schema|knex|gorp|kysely|mikro_orm|typeorm|django|yoyo|d1|seaql)_migrations?(?:_lock)?|migrations?|pgmigrations|flyway_schema_history|schema_(?:version|history|update_history)|goose_db_version|alembic_version|ar_internal_metadata|typeorm_metadata|databasechangelog(?:lock)?|sequelizemeta|atlas_schema_revisions|refinery_schema_history|migration_history|play_evolutions|__efmigrationshistory)$/i;

const NEVER_COMPARED = [
  'the queries and columns of views',
  'triggers, routines and sequences',
  'collations, comments, rights and storage options',
  'the names of keys, and the order of columns',
];
const NOT_IN_MODELS = ['defaults, checks and referential actions', 'partial and expression indexes', 'views and enums'];

/** Compares a dump with the one source that describes it best. */
export function compareWithLive(parsedSchemas: ParsedSchema[], dump: ParsedSchema, dialect: Dialect): SchemaDrift {
  const live = dump.catalog;
  const [source, ...others] = rankCandidates(parsedSchemas, live, dialect);
  if (!source) {
    const others = parsedSchemas
      .filter(({ catalog }) => catalog.dialect !== null)
      .map(({ path, catalog }) => `${path} (${catalog.dialect})`);
    const alternativesText =
      others.length > 0 ? ` Found: ${others.join(', ')}. If a dialect is wrong, give --dialect.` : '';
    throw new StocktakeError(
      `${dump.path} is a ${dialect} dump, and no ${dialect} schema was found to compare it with.${alternativesText}`,
    );
  }
  const intended = source.catalog;
  const isSql = source.format === 'sql' || source.format === 'sql_migrations';
  const detail = isSql ? 'sql' : source.format === 'prisma' || source.format === 'drizzle' ? 'typed' : 'outline';
  const comparison: SchemaComparison = { intended, live, dialect, detail };
  const ignored: SchemaDrift['ignored'] = [];
  const differenceCandidates: CandidateDifference[] = [];
  const liveTables = new Map([...live.tables.values()].map((table) => [live.foldCase(table.name), table]));
  const toComparisonSide = (table: CatalogTable | undefined) =>
    table && { displayValue: formatCount(table.columns.length, 'column'), at: table.at };
  // A platform or an installed app has tables of its own, under a schema or a prefix that the source does not use.
  const getNamespace = (name: string): string =>
    source.format === 'django' ? (name.split('_')[0] ?? '') : splitTableName(name).schema;
  const namespaces = new Set(['public', ...[...intended.tables.values()].map(({ name }) => getNamespace(name))]);
  const getExternalTableReason = ({ name }: CatalogTable): string | null =>
    intended.missingBaselineReason ??
    intended.unnamedTableReason ??
    (namespaces.has(getNamespace(name))
      ? null
      : `the source defines nothing under ${getNamespace(name)}, which may be another's`);
  let comparedCount = 0;

  const compareTablePair = (expected: CatalogTable | undefined, actual: CatalogTable | undefined): void => {
    const table = expected ?? actual;
    if (!table) return;
    const reason =
      getIgnoreReason(table, expected !== undefined, live) ??
      (!isSql && table.kind === 'view' ? 'models do not define views' : null);
    if (reason !== null) {
      ignored.push({ table: table.name, reason });
      return;
    }
    const areBothTables = expected?.kind === 'table' && actual?.kind === 'table';
    if (!areBothTables && expected?.kind === actual?.kind) return;
    if (areBothTables) comparedCount++;
    const kinds = [expected, actual].map((item) => item && { displayValue: item.kind, at: item.at });
    const object = table.kind === 'view' ? 'view' : 'table';
    const differences = areBothTables
      ? compareTable(comparison, expected, actual)
      : [
          expected && actual
            ? createSchemaDifference(object, table.name, table.name, kinds, 'kind')
            : createSchemaDifference(object, table.name, table.name, [
                toComparisonSide(expected),
                toComparisonSide(actual),
              ]),
        ];
    const externalReason = expected ? null : getExternalTableReason(table);
    const tableReason = table.kind === 'view' ? null : (expected?.unverifiedReason ?? actual?.unverifiedReason);
    const unverifiedReason = tableReason ?? externalReason ?? intended.unverifiedReason ?? live.unverifiedReason;
    for (const item of differences)
      differenceCandidates.push({ ...item, unverifiedReason: item.unverifiedReason ?? unverifiedReason });
  };
  for (const table of intended.tables.values()) {
    compareTablePair(table, liveTables.get(live.foldCase(table.name)));
    liveTables.delete(live.foldCase(table.name));
  }
  for (const table of liveTables.values()) compareTablePair(undefined, table);
  if (isSql) differenceCandidates.push(...compareEnums(intended, live));

  differenceCandidates.sort((a, b) => compareText(a.table ?? '', b.table ?? ''));
  return {
    dump: dump.path,
    dialect,
    source: { format: source.format, path: source.path },
    alternatives: others.map(({ path }) => path),
    tables_compared: comparedCount,
    differences: differenceCandidates.flatMap(({ unverifiedReason, ...rest }) =>
      unverifiedReason === null ? [rest] : [],
    ),
    unverified: differenceCandidates.flatMap(({ unverifiedReason, ...rest }) =>
      unverifiedReason === null ? [] : [{ ...rest, reason: unverifiedReason }],
    ),
    ignored: ignored.sort((a, b) => compareText(a.table, b.table)),
    not_compared: [
      ...NEVER_COMPARED,
      ...(isSql ? [] : NOT_IN_MODELS),
      ...(detail === 'outline' ? ['the widths of numbers and times'] : []),
    ],
  };
}

/**
 * Best first: the sources that share most of the dump's tables, then in the order migrations, SQL schema files, models,
 * other dumps.
 */
function rankCandidates(parsedSchemas: ParsedSchema[], live: SchemaCatalog, dialect: Dialect): ParsedSchema[] {
  const scoredSchemas = parsedSchemas
    .filter(
      ({ format, catalog }) =>
        (catalog.dialect ?? dialect) === dialect && format !== 'mongoose' && format !== 'firestore',
    )
    .map((parsedSchema) => ({
      parsedSchema,
      shared: [...parsedSchema.catalog.tables.values()].filter(({ name }) => live.getTable(name)).length,
    }));
  const maxSharedCount = Math.max(0, ...scoredSchemas.map(({ shared: sharedCount }) => sharedCount));
  const getRank = ({
    parsedSchema: { format, catalog, isDump },
    shared: sharedCount,
  }: (typeof scoredSchemas)[number]): number => {
    if (sharedCount < maxSharedCount * 0.7) return 4;
    if (isDump || catalog.missingBaselineReason) return 3;
    return format === 'sql_migrations' ? 0 : format === 'sql' ? 1 : 2;
  };
  return scoredSchemas
    .sort((a, b) => getRank(a) - getRank(b) || b.shared - a.shared)
    .map(({ parsedSchema }) => parsedSchema);
}

function getIgnoreReason(table: CatalogTable, declared: boolean, live: SchemaCatalog): string | null {
  if (table.role === 'partition') return 'a partition has the shape of its parent';
  if (table.role === 'unmanaged') return 'the models do not settle its shape';
  if (declared) return null;
  const { unqualifiedName } = splitTableName(table.name);
  if (MIGRATION_HISTORY_TABLE.test(unqualifiedName)) return "a migration tool's own records";
  if (live.dialect === 'sqlite' && /^sqlite_/i.test(unqualifiedName)) return "SQLite's own table";
  const owner = /^(.+)_(?:data|idx|content|docsize|config|segments|segdir|stat|node|parent|rowid)$/.exec(
    unqualifiedName,
  )?.[1];
  return owner && live.getTable(owner)?.role === 'virtual' ? `storage of the virtual table ${owner}` : null;
}

function compareEnums(intended: SchemaCatalog, live: SchemaCatalog): CandidateDifference[] {
  const toComparisonSide = (type: EnumType | undefined) =>
    type && { displayValue: type.values.join(', '), at: type.at };
  return [...new Set([...intended.enums.keys(), ...live.enums.keys()])].flatMap((name) => {
    const [expected, actual] = [toComparisonSide(intended.enums.get(name)), toComparisonSide(live.enums.get(name))];
    if (expected && expected.displayValue === actual?.displayValue) return [];
    return [
      {
        ...createSchemaDifference('enum', null, name, [expected, actual], expected && actual ? 'values' : null),
        unverifiedReason: intended.unverifiedReason ?? live.unverifiedReason,
      },
    ];
  });
}
