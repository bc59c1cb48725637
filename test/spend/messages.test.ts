import { expect, it } from 'vitest';
import { loadMessageTemplates } from '../../src/api/message-templates.ts';
import { renderStoredMessage } from '../../src/text/message-templates.ts';
import {
  COST_TABLE,
  COST_TABLE_NAME,
  EXPORT,
  FOCUS,
  INVOICE_JSON,
  joinSampleLines,
  REPORTS,
  REPORTS_NAME,
} from './samples.ts';
import { readSpendFromFiles } from './support.ts';

const templates = await loadMessageTemplates();

/** Each text of the fields `keys` of `record`, with its stored message. */
const listTexts = (record, ...keys: string[]) =>
  keys.flatMap((key) =>
    [record[key] ?? []].flat().map((text, index) => ({ text, message: [record.messages?.[key]].flat()[index] })),
  );

it.each([
  ['a rejected row', { 'secret-billing.csv': EXPORT.replace('100.004', 'n/a') }],
  ['two versions of a file', { 'secret-cost.csv': EXPORT, 'secret-billing.csv': EXPORT.replace('100.004', '90') }],
  ['a filtered invoice', { 'secret-cost.csv': COST_TABLE.replace(/.*Vertex.*\n/, '') }],
  [
    'superseded sources',
    {
      [COST_TABLE_NAME]: COST_TABLE,
      [`secret/${REPORTS_NAME}`]: REPORTS.replaceAll('£', '$'),
      'secret-cost.csv': FOCUS,
    },
  ],
  ['a file without dates or a currency code', { 'secret-cost.csv': REPORTS.replaceAll('£', '$') }],
  ['an invoice whose total differs', { 'secret-invoice.json': { ...INVOICE_JSON, total: 70 } }],
])('stores a code for every text about %s, with file names as replaceable parameters', async (_, files) => {
  const { profile, gcp, herokuBilling } = await readSpendFromFiles(files);
  const texts = [
    ...profile.unknown.flatMap((entry) => listTexts(entry, 'what', 'advice')),
    ...profile.reconciliation.flatMap((source) => [
      ...listTexts(source, 'notes'),
      ...source.months.flatMap((month) => listTexts(month, 'reason')),
    ]),
    ...listTexts(gcp?.metadata ?? {}, 'warnings'),
    ...listTexts(herokuBilling ?? {}, 'parse_warnings'),
  ];
  expect(texts).not.toEqual([]);
  for (const { text, message } of texts) {
    expect(renderStoredMessage(message, templates, (value) => value)).toBe(text);
    const anonymized = renderStoredMessage(message, templates, (value, kind) =>
      kind === 'term' ? value : `<${kind}>`,
    );
    expect(anonymized).not.toMatch(/secret|Acme|<text>/);
  }
});

it('lists the known layouts in the error for an explicit file, and not in the notice for a discovered one', async () => {
  const files = { 'cost.csv': joinSampleLines('service,cost', 'haircut,20') };
  expect((await readSpendFromFiles(files)).messages).toEqual([
    'cost.csv: Skipped as billing data: it has no header of a known billing layout.',
  ]);
  await expect(readSpendFromFiles(files, { useExplicitFiles: true })).rejects.toThrow(/Google Cloud.*Heroku.*OpenAI/);
});

it('names the first rejected row of a file that has no valid row', async () => {
  const files = { 'cost-2026-01.csv': joinSampleLines('Service description,Cost (£)', 'Cloud Run,n/a', 'Cloud SQL,x') };
  await expect(readSpendFromFiles(files, { useExplicitFiles: true })).rejects.toThrow(
    /^cost-2026-01\.csv:2: has no row that can be read: Cost \(£\) is not an amount\.$/,
  );
});

it('skips an explicit JSON file without records only when other files are read', async () => {
  const emptyFile = { 'billing-a.json': '[]' };
  const { nets } = await readSpendFromFiles({ ...emptyFile, 'billing-b.csv': EXPORT }, { useExplicitFiles: true });
  expect(nets).toEqual(['2026-01 1444.11']);
  await expect(readSpendFromFiles(emptyFile, { useExplicitFiles: true })).rejects.toThrow('holds no rows');
});
