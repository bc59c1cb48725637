import { addDays, addMonths, countWindowDays } from '../../../model/calendar.ts';
import { ALL_DAYS_MASK } from '../../../spend/days.ts';
import { getCellText } from '../../../spend/files/cells.ts';
import { parseDateCandidates } from '../../../spend/files/dates.ts';
import type { BillingLayout, BillingRow, BillingTable, TableReader } from '../../../spend/files/layout.ts';
import { getSingleMonth } from '../../../spend/files/period.ts';
import { InvalidCellError } from '../../../spend/files/problems.ts';
import { SOURCE_RANKS } from '../../../spend/ledger.ts';
import { type Money, ZERO } from '../../../spend/money.ts';
import { createDimensionReader, getChargeKind, SHARED_COLUMNS } from './columns.ts';
import { GCP_SPEND_MESSAGES } from './messages.ts';
import { createLabelReader, getCreditKind } from './nested.ts';

const COLUMNS = {
  ...SHARED_COLUMNS,
  month: ['invoicemonth'],
  start: ['usagestartdate'],
  end: ['usageenddate'],
  creditType: ['credittype'],
  creditName: ['creditname'],
  costType: ['costtype'],
  unrounded: ['unroundedcost'],
  micros: ['costinmicros'],
  cost: ['cost'],
  list: ['listcost'],
} as const;

type Field = keyof typeof COLUMNS;

/** One invoice's usage can start a few days before its month. Rows further apart were pasted from several. */
const MAX_INVOICE_SPAN_DAYS = 40;

/** The billing console's cost table: one invoice, with credits, tax and the total as rows. */
export const costTableLayout: BillingLayout<Field> = {
  kind: { provider: 'gcp', layout: 'cost_table', basis: 'invoiced', rank: SOURCE_RANKS.invoice, isSingleInvoice: true },
  columns: COLUMNS,
  totalFields: ['unrounded', 'cost'],
  matchesHeader(hasField, keys, preamble) {
    if (!hasField('service') && !hasField('sku') && !hasField('project') && !hasField('projectName')) return false;
    if (hasField('unrounded') || hasField('micros')) return true;
    const invoice = preamble.has('invoicenumber') && preamble.has('billingaccountid');
    const rowsForCredits = hasField('costType') && !keys.has('usagestarttime') && !keys.has('credits');
    return hasField('cost') && (invoice || (rowsForCredits && (hasField('creditType') || hasField('start'))));
  },
  createReader: createCostTableReader,
};

function createCostTableReader(table: BillingTable<Field>): TableReader<Field> {
  const { accumulator, preamble, hasField, conventions } = table;
  const { statement } = accumulator;
  const amountField = (['unrounded', 'micros'] as const).find(hasField) ?? 'cost';
  const perUnit = amountField === 'micros' ? 1e6 : 1;
  const readDimensions = createDimensionReader(table, hasField('unrounded') ? 'unrounded' : 'cost');
  const getCostCenter = createLabelReader(table.centers);
  const document = parseInvoiceNumber(preamble.get('invoicenumber'));
  const invoiceDays = Object.values(parseDateCandidates(getCellText(preamble.get('invoicedate'))) ?? {}).flatMap(
    (candidate) => candidate?.day ?? [],
  );
  // Google dates an invoice on the last day of its month. A file may be named for the month in which it was paid.
  const stated =
    invoiceDays.find((day) => addDays(day, 1).endsWith('-01'))?.slice(0, 7) ?? getSingleMonth(table.period);
  const usageDays = new Map<string, number>();
  let last: { month: string | null; account: string; accountName: string; currency: string } | undefined;
  statement.statedTotal = readAmountDue(table);
  statement.statesAmountDue = statement.statedTotal !== null;

  function readMonth(row: BillingRow<Field>): string | null {
    const month = row.readMonth('month') ?? stated;
    if (month) return month;
    // Read in order that either can show which way round the other is written.
    const [start, end] = [row.readDate('start'), row.readDate('end')];
    const usageDate = end ?? start;
    if (usageDate) usageDays.set(usageDate.day, (usageDays.get(usageDate.day) ?? 0) + 1);
    return (conventions.severalMonths ? usageDate?.month : null) ?? last?.month ?? null;
  }

  return {
    readRow(row) {
      const costType = row.readText('costType');
      const cell = row.readAmount(amountField) ?? row.readAmount('cost')?.times(perUnit);
      const amount = (cell ?? row.throwEmptyField(amountField)).dividedBy(perUnit);
      if (/^total$/i.test(costType)) {
        statement.statedTotal ??= amount;
        return;
      }
      const dimensions = readDimensions(row);
      const month = readMonth(row);
      // The rounding row names no account.
      const account = dimensions.account || dimensions.accountName ? dimensions : (last ?? dimensions);
      last = { month, account: account.account, accountName: account.accountName, currency: dimensions.currency };
      const credit = row.readText('creditType') || row.readText('creditName');
      accumulator.add({
        ...dimensions,
        ...last,
        document,
        monthBasis: conventions.severalMonths ? 'usage' : 'invoice',
        days: ALL_DAYS_MASK,
        kind: getChargeKind(costType),
        labelCenter: getCostCenter(row.getCell('labels'), undefined),
        amount: credit ? ZERO : amount,
        list: credit ? null : row.readAmount('list'),
        credits: credit ? [{ kind: getCreditKind(credit), amount }] : [],
      });
    },
    finishTable() {
      if (amountField === 'cost') accumulator.addNote(GCP_SPEND_MESSAGES.noUnroundedCosts());
      const days = [...usageDays.keys()].sort();
      const span = countWindowDays({ since: days[0] ?? '', until: days.at(-1) ?? '' });
      if (span > MAX_INVOICE_SPAN_DAYS && !document && !conventions.severalMonths) return { severalMonths: true };
      const month = findMostFrequentMonth(usageDays) ?? inferInvoiceMonth(invoiceDays);
      // A table that was pasted together can start with rows that name no account.
      const [partitionWithAccount] = statement.partitions.filter(({ account, accountName }) => account ?? accountName);
      for (const partition of statement.partitions) {
        partition.month ??= month;
        if (partition.account === null && partitionWithAccount)
          Object.assign(partition, {
            account: partitionWithAccount.account,
            accountName: partitionWithAccount.accountName,
          });
      }
      return undefined;
    },
  };
}

/** A spreadsheet takes it for a quantity. One that was rounded to `5.12E+09` no longer tells two invoices apart. */
function parseInvoiceNumber(cell: unknown): string {
  const text = getCellText(cell).replace(/^'/, '');
  if (/^\d(?:[.,]\d+)?e\+\d+$/i.test(text)) return '';
  return /^[\d.,'\s]+$/.test(text) ? text.replace(/[.,]00?$|\D/g, '').replace(/^0+/, '') : text;
}

function readAmountDue({ preamble, cells, accumulator }: BillingTable<Field>): Money | null {
  try {
    return cells.parseAmount(preamble.get('totalamountdue'));
  } catch (error) {
    if (!(error instanceof InvalidCellError)) throw error;
    accumulator.addNote(GCP_SPEND_MESSAGES.amountDueInvalid({ problem: error.problem }));
    return null;
  }
}

function findMostFrequentMonth(rowsByDay: Map<string, number>): string | null {
  const rows = new Map<string, number>();
  for (const [day, count] of [...rowsByDay].sort()) rows.set(day.slice(0, 7), (rows.get(day.slice(0, 7)) ?? 0) + count);
  return [...rows].reverse().sort((a, b) => b[1] - a[1])[0]?.[0] ?? null;
}

/** An invoice dated early in a month is for the month before. */
function inferInvoiceMonth([day, ...others]: string[]): string | null {
  if (day === undefined || others.some((other) => other !== day)) return null;
  return addMonths(day.slice(0, 7), Number(day.slice(8)) < 15 ? -1 : 0);
}
