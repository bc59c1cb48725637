import { normalizeNumber } from '../../../../drift/normalizers.ts';
import {
  defineBlockFields,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineRecordSetField,
  defineReferenceField,
  defineReferenceSetField,
  defineTextField,
  mapReader,
} from '../fields.ts';
import { defineUserLabelsField } from '../labels.ts';
import {
  createStringNormalizer,
  isSameResourceReference,
  normalizeDuration,
  normalizeWhitespace,
} from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

const titlePaths = { live: 'displayName', declared: 'display_name' };
const enabledField = defineComputedField('enabled', 'medium');

export const observabilityDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_logging_project_sink',
    assetType: 'logging.googleapis.com/LogSink',
    path: 'projects/{project}/sinks/{name}',
    severity: 'high',
    fields: [
      defineComputedField('destination', 'high', { agrees: isSameResourceReference, link: true }),
      defineTextField('filter', 'medium', { rule: normalizeWhitespace, filter: 'query' }),
      defineBooleanField('disabled', 'high'),
      {
        ...defineRecordSetField('exclusions', 'medium', {
          name: {},
          filter: { rule: normalizeWhitespace, filter: 'query' },
          disabled: {},
        }),
        // `google_logging_project_exclusion` writes to the default sink's list.
        writtenByOthers: true,
      },
    ],
  },
  {
    type: 'google_logging_project_bucket_config',
    assetType: 'logging.googleapis.com/LogBucket',
    path: 'projects/{project}/locations/{location}/buckets/{name}',
    naming: { name: 'bucket_id' },
    deleted: mapReader('lifecycleState', (state) => state === 'DELETE_REQUESTED'),
    fields: [
      defineComputedNumberField('retention_days', 'medium'),
      defineBooleanField('locked', 'medium'),
      defineBooleanField('enable_analytics', 'low', { live: 'analyticsEnabled', onlyIfInCode: true }),
      defineReferenceField('cmek_settings.kms_key_name', 'high', { onlyIfInCode: true }),
    ],
  },
  {
    type: 'google_logging_metric',
    assetType: 'logging.googleapis.com/LogMetric',
    path: 'projects/{project}/metrics/{name*}',
    // The asset's name escapes the slashes in a metric's.
    liveNaming: {
      name: mapReader(
        'name',
        createStringNormalizer((name) => name.replace(/^projects\/[^/]+\/metrics\//, '').replace(/%2F/gi, '/')),
      ),
    },
    importId: '{project} {name}',
    severity: 'low',
    fields: [
      defineComputedField('filter', 'medium', { rule: normalizeWhitespace, filter: 'query' }),
      defineBooleanField('disabled', 'medium'),
    ],
  },
  {
    type: 'google_monitoring_alert_policy',
    assetType: 'monitoring.googleapis.com/AlertPolicy',
    path: 'projects/{project}/alertPolicies/{name}',
    title: titlePaths,
    severity: 'low',
    fields: [
      defineComputedField('display_name', 'low', { filter: 'text' }),
      enabledField,
      defineComputedField('combiner', 'low'),
      defineReferenceSetField('notification_channels', 'medium'),
      defineRecordSetField('conditions', 'medium', {
        display_name: { filter: 'text' },
        'condition_threshold.filter': { rule: normalizeWhitespace, filter: 'query' },
        'condition_threshold.comparison': {},
        'condition_threshold.threshold_value': { rule: normalizeNumber },
        'condition_threshold.duration': { rule: normalizeDuration, unset: '0s' },
      }),
      defineUserLabelsField('user_labels'),
    ],
  },
  {
    type: 'google_monitoring_notification_channel',
    assetType: 'monitoring.googleapis.com/NotificationChannel',
    path: 'projects/{project}/notificationChannels/{name}',
    title: titlePaths,
    severity: 'low',
    fields: [
      defineTextField('display_name', 'low', { filter: 'text' }),
      defineComputedField('type', 'medium'),
      enabledField,
      defineUserLabelsField('user_labels'),
    ],
    // A channel's `labels` are its settings, among them tokens and webhook URLs.
    attributes: ['labels.*|present'],
  },
  {
    type: 'google_monitoring_uptime_check_config',
    assetType: 'monitoring.googleapis.com/UptimeCheckConfig',
    path: 'projects/{project}/uptimeCheckConfigs/{name}',
    title: titlePaths,
    severity: 'low',
    fields: [
      defineComputedField('display_name', 'low', { filter: 'text' }),
      defineComputedField('period', 'low', { rule: normalizeDuration }),
      defineComputedField('timeout', 'low', { rule: normalizeDuration }),
      defineTextField('monitored_resource.labels.host', 'medium', { onlyIfInCode: true }),
      ...defineBlockFields('http_check', [
        defineComputedNumberField('port', 'medium'),
        defineBooleanField('use_ssl', 'medium'),
      ]),
    ],
  },
];
