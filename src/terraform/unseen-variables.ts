import type { DeclaredResource } from '../model/declared.ts';
import { isPartialObject, type PartialObject, type PartialValue, UNKNOWN, Unknown } from '../model/partial.ts';
import { resolveAssignments, UNKNOWN_ASSIGNMENT } from './assignments.ts';
import { canIdentitiesMatch, getDeclaredIdentity } from './bounds.ts';
import { computeAgreementScore, countStateMatches, evaluateRootSource, type RecordedState } from './evaluate.ts';
import type { TerraformHints } from './hints.ts';
import type { VariableAssignment } from './instance/context.ts';
import { isSensitiveVariable } from './instance/variables.ts';
import type { RootEvaluation, SourceInstance } from './instance/walk.ts';
import { TERRAFORM_MESSAGES } from './messages.ts';
import type { AnalysisContext, RootConfiguration } from './roots/root.ts';

/** A variable file that nothing loads. */
export interface UnusedVarFile {
  file: string;
  assignments: Map<string, VariableAssignment>;
}

/**
 * A state may have been applied with values that we were not given. The defaults would then show as changes that wait
 * to be applied, so a variable is unknown when the state contradicts the value that we have for it.
 */
export function selectBestEvaluation(
  root: RootConfiguration,
  recorded: RecordedState,
  unusedVarFiles: UnusedVarFile[],
  shared: AnalysisContext,
): RootEvaluation | null {
  const baseline = evaluateRootSource(root, recorded, shared);
  if (!baseline || !recorded.records.hasState || recorded.plan) return baseline;
  const overridable = listOverridableDefaults(root, shared);
  if (unusedVarFiles.length === 0 && overridable.length === 0) return baseline;
  const evaluateWithUnknowns = (names: string[]): RootEvaluation | null =>
    evaluateRootSource(
      root,
      recorded,
      shared,
      names.map((name) => [name, UNKNOWN_ASSIGNMENT]),
    );

  const score = computeAgreementScore(baseline);
  const uncertainNames = unusedVarFiles.flatMap(({ assignments }) => {
    const trial = evaluateRootSource(root, recorded, shared, assignments);
    return trial && computeAgreementScore(trial) > score ? [...assignments.keys()] : [];
  });
  if (uncertainNames.length > 0) return evaluateWithUnknowns(uncertainNames);

  const { different: mismatchCount } = countStateMatches(baseline);
  const conservativeEvaluation = mismatchCount > 0 && overridable.length > 0 ? evaluateWithUnknowns(overridable) : null;
  return conservativeEvaluation && countStateMatches(conservativeEvaluation).different < mismatchCount
    ? conservativeEvaluation
    : baseline;
}

/**
 * A required variable with no value shows that the root gets its inputs from somewhere else, which can override its
 * defaults too. A sensitive one shows nothing: secrets are passed that way even when everything else is in files.
 */
export function listOverridableDefaults(root: RootConfiguration, shared: AnalysisContext): string[] {
  const assigned = resolveAssignments(root, null, shared);
  const unassignedVariables = [...(root.nodes[0]?.module.variables ?? [])].filter(([name]) => !assigned.has(name));
  const incomplete = unassignedVariables.some(
    ([, block]) => !block.attributes.has('default') && !isSensitiveVariable(block),
  );
  return incomplete
    ? unassignedVariables.filter(([, block]) => block.attributes.has('default')).map(([name]) => name)
    : [];
}

/**
 * With no state, nothing says whether an unused file was applied. Where it configures the same object differently,
 * the value is unknown. Where it would not declare that object at all, the finding says so.
 */
export function applyUnusedVarFile(
  resources: DeclaredResource[],
  file: string,
  declared: SourceInstance[],
  providers: readonly TerraformHints[],
): void {
  const byAddress = new Map(declared.map((instance) => [instance.address, instance]));
  for (const resource of resources) {
    const { address, code, providerDefaults } = resource;
    if (!code || resource.instances === 'unknown') continue;
    const alternative = byAddress.get(address);
    if (
      alternative &&
      canIdentitiesMatch(getDeclaredIdentity(resource, providers), getDeclaredIdentity(alternative, providers))
    ) {
      resource.code = intersectValues(code, alternative.code) as PartialObject;
      resource.providerDefaults = intersectValues(providerDefaults, alternative.providerDefaults) as PartialObject;
    } else {
      const note = TERRAFORM_MESSAGES.undeclaredWithVarFile({ file });
      resource.assumption ??= { reason: 'unused_var_file', note };
    }
  }
}

function intersectValues(left: PartialValue | undefined, right: PartialValue | undefined): PartialValue {
  if (left instanceof Unknown) return left;
  if (isPartialObject(left) && isPartialObject(right)) {
    const [leftMembers, rightMembers] = [new Map(Object.entries(left)), new Map(Object.entries(right))];
    const names = new Set([...leftMembers.keys(), ...rightMembers.keys()]);
    return Object.fromEntries(
      [...names].map((name) => [name, intersectValues(leftMembers.get(name), rightMembers.get(name))]),
    );
  }
  if (Array.isArray(left) && Array.isArray(right) && left.length === right.length)
    return left.map((item, index) => intersectValues(item, right[index]));
  return left !== undefined && left === right ? left : UNKNOWN;
}
