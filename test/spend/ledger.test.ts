import { Decimal } from 'decimal.js';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  ACCOUNT,
  buildExportRow,
  COST_TABLE,
  COST_TABLE_NAME,
  EXPORT,
  EXPORT_HEADER,
  FLAT_EXPORT,
  INVOICE_CSV,
  INVOICE_JSON,
  joinSampleLines,
  OPENAI_EXPORT,
  REPORTS,
  REPORTS_NAME,
  SAVED_INVOICES,
  toJsonLines,
} from './samples.ts';
import { readSpendFromFiles } from './support.ts';

const buildDailyRows = (month, days, row) =>
  Array.from({ length: days }, (_, index) =>
    buildExportRow({ day: `${month}-${String(index + 1).padStart(2, '0')}`, ...row }),
  );

describe('properties', () => {
  const generateAmounts = (max) =>
    fc.integer({ min: 0, max }).map((amount) => new Decimal(amount).dividedBy(1e6).toFixed());
  const charge = fc.record({
    project: fc.constantFrom('shop', 'data', ''),
    service: fc.constantFrom('Cloud Run', 'Cloud SQL', 'BigQuery'),
    month: fc.constantFrom('01', '02'),
    day: fc.integer({ min: 10, max: 13 }),
    cost: generateAmounts(50_000_000),
    credit: generateAmounts(5_000_000),
    type: fc.constantFrom('regular', 'regular', 'tax'),
  });
  const formatRow = ({ project, service, month, day, cost, credit, type }) =>
    `${ACCOUNT},${service},SKU,2026-${month}-${day} 10:00:00 UTC,${project},[],${cost},USD,"[{""amount"":-${credit}}]",2026${month},${type}`;
  // Two files whose rows differ only in their amounts may be versions of each other, and are not added.
  const selector = (row) => formatRow({ ...row, cost: 0, credit: 0 });
  const charges = fc.uniqueArray(charge, { minLength: 2, maxLength: 40, selector });
  const buildFile = (rows) => joinSampleLines(EXPORT_HEADER, ...rows.map(formatRow));
  const readTables = async (files) => {
    const { totals, breakdown } = (await readSpendFromFiles(files)).profile;
    return { totals: totals.map(({ sources: _, ...total }) => total), breakdown };
  };
  const assertProperty = async (property) => await fc.assert(property, { seed: 6, numRuns: 30 });

  it('row order changes nothing', () =>
    assertProperty(
      fc.property(
        charges.chain((rows) => fc.tuple(fc.constant(rows), fc.shuffledSubarray(rows, { minLength: rows.length }))),
        async ([rows, shuffled]) => {
          expect(await readTables({ 'billing.csv': buildFile(shuffled) })).toEqual(
            await readTables({ 'billing.csv': buildFile(rows) }),
          );
        },
      ),
    ));

  it('splitting a file, supplying it twice, or both, changes nothing', () =>
    assertProperty(
      fc.property(charges, fc.nat(), async (rows, cut) => {
        const splitIndex = 1 + (cut % (rows.length - 1));
        const unsharded = { 'billing.csv': buildFile(rows) };
        const shards = {
          'billing-a.csv': buildFile(rows.slice(0, splitIndex)),
          'billing-b.csv': buildFile(rows.slice(splitIndex)),
        };
        const expected = await readTables(unsharded);
        expect(await readTables(shards)).toEqual(expected);
        expect(await readTables({ ...unsharded, 'billing (1).csv': buildFile(rows.toReversed()) })).toEqual(expected);
        expect(await readTables({ ...shards, ...unsharded })).toEqual(expected);
        expect(await readTables({ ...shards, 'again/billing-b.csv': shards['billing-b.csv'] })).toEqual(expected);
      }),
    ));

  it('downloads of overlapping days count each row once', () =>
    assertProperty(
      fc.property(charges, async (rows) => {
        const files = {
          'billing-a.csv': buildFile(rows.filter(({ day }) => day <= 12)),
          'billing-b.csv': buildFile(rows.filter(({ day }) => day >= 11)),
        };
        expect(await readTables(files)).toEqual(await readTables({ 'billing.csv': buildFile(rows) }));
      }),
    ));

  it('net is the exact sum rounded once, and every table adds up across and down', () =>
    assertProperty(
      fc.property(charges, async (rows) => {
        const { profile } = await readSpendFromFiles({ 'billing.csv': buildFile(rows) });
        const sumAmounts = (amounts) =>
          Decimal.sum(0, ...amounts)
            .toDecimalPlaces(2)
            .toNumber() + 0;
        for (const total of profile.totals) {
          const monthRows = rows.filter(({ month }) => `2026-${month}` === total.month);
          expect(Number(total.net)).toBe(sumAmounts(monthRows.flatMap(({ cost, credit }) => [cost, `-${credit}`])));
          for (const table of [[total], profile.breakdown, profile.by_scope, profile.by_service]) {
            const tableRows = table.filter(({ month }) => month === total.month);
            expect(sumAmounts(tableRows.map(({ net }) => net))).toBe(Number(total.net));
            for (const { gross, credits, tax, net } of tableRows)
              expect(sumAmounts([gross, credits, tax])).toBe(Number(net));
          }
        }
      }),
    ));
});

describe('which source counts', () => {
  const reports = REPORTS.replaceAll('£', '$');

  it('lets the invoice count, and reconciles the export and the report against it', async () => {
    const short = EXPORT.replace(/.*Vertex.*\n/, '');
    const { profile, nets } = await readSpendFromFiles({
      [COST_TABLE_NAME]: COST_TABLE,
      'billing.csv': short,
      [REPORTS_NAME]: reports,
    });
    expect([nets, profile.totals[0]!.basis]).toEqual([['2026-01 1444.11'], 'invoiced']);
    expect(profile.reconciliation.map(({ months }) => months[0])).toMatchObject([
      { counted: true, reason: null },
      { counted: false, reason: expect.stringContaining('an invoice beats a summary report'), difference: '0.00' },
      { counted: false, counted_net: '1444.11', difference: '-100.00' },
    ]);
  });

  it('counts one of two groupings of a report, and one of two downloads', async () => {
    const byProject = joinSampleLines(
      'Project name,Project ID,Cost ($),Unrounded subtotal ($)',
      'Shop,shop,1444.11,1444.11',
    );
    const stale = reports.replace('100.004000', '60.000000');
    const files = { [REPORTS_NAME]: reports, [`a/${REPORTS_NAME}`]: byProject, [`b/${REPORTS_NAME}`]: stale };
    expect((await readSpendFromFiles(files)).nets).toEqual(['2026-01 1444.11']);
  });

  it('adds reports of different accounts, and of different halves of a month', async () => {
    const getReportName = (from, to) => `Acme_Reports, 2026-01-${from} — 2026-01-${to}.csv`;
    const halves = await readSpendFromFiles({
      [getReportName('01', '15')]: reports,
      [getReportName('16', '31')]: reports,
    });
    expect(halves.profile.totals).toMatchObject([{ net: '2888.22', complete: true }]);
    expect(
      (await readSpendFromFiles({ [REPORTS_NAME]: reports, [REPORTS_NAME.replace('Acme', 'Beta')]: reports })).nets,
    ).toEqual(['2026-01 2888.22']);
    expect((await readSpendFromFiles({ [REPORTS_NAME]: reports, [`Copy of ${REPORTS_NAME}`]: reports })).nets).toEqual([
      '2026-01 1444.11',
    ]);
  });

  it('adds two invoices of one month, and the two halves of one invoice', async () => {
    const two = { 'cost-1.csv': COST_TABLE, 'cost-2.csv': COST_TABLE.replace('5100000001', '5100000002') };
    expect((await readSpendFromFiles(two)).nets).toEqual(['2026-01 2888.22']);
    const rows = COST_TABLE.split('\n');
    const halves = {
      'cost-1.csv': joinSampleLines(...rows.slice(0, 11)),
      'cost-2.csv': joinSampleLines(...rows.slice(0, 9), ...rows.slice(11)),
    };
    expect((await readSpendFromFiles(halves)).profile.totals).toMatchObject([{ net: '1444.11', complete: true }]);
  });

  it('keeps rows that two shards have in common by chance', async () => {
    const [same, a, b] = [1, 2, 4].map((cost) => buildExportRow({ cost, sku: `SKU ${cost}` }));
    expect((await readSpendFromFiles({ 'billing-a.json': [same, a], 'billing-b.json': [same, b] })).nets).toEqual([
      '2026-01 8.00',
    ]);
    const extract = {
      'billing-000000000000.json': toJsonLines([same]),
      'billing-000000000001.json': toJsonLines([same]),
    };
    expect((await readSpendFromFiles(extract)).nets).toEqual(['2026-01 2.00']);
    expect((await readSpendFromFiles({ ...extract, 'billing.json': [same, same] })).nets).toEqual(['2026-01 2.00']);
  });

  it('counts one of two files of an invoice whose rows differ, and one of an export and its edited copy', async () => {
    const resaved = COST_TABLE.replace('1,234.504999', '1,234.50').replace('100.004000', '100.01');
    expect((await readSpendFromFiles({ 'cost.csv': COST_TABLE, 'cost-resaved.csv': resaved })).nets).toEqual([
      '2026-01 1444.11',
    ]);
    const { messages, nets } = await readSpendFromFiles({
      'billing.csv': EXPORT,
      'billing-edited.csv': EXPORT.replace('100.004', '90'),
    });
    expect(nets).toEqual((await readSpendFromFiles({ 'billing.csv': EXPORT })).nets);
    expect(messages).toEqual([expect.stringMatching(/incomplete\. billing\.csv and billing-edited\.csv .* --billing/)]);
  });

  it('counts the standard or the detailed export, never both', async () => {
    const detailed = [1, 2].map((cost) => buildExportRow({ cost, resource: { name: `vm-${cost}` } }));
    const { nets, profile } = await readSpendFromFiles({
      'billing-standard.json': [buildExportRow({ cost: 3 })],
      'billing-detailed.json': detailed,
    });
    expect([nets, profile.totals[0]!.sources]).toEqual([['2026-01 3.00'], ['billing-detailed.json']]);
  });

  it('takes the later figure for an OpenAI day that was downloaded twice', async () => {
    const files = { 'cost-early.csv': OPENAI_EXPORT.replace('0.42', '0.10'), 'cost-late.csv': OPENAI_EXPORT };
    expect((await readSpendFromFiles(files)).nets).toEqual(['2026-01 12.92']);
  });
});

describe('months', () => {
  it('has gross 100, credits -20 and net 80, takes null credits as none, and calls recent days provisional', async () => {
    const rows = [
      buildExportRow({ cost: 100, credits: [{ amount: -15 }, { amount: -5 }] }),
      buildExportRow({ cost: 0, credits: null }),
    ];
    const readTotalsAt = async (now) =>
      (await readSpendFromFiles({ 'billing.json': rows }, { now: new Date(now) })).profile.totals;
    expect(await readTotalsAt('2026-01-14')).toMatchObject([
      { gross: '100.00', credits: '-20.00', net: '80.00', open: true, provisional: true },
    ]);
    expect(await readTotalsAt('2026-02-02')).toMatchObject([{ open: false, provisional: true }]);
    expect(await readTotalsAt('2026-02-20')).toMatchObject([{ provisional: false, complete: false, days_covered: 1 }]);
  });

  it('puts usage of 1 August on July’s invoice in July, and states the basis', async () => {
    const rows = [buildExportRow({ cost: 5, day: '2025-08-01', invoice: { month: '202507' } })];
    expect((await readSpendFromFiles({ 'billing.json': rows })).profile.totals).toMatchObject([
      { month: '2025-07', month_basis: 'invoice' },
    ]);
  });

  const rows = [
    ...buildDailyRows('2026-01', 31, { cost: 10 }),
    buildExportRow({ service: 'Cloud SQL', cost: 50 }),
    ...buildDailyRows('2026-02', 28, { cost: 10 }),
    buildExportRow({
      service: 'BigQuery',
      project: 'data',
      cost: 200,
      day: '2026-02-03',
      labels: [{ key: 'team', value: 'ml' }],
    }),
    buildExportRow({ service: 'Cloud Run', project: 'lab', cost: 1, day: '2026-02-03' }),
    ...buildDailyRows('2026-03', 9, { cost: 10 }),
  ];

  it('profiles the latest complete month, with its change and its movers, and never extrapolates', async () => {
    const { profile, gcp } = await readSpendFromFiles({ 'billing.json': rows });
    expect(profile.totals).toMatchObject([
      { net: '360.00', change: null, complete: true },
      { net: '481.00', change: '121.00', complete: true },
      { net: '90.00', open: true, complete: false },
    ]);
    expect(gcp.metadata).toMatchObject({ billing_period: '2026-02', warnings: [] });
    expect(profile.movers.map(({ service, change }) => `${service} ${change}`)).toEqual([
      'BigQuery 200.00',
      'Cloud SQL -50.00',
      'Compute Engine -30.00',
      'Cloud Run 1.00',
    ]);
  });

  it('profiles the requested month, or says that it is unknown', async () => {
    expect((await readSpendFromFiles({ 'billing.json': rows }, { month: '2026-03' })).gcp.metadata.warnings).toEqual([
      expect.stringContaining('still open'),
    ]);
    const absent = await readSpendFromFiles({ 'billing.json': rows }, { month: '2025-06' });
    expect([absent.gcp, absent.profile.unknown[0]!.what]).toEqual([
      undefined,
      expect.stringContaining('2025-06 is unknown'),
    ]);
  });

  it('allocates by label before project, and leaves the rest explicitly unallocated', async () => {
    const centers = { retail: { projects: ['sh*', 'data'], apps: ['shop'] }, research: { labels: { team: 'ml' } } };
    const { profile } = await readSpendFromFiles({ 'billing.json': rows, 'invoice.json': INVOICE_JSON }, { centers });
    const centerRows = profile.by_cost_center.filter(
      ({ month, provider }) => month === '2026-02' || provider === 'heroku',
    );
    expect(centerRows.map(({ cost_center, net }) => `${cost_center} ${net}`)).toEqual([
      'retail 280.00',
      'research 200.00',
      'unallocated 1.00',
      'retail 59.25',
    ]);
    expect((await readSpendFromFiles({ 'billing.csv': EXPORT }, { centers })).profile.by_cost_center).toContainEqual(
      expect.objectContaining({ cost_center: 'research', net: '100.00' }),
    );
  });
});

describe('the Google Cloud billing profile', () => {
  it('keeps commitment fees out of the services, and states the discounts', async () => {
    const { gcp } = await readSpendFromFiles({ 'cost.csv': FLAT_EXPORT });
    expect(gcp.summary).toEqual({ total_monthly_spend: 1500, service_count: 2, currency: 'USD' });
    expect(gcp.services[0]).toMatchObject({
      gcp_service_type: 'google_compute_instance',
      monthly_cost: 1000.5,
      percentage_of_total: 0.667,
    });
    expect(gcp.commitments).toMatchObject({
      has_active_cuds: true,
      total_monthly_commitment_fees: 250.25,
      total_monthly_cud_credits: -400.25,
      effective_discount_percent: 10,
      details: [
        { type: 'resource_based', term: '3_year', region: 'us-central1', covered_services: ['Compute Engine'] },
      ],
    });
    expect(gcp.cost_basis).toEqual({
      uses_list_price: true,
      total_at_list: 1500,
      total_net_of_discounts: 1325.68,
      discount_breakdown: {
        committed_usage_discount: -400.25,
        sustained_usage_discount: -20,
        free_tier: -4.32,
        other: 0,
      },
    });
  });

  it('is at list price where the export has it, before credits and tax, while the ledger stays as billed', async () => {
    const rows = [
      buildExportRow({ cost: 90, cost_at_list: 100 }),
      buildExportRow({ cost: 7, cost_type: 'tax' }),
      buildExportRow({ service: 'Free', cost: 0 }),
    ];
    const { gcp, nets } = await readSpendFromFiles({ 'billing.json': rows });
    expect([
      gcp.summary.total_monthly_spend,
      gcp.services.length,
      gcp.cost_basis.discount_breakdown.other,
      nets,
    ]).toEqual([100, 1, -10, ['2026-01 97.00']]);
  });

  it.each([
    ['Vertex AI', 'Prediction', 10.01, 0.98],
    ['Vertex AI', 'Prediction', 10, 0.85],
    ['Gemini API', 'Tokens', 1, 0.95],
    ['Cloud Vision API', 'Labels', 1, 0.85],
    ['BigQuery', 'BigQuery ML model creation', 1, 0.8],
    ['Networking', 'Network Address Translation gateway', 1, 0],
  ])('rates %s, %s at %d as AI with confidence %d', async (service, sku, cost, confidence) => {
    const { gcp } = await readSpendFromFiles({ 'billing.json': [buildExportRow({ service, sku, cost })] });
    expect(gcp.ai_signals).toEqual({ detected: confidence > 0, confidence, services: confidence > 0 ? [service] : [] });
  });
});

describe('the Heroku billing profile', () => {
  it('names the app and category of each line', async () => {
    const { herokuBilling } = await readSpendFromFiles({ 'invoice.csv': INVOICE_CSV });
    expect(herokuBilling).toMatchObject({
      available: true,
      total_monthly_cost: 1304.5,
      billing_period: '2026-01',
      source_format: 'invoice_csv',
    });
    expect(herokuBilling!.line_items.map((item) => Object.values(item).join(' '))).toEqual([
      'shop addon 200.5',
      'shop dyno 1100',
      'tax-api addon 9',
      'unknown other -5',
    ]);
  });

  it('lets the lines win over a stated total, with a warning', async () => {
    const { herokuBilling } = await readSpendFromFiles({ 'invoice.json': { ...INVOICE_JSON, total: 70 } });
    expect(herokuBilling).toMatchObject({
      total_monthly_cost: 59.25,
      parse_warnings: [expect.stringContaining('states 70.00')],
    });
  });

  it('takes the latest closed period from its richer source', async () => {
    const running = {
      ...SAVED_INVOICES[0],
      number: 2,
      period_start: '2026-03-01',
      period_end: '2026-03-10',
      state: 0,
      payment_status: 'Paid',
    };
    const { herokuBilling, nets } = await readSpendFromFiles({
      'invoices.json': [...SAVED_INVOICES, running],
      'invoice.json': INVOICE_JSON,
    });
    expect(herokuBilling).toMatchObject({ billing_period: '2026-01', source_file: 'invoice.json', parse_warnings: [] });
    expect(nets).toEqual(['2026-01 59.25', '2026-03 59.25']);
  });

  it('never reads dyno units as money', async () => {
    const { profile } = await readSpendFromFiles({
      'billing.csv': joinSampleLines('app,dyno_units,addon_total,period', 'shop,40,9.50,2026-01'),
    });
    expect(profile.totals).toMatchObject([{ net: '9.50', complete: false }]);
    expect(profile.usage_units).toMatchObject([{ scope: 'shop', units: { dynos: 40 } }]);
  });
});
