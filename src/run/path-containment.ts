import { existsSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isInside } from '../text/paths.ts';
import { UnreadableFile } from '../text/read.ts';

/**
 * The path of `name` in a directory of a run, or in the run itself when `directory` is empty. A run may come from someone
 * else, so this throws `UnreadableFile` when the name, a link, or the directory itself leads anywhere else.
 */
export function resolveRunPath(run: string, directory: string, name: string): string {
  const path = resolve(run, directory, name);
  const directoryLabel = directory === '' ? 'the run' : 'the capture directory';
  if (!isInside(resolve(run, directory), path)) throw new UnreadableFile(path, `lies outside ${directoryLabel}`);
  if (!existsSync(path)) return path;
  if (!isInside(join(realpathSync.native(run), directory), realpathSync.native(path))) {
    throw new UnreadableFile(path, `is a link that leads out of ${directoryLabel}`);
  }
  // An archive can hold a FIFO, and reading one blocks indefinitely.
  const stats = statSync(path);
  if (!stats.isFile() && !stats.isDirectory()) throw new UnreadableFile(path, 'is not an ordinary file');
  return path;
}
