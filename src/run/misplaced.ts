import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { getErrorCode, UsageError } from '../model/diagnostic.ts';
import { asObject, compareText } from '../model/values.ts';
import { readJson } from '../text/json.ts';
import { UnreadableFile } from '../text/read.ts';
import { CAPTURE_DIRECTORIES, getCaptureDirectory, MANIFEST_FILE } from './manifest.ts';
import { STATUS_FILE } from './status.ts';

const ARCHIVE = /\.(?:zip|tar|tgz|gz|bz2|xz|zst|7z|rar)$/i;

/** An archive, and the tool that unpacks it, may each add a directory level. The limit bounds the search. */
const MAX_DEPTH = 3;
const MAX_DIRECTORIES = 1000;

export function isRun(path: string): boolean {
  const markerFiles = [STATUS_FILE, ...CAPTURE_DIRECTORIES.map((directory) => join(directory, MANIFEST_FILE))];
  return markerFiles.some((markerFile) => existsSync(join(path, markerFile)));
}

/** For a path that is not a run: the remediation when it is an archive, or holds a run or a capture at another level. */
export function rejectMisplacedCapture(inputPath: string): void {
  if (!existsSync(inputPath)) return;
  if (!statSync(inputPath).isDirectory()) {
    throw new UsageError(
      ARCHIVE.test(inputPath)
        ? `${inputPath} is an archive. Unpack it, and give the directory that holds live-capture.`
        : `${inputPath} is a file, and a run is a directory.`,
    );
  }
  const path = realpathSync(inputPath);
  if (CAPTURE_DIRECTORIES.some((directory) => directory === basename(path)) && existsSync(join(path, MANIFEST_FILE))) {
    throw new UsageError(`${inputPath} is a part of a run. Give the directory above it: --run ${dirname(path)}`);
  }
  const expectedName = getExpectedDirectoryName(inputPath);
  if (expectedName) {
    throw new UsageError(
      `${inputPath} holds the files of a capture. Put them in a directory named ${expectedName}, and give the directory above that.`,
    );
  }

  let level = [inputPath];
  for (let depth = 1; depth <= MAX_DEPTH; depth++) {
    level = level.flatMap(listSubdirectories).slice(-MAX_DIRECTORIES);
    const nestedRun = level.findLast(isRun);
    if (nestedRun !== undefined)
      throw new UsageError(`${inputPath} is not a run, but holds one. Give it as: --run ${nestedRun}`);
    for (const directory of level) {
      const name = getExpectedDirectoryName(directory);
      if (name)
        throw new UsageError(`${directory} is a capture. Rename it to ${name}, and give: --run ${dirname(directory)}`);
    }
  }
}

/** The name that a directory must have to be read, when its manifest is a capture's and not some other tool's. */
function getExpectedDirectoryName(directory: string): string | null {
  const manifest = join(directory, MANIFEST_FILE);
  if (!existsSync(manifest) || !statSync(manifest).isFile()) return null;
  try {
    const { captures } = asObject(readJson(manifest));
    if (!Array.isArray(captures)) return null;
    return getCaptureDirectory(asObject(captures[0]).provider === 'openai' ? 'openai' : 'gcp');
  } catch (error) {
    if (error instanceof UnreadableFile) return null;
    throw error;
  }
}

function listSubdirectories(directory: string): string[] {
  let entries: Dirent[];
  try {
    entries = readdirSync(directory, { withFileTypes: true });
  } catch (error) {
    if (getErrorCode(error) === null) throw error;
    return [];
  }
  return entries.flatMap((entry) => (entry.isDirectory() ? join(directory, entry.name) : [])).sort(compareText);
}
