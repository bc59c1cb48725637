import type { Allowlist } from '../../../allowlist/calls.ts';
import { sortUniqueStrings } from '../../../model/values.ts';

/** Needed to draw on a quota project, whichever call is made. */
const QUOTA_PERMISSION = 'serviceusage.services.use';

/** Google refuses these in a role that belongs to a project. */
const ORGANIZATION_PERMISSIONS = ['resourcemanager.projects.list', 'resourcemanager.folders.list'];

/** A custom role for the inventory calls, as the YAML that `gcloud iam roles create --file` reads. */
export function renderCustomRole({ calls }: Allowlist): string[] {
  const requiredPermissions = [...calls.values()]
    .filter(({ topic, terraform_state }) => topic === 'inventory' && !terraform_state)
    .map(({ permission }) => permission);
  const permissions = sortUniqueStrings([QUOTA_PERMISSION, ...requiredPermissions]).filter(
    (permission) => !ORGANIZATION_PERMISSIONS.includes(permission),
  );
  return [
    '# gcloud iam roles create stocktakeReader --project PROJECT --file role.yaml',
    'title: Stocktake reader',
    'description: Lists resources and IAM policies. Reads no stored data and no secret.',
    'stage: GA',
    'includedPermissions:',
    ...permissions.map((permission) => `- ${permission}`),
    '# In a role of an organisation, these find its projects when the asset inventory cannot:',
    ...ORGANIZATION_PERMISSIONS.map((permission) => `# - ${permission}`),
  ];
}
