import nock from 'nock';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { parseEndpoint } from '../../src/collect/endpoint.ts';
import { openHttpTransport } from '../../src/collect/http-transport.ts';
import { buildRequest, DisallowedRequestError, validateRequest } from '../../src/collect/request-validator.ts';
import { FAKE_PROVIDER_ALLOWLIST } from './fake-provider.ts';

const buildFakeRequest = (call, params?) => buildRequest(FAKE_PROVIDER_ALLOWLIST, call, params);
const buildThingsRequest = () => buildFakeRequest('things', { path: { scope: 'a' } });

describe('the request validator', () => {
  it('builds a request from an entry and its parameters', () => {
    expect(buildFakeRequest('object', { path: { region: 'eu', name: 'a/b c:access' } })).toMatchObject({
      method: 'GET',
      host: 'eu-api.example.com',
      path: '/o/a%2Fb%20c%3Aaccess',
      search: '?alt=media',
    });
    expect(buildFakeRequest('sum', { body: { table: 'costs' } }).body).toBe('{"query":"SELECT 1 FROM costs"}');
  });

  it.each([
    ['a call that is not listed', 'things.delete', {}],
    ['a query key that is not listed', 'things', { path: { scope: 'a' }, query: { $httpMethod: 'DELETE' } }],
    ['another value for a fixed query key', 'object', { path: { region: 'eu', name: 'x' }, query: { alt: 'json' } }],
    ['a parameter that is absent', 'things', {}],
    ['a segment that climbs', 'things', { path: { scope: '..' } }],
    ['a segment that adds another', 'things', { path: { scope: 'a/secrets' } }],
    ['an empty segment', 'things', { path: { scope: '' } }],
    ['another host', 'object', { path: { region: 'example.org/', name: 'x' } }],
    ['more SQL', 'sum', { body: { table: 'costs; DROP TABLE costs' } }],
    ['a second header', 'things', { path: { scope: 'a' }, range: 'id ..\r\nX: y' }],
  ])('refuses %s', (_, call, params) => expect(() => buildFakeRequest(call, params)).toThrow(DisallowedRequestError));

  it("accepts a vendor client's encoding of the same request", () => {
    expect(validateRequest(buildThingsRequest(), 'get', 'https://api.example.com:443/v1/a/things?page=2').search).toBe(
      '?page=2',
    );
  });

  it.each([
    ['DELETE', 'https://api.example.com/v1/a/things'],
    ['GET', 'https://example.org/v1/a/things'],
    ['GET', 'http://api.example.com/v1/a/things'],
    ['GET', 'https://api.example.com/v1/a/things:move'],
    ['GET', 'https://api.example.com/v1/a/things?view=secrets'],
  ])("refuses a vendor client's %s %s", (method, url) =>
    expect(() => validateRequest(buildThingsRequest(), method, url)).toThrow(DisallowedRequestError),
  );
});

describe('the HTTP transport', () => {
  // nock expects the vendor's host, and not a proxy that the machine configures.
  beforeAll(() => {
    for (const name of Object.keys(process.env).filter((name) => /_proxy$/i.test(name))) vi.stubEnv(name, undefined);
    return () => vi.unstubAllEnvs();
  });
  nock.disableNetConnect();
  afterAll(() => nock.restore());
  const { signal } = new AbortController();

  it("sends to the entry's own host over https, and hands a redirect back unfollowed", async () => {
    const vendor = nock('https://api.example.com', {
      reqheaders: { authorization: 'Bearer t' },
      badheaders: ['x-forwarded-host'],
    })
      .get('/v1/a/things')
      .reply(302, '', { location: 'https://example.org/' });
    expect(
      (await openHttpTransport(null).send(buildThingsRequest(), { authorization: 'Bearer t' }, signal)).status,
    ).toBe(302);
    expect(vendor.isDone()).toBe(true);
  });

  it('sends nothing that the validator did not build', async () => {
    await expect(
      openHttpTransport(null).send({ ...buildThingsRequest(), method: 'DELETE' }, {}, signal),
    ).rejects.toThrow(DisallowedRequestError);
  });
});

describe('--endpoint', () => {
  it.each(['https://gateway.example.com/prefix', 'http://127.0.0.1:8080/', 'http://localhost:1/', 'http://[::1]:1/'])(
    'accepts %s',
    (url) => expect(parseEndpoint(url).href).toBe(url),
  );

  it.each([
    'http://example.com',
    'http://127.0.0.1.example.com',
    'ftp://localhost',
    'https://u:p@example.com',
    'https://example.com?key=1',
    'nonsense',
  ])('refuses %s', (url) => expect(() => parseEndpoint(url)).toThrow(/--endpoint/));
});
