import type { Allowlist } from '../../../allowlist/calls.ts';
import { getPageItems } from '../../../allowlist/responses.ts';
import { getCaptureAdvice } from '../../../collect/capture-advice.ts';
import type { CaptureSession, ListingRequest } from '../../../collect/collector.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Capture } from '../../../model/manifest.ts';
import { asArray, asText, isObject } from '../../../model/values.ts';
import type { HerokuClient } from './client.ts';
import { HEROKU_COLLECT_MESSAGES } from './messages.ts';
import { buildFirstPageRange, rangePager } from './paging.ts';

/** What a complete response of each call is a complete list of. A call that only leads to others covers nothing. */
const KIND_BY_CALL: Record<string, string> = {
  'account.features': 'account_feature',
  apps: 'app',
  addons: 'addon',
  attachments: 'attachment',
  couplings: 'pipeline_coupling',
  pipelines: 'pipeline',
  spaces: 'space',
  'team.apps': 'app',
  'team.addons': 'addon',
  'team.couplings': 'pipeline_coupling',
  'team.spaces': 'space',
  'team.members': 'team_member',
  app: 'app',
  'app.addons': 'addon',
  'app.attachments': 'attachment',
  'app.coupling': 'pipeline_coupling',
  'app.formation': 'formation',
  'app.config': 'config',
  'app.domains': 'domain',
  'app.certificates': 'certificate',
  'app.drains': 'drain',
  'app.telemetry': 'telemetry_drain',
  'app.buildpacks': 'buildpacks',
  'app.features': 'feature',
  'app.collaborators': 'collaborator',
  'app.webhooks': 'webhook',
  pipeline: 'pipeline',
  'pipeline.review-config': 'review_app_config',
  'pipeline.config': 'pipeline_config',
  space: 'space',
  'space.peerings': 'peering',
  'space.vpn': 'vpn',
  'space.ruleset': 'ruleset',
  'space.members': 'space_access',
  'space.telemetry': 'telemetry_drain',
};

export interface HerokuCallRequest {
  call: string;
  /** `*`, an app's name, `team:NAME`, `space:NAME` or `pipeline:ID`. */
  scope: string;
  path?: Record<string, string>;
  /** Filters a list to the scope: an item is stored as this returns it, or not at all. */
  filterItem?(item: JsonObject): JsonObject | null;
  expected?: ListingRequest['expected'];
  kinds?: string[];
}

export interface HerokuCallResult {
  capture: Capture;
  items: JsonObject[];
  isComplete: boolean;
}

export interface HerokuCaller {
  get(request: HerokuCallRequest): Promise<HerokuCallResult>;
  /** For config vars: once a refusal has shown that the token's scope is the cause, no more requests are spent. */
  getProtected(request: HerokuCallRequest): Promise<void>;
  skip(request: HerokuCallRequest, reason: Parameters<CaptureSession['skip']>[1]): void;
}

export function createHerokuCaller(session: CaptureSession, allowlist: Allowlist, client: HerokuClient): HerokuCaller {
  let firstProtectedResult: Promise<HerokuCallResult> | undefined;

  function buildListing({ call, scope, path, filterItem, expected, kinds }: HerokuCallRequest): ListingRequest {
    const entry = allowlist.calls.get(call);
    const sortKey = asText(entry?.hints.sort_by);
    const isList = entry?.items?.path === '';
    return {
      call,
      // Not every list can be sorted by id, so a range goes only where the allowlist names the key.
      params: { ...(path && { path }), ...(sortKey && { range: buildFirstPageRange(sortKey) }) },
      covers: { kinds: kinds ?? [KIND_BY_CALL[call] ?? []].flat(), scope },
      pager: isList ? rangePager : undefined,
      filterPage: filterItem && ((page) => asArray(page).flatMap((item) => (isObject(item) && filterItem(item)) || [])),
      expected,
    };
  }

  async function fetchItems(request: HerokuCallRequest): Promise<HerokuCallResult> {
    const items: JsonObject[] = [];
    const path = allowlist.calls.get(request.call)?.items?.path ?? null;
    const capture = await session.capture({
      ...buildListing(request),
      onPage(page) {
        for (const { item } of getPageItems(page, path) ?? []) if (isObject(item)) items.push(item);
      },
    });
    return { capture, items, isComplete: capture.status === 'ok' };
  }

  const skipCall: HerokuCaller['skip'] = (request, reason) => void session.skip(buildListing(request), reason);

  async function getProtected(request: HerokuCallRequest): Promise<void> {
    if (!client.lacksProtectedScope()) return void (await fetchItems(request));
    if (!firstProtectedResult) {
      firstProtectedResult = fetchItems(request);
      return void (await firstProtectedResult);
    }
    const { capture } = await firstProtectedResult;
    if (capture.reason !== 'denied') return void (await fetchItems(request));
    const note = HEROKU_COLLECT_MESSAGES.protectedScopeMissing();
    skipCall(request, { reason: 'denied', note, advice: getCaptureAdvice(capture) });
  }

  return { get: fetchItems, getProtected, skip: skipCall };
}
