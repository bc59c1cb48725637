import { readFieldValue } from '../../../../drift/field.ts';
import { normalizeNumber } from '../../../../drift/normalizers.ts';
import {
  compareOnlyIfInCode,
  defineBlockFields,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineComputedReferenceField,
  defineCountField,
  defineExposure,
  definePresenceField,
  defineReferenceField,
  defineReferenceSetField,
  defineSetField,
  defineTextField,
  flattenObjects,
  mapReader,
  prefixFields,
  treatEmptyAsUnset,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { GCP_RESOURCE_MESSAGES } from '../messages.ts';
import { mapAliases, normalizeAccountEmail, toShortName } from '../normalizers.ts';
import type { GcpField, GcpResourceDefinition } from '../resource-definition.ts';
import { defineByLocationType } from './location-types.ts';
import {
  defineAcceleratorsField,
  defineMetadataKeysField,
  machineTypeField,
  normalizeOauthScope,
  secureBootField,
} from './machines.ts';

/** The settings that a VM and a template share. */
const machineFields: GcpField[] = [
  machineTypeField,
  defineAcceleratorsField('guestAccelerators'),
  defineSetField('tags', 'high', 'tags.items'),
  defineBooleanField('can_ip_forward', 'high'),
  ...prefixFields('network_interface', 'networkInterfaces', [
    defineComputedReferenceField('network', 'high', { link: 'google_compute_network' }),
    defineComputedReferenceField('subnetwork', 'high'),
    definePresenceField('access_config', 'high', 'accessConfigs'),
  ]),
  ...prefixFields('service_account', 'serviceAccounts', [
    treatEmptyAsUnset(
      defineTextField('email', 'high', {
        rule: normalizeAccountEmail,
        agrees: (declared, live) =>
          declared === 'default' && String(live).endsWith('-compute@developer.gserviceaccount.com'),
        link: 'google_service_account',
      }),
    ),
    defineSetField('scopes', 'high', { rule: normalizeOauthScope }),
  ]),
  ...defineBlockFields('scheduling', [
    defineBooleanField('preemptible', 'medium'),
    defineComputedField('provisioning_model', 'medium'),
  ]),
  secureBootField,
];

const instanceFields: GcpField[] = [
  ...machineFields,
  defineMetadataKeysField(),
  defineBooleanField('deletion_protection', 'medium'),
  defineComputedNumberField('boot_disk.initialize_params.size', 'medium', {
    live: mapReader('disks', (disks) => flattenObjects(disks).find(({ boot }) => boot === true)?.diskSizeGb),
    allowlistPaths: { live: ['disks.boot', 'disks.diskSizeGb'], declared: ['boot_disk.initialize_params.size'] },
  }),
  defineComputedField('desired_status', 'medium', {
    live: 'status',
    rule: mapAliases({ PROVISIONING: 'RUNNING', STAGING: 'RUNNING', STOPPING: 'TERMINATED', SUSPENDING: 'SUSPENDED' }),
    onlyIfInCode: true,
  }),
  defineLabelsField(),
];

const diskDefaults = {
  fields: [
    defineComputedNumberField('size', 'medium', 'sizeGb'),
    defineComputedField('type', 'medium', { rule: toShortName }),
    defineLabelsField(),
  ],
  links: { 'diskEncryptionKey.kmsKeyName': true },
  details: ['users'],
} satisfies Partial<GcpResourceDefinition>;

const groupManagerDefaults = {
  assetType: 'compute.googleapis.com/InstanceGroupManager',
  fields: [
    defineComputedField('base_instance_name', 'low'),
    defineCountField('target_size', 'medium', {
      tolerate: (declared, live, data) =>
        readFieldValue(data, 'status.autoscaler')
          ? GCP_RESOURCE_MESSAGES.groupAutoscaled({ declared: String(declared), live: String(live) })
          : null,
    }),
    defineReferenceSetField('version.instance_template', 'medium', {
      live: 'versions.instanceTemplate',
      // A template's unique link ends in `?uniqueId=...`.
      rule: (link) => toShortName(String(link).replace(/\?.*/, '')),
    }),
    defineReferenceField('auto_healing_policies.health_check', 'medium'),
  ],
  owns: 'instanceGroup',
  details: ['status.autoscaler', 'instanceTemplate'],
} satisfies Partial<GcpResourceDefinition>;

export const computeDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_compute_instance',
    assetType: 'compute.googleapis.com/Instance',
    path: 'projects/{project}/zones/{location}/instances/{name}',
    fields: instanceFields,
    variants: [
      {
        type: 'google_compute_instance_from_template',
        // The template supplies further metadata and labels, which the source cannot be held to.
        fields: compareOnlyIfInCode(instanceFields.filter(({ field }) => field !== 'metadata' && field !== 'labels')),
      },
    ],
    iam: [{ prefix: 'google_compute_instance', naming: { name: 'instance_name' } }],
    exposure: defineExposure(['networkInterfaces.accessConfigs|present'], (configs) =>
      [configs].flat(2).some(Boolean) ? GCP_RESOURCE_MESSAGES.externalIpAddress() : null,
    ),
    owns: mapReader('disks', (disks) =>
      flattenObjects(disks).flatMap((each) => (each.boot || each.autoDelete ? [each.source ?? null] : [])),
    ),
    links: { 'disks.source': true },
    details: ['disks.autoDelete'],
  },
  {
    ...diskDefaults,
    type: 'google_compute_disk',
    assetType: 'compute.googleapis.com/Disk',
    path: 'projects/{project}/zones/{location}/disks/{name}',
    fields: [
      ...diskDefaults.fields,
      defineReferenceField('disk_encryption_key.kms_key_self_link', 'high', 'diskEncryptionKey.kmsKeyName'),
    ],
    links: {},
    iam: [{ prefix: 'google_compute_disk', naming: {} }],
  },
  {
    ...diskDefaults,
    type: 'google_compute_region_disk',
    assetType: 'compute.googleapis.com/RegionDisk',
    path: 'projects/{project}/regions/{location}/disks/{name}',
    fields: [...diskDefaults.fields, defineSetField('replica_zones', 'medium', { rule: toShortName })],
  },
  {
    type: 'google_compute_snapshot',
    assetType: 'compute.googleapis.com/Snapshot',
    path: 'projects/{project}/global/snapshots/{name}',
    severity: 'low',
    fields: [defineComputedReferenceField('source_disk', 'low'), defineLabelsField()],
    details: ['autoCreated', 'diskSizeGb'],
  },
  {
    type: 'google_compute_image',
    assetType: 'compute.googleapis.com/Image',
    path: 'projects/{project}/global/images/{name}',
    severity: 'low',
    fields: [
      defineTextField('family', 'medium'),
      defineComputedNumberField('disk_size_gb', 'low'),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_compute_image', naming: { name: 'image' } }],
  },
  ...defineByLocationType(
    'instanceTemplates',
    { global: 'instance_template', regions: 'region_instance_template' },
    {
      assetType: 'compute.googleapis.com/InstanceTemplate',
      severity: 'low',
      fields: prefixFields('', 'properties', [...machineFields, defineLabelsField()]),
    },
  ),
  ...defineByLocationType(
    'instanceGroupManagers',
    { zones: 'instance_group_manager', regions: 'region_instance_group_manager' },
    groupManagerDefaults,
  ),
  {
    type: 'google_compute_instance_group',
    assetType: 'compute.googleapis.com/InstanceGroup',
    path: 'projects/{project}/zones/{location}/instanceGroups/{name}',
    severity: 'low',
    fields: [
      defineComputedReferenceField('network', 'medium'),
      defineSetField('named_port', 'medium', {
        live: 'namedPorts.port',
        declared: 'named_port.port',
        rule: normalizeNumber,
      }),
    ],
    details: ['description|description'],
  },
  ...defineByLocationType(
    'autoscalers',
    { zones: 'autoscaler', regions: 'region_autoscaler' },
    {
      assetType: 'compute.googleapis.com/Autoscaler',
      fields: [
        defineComputedReferenceField('target', 'medium'),
        ...defineBlockFields('autoscaling_policy', [
          defineCountField('min_replicas', 'medium', 'minNumReplicas'),
          defineCountField('max_replicas', 'medium', 'maxNumReplicas'),
          defineComputedNumberField('cooldown_period', 'low', 'coolDownPeriodSec'),
          defineComputedNumberField('cpu_utilization.target', 'low', 'cpuUtilization.utilizationTarget'),
          defineTextField('mode', 'medium', { rule: mapAliases({ ONLY_UP: 'ONLY_SCALE_OUT' }), apiDefault: 'ON' }),
        ]),
      ],
    },
  ),
  {
    type: 'google_compute_resource_policy',
    assetType: 'compute.googleapis.com/ResourcePolicy',
    path: 'projects/{project}/regions/{location}/resourcePolicies/{name}',
    severity: 'low',
    fields: [
      ...defineBlockFields('snapshot_schedule_policy', [
        defineCountField('retention_policy.max_retention_days', 'medium'),
        defineCountField('schedule.daily_schedule.days_in_cycle', 'medium'),
        defineCountField('schedule.hourly_schedule.hours_in_cycle', 'medium'),
      ]),
      ...defineBlockFields('instance_schedule_policy', [
        defineTextField('vm_start_schedule.schedule', 'medium'),
        defineTextField('vm_stop_schedule.schedule', 'medium'),
      ]),
    ],
  },
];
