export interface LayoutEdge {
  from: number;
  to: number;
}

export interface LayoutPoint {
  column: number;
  /** Of its middle. */
  y: number;
}

export interface GraphLayout<Edge extends LayoutEdge> {
  nodes: LayoutPoint[];
  /** For each link, the spots that it passes, from its left end to its right end. */
  routes: { link: Edge; points: LayoutPoint[]; backwards: boolean }[];
  columns: number;
  height: number;
}

interface Slot extends LayoutPoint {
  height: number;
  left: Slot[];
  right: Slot[];
}

const DUMMY_NODE_HEIGHT = 9;
const SWEEP_COUNT = 4;

/**
 * Lays a small graph out in columns, each node left of what it depends on. A link that spans several columns gets a
 * passage in each, so that it runs between the nodes and never behind one.
 */
export function computeGraphLayout<Edge extends LayoutEdge>(
  nodeCount: number,
  links: Edge[],
  rowHeight: number,
): GraphLayout<Edge> {
  const depths = computeDepths(nodeCount, links);
  const maxDepth = Math.max(0, ...depths);
  const columns: Slot[][] = Array.from({ length: maxDepth + 1 }, () => []);
  const addSlot = (column: number, height: number): Slot => {
    const slot: Slot = { column, y: 0, height, left: [], right: [] };
    columns[column]?.push(slot);
    return slot;
  };
  const nodes = depths.map((depth) => addSlot(maxDepth - depth, rowHeight));

  const routes = links.flatMap((link) => {
    const [from, to] = [nodes[link.from], nodes[link.to]];
    if (!from || !to || from.column === to.column) return [];
    const backwards = from.column > to.column;
    const [start, end] = backwards ? [to, from] : [from, to];
    const points = [start];
    for (let tail = start; tail !== end;) {
      const next = tail.column + 1 === end.column ? end : addSlot(tail.column + 1, DUMMY_NODE_HEIGHT);
      tail.right.push(next);
      next.left.push(tail);
      points.push(next);
      tail = next;
    }
    return [{ link, points, backwards }];
  });

  const height = Math.max(...columns.map(sumHeights));
  for (const column of columns) positionColumn(column, height, (slot) => slot.y);
  for (let sweep = 0; sweep < SWEEP_COUNT; sweep++) {
    for (const column of columns) positionColumn(column, height, (slot) => getMeanY(slot.left) ?? slot.y);
    for (const column of columns.toReversed()) positionColumn(column, height, (slot) => getMeanY(slot.right) ?? slot.y);
  }
  return { nodes, routes, columns: columns.length, height };
}

/** The longest chain of dependencies below each node. A link that closes a cycle counts for nothing. */
function computeDepths(nodeCount: number, links: LayoutEdge[]): number[] {
  const depths = new Map<number, number>();
  function getDepth(node: number): number {
    const cachedDepth = depths.get(node);
    if (cachedDepth !== undefined) return cachedDepth;
    depths.set(node, -1);
    const childDepths = links.filter(({ from }) => from === node).map(({ to }) => getDepth(to) + 1);
    depths.set(node, Math.max(0, ...childDepths));
    return getDepth(node);
  }
  return Array.from({ length: nodeCount }, (_, node) => getDepth(node));
}

/** Orders a column by where each slot would like to be, and moves each as near to there as the others allow. */
function positionColumn(column: Slot[], height: number, getTargetY: (slot: Slot) => number): void {
  const targets = column.map((slot) => ({ slot, y: getTargetY(slot) })).sort((a, b) => a.y - b.y);
  const groups: { slots: Slot[]; pull: number; top: number }[] = [];
  for (const { slot, y } of targets) {
    let [slots, targetYSum] = [[slot], y];
    for (;;) {
      const size = sumHeights(slots);
      const top = Math.min(Math.max(targetYSum / slots.length - size / 2, 0), height - size);
      const previousGroup = groups.at(-1);
      if (!previousGroup || previousGroup.top + sumHeights(previousGroup.slots) <= top) {
        groups.push({ slots, pull: targetYSum, top });
        break;
      }
      groups.pop();
      [slots, targetYSum] = [[...previousGroup.slots, ...slots], previousGroup.pull + targetYSum];
    }
  }
  for (const { slots, top } of groups) {
    let y = top;
    for (const slot of slots) {
      slot.y = Math.round(y + slot.height / 2);
      y += slot.height;
    }
  }
}

function sumHeights(slots: Slot[]): number {
  return slots.reduce((sum, { height }) => sum + height, 0);
}

function getMeanY(slots: Slot[]): number | null {
  return slots.length === 0 ? null : slots.reduce((sum, { y }) => sum + y, 0) / slots.length;
}
