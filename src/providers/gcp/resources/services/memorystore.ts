import {
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineComputedReferenceField,
  defineCountField,
  defineReferenceField,
  defineTextField,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { dropUnspecifiedEnum } from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

const authorizedNetworkField = defineComputedReferenceField('authorized_network', 'high', {
  link: 'google_compute_network',
});

export const memorystoreDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_redis_instance',
    assetType: 'redis.googleapis.com/Instance',
    path: 'projects/{project}/locations/{location}/instances/{name}',
    naming: { location: 'region' },
    fields: [
      defineComputedField('tier', 'medium'),
      defineComputedNumberField('memory_size_gb', 'medium'),
      defineComputedField('redis_version', 'medium'),
      defineComputedNumberField('replica_count', 'medium'),
      authorizedNetworkField,
      defineBooleanField('auth_enabled', 'high'),
      defineTextField('transit_encryption_mode', 'high', { rule: dropUnspecifiedEnum, apiDefault: 'DISABLED' }),
      defineReferenceField('customer_managed_key', 'high'),
      defineComputedField('persistence_config.persistence_mode', 'medium', { rule: dropUnspecifiedEnum }),
      defineLabelsField(),
    ],
  },
  {
    type: 'google_redis_cluster',
    assetType: 'redis.googleapis.com/Cluster',
    path: 'projects/{project}/locations/{location}/clusters/{name}',
    naming: { location: 'region' },
    fields: [
      defineComputedNumberField('shard_count', 'medium'),
      defineCountField('replica_count', 'medium'),
      defineComputedField('node_type', 'medium', { rule: dropUnspecifiedEnum }),
      defineTextField('authorization_mode', 'high', { rule: dropUnspecifiedEnum, apiDefault: 'AUTH_MODE_DISABLED' }),
      defineTextField('transit_encryption_mode', 'high', {
        rule: dropUnspecifiedEnum,
        apiDefault: 'TRANSIT_ENCRYPTION_MODE_DISABLED',
      }),
    ],
    links: { 'pscConnections.network': true },
  },
  {
    type: 'google_memcache_instance',
    assetType: 'memcache.googleapis.com/Instance',
    path: 'projects/{project}/locations/{location}/instances/{name}',
    naming: { location: 'region' },
    fields: [
      defineComputedNumberField('node_count', 'medium'),
      defineComputedNumberField('node_config.cpu_count', 'medium'),
      defineComputedNumberField('node_config.memory_size_mb', 'medium'),
      defineComputedField('memcache_version', 'medium', { rule: dropUnspecifiedEnum }),
      authorizedNetworkField,
      defineLabelsField(),
    ],
  },
];
