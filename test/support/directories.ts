import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { afterAll } from 'vitest';

const createdDirectories: string[] = [];

afterAll(() => {
  for (const directory of createdDirectories.splice(0)) rmSync(directory, { recursive: true, force: true });
});

/** Writes files under `directory`. Anything but text or bytes is written as JSON. */
export function writeFiles(directory: string, files: Record<string, unknown>): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(path, isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A temporary directory holding `files`, removed when the test file ends. */
export function createTempDirectory(files: Record<string, unknown> = {}): string {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'stocktake-test-')));
  createdDirectories.push(directory);
  writeFiles(directory, files);
  return directory;
}

/** Every file under `directory`, by relative POSIX path. */
export function readTree(directory: string): Record<string, string> {
  const tree = {};
  for (const entry of readdirSync(directory, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) tree[relative(directory, path).replaceAll('\\', '/')] = readFileSync(path, 'utf8');
  }
  return tree;
}

export function readJsonAtPath(...path: string[]) {
  return JSON.parse(readFileSync(join(...path), 'utf8'));
}
