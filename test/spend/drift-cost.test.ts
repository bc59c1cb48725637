import { describe, expect, it } from 'vitest';
import { buildExportRow, COST_TABLE, COST_TABLE_NAME } from './samples.ts';
import { readSpendFromFiles } from './support.ts';

const createFinding = (type, name, overrides = {}) => ({
  id: `${type} ${name} ${overrides.location ?? ''}`,
  provider: type.startsWith('heroku') ? 'heroku' : 'gcp',
  scope: 'shop',
  location: null,
  verdict: 'unmanaged',
  monthly_cost: null,
  ...{ type, name, ...overrides },
});

async function priceFindings(files, resources, outcomes = []) {
  const { joined, profile } = await readSpendFromFiles(files, { artifacts: { drift: { resources } }, outcomes });
  return {
    profile,
    cost: profile.drift_cost!,
    amounts: joined.drift!.resources.map(({ monthly_cost }) => monthly_cost?.amount ?? null),
  };
}

const buildComputeName = (path) => `//compute.googleapis.com/projects/123/zones/${path}`;

describe('Google Cloud', () => {
  const rows = [
    buildExportRow({
      cost: 30,
      credits: [{ amount: -5 }],
      resource: { name: 'projects/123/instances/web', global_name: buildComputeName('us-east1-b/instances/987') },
    }),
    buildExportRow({
      cost: 10.004,
      sku: 'Ram',
      resource: { name: 'web', global_name: buildComputeName('us-east1-b/instances/987') },
    }),
    buildExportRow({ cost: 4, resource: { name: 'web', global_name: buildComputeName('us-east1-b/disk/555') } }),
    buildExportRow({
      cost: 7,
      service: 'Cloud Storage',
      resource: { global_name: '//storage.googleapis.com/projects/_/buckets/logs' },
    }),
    buildExportRow({ cost: 500, service: 'Cloud SQL', resource: {} }),
    buildExportRow({ cost: 60, service: 'Cloud Spanner', resource: {} }),
    buildExportRow({ cost: 9, service: 'Cloud Spanner', project: 'elsewhere', resource: {} }),
  ];
  const resources = [
    createFinding('google_compute_instance', 'web', { location: 'us-east1-b' }),
    createFinding('google_compute_instance', 'web', { location: 'europe-west1-b' }),
    createFinding('google_compute_disk', 'web', { location: 'us-east1-b' }),
    createFinding('google_storage_bucket', 'logs', { verdict: 'in_sync', location: 'US' }),
    createFinding('google_sql_database_instance', 'only-one'),
  ];

  it('prices a resource from the rows that name it, and never from its service’s total', async () => {
    const { amounts, cost } = await priceFindings({ 'billing.json': rows }, resources);
    expect(amounts).toEqual(['35.00', null, '4.00', '7.00', null]);
    expect(cost).toMatchObject({ unmanaged_resources: 4, priced: 2, unpriced: 2 });
    expect(cost.totals).toEqual([
      {
        provider: 'gcp',
        month: '2026-01',
        currency: 'USD',
        basis: 'reported',
        amount: '39.00',
        resources: 2,
        partial: true,
      },
    ]);
  });

  it('lists the billed services in which the inventory has nothing, in the projects that it knows', async () => {
    const { cost } = await priceFindings({ 'billing.json': rows }, resources);
    expect(cost.services_without_inventory).toMatchObject([
      { scope: 'shop', service: 'Cloud Spanner', amount: '60.00' },
    ]);
  });

  it('still prices from the export when the invoice supersedes it, and from a copy only once', async () => {
    const { amounts } = await priceFindings(
      { 'billing.json': rows, 'billing-copy.json': rows, [COST_TABLE_NAME]: COST_TABLE },
      resources,
    );
    expect(amounts[0]).toBe('35.00');
  });

  it('prices neither of two resources that a plain name could mean', async () => {
    expect(
      (await priceFindings({ 'billing.json': [buildExportRow({ cost: 3, resource: { name: 'web' } })] }, resources))
        .cost.priced,
    ).toBe(0);
  });

  it('says how to get prices when no source names resources', async () => {
    const { cost, profile } = await priceFindings({ [COST_TABLE_NAME]: COST_TABLE }, resources);
    expect([cost.totals, profile.unknown]).toMatchObject([[], [{ advice: expect.stringContaining('detailed') }]]);
  });
});

describe('Heroku', () => {
  const createPrice = (cents, overrides = {}) => ({ cents, unit: 'month', ...overrides });
  const live = [
    ['formation', 'web', { size: 'Standard-2X', quantity: 3 }],
    ['formation', 'novel', { size: 'Quantum-M', quantity: 1 }],
    ['addon', 'db', { billed_price: createPrice(4000), plan: { name: 'pg:standard', price: createPrice(5000) } }],
    ['addon', 'deal', { billed_price: createPrice(0, { contract: true }), plan: { price: createPrice(9900) } }],
    ['addon', 'meter', { billed_price: createPrice(0), plan: { price: createPrice(0, { metered: true }) } }],
    ['addon', 'free', { plan: { price: createPrice(0) } }],
  ] as const;
  const outcomes = live.map(([kind, name, data]) => ({
    finding: createFinding(`heroku_${kind}`, name),
    live: { kind, name, scope: 'shop', data },
  }));

  it('uses list prices, and leaves contract and metered prices unknown', async () => {
    const { amounts, cost, profile } = await priceFindings(
      {},
      outcomes.map((each) => each.finding),
      outcomes,
    );
    expect(amounts).toEqual(['150.00', null, '40.00', null, null, '0.00']);
    expect(cost).toMatchObject({ unpriced: 3, totals: [{ basis: 'list_price', amount: '190.00' }] });
    expect(profile.by_scope).toMatchObject([{ scope: 'shop', basis: 'list_price', net: '190.00' }]);
    expect(profile.unknown[0]!.what).toContain('3 resources');
  });
});
