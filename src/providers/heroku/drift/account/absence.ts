import { formatHerokuScope, getReferenceId, getTeamName } from '../../../../model/heroku-api.ts';
import { WILDCARD } from '../../../../model/manifest.ts';
import type { MessageText } from '../../../../model/message.ts';
import type { Unknown } from '../../../../model/partial.ts';
import { asText } from '../../../../model/values.ts';
import { HEROKU_DRIFT_MESSAGES } from '../messages.ts';
import type { HerokuParentType } from './parent-resources.ts';
import {
  findSnapshotListing,
  type HerokuItemList,
  type HerokuSnapshot,
  type HerokuUnverifiedReason,
  isFullAccountSnapshot,
  UNNAMED_ITEM_REASON,
} from './snapshot.ts';

/** An app, space, pipeline or team that a capture does not hold, with what is known of its owner. */
export interface HerokuParentQuery {
  type: HerokuParentType;
  name: string | Unknown;
  /** The name of its team. */
  team: string | null;
  /** The id of a pipeline's team or user. */
  owner: string | null;
}

export type HerokuAbsence = Pick<HerokuItemList, 'unverifiedReason' | 'evidence'> & {
  note?: MessageText;
  exists?: boolean;
};

/**
 * Heroku lists what an account can see, so a list that lacks a thing proves little unless its owner is visible to that
 * account.
 */
const DELETED_OR_INACCESSIBLE_NOTE = HEROKU_DRIFT_MESSAGES.deletedOrInaccessible();

/** What a capture can say about something that it lacks, or null when it was not asked about it. */
export function checkSnapshotAbsence(snapshot: HerokuSnapshot, query: HerokuParentQuery): HerokuAbsence | null {
  if (query.type === 'app') return checkAppAbsence(snapshot, query);
  if (query.type === 'account') return null;
  if (query.type === 'team') {
    const team = String(query.name);
    if (isFullAccountSnapshot(snapshot))
      return toUnverifiedAbsence(
        findSnapshotListing(snapshot, 'teams', WILDCARD).unverifiedReason ?? describeNonMember(team),
      );
    const scope = formatHerokuScope('team', team);
    return snapshot.scope.has(scope) ? findSnapshotListing(snapshot, 'team', scope) : null;
  }
  return checkSharedResourceAbsence(snapshot, query);
}

function checkAppAbsence(snapshot: HerokuSnapshot, { name, team }: HerokuParentQuery): HerokuAbsence | null {
  if (isFullAccountSnapshot(snapshot)) {
    const lookup = snapshot.getListingsByScope(String(name)).find(({ call }) => call === 'app');
    if (lookup?.forbidden) return { ...toUnverifiedAbsence(describeInaccessibleApp(String(name))), exists: true };
    const apps = findSnapshotListing(snapshot, 'apps', WILDCARD);
    if (apps.unverifiedReason) return apps;
    const unverifiedReason = team === null ? findTeamListsFailure(snapshot) : findTeamAppsFailure(snapshot, team);
    return { unverifiedReason, evidence: apps.evidence, note: DELETED_OR_INACCESSIBLE_NOTE };
  }
  if (typeof name === 'string' && snapshot.scope.has(name)) {
    const [app, apps] = [findSnapshotListing(snapshot, 'app', name), findSnapshotListing(snapshot, 'apps', name)];
    if (app.unverifiedReason?.reason === 'not_found' && !apps.unverifiedReason) return apps;
    return toUnverifiedAbsence(app.unverifiedReason ?? UNNAMED_ITEM_REASON);
  }
  if (team !== null && snapshot.scope.has(formatHerokuScope('team', team))) {
    const apps = findSnapshotListing(snapshot, 'team.apps', formatHerokuScope('team', team));
    const note = HEROKU_DRIFT_MESSAGES.deletedOrTransferred({ team });
    return { ...apps, note };
  }
  if (typeof name === 'string') return null;
  const couldBeInScope = [...snapshot.scope].some((scope) => scope.startsWith('team:') || name.couldEqual(scope));
  return couldBeInScope
    ? toUnverifiedAbsence({ reason: 'unknown_name', note: HEROKU_DRIFT_MESSAGES.unknownName() })
    : null;
}

function checkSharedResourceAbsence(
  snapshot: HerokuSnapshot,
  { type, team, owner }: HerokuParentQuery,
): HerokuAbsence | null {
  const [call, teamCall] = type === 'space' ? ['spaces', 'team.spaces'] : ['pipelines', 'pipelines'];
  const teams = ['teams', 'team'].flatMap(snapshot.getListingsByCall).flatMap(({ items }) => items);
  const owningTeam = team ?? asText(teams.find(({ data }) => owner !== null && data.id === owner)?.data.name);

  if (isFullAccountSnapshot(snapshot) || snapshot.getListingsByCall(call).some(({ scope }) => scope === WILDCARD)) {
    const list = findSnapshotListing(snapshot, call, WILDCARD);
    if (list.unverifiedReason) return list;
    const unverifiedReason =
      owningTeam === null ? checkOwnerAccess(snapshot, owner) : checkTeamMembership(snapshot, owningTeam);
    return { unverifiedReason, evidence: list.evidence, note: DELETED_OR_INACCESSIBLE_NOTE };
  }
  if (owningTeam !== null && snapshot.scope.has(formatHerokuScope('team', owningTeam))) {
    return findSnapshotListing(snapshot, teamCall, formatHerokuScope('team', owningTeam));
  }
  // A look-up that failed may have been for this one, and so may one that was never made for want of a coupling.
  const lookupCalls =
    type === 'space' ? ['space', 'app'] : ['pipeline', 'app', 'app.coupling', 'team', 'team.couplings'];
  const failedListing = lookupCalls
    .flatMap(snapshot.getListingsByCall)
    .find(({ unverifiedReason }) => unverifiedReason && unverifiedReason.reason !== 'not_found');
  return failedListing ?? null;
}

/**
 * An app that was made personal may have moved to a team since. A refusal is no sign of that: it is in every capture.
 */
function findTeamListsFailure(snapshot: HerokuSnapshot): HerokuUnverifiedReason | null {
  const lists = ['teams', 'enterprise.teams', 'team.apps'].flatMap(snapshot.getListingsByCall);
  return (
    lists.find(
      ({ unverifiedReason }) =>
        unverifiedReason && unverifiedReason.reason !== 'denied' && unverifiedReason.reason !== 'not_found',
    )?.unverifiedReason ?? null
  );
}

function findTeamAppsFailure(snapshot: HerokuSnapshot, team: string): HerokuUnverifiedReason | null {
  const apps = findSnapshotListing(snapshot, 'team.apps', formatHerokuScope('team', team));
  if (apps.unverifiedReason?.notAttempted)
    return snapshot.interrupted ? apps.unverifiedReason : checkTeamMembership(snapshot, team);
  return apps.unverifiedReason ?? findTeamListsFailure(snapshot);
}

function checkTeamMembership(snapshot: HerokuSnapshot, team: string): HerokuUnverifiedReason | null {
  if (snapshot.method === 'cli') {
    const visibleItems = ['apps', 'spaces'].flatMap(snapshot.getListingsByCall).flatMap(({ items }) => items);
    return visibleItems.some(({ data }) => getTeamName(data) === team) ? null : describeNonMember(team);
  }
  const teams = findSnapshotListing(snapshot, 'teams', WILDCARD);
  const isMember = teams.items.some(({ data }) => data.name === team && data.role !== 'collaborator');
  return isMember ? null : (teams.unverifiedReason ?? describeNonMember(team));
}

function checkOwnerAccess(snapshot: HerokuSnapshot, owner: string | null): HerokuUnverifiedReason | null {
  const lists = [findSnapshotListing(snapshot, 'account', WILDCARD), findSnapshotListing(snapshot, 'teams', WILDCARD)];
  if (owner === null || snapshot.method === 'cli' || getReferenceId(lists[0]?.items[0]?.data) === owner) return null;
  return lists.find(({ unverifiedReason }) => unverifiedReason)?.unverifiedReason ?? describeNonMember(owner);
}

function describeInaccessibleApp(name: string): HerokuUnverifiedReason {
  const note = HEROKU_DRIFT_MESSAGES.inaccessibleApp({ name });
  return { reason: 'denied', note, notAttempted: { advice: HEROKU_DRIFT_MESSAGES.captureWithAppAccess({ name }) } };
}

function describeNonMember(team: string): HerokuUnverifiedReason {
  const advice = HEROKU_DRIFT_MESSAGES.captureAsTeamMember({ team });
  return {
    reason: 'denied',
    note: HEROKU_DRIFT_MESSAGES.notTeamMember({ team }),
    notAttempted: { advice },
  };
}

function toUnverifiedAbsence(unverifiedReason: HerokuUnverifiedReason): HerokuAbsence {
  return { unverifiedReason, evidence: null };
}
