import { defineBlockFields, defineComputedField, defineSetField, defineTextField, mapReader } from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { normalizeDuration } from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

export const keyDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_kms_key_ring',
    assetType: 'cloudkms.googleapis.com/KeyRing',
    path: 'projects/{project}/locations/{location}/keyRings/{name}',
    severity: 'low',
    fields: [],
    iam: [{ prefix: 'google_kms_key_ring', naming: { name: 'key_ring_id' } }],
  },
  {
    type: 'google_kms_crypto_key',
    assetType: 'cloudkms.googleapis.com/CryptoKey',
    path: 'projects/{project}/locations/{location}/keyRings/{key_ring}/cryptoKeys/{name}',
    fields: [
      defineComputedField('purpose', 'high'),
      defineTextField('rotation_period', 'high', { rule: normalizeDuration }),
      ...defineBlockFields('version_template', [
        defineComputedField('algorithm', 'high'),
        defineComputedField('protection_level', 'high'),
      ]),
      defineComputedField('destroy_scheduled_duration', 'medium', { rule: normalizeDuration }),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_kms_crypto_key', naming: { name: 'crypto_key_id' } }],
  },
  {
    type: 'google_apikeys_key',
    assetType: 'apikeys.googleapis.com/Key',
    path: 'projects/{project}/locations/global/keys/{name}',
    deleted: mapReader('deleteTime', (time) => time !== null),
    severity: 'high',
    fields: [
      ...defineBlockFields('restrictions', [
        defineSetField('api_targets.service', 'high'),
        defineSetField('browser_key_restrictions.allowed_referrers', 'high'),
        defineSetField('server_key_restrictions.allowed_ips', 'high'),
      ]),
      defineTextField('display_name', 'low', { filter: 'text' }),
    ],
  },
];
