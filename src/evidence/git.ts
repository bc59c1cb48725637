import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { StocktakeError } from '../model/diagnostic.ts';
import type { GitRunner, GitState } from '../model/evidence.ts';
import { MEGABYTE, readText } from '../text/read.ts';

/** `REBASE_HEAD` is not a marker: git leaves it behind after a finished rebase. */
const OPERATION_MARKERS = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'rebase-merge', 'rebase-apply'];

export const GIT_BUSY_EXIT_CODE = 3;

/** The root of the repository that contains `directory`, or `directory` itself outside git. */
export function findRepositoryRoot(directory: string): string {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new StocktakeError(`${directory} is not a directory.`, 2);
  const start = realpathSync(directory);
  for (let current = start; ; current = dirname(current)) {
    if (existsSync(join(current, '.git'))) return current;
    if (dirname(current) === current) return start;
  }
}

/** The markers are found without git, so the guard works when git is absent or distrusts the directory's owner. */
export function readGitState(root: string, git: GitRunner): GitState {
  const dotGitPath = join(root, '.git');
  const stats = statSync(dotGitPath, { throwIfNoEntry: false });
  if (!stats) return { head: 'unknown', in_progress: [] };
  // In a worktree or a submodule, `.git` is a file that contains the path of the git directory.
  const gitdirTarget = stats.isFile()
    ? /^gitdir: *(.+)$/m.exec(readText(dotGitPath, MEGABYTE))?.[1]?.trim()
    : undefined;
  const gitDirectory = gitdirTarget ? resolve(root, gitdirTarget) : dotGitPath;
  return {
    head: git(root, ['rev-parse', '--short', 'HEAD'])?.trim() || 'unknown',
    in_progress: OPERATION_MARKERS.filter((marker) => existsSync(join(gitDirectory, marker))),
  };
}

export function describeGitState({ in_progress }: GitState): string {
  return in_progress.length === 0 ? 'clean' : `git-op-in-progress: ${in_progress.join(', ')}`;
}

export class GitBusy extends StocktakeError {
  override name = 'GitBusy';
  readonly state: GitState;

  constructor(state: GitState) {
    super(
      `${describeGitState(state)}\nThe files are half of one commit and half of another. Finish or abort it first.`,
      GIT_BUSY_EXIT_CODE,
    );
    this.state = state;
  }
}
