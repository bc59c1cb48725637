import type { FieldReader } from '../../../../drift/field.ts';
import { asText } from '../../../../model/values.ts';
import { getServiceAccountEmail, getServiceAccountName, getServiceAccountPath } from '../accounts.ts';
import {
  compareOnlyIfListed,
  createFallbackReader,
  defineBooleanField,
  defineComputedField,
  defineSetField,
  defineTextField,
  mapReader,
} from '../fields.ts';
import { normalizeWhitespace } from '../normalizers.ts';
import type { GcpResourceDefinition } from '../resource-definition.ts';

const createAccountPathReader = (attribute: FieldReader): FieldReader =>
  mapReader(attribute, (account) =>
    typeof account === 'string' && account.includes('@') ? getServiceAccountPath(account) : account,
  );

const softDeletedReader = mapReader('state', (state) => state === 'DELETED');

export const identityDefinitions: GcpResourceDefinition[] = [
  {
    type: 'google_service_account',
    assetType: 'iam.googleapis.com/ServiceAccount',
    path: 'projects/{project}/serviceAccounts/{name}',
    naming: { name: createAccountPathReader(createFallbackReader('email', 'account_id')) },
    liveNaming: { name: mapReader('email', (email) => asText(email) && getServiceAccountName(String(email))) },
    alias: 'uniqueId',
    importId: ({ project = '', name = '' }) =>
      `projects/${project}/serviceAccounts/${getServiceAccountEmail(name, project)}`,
    fields: [defineBooleanField('disabled', 'high'), defineTextField('display_name', 'low', { filter: 'text' })],
    iam: [{ prefix: 'google_service_account', naming: { name: createAccountPathReader('service_account_id') } }],
  },
  {
    type: 'google_service_account_key',
    assetType: 'iam.googleapis.com/ServiceAccountKey',
    path: 'projects/{project}/serviceAccounts/{account}/keys/{name}',
    naming: {
      account: createAccountPathReader('service_account_id'),
      name: mapReader('name', (name) => asText(name)?.replace(/^.*\/keys\//, '') ?? null),
    },
    importId: null,
    severity: 'high',
    fields: [defineComputedField('key_algorithm', 'low', { onlyIfInCode: true })],
    details: ['keyType', 'disabled'],
  },
  {
    type: 'google_project_iam_custom_role',
    assetType: 'iam.googleapis.com/Role',
    path: 'projects/{project}/roles/{name}',
    naming: { name: 'role_id' },
    deleted: 'deleted',
    fields: [
      compareOnlyIfListed(defineSetField('permissions', 'high', 'includedPermissions')),
      defineTextField('stage', 'medium', { apiDefault: 'ALPHA' }),
      defineTextField('title', 'low'),
    ],
  },
  {
    type: 'google_iam_workload_identity_pool',
    assetType: 'iam.googleapis.com/WorkloadIdentityPool',
    path: 'projects/{project}/locations/global/workloadIdentityPools/{name}',
    naming: { name: 'workload_identity_pool_id' },
    deleted: softDeletedReader,
    fields: [defineBooleanField('disabled', 'high'), defineTextField('display_name', 'low', { filter: 'text' })],
  },
  {
    type: 'google_iam_workload_identity_pool_provider',
    assetType: 'iam.googleapis.com/WorkloadIdentityPoolProvider',
    path: 'projects/{project}/locations/global/workloadIdentityPools/{pool}/providers/{name}',
    naming: { pool: 'workload_identity_pool_id', name: 'workload_identity_pool_provider_id' },
    deleted: softDeletedReader,
    severity: 'high',
    fields: [
      defineBooleanField('disabled', 'high'),
      defineTextField('attribute_condition', 'high', { rule: normalizeWhitespace }),
      defineTextField('oidc.issuer_uri', 'high', { filter: 'url' }),
      defineSetField('oidc.allowed_audiences', 'high'),
      defineTextField('aws.account_id', 'high'),
    ],
  },
];
