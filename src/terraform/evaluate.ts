import type { Json } from '../model/json.ts';
import { isPartialObject, type PartialValue } from '../model/partial.ts';
import { isObject } from '../model/values.ts';
import { resolveAssignments } from './assignments.ts';
import { applyMoves } from './config/moves.ts';
import { findTypeHints } from './hints.ts';
import type { VariableAssignment } from './instance/context.ts';
import { StateRecords } from './instance/records.ts';
import { evaluateRoot, type RootEvaluation } from './instance/walk.ts';
import { hasRemoteState } from './roots/local.ts';
import type { AnalysisContext, RootConfiguration } from './roots/root.ts';
import { collectStateSecrets } from './state/retention.ts';
import { SecretIndex } from './state/secrets.ts';
import type { StateSnapshot } from './state/snapshot.ts';

/** A root's state and plan, at the addresses that its source uses. */
export interface RecordedState {
  records: StateRecords;
  /** The address in state of each object that a `moved` block renames. */
  formerAddresses: Map<string, string>;
  plan: StateSnapshot['plan'];
}

/** A plan includes its prior state, which is used when `state` is null. */
export function buildRecordedState(
  { nodes }: RootConfiguration,
  state: StateSnapshot | null,
  planned: StateSnapshot | null,
): RecordedState {
  const plan = planned?.plan ?? state?.plan ?? null;
  const { instances, formerAddresses } = applyMoves((state ?? planned)?.instances ?? [], nodes);
  return {
    records: new StateRecords(state !== null || planned !== null, instances, plan?.instances),
    formerAddresses,
    plan,
  };
}

export function buildSecretIndex({ records, plan }: RecordedState, { allowlist }: AnalysisContext): SecretIndex {
  const secrets = new SecretIndex();
  for (const instances of [records.current.values(), records.deposed, records.planned.values()])
    collectStateSecrets(instances, allowlist, secrets);
  for (const secret of plan?.secrets ?? []) secrets.add(secret);
  return secrets;
}

/** Evaluates a root's source, if it has any. `overrides` win over every other value of a variable. */
export function evaluateRootSource(
  root: RootConfiguration,
  recorded: RecordedState,
  shared: AnalysisContext,
  overrides: Iterable<[string, VariableAssignment]> = [],
): RootEvaluation | null {
  const [tree] = root.nodes;
  if (!tree) return null;
  const { files, allowlist, providers } = shared;
  return evaluateRoot(tree, {
    directory: tree.module.directory,
    // A remote backend can hold any number of workspaces, and `default` would be a guess among them.
    workspace: root.workspace ?? (hasRemoteState(root) ? null : 'default'),
    project: root.project,
    assignments: new Map([...resolveAssignments(root, recorded.plan, shared), ...overrides]),
    records: recorded.records,
    secrets: buildSecretIndex(recorded, shared),
    allowlist,
    providers,
    files,
  });
}

/** Counts the addresses and primitive values of the source that match the state, and those that differ. */
export function countStateMatches({ instances, absent, context }: RootEvaluation): { same: number; different: number } {
  const { current, planned } = context.settings.records;
  const counts = { same: 0, different: 0 };
  const compareValues = (value: PartialValue | undefined, recorded: Json | undefined): void => {
    if (Array.isArray(value) && Array.isArray(recorded)) {
      // Longer lists may be sets, which a state holds in another order.
      if (value.length === 1 && recorded.length === 1) compareValues(value[0], recorded[0]);
      else counts[value.length === recorded.length ? 'same' : 'different'] += 1;
    } else if (isPartialObject(value) && isObject(recorded)) {
      for (const [name, member] of Object.entries(value)) compareValues(member, recorded[name]);
    } else if (isPrimitive(value) && isPrimitive(recorded)) {
      counts[String(value).toLowerCase() === String(recorded).toLowerCase() ? 'same' : 'different'] += 1;
    }
  };
  for (const { address, code, providerDefaults } of instances) {
    const attributes = (current.get(address) ?? planned.get(address))?.attributes;
    counts[attributes ? 'same' : 'different'] += 1;
    compareValues({ project: providerDefaults.project ?? null, ...code }, attributes);
  }
  const declared = new Set(instances.map(({ address }) => address));
  for (const [address, { mode, type }] of current) {
    if (absent.length > 0 && address.startsWith('module.')) continue;
    if (mode === 'managed' && findTypeHints(context.settings.providers, type) && !declared.has(address))
      counts.different += 1;
  }
  return counts;
}

function isPrimitive(value: unknown): boolean {
  return value !== undefined && typeof value !== 'object';
}

/** The result of `countStateMatches` as a score from -1 to 1. */
export function computeAgreementScore(evaluation: RootEvaluation): number {
  const { same: matchCount, different: mismatchCount } = countStateMatches(evaluation);
  return (matchCount - mismatchCount) / (matchCount + mismatchCount || 1);
}
