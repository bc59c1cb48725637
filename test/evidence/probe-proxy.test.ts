import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory } from '../support/directories.ts';

// The proxy ends every tunnel at the loopback server, so the name is never looked up.
const HOST = 'api.example.test';
const PASSWORD = 'proxy-hunter2';
const pems = await generate([{ name: 'commonName', value: 'Test API' }], {
  algorithm: 'sha256',
  extensions: [
    { name: 'basicConstraints', cA: true },
    { name: 'subjectAltName', altNames: [HOST, 'localhost'].map((value) => ({ type: 2, value })) },
  ],
});
const NODE_EXTRA_CA_CERTS = join(createTempDirectory({ 'ca.pem': pems.cert }), 'ca.pem');
const listenOnLoopback = (server) =>
  new Promise<number>((resolve) => server.listen(0, '127.0.0.1', () => resolve(server.address().port)));

const requests = [];
const tunnels: string[] = [];
const api = createSecureServer({ key: pems.private, cert: pems.cert }, (request, response) => {
  requests.push(request.headers);
  response.end('{"id":1}');
});
const port = await listenOnLoopback(api);
const proxy = createServer().on('connect', ({ url, headers }, socket) => {
  tunnels.push(url);
  socket.on('error', () => {});
  if (headers['proxy-authorization'] !== `Basic ${btoa(`audit:${PASSWORD}`)}`)
    return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  socket.pipe(connect(port, '127.0.0.1').on('error', () => socket.destroy())).pipe(socket);
});
const address = `127.0.0.1:${await listenOnLoopback(proxy)}`;
const HTTPS_PROXY = `http://audit:${PASSWORD}@${address}`;

beforeEach(() => [tunnels, requests].map((list) => list.splice(0)));
afterAll(() => Promise.all([proxy.close(), api.close()]));

const runProbe = (host: string, env: object) =>
  runStocktake(['evidence', 'api', '--probe', `https://${host}/users`, '--consent', '--json'], {
    cwd: createTempDirectory(),
    env,
  });

it.each([
  ['through HTTPS_PROXY', HOST, [`${HOST}:443`]],
  ['straight to loopback', `localhost:${port}`, []],
])("probes over https %s, and does not send the proxy's password to the API", async (_, host, expected) => {
  const { stdout, stderr } = await runProbe(host, { HTTPS_PROXY, NODE_EXTRA_CA_CERTS });
  expect([stderr, tunnels]).toEqual(['', expected]);
  expect(JSON.parse(stdout).shape).toEqual({ type: 'object', properties: { id: { type: 'number' } } });
  expect(requests.map((headers) => headers['proxy-authorization'])).toEqual([undefined]);
});

it('sends nothing to a server whose certificate is not trusted', async () => {
  const { code, stderr } = await runProbe(HOST, { HTTPS_PROXY });
  expect([code, requests, stderr]).toEqual([1, [], expect.stringContaining('NODE_EXTRA_CA_CERTS')]);
  expect(stderr).not.toContain(PASSWORD);
});

it("does not treat the proxy's error as the API's response", async () => {
  const { code, stdout, stderr } = await runProbe(HOST, { HTTPS_PROXY: `http://${address}` });
  expect([code, stdout, stderr]).toEqual([1, '', expect.stringMatching(/proxy.*407|407.*proxy/)]);
});
