import { afterEach, describe, expect, it, vi } from 'vitest';
import { prepareCapture } from '../../../../src/api/prepare-capture.ts';
import { openaiUsageSchema } from '../../../../src/model/openai-usage.ts';
import { listOpenaiCaptures } from '../../../../src/providers/openai/spend/captures.ts';
import { buildOpenaiUsageProfile } from '../../../../src/providers/openai/spend/usage-profile.ts';
import { openCaptures } from '../../../../src/run/captures.ts';
import { createOpenaiService, type MockOpenaiOrganization } from '../../../cloud/openai.ts';
import { type MockCloud, type MockService, startCloud } from '../../../cloud/server.ts';
import { captureFromMockCloud, createFakeClock, NOW } from '../../../support/capture.ts';
import { readTree } from '../../../support/directories.ts';

const ACME: MockOpenaiOrganization = {
  projects: [
    { id: 'proj_web', name: 'Web' },
    { id: 'proj_old', name: 'Retired', archived: true },
  ],
  costs: [
    { day: '2026-02-08', project_id: 'proj_web', line_item: 'gpt-4o-2024-08-06, input', amount: 0.42 },
    { day: '2026-03-01', project_id: 'proj_old', line_item: 'gpt-4o, output', amount: '12.50', api_key_id: 'key_1' },
    { day: '2026-03-02', project_id: null, line_item: 'file search tool calls', amount: '0E-6176' },
    { day: '2026-03-10', project_id: 'proj_web', line_item: 'gpt-4o, output', amount: 99 },
  ],
  usage: {
    completions: [
      {
        day: '2026-02-08',
        project_id: 'proj_web',
        model: 'gpt-4o-2024-08-06',
        input_tokens: 1000,
        input_cached_tokens: 900,
        output_tokens: 50,
        num_model_requests: 3,
      },
    ],
    images: [{ day: '2026-02-09', project_id: 'proj_web', model: 'dall-e-3', images: 4, num_model_requests: 2 }],
    vector_stores: ['2026-03-01', '2026-03-02'].map((day) => ({ day, project_id: 'proj_web', usage_bytes: 500 })),
  },
};

const clouds: MockCloud[] = [];
afterEach(async () => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  await Promise.all(clouds.splice(0).map((cloud) => cloud.close()));
});

async function startServices(...services: MockService[]) {
  clouds.push(await startCloud(services));
  return clouds.at(-1)!;
}

async function captureOpenai(organization = ACME, settings = {}, ...faults: MockService[]) {
  const cloud = await startServices(...faults, createOpenaiService(organization));
  const result = await captureFromMockCloud(cloud, 'openai', settings);
  const findCapture = (id) => result.captures.find((capture) => capture.call === id)!;
  const listRequests = (path) => cloud.requests.filter((request) => request.path.endsWith(path));
  return { ...result, cloud, findCapture, listRequests, profile: readUsageProfile(result.run) };
}

const readUsageProfile = (run) =>
  openaiUsageSchema.parse(buildOpenaiUsageProfile(listOpenaiCaptures(openCaptures(run)), NOW));
const stubPath =
  (path, response): MockService =>
  (request) =>
    request.path.endsWith(path) ? response : undefined;
const toEpochSeconds = (day) => String(Date.parse(day) / 1000);

describe('the usage profile', () => {
  it('takes money from the costs endpoint alone and leaves cached tokens inside the input', async () => {
    const { profile, source, cloud } = await captureOpenai();
    expect(source).toMatchObject({ status: 'complete', account: 'org-example', scope: ['*'] });
    expect([cloud.requests.length, cloud.peak]).toEqual([12, 1]);
    expect(profile.summary).toEqual({ monthly_cost_usd: 12.92, currency: 'USD', models_seen: 2, total_requests: 5 });
    expect(profile.usage_by_model[0]).toMatchObject({ input_tokens: 1000, input_cached_tokens: 900 });
    expect(profile.costs_by_model).toEqual([{ model: 'gpt-4o', monthly_cost_usd: 12.92 }]);
    expect(profile.metadata).toMatchObject({ window_days: 30, active_days: 2, partial_window: false });
    expect(profile.metadata.projects).toContainEqual({ id: 'proj_old', label: 'Retired' });
  });

  it('reports stored bytes as a level and not as a sum of days', async () => {
    const { profile } = await captureOpenai();
    expect(profile.usage_by_model.at(-1)).toMatchObject({ endpoint_type: 'vector_stores', usage_bytes: 500 });
  });

  it('names the projects and the window beside a zero', async () => {
    const { profile } = await captureOpenai({ projects: ACME.projects });
    expect(profile.summary.monthly_cost_usd).toBe(0);
    expect(profile.metadata.partial_window).toBe(true);
    expect(profile.metadata.notes).toEqual(['No spend from 2026-02-08 to 2026-03-09 (UTC) in Web, Retired.']);
  });

  it('makes a failed endpoint unknown and not zero', async () => {
    const { profile } = await captureOpenai(
      ACME,
      {},
      stubPath('/costs', { status: 500 }),
      stubPath('/images', { status: 404 }),
    );
    expect(profile.summary.monthly_cost_usd).toBeNull();
    expect(profile.metadata.unknown_endpoints).toEqual(['costs', 'images']);
    expect(profile.metadata.capture_warnings).toHaveLength(2);
  });

  it('joins captures of different projects and counts none twice', async () => {
    const { run, cloud } = await captureOpenai();
    await captureFromMockCloud(cloud, 'openai', { run, openaiProjects: ['proj_old'] });
    expect(readUsageProfile(run).summary.monthly_cost_usd).toBe(12.92);
  });
});

describe('the window', () => {
  it('pages through 365 days, sums the last 30, and lets the key breakdown fail on its own', async () => {
    const costs = [...ACME.costs!, { day: '2025-04-01', line_item: 'whisper', amount: 7 }];
    const organization = { ...ACME, costs, keyCostsSince: '2026-01-01' };
    const { findCapture, profile, source } = await captureOpenai(organization, {
      since: '2025-03-10',
      openaiKeyCosts: true,
    });
    expect(findCapture('costs')).toMatchObject({ status: 'ok', pages: 3, items: 365 });
    expect(findCapture('usage.completions')).toMatchObject({ status: 'ok', pages: 12 });
    expect([findCapture('costs.by_key').status, source.status]).toEqual(['skipped', 'complete']);
    expect(profile.summary.monthly_cost_usd).toBe(12.92);
    expect(profile.metadata).toMatchObject({ window_days: 365, active_days: 3, partial_window: true });
  });

  it('breaks costs down by key when asked', async () => {
    const { profile } = await captureOpenai(ACME, { openaiKeyCosts: true });
    expect(profile.costs_by_api_key![0]).toEqual({ api_key_id: 'key_1', monthly_cost_usd: 12.5 });
  });

  it('ends at the last UTC midnight at midday in UTC+13', async () => {
    const clock = createFakeClock(new Date('2026-03-10T12:00:00+13:00'));
    const { listRequests } = await captureOpenai(ACME, { clock, month: '2026-03' });
    const { query } = listRequests('/costs')[0]!;
    expect([query.get('start_time'), query.get('end_time')]).toEqual([
      toEpochSeconds('2026-03-01'),
      toEpochSeconds('2026-03-09'),
    ]);
    const { plan } = await prepareCapture('openai', { env: {}, clock, month: '2026-03' });
    expect(plan.notes).toEqual(['Today is partial, so the window ends at midnight UTC.']);
  });

  it.each([
    [{ since: '2026-02-30' }, /--since must be a date/],
    [{ since: '2026-02-02', until: '2026-02-02' }, /earlier than --until/],
    [{ month: '2026-04' }, /no complete day yet/],
    [{ month: '2026-13' }, /--month must be/],
    [{ since: '1970-01-01' }, /over the limit/],
    [{ openaiProjects: ['My project'] }, /takes a project id/],
  ])('refuses %j before consent', async (flags, message) => {
    await expect(prepareCapture('openai', { env: {}, clock: createFakeClock(), ...flags })).rejects.toThrow(message);
  });
});

describe('projects', () => {
  it('keeps only the named projects, and warns of one that does not exist', async () => {
    const onProgress = vi.fn();
    const { profile, run } = await captureOpenai(ACME, { openaiProjects: ['proj_web', 'proj_typo'], onProgress });
    expect(profile.summary.monthly_cost_usd).toBe(0.42);
    expect(JSON.stringify(readTree(run))).not.toContain('Retired');
    expect(JSON.stringify(onProgress.mock.calls)).toContain('has no project proj_typo');
  });

  it('asks at a terminal for the key and for the projects', async () => {
    const prompter = {
      secret: async () => 'sk-admin-fake',
      confirm: async () => false,
      chooseMany: async () => ['proj_old'],
    };
    const { source, profile } = await captureOpenai(ACME, { env: {}, prompter });
    expect([source.scope, profile.summary.monthly_cost_usd]).toEqual([['proj_old'], 12.5]);
  });

  it('pages through more than a hundred', async () => {
    const projects = Array.from({ length: 201 }, (_, index) => ({ id: `proj_${index}`, name: `P${index}` }));
    expect((await captureOpenai({ projects })).findCapture('projects.list')).toMatchObject({ pages: 3, items: 201 });
  });

  it.each([
    [401, 'IP not authorized', 'IP allowlist'],
    [403, 'Country, region, or territory not supported', 'a country that OpenAI supports'],
  ])('advises on a %i that says "%s"', async (status, message, advice) => {
    const outcome = await captureOpenai(ACME, {}, () => ({ status, body: { error: { message } } })).then(
      JSON.stringify,
      String,
    );
    expect(outcome).toContain(advice);
  });

  it.each([403, 401])('continues without names when the missing scope is a %i', async (status) => {
    const denied = stubPath('/projects', { status, body: { error: 'Missing scopes: api.management.read' } });
    const { source, profile } = await captureOpenai(ACME, {}, denied);
    expect([source.status, profile.summary.monthly_cost_usd]).toEqual(['complete', 12.92]);
    expect(profile.metadata.projects).toContainEqual({ id: 'proj_web', label: 'proj_web' });
  });
});

describe('the client', () => {
  it('lets no environment variable move, replace or log the key', async () => {
    const elsewhere = await startServices();
    vi.stubEnv('OPENAI_BASE_URL', `${elsewhere.url}/v1`);
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'Authorization: Bearer other\nX-Extra: 1');
    for (const name of ['OPENAI_API_KEY', 'OPENAI_ORG_ID', 'OPENAI_PROJECT_ID']) vi.stubEnv(name, 'other');
    vi.stubEnv('OPENAI_LOG', 'debug');
    const logs = (['debug', 'info', 'warn', 'error'] as const).map((level) => vi.spyOn(console, level));
    const { cloud, source } = await captureOpenai();
    expect([source.status, elsewhere.requests]).toEqual(['complete', []]);
    expect(JSON.stringify(cloud.requests.map(({ headers }) => headers))).not.toMatch(/other|x-extra|stainless/);
    expect(logs.flatMap((log) => log.mock.calls)).toEqual([]);
    expect(process.env.OPENAI_LOG).toBe('debug');
  });

  it('follows no redirect', async () => {
    const elsewhere = await startServices();
    const { findCapture } = await captureOpenai(
      ACME,
      {},
      stubPath('/costs', { status: 307, headers: { location: elsewhere.url } }),
    );
    expect([findCapture('costs').reason, elsewhere.requests]).toEqual(['redirected', []]);
  });

  it('stores neither unlisted fields nor the key', async () => {
    const echo = stubPath('/images', { status: 400, body: { error: { message: 'Bad key sk-admin-fa***' } } });
    const { run } = await captureOpenai(
      { ...ACME, extra: { user_email: 'CANARY', novel: { deep: 'CANARY' } } },
      {},
      echo,
    );
    expect(JSON.stringify(readTree(run))).not.toMatch(/CANARY|sk-admin-f/);
  });

  it('stops at a refused key without repeating what the server says of it', async () => {
    const { cloud, source, run } = await captureOpenai({ key: 'sk-admin-right' });
    expect([cloud.requests.length, source.status]).toEqual([1, 'interrupted']);
    expect(JSON.stringify(readTree(run))).not.toContain('sk-admin-f');
  });

  it('names the scope that a project key lacks', async () => {
    const { findCapture } = await captureOpenai({ ...ACME, scopes: [] });
    expect(findCapture('costs')).toMatchObject({ reason: 'denied', advice: expect.stringContaining('api.usage.read') });
  });

  it.each([
    [{ OPENAI_API_KEY: 'sk-proj-x' }, /OPENAI_API_KEY is not used/],
    [{ OPENAI_ADMIN_KEY: 'sk-admin\nx' }, /character that no key has/],
  ])('sends nothing without a usable admin key', async (env, message) => {
    await expect(captureOpenai(ACME, { env })).rejects.toThrow(message);
    expect(clouds[0]!.requests).toEqual([]);
  });

  it('waits out a limit by the minute, with no retries of the client’s own', async () => {
    const clock = createFakeClock();
    const limited: MockService = ({ path }) =>
      path.endsWith('/costs') && clock.now().getTime() < NOW.getTime() + 60_000 ? { status: 429 } : undefined;
    const { findCapture, listRequests } = await captureOpenai(ACME, { clock }, limited);
    expect([findCapture('costs').status, listRequests('/costs').length]).toEqual(['ok', clock.waits.length + 1]);
  });

  it.each([
    ['a lock that timed out', { status: 409 }, [500]],
    ['a 400 that it is told to retry', { status: 400, headers: { 'x-should-retry': 'true' } }, [500]],
    ['a 500 that it is told not to retry', { status: 500, headers: { 'x-should-retry': 'false' } }, []],
    ['a wait in milliseconds', { status: 429, headers: { 'retry-after-ms': '1500.5', 'retry-after': '2' } }, [1500.5]],
    ['an unreadable wait', { status: 429, headers: { 'retry-after-ms': 'soon', 'retry-after': '2' } }, [2000]],
  ])('retries as OpenAI’s client does: %s', async (_, response, waits) => {
    const clock = createFakeClock();
    const responses = [response];
    const { findCapture } = await captureOpenai(ACME, { clock }, ({ path }) =>
      path.endsWith('/costs') ? responses.pop() : undefined,
    );
    expect([clock.waits, findCapture('costs').status]).toEqual([waits, waits.length > 0 ? 'ok' : 'failed']);
  });

  it.each([
    { type: 'insufficient_quota', code: null },
    { type: 'billing', code: 'credit_balance_exhausted' },
    { type: 'billing', code: 'organization_spend_limit_exceeded' },
  ])('does not wait out a 429 that is about money: $type $code', async (error) => {
    const clock = createFakeClock();
    const { findCapture } = await captureOpenai(
      ACME,
      { clock, openaiKeyCosts: true },
      stubPath('/costs', { status: 429, body: { error } }),
    );
    expect(clock.waits).toEqual([]);
    for (const id of ['costs', 'costs.by_key']) {
      expect(findCapture(id)).toMatchObject({ status: 'failed', advice: expect.stringContaining('Add credit') });
    }
  });

  it.each([
    ['a stalled body', { fault: 'stall_body' }, 'failed'],
    ['has_more without a cursor', { body: { data: [], has_more: true, next_page: null } }, 'partial'],
    ['a page without buckets', { body: { object: 'page' } }, 'partial'],
  ])('records %s as a gap', async (_, response, status) => {
    const { findCapture, profile } = await captureOpenai(
      ACME,
      { stallTimeout: 'fault' in response ? 150 : undefined },
      stubPath('/costs', response),
    );
    expect([findCapture('costs').status, profile.summary.monthly_cost_usd]).toEqual([status, null]);
  });
});
