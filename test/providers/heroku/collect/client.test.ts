import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import nock from 'nock';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { loadAllowlist } from '../../../../src/allowlist/calls.ts';
import { openHttpTransport } from '../../../../src/collect/http-transport.ts';
import { buildRequest } from '../../../../src/collect/request-validator.ts';
import { sendHerokuRequest } from '../../../../src/providers/heroku/collect/transport.ts';
import { buildHerokuError } from '../../../cloud/heroku.ts';
import { type MockResponse, startCloud } from '../../../cloud/server.ts';
import { createFakeClock } from '../../../support/capture.ts';
import { captureAccount, stubPathResponse } from '../drift/audit.ts';

const allowlist = loadAllowlist('heroku');
const buildHerokuRequest = (call = 'app.formation', params = { path: { app: 'shop' } }) =>
  buildRequest(allowlist, call, params);

function sendRequest(
  url: string | null,
  sent = buildHerokuRequest(),
  { stall = 5000, signal = new AbortController().signal } = {},
) {
  const transport = openHttpTransport(url === null ? null : new URL(url), stall);
  onTestFinished(() => transport.close());
  return sendHerokuRequest(transport, sent, 'the-token', signal);
}

async function startCloudWithResponse(response: MockResponse) {
  const cloud = await startCloud([() => response]);
  onTestFinished(() => cloud.close());
  return cloud;
}

function useProxy(url: string) {
  for (const name of ['ALL_PROXY', 'NO_PROXY']) for (const each of [name, name.toLowerCase()]) vi.stubEnv(each, '');
  for (const name of ['HTTPS_PROXY', 'https_proxy']) vi.stubEnv(name, url);
}

afterEach(() => vi.unstubAllEnvs());

describe('one exchange through heroku-client', () => {
  it('goes to api.heroku.com over https with a bearer token and the version header', async () => {
    useProxy('');
    nock.disableNetConnect();
    onTestFinished(() => nock.enableNetConnect());
    const reqheaders = { authorization: 'Bearer the-token', accept: 'application/vnd.heroku+json; version=3' };
    const scope = nock('https://api.heroku.com', { reqheaders }).get('/apps/shop/formation').reply(200, []);
    expect((await sendRequest(null)).status).toBe(200);
    scope.done();
    nock.restore();
  });

  it('sends a Range only where the validated request has one', async () => {
    const cloud = await startCloudWithResponse({ body: [] });
    await sendRequest(cloud.url);
    await sendRequest(cloud.url, buildRequest(allowlist, 'apps', { range: 'id ]abc..; max=1000' }));
    expect(cloud.requests.map(({ headers }) => headers.range)).toEqual([undefined, 'id ]abc..; max=1000']);
  });

  it('returns a page with its headers, and leaves the next one to the caller', async () => {
    const cloud = await startCloudWithResponse({ status: 206, headers: { 'Next-Range': 'id ]a..' }, body: [] });
    expect(await sendRequest(cloud.url)).toMatchObject({ status: 206, headers: { 'next-range': 'id ]a..' } });
    expect(cloud.requests).toHaveLength(1);
  });

  it.each([302, 304, 429, 500])('returns a %i as it is, without following, throwing or retrying', async (status) => {
    const elsewhere = await startCloudWithResponse({ body: [] });
    const cloud = await startCloudWithResponse({ status, headers: { Location: elsewhere.url }, body: '' });
    expect((await sendRequest(cloud.url)).status).toBe(status);
    expect([cloud.requests.length, elsewhere.requests.length]).toEqual([1, 0]);
  });

  it.each([
    ['cut', /truncated/],
    ['reset', /connection failed/],
    ['stall', /no response/],
    ['stall_body', /no response/],
  ] as const)('rejects on a %s, and schedules no resend', async (kind, message) => {
    const cloud = await startCloudWithResponse({ fault: kind, body: [{ name: 'shop' }] });
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    await expect(
      sendRequest(cloud.url, buildHerokuRequest(), { stall: kind.startsWith('stall') ? 100 : 60_000 }),
    ).rejects.toThrow(message);
    await cloud.close();
    // The library's first resend would be due after one second and up to 100 ms more.
    expect(timers.mock.calls.filter(([, delay = 0]) => delay >= 1000 && delay <= 1100)).toEqual([]);
  });

  it('decodes a character that arrives in two chunks', async () => {
    const bytes = Buffer.from('["café ☕"]');
    const server = createServer((_, response) =>
      response.write(bytes.subarray(0, 9), () => setTimeout(() => response.end(bytes.subarray(9)), 10)),
    );
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const { body } = await sendRequest(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    expect(body.toString()).toBe('["café ☕"]');
  });

  it("heeds neither the library's own proxy variable nor a certificate directory that does not exist", async () => {
    const [cloud, proxy] = [await startCloudWithResponse({ body: [] }), await startCloudWithResponse({ body: [] })];
    vi.stubEnv('HEROKU_HTTP_PROXY_HOST', '127.0.0.1');
    vi.stubEnv('HEROKU_HTTP_PROXY_PORT', new URL(proxy.url).port);
    vi.stubEnv('SSL_CERT_DIR', '/nonexistent/certificates');
    await Promise.all([sendRequest(cloud.url), sendRequest(cloud.url), sendRequest(cloud.url)]);
    expect([cloud.requests.length, proxy.requests.length]).toEqual([3, 0]);
    expect(process.env.SSL_CERT_DIR).toBe('/nonexistent/certificates');
  });

  it('tunnels through HTTPS_PROXY, which never sees the token', async () => {
    const seen: string[] = [];
    const proxy = createServer().on('connect', ({ url, rawHeaders }, socket) => {
      seen.push(`${url} ${rawHeaders.includes('Authorization')}`);
      socket.end('HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n');
    });
    await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void proxy.close());
    useProxy(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
    expect([(await sendRequest(null)).status, seen]).toEqual([407, ['api.heroku.com:443 false']]);
  });

  it('reuses its connection, and tells the agent the protocol, without which a proxy agent reuses none', async () => {
    const transport = openHttpTransport(new URL((await startCloudWithResponse({ body: [] })).url));
    onTestFinished(() => transport.close());
    const { agent } = await transport.resolveRoute(buildHerokuRequest());
    const [added, opened] = [vi.spyOn(agent, 'addRequest'), vi.spyOn(agent, 'createConnection')];
    for (let turn = 0; turn < 3; turn++)
      await sendHerokuRequest(transport, buildHerokuRequest(), 'the-token', new AbortController().signal);
    expect(opened).toHaveBeenCalledTimes(1);
    expect(added).toHaveBeenLastCalledWith(expect.anything(), expect.objectContaining({ protocol: 'http:' }));
  });

  it('aborts immediately on Ctrl-C', async () => {
    const stop = new AbortController();
    const cloud = await startCloud([
      () => {
        stop.abort();
        return { fault: 'stall' };
      },
    ]);
    onTestFinished(() => cloud.close());
    await expect(sendRequest(cloud.url, buildHerokuRequest(), { stall: 600_000, signal: stop.signal })).rejects.toThrow(
      'interrupted',
    );
  });
});

describe("Heroku's errors", () => {
  const account = { apps: [{ name: 'shop', addons: [{ name: 'shop-db', plan: 'heroku-postgresql:standard-0' }] }] };

  it.each([
    [402, 'delinquent', 'denied', /paid up/],
    [403, 'forbidden', 'denied', /Ask its owner/],
    [403, 'suspended', 'denied', /suspended/],
    [403, 'two_factor', 'denied', /second factor/],
    [404, 'not_found', 'not_found', /^$/],
    [406, 'not_acceptable', 'rejected', /^$/],
    [416, 'requested_range_not_satisfiable', 'rejected', /^$/],
  ])('%i %s is a gap at once', async (status, id, reason, advice) => {
    const { captures, paths } = await captureAccount(account, {
      faults: [stubPathResponse(/webhooks$/, buildHerokuError(status, id))],
    });
    const failed = captures.filter((capture) => capture.status === 'failed');
    expect(failed).toMatchObject([{ call: 'app.webhooks', http_status: status, reason }]);
    expect(failed[0].advice ?? '').toMatch(advice);
    expect(paths.filter((path) => path.endsWith('webhooks'))).toHaveLength(1);
  });

  it('retries two 429s and then has the list; a 429 that never ends becomes a gap', async () => {
    let refusals = 2;
    const limited = { ...buildHerokuError(429, 'rate_limit'), headers: { 'RateLimit-Remaining': '0' } };
    const clock = createFakeClock();
    const rateLimitTwice = ({ path }) => (path === '/addons' && refusals-- > 0 ? limited : undefined);
    const recovered = await captureAccount(account, { faults: [rateLimitTwice], clock });
    expect([recovered.source.status, clock.waits]).toEqual(['complete', [1000, 2000]]);

    const { captures } = await captureAccount(account, { faults: [stubPathResponse(/^\/addons$/, limited)] });
    expect(captures.find(({ call }) => call === 'addons')).toMatchObject({ status: 'failed', reason: 'rate_limited' });
  });

  it('stops at a refused token after one request, and says how to get another', async () => {
    const { source, captures, paths } = await captureAccount(account, { heroku: { token: 'another' } });
    expect([source.status, paths]).toEqual(['interrupted', ['/account']]);
    expect(captures[0].advice).toMatch(/heroku login/);
  });

  it('continues when only the data API refuses the token', async () => {
    const { source, captures } = await captureAccount(account, {
      faults: [stubPathResponse(/^\/client/, buildHerokuError(401, 'unauthorized'))],
    });
    expect(source.status).toBe('partial');
    expect(captures.filter(({ status }) => status === 'failed')).toMatchObject([
      { call: 'postgres', reason: 'denied' },
    ]);
  });

  it.each([
    ['an empty body', ''],
    ['an error page', '<html>hunter2</html>'],
    ['an object', { id: 'unavailable' }],
  ])('does not take %s for an empty list, nor quote it', async (_, body) => {
    const { captures } = await captureAccount(account, { faults: [stubPathResponse(/formation$/, { body })] });
    expect(captures.find(({ call }) => call === 'app.formation')).toMatchObject({
      status: 'failed',
      reason: 'malformed',
    });
    expect(JSON.stringify(captures)).not.toContain('hunter2');
  });

  it('keeps the token out of an error message that repeats it', async () => {
    const faults = [
      stubPathResponse(/webhooks$/, buildHerokuError(403, 'forbidden', 'The key fake-heroku-token may not')),
    ];
    expect(JSON.stringify((await captureAccount(account, { faults })).captures)).not.toContain('fake-heroku-token');
  });
});

describe('the Accept header', () => {
  it("is the plain version 3, but for the calls that Heroku's own clients make with another", () => {
    const others = [...allowlist.calls.values()]
      .map(({ id, headers }) => [id, headers.Accept?.replace('application/vnd.heroku+json; version=', '')])
      .filter(([, variant]) => variant !== '3');
    expect(Object.fromEntries(others)).toEqual({
      addons: '3.sdk',
      'team.addons': '3.sdk',
      'app.addons': '3.sdk',
      spaces: '3.sdk',
      kafka: 'application/json',
      'kafka.topics': 'application/json',
    });
  });
});
