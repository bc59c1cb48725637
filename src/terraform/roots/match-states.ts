import { basename, dirname } from 'node:path';
import { UnreadableFile } from '../../text/read.ts';
import { stripInstanceKeys } from '../address.ts';
import { isModuleLoaded } from '../config/tree.ts';
import { buildRecordedState, computeAgreementScore, evaluateRootSource } from '../evaluate.ts';
import { formatInstanceAddress, type StateSnapshot } from '../state/snapshot.ts';
import { type AnalysisContext, memoizeStateSource, type RootConfiguration, type StateSource } from './root.ts';

/** A state or a plan that is not yet tied to one root. */
export interface UnassignedState {
  source: StateSource;
  candidates: RootConfiguration[];
  /** The user has said that it belongs to one of the candidates. */
  certain: boolean;
}

interface StateRootPair {
  unassigned: UnassignedState;
  root: RootConfiguration;
  score: number;
}

/** Enough of a state to tell which source it came from. */
const SAMPLE_SIZE = 50;
/** Each trial evaluates a root. */
const MAX_TRIAL_EVALUATIONS = 100;

/**
 * Finds the root of each state: by the blocks that they share, then by the file's name, then by how many of the
 * values agree. A state that fits two roots equally gets neither, since the wrong source would show as drift.
 */
export function matchStatesToRoots(
  states: UnassignedState[],
  shared: AnalysisContext,
): Map<UnassignedState, RootConfiguration> {
  const pairs = states.flatMap((unassigned) => listCandidatePairs(unassigned, states.length));
  const [byState, byRoot] = [
    Map.groupBy(pairs, ({ unassigned }) => unassigned),
    Map.groupBy(pairs, ({ root }) => root),
  ];
  const ambiguousPairs = pairs.filter(
    ({ unassigned, root }) => (byState.get(unassigned)?.length ?? 0) + (byRoot.get(root)?.length ?? 0) > 2,
  );
  if (ambiguousPairs.length <= MAX_TRIAL_EVALUATIONS) {
    for (const pair of ambiguousPairs) {
      const snapshot = pair.unassigned.source.load();
      if (snapshot instanceof UnreadableFile) continue;
      const evaluation = evaluateRootSource(pair.root, buildRecordedState(pair.root, snapshot, snapshot), shared);
      pair.score += evaluation ? computeAgreementScore(evaluation) : 0;
    }
  }

  const matchedRoots = new Map<UnassignedState, RootConfiguration>();
  const assignedRoots = new Set<RootConfiguration>();
  for (const { unassigned, root, score } of pairs.toSorted((a, b) => b.score - a.score)) {
    const tied = byState
      .get(unassigned)
      ?.some((other) => !isSameRoot(other.root, root) && other.score === score && !assignedRoots.has(other.root));
    if (matchedRoots.has(unassigned) || assignedRoots.has(root) || tied) continue;
    matchedRoots.set(unassigned, root);
    assignedRoots.add(root);
  }
  return matchedRoots;
}

/** Clones of a root, created for several states, share its name until the states are assigned. */
function isSameRoot(one: RootConfiguration, other: RootConfiguration): boolean {
  return one.name === other.name && one.directory === other.directory;
}

function listCandidatePairs(unassigned: UnassignedState, stateCount: number): StateRootPair[] {
  const { candidates, certain } = unassigned;
  const [first] = candidates;
  if (!first) return [];
  if (certain && candidates.length === 1 && stateCount === 1) return [{ unassigned, root: first, score: 0 }];

  unassigned.source = memoizeStateSource(unassigned.source);
  const { path, file } = unassigned.source;
  const blocks = sampleBlockAddresses(unassigned.source.load());
  const pathTokens = new Set(file.split(/[/._]/));
  const pairs = candidates.flatMap((root) => {
    const matchRatio = blocks.filter((address) => declaresAddress(root, address)).length / (blocks.length || 1);
    const isInRootDirectory = path !== null && dirname(path) === root.directory;
    if (
      matchRatio < 0.5 &&
      !certain &&
      !(isInRootDirectory && (blocks.length === 0 || basename(file) === 'terraform.tfstate'))
    )
      return [];
    return [
      {
        unassigned,
        root,
        score:
          Math.round(matchRatio * 10) * 10 +
          (isInRootDirectory ? 4 : 0) +
          (pathTokens.has(basename(root.name)) ? 4 : 0),
      },
    ];
  });
  const maxScore = pairs.reduce((maximum, { score }) => Math.max(maximum, score), 0);
  return pairs.filter(({ score }) => score === maxScore);
}

/** Whether at least half of the blocks that a state records are in the source of `root`. */
export function matchesSource(source: StateSource, root: RootConfiguration): boolean {
  const blocks = sampleBlockAddresses(source.load());
  return blocks.length > 0 && blocks.filter((address) => declaresAddress(root, address)).length * 2 >= blocks.length;
}

function sampleBlockAddresses(snapshot: StateSnapshot | UnreadableFile): string[] {
  const blocks = new Set<string>();
  if (snapshot instanceof UnreadableFile) return [];
  for (const instance of [...snapshot.instances, ...(snapshot.plan?.instances ?? [])]) {
    if (
      instance.mode === 'managed' &&
      blocks.add(stripInstanceKeys(formatInstanceAddress(instance))).size >= SAMPLE_SIZE
    )
      break;
  }
  return [...blocks];
}

function declaresAddress({ nodes }: RootConfiguration, address: string): boolean {
  const names = address.split('.');
  let node = nodes[0];
  for (let index = 0; node && index < names.length - 2; index += 2) {
    const child = node.children.get(names[index + 1] ?? '');
    if (!isModuleLoaded(child)) return child !== undefined;
    node = child;
  }
  return node?.module.resources.has(names.slice(-2).join('.')) ?? false;
}
