import { createRequire } from 'node:module';
import type { Ignore, Options } from 'ignore';

const requireModule = createRequire(import.meta.url);

/** Rules as in `.gitignore`. The library is loaded here, because a workspace without such rules has no need of it. */
export function createIgnoreRules(patterns: string | string[] | Ignore): Ignore {
  const createMatcher = requireModule('ignore') as (options: Options) => Ignore;
  return createMatcher({ ignorecase: false, allowRelativePaths: true }).add(patterns);
}
