// The ids and links that the Google provider computes from a resource's arguments.
import type { AttributeFormulas, FormulaHints } from '../../../terraform/hints.ts';

const COMPUTE_API = 'https://www.googleapis.com/compute/v1/';
const SERVICE_ACCOUNT_EMAIL = '{account_id}@{project_host}.iam.gserviceaccount.com';

function defineProjectFormulas(path: string, extraFormulas: AttributeFormulas = {}): AttributeFormulas {
  return { id: `projects/{project}/${path}`, ...extraFormulas };
}

function defineComputeFormulas(path: string): AttributeFormulas {
  return defineProjectFormulas(`${path}/{name}`, { self_link: `${COMPUTE_API}projects/{project}/${path}/{name}` });
}

/** For a type whose `name` is its id. */
function defineNamedFormulas(path: string): AttributeFormulas {
  return defineProjectFormulas(path, { name: `projects/{project}/${path}` });
}

const FORMULAS_BY_TYPE: Readonly<Record<string, AttributeFormulas>> = {
  google_artifact_registry_repository: defineProjectFormulas('locations/{location}/repositories/{repository_id}', {
    name: '{repository_id}',
  }),
  google_bigquery_dataset: defineProjectFormulas('datasets/{dataset_id}'),
  google_bigquery_table: defineProjectFormulas('datasets/{dataset_id}/tables/{table_id}'),
  google_cloud_run_service: { id: 'locations/{location}/namespaces/{project}/services/{name}' },
  google_cloud_run_v2_job: defineProjectFormulas('locations/{location}/jobs/{name}'),
  google_cloud_run_v2_service: defineProjectFormulas('locations/{location}/services/{name}'),
  google_cloud_scheduler_job: defineProjectFormulas('locations/{region}/jobs/{name}'),
  google_cloud_tasks_queue: defineProjectFormulas('locations/{location}/queues/{name}'),
  google_cloudfunctions2_function: defineProjectFormulas('locations/{location}/functions/{name}'),
  google_cloudfunctions_function: defineProjectFormulas('locations/{region}/functions/{name}'),
  google_compute_address: defineComputeFormulas('regions/{region}/addresses'),
  google_compute_backend_bucket: defineComputeFormulas('global/backendBuckets'),
  google_compute_backend_service: defineComputeFormulas('global/backendServices'),
  google_compute_disk: defineComputeFormulas('zones/{zone}/disks'),
  google_compute_firewall: defineComputeFormulas('global/firewalls'),
  google_compute_forwarding_rule: defineComputeFormulas('regions/{region}/forwardingRules'),
  google_compute_global_address: defineComputeFormulas('global/addresses'),
  google_compute_global_forwarding_rule: defineComputeFormulas('global/forwardingRules'),
  google_compute_health_check: defineComputeFormulas('global/healthChecks'),
  google_compute_instance: defineComputeFormulas('zones/{zone}/instances'),
  google_compute_managed_ssl_certificate: defineComputeFormulas('global/sslCertificates'),
  google_compute_network: defineComputeFormulas('global/networks'),
  google_compute_region_backend_service: defineComputeFormulas('regions/{region}/backendServices'),
  google_compute_region_network_endpoint_group: defineComputeFormulas('regions/{region}/networkEndpointGroups'),
  google_compute_route: defineComputeFormulas('global/routes'),
  google_compute_router: defineComputeFormulas('regions/{region}/routers'),
  google_compute_router_nat: { id: '{project}/{region}/{router}/{name}' },
  google_compute_security_policy: defineComputeFormulas('global/securityPolicies'),
  google_compute_subnetwork: defineComputeFormulas('regions/{region}/subnetworks'),
  google_compute_target_http_proxy: defineComputeFormulas('global/targetHttpProxies'),
  google_compute_target_https_proxy: defineComputeFormulas('global/targetHttpsProxies'),
  google_compute_url_map: defineComputeFormulas('global/urlMaps'),
  google_container_cluster: defineProjectFormulas('locations/{location}/clusters/{name}'),
  google_dns_managed_zone: defineProjectFormulas('managedZones/{name}'),
  google_kms_crypto_key: { id: '{key_ring*}/cryptoKeys/{name}' },
  google_kms_key_ring: defineProjectFormulas('locations/{location}/keyRings/{name}'),
  google_project: { id: 'projects/{project_id}' },
  google_project_iam_custom_role: defineNamedFormulas('roles/{role_id}'),
  google_project_service: { id: '{project}/{service}' },
  google_pubsub_schema: defineProjectFormulas('schemas/{name}'),
  google_pubsub_subscription: defineProjectFormulas('subscriptions/{name}'),
  google_pubsub_topic: defineProjectFormulas('topics/{name}'),
  google_redis_instance: defineProjectFormulas('locations/{region}/instances/{name}'),
  google_secret_manager_secret: defineProjectFormulas('secrets/{secret_id}'),
  google_service_account: {
    ...defineNamedFormulas(`serviceAccounts/${SERVICE_ACCOUNT_EMAIL}`),
    email: SERVICE_ACCOUNT_EMAIL,
    member: `serviceAccount:${SERVICE_ACCOUNT_EMAIL}`,
  },
  google_sql_database: defineProjectFormulas('instances/{instance}/databases/{name}'),
  google_sql_database_instance: { id: '{name}', connection_name: '{project}:{region}:{name}' },
  google_storage_bucket: {
    id: '{name}',
    url: 'gs://{name}',
    self_link: 'https://www.googleapis.com/storage/v1/b/{name}',
  },
  google_vpc_access_connector: defineProjectFormulas('locations/{region}/connectors/{name}'),
};

export const GCP_FORMULAS: FormulaHints = {
  byType: FORMULAS_BY_TYPE,
  placeholders: {
    // The project `example.com:shop` has its service accounts at `shop.example.com`.
    project_host: { attribute: 'project', formatValue: (project) => project.split(':').reverse().join('.') },
  },
  // The provider accepts other formats of these two arguments, for which the formulas would be wrong.
  isApplicable(type, getString) {
    if (type === 'google_service_account') return !getString('account_id')?.includes('@');
    return type !== 'google_kms_crypto_key' || (getString('key_ring')?.startsWith('projects/') ?? true);
  },
};

/** Implements `TerraformHints.getInheritedDefault`. */
export function getInheritedDefault(type: string, attribute: string, isDataSource: boolean): string | null {
  if (type === 'google_project') return isDataSource && attribute === 'project_id' ? 'project' : null;
  if (attribute !== 'project' && attribute !== 'region' && attribute !== 'zone') return null;
  if (type === 'google_client_config') return attribute;
  const formulas = Object.hasOwn(FORMULAS_BY_TYPE, type) ? Object.values(FORMULAS_BY_TYPE[type] ?? {}) : [];
  const isInherited =
    attribute === 'project'
      ? formulas.length > 0 && type !== 'google_kms_crypto_key'
      : formulas.some((formula) => formula.includes(`{${attribute}}`));
  return isInherited ? attribute : null;
}
