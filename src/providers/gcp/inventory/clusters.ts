import type { GcpCluster, GcpClusters } from '../../../model/gcp-inventory.ts';
import type { Message } from '../../../model/message.ts';
import { compareText, createLookup, sortUniqueStrings } from '../../../model/values.ts';
import { NETWORK_TYPE } from './classify.ts';
import { orderClusters } from './depth.ts';
import type { GcpInventoryEdge } from './edges.ts';
import type { GcpInventoryEntry } from './entries.ts';

export interface ClusteringResult extends GcpClusters {
  clusterByEntry: Map<GcpInventoryEntry, GcpCluster>;
  warnings: Message[];
}

export interface ClusterInputs {
  /** Sorted by address. */
  entries: GcpInventoryEntry[];
  edges: GcpInventoryEdge[];
  served: Map<GcpInventoryEntry, GcpInventoryEntry[]>;
  /** Each primary has its own cluster, and depths are not computed. */
  simplified: boolean;
}

export function buildClusters(inputs: ClusterInputs): ClusteringResult {
  const { entries, edges, simplified } = inputs;
  const leaders = chooseLeaders(inputs);
  const countByPrefix = new Map<string, number>();
  const clusterByEntry = new Map<GcpInventoryEntry, GcpCluster>();
  const clusters: GcpCluster[] = [];
  const networks = new Set<string>();

  const groups = [...Map.groupBy(entries, (entry) => leaders.get(entry) ?? entry)];
  for (const [leader, members] of groups.sort(([a], [b]) => compareText(a.address, b.address))) {
    const idPrefix = `${leader.tier}_${leader.service}_${leader.region}`;
    const sequenceNumber = (countByPrefix.get(idPrefix) ?? 0) + 1;
    countByPrefix.set(idPrefix, sequenceNumber);
    const cluster: GcpCluster = {
      cluster_id: `${idPrefix}_${String(sequenceNumber).padStart(3, '0')}`,
      gcp_region: leader.region,
      primary_resources: members.filter(({ role }) => role === null).map(({ address }) => address),
      secondary_resources: members.filter(({ role }) => role !== null).map(({ address }) => address),
      network: null,
      creation_order_depth: leader.type === NETWORK_TYPE ? 0 : 1,
      must_migrate_together: true,
      dependencies: [],
      edges: [],
    };
    if (leader.type === NETWORK_TYPE) networks.add(cluster.cluster_id);
    for (const member of members) clusterByEntry.set(member, cluster);
    clusters.push(cluster);
  }

  const clusterDependencies = edges.flatMap(({ from, to, relationship, evidence }) => {
    const [sourceCluster, targetCluster] = [clusterByEntry.get(from), clusterByEntry.get(to)];
    if (!sourceCluster || !targetCluster) return [];
    sourceCluster.edges.push({ from: from.address, to: to.address, relationship_type: relationship, evidence });
    if (sourceCluster === targetCluster || networks.has(sourceCluster.cluster_id)) return [];
    if (relationship === 'network_membership') sourceCluster.network ??= targetCluster.cluster_id;
    // A grant follows both of the things that it joins, and an API precedes them all, wherever they are filed.
    if (relationship === 'access_control' || to.type === 'google_project_service') return [];
    return [{ from: sourceCluster.cluster_id, to: targetCluster.cluster_id, relationship }];
  });
  const layout = simplified ? null : orderClusters(clusterDependencies);
  const dependenciesByCluster = Map.groupBy(layout?.acyclicDependencies ?? clusterDependencies, ({ from }) => from);
  for (const cluster of clusters) {
    cluster.dependencies = sortUniqueStrings((dependenciesByCluster.get(cluster.cluster_id) ?? []).map(({ to }) => to));
    if (layout) cluster.creation_order_depth = layout.getDepth(cluster.cluster_id);
  }

  clusters.sort((a, b) => a.creation_order_depth - b.creation_order_depth || compareText(a.cluster_id, b.cluster_id));
  const order = [...Map.groupBy(clusters, (cluster) => cluster.creation_order_depth)].map(([depth, level]) => ({
    depth,
    clusters: level.map((cluster) => cluster.cluster_id),
  }));
  return { clusters, creation_order: order, clusterByEntry, warnings: layout?.warnings ?? [] };
}

/** For each resource, the one after which its cluster is named. */
function chooseLeaders({
  entries,
  edges,
  served,
  simplified,
}: ClusterInputs): Map<GcpInventoryEntry, GcpInventoryEntry> {
  const leaders = new Map<GcpInventoryEntry, GcpInventoryEntry>();
  const firstEntryByKey = new Map<string, GcpInventoryEntry>();

  const primaries = entries.filter(({ role }) => role === null);
  for (const entry of primaries) {
    leaders.set(
      entry,
      simplified || entry.type === NETWORK_TYPE
        ? entry
        : firstEntryByKey.getOrInsert(`${entry.type} ${entry.region}`, entry),
    );
  }
  if (!simplified) mergeMutuallyDependentClusters(leaders, edges);

  const findPrimaryByApi = createLookup(primaries.toReversed(), ({ api, project }) => `${api} ${project}`);
  const networkByEntry = new Map<GcpInventoryEntry, GcpInventoryEntry>();
  for (const { from, to, relationship } of edges) {
    if (relationship === 'network_membership') networkByEntry.getOrInsert(from, to);
  }
  function findOwningPrimary(entry: GcpInventoryEntry): GcpInventoryEntry | undefined {
    const primariesServed = served.get(entry) ?? [];
    if (entry.type === 'google_project_service') {
      return findPrimaryByApi(`${entry.config.service} ${entry.project}`) ?? primariesServed[0];
    }
    const network =
      entry.role === 'network_path' &&
      (networkByEntry.get(entry) ?? primariesServed.find(({ type }) => type === NETWORK_TYPE));
    return network || primariesServed[0];
  }
  for (const entry of entries) {
    if (entry.role === null) continue;
    const owningPrimary = findOwningPrimary(entry);
    leaders.set(
      entry,
      owningPrimary
        ? (leaders.get(owningPrimary) ?? owningPrimary)
        : firstEntryByKey.getOrInsert(`${entry.tier} ${entry.region}`, entry),
    );
  }
  return leaders;
}

/** Clusters that each hold data the other needs cannot be created apart. */
function mergeMutuallyDependentClusters(
  leaders: Map<GcpInventoryEntry, GcpInventoryEntry>,
  edges: GcpInventoryEdge[],
): void {
  const mergedInto = new Map<GcpInventoryEntry, GcpInventoryEntry>();
  const findRoot = (entry: GcpInventoryEntry): GcpInventoryEntry => {
    let root = entry;
    for (let next = mergedInto.get(root); next; next = mergedInto.get(root)) root = next;
    return root;
  };
  const pairs = new Map<string, [GcpInventoryEntry, GcpInventoryEntry]>();
  for (const edge of edges) {
    const [from, to] = [leaders.get(edge.from), leaders.get(edge.to)];
    if (from && to && edge.relationship === 'data_dependency') pairs.set(`${from.address}\n${to.address}`, [from, to]);
  }
  for (const [from, to] of pairs.values()) {
    const [first, second] = [findRoot(from), findRoot(to)].sort((a, b) => compareText(a.address, b.address));
    if (first && second && first !== second && pairs.has(`${to.address}\n${from.address}`))
      mergedInto.set(second, first);
  }
  if (mergedInto.size === 0) return;
  for (const [entry, leader] of leaders) leaders.set(entry, findRoot(leader));
}
