import { formatHerokuScope, getReferenceId, getReferenceName, getTeamName } from '../../../../model/heroku-api.ts';
import { WILDCARD } from '../../../../model/manifest.ts';
import { asText } from '../../../../model/values.ts';
import { HEROKU_DRIFT_MESSAGES } from '../messages.ts';
import {
  type HerokuCallListing,
  type HerokuItem,
  type HerokuSnapshot,
  type HerokuUnverifiedReason,
  isFullAccountSnapshot,
} from './snapshot.ts';

export type HerokuParentType = 'app' | 'space' | 'pipeline' | 'team' | 'account';

/** A resource that contains other resources. */
export interface HerokuParentResource extends HerokuItem {
  type: HerokuParentType;
  name: string;
  id: string | null;
  /** The scope of its own captures. */
  scope: string;
  snapshot: HerokuSnapshot;
  /** An app in the account-wide list, which the other account-wide lists cover too. */
  joined?: boolean;
  /** Set for an app that is known to exist and could not be read. */
  unreadable?: HerokuUnverifiedReason;
}

/** The calls that give each type. A later one has more fields, and overrides the earlier ones. */
const CALLS_BY_PARENT_TYPE = {
  app: ['team.apps', 'apps', 'app'],
  space: ['team.spaces', 'spaces', 'space'],
  pipeline: ['pipelines', 'pipeline'],
  team: ['enterprise.teams', 'teams', 'team'],
};

export function listParentResources(snapshot: HerokuSnapshot): HerokuParentResource[] {
  const isRequested = (scope: string): boolean => isFullAccountSnapshot(snapshot) || snapshot.scope.has(scope);
  const apps = mergeParentResources(snapshot, 'app').filter(
    ({ name, data }) => isRequested(name) || isRequested(formatHerokuScope('team', getTeamName(data) ?? '')),
  );
  return [
    ...apps,
    ...listUnreadableApps(snapshot, new Set(apps.map(({ name }) => name))),
    ...mergeParentResources(snapshot, 'space'),
    ...mergeParentResources(snapshot, 'pipeline'),
    ...mergeParentResources(snapshot, 'team').filter(({ scope }) => isRequested(scope)),
    ...(isFullAccountSnapshot(snapshot) ? [createParentResource(snapshot, 'account', 'account', WILDCARD)] : []),
  ];
}

function mergeParentResources(
  snapshot: HerokuSnapshot,
  type: keyof typeof CALLS_BY_PARENT_TYPE,
): HerokuParentResource[] {
  const parents = new Map<string, HerokuParentResource>();
  for (const { call, items } of CALLS_BY_PARENT_TYPE[type].flatMap(snapshot.getListingsByCall)) {
    for (const { data, evidence } of items) {
      const [id, name] = [asText(data.id), asText(data.name)];
      if (name === null) continue;
      // Only pipelines can share a name.
      const identity = type === 'pipeline' ? (id ?? name) : name;
      const previous = parents.get(identity);
      parents.set(identity, {
        ...createParentResource(snapshot, type, name, type === 'app' ? name : formatHerokuScope(type, identity)),
        id: id ?? previous?.id ?? null,
        data: { ...previous?.data, ...data },
        evidence,
        joined: call === 'apps' || previous?.joined,
      });
    }
  }
  return [...parents.values()];
}

/** Apps that were asked for and refused, and apps that only show as the owners of add-ons. */
function listUnreadableApps(snapshot: HerokuSnapshot, knownAppNames: Set<string>): HerokuParentResource[] {
  const appsByName = new Map<string, HerokuParentResource>();
  const addApp = (name: string | null, id: string | null, unreadable: HerokuUnverifiedReason): void => {
    if (name !== null && !knownAppNames.has(name))
      appsByName.set(name, { ...createParentResource(snapshot, 'app', name, name), id, unreadable });
  };
  const addons: HerokuCallListing[] = ['addons', 'team.addons'].flatMap(snapshot.getListingsByCall);
  for (const { data } of isFullAccountSnapshot(snapshot) ? addons.flatMap(({ items }) => items) : []) {
    const note = HEROKU_DRIFT_MESSAGES.unlistedAddonOwner({ app: String(getReferenceName(data.app)) });
    addApp(getReferenceName(data.app), getReferenceId(data.app), {
      reason: 'not_captured',
      note,
      notAttempted: { advice: HEROKU_DRIFT_MESSAGES.requestAppAccess() },
    });
  }
  for (const { scope, unverifiedReason } of snapshot.getListingsByCall('app')) {
    if (unverifiedReason && unverifiedReason.reason !== 'not_found') addApp(scope, null, unverifiedReason);
  }
  return [...appsByName.values()];
}

function createParentResource(
  snapshot: HerokuSnapshot,
  type: HerokuParentType,
  name: string,
  scope: string,
): HerokuParentResource {
  return { type, name, id: null, scope, snapshot, data: {}, evidence: null };
}
