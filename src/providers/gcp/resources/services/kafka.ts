import { defineBlockFields, defineComputedNumberField, defineReferenceField } from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

export const kafkaDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_managed_kafka_cluster',
    assetType: 'managedkafka.googleapis.com/Cluster',
    path: 'projects/{project}/locations/{location}/clusters/{name}',
    naming: { name: 'cluster_id' },
    fields: [
      ...defineBlockFields('capacity_config', [
        defineComputedNumberField('vcpu_count', 'medium'),
        defineComputedNumberField('memory_bytes', 'medium'),
      ]),
      defineReferenceField('gcp_config.kms_key', 'high'),
      defineLabelsField(),
    ],
  },
];
