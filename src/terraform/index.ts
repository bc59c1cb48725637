import { loadTerraformAllowlist } from '../allowlist/terraform.ts';
import type { TerraformAnalysis, TerraformInputs } from '../model/declared.ts';
import { createNotice, createWarning } from '../model/diagnostic.ts';
import { compareText, sortUniqueStrings } from '../model/values.ts';
import { ModuleCache } from './config/module.ts';
import { TerraformFiles } from './files.ts';
import { getHclLocation } from './hcl/syntax.ts';
import { TERRAFORM_MESSAGES } from './messages.ts';
import { analyzeRoot, type RootAnalysis } from './read-root.ts';
import { planRoots } from './roots/index.ts';
import { isRootSearchEnabled, type TerraformRequest } from './roots/request.ts';
import type { AnalysisContext, RootConfiguration } from './roots/root.ts';
import { searchTerraformRoots } from './roots/search.ts';
import { findUncomparedOwners } from './uncompared.ts';

export type { TerraformRequest };

/** Reads a workspace's Terraform source, state and plans. It runs nothing and fetches nothing. */
export async function readTerraform(request: TerraformRequest): Promise<TerraformAnalysis> {
  const allowlist = loadTerraformAllowlist();
  function createAnalysisContext(): AnalysisContext {
    const files = new TerraformFiles(request.tree.root, request.inputs);
    return { files, modules: new ModuleCache(files), allowlist, providers: request.providers, inputs: request.inputs };
  }
  const [shared, scratch] = [createAnalysisContext(), createAnalysisContext()];
  const { files } = shared;
  const search = searchTerraformRoots(request.tree, isRootSearchEnabled(request) ? shared : scratch);
  const roots = planRoots(request, search.roots, shared);
  const analyses = removeStaleCopies(
    roots.map((root) => analyzeRoot(root, shared, roots.length > 1)),
    files,
  );
  const compared = analyses.filter(({ root }) => root.directory !== null || root.stateFiles.length > 0);
  if (compared.length > 1) compared.forEach(prefixAddresses);

  for (const input of request.inputs.variables) {
    if ('name' in input && !roots.some(({ nodes }) => nodes[0]?.module.variables.has(input.name))) {
      files.report(createWarning(TERRAFORM_MESSAGES.variableUndeclared({ name: input.name })));
    }
  }
  const uncompared = findUncomparedOwners(request, search, roots, shared, scratch);
  const inputs = files.inputFiles;
  if (inputs.some(({ role }) => role !== 'source')) {
    files.report(createNotice(TERRAFORM_MESSAGES.secretsInMemory()));
  }
  const versions = [
    ...analyses.map(({ state }) => state?.terraformVersion),
    ...roots.map(({ nodes }) => nodes[0]?.module.requiredVersion),
  ];
  return {
    roots: compared.map(({ root }) => root),
    environmentNames: listEnvironmentNames(roots, request.inputs),
    resources: analyses.flatMap(({ resources }) => resources).sort((a, b) => compareText(a.address, b.address)),
    blockers: [...analyses.flatMap(({ blockers }) => blockers), ...uncompared],
    diagnostics: files.diagnostics,
    terraformVersion: versions.find(Boolean) ?? null,
    files: inputs,
    names: listBlockNames(roots),
  };
}

/** Removes leftover backups of a state, which would otherwise declare every resource a second time. */
function removeStaleCopies(analyses: RootAnalysis[], files: TerraformFiles): RootAnalysis[] {
  const byLineage = Map.groupBy(analyses, ({ state }) => state?.lineage);
  return analyses.filter(({ root, state, resources }) => {
    if (!state?.isUnassociated || state.lineage === null) return true;
    const newer = byLineage.get(state.lineage)?.find((other) => {
      const serialDifference = (other.state?.serial ?? 0) - state.serial;
      if (serialDifference < 0 || (serialDifference === 0 && other.state?.isUnassociated)) return false;
      const addresses = new Set(other.resources.map(({ address }) => address));
      return resources.filter(({ address }) => addresses.has(address)).length * 2 >= resources.length;
    });
    if (newer)
      files.report(
        createNotice(TERRAFORM_MESSAGES.stateCopy({ file: newer.root.stateFiles[0] ?? newer.root.name }), {
          file: root.stateFiles[0] ?? root.name,
        }),
      );
    return !newer;
  });
}

function listEnvironmentNames(
  roots: RootConfiguration[],
  { environment = {}, environmentNames = [] }: TerraformInputs,
): string[] {
  const declared = roots.flatMap(({ nodes }) => [...(nodes[0]?.module.variables.keys() ?? [])]);
  return sortUniqueStrings(
    declared.filter((name) => environment[`TF_VAR_${name}`] !== undefined || environmentNames.includes(name)),
  );
}

function prefixAddresses({ root, resources }: RootAnalysis): void {
  const prefix = `${root.name}::`;
  for (const resource of resources) {
    resource.address = prefix + resource.address;
    for (const reference of resource.references) reference.address = prefix + reference.address;
  }
}

function listBlockNames(roots: RootConfiguration[]): TerraformAnalysis['names'] {
  const modules = new Set(roots.flatMap(({ nodes }) => nodes.map(({ module }) => module)));
  return [...modules].flatMap(({ calls, variables }) => [
    ...[...calls].map(([name, block]) => ({ kind: 'module' as const, name, at: getHclLocation(block) })),
    ...[...variables].map(([name, block]) => ({ kind: 'variable' as const, name, at: getHclLocation(block) })),
  ]);
}
