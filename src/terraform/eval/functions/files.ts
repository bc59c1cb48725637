import { posix } from 'node:path';
import { throwUnknownResult } from '../convert.ts';
import { createSet } from '../equality.ts';
import { throwEvaluationFailure } from '../limits.ts';
import type { HclValue } from '../value.ts';
import { DIGESTS, decodeUtf8 } from './encoding.ts';
import { type BuiltinTable, defineFixedFunction, type EvaluationRuntime, requireString } from './signature.ts';

const MAX_DIRECTORY_DEPTH = 64;

const GLOB_PARTS: Record<string, string> = {
  '**/': '(?:.*/)?',
  '**': '.*',
  '*': '[^/]*',
  '?': '[^/]',
  '{': '(?:',
  '}': ')',
};

export function readFileContent(path: string, { files, budget }: EvaluationRuntime): Buffer {
  const content = files.read(path) ?? throwEvaluationFailure('the file does not exist');
  budget.consumeSteps(100 + (content.length >> 6));
  return content;
}

/** Written for RE2, since a pattern of many stars would take a backtracking matcher exponential time. */
function toGlobRegexSource(glob: string): string {
  let braceDepth = 0;
  const source = glob.replace(/(?<=^|\/)\*\*(?:\/|$)|\\.|\[[^\]]+\]|[^\w/]/gs, (match) => {
    if (match === '{') braceDepth += 1;
    if (match === '}') braceDepth -= 1;
    if (match === ',' && braceDepth > 0) return '|';
    if (match.length > 2 && match[0] === '[') return match.replace(/^\[!/, '[^');
    return GLOB_PARTS[match] ?? match.slice(-1).replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  });
  return `^${source}$`;
}

function listMatchingFiles(directory: string, glob: string, { files, patterns, budget }: EvaluationRuntime): HclValue {
  const steps = posix.normalize(glob).split('/');
  const firstWildcardIndex = steps.findIndex((step) => /[*?[{\\]/.test(step));
  const fixedSteps = steps.slice(0, firstWildcardIndex < 0 ? -1 : firstWildcardIndex);
  const rest = steps.slice(fixedSteps.length);
  const pattern = patterns.get(toGlobRegexSource(rest.join('/')));
  const base = posix.join(directory || '.', ...fixedSteps);
  const matchedPaths: string[] = [];

  const visitDirectory = (relativeDirectory: string, levels: number): void => {
    for (const name of files.list(posix.join(base, relativeDirectory))) {
      budget.consumeSteps(200);
      const path = posix.join(relativeDirectory, name);
      const kind = files.getPathKind(posix.join(base, path));
      if (kind === 'directory' && levels > 1) visitDirectory(path, levels - 1);
      if (kind === 'file' && pattern.matches(path, 1).length > 0)
        matchedPaths.push(posix.join(...fixedSteps, path).replace(/^\//, ''));
    }
  };
  visitDirectory('', rest.includes('**') ? MAX_DIRECTORY_DEPTH : rest.length);
  return createSet(matchedPaths);
}

export const FILE_FUNCTIONS: BuiltinTable = {
  ...Object.fromEntries(
    Object.entries(DIGESTS).map(([name, digest]) => [
      `file${name}`,
      defineFixedFunction([requireString], (path, runtime) => digest(readFileContent(path, runtime))),
    ]),
  ),
  abspath: defineFixedFunction([requireString], (path, { files }) => files.toAbsolutePath(path)),
  basename: defineFixedFunction([requireString], (path) => posix.basename(path) || (path === '' ? '.' : '/')),
  dirname: defineFixedFunction([requireString], (path) =>
    posix.normalize(path.slice(0, path.lastIndexOf('/') + 1)).replace(/(?<=.)\/$/, ''),
  ),
  file: defineFixedFunction([requireString], (path, runtime) => decodeUtf8(readFileContent(path, runtime))),
  filebase64: defineFixedFunction([requireString], (path, runtime) =>
    readFileContent(path, runtime).toString('base64'),
  ),
  fileexists: defineFixedFunction([requireString], (path, { files, budget }) => {
    budget.consumeSteps(200);
    const kind = files.getPathKind(path);
    return kind === 'directory' ? throwEvaluationFailure('the path is a directory') : kind === 'file';
  }),
  fileset: defineFixedFunction([requireString, requireString], listMatchingFiles),
  // The home directory of the user who runs Terraform is not known.
  pathexpand: defineFixedFunction([requireString], (path) => (path.startsWith('~') ? throwUnknownResult() : path)),
};
