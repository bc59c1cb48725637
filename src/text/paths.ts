import { lstatSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { getErrorCode } from '../model/diagnostic.ts';

export function toPosix(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

/** Whether `path` is `directory` or lies under it. Links are not resolved. */
export function isInside(directory: string, path: string): boolean {
  const relativePath = relative(directory, path);
  return relativePath !== '..' && !relativePath.startsWith(`..${sep}`) && !isAbsolute(relativePath);
}

/** True for a broken link too. */
export function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch (error) {
    if (getErrorCode(error) === null) throw error;
    return false;
  }
}

/** A path as artifacts and messages give it: POSIX, and relative to the workspace when it lies inside. */
export function toDisplayPath(workspace: string, path: string): string {
  return toPosix(isInside(workspace, path) ? relative(workspace, path) || '.' : path);
}
