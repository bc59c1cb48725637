import { dirname, join, posix, resolve } from 'node:path';
import { CONFIG_FILE, type Stack } from '../../model/config.ts';
import type { BoundFile } from '../../model/declared.ts';
import { createWarning, StocktakeError } from '../../model/diagnostic.ts';
import { compareText } from '../../model/values.ts';
import type { WorkspaceTree } from '../../model/workspace.ts';
import { COMMON_MESSAGES } from '../../text/message-templates.ts';
import { isInside } from '../../text/paths.ts';
import { listConfigurationFiles } from '../config/module.ts';
import { loadModuleTree } from '../config/tree.ts';
import { TERRAFORM_MESSAGES } from '../messages.ts';
import { attachStates, cloneRootsForLineages, cloneRootsForStates } from './attach.ts';
import { listCapturedStates } from './captured.ts';
import { loadComputedSources } from './computed-sources.ts';
import { findLocalStates, getBoundWorkspace, getSelectedWorkspace, listAutomaticVarFiles } from './local.ts';
import { findRootsByName, isRootSearchEnabled, type TerraformRequest } from './request.ts';
import { type AnalysisContext, createEmptyRoot, createStateSource, type RootConfiguration } from './root.ts';
import { isSampleDirectory } from './search.ts';
import { findTerragruntFile, readTerragruntUnit } from './terragrunt.ts';

/** Decides what the roots are, and which variables, state and plan each one has. Sorted by name. */
export function planRoots(
  request: TerraformRequest,
  discoveredDirectories: string[],
  shared: AnalysisContext,
): RootConfiguration[] {
  const { tree, inputs, stacks } = request;
  const { files } = shared;
  const isSearchEnabled = isRootSearchEnabled(request);
  const directories = isSearchEnabled ? discoveredDirectories : inputs.roots;
  const declared =
    isSearchEnabled || inputs.roots.length > 0
      ? directories.map((directory) => loadRoot(directory, files.getDisplayPath(directory), shared))
      : stacks.map((stack) => loadStackRoot(stack, shared));

  let roots = declared.flatMap((root) => expandWorkspaces(root, declared, inputs.workspaces, shared));
  for (const input of inputs.variables) {
    for (const root of 'path' in input ? findVarFileOwners(input, roots, shared) : roots) root.variables.push(input);
  }
  const called = new Set(roots.flatMap((root) => loadComputedSources(root, shared)));
  // The search sees only literal sources, so it took these modules for roots.
  if (isSearchEnabled)
    roots = roots.filter((root) => !called.has(root.directory ?? '') || findLocalStates(root, files).size > 0);
  const captured = listCapturedStates(request.captures);
  roots.push(...cloneRootsForStates(inputs.states, roots, shared), ...cloneRootsForLineages(captured, roots));
  const unowned = attachStates(request, roots, captured, isSearchEnabled, shared);
  reportUnusedVarFiles(tree, roots, isSearchEnabled, shared);
  return deduplicateRootNames([...roots, ...unowned]);
}

export function loadRoot(directory: string, name: string, { files, modules }: AnalysisContext): RootConfiguration {
  const unit = findTerragruntFile(directory);
  const terragrunt = unit !== null && files.canRead(unit) ? readTerragruntUnit(unit, files) : null;
  const hasSource = !terragrunt?.hasSource && listConfigurationFiles(directory).length > 0;
  if (!hasSource && !terragrunt)
    files.report(createWarning(TERRAFORM_MESSAGES.rootWithoutSource(), { file: files.getDisplayPath(directory) }));
  return {
    ...createEmptyRoot(name),
    directory,
    terragrunt,
    nodes: hasSource ? loadModuleTree(directory, modules) : [],
  };
}

function loadStackRoot(
  { name, root, var_files: varFiles, workspace, state, project }: Stack,
  shared: AnalysisContext,
): RootConfiguration {
  const { files } = shared;
  const resolveWorkspacePath = (input: string): string => {
    const path = resolve(files.workspace, input);
    if (files.canRead(path)) return path;
    throw new StocktakeError(`${CONFIG_FILE}: the stack ${name} names ${input}, which is outside the workspace.`);
  };
  return {
    ...loadRoot(resolveWorkspacePath(root), name, shared),
    workspace: workspace ?? null,
    project: project ?? null,
    variables: varFiles.map((path) => ({ root: null, path: resolveWorkspacePath(path) })),
    state: state === undefined ? null : createStateSource(files, resolveWorkspacePath(state)),
  };
}

/** Gives one root for each workspace that was asked for. */
function expandWorkspaces(
  root: RootConfiguration,
  allRoots: RootConfiguration[],
  flags: string[],
  shared: AnalysisContext,
): RootConfiguration[] {
  const requestedWorkspaces = flags.flatMap((flag) => {
    const equals = flag.lastIndexOf('=');
    const applies =
      equals < 0 || findRootsByName('--workspace', flag.slice(0, equals), allRoots, shared).includes(root);
    return applies ? [{ bound: equals >= 0, name: flag.slice(equals + 1) }] : [];
  });
  const bound = requestedWorkspaces.filter((flag) => flag.bound);
  let names: (string | null)[] = [...new Set((bound.length > 0 ? bound : requestedWorkspaces).map(({ name }) => name))];
  let isWorkspaceSelected = false;
  if (names.length === 0) {
    const configuredWorkspace = root.workspace ?? getBoundWorkspace(root);
    const effectiveWorkspace = configuredWorkspace ?? getSelectedWorkspace(root, shared);
    isWorkspaceSelected = effectiveWorkspace !== configuredWorkspace;
    const stored = [...findLocalStates(root, shared.files).keys()];
    names =
      effectiveWorkspace === null && root.state === null && stored.length > 0 && !stored.includes('default')
        ? stored
        : [effectiveWorkspace];
  }
  return names.map((workspace) => ({
    ...root,
    name: names.length > 1 ? `${root.name}:${workspace}` : root.name,
    isWorkspaceSelected,
    workspace,
    variables: [...root.variables],
  }));
}

/** The roots of the deepest directory that holds a file. */
function findEnclosingRoots(
  path: string,
  rootsByDirectory: Map<string | null, RootConfiguration[]>,
): RootConfiguration[] {
  for (let directory = dirname(path); ; directory = dirname(directory)) {
    const roots = rootsByDirectory.get(directory);
    if (roots || directory === dirname(directory)) return roots ?? [];
  }
}

function findVarFileOwners(
  { root, path }: BoundFile,
  roots: RootConfiguration[],
  shared: AnalysisContext,
): RootConfiguration[] {
  if (root !== null) return findRootsByName('--var-file', root, roots, shared);
  const enclosingRoots = findEnclosingRoots(
    path,
    Map.groupBy(roots, ({ directory }) => directory),
  );
  const directory = enclosingRoots[0]?.directory;
  // A file in a directory above other roots is meant for them too.
  return directory ? roots.filter((each) => each.directory !== null && isInside(directory, each.directory)) : roots;
}

function reportUnusedVarFiles(
  tree: WorkspaceTree,
  roots: RootConfiguration[],
  isSearchEnabled: boolean,
  { files }: AnalysisContext,
): void {
  const rootsByDirectory = Map.groupBy(
    roots.filter(({ nodes }) => nodes.length > 0),
    ({ directory }) => directory,
  );
  const loaded = new Set([
    ...[...rootsByDirectory.keys()].flatMap((directory) =>
      directory === null ? [] : listAutomaticVarFiles(directory),
    ),
    ...roots.flatMap(({ variables }) => variables.flatMap((input) => ('path' in input ? [input.path] : []))),
  ]);
  for (const { path: file } of rootsByDirectory.size > 0 ? tree.files : []) {
    if (!/\.tfvars(?:\.json)?$/.test(file)) continue;
    const path = join(tree.root, file);
    const [owner = isSearchEnabled && rootsByDirectory.size === 1 ? roots[0] : undefined] = findEnclosingRoots(
      path,
      rootsByDirectory,
    );
    const belongsElsewhere =
      !rootsByDirectory.has(dirname(path)) &&
      (isSampleDirectory(posix.dirname(file)) || listConfigurationFiles(dirname(path)).length > 0);
    if (loaded.has(path) || belongsElsewhere || (!owner && !isSearchEnabled)) continue;
    owner?.unusedVarFiles.push(path);
    const message = COMMON_MESSAGES.sentences({
      sentences: [TERRAFORM_MESSAGES.varFileUnused(), TERRAFORM_MESSAGES.passVarFile({ configFile: CONFIG_FILE })],
    });
    files.report(createWarning(message, { file }));
  }
}

function deduplicateRootNames(roots: RootConfiguration[]): RootConfiguration[] {
  for (const sameNameRoots of Map.groupBy(roots, ({ name }) => name).values()) {
    for (const [index, root] of sameNameRoots.entries()) if (index > 0) root.name += `#${index + 1}`;
  }
  return roots.sort((a, b) => compareText(a.name, b.name));
}
