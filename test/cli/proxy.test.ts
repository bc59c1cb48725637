import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { generate } from 'selfsigned';
import { afterAll, beforeEach, expect, it, vi } from 'vitest';
import { loadAllowlist } from '../../src/allowlist/calls.ts';
import { resolveProxyUrl } from '../../src/collect/proxy.ts';
import { PROVIDERS } from '../../src/model/provider.ts';
import { dispatchMockRequest, startCloud } from '../cloud/server.ts';
import { createCompanyServices, PROJECTS } from '../demo/company.ts';
import { COMPANY_ENV, copyCompanyWorkspace } from '../demo/workspace.ts';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory, readTree } from '../support/directories.ts';

// A company's proxy: it asks for a password, and ends every tunnel at a loopback server that holds the company's own
// certificate for the vendors' hosts. The command is given no --endpoint, and reaches nothing but that proxy.
const PASSWORD = 'proxy-hunter2';
const hosts = new Set(
  PROVIDERS.flatMap((provider) =>
    [...loadAllowlist(provider).calls.values()].map(({ host }) => host.replace(/^.*\{\w+\}[^.]*/, '*')),
  ),
);
const altNames = [...hosts, 'localhost'].map((value) => ({ type: 2, value }));
const pems = await generate([{ name: 'commonName', value: 'Test proxy' }], {
  algorithm: 'sha256',
  extensions: [
    { name: 'basicConstraints', cA: true },
    { name: 'subjectAltName', altNames },
  ],
});
const NODE_EXTRA_CA_CERTS = join(createTempDirectory({ 'ca.pem': pems.cert }), 'ca.pem');

const services = createCompanyServices();
const cloud = await startCloud([
  (request) =>
    dispatchMockRequest(services, {
      ...request,
      host: String(request.headers['x-forwarded-host'] ?? request.headers.host),
    }),
]);

function connectTunnel(socket, port: number) {
  const onward = connect(port, '127.0.0.1').on('error', () => socket.destroy());
  socket
    .on('error', () => onward.destroy())
    .pipe(onward)
    .pipe(socket);
}

const listenOnLoopback = (server) =>
  new Promise<number>((resolve) => server.listen(0, '127.0.0.1', () => resolve(server.address().port)));
const tls = createTlsServer({ key: pems.private, cert: pems.cert }, (socket) =>
  connectTunnel(socket, Number(new URL(cloud.url).port)),
);
const tlsPort = await listenOnLoopback(tls);
const tunnels: string[] = [];
const proxy = createServer().on('connect', ({ url, headers }, socket) => {
  tunnels.push(url);
  if (headers['proxy-authorization'] === `Basic ${btoa('blocked:x')}`)
    return void socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  if (headers['proxy-authorization'] !== `Basic ${btoa(`audit:${PASSWORD}`)}`)
    return void socket.on('error', () => {}).end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  connectTunnel(socket, tlsPort);
});
const address = `127.0.0.1:${await listenOnLoopback(proxy)}`;
const HTTPS_PROXY = `http://audit:${PASSWORD}@${address}`;

beforeEach(() => [tunnels, cloud.requests].map((list) => list.splice(0)));
afterAll(() => Promise.all([proxy.close(), tls.close(), cloud.close()]));

function runCommand(args: string[], env: object) {
  const cwd = copyCompanyWorkspace(createTempDirectory());
  return runStocktake([...args, '--project', PROJECTS.join(',')], { cwd, env: { ...COMPANY_ENV, ...env } }).then(
    (result) => ({ ...result, cwd }),
  );
}

it('reaches all three providers through HTTPS_PROXY, and never shows its password', async () => {
  const { code, stdout, stderr, cwd } = await runCommand(['discover', '--consent', PROVIDERS.join(',')], {
    HTTPS_PROXY,
    NODE_EXTRA_CA_CERTS,
    DEBUG: '*',
    NODE_DEBUG: 'http,https,net,tls',
  });
  expect([code, stdout]).toEqual([0, expect.stringContaining('Drift: 3 changed, 5 unmanaged, 1 missing')]);
  expect(tunnels).toEqual(
    expect.arrayContaining([
      'cloudasset.googleapis.com:443',
      'cloudbilling.googleapis.com:443',
      'api.heroku.com:443',
      'api.openai.com:443',
    ]),
  );
  expect(tunnels.length).toBeLessThan(cloud.requests.length);
  expect(cloud.requests.filter(({ headers }) => headers['proxy-authorization'])).toEqual([]);
  expect(stdout + stderr + JSON.stringify(readTree(cwd))).not.toMatch(
    new RegExp(`fake-|-fake|${PASSWORD}|${btoa(`audit:${PASSWORD}`)}`),
  );
});

it.each(PROVIDERS)(
  'sends %s no credential when the certificate is not trusted, and names NODE_EXTRA_CA_CERTS',
  async (provider) => {
    const { code, stderr } = await runCommand(['capture', provider, '--consent', provider], { HTTPS_PROXY });
    expect([code, cloud.requests]).toEqual([1, []]);
    expect(stderr).toContain('NODE_EXTRA_CA_CERTS');
  },
);

it.each(PROVIDERS)('goes round the proxy to a %s gateway that NO_PROXY names', async (provider) => {
  const flags = ['capture', provider, '--consent', provider, '--endpoint', `https://localhost:${tlsPort}`];
  const { code } = await runCommand(flags, { HTTPS_PROXY, NO_PROXY: 'example.com,localhost', NODE_EXTRA_CA_CERTS });
  expect([code, tunnels]).toEqual([0, []]);
});

it.each(['HTTPS_PROXY', 'all_proxy'])('speaks http to a proxy that %s gives without a scheme', async (name) => {
  const env = { HTTPS_PROXY: undefined, [name]: `audit:${PASSWORD}@${address}`, NODE_EXTRA_CA_CERTS };
  const { code } = await runCommand(['capture', 'openai', '--consent', 'openai'], env);
  expect([code, tunnels]).toEqual([0, ['api.openai.com:443']]);
});

it('retains the scheme of HTTPS_PROXY, whatever ALL_PROXY has', () => {
  for (const name of ['https_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
  vi.stubEnv('HTTPS_PROXY', `https://${address}`);
  vi.stubEnv('ALL_PROXY', address);
  const chosen = resolveProxyUrl(new URL('https://api.heroku.com'));
  vi.unstubAllEnvs();
  expect(chosen).toBe(`https://${address}`);
});

it('says that it was the proxy that refused', async () => {
  const { code, stderr } = await runCommand(['capture', 'heroku', '--consent', 'heroku'], {
    HTTPS_PROXY: `http://${address}`,
  });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/HTTP 407.*proxy/)]);
});

it.each(PROVIDERS)("does not take the proxy's 403 for a refusal by %s", async (provider) => {
  const { code, stdout, stderr } = await runCommand(['capture', provider, '--consent', provider], {
    HTTPS_PROXY: `http://blocked:x@${address}`,
  });
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('the proxy refused it with HTTP 403')]);
  expect(stdout + stderr).not.toContain('The credential needs');
});
