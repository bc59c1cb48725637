import type { MockRequest, MockResponse } from './server.ts';

const STATUSES = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
};

export function buildGoogleError(code: number, message: string, reason?: string, metadata = {}): MockResponse {
  const info = { '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason, domain: 'googleapis.com', metadata };
  return {
    status: code,
    body: { error: { code, message, status: STATUSES[code], ...(reason && { details: [info] }) } },
  };
}

export function buildPermissionDeniedError(): MockResponse {
  return buildGoogleError(403, 'The caller does not have permission');
}

export function buildServiceDisabledError(service: string, consumer: string): MockResponse {
  const message = `${service} has not been used in project ${consumer} before or it is disabled.`;
  return buildGoogleError(403, message, 'SERVICE_DISABLED', { service, consumer: `projects/${consumer}` });
}

export function buildRateLimitError(): MockResponse {
  return buildGoogleError(429, "Quota exceeded for quota metric 'ListAssets Requests'", 'RATE_LIMIT_EXCEEDED');
}

/** One page of a list. Tokens hold the characters that a careless client would fail to escape. */
export function paginateItems<Item>(
  items: Item[],
  { query }: MockRequest,
  defaultPageSize: number,
  maxPageSize: number,
  pageSizeLimit = maxPageSize,
) {
  const requestedPageSize =
    Number(query.get('pageSize') ?? query.get('maxResults') ?? query.get('limit')) || defaultPageSize;
  const token = query.get('pageToken') || query.get('continue');
  const start = token ? Number(/^a\+b\/(\d+)==$/.exec(token)?.[1]) : 0;
  if (Number.isNaN(start)) return null;
  const end = start + Math.min(requestedPageSize, maxPageSize, pageSizeLimit);
  return { items: items.slice(start, end), next: end < items.length ? `a+b/${end}==` : undefined };
}

/** Google leaves an empty list out. */
export function buildListResponse(
  field: string,
  page: { items: unknown[]; next?: string } | null,
  extraFields = {},
): MockResponse {
  if (!page) return buildGoogleError(400, 'Invalid page token');
  return { body: { ...extraFields, ...(page.items.length > 0 && { [field]: page.items }), nextPageToken: page.next } };
}

/** Without version 3, Google hides a binding's condition and marks its role instead. */
export function buildPolicyResponse(policy, version: unknown) {
  const hasConditions = policy?.bindings?.some((binding) => binding.condition) ?? false;
  if (Number(version) === 3 || !hasConditions)
    return { version: hasConditions ? 3 : 1, etag: 'BwYAAAAAAAA=', ...policy };
  const hideCondition = ({ condition, ...binding }) =>
    condition ? { ...binding, role: `${binding.role}_withcond_0a1b` } : binding;
  return { ...policy, version: 1, etag: 'BwYAAAAAAAA=', bindings: policy.bindings.map(hideCondition) };
}
