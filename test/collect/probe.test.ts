import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { parseProbeUrl, probeUrl } from '../../src/collect/probe.ts';
import { EVIDENCE_REPORT_PATH, runEvidenceCommand } from '../evidence/support.ts';
import { createTempDirectory, readTree } from '../support/directories.ts';

const USERS = [
  { id: 1, token: 'canary', by_mail: { 'canary@example.com': { seen: true } } },
  { id: null, tags: ['canary'] },
];
const ROUTES = {
  '/users': (response) =>
    response
      .writeHead(200, { 'Content-Encoding': 'gzip', 'Set-Cookie': 'canary' })
      .end(gzipSync(JSON.stringify(USERS))),
  '/moved': (response) => response.writeHead(302, { Location: '/users' }).end(),
  '/private': (response) => response.writeHead(401).end('{"canary":1}'),
  '/page': (response) => response.end('<p>canary'),
  '/large': (response) => response.end(Buffer.alloc(11 * 1024 * 1024)),
  '/slow': (response) => response.write('['),
};
let requests = [];
const server = createServer((request, response) => {
  requests.push(request);
  ROUTES[request.url.split('?')[0]](response);
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
const base = `http://127.0.0.1:${server.address().port}`;

beforeEach(() => {
  requests = [];
});
afterAll(() => server.close().closeAllConnections());

it('makes one GET with no credential, and keeps the shape alone, at low trust', async () => {
  const directory = createTempDirectory();
  await runEvidenceCommand(directory, ['init']);
  const { json } = await runEvidenceCommand(directory, [
    'api',
    '--probe',
    `${base}/users?name=canary`,
    '--consent',
    '--json',
  ]);
  expect(requests.map(({ method, headers }) => [method, Object.keys(headers).sort()])).toEqual([
    ['GET', ['accept', 'accept-encoding', 'connection', 'host', 'user-agent']],
  ]);
  expect(json.shape.items.properties).toEqual({
    by_mail: { type: 'object', additionalProperties: { type: 'object', properties: { seen: { type: 'boolean' } } } },
    id: { type: ['null', 'number'] },
    tags: { type: 'array', items: { type: 'string' } },
    token: { type: 'string' },
  });
  expect(JSON.stringify([json, readTree(directory)])).not.toContain('canary');
  expect(readTree(directory)[EVIDENCE_REPORT_PATH]).toMatch(/before use\n\n- GET .*trust=low/);
  expect((await runEvidenceCommand(directory, ['check'])).code).toBe(1);
});

it('sends nothing without consent, on a dry run, or when the person says no', async () => {
  const shownTexts = [];
  const prompter = { show: (text) => shownTexts.push(text), confirm: async () => false };
  const runProbeCommand = async (flags, options = {}) =>
    (await runEvidenceCommand(createTempDirectory(), ['api', '--probe', `${base}/users`, ...flags], options)).code;
  expect([
    await runProbeCommand([]),
    await runProbeCommand(['--consent', 'gcp']),
    await runProbeCommand(['--consent', '--dry-run']),
    await runProbeCommand([], { prompter }),
  ]).toEqual([2, 2, 0, 2]);
  expect(shownTexts).toEqual([expect.stringContaining(`one GET of ${base}/users`)]);
  expect(requests).toEqual([]);
});

it.each([
  ['/moved', 'not followed'],
  ['/private', 'no credential'],
  ['/page', 'not JSON'],
])('takes no shape from %s', async (path, expectedProblem) => {
  expect(await probeUrl(base + path, { consent: true })).toMatchObject({
    shape: null,
    problem: expect.stringContaining(expectedProblem),
  });
  expect(requests).toHaveLength(1);
});

it('aborts on a response that is too large, or never ends', async () => {
  await expect(probeUrl(`${base}/large`, { consent: true })).rejects.toThrow('limit of 10 MB');
  await expect(probeUrl(`${base}/slow`, { consent: true, timeout: 50 })).rejects.toThrow('no complete response');
});

it.each([
  base.replace('//', '//u:canary@'),
  `${base}/users?api_key=canary`,
  `${base}/users/7/delete`,
  'file:///canary',
  'canary',
])('refuses %s without quoting it', (url) => {
  expect(() => parseProbeUrl(url)).toThrow(/^(?!.*canary)/);
});

it("checks a card's link only when that is asked for by name", async () => {
  const directory = createTempDirectory({
    'agents/knowledge/a.md': `---\ntype: anti-hallucination\ntrust: durable\nlinks:\n  authoritative: ${base}/private\n---\n`,
  });
  expect([(await runEvidenceCommand(directory, ['card', 'lint'])).code, requests.length]).toEqual([0, 0]);
  expect(
    (await runEvidenceCommand(directory, ['card', 'lint', '--check-url', `${base}/private`, '--consent', '--json']))
      .json.violations,
  ).toMatchObject([{ rule: 'C3' }]);
});
