import { parseAllowlist } from '../../src/allowlist/calls.ts';
import { openHttpTransport } from '../../src/collect/http-transport.ts';
import { openSession } from '../../src/collect/session.ts';
import { CaptureWriter } from '../../src/run/capture-writer.ts';
import type { MockService } from '../cloud/server.ts';
import { createFakeClock } from '../support/capture.ts';
import { createTempDirectory } from '../support/directories.ts';

// A provider of three calls, so that the engine is tested apart from any vendor.
const common = { purpose: '', method: 'GET', host: 'api.example.com', permission: 'things.read' };
export const FAKE_PROVIDER_ALLOWLIST = parseAllowlist(
  JSON.stringify({
    provider: 'gcp',
    description: '',
    kept: [],
    never_kept: [],
    least_access: [],
    calls: [
      {
        ...common,
        id: 'things',
        path: '/v1/{scope}/things',
        query: ['page'],
        items: { path: 'things', fields: ['name'] },
      },
      { ...common, id: 'object', host: '{region}-api.example.com', path: '/o/{name*}', fixed_query: { alt: 'media' } },
      {
        ...common,
        id: 'sum',
        method: 'POST',
        path: '/sum',
        body: { query: 'SELECT 1 FROM {table}' },
        body_patterns: { table: '\\w+' },
      },
    ],
  }),
);

/** Serves `pages` pages of one thing each, for any scope. */
export function createThingsService(pageCount = 1): MockService {
  return ({ path, query }) => {
    const page = Number(query.get('page') ?? 0);
    const name = `${path.split('/')[2]}-${page}`;
    return {
      body: { things: [{ name, password: 'hunter2' }], next: page + 1 < pageCount ? String(page + 1) : undefined },
    };
  };
}

export function buildThingsRequest(scope: string, overrides = {}) {
  const pager = {
    getPageParams: (params, page) => ({ ...params, query: { page } }),
    getNextCursor: (page) => page.next ?? null,
  };
  return { call: 'things', params: { path: { scope } }, covers: { kinds: ['thing'], scope }, pager, ...overrides };
}

export function openFakeSession(url: string, options = {}) {
  const {
    run = createTempDirectory(),
    clock = createFakeClock(),
    scope = ['a'],
    account = 'me',
    signal = new AbortController().signal,
  } = options;
  const transport = openHttpTransport(new URL(url), options.stallTimeout);
  const client = {
    send: (request, abortSignal) => transport.send(request, { authorization: 'Bearer toy-token' }, abortSignal),
    explainError: (response) => ({ message: response.body.toString() }),
    credentials: () => ['toy-token'],
    ...options.client,
  };
  const timestamp = clock.now().toISOString();
  const consent = { how: 'flag', at: timestamp, allowlist_sha256: FAKE_PROVIDER_ALLOWLIST.sha256 };
  const source = {
    provider: 'gcp',
    account: null,
    scope: [],
    topics: ['inventory'],
    method: 'api',
    captured_at: timestamp,
    consent,
    asked: { scope },
    details: {},
  };
  const writer = new CaptureWriter(run, source, clock.now);
  const session = openSession({
    plan: { provider: 'gcp', calls: [{ id: 'things' }, { id: 'object' }] },
    connection: { client, concurrency: options.concurrency ?? 4 },
    context: { allowlist: FAKE_PROVIDER_ALLOWLIST, clock, signal, wait: (milliseconds) => clock.sleep(milliseconds) },
    writer,
    resume: options.resume,
    onProgress() {},
  });
  session.begin({ account, scope, method: 'api' });

  function finishCapture() {
    transport.close();
    return writer.finish(session.stopped);
  }
  return { session, run, clock, finish: finishCapture };
}
