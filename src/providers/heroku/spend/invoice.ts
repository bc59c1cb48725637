import type { CostAccumulator } from '../../../spend/accumulator.ts';
import { ALL_DAYS_MASK } from '../../../spend/days.ts';
import { parseDateCandidates } from '../../../spend/files/dates.ts';
import { type BillingSourceKind, NOT_ITEMISED, type PartitionFields, SOURCE_RANKS } from '../../../spend/ledger.ts';
import { formatMoneyAmount, type Money, parseAmount, sumMoney, ZERO } from '../../../spend/money.ts';
import { createInvoiceLine, DATABASES_SERVICE, HEROKU_BILLING_SERVICES } from './lines.ts';
import { HEROKU_SPEND_MESSAGES } from './messages.ts';

export const HEROKU_INVOICES: Omit<BillingSourceKind, 'layout'> = {
  provider: 'heroku',
  basis: 'invoiced',
  rank: SOURCE_RANKS.invoice,
};

const SUBTOTALS = {
  platform_total: HEROKU_BILLING_SERVICES.platform,
  addons_total: HEROKU_BILLING_SERVICES.addon,
  database_total: DATABASES_SERVICE,
};

/** The state of an invoice that has not been issued. Its `payment_status` says "Paid" all the same. */
const OPEN_INVOICE_STATE = 0;

/** Adds an invoice as the API gives it, in cents and without lines. Returns the field that is unusable, if one is. */
export function addHerokuInvoice(
  accumulator: CostAccumulator,
  getField: (name: string) => unknown,
  account: string,
): string | null {
  const readDollars = (name: string): Money | null => parseAmount(getField(name))?.dividedBy(100) ?? null;
  // The schema shows 01/31/2014, and real responses have 2022-03-01.
  const readDate = (name: string) => parseDateCandidates(String(getField(name)))?.mdy;
  const [start, end, total] = [readDate('period_start'), readDate('period_end'), readDollars('total')];
  if (!start || !total) return start ? 'total' : 'period_start';

  const open = parseAmount(getField('state'))?.equals(OPEN_INVOICE_STATE) ?? false;
  const invoice: PartitionFields = {
    account,
    document: String(getField('number') ?? getField('id') ?? ''),
    month: start.month,
    monthBasis: 'invoice',
    days: open && end?.month === start.month ? 2 ** end.dayOfMonth - 1 : ALL_DAYS_MASK,
    open,
    currency: 'USD',
  };
  const addLine = (service: string, amount: Money): void => {
    if (!amount.isZero()) accumulator.add({ ...invoice, ...createInvoiceLine('', service, '', amount) });
  };
  accumulator.recordCoverage(invoice);
  accumulator.addStatedTotal(total);

  const credits = readDollars('credits_total')?.abs().negated() ?? ZERO;
  const charges = readDollars('charges_total') ?? total.minus(credits);
  const subtotals = Object.entries(SUBTOTALS).map(([name, service]) => ({
    service,
    amount: readDollars(name) ?? ZERO,
  }));
  const remainder = charges.minus(sumMoney(subtotals, ({ amount }) => amount));
  // Subtotals above the charges overlap in some way that Heroku does not document.
  if (!remainder.isNegative()) for (const { service, amount } of subtotals) addLine(service, amount);
  addLine('', remainder.isNegative() ? charges : remainder);
  addLine('Credits', credits);

  const unexplained = total.minus(charges).minus(credits);
  if (!unexplained.isZero()) {
    accumulator.add({ ...invoice, service: NOT_ITEMISED, amount: unexplained });
    accumulator.addNote(
      HEROKU_SPEND_MESSAGES.totalDiffers({ month: start.month, difference: formatMoneyAmount(unexplained, 'USD') }),
    );
  }
  return null;
}
