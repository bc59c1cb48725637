import { existsSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError } from '../model/diagnostic.ts';
import { runWrite, writeAtomic } from '../run/files.ts';
import { isInside, isLink } from '../text/paths.ts';

/** The system's own links to the open streams of this process. */
const STREAM_PATH = /^\/(?:dev\/(?:stdout|stderr|fd\/\d+)|proc\/self\/fd\/\d+)$/;

/** Writes a report to `outputPath`, which must be outside `run`: a run contains only JSON, and hand-off validation checks that. */
export function writeReport(outputPath: string, content: string | Uint8Array, run: string): void {
  if (outputPath === '') throw new UsageError('--out is empty. Give the name of a file.');
  const stats = runWrite(outputPath, () => statSync(outputPath, { throwIfNoEntry: false }));
  if (stats?.isDirectory() || /[/\\]$/.test(outputPath))
    throw new UsageError(`--out ${outputPath} is a directory. Give the name of a file.`);
  const link = findLink(resolve(outputPath));
  if (link !== null)
    throw new UsageError(`--out ${outputPath}: ${link} is a link, and is not followed. Give the real path.`);
  // A device or a pipe must be written to and not replaced.
  if (stats && (!stats.isFile() || STREAM_PATH.test(resolve(outputPath)))) {
    runWrite(outputPath, () => writeFileSync(outputPath, content, { flag: 'a' }));
    return;
  }
  const path = resolveRealPath(resolve(outputPath));
  if (isInside(realpathSync(run), path)) {
    throw new UsageError(
      `--out ${outputPath} is inside the run, which holds JSON artifacts only. Give a path outside ${run}.`,
    );
  }
  writeAtomic(path, content);
}

/** The link at `path`, or at one of its parents below the current directory, which a cloned repository can plant. */
function findLink(path: string): string | null {
  if (STREAM_PATH.test(path)) return null;
  if (isLink(path)) return path;
  const parent = dirname(path);
  return parent !== resolve() && isInside(resolve(), parent) ? findLink(parent) : null;
}

/** Follows the links in the part of the path that exists. */
function resolveRealPath(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(resolveRealPath(dirname(path)), basename(path));
}
