import type { MockRequest, MockResponse, MockService } from './server.ts';

/** What happened on one UTC day, at the finest grain. Other keys are the endpoint's metrics and dimensions. */
export type MockOpenaiRow = { day: string; project_id?: string | null } & Record<string, unknown>;

export interface MockOpenaiOrganization {
  key?: string;
  /** The key's scopes. Default: both of those that the collector uses. */
  scopes?: string[];
  id?: string;
  projects?: { id: string; name: string; archived?: boolean }[];
  /** An `amount` that is text is sent as text, as the live API has done. */
  costs?: (MockOpenaiRow & { line_item: string; amount: number | string; api_key_id?: string })[];
  /** By the last step of the endpoint's path. */
  usage?: Record<string, MockOpenaiRow[]>;
  /** Costs cannot be grouped by key before this day. */
  keyCostsSince?: string;
  /** Added to every page, bucket, result and project, as fields that no schema has. */
  extra?: Record<string, unknown>;
}

const SECONDS_PER_DAY = 86_400;
const CALLER_DIMENSIONS = ['project_id', 'user_id', 'api_key_id'];
const MODEL_DIMENSIONS = [...CALLER_DIMENSIONS, 'model'];
const REQUEST_COUNT_METRIC = 'num_model_requests';

const USAGE: Record<string, { metrics: string[]; dimensions: string[]; object?: string }> = {
  completions: {
    metrics: ['input_tokens', 'input_cached_tokens', 'output_tokens', REQUEST_COUNT_METRIC],
    dimensions: [...MODEL_DIMENSIONS, 'batch', 'service_tier'],
  },
  embeddings: { metrics: ['input_tokens', REQUEST_COUNT_METRIC], dimensions: MODEL_DIMENSIONS },
  moderations: { metrics: ['input_tokens', REQUEST_COUNT_METRIC], dimensions: MODEL_DIMENSIONS },
  images: { metrics: ['images', REQUEST_COUNT_METRIC], dimensions: [...MODEL_DIMENSIONS, 'size', 'source'] },
  audio_speeches: { metrics: ['characters', REQUEST_COUNT_METRIC], dimensions: MODEL_DIMENSIONS },
  audio_transcriptions: { metrics: ['seconds', REQUEST_COUNT_METRIC], dimensions: MODEL_DIMENSIONS },
  vector_stores: { metrics: ['usage_bytes'], dimensions: ['project_id'] },
  code_interpreter_sessions: { metrics: ['num_sessions'], dimensions: ['project_id'] },
  file_search_calls: {
    metrics: ['num_requests'],
    dimensions: [...CALLER_DIMENSIONS, 'vector_store_id'],
    object: 'file_searches',
  },
  web_search_calls: {
    metrics: ['num_requests', REQUEST_COUNT_METRIC],
    dimensions: [...MODEL_DIMENSIONS, 'context_level'],
    object: 'web_searches',
  },
};

/** The Admin API's projects, costs and usage, with its paging, limits and errors. */
export function createOpenaiService(organization: MockOpenaiOrganization = {}): MockService {
  const { key = 'sk-admin-fake', scopes = ['api.usage.read', 'api.management.read'] } = organization;
  return (request) => {
    if (request.host !== 'api.openai.com') return undefined;
    const requestKey = request.headers.authorization?.replace('Bearer ', '') ?? '';
    if (requestKey !== key)
      return buildErrorResponse(401, `Incorrect API key provided: ${requestKey.slice(0, 14)}***.`, 'invalid_api_key');
    const name = /^\/v1\/organization\/(projects|costs|usage\/\w+)$/.exec(request.path)?.[1]?.replace('usage/', '');
    if (request.method !== 'GET' || !name) return buildErrorResponse(404, 'Invalid URL');
    const scope = name === 'projects' ? 'api.management.read' : 'api.usage.read';
    if (!scopes.includes(scope)) {
      return { status: 403, body: { error: `You have insufficient permissions. Missing scopes: ${scope}.` } };
    }
    const response =
      name === 'projects' ? buildProjectsPage(organization, request) : buildBucketsPage(organization, name, request);
    return { ...response, headers: { 'openai-organization': organization.id ?? 'org-example' } };
  };
}

function buildErrorResponse(status: number, message: string, code: string | null = null): MockResponse {
  return { status, body: { error: { message, type: 'invalid_request_error', param: null, code } } };
}

function buildProjectsPage({ projects = [], extra }: MockOpenaiOrganization, { query }: MockRequest): MockResponse {
  const limit = Number(query.get('limit') ?? 20);
  if (!(limit >= 1 && limit <= 100)) return buildErrorResponse(400, 'limit must be between 1 and 100');
  const visibleProjects = projects.filter(({ archived }) => !archived || query.get('include_archived') === 'true');
  const offset = visibleProjects.findIndex(({ id }) => id === query.get('after')) + 1;
  const data = visibleProjects.slice(offset, offset + limit).map(({ id, name, archived }) => ({
    id,
    object: 'organization.project',
    name,
    created_at: 1_700_000_000,
    archived_at: archived ? 1_760_000_000 : null,
    status: archived ? 'archived' : 'active',
    ...extra,
  }));
  const cursorFields = { first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null };
  return {
    body: { object: 'list', data, ...cursorFields, has_more: offset + limit < visibleProjects.length, ...extra },
  };
}

function buildBucketsPage(organization: MockOpenaiOrganization, name: string, { query }: MockRequest): MockResponse {
  const isCosts = name === 'costs';
  const endpoint = isCosts ? { metrics: [], dimensions: ['project_id', 'line_item', 'api_key_id'] } : USAGE[name];
  if (!endpoint) return buildErrorResponse(404, 'Invalid URL');
  const getQueryValues = (key: string) => [...query.getAll(key), ...query.getAll(`${key}[]`)];
  const groups = getQueryValues('group_by');
  const projects = getQueryValues('project_ids');
  const limit = Number(query.get('limit') ?? 7);
  const start = Number(query.get('start_time') ?? Number.NaN);
  const end = Number(query.get('end_time') ?? Date.now() / 1000);
  if (!(start < end)) return buildErrorResponse(400, 'start_time is required, and must come before end_time');
  if (limit > (isCosts ? 180 : 31)) return buildErrorResponse(400, 'limit is over the maximum for this bucket width');
  if (groups.some((group) => !endpoint.dimensions.includes(group))) return buildErrorResponse(400, 'Invalid group_by');
  if (isCosts && groups.includes('api_key_id') && start * 1000 < Date.parse(organization.keyCostsSince ?? '')) {
    return buildErrorResponse(400, 'Costs cannot be grouped by API key for this period');
  }

  const rows = (isCosts ? organization.costs : organization.usage?.[name]) ?? [];
  const data: object[] = [];
  let time = Number(query.get('page')?.replace('page_', '') ?? start - (start % SECONDS_PER_DAY));
  for (; time < end && data.length < limit; time += SECONDS_PER_DAY) {
    const day = new Date(time * 1000).toISOString().slice(0, 10);
    const rowsByGroup = new Map<string, MockOpenaiRow[]>();
    for (const row of rows) {
      if (row.day !== day || (projects.length > 0 && !projects.includes(row.project_id ?? ''))) continue;
      const group = JSON.stringify(groups.map((dimension) => row[dimension]));
      rowsByGroup.set(group, [...(rowsByGroup.get(group) ?? []), row]);
    }
    const results = [...rowsByGroup.values()].map((members) => {
      const sumMetric = (metric: string) => members.reduce((total, row) => total + Number(row[metric] ?? 0), 0);
      const value = members.length === 1 ? members[0]!.amount : Number(sumMetric('amount').toFixed(12));
      return {
        object: isCosts ? 'organization.costs.result' : `organization.usage.${USAGE[name]!.object ?? name}.result`,
        ...(isCosts && { amount: { value, currency: 'usd' } }),
        ...Object.fromEntries(endpoint.metrics.map((metric) => [metric, sumMetric(metric)])),
        ...Object.fromEntries(
          endpoint.dimensions.map((key) => [key, groups.includes(key) ? (members[0]![key] ?? null) : null]),
        ),
        ...organization.extra,
      };
    });
    data.push({ object: 'bucket', start_time: time, end_time: time + SECONDS_PER_DAY, results, ...organization.extra });
  }
  const hasMore = time < end;
  return {
    body: {
      object: 'page',
      data,
      has_more: hasMore,
      next_page: hasMore ? `page_${time}` : null,
      ...organization.extra,
    },
  };
}
