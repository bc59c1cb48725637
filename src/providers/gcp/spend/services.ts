/** What a service on the bill is in Terraform. */
interface Service {
  name: RegExp;
  /** The type that it mostly bills for. */
  type: string | null;
  /** Every type that belongs to it, without `google_`. */
  types: RegExp;
}

function defineService(name: RegExp, type: string | null, types: RegExp): Service {
  return { name, type: type && `google_${type}`, types };
}

const SERVICES = [
  defineService(/^cloud run functions|^cloud functions/i, 'cloudfunctions2_function', /^cloudfunctions/),
  defineService(/^cloud run/i, 'cloud_run_service', /^cloud_run_/),
  defineService(/^cloud sql/i, 'sql_database_instance', /^sql_/),
  defineService(
    /^compute engine/i,
    'compute_instance',
    /^compute_(?!network$|subnetwork$|firewall$|route$)|^container_|^vpc_access/,
  ),
  defineService(/kubernetes engine/i, 'container_cluster', /^container_/),
  defineService(/^cloud storage/i, 'storage_bucket', /^storage_/),
  defineService(/^bigquery/i, 'bigquery_dataset', /^bigquery_/),
  defineService(/pub\/?sub/i, 'pubsub_topic', /^pubsub_/),
  defineService(/memorystore|redis/i, 'redis_instance', /^redis_|^memcache_|^memorystore_/),
  defineService(/spanner/i, 'spanner_instance', /^spanner_/),
  defineService(/firestore|datastore/i, 'firestore_database', /^firestore_|^datastore_/),
  defineService(/bigtable/i, 'bigtable_instance', /^bigtable_/),
  defineService(/alloydb/i, 'alloydb_cluster', /^alloydb_/),
  defineService(/filestore/i, 'filestore_instance', /^filestore_/),
  defineService(/^app engine/i, 'app_engine_application', /^app_engine_|^firestore_/),
  defineService(/^cloud dns/i, 'dns_managed_zone', /^dns_/),
  defineService(/secret manager/i, 'secret_manager_secret', /^secret_manager_/),
  defineService(/key management|\bkms\b/i, 'kms_crypto_key', /^kms_/),
  defineService(/artifact registry/i, 'artifact_registry_repository', /^artifact_registry_/),
  defineService(/^cloud tasks/i, 'cloud_tasks_queue', /^cloud_tasks_/),
  defineService(/^cloud scheduler/i, 'cloud_scheduler_job', /^cloud_scheduler_/),
  defineService(/^cloud build/i, 'cloudbuild_trigger', /^cloudbuild/),
  defineService(/composer/i, 'composer_environment', /^composer_/),
  defineService(/dataflow/i, 'dataflow_job', /^dataflow_/),
  defineService(/dataproc/i, 'dataproc_cluster', /^dataproc_/),
  defineService(/^workflows/i, 'workflows_workflow', /^workflows_/),
  defineService(/load balancing/i, 'compute_forwarding_rule', /^compute_.*(?:forwarding_rule|backend|url_map)/),
  defineService(/^networking|cloud (?:nat|cdn|armor|vpn)/i, 'compute_network', /^compute_|^network_|^vpc_access/),
  defineService(/vertex ai|ai platform/i, 'vertex_ai_endpoint', /^vertex_ai_|^notebooks_|^workbench_/),
  defineService(/document ai/i, 'document_ai_processor', /^document_ai_/),
  defineService(/dialogflow/i, 'dialogflow_agent', /^dialogflow_/),
  defineService(/monitoring/i, 'monitoring_alert_policy', /^monitoring_/),
  defineService(/logging/i, null, /^logging_/),
];

export function getServiceTerraformType(billedService: string): string | null {
  return SERVICES.find(({ name }) => name.test(billedService))?.type ?? null;
}

/** Tells the Terraform types that a service bills for. */
export function createServiceTypeMatcher(billedService: string): (type: string) => boolean {
  const types = SERVICES.find(({ name }) => name.test(billedService))?.types;
  return (type) => types?.test(type.replace(/^google_/, '')) ?? false;
}

/** The confidence is that of a bill which names the product. */
const AI_PRODUCTS = [
  { signal: 'vertex_ai', pattern: /vertex ai|ai platform/i, confidence: 0.85 },
  { signal: 'generative_ai', pattern: /generative (?:ai|language)|gemini/i, confidence: 0.95 },
  { signal: 'bigquery_ml', pattern: /bigquery ml/i, confidence: 0.8 },
  { signal: 'document_ai', pattern: /document ai/i, confidence: 0.85 },
  { signal: 'vision_ai', pattern: /vision a(?:i|pi)\b/i, confidence: 0.85 },
  { signal: 'speech_to_text', pattern: /speech-to-text|speech api/i, confidence: 0.85 },
  { signal: 'natural_language', pattern: /natural language/i, confidence: 0.85 },
  { signal: 'dialogflow', pattern: /dialogflow/i, confidence: 0.85 },
  // Cloud NAT and BigQuery's migration service translate too.
  { signal: 'translation', pattern: /^(?:cloud )?translate\b|(?<!address |sql |nat )translation/i, confidence: 0.85 },
];

const VERTEX_HIGH_SPEND = { costThreshold: 10, confidence: 0.98 };

/** The AI products that a service or its SKUs name. `getCost` gives the month's cost of whatever names one. */
export function detectBillingAiSignals(
  names: readonly string[],
  getCost: (pattern: RegExp) => number,
): { signal: string; confidence: number }[] {
  return AI_PRODUCTS.filter(({ pattern }) => names.some((name) => pattern.test(name))).map(
    ({ signal, pattern, confidence }) => ({
      signal,
      confidence:
        signal === 'vertex_ai' && getCost(pattern) > VERTEX_HIGH_SPEND.costThreshold
          ? VERTEX_HIGH_SPEND.confidence
          : confidence,
    }),
  );
}
