import type { Allowlist, Call } from '../allowlist/calls.ts';
import type { Json } from '../model/json.ts';
import type { MessageText } from '../model/message.ts';
import { isObject } from '../model/values.ts';
import { COLLECT_MESSAGES } from './messages.ts';

/** All that a collector can say about a request, besides naming its allowlist entry. */
export interface RequestParams {
  /** Fills `{name}` in the host and path. */
  path?: Record<string, string>;
  query?: Record<string, string | readonly string[]>;
  /** Fills `{name}` in the body. */
  body?: Record<string, string>;
  /** Heroku pages through the `Range` header. */
  range?: string;
}

/** A request that passed validation. The transport sends no other. */
export interface AllowedRequest {
  readonly call: Call;
  readonly params: RequestParams;
  readonly method: Call['method'];
  readonly host: string;
  /** Escaped, without the query. */
  readonly path: string;
  /** Empty, or starting with `?`. */
  readonly search: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | null;
}

/** A request that the allowlist does not permit. Nothing was sent. */
export class DisallowedRequestError extends Error {
  override name = 'DisallowedRequestError';
  /** The message with its code, if it can become a capture's note. */
  readonly note: MessageText;

  constructor(note: MessageText) {
    super(String(note));
    this.note = note;
  }
}

const PLACEHOLDER = /\{(\w+)(\*?)\}/g;
const validatedRequests = new WeakSet<AllowedRequest>();

export function buildRequest(allowlist: Allowlist, callId: string, params: RequestParams = {}): AllowedRequest {
  const call = allowlist.calls.get(callId);
  if (!call) throw new DisallowedRequestError(`${callId} is not on the ${allowlist.provider} allowlist`);

  const query = Object.entries(params.query ?? {}).flatMap(([key, values]) =>
    [values].flat().map((value): [string, string] => [key, value]),
  );
  if (params.range !== undefined && !/^[\x20-\x7e]+$/.test(params.range))
    throw new DisallowedRequestError(COLLECT_MESSAGES.disallowedRange({ call: call.id }));
  return registerRequest({
    call,
    params,
    method: call.method,
    host: fillTemplate(call, call.host, params.path, (value) => (/^[a-z0-9-]{1,50}$/.test(value) ? value : null)),
    path: fillTemplate(call, call.path, params.path, escapeSegment),
    search: buildQueryString(call, query),
    headers: params.range === undefined ? call.headers : { ...call.headers, Range: params.range },
    body: call.body === undefined ? null : JSON.stringify(fillBody(call, call.body, params.body)),
  });
}

/**
 * Checks the request that a vendor's client built for `request`. The method, host and path must equal those of
 * `request`; the query may be encoded differently, within the permitted keys.
 */
export function validateRequest(request: AllowedRequest, method: string, address: string | URL): AllowedRequest {
  assertAllowed(request);
  const url = new URL(address);
  const normalizePath = (path: string): string => JSON.stringify(path.split('/').map(decodeURIComponent));
  const isSameUrl =
    url.protocol === 'https:' &&
    url.host === request.host &&
    normalizePath(url.pathname) === normalizePath(request.path);
  if (!isSameUrl || method.toUpperCase() !== request.method)
    throw new DisallowedRequestError(
      `The allowlist entry ${request.call.id} does not permit ${method} ${url.host}${url.pathname}`,
    );
  const { fixed_query: fixedQuery } = request.call;
  const query = [...url.searchParams].filter(([key, value]) => fixedQuery[key] !== value);
  return registerRequest({ ...request, search: buildQueryString(request.call, query) });
}

export function assertAllowed(request: AllowedRequest): void {
  if (!validatedRequests.has(request))
    throw new DisallowedRequestError('That request was not built by the request validator');
}

function registerRequest(request: AllowedRequest): AllowedRequest {
  validatedRequests.add(Object.freeze(request));
  return request;
}

function buildQueryString(call: Call, query: [string, string][]): string {
  for (const [key] of query) {
    if (!call.query.includes(key))
      throw new DisallowedRequestError(COLLECT_MESSAGES.disallowedQueryKey({ call: call.id, key }));
  }
  const search = new URLSearchParams([...Object.entries(call.fixed_query), ...query]).toString();
  return search === '' ? '' : `?${search}`;
}

function fillTemplate(
  call: Call,
  template: string,
  values: Record<string, string> | undefined,
  encodeValue: (value: string, name: string, allowSlashes: boolean) => string | null,
): string {
  return template.replace(PLACEHOLDER, (_, name: string, wildcard: string) => {
    const value = values?.[name];
    const encodedValue = value === undefined ? null : encodeValue(value, name, wildcard !== '');
    if (encodedValue !== null) return encodedValue;
    throw new DisallowedRequestError(COLLECT_MESSAGES.disallowedValue({ call: call.id, placeholder: `{${name}}` }));
  });
}

/** A value stays inside its segment: it cannot climb out, add a segment, or add a `:verb`. */
function escapeSegment(value: string, _name: string, allowSlashes: boolean): string | null {
  if (/^\.{0,2}$|[\p{Cc}\p{Cs}\\]/u.test(value) || (!allowSlashes && value.includes('/'))) return null;
  return encodeURIComponent(value);
}

function fillBody(call: Call, template: Json, values: RequestParams['body']): Json {
  if (Array.isArray(template)) return template.map((item) => fillBody(call, item, values));
  if (isObject(template)) {
    return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, fillBody(call, item, values)]));
  }
  if (typeof template !== 'string') return template;
  return fillTemplate(call, template, values, (value, name) => {
    const pattern = call.body_patterns[name];
    return pattern !== undefined && new RegExp(`^(?:${pattern})$`).test(value) ? value : null;
  });
}
