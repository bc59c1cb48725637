import { posix } from 'node:path';
import { compareText } from '../../model/values.ts';
import { formatCount } from '../../text/format.ts';
import { type DeclarationOutline, getCalleeName, getOptionValue } from '../outline/model.ts';
import { type ParsedSchema, SchemaCatalog } from '../schema/catalog.ts';
import { applyRailsSteps } from './rails-steps.ts';
import type { OrmModelFiles } from './reader.ts';

/**
 * Rails stores the result of its migrations in `schema.rb`. The migrations are replayed only when that file is missing.
 */
export function readRails({ sources, outlines }: OrmModelFiles): ParsedSchema[] {
  const parsedSchemas: ParsedSchema[] = [];
  const versions = new Map<string, string>();
  for (const { file, calls } of outlines) {
    const defineCall = calls.find((call) => call.text.includes('Schema') && getCalleeName(call) === 'define');
    if (!defineCall) continue;
    const catalog = new SchemaCatalog(null);
    applyRailsSteps({ sources, catalog, file }, defineCall.block);
    parsedSchemas.push({ format: 'rails', path: file, files: [file], catalog });
    if (posix.basename(file) === 'schema.rb')
      versions.set(posix.dirname(file), getOptionValue(defineCall, 'version')?.text ?? '0');
  }

  const getMigrationVersion = ({ file }: DeclarationOutline): string =>
    /^\d+/.exec(posix.basename(file))?.[0].padStart(20, '0') ?? '';
  for (const [directory, migrations] of Map.groupBy(outlines.filter(getMigrationVersion), ({ file }) =>
    posix.dirname(file),
  )) {
    migrations.sort((a, b) => compareText(getMigrationVersion(a), getMigrationVersion(b)));
    const version = versions.get(posix.dirname(directory));
    if (version !== undefined) {
      const pendingMigrations = migrations
        .filter((migration) => getMigrationVersion(migration) > version.padStart(20, '0'))
        .map(({ file }) => file);
      sources.addGapForFiles(
        pendingMigrations,
        `schema.rb lacks ${formatCount(pendingMigrations.length, 'newer migration')}`,
      );
    } else if (!sources.allFiles.includes(posix.join(directory, '../structure.sql'))) {
      const catalog = new SchemaCatalog(null);
      for (const { file, definitions } of migrations) {
        applyRailsSteps(
          { sources, catalog, file },
          definitions.flatMap(({ methods }) => methods.flatMap(({ calls }) => calls)),
        );
      }
      if (catalog.tables.size > 0)
        parsedSchemas.push({ format: 'rails', path: directory, files: migrations.map(({ file }) => file), catalog });
    }
  }
  return parsedSchemas;
}
