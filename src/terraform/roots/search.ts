import { realpathSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Blocker } from '../../model/declared.ts';
import { createNotice } from '../../model/diagnostic.ts';
import { compareText } from '../../model/values.ts';
import type { WorkspaceTree } from '../../model/workspace.ts';
import { readText } from '../../text/read.ts';
import { UNBOUNDED } from '../bounds.ts';
import { isConfigurationFile, listConfigurationFiles } from '../config/module.ts';
import { resolveLocalSource } from '../config/tree.ts';
import { MAX_TERRAFORM_SOURCE_BYTES } from '../files.ts';
import { getLiteralText } from '../hcl/syntax.ts';
import { TERRAFORM_MESSAGES } from '../messages.ts';
import type { AnalysisContext } from './root.ts';
import { catchUnreadable } from './root.ts';
import type { StackFile } from './stack-files.ts';
import { readStackFiles } from './stack-files.ts';
import { findTerragruntFile, readTerragruntUnit, TERRAGRUNT_FILES } from './terragrunt.ts';

const LIBRARY_PATH_PATTERN = /(?:^|\/)_?modules(?:\/|$)/;
const SAMPLE_PATH_PATTERN = /(?:^|\/)(?:examples?|tests?|__tests__|testdata|fixtures)(?:\/|$)/;
/** `envs/test` is an environment, and so is a `test` beside `prod`. */
const ENVIRONMENTS =
  /(?:^|\/)(?:envs?|environments?|stages?|stacks|live|deployments?|projects|accounts)\/tests?(?=\/|$)/;
const ENVIRONMENT_NAMES = ['prod', 'production', 'prd', 'staging', 'stage', 'dev', 'development'];
const BACKEND_BLOCK = /\bbackend\s*"|\bcloud\s*\{|"(?:backend|cloud)"\s*:/;
const WORKSPACE_STATE = /(?:^|\/)terraform\.tfstate\.d\/[^/]+\/terraform\.tfstate$/;

/** Whether a directory, relative to the workspace, holds examples or tests. */
export function isSampleDirectory(directory: string): boolean {
  return SAMPLE_PATH_PATTERN.test(directory.replace(ENVIRONMENTS, '/environment'));
}

export function isLibraryDirectory(directory: string): boolean {
  return LIBRARY_PATH_PATTERN.test(directory);
}

/** What a search of the workspace finds. Directories are absolute and sorted. */
export interface RootSearchResult {
  roots: string[];
  /** Directories that may have been applied and are not compared: those that git ignores, and examples and tests. */
  ignored: string[];
  samples: string[];
  stackFiles: StackFile[];
}

/** A module has no backend, so a directory that has one is a root regardless of its path. */
function hasBackend(directory: string, { files, modules }: AnalysisContext): boolean {
  const mentionsBackend = listConfigurationFiles(directory).some(({ name }) => {
    const path = join(directory, name);
    const text = files.canRead(path) ? catchUnreadable(() => readText(path, MAX_TERRAFORM_SOURCE_BYTES)) : '';
    return typeof text === 'string' && BACKEND_BLOCK.test(text);
  });
  return mentionsBackend && modules.get(directory).backend !== null;
}

/** A directory that the search could not list might contain a root, which might own anything. */
export function getUnsearchedDirectoryBlockers({ unlisted = [] }: WorkspaceTree): Blocker[] {
  return unlisted
    .filter((directory) => !isSampleDirectory(directory) && !LIBRARY_PATH_PATTERN.test(directory))
    .map((directory) => ({
      root: directory,
      reason: 'unreadable_source',
      message: TERRAFORM_MESSAGES.directoryNotSearched(),
      advice: TERRAFORM_MESSAGES.makeDirectoryReadable(),
      at: { file: directory },
      ...UNBOUNDED,
    }));
}

/** Finds the directories that hold a root module or a Terragrunt unit. */
export function searchTerraformRoots(tree: WorkspaceTree, shared: AnalysisContext): RootSearchResult {
  const { files, modules } = shared;
  const tracked = new Set<string>();
  const sources = new Set<string>();
  const stateful = new Set<string>();
  const units: string[] = [];
  for (const { path, gitIgnored } of tree.files) {
    if (!/\.(?:tf|tofu|json|tfstate|hcl)$/.test(path)) continue;
    const [directory, name] = [posix.dirname(path), posix.basename(path)];
    if (!gitIgnored) tracked.add(join(tree.root, directory));
    if (isConfigurationFile(name)) sources.add(directory);
    else if (TERRAGRUNT_FILES.includes(name) && !isSampleDirectory(directory)) units.push(directory);
    else if (name === 'terraform.tfstate')
      stateful.add(WORKSPACE_STATE.test(path) ? posix.join(directory, '../..') : directory);
  }

  const toAbsolutePath = (directory: string): string => join(tree.root, directory);
  const linkTargets = (tree.linkedDirectories ?? [])
    .filter((link) => !isSampleDirectory(link) && !isLibraryDirectory(link))
    .map((link) => `${files.getDisplayPath(realpathSync(toAbsolutePath(link)))}/`);
  const hasEnvironmentSibling = (directory: string): boolean =>
    /(?:^|\/)tests?(?:\/|$)/.test(directory) &&
    ENVIRONMENT_NAMES.some((name) => {
      const sibling = directory.replace(/(?<=^|\/)tests?(?=\/|$)/, name);
      return sources.has(sibling) && !isSampleDirectory(sibling) && !isLibraryDirectory(sibling);
    });
  const candidates = [...sources].filter(
    (directory) =>
      stateful.has(directory) ||
      !(isSampleDirectory(directory) || isLibraryDirectory(directory)) ||
      hasEnvironmentSibling(directory) ||
      linkTargets.includes(`${directory}/`) ||
      (!isSampleDirectory(directory) && hasBackend(toAbsolutePath(directory), shared)),
  );
  const stackFiles = readStackFiles(tree, shared, isSampleDirectory);
  const listCalledDirectories = (directory: string): string[] =>
    [...modules.get(directory).calls.values()].flatMap(
      ({ attributes }) => resolveLocalSource(directory, getLiteralText(attributes.get('source'))) ?? [],
    );
  const findReachableDirectories = (starts: string[], reached = new Set<string>()): Set<string> => {
    const pending = starts.flatMap(listCalledDirectories);
    for (const directory of pending) {
      if (reached.has(directory) || !files.canRead(directory)) continue;
      reached.add(directory);
      for (const next of listCalledDirectories(directory)) pending.push(next);
    }
    return reached;
  };

  const unitDirectories = listLeafUnits(units, sources, tree.root, files);
  const targets = [
    ...unitDirectories.map(({ unit }) => unit.sourceDirectory),
    ...stackFiles.flatMap(({ directories }) => directories),
  ].filter((directory) => directory !== null);
  const called = findReachableDirectories(candidates.map(toAbsolutePath), new Set(targets));
  const roots = candidates
    .filter((directory) => stateful.has(directory) || !called.has(toAbsolutePath(directory)))
    .map(toAbsolutePath);
  // Directories that only call one another would all be classified as modules, and would never be reported.
  const reached = findReachableDirectories(
    [...roots, ...targets.filter((directory) => files.canRead(directory))],
    new Set([...roots, ...targets]),
  );
  for (const directory of candidates.map(toAbsolutePath)) {
    if (reached.has(directory)) continue;
    roots.push(directory);
    findReachableDirectories([directory], reached.add(directory));
  }

  const rootDirectories = [...new Set([...roots, ...unitDirectories.map(({ directory }) => directory)])].sort(
    compareText,
  );
  const skippedDirectories = [...sources].filter((directory) => !reached.has(toAbsolutePath(directory)));
  if (rootDirectories.length + stackFiles.length === 0 && skippedDirectories.length > 0) {
    const message = TERRAFORM_MESSAGES.onlyModulesFound({ directories: skippedDirectories });
    files.report(createNotice(message));
  }
  // Where git ignores every root, the Terraform is generated or was copied in to be read.
  const ignored = rootDirectories.some((directory) => tracked.has(directory))
    ? rootDirectories.filter((directory) => !tracked.has(directory))
    : [];
  const samples = skippedDirectories.filter(isSampleDirectory).map(toAbsolutePath);
  return { roots: rootDirectories.filter((directory) => !ignored.includes(directory)), ignored, samples, stackFiles };
}

/** A `terragrunt.hcl` above other units, with no module of its own, holds their shared settings. */
function listLeafUnits(units: string[], sources: Set<string>, workspace: string, files: AnalysisContext['files']) {
  const parents = new Set<string>();
  for (const unit of units) {
    for (let directory = unit; directory !== '.'; directory = dirname(directory)) parents.add(posix.dirname(directory));
  }
  return units.flatMap((directory) => {
    const path = findTerragruntFile(join(workspace, directory));
    if (path === null) return [];
    const unit = readTerragruntUnit(path, files);
    return unit.hasSource || sources.has(directory) || !parents.has(directory)
      ? [{ directory: join(workspace, directory), unit }]
      : [];
  });
}
