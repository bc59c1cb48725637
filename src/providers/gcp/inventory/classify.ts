import type { SecondaryRole } from '../../../model/gcp-inventory.ts';
import { GCP_TERRAFORM_TYPES } from '../resources/registry.ts';

export interface GcpTypeClassification {
  tier: string;
  /** The service's word in a cluster id. */
  service: string;
  /** Null for a primary. */
  role: SecondaryRole | null;
  confidence: number;
  /** The API that a primary needs. */
  api?: string;
}

export const NETWORK_TYPE = 'google_compute_network';

const TABLE_CONFIDENCE = 0.99;
const PATTERN_CONFIDENCE = 0.65;
const DEFAULT_CONFIDENCE = 0.5;

/** By tier: each type, without its `google_`, with its word in a cluster id and its API. */
const PRIMARY_TYPES_BY_TIER: Record<string, Record<string, [service: string, api: string]>> = {
  compute: {
    cloud_run_service: ['cloudrun', 'run'],
    cloud_run_v2_service: ['cloudrun', 'run'],
    cloud_run_v2_job: ['cloudrunjob', 'run'],
    container_cluster: ['gke', 'container'],
    container_node_pool: ['gkepool', 'container'],
    compute_instance: ['vm', 'compute'],
    cloudfunctions_function: ['functions', 'cloudfunctions'],
    cloudfunctions2_function: ['functions', 'cloudfunctions'],
    app_engine_application: ['appengine', 'appengine'],
  },
  database: {
    sql_database_instance: ['sql', 'sqladmin'],
    spanner_instance: ['spanner', 'spanner'],
    firestore_database: ['firestore', 'firestore'],
    bigtable_instance: ['bigtable', 'bigtableadmin'],
    redis_instance: ['redis', 'redis'],
    alloydb_cluster: ['alloydb', 'alloydb'],
  },
  storage: {
    storage_bucket: ['gcs', 'storage'],
    filestore_instance: ['filestore', 'file'],
    bigquery_dataset: ['bigquery', 'bigquery'],
  },
  messaging: { pubsub_topic: ['pubsub', 'pubsub'], cloud_tasks_queue: ['tasks', 'cloudtasks'] },
  networking: {
    compute_network: ['vpc', 'compute'],
    compute_security_policy: ['armor', 'compute'],
    dns_managed_zone: ['dns', 'dns'],
  },
  monitoring: { monitoring_alert_policy: ['alerts', 'monitoring'] },
};

/** Each role's own types, then the words that suggest it in a type that no table has. */
const ROLE_PATTERNS: [role: SecondaryRole, types: RegExp, words: RegExp][] = [
  [
    'access_control',
    /_iam_(?:member|binding|policy|audit_config|custom_role)$/,
    /(?:^|_)(?:iam|acl|access_control)(?:_|$)/,
  ],
  ['identity', /^service_account(?:_key)?$/, /(?:^|_)(?:service_accounts?|identity)(?:_|$)/],
  [
    'network_path',
    /^(?:compute_(?:subnetwork|firewall|router|router_nat|router_peer|route|(?:global_)?address|network_peering)|vpc_access_connector|service_networking_connection)$/,
    /(?:^|_)(?:subnetwork|firewall|router|nat|vpn|vpc|peering|interconnect)(?:_|$)/,
  ],
  ['encryption', /^kms_(?:key_ring|crypto_key)$/, /(?:^|_)kms_/],
  [
    'orchestration',
    /^(?:project_service|cloud_scheduler_job|workflows_workflow)$/,
    /(?:^|_)(?:scheduler|workflows?|eventarc|composer)_/,
  ],
];

/** The category of a secondary whose role does not settle it. The first that matches wins. */
const TIER_PATTERNS: [tier: string, words: RegExp][] = [
  [
    'networking',
    /^(?:dns|network|certificate)|^compute_.*(?:forwarding|proxy|url_map|backend|health_check|ssl|network)/,
  ],
  ['compute', /^(?:compute|cloud_run|container|cloudfunctions|app_engine|gke)/],
  ['database', /^(?:sql|spanner|firestore|bigtable|redis|alloydb|memcache|datastore)/],
  ['storage', /^(?:storage|filestore|bigquery|artifact)/],
  ['messaging', /^(?:pubsub|cloud_tasks)/],
  ['monitoring', /^(?:monitoring|logging)/],
  ['security', /^secret/],
  ['ai', /^(?:vertex|document_ai|dialogflow|notebooks|workbench)/],
];

const ROLE_TIERS: Partial<Record<SecondaryRole, string>> = {
  identity: 'security',
  access_control: 'security',
  encryption: 'security',
  network_path: 'networking',
  orchestration: 'orchestration',
};

export function classifyGcpType(type: string): GcpTypeClassification {
  const name = type.replace(/^google_/, '');
  for (const [tier, types] of Object.entries(PRIMARY_TYPES_BY_TIER)) {
    const [service, api] = (Object.hasOwn(types, name) && types[name]) || [];
    if (service) return { tier, service, role: null, confidence: TABLE_CONFIDENCE, api: `${api}.googleapis.com` };
  }
  const listedRole = ROLE_PATTERNS.find(([, types]) => types.test(name))?.[0];
  const inferredRole = ROLE_PATTERNS.find(([, , keywordPattern]) => keywordPattern.test(name))?.[0];
  const role = listedRole ?? inferredRole ?? 'configuration';
  const tier =
    ROLE_TIERS[role] ?? TIER_PATTERNS.find(([, keywordPattern]) => keywordPattern.test(name))?.[0] ?? 'other';
  const isInTable =
    listedRole !== undefined || GCP_TERRAFORM_TYPES.has(type) || type === 'google_secret_manager_secret_version';
  return {
    tier,
    service: 'shared',
    role,
    confidence: isInTable ? TABLE_CONFIDENCE : inferredRole ? PATTERN_CONFIDENCE : DEFAULT_CONFIDENCE,
  };
}
