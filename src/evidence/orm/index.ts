import { combinePatterns } from '../../workspace/patterns.ts';
import { buildDeclarationScope } from '../outline/bases.ts';
import { findCodeMatching, readOutlines, SCRIPT_FILE } from '../outline/read.ts';
import type { ParsedSchema } from '../schema/catalog.ts';
import type { EvidenceSources } from '../sources.ts';
import type { DialectChoice } from '../sql/migrations.ts';
import { readDjango } from './django.ts';
import { readDrizzle } from './drizzle.ts';
import { readFirestore } from './firestore.ts';
import { readMongoose } from './mongoose.ts';
import { readPrisma } from './prisma.ts';
import { readRails } from './rails.ts';
import type { OrmModelFiles } from './reader.ts';
import { readSqlAlchemy } from './sqlalchemy.ts';
import { readTypeOrm } from './typeorm.ts';
import { readTypeOrmMigrations } from './typeorm-migrations.ts';

const PYTHON_MODELS = /^(?!(?:.*\/)?(?:migrations|alembic)\/).*\.py$/;

/** A record that is spread, or an enum, which may come from a file that does not use the ORM. */
const EXTERNAL_REFERENCE = /(?:\.\.\.|\benum: *)([A-Za-z_]\w*)/g;

/** For each ORM: a file name pattern, a content pattern, and its parser. */
const ORMS: [RegExp, RegExp, (files: OrmModelFiles) => ParsedSchema[]][] = [
  [SCRIPT_FILE, /drizzle-orm\/\w+-core|\b(?:pg|mysql|sqlite)Table\(/, readDrizzle],
  [SCRIPT_FILE, /['"]typeorm['"]/, readTypeOrm],
  [SCRIPT_FILE, /['"](?:@nestjs\/)?mongoose['"]/, readMongoose],
  [/\.rb$/, /ActiveRecord::(?:Schema|Migration)\b/, readRails],
  [
    PYTHON_MODELS,
    /^\s{0,8}from django\.(?:contrib\.gis\.)?db(?: import .*\bmodels\b|\.models import .*\bModel\b)|\bAbstract(?:Base)?User\b/m,
    readDjango,
  ],
  [PYTHON_MODELS, /__tablename__|\b(?:Column|mapped_column|Mapped)[([]|\btable\s?=\s?True/, readSqlAlchemy],
];

const UNSUPPORTED_ORMS: [RegExp, string][] = [
  [/\bknex\.schema\b|\.schema\s*\.createTable\(/, 'Knex and Kysely migrations are not read'],
  [/\bqueryInterface\.|\bsequelize\.define\(|sequelize-typescript/, 'Sequelize models are not read'],
  [/['"]@mikro-orm\/(?:core|migrations)['"]/, 'MikroORM models are not read'],
  [/\bnew EntitySchema\b/, "TypeORM's EntitySchema is not read"],
  [/`gorm:"|"entgo\.io\/ent"/, 'GORM and Ent models are not read'],
  [
    /^import (?:jakarta|javax)\.persistence\./m,
    'JPA entities are not read as tables; `evidence model` lists their fields',
  ],
  [/^from (?:peewee|tortoise|mongoengine)\b/m, 'Peewee, Tortoise and MongoEngine models are not read'],
];

const SQL_IN_CODE =
  /["'`]\s{0,80}(?:CREATE TABLE|ALTER TABLE|create table|alter table) \S+ +(?:\(|[A-Z]{2,} |add |drop )/;
/** Migrations that are generated from models, and are redundant when those models are parsed. */
const GENERATED_MIGRATIONS: [ParsedSchema['format'], RegExp][] = [
  ['sqlalchemy', /^from alembic import op\b/m],
  ['django', /^class Migration\(migrations\.Migration\)/m],
];

/** Every schema that is written as models, or as SQL inside code. */
export async function readOrmSchemas(sources: EvidenceSources, choice: DialectChoice): Promise<ParsedSchema[]> {
  const patterns = [
    ...ORMS.map(([, pattern]) => pattern),
    ...UNSUPPORTED_ORMS.map(([pattern]) => pattern),
    ...GENERATED_MIGRATIONS.map(([, pattern]) => pattern),
    SQL_IN_CODE,
  ];
  const files = findCodeMatching(sources, combinePatterns(patterns, 'm'));

  const parsedSchemas = [...readPrisma(sources), ...readFirestore(sources)];
  for (const [filePattern, pattern, readModels] of ORMS) {
    const ormFiles = files.filter(({ file, text }) => filePattern.test(file) && pattern.test(text));
    if (ormFiles.length === 0) continue;
    const outlines = await readOutlines(sources, ormFiles);
    const scope = await buildDeclarationScope(
      sources,
      filePattern,
      outlines,
      ormFiles.flatMap(({ text }) =>
        [...text.matchAll(EXTERNAL_REFERENCE)].map(([, referencedName = '']) => referencedName),
      ),
    );
    parsedSchemas.push(...readModels({ sources, outlines, scope, dialect: choice.forced ?? choice.fallback }));
    if (readModels === readTypeOrm) parsedSchemas.push(...readTypeOrmMigrations(sources, outlines, choice));
  }
  const parsedFiles = new Set(parsedSchemas.flatMap((parsedSchema) => parsedSchema.files));
  const findUnparsedFiles = (pattern: RegExp): string[] =>
    files.filter(({ file, text }) => !parsedFiles.has(file) && pattern.test(text)).map(({ file }) => file);
  for (const [pattern, reason] of UNSUPPORTED_ORMS) sources.addGapForFiles(findUnparsedFiles(pattern), reason);
  sources.addGapForFiles(findUnparsedFiles(SQL_IN_CODE), 'SQL that changes tables from inside code is not read');
  for (const [format, pattern] of GENERATED_MIGRATIONS) {
    if (!parsedSchemas.some((parsedSchema) => parsedSchema.format === format))
      sources.addGapForFiles(
        findUnparsedFiles(pattern),
        'These migrations are not read, and their models were not found',
      );
  }
  return parsedSchemas;
}
