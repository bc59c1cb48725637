import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from '../../src/api/parse.ts';
import { spend } from '../../src/api/spend.ts';
import { createGcpService } from '../cloud/gcp.ts';
import { buildMockAsset } from '../cloud/gcp-resources.ts';
import { createHerokuService } from '../cloud/heroku.ts';
import { createHerokuBillingService } from '../cloud/heroku-billing.ts';
import { type MockService, startCloud } from '../cloud/server.ts';
import { buildExportRow, COST_TABLE, COST_TABLE_NAME, EXPORT, INVOICE_CSV, joinSampleLines } from '../spend/samples.ts';
import { captureFromMockCloud, createFakeClock } from '../support/capture.ts';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory, readJsonAtPath, readTree, writeFiles } from '../support/directories.ts';

const clock = createFakeClock();
const env = { SOURCE_DATE_EPOCH: String(clock.now().getTime() / 1000) };

async function captureRun(provider, services: MockService[], settings = {}) {
  const cloud = await startCloud(services);
  try {
    return (await captureFromMockCloud(cloud, provider, settings)).run;
  } finally {
    await cloud.close();
  }
}

describe('stocktake spend', () => {
  it('totals each provider, shows which source counts, and keeps text inert', async () => {
    const cwd = createTempDirectory({
      [COST_TABLE_NAME]: COST_TABLE.replace('Vertex AI', 'Vertex\x1b[2J AI'),
      'billing.csv': EXPORT,
      'invoice.csv': INVOICE_CSV,
    });
    const { code, stdout, stderr } = await runStocktake(['spend'], { cwd, env });
    expect([code, stderr]).toEqual([0, '']);
    expect(stdout).toMatch(
      /Google Cloud: USD invoiced, by invoice month\n.*\n {2}2026-01 +1,334\.51 +-15\.25 +124\.85 +1,444\.11\n/,
    );
    expect(stdout).toMatch(/1,444\.11 USD, equal to its stated total/);
    expect(stdout).toMatch(/2026-01 is not counted: .*an invoice beats an export; the two agree/);
    expect(stdout).toMatch(/Heroku: USD invoiced[\s\S]*tax-api +9\.00/);
    expect(stdout).not.toContain('\x1b');
  });

  it('names the flag for an ambiguous file, leaves no run behind, and obeys the flag', async () => {
    const cwd = createTempDirectory({
      'x.csv': joinSampleLines('Service description,Month,Cost (€)', 'Cloud Run,2026-01,"1,234"'),
    });
    const refused = await runStocktake(['spend', '--billing', 'x.csv'], { cwd, env });
    expect([refused.code, readdirSync(join(cwd, '.migration'))]).toEqual([1, ['.gitignore']]);
    expect(refused.stderr).toMatch(/x\.csv:2: .*--decimal-mark/);
    const { stdout } = await runStocktake(['spend', '--billing', 'x.csv', '--decimal-mark', 'point', '--json'], {
      cwd,
      env,
    });
    expect(JSON.parse(stdout).totals).toMatchObject([{ net: '1234.00', currency: 'EUR' }]);
  });

  it('loads no CSV or XLSX reader when there is no billing file', async () => {
    const cwd = createTempDirectory({
      'hooks.mjs': `export function resolve(name, context, next) {
        if (/csv-parse|read-excel-file/.test(name)) throw new Error('loaded ' + name);
        return next(name, context);
      }`,
      'register.mjs': `import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);`,
    });
    const { code, stderr } = await runStocktake(['spend'], { cwd, env: { NODE_OPTIONS: '--import ./register.mjs' } });
    expect([code, stderr]).toEqual([1, expect.stringContaining('No billing data was found')]);
  });
});

describe('a first try at spend', () => {
  it('gets a hint about --billing when the directory argument is a file', async () => {
    const file = join(createTempDirectory({ 'jan.csv': EXPORT }), 'jan.csv');
    await expect(spend({ directory: file })).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining(`--billing ${file}`),
    });
  });

  it('hears of the tables that the search passed over', async () => {
    const directory = createTempDirectory({ 'jan.csv': EXPORT, '~$jan.xlsx': '', 'package.json': {} });
    await expect(spend({ directory, clock })).rejects.toThrow(/read only with --billing: jan\.csv$/);
  });

  it('gets a notice that the run stores --billing, until a fresh run searches the directory', async () => {
    const directory = createTempDirectory({ 'jan.csv': EXPORT, 'invoice.csv': INVOICE_CSV });
    const readSources = async (options) => {
      const { files, diagnostics } = await spend({ directory, clock, ...options });
      return [files.map(({ path }) => path), diagnostics.map(({ message }) => message)];
    };
    expect(await readSources({ billing: ['jan.csv'] })).toEqual([['jan.csv'], []]);
    expect(await readSources({})).toEqual([['jan.csv'], [expect.stringContaining('--fresh')]]);
    expect(await readSources({ fresh: true })).toEqual([
      ['invoice.csv'],
      [expect.stringContaining('--billing: jan.csv')],
    ]);
  });

  it('need not repeat how its files are read, until it names files again', async () => {
    const table = joinSampleLines('Service description,Month,Cost ($)', 'Cloud Run,2026-01,"1,234"');
    const options = { directory: createTempDirectory({ 'a.csv': table, 'b.csv': table }), clock };
    const listTotals = async (result) =>
      (await result).artifacts.spendProfile.totals.map((t) => `${t.net} ${t.currency}`);
    await spend({ ...options, billing: ['a.csv'], billingOptions: { currency: 'AUD', decimalMark: 'point' } });
    expect(await listTotals(parse(options))).toEqual(['1234.00 AUD']);
    expect(await listTotals(spend({ ...options, billingOptions: { currency: 'CAD' } }))).toEqual(['1234.00 CAD']);
    expect(await listTotals(spend(options))).toEqual(['1234.00 CAD']);
    await expect(spend({ ...options, billing: ['b.csv'] })).rejects.toThrow('--decimal-mark');
  });

  it('can be opened again after a program gave null or a bad value in billingOptions', async () => {
    const options = { directory: createTempDirectory({ 'invoice.csv': INVOICE_CSV }), clock };
    const { run } = await spend({ ...options, billingOptions: { currency: null, decimalMark: null } });
    await expect(spend({ ...options, billingOptions: { decimalMark: ',' } })).rejects.toThrow(/bad decimal mark/);
    expect((await spend(options)).run).toBe(run);
  });

  it('is not told to give the --currency that it gave', async () => {
    const directory = createTempDirectory({
      'cost.csv': joinSampleLines('Service description,Month,Cost ($)', 'Cloud Run,2026-01,5.00'),
    });
    const { diagnostics } = await spend({ directory, clock, billingOptions: { currency: 'EUR' } });
    expect(diagnostics.map(({ message }) => message)).toEqual([
      'It gives its currency only as $, which several share. --currency EUR does not fit that, and is not applied.',
    ]);
  });
});

describe('spend in a run', () => {
  it('names the command that repairs a damaged drift report, and works after it', async () => {
    const options = { directory: createTempDirectory(), run: await captureGcpRun(), clock };
    writeFiles(options.run, { 'drift-report.json': '{}' });
    await expect(spend(options)).rejects.toThrow(`stocktake parse --run ${options.run}`);
    await parse(options);
    expect((await spend(options)).artifacts.drift!.resources).toContainEqual(
      expect.objectContaining({ name: 'stray' }),
    );
  });

  it('knows a capture by the Heroku CLI from its commands alone', async () => {
    const captures = [{ command: 'heroku apps --all --json', file: 'apps.json', status: 'ok' }];
    const run = createTempDirectory({ 'live-capture/manifest.json': { captures }, 'live-capture/apps.json': [] });
    const { artifacts } = await spend({ directory: createTempDirectory(), run, clock });
    expect(artifacts.spendProfile.unknown.map(({ provider }) => provider)).toEqual(['heroku']);
  });

  const bucket = buildMockAsset('storage/Bucket', 'stray', { name: 'stray', location: 'US' });
  const captureGcpRun = () =>
    captureRun('gcp', [createGcpService({ projects: [{ id: 'shop', number: '1', assets: [bucket] }] })], {
      projects: ['shop'],
    });

  it('says that Google Cloud spend is unknown, not zero, and how to get the export', async () => {
    const { artifacts } = await spend({ directory: createTempDirectory(), run: await captureGcpRun(), clock });
    expect([artifacts.spendProfile.totals, artifacts.billingProfile]).toEqual([[], undefined]);
    expect(artifacts.spendProfile.unknown).toMatchObject([
      {
        provider: 'gcp',
        what: expect.stringContaining('not zero'),
        advice: expect.stringContaining('--billing-table'),
      },
    ]);
  });

  it('prices the drift of an earlier parse, to the same bytes as a parse would', async () => {
    const directory = createTempDirectory({
      'main.tf': 'resource "google_pubsub_topic" "t" {\n  name = "t"\n  project = "shop"\n}\n',
    });
    const options = { directory, run: await captureGcpRun(), clock };
    await parse(options);
    const resource = { global_name: '//storage.googleapis.com/projects/_/buckets/stray' };
    writeFiles(directory, { 'billing.json': [buildExportRow({ service: 'Cloud Storage', cost: 12.5, resource })] });
    await spend(options);
    expect(readJsonAtPath(options.run, 'drift-report.json').resources).toContainEqual(
      expect.objectContaining({ name: 'stray', monthly_cost: { amount: '12.50', currency: 'USD', basis: 'reported' } }),
    );
    const afterSpend = readTree(options.run);
    expect((await parse(options)).handoff.ok).toBe(true);
    expect(readTree(options.run)).toEqual(afterSpend);
  });

  it('keeps Heroku’s run rate apart from its invoices, and fills the inventory’s billing profile', async () => {
    const apps = [
      {
        name: 'shop',
        formation: { web: { quantity: 2, size: 'Standard-1X' } },
        addons: [{ name: 'db', plan: 'heroku-postgresql:essential-0', cents: 500 }],
      },
    ];
    const run = await captureRun('heroku', [
      createHerokuService({ apps }),
      createHerokuBillingService({ invoices: [{ month: '2026-02', charges: 5100 }] }),
    ]);
    const options = { directory: createTempDirectory(), run, clock };
    const { spendProfile } = (await spend(options)).artifacts;
    expect(spendProfile.totals).toMatchObject([
      { basis: 'invoiced', month: '2026-02', net: '51.00', complete: true },
      { basis: 'list_price', net: '55.00' },
    ]);
    const { artifacts } = await parse(options);
    expect(artifacts.spendProfile!.totals).toEqual(spendProfile.totals);
    expect(artifacts.herokuInventory).toMatchObject({
      billing_profile: { total_monthly_cost: 51 },
      metadata: { discovery_sources: ['billing', 'live'] },
    });
  });
});
