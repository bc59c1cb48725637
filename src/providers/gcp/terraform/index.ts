import { type PartialObject, Unknown } from '../../../model/partial.ts';
import type { TerraformHints } from '../../../terraform/hints.ts';
import { GCP_FORMULAS, getInheritedDefault } from './formulas.ts';
import { GCS_BACKEND } from './gcs-backend.ts';
import { buildPolicyData } from './iam-policy.ts';

/** The arguments that hold a resource's short name, and take precedence over `name`. */
const ID_ARGUMENTS = ['account_id', 'secret_id', 'dataset_id', 'repository_id', 'table_id'];

export const gcpTerraformHints: TerraformHints = {
  cloud: 'gcp',
  name: 'google',
  getShortName,
  identityArguments: ['role', 'member', 'location', 'region', 'zone', 'service', 'bucket'],
  defaultArguments: ['project', 'region', 'zone', 'default_labels'],
  getInheritedDefault,
  normalizeArgument: (type, argument, value) =>
    type === 'google_storage_bucket' && argument === 'location' ? value.toUpperCase() : value,
  projects: {
    // An IAM resource is in the project of its target, which need not be the provider's.
    isProjectScoped: (type) => !type.includes('_iam_') || type.startsWith('google_project_iam_'),
    multiProjectModulePattern: /project-factory|folder|org|bootstrap|landing|foundation|modules\/project\b/,
  },
  formulas: GCP_FORMULAS,
  renameArguments: ['name', 'account_id'],
  jsonAttributes: new Map([['google_iam_policy.policy_data', buildPolicyData]]),
  functions: {
    location_from_id: (id) => /locations\/([^/]+)\//.exec(id)?.[1],
    name_from_id: (id) => /\/([^/]+)$/.exec(id)?.[1],
    project_from_id: (id) => /projects\/([^/]+)\//.exec(id)?.[1],
    region_from_id: (id) => /regions\/([^/]+)\//.exec(id)?.[1],
    region_from_zone: (zone) => /^(.+)-[a-z]$/.exec(zone)?.[1],
    zone_from_id: (id) => /zones\/([^/]+)\//.exec(id)?.[1],
  },
  backend: GCS_BACKEND,
};

function getShortName(type: string, attributes: PartialObject): string | Unknown | null {
  if (/_iam_|_dns_record_set$|_project(?:_service)?$/.test(type)) return null;
  const name = ID_ARGUMENTS.map((argument) => attributes[argument]).find(Boolean) ?? attributes.name;
  if (typeof name !== 'string') return name instanceof Unknown ? name : null;
  // Reports name a service account by its email address, which starts with `account_id`.
  return type === 'google_service_account' ? new Unknown([name, '']) : name.slice(name.lastIndexOf('/') + 1);
}
