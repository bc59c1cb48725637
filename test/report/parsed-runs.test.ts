import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Demo, demo } from '../../src/api/demo.ts';
import { diffRuns } from '../../src/api/diff.ts';
import { parse } from '../../src/api/parse.ts';
import { systemClock } from '../../src/model/clock.ts';
import { REPORT_TABLE_NAMES } from '../../src/report/formats.ts';
import { buildMockAsset, createGcpService } from '../cloud/gcp.ts';
import { buildHerokuError, createHerokuService } from '../cloud/heroku.ts';
import { startCloud } from '../cloud/server.ts';
import { captureFromMockCloud, createFakeClock } from '../support/capture.ts';
import { createTempDirectory } from '../support/directories.ts';
import { parseCsvRows, renderAllFormats, renderTestReport } from './render.ts';

// Runs that the collectors and the parser made, where the other tests write artifacts by hand.

describe("the demo's run", () => {
  let sample: Demo;
  beforeAll(async () => {
    sample = await demo();
  });
  afterAll(() => rmSync(dirname(sample.workspace), { recursive: true }));

  it('keeps no name, id, address or path of its drift report when anonymized', async () => {
    const findings = sample.result.artifacts.drift!.resources;
    const originals = findings.flatMap((each) => [
      each.name,
      each.scope,
      each.id,
      each.address,
      each.import_id,
      each.state_file,
      each.declared_at?.file,
    ]);
    // A name that is one ordinary word, such as `web`, also occurs in the page's own text and styles.
    const distinctive = [
      'larkspur',
      sample.workspace,
      ...originals.filter((text) => text && /\W/.test(text) && !text.startsWith('roles/')),
    ];
    const anonymized = await renderAllFormats(sample.result.run, true);
    for (const [format, text] of Object.entries(anonymized)) {
      expect(
        distinctive.filter((original) => text.toLowerCase().includes(original.toLowerCase())),
        format,
      ).toEqual([]);
    }
    const names = new Set(findings.map(({ name }) => name));
    const retainedNames = parseCsvRows(anonymized.drift).flatMap(({ name }) => (names.has(name) ? name : []));
    expect(retainedNames.filter((name) => name !== 'default' && !/^roles\/\S+ allUsers$/.test(name))).toEqual([]);
  });

  it('joins each inventory row to its verdict, and links Heroku apps to what they use', async () => {
    const rows = parseCsvRows(await renderTestReport(sample.result.run, 'csv', { table: 'inventory' }));
    expect(rows.filter(({ type, verdict }) => verdict === '' && type !== 'heroku_config')).toEqual([]);
    expect(await renderTestReport(sample.result.run, 'mermaid')).toMatch(/routes to.*\n(?:.*\n)*.*runs/);
  });

  it('does not read its own reports back in as billing', async () => {
    const { result, workspace, now } = sample;
    const writeBillingFile = (name, content) => writeFileSync(join(workspace, `billing-${name}`), content);
    for (const table of REPORT_TABLE_NAMES)
      writeBillingFile(`${table}.csv`, await renderTestReport(result.run, 'csv', { table }));
    writeBillingFile('focus.csv', await renderTestReport(result.run, 'focus'));
    writeBillingFile('book.xlsx', await renderTestReport(result.run, 'xlsx'));
    const again = await parse({ directory: workspace, clock: systemClock(now) });
    expect(result.artifacts.spendProfile!.totals.length).toBeGreaterThan(0);
    expect(again.artifacts.spendProfile).toEqual(result.artifacts.spendProfile);
  });
});

describe('two captures of Google Cloud', () => {
  const directory = createTempDirectory({
    'main.tf': 'resource "google_pubsub_topic" "jobs" {\n  project = "shop"\n  name = "jobs"\n}\n',
  });
  const buildBucket = (name) => buildMockAsset('storage/Bucket', name);

  async function captureAndParse(shop, lab, options = {}) {
    const projects = [
      { id: 'shop', number: '1', assets: [buildMockAsset('pubsub/Topic', 'projects/shop/topics/jobs'), ...shop] },
      { id: 'lab', number: '2', ...lab },
    ];
    const cloud = await startCloud([createGcpService({ projects })]);
    const { run } = await captureFromMockCloud(cloud, 'gcp', { projects: ['shop', 'lab'] }).finally(cloud.close);
    return parse({ directory, run, clock: createFakeClock(), ...options });
  }

  it('finds the new bucket, resolves the deleted one, and leaves the denied project unverified', async () => {
    const first = await captureAndParse([buildBucket('old'), buildBucket('stays')], {
      assets: [buildBucket('experiments')],
    });
    const second = await captureAndParse(
      [buildBucket('stays'), buildBucket('fresh')],
      { denied: true },
      { failOn: ['drift'], baseline: first.run },
    );
    const { findings } = diffRuns(first.run, second.run);
    expect(findings).toMatchObject({
      new: [{ name: 'fresh' }],
      resolved: [{ name: 'old' }],
      unverified: [{ name: 'experiments' }],
      changed: [],
    });
    expect(second.ruling).toEqual({ code: 3, why: '1 new finding' });
  });
});

describe('two captures of a Heroku team', () => {
  const directory = createTempDirectory({
    'main.tf': 'resource "heroku_app" "a" {\n  name = "stays"\n  region = "us"\n}\n',
  });
  const stays = { name: 'stays', team: 'data', formation: { web: { quantity: 1 } } };
  const goes = { name: 'goes', team: 'data', formation: { worker: { quantity: 1 } } };
  const far = { name: 'far', team: 'other' };
  const team = { teams: ['data'] };
  const listNames = (changes) => changes.map(({ name }) => name).sort();

  async function captureAndParse(apps, scope, { denied = null, clock = createFakeClock() } = {}) {
    const service = createHerokuService({ teams: [{ name: 'data' }, { name: 'other' }], apps });
    const denyRequest = (request) => (request.path === denied ? buildHerokuError(403, 'forbidden') : undefined);
    const cloud = await startCloud([denyRequest, service]);
    const { run } = await captureFromMockCloud(cloud, 'heroku', { ...scope, clock }).finally(cloud.close);
    return (await parse({ directory, run, clock })).run;
  }

  it("resolves an app that the team's complete list lacks, and knows one that joins it to be new", async () => {
    const [first, second] = [await captureAndParse([stays, goes], team), await captureAndParse([stays], team)];
    const { findings, resources } = diffRuns(first, second);
    expect(listNames(findings.resolved)).toEqual(['goes', 'worker']);
    expect([findings.unverified, resources.unverified]).toEqual([[], []]);
    expect(diffRuns(second, first).findings.new.map(({ note }) => note)).toEqual([null, null]);
  });

  it("leaves unverified another team's app, and any app when the team's list is denied", async () => {
    const first = await captureAndParse([stays, goes, far], {});
    const narrowed = diffRuns(first, await captureAndParse([stays], team)).findings;
    expect([listNames(narrowed.resolved), listNames(narrowed.unverified)]).toEqual([['goes', 'worker'], ['far']]);
    const denied = diffRuns(first, await captureAndParse([stays], team, { denied: '/teams/data/apps' })).findings;
    expect([listNames(denied.resolved), listNames(denied.unverified)]).toEqual([[], ['far', 'goes', 'worker']]);
  });

  it('does not take a setting that only one call gives for a change', async () => {
    const { resources } = diffRuns(
      await captureAndParse([stays], team),
      await captureAndParse([stays], { apps: ['stays'] }),
    );
    expect(resources.changed).toEqual([]);
  });

  it('compares the run rate across the turn of a month', async () => {
    const later = { clock: systemClock(new Date('2026-04-02T00:00:00Z')) };
    const first = await captureAndParse([stays], team);
    expect(diffRuns(first, await captureAndParse([stays], team, later)).spend).toEqual({
      new: [],
      changed: [],
      unverified: [],
    });
    expect(diffRuns(first, await captureAndParse([stays, goes], team, later)).spend).toMatchObject({
      new: [],
      changed: [{ before: '25.00', after: '50.00', lines: [{ scope: 'goes' }] }],
    });
  });

  it('does not count the team as an app, and gives it one alias', async () => {
    const run = await captureAndParse([stays, goes], team);
    expect(await renderTestReport(run, 'markdown')).toContain('Heroku (team data; goes, stays)');
    expect(await renderTestReport(run, 'markdown', { anonymize: true })).toContain(
      'Heroku (team team-x1; app-x1, app-x2)',
    );
    expect(await renderTestReport(run, 'csv', { table: 'inventory', anonymize: true })).toContain(
      '""organization"":""team-x1""',
    );
  });
});
