import type { HerokuAccountSpec } from './heroku-account.ts';
import { buildDataApiResponses } from './heroku-data.ts';
import { buildHerokuResponses } from './heroku-responses.ts';
import type { MockRequest, MockResponse, MockService } from './server.ts';

export * from './heroku-account.ts';

export interface MockHerokuOptions {
  token?: string;
  /** The token's OAuth scopes. */
  scopes?: string[];
  /** Planted wherever Heroku sends a secret. */
  secret?: string;
  /** Plants it in a field that no client knows too, in every object. */
  unknownFields?: boolean;
  /** The most items in a page, whatever is asked for. */
  largestPage?: number;
  /** The requests that are left at the start. */
  remaining?: number;
  /** The bucket refills by this clock. Without one it does not refill. */
  clock?: { now(): Date };
}

export type MockHerokuService = MockService & {
  /** The bucket of requests: what it holds, the least that it has held, and how many requests found it empty. */
  bucket: { remaining: number; lowest: number; refused: number };
};

export const HEROKU_SECRET = 'heroku-planted-secret';

const BUCKET_CAPACITY = 4500;
const REFILL_PER_MILLISECOND = 75 / 60_000;

/** Paths that the account's own service does not answer, and leaves to the next. */
const BILLING = /\/(?:invoices|usage)(?:\/|$)/;

export function buildHerokuError(status: number, id: string, message: string = id): MockResponse {
  return { status, body: { id, message } };
}

/** Heroku's Platform API and data API for one account, as they are documented: ranges, rate limit, scopes, errors. */
export function createHerokuService(account: HerokuAccountSpec, options: MockHerokuOptions = {}): MockHerokuService {
  const {
    token = 'fake-heroku-token',
    scopes = ['global'],
    secret = HEROKU_SECRET,
    largestPage: maxPageSize = 1000,
    clock,
  } = options;
  const responsesByHost = {
    'api.heroku.com': buildHerokuResponses(account, secret),
    'api.data.heroku.com': buildDataApiResponses(account, secret),
  };
  const forbiddenApps = new Set(account.apps?.filter((app) => app.forbidden).map(({ name }) => name));
  const forbiddenTeams = new Set(account.teams?.filter(({ role }) => role === 'collaborator').map(({ name }) => name));
  const { remaining = BUCKET_CAPACITY } = options;
  const bucket = { remaining, lowest: remaining, refused: 0 };
  let lastRefillTime = clock?.now().getTime() ?? 0;

  function takeToken(): boolean {
    const now = clock?.now().getTime() ?? 0;
    bucket.remaining = Math.min(BUCKET_CAPACITY, bucket.remaining + (now - lastRefillTime) * REFILL_PER_MILLISECOND);
    lastRefillTime = now;
    if (bucket.remaining < 1) {
      bucket.refused += 1;
      return false;
    }
    bucket.remaining -= 1;
    bucket.lowest = Math.min(bucket.lowest, bucket.remaining);
    return true;
  }

  function isPathAllowed(path: string): boolean {
    if (scopes.includes('global')) return true;
    if (path.startsWith('/account')) return scopes.includes('identity');
    return scopes.some((scope) => (path.endsWith('/config-vars') ? /protected/ : /read|write/).test(scope));
  }

  function buildResponse({ host, path, headers }: MockRequest): MockResponse {
    const [, collection, name] = path.split('/');
    if (!isPathAllowed(path))
      return buildHerokuError(
        403,
        'forbidden',
        'The scope of this OAuth authorization does not allow access to this resource.',
      );
    if (collection === 'apps' && forbiddenApps.has(name))
      return buildHerokuError(403, 'forbidden', `You do not have access to the app ${name}.`);
    if (collection === 'teams' && forbiddenTeams.has(name))
      return buildHerokuError(403, 'forbidden', 'You are not a member of that team.');
    let body = responsesByHost[host].get(path);
    if (body === undefined) return buildHerokuError(404, 'not_found', "Couldn't find that.");
    if (path.endsWith('/addons'))
      body = body.map((addon) => ({ ...addon, plan: buildPlanResponse(addon.plan, headers) }));
    if (options.unknownFields && !path.endsWith('/config-vars')) body = addUnknownFields(body, secret);
    return Array.isArray(body) ? paginateByRange(body, path, headers.range, maxPageSize) : { body };
  }

  const handleRequest: MockService = (request) => {
    const { host, path, method, headers } = request;
    if (!Object.hasOwn(responsesByHost, host) || BILLING.test(path)) return undefined;
    if (headers.authorization !== `Bearer ${token}`)
      return buildHerokuError(401, 'unauthorized', 'Invalid credentials provided.');
    if (method !== 'GET') return buildHerokuError(405, 'method_not_allowed');
    if (host !== 'api.heroku.com') return buildResponse(request);
    if (!/^application\/vnd\.heroku\+json; version=3/.test(headers.accept ?? ''))
      return buildHerokuError(406, 'not_acceptable');
    const response = takeToken()
      ? buildResponse(request)
      : buildHerokuError(429, 'rate_limit', 'Your account reached the API rate limit.');
    const statusHeaders = {
      'RateLimit-Remaining': String(Math.floor(bucket.remaining)),
      'Oauth-Scope': scopes.join(' '),
    };
    return { ...response, headers: { ...statusHeaders, ...response.headers } };
  };
  return Object.assign(handleRequest, { bucket });
}

/** A plan has its price only when expanded, and says that it is metered only in the variant `3.sdk`. */
function buildPlanResponse({ price, ...plan }, headers: MockRequest['headers']) {
  if (!headers['accept-expansion']?.includes('plan')) return plan;
  const { metered: _metered, ...basePrice } = price;
  return { ...plan, price: headers.accept?.endsWith('version=3.sdk') ? price : basePrice };
}

/** `Range: id ]LAST..; max=N` asks for the items after LAST. A team's members sort by email, and by nothing else. */
function paginateByRange(items, path: string, range: string | undefined, maxPageSize: number): MockResponse {
  const key = /^\/teams\/[^/]+\/members$/.test(path)
    ? 'email'
    : (['id', 'pcx_id', 'ordinal'].find((each) => items[0]?.[each] !== undefined) ?? 'id');
  const [, requestedSortKey = key, after, max = '200'] =
    /^(\w+) (?:\](.+?))?\.\.;? ?(?:max=(\d+))?/.exec(range ?? '') ?? [];
  if (requestedSortKey !== key)
    return buildHerokuError(416, 'requested_range_not_satisfiable', `Invalid Range: sort by ${key}.`);
  const size = Math.min(Number(max), maxPageSize);
  const remainingItems = items
    .filter((item) => after === undefined || String(item[key]) > after)
    .sort((a, b) => (String(a[key]) < String(b[key]) ? -1 : 1));
  const body = remainingItems.slice(0, size);
  const headers = { 'Accept-Ranges': key };
  if (remainingItems.length <= size) return { body, headers };
  return { status: 206, body, headers: { ...headers, 'Next-Range': `${key} ]${body.at(-1)[key]}..; max=${size}` } };
}

function addUnknownFields(value, secret: string) {
  if (Array.isArray(value)) return value.map((item) => addUnknownFields(item, secret));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    key === 'headers' ? item : addUnknownFields(item, secret),
  ]);
  return { ...Object.fromEntries(entries), added_later: secret };
}
