import {
  defineBlockFields,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineComputedReferenceField,
  defineReferenceField,
  defineSetField,
  defineTextField,
  treatEmptyAsUnset,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { normalizeAccountEmail, normalizeDuration, normalizeWhitespace } from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

export const pubsubDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_pubsub_topic',
    assetType: 'pubsub.googleapis.com/Topic',
    path: 'projects/{project}/topics/{name}',
    fields: [
      defineReferenceField('kms_key_name', 'high'),
      defineTextField('message_retention_duration', 'medium', { rule: normalizeDuration }),
      defineReferenceField('schema_settings.schema', 'medium'),
      treatEmptyAsUnset(defineSetField('message_storage_policy.allowed_persistence_regions', 'medium')),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_pubsub_topic', naming: { name: 'topic' } }],
  },
  {
    type: 'google_pubsub_subscription',
    assetType: 'pubsub.googleapis.com/Subscription',
    path: 'projects/{project}/subscriptions/{name}',
    fields: [
      defineComputedReferenceField('topic', 'medium'),
      defineComputedNumberField('ack_deadline_seconds', 'low'),
      defineComputedField('message_retention_duration', 'medium', { rule: normalizeDuration }),
      defineBooleanField('retain_acked_messages', 'low'),
      defineBooleanField('enable_message_ordering', 'medium'),
      defineBooleanField('enable_exactly_once_delivery', 'medium'),
      defineTextField('filter', 'medium', { rule: normalizeWhitespace, filter: 'query' }),
      ...defineBlockFields('push_config', [
        defineTextField('push_endpoint', 'high', { filter: 'host' }),
        defineTextField('oidc_token.service_account_email', 'high', {
          rule: normalizeAccountEmail,
          link: 'google_service_account',
        }),
      ]),
      ...defineBlockFields('dead_letter_policy', [
        defineReferenceField('dead_letter_topic', 'medium'),
        defineComputedNumberField('max_delivery_attempts', 'low'),
      ]),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_pubsub_subscription', naming: { name: 'subscription' } }],
  },
  {
    type: 'google_pubsub_schema',
    assetType: 'pubsub.googleapis.com/Schema',
    path: 'projects/{project}/schemas/{name}',
    severity: 'low',
    fields: [defineComputedField('type', 'medium')],
  },
];
