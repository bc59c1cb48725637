import { compareText } from '../../../model/values.ts';
import type { GcpInventoryEdge } from './edges.ts';
import type { GcpInventoryEntry } from './entries.ts';

/** Nearly everything refers to these, so a path through one would join every resource to every other. */
const HUB_TYPES = ['google_project', 'google_project_service', 'google_folder'];

/** Beyond this, each of a thousand addresses in a subnet would list each of its thousand machines. */
export const MAX_SERVED_PRIMARIES = 100;

/**
 * The primaries that each secondary reaches through references in either direction, passing through secondaries.
 * Where that is more than `MAX_SERVED_PRIMARIES`, a secondary lists its own neighbours if it has any, and else the first few.
 */
export function findServedPrimaries(
  entries: GcpInventoryEntry[],
  edges: GcpInventoryEdge[],
): Map<GcpInventoryEntry, GcpInventoryEntry[]> {
  const neighbours = new Map(entries.filter(({ role }) => role).map((entry) => [entry, new Set<GcpInventoryEntry>()]));
  for (const { from, to } of edges) {
    neighbours.get(from)?.add(to);
    neighbours.get(to)?.add(from);
  }
  const listAdjacentPrimaries = (group: Iterable<GcpInventoryEntry>): GcpInventoryEntry[] => {
    const adjacentEntries = [...group].flatMap((member) => [...(neighbours.get(member) ?? [])]);
    return [...new Set(adjacentEntries.filter(({ role }) => role === null))].sort((a, b) =>
      compareText(a.address, b.address),
    );
  };

  const served = new Map<GcpInventoryEntry, GcpInventoryEntry[]>();
  for (const start of neighbours.keys()) {
    if (served.has(start)) continue;
    const group = new Set([start]);
    for (const member of HUB_TYPES.includes(start.type) ? [] : group) {
      for (const next of neighbours.get(member) ?? []) if (next.role && !HUB_TYPES.includes(next.type)) group.add(next);
    }
    const reachablePrimaries = listAdjacentPrimaries(group);
    const fallbackPrimaries = reachablePrimaries.slice(0, 3);
    for (const member of group) {
      const memberPrimaries =
        reachablePrimaries.length > MAX_SERVED_PRIMARIES ? listAdjacentPrimaries([member]) : reachablePrimaries;
      served.set(member, memberPrimaries.length > 0 ? memberPrimaries : fallbackPrimaries);
    }
  }
  return served;
}
