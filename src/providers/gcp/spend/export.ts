import { ALL_DAYS_MASK } from '../../../spend/days.ts';
import type { BillingLayout, BillingRow, BillingTable, TableReader } from '../../../spend/files/layout.ts';
import { type Charge, type Credit, type CreditKind, SOURCE_RANKS, sumCredits } from '../../../spend/ledger.ts';
import type { Money } from '../../../spend/money.ts';
import { type ExactAmount, toMoney } from '../../../spend/sum.ts';
import { createDimensionReader, getChargeKind, getUndatedPeriod, getUsageDays, SHARED_COLUMNS } from './columns.ts';
import { GCP_SPEND_MESSAGES } from './messages.ts';
import { createLabelReader, getCreditKind, isNestedCell, parseCreditList } from './nested.ts';

/** The columns in which a flat file has summed the credits of each type. */
const DISCOUNTS = {
  committedusagediscount: 'committed_usage_discount',
  committedusagediscountdollarbase: 'committed_usage_discount',
  feeutilizationoffset: 'committed_usage_discount',
  sustainedusagediscount: 'sustained_usage_discount',
  freetier: 'free_tier',
  promotion: 'other',
  promotions: 'other',
  discount: 'other',
  discounts: 'other',
  subscriptionbenefit: 'other',
  resellermargin: 'other',
} as const satisfies Record<string, CreditKind>;

type Discount = keyof typeof DISCOUNTS;
const DISCOUNT_FIELDS = Object.keys(DISCOUNTS) as Discount[];

const COLUMNS = {
  ...SHARED_COLUMNS,
  ...(Object.fromEntries(DISCOUNT_FIELDS.map((field) => [field, [field]])) as Record<Discount, string[]>),
  month: ['invoicemonth'],
  usageMonth: ['month', 'usagemonth', 'billingmonth', 'billingperiod'],
  start: ['usagestarttime', 'usagestartdate', 'usagedate', 'date', 'day'],
  end: ['usageendtime'],
  endDate: ['usageenddate'],
  cost: ['cost', 'grosscost', 'costbeforecredits', 'totalcost', 'costusd', 'totalcostusd'],
  net: ['netcost', 'costaftercredits'],
  list: ['costatlist', 'listcost'],
  listUsd: ['costatlistusd'],
  credits: ['credits', 'totalcredits', 'creditstotal', 'creditsamount', 'creditamount'],
  creditType: ['creditstype', 'credittype', 'creditsname'],
  costType: ['costtype'],
  projectLabels: ['projectlabels'],
  labelKey: ['labelskey', 'labelkey'],
  labelValue: ['labelsvalue', 'labelvalue'],
  resource: ['resourcename'],
  globalName: ['resourceglobalname'],
} as const;

type Field = keyof typeof COLUMNS;

const AMOUNT_FIELDS = ['cost', 'net', 'list', 'listUsd'] as const;

/** Any vendor's file can have `service` and `cost` columns. One of these identifies Google. */
const GOOGLE_COLUMNS = ['servicedescription', 'skudescription', 'usagestarttime', 'invoicemonth', 'billingaccountid'];

/** BigQuery's standard and detailed exports, as JSON or flattened to columns, and flat summaries of them. */
export const billingExportLayout: BillingLayout<Field> = {
  kind: { provider: 'gcp', layout: 'bigquery_standard', basis: 'reported', rank: SOURCE_RANKS.export },
  columns: COLUMNS,
  totalFields: AMOUNT_FIELDS,
  hasSeparateCredits: true,
  matchesHeader: (hasField, keys) =>
    AMOUNT_FIELDS.some(hasField) &&
    (hasField('service') || hasField('sku') || hasField('project')) &&
    GOOGLE_COLUMNS.some((key) => keys.has(key)),
  createReader: createExportReader,
};

function createExportReader(table: BillingTable<Field>): TableReader<Field> {
  const { accumulator, hasField } = table;
  const amountField = AMOUNT_FIELDS.find(hasField) ?? 'cost';
  const readDimensions = createDimensionReader(table, amountField);
  const getCostCenter = createLabelReader(table.centers);
  const discounts = DISCOUNT_FIELDS.filter(hasField);
  const ignoredDiscountCurrencies = new Set<string>();
  const undated = hasField('month') || hasField('usageMonth') || hasField('start') ? null : getUndatedPeriod(table);

  function readPeriod(row: BillingRow<Field>): Pick<Charge, 'month' | 'monthBasis' | 'days' | 'day' | 'detail'> {
    const invoiced = row.readMonth('month');
    const stated = invoiced ?? row.readMonth('usageMonth');
    const isInStatedMonth = (candidate: { month: string }): boolean => candidate.month === stated;
    const start = row.readDate('start', isInStatedMonth);
    const month = stated ?? start?.month ?? null;
    const monthBasis = invoiced ? 'invoice' : 'usage';
    if (month === null)
      return { monthBasis, ...(undated ?? row.throwEmptyField(hasField('start') ? 'start' : 'month')) };
    if (!start) return { month, monthBasis, days: hasField('start') ? 0 : ALL_DAYS_MASK };
    const endDate = row.readDate('endDate', isInStatedMonth);
    const days = getUsageDays(month, start, endDate ?? row.readDate('end', isInStatedMonth), endDate !== null);
    return { month, monthBasis, days, day: start.day, detail: start.time };
  }

  function readCredits(row: BillingRow<Field>): Credit[] {
    if (row.getCell('credits') === '[]') return [];
    if (isNestedCell(row.getCell('credits'))) return row.parseCell('credits', parseCreditList) ?? [];
    const byType = discounts.flatMap((field) => asCredit(DISCOUNTS[field], row.readCredit(field)));
    const total = row.readCredit('credits');
    if (!total) return byType;
    // A total beside the columns of some types already holds them.
    const rest = total.minus(sumCredits(byType));
    return [...byType, ...asCredit(getCreditKind(row.readText('creditType')), rest)];
  }

  function readAmounts(row: BillingRow<Field>): { amount: ExactAmount; credits: Credit[] } {
    const amount = row.readExactAmount(amountField) ?? row.throwEmptyField(amountField);
    const credits = readCredits(row);
    if (amountField === 'net') return { amount: toMoney(amount).minus(sumCredits(credits)), credits };
    if (credits.length > 0) return { amount, credits };
    const net = row.readAmount('net');
    if (net) return { amount, credits: asCredit('other', net.minus(toMoney(amount))) };
    // Without a column for its amount, a credit is a row of its own.
    const type = row.getCell('credits') === undefined ? row.readText('creditType') : '';
    return type === '' ? { amount, credits } : { amount: 0, credits: [{ kind: getCreditKind(type), amount }] };
  }

  return {
    readRow(row) {
      const { month, monthBasis, days, day, detail } = readPeriod(row);
      const { account, accountName, currency, scope, scopeName, service, sku, region } = readDimensions(row);
      const { amount, credits } = readAmounts(row);
      // A list price in dollars is no use beside costs in another currency.
      const isUsd = currency === 'USD' || currency === '';
      const list = row.readExactAmount('list') ?? (isUsd ? row.readExactAmount('listUsd') : null);
      if (amountField === 'listUsd' && !isUsd && credits.length > 0) {
        ignoredDiscountCurrencies.add(currency);
        credits.length = 0;
      }
      const name = row.readText('resource');
      const globalName = row.readText('globalName');
      const labelKey = row.readText('labelKey');
      const labels = labelKey === '' ? row.getCell('labels') : `${labelKey}:${row.readText('labelValue')}`;
      accumulator.add({
        account,
        accountName,
        month,
        monthBasis,
        days,
        currency:
          amountField === 'listUsd' ? 'USD' : currency || (list === null ? '' : table.getColumnCurrency('listUsd')),
        scope,
        scopeName,
        service,
        sku,
        region,
        kind: getChargeKind(row.readText('costType')),
        resource: name || globalName ? { name, globalName } : undefined,
        labelCenter: getCostCenter(labels, row.getCell('projectLabels')),
        amount,
        list: amountField === 'listUsd' ? amount : list,
        credits,
        day,
        detail: accumulator.hashesRows
          ? `${detail} ${typeof labels === 'string' ? labels : JSON.stringify(labels)}`
          : '',
      });
    },
    finishTable() {
      const { statement } = accumulator;
      for (const currency of ignoredDiscountCurrencies)
        accumulator.addNote(GCP_SPEND_MESSAGES.discountCurrencyDiffers({ currency }));
      const detailed = hasField('resource') || hasField('globalName');
      const isListPrice = amountField === 'list' || amountField === 'listUsd';
      if (isListPrice || discounts.length > 0 || !hasField('start')) statement.layout = 'flat';
      else if (detailed) statement.layout = 'bigquery_detailed';
      if (!hasField('start')) statement.rank = SOURCE_RANKS.summary;
      if (isListPrice) statement.basis = 'list_price';
      if (!hasField('credits') && !hasField('net') && !hasField('creditType') && discounts.length === 0) {
        accumulator.addNote(GCP_SPEND_MESSAGES.noCreditsColumn());
      }
      if (hasField('labelKey') || (hasField('credits') && hasField('creditType'))) {
        accumulator.addNote(GCP_SPEND_MESSAGES.rowsMayBeJoined());
      }
      return undefined;
    },
  };
}

function asCredit(kind: CreditKind, amount: Money | null): Credit[] {
  return amount && !amount.isZero() ? [{ kind, amount }] : [];
}
