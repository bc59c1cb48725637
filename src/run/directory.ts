import { existsSync, mkdirSync, readdirSync, realpathSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { ARTIFACTS } from '../model/artifacts.ts';
import { DAY_MS } from '../model/clock.ts';
import { getErrorCode, StocktakeError, UsageError } from '../model/diagnostic.ts';
import type { PhaseStatus } from '../model/phase-status.ts';
import { SOURCES } from '../model/provider.ts';
import { compareText } from '../model/values.ts';
import { isInside, isLink } from '../text/paths.ts';
import { UnreadableFile } from '../text/read.ts';
import { recoverCaptures } from './capture-journal.ts';
import { createDirectory, runWrite, WriteError } from './files.ts';
import type { LockQueue } from './lock.ts';
import { lockDirectory } from './lock.ts';
import { CAPTURE_DIRECTORIES, getCaptureDirectory, getCaptureFilePrefix, MANIFEST_FILE } from './manifest.ts';
import { isRun, rejectMisplacedCapture } from './misplaced.ts';
import {
  excludeFromGit,
  isEmptyRun,
  RUNS_DIRECTORY,
  rejectSymlinkedRuns,
  rejectUnrelatedFiles,
  removeTemporaryFiles,
} from './ownership.ts';
import { resolveRunPath } from './path-containment.ts';
import { INPUTS_FILE, readInputs, readStatus, STATUS_FILE, updateInputs, updateStatus } from './status.ts';

export interface RunListing {
  name: string;
  path: string;
  /** Null when the status file is absent or unreadable. */
  status: PhaseStatus | null;
}

export interface RunSelection {
  /** The workspace, as `resolveWorkspace` gives it. */
  workspace: string;
  /** `--run`. */
  run?: string;
  /** Without `run`: the newest one, the newest one if under a day old, or a new one. */
  use: 'newest' | 'recent' | 'fresh';
  initiatedBy?: string;
  now: Date;
  /** Waits for another process that holds the run, where the default is to fail. */
  queue?: LockQueue;
}

/** Checks DIR and returns its real path. */
export function resolveWorkspace(directory: string = '.'): string {
  const stats = existsSync(directory) ? statSync(directory) : null;
  if (!stats) throw new UsageError(`The workspace ${directory} does not exist.`);
  if (!stats.isDirectory())
    throw new UsageError(`The workspace ${directory} is a file. Give the directory that holds it.`);
  if (isRun(directory)) {
    throw new UsageError(`${directory} is a run, not a workspace. Give it as: --run ${directory}`);
  }
  return realpathSync(directory);
}

export { isRun };

/** Newest first, by `last_updated`: the name has no year. */
export function listRuns(workspace: string): RunListing[] {
  rejectSymlinkedRuns(workspace);
  const directory = join(workspace, RUNS_DIRECTORY);
  if (!existsSync(directory) || !statSync(directory).isDirectory()) return [];
  return listDirectoryEntries(directory)
    .map((name) => ({ name, path: join(directory, name) }))
    .filter(({ path }) => !isLink(path) && isRun(path))
    .map((run) => ({ ...run, status: tryReadStatus(run.path) }))
    .sort(
      (a, b) => getUpdateTime(b) - getUpdateTime(a) || b.name.length - a.name.length || compareText(b.name, a.name),
    );
}

/** The run that a command reads without writing: `--run`, else the workspace's newest. */
export function findRun(directory: string | undefined, run?: string): string {
  rejectEmptyRunPath(run);
  if (run !== undefined) {
    if (isRun(run)) return assertSelfContained(realpathSync(run));
    // A directory without read permission looks empty, which is the likelier cause.
    if (existsSync(run) && statSync(run).isDirectory()) listDirectoryEntries(run);
    rejectMisplacedCapture(run);
    throw new UsageError(`${run} is not a run: it has no ${STATUS_FILE} and no captures.`);
  }
  const workspace = resolveWorkspace(directory);
  const [newest] = listRuns(workspace);
  if (!newest)
    throw new StocktakeError(
      `${workspace} has no run. Start one there with the discover or spend command, or give one with --run.`,
    );
  return assertSelfContained(newest.path);
}

/** An unset shell variable gives an empty path, which would resolve to the current directory. */
function rejectEmptyRunPath(run: string | undefined): void {
  if (run?.trim() === '') throw new UsageError('--run is empty. Give the path of a run directory.');
}

/** The files that are opened by fixed name. The files that a manifest lists are checked as they are read. */
const FIXED_RUN_PATHS = [
  STATUS_FILE,
  INPUTS_FILE,
  ...Object.values(ARTIFACTS).map(({ file }) => file),
  ...CAPTURE_DIRECTORIES.flatMap((directory) => [directory, join(directory, MANIFEST_FILE)]),
  ...SOURCES.map((source) => join(getCaptureDirectory(source), getCaptureFilePrefix(source))),
];

/** Returns a run's path, and refuses a run that would have files elsewhere read or written. */
function assertSelfContained(run: string): string {
  try {
    for (const name of FIXED_RUN_PATHS) resolveRunPath(run, '', name);
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    throw new StocktakeError(`${error.message}. Remove it, or put a copy of what it stands for in its place.`);
  }
  return run;
}

/** The existing run that the selection resolves to, or null when it resolves to a new one. */
export function findSelectedRun({ workspace, run, use, now }: RunSelection): string | null {
  rejectEmptyRunPath(run);
  if (run !== undefined) {
    if (isInside(join(workspace, RUNS_DIRECTORY), resolve(run))) rejectSymlinkedRuns(workspace);
    return isRun(run) ? assertSelfContained(realpathSync(run)) : null;
  }
  const [newest] = listRuns(workspace);
  if (!newest || use === 'fresh') return null;
  return use === 'recent' && now.getTime() - getUpdateTime(newest) > DAY_MS ? null : assertSelfContained(newest.path);
}

/** Opens or creates a run, and holds its lock while `callback` writes to it. */
export async function withRun<Result>(
  selection: RunSelection,
  callback: (run: string) => Promise<Result>,
): Promise<Result> {
  const directoryExisted = selection.run !== undefined && existsSync(selection.run);
  const { run, existing, lock } = await acquireRun(selection);
  using heldLock = lock;
  try {
    if (existing) checkRecords(run);
    removeTemporaryFiles(run);
    if (!readStatus(run) || selection.initiatedBy !== undefined) {
      updateStatus(
        run,
        selection.now,
        selection.initiatedBy === undefined ? {} : { initiated_by: selection.initiatedBy },
      );
    }
    if (!existsSync(join(run, INPUTS_FILE))) updateInputs(run);
    excludeFromGit(selection.workspace, run);
    recoverCaptures(run);
    return await callback(run);
  } catch (error) {
    heldLock[Symbol.dispose]();
    if (!existing) discardIfEmpty(run, directoryExisted);
    throw error;
  }
}

/** Chooses or creates a run, and locks it. */
async function acquireRun(selection: RunSelection): Promise<{ run: string; existing: boolean; lock: Disposable }> {
  for (;;) {
    const { run, existing } = await selectRun(selection);
    try {
      return { run, existing, lock: await lockDirectory(run, selection.queue) };
    } catch (error) {
      // The process that was waited for removes a new run that it left empty.
      if (existsSync(run)) throw error;
    }
  }
}

async function selectRun(selection: RunSelection): Promise<{ run: string; existing: boolean }> {
  const selectedRun = findSelectedRun(selection);
  if (selection.run !== undefined) {
    if (existsSync(selection.run)) validateRunDirectory(selection.workspace, selection.run, selectedRun !== null);
    createDirectory(resolve(selection.run));
    return { run: assertSelfContained(realpathSync(selection.run)), existing: selectedRun !== null };
  }
  if (selectedRun !== null) return { run: selectedRun, existing: true };
  try {
    return await createDatedRun(selection);
  } catch (error) {
    if (!(error instanceof WriteError)) throw error;
    throw new WriteError(`${error.message} With --run PATH outside the workspace, nothing is written inside it.`);
  }
}

/** Chooses again under a lock on `.migration`, so that commands which start together agree on one run. */
async function createDatedRun(selection: RunSelection): Promise<{ run: string; existing: boolean }> {
  const runsDirectory = join(selection.workspace, RUNS_DIRECTORY);
  createDirectory(runsDirectory);
  using _lock = await lockDirectory(runsDirectory, {});
  const selectedRun = findSelectedRun(selection);
  const run = selectedRun ?? createDatedDirectory(selection.workspace, selection.now);
  if (selectedRun === null) updateStatus(run, selection.now);
  return { run, existing: selectedRun !== null };
}

/** The files in a directory of a run, as POSIX paths from the run. A link counts as a file, and is never followed. */
export function listRunFiles(run: string, directory: string = ''): string[] {
  return readdirSync(join(run, directory), { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(directory, entry.name);
    return entry.isDirectory() ? listRunFiles(run, path) : [path];
  });
}

function checkRecords(run: string): void {
  try {
    readStatus(run);
    readInputs(run);
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    throw new StocktakeError(
      `${error.message}\nFix that file, or delete it to have it recreated, without what it recorded. The captures are kept.`,
    );
  }
}

/** A run that failed before it held anything would otherwise become the newest and hide the last good one. */
function discardIfEmpty(run: string, keepDirectory: boolean): void {
  const names = readdirSync(run);
  if (!isEmptyRun(names)) return;
  for (const name of names) rmSync(join(run, name));
  if (!keepDirectory) rmdirSync(run);
}

/** An unrelated directory as `--run` would report on no captures, or have its files overwritten. */
function validateRunDirectory(workspace: string, inputPath: string, containsRun: boolean): void {
  const path = realpathSync(inputPath);
  if (path === workspace) throw new UsageError('--run is the workspace itself. Give a directory of its own.');
  if (!containsRun) rejectMisplacedCapture(inputPath);
  rejectUnrelatedFiles(inputPath, listDirectoryEntries(path));
}

function createDatedDirectory(workspace: string, now: Date): string {
  const [, month, day, hour, minute] = now.toISOString().split(/[-T:]/);
  for (let attempt = 1; ; attempt++) {
    const path = join(
      workspace,
      RUNS_DIRECTORY,
      `${month}${day}-${hour}${minute}${attempt === 1 ? '' : `-${attempt}`}`,
    );
    if (runWrite(path, () => createDirectoryIfAbsent(path))) return path;
  }
}

function createDirectoryIfAbsent(path: string): boolean {
  try {
    mkdirSync(path, { mode: 0o700 });
    return true;
  } catch (error) {
    if (getErrorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

/** Runs are private, so one created under sudo or in a container is unreadable to the user afterwards. */
function listDirectoryEntries(directory: string): string[] {
  try {
    return readdirSync(directory);
  } catch (error) {
    const code = getErrorCode(error);
    if (code !== 'EACCES' && code !== 'EPERM') throw error;
    throw new StocktakeError(
      `Cannot read ${directory}: permission denied. Runs are readable by their owner alone; change the owner, or use another --run.`,
    );
  }
}

function tryReadStatus(run: string): PhaseStatus | null {
  try {
    resolveRunPath(run, '', STATUS_FILE);
    return readStatus(run);
  } catch (error) {
    if (error instanceof UnreadableFile) return null;
    throw error;
  }
}

function getUpdateTime({ path, status }: RunListing): number {
  return Date.parse(status?.last_updated ?? '') || statSync(path).mtimeMs;
}
