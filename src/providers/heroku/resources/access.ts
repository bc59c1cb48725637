import { caseInsensitive, createSetNormalizer, isUnset } from '../../../drift/normalizers.ts';
import { formatHerokuScope, getTeamName } from '../../../model/heroku-api.ts';
import { asObject, asText } from '../../../model/values.ts';
import { findSnapshotListing } from '../drift/account/snapshot.ts';
import { HEROKU_DRIFT_MESSAGES } from '../drift/messages.ts';
import {
  APP_PARENT,
  type CapturedHerokuResource,
  formatImportIdByName,
  type HerokuOwnershipResult,
  type HerokuResourceDefinition,
  normalizeHerokuBoolean,
} from './resource-definition.ts';

const getUserEmail = (user: unknown): string => asText(asObject(user).email)?.toLowerCase() ?? '';

export const collaboratorDefinition: HerokuResourceDefinition = {
  kind: 'collaborator',
  types: ['heroku_collaborator', 'heroku_team_collaborator'],
  getImportType: ({ data }) => (getTeamName(data) === null ? 'heroku_collaborator' : 'heroku_team_collaborator'),
  ...APP_PARENT,
  call: 'app.collaborators',
  name: { live: 'user.email', declared: 'email', rule: caseInsensitive },
  fields: [
    { field: 'email', live: 'user.email', rule: caseInsensitive, severity: 'high' },
    // Whoever has any permission can view.
    {
      field: 'permissions',
      live: 'permissions.name',
      rule: (names) => createSetNormalizer()([names, 'view']),
      apiDefault: 'view',
      terraformType: 'heroku_team_collaborator',
      severity: 'high',
    },
  ],
  details: ['id', 'role'],
  severity: { unmanaged: 'high', missing: 'medium' },
  importId: formatImportIdByName,
  getOwnership({ data, parent }) {
    const email = getUserEmail(data.user);
    if (data.role === 'owner' || email === getUserEmail(parent.data.owner) || email.endsWith('@herokumanager.com')) {
      return { reason: 'app_owner', note: HEROKU_DRIFT_MESSAGES.appOwner(), implied: true };
    }
    const hasTeamRole = ['admin', 'member', 'viewer'].includes(String(data.role));
    return hasTeamRole
      ? { reason: 'team_access', note: HEROKU_DRIFT_MESSAGES.teamAccess({ role: String(data.role) }) }
      : null;
  },
};

export const teamMemberDefinition: HerokuResourceDefinition = {
  kind: 'team_member',
  types: ['heroku_team_member'],
  parentType: 'team',
  parentAttributes: ['team'],
  call: 'team.members',
  name: { live: 'email', declared: 'email', rule: caseInsensitive },
  sharedId: true,
  fields: [
    { field: 'role', live: 'role', severity: 'high' },
    { field: 'federated', live: 'federated', rule: normalizeHerokuBoolean, apiDefault: false, severity: 'medium' },
  ],
  details: ['id', 'two_factor_authentication'],
  severity: { unmanaged: 'high', missing: 'medium' },
  importId: formatImportIdByName,
  getOwnership({ data }) {
    if (data.role === 'owner') return { reason: 'team_owner', note: HEROKU_DRIFT_MESSAGES.teamOwner() };
    const note = HEROKU_DRIFT_MESSAGES.appCollaborator();
    return data.role === 'collaborator' ? { reason: 'app_collaborator', note, implied: true } : null;
  },
};

/** A team's admins can always create apps in its spaces, whatever is set for them. */
function getAdminOwnership({ data, parent, account }: CapturedHerokuResource): HerokuOwnershipResult {
  const team = getTeamName(parent.data) ?? '';
  const { snapshot } = account.find('team', team)[0] ?? parent;
  const members = findSnapshotListing(snapshot, 'team.members', formatHerokuScope('team', team));
  const member = members.items.find((each) => getUserEmail(each.data) === getUserEmail(data.user));
  if (!member && members.unverifiedReason) return { unverifiedReason: members.unverifiedReason };
  const isAdmin = member?.data.role === 'admin' || member?.data.role === 'owner';
  return isAdmin ? { reason: 'team_admin', note: HEROKU_DRIFT_MESSAGES.teamAdmin(), implied: true } : null;
}

export const spaceAccessDefinition: HerokuResourceDefinition = {
  kind: 'space_access',
  types: ['heroku_space_app_access'],
  parentType: 'space',
  parentAttributes: ['space'],
  call: 'space.members',
  list(parent, account) {
    const listing = account.list(parent, 'space.members');
    const items = listing.items.map((item) => {
      const adminOwnership = getAdminOwnership({ data: item.data, parent, account });
      if (!adminOwnership || !('unverifiedReason' in adminOwnership) || isUnset(item.data.permissions)) return item;
      // They may be an admin's, which no setting can change, so they are not compared.
      const { permissions: _permissions, ...data } = item.data;
      return { ...item, data, readFailures: { 'permissions.name': adminOwnership.unverifiedReason } };
    });
    return { ...listing, items };
  },
  name: { live: 'user.email', declared: 'email', rule: caseInsensitive },
  sharedId: true,
  defaults: { permissions: [] },
  fields: [
    {
      field: 'permissions',
      live: 'permissions.name',
      rule: createSetNormalizer(),
      getOverrides: (pair) => ({ agrees: () => getAdminOwnership(pair) !== null }),
      severity: 'high',
    },
  ],
  details: ['user.id'],
  severity: { unmanaged: 'high', missing: 'medium' },
  importId: formatImportIdByName,
  getOwnership: getAdminOwnership,
  isInactive: ({ permissions }) => permissions !== undefined && isUnset(permissions),
};

export const accountFeatureDefinition: HerokuResourceDefinition = {
  kind: 'account_feature',
  types: ['heroku_account_feature'],
  parentType: 'account',
  parentAttributes: ['id'],
  call: 'account.features',
  name: { live: 'name', declared: 'name' },
  sharedId: true,
  fields: [{ field: 'enabled', live: 'enabled', rule: normalizeHerokuBoolean, severity: 'low' }],
  details: ['id'],
  severity: { unmanaged: 'low', missing: 'low' },
  importId: ({ parent, name }) => parent.snapshot.account && `${parent.snapshot.account}:${name}`,
  isInactive: ({ enabled }) => enabled !== true,
  getOwnership: () => ({
    reason: 'personal_setting',
    note: HEROKU_DRIFT_MESSAGES.personalSetting(),
    implied: true,
  }),
};
