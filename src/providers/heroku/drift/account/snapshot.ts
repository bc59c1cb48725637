import type { Evidence, Gap } from '../../../../model/drift-report.ts';
import type { JsonObject } from '../../../../model/json.ts';
import { type Capture, type Source, WILDCARD } from '../../../../model/manifest.ts';
import type { MessageText } from '../../../../model/message.ts';
import { withMessages } from '../../../../model/message.ts';
import { asText, isObject } from '../../../../model/values.ts';
import { type CaptureSet, getCaptureEvidence, getCaptureGap, getCaptureNote } from '../../../../run/captures.ts';
import { RUN_MESSAGES } from '../../../../run/messages.ts';
import { HEROKU_DRIFT_MESSAGES } from '../messages.ts';

export interface HerokuItem {
  data: JsonObject;
  evidence: Evidence | null;
  /** Paths of `data` that another call should have filled, and why it did not. */
  readFailures?: Record<string, HerokuUnverifiedReason>;
}

/** Why a list proves nothing absent. */
export interface HerokuUnverifiedReason {
  reason: string;
  note: MessageText;
  /** Set when no call was tried, so that no failed capture reports this as a gap already. */
  notAttempted?: { advice: MessageText };
}

export interface HerokuItemList {
  items: HerokuItem[];
  /** Null when the list is complete. */
  unverifiedReason: HerokuUnverifiedReason | null;
  evidence: Evidence | null;
}

/** What one call gave. The output of the Heroku CLI is recorded under the equivalent call. */
export interface HerokuCallListing extends HerokuItemList {
  call: string;
  scope: string;
  /** Tells apart the listings of one call and scope: a path that holds an add-on's id, or a stage. */
  path: string;
  /** `none`: there was nothing to ask, such as the log drains of a Fir app. */
  outcome: 'answered' | 'failed' | 'none';
  /** Set when the call was refused with HTTP 403, and the collector expected that. */
  forbidden?: boolean;
}

export interface HerokuSnapshotGap {
  gap: Gap;
  /** The unverified reason of the listing that the gap reports. Null for a gap of the entire capture. */
  cause: HerokuUnverifiedReason | null;
}

/** One capture of the account. A run can hold several, of different apps. */
export interface HerokuSnapshot {
  method: 'api' | 'cli';
  capturedAt: string | null;
  account: string | null;
  /** App names and `team:NAME`, or `*`. */
  scope: ReadonlySet<string>;
  interrupted: boolean;
  gaps: HerokuSnapshotGap[];
  listings: HerokuCallListing[];
  getListingsByCall(call: string): HerokuCallListing[];
  getListingsByScope(scope: string): HerokuCallListing[];
}

export const UNNAMED_ITEM_REASON: HerokuUnverifiedReason = {
  reason: 'malformed',
  note: HEROKU_DRIFT_MESSAGES.unnamedItem(),
  notAttempted: { advice: HEROKU_DRIFT_MESSAGES.captureAgain() },
};

const PARENT_LIST_CALLS = new Set(['apps', 'team.apps', 'spaces', 'team.spaces', 'pipelines', 'teams']);

export function createHerokuSnapshot(
  metadata: Omit<HerokuSnapshot, 'listings' | 'getListingsByCall' | 'getListingsByScope'>,
  inputListings: HerokuCallListing[],
): HerokuSnapshot {
  const listings = inputListings.map((listing) => {
    const hasUnnamedItem = PARENT_LIST_CALLS.has(listing.call) && listing.items.some(({ data }) => !asText(data.name));
    return hasUnnamedItem ? { ...listing, unverifiedReason: listing.unverifiedReason ?? UNNAMED_ITEM_REASON } : listing;
  });
  const byCall = Map.groupBy(listings, ({ call }) => call);
  const byScope = Map.groupBy(listings, ({ scope }) => scope);
  return {
    ...metadata,
    listings,
    getListingsByCall: (call) => byCall.get(call) ?? [],
    getListingsByScope: (scope) => byScope.get(scope) ?? [],
  };
}

export function isFullAccountSnapshot({ scope }: HerokuSnapshot): boolean {
  return scope.has(WILDCARD);
}

/** The listing of a call, or why there is none. */
export function findSnapshotListing(
  snapshot: HerokuSnapshot,
  call: string,
  scope: string,
  segment?: string,
): HerokuItemList {
  const isMatch = (listing: HerokuCallListing): boolean =>
    listing.call === call && (segment === undefined || listing.path.split('/').includes(segment));
  return (
    snapshot.getListingsByScope(scope).find(isMatch) ?? {
      items: [],
      evidence: null,
      unverifiedReason: describeMissingListing(snapshot),
    }
  );
}

function describeMissingListing(snapshot: HerokuSnapshot): HerokuUnverifiedReason {
  if (snapshot.method === 'cli') {
    const advice = HEROKU_DRIFT_MESSAGES.captureThroughApi();
    return { reason: 'not_captured', note: HEROKU_DRIFT_MESSAGES.notInCliOutput(), notAttempted: { advice } };
  }
  if (snapshot.interrupted) {
    return {
      reason: 'interrupted',
      note: HEROKU_DRIFT_MESSAGES.interruptedBeforeListing(),
      notAttempted: { advice: RESUME_REMEDIATION },
    };
  }
  const advice = HEROKU_DRIFT_MESSAGES.captureWithListAccess();
  return isFullAccountSnapshot(snapshot)
    ? {
        reason: 'not_captured',
        note: HEROKU_DRIFT_MESSAGES.inaccessibleListing(),
        notAttempted: { advice },
      }
    : {
        reason: 'not_asked',
        note: HEROKU_DRIFT_MESSAGES.notRequested(),
        notAttempted: { advice: HEROKU_DRIFT_MESSAGES.captureFullAccount() },
      };
}

const RESUME_REMEDIATION = HEROKU_DRIFT_MESSAGES.resumeCapture();

/** The data API's responses are read as entire pages: their `items` are only the rows of a table inside them. */
const PAGE_LEVEL_CALLS = new Set(['postgres', 'redis']);

/** Calls that lead to resources without listing any. */
const DISCOVERY_CALLS = new Set(['teams', 'team', 'enterprise.accounts', 'enterprise.teams']);

/** Two captures without an account name are of one account when they list an app in common. */
export function isSameAccount(a: HerokuSnapshot, b: HerokuSnapshot): boolean {
  if (a.account !== null && b.account !== null) return a.account === b.account;
  const listIds = (snapshot: HerokuSnapshot): unknown[] =>
    snapshot.getListingsByCall('apps').flatMap(({ items }) => items.map(({ data }) => data.id));
  const ids = new Set(listIds(a));
  return listIds(b).some((id) => ids.has(id));
}

/** `snapshot`, with each listing that it failed to get or never reached taken from `previous`, if that has it. */
export function fillFromPrevious(snapshot: HerokuSnapshot, previous: HerokuSnapshot): HerokuSnapshot {
  const getKey = ({ call, scope, path }: HerokuCallListing): string => `${call} ${scope} ${path}`;
  const previousListings = new Map(
    previous.listings.filter(({ unverifiedReason }) => !unverifiedReason).map((listing) => [getKey(listing), listing]),
  );
  const listings = snapshot.listings.map((listing) => {
    const failed = listing.unverifiedReason !== null && listing.unverifiedReason.reason !== 'not_found';
    return (failed && previousListings.get(getKey(listing))) || listing;
  });
  const currentKeys = new Set(listings.map(getKey));
  // A lookup of an app would bring back one that the newer list lacks.
  const missingListings = [...previousListings.values()].filter(
    (listing) => snapshot.interrupted && listing.call !== 'app' && !currentKeys.has(getKey(listing)),
  );
  return createHerokuSnapshot(snapshot, [...listings, ...missingListings]);
}

export function buildApiSnapshot(captures: CaptureSet, source: Source): HerokuSnapshot {
  const inventoryCaptures = captures.getCaptures(source).filter(({ topic }) => topic === 'inventory');

  function toListing(capture: Capture): HerokuCallListing {
    const { call, covers, status, reason = 'cut_short' } = capture;
    const evidence = getCaptureEvidence(capture);
    const capturedItems = PAGE_LEVEL_CALLS.has(call)
      ? [...captures.readPages(capture)].map((item) => ({ item, evidence }))
      : [...captures.readItems(capture)];
    const isNotApplicable = reason === 'not_applicable';
    return {
      call,
      scope: covers.scope,
      path: capture.request?.path ?? '',
      items: capturedItems.flatMap(({ item, evidence }) => (isObject(item) ? [{ data: item, evidence }] : [])),
      unverifiedReason:
        status === 'ok' || isNotApplicable
          ? null
          : { reason, note: RUN_MESSAGES.callFailed({ call, cause: getCaptureNote(capture) }) },
      evidence,
      outcome: isNotApplicable ? 'none' : capture.pages > 0 ? 'answered' : 'failed',
      forbidden: isNotApplicable && capture.http_status === 403,
    };
  }

  const listings = inventoryCaptures.map(toListing);
  const gaps = inventoryCaptures.flatMap((capture, index): HerokuSnapshotGap[] => {
    const gap = getCaptureGap(capture);
    if (!gap) return [];
    // Without a database's details or the dyno prices the inventory has less detail, and no verdict is affected.
    const affectsVerdict = gap.kind !== null || DISCOVERY_CALLS.has(capture.call) || gap.reason === 'unauthorized';
    return [
      { gap: { ...gap, closable: gap.closable && affectsVerdict }, cause: listings[index]?.unverifiedReason ?? null },
    ];
  });
  const interrupted = source.status === 'interrupted';
  if (interrupted) {
    const gap: Gap = {
      provider: 'heroku',
      scope: null,
      kind: null,
      reason: 'interrupted',
      ...withMessages({ detail: HEROKU_DRIFT_MESSAGES.interrupted(), advice: RESUME_REMEDIATION }),
      closable: true,
    };
    gaps.push({ gap, cause: null });
  }
  const { captured_at: capturedAt, account } = source;
  return createHerokuSnapshot(
    { method: 'api', capturedAt, account, scope: new Set(source.scope), interrupted, gaps },
    listings,
  );
}
