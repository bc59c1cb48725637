import { join } from 'node:path';
import { CONFIG_FILE } from '../model/config.ts';
import type { Blocker } from '../model/declared.ts';
import { createWarning } from '../model/diagnostic.ts';
import type { Message } from '../model/message.ts';
import type { WorkspaceTree } from '../model/workspace.ts';
import { COMMON_MESSAGES } from '../text/message-templates.ts';
import { type BlockerBounds, getDeclaredIdentity, getIdentityBounds, UNBOUNDED } from './bounds.ts';
import { isConfigurationFile } from './config/module.ts';
import { getPathKind, listDirectoryNames } from './files.ts';
import { TERRAFORM_MESSAGES } from './messages.ts';
import { analyzeRoot } from './read-root.ts';
import { loadRoot } from './roots/index.ts';
import { findLocalStates, getRootBackend } from './roots/local.ts';
import { isRootSearchEnabled, type TerraformRequest } from './roots/request.ts';
import type { AnalysisContext, RootConfiguration } from './roots/root.ts';
import {
  getUnsearchedDirectoryBlockers,
  isLibraryDirectory,
  isSampleDirectory,
  type RootSearchResult,
} from './roots/search.ts';
import { getStackBlockers } from './roots/stack-files.ts';
import { TERRAGRUNT_FILES } from './roots/terragrunt.ts';

/** Each costs an evaluation. A repository with more is a collection of modules, whose examples nobody applied. */
const MAX_SAMPLES = 50;
/** How many entries of a linked directory are listed in search of Terraform. */
const MAX_LINKED_ENTRIES = 10_000;

/**
 * The blockers for the Terraform in the workspace that is not compared, and that could still own live resources.
 * It is read with the `scratch` context, so that its files and diagnostics are not stored in the run.
 */
export function findUncomparedOwners(
  request: TerraformRequest,
  search: RootSearchResult,
  compared: RootConfiguration[],
  shared: AnalysisContext,
  scratch: AnalysisContext,
): Blocker[] {
  const { tree, inputs } = request;
  const analyzedDirectories = new Set(
    compared.flatMap(({ directory, nodes }) => [directory, ...nodes.map(({ module }) => module.directory)]),
  );
  const selector =
    inputs.roots.length > 0
      ? TERRAFORM_MESSAGES.passRoot()
      : TERRAFORM_MESSAGES.listRootAsStack({ configFile: CONFIG_FILE });

  function describeRoots(directories: string[], reason: string, message: Message, advice: Message): Blocker[] {
    return directories
      .filter((directory) => !analyzedDirectories.has(directory))
      .flatMap((directory) => {
        const file = shared.files.getDisplayPath(directory);
        const bounds = getRootBounds(directory, reason === 'sample_root', scratch);
        if (bounds.length > 0 && reason === 'ignored_root')
          shared.files.report(createWarning(COMMON_MESSAGES.sentences({ sentences: [message, advice] }), { file }));
        return bounds.map((each) => ({ root: file, reason, message, advice, at: { file }, ...each }));
      });
  }

  const flagRemediation = TERRAFORM_MESSAGES.passRootIfApplied();
  return [
    ...describeRoots(
      isRootSearchEnabled(request) ? [] : search.roots,
      'unlisted_root',
      TERRAFORM_MESSAGES.unlistedRoot(),
      selector,
    ),
    ...describeRoots(search.ignored, 'ignored_root', TERRAFORM_MESSAGES.ignoredRoot(), flagRemediation),
    ...describeRoots(
      search.samples.slice(0, MAX_SAMPLES),
      'sample_root',
      TERRAFORM_MESSAGES.sampleRoot(),
      flagRemediation,
    ),
    ...search.stackFiles.flatMap((stackFile) => getStackBlockers(stackFile, shared)),
    ...findLinkedRoots(tree, shared),
    ...findUnavailableStates(request, compared, shared),
    ...(isRootSearchEnabled(request) ? getUnsearchedDirectoryBlockers(tree) : []),
  ];
}

/** What the root at `directory` could own. A sample without a backend counts only for its fully known names. */
function getRootBounds(directory: string, isSampleRoot: boolean, scratch: AnalysisContext): BlockerBounds[] {
  const root = loadRoot(directory, scratch.files.getDisplayPath(directory), scratch);
  const states = findLocalStates(root, scratch.files);
  const { resources, blockers } = analyzeRoot({ ...root, staleStates: [...states.values()] }, scratch, true);
  const identities = resources.map((resource) => getDeclaredIdentity(resource, scratch.providers));
  if (isSampleRoot && getRootBackend(root) === null)
    return getIdentityBounds(identities.filter(({ shortName }) => typeof shortName === 'string'));
  const typedBlockers = blockers.filter(({ types }) => types?.length !== 0);
  return [
    ...getIdentityBounds(identities),
    ...typedBlockers.map(({ clouds, types, scopes, names }) => ({ clouds, types, scopes, names })),
  ];
}

/** A link out of the workspace is not read. Only the names behind it are listed, to tell whether it holds Terraform. */
function findLinkedRoots({ root, linkedDirectories = [] }: WorkspaceTree, { files }: AnalysisContext): Blocker[] {
  const message = TERRAFORM_MESSAGES.linkOutsideWorkspace();
  const advice = TERRAFORM_MESSAGES.passLinkedRoots();
  return linkedDirectories
    .filter(
      (link) =>
        !isSampleDirectory(link) &&
        !isLibraryDirectory(link) &&
        !files.canRead(join(root, link)) &&
        containsTerraform(join(root, link)),
    )
    .map((file) => {
      files.report(createWarning(COMMON_MESSAGES.sentences({ sentences: [message, advice] }), { file }));
      return { root: file, reason: 'unreadable_source', message, advice, at: { file }, ...UNBOUNDED };
    });
}

function containsTerraform(directory: string): boolean {
  const pending = [directory];
  let entryCount = 0;
  for (const current of pending) {
    for (const name of listDirectoryNames(current)) {
      if (isConfigurationFile(name) || TERRAGRUNT_FILES.includes(name)) return true;
      if (++entryCount > MAX_LINKED_ENTRIES) return false;
      if (!name.startsWith('.') && getPathKind(join(current, name)) === 'directory') pending.push(join(current, name));
    }
  }
  return false;
}

/** A missing state needs no blocker when its source was read. One that may have had no source could own anything. */
function findUnavailableStates(
  { inputs }: TerraformRequest,
  compared: RootConfiguration[],
  { files }: AnalysisContext,
): Blocker[] {
  const stateless = compared.filter(({ nodes, state }) => nodes.length > 0 && (state === null || state.path === null));
  const unbound = inputs.unavailable?.filter(({ role, root }) => role === 'state' && root === null) ?? [];
  return (unbound.length > stateless.length ? unbound : []).map(({ path }) => ({
    root: files.getDisplayPath(path),
    reason: 'unreadable_state',
    message: TERRAFORM_MESSAGES.stateUnavailable(),
    advice: TERRAFORM_MESSAGES.passStateAgain(),
    at: { file: files.getDisplayPath(path) },
    ...UNBOUNDED,
  }));
}
