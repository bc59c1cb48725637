import { CONFIG_FILE } from '../model/config.ts';
import type { Blocker, DeclaredResource, TerraformRoot } from '../model/declared.ts';
import { createNotice } from '../model/diagnostic.ts';
import { sortUniqueStrings } from '../model/values.ts';
import { readVarFile, UNKNOWN_ASSIGNMENT } from './assignments.ts';
import { BlockerCollector, describeRootName } from './blockers.ts';
import type { DeclaredIdentity } from './bounds.ts';
import { type BlockerBounds, getDeclaredIdentity, getIdentityBounds, getIdentitySignature } from './bounds.ts';
import { toPartialValue } from './eval/json.ts';
import { buildRecordedState, buildSecretIndex, evaluateRootSource } from './evaluate.ts';
import { getHclLocation } from './hcl/syntax.ts';
import type { BackendSettingReader } from './hints.ts';
import type { RootEvaluation, SourceInstance } from './instance/walk.ts';
import { mergeRoot } from './merge.ts';
import { TERRAFORM_MESSAGES } from './messages.ts';
import {
  findBackendProvider,
  getBackendType,
  getRootBackend,
  hasRemoteState,
  listAutomaticVarFiles,
} from './roots/local.ts';
import type { AnalysisContext, RootConfiguration } from './roots/root.ts';
import type { SecretIndex } from './state/secrets.ts';
import {
  applyUnusedVarFile,
  listOverridableDefaults,
  selectBestEvaluation,
  type UnusedVarFile,
} from './unseen-variables.ts';

export interface RootAnalysis {
  root: TerraformRoot;
  /** Their addresses have no prefix yet. */
  resources: DeclaredResource[];
  blockers: Blocker[];
  state: { terraformVersion: string | null; lineage: string | null; serial: number; isUnassociated: boolean } | null;
}

/** Each one costs an evaluation of the root. */
const MAX_UNUSED_VAR_FILES = 20;

export function analyzeRoot(root: RootConfiguration, shared: AnalysisContext, hasMultipleRoots: boolean): RootAnalysis {
  const { files, providers } = shared;
  const blockers = new BlockerCollector(root, shared, hasMultipleRoots);
  const [state = null, plan = null] = [root.state, root.plan].map((source) => blockers.loadSnapshot(source));
  if (!root.state && !root.plan) blockers.reportAbsentState();
  for (const source of root.staleStates) blockers.reportStaleState(source);
  for (const [workspace, source] of root.otherStates) blockers.reportOtherWorkspace(workspace, source);

  const recorded = buildRecordedState(root, state, plan);
  const unusedVarFiles = root.unusedVarFiles
    .slice(0, MAX_UNUSED_VAR_FILES)
    .map((path) => ({ file: files.getDisplayPath(path), assignments: readVarFile(path, [], files) }));
  const evaluation = selectBestEvaluation(root, recorded, unusedVarFiles, shared);
  const secrets = evaluation?.context.settings.secrets ?? buildSecretIndex(recorded, shared);
  const alternatives = unusedVarFiles.map(({ file, assignments }) => ({
    file,
    declared: listDeclaredInstances(root, shared, assignments),
  }));
  if (evaluation) {
    blockers.reportUnavailableSource(evaluation);
    addUnusedVarFileBlockers(root, alternatives, blockers, shared);
    addUnnamedWorkspaceBlockers(root, evaluation, blockers, shared);
    reportDiagnostics(root, evaluation, shared);
  }

  const resources = mergeRoot(root, recorded, evaluation, secrets, shared);
  if (!recorded.records.hasState)
    for (const { file, declared } of alternatives) applyUnusedVarFile(resources, file, declared, providers);
  if (!recorded.records.hasState && evaluation)
    addOverridableDefaultBlockers(root, resources, evaluation, blockers, shared);
  if (!secrets.isEmpty) maskKeys(resources, secrets, evaluation?.context.publicKeys);
  const { terraformVersion = null, lineage = null, serial = 0 } = state ?? plan ?? {};
  return {
    root: describeRoot(root, evaluation, shared),
    resources,
    blockers: blockers.list,
    state:
      state || plan
        ? {
            terraformVersion,
            lineage,
            serial,
            isUnassociated: root.state?.isUnassociated === true && root.nodes.length === 0,
          }
        : null,
  };
}

/** What the source alone declares. */
function listDeclaredInstances(
  root: RootConfiguration,
  shared: AnalysisContext,
  overrides?: UnusedVarFile['assignments'],
): SourceInstance[] {
  return evaluateRootSource(root, buildRecordedState(root, null, null), shared, overrides)?.instances ?? [];
}

function getAdditionalBounds(
  baselineInstances: SourceInstance[],
  alternativeInstances: SourceInstance[],
  { providers }: AnalysisContext,
): BlockerBounds[] {
  const getIdentity = (instance: SourceInstance): DeclaredIdentity => getDeclaredIdentity(instance, providers);
  const signatures = new Set(baselineInstances.map(getIdentity).map(getIdentitySignature));
  return getIdentityBounds(
    alternativeInstances.map(getIdentity).filter((identity) => !signatures.has(getIdentitySignature(identity))),
  );
}

/**
 * A variable file that nothing loads is often another environment, which owns the resources that the file would
 * declare.
 */
function addUnusedVarFileBlockers(
  root: RootConfiguration,
  unusedVarFiles: { file: string; declared: SourceInstance[] }[],
  blockers: BlockerCollector,
  shared: AnalysisContext,
): void {
  if (unusedVarFiles.length === 0) return;
  const baselineInstances = listDeclaredInstances(root, shared);
  const message = TERRAFORM_MESSAGES.unusedVarFileDeclaresResources();
  const advice = TERRAFORM_MESSAGES.passVarFile({ configFile: CONFIG_FILE });
  for (const { file, declared } of unusedVarFiles) {
    for (const bounds of getAdditionalBounds(baselineInstances, declared, shared)) {
      blockers.add('unused_var_file', message, advice, { file }, bounds);
    }
  }
}

/** With no state to confirm them, defaults that an unseen input could override name a resource only by assumption. */
function addOverridableDefaultBlockers(
  root: RootConfiguration,
  resources: DeclaredResource[],
  { instances }: RootEvaluation,
  blockers: BlockerCollector,
  shared: AnalysisContext,
): void {
  const names = listOverridableDefaults(root, shared);
  const [tree] = root.nodes;
  if (names.length === 0 || !tree) return;
  const overriddenInstances = listDeclaredInstances(
    root,
    shared,
    new Map(names.map((name) => [name, UNKNOWN_ASSIGNMENT])),
  );
  const getIdentity = (instance: SourceInstance): DeclaredIdentity => getDeclaredIdentity(instance, shared.providers);
  const namesByAddress = new Map(
    instances.map((instance) => [instance.address, String(getIdentity(instance).shortName)]),
  );
  const renamed = overriddenInstances.filter(
    (instance) =>
      namesByAddress.has(instance.address) &&
      namesByAddress.get(instance.address) !== String(getIdentity(instance).shortName),
  );

  const message = TERRAFORM_MESSAGES.defaultsOverridable();
  const addresses = new Set(renamed.map(({ address }) => address));
  for (const resource of resources) {
    if (addresses.has(resource.address)) resource.assumption ??= { reason: 'unknown_name', note: message };
  }
  const location = { file: shared.files.getDisplayPath(tree.module.directory) };
  // A name with no known fragment would make every resource of its type unverified, so it gives no blocker.
  const boundedIdentities = renamed.map(getIdentity).filter(({ shortName }) => String(shortName) !== '*');
  for (const bounds of getIdentityBounds(boundedIdentities)) {
    blockers.add('unknown_name', message, TERRAFORM_MESSAGES.passValuesOrState(), location, bounds);
  }
}

/** One workspace of a remote backend says nothing of the others, whose resources have different names. */
function addUnnamedWorkspaceBlockers(
  root: RootConfiguration,
  { context }: RootEvaluation,
  blockers: BlockerCollector,
  shared: AnalysisContext,
): void {
  const { workspace, records } = context.settings;
  const backend = getRootBackend(root);
  const mayHaveOtherWorkspaces =
    workspace === null ? records.hasState : root.isWorkspaceSelected && hasRemoteState(root);
  if (!backend || !mayHaveOtherWorkspaces || !context.readsWorkspace) return;
  const message = TERRAFORM_MESSAGES.sourceDependsOnWorkspace();
  const advice = TERRAFORM_MESSAGES.selectWorkspaces({ configFile: CONFIG_FILE });
  const baselineInstances = listDeclaredInstances({ ...root, workspace: workspace ?? 'default' }, shared);
  for (const bounds of getAdditionalBounds(
    baselineInstances,
    listDeclaredInstances({ ...root, workspace: null }, shared),
    shared,
  )) {
    blockers.add('other_workspace', message, advice, getHclLocation(backend), bounds);
  }
}

function reportDiagnostics(
  { nodes, name }: RootConfiguration,
  { context }: RootEvaluation,
  { files }: AnalysisContext,
): void {
  for (const diagnostic of context.diagnostics.values()) files.report(diagnostic);
  const unset = sortUniqueStrings(context.unset);
  const firstUnsetVariable = nodes[0]?.module.variables.get(unset[0] ?? '');
  if (!firstUnsetVariable || context.settings.records.hasState) return;
  const message = TERRAFORM_MESSAGES.variablesUnset({ root: describeRootName(name), names: unset });
  files.report(createNotice(message, getHclLocation(firstUnsetVariable)));
}

function maskKeys(
  resources: DeclaredResource[],
  secrets: SecretIndex,
  publicKeys: ReadonlySet<string> | undefined,
): void {
  for (const resource of resources) {
    for (const addressable of [resource, ...resource.references])
      addressable.address = secrets.maskAddress(addressable.address, publicKeys);
  }
}

function describeRoot(
  root: RootConfiguration,
  evaluation: RootEvaluation | null,
  shared: AnalysisContext,
): TerraformRoot {
  const { files } = shared;
  const { name, directory, variables, nodes } = root;
  const workspace = root.workspace ?? 'default';
  const backend = getRootBackend(root);
  const evaluateBackendSetting: BackendSettingReader = (key) => {
    const attribute = backend?.attributes.get(key);
    if (!attribute || !evaluation) return undefined;
    const value = toPartialValue(
      evaluation.context.evaluateIsolated(
        attribute,
        () => evaluation.root.evaluator.evaluate(attribute.value, null),
        true,
      ),
    );
    return typeof value === 'string' ? value : null;
  };
  const backendHints = backend && findBackendProvider(backend, shared)?.backend;
  const stateObject = backendHints?.getStateObject(evaluateBackendSetting, workspace) ?? null;
  const automatic = directory !== null && nodes.length > 0 ? listAutomaticVarFiles(directory) : [];
  return {
    name,
    directory: directory === null ? null : files.getDisplayPath(directory),
    workspace,
    stateFiles: [root.state, root.plan].flatMap((source) => source?.file ?? []),
    varFiles: [...automatic, ...variables.flatMap((input) => ('path' in input ? [input.path] : []))].map((path) =>
      files.getDisplayPath(path),
    ),
    backend: backend && { type: getBackendType(backend), at: getHclLocation(backend), stateObject },
  };
}
