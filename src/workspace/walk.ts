import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Ignore } from 'ignore';
import { createWarning, type Diagnostic, getErrorCode, StocktakeError } from '../model/diagnostic.ts';
import { compareText } from '../model/values.ts';
import type { WorkspaceFile, WorkspaceTree } from '../model/workspace.ts';
import { isInside } from '../text/paths.ts';
import { MEGABYTE, readText, UnreadableFile } from '../text/read.ts';
import { createIgnoreRules } from './ignore-rules.ts';

/** Our own output, and tools' caches. Terraform's downloaded modules are reached through their index instead. */
const EXCLUDED_DIRECTORIES = new Set([
  '.migration',
  '.gt',
  '.git',
  '.hg',
  '.svn',
  'node_modules',
  '.terraform',
  '.terragrunt-cache',
  'lost+found',
  '__pycache__',
  'site-packages',
]);

const MAX_FILES = 1_000_000;

interface IgnoreFile {
  /** The parent directory, with a trailing slash; empty at the root. */
  base: string;
  rules: Ignore;
}

/**
 * Lists the workspace's files. Skips symlinks to directories, symlinks to files outside the workspace, and run
 * directories.
 */
export function walkWorkspace(root: string): WorkspaceTree & { diagnostics: Diagnostic[] } {
  const files: WorkspaceFile[] = [];
  const unreadableDirectories: string[] = [];
  const linkedDirectories: string[] = [];
  const diagnostics: Diagnostic[] = [];

  function visitDirectory(base: string, inheritedIgnoreFiles: IgnoreFile[], ignored: boolean): void {
    let entries: Dirent[];
    try {
      entries = readdirSync(join(root, base), { withFileTypes: true });
    } catch (error) {
      diagnostics.push(
        createWarning(`This directory cannot be read (${getErrorCode(error)}) and is left out.`, { file: base || '.' }),
      );
      if (!ignored && base !== '') unreadableDirectories.push(base);
      return;
    }
    const hasFile = (name: string): boolean => entries.some((entry) => entry.name === name && entry.isFile());
    if (base !== '' && hasFile('.phase-status.json')) return;
    const ignoreFiles =
      !ignored && hasFile('.gitignore')
        ? [...inheritedIgnoreFiles, ...readIgnoreFile(root, base, '.gitignore')]
        : inheritedIgnoreFiles;

    for (const entry of entries) {
      const path = base + entry.name;
      if (entry.isDirectory()) {
        if (EXCLUDED_DIRECTORIES.has(entry.name)) continue;
        const isExcluded = ignored || isIgnored(ignoreFiles, `${path}/`);
        visitDirectory(`${path}/`, isExcluded ? ignoreFiles : unignoreDirectory(ignoreFiles, `${path}/`), isExcluded);
      } else if (entry.isFile() || (entry.isSymbolicLink() && resolvesToFileInRoot(root, path))) {
        files.push({ path, gitIgnored: ignored || isIgnored(ignoreFiles, path) });
      } else if (
        entry.isSymbolicLink() &&
        !EXCLUDED_DIRECTORIES.has(entry.name) &&
        !ignored &&
        !isIgnored(ignoreFiles, path)
      ) {
        if (existsSync(join(root, path)) && statSync(join(root, path)).isDirectory()) linkedDirectories.push(path);
      }
    }
    if (files.length > MAX_FILES) {
      throw new StocktakeError(`${root} holds over ${MAX_FILES} files, which is the limit. Give a smaller directory.`);
    }
  }

  visitDirectory('', readIgnoreFile(root, '', '.git/info/exclude'), false);
  return {
    root,
    files: files.sort((a, b) => compareText(a.path, b.path)),
    unlisted: unreadableDirectories.sort(),
    linkedDirectories: linkedDirectories.sort(),
    diagnostics,
  };
}

function readIgnoreFile(root: string, base: string, name: string): IgnoreFile[] {
  if (!resolvesToFileInRoot(root, base + name)) return [];
  try {
    const text = readText(join(root, base, name), MEGABYTE);
    return [{ base, rules: createIgnoreRules(text) }];
  } catch (error) {
    if (error instanceof UnreadableFile) return [];
    throw error;
  }
}

/** As in git, the deepest file that has a rule for the path decides. */
function isIgnored(ignoreFiles: IgnoreFile[], path: string): boolean {
  for (const { base, rules } of ignoreFiles.toReversed()) {
    const { ignored, unignored } = rules.test(path.slice(base.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/**
 * A matcher ignores everything in a directory that it ignores, so it needs a negation rule when a deeper `.gitignore`
 * re-includes one.
 */
function unignoreDirectory(ignoreFiles: IgnoreFile[], directory: string): IgnoreFile[] {
  return ignoreFiles.map(({ base, rules }) => {
    const path = directory.slice(base.length);
    if (!rules.ignores(path)) return { base, rules };
    return { base, rules: createIgnoreRules(rules).add(`!/${path.replace(/[*?[\]\\]/g, '\\$&')}`) };
  });
}

function resolvesToFileInRoot(root: string, path: string): boolean {
  const link = join(root, path);
  return existsSync(link) && statSync(link).isFile() && isInside(root, realpathSync(link));
}
