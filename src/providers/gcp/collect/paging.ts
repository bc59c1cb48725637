import type { ListingRequest, Pager } from '../../../collect/collector.ts';
import { COLLECT_MESSAGES } from '../../../collect/messages.ts';
import type { Json } from '../../../model/json.ts';
import { asArray, asObject, asText, isObject } from '../../../model/values.ts';
import { getLastSegment } from '../allowlist/names.ts';
import { GCP_COLLECT_MESSAGES } from './messages.ts';

function createTokenPager(key: string, getToken: (page: Json) => Json | undefined): Pager {
  return {
    getPageParams: (params, cursor) => ({ ...params, query: { ...params.query, [key]: cursor } }),
    getNextCursor(page) {
      const token = getToken(page) ?? '';
      return typeof token === 'string' ? asText(token) : { pagingError: GCP_COLLECT_MESSAGES.invalidPageToken() };
    },
  };
}

export const TOKEN_PAGER = createTokenPager('pageToken', (page) => asObject(page).nextPageToken);

/** Cloud Run's Knative API pages as Kubernetes does. */
export const CONTINUE_PAGER = createTokenPager('continue', (page) => asObject(asObject(page).metadata).continue);

/** For a list that is documented as unpaged. A response that still has a page token is incomplete. */
export const NO_PAGER: Pager = {
  getPageParams: (params) => params,
  getNextCursor: (page) =>
    asObject(page).nextPageToken ? { pagingError: GCP_COLLECT_MESSAGES.unexpectedPageToken() } : null,
};

/** Compute Engine warns of every scope that is empty. */
const EMPTY_PAGE_WARNING = 'NO_RESULTS_ON_PAGE';

const LOCATION = /^(?:(?:.*\/)?(?:locations|regions|zones)\/)?[a-z]+-[a-z]+\d+(?:-[a-z])?$/;

/** Reads the fields with which a 200 says that it left something out. An entry without a location makes the entire list incomplete. */
export function createPartialResultInspector(fields: string[]): NonNullable<ListingRequest['inspect']> {
  return (page) => {
    // A policy has no list whose absence would give away a gateway's 200, and would read as one without grants.
    if (!isObject(page) || page.error) return { incomplete: COLLECT_MESSAGES.malformedResponse() };
    const omittedScopes = fields.flatMap((field) =>
      asArray([page[field] ?? []].flat()).flatMap((each) => getOmittedScopes(each, '')),
    );
    for (const [scope, scopedList] of Object.entries(asObject(page.items))) {
      if (asObject(scopedList).warning)
        omittedScopes.push(...getOmittedScopes(asObject(scopedList).warning ?? null, scope));
    }
    const unreachable = omittedScopes.filter((omittedScope) => LOCATION.test(omittedScope)).map(getLastSegment);
    return {
      unreachable,
      ...(unreachable.length < omittedScopes.length && { incomplete: GCP_COLLECT_MESSAGES.partialResponse() }),
    };
  };
}

function getOmittedScopes(entry: Json, scope: string): string[] {
  if (!isObject(entry)) return [String(entry)];
  return entry.code === EMPTY_PAGE_WARNING ? [] : [asText(entry.region) ?? scope];
}
