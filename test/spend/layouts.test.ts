import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { describe, expect, it } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import {
  buildExportRow,
  COST_TABLE,
  COST_TABLE_NAME,
  EXPORT,
  EXPORT_HEADER,
  FLAT_EXPORT,
  FOCUS,
  INVOICE_JSON,
  joinSampleLines,
  LEGACY_EXPORT,
  REPORTS,
  SAMPLES,
  toJsonLines,
} from './samples.ts';
import { readSpendFromFiles } from './support.ts';

const TABLES = SAMPLES.filter(([name]) => name.endsWith('.csv'));
const parseCells = (text): string[][] => parse(text, { relax_column_count: true });
const AMOUNT = /^\$?-?[\d,]+\.\d+$/;
const toText = (content) => (typeof content === 'string' ? content : JSON.stringify(content, null, 2));

describe.each(SAMPLES)('%s', (name, content, layout, totals) => {
  it(`is found, read as ${layout}, and reconciles`, async () => {
    const result = await readSpendFromFiles({ [name]: content });
    expect([result.totals, result.messages]).toEqual([[totals], []]);
    expect(result.profile.totals[0]!.month).toBe('2026-01');
    const [source] = result.profile.reconciliation;
    expect(source).toMatchObject({ layout, rows_rejected: 0, counted: true });
    expect(Number(source!.difference)).toBe(0);
  });

  it.each([
    ['a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['gzip', (text) => gzipSync(text)],
  ])('reads the same with %s', async (_, encodeText) => {
    expect((await readSpendFromFiles({ [name]: encodeText(toText(content)) })).totals).toEqual([totals]);
  });
});

describe.each(TABLES)('%s as a spreadsheet saves it', (name, content, _, totals) => {
  const rows = parseCells(content);
  const toDecimalComma = (cell) =>
    AMOUNT.test(cell) ? cell.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.')) : cell;

  it.each([
    [
      'semicolons and decimal commas',
      stringify(
        rows.map((row) => row.map(toDecimalComma)),
        { delimiter: ';' },
      ),
    ],
    ['a title, empty rows and a note', `Cloud spend\n\n,,\n${content}\n,,,\nExported by finance\n`],
    [
      'tabs and capitals',
      stringify(
        rows.map((row) => row.map((cell) => (/^[a-z_. ()$£]+$/i.test(cell) ? cell.toUpperCase() : cell))),
        { delimiter: '\t' },
      ),
    ],
    ['Windows-1252', Buffer.from(content as string, 'latin1')],
  ])('reads with %s', async (_, text) => {
    const result = await readSpendFromFiles({ [name]: text });
    expect([result.totals, result.messages]).toEqual([[totals], []]);
  });

  it('reads as XLSX, with numbers as numbers, behind a cover sheet', async () => {
    const toTypedCell = (cell) => (/^-?[\d,]+(\.\d+)?$/.test(cell) ? Number(cell.replaceAll(',', '')) : cell || null);
    const data = rows.map((row) => row.map(toTypedCell));
    const workbook = await writeWorkbook([
      { sheet: 'Cover', data: [['Spend']] },
      { sheet: 'Data', data },
    ]).toBuffer();
    expect((await readSpendFromFiles({ [name.replace('.csv', '.xlsx')]: workbook })).totals).toEqual([totals]);
  });
});

describe('amounts', () => {
  const buildTable = (delimiter, ...amounts) =>
    stringify(
      [
        ['Service description', 'Month', 'Currency', 'Cost'],
        ...amounts.map((amount) => ['Cloud Run', '2026-01', 'USD', amount]),
      ],
      { delimiter },
    );

  it.each([
    ['$1,234.50', '1234.50'],
    ['(1,234.50)', '-1234.50'],
    ['-$5.25', '-5.25'],
    ['5.25-', '-5.25'],
    ['−5.25', '-5.25'],
    ['1\u202f234,50 USD', '1234.50'],
    ["1'234.50", '1234.50'],
    ['12,34,567.5', '1234567.50'],
    ['1.234.567', '1234567.00'],
    ['1.5E+3', '1500.00'],
    ['$ -', '0.00'],
    ['1.944', '1.94'],
    ['-0.001', '0.00'],
  ])('reads %s', async (cell, net) => {
    expect((await readSpendFromFiles({ 'cost.csv': buildTable(',', cell) })).nets).toEqual([`2026-01 ${net}`]);
  });

  it.each(['n/a', '', '#REF!', '1,2,3', '1e999', 'NaN', '12%', '--5', '1,25'])(
    'reports %j by line and never as zero',
    async (cell) => {
      const { messages, profile } = await readSpendFromFiles({ 'cost.csv': buildTable(',', '1.25', cell, '2.50') });
      expect(messages).toEqual([expect.stringMatching(/^cost.csv:3: Cost is/)]);
      expect(profile.totals).toMatchObject([{ net: '3.75', complete: false }]);
      expect(profile.reconciliation).toMatchObject([{ rows_read: 2, rows_rejected: 1 }]);
    },
  );

  it('infers the decimal mark from a later cell', async () => {
    expect((await readSpendFromFiles({ 'cost.csv': buildTable(';', '1.234', '0,5') })).nets).toEqual([
      '2026-01 1234.50',
    ]);
  });

  it('names the flag when the decimal mark is ambiguous', async () => {
    const files = { 'cost.csv': buildTable(',', '7', '1,234') };
    await expect(readSpendFromFiles(files, { useExplicitFiles: true })).rejects.toThrow(
      /cost.csv:3: 1,234 could have.*--decimal-mark/,
    );
    expect((await readSpendFromFiles(files)).messages).toEqual([expect.stringContaining('--decimal-mark')]);
    expect((await readSpendFromFiles(files, { decimalMark: 'point' })).nets).toEqual(['2026-01 1241.00']);
    expect((await readSpendFromFiles(files, { decimalMark: 'comma' })).nets).toEqual(['2026-01 8.23']);
  });

  it('takes a comma for thousands in yen', async () => {
    const files = { 'cost-2026-01.csv': joinSampleLines('Service description,Cost (¥)', 'Cloud Run,"1,234"') };
    expect((await readSpendFromFiles(files)).totals).toEqual(['JPY 1234 0 0 1234']);
  });

  it('sums exactly and rounds once', async () => {
    const { nets } = await readSpendFromFiles({
      'cost.csv': buildTable(',', ...Array(1000).fill('0.001005'), '90000000000000.00'),
    });
    expect(nets).toEqual(['2026-01 90000000000001.01']);
  });

  it('subtracts discounts that are written as positive numbers', async () => {
    expect((await readSpendFromFiles({ 'cost.csv': FLAT_EXPORT.replaceAll(',-', ',') })).nets).toEqual([
      '2026-01 1325.68',
    ]);
  });
});

describe('dates', () => {
  const buildTable = (...dates) =>
    stringify([
      ['Service description', 'Date', 'Currency', 'Cost'],
      ...dates.map((date) => ['Cloud Run', date, 'USD', '1']),
    ]);

  it.each([
    '2026-01-23',
    '2026-01-01T00:00:00+01:00',
    '2026/1/23',
    '20260123',
    '1/23/2026 0:00',
    '23/01/26',
    '23.01.2026',
    'Jan 23, 2026',
    'Friday, January 23rd, 2026 11:00 PM',
    '23-Jan-26',
    '46045',
    '1769126400',
    '1.7691264E9',
    '1769126400000000',
    '2026-01-23T23:00:00.000-08:00',
  ])('reads %s', async (date) => {
    expect((await readSpendFromFiles({ 'cost.csv': buildTable(date) })).nets).toEqual(['2026-01 1.00']);
  });

  it('puts a legacy row in its Pacific month, in whichever zone it is written', async () => {
    const moved = LEGACY_EXPORT.replace('2026-01-31T23:00:00-08:00', '2026-02-01T12:30:00+05:30');
    expect((await readSpendFromFiles({ 'billing.csv': moved })).nets).toEqual(['2026-01 3.39']);
  });

  it.each(['2.02601E+05', '202,601', '202601.0', 'Jan-26', '01/2026', '01/01/2026'])(
    'reads the invoice month %s',
    async (month) => {
      expect((await readSpendFromFiles({ 'billing.csv': EXPORT.replaceAll(',202601,', `,"${month}",`) })).nets).toEqual(
        ['2026-01 1444.11'],
      );
    },
  );

  it('infers the date order from a later date, and otherwise names the flag', async () => {
    expect((await readSpendFromFiles({ 'cost.csv': buildTable('02/01/2026', '13/01/2026') })).nets).toEqual([
      '2026-01 2.00',
    ]);
    const files = { 'cost.csv': buildTable('02/01/2026') };
    await expect(readSpendFromFiles(files, { useExplicitFiles: true })).rejects.toThrow(
      /cost.csv:2: .*--date-order dmy/,
    );
    expect((await readSpendFromFiles(files, { dateOrder: 'mdy' })).nets).toEqual(['2026-02 1.00']);
  });

  it('gives a file without dates no month, until --month does', async () => {
    const files = { 'cost.csv': REPORTS };
    const undated = await readSpendFromFiles(files);
    expect([undated.nets, undated.messages]).toEqual([['null 1444.11'], [expect.stringContaining('--month')]]);
    expect((await readSpendFromFiles(files, { month: '2025-11' })).nets).toEqual(['2025-11 1444.11']);
  });

  it('does not report a quarter as a month', async () => {
    const { nets, gcp } = await readSpendFromFiles(
      { 'Acme_Reports, 2025-10-01 — 2025-12-31.csv': REPORTS },
      { month: '2025-11' },
    );
    expect([nets, gcp]).toEqual([['null 1444.11'], undefined]);
  });

  it('finds the month of a cost table that has lost its name and preamble', async () => {
    const withoutPreamble = COST_TABLE.split('\n').slice(8).join('\n');
    expect((await readSpendFromFiles({ 'cost.csv': withoutPreamble })).nets).toEqual(['2026-01 1444.11']);
  });

  it('keeps apart the months of cost tables that were pasted together', async () => {
    const rows = COST_TABLE.split('\n').slice(8, 13);
    const earlier = rows.slice(1, 2).map((row) => row.replace('2025-12-31,2026-01-31', '2025-11-01,2025-11-30'));
    expect((await readSpendFromFiles({ 'cost.csv': joinSampleLines(...rows, ...earlier) })).nets).toEqual([
      '2025-11 1234.50',
      '2026-01 1444.11',
    ]);
  });
});

describe('currency', () => {
  const dollars = { 'Acme_Reports, 2025-12-01 — 2025-12-31.csv': REPORTS.replaceAll('£', '$') };

  it('does not take $ for US dollars', async () => {
    const { gcp, messages } = await readSpendFromFiles(dollars);
    expect([gcp.summary.currency, messages]).toEqual(['$', [expect.stringContaining('--currency')]]);
    expect((await readSpendFromFiles(dollars, { currency: 'AUD' })).gcp.summary.currency).toBe('AUD');
  });

  it('takes the code from the account’s cost table', async () => {
    const { profile } = await readSpendFromFiles({ ...dollars, [COST_TABLE_NAME]: COST_TABLE.replace('USD', 'AUD') });
    expect(profile.totals.map(({ currency }) => currency)).toEqual(['AUD', 'AUD']);
  });

  it('never adds two currencies', async () => {
    const rows = [buildExportRow({ cost: 1 }), buildExportRow({ cost: 2, currency: 'EUR', billing_account_id: 'B' })];
    expect((await readSpendFromFiles({ 'billing.json': rows })).totals).toEqual([
      'EUR 2.00 0.00 0.00 2.00',
      'USD 1.00 0.00 0.00 1.00',
    ]);
  });

  it('reads € from a Windows-1252 header', async () => {
    const files = { 'cost-2026-01.csv': Buffer.from('Service description;Cost (\x80)\nCloud Run;1,50\n', 'latin1') };
    expect((await readSpendFromFiles(files)).totals).toEqual(['EUR 1.50 0.00 0.00 1.50']);
  });
});

describe('rows that are no charges', () => {
  it('uses a total row only as a check, and shows what a bad cell leaves out', async () => {
    const text = `\ufeff${joinSampleLines('Service description,Cost (£)', 'Cloud SQL,"1,234.50"', 'Cloud Run,n/a', 'Total,"1,244.50"')}`;
    const { profile, messages } = await readSpendFromFiles({ 'cost-2026-01.csv': text });
    expect(profile.reconciliation).toMatchObject([
      { our_total: '1234.50', stated_total: '1244.50', difference: '-10.00', rows_rejected: 1 },
    ]);
    expect(messages).toEqual([
      expect.stringMatching(/:3: Cost \(£\) is not an amount/),
      expect.stringContaining('-10.00'),
    ]);
  });

  it('knows a total without a label, and a header that comes again', async () => {
    const text = joinSampleLines(
      'Service description,Cost (£)',
      'Cloud SQL,1.50',
      'Service description,Cost (£)',
      'Cloud Run,2.25',
      ',3.75',
    );
    expect((await readSpendFromFiles({ 'cost-2026-01.csv': text })).profile.reconciliation).toMatchObject([
      { our_total: '3.75', difference: '0.00' },
    ]);
  });

  it.each([
    ['of the cost column, before credits', 'Total,,,,,,1459.36,,,,', '0.00'],
    ['of some other column', 'Total,,,,,,,,,810404,', null],
  ])('does not warn about a total %s', async (_, row, difference) => {
    const { profile, messages } = await readSpendFromFiles({ 'billing.csv': `${EXPORT}${row}\n` });
    expect([profile.reconciliation[0]!.difference, messages]).toEqual([difference, []]);
  });

  it('marks a filtered cost table as incomplete', async () => {
    const { profile } = await readSpendFromFiles({ [COST_TABLE_NAME]: COST_TABLE.replace(/.*Vertex.*\n/, '') });
    expect([profile.totals[0]!.complete, profile.reconciliation[0]!.difference]).toEqual([false, '-100.00']);
  });

  it('counts the FOCUS rows of other providers', async () => {
    const { profile } = await readSpendFromFiles({ 'cost.csv': FOCUS });
    expect(profile.reconciliation).toMatchObject([{ rows_read: 3, notes: ['1 row of other providers left out.'] }]);
  });

  it('reports the line of a bad cell after a cell with line breaks', async () => {
    const text = 'Service description,Cost (£)\r\n"Cloud\r\nSQL",1.50\r\n\r\n"Cloud\r\nRun",x\r\n';
    expect((await readSpendFromFiles({ 'cost-2026-01.csv': text })).messages).toEqual([
      expect.stringContaining('.csv:5: '),
    ]);
  });

  it.each([
    ['an unquoted comma', EXPORT.replace('100.004', '1,100.004'), /:3: It has 12 cells/],
    ['a cut in the last row', EXPORT.slice(0, -22), /:5: The file ends in the middle/],
    [
      'a broken list of credits',
      EXPORT.replace("-15.25, 'full", "x, 'full"),
      /:2: credits is not a JSON or Python list/,
    ],
  ])('rejects a row with %s and keeps the rest', async (_, text, message) => {
    const { messages, profile } = await readSpendFromFiles({ 'billing.csv': text });
    expect([messages, profile.reconciliation[0]!.rows_read]).toEqual([[expect.stringMatching(message)], 3]);
  });

  it('loses only the broken line of JSON Lines', async () => {
    const text = `${toJsonLines([buildExportRow({ cost: 1 }), buildExportRow({ cost: 2 })])}{"cost":\n${toJsonLines([buildExportRow({ cost: 4 })])}`;
    const { nets, messages } = await readSpendFromFiles({ 'billing.jsonl': text });
    expect([nets, messages]).toEqual([['2026-01 7.00'], [expect.stringContaining('billing.jsonl:3: ')]]);
  });

  it('finds the line of a bad amount inside a JSON document', async () => {
    const invoice = { ...INVOICE_JSON, charges: [{ description: 'Dynos', amount: 'n/a' }] };
    await expect(readSpendFromFiles({ 'invoice.json': invoice }, { useExplicitFiles: true })).rejects.toThrow(
      /invoice.json:8: .*amount is not an amount/,
    );
  });
});

describe('files that are not billing data', () => {
  it.each([
    ['usage.json', { name: 'cpu', samples: [1] }, /has no fields of a known billing layout/],
    ['cost.csv', joinSampleLines('service,cost', 'haircut,20'), /has no header of a known billing layout/],
    ['cost.csv', '', /is empty/],
    ['usage.csv', joinSampleLines('start_time,num_model_requests,input_tokens', '1,2,3'), /tokens and no money/],
    ['invoice.csv', '%PDF-1.7', /is a PDF/],
    ['cost.csv', FOCUS.replace('x_Credits', 'x_Stocktake'), /own reports/],
    ['cost.json', { format_version: 1, generated_at: 'x', totals: [] }, /own reports/],
    ['cost.csv', FOCUS.replace(/^Google.*\n/gm, ''), /all of other providers/],
  ])('skips a discovered %s with a notice, and rejects it when it is explicit', async (name, content, cause) => {
    const result = await readSpendFromFiles({ [name]: content });
    expect([result.profile, result.diagnostics.map(({ severity }) => severity)]).toEqual([undefined, ['notice']]);
    await expect(readSpendFromFiles({ [name]: content }, { useExplicitFiles: true })).rejects.toThrow(cause);
  });

  it.each([
    ['billing.csv.gz', gzipSync(EXPORT).subarray(0, 200), /damaged or unfinished gzip/],
    ['billing.csv', `${EXPORT}"open`, /:6: has a quote that is never closed/],
    ['billing.csv', `${EXPORT_HEADER}\n${'x'.repeat(2_000_000)}`, /over the limit of 1 MB/],
    ['billing.json', JSON.stringify([buildExportRow({ cost: 1 })]).slice(0, -1), /ends early/],
    ['billing.xlsx', 'PK\x03\x04xl/ and nothing else', /damaged XLSX/],
  ])('warns that a damaged %s is left out', async (name, content, cause) => {
    const { diagnostics, messages } = await readSpendFromFiles({ [name]: content });
    expect([diagnostics[0]!.severity, messages]).toEqual(['warning', [expect.stringMatching(cause)]]);
  });

  it('searches by name, case-insensitively, and not in earlier runs', async () => {
    const files = {
      'a/BILLING.CSV': EXPORT,
      'data.csv': FOCUS,
      '.migration/0101-0000/cost.csv': FOCUS,
      '~$cost.xlsx': 'x',
    };
    const result = await readSpendFromFiles(files);
    expect([result.files.map(({ path }) => path), result.messages]).toEqual([['a/BILLING.CSV'], []]);
  });
});

it('does not take a Heroku invoice with an empty state for one that is still running', async () => {
  const { profile } = await readSpendFromFiles({
    'invoices.csv': 'number,period_start,period_end,charges_total,total,state\n1,2026-01-01,2026-01-31,500,500,\n',
  });
  expect(profile.totals).toMatchObject([{ net: '5.00', open: false, complete: true }]);
});
