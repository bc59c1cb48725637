import { defineBooleanField, defineComputedField, defineServiceAccountField } from '../fields.ts';
import { createStringNormalizer } from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

const versionNaming = { service: 'service', name: 'version_id' };

export const appEngineDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_app_engine_application',
    assetType: 'appengine.googleapis.com/Application',
    path: 'apps/{project}',
    importId: '{project}',
    fields: [
      // App Engine's two oldest regions go without their number.
      defineComputedField('location_id', 'medium', {
        rule: createStringNormalizer((region) => region.replace(/^(us-central|europe-west)1$/, '$1')),
      }),
      defineComputedField('serving_status', 'high'),
      defineComputedField('database_type', 'medium'),
      defineBooleanField('iap.enabled', 'high'),
    ],
  },
  {
    type: 'google_app_engine_standard_app_version',
    assetType: 'appengine.googleapis.com/Version',
    path: 'apps/{project}/services/{service}/versions/{name}',
    naming: versionNaming,
    fields: [
      defineComputedField('runtime', 'medium'),
      defineComputedField('instance_class', 'medium'),
      defineServiceAccountField('service_account'),
    ],
    variants: [
      {
        type: 'google_app_engine_flexible_app_version',
        naming: versionNaming,
        fields: [
          defineComputedField('runtime', 'medium'),
          defineComputedField('serving_status', 'medium'),
          defineServiceAccountField('service_account'),
        ],
      },
    ],
  },
];
