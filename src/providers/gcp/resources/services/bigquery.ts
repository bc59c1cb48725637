import { caseInsensitive } from '../../../../drift/normalizers.ts';
import {
  compareOnlyIfListed,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineCountField,
  definePresenceField,
  defineRecordSetField,
  defineReferenceField,
  defineSetField,
  defineTextField,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { mapAliases, normalizeToUpperCase } from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

/** BigQuery answers with the older name of these roles, whichever it was given. */
export const LEGACY_ROLES: Record<string, string> = {
  OWNER: 'roles/bigquery.dataOwner',
  WRITER: 'roles/bigquery.dataEditor',
  READER: 'roles/bigquery.dataViewer',
};

export const ACCESS_MEMBERS = ['user_by_email', 'group_by_email', 'domain', 'special_group', 'iam_member'];

/** `google_bigquery_dataset_access` declares one entry of a dataset's `access`, and has no definition of its own. */
export const DATASET_ACCESS_ATTRIBUTES = { google_bigquery_dataset_access: ['dataset_id', 'role', ...ACCESS_MEMBERS] };

const accessField = defineRecordSetField(
  'access',
  'high',
  {
    role: { rule: mapAliases(LEGACY_ROLES) },
    ...Object.fromEntries(ACCESS_MEMBERS.map((name) => [name, { rule: caseInsensitive }])),
  },
  // An entry with no role authorises a view or a routine.
  { only: ({ role }) => role !== undefined },
);

export const bigqueryDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_bigquery_dataset',
    assetType: 'bigquery.googleapis.com/Dataset',
    path: 'projects/{project}/datasets/{name}',
    naming: { name: 'dataset_id' },
    nameField: 'datasetReference.datasetId',
    fields: [
      defineComputedField('location', 'medium', { rule: normalizeToUpperCase }),
      // Other resources write to the list too, and the state follows them.
      { ...compareOnlyIfListed(accessField), onlyIfInCode: true },
      defineReferenceField('default_encryption_configuration.kms_key_name', 'high'),
      defineCountField('default_table_expiration_ms', 'medium'),
      defineCountField('default_partition_expiration_ms', 'medium'),
      defineComputedNumberField('max_time_travel_hours', 'low'),
      defineTextField('friendly_name', 'low'),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_bigquery_dataset', naming: { name: 'dataset_id' } }],
    details: ['datasetReference.projectId'],
  },
  {
    type: 'google_bigquery_table',
    assetType: 'bigquery.googleapis.com/Table',
    path: 'projects/{project}/datasets/{dataset}/tables/{name}',
    naming: { dataset: 'dataset_id', name: 'table_id' },
    nameField: 'tableReference.tableId',
    severity: 'low',
    fields: [
      defineTextField('time_partitioning.type', 'medium'),
      defineTextField('time_partitioning.field', 'medium'),
      defineComputedNumberField('time_partitioning.expiration_ms', 'medium'),
      defineSetField('clustering', 'low', 'clustering.fields'),
      defineBooleanField('require_partition_filter', 'low', { onlyIfInCode: true }),
      // A table takes its dataset's key when it has none of its own.
      defineReferenceField('encryption_configuration.kms_key_name', 'high', { onlyIfInCode: true }),
      definePresenceField('view', 'medium'),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_bigquery_table', naming: { dataset: 'dataset_id', name: 'table_id' } }],
    details: ['type', 'expirationTime', 'tableReference.datasetId', 'tableReference.projectId'],
  },
];
