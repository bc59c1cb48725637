import type { LiveResource } from '../../../drift/drift-input.ts';
import type { GcpEdge, Relationship } from '../../../model/gcp-inventory.ts';
import { compareText } from '../../../model/values.ts';
import { createGcpReferenceFinder } from '../drift/index.ts';
import { NETWORK_TYPE } from './classify.ts';
import type { GcpInventoryEntry } from './entries.ts';

export interface GcpInventoryEdge {
  from: GcpInventoryEntry;
  to: GcpInventoryEntry;
  relationship: Relationship;
  evidence: GcpEdge['evidence'];
}

/** What is in one of these is in its network. */
const NETWORK_CHILD_TYPES = ['google_vpc_access_connector', 'google_compute_subnetwork'];

const CACHE_TYPE_PATTERN = /^google_(?:redis_(?:instance|cluster)|memcache_instance)$/;
const DATABASE_TYPE_PATTERN = /^google_(?:sql_database|spanner_database|bigtable_table|alloydb_instance)$/;
const CONSUMER_TYPE_PATTERN = /^google_(?:pubsub_subscription|eventarc_trigger)$/;
const OUTPUT_FIELD = /log|destination|output|export|backup|bigquery_?config|cloud_?storage_?config/i;

/** The edges between resources, from Terraform's references and from live fields that resolve to another resource. */
export function findEdges(entries: GcpInventoryEntry[], live: LiveResource[]): GcpInventoryEdge[] {
  const byAddress = new Map<string, GcpInventoryEntry>();
  const byKey = new Map<string, GcpInventoryEntry>();
  for (const entry of entries) {
    byAddress.set(entry.address, entry);
    for (const { key } of entry.live) byKey.set(key, entry);
  }
  const listReferences = createGcpReferenceFinder(live);

  const directEdges = new Map<GcpInventoryEntry, GcpInventoryEdge[]>();
  for (const from of entries) {
    const edges: GcpInventoryEdge[] = [];
    const addEdge = (to: GcpInventoryEntry | undefined, field: string, reference: string): void => {
      if (!to || to === from) return;
      edges.push({
        from,
        to,
        relationship: inferRelationship(from, to, field),
        evidence: { field_path: field, reference },
      });
    };
    // An argument that reads several attributes of one resource is one edge.
    let visitedPairs: Set<string> | undefined;
    for (const { field, address, attribute } of from.declared?.references ?? []) {
      const pair = `${field} ${address}`;
      visitedPairs ??= new Set();
      if (visitedPairs.has(pair)) continue;
      visitedPairs.add(pair);
      addEdge(byAddress.get(address), field, attribute === null ? address : `${address}.${attribute}`);
    }
    for (const resource of from.live) {
      for (const { key, fieldPath, reference } of listReferences(resource))
        addEdge(byKey.get(key), fieldPath, reference);
    }
    if (edges.length > 0) directEdges.set(from, edges);
  }

  const isNetworkPathEdge = ({ to, relationship }: GcpInventoryEdge): boolean =>
    relationship === 'network_path' && NETWORK_CHILD_TYPES.includes(to.type);
  /** A connector may name its subnet alone, so the way can be two steps long. */
  function findNetwork(entry: GcpInventoryEntry, maxHops: number): GcpInventoryEntry | undefined {
    const edges = directEdges.get(entry) ?? [];
    const next = edges.find(isNetworkPathEdge)?.to;
    const network = edges.find(({ relationship }) => relationship === 'network_membership')?.to;
    return network ?? (next && maxHops > 1 ? findNetwork(next, maxHops - 1) : undefined);
  }

  return [...directEdges.values()].flatMap((edges) => {
    if (edges.length === 1 && !edges.some(isNetworkPathEdge)) return edges;
    const directNetworks = new Set(
      edges.filter(({ relationship }) => relationship === 'network_membership').map(({ to }) => to),
    );
    const transitiveEdges = edges.filter(isNetworkPathEdge).flatMap((edge): GcpInventoryEdge[] => {
      const network = findNetwork(edge.to, 2);
      return network && !directNetworks.has(network)
        ? [{ ...edge, to: network, relationship: 'network_membership' }]
        : [];
    });
    if (edges.length + transitiveEdges.length < 2) return edges;
    const uniqueEdges = new Map([...edges, ...transitiveEdges].map((edge) => [getEdgeKey(edge), edge]));
    return [...uniqueEdges].sort(([a], [b]) => compareText(a, b)).map(([, edge]) => edge);
  });
}

function getEdgeKey({ to, relationship, evidence }: GcpInventoryEdge): string {
  return [to.address, relationship, evidence.field_path, evidence.reference].join('\n');
}

function inferRelationship(from: GcpInventoryEntry, to: GcpInventoryEntry, field: string): Relationship {
  if (field === 'depends_on') return 'orchestration';
  if (from.role === 'access_control') return 'access_control';
  if (to.type === NETWORK_TYPE) return 'network_membership';
  if (to.type === 'google_dns_managed_zone' || from.type === 'google_dns_record_set') return 'dns_resolution';
  if (to.role === 'identity') return 'identity_binding';
  if (to.role !== null && to.role !== 'configuration') return to.role;

  if (to.type === 'google_pubsub_subscription') return 'reads_from';
  if (to.tier === 'messaging' && to.role === null) {
    const isConsumer =
      (CONSUMER_TYPE_PATTERN.test(from.type) || /trigger/i.test(field)) && !/dead_?letter/i.test(field);
    return isConsumer ? 'reads_from' : 'publishes_to';
  }
  // A table, a user or a node pool is part of what it refers to.
  if (getProduct(from) === getProduct(to) && (from.role !== null || from.type === 'google_container_node_pool')) {
    return 'configuration';
  }
  if (CACHE_TYPE_PATTERN.test(to.type)) return 'cache_dependency';
  if ((to.tier === 'database' && to.role === null) || DATABASE_TYPE_PATTERN.test(to.type)) return 'data_dependency';
  if (to.tier === 'storage') return OUTPUT_FIELD.test(field) ? 'writes_to' : 'reads_from';
  if (from.role === 'orchestration') return 'orchestration';
  return from.role === null && to.role === null ? 'unknown_dependency' : 'configuration';
}

function getProduct({ type }: GcpInventoryEntry): string | undefined {
  return /^google_(?:cloud_)?([a-z]+)/.exec(type)?.[1];
}
