import {
  defineBlockFields,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineReferenceField,
  defineSetField,
  defineTextField,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { normalizeAccountEmail, normalizeToUpperCase } from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

export const cloudBuildDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_artifact_registry_repository',
    assetType: 'artifactregistry.googleapis.com/Repository',
    path: 'projects/{project}/locations/{location}/repositories/{name}',
    naming: { name: 'repository_id' },
    fields: [
      defineComputedField('format', 'medium', { rule: normalizeToUpperCase }),
      defineComputedField('mode', 'medium'),
      defineReferenceField('kms_key_name', 'high'),
      defineBooleanField('docker_config.immutable_tags', 'medium'),
      defineBooleanField('cleanup_policy_dry_run', 'low'),
      defineLabelsField(),
    ],
    iam: [{ prefix: 'google_artifact_registry_repository', naming: { name: 'repository' } }],
    details: ['description|description'],
  },
  {
    type: 'google_cloudbuild_trigger',
    assetType: 'cloudbuild.googleapis.com/BuildTrigger',
    path: 'projects/{project}/locations/{location}/triggers/{name}',
    naming: { name: 'trigger_id' },
    defaults: { location: 'global' },
    liveNaming: { name: 'id' },
    title: { live: 'name', declared: 'name' },
    fields: [
      defineBooleanField('disabled', 'medium'),
      defineTextField('service_account', 'high', { rule: normalizeAccountEmail, link: 'google_service_account' }),
      defineTextField('filename', 'medium'),
      ...defineBlockFields('github', [
        defineTextField('owner', 'high'),
        defineTextField('name', 'high'),
        defineTextField('push.branch', 'high'),
      ]),
      defineTextField('trigger_template.branch_name', 'high'),
      defineBooleanField('approval_config.approval_required', 'high'),
      defineSetField('included_files', 'low'),
    ],
  },
  {
    type: 'google_cloudbuild_worker_pool',
    assetType: 'cloudbuild.googleapis.com/WorkerPool',
    path: 'projects/{project}/locations/{location}/workerPools/{name}',
    fields: [
      defineComputedField('worker_config.machine_type', 'medium', 'privatePoolV1Config.workerConfig.machineType'),
      defineComputedNumberField('worker_config.disk_size_gb', 'medium', 'privatePoolV1Config.workerConfig.diskSizeGb'),
      defineReferenceField('network_config.peered_network', 'high', 'privatePoolV1Config.networkConfig.peeredNetwork'),
    ],
  },
];
