import {
  createKeysReader,
  defineBlockFields,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineRecordSetField,
  defineReferenceField,
  defineServiceAccountField,
  defineSetField,
  defineTextField,
  flattenStrings,
  mapReader,
  prefixFields,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import {
  mapAliases,
  normalizeAccountEmail,
  normalizeDuration,
  normalizeWhitespace,
  toShortName,
} from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

const accountOptions = { rule: normalizeAccountEmail, link: 'google_service_account' };

export const orchestrationDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_cloud_scheduler_job',
    assetType: 'cloudscheduler.googleapis.com/Job',
    path: 'projects/{project}/locations/{location}/jobs/{name}',
    naming: { location: 'region' },
    fields: [
      defineComputedField('schedule', 'medium', { rule: normalizeWhitespace }),
      defineComputedField('time_zone', 'medium', { rule: mapAliases({ UTC: 'Etc/UTC' }) }),
      defineBooleanField('paused', 'medium', {
        live: mapReader('state', (state) => (state === null ? undefined : state === 'PAUSED')),
      }),
      ...defineBlockFields('http_target', [
        defineTextField('uri', 'high', { filter: 'host' }),
        defineComputedField('http_method', 'medium'),
        defineTextField('oidc_token.service_account_email', 'high', accountOptions),
        defineTextField('oauth_token.service_account_email', 'high', accountOptions),
      ]),
      defineReferenceField('pubsub_target.topic_name', 'medium'),
    ],
    attributes: ['http_target.headers|keys'],
    details: ['httpTarget.headers|keys'],
  },
  {
    type: 'google_cloud_tasks_queue',
    assetType: 'cloudtasks.googleapis.com/Queue',
    path: 'projects/{project}/locations/{location}/queues/{name}',
    fields: [
      ...defineBlockFields('rate_limits', [
        defineComputedNumberField('max_dispatches_per_second', 'medium'),
        defineComputedNumberField('max_concurrent_dispatches', 'medium'),
      ]),
      ...defineBlockFields('retry_config', [
        defineComputedNumberField('max_attempts', 'low'),
        defineComputedField('max_backoff', 'low', { rule: normalizeDuration }),
      ]),
    ],
    iam: [{ prefix: 'google_cloud_tasks_queue', naming: {} }],
  },
  {
    type: 'google_eventarc_trigger',
    assetType: 'eventarc.googleapis.com/Trigger',
    path: 'projects/{project}/locations/{location}/triggers/{name}',
    fields: [
      defineRecordSetField('matching_criteria', 'medium', { attribute: {}, value: {} }, { live: 'eventFilters' }),
      defineReferenceField('destination.cloud_run_service.service', 'high', {
        live: 'destination.cloudRun.service',
        link: 'google_cloud_run_v2_service',
      }),
      defineReferenceField('destination.workflow', 'high'),
      defineServiceAccountField('service_account'),
      defineLabelsField(),
    ],
    // The topic is the user's own unless Eventarc named it.
    owns: {
      from: ['transport.pubsub.subscription', 'transport.pubsub.topic'],
      to: (subscription, topic) => [
        subscription,
        ...flattenStrings(topic).filter((name) => name.includes('/topics/eventarc-')),
      ],
    },
    links: { 'transport.pubsub.topic': true },
  },
  {
    type: 'google_workflows_workflow',
    assetType: 'workflows.googleapis.com/Workflow',
    path: 'projects/{project}/locations/{location}/workflows/{name}',
    naming: { location: 'region' },
    importId: null,
    fields: [
      defineServiceAccountField('service_account'),
      defineReferenceField('crypto_key_name', 'high'),
      defineSetField('user_env_vars', 'low', {
        live: createKeysReader('userEnvVars'),
        declared: createKeysReader('user_env_vars'),
        contentType: 'env',
      }),
      defineLabelsField(),
    ],
  },
  {
    type: 'google_composer_environment',
    assetType: 'composer.googleapis.com/Environment',
    path: 'projects/{project}/locations/{location}/environments/{name}',
    naming: { location: 'region' },
    fields: [
      ...defineBlockFields('config', [
        defineComputedField('environment_size', 'medium'),
        defineServiceAccountField('node_config.service_account'),
        defineReferenceField('encryption_config.kms_key_name', 'high'),
        defineComputedNumberField('workloads_config.worker.max_count', 'medium'),
      ]),
      defineLabelsField(),
    ],
    owns: 'config.gkeCluster',
  },
  {
    type: 'google_dataproc_cluster',
    assetType: 'dataproc.googleapis.com/Cluster',
    path: 'projects/{project}/regions/{location}/clusters/{name}',
    nameField: 'clusterName',
    defaults: { location: 'global' },
    importId: null,
    fields: [
      ...prefixFields('cluster_config', 'config', [
        defineComputedField('master_config.machine_type', 'medium', {
          live: 'masterConfig.machineTypeUri',
          rule: toShortName,
        }),
        defineComputedField('worker_config.machine_type', 'medium', {
          live: 'workerConfig.machineTypeUri',
          rule: toShortName,
        }),
        defineTextField('gce_cluster_config.service_account', 'high', accountOptions),
        defineComputedField('gce_cluster_config.internal_ip_only', 'high', { onlyIfInCode: true }),
      ]),
      defineLabelsField(),
    ],
  },
];
