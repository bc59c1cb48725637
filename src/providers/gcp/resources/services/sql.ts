import { type FieldReader, readFieldValue } from '../../../../drift/field.ts';
import { caseInsensitive } from '../../../../drift/normalizers.ts';
import { asText } from '../../../../model/values.ts';
import { isSecretFlag } from '../../../../secrets/free-text.ts';
import {
  defineBlockFields,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineExposure,
  defineRecordSetField,
  defineReferenceField,
  defineSetField,
  defineTextField,
  flattenStrings,
  treatEmptyAsUnset,
} from '../fields.ts';
import { defineUserLabelsField } from '../labels.ts';
import { GCP_RESOURCE_MESSAGES } from '../messages.ts';
import {
  createStringNormalizer,
  dropUnspecifiedEnum,
  mapAliases,
  normalizeCidr,
  normalizeToUpperCase,
} from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

/** MySQL tells users apart by host too. No host and `%` both mean any. */
const userAtHostReader: FieldReader = {
  from: ['name', 'host'],
  to: (name, host) => (asText(name) && asText(host) && host !== '%' ? `${name}@${host}` : name),
};

export const sqlDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_sql_database_instance',
    assetType: 'sqladmin.googleapis.com/Instance',
    path: 'projects/{project}/instances/{name}',
    fields: [
      defineComputedField('database_version', 'medium', {
        // `MYSQL_8_0` asks for any minor version.
        agrees: (declared, live) => String(live).startsWith(`${declared}_`) && /^MYSQL_\d+_\d+$/.test(String(declared)),
      }),
      defineComputedField('region', 'medium'),
      treatEmptyAsUnset(defineReferenceField('encryption_key_name', 'high', 'diskEncryptionConfiguration.kmsKeyName')),
      treatEmptyAsUnset(
        defineTextField('master_instance_name', 'medium', {
          rule: createStringNormalizer((name) => name.slice(name.lastIndexOf(':') + 1)),
          link: 'google_sql_database_instance',
        }),
      ),
      ...defineBlockFields('settings', [
        defineComputedField('tier', 'medium'),
        defineComputedField('edition', 'medium', { rule: dropUnspecifiedEnum }),
        defineComputedField('availability_type', 'medium', { rule: normalizeToUpperCase }),
        defineComputedField('activation_policy', 'medium'),
        defineComputedNumberField('disk_size', 'medium', {
          live: 'dataDiskSizeGb',
          tolerate: (declared, live, data) =>
            Number(live) > Number(declared) && readFieldValue(data, 'settings.storageAutoResize') === true
              ? GCP_RESOURCE_MESSAGES.diskAutoResized({ declared: String(declared), live: String(live) })
              : null,
        }),
        defineComputedField('disk_type', 'medium', { live: 'dataDiskType', rule: normalizeToUpperCase }),
        defineComputedField('disk_autoresize', 'low', 'storageAutoResize'),
        defineBooleanField('deletion_protection_enabled', 'medium'),
        ...defineBlockFields('backup_configuration', [
          defineBooleanField('enabled', 'medium'),
          defineBooleanField('point_in_time_recovery_enabled', 'medium'),
          defineBooleanField('binary_log_enabled', 'medium'),
        ]),
        ...defineBlockFields('ip_configuration', [
          defineComputedField('ipv4_enabled', 'high'),
          defineReferenceField('private_network', 'high'),
          defineComputedField('ssl_mode', 'high', { rule: dropUnspecifiedEnum }),
          defineSetField('authorized_networks', 'high', {
            live: 'authorizedNetworks.value',
            declared: 'authorized_networks.value',
            rule: normalizeCidr,
          }),
        ]),
        defineRecordSetField(
          'database_flags',
          'medium',
          { name: {}, value: { rule: caseInsensitive, unset: '' } },
          { only: ({ name }) => !isSecretFlag(name) },
        ),
        defineUserLabelsField('user_labels'),
      ]),
    ],
    variants: [
      {
        type: 'google_sql_source_representation_instance',
        fields: [defineComputedField('database_version', 'medium')],
      },
    ],
    exposure: defineExposure(['settings.ipConfiguration.authorizedNetworks.value'], (ranges) =>
      flattenStrings(ranges).includes('0.0.0.0/0') ? GCP_RESOURCE_MESSAGES.openDatabase() : null,
    ),
    details: ['instanceType', 'connectionName'],
  },
  {
    type: 'google_sql_database',
    assetType: 'sqladmin.googleapis.com/Database',
    path: 'projects/{project}/instances/{instance}/databases/{name*}',
    fields: [
      // MySQL 8 reports `utf8` under its newer name.
      defineComputedField('charset', 'low', {
        rule: createStringNormalizer((name) => name.toLowerCase().replace('utf8mb3', 'utf8')),
      }),
      defineComputedField('collation', 'low', {
        rule: createStringNormalizer((name) => name.toLowerCase().replace(/utf8mb3|utf-8/, 'utf8')),
      }),
    ],
  },
  {
    type: 'google_sql_user',
    assetType: 'sqladmin.googleapis.com/User',
    path: 'projects/{project}/instances/{instance}/users/{name*}',
    naming: { name: userAtHostReader },
    liveNaming: { name: userAtHostReader },
    // MySQL stores an IAM user without the domain of its email.
    toStoredName: (name) => name.replace(/@[^@]+\.[^@]+$/, ''),
    importId: ({ project, instance }, { host, name }) => [project, instance, ...flattenStrings(host), name].join('/'),
    fields: [defineTextField('type', 'high', { rule: mapAliases({ BUILT_IN: null }) })],
  },
];
