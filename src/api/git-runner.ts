import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Environment } from '../collect/collector.ts';
import type { GitRunner } from '../model/evidence.ts';

/** Git is taken from PATH by its full name, since Windows would run a `git.exe` that lies in the audited repository. */
export function createGitRunner(env: Environment): GitRunner {
  const directories = (env.PATH ?? env.Path ?? '').split(delimiter).filter((directory) => isAbsolute(directory));
  const program = directories
    .flatMap((directory) => [join(directory, 'git'), join(directory, 'git.exe')])
    .find((path) => existsSync(path));
  return (directory, args) => {
    if (!program) return null;
    // A partial clone would otherwise fetch a commit that it lacks.
    const restrictedEnv = {
      ...env,
      GIT_DIR: undefined,
      GIT_WORK_TREE: undefined,
      GIT_NO_LAZY_FETCH: '1',
      GIT_ALLOW_PROTOCOL: 'none',
    };
    const { status, stdout } = spawnSync(program, args, {
      cwd: directory,
      env: restrictedEnv,
      encoding: 'utf8',
      timeout: 30_000,
      windowsHide: true,
    });
    return status === 0 ? stdout : null;
  };
}
