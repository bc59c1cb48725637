import { basename, dirname, join, posix } from 'node:path';
import type { BoundFile } from '../../model/declared.ts';
import { compareText } from '../../model/values.ts';
import { UnreadableFile } from '../../text/read.ts';
import type { CapturedState } from './captured.ts';
import { findLocalStates } from './local.ts';
import { matchesSource, matchStatesToRoots, type UnassignedState } from './match-states.ts';
import { findRootsByName, type TerraformRequest } from './request.ts';
import {
  type AnalysisContext,
  createEmptyRoot,
  createStateSource,
  type RootConfiguration,
  type StateSource,
} from './root.ts';
import { isSampleDirectory } from './search.ts';

/** Several states that are bound to one root are its environments, and each needs the source. */
export function cloneRootsForStates(
  states: BoundFile[],
  roots: RootConfiguration[],
  shared: AnalysisContext,
): RootConfiguration[] {
  const bound = states.flatMap(({ root }) => (root === null ? [] : [findRootsByName('--state', root, roots, shared)]));
  return [...Map.groupBy(bound, ([first]) => first).values()].flatMap((rootGroups) =>
    rootGroups.slice(rootGroups[0]?.length).flatMap(([root]) => (root ? [{ ...root }] : [])),
  );
}

/** A path whose name indicates a backup: `backups/x.tfstate`, `old.tfstate`, `2021.tfstate`. */
const BACKUP_PATH =
  /(?:^|[/._-])(?:backups?|bak|old|archived?|snapshots?|copy|orig|errored|(?:19|20)\d\d(?:\d{4})?)(?=[/._ -])/i;

/** States of several lineages that were captured for one root are its environments, if they match its source. */
export function cloneRootsForLineages(captured: CapturedState[], roots: RootConfiguration[]): RootConfiguration[] {
  const byName = Map.groupBy(captured, ({ name }) => name);
  return roots.flatMap((root) => {
    const states = byName.get(root.name) ?? [];
    const matching = states.length > 1 ? states.filter(({ source }) => matchesSource(source, root)) : [];
    return matching.slice(1).map(() => ({ ...root }));
  });
}

/**
 * A flag wins over a captured state, that over a stack's, and that over a local one, unless the local one is a later
 * serial of the captured one. Returns the states of no root.
 */
export function attachStates(
  { tree, inputs }: TerraformRequest,
  roots: RootConfiguration[],
  captured: CapturedState[],
  isSearchEnabled: boolean,
  shared: AnalysisContext,
): RootConfiguration[] {
  const { files } = shared;
  const unowned: RootConfiguration[] = [];
  const assignedRoots = new Set<RootConfiguration>();
  const attachToRoots = (states: (UnassignedState & { name?: string })[], slot: 'state' | 'plan'): void => {
    const matchedRoots = matchStatesToRoots(states, shared);
    for (const unassigned of states) {
      const root = matchedRoots.get(unassigned) ?? createStateOnlyRoot(unassigned.source, unassigned.name, shared);
      if (!matchedRoots.has(unassigned)) unowned.push(root);
      root[slot] = unassigned.source;
      root.workspace ??=
        /(?:^|\/)terraform\.tfstate\.d\/([^/]+)\/terraform\.tfstate$/.exec(unassigned.source.file)?.[1] ?? null;
      assignedRoots.add(root);
    }
  };
  const toUnassignedStates = (list: BoundFile[], slot: 'state' | 'plan'): UnassignedState[] =>
    list
      .toSorted((a, b) => compareText(a.path, b.path))
      .map(({ root, path }) => ({
        source: createStateSource(files, path, slot),
        candidates: root === null ? roots : findRootsByName(`--${slot}`, root, roots, shared),
        certain: root !== null || (roots.length === 1 && list.length === 1),
      }));
  attachToRoots(toUnassignedStates(inputs.states, 'state'), 'state');
  attachToRoots(toUnassignedStates(inputs.plans, 'plan'), 'plan');

  const byName = Map.groupBy(roots, ({ name }) => name);
  const successfulCaptures = Map.groupBy(
    captured.filter(({ succeeded }) => succeeded),
    ({ name }) => name,
  );
  for (const [name, states] of successfulCaptures) {
    const candidates = byName.get(name)?.filter((root) => !assignedRoots.has(root)) ?? [];
    if (states.length > 1 && candidates.length > 0)
      attachToRoots(
        states.map(({ source }) => ({ name, source, candidates, certain: false })),
        'state',
      );
  }
  const locals = new Map(roots.map((root) => [root, findLocalStates(root, files)]));
  const localStateAssignments = new Map<string, UnassignedState>();
  const flagFiles = new Set(inputs.states.map(({ path }) => files.getDisplayPath(path)));
  for (const root of roots) {
    if (assignedRoots.has(root)) continue;
    const [firstCapture, secondCapture] = successfulCaptures.get(root.name) ?? [];
    const source = locals.get(root)?.get(root.workspace ?? 'default');
    if (firstCapture && !secondCapture)
      root.state = source && isLaterSerial(source, firstCapture.source) ? source : firstCapture.source;
    if (!source || root.state || flagFiles.has(source.file)) continue;
    if (source.isPossiblyStale) root.staleStates = [source];
    else
      localStateAssignments.set(source.file, {
        source,
        certain: true,
        candidates: [...(localStateAssignments.get(source.file)?.candidates ?? []), root],
      });
  }
  // Stacks that share a directory and a workspace have one local state between them.
  for (const assignment of localStateAssignments.values()) attachToRoots([assignment], 'state');

  const stateless = roots.filter((root) => !root.state && !root.plan);
  const unmatchedCaptures = captured.filter(({ name, succeeded }) => succeeded && !byName.has(name));
  const local = new Set([...locals.values()].flatMap((states) => [...states.values()].map(({ file }) => file)));
  const unassociatedFiles = tree.files.filter(
    ({ path }) =>
      !flagFiles.has(path) && path.endsWith('.tfstate') && !local.has(path) && !isSampleDirectory(posix.dirname(path)),
  );
  const defaultStateFiles = new Set(
    roots.map(({ directory }) => files.getDisplayPath(join(directory ?? '', 'terraform.tfstate'))),
  );
  const stackStates = new Set(roots.map(({ state }) => state?.file));
  const discoveredStates = unassociatedFiles
    .filter(({ path }) => !defaultStateFiles.has(path) && !stackStates.has(path))
    .map(({ path }): StateSource => {
      const isSelected = isSearchEnabled && inputs.states.length === 0;
      return {
        ...createStateSource(files, join(tree.root, path)),
        isUnassociated: true,
        isPossiblyStale: !isSelected || BACKUP_PATH.test(path),
      };
    });
  attachToRoots(
    [
      ...unmatchedCaptures.map(({ name, source }) => ({ name, source, candidates: stateless, certain: false })),
      ...discoveredStates.map((source) => ({
        source,
        candidates: source.isPossiblyStale ? [] : stateless,
        certain: false,
      })),
    ],
    'state',
  );
  // Beside source, a state that matches none of it is as likely to be obsolete as to be another root's.
  const hasSource = roots.some(({ nodes }) => nodes.length > 0);
  for (const root of unowned) {
    const { state } = root;
    const isUnmatched = hasSource && state?.isUnassociated && posix.basename(state.file) !== 'terraform.tfstate';
    if (state && (state.isPossiblyStale || isUnmatched)) Object.assign(root, { state: null, staleStates: [state] });
  }
  for (const { name, source, succeeded } of captured) {
    const [root] = byName.get(name) ?? [];
    if (root && !succeeded && !root.plan) root.state ??= source;
  }

  const used = new Set([...roots, ...unowned].map(({ state }) => state?.file));
  for (const root of roots) {
    const otherWorkspaceStates = [...(locals.get(root) ?? [])].filter(
      ([name, { file }]) => name !== (root.workspace ?? 'default') && !used.has(file),
    );
    root.otherStates = otherWorkspaceStates;
    for (const [, { file }] of otherWorkspaceStates) used.add(file);
  }
  return unowned;
}

function isLaterSerial(candidate: StateSource, current: StateSource): boolean {
  const [next, previous] = [candidate.load(), current.load()];
  if (next instanceof UnreadableFile || previous instanceof UnreadableFile) return false;
  return next.lineage !== null && next.lineage === previous.lineage && next.serial > previous.serial;
}

function createStateOnlyRoot(
  { path, file }: StateSource,
  name: string | undefined,
  { files }: AnalysisContext,
): RootConfiguration {
  return createEmptyRoot(
    name ?? (path !== null && basename(path) === 'terraform.tfstate' ? files.getDisplayPath(dirname(path)) : file),
  );
}
