import { applyProjection, type Projection } from '../allowlist/projection.ts';
import { getPageItems } from '../allowlist/responses.ts';
import type { Json } from '../model/json.ts';
import type { Capture } from '../model/manifest.ts';
import type { MessageText } from '../model/message.ts';
import { withMessages } from '../model/message.ts';
import { asObject, isObject, sortUniqueStrings } from '../model/values.ts';
import type { CaptureOutcome, CaptureStart, OpenCapture } from '../run/capture-writer.ts';
import { UnreadableFile } from '../text/read.ts';
import type { ListingRequest, Pager, RequestFailure } from './collector.ts';
import type { HttpResponse } from './http-transport.ts';
import { COLLECT_MESSAGES } from './messages.ts';
import { type AllowedRequest, DisallowedRequestError, type RequestParams } from './request-validator.ts';
import type { RetryingSender } from './retry.ts';

/** Far above any real listing. It stops a provider that returns new page tokens indefinitely. */
const MAX_PAGES = 100_000;

export interface ListingJob {
  listing: ListingRequest;
  start: CaptureStart;
  file: OpenCapture;
  /** The pages that an interrupted capture already has, and the cursor to resume from. */
  resumeFrom: Capture | undefined;
  projection: Projection;
  buildRequest(params: RequestParams): AllowedRequest;
  send: RetryingSender;
  onItems(itemCount: number): void;
}

/** Fetches a call's pages, storing each one as it arrives. */
export async function fetchListing(job: ListingJob): Promise<Capture> {
  const { listing, start, file } = job;
  const { pager, params = {} } = listing;
  const seenCursors = new Set<string>();
  let cursor = job.resumeFrom?.next_page;
  let covers = job.resumeFrom?.covers ?? start.covers;
  let incompleteReason: MessageText | undefined;

  for (;;) {
    if (cursor !== undefined) seenCursors.add(cursor);
    let request: AllowedRequest;
    try {
      request = job.buildRequest(pager && cursor !== undefined ? pager.getPageParams(params, cursor) : params);
    } catch (error) {
      if (!(error instanceof DisallowedRequestError) || cursor === undefined) throw error;
      const text = withMessages({ note: COLLECT_MESSAGES.invalidCursor() });
      return file.end({ status: 'partial', reason: 'cut_short', ...text, covers });
    }
    const result = await job.send(request, (response) => readPage(response, job));
    if (!result.ok) {
      // A token that the provider refused is not worth resuming from, and resuming would discard `incompleteReason`.
      const resumable = result.failure.reason !== 'rejected' && incompleteReason === undefined;
      const outcome = toFailureOutcome(result.failure, listing, cursor !== undefined);
      return file.end({ ...outcome, http_status: result.status, covers, next_page: resumable ? cursor : undefined });
    }

    const { response, value } = result;
    if ('problem' in value) {
      const text = withMessages({ note: value.problem });
      return file.end({ status: 'failed', http_status: response.status, reason: 'malformed', ...text });
    }
    const { raw, retainedPage, count: itemCount } = value;
    const inspection = listing.inspect?.(raw);
    if (inspection?.unreachable?.length) {
      covers = {
        ...covers,
        unreachable: sortUniqueStrings([...(covers.unreachable ?? []), ...inspection.unreachable]),
      };
    }
    const next = pager?.getNextCursor(raw, response) ?? null;
    const pagingError = getPagingError(next, seenCursors);
    incompleteReason = pagingError ?? incompleteReason ?? inspection?.incomplete;
    const hasNextPage = typeof next === 'string' && pagingError === undefined;

    const gapNote =
      incompleteReason ??
      (covers.unreachable && COLLECT_MESSAGES.unreachableLocations({ locations: covers.unreachable.join(', ') }));
    const outcome: CaptureOutcome = hasNextPage
      ? {
          status: 'partial',
          reason: 'interrupted',
          ...withMessages({ note: COLLECT_MESSAGES.interrupted() }),
          next_page: incompleteReason ? undefined : next,
        }
      : gapNote
        ? {
            status: 'partial',
            reason: incompleteReason ? 'cut_short' : 'unavailable',
            ...withMessages({ note: gapNote }),
          }
        : { status: 'ok' };
    const capture = file.addPage(retainedPage, itemCount, { ...outcome, http_status: response.status, covers });
    listing.onPage?.(retainedPage);
    job.onItems(itemCount);
    if (!hasNextPage) return capture;
    cursor = next;
  }
}

function toFailureOutcome(
  { reason, note, advice }: RequestFailure,
  listing: ListingRequest,
  hasPages: boolean,
): CaptureOutcome {
  const text = withMessages({ note, advice });
  if (hasPages) return { status: 'partial', reason: reason === 'unavailable' ? 'cut_short' : reason, ...text };
  if (listing.expected?.includes(reason)) return { status: 'skipped', reason: 'not_applicable', ...text };
  return { status: reason === 'interrupted' ? 'skipped' : 'failed', reason, ...text };
}

function getPagingError(next: ReturnType<Pager['getNextCursor']>, seenCursors: Set<string>): MessageText | undefined {
  if (next === null) return undefined;
  if (typeof next !== 'string') return next.pagingError;
  if (seenCursors.has(next)) return COLLECT_MESSAGES.repeatedCursor();
  return seenCursors.size >= MAX_PAGES ? COLLECT_MESSAGES.tooManyPages({ limit: MAX_PAGES }) : undefined;
}

type Page = { raw: Json; retainedPage: Json; count: number } | { problem: MessageText };

function readPage({ body }: HttpResponse, { listing, start, projection }: ListingJob): Page | undefined {
  try {
    const raw = listing.reduce ? listing.reduce(body) : (JSON.parse(body.toString()) as Json);
    // A gateway can answer 200 with an error, and a list that is merely absent would prove resources missing.
    if (getPageItems(raw, start.items_path) === null || isObject(asObject(raw).error)) {
      return undefined;
    }
    const projected = listing.reduce ? raw : (applyProjection(raw, projection) ?? {});
    const retainedPage = listing.filterPage?.(projected) ?? projected;
    return { raw, retainedPage, count: getPageItems(retainedPage, start.items_path)?.length ?? 0 };
  } catch (error) {
    if (error instanceof UnreadableFile)
      return { problem: COLLECT_MESSAGES.unreadableResponse({ problem: error.problem }) };
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
