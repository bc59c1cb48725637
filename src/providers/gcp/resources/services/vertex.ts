import {
  defineBlockFields,
  defineBooleanField,
  defineComputedField,
  defineComputedNumberField,
  defineReferenceField,
} from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import { normalizeAccountEmail } from '../normalizers.ts';
import type { GcpField, GcpResourceDefinition } from '../resource-definition.ts';
import { machineTypeField } from './machines.ts';

const encryptionField = defineReferenceField('encryption_spec.kms_key_name', 'high');

/** Google numbers most of these, and Terraform cannot choose the number. */
function defineNumberedResource(
  type: string,
  assetType: string,
  collection: string,
  fields: GcpField[],
): GcpResourceDefinition {
  return {
    type: `google_vertex_ai_${type}`,
    assetType: `aiplatform.googleapis.com/${assetType}`,
    path: `projects/{project}/locations/{location}/${collection}/{name}`,
    naming: { location: 'region' },
    title: { live: 'displayName', declared: 'display_name' },
    fields: [defineComputedField('display_name', 'low', { filter: 'text' }), ...fields, defineLabelsField()],
  };
}

/** Models are listed for the inventory. Terraform has no type that manages one. */
export const VERTEX_MODEL_SHAPES = { 'aiplatform.googleapis.com/Model': ['name'] };

/** Not compared. The workspace analysis reads which model it deploys. */
export const MODEL_GARDEN_ATTRIBUTES = {
  google_vertex_ai_endpoint_with_model_garden_deployment: ['hugging_face_model_id', 'publisher_model_name'],
};

export const vertexDefinitions: GcpResourceDefinition[] = [
  {
    ...defineNumberedResource('endpoint', 'Endpoint', 'endpoints', [
      encryptionField,
      defineReferenceField('network', 'high'),
      defineBooleanField('dedicated_endpoint_enabled', 'medium'),
    ]),
    naming: {},
    details: ['deployedModels.model', 'deployedModels.dedicatedResources.machineSpec.machineType'],
  },
  defineNumberedResource('index', 'Index', 'indexes', [
    encryptionField,
    defineComputedField('index_update_method', 'medium'),
  ]),
  // The API takes `publicEndpointEnabled` and never returns it.
  defineNumberedResource('index_endpoint', 'IndexEndpoint', 'indexEndpoints', [
    defineReferenceField('network', 'high'),
  ]),
  { ...defineNumberedResource('dataset', 'Dataset', 'datasets', [encryptionField]), importId: null },
  defineNumberedResource('tensorboard', 'Tensorboard', 'tensorboards', [encryptionField]),
  {
    type: 'google_vertex_ai_featurestore',
    assetType: 'aiplatform.googleapis.com/Featurestore',
    path: 'projects/{project}/locations/{location}/featurestores/{name}',
    naming: { location: 'region' },
    fields: [
      defineComputedNumberField('online_serving_config.fixed_node_count', 'medium'),
      encryptionField,
      defineLabelsField(),
    ],
  },
  {
    type: 'google_workbench_instance',
    assetType: 'notebooks.googleapis.com/Instance',
    path: 'projects/{project}/locations/{location}/instances/{name}',
    // The inventory may hold one in the older API's shape, so nothing is concluded from an absent field.
    fields: defineBlockFields('gce_setup', [
      machineTypeField,
      defineComputedField('disable_public_ip', 'high'),
      defineComputedField('service_accounts.email', 'high', { rule: normalizeAccountEmail }),
    ]),
    variants: [{ type: 'google_notebooks_instance', fields: [defineLabelsField()] }],
  },
];
