import { realpathSync } from 'node:fs';
import { type Clock, systemClock } from '../model/clock.ts';
import type { GitRunner } from '../model/evidence.ts';
import { findRepositoryRoot, GitBusy, readGitState } from './git.ts';

export interface RepositoryOptions {
  /** Any directory of the repository. Paths in options are relative to it. Default: the current directory. */
  directory?: string;
  /** Without it, HEAD is `unknown`. */
  git?: GitRunner;
  clock?: Clock;
}

export interface Repository {
  root: string;
  directory: string;
  head: string;
  git: GitRunner;
  clock: Clock;
}

/** Every command calls this first, so none reads a work tree during a merge, rebase or cherry-pick. */
export function openRepository({
  directory = '.',
  git = () => null,
  clock = systemClock(),
}: RepositoryOptions = {}): Repository {
  const root = findRepositoryRoot(directory);
  const state = readGitState(root, git);
  if (state.in_progress.length > 0) throw new GitBusy(state);
  return { root, directory: realpathSync(directory), head: state.head, git, clock };
}
