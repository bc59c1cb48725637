import { describe, expect, it, onTestFinished } from 'vitest';
import { buildHerokuError, createHerokuService, type HerokuAccountSpec } from '../../../cloud/heroku.ts';
import { type MockService, startCloud } from '../../../cloud/server.ts';
import { captureFromMockCloud } from '../../../support/capture.ts';
import { auditHerokuAccount, captureAccount, parseHerokuWorkspace, stubPathResponse } from '../drift/audit.ts';
import { buildAppStateEntry, buildChangedCompanyAccount, buildCompanyStateEntries } from '../drift/company.ts';

/** Has every verdict, and each case in which one call's answer decides what another's means. */
function buildDriftedAccount(): HerokuAccountSpec {
  const account = buildChangedCompanyAccount();
  account.apps!.push(
    { name: 'front-pr-7', team: 'acme', formation: { web: {} }, pipeline: { name: 'front', stage: 'review' } },
    {
      name: 'stray',
      team: 'acme',
      unjoined: true,
      acm: true,
      addons: [{ name: 'stray-db', plan: 'heroku-redis:mini' }],
      certificates: [{ name: 'auto', issuer: "/O=Let's Encrypt" }],
    },
  );
  return account;
}

const state = [
  ...buildCompanyStateEntries(),
  buildAppStateEntry('gone'),
  buildAppStateEntry('team-gone', { organization: [{ name: 'acme' }] }),
];
const getVerdicts = ({ findings }) =>
  new Map<string, string>(findings.map(({ address, id, verdict }) => [address ?? id, verdict]));
const getPathShape = (path: string) => path.replace(/^\/(apps|spaces)\/[^/]+/, '/$1/*');

describe.each([
  ['the whole account', {}],
  ['a team', { teams: ['acme'] }],
  ['two apps', { apps: ['shop', 'front-pr-7'] }],
])('a capture of %s', { timeout: 120_000 }, (_, scope) => {
  async function captureBaseline() {
    const { run, paths, captures } = await captureAccount(buildDriftedAccount(), scope);
    const result = await parseHerokuWorkspace({ state }, run);
    return { paths, captures, artifacts: result.artifacts, clean: getVerdicts(result) };
  }
  let once: ReturnType<typeof captureBaseline> | undefined;
  const getBaselineCapture = () => (once ??= captureBaseline());

  it('gives each resource the clean verdict or unverified, whichever call fails', async () => {
    const { paths, clean } = await getBaselineCapture();
    // The calls for what is on an app or a space are the same in every scope, and are failed in the first.
    const isCommonPath = (shape: string) => Object.keys(scope).length > 0 && /\*\/(?!addon|pipeline)/.test(shape);
    for (const shape of new Set(paths.map(getPathShape).filter((each) => !isCommonPath(each)))) {
      const failing: MockService = ({ path }) =>
        getPathShape(path) === shape ? buildHerokuError(403, 'forbidden') : undefined;
      const faulty = getVerdicts(
        await auditHerokuAccount(buildDriftedAccount(), { ...scope, state, faults: [failing] }),
      );
      const wrong = [...faulty].filter(([key, verdict]) => verdict !== 'unverified' && verdict !== clean.get(key));
      expect.soft(wrong, shape).toEqual([]);
    }
  });

  it.each([3, 12, 30])('resumes after Ctrl-C at request %i to the result of an uninterrupted one', async (last) => {
    const stop = new AbortController();
    const interrupting: MockService = () => void (cloud.requests.length === last && stop.abort());
    const cloud = await startCloud([
      interrupting,
      createHerokuService(buildDriftedAccount()),
      stubPathResponse(/./, { body: [] }),
    ]);
    onTestFinished(() => cloud.close());

    const { run, source, captures } = await captureFromMockCloud(cloud, 'heroku', { ...scope, signal: stop.signal });
    expect(source.status).toBe('interrupted');
    const halfway = getVerdicts(await parseHerokuWorkspace({ state }, run));
    const resumed = await captureFromMockCloud(cloud, 'heroku', { ...scope, run });
    const baseline = await getBaselineCapture();
    expect(resumed.captures.map(({ key, status }) => `${key} ${status}`).sort()).toEqual(
      baseline.captures.map(({ key, status }) => `${key} ${status}`).sort(),
    );

    expect((await parseHerokuWorkspace({ state }, run)).artifacts).toEqual(baseline.artifacts);
    expect(
      [...halfway].filter(([key, verdict]) => verdict !== 'unverified' && verdict !== baseline.clean.get(key)),
    ).toEqual([]);
    const done = captures
      .filter(({ status, call }) => status === 'ok' && call.startsWith('app.'))
      .map(({ request }) => request?.path);
    for (const path of done) expect(cloud.requests.filter((request) => request.path === path)).toHaveLength(1);
  });
});
