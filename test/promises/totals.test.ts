import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createOpenaiService } from '../cloud/openai.ts';
import { buildExportRow, joinSampleLines, toJsonLines } from '../spend/samples.ts';
import { createProject } from './support.ts';

const DAYS = Array.from({ length: 30 }, (_, index) => `2025-09-${String(index + 1).padStart(2, '0')}`);
const createExport = (getRow: (day: string) => object = () => ({})) =>
  toJsonLines(DAYS.map((day) => buildExportRow({ day, cost: 10, ...getRow(day) })));
const runSpend = (files: Record<string, unknown>) => createProject(files).spend();
const listNets = (rows, key: string) =>
  rows.filter(({ net }) => Number(net) !== 0).map((row) => `${row[key]} ${row.net}`);

function createInvoice(
  account: string,
  date: string,
  due: number,
  rows: [project: string, service: string, cost: number, sku?: string][],
) {
  const preamble = [
    `Invoice number,${account}${date},`,
    `Invoice date,${date},`,
    `Billing account ID,${account},`,
    'Currency,USD,',
    `Total amount due,${due},`,
  ];
  const header = 'Billing account name,Project ID,Service description,SKU description,Cost type,Unrounded Cost ($)';
  const body = rows.map(
    ([project, service, cost, sku = 'Core']) => `${account},${project},${service},${sku},Usage,${cost}`,
  );
  return { [`cost-${account}-${date}.csv`]: joinSampleLines(...preamble, header, ...body) };
}

const createOpenaiExport = (...rows: [project: string, item: string, amount: number][]) =>
  joinSampleLines(
    'start_time,amount_value,amount_currency,line_item,project_id',
    ...DAYS.flatMap((day) =>
      rows.map(([project, item, amount]) => `${Date.parse(day) / 1000},${amount},usd,"${item}",${project}`),
    ),
  );

describe('two files', () => {
  it('are not shards of one extract because their names end in timestamps', async () => {
    const files = { 'billing-202510011200.json': createExport(), 'billing-202510051200.json': createExport() };
    expect((await runSpend(files)).totals).toEqual(['2025-09 300.00']);
  });

  it('count once when one row was corrected, and add up when they are of different projects', async () => {
    const corrected = await runSpend({
      'billing.json': createExport(),
      'billing (1).json': createExport((day) => (day === DAYS[3] ? { cost: 12 } : {})),
    });
    expect(corrected.totals).toEqual(['2025-09 302.00 incomplete']);
    expect(corrected.stderr).toMatch(/billing \(1\)\.json and billing\.json .* --billing/);
    expect(
      (await runSpend({ 'billing-a.json': createExport(), 'billing-b.json': createExport(() => ({ project: 'lab' })) }))
        .totals,
    ).toEqual(['2025-09 600.00']);
  });

  it('take the days of the download that ends later as final', async () => {
    const early = toJsonLines(DAYS.slice(0, 10).map((day) => buildExportRow({ day, cost: day === DAYS[9] ? 4 : 10 })));
    expect((await runSpend({ 'billing-early.json': early, 'billing.json': createExport() })).totals).toEqual([
      '2025-09 300.00',
    ]);
  });

  it.each([
    ['bquxjob_1.csv', 'bquxjob_2.csv', 'invoice_month,service_description,cost,currency\n202509,'],
    [
      'A_Reports, 2025-09-01 — 2025-09-30, a.csv',
      'A_Reports, 2025-09-01 — 2025-09-30, b.csv',
      'Currency,Service description,Unrounded subtotal\nUSD,',
    ],
  ])('with equal keys and other amounts leave the month incomplete: %s', async (first, second, start) => {
    const createFile = (cost: number) => `${start}Cloud Run,${cost}${start.includes('cost') ? ',USD' : ''}\n`;
    const { totals, profile } = await runSpend({ [first]: createFile(40), [second]: createFile(70) });
    expect(totals).toEqual(['2025-09 70.00 incomplete']);
    for (const name of [first, second]) expect(profile.unknown[0].what).toContain(name);
  });

  it('of OpenAI in two groupings give one total, and each its own breakdown', async () => {
    const byProject = createOpenaiExport(['proj_a', '', 2], ['proj_b', '', 1]);
    const { totals, profile } = await runSpend({
      'cost-a.csv': byProject,
      'cost-b.csv': createOpenaiExport(['', 'gpt-5, input', 3]),
      'cost-c.csv': createOpenaiExport(['', '', 3]),
    });
    expect([totals, listNets(profile.by_scope, 'scope'), listNets(profile.by_service, 'service')]).toEqual([
      ['2025-09 90.00'],
      ['proj_a 60.00', 'proj_b 30.00'],
      ['gpt-5 90.00'],
    ]);
  });
});

describe('absent data', () => {
  it.each([
    [[0, 2], '2025-09 600.00 incomplete'],
    [[0, 1], '2025-09 600.00'],
  ])('with the shards %j gives %s', async (numbers, total) => {
    const files = Object.fromEntries(numbers.map((number) => [`billing-00000000000${number}.json`, createExport()]));
    expect((await runSpend(files)).totals).toEqual([total]);
  });

  it('of one account leaves its month incomplete, unless the account is closed', async () => {
    const files = {
      ...createInvoice('AAA', '2025-08-31', 5, [['shop', 'Cloud Run', 5]]),
      ...createInvoice('AAA', '2025-09-30', 7, [['shop', 'Cloud Run', 7]]),
      ...createInvoice('BBB', '2025-08-31', 20, [['lab', 'Vertex AI', 20]]),
    };
    const open = await runSpend(files);
    expect([open.totals, open.stderr]).toEqual([
      ['2025-08 25.00', '2025-09 7.00 incomplete'],
      expect.stringContaining('BBB'),
    ]);
    const { totals, profile } = await runSpend({ ...files, '.stocktake.yaml': 'closed_accounts: { BBB: 2025-08 }' });
    expect(totals).toEqual(['2025-08 25.00', '2025-09 7.00']);
    for (const rows of [profile.breakdown, profile.by_scope, profile.by_service]) {
      expect(rows.reduce((sum, { change }) => sum + Number(change), 0)).toBe(-18);
    }
  });

  it.each([
    [30, '2025-09 30.00', 'Not itemised -20.00'],
    [80, '2025-09 80.00 incomplete', 'Not itemised 30.00'],
  ])('in an invoice of 50 with %i due is a line of its own', async (due, total, line) => {
    const { totals, profile } = await runSpend(createInvoice('AAA', '2025-09-30', due, [['shop', 'Cloud Run', 50]]));
    expect([totals, listNets(profile.by_service, 'service')]).toEqual([[total], ['Cloud Run 50.00', line]]);
  });

  it('after the day on which a file was saved leaves its month incomplete', async () => {
    const name = 'A_Reports, 2025-09-01 — 2025-09-30.csv';
    const project = createProject({ [name]: 'Service description,Unrounded subtotal (€)\nCloud Run,5\n' });
    utimesSync(join(project.directory, name), new Date('2025-09-12'), new Date('2025-09-12'));
    expect((await project.spend()).totals).toEqual(['2025-09 5.00 incomplete']);
  });

  it("of OpenAI's other projects leaves the month incomplete", async () => {
    const project = createProject();
    const costs = [{ day: DAYS[0], project_id: 'proj_a', line_item: 'gpt-5, input', amount: 3 }];
    await project.captureFrom(
      'openai',
      [createOpenaiService({ costs })],
      ['--month', '2025-09', '--openai-project', 'proj_a'],
    );
    expect((await project.spend()).totals).toEqual(['2025-09 3.00 incomplete']);
  });
});

describe('a file', () => {
  it('among test data is skipped by name', async () => {
    const { totals, stderr } = await runSpend({
      'billing.json': createExport(),
      'test/fixtures/sample-billing.json': createExport(() => ({ project: 'fake' })),
    });
    expect([totals, stderr]).toEqual([['2025-09 300.00'], expect.stringContaining('sample-billing.json')]);
  });

  it('of Reports in German is read by its arithmetic, and one that does not add up is named', async () => {
    const createReport = (subtotal: string) =>
      joinSampleLines(
        'Dienst;Dienst-ID;Listenpreis (€);Verhandelt (€);Programme (€);Sonstige (€);Ungerundet (€);Summe (€)',
        `Cloud Run;152E-C115-5142;100,00;0,00;-10,00;-5,50;${subtotal};${subtotal}`,
        ';;;;;Zwischensumme;84,50;84,50',
        ';;;;;Steuer;10,00;10,00',
        ';;;;;Gesamt;94,50;94,50',
      );
    const { totals, profile, stderr } = await runSpend({
      'Konto_Berichte, 2025-09-01 — 2025-09-30.csv': createReport('84,50'),
      'Konto_Berichte, 2025-08-01 — 2025-08-31.csv': createReport('999,00'),
    });
    expect([totals, listNets(profile.by_service, 'service')]).toEqual([
      ['2025-09 94.50'],
      ['Cloud Run 84.50', 'Tax 10.00'],
    ]);
    expect(stderr).toContain('2025-08-31.csv: Skipped');
  });

  it("in OpenAI's layout of 2024 is read in dollars", async () => {
    const file = joinSampleLines(
      'timestamp,currency,name,cost,project_id,cost_in_major,date',
      '1725148800.0,usd,GPT-4,730.0,,7.30,2024-09-01',
    );
    expect((await runSpend({ 'cost.csv': file })).totals).toEqual(['2024-09 7.30 incomplete']);
  });

  it("is Heroku's only when it names a Heroku product, with any kind of space", async () => {
    const createLines = (description: string) =>
      joinSampleLines('description,amount,period_start,period_end', `${description},25,2025-09-01,2025-09-30`);
    const { profile, stderr } = await runSpend({
      'invoice-a.csv': createLines('Dyno\u00a0usage\u00a0for\u00a0shop'),
      'invoice-b.csv': createLines('Log retention'),
    });
    expect([listNets(profile.by_scope, 'scope'), stderr]).toEqual([
      ['shop 25.00'],
      expect.stringContaining('invoice-b.csv: Skipped'),
    ]);
  });

  it("with only $ takes its own account's currency, and no other's", async () => {
    const report = 'Service description,Unrounded subtotal ($)\nCloud Run,9\n';
    const { profile, stderr } = await runSpend({
      ...createInvoice('Acme', '2025-08-31', 5, [['shop', 'Cloud Run', 5]]),
      'Acme_Reports, 2025-09-01 — 2025-09-30.csv': report,
      'Chile_Reports, 2025-09-01 — 2025-09-30.csv': report,
    });
    expect(profile.totals.map(({ month, currency }) => `${month} ${currency}`)).toEqual([
      '2025-09 $',
      '2025-08 USD',
      '2025-09 USD',
    ]);
    expect(stderr).toContain('--currency');
  });
});

it("splits an invoice by its export's labels, and warns of a rule that matches nothing", async () => {
  const { profile, stderr } = await runSpend({
    ...createInvoice('0123AB-4567CD-89EF01', '2025-09-30', 320, [['shop', 'Compute Engine', 320]]),
    'billing.json': createExport((day) => (day < DAYS[10] ? { labels: [{ key: 'team', value: 'ml' }] } : {})),
    '.stocktake.yaml': 'cost_centers: { retail: { projects: [shop, shpo] }, research: { labels: { team: ml } } }',
  });
  expect(listNets(profile.by_cost_center, 'cost_center')).toEqual(['retail 220.00', 'research 100.00']);
  expect(stderr.match(/lists \w+/g)).toEqual(['lists shpo']);
});

it('says that the usage figure leaves out commitment fees', async () => {
  const project = createProject(
    createInvoice('AAA', '2025-09-30', 70, [
      ['shop', 'Compute Engine', 50],
      ['shop', 'Compute Engine', 20, 'Commitment v1'],
    ]),
  );
  expect((await project.parse()).stdout).toMatch(/\$50(\.00)?\/month across 1 service, before commitment fees/);
});
