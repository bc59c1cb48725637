import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { resolvePackagePath } from '../src/model/package.ts';
import { buildJsonSchemas } from '../src/model/schemas.ts';

rmSync(resolvePackagePath('schemas'), { recursive: true, force: true });
mkdirSync(resolvePackagePath('schemas'));
for (const [file, schema] of Object.entries(buildJsonSchemas())) {
  writeFileSync(resolvePackagePath(`schemas/${file}`), `${JSON.stringify(schema, null, 2)}\n`);
}
