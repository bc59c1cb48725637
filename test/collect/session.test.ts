import { appendFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeEach, describe, expect, it } from 'vitest';
import { recoverCaptures } from '../../src/run/capture-journal.ts';
import { openCaptures } from '../../src/run/captures.ts';
import { type MockResponse, startCloud } from '../cloud/server.ts';
import { createFakeClock, NOW } from '../support/capture.ts';
import { readJsonAtPath, readTree } from '../support/directories.ts';
import { buildThingsRequest, createThingsService, openFakeSession } from './fake-provider.ts';

const cloud = await startCloud([]);
afterAll(() => cloud.close());
beforeEach(() => setServices(createThingsService()));

function setServices(...services) {
  cloud.services = services;
  cloud.requests = [];
}

/** Answers the first requests with these responses, then passes them on. */
function stubFirstResponses(...responses: MockResponse[]) {
  return () => responses.shift();
}

async function captureOne(options = {}, listing = buildThingsRequest('a')) {
  const fakeSession = openFakeSession(cloud.url, options);
  const capture = await fakeSession.session.capture(listing);
  return { ...fakeSession, capture, ...fakeSession.finish() };
}

async function captureAll(scope: string[], options = {}) {
  const fakeSession = openFakeSession(cloud.url, { scope, concurrency: 1, ...options });
  await Promise.all(scope.map((each) => fakeSession.session.capture(buildThingsRequest(each))));
  return { ...fakeSession, ...fakeSession.finish() };
}

function readItemNames(run: string): string[] {
  const captures = openCaptures(run);
  return captures
    .getSources()
    .flatMap((source) => captures.getCaptures(source))
    .flatMap((capture) => [...captures.readItems(capture)].map(({ item }) => item.name))
    .sort();
}

const listRequestedPages = () =>
  cloud.requests.map(({ path, query }) => `${path.split('/')[2]}${query.get('page') ?? 0}`);

describe('a listing', () => {
  it('stores every page, projected, as JSON that only the owner can read', async () => {
    setServices(createThingsService(3));
    const { capture, run, source } = await captureOne();
    expect(capture).toMatchObject({
      status: 'ok',
      pages: 3,
      items: 3,
      http_status: 200,
      request: { path: '/v1/a/things' },
    });
    expect(source.status).toBe('complete');
    expect(readJsonAtPath(run, 'live-capture', capture.file)).toEqual(
      [0, 1, 2].map((page) => ({ things: [{ name: `a-${page}` }] })),
    );
    expect(readJsonAtPath(run, 'live-capture/manifest.json').kept_fields).toEqual({ 'gcp-1': { things: ['name'] } });
    expect(statSync(join(run, 'live-capture', capture.file)).mode & 0o077).toBe(0);
    expect(cloud.requests[0].host).toBe('api.example.com');
  });

  it('reads a gzipped response', async () => {
    setServices(
      stubFirstResponses({ headers: { 'content-encoding': 'gzip' }, body: gzipSync('{"things":[{"name":"é"}]}') }),
    );
    expect(readItemNames((await captureOne()).run)).toEqual(['é']);
  });

  it('is partial when the provider repeats a page token', async () => {
    setServices(() => ({ body: { things: [], next: 'same' } }));
    expect((await captureOne()).capture).toMatchObject({ status: 'partial', reason: 'cut_short', pages: 2 });
  });

  it('is partial, and keeps its pages, when a later page is denied', async () => {
    setServices(({ query }) => (query.has('page') ? { status: 403 } : undefined), createThingsService(3));
    const { capture, run } = await captureOne();
    expect(capture).toMatchObject({ status: 'partial', reason: 'denied', http_status: 403 });
    expect(readItemNames(run)).toEqual(['a-0']);
  });

  it('records the locations that a successful response left out', async () => {
    const { capture } = await captureOne({}, buildThingsRequest('a', { inspect: () => ({ unreachable: ['eu'] }) }));
    expect(capture).toMatchObject({ status: 'partial', covers: { unreachable: ['eu'] } });
  });

  it('makes no call that was not on the consent screen', async () => {
    const { session } = openFakeSession(cloud.url);
    await expect(session.capture({ call: 'sum', covers: { kinds: [], scope: 'a' } })).rejects.toThrow(/consent screen/);
    expect(cloud.requests).toEqual([]);
  });

  it('turns a name from the provider that the validator rejects into a gap', async () => {
    expect((await captureOne({}, buildThingsRequest('../x'))).capture).toMatchObject({
      status: 'failed',
      reason: 'rejected',
      request: null,
    });
    expect(cloud.requests).toEqual([]);
  });

  it('keeps to its concurrency', async () => {
    const slow = await startCloud([createThingsService()], { latency: 30 });
    const fakeSession = openFakeSession(slow.url, { concurrency: 3 });
    await Promise.all([...'abcdefghi'].map((scope) => fakeSession.session.capture(buildThingsRequest(scope))));
    fakeSession.finish();
    await slow.close();
    expect(slow.requests).toHaveLength(9);
    expect(slow.peak).toBeLessThanOrEqual(3);
  });
});

describe('a failure', () => {
  it.each<[string, MockResponse]>([
    ['429', { status: 429 }],
    ['503', { status: 503 }],
    ['a reset', { fault: 'reset' }],
    ['a truncated body', { fault: 'cut', body: { things: [] } }],
    ['no answer', { fault: 'stall' }],
    ['a stalled body', { fault: 'stall_body', body: { things: [] } }],
    ['a page of HTML', { body: '<html>' }],
    ['an error with status 200', { body: { error: { code: 500 } } }],
  ])('that is transient is retried: %s', async (_, response) => {
    setServices(stubFirstResponses(response), createThingsService());
    const { capture, clock } = await captureOne({
      stallTimeout: response.fault?.startsWith('stall') ? 1000 : undefined,
    });
    expect(capture).toMatchObject({ status: 'ok', items: 1 });
    expect(clock.waits.length).toBeGreaterThan(0);
  });

  it('waits as long as Retry-After says, in seconds or as a date', async () => {
    const later = new Date(NOW.getTime() + 20_000).toUTCString();
    setServices(
      stubFirstResponses(
        { status: 429, headers: { 'retry-after': '7' } },
        { status: 503, headers: { 'retry-after': later } },
      ),
      createThingsService(),
    );
    expect((await captureOne()).clock.waits).toEqual([7000, 13_000]);
  });

  it('becomes a gap after bounded backoff that outlasts a per-minute limit', async () => {
    setServices(() => ({ status: 429 }));
    const { capture, clock } = await captureOne();
    expect(capture).toMatchObject({ status: 'failed', reason: 'rate_limited' });
    expect(clock.waits).toEqual([1000, 2000, 4000, 8000, 16_000, 32_000]);
  });

  it('is not waited for when Retry-After is hours away', async () => {
    setServices(() => ({ status: 429, headers: { 'retry-after': '86400' } }));
    const { capture, clock } = await captureOne();
    expect([capture.reason, clock.waits]).toEqual(['rate_limited', []]);
  });

  it('stops retrying on a host that is down for every call', async () => {
    setServices(() => ({ status: 500 }));
    await captureAll([...'abcdef']);
    expect(cloud.requests).toHaveLength(5 + 5 + 4);
  });

  it('still obeys Retry-After on such a host, once a call and for 15 minutes in all', async () => {
    setServices(() => ({ status: 503, headers: { 'retry-after': '300' } }));
    const { clock } = await captureAll([...'abcdefg']);
    expect(listRequestedPages().join('')).toBe(`${'a0'.repeat(5)}${'b0'.repeat(5)}c0c0d0d0e0e0f0g0`);
    expect(clock.waits).toEqual(Array(4 + 4 + 3).fill(300_000));
  });

  it.each([
    [403, 'denied'],
    [404, 'not_found'],
    [400, 'rejected'],
    [302, 'redirected'],
  ])('with status %i is a gap at once', async (status, reason) => {
    setServices(() => ({ status, headers: { location: `${cloud.url}/elsewhere` } }));
    expect((await captureOne()).capture).toMatchObject({ status: 'failed', reason, http_status: status, file: null });
    expect(cloud.requests).toHaveLength(1);
  });

  it("is recorded without the secrets in the provider's message", async () => {
    setServices(() => ({ status: 403, body: 'Denied for toy-token with DATABASE_URL=hunter2' }));
    const { capture, run } = await captureOne();
    expect(capture.note).toBe('HTTP 403: Denied for [REDACTED] with DATABASE_URL=[REDACTED]');
    expect(JSON.stringify(readTree(run))).not.toMatch(/hunter2|toy-token/);
  });

  it('with status 401 refreshes the token once for all the calls that met it', async () => {
    let refreshes = 0;
    setServices(() => (refreshes === 0 ? { status: 401 } : undefined), createThingsService());
    const { source } = await captureAll([...'abcd'], {
      concurrency: 4,
      client: { refresh: async () => ++refreshes > 0 },
    });
    expect([source.status, refreshes]).toEqual(['complete', 1]);
  });

  it('with status 401 on a fresh token stops the provider and keeps what is done', async () => {
    setServices(({ path }) => (path.includes('/a/') ? undefined : { status: 401 }), createThingsService());
    const { source, run } = await captureAll([...'abc'], { client: { refresh: async () => true } });
    expect(source.status).toBe('interrupted');
    expect(listRequestedPages()).toEqual(['a0', 'b0', 'b0']);
    expect(readItemNames(run)).toEqual(['a-0']);
  });
});

describe('capturing again', () => {
  async function createInterruptedRun() {
    setServices(
      ({ path, query }) => (path.includes('/b/') && query.has('page') ? { status: 401 } : undefined),
      createThingsService(2),
    );
    const { run } = await captureAll([...'abc']);
    setServices(createThingsService(2));
    return run;
  }

  it('continues from the page at which it was interrupted', async () => {
    const run = await createInterruptedRun();
    expect((await captureAll([...'abc'], { run })).source.status).toBe('complete');
    expect(listRequestedPages()).toEqual(['b1', 'c0', 'c1']);
    expect(readTree(run)).toEqual(readTree((await captureAll([...'abc'])).run));
  });

  it.each([
    ['another account', { account: 'other' }],
    ['a day later', { clock: createFakeClock(new Date(NOW.getTime() + 25 * 3600_000)) }],
    ['--fresh', { resume: false }],
  ])('starts a new capture with %s', async (_, options) => {
    await captureAll([...'abc'], { run: await createInterruptedRun(), ...options });
    expect(listRequestedPages()).toHaveLength(6);
  });

  it('with --resume fetches only what failed or is off its hash', async () => {
    setServices(({ path }) => (path.includes('/b/') ? { status: 403 } : undefined), createThingsService());
    const { run, captures } = await captureAll([...'abc']);
    appendFileSync(join(run, 'live-capture', captures.find(({ covers }) => covers.scope === 'c').file), ' ');
    setServices(createThingsService());
    await captureAll([...'abc'], { run, resume: true });
    expect(listRequestedPages()).toEqual(['b0', 'c0']);
    expect(readItemNames(run)).toEqual(['a-0', 'b-0', 'c-0']);
  });

  it('replaces a capture only when it covers all of its scope, and leaves no stray file', async () => {
    setServices(createThingsService(2));
    const { run } = await captureAll(['a', 'b']);
    setServices(createThingsService(1));
    await captureAll(['b'], { run });
    expect(readItemNames(run)).toEqual(['a-0', 'a-1', 'b-0', 'b-0', 'b-1']);
    await captureAll(['a', 'b'], { run });
    expect(readItemNames(run)).toEqual(['a-0', 'b-0']);
    expect(readdirSync(join(run, 'live-capture/gcp'))).toHaveLength(2);
  });

  it('keeps a good capture when the new attempt gets nothing', async () => {
    const { run } = await captureAll(['a']);
    setServices(() => ({ status: 401 }));
    await captureAll(['a'], { run });
    expect(readItemNames(run)).toEqual(['a-0']);
    expect(
      openCaptures(run)
        .getSources()
        .map(({ status }) => status),
    ).toEqual(['complete', 'interrupted']);
  });

  it('recovers every journalled page after a kill, and drops the page that was half written', async () => {
    let killed: () => void;
    const reached = new Promise<void>((resolve) => (killed = resolve));
    setServices(
      ({ query }) => (query.get('page') === '2' ? new Promise(() => killed()) : undefined),
      createThingsService(3),
    );
    const { run, session } = openFakeSession(cloud.url, {
      stallTimeout: 1e9,
      clock: { ...createFakeClock(), sleep: () => new Promise(() => {}) },
    });
    void session.capture(buildThingsRequest('a'));
    await reached;
    const directory = join(run, 'live-capture/gcp');
    for (const name of readdirSync(directory)) appendFileSync(join(directory, name), '{"half":');

    recoverCaptures(run);
    expect(openCaptures(run).getSources()[0].status).toBe('interrupted');
    expect(readItemNames(run)).toEqual(['a-0', 'a-1']);
    setServices(createThingsService(3));
    await captureAll(['a'], { run });
    expect([listRequestedPages(), readItemNames(run)]).toEqual([['a2'], ['a-0', 'a-1', 'a-2']]);
  });
});
