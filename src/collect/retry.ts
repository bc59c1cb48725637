import type { GapReason } from '../model/manifest.ts';
import type { Message, MessageText } from '../model/message.ts';
import { scrubMessage } from '../secrets/words.ts';
import type { ConnectContext, ProviderClient, RequestFailure } from './collector.ts';
import { type HttpResponse, TransportError } from './http-transport.ts';
import { COLLECT_MESSAGES } from './messages.ts';
import type { AllowedRequest } from './request-validator.ts';

/** The waits between attempts. Rate limits are counted by the minute, so their waits add up to more than one. */
const BACKOFF_MS = [500, 1000, 2000, 4000];
const RATE_LIMIT_BACKOFF_MS = [1000, 2000, 4000, 8000, 16_000, 32_000];

/** A `Retry-After` beyond this becomes a gap at once: the user can resume later. */
const MAX_WAIT_MS = 15 * 60_000;

/**
 * After this many calls in a row have used all their attempts, a host gets one attempt a call until it answers. A
 * `Retry-After` is still obeyed, until such waits add up to the longest wait.
 */
const MAX_CONSECUTIVE_FAILURES = 2;

export type RequestResult<Value> =
  { ok: true; response: HttpResponse; value: Value } | { ok: false; status: number | null; failure: RequestFailure };

type AttemptResult<Value> = RequestResult<Value> & { retryable?: boolean; retryAfter?: number };

/** Sends one request until it has an answer or the attempts are used up. `parseResponse` returns undefined for a bad body. */
export type RetryingSender = <Value>(
  request: AllowedRequest,
  parseResponse: (response: HttpResponse) => Value | undefined,
) => Promise<RequestResult<Value>>;

export function createRetryingSender(client: ProviderClient, { signal, clock, wait }: ConnectContext): RetryingSender {
  const retryStateByHost = new Map<string, { failureCount: number; waitedMs: number }>();
  let token = { refreshed: null as Promise<boolean> | null, proven: true };

  async function attemptRequest<Value>(
    request: AllowedRequest,
    parseResponse: (response: HttpResponse) => Value | undefined,
  ): Promise<AttemptResult<Value>> {
    let response: HttpResponse;
    try {
      response = await client.send(request, signal);
    } catch (error) {
      if (!(error instanceof TransportError) && !signal.aborted) throw error;
      const { note, retryable } =
        error instanceof TransportError ? error : { note: COLLECT_MESSAGES.aborted(), retryable: false };
      return { ok: false, status: null, failure: { reason: 'unavailable', note }, retryable };
    }
    const { status } = response;
    if (status >= 200 && status < 300) {
      const value = parseResponse(response);
      if (value !== undefined) return { ok: true, response, value };
      return {
        ok: false,
        status,
        failure: { reason: 'malformed', note: COLLECT_MESSAGES.malformedResponse() },
        retryable: true,
      };
    }
    const failure = toRequestFailure(response, request, client);
    const retryable = failure.retryable ?? (failure.reason === 'rate_limited' || failure.reason === 'unavailable');
    return { ok: false, status, failure, retryable, retryAfter: parseRetryAfter(response, clock.now()) };
  }

  /** Requests that fail together share one refresh, and a token that never worked is not refreshed again. */
  function refreshToken(tokenState: typeof token): Promise<boolean> {
    tokenState.refreshed ??= (tokenState.proven && client.refresh ? client.refresh() : Promise.resolve(false)).then(
      (renewed) => {
        if (renewed) token = { refreshed: null, proven: false };
        return renewed;
      },
    );
    return tokenState.refreshed;
  }

  return async (request, parseResponse) => {
    let refreshCount = 0;
    for (let retryCount = 0; ;) {
      if (signal.aborted)
        return { ok: false, status: null, failure: { reason: 'interrupted', note: COLLECT_MESSAGES.interrupted() } };
      const tokenState = token;
      const result = await attemptRequest(request, parseResponse);
      if (!result.ok && signal.aborted) continue;
      if (!result.ok && result.failure.reason === 'unauthorized') {
        if (refreshCount++ < BACKOFF_MS.length && (await refreshToken(tokenState))) continue;
        return result;
      }
      if (result.ok || result.status !== null) tokenState.proven = true;
      if (result.ok || !result.retryable) {
        retryStateByHost.delete(request.host);
        return result;
      }
      // Only a 429 says that nothing was run.
      if (request.call.billed && result.status !== 429) return result;
      const backoff = (result.failure.reason === 'rate_limited' ? RATE_LIMIT_BACKOFF_MS : BACKOFF_MS)[retryCount++];
      const delay = result.retryAfter ?? result.failure.waitMilliseconds ?? backoff ?? 0;
      const retryState = retryStateByHost.getOrInsert(request.host, { failureCount: 0, waitedMs: 0 });
      const isCircuitOpen = retryState.failureCount >= MAX_CONSECUTIVE_FAILURES;
      const shouldRetry = isCircuitOpen ? result.retryAfter !== undefined && retryCount === 1 : backoff !== undefined;
      if (!shouldRetry || retryState.waitedMs + delay > MAX_WAIT_MS) {
        retryState.failureCount += 1;
        return result;
      }
      if (isCircuitOpen) retryState.waitedMs += delay;
      await wait(delay, `${request.call.id}: ${result.failure.note}`);
    }
  };
}

function toRequestFailure(response: HttpResponse, request: AllowedRequest, client: ProviderClient): RequestFailure {
  const { status } = response;
  const reason = getStatusReason(status);
  if (reason === 'redirected') return { reason, note: COLLECT_MESSAGES.redirected({ status }) };
  if (status === 407) {
    return {
      reason,
      note: COLLECT_MESSAGES.proxyAuthenticationRequired(),
      advice: COLLECT_MESSAGES.setProxyCredentials(),
    };
  }
  const { note, message, ...explanation } = client.explainError(response, request);
  const scrubbedMessage = message && scrubMessage(message, client.credentials());
  const failure = { ...explanation, reason: explanation.reason ?? reason };
  if (failure.reason === 'denied') failure.advice ??= COLLECT_MESSAGES.grantPermission(request.call);
  return { ...failure, note: createHttpNote(status, note, scrubbedMessage) };
}

/** `text` is stored as a parameter, so the caller must have scrubbed it. */
function createHttpNote(status: number, cause: MessageText | undefined, text: string | undefined): Message {
  if (cause)
    return text
      ? COLLECT_MESSAGES.httpCauseAndText({ status, cause, text })
      : COLLECT_MESSAGES.httpCause({ status, cause });
  return text ? COLLECT_MESSAGES.httpText({ status, text }) : COLLECT_MESSAGES.httpStatus({ status });
}

function getStatusReason(status: number): GapReason {
  if (status >= 300 && status < 400) return 'redirected';
  if (status === 401) return 'unauthorized';
  if (status === 403) return 'denied';
  if (status === 404) return 'not_found';
  if (status === 429) return 'rate_limited';
  return status === 408 || status >= 500 ? 'unavailable' : 'rejected';
}

/** `Retry-After` holds seconds or a date. OpenAI's own header holds milliseconds, and its client reads that first. */
function parseRetryAfter({ headers }: HttpResponse, now: Date): number | undefined {
  const headerMilliseconds = Number(headers['retry-after-ms']);
  if (headerMilliseconds > 0) return headerMilliseconds;
  const value = headers['retry-after']?.trim();
  if (!value) return undefined;
  const milliseconds = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now.getTime();
  return Number.isNaN(milliseconds) ? undefined : Math.max(0, milliseconds);
}
