import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { loadAllowlist } from '../../../../src/allowlist/calls.ts';
import { prepareCapture } from '../../../../src/api/prepare-capture.ts';
import type { Prompter } from '../../../../src/collect/collector.ts';
import { buildHerokuError, createHerokuService, type HerokuAccountSpec } from '../../../cloud/heroku.ts';
import { startCloud } from '../../../cloud/server.ts';
import { captureFromMockCloud } from '../../../support/capture.ts';
import { readTree } from '../../../support/directories.ts';
import { auditHerokuAccount, captureAccount, parseHerokuWorkspace, stubPathResponse } from '../drift/audit.ts';
import { buildAppStateEntry, buildCompanyAccount, buildCompanyStateEntries } from '../drift/company.ts';

const buildAccountWithApps = (count: number): HerokuAccountSpec => ({
  apps: Array.from({ length: count }, (_, index) => ({ name: `app-${index}` })),
});
const readRunText = (run: string) => JSON.stringify(readTree(run));

function createPrompter(...answers: (string | string[])[]) {
  const getNextAnswer = async () => answers.shift();
  return { choose: vi.fn(getNextAnswer), chooseMany: vi.fn(getNextAnswer) } as unknown as Prompter & {
    choose: ReturnType<typeof vi.fn>;
  };
}

describe('the whole account', () => {
  it('uses the account-wide lists, and asks each app only what its generation can have', async () => {
    const { paths } = await captureAccount(buildCompanyAccount());
    const getRequestedAppPaths = (app: string) =>
      paths.flatMap((path) => path.match(`^/apps/${app}/?(.*)`)?.[1] ?? []).sort();
    const common = ['collaborators', 'config-vars', 'domains', 'features', 'formation', 'sni-endpoints', 'webhooks'];
    expect(getRequestedAppPaths('shop')).toEqual([...common, 'buildpack-installations', 'log-drains'].sort());
    expect(getRequestedAppPaths('api')).toEqual([...common, 'telemetry-drains'].sort());
    expect(paths.filter((path) => path.startsWith('/spaces/next/')).join()).not.toMatch(/vpn|peering|ruleset/);
  });

  it("finds the team apps that it has not joined, and an enterprise account's other teams", async () => {
    const addons = [{ name: 'ledger-db', plan: 'heroku-postgresql:standard-0' }];
    const { inventory, resource } = await auditHerokuAccount({
      teams: [{ name: 'finance', enterprise: 'group', role: null }],
      apps: [
        {
          name: 'ledger',
          team: 'finance',
          unjoined: true,
          acm: true,
          addons,
          pipeline: { name: 'books', stage: 'production' },
        },
      ],
    });
    expect(inventory.metadata.confidence).toBe('full');
    expect(resource('app:ledger').config).toMatchObject({ organization: 'finance', acm_enabled: true });
    expect(resource('addon:ledger:heroku-postgresql:standard-0').config.pg_version).toBe('16.4');
    expect(resource('pipeline:books').config.stages).toEqual([{ stage: 'production', app: 'ledger' }]);
  });

  it('asks nothing of a team in which it only collaborates, and calls none of its apps missing', async () => {
    const account = {
      teams: [{ name: 'client', role: 'collaborator' as const }],
      apps: [{ name: 'site', team: 'client' }],
    };
    const { run, paths } = await captureAccount(account);
    expect(paths.filter((path) => /^\/teams\/client\/(?:apps|members)/.test(path))).toEqual([]);
    const { finding } = await parseHerokuWorkspace(
      { state: [buildAppStateEntry('hidden', { organization: [{ name: 'client' }] })] },
      run,
    );
    expect(finding('heroku_app.hidden')).toMatchObject({ verdict: 'unverified', reason: 'denied' });
  });

  it('follows ranges, sorting team members by email', async () => {
    const members = Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}@example.com`, 'member']));
    const { captures } = await captureAccount(
      { ...buildAccountWithApps(5), teams: [{ name: 'acme', members }] },
      { heroku: { largestPage: 2 } },
    );
    const findCapture = (call: string) => captures.find((capture) => capture.call === call);
    expect(findCapture('apps')).toMatchObject({ status: 'ok', pages: 3, items: 5 });
    expect(findCapture('team.members')).toMatchObject({ status: 'ok', pages: 2, items: 3 });
    expect(findCapture('app.features')).toMatchObject({ status: 'ok', pages: 2, items: 3 });
  });

  it.each([
    ['206 without Next-Range', {}],
    ['a Next-Range that repeats', { 'Next-Range': 'id ]a..' }],
  ])('records %s as partial, and calls no app missing', async (_, headers) => {
    const { run, captures } = await captureAccount(
      {},
      { faults: [stubPathResponse(/^\/apps$/, { status: 206, headers, body: [] })] },
    );
    expect(captures.find(({ call }) => call === 'apps')).toMatchObject({ status: 'partial', reason: 'cut_short' });
    const { finding } = await parseHerokuWorkspace({ state: [buildAppStateEntry('shop')] }, run);
    expect(finding('heroku_app.shop')).toMatchObject({ verdict: 'unverified', reason: 'cut_short' });
  });
});

describe('a token with fewer scopes', () => {
  it('captures all but the config vars without read-protected, and spends one request on finding that out', async () => {
    const { run, paths } = await captureAccount(buildCompanyAccount(), { heroku: { scopes: ['identity', 'read'] } });
    expect(paths.filter((path) => path.endsWith('config-vars'))).toHaveLength(1);
    const { judged, gaps, inventory } = await parseHerokuWorkspace({ state: buildCompanyStateEntries() }, run);
    expect(judged('changed', 'missing', 'unmanaged')).toEqual([]);
    expect(judged('unverified')).toEqual([
      'heroku_app.shop',
      'heroku_app_config_association.mail',
      'heroku_pipeline_config_var.review',
    ]);
    expect(gaps.map(({ advice }) => advice)).toEqual(gaps.map(() => expect.stringContaining('read-protected')));
    expect(inventory.live_metadata).toMatchObject({ apps_captured: 3, apps_failed: 0 });
  });

  it('captures the apps without identity', async () => {
    const { source, run } = await captureAccount(buildCompanyAccount(), { heroku: { scopes: ['read-protected'] } });
    expect(source.account).toBeNull();
    expect((await parseHerokuWorkspace({ state: buildCompanyStateEntries() }, run)).judged('unverified')).toEqual([
      'heroku_account_feature.routing',
    ]);
  });
});

describe('--app', () => {
  it('stores nothing about other apps, not even the owner of an add-on that is shared with it', async () => {
    const account = {
      apps: [
        { name: 'blog' },
        {
          name: 'warehouse',
          addons: [
            { name: 'pg-1', plan: 'heroku-postgresql:standard-0', attachments: [{ app: 'blog', name: 'STOCK' }] },
          ],
        },
      ],
    };
    const { run, source, paths } = await captureAccount(account, { apps: ['Blog'] });
    expect(source.scope).toEqual(['blog']);
    expect(readRunText(run)).not.toContain('warehouse');
    expect(paths).not.toContain('/apps');
  });

  it('compares the app with its pipeline, and leaves all else out of scope', async () => {
    const { findings, judged, inventory } = await auditHerokuAccount(buildCompanyAccount(), {
      apps: ['shop'],
      state: buildCompanyStateEntries(),
    });
    expect(judged('changed', 'missing', 'unmanaged', 'unverified')).toEqual([]);
    expect(judged('in_sync')).toEqual(
      expect.arrayContaining(['heroku_addon.db', 'heroku_pipeline.storefront', 'heroku_pipeline_coupling.shop']),
    );
    expect(findings.filter(({ scope }) => scope === 'blog').map(({ verdict }) => verdict)).toEqual(
      Array(3).fill('out_of_scope'),
    );
    expect(judged('out_of_scope')).toEqual(expect.arrayContaining(['heroku_space.core', 'heroku_team_member.ops']));
    expect(inventory.resources.filter((resource) => resource.not_found_live)).toEqual([]);
  });

  it('calls an app missing once a complete list confirms its 404, and unverified after a 403', async () => {
    const account = { apps: [{ name: 'shop' }, { name: 'vault', forbidden: true }] };
    const state = ['gone', 'vault'].map((name) => buildAppStateEntry(name));
    const { finding, inventory } = await auditHerokuAccount(account, { apps: ['shop', 'gone', 'vault'], state });
    expect([finding('heroku_app.gone').verdict, finding('heroku_app.vault').verdict]).toEqual([
      'missing',
      'unverified',
    ]);
    expect(inventory.apps.find((app) => app.app_name === 'vault')).toMatchObject({
      discovery_status: 'discovery_failed',
    });

    const faults = [stubPathResponse(/^\/apps$/, buildHerokuError(503, 'unavailable'))];
    expect(
      (await auditHerokuAccount(account, { apps: ['shop', 'gone'], state, faults })).finding('heroku_app.gone').verdict,
    ).toBe('unverified');
  });

  it('refreshes some apps of an earlier capture and keeps all else', async () => {
    const { run } = await captureAccount(buildCompanyAccount());
    const later = buildCompanyAccount();
    later.apps[2].space = 'core';
    Object.assign(later.apps[0], { formation: { web: { quantity: 5 } }, addons: [] });
    await captureAccount(later, { run, apps: ['shop', 'api'] });
    const { judged } = await parseHerokuWorkspace({ state: buildCompanyStateEntries() }, run);
    expect([judged('changed'), judged('missing')]).toEqual([
      ['heroku_app.api', 'heroku_formation.web'],
      ['heroku_addon.db'],
    ]);
    expect(judged('unmanaged', 'unverified', 'out_of_scope')).toEqual([]);
  });

  it('refuses what is not a name before anything is sent', async () => {
    await expect(prepareCapture('heroku', { env: {}, apps: ['shop,blog'] })).rejects.toThrow(/--app takes one name/);
  });
});

describe('--team', () => {
  it("compares the team's apps, spaces, pipelines and members, and stores nothing about other apps", async () => {
    const { run } = await captureAccount(buildCompanyAccount(), { teams: ['acme'] });
    expect(readRunText(run)).not.toContain('blog');
    const gone = buildAppStateEntry('gone', { organization: [{ name: 'acme' }] });
    const { judged } = await parseHerokuWorkspace({ state: [...buildCompanyStateEntries(), gone] }, run);
    expect(judged('changed', 'unmanaged', 'unverified')).toEqual([]);
    expect(judged('missing')).toEqual(['heroku_app.gone']);
    expect(judged('out_of_scope')).toEqual([
      'heroku_account_feature.routing',
      'heroku_addon_attachment.db',
      'heroku_app.blog',
      'heroku_collaborator.editor',
    ]);
  });

  it("does not take a named app's part of a list for the team's", async () => {
    const faults = [stubPathResponse(/acme\/pipeline-couplings$/, buildHerokuError(403, 'forbidden'))];
    const { finding } = await auditHerokuAccount(buildCompanyAccount(), {
      teams: ['acme'],
      apps: ['blog'],
      state: buildCompanyStateEntries(),
      faults,
    });
    expect(finding('heroku_pipeline_coupling.shop').verdict).toBe('unverified');
  });

  it('says where to check a name that Heroku does not know', async () => {
    const { captures } = await captureAccount(buildCompanyAccount(), { teams: ['acne'] });
    expect(captures.find(({ call }) => call === 'team')?.advice).toContain('heroku teams');
  });
});

describe('the question', () => {
  it('is not asked of 25 apps', async () => {
    const prompter = createPrompter();
    await captureAccount(buildAccountWithApps(25), { prompter });
    expect(prompter.choose).not.toHaveBeenCalled();
  });

  it('is asked of 26 with the cost of all, and again when nothing is picked', async () => {
    const prompter = createPrompter('some', [], 'some', ['app-3']);
    const { run, source, paths } = await captureAccount(buildAccountWithApps(26), { prompter });
    expect(prompter.choose.mock.calls[0][1][0].label).toContain('234 requests');
    expect(source.scope).toEqual(['app-3']);
    expect(paths.filter((path) => path.endsWith('/formation'))).toEqual(['/apps/app-3/formation']);
    const { inventory, finding } = await parseHerokuWorkspace({ state: [buildAppStateEntry('app-4')] }, run);
    expect([inventory.live_metadata?.apps_captured, finding('heroku_app.app-4').verdict]).toEqual([1, 'out_of_scope']);
  });

  it('is not asked again on resuming', async () => {
    const cloud = await startCloud([createHerokuService(buildAccountWithApps(26))]);
    onTestFinished(() => cloud.close());
    const { run } = await captureFromMockCloud(cloud, 'heroku', { prompter: createPrompter('some', ['app-3']) });
    const prompter = createPrompter();
    const { source } = await captureFromMockCloud(cloud, 'heroku', { run, prompter, resume: true });
    expect([source.scope, prompter.choose.mock.calls]).toEqual([['app-3'], []]);
  });

  it('captures every app when that is the answer', async () => {
    const { source, paths } = await captureAccount(buildAccountWithApps(26), { prompter: createPrompter('all') });
    expect([source.scope, paths.filter((path) => path.endsWith('/formation')).length]).toEqual([['*'], 26]);
  });
});

describe('the plan', () => {
  it('gives the calls per app, and leaves no inventory call of the allowlist unused', async () => {
    const plans = await Promise.all(
      [{}, { apps: ['shop'] }, { teams: ['acme'] }].map(
        async (scope) => (await prepareCapture('heroku', { env: {}, ...scope })).plan,
      ),
    );
    expect(plans.map(({ notes }) => notes[0].split(',')[0])).toEqual([
      '9 calls per app (8 on Fir)',
      '12 calls per app (11 on Fir)',
      '9 calls per app (8 on Fir)',
    ]);
    const planned = new Set(plans.flatMap(({ calls }) => calls.map(({ id }) => id)));
    const calls = [...loadAllowlist('heroku').calls.values()];
    expect(calls.filter(({ id, topic }) => topic === 'inventory' && !planned.has(id))).toEqual([]);
    expect(
      calls.filter(
        ({ method, path }) => method !== 'GET' || /oauth|builds|slugs|credentials|releases|\/config$/.test(path),
      ),
    ).toEqual([]);
  });
});
