import { cpSync } from 'node:fs';
import readExcelFile from 'read-excel-file/node';
import { beforeAll, describe, expect, it } from 'vitest';
import { diffRuns } from '../../src/api/diff.ts';
import { parse } from '../../src/api/parse.ts';
import { systemClock } from '../../src/model/clock.ts';
import { resolvePackagePath } from '../../src/model/package.ts';
import { getFindingRemediation } from '../../src/report/remediation.ts';
import { COST_TABLE, COST_TABLE_NAME } from '../spend/samples.ts';
import { createTempDirectory } from '../support/directories.ts';
import { parseCsvRows, renderTestReport } from './render.ts';
import { buildSampleFinding } from './sample.ts';

const clock = systemClock(new Date('2026-12-08T10:00:00Z'));

async function parseFiles(files, run = createTempDirectory()) {
  return (await parse({ directory: createTempDirectory(files), run, clock })).run;
}

describe('a capture without Terraform', () => {
  let run: string;
  beforeAll(async () => {
    run = createTempDirectory();
    cpSync(resolvePackagePath('captures/run'), run, { recursive: true });
    await parseFiles({}, run);
  });

  it('is not called complete when a call was denied', async () => {
    expect(await renderTestReport(run, 'html')).toMatch(/Completeness<\/a><\/h3><strong>Partial</);
  });

  it('names every provider that lacks Terraform, and still shows an open default rule', async () => {
    const markdown = await renderTestReport(run, 'markdown');
    expect(markdown).toContain('No Terraform for Google Cloud was found. No Terraform for Heroku was found.');
    expect(markdown).toMatch(/`default-allow-ssh`.*opens SSH/);
  });

  it('lists once the step that closes a gap of both providers', async () => {
    expect((await renderTestReport(run, 'html')).match(/Run in the repository that holds it/g)).toHaveLength(1);
  });

  it('has the same resources as that capture with Terraform', async () => {
    const declared = createTempDirectory();
    cpSync(resolvePackagePath('captures/run'), declared, { recursive: true });
    await parse({ directory: resolvePackagePath('captures/workspace'), run: declared, clock });
    const { resources, findings } = diffRuns(declared, run);
    expect([resources.changed, resources.removed, findings.resolved]).toEqual([[], [], []]);
  });

  it('shows both parts of a window that contains no complete month', async () => {
    expect(await renderTestReport(run, 'markdown')).toMatch(
      /OpenAI \| Nov 2026 \(incomplete.*\n\| OpenAI \| Dec 2026 \(open/,
    );
  });

  it('keeps the advice on unknown spend word for word when anonymized', async () => {
    const listAdvice = async (anonymize) =>
      parseCsvRows(await renderTestReport(run, 'csv', { table: 'gaps', anonymize })).map((gap) => gap.advice);
    expect(await listAdvice(true)).toEqual(await listAdvice(false));
    expect((await listAdvice(true)).join()).toContain('--billing-table PROJECT.DATASET.TABLE');
  });
});

describe('a run of billing data alone', () => {
  it('opens its workbook with the total, and ties that to the invoice', async () => {
    const run = await parseFiles({ [COST_TABLE_NAME]: COST_TABLE });
    const sheets = await readExcelFile(Buffer.from(await renderTestReport(run, 'xlsx')));
    const getSheetRows = (name) => sheets.find(({ sheet }) => sheet === name).data;
    expect(getSheetRows('Summary')).toContainEqual(['Google Cloud net, Jan 2026, USD invoiced', 1444.11]);
    expect(getSheetRows('Reconciliation')[1]).toEqual([
      COST_TABLE_NAME,
      'gcp',
      'USD',
      'invoiced',
      1444.11,
      1444.11,
      0,
      5,
      0,
      true,
      null,
    ]);
    await expect(renderTestReport(run, 'csv')).rejects.toThrow('drift-report.json. For its spend, add --table spend.');
  });

  it('names the largest services, and says that a row could not be read', async () => {
    const run = await parseFiles({
      'billing.csv': `invoice.month,project.id,service.description,sku.description,cost,currency
202611,shop,Cloud Run,CPU,5.00,USD
202611,shop,Cloud SQL,vCPU,70.00,USD
202611,shop,BigQuery,Analysis,n/a,USD
`,
    });
    for (const anonymize of [false, true]) {
      const markdown = await renderTestReport(run, 'markdown', { anonymize });
      expect(markdown).toContain('The spend totals lack 1 billing row that could not be read.');
      expect(markdown).toMatch(/Cloud SQL \| \\\$70\.00 \|\n.*Cloud Run \| \\\$5\.00/);
    }
  });
});

describe('a run of code alone', () => {
  it('says what the code uses in Markdown and in the workbook', async () => {
    const run = await parseFiles({
      'requirements.txt': 'flask==3.0.0\nopenai==1.59.0\n',
      'app.py': 'from openai import OpenAI\nOpenAI().chat.completions.create(model="gpt-4o", messages=[])\n',
    });
    expect(await renderTestReport(run, 'markdown')).toMatch(/Technologies \|.*Flask[\s\S]*AI models \| gpt-4o \|/);
    const sheets = await readExcelFile(Buffer.from(await renderTestReport(run, 'xlsx')));
    const firstCells = (name) => sheets.find(({ sheet }) => sheet === name).data.map(([cell]) => cell);
    expect(firstCells('Technologies')).toContain('Flask');
    expect(firstCells('AI models')).toEqual(['model_id', 'gpt-4o']);
  });
});

describe('a run of Heroku source alone', () => {
  it('tells what only a Procfile knows from what Terraform declares', async () => {
    const run = await parseFiles({
      'main.tf': 'resource "heroku_app" "a" {\n  name = "shop"\n  region = "us"\n}\n',
      Procfile: 'web: node server.js\n',
    });
    const rows = parseCsvRows(await renderTestReport(run, 'csv', { table: 'inventory' }));
    expect(Object.fromEntries(rows.map(({ name, seen_in }) => [name, seen_in]))).toEqual({
      shop: 'terraform',
      web: 'procfile',
    });
  });
});

it('refers to no gap when an unverified finding has none', () => {
  const getRemediation = (reason) => getFindingRemediation(buildSampleFinding('x', 'unverified', { reason }));
  expect(getRemediation('one_off')).toBeNull();
  expect(getRemediation('maybe_default')).toContain('declare it in Terraform');
});
