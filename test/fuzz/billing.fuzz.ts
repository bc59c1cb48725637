// npm run fuzz billing [seconds]
// Damages a sample of each layout, and reads it alone and beside its original. A finding is a crash, a slow read,
// an artifact that fails its schema, or a table that does not add up to its total.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Decimal } from 'decimal.js';
import * as fc from 'fast-check';
import { billingProfileSchema } from '../../src/model/billing-profile.ts';
import { herokuBillingSchema } from '../../src/model/heroku-billing.ts';
import { spendProfileSchema } from '../../src/model/spend-profile.ts';
import { joinSpend } from '../../src/pipeline/join-spend.ts';
import { buildHerokuBilling } from '../../src/providers/heroku/spend/profile.ts';
import { loadSpendSources, PROVIDER_PRESENTERS } from '../../src/providers/registry.ts';
import { formatSpendReportLines } from '../../src/report/terminal/spend-report.ts';
import { createTerminalStyle } from '../../src/report/terminal/style.ts';
import { openCaptures } from '../../src/run/captures.ts';
import { readSpend } from '../../src/spend/index.ts';
import { SAMPLES } from '../spend/samples.ts';
import { assertForSeconds } from './time-limit.ts';

const MAX_CPU_MS = 2000;
const FRAGMENTS = [
  ...[
    ',',
    ';',
    '\t',
    '"',
    "'",
    '\n',
    '\r',
    '\0',
    '\x1b[2J',
    '\ufeff',
    '[',
    ']',
    '{',
    '}',
    ':',
    '-',
    '.',
    '(',
    '$',
    '€',
  ],
  ...[
    '0',
    '1e14',
    '-99999999999999.99',
    '1e-9999',
    '1,234',
    '0,5',
    'null',
    'NaN',
    'true',
    '[]',
    '{}',
    '[null]',
    '[[]]',
  ],
  ...[
    'Total',
    'Tax',
    'Subtotal',
    '2026-02-30',
    '01/02/2026',
    '9999-12-31',
    '202613',
    'JPY',
    '__proto__',
    'constructor',
  ],
  ...[' ', '1 ', "'", '[{', '\\'].map((fragment) => fragment.repeat(20_000)),
];

const editArbitrary = fc.record({
  operation: fc.constantFrom('insert', 'delete', 'value', 'value', 'repeat line', 'drop line', 'cut'),
  offset: fc.noBias(fc.nat(100_000)),
  fragment: fc.constantFrom(...FRAGMENTS),
});

function mutateText(text: string, { operation, offset, fragment }): string {
  const index = offset % (text.length + 1);
  const lines = text.split('\n');
  const line = offset % lines.length;
  if (operation === 'insert') return text.slice(0, index) + fragment + text.slice(index);
  if (operation === 'delete') return text.slice(0, index) + text.slice(index + 1 + (offset % 7));
  if (operation === 'cut') return text.slice(0, index);
  if (operation !== 'value')
    return lines.toSpliced(line, 1, ...(operation === 'drop line' ? [] : [lines[line]!, lines[line]!])).join('\n');
  const values = [...text.matchAll(/(?<=^|,|: )(?:"[^"\n]*"|[^,"\n{[]*)(?=,|$)/gm)];
  const value = values[offset % values.length];
  return value ? text.slice(0, value.index) + fragment + text.slice(value.index + value[0].length) : text;
}

const root = mkdtempSync(join(tmpdir(), 'stocktake-fuzz-'));
const centers = { research: { projects: ['d*'], apps: [], labels: { team: 'ml' } } };

async function checkMutatedFile([name, content], edits, includeOriginal: boolean): Promise<void> {
  const original = typeof content === 'string' ? content : JSON.stringify(content, null, 1);
  const texts = [edits.reduce(mutateText, original), ...(includeOriginal ? [original] : [])];
  const files = texts.map((text, index) => {
    writeFileSync(join(root, `${index} ${name}`), text);
    return { path: `${index} ${name}`, gitIgnored: false };
  });
  const startUsage = process.cpuUsage();
  const request = {
    tree: { root, files },
    captures: openCaptures(root),
    files: [],
    options: {},
    now: new Date('2026-03-10'),
  };
  const spendAnalysis = await readSpend({ sources: await loadSpendSources(), ...request, costCenters: centers });
  const artifacts = joinSpend({}, spendAnalysis, [], null);
  if (process.cpuUsage(startUsage).user / 1000 > MAX_CPU_MS) throw new Error('Slow');
  billingProfileSchema.optional().parse(artifacts.billingProfile);
  herokuBillingSchema.nullable().parse(buildHerokuBilling(spendAnalysis.ledger));
  if (!artifacts.spendProfile) return;

  const spendProfile = spendProfileSchema.parse(artifacts.spendProfile);
  const reportLines = formatSpendReportLines(
    { run: '', artifacts: { ...artifacts, spendProfile } },
    createTerminalStyle(false, 100),
    PROVIDER_PRESENTERS,
  );
  if (/\p{Cc}/u.test(reportLines.join(''))) throw new Error('A control character would reach the terminal');
  const sumNet = (rows) => rows.reduce((sum, { net }) => sum.plus(net), new (Decimal.clone({ precision: 60 }))(0));
  if (!sumNet(spendProfile.breakdown).equals(sumNet(spendProfile.totals)))
    throw new Error('The breakdown misses its total');
}

const arbitraries = [
  fc.constantFrom(...SAMPLES),
  fc.array(editArbitrary, { minLength: 1, maxLength: 4 }),
  fc.boolean(),
];
const runCount = await assertForSeconds(Number(process.argv[2] ?? 10), arbitraries, checkMutatedFile);
console.log(`${runCount} damaged billing files, no finding`);
// A run that was interrupted may still be reading its files.
process.on('exit', () => rmSync(root, { recursive: true, force: true }));
