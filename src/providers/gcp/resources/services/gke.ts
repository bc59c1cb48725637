import { readFieldValue } from '../../../../drift/field.ts';
import type { Json, JsonObject } from '../../../../model/json.ts';
import type { Message } from '../../../../model/message.ts';
import {
  createFallbackReader,
  defineBlockFields,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineComputedReferenceField,
  defineCountField,
  defineReferenceField,
  defineSetField,
  defineTextField,
  flattenObjects,
  prefixFields,
  snakeToCamelCase,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { GCP_RESOURCE_MESSAGES } from '../messages.ts';
import {
  dropUnspecifiedEnum,
  isNewerVersion,
  matchesVersionPrefix,
  normalizeAccountEmail,
  normalizeCidr,
  normalizeToUpperCase,
} from '../normalizers.ts';
import type { GcpField, GcpResourceDefinition } from '../resource-definition.ts';
import { defineAcceleratorsField, machineTypeField, secureBootField } from './machines.ts';

/** Newer clusters have their control plane's exposure here, and older ones in `privateClusterConfig`. */
const IP_ENDPOINTS = 'controlPlaneEndpointsConfig.ipEndpointsConfig';

const nodeConfigFields: GcpField[] = [
  machineTypeField,
  defineComputedNumberField('disk_size_gb', 'medium'),
  defineComputedField('disk_type', 'medium'),
  defineComputedField('image_type', 'medium', { rule: normalizeToUpperCase }),
  defineBooleanField('preemptible', 'medium'),
  defineBooleanField('spot', 'medium'),
  defineComputedField('service_account', 'high', { rule: normalizeAccountEmail, link: 'google_service_account' }),
  defineSetField('tags', 'high'),
  defineAcceleratorsField('accelerators'),
  defineReferenceField('boot_disk_kms_key', 'high'),
  secureBootField,
];

/**
 * A cluster's own `node_config` describes the pool that it was created with. Once that pool is removed the API shows
 * another pool's settings there, so they are read from `default-pool` alone.
 */
function defineDefaultPoolField(name: string): GcpField {
  const [field, setting] = [`node_config.${name}`, snakeToCamelCase(name)];
  return defineComputedField(field, 'medium', {
    live: {
      from: ['nodePools', `nodeConfig.${setting}`],
      to: (pools, clusterValue) =>
        pools === null
          ? clusterValue
          : readFieldValue(
              flattenObjects(pools).find((pool) => pool.name === 'default-pool') ?? {},
              `config.${setting}`,
            ),
    },
    declared: {
      from: [field, 'remove_default_node_pool', 'enable_autopilot'],
      to: (value, ...flags) => (flags.some((each) => String(each) === 'true') ? undefined : value),
    },
    allowlistPaths: {
      live: ['nodePools.name', `nodePools.config.${setting}`, `nodeConfig.${setting}`],
      declared: [field],
    },
  });
}

function describeAutoscaling(_declared: Json, _live: Json, pool: JsonObject): Message | null {
  return readFieldValue(pool, 'autoscaling.enabled') === true ? GCP_RESOURCE_MESSAGES.nodePoolAutoscaled() : null;
}

/** The limits mean nothing while autoscaling is off. */
function defineAutoscalingLimitField(name: string): GcpField {
  const from = [`autoscaling.${snakeToCamelCase(name)}`, 'autoscaling.enabled'];
  return defineCountField(`autoscaling.${name}`, 'medium', {
    live: { from, to: (limit, enabled) => (enabled === false ? 0 : limit) },
  });
}

export const gkeDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_container_cluster',
    assetType: 'container.googleapis.com/Cluster',
    path: 'projects/{project}/locations/{location}/clusters/{name}',
    fields: [
      defineComputedField('min_master_version', 'medium', {
        live: 'currentMasterVersion',
        // It is a floor: Google upgrades the control plane past it.
        agrees: (declared, live) => matchesVersionPrefix(declared, live) || isNewerVersion(live, declared),
      }),
      defineComputedField('release_channel.channel', 'medium', { rule: dropUnspecifiedEnum }),
      defineBooleanField('enable_autopilot', 'medium', 'autopilot.enabled'),
      defineComputedReferenceField('network', 'high', {
        live: createFallbackReader('networkConfig.network', 'network'),
        link: 'google_compute_network',
      }),
      defineComputedReferenceField('subnetwork', 'high', {
        live: createFallbackReader('networkConfig.subnetwork', 'subnetwork'),
      }),
      ...prefixFields('private_cluster_config', '', [
        defineBooleanField('enable_private_nodes', 'high', {
          live: createFallbackReader(
            'networkConfig.defaultEnablePrivateNodes',
            'privateClusterConfig.enablePrivateNodes',
          ),
        }),
        defineBooleanField('enable_private_endpoint', 'high', {
          live: {
            from: [
              `${IP_ENDPOINTS}.enabled`,
              `${IP_ENDPOINTS}.enablePublicEndpoint`,
              'privateClusterConfig.enablePrivateEndpoint',
            ],
            to: (enabled, isPublic, isPrivate) =>
              enabled === null && isPublic === null ? isPrivate : isPublic !== true,
          },
        }),
      ]),
      defineSetField('master_authorized_networks_config.cidr_blocks', 'high', {
        live: createFallbackReader(
          `${IP_ENDPOINTS}.authorizedNetworksConfig.cidrBlocks.cidrBlock`,
          'masterAuthorizedNetworksConfig.cidrBlocks.cidrBlock',
        ),
        declared: 'master_authorized_networks_config.cidr_blocks.cidr_block',
        rule: normalizeCidr,
      }),
      defineBooleanField('enable_legacy_abac', 'high', 'legacyAbac.enabled'),
      defineBooleanField('network_policy.enabled', 'high'),
      defineTextField('workload_identity_config.workload_pool', 'high'),
      defineReferenceField('database_encryption.key_name', 'high'),
      defineComputedField('enable_shielded_nodes', 'medium', 'shieldedNodes.enabled'),
      defineDefaultPoolField('machine_type'),
      defineDefaultPoolField('disk_size_gb'),
      defineLabelsField('resource_labels'),
    ],
    attributes: ['remove_default_node_pool', 'node_pool.name', 'node_pool.name_prefix'],
    details: ['currentNodeCount', `${IP_ENDPOINTS}.authorizedNetworksConfig.enabled`],
  },
  {
    type: 'google_container_node_pool',
    assetType: 'container.googleapis.com/Cluster',
    path: 'projects/{project}/locations/{location}/clusters/{cluster}/nodePools/{name}',
    within: 'nodePools',
    importId: '{project}/{location}/{cluster}/{name}',
    fields: [
      ...prefixFields('node_config', 'config', nodeConfigFields),
      // The API has no current count. A resize changes the initial one, and the state's `node_count` can lag it.
      defineComputedNumberField('node_count', 'medium', {
        live: 'initialNodeCount',
        onlyIfInCode: true,
        tolerate: describeAutoscaling,
      }),
      defineComputedNumberField('initial_node_count', 'medium', { tolerate: describeAutoscaling }),
      ...['min_node_count', 'max_node_count', 'total_min_node_count', 'total_max_node_count'].map(
        defineAutoscalingLimitField,
      ),
      ...defineBlockFields('management', [
        defineBooleanField('auto_upgrade', 'medium'),
        defineBooleanField('auto_repair', 'low'),
      ]),
      defineComputedField('version', 'medium', {
        agrees: matchesVersionPrefix,
        tolerate: (declared, live, pool) =>
          isNewerVersion(live, declared) && readFieldValue(pool, 'management.autoUpgrade') === true
            ? GCP_RESOURCE_MESSAGES.nodePoolUpgraded({ declared: String(declared), live: String(live) })
            : null,
      }),
    ],
    owns: 'instanceGroupUrls',
    details: ['autoscaling.autoprovisioned'],
  },
];
