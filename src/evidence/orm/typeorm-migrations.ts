import { posix } from 'node:path';
import { type DeclarationOutline, getStringLiteral } from '../outline/model.ts';
import type { ParsedSchema } from '../schema/catalog.ts';
import type { EvidenceSources } from '../sources.ts';
import { type DialectChoice, replayScripts, type SqlScript, sortMigrations } from '../sql/migrations.ts';

/** TypeORM's migrations are SQL in `queryRunner.query(...)`. */
export function readTypeOrmMigrations(
  sources: EvidenceSources,
  outlines: DeclarationOutline[],
  choice: DialectChoice,
): ParsedSchema[] {
  const unverifiedReasons = new Map<string, string>();
  const scripts = outlines.flatMap(({ file, definitions }): SqlScript[] => {
    const calls = definitions.flatMap(({ methods }) => methods.flatMap((method) => method.calls));
    const fragments = calls.flatMap(({ text: name, items: [sql], line }) => {
      const text = name.endsWith('.query') ? getStringLiteral(sql) : null;
      if (text !== null) return [{ text, line: sql?.line ?? line }];
      const mayChangeSchema = name.endsWith('.query')
        ? !/^\s*(?:insert|update|delete|select)\b/i.test(sql?.text ?? '')
        : /\.(?:create|add|drop|rename|change)(?:Table|Column|Ind|Foreign|Primary|Unique|Check|View)/.test(name);
      if (mayChangeSchema) {
        sources.addGap(file, line, 'This step of the migration is not plain SQL, and was not applied');
        unverifiedReasons.set(posix.dirname(file), `${file}:${line}: a step of the migration is not plain SQL`);
      }
      return [];
    });
    return fragments.length > 0 ? [{ file, fragments }] : [];
  });
  return [...Map.groupBy(scripts, ({ file }) => posix.dirname(file))].flatMap(([directory, members]) => {
    const parsedSchemas = replayScripts(sources, 'sql_migrations', directory, sortMigrations(sources, members), choice);
    for (const { catalog } of parsedSchemas) catalog.unverifiedReason ??= unverifiedReasons.get(directory) ?? null;
    return parsedSchemas;
  });
}
