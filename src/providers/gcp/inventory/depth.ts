import type { Relationship } from '../../../model/gcp-inventory.ts';
import type { Message } from '../../../model/message.ts';
import { compareText } from '../../../model/values.ts';
import { GCP_INVENTORY_MESSAGES } from './messages.ts';

/** A dependency of one cluster on another. */
export interface ClusterDependency {
  from: string;
  to: string;
  relationship: Relationship;
}

export interface ClusterOrdering {
  /** The dependencies that form no cycle. */
  acyclicDependencies: ClusterDependency[];
  /** The length of the longest path of dependencies from a cluster. */
  getDepth(cluster: string): number;
  warnings: Message[];
}

const RELATIONSHIPS_BY_PRIORITY: Relationship[] = [
  'network_membership',
  'data_dependency',
  'cache_dependency',
  'encryption',
  'network_path',
  'reads_from',
  'writes_to',
  'publishes_to',
  'identity_binding',
  'dns_resolution',
  'configuration',
  'access_control',
  'orchestration',
  'unknown_dependency',
];

/** Adds the dependencies in priority order, so the one that would close a cycle has the lowest priority in it. */
export function orderClusters(dependencies: ClusterDependency[]): ClusterOrdering {
  const getPriority = ({ relationship }: ClusterDependency): number => RELATIONSHIPS_BY_PRIORITY.indexOf(relationship);
  const dependencyByPair = new Map<string, ClusterDependency>();
  for (const dependency of dependencies) {
    const pair = `${dependency.from} ${dependency.to}`;
    const existingDependency = dependencyByPair.get(pair);
    if (!existingDependency || getPriority(dependency) < getPriority(existingDependency))
      dependencyByPair.set(pair, dependency);
  }

  const targets = new Map<string, string[]>();
  function isReachable(start: string, target: string): boolean {
    const visited = new Set([start]);
    for (const cluster of visited) for (const next of targets.get(cluster) ?? []) visited.add(next);
    return visited.has(target);
  }

  const acyclicDependencies: ClusterDependency[] = [];
  const warnings: Message[] = [];
  for (const [, dependency] of [...dependencyByPair].sort(
    ([a, x], [b, y]) => getPriority(x) - getPriority(y) || compareText(a, b),
  )) {
    const { from, to } = dependency;
    if (isReachable(to, from)) {
      warnings.push(GCP_INVENTORY_MESSAGES.clusterCycle(dependency));
      continue;
    }
    targets.getOrInsert(from, []).push(to);
    acyclicDependencies.push(dependency);
  }

  const depths = new Map<string, number>();
  function getDepth(cluster: string): number {
    return depths.getOrInsertComputed(cluster, () =>
      (targets.get(cluster) ?? []).reduce((maxDepth, next) => Math.max(maxDepth, getDepth(next) + 1), 0),
    );
  }
  return { acyclicDependencies, getDepth, warnings };
}
