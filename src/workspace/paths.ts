/**
 * Paths here are POSIX and relative to the workspace. A directory ends in a slash, and the root is the empty string.
 */

export function getParentDirectory(path: string): string {
  return path.slice(0, path.lastIndexOf('/', path.length - 2) + 1);
}

export function getPathBaseName(path: string): string {
  return path.slice(getParentDirectory(path).length, path.endsWith('/') ? -1 : undefined);
}

export function getFileStem(path: string): string {
  return getPathBaseName(path).replace(/(?<=.)\.\w+$/, '');
}

export function getFileExtension(path: string): string {
  const dotIndex = path.lastIndexOf('.');
  return dotIndex > path.lastIndexOf('/') ? path.slice(dotIndex + 1).toLowerCase() : '';
}

export function getPathDepth(path: string): number {
  return path.split('/').length - 1;
}

/** The ancestor directories of a path, innermost first, ending with the root. */
export function listAncestorDirectories(path: string): string[] {
  const directories = [getParentDirectory(path)];
  for (let last = directories[0]; last; last = directories.at(-1)) directories.push(getParentDirectory(last));
  return directories;
}
