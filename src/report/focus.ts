import { addMonths } from '../model/calendar.ts';
import { createNotice, createWarning, type Diagnostic } from '../model/diagnostic.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import { REPORT_COLUMN_PREFIX, type SpendFigures, type SpendProfile, type SpendTotal } from '../model/spend-profile.ts';
import { formatCount } from '../text/format.ts';
import type { ProviderPresenter } from './presenter.ts';
import { findPresenter } from './presenter.ts';
import { buildReportTable, type ReportTable } from './tables.ts';

const REPEATED_COST_NOTE = 'EffectiveCost, ListCost and ContractedCost repeat BilledCost';

/** The first match wins. */
const CATEGORIES: [RegExp, string][] = [
  [/vertex|gemini|generative|\bai\b|dialogflow|speech|vision|translat|natural language/i, 'AI and Machine Learning'],
  [/bigquery|dataflow|dataproc|composer|looker|dataplex/i, 'Analytics'],
  [/sql|spanner|firestore|datastore|bigtable|memorystore|alloydb|postgres|redis|key-value/i, 'Databases'],
  [/compute engine|kubernetes|cloud run|functions|app engine|dyno/i, 'Compute'],
  [/storage|filestore/i, 'Storage'],
  [/network|dns|cdn|load balanc|\bnat\b|vpn/i, 'Networking'],
  [/pub\/sub|kafka|cloud tasks|scheduler|workflows|eventarc|api gateway/i, 'Integration'],
  [/logging|monitoring|trace/i, 'Management and Governance'],
  [/secret manager|key management|kms|armor|security/i, 'Security'],
  [/artifact registry|container registry|cloud build|source repositor/i, 'Developer Tools'],
];

/** The billed rows as charges, in the mandatory columns of FOCUS 1.2, with remarks on what they leave out. */
export function buildFocusTable(
  { breakdown, totals }: SpendProfile,
  presenters: readonly ProviderPresenter[],
): {
  table: ReportTable;
  diagnostics: Diagnostic[];
} {
  const billedRows = breakdown.filter(({ basis }) => basis !== 'list_price');
  const datedRows = billedRows.flatMap((row) => (row.month === null ? [] : { ...row, month: row.month }));
  const accounts = new Map(totals.map((total) => [getTotalKey(total), getAccountId(total)]));
  const charges = datedRows.flatMap((row) =>
    Object.entries({ Usage: row.gross, Credit: row.credits, Tax: row.tax })
      .filter(([, amount]) => Number(amount) !== 0)
      .map(([category, amount]) => ({ ...row, category, amount })),
  );

  const table = buildReportTable(charges, [
    ['BilledCost', ({ amount }) => amount, 'amount'],
    ['BillingAccountId', (row) => accounts.get(getTotalKey(row)) ?? 'unknown'],
    ['BillingAccountName', () => null],
    ['BillingCurrency', ({ currency }) => currency],
    ['BillingPeriodEnd', ({ month }) => formatMonthStart(month, 1)],
    ['BillingPeriodStart', ({ month }) => formatMonthStart(month, 0)],
    ['ChargeCategory', ({ category }) => category],
    ['ChargeClass', () => null],
    ['ChargeDescription', ({ service, category }) => `${service}: ${category.toLowerCase()} for the month`],
    ['ChargePeriodEnd', ({ month }) => formatMonthStart(month, 1)],
    ['ChargePeriodStart', ({ month }) => formatMonthStart(month, 0)],
    ['ContractedCost', ({ amount }) => amount, 'amount'],
    ['EffectiveCost', ({ amount }) => amount, 'amount'],
    ['InvoiceIssuerName', ({ provider }) => SOURCE_TITLES[provider]],
    ['ListCost', ({ amount }) => amount, 'amount'],
    ['PricingQuantity', () => null],
    ['PricingUnit', () => null],
    ['ProviderName', ({ provider }) => SOURCE_TITLES[provider]],
    ['PublisherName', ({ provider }) => SOURCE_TITLES[provider]],
    [
      'ServiceCategory',
      ({ provider, service }) => findPresenter(presenters, provider)?.serviceCategory ?? inferServiceCategory(service),
    ],
    ['ServiceName', ({ service }) => service],
    ['SubAccountId', ({ scope }) => scope],
    ['SubAccountName', ({ scope }) => scope],
    [`${REPORT_COLUMN_PREFIX}Basis`, ({ basis }) => basis],
    [`${REPORT_COLUMN_PREFIX}Complete`, ({ complete }) => complete, 'flag'],
    [`${REPORT_COLUMN_PREFIX}CostCenter`, ({ cost_center }) => cost_center],
    [`${REPORT_COLUMN_PREFIX}Note`, () => REPEATED_COST_NOTE],
  ]);

  const diagnostics = [createNotice(`${REPEATED_COST_NOTE}.`)];
  const [listPriceRowCount, undatedRowCount] = [
    breakdown.length - billedRows.length,
    billedRows.length - datedRows.length,
  ];
  const csvHint = 'See --format csv --table spend.';
  if (listPriceRowCount > 0)
    diagnostics.push(
      createNotice(`Left out: ${formatCount(listPriceRowCount, 'row')} at list price, not billed. ${csvHint}`),
    );
  if (undatedRowCount > 0)
    diagnostics.push(createWarning(`Left out: ${formatCount(undatedRowCount, 'row')} of no known month. ${csvHint}`));
  if (datedRows.some(({ currency }) => !/^[A-Z]{3}$/.test(currency))) {
    diagnostics.push(
      createWarning(
        'A billing file names no currency code, so BillingCurrency is not ISO 4217 on its rows. Give the code with: stocktake spend --currency CODE',
      ),
    );
  }
  return { table, diagnostics };
}

function getTotalKey({ provider, month, currency, basis }: SpendFigures): string {
  return [provider, month, currency, basis].join(' ');
}

function getAccountId({ accounts }: SpendTotal): string | undefined {
  return accounts.length > 1 ? 'multiple' : accounts[0];
}

function inferServiceCategory(service: string): string {
  return CATEGORIES.find(([pattern]) => pattern.test(service))?.[1] ?? 'Other';
}

function formatMonthStart(month: string, monthOffset: number): string {
  return `${addMonths(month, monthOffset)}-01T00:00:00Z`;
}
