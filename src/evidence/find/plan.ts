import type { ApiSource } from '../../model/evidence-api.ts';
import type { SchemaFormat, SchemaSource } from '../../model/evidence-schema.ts';
import { formatTruncatedList } from '../../text/format.ts';
import { formatCitation } from '../descriptions.ts';
import { capitalizeName, normalizeIdentifier, singularizeWord } from '../inflection.ts';
import type { EvidenceMatch } from './entries.ts';

/** How to add the missing definition by this repository's conventions. The plan is text and is never executed. */
export interface ExtensionPlan {
  /** The file or directory that would define it. */
  source: string;
  steps: string[];
}

interface MissingName {
  name: string;
  leaf: string;
  isRoute: boolean;
  /** The parent of the missing definition. */
  owners: EvidenceMatch[];
  schemas: SchemaSource[];
  apis: ApiSource[];
  files: string[];
}

const TEST_DATA_PATH = /factor(?:y|ies)|seed|fixture/i;

/** How each tool turns a changed model into a migration. */
const GENERATORS: Partial<Record<SchemaFormat, string>> = {
  prisma: 'npx prisma migrate dev --create-only',
  drizzle: 'npx drizzle-kit generate',
  typeorm: 'npx typeorm migration:generate',
  django: 'python manage.py makemigrations',
  sqlalchemy: 'alembic revision --autogenerate',
};

export function planExtension(missingName: MissingName): ExtensionPlan {
  const { name, leaf, isRoute, owners, schemas, apis, files } = missingName;
  const tables = owners.filter(({ kind }) => kind === 'table');
  const [owner] = owners;
  const confirmStep = `Confirm it with: stocktake evidence find ${JSON.stringify(name)}`;
  if (isRoute) {
    const spec = apis.find(({ format }) => !format.startsWith('graphql'))?.path;
    const describeStep = spec
      ? `Describe ${name} in ${spec}, with its parameters and responses`
      : `Describe ${name} in an OpenAPI file; the repository has none`;
    return {
      source: spec ?? '.',
      steps: [describeStep, 'Add its handler beside the other routes, and a request test', confirmStep],
    };
  }
  if (owner?.kind === 'package')
    return {
      source: owner.source,
      steps: [
        `Use something that ${owner.name} ${owner.detail} has, or upgrade it; do not edit the installed copy`,
        confirmStep,
      ],
    };
  if (owner && tables.length === 0) {
    const steps = owners.map(
      (match) => `Add ${leaf} to the ${match.kind} ${match.name} at ${formatCitation(match.at)}`,
    );
    const isStored = owners.some(({ kind }) => kind === 'enum' || kind === 'column');
    return {
      source: owner.source,
      steps: [
        ...steps,
        isStored ? 'Add a migration that allows the value' : 'Set it wherever that is built, and in its tests',
        confirmStep,
      ],
    };
  }

  const table = tables[0]?.name ?? name.split('.')[0] ?? name;
  const parentSchemas =
    tables.length > 0 ? schemas.filter(({ path }) => tables.some(({ source }) => source === path)) : schemas;
  if (parentSchemas.length === 0)
    return {
      source: '.',
      steps: [
        `The repository defines no schema. Decide where ${name} belongs before anything is built on it`,
        confirmStep,
      ],
    };
  const hasGenerator = parentSchemas.some(({ format }) => GENERATORS[format]);
  const steps = parentSchemas.flatMap((source) => {
    const tableMatch = tables.find((match) => match.source === source.path);
    const target = tableMatch
      ? `${leaf} to ${tableMatch.name} at ${formatCitation(tableMatch.at)}`
      : `${table} to ${source.path}`;
    const generator = GENERATORS[source.format];
    if (generator) return [`Add ${target}`, `Generate the migration with \`${generator}\`, and read it before it runs`];
    if (source.format === 'rails') {
      const toPascalCase = (text: string): string => text.split('_').map(capitalizeName).join('');
      return [
        `Write the migration with \`bin/rails generate migration ${tableMatch ? `Add${toPascalCase(leaf)}To${toPascalCase(table)} ${leaf}:TYPE` : `Create${toPascalCase(table)}`}\`; Rails rewrites schema.rb itself`,
      ];
    }
    if (source.format !== 'sql_migrations') return [`Add ${target}`];
    const sql = tableMatch ? `ALTER TABLE ${tableMatch.name} ADD COLUMN ${leaf} TYPE` : `CREATE TABLE ${table} (...)`;
    return hasGenerator ? [] : [`Add a migration after ${source.files.at(-1)}: ${sql}; leave applied ones as they are`];
  });
  if (tables.length > 0) steps.push('Decide what existing rows get: null, a default or a backfill');
  const testDataFiles = files.filter(
    (path) => TEST_DATA_PATH.test(path) && /\.(?:[jt]s|py|rb|php|sql|ya?ml|json)$/.test(path),
  );
  const tableDataFiles = testDataFiles.filter((path) =>
    normalizeIdentifier(path).includes(singularizeWord(normalizeIdentifier(table))),
  );
  steps.push(
    testDataFiles.length > 0
      ? `Extend the factories and seed data: ${formatTruncatedList(tableDataFiles.length > 0 ? tableDataFiles : testDataFiles)}`
      : 'Add test data that has it',
  );
  return {
    source: parentSchemas[0]?.path ?? '.',
    steps: [...steps, `${confirmStep}, and against a new dump with schema --live`],
  };
}
