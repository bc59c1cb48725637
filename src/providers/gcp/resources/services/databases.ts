import { readFieldValue } from '../../../../drift/field.ts';
import {
  compareOnlyIfListed,
  createFallbackReader,
  createKeysReader,
  defineBlockFields,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineComputedReferenceField,
  defineCountField,
  defineReferenceField,
  defineSetField,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { GCP_RESOURCE_MESSAGES } from '../messages.ts';
import { dropUnspecifiedEnum, mapAliases, toShortName } from '../normalizers.ts';
import type { GcpField, GcpResourceDefinition } from '../resource-definition.ts';

/** Spanner's capacity has two units, and the state has both. */
function defineCapacityField(field: string, live: string): GcpField {
  return defineComputedNumberField(field, 'medium', {
    live,
    tolerate: (declared, actual, data) =>
      readFieldValue(data, 'autoscalingConfig.autoscalingLimits')
        ? GCP_RESOURCE_MESSAGES.capacityAutoscaled({ field, declared: String(declared), live: String(actual) })
        : null,
  });
}

export const databaseDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_spanner_instance',
    assetType: 'spanner.googleapis.com/Instance',
    path: 'projects/{project}/instances/{name}',
    fields: [
      defineComputedField('config', 'medium', { rule: toShortName }),
      defineCapacityField('num_nodes', 'nodeCount'),
      defineCapacityField('processing_units', 'processingUnits'),
      ...defineBlockFields('autoscaling_config.autoscaling_limits', [
        defineComputedNumberField('max_processing_units', 'medium'),
        defineComputedNumberField('max_nodes', 'medium'),
      ]),
      defineComputedField('edition', 'medium', { rule: dropUnspecifiedEnum }),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_spanner_instance', naming: { name: 'instance' }, importId: '{project}/{name}' }],
  },
  {
    type: 'google_spanner_database',
    assetType: 'spanner.googleapis.com/Database',
    path: 'projects/{project}/instances/{instance}/databases/{name}',
    fields: [
      defineComputedField('database_dialect', 'medium', { rule: dropUnspecifiedEnum }),
      defineComputedField('version_retention_period', 'medium'),
      defineBooleanField('enable_drop_protection', 'medium'),
      defineReferenceField('encryption_config.kms_key_name', 'high'),
    ],
    iam: [
      {
        prefix: 'google_spanner_database',
        naming: { instance: 'instance', name: 'database' },
        importId: '{project}/{instance}/{name}',
      },
    ],
  },
  {
    type: 'google_firestore_database',
    assetType: 'firestore.googleapis.com/Database',
    path: 'projects/{project}/databases/{name}',
    fields: [
      defineComputedField('location_id', 'medium'),
      defineComputedField('type', 'medium'),
      defineComputedField('point_in_time_recovery_enablement', 'medium', { rule: dropUnspecifiedEnum }),
      defineComputedField('delete_protection_state', 'medium', { rule: dropUnspecifiedEnum }),
      defineReferenceField('cmek_config.kms_key_name', 'high'),
    ],
    details: ['appEngineIntegrationMode'],
  },
  {
    type: 'google_bigtable_instance',
    assetType: 'bigtableadmin.googleapis.com/Instance',
    path: 'projects/{project}/instances/{name}',
    fields: [defineComputedField('display_name', 'low', { filter: 'text' }), defineLabelsField()],
    attributes: ['cluster.cluster_id', 'cluster.zone', 'cluster.num_nodes', 'cluster.storage_type'],
    iam: [{ prefix: 'google_bigtable_instance', naming: { name: 'instance' } }],
  },
  {
    type: 'google_bigtable_table',
    assetType: 'bigtableadmin.googleapis.com/Table',
    path: 'projects/{project}/instances/{instance}/tables/{name}',
    naming: { instance: 'instance_name' },
    // A listing leaves the families out unless it is asked for the schema.
    fields: [
      compareOnlyIfListed(
        defineSetField('column_family.family', 'medium', { live: createKeysReader('columnFamilies') }),
      ),
    ],
  },
  {
    type: 'google_alloydb_cluster',
    assetType: 'alloydb.googleapis.com/Cluster',
    path: 'projects/{project}/locations/{location}/clusters/{name}',
    naming: { name: 'cluster_id' },
    fields: [
      defineComputedField('database_version', 'medium', { rule: dropUnspecifiedEnum }),
      defineComputedReferenceField('network_config.network', 'high', {
        live: createFallbackReader('networkConfig.network', 'network'),
      }),
      defineReferenceField('encryption_config.kms_key_name', 'high'),
      defineComputedField('automated_backup_policy.enabled', 'medium'),
      defineComputedField('continuous_backup_config.enabled', 'medium'),
      defineLabelsField(),
    ],
  },
  {
    type: 'google_alloydb_instance',
    assetType: 'alloydb.googleapis.com/Instance',
    path: 'projects/{project}/locations/{location}/clusters/{cluster}/instances/{name}',
    naming: { name: 'instance_id' },
    fields: [
      defineComputedField('instance_type', 'medium'),
      defineComputedNumberField('machine_config.cpu_count', 'medium'),
      defineComputedField('availability_type', 'medium', { rule: dropUnspecifiedEnum }),
      defineCountField('read_pool_config.node_count', 'medium'),
      ...defineBlockFields('network_config', [
        defineBooleanField('enable_public_ip', 'high'),
        defineSetField('authorized_external_networks.cidr_range', 'high'),
      ]),
      defineLabelsField(),
    ],
  },
  {
    type: 'google_filestore_instance',
    assetType: 'file.googleapis.com/Instance',
    path: 'projects/{project}/locations/{location}/instances/{name}',
    naming: { location: createFallbackReader('location', 'zone') },
    fields: [
      defineComputedField('tier', 'medium', { rule: mapAliases({ STANDARD: 'BASIC_HDD', PREMIUM: 'BASIC_SSD' }) }),
      defineComputedNumberField('file_shares.capacity_gb', 'medium'),
      defineSetField('file_shares.nfs_export_options.ip_ranges', 'high'),
      defineComputedReferenceField('networks.network', 'high', { link: 'google_compute_network' }),
      defineReferenceField('kms_key_name', 'high'),
      defineLabelsField(),
    ],
  },
];
