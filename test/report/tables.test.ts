import readExcelFile from 'read-excel-file/node';
import { describe, expect, it } from 'vitest';
import { buildInjectionRun, parseCsvRows, renderTestReport } from './render.ts';
import {
  buildSampleArtifacts,
  buildSampleFinding,
  buildSampleSpendLine,
  buildSampleSpendProfile,
  buildTypicalRun,
} from './sample.ts';

const readCsvTable = async (run, table?) => parseCsvRows(await renderTestReport(run, 'csv', { table }));

describe('CSV', () => {
  it('has a row for each resource, with an empty cost where it is unknown', async () => {
    const rows = await readCsvTable(buildTypicalRun());
    expect(rows).toHaveLength(12);
    expect(rows[0]).toMatchObject({
      name: 'quokka-db',
      verdict: 'changed',
      monthly_cost: '412.80',
      declared_at: 'zorbix-infra/wombat.tf:12',
      differences:
        'settings.tier: code db-custom-2-7680 | state db-custom-2-7680 | live db-custom-8-30720 (changed_outside_terraform)',
    });
    expect(rows.find(({ name }) => name === 'pangolin-idle')?.monthly_cost).toBe('');
  });

  it('has inventory, spend and gaps tables', async () => {
    const run = buildTypicalRun();
    const [database] = await readCsvTable(run, 'inventory');
    expect(database).toMatchObject({ name: 'quokka-db', verdict: 'changed', monthly_cost: '412.80' });
    expect(JSON.parse(database.config).storage_class).toBe('STANDARD');
    expect((await readCsvTable(run, 'spend'))[1]).toMatchObject({
      gross: '430.00',
      credits: '-20.00',
      tax: '2.80',
      net: '412.80',
    });
    expect(await readCsvTable(run, 'gaps')).toMatchObject([
      { scope: 'zorbix-data', reason: 'denied', closable: 'true' },
    ]);
  });

  it('round-trips commas, quotes, line breaks and accents, with formulas inert and -5 a number', async () => {
    const service = '=1+1, "café"\nsecond line';
    const text = await renderTestReport(
      { spendProfile: buildSampleSpendProfile([buildSampleSpendLine(service, '-5')]) },
      'csv',
      { table: 'spend' },
    );
    expect(text.startsWith('\ufeffprovider,month,')).toBe(true);
    expect(parseCsvRows(text)).toMatchObject([{ service: `'${service}`, net: '-5' }]);
  });

  it.each(['drift', 'inventory', 'spend', 'gaps'])('starts no cell of the %s table with a formula', async (table) => {
    const text = await renderTestReport(buildInjectionRun(), 'csv', { table });
    const cells = parseCsvRows(text).flatMap(Object.values);
    expect(cells).toContain("'=1+1");
    expect(cells.filter((cell) => /^\s*[=+@-]/.test(cell) && cell !== '-5.00')).toEqual([]);
    expect(text).not.toMatch(/,a;=2/);
    expect(text).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  });

  it('refuses a table that the run has no source for, since an empty one would read as nothing found', async () => {
    await expect(readCsvTable(buildSampleArtifacts([buildSampleFinding('a', 'in_sync')]), 'spend')).rejects.toThrow(
      'has no spend-profile.json',
    );
    await expect(readCsvTable({ spendProfile: buildSampleSpendProfile([]) })).rejects.toThrow(
      /no drift-report.json.*--table spend/,
    );
  });
});

describe('FOCUS', () => {
  it('splits each billed line into usage, credit and tax that add up to the net', async () => {
    const remarks = [];
    const rows = parseCsvRows(
      await renderTestReport(buildTypicalRun(), 'focus', { onDiagnostic: ({ message }) => remarks.push(message) }),
    );
    const february = rows.filter((row) => row.BillingPeriodStart === '2026-02-01T00:00:00Z');
    expect(february.map((row) => [row.ServiceName, row.ServiceCategory, row.ChargeCategory, row.BilledCost])).toEqual([
      ['Cloud SQL', 'Databases', 'Usage', '430.00'],
      ['Cloud SQL', 'Databases', 'Credit', '-20.00'],
      ['Cloud SQL', 'Databases', 'Tax', '2.80'],
      ['Cloud Storage', 'Storage', 'Usage', '1259.75'],
      ['Compute Engine', 'Compute', 'Usage', '-5.00'],
    ]);
    expect(february[0]).toMatchObject({
      BillingPeriodEnd: '2026-03-01T00:00:00Z',
      BillingAccountId: '01A2B3-C4D5E6-F7A8B9',
      ListCost: '430.00',
      SubAccountId: 'zorbix-prod',
    });
    expect(february[0].x_StocktakeNote).toContain('repeat BilledCost');
    expect(rows.some((row) => row.ProviderName === 'Heroku')).toBe(false);
    expect(remarks[1]).toContain('1 row at list price');
  });

  it('ends December in the next year, and warns of rows with no month', async () => {
    const remarks = [];
    const profile = buildSampleSpendProfile([
      buildSampleSpendLine('Other', '1.00', { month: '2025-12' }),
      buildSampleSpendLine('Other', '2.00', { month: null }),
    ]);
    const rows = parseCsvRows(
      await renderTestReport({ spendProfile: profile }, 'focus', { onDiagnostic: (each) => remarks.push(each) }),
    );
    expect(rows).toMatchObject([{ ChargePeriodEnd: '2026-01-01T00:00:00Z' }]);
    expect(remarks[1]).toMatchObject({
      severity: 'warning',
      message: expect.stringContaining('1 row of no known month'),
    });
  });
});

describe('XLSX', () => {
  async function readSheets(run) {
    const sheets = await readExcelFile(Buffer.from(await renderTestReport(run, 'xlsx')), { trim: false });
    return Object.fromEntries(sheets.map(({ sheet, data }) => [sheet, data]));
  }

  it('holds every table, with real numbers, dates and flags', async () => {
    const sheets = await readSheets(buildTypicalRun());
    expect(Object.keys(sheets)).toEqual([
      'Summary',
      'Drift',
      'Differences',
      'Inventory',
      'Spend',
      'Spend totals',
      'Reconciliation',
      'Gaps',
      'Sources',
      'Calls',
    ]);
    const february = new Date('2026-02-01T00:00:00Z');
    expect(sheets.Spend[4]).toEqual([
      'gcp',
      february,
      'zorbix-dev',
      'Compute Engine',
      'unallocated',
      'USD',
      'reported',
      -5,
      0,
      0,
      -5,
      null,
      true,
    ]);
    expect(sheets.Sources[1]).toContainEqual(new Date('2026-03-08T09:00:00Z'));
    expect(sheets.Summary).toContainEqual(['Unmanaged, a month (USD, reported)', 1259.75]);
  });

  it('stores injection strings unchanged, as text', async () => {
    const names = (await readSheets(buildInjectionRun())).Drift.map((row) => row[4]);
    expect(names).toEqual(
      expect.arrayContaining(['=1+1', '@SUM(A1:A9)', '__proto__', 'constructor', 'café, "quoted"\nsecond line']),
    );
  });

  it('cuts a text that is longer than a cell can hold', async () => {
    const { Drift } = await readSheets(
      buildSampleArtifacts([buildSampleFinding('a', 'in_sync', { notes: ['x'.repeat(40_000)] })]),
    );
    expect(Drift[1][Drift[0].indexOf('notes')]).toHaveLength(32_767);
  });
});
