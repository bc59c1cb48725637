// One small file of each layout. All are synthetic, and all are for January 2026.

export const ACCOUNT = '0123AB-4567CD-89EF01';

export const joinSampleLines = (...rows: string[]) => `${rows.join('\n')}\n`;

const acme = `Acme,${ACCOUNT}`;

export const COST_TABLE_NAME = 'Acme_Cost table, 2026-01-01 — 2026-01-31.csv';
export const COST_TABLE = joinSampleLines(
  'Invoice number,5100000001,',
  'Invoice date,2026-01-31,',
  'Due date,2026-03-02,',
  'Billing ID,1111-2222-3333,',
  `Billing account ID,${ACCOUNT},`,
  'Currency,USD,',
  'Currency exchange rate,1,',
  'Total amount due,"$1,444.11",',
  'Billing account name,Billing account ID,Project name,Project ID,Service description,SKU description,Credit type,Cost type,Usage start date,Usage end date,Usage amount,Usage unit,Unrounded Cost ($),Cost ($)',
  `${acme},Shop,shop,Compute Engine,N2 Instance Core,,Usage,2025-12-31,2026-01-31,"2,976",hour,"1,234.504999","1,234.50"`,
  `${acme},Shop,shop,Compute Engine,N2 Instance Core,SUSTAINED_USAGE_DISCOUNT,Usage,2026-01-01,2026-01-31,,hour,-15.250000,-15.25`,
  `${acme},Données,data,Vertex AI,Gemini text input,,Usage,2026-01-14,2026-01-20,"1,200,000",count,100.004000,100.00`,
  `${acme},Shop,shop,,State sales tax (9.5%),,Tax,,,,,124.850000,124.85`,
  ',,,,,,,Rounding error,,,,,0.001001,0.01',
  ',,,,,,,Total,,,,,"1,444.110000","1,444.11"',
);

export const REPORTS_NAME = 'Acme_Reports, 2026-01-01 — 2026-01-31.csv';
export const REPORTS = joinSampleLines(
  'Service description,Service ID,Cost (£),Savings programs (£),Other savings (£),Unrounded subtotal (£),Subtotal (£),Percent change in subtotal compared to previous period',
  'Compute Engine,6F81-5844-456A,"1,234.50",-10.00,-5.25,"1,219.254999","1,219.25",29%',
  'Vertex AI,C7E2-9256-1C43,100.00,0.00,0.00,100.004000,100.00,New',
  ',,,,Subtotal,"1,319.258999","1,319.26"',
  ',,,,Tax,124.850000,124.85',
  ',,,,Filtered total,"1,444.108999","1,444.11"',
);

export const EXPORT_HEADER =
  'billing_account_id,service.description,sku.description,usage_start_time,project.id,labels,cost,currency,credits,invoice.month,cost_type';

export const EXPORT = joinSampleLines(
  EXPORT_HEADER,
  `${ACCOUNT},Compute Engine,N2 Instance Core,2026-01-13 23:00:00+00:00,shop,[],1234.504999,USD,"[{'name': 'Sustained', 'amount': -15.25, 'full_name': None, 'type': 'SUSTAINED_USAGE_DISCOUNT'}]",202601,regular`,
  `${ACCOUNT},Vertex AI,Gemini text input,2026-01-14 05:00:00+00:00,data,"[{'key': 'team', 'value': 'ml'}]",100.004,USD,[],202601,regular`,
  `${ACCOUNT},Cloud Logging,Log Volume,2026-02-01 03:00:00+00:00,data,[],5e-06,USD,[],202601,regular`,
  `${ACCOUNT},Invoice,Tax,2026-01-31 08:00:00+00:00,shop,[],124.85,USD,[],202601,tax`,
);

/** A row of the export as BigQuery writes it to JSON. */
export function buildExportRow({
  service = 'Compute Engine',
  sku = 'Core',
  project = 'shop',
  day = '2026-01-13',
  ...rest
}) {
  return {
    billing_account_id: ACCOUNT,
    service: { id: 'X', description: service },
    sku: { id: 'Y', description: sku },
    usage_start_time: `${day} 12:00:00 UTC`,
    project: { id: project, name: project, labels: [] },
    labels: [],
    currency: 'USD',
    credits: [],
    invoice: { month: day.slice(0, 7).replace('-', '') },
    cost_type: 'regular',
    ...rest,
  };
}

export const toJsonLines = (rows: object[]) => joinSampleLines(...rows.map((row) => JSON.stringify(row)));

const DETAILED_EXPORT = toJsonLines([
  buildExportRow({
    cost: 100,
    credits: [
      { amount: -15, type: 'PROMOTION' },
      { amount: -5, type: 'FREE_TIER' },
    ],
    resource: { name: 'web' },
  }),
  buildExportRow({ cost: 0.5, credits: null, day: '2026-01-14', resource: {} }),
]);

export const FLAT_EXPORT = joinSampleLines(
  'serviceDescription,skuDescription,projectID,region,invoiceMonth,costAtListUSD,committedUsageDiscount,sustainedUsageDiscount,freeTier,currency',
  'Compute Engine,N2 Instance Core,shop,us-central1,202601,1000.50,-400.25,-20,0,USD',
  'Compute Engine,Commitment v1: N2 Cpu in Americas for 3 Year,shop,us-central1,202601,250.25,0,0,0,USD',
  'Cloud Run,CPU Allocation Time,shop,us-central1,202601,499.50,0,0,-4.32,USD',
);

export const LEGACY_EXPORT = joinSampleLines(
  'Account ID,Line Item,Start Time,End Time,Project,Measurement1,Credit1,Credit1 Amount,Credit1 Currency,Cost,Currency,Project Number,Project ID,Project Name,Project Labels,Description',
  `${ACCOUNT},com.google.cloud/services/compute-engine/VmimageN1Standard_1,2026-01-31T23:00:00-08:00,2026-02-01T00:00:00-08:00,123456789012,m,SustainedUsageDiscount,-0.25,USD,1.14,USD,123456789012,shop,Shop,team:web,Standard Intel N1`,
  `${ACCOUNT},com.google.cloud/services/big-query/Storage,2026-01-30T00:00:00-08:00,2026-01-31T00:00:00-08:00,123456789012,m,,,,2.5,USD,123456789012,shop,Shop,team:web,Active Storage`,
);

export const FOCUS = joinSampleLines(
  'ProviderName,BillingAccountId,BillingPeriodStart,ChargePeriodStart,ChargePeriodEnd,ChargeCategory,ServiceName,ChargeDescription,SubAccountId,BilledCost,ListCost,BillingCurrency,x_Credits',
  `Google Cloud,${ACCOUNT},2026-01-01T08:00:00Z,2026-01-13T00:00:00Z,2026-01-14T00:00:00Z,Usage,Cloud SQL,vCPU,shop,80.25,110.5,EUR,"[{""Amount"":-20,""Type"":""PROMOTION""}]"`,
  `Google Cloud,${ACCOUNT},2026-01-01T08:00:00Z,2026-01-15T00:00:00Z,2026-01-16T00:00:00Z,Credit,Cloud SQL,Goodwill,shop,-5.5,0,EUR,[]`,
  `Google Cloud,${ACCOUNT},2026-01-01T08:00:00Z,2026-01-31T00:00:00Z,2026-02-01T00:00:00Z,Tax,Invoice,VAT,shop,14.2,0,EUR,[]`,
  'Other Cloud,42,2026-01-01T00:00:00Z,2026-01-13T00:00:00Z,2026-01-14T00:00:00Z,Usage,Machines,Hours,7,999.99,999.99,USD,[]',
);

export const OPENAI_EXPORT = joinSampleLines(
  'start_time,end_time,start_time_iso,end_time_iso,amount_value,amount_currency,line_item,project_id,organization_id',
  '1768262400,1768348800,2026-01-13T00:00:00+00:00,2026-01-14T00:00:00+00:00,12.504999000000000000000000,usd,"gpt-4o-2024-08-06, output",proj_web,org-example',
  '1768262400,1768348800,2026-01-13T00:00:00+00:00,2026-01-14T00:00:00+00:00,0E-6176,usd,"gpt-4o-2024-08-06, cached input",proj_web,org-example',
  '1768348800,1768435200,2026-01-14T00:00:00+00:00,2026-01-15T00:00:00+00:00,,,,,',
  '1768435200,1768521600,2026-01-15T00:00:00,2026-01-16T00:00:00,0.42,usd,whisper,proj_lab,org-example',
);

const ENTERPRISE_CSV = joinSampleLines(
  'app,dyno_units,addon_total,platform_total,period,total',
  'shop,4.5,200.50,10.00,2026-01,1310.50',
  'worker,1,9.00,0.00,2026-01,34.25',
);

export const INVOICE_CSV = joinSampleLines(
  'description,amount,period_start,period_end,currency',
  'Dyno usage for shop,"1,100.00",2026-01-01,2026-01-31,USD',
  'Add-on: Heroku Postgres for shop,200.50,2026-01-01,2026-01-31,USD',
  'Papertrail (tax-api),9.00,2026-01-01,2026-01-31,USD',
  'Goodwill credit,-5.00,2026-01-01,2026-01-31,USD',
);

const LINE_ITEM_CSV = joinSampleLines('resource_name,category,cost', 'shop,dyno,50.00', 'shop,addon,9.25');

export const INVOICE_JSON = {
  total: 59.25,
  period_start: '2026-01-01',
  period_end: '2026-02-01',
  charges: [
    { description: 'Dyno usage for shop', amount: 50 },
    { description: 'Heroku Redis (shop)', amount: 9.25 },
  ],
};

const API_INVOICE_JSON = {
  invoice_id: 'inv-1',
  period_start: '2026-01-01',
  total_amount: 59.25,
  line_items: [
    { description: 'Dynos', amount: 50, app_name: 'shop' },
    { description: 'Heroku Postgres', amount: '9.25', app_name: 'worker' },
  ],
};

const ENTERPRISE_JSON = {
  period: '2026-01',
  apps: [{ name: 'shop', dyno_cost: 50, addon_cost: 9.25, platform_cost: 0 }],
};

export const SAVED_INVOICES = [
  {
    number: 1,
    period_start: '01/01/2026',
    period_end: '01/31/2026',
    charges_total: 6425,
    credits_total: 500,
    total: 5925,
    state: 1,
  },
];

/** Each file with its layout, and its currency, gross, credits, tax and net. */
export const SAMPLES: [name: string, content: unknown, layout: string, totals: string][] = [
  [COST_TABLE_NAME, COST_TABLE, 'cost_table', 'USD 1334.51 -15.25 124.85 1444.11'],
  [REPORTS_NAME, REPORTS, 'reports', 'GBP 1334.51 -15.25 124.85 1444.11'],
  ['billing.csv', EXPORT, 'bigquery_standard', 'USD 1334.51 -15.25 124.85 1444.11'],
  ['billing.jsonl', DETAILED_EXPORT, 'bigquery_detailed', 'USD 100.50 -20.00 0.00 80.50'],
  ['flat-cost.csv', FLAT_EXPORT, 'flat', 'USD 1750.25 -424.57 0.00 1325.68'],
  ['billing-2026-01-31.csv', LEGACY_EXPORT, 'legacy', 'USD 3.64 -0.25 0.00 3.39'],
  ['focus-cost.csv', FOCUS, 'focus', 'EUR 100.25 -25.50 14.20 88.95'],
  ['cost_2026-01-13_2026-01-16.csv', OPENAI_EXPORT, 'openai_cost_export', 'USD 12.92 0.00 0.00 12.92'],
  ['heroku-billing.csv', ENTERPRISE_CSV, 'enterprise_csv', 'USD 1344.75 0.00 0.00 1344.75'],
  ['invoice.csv', INVOICE_CSV, 'invoice_csv', 'USD 1309.50 -5.00 0.00 1304.50'],
  ['invoice-2026-01.csv', LINE_ITEM_CSV, 'line_item_csv', 'USD 59.25 0.00 0.00 59.25'],
  ['invoice.json', INVOICE_JSON, 'invoice_json', 'USD 59.25 0.00 0.00 59.25'],
  ['api-invoice.json', API_INVOICE_JSON, 'api_invoice_json', 'USD 59.25 0.00 0.00 59.25'],
  ['enterprise-billing.json', ENTERPRISE_JSON, 'enterprise_json', 'USD 59.25 0.00 0.00 59.25'],
  ['invoices.json', SAVED_INVOICES, 'heroku_invoices', 'USD 64.25 -5.00 0.00 59.25'],
];
