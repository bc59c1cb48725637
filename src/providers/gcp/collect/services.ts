import { getPageItems } from '../../../allowlist/responses.ts';
import { getCaptureAdvice } from '../../../collect/capture-advice.ts';
import type { CaptureSession, ListingRequest, Pager } from '../../../collect/collector.ts';
import type { Json } from '../../../model/json.ts';
import type { Capture, GapReason } from '../../../model/manifest.ts';
import type { Message } from '../../../model/message.ts';
import { asArray, asObject, asText, sortUniqueStrings } from '../../../model/values.ts';
import { getCaptureNote } from '../../../run/captures.ts';
import { getListItemName, getParentParams, type ServiceList } from '../allowlist/lists.ts';
import { GLOBAL, getCanonicalName, isUnidentified } from '../allowlist/names.ts';
import { GCP_COLLECT_MESSAGES } from './messages.ts';
import { CONTINUE_PAGER, createPartialResultInspector, NO_PAGER, TOKEN_PAGER } from './paging.ts';
import { getPageObjects } from './projects.ts';

/** Calls the services' own lists for one project, each list once for each location or parent. */
export class ProjectServiceLister {
  /** The names of the resources that other lists are called for, by type. */
  private readonly parents = new Map<string, Set<string>>();
  private readonly pendingCaptures = new Map<string, Promise<unknown>>();
  private readonly apiChecks = new Map<string, Promise<Capture | null>>();
  private readonly permissions = new Map<string, Promise<boolean>>();
  private readonly locations = new Map<string, Promise<string[]>>();
  private readonly session: CaptureSession;
  private readonly project: string;

  constructor(session: CaptureSession, project: string, lists: ServiceList[]) {
    this.session = session;
    this.project = project;
    for (const { parent } of lists) if (parent) this.parents.set(parent.type, new Set());
  }

  /** Notes a resource, whichever call showed it. */
  recordResource(assetType: string, getName: () => string | null): void {
    const names = this.parents.get(assetType);
    const resourceName = names && getName();
    if (resourceName && !isUnidentified(assetType, resourceName)) names.add(resourceName);
  }

  /** `isSupplementary` says that the asset inventory is being read too, so that these lists only add to it. */
  async capture(lists: ServiceList[], isSupplementary: boolean): Promise<void> {
    const topLevelCaptures = new Map(
      lists.filter(({ parent }) => !parent).map((list) => [list, this.captureTopLevelList(list, isSupplementary)]),
    );
    const children = lists.map(async (list) => {
      if (!list.parent) return;
      const { type } = list.parent;
      await Promise.all(
        [...topLevelCaptures].flatMap(([each, pendingCapture]) => (each.assetType === type ? pendingCapture : [])),
      );
      const names = sortUniqueStrings(this.parents.get(type) ?? []);
      const calls = names.map((name) => getParentParams(list, this.project, name)).filter((path) => path !== null);
      await Promise.all(calls.map((path) => this.captureList(list, path, isSupplementary)));
    });
    await Promise.all([...topLevelCaptures.values(), ...children]);
  }

  private async captureTopLevelList(list: ServiceList, isSupplementary: boolean): Promise<unknown> {
    const { project } = this;
    if (list.whole_if && !(await this.hasPermission(list.whole_if, list.call.permission))) {
      const unverifiedReason = GCP_COLLECT_MESSAGES.onlyReadable(list.call);
      return this.captureList(list, { project }, isSupplementary, unverifiedReason);
    }
    if (!list.locations) return this.captureList(list, { project }, isSupplementary);
    const locations = await this.getLocations(list.locations, getExpectedReasons(list, isSupplementary));
    return Promise.all(locations.map((location) => this.captureList(list, { project, location }, isSupplementary)));
  }

  /** A no is recorded as partial, so that a capture which is resumed after the grant asks again. */
  private hasPermission(call: string, permission: string): Promise<boolean> {
    const { project, session } = this;
    const checkPermission = async (): Promise<boolean> => {
      const { status } = await session.capture({
        call,
        params: { path: { project } },
        covers: { kinds: [], scope: project },
        expected: ['denied', 'disabled', 'not_found'],
        inspect: (page) =>
          asArray(asObject(page).permissions).includes(permission)
            ? {}
            : { incomplete: GCP_COLLECT_MESSAGES.permissionMissing({ permission }) },
      });
      return status === 'ok';
    };
    return this.permissions.getOrInsertComputed(call, checkPermission);
  }

  private getLocations(call: string, expected: GapReason[]): Promise<string[]> {
    const { project, session } = this;
    async function fetchLocations(): Promise<string[]> {
      const locationIds: string[] = [];
      await session.capture({
        call,
        params: { path: { project } },
        covers: { kinds: [], scope: project },
        pager: TOKEN_PAGER,
        expected,
        // A location that is not listed is taken to hold nothing, so a list without regions would prove all missing.
        inspect(page) {
          const isUsable =
            asObject(page).nextPageToken || [...locationIds, ...getLocationIds(page)].some((id) => /\d/.test(id));
          return isUsable ? {} : { incomplete: GCP_COLLECT_MESSAGES.noRegions() };
        },
        onPage: (page) => locationIds.push(...getLocationIds(page)),
      });
      return locationIds;
    }
    return this.locations.getOrInsertComputed(call, fetchLocations);
  }

  /** `unverifiedReason` says why even a complete response may lack resources. */
  private captureList(
    list: ServiceList,
    path: Record<string, string>,
    isSupplementary: boolean,
    unverifiedReason?: Message,
  ): Promise<unknown> {
    const { project, session } = this;
    const { call, assetType } = list;
    const key = JSON.stringify([call.id, path]);
    const location = list.global_only ? GLOBAL : path.location;
    const recordParents = (page: Json): void => {
      for (const { item } of getPageItems(page, call.items?.path ?? null) ?? []) {
        const name = getListItemName(list, path, asObject(item));
        this.recordResource(assetType, () => name && getCanonicalName(assetType, name, project, asObject(item)));
      }
    };
    const listing: ListingRequest = {
      call: call.id,
      params: { path, ...(call.query.includes('project') && { query: { project } }) },
      covers: { kinds: list.kinds, scope: project, ...(location && { locations: [location] }) },
      pager: selectPager(list),
      inspect:
        unverifiedReason === undefined
          ? createPartialResultInspector(list.partial)
          : () => ({ incomplete: unverifiedReason }),
      expected: getExpectedReasons(list, isSupplementary),
      onPage: call.items && this.parents.has(assetType) ? recordParents : undefined,
    };
    const isTopLevel = !list.parent && !list.locations;
    return this.pendingCaptures.getOrInsertComputed(key, () =>
      isTopLevel ? this.captureUnlessDisabled(call.host, listing) : session.capture(listing),
    );
  }

  /** The first page of an API's first list shows whether it is on, and its other lists wait for that. */
  private async captureUnlessDisabled(api: string, listing: ListingRequest): Promise<Capture> {
    const { session } = this;
    const check = this.apiChecks.get(api);
    if (check) {
      const failure = await check;
      if (failure?.reason !== 'disabled') return session.capture(listing);
      return session.skip(listing, {
        reason: 'disabled',
        note: getCaptureNote(failure),
        advice: getCaptureAdvice(failure),
      });
    }
    const { promise: pendingCheck, resolve: resolveCheck } = Promise.withResolvers<Capture | null>();
    this.apiChecks.set(api, pendingCheck);
    const onPage = (page: Json): void => {
      resolveCheck(null);
      listing.onPage?.(page);
    };
    try {
      const capture = await session.capture({ ...listing, onPage });
      resolveCheck(capture);
      return capture;
    } finally {
      resolveCheck(null);
    }
  }
}

function getLocationIds(page: Json): string[] {
  return getPageObjects(page, 'locations').flatMap(({ locationId }) => asText(locationId) ?? []);
}

function selectPager({ call }: ServiceList): Pager {
  if (call.query.includes('continue')) return CONTINUE_PAGER;
  return call.query.includes('pageToken') ? TOKEN_PAGER : NO_PAGER;
}

/**
 * Most projects have most APIs off, and a confirmation is made only where it is permitted. Neither makes a capture
 * from the asset inventory partial. The parser still treats what they would have listed as unknown.
 */
function getExpectedReasons({ use }: ServiceList, isSupplementary: boolean): GapReason[] {
  if (!isSupplementary) return [];
  return use === 'confirm' ? ['disabled', 'denied'] : ['disabled'];
}
