import { formatHerokuScope, getReferenceId, getReferenceName, getTeamName } from '../../../../model/heroku-api.ts';
import { WILDCARD } from '../../../../model/manifest.ts';
import { asText } from '../../../../model/values.ts';
import { checkSnapshotAbsence, type HerokuAbsence, type HerokuParentQuery } from './absence.ts';
import { type HerokuParentResource, type HerokuParentType, listParentResources } from './parent-resources.ts';
import {
  fillFromPrevious,
  findSnapshotListing,
  type HerokuItem,
  type HerokuItemList,
  type HerokuSnapshot,
  type HerokuUnverifiedReason,
  isFullAccountSnapshot,
  isSameAccount,
} from './snapshot.ts';

/** What can be listed for one app, for a team or for the entire account, with the call for each. */
const MULTI_SCOPE_LISTS = {
  addons: { app: 'app.addons', team: 'team.addons' },
  attachments: { app: 'app.attachments', team: null },
  couplings: { app: 'app.coupling', team: 'team.couplings' },
};

/** The captured account. Of several captures, the newest whose scope includes a resource is authoritative for it. */
export interface HerokuAccount {
  /** Newest first. */
  snapshots: HerokuSnapshot[];
  parentResources: HerokuParentResource[];
  /** By id, else by name. */
  find(type: HerokuParentType, nameOrId: string): HerokuParentResource[];
  /** A parent's own listing of a call. */
  list(parent: HerokuParentResource, call: string, segment?: string): HerokuItemList;
  /** An app's share of a list that may have been made for many apps at once. */
  listForApp(app: HerokuParentResource, list: keyof typeof MULTI_SCOPE_LISTS): HerokuItemList;
  /** Null when no capture was asked about it. */
  checkAbsence(query: HerokuParentQuery): HerokuAbsence | null;
  /** Why an app could not be read, when all of its own captures failed. */
  getFailure(parent: HerokuParentResource): HerokuUnverifiedReason | null;
}

export function openHerokuAccount(oldestFirst: HerokuSnapshot[]): HerokuAccount {
  const snapshots: HerokuSnapshot[] = [];
  for (const snapshot of oldestFirst) {
    const previous = snapshots.filter((other) => isSameAccount(snapshot, other));
    snapshots.unshift(previous.reduce(fillFromPrevious, snapshot));
  }
  const parents: HerokuParentResource[] = [];
  const knownIdentities = new Set<string>();
  const candidates = snapshots.map((snapshot, index) => {
    const newer = snapshots.slice(0, index).map((other) => ({ other, sameAccount: isSameAccount(other, snapshot) }));
    return listParentResources(snapshot).filter(
      (parent) => !newer.some(({ other, sameAccount }) => isConfirmedDeleted(other, parent, sameAccount)),
    );
  });
  // One account's refusal must not hide what another account could read.
  for (const readable of [true, false]) {
    for (const snapshotParents of candidates) {
      const current = snapshotParents.filter(
        (parent) =>
          !parent.unreadable === readable && !getIdentityKeys(parent).some((identity) => knownIdentities.has(identity)),
      );
      for (const parent of current) parents.push(parent);
      for (const identity of current.flatMap(getIdentityKeys)) knownIdentities.add(identity);
    }
  }
  const byId = Map.groupBy(parents, ({ type, id }) => `${type} ${id}`);
  const byName = Map.groupBy(parents, ({ type, name }) => `${type} ${name.toLowerCase()}`);
  const indexes = new Map<HerokuItem[], Map<string, HerokuItem[]>>();

  function getAppItems({ items }: HerokuItemList, app: HerokuParentResource): HerokuItem[] {
    if (items.length === 0) return [];
    const index = indexes.getOrInsertComputed(items, () =>
      Map.groupBy(items, ({ data }) => getReferenceName(data.app) ?? getReferenceId(data.app) ?? ''),
    );
    return [...(index.get(app.name) ?? []), ...((app.id && index.get(app.id)) || [])];
  }

  function listForApp(app: HerokuParentResource, list: keyof typeof MULTI_SCOPE_LISTS): HerokuItemList {
    const { snapshot } = app;
    const calls = MULTI_SCOPE_LISTS[list];
    const team = formatHerokuScope('team', getTeamName(app.data) ?? '');
    const accountListings = [findSnapshotListing(snapshot, list, WILDCARD), findSnapshotListing(snapshot, list, team)];
    const scopedListings = [
      findSnapshotListing(snapshot, calls.app, app.scope),
      ...(calls.team ? [findSnapshotListing(snapshot, calls.team, team)] : []),
    ];
    const items = new Map<unknown, HerokuItem>();
    for (const item of [...accountListings, ...scopedListings].flatMap((listing) => getAppItems(listing, app))) {
      // An app is in one pipeline at most.
      const identity = list === 'couplings' ? app : (asText(item.data.id) ?? asText(item.data.name) ?? app);
      items.getOrInsert(identity, item);
    }
    // A capture of some apps retains only a part of an account-wide list, which then proves nothing of the others.
    const unfilteredListings =
      isFullAccountSnapshot(snapshot) || snapshot.method === 'cli' ? accountListings : accountListings.slice(1);
    const applicableListings = app.joined ? [...scopedListings, ...unfilteredListings] : scopedListings;
    const selectedListing =
      applicableListings.find(({ unverifiedReason }) => !unverifiedReason) ??
      applicableListings.find(({ unverifiedReason }) => !unverifiedReason?.notAttempted) ??
      applicableListings[0];
    return {
      items: [...items.values()],
      unverifiedReason: selectedListing?.unverifiedReason ?? null,
      evidence: selectedListing?.evidence ?? null,
    };
  }

  return {
    snapshots,
    parentResources: parents,
    find: (type, text) => byId.get(`${type} ${text}`) ?? byName.get(`${type} ${text.toLowerCase()}`) ?? [],
    list(parent, call, segment) {
      const parentListing = findSnapshotListing(parent.snapshot, call, parent.scope, segment);
      if (parent.type === 'app' || parentListing.unverifiedReason?.reason !== 'not_asked') return parentListing;
      // Capturing one app again refreshes its space without asking who has access to it.
      const snapshotListings = snapshots.map((each) => findSnapshotListing(each, call, parent.scope, segment));
      return snapshotListings.find(({ unverifiedReason }) => !unverifiedReason?.notAttempted) ?? parentListing;
    },
    listForApp,
    checkAbsence(query) {
      const absences = snapshots.flatMap((snapshot) => checkSnapshotAbsence(snapshot, query) ?? []);
      return absences.find(({ unverifiedReason, exists }) => !unverifiedReason || exists) ?? absences[0] ?? null;
    },
    getFailure(parent) {
      if (parent.type !== 'app' || parent.unreadable) return parent.unreadable ?? null;
      const appListings = parent.snapshot
        .getListingsByScope(parent.scope)
        .filter(({ call, outcome }) => call.startsWith('app.') && outcome !== 'none');
      if (appListings.some(({ outcome }) => outcome === 'answered')) return null;
      return (appListings.find(({ call }) => call === 'app.formation') ?? appListings[0])?.unverifiedReason ?? null;
    },
  };
}

function getIdentityKeys({ type, id, name }: HerokuParentResource): string[] {
  return [...(id ? [`${type} id ${id}`] : []), ...(type === 'pipeline' && id ? [] : [`${type} ${name}`])];
}

/** Whether a newer capture that lacks a parent proves it gone. Another account's lists apply only to a shared team. */
function isConfirmedDeleted(
  newer: HerokuSnapshot,
  { type, name, data }: HerokuParentResource,
  sameAccount: boolean,
): boolean {
  const team = getTeamName(data);
  if (isFullAccountSnapshot(newer) && !sameAccount && team === null) return false;

  return (
    checkSnapshotAbsence(newer, { type, name, team, owner: getReferenceId(data.owner) })?.unverifiedReason === null
  );
}
