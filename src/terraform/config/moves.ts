import { type AddressStep, formatAddressSteps, parseAddressSteps } from '../address.ts';
import { formatInstanceAddress, type RecordedInstance } from '../state/snapshot.ts';
import { parseAddressExpression } from './traversal.ts';
import { isModuleLoaded, type ModuleNode } from './tree.ts';

interface Move {
  from: AddressStep[];
  to: AddressStep[];
}

/** Longer than any real history of renames. It terminates a cycle of moves. */
const MAX_MOVE_CHAIN_LENGTH = 100;

/**
 * Gives a state's objects the addresses that the source has for them, since the state keeps the old ones until the
 * next apply. Returns the old address of each object that moved, by its new one.
 */
export function applyMoves(
  instances: RecordedInstance[],
  nodes: ModuleNode[],
): { instances: RecordedInstance[]; formerAddresses: Map<string, string> } {
  const [root] = nodes;
  const formerAddresses = new Map<string, string>();
  if (!root) return { instances, formerAddresses };
  const moves = new Map(nodes.filter(({ module }) => module.moves.length > 0).map((node) => [node, indexMoves(node)]));
  let occupiedAddresses: Set<string> | null = null;

  const moved = instances.map((instance) => {
    if (instance.mode === 'data') return instance;
    const target = applyImpliedMove(moves.size > 0 ? followMoves(instance, root, moves) : instance, root);
    if (target === instance) return instance;
    // Terraform leaves an object where it is when another one has the new address.
    occupiedAddresses ??= new Set(instances.filter(({ deposed }) => deposed === null).map(formatInstanceAddress));
    if (occupiedAddresses.has(formatInstanceAddress(target))) return instance;
    formerAddresses.set(formatInstanceAddress(target), formatInstanceAddress(instance));
    return target;
  });
  return { instances: moved, formerAddresses };
}

/** A move that names an instance is found by that instance, so that a thousand of them are not tried one by one. */
function indexMoves({ module }: ModuleNode): Map<string, Move[]> {
  const moves = module.moves.flatMap(({ attributes }) => {
    const [from, to] = ['from', 'to'].map((name) => parseAddressExpression(attributes.get(name)?.value));
    return from && to && from.length % 2 === 0 && to.length % 2 === 0 ? [{ from, to }] : [];
  });
  return Map.groupBy(moves, ({ from }) => formatAddressSteps(from));
}

function followMoves(
  instance: RecordedInstance,
  root: ModuleNode,
  moves: Map<ModuleNode, Map<string, Move[]>>,
): RecordedInstance {
  const start = parseAddressSteps(formatInstanceAddress(instance));
  let steps = start;
  for (let round = 0; round < MAX_MOVE_CHAIN_LENGTH; round++) {
    const next = applyNextMove(steps, root, moves);
    if (!next) break;
    steps = next;
  }
  const [type, label] = steps.slice(-2);
  if (steps === start || !type || !label) return instance;
  return {
    ...instance,
    module: formatAddressSteps(steps.slice(0, -2)),
    type: type.name,
    label: label.name,
    key: label.key,
  };
}

function applyNextMove(
  steps: AddressStep[],
  root: ModuleNode,
  moves: Map<ModuleNode, Map<string, Move[]>>,
): AddressStep[] | null {
  let node = root;
  for (let start = 0; start < steps.length; start += 2) {
    const moduleMoves = moves.get(node);
    for (let end = steps.length; moduleMoves && end > start; end -= 2) {
      const relativeSteps = steps.slice(start, end);
      const { name = '', key = null } = relativeSteps.at(-1) ?? {};
      const isBlockMove = ({ from, to }: Move): boolean => from.at(-1)?.key === null && to.at(-1)?.key === null;
      // With no key at either end a move applies to the entire block, and each instance keeps its key.
      const exact = moduleMoves.get(formatAddressSteps(relativeSteps))?.[0];
      const blockMove =
        key === null
          ? undefined
          : moduleMoves.get(formatAddressSteps(relativeSteps.with(-1, { name, key: null })))?.find(isBlockMove);
      const to = exact?.to ?? blockMove?.to.with(-1, { name: blockMove.to.at(-1)?.name ?? '', key });
      if (to) return [...steps.slice(0, start), ...to, ...steps.slice(end)];
    }
    const child = node.children.get(steps[start + 1]?.name ?? '');
    if (steps[start]?.name !== 'module' || !isModuleLoaded(child)) return null;
    node = child;
  }
  return null;
}

/** Adding `count` to a block makes its object the first instance, and removing `count` undoes that. */
function applyImpliedMove(instance: RecordedInstance, root: ModuleNode): RecordedInstance {
  const { module, type, label, key } = instance;
  if (key !== null && key !== 0) return instance;
  let node = root;
  for (const [index, { name }] of module === '' ? [] : parseAddressSteps(module).entries()) {
    if (index % 2 === 0) continue;
    const child = node.children.get(name);
    if (!isModuleLoaded(child)) return instance;
    node = child;
  }
  const attributes = node.module.resources.get(`${type}.${label}`)?.attributes;
  if (!attributes || attributes.has('for_each') || attributes.has('count') === (key === 0)) return instance;
  return { ...instance, key: key === 0 ? null : 0 };
}
