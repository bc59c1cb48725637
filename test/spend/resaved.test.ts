import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { spend } from '../../src/api/spend.ts';
import { verify } from '../../src/api/verify.ts';
import { createTempDirectory } from '../support/directories.ts';
import {
  COST_TABLE,
  COST_TABLE_NAME,
  INVOICE_CSV,
  joinSampleLines,
  OPENAI_EXPORT,
  REPORTS,
  REPORTS_NAME,
} from './samples.ts';
import { readSpendFromFiles } from './support.ts';

const buildReport = (amount: string, mark = '£') =>
  joinSampleLines(`Service description,Cost (${mark}),Unrounded subtotal (${mark})`, `Cloud Run,${amount},${amount}`);

const buildWorkbook = (sheets: Record<string, string>) =>
  writeWorkbook(
    Object.entries(sheets).map(([sheet, text]) => ({ sheet, data: parse(text, { relax_column_count: true }) })),
  ).toBuffer();

describe('a workbook', () => {
  const otherCloud = joinSampleLines('lineItem/UnblendedCost,product', '9.50,Machines');
  const ambiguous = joinSampleLines('Service description,Date,Cost (£)', 'Cloud Run,03/04/2025,1.50');

  it.each([false, true])('is read beside a sheet of another provider (explicit: %s)', async (explicit) => {
    const files = { 'costs.xlsx': await buildWorkbook({ Other: otherCloud, Google: COST_TABLE }) };
    const { nets, messages } = await readSpendFromFiles(files, { useExplicitFiles: explicit });
    expect(nets).toEqual(['2026-01 1444.11']);
    expect(messages).toEqual([expect.stringMatching(/costs\.xlsx#Other: Skipped .* another provider/)]);
  });

  it('names a sheet that cannot be read, which is an error only when the file was given', async () => {
    const files = { 'costs.xlsx': await buildWorkbook({ Old: ambiguous, Google: COST_TABLE }) };
    const { nets, messages } = await readSpendFromFiles(files);
    expect(nets).toEqual(['2026-01 1444.11']);
    expect(messages).toEqual([expect.stringMatching(/costs\.xlsx#Old:2: .*--date-order/)]);
    await expect(readSpendFromFiles(files, { useExplicitFiles: true })).rejects.toThrow(
      /costs\.xlsx#Old:2: .*--date-order/,
    );
  });

  it('is refused by cause when no sheet is billing data', async () => {
    const files = { 'costs.xlsx': await buildWorkbook({ Other: otherCloud }) };
    await expect(readSpendFromFiles(files, { useExplicitFiles: true })).rejects.toThrow(/another provider/);
  });

  it('takes each month from the name of its sheet', async () => {
    const content = await buildWorkbook({ 'Nov 2025': buildReport('10.00'), '2025-12': buildReport('12.00') });
    expect((await readSpendFromFiles({ 'costs-2026-01.xlsx': content })).nets).toEqual([
      '2025-11 10.00',
      '2025-12 12.00',
    ]);
  });
});

describe('a cost table', () => {
  it.each(['5.1E+09', '"5,1E+09"', '"5,100,000,001.00"', "'5100000001", '05100000001'])(
    'counts once beside a copy whose invoice number became %s',
    async (number) => {
      const copy = COST_TABLE.replace('5100000001', number);
      expect((await readSpendFromFiles({ [COST_TABLE_NAME]: COST_TABLE, 'invoice.csv': copy })).nets).toEqual([
        '2026-01 1444.11',
      ]);
    },
  );

  it('adds to another invoice of its month', async () => {
    const other = COST_TABLE.replace('5100000001', '5100000002');
    const copy = COST_TABLE.replace('5100000001', '5.1E+09');
    const { nets } = await readSpendFromFiles({
      [COST_TABLE_NAME]: COST_TABLE,
      'invoice.csv': other,
      'cost.csv': copy,
    });
    expect(nets).toEqual(['2026-01 2888.22']);
  });

  it('belongs to the month of its invoice, whatever the file is called', async () => {
    expect((await readSpendFromFiles({ 'invoice-paid-2026-02.csv': COST_TABLE })).nets).toEqual(['2026-01 1444.11']);
  });

  it('loses no row to a sign-off under its total', async () => {
    const signed =
      COST_TABLE + joinSampleLines('Checked against the ledger', 'Approved,yes', `Paid,2026-02-03${','.repeat(12)}`);
    const { messages, profile } = await readSpendFromFiles({ [COST_TABLE_NAME]: signed });
    expect([messages, profile.reconciliation[0]?.rows_rejected]).toEqual([[], 0]);
  });
});

describe('a Reports download', () => {
  it.each([
    ['billing Oct 2025.csv', '2025-10'],
    ['gcp_costs_september_2025_final.csv', '2025-09'],
    ['2025 Nov billing.csv', '2025-11'],
    ['billing-10.2025.csv', '2025-10'],
    ['billing Jul-Sep 2025.csv', null],
    ['billing_2025-07_2025-09.csv', null],
    ['billing 3 Oct 2025.csv', null],
    ['billing 2025-Oct-03.csv', null],
    ['billing-03-10-2025.csv', null],
    ['marketing billing 2025.csv', null],
  ])('renamed to %s is for %s', async (name, month) => {
    expect((await readSpendFromFiles({ [name]: buildReport('10.00') })).nets).toEqual([`${month} 10.00`]);
  });

  it('is not called a copy of one with the same lines and other amounts', async () => {
    const { profile } = await readSpendFromFiles({
      'billing-a.csv': buildReport('10.00'),
      'billing-b.csv': buildReport('12.00'),
    });
    expect(profile.reconciliation[0]?.months).toMatchObject([
      { counted: false, reason: 'billing-b.csv counts instead: it has the same lines', difference: '-2.00' },
    ]);
  });

  it('adds to one of other dates, and says why neither is a month', async () => {
    const { nets, gcp, messages } = await readSpendFromFiles({
      'Acme_Reports, 2025-04-01 — 2025-06-30.csv': buildReport('10.00'),
      'Acme_Reports, 2025-07-01 — 2025-09-30.csv': buildReport('12.00'),
    });
    expect([nets, gcp]).toEqual([['null 22.00'], undefined]);
    expect(messages).toEqual([expect.stringContaining('group by Month')]);
  });

  it('covers no day after its last row', async () => {
    const rows = ['01', '12'].map((day) => `2025-10-${day},Cloud Run,1.50,1.50`);
    const daily = joinSampleLines('Date,Service description,Cost (£),Unrounded subtotal (£)', ...rows);
    const { profile } = await readSpendFromFiles({ 'Acme_Reports, 2025-10-01 — 2025-10-31.csv': daily });
    expect(profile.totals).toMatchObject([{ net: '3.00', complete: false, days_covered: 12 }]);
  });

  it('asks once for the currency of several files in $', async () => {
    const files = Object.fromEntries(
      ['09', '10', '11'].map((month) => [`cost-2025-${month}.csv`, buildReport('1.50', '$')]),
    );
    const { totals, messages } = await readSpendFromFiles(files);
    expect(totals).toEqual(Array(3).fill('$ 1.50 0.00 0.00 1.50'));
    expect(messages).toEqual([expect.stringMatching(/2 other sources.*--currency USD/)]);
  });
});

it('compares a file with a total in each row with its total row, once a row is rejected', async () => {
  const rows = ['shop,n/a,2026-01,30.00', 'worker,12.50,2026-01,12.50', 'Total,42.50,,42.50'];
  const { profile } = await readSpendFromFiles({ 'usage.csv': joinSampleLines('app,dyno_cost,period,total', ...rows) });
  expect(profile.reconciliation).toMatchObject([{ our_total: '12.50', stated_total: '42.50', difference: '-30.00' }]);
});

it.each([
  ['invoice.csv', INVOICE_CSV],
  ['cost.csv', OPENAI_EXPORT],
  [REPORTS_NAME, REPORTS],
])('leaves a new run of %s that verifies and needs no hand-off check', async (name, content) => {
  const directory = createTempDirectory({ [name]: content });
  await spend({ directory });
  expect(verify({ directory })).toMatchObject({ ok: true, handoff: null });
});
