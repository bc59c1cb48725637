import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { getErrorCode, StocktakeError } from '../model/diagnostic.ts';
import { compareText } from '../model/values.ts';
import { createDirectory, runWrite, writeAtomic } from '../run/files.ts';
import { isInside, isLink } from '../text/paths.ts';
import { MEGABYTE, readText } from '../text/read.ts';

const MAX_PAGE_BYTES = 20 * MEGABYTE;
const LOCK_TIMEOUT_MS = 10_000;

/**
 * The absolute form of a path that stocktake writes. The repository is untrusted, so a symlink must not resolve outside
 * it.
 */
export function resolveManagedPath(root: string, path: string): string {
  const absolute = join(root, path);
  let existingPath = absolute;
  while (!existsSync(existingPath) && existingPath !== root) {
    // Appending through a dangling symlink would create its target, which may be anywhere.
    if (isLink(existingPath))
      throw new StocktakeError(`${path} lies behind a broken link, so it is neither read nor written.`);
    existingPath = dirname(existingPath);
  }
  if (existsSync(root) && !isInside(realpathSync(root), realpathSync(existingPath))) {
    throw new StocktakeError(`${path} leads out of ${root} by a link, so it is neither read nor written.`);
  }
  return absolute;
}

export function readManagedFile(root: string, path: string): string | null {
  const absolute = resolveManagedPath(root, path);
  return existsSync(absolute) ? readText(absolute, MAX_PAGE_BYTES).replace(/\r\n?/g, '\n') : null;
}

export function writeManagedFile(root: string, path: string, content: string): void {
  writeAtomic(resolveManagedPath(root, path), content);
}

export function listManagedFiles(root: string, directory: string, pattern: RegExp): string[] {
  const absolute = resolveManagedPath(root, directory);
  const names = statSync(absolute, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(absolute) : [];
  return names
    .filter((name) => pattern.test(name))
    .sort(compareText)
    .map((name) => `${directory}/${name}`);
}

/** Creates a directory that ignores itself, so that the project's `.gitignore` needs no change. */
export function createIgnoredDirectory(root: string, directory: string): void {
  const path = `${directory}/.gitignore`;
  const rules = readManagedFile(root, path) ?? '';
  if (!/^\*$/m.test(rules)) writeManagedFile(root, path, `${rules.replace(/[^\n]$/, '$&\n')}*\n`);
}

/**
 * Commands often run concurrently, and each rewrites an entire file. The stale lock of a killed process is taken over.
 */
export function runWithDirectoryLock<Result>(root: string, directory: string, callback: () => Result): Result {
  // Only the directory is resolved: another process can remove the lock between two system calls on it.
  const lockPath = join(resolveManagedPath(root, directory), '.lock');
  createDirectory(dirname(lockPath));
  while (!runWrite(lockPath, () => tryAcquireLock(lockPath))) {
    const ageMs = Date.now() - (lstatSync(lockPath, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (Math.abs(ageMs) > LOCK_TIMEOUT_MS) rmSync(lockPath, { recursive: true, force: true });
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }
  try {
    return callback();
  } finally {
    rmSync(lockPath, { recursive: true, force: true });
  }
}

function tryAcquireLock(lockPath: string): boolean {
  try {
    mkdirSync(lockPath);
    return true;
  } catch (error) {
    if (getErrorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

/** Converts any text to a safe file name. */
export function toFileSlug(text: string): string {
  const name = text
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 80)
    .replace(/^-|-$/g, '');
  // Windows reserves some names regardless of extension. The other names here are files that are not cards.
  return /^(?:|con|prn|aux|nul|(?:com|lpt)\d|readme|index)$/.test(name) ? `source-${name}`.replace(/-$/, '') : name;
}
