import { readFieldValue } from '../../../../drift/field.ts';
import { couldEqual, type PartialValue, Unknown } from '../../../../model/partial.ts';
import { asText } from '../../../../model/values.ts';
import { KUBERNETES_MARKER } from '../../../../secrets/free-text.ts';
import { flattenStrings } from '../../resources/fields.ts';
import { loadBalancingDefinitions } from '../../resources/services/load-balancing.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import type { GcpLiveResource } from '../resources.ts';
import {
  classifyAsChild,
  classifyAsOwned,
  classifyAsUnverified,
  type GcpPlatformRule,
  type GcpRuleContext,
  getResourceLabels,
  toComputeTypes,
} from './rule.ts';

const CLUSTER_TYPE = 'google_container_cluster';

/** `gke-<cluster, cut short>-...-<hash>`, or `gk3-` for Autopilot. */
const GKE_NAME = /^gk[e3]-(.+)-[0-9a-f]{8}(?:-|$)/;
const FIREWALL_NAME = /^gk[e3]-(.+)-[0-9a-f]{6,}-(?:master|vms|all|ssh|inkubelet|exkubelet|mcsd|ipv6-all)$/;
const KUBERNETES_NAME =
  /^(?:k8s[12]-[a-z0-9-]*[a-z0-9]{8}-|k8s-(?:fw|be|um|tp|tps|fws|ssl|ig)-|k8s-[0-9a-f]{16}-node|k8s-.+-hc$|gkegw1-|gkemcg1-|mcrt-[0-9a-f]{8}-|a[0-9a-f]{31}$)/;

/** GKE cuts a cluster's name to no fewer characters than this when it names what the cluster needs. */
const MIN_TRUNCATED_NAME_LENGTH = 12;

function findClusterByPrefix(namePrefix: string, clusters: GcpLiveResource[]): GcpLiveResource | undefined {
  return clusters.find(({ name }) =>
    `${namePrefix}-`.startsWith(
      name.length > MIN_TRUNCATED_NAME_LENGTH ? name.slice(0, MIN_TRUNCATED_NAME_LENGTH) : `${name}-`,
    ),
  );
}

/** Without a cluster it is either left over, or the cluster was not captured. */
function classifyWithoutCluster(
  { scope }: GcpLiveResource,
  context: GcpRuleContext,
): ReturnType<GcpPlatformRule['classify']> {
  return context.isListed(CLUSTER_TYPE, scope) ? null : classifyAsUnverified(GCP_DRIFT_MESSAGES.clustersNotListed());
}

function declaresPool(name: string, pools: PartialValue | undefined): boolean {
  return [pools ?? []].flat().some((pool) => {
    if (pool instanceof Unknown) return true;
    const [poolName, prefix] = ['name', 'name_prefix'].map((key) => readFieldValue({ pool }, `pool.${key}`));
    if (typeof poolName === 'string' || poolName instanceof Unknown) return couldEqual(poolName, name);
    return prefix instanceof Unknown || name.startsWith(asText(prefix) ?? '');
  });
}

export const GKE_RULES: GcpPlatformRule[] = [
  {
    reason: 'cluster_node_pool',
    summary: "A pool that its cluster's block declares or that GKE provisions, and any pool of an unmanaged cluster",
    types: ['google_container_node_pool'],
    classify(pool, context) {
      const cluster = context.getParent(pool);
      if (!cluster) return null;
      const declared = context.getExpectedResource(cluster)?.declared;
      const isAutoProvisioned =
        readFieldValue(cluster.data, 'autopilot.enabled') === true ||
        readFieldValue(pool.data, 'autoscaling.autoprovisioned') === true;
      if (!declared || isAutoProvisioned) return classifyAsChild(cluster);
      // The state lists every pool that a refresh saw, so the source decides where there is one.
      const attributes = declared.code ?? declared.state ?? {};
      const isRetainedDefaultPool =
        pool.name === 'default-pool' && String(attributes.remove_default_node_pool) !== 'true';
      return isRetainedDefaultPool || declaresPool(pool.name, attributes.node_pool) ? classifyAsChild(cluster) : null;
    },
  },
  {
    reason: 'gke_node',
    summary: "A cluster's VMs, their disks, groups and templates",
    types: toComputeTypes(
      'instance',
      'disk',
      'instance_group',
      'instance_group_manager',
      'instance_template',
      'region_instance_template',
    ),
    classify(resource, context) {
      const owner = context.getOwner(resource);
      if (owner?.type === 'google_container_node_pool') return classifyAsChild(owner);
      const labels = getResourceLabels(resource);
      const namePrefix = GKE_NAME.exec(resource.name)?.[1];
      const hasNodeLabel = Object.hasOwn(labels, 'goog-gke-node');
      if (!hasNodeLabel && namePrefix === undefined) return null;
      if (
        resource.type === 'google_compute_disk' &&
        resource.isPathCaptured('users') &&
        flattenStrings(resource.data.users).length === 0 &&
        !owner
      )
        return null;
      const cluster = findClusterByPrefix(
        asText(labels['goog-k8s-cluster-name']) ?? namePrefix ?? '',
        context.listByType(CLUSTER_TYPE, resource.scope),
      );
      if (cluster) return classifyAsChild(cluster);
      return hasNodeLabel ? classifyAsOwned(GCP_DRIFT_MESSAGES.gkeNode()) : classifyWithoutCluster(resource, context);
    },
  },
  {
    reason: 'gke_volume',
    summary: 'The disk of a persistent volume, while its cluster exists',
    types: toComputeTypes('disk', 'region_disk'),
    classify(disk, context) {
      const labels = getResourceLabels(disk);
      if (!Object.hasOwn(labels, 'goog-gke-volume') && !/(?:^|-)pvc-[0-9a-f]{8}-[0-9a-f]{4}-/.test(disk.name))
        return null;
      const name = asText(labels['goog-k8s-cluster-name']);
      const cluster = context.listByType(CLUSTER_TYPE, disk.scope).find((each) => name === null || each.name === name);
      return cluster ? classifyAsOwned(GCP_DRIFT_MESSAGES.gkeVolume()) : classifyWithoutCluster(disk, context);
    },
  },
  {
    reason: 'gke_network',
    summary: "A cluster's firewall rules, routes, private endpoint and DNS zones",
    types: [
      ...toComputeTypes('firewall', 'route', 'subnetwork', 'address', 'forwarding_rule'),
      'google_dns_managed_zone',
    ],
    classify(resource, context) {
      const namePrefix = (resource.type === 'google_compute_firewall' ? FIREWALL_NAME : GKE_NAME).exec(
        resource.name,
      )?.[1];
      if (namePrefix === undefined)
        return resource.data.description === 'k8s-node-route' ? classifyAsOwned(GCP_DRIFT_MESSAGES.gkeRoute()) : null;
      // In a Shared VPC these are in the host project, and the cluster is not.
      const cluster =
        findClusterByPrefix(namePrefix, context.listByType(CLUSTER_TYPE, resource.scope)) ??
        findClusterByPrefix(namePrefix, context.listByType(CLUSTER_TYPE, null));
      return cluster ? classifyAsChild(cluster) : classifyAsUnverified(GCP_DRIFT_MESSAGES.gkeNetworkWithoutCluster());
    },
  },
  {
    reason: 'gke_load_balancer',
    summary: 'What Kubernetes makes for a Service, an Ingress or a Gateway',
    types: [
      ...loadBalancingDefinitions.map(({ type }) => type),
      ...toComputeTypes('firewall', 'address', 'global_address', 'instance_group'),
    ],
    classify({ name, data }, context) {
      if (data.description !== KUBERNETES_MARKER && !KUBERNETES_NAME.test(name)) return null;
      return context.listByType(CLUSTER_TYPE, null).length > 0
        ? classifyAsOwned(GCP_DRIFT_MESSAGES.gkeLoadBalancer())
        : classifyAsUnverified(GCP_DRIFT_MESSAGES.gkeLoadBalancerWithoutCluster());
    },
  },
];
