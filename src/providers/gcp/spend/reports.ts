import { addDays, describeWindow } from '../../../model/calendar.ts';
import { ALL_DAYS_MASK, getWindowDayMask, toDayMask } from '../../../spend/days.ts';
import type { BillingLayout, BillingRow, BillingTable, TableReader } from '../../../spend/files/layout.ts';
import { type Charge, type Credit, type CreditKind, SOURCE_RANKS, sumCredits } from '../../../spend/ledger.ts';
import { formatMoneyAmount, type Money, ZERO } from '../../../spend/money.ts';
import { createDimensionReader, getUndatedPeriod, SHARED_COLUMNS } from './columns.ts';
import { GCP_SPEND_MESSAGES } from './messages.ts';
import { createLabelReader } from './nested.ts';

const COLUMNS = {
  ...SHARED_COLUMNS,
  start: ['date'],
  month: ['month'],
  skuId: ['skuid'],
  hierarchy: ['projecthierarchy'],
  cost: ['cost'],
  list: ['listcost'],
  negotiated: ['negotiatedsavings'],
  programs: ['savingsprograms', 'savingsprogrammes'],
  otherSavings: ['othersavings'],
  discounts: ['discounts'],
  promotions: ['promotionsandothers', 'promotionsothers', 'promotions'],
  unrounded: ['unroundedsubtotal'],
  subtotal: ['subtotal'],
} as const;

type Field = keyof typeof COLUMNS;

const SAVINGS = [
  ['programs', 'committed_usage_discount'],
  ['otherSavings', 'other'],
  ['discounts', 'other'],
  ['promotions', 'other'],
] as const satisfies [Field, CreditKind][];

/** The billing console's Reports page: any dates, grouped any way, with savings as columns. */
export const reportsLayout: BillingLayout<Field> = {
  kind: { provider: 'gcp', layout: 'reports', basis: 'reported', rank: SOURCE_RANKS.summary, keyed: true },
  columns: COLUMNS,
  totalFields: ['unrounded', 'subtotal'],
  matchesHeader: (hasField, keys) =>
    hasField('unrounded') ||
    (hasField('subtotal') &&
      (hasField('programs') || hasField('otherSavings') || keys.has('servicedescription') || keys.has('projectid'))),
  createReader: createReportsReader,
};

function createReportsReader(table: BillingTable<Field>): TableReader<Field> {
  const { accumulator, hasField, period } = table;
  const { statement } = accumulator;
  const amountField = hasField('unrounded') ? 'unrounded' : 'subtotal';
  const readDimensions = createDimensionReader(table, amountField);
  const getCostCenter = createLabelReader(table.centers);
  const undated = hasField('start') || hasField('month') ? null : getUndatedPeriod(table);
  const footers: { kind: 'tax' | 'adjustment'; amount: Money }[] = [];
  let lastCharge: Charge | undefined;
  let lastDay = '';
  // Without a row for each day, only downloads of the same dates have the same rows.
  if (!hasField('start') && period) statement.family = describeWindow(period);

  function readPeriod(row: BillingRow<Field>): Pick<Charge, 'month' | 'days' | 'day'> {
    if (undated) return undated;
    const isInPeriod = ({ day }: { day: string }): boolean =>
      period !== null && day >= period.since && day < period.until;
    const date = row.readDate('start', isInPeriod);
    const month = date?.month ?? row.readMonth('month') ?? row.throwEmptyField(hasField('start') ? 'start' : 'month');
    if (date && date.day > lastDay) lastDay = date.day;
    // A day that cost nothing has no row, and is covered all the same.
    const days = (period && getWindowDayMask(month, period)) || (date ? toDayMask(date.dayOfMonth) : ALL_DAYS_MASK);
    return { month, days, day: date?.day };
  }

  return {
    readRow(row) {
      const net = row.readAmount(amountField) ?? row.readAmount('subtotal') ?? row.throwEmptyField(amountField);
      const credits = SAVINGS.flatMap(([field, kind]): Credit[] => {
        const amount = row.readCredit(field);
        return amount ? [{ kind, amount }] : [];
      });
      // The user can hide the savings columns. Less than a unit's difference is only the rounding of the cost.
      const hiddenSavings = SAVINGS.some(([field]) => hasField(field))
        ? ZERO
        : net.minus(row.readAmount('cost') ?? net);
      if (hiddenSavings.abs().greaterThanOrEqualTo(1)) credits.push({ kind: 'other', amount: hiddenSavings });
      // Only the subtotal is unrounded, so gross is worked back from it.
      const amount = net.minus(sumCredits(credits));
      const charge = {
        ...readDimensions(row),
        ...readPeriod(row),
        monthBasis: 'usage' as const,
        labelCenter: getCostCenter(row.getCell('labels'), undefined),
        amount,
        list: hasField('list') ? amount.minus(row.readCredit('negotiated') ?? ZERO) : null,
        credits,
        detail: `${row.readText('skuId')} ${row.readText('labels')} ${row.readText('hierarchy')}`,
      };
      accumulator.add(charge);
      lastCharge = charge;
    },
    readFooter(label, amount) {
      const kind = (['tax', 'adjustment'] as const).find((name) => label.startsWith(name));
      if (kind) footers.push({ kind, amount: amount() });
      return kind !== undefined;
    },
    finishTable() {
      for (const { kind, amount } of footers.filter((footer) => !footer.amount.isZero())) {
        if (lastCharge && statement.partitions.length === 1) {
          const { account, accountName, month, monthBasis, days, currency } = lastCharge;
          accumulator.add({ account, accountName, month, monthBasis, days, currency, kind, amount });
        } else {
          statement.unassignedAmount = statement.unassignedAmount.plus(amount);
          accumulator.addNote(
            GCP_SPEND_MESSAGES.multiMonthFooter({
              kind,
              amount: formatMoneyAmount(amount, lastCharge?.currency ?? ''),
            }),
          );
        }
      }
      // "Current month" is named for the whole month, on whichever day it is downloaded.
      const observedWindow = period && lastDay !== '' ? { since: period.since, until: addDays(lastDay, 1) } : null;
      for (const partition of statement.partitions) {
        if (observedWindow && partition.month === lastDay.slice(0, 7))
          partition.days &= getWindowDayMask(partition.month, observedWindow) || ALL_DAYS_MASK;
      }
      return undefined;
    },
  };
}
