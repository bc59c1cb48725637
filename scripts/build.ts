// Builds dist/: the type declarations with tsc, and the library and the command as ES modules with shared chunks.
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** Nearly every command loads these, and each is many files or largely unused. The others load from node_modules. */
const BUNDLED_PACKAGES = new Set(['commander', 'decimal.js', 'p-limit', 'zod']);

const root = join(import.meta.dirname, '..');
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const compiler = fileURLToPath(new URL('bin/tsc', import.meta.resolve('typescript/package.json')));

rmSync(join(root, 'dist'), { recursive: true, force: true });
const { status } = spawnSync(process.execPath, [compiler, '--emitDeclarationOnly'], { cwd: root, stdio: 'inherit' });
if (status !== 0) process.exit(status ?? 1);

await build({
  absWorkingDir: root,
  entryPoints: ['src/index.ts', 'src/cli/main.ts'],
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  external: Object.keys(dependencies).filter((name) => !BUNDLED_PACKAGES.has(name)),
  logLevel: 'warning',
});
