import pLimit from 'p-limit';
import type { Call } from '../allowlist/calls.ts';
import type { Projection } from '../allowlist/projection.ts';
import { buildResponseProjection, getRetainedFields } from '../allowlist/responses.ts';
import { type Capture, WILDCARD } from '../model/manifest.ts';
import { withMessages } from '../model/message.ts';
import type { CaptureStart, CaptureWriter } from '../run/capture-writer.ts';
import { WriteError } from '../run/files.ts';
import { computeSha256 } from '../text/hash.ts';
import type {
  CapturePlan,
  CaptureSession,
  ConnectContext,
  ListingRequest,
  Progress,
  ProviderConnection,
} from './collector.ts';
import { fetchListing } from './listing.ts';
import { COLLECT_MESSAGES } from './messages.ts';
import { type AllowedRequest, buildRequest, DisallowedRequestError } from './request-validator.ts';
import { createRetryingSender } from './retry.ts';

export interface SessionSetup {
  plan: CapturePlan;
  connection: ProviderConnection;
  context: ConnectContext;
  writer: CaptureWriter;
  /** True resumes the last capture and false never does. Undefined resumes only an interrupted one. */
  resume: boolean | undefined;
  onProgress(progress: Progress): void;
  /** Aborts the context's signal. */
  stop(): void;
}

/** `waitUntilIdle` resolves once no call is pending, so that nothing is written after the manifest. */
export function openSession(setup: SessionSetup): CaptureSession & { waitUntilIdle(): Promise<void> } {
  const { plan, connection, context, writer } = setup;
  const { allowlist } = context;
  const consentedCallIds = new Set(plan.calls.map(({ id }) => id));
  const projections = new Map<Call, Projection>();
  const pendingCaptures = new Set<Promise<Capture>>();
  const limit = pLimit(connection.concurrency);
  const send = createRetryingSender(connection.client, context);
  const counts = { done: 0, total: 0, items: 0 };
  let isCredentialRejected = false;
  let writeError: WriteError | null = null;

  function incrementCount(counter: keyof typeof counts, amount: number): void {
    counts[counter] += amount;
    setup.onProgress({ type: 'calls', provider: plan.provider, ...counts });
  }

  function getProjection(call: Call): Projection {
    return projections.getOrInsertComputed(call, () => {
      writer.recordRetainedFields(getRetainedFields(call, allowlist.shapes));
      return buildResponseProjection(call, allowlist.shapes);
    });
  }

  function prepareListing(listing: ListingRequest): {
    call: Call;
    start: CaptureStart;
    request: AllowedRequest | DisallowedRequestError;
  } {
    const call = allowlist.calls.get(listing.call);
    if (!call) throw new DisallowedRequestError(`${listing.call} is not on the ${allowlist.provider} allowlist`);
    if (!consentedCallIds.has(call.id)) throw new DisallowedRequestError(`${call.id} was not on the consent screen`);
    if (Boolean(listing.reduce) !== Boolean(call.terraform_state)) {
      throw new DisallowedRequestError(
        `${call.id} must have a reduce function if and only if it is marked terraform_state`,
      );
    }
    const request = tryBuildRequest(listing);
    const start = {
      key: computeSha256(JSON.stringify([call.id, listing.params ?? {}, listing.covers.scope])).slice(0, 16),
      call: call.id,
      topic: call.topic,
      request:
        request instanceof DisallowedRequestError
          ? null
          : { method: request.method, host: request.host, path: request.path },
      items_path: call.items?.path ?? null,
      covers: {
        kinds: listing.covers.kinds,
        scope: listing.covers.scope,
        locations: listing.covers.locations ?? [WILDCARD],
      },
    };
    return { call, start, request };
  }

  /** Parameters often come from an earlier response, so a value that fails validation is recorded as a gap and not thrown. */
  function tryBuildRequest({ call, params }: ListingRequest): AllowedRequest | DisallowedRequestError {
    try {
      return buildRequest(allowlist, call, params);
    } catch (error) {
      if (error instanceof DisallowedRequestError) return error;
      throw error;
    }
  }

  async function captureListing(listing: ListingRequest): Promise<Capture> {
    const { call, start, request } = prepareListing(listing);
    if (request instanceof DisallowedRequestError) {
      return writer.open(start).end({ status: 'failed', reason: 'rejected', ...withMessages({ note: request.note }) });
    }
    const previous = listing.skipResume ? null : writer.findPreviousCapture(start.key);
    const isComplete = previous?.capture.status === 'ok';
    const resumeFrom = previous?.capture.next_page === undefined ? undefined : previous.capture;
    if (previous && (isComplete || resumeFrom)) {
      if (listing.onPage) for (const page of previous.pages()) listing.onPage(page);
      incrementCount('items', previous.capture.items);
      if (isComplete) return previous.capture;
    }
    if (isCredentialRejected) {
      const text = withMessages({ note: COLLECT_MESSAGES.credentialRejected() });
      return resumeFrom ?? writer.open(start).end({ status: 'skipped', reason: 'interrupted', ...text });
    }
    const result = await fetchListing({
      listing,
      start,
      resumeFrom,
      file: writer.open(start, resumeFrom),
      projection: getProjection(call),
      buildRequest: (params) => buildRequest(allowlist, call.id, params),
      send,
      onItems: (items) => incrementCount('items', items),
    });
    if (result.reason === 'unauthorized') isCredentialRejected = true;
    return result;
  }

  /**
   * A collector has many pending calls and need not await each, so a failed write must not reject them all. It
   * stops the session, which then stores nothing more, and comes out of `waitUntilIdle`.
   */
  function handleWriteError(error: unknown): void {
    if (!(error instanceof WriteError)) throw error;
    writeError ??= error;
    setup.stop();
  }

  function tryWrite<Result>(write: () => Result): Result | null {
    try {
      return writeError ? null : write();
    } catch (error) {
      handleWriteError(error);
      return null;
    }
  }

  function createUnstoredCapture(listing: ListingRequest): Capture {
    const emptyFields = { file: null, sha256: null, http_status: null, note: null, pages: 0, items: 0 };
    const source = { source: '', provider: plan.provider, captured_at: '' };
    return { ...prepareListing(listing).start, ...source, ...emptyFields, status: 'skipped', reason: 'interrupted' };
  }

  return {
    begin(source) {
      writer.updateSource(source);
      return tryWrite(() => writer.begin(setup.resume));
    },
    updateSource: (changes) => void tryWrite(() => writer.updateSource(changes)),
    getPreviousCapture: (listing) => writer.findPreviousCapture(prepareListing(listing).start.key)?.capture ?? null,
    readPages: ({ key }) => writer.findPreviousCapture(key)?.pages() ?? [],
    recordRetainedFields: (fields) => void tryWrite(() => writer.recordRetainedFields(fields)),
    async capture(listing) {
      incrementCount('total', 1);
      const pending = limit(() => (writeError ? createUnstoredCapture(listing) : captureListing(listing)));
      pendingCaptures.add(pending);
      try {
        return await pending;
      } catch (error) {
        handleWriteError(error);
        return createUnstoredCapture(listing);
      } finally {
        pendingCaptures.delete(pending);
        incrementCount('done', 1);
      }
    },
    skip: (listing, { reason, note, advice }) =>
      tryWrite(() =>
        writer
          .open(prepareListing(listing).start)
          .end({ status: 'skipped', reason, ...withMessages({ note, advice }) }),
      ) ?? createUnstoredCapture(listing),
    get stopped() {
      return isCredentialRejected || context.signal.aborted;
    },
    async waitUntilIdle() {
      while (pendingCaptures.size > 0) await Promise.allSettled(pendingCaptures);
      if (writeError) throw writeError;
    },
  };
}
