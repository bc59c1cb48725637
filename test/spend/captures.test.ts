import { afterEach, describe, expect, it, vi } from 'vitest';
import { prepareCapture } from '../../src/api/prepare-capture.ts';
import { createBigqueryService, type MockBillingExport } from '../cloud/bigquery.ts';
import { createHerokuBillingService, type MockHerokuBilling } from '../cloud/heroku-billing.ts';
import { createOpenaiService } from '../cloud/openai.ts';
import { type MockCloud, type MockService, startCloud } from '../cloud/server.ts';
import { captureFromMockCloud, createFakeClock } from '../support/capture.ts';
import { readTree } from '../support/directories.ts';
import { EXPORT, INVOICE_JSON, OPENAI_EXPORT } from './samples.ts';
import { readSpendFromFiles } from './support.ts';

const clouds: MockCloud[] = [];
afterEach(() => Promise.all(clouds.splice(0).map((cloud) => cloud.close())));

async function captureSpend(provider, services: MockService[], settings = {}, files = {}) {
  const cloud = await startCloud(services);
  clouds.push(cloud);
  const { run, source } = await captureFromMockCloud(cloud, provider, { spendOnly: true, ...settings });
  return { ...(await readSpendFromFiles(files, { run })), run, source, requests: cloud.requests };
}

describe('the BigQuery billing export', () => {
  const table = 'finance.billing.gcp_billing_export_resource_v1_0123AB_4567CD_89EF01';
  const rows = [
    {
      month: '2026-01',
      project: 'shop',
      service: 'Cloud SQL',
      cost: 100,
      credits: { PROMOTION: -15, FREE_TIER: -5 },
      resource: { name: 'db' },
    },
    { month: '2026-01', project: 'shop', service: 'Invoice', cost: '7.604', costType: 'tax' },
    { month: '2026-02', project: 'shop', service: 'Cloud SQL', cost: 120 },
    { month: '2026-03', day: 9, project: 'shop', service: 'Cloud SQL', cost: 3 },
  ];
  const runQuery = (source: Partial<MockBillingExport> = {}, settings = {}, files = {}, ...faults: MockService[]) =>
    captureSpend(
      'gcp',
      [...faults, createBigqueryService({ table, rows, ...source })],
      { billingTable: source.table ?? table, ...settings },
      files,
    );
  const listPostBodies = (requests) =>
    requests.filter(({ method }) => method === 'POST').map(({ body }) => JSON.parse(body));

  it('dry-runs, tells the bytes, and then runs the same SELECT with a cap', async () => {
    const onProgress = vi.fn();
    const { requests, profile, gcp, run } = await runQuery({ extra: { novel: 'CANARY' } }, { onProgress });
    const [dry, billed, ...others] = listPostBodies(requests);
    expect([dry.dryRun, billed.dryRun, billed.query, others]).toEqual([true, undefined, dry.query, []]);
    expect(billed).toMatchObject({ useLegacySql: false, maximumBytesBilled: expect.stringMatching(/^5\d{7}$/) });
    expect(billed.query).toMatch(/^SELECT [^;]* BETWEEN @first_month AND @last_month GROUP BY [\d, ]+$/);
    expect(JSON.stringify(onProgress.mock.calls)).toContain('scans 50.0 MiB');
    expect(profile.totals).toMatchObject([
      { gross: '100.00', credits: '-20.00', tax: '7.60', net: '87.60', complete: true },
      { net: '120.00', change: '32.40' },
      { open: true, days_covered: 1 },
    ]);
    expect(gcp.metadata.billing_period).toBe('2026-02');
    expect(JSON.stringify(readTree(run))).not.toContain('CANARY');
  });

  it.each([true, false])('asks a second time at a terminal, with the bytes (answer: %s)', async (answer) => {
    const prompter = { show: vi.fn(), confirm: vi.fn().mockResolvedValueOnce(true).mockResolvedValueOnce(answer) };
    const { requests, profile } = await runQuery({}, { consent: [], prompter });
    expect(prompter.show).toHaveBeenLastCalledWith(expect.stringContaining('52,428,800 bytes'));
    expect([listPostBodies(requests).length, profile.totals.length, profile.unknown.length]).toEqual(
      answer ? [2, 3, 0] : [1, 0, 1],
    );
  });

  it('does not run a huge query that nobody was asked about', async () => {
    const { requests, gaps } = await runQuery({ bytes: 2 ** 41 });
    expect([listPostBodies(requests).length, gaps]).toMatchObject([
      1,
      [{ detail: expect.stringContaining('over the limit'), closable: true }],
    ]);
  });

  it('waits for a slow job and reads every page', async () => {
    for (const source of [{ polls: 3, pageSize: 3 }, { pageSize: 1 }]) {
      expect((await runQuery(source)).nets).toEqual(['2026-01 87.60', '2026-02 120.00', '2026-03 3.00']);
    }
  });

  it('counts nothing of a result that was cut off', async () => {
    const denySecondPage: MockService = ({ query }) =>
      query.get('pageToken') === 'row-2' ? { status: 403 } : undefined;
    const { nets, profile } = await runQuery({ pageSize: 1 }, {}, {}, denySecondPage);
    expect([nets, profile.unknown.length]).toEqual([[], 1]);
  });

  it('finds out with a dry run that a view has no resource column', async () => {
    const { nets, gaps } = await runQuery({ table: 'finance.billing.my_view' }, { month: '2026-01' });
    expect([nets, gaps]).toEqual([['2026-01 87.60'], []]);
  });

  it('takes precedence over a file of the same month', async () => {
    const { nets, profile } = await runQuery({}, {}, { 'billing.csv': EXPORT });
    expect([nets![0], profile.reconciliation[0]!.months[0]!.reason]).toEqual([
      '2026-01 87.60',
      expect.stringContaining('the API beats a file'),
    ]);
  });

  it.each(['a.b', 'a.b.c`; DROP TABLE x', 'a.b.c d', 'a.b.*', 'a.b.c\nx', 'a.b.gcp_billing_export_focus_X'])(
    'refuses the table %j before consent',
    async (billingTable) => {
      await expect(
        prepareCapture('gcp', { env: {}, clock: createFakeClock(), spendOnly: true, billingTable }),
      ).rejects.toThrow(/--billing-table/);
    },
  );
});

describe('Heroku invoices', () => {
  const billing: MockHerokuBilling = {
    pageSize: 2,
    extra: { card_number: 'CANARY' },
    invoices: [
      { month: '2026-01', charges: 700 },
      { month: '2026-02', charges: 1200, credits: 500 },
      { month: '2026-03', charges: 210, through: '2026-03-10' },
    ],
    teams: [
      {
        name: 'acme',
        invoices: [{ month: '2026-02', charges: 30_050, platform: 20_000, addons: 5050, databases: 5000 }],
      },
      {
        name: 'big',
        enterprise: 'corp',
        usage: [{ month: '2026-02', apps: [{ app_name: 'erp', dynos: 12.5, data: 400 }] }],
      },
    ],
  };
  const account: MockService = ({ path }) =>
    path === '/account' ? { body: { email: 'deploy@example.com' } } : undefined;
  const captureInvoices = (changes = {}, settings = {}, files = {}) =>
    captureSpend('heroku', [account, createHerokuBillingService({ ...billing, ...changes })], settings, files);

  it('adds the accounts in dollars, marks the running month, and keeps units out of the money', async () => {
    const { profile, herokuBilling, run } = await captureInvoices();
    expect(profile.totals).toMatchObject([
      { month: '2026-01', net: '7.00', complete: true },
      { month: '2026-02', gross: '312.50', credits: '-5.00', net: '307.50', basis: 'invoiced' },
      { month: '2026-03', open: true },
    ]);
    expect(profile.reconciliation.map(({ difference }) => difference)).toEqual(['0.00', '0.00']);
    expect(profile.usage_units).toContainEqual(
      expect.objectContaining({ scope: 'erp', units: expect.objectContaining({ dynos: 12.5 }) }),
    );
    expect(herokuBilling).toMatchObject({ billing_period: '2026-02', total_monthly_cost: 307.5 });
    expect(JSON.stringify(readTree(run))).not.toContain('CANARY');
  });

  it('ties to the invoice’s total when its parts do not', async () => {
    const { profile } = await captureInvoices({
      teams: [],
      invoices: [{ month: '2026-01', charges: 1000, total: 1190 }],
    });
    expect(profile.by_service).toContainEqual(expect.objectContaining({ service: 'Not itemised', net: '1.90' }));
  });

  it('asks only about the team that was named', async () => {
    const { requests, run } = await captureInvoices({}, { teams: ['acme'] });
    expect(requests.map(({ path }) => path)).toEqual(['/account', '/teams', '/teams/acme/invoices']);
    expect(JSON.stringify(readTree(run))).not.toContain('big');
  });

  it('makes a denied team unknown, and no total complete', async () => {
    const { profile, gaps } = await captureInvoices({ teams: [{ name: 'acme', denied: true }] });
    expect([gaps, profile.unknown]).toMatchObject([[{ reason: 'denied' }], [{ scope: 'team acme' }]]);
    expect(profile.totals.some(({ complete }) => complete)).toBe(false);
  });

  it('takes precedence over a file in the totals, while the itemised file gives the billing profile', async () => {
    const { nets, herokuBilling } = await captureInvoices(
      { teams: [], invoices: [{ month: '2026-01', charges: 6000 }] },
      {},
      { 'invoice.json': INVOICE_JSON },
    );
    expect(nets).toEqual(['2026-01 60.00']);
    expect(herokuBilling).toMatchObject({
      source_file: 'invoice.json',
      parse_warnings: [expect.stringContaining('gives 60')],
    });
  });
});

describe('OpenAI', () => {
  it('takes each day from the API where it has it, and from a file otherwise', async () => {
    const costs = [{ day: '2026-01-15', project_id: 'proj_lab', line_item: 'whisper', amount: 0.5 }];
    const { profile } = await captureSpend(
      'openai',
      [createOpenaiService({ costs })],
      { since: '2026-01-15', until: '2026-03-01' },
      { 'cost.csv': OPENAI_EXPORT },
    );
    expect(profile.totals).toMatchObject([
      { month: '2026-01', net: '13.00', days_covered: 19, complete: false },
      { month: '2026-02', net: '0.00', complete: true },
    ]);
    expect(profile.reconciliation[0]!.months).toMatchObject([
      { counted: true, counted_net: '0.50', difference: '-0.08' },
    ]);
  });
});
