import {
  defineBooleanField,
  defineReferenceField,
  defineReferenceSetField,
  defineSetField,
  defineTextField,
  mapReader,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { normalizeDuration } from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

const commonFields = [
  defineTextField('rotation.rotation_period', 'medium', { rule: normalizeDuration }),
  defineReferenceSetField('topics.name', 'low'),
  defineLabelsField(),
];

export const secretDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_secret_manager_secret',
    assetType: 'secretmanager.googleapis.com/Secret',
    path: 'projects/{project}/secrets/{name}',
    naming: { name: 'secret_id' },
    fields: [
      defineSetField('replication.user_managed.replicas.location', 'medium'),
      defineReferenceField(
        'replication.auto.customer_managed_encryption.kms_key_name',
        'high',
        'replication.automatic.customerManagedEncryption.kmsKeyName',
      ),
      ...commonFields,
    ],
    iam: [{ prefix: 'google_secret_manager_secret', naming: { name: 'secret_id' } }],
  },
  {
    type: 'google_secret_manager_secret_version',
    assetType: 'secretmanager.googleapis.com/SecretVersion',
    path: 'projects/{project}/secrets/{secret}/versions/{name}',
    deleted: mapReader('state', (state) => state === 'DESTROYED'),
    fields: [
      defineBooleanField('enabled', 'medium', {
        live: mapReader('state', (state) => state !== 'DISABLED'),
        apiDefault: true,
      }),
    ],
  },
  {
    type: 'google_secret_manager_regional_secret',
    assetType: 'secretmanager.googleapis.com/Secret',
    path: 'projects/{project}/locations/{location}/secrets/{name}',
    naming: { name: 'secret_id' },
    fields: [defineReferenceField('customer_managed_encryption.kms_key_name', 'high'), ...commonFields],
  },
];
