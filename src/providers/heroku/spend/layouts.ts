import { addDays, countWindowDays } from '../../../model/calendar.ts';
import { asObject } from '../../../model/values.ts';
import { ALL_DAYS_MASK, getWindowDayMask } from '../../../spend/days.ts';
import { getCellText } from '../../../spend/files/cells.ts';
import type { ParsedDate } from '../../../spend/files/dates.ts';
import type { ProviderFileFormats } from '../../../spend/files/layout.ts';
import { type BillingLayout, BillingRow, type BillingTable } from '../../../spend/files/layout.ts';
import { getSingleMonth } from '../../../spend/files/period.ts';
import { InvalidCellError, NotBillingDataError } from '../../../spend/files/problems.ts';
import { listLedgerEntries, type PartitionFields, SOURCE_RANKS } from '../../../spend/ledger.ts';
import { type Money, ZERO } from '../../../spend/money.ts';
import { addHerokuInvoice, HEROKU_INVOICES } from './invoice.ts';
import { createInvoiceLine, HEROKU_BILLING_SERVICES, inferHerokuCategory, parseInvoiceLine } from './lines.ts';
import { HEROKU_SPEND_MESSAGES } from './messages.ts';

// But for `heroku_invoices`, other tools write these layouts and Heroku documents none of them.

const PERIOD = {
  month: ['period', 'billingperiod', 'month'],
  start: ['periodstart', 'billingperiodstart'],
  end: ['periodend', 'billingperiodend'],
  currency: ['currency'],
} as const;

const APP_COSTS = {
  dynos: ['dynocost', 'dynototal'],
  units: ['dynounits'],
  addons: ['addontotal', 'addoncost', 'addonstotal'],
  platform: ['platformtotal', 'platformcost'],
  total: ['total'],
} as const;

type Period = keyof typeof PERIOD;

const REPORT = { provider: 'heroku', basis: 'reported', rank: SOURCE_RANKS.export } as const;

/** The period and currency of a row. Without a period column, the month is taken from the file name. */
function readPartitionFields<Field extends string>(
  row: BillingRow<Field | Period>,
  table: BillingTable<Field | Period>,
  amountField: Field,
): PartitionFields {
  const start = row.readDate('start', ({ dayOfMonth }) => dayOfMonth === 1);
  const isOneMonthAfterStart = ({ day }: ParsedDate): boolean =>
    Math.abs(countWindowDays({ since: start?.day ?? day, until: day }) - 29) <= 2;
  const end = row.readDate('end', isOneMonthAfterStart);
  const month = start?.month ?? row.readMonth('month') ?? getSingleMonth(table.period);
  if (month === null && (table.hasField('start') || table.hasField('month')))
    row.throwEmptyField(table.hasField('start') ? 'start' : 'month');
  return {
    month,
    monthBasis: 'invoice',
    days:
      month && start && end ? getWindowDayMask(month, { since: start.day, until: addDays(end.day, 1) }) : ALL_DAYS_MASK,
    currency: row.readCurrency('currency') ?? table.getColumnCurrency(amountField),
  };
}

/** Reads each object of a JSON list as a row of its own. One bad cell rejects the whole invoice, never a part of it. */
function readListItems<Field extends string, Item>(
  row: BillingRow<Field>,
  field: Field,
  { cells }: BillingTable<Field>,
  read: (item: BillingRow<string>) => Item,
): Item[] {
  const readItems = (list: unknown): Item[] => {
    if (!Array.isArray(list)) throw new InvalidCellError(HEROKU_SPEND_MESSAGES.cellNotList());
    return list.map((item, index) => {
      try {
        return read(new BillingRow((name) => asObject(item)[name], String, cells));
      } catch (error) {
        throw error instanceof InvalidCellError
          ? new InvalidCellError(HEROKU_SPEND_MESSAGES.invalidItem({ position: index + 1, problem: error.problem }), [
              index,
              ...error.path,
            ])
          : error;
      }
    });
  };
  return row.parseCell(field, readItems) ?? row.throwInvalidField(field, HEROKU_SPEND_MESSAGES.cellAbsent());
}

const HEROKU_TERM = /heroku|\bdynos?\b|\badd-?[\s_]?ons?\b|private\sspace/i;

/** Any vendor's invoice can have these columns, so its name, its preamble or one of its lines must point to Heroku. */
function rejectOtherVendor({
  accumulator: { statement },
  preamble,
}: Pick<BillingTable<never>, 'accumulator' | 'preamble'>): undefined {
  const lines = listLedgerEntries(statement.partitions).flatMap(({ service, sku }) => sku || service);
  const texts = [statement.source, ...[...preamble].flat().map(getCellText), ...lines];
  if (lines.length === 0 || texts.some((text) => HEROKU_TERM.test(text))) return;
  throw new NotBillingDataError(
    statement.source,
    'is an invoice that names no Heroku product. If it is Heroku’s, put "heroku" in its name',
  );
}

const enterpriseCsv: BillingLayout<Period | keyof typeof APP_COSTS | 'app'> = {
  kind: { ...REPORT, layout: 'enterprise_csv' },
  columns: { ...PERIOD, ...APP_COSTS, app: ['app', 'appname'] },
  totalFields: ['total'],
  matchesHeader: (hasField) =>
    hasField('app') &&
    (hasField('dynos') || hasField('units')) &&
    (hasField('addons') || hasField('platform') || hasField('total') || hasField('dynos')),
  createReader: (table) => ({
    readRow(row) {
      const { accumulator, hasField } = table;
      const partitionFields = readPartitionFields(row, table, 'total');
      const app = row.readText('app');
      const [addon, platform, total] = [row.readAmount('addons'), row.readAmount('platform'), row.readAmount('total')];
      const units = hasField('dynos') ? null : row.readAmount('units');
      // Units are not money. What dynos cost is then what the total leaves over.
      const dyno = row.readAmount('dynos') ?? total?.minus(addon ?? ZERO).minus(platform ?? ZERO) ?? null;
      if (!dyno && !addon && !platform && !units) row.throwEmptyField(hasField('dynos') ? 'dynos' : 'total');
      if (!dyno && units && !units.isZero()) {
        accumulator.addNote(HEROKU_SPEND_MESSAGES.unitsWithoutTotal());
        accumulator.statement.isTruncated = true;
      }
      if (units && partitionFields.month) {
        accumulator.statement.units.push({
          provider: 'heroku',
          account: '',
          month: partitionFields.month,
          scope: app || null,
          units: { dynos: units.toNumber() },
        });
      }
      for (const charge of createAppLines(app, { dyno, addon, platform }))
        accumulator.add({ ...partitionFields, ...charge });
      accumulator.recordCoverage(partitionFields);
      if (total) accumulator.addStatedTotal(total);
    },
  }),
};

const enterpriseJson: BillingLayout<Period | 'apps' | 'total'> = {
  kind: { ...REPORT, layout: 'enterprise_json' },
  columns: { ...PERIOD, apps: ['apps'], total: ['total', 'totalamount'] },
  totalFields: [],
  matchesHeader: (_, keys) => ['dynocost', 'addoncost', 'platformcost'].some((key) => keys.has(`apps[]${key}`)),
  createReader: (table) => ({
    readRow(row) {
      const [partitionFields, total] = [readPartitionFields(row, table, 'total'), row.readAmount('total')];
      const lines = readListItems(row, 'apps', table, (app) => {
        const readCost = (field: string): Money | null =>
          app.getCell(field) === undefined ? null : app.readRequiredAmount(field);
        return createAppLines(app.readText('name'), {
          dyno: readCost('dyno_cost'),
          addon: readCost('addon_cost'),
          platform: readCost('platform_cost'),
        });
      });
      for (const charge of lines.flat()) table.accumulator.add({ ...partitionFields, ...charge });
      if (total) table.accumulator.addStatedTotal(total);
    },
  }),
};

function createAppLines(
  app: string,
  costs: Record<'dyno' | 'addon' | 'platform', Money | null>,
): ReturnType<typeof createInvoiceLine>[] {
  return (['dyno', 'addon', 'platform'] as const).flatMap((category) => {
    const cost = costs[category];
    return cost && !cost.isZero() ? createInvoiceLine(app, HEROKU_BILLING_SERVICES[category], '', cost) : [];
  });
}

const invoiceCsv: BillingLayout<Period | 'description' | 'amount'> = {
  kind: { ...HEROKU_INVOICES, layout: 'invoice_csv' },
  columns: { ...PERIOD, description: ['description'], amount: ['amount'] },
  totalFields: ['amount'],
  matchesHeader: (hasField) => hasField('description') && hasField('amount') && hasField('start') && hasField('end'),
  createReader: (table) => ({
    readRow: (row) =>
      table.accumulator.add({
        ...readPartitionFields(row, table, 'amount'),
        ...parseInvoiceLine(row.readText('description'), row.readRequiredAmount('amount')),
      }),
    finishTable: () => rejectOtherVendor(table),
  }),
};

const lineItemCsv: BillingLayout<Period | 'app' | 'category' | 'cost'> = {
  kind: { ...REPORT, layout: 'line_item_csv' },
  columns: { ...PERIOD, app: ['resourcename'], category: ['category'], cost: ['cost'] },
  totalFields: ['cost'],
  matchesHeader: (hasField) => hasField('app') && hasField('category') && hasField('cost'),
  createReader: (table) => ({
    readRow(row) {
      const service = HEROKU_BILLING_SERVICES[inferHerokuCategory(row.readText('category')) ?? 'other'];
      table.accumulator.add({
        ...readPartitionFields(row, table, 'cost'),
        ...createInvoiceLine(row.readText('app'), service, '', row.readRequiredAmount('cost')),
      });
    },
    finishTable: () => rejectOtherVendor(table),
  }),
};

/** An invoice with a total and a list of described lines. The two layouts differ only in their names. */
function defineItemisedJsonLayout(
  layout: string,
  total: string,
  lines: string,
): BillingLayout<Period | 'id' | 'total' | 'lines'> {
  return {
    kind: { ...HEROKU_INVOICES, layout },
    columns: { ...PERIOD, id: ['invoiceid', 'number', 'id'], total: [total], lines: [lines] },
    totalFields: [],
    matchesHeader: (hasField, keys) =>
      hasField('total') &&
      keys.has(`${lines}[]description`) &&
      keys.has(`${lines}[]amount`) &&
      (hasField('start') || keys.has('invoiceid')),
    createReader: (table) => ({
      readRow(row) {
        const partitionFields = {
          ...readPartitionFields(row, table, 'total'),
          document: getCellText(row.getCell('id')),
        };
        const stated = row.readAmount('total');
        const charges = readListItems(row, 'lines', table, (item) =>
          parseInvoiceLine(item.readText('description'), item.readRequiredAmount('amount'), item.readText('app_name')),
        );
        for (const charge of charges) table.accumulator.add({ ...partitionFields, ...charge });
        if (stated) table.accumulator.addStatedTotal(stated);
      },
      finishTable: () => rejectOtherVendor(table),
    }),
  };
}

const API_FIELDS = [
  'id',
  'number',
  'state',
  'total',
  'period_start',
  'period_end',
  'charges_total',
  'credits_total',
  'platform_total',
  'addons_total',
  'database_total',
];

/** The API's invoices, saved to a file. */
const savedInvoices: BillingLayout = {
  kind: { ...HEROKU_INVOICES, layout: 'heroku_invoices' },
  columns: Object.fromEntries(API_FIELDS.map((name) => [name, [name.replace('_', '')]])),
  totalFields: [],
  matchesHeader: (hasField) => hasField('charges_total') && hasField('total') && hasField('period_start'),
  createReader: ({ accumulator }) => ({
    readRow(row) {
      const invalidField = addHerokuInvoice(accumulator, row.getCell, '');
      if (invalidField) row.throwInvalidField(invalidField, HEROKU_SPEND_MESSAGES.cellMalformed());
    },
  }),
};

export const HEROKU_FILE_FORMATS: ProviderFileFormats = {
  // Last, because columns such as `description` and `amount` occur in other providers' files.
  detectionOrder: 3,
  layouts: [
    savedInvoices,
    enterpriseCsv,
    enterpriseJson,
    invoiceCsv,
    lineItemCsv,
    defineItemisedJsonLayout('invoice_json', 'total', 'charges'),
    defineItemisedJsonLayout('api_invoice_json', 'totalamount', 'lineitems'),
  ],
};
