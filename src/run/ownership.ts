import { existsSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ARTIFACTS } from '../model/artifacts.ts';
import { UsageError } from '../model/diagnostic.ts';
import { formatTruncatedList } from '../text/format.ts';
import { isInside, isLink } from '../text/paths.ts';
import { TEMPORARY_FILE, writeAtomic } from './files.ts';
import { LOCK_FILE } from './lock.ts';
import { CAPTURE_DIRECTORIES, MANIFEST_FILE } from './manifest.ts';
import { INPUTS_FILE, STATUS_FILE } from './status.ts';

export const RUNS_DIRECTORY = '.migration';
const GITIGNORE = '.gitignore';
const GITIGNORE_HEADER = '# Auto-generated migration state (temporary, do not commit)\n';

const ARTIFACT_FILES: string[] = Object.values(ARTIFACTS).map(({ file }) => file);
const RUN_FILES = [STATUS_FILE, INPUTS_FILE, GITIGNORE, ...ARTIFACT_FILES];
/** What file managers, archivers, file systems and git users put in a directory that counts as empty. */
const SYSTEM_FILE = /^(?:\.DS_Store|Thumbs\.db|desktop\.ini|__MACOSX|lost\+found|\.gitkeep|\.keep)$/;

function isRunTemporaryFile(name: string): boolean {
  return TEMPORARY_FILE.test(name) && RUN_FILES.includes(name.replace(TEMPORARY_FILE, ''));
}

/**
 * Refuses a `--run` directory that stocktake has not written to before and that holds other files. A received capture
 * may have any file beside it, such as its archive, but for one that an artifact would overwrite.
 */
export function rejectUnrelatedFiles(directory: string, names: string[]): void {
  if (names.includes(STATUS_FILE) || names.includes(INPUTS_FILE)) return;
  const hasCapture = CAPTURE_DIRECTORIES.some((name) => existsSync(join(directory, name, MANIFEST_FILE)));
  const unrelatedFiles = names.filter((name) =>
    hasCapture
      ? ARTIFACT_FILES.includes(name)
      : !(SYSTEM_FILE.test(name) || LOCK_FILE.test(name) || isRunTemporaryFile(name)),
  );
  if (unrelatedFiles.length === 0) return;
  const remediation = hasCapture ? 'Move the capture to a directory of its own.' : 'Give a new or empty directory.';
  throw new UsageError(
    `--run ${directory} holds files that are no part of a run: ${formatTruncatedList(unrelatedFiles)}. ${remediation}`,
  );
}

/** A workspace may come from someone else, and a link there would direct reads, writes and deletions elsewhere. */
export function rejectSymlinkedRuns(workspace: string): void {
  const runsDirectory = join(workspace, RUNS_DIRECTORY);
  if (isLink(runsDirectory))
    throw new UsageError(`${runsDirectory} is a link, and is not followed. Remove it, or give --run PATH.`);
}

/** Removes what a killed write of the run's own files left. The caller holds the run's lock. */
export function removeTemporaryFiles(run: string): void {
  for (const name of readdirSync(run)) if (isRunTemporaryFile(name)) rmSync(join(run, name), { force: true });
}

/** Keeps a run out of git: through `.migration/.gitignore`, or through one of its own anywhere else in a repository. */
export function excludeFromGit(workspace: string, run: string): void {
  const runsDirectory = join(workspace, RUNS_DIRECTORY);
  if (isInside(runsDirectory, run) && !existsSync(join(runsDirectory, GITIGNORE))) {
    writeAtomic(join(runsDirectory, GITIGNORE), `${GITIGNORE_HEADER}*\n!.gitignore\n`);
  }
  if (!existsSync(join(run, GITIGNORE)) && isInRepository(run)) {
    writeAtomic(join(run, GITIGNORE), `${GITIGNORE_HEADER}*\n`);
  }
}

function isInRepository(path: string): boolean {
  return existsSync(join(path, '.git')) || (dirname(path) !== path && isInRepository(dirname(path)));
}

/** Whether a run holds nothing but the records that every run starts with. */
export function isEmptyRun(names: string[]): boolean {
  return names.every((name) => [STATUS_FILE, INPUTS_FILE, GITIGNORE].includes(name));
}
