import { createSetNormalizer, normalizeNumber } from '../../../../drift/normalizers.ts';
import {
  createFallbackReader,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineCountField,
  defineRecordSetField,
  defineReferenceField,
  defineSetField,
  defineTextField,
  treatEmptyAsUnset,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { mapAliases, normalizeToUpperCase } from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

export const storageDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_storage_bucket',
    assetType: 'storage.googleapis.com/Bucket',
    path: '{name}',
    importId: '{project}/{name}',
    fields: [
      defineComputedField('location', 'medium', { rule: normalizeToUpperCase }),
      defineComputedField('storage_class', 'medium', { rule: normalizeToUpperCase }),
      defineBooleanField('uniform_bucket_level_access', 'high', {
        live: createFallbackReader(
          'iamConfiguration.uniformBucketLevelAccess.enabled',
          'iamConfiguration.bucketPolicyOnly.enabled',
        ),
      }),
      treatEmptyAsUnset(
        defineTextField('public_access_prevention', 'high', {
          live: 'iamConfiguration.publicAccessPrevention',
          rule: mapAliases({ unspecified: 'inherited' }),
          apiDefault: 'inherited',
        }),
      ),
      defineReferenceField('encryption.default_kms_key_name', 'high'),
      defineBooleanField('versioning.enabled', 'medium'),
      defineCountField('retention_policy.retention_period', 'medium'),
      defineComputedNumberField('soft_delete_policy.retention_duration_seconds', 'low'),
      defineRecordSetField(
        'lifecycle_rule',
        'medium',
        {
          'action.type': {},
          'action.storage_class': {},
          'condition.age': { rule: normalizeNumber },
          'condition.num_newer_versions': { rule: normalizeNumber },
          'condition.days_since_noncurrent_time': { rule: normalizeNumber },
          'condition.matches_prefix': { rule: createSetNormalizer() },
        },
        { live: 'lifecycle.rule' },
      ),
      defineSetField('cors.origin', 'medium'),
      defineBooleanField('autoclass.enabled', 'low'),
      defineBooleanField('requester_pays', 'low', 'billing.requesterPays'),
      defineTextField('logging.log_bucket', 'low', { link: 'google_storage_bucket' }),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_storage_bucket', naming: { name: 'bucket' }, importId: 'b/{name}' }],
    details: ['projectNumber'],
  },
];
