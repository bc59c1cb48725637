// Rewrites the generated sections of docs/gcp-kinds.md. Usage: node scripts/gcp/write-type-tables.ts
import { readFileSync, writeFileSync } from 'node:fs';
import { resolvePackagePath } from '../../src/model/package.ts';
import { insertGeneratedTables } from './kind-tables.ts';

const page = resolvePackagePath('docs/gcp-kinds.md');
writeFileSync(page, insertGeneratedTables(readFileSync(page, 'utf8')));
