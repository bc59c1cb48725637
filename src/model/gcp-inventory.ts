import * as z from 'zod';
import { jsonObjectSchema, jsonSchema } from './json.ts';
import { messagesSchema } from './message-schema.ts';

export const GCP_METHODS = ['asset_list', 'asset_search', 'per_service', 'asset_export'] as const;
export type GcpMethod = (typeof GCP_METHODS)[number];

export const SECONDARY_ROLES = [
  'identity',
  'access_control',
  'network_path',
  'encryption',
  'orchestration',
  'configuration',
] as const;
export type SecondaryRole = (typeof SECONDARY_ROLES)[number];

export const RELATIONSHIPS = [
  'data_dependency',
  'cache_dependency',
  'publishes_to',
  'reads_from',
  'writes_to',
  'dns_resolution',
  'network_membership',
  'identity_binding',
  'network_path',
  'access_control',
  'configuration',
  'encryption',
  'orchestration',
  'unknown_dependency',
] as const;
export type Relationship = (typeof RELATIONSHIPS)[number];

const count = z.int().nonnegative();
const confidence = z.number().min(0).max(1);
const stringListSchema = z.array(z.string());

const resourceSchema = z.object({
  address: z.string().min(1).describe('Unique. The Terraform address, or `type.name` for a live-only resource.'),
  type: z.string().min(1),
  name: z.string().describe('The Terraform label.'),
  classification: z.enum(['PRIMARY', 'SECONDARY']),
  tier: z.string().describe('The category: compute, database, storage, messaging, networking and so on.'),
  confidence: confidence.describe('Of the classification: 0.99 from a table, 0.65 from the type name, else 0.5.'),
  secondary_role: z.enum(SECONDARY_ROLES).optional(),
  serves: stringListSchema.optional().describe('The primaries that a secondary is joined to by references.'),
  config: jsonObjectSchema.describe("Under Terraform's attribute names. Live values win; unknown ones are left out."),
  depth: count,
  cluster_id: z.string().min(1),
  source: z.enum(['terraform', 'live', 'live+terraform']),
  finding_id: z
    .string()
    .optional()
    .describe('Its `id` in drift-report.json. An IAM binding or policy has several, and this is the worst.'),
  unmanaged_by_terraform: z.literal(true).optional(),
  not_found_live: z.literal(true).optional(),
});

const aiDetectionSchema = z.object({
  has_ai_workload: z.boolean(),
  confidence,
  confidence_level: z.enum(['very_high', 'high', 'medium', 'low', 'none']),
  signals_found: z.array(
    z.object({ method: z.string(), pattern: z.string(), confidence, evidence: z.string(), messages: messagesSchema }),
  ),
  ai_services: stringListSchema,
});

const liveMetadataSchema = z.object({
  found: z.boolean(),
  captured_at: z.string(),
  project: z.string().nullable().describe('The first of `projects`.'),
  projects: stringListSchema,
  method: z.enum(GCP_METHODS),
  cai_enable_offered: z.boolean(),
  cai_enable_accepted: z.boolean(),
  capture_warnings: stringListSchema.describe('Each names its call.'),
  messages: messagesSchema,
  unmapped_asset_types: z.record(z.string(), count),
  billing_accounts: z.record(z.string(), z.string()).optional().describe('By project, where it could be read.'),
  drift: z
    .object({
      resources_live_only: count,
      resources_terraform_only: count,
      config_conflicts: z.array(
        z.object({ address: z.string(), field: z.string(), terraform_value: jsonSchema, live_value: jsonSchema }),
      ),
    })
    .optional(),
});

const inventoryFields = z.object({
  metadata: z.object({
    report_date: z.iso.date(),
    project_directory: z.string(),
    terraform_version: z.string().nullable(),
    discovery_sources: z.array(z.enum(['terraform', 'live'])),
    clustering_mode: z.enum(['simplified', 'simplified_live']).optional(),
    parse_warnings: stringListSchema,
    messages: messagesSchema,
  }),
  summary: z.object({
    total_resources: count,
    primary_resources: count,
    secondary_resources: count,
    total_clusters: count,
    classification_coverage: z.literal('100%'),
  }),
  resources: z.array(resourceSchema),
  ai_detection: aiDetectionSchema,
  live_metadata: liveMetadataSchema.optional(),
});

const edgeSchema = z.object({
  from: z.string(),
  to: z.string(),
  relationship_type: z.enum(RELATIONSHIPS),
  evidence: z.object({ field_path: z.string(), reference: z.string() }),
});

const clusterSchema = z.object({
  cluster_id: z.string().min(1),
  gcp_region: z.string(),
  primary_resources: stringListSchema,
  secondary_resources: stringListSchema,
  network: z.string().nullable().describe('The cluster of the network that its resources are in.'),
  creation_order_depth: count,
  must_migrate_together: z.literal(true),
  dependencies: stringListSchema.describe('Cluster ids.'),
  edges: z.array(edgeSchema),
});

const clustersFields = z.object({
  clusters: z.array(clusterSchema),
  creation_order: z.array(z.object({ depth: count, clusters: stringListSchema })),
});

export type GcpInventory = z.infer<typeof inventoryFields>;
export type GcpInventoryResource = z.infer<typeof resourceSchema>;
export type GcpAiDetection = z.infer<typeof aiDetectionSchema>;
export type GcpClusters = z.infer<typeof clustersFields>;
export type GcpCluster = z.infer<typeof clusterSchema>;
export type GcpEdge = z.infer<typeof edgeSchema>;

/** A postcondition that does not hold: where, and what is wrong. */
type Violation = [path: (string | number)[], message: string];

function* findInventoryViolations({
  metadata,
  summary,
  resources,
  live_metadata: live,
}: GcpInventory): Generator<Violation> {
  const addresses = new Set<string>();
  for (const [index, resource] of resources.entries()) {
    if (addresses.has(resource.address)) yield [['resources', index, 'address'], 'is used twice'];
    addresses.add(resource.address);
    for (const field of ['secondary_role', 'serves'] as const) {
      if ((resource[field] !== undefined) === (resource.classification === 'SECONDARY')) continue;
      yield [['resources', index, field], 'belongs on every secondary and on no primary'];
    }
    if ('env' in resource.config) yield [['resources', index, 'config', 'env'], 'must be env_var_names'];
  }
  const primaryCount = resources.filter(({ classification }) => classification === 'PRIMARY').length;
  const counts = [
    ['total_resources', resources.length],
    ['primary_resources', primaryCount],
    ['secondary_resources', resources.length - primaryCount],
    ['total_clusters', new Set(resources.map((resource) => resource.cluster_id)).size],
  ] as const;
  for (const [field, actual] of counts) if (summary[field] !== actual) yield [['summary', field], `must be ${actual}`];
  if (metadata.discovery_sources.includes('live') !== (live !== undefined)) {
    yield [['live_metadata'], 'goes with a capture'];
  }
}

function* findClusterViolations({ clusters, creation_order: order }: GcpClusters): Generator<Violation> {
  const ids = new Set(clusters.map((cluster) => cluster.cluster_id));
  if (ids.size < clusters.length) yield [['clusters'], 'repeat an id'];
  const depths = new Map(order.flatMap((step) => step.clusters.map((id) => [id, step.depth])));
  if (depths.size !== ids.size) yield [['creation_order'], 'must list each cluster'];

  const members = new Set<string>();
  for (const [index, cluster] of clusters.entries()) {
    for (const address of [...cluster.primary_resources, ...cluster.secondary_resources]) {
      if (members.has(address)) yield [['clusters', index], 'holds a resource of another cluster'];
      members.add(address);
    }
    if (depths.get(cluster.cluster_id) !== cluster.creation_order_depth) {
      yield [['clusters', index, 'creation_order_depth'], 'disagrees with creation_order'];
    }
    if (![...cluster.dependencies, cluster.network ?? cluster.cluster_id].every((id) => ids.has(id))) {
      yield [['clusters', index, 'dependencies'], 'name an unknown cluster'];
    }
  }
  for (const [index, { edges }] of clusters.entries()) {
    if (edges.every(({ from, to }) => members.has(from) && members.has(to))) continue;
    yield [['clusters', index, 'edges'], 'name an unknown resource'];
  }
}

function createRefinement<Value>(findViolations: (value: Value) => Iterable<Violation>) {
  return (value: Value, context: z.RefinementCtx): void => {
    for (const [path, message] of findViolations(value)) context.addIssue({ code: 'custom', path, message });
  };
}

export const gcpInventorySchema = inventoryFields.superRefine(createRefinement(findInventoryViolations));
export const gcpClustersSchema = clustersFields.superRefine(createRefinement(findClusterViolations));
