import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { formatMoney, formatPercent } from '../../src/report/formatting.ts';
import { computeGraphLayout } from '../../src/report/html/layout.ts';
import { computeSha256 } from '../../src/text/hash.ts';
import { writeFiles } from '../support/directories.ts';
import { buildCodeArtifacts } from './code-sample.ts';
import { createTempRun, renderTestReport } from './render.ts';
import {
  buildSampleArtifacts,
  buildSampleDriftReport,
  buildSampleFinding,
  buildSampleGap,
  buildSampleManifest,
  buildSampleSpendLine,
  buildSampleSpendProfile,
  buildTypicalRun,
  DENIED_CAPTURE,
  toUsdCost,
} from './sample.ts';

async function pageText(run): Promise<string> {
  const page = (await renderTestReport(run, 'html')) as string;
  return page
    .slice(page.indexOf('<main'), page.indexOf('</main>'))
    .replace(/<[^>]+>/g, ' ')
    .replace(/\s+/g, ' ');
}

describe('what the page states', () => {
  const clean = [buildSampleFinding('a', 'in_sync'), buildSampleFinding('b', 'in_sync')];

  it.each([
    ['No drift: 2 resources match Terraform', buildSampleArtifacts(clean)],
    [
      'No drift in the 2 resources that could be checked',
      buildSampleArtifacts([...clean, buildSampleFinding('c', 'unverified')]),
    ],
    [
      'No drift in the 2 resources that could be checked',
      buildSampleArtifacts(clean, { drift: { gaps: [buildSampleGap('other')] } }),
    ],
    ['1 resource differs from Terraform', buildSampleArtifacts([...clean, buildSampleFinding('c', 'missing')])],
    [
      'Nothing was compared Google Cloud (zorbix-prod). Ignore rules cover 1 resource.',
      buildSampleArtifacts([buildSampleFinding('a', 'ignored')]),
    ],
    [
      'Drift was not assessed',
      buildSampleArtifacts([buildSampleFinding('a', 'unverified')], { drift: { assessed: false } }),
    ],
  ])('opens with "%s"', async (headline, run) => {
    expect(await pageText(run)).toContain(headline);
    expect(await renderTestReport(run, 'markdown')).toContain(headline.replace(/ Google.*/, ''));
  });

  it('gives no coverage and no count of drift when nothing was assessed', async () => {
    const text = await pageText(
      buildSampleArtifacts([buildSampleFinding('a', 'unverified')], { drift: { assessed: false } }),
    );
    expect(text).toContain('Terraform coverage Not assessed');
    expect(text).not.toMatch(/%|0 findings|in sync/i);
  });

  it('calls the cost of drift unknown, not zero, when no price is known', async () => {
    const text = await pageText(buildSampleArtifacts([buildSampleFinding('a', 'unmanaged')]));
    expect(text).toContain('Cost of unmanaged resources Unknown');
    expect(text).not.toContain('$0');
  });

  it('never adds one currency or basis to another', async () => {
    const costs = [
      toUsdCost('0.10'),
      toUsdCost('0.20'),
      { ...toUsdCost('7.00'), basis: 'list_price' },
      { ...toUsdCost('5.00'), currency: 'EUR' },
    ];
    const text = await pageText(
      buildSampleArtifacts(
        costs.map((cost, index) => buildSampleFinding(`b${index}`, 'unmanaged', { monthly_cost: cost })),
      ),
    );
    expect(text).toContain('$7.00 a month at list price, and €5.00 as reported, and $0.30 as reported.');
  });

  it('dates each source by itself', async () => {
    const parts = [
      buildSampleManifest({ one: true }, { captured_at: '2026-01-05T08:00:00.000Z' }),
      buildSampleManifest(
        { two: true },
        { id: 'heroku-1', provider: 'heroku', captured_at: '2026-03-01T10:00:00.000Z' },
      ),
      buildSampleManifest({ three: true }, { id: 'gcp-2', captured_at: '2026-03-10T09:00:00.000Z' }),
    ];
    const record = {
      ...parts[0],
      sources: parts.flatMap((each) => each.sources),
      captures: parts.flatMap((each) => each.captures),
    };
    const run = buildSampleArtifacts(clean, { manifest: record });
    for (const output of [await pageText(run), await renderTestReport(run, 'markdown')]) {
      expect(output).toMatch(/5 Jan 2026, 08:00 UTC.{1,2}64 days old/);
      expect(output).toMatch(/1 Mar 2026, 10:00 UTC.{1,2}9 days old/);
      expect(output).toMatch(/10 Mar 2026, 09:00 UTC.{1,2}3 hours old/);
    }
  });

  it('warns when a capture is newer than the parse', async () => {
    const run = buildSampleArtifacts(clean, {
      manifest: buildSampleManifest({ 'zorbix-prod': true }, { captured_at: '2026-03-10T11:00:00.000Z' }),
    });
    expect(await pageText(run)).toContain('Google Cloud was captured after the last parse');
  });

  it('renders a run with spend alone, and takes its gaps from the captures', async () => {
    const text = await pageText({
      spendProfile: buildSampleSpendProfile([buildSampleSpendLine('Cloud SQL', '80.00')]),
      manifest: buildSampleManifest({ shut: DENIED_CAPTURE }),
    });
    expect(text).toContain('Drift was not assessed');
    expect(text).toContain('$80.00');
    expect(text).toContain('Gaps that you can close');
    expect(text).not.toContain('Terraform coverage');
  });

  it('leads with the latest complete month, and marks the open one', async () => {
    const text = await pageText(buildTypicalRun());
    expect(text).toContain('$1,667.55 Feb 2026 $1,684.75 gross');
    expect(text).toContain('$130.10 Mar 2026 open');
  });

  it('gives a change only between two complete months', async () => {
    const buildMonths = (complete) => [
      buildSampleSpendLine('SQL', '1.00', { month: '2026-01', complete }),
      buildSampleSpendLine('SQL', '9.00', { change: '8.00' }),
    ];
    for (const format of ['html', 'markdown']) {
      expect(await renderTestReport({ spendProfile: buildSampleSpendProfile(buildMonths(true)) }, format)).toContain(
        '$8.00',
      );
      expect(
        await renderTestReport({ spendProfile: buildSampleSpendProfile(buildMonths(false)) }, format),
      ).not.toContain('$8.00');
    }
  });

  it('lists expired and unused ignore rules', async () => {
    const rules = [
      { line: 2, reason: 'Moving out', expires: '2026-01-31', status: 'expired', matched: 0 },
      { line: 7, reason: 'Old bucket', expires: null, status: 'unused', matched: 0 },
    ];
    const run = buildSampleArtifacts(clean, { drift: { ignore_rules: rules } });
    expect(await pageText(run)).toMatch(/yaml:2 Moving out 31 Jan 2026 0 Expired .*yaml:7 Old bucket Never 0 Unused/);
    expect(await renderTestReport(run, 'markdown')).toContain('| `.stocktake.yaml:2` | expired on 2026-01-31 |');
  });
});

it('gives the same bytes for the same run and clock', async () => {
  const run = createTempRun(buildTypicalRun());
  for (const format of ['html', 'markdown', 'csv', 'focus', 'mermaid', 'import', 'xlsx']) {
    const computeDigest = async () => computeSha256(await renderTestReport(run, format, { anonymize: true }));
    const first = await computeDigest();
    vi.setSystemTime(Date.now() + 86_400_000);
    expect(await computeDigest(), format).toBe(first);
    vi.useRealTimers();
  }
});

it('keeps the worst findings of a large inventory, and says what it left to the CSV', async () => {
  const findings = Array.from({ length: 2500 }, (_, index) =>
    buildSampleFinding(`b${index}`, index === 2499 ? 'missing' : 'in_sync'),
  );
  const text = await pageText({ drift: buildSampleDriftReport(findings) });
  expect(text).toContain('the first 2,000 of 2,500 findings. The other 500 are in the CSV');
  expect(text).toContain(' b2499 ');
  expect(text).not.toContain(' b2498 ');
});

it('lays out any graph, cycles too, with no node on another', async () => {
  const end = fc.integer({ min: 0, max: 11 });
  const graphs = fc
    .array(fc.record({ from: end, to: end }), { maxLength: 30 })
    .map((links) => links.filter(({ from, to }) => from !== to));
  const property = fc.property(graphs, (links) => {
    const { nodes, routes, height } = computeGraphLayout(12, links, 50);
    expect(routes).toHaveLength(links.length);
    for (const node of nodes) {
      expect(node.y >= 25 && node.y <= height - 24).toBe(true);
      expect(nodes.filter(({ column, y }) => column === node.column && Math.abs(y - node.y) < 49)).toEqual([node]);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 200 });
});

it('writes money digit for digit, and never rounds a share to all or nothing', () => {
  expect([formatMoney('1234567.50', 'USD'), formatMoney('-5.00', 'EUR'), formatMoney('1200', 'JPY')]).toEqual([
    '$1,234,567.50',
    '-€5.00',
    '1,200 JPY',
  ]);
  expect([0, 0.0004, 0.9996, 1].map(formatPercent)).toEqual(['0%', '0.1%', '99.9%', '100%']);
});

it('shows the stack, the AI workloads, the units, and models that spend and code disagree on', async () => {
  const text = await pageText(buildCodeArtifacts());
  expect(text).toContain('Runtime Python 3.12 Framework FastAPI weasel/badger.py:14 Database PostgreSQL');
  expect(text).toContain('gpt-4o openai.responses.create text generation medium confidence weasel/badger.py:14');
  expect(text).toMatch(/otter-agent .* agent session request gpt-4o/);
  expect(text).toMatch(/Paid for, and not in the code .* gpt-4-turbo OpenAI 1,200 \$310\.50/);
  expect(text).toMatch(/In the code, with no spend seen .* o3-mini OpenAI weasel\/badger\.py:14 Another repository/);
});

it("dates a capture made with a vendor's CLI, and shows no flag of its commands", async () => {
  const run = createTempRun({ drift: buildSampleDriftReport([buildSampleFinding('a', 'in_sync')]) });
  const command = 'gcloud sql instances list --access-token-file=canary --format=json';
  const captures = [{ command, file: 'sql.json', status: 'failed', note: 'canary' }];
  writeFiles(run, {
    'live-capture/manifest.json': { project: 'zorbix-prod', captured_at: '2026-03-01T10:00:00Z', captures },
  });
  const text = await pageText(run);
  expect(text).toContain('1 Mar 2026, 10:00 UTC');
  expect(text).toContain('gcloud sql instances list Failed');
  expect(text).not.toContain('canary');
});
