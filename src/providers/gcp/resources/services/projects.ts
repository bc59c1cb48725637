import { defineComputedField, mapReader } from '../fields.ts';
import { defineLabelsField } from '../labels.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

export const projectDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_project',
    assetType: 'cloudresourcemanager.googleapis.com/Project',
    path: 'projects/{project}',
    naming: { project: 'project_id' },
    importId: '{project}',
    fields: [defineComputedField('name', 'low'), defineLabelsField()],
    iam: [{ prefix: 'google_project', naming: {}, importId: '{project}' }],
    details: ['projectId', 'projectNumber', 'lifecycleState', 'parent.type', 'parent.id'],
  },
  {
    type: 'google_project_service',
    assetType: 'serviceusage.googleapis.com/Service',
    path: 'projects/{project}/services/{name}',
    naming: { name: 'service' },
    importId: '{project}/{name}',
    deleted: mapReader('state', (state) => state === 'DISABLED'),
    shared: true,
    fields: [],
  },
];
