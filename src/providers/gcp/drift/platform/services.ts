import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import {
  classifyAsEdited,
  classifyAsOwned,
  classifyAsUnverified,
  type GcpPlatformRule,
  toComputeTypes,
} from './rule.ts';

const REGION_PATTERN = '[a-z]+-[a-z]+\\d+';

/** With the project's id and number written as `{id}` and `{number}`. */
const STAGING_BUCKET = new RegExp(
  `^(?:${[
    `gcf-(?:v2-)?(?:sources|uploads)-\\{number\\}[-.].+`,
    `run-sources-\\{id\\}-${REGION_PATTERN}`,
    `\\{id\\}_(?:${REGION_PATTERN}_)?cloudbuild`,
    `(?:staging\\.|(?:[a-z]+\\.)?artifacts\\.|${REGION_PATTERN}\\.deploy-artifacts\\.)?\\{id\\}\\.appspot\\.com`,
    `\\{id\\}\\.firebasestorage\\.app`,
    `(?:dataproc-(?:staging|temp)|dataflow-staging)-[a-z0-9-]+-\\{number\\}(?:-.+)?`,
    `\\{number\\}-(?:${REGION_PATTERN}|global)-cloudbuild-logs`,
  ].join('|')})$`,
);

const SYSTEM_DATABASES: Record<string, string[]> = {
  MYSQL: ['mysql', 'sys', 'information_schema', 'performance_schema'],
  POSTGRES: ['postgres', 'template0', 'template1', 'cloudsqladmin'],
  SQLSERVER: ['master', 'model', 'msdb', 'tempdb'],
};
const SYSTEM_USER: Record<string, RegExp> = {
  MYSQL: /^(?:root|mysql\.\w+|cloudsql\w+)$/,
  POSTGRES: /^(?:postgres|cloudsql\w+)$/,
  SQLSERVER: /^sqlserver$/,
};

export const SERVICE_RULES: GcpPlatformRule[] = [
  {
    reason: 'scanned_project',
    summary: 'The project itself',
    types: ['google_project'],
    classify: () => classifyAsOwned(GCP_DRIFT_MESSAGES.scannedProject()),
  },
  {
    reason: 'enabled_service',
    summary: 'An enabled API, since Google enables some and others follow as dependencies',
    types: ['google_project_service'],
    classify: () => classifyAsOwned(GCP_DRIFT_MESSAGES.enabledService()),
  },
  {
    reason: 'default_service_account',
    summary: 'The Compute Engine, App Engine and Firebase default accounts',
    types: ['google_service_account'],
    classify({ name, scope }) {
      const isDefault = /^\d+-compute@developer\.gserviceaccount\.com$|^firebase-adminsdk-[a-z0-9]{5}$/.test(name);
      return isDefault || name === `${scope}@appspot.gserviceaccount.com`
        ? classifyAsOwned(GCP_DRIFT_MESSAGES.defaultServiceAccount())
        : null;
    },
  },
  {
    reason: 'google_managed_key',
    summary: 'A service account key that Google holds and rotates',
    types: ['google_service_account_key'],
    classify({ data }) {
      if (data.keyType === undefined) return classifyAsUnverified(GCP_DRIFT_MESSAGES.unknownKeyType());
      return data.keyType === 'SYSTEM_MANAGED' ? classifyAsOwned(GCP_DRIFT_MESSAGES.googleManagedKey()) : null;
    },
  },
  {
    reason: 'default_logging',
    summary: 'The `_Default` and `_Required` sinks and log buckets, unchanged',
    types: ['google_logging_project_sink', 'google_logging_project_bucket_config'],
    classify({ name, data }) {
      if (name !== '_Default' && name !== '_Required') return null;
      const isRerouted = typeof data.destination === 'string' && !data.destination.endsWith(`/buckets/${name}`);
      const isModified = data.disabled === true || isRerouted || Number(data.retentionDays ?? 30) !== 30;
      return name === '_Default' && isModified
        ? classifyAsEdited(GCP_DRIFT_MESSAGES.editedDefaultLogging())
        : classifyAsOwned(GCP_DRIFT_MESSAGES.projectDefault());
    },
  },
  {
    reason: 'staging_bucket',
    summary:
      'A bucket that Functions, Cloud Run, Cloud Build, App Engine, Dataproc or Dataflow names after the project',
    types: ['google_storage_bucket'],
    classify({ name, scope, data }, context) {
      const projectNumber = context.getProjectNumber(scope) ?? data.projectNumber;
      const nameTemplate =
        projectNumber === undefined
          ? name.replace(/\d{6,}/, '{number}')
          : name.replace(String(projectNumber), '{number}');
      const isStagingBucket = STAGING_BUCKET.test(nameTemplate) || STAGING_BUCKET.test(name.replace(scope, '{id}'));
      return isStagingBucket ? classifyAsOwned(GCP_DRIFT_MESSAGES.stagingBucket()) : null;
    },
  },
  {
    reason: 'deploy_repository',
    summary: 'The repositories that deployments from source push to',
    types: ['google_artifact_registry_repository'],
    classify: ({ name }) =>
      /^(?:gcf-artifacts|cloud-run-source-deploy|gae-(?:standard|flexible))$/.test(name)
        ? classifyAsOwned(GCP_DRIFT_MESSAGES.deployRepository())
        : null,
  },
  {
    reason: 'system_topic',
    summary: "Artifact Analysis's notification topics",
    types: ['google_pubsub_topic'],
    classify: ({ name }) =>
      /^container-analysis-(?:notes|occurrences)-v1(?:beta1)?$/.test(name)
        ? classifyAsOwned(GCP_DRIFT_MESSAGES.systemTopic())
        : null,
  },
  {
    reason: 'system_database',
    summary: 'The databases and users that a Cloud SQL engine starts with, and the members of an IAM group',
    types: ['google_sql_database', 'google_sql_user'],
    classify(resource, context) {
      if (String(resource.data.type).startsWith('CLOUD_IAM_GROUP_'))
        return classifyAsOwned(GCP_DRIFT_MESSAGES.iamGroupUser());
      const instance = context.findResource(resource.parts.instance ?? '', resource, 'google_sql_database_instance');
      const version = String(instance?.data.databaseVersion ?? '');
      const name = resource.name.replace(/@[^@]*$/, '');
      const isSystem = (engine: string): boolean | undefined =>
        resource.type === 'google_sql_user'
          ? SYSTEM_USER[engine]?.test(name)
          : SYSTEM_DATABASES[engine]?.includes(name);
      const engines = Object.keys(SYSTEM_USER).filter((engine) => version === '' || version.startsWith(engine));
      return engines.some(isSystem) ? classifyAsOwned(GCP_DRIFT_MESSAGES.systemDatabase()) : null;
    },
  },
  {
    reason: 'hidden_dataset',
    summary: 'A dataset that BigQuery keeps for query results and scripts, and its tables',
    types: ['google_bigquery_dataset', 'google_bigquery_table'],
    classify: ({ parts }) =>
      /^_(?:script)?[0-9a-f]{40}$/.test(parts.dataset ?? parts.name ?? '')
        ? classifyAsOwned(GCP_DRIFT_MESSAGES.hiddenDataset())
        : null,
  },
  {
    reason: 'history',
    summary: 'Scheduled snapshots, secret versions and App Engine versions',
    types: [
      ...toComputeTypes('snapshot'),
      'google_secret_manager_secret_version',
      'google_app_engine_standard_app_version',
    ],
    classify({ type, data, asset }) {
      if (type !== 'google_compute_snapshot') return classifyAsOwned(GCP_DRIFT_MESSAGES.version());
      if (asset.summary) return classifyAsUnverified(GCP_DRIFT_MESSAGES.possibleScheduledSnapshot());
      return data.autoCreated === true ? classifyAsOwned(GCP_DRIFT_MESSAGES.scheduledSnapshot()) : null;
    },
  },
];
