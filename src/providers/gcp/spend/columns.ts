import { addDays, describeWindow } from '../../../model/calendar.ts';
import { parseCurrency } from '../../../spend/currency.ts';
import { type DayMask, getWindowDayMask, toDayMask } from '../../../spend/days.ts';
import { getCellText } from '../../../spend/files/cells.ts';
import type { ParsedDate } from '../../../spend/files/dates.ts';
import { CONSOLE_DOWNLOAD } from '../../../spend/files/find.ts';
import type { BillingRow, BillingTable } from '../../../spend/files/layout.ts';
import { getSingleMonth } from '../../../spend/files/period.ts';
import type { Charge, ChargeKind } from '../../../spend/ledger.ts';
import { GCP_SPEND_MESSAGES } from './messages.ts';

/** What Google's files have in common, under the names that the console, BigQuery and people's queries give them. */
export const SHARED_COLUMNS = {
  account: ['billingaccountid'],
  accountName: ['billingaccountname'],
  project: ['projectid', 'project'],
  projectName: ['projectname'],
  projectNumber: ['projectnumber'],
  service: ['servicedescription', 'servicename', 'service'],
  sku: ['skudescription', 'skuname', 'sku'],
  region: ['locationregion', 'region', 'locationlocation', 'location'],
  labels: ['labels', 'label', 'environmentlabels'],
  quantity: ['usageamount'],
  currency: ['currency', 'currencycode', 'billingcurrency'],
} as const;

type SharedField = keyof typeof SHARED_COLUMNS;

/** The console's name for charges outside any project. */
const NO_PROJECT = /^\[.*\]$/;

/** The console names a download `{account}_Reports, {dates}.csv`. */
const DOWNLOAD_NAME = /^(.+)_(?:Reports|Cost[ _]table)[,_ ]+\d{4}-/i;

export type ChargeDimensions = Required<
  Pick<Charge, 'account' | 'accountName' | 'currency' | 'scope' | 'scopeName' | 'service' | 'sku' | 'region'>
>;

/** Reads the shared columns of a table whose amounts are in the column `amountField`. */
export function createDimensionReader<Field extends string>(
  table: BillingTable<Field | SharedField>,
  amountField: Field,
): (row: BillingRow<Field | SharedField>) => ChargeDimensions {
  const { preamble, cells, accumulator, fileName } = table;
  const getPreambleText = (key: string): string => getCellText(preamble.get(key));
  const account = getPreambleText('billingaccountid');
  const accountName =
    getPreambleText('billingaccountname') ||
    ((DOWNLOAD_NAME.exec(fileName) ?? CONSOLE_DOWNLOAD.exec(fileName))?.[1] ?? '');
  const currency = parseCurrency(getPreambleText('currency')) ?? table.getColumnCurrency(amountField);

  return (row) => {
    cells.observeNumber(row.getCell('quantity'));
    const id = row.readText('project');
    const name = row.readText('projectName');
    const scope = id || (NO_PROJECT.test(name) ? '' : name || row.readText('projectNumber'));
    if (scope !== id) accumulator.statement.scopesAreIds = false;
    return {
      account: row.readText('account') || account,
      accountName: row.readText('accountName') || accountName,
      currency: row.readCurrency('currency') ?? currency,
      scope,
      scopeName: name,
      service: row.readText('service'),
      sku: row.readText('sku'),
      region: row.readText('region'),
    };
  };
}

/** From a `cost_type` of `regular`, `Usage`, `tax`, `adjustment` or `rounding error`, in any case. */
export function getChargeKind(costType: string): ChargeKind {
  if (costType === 'regular' || costType === '') return 'usage';
  const type = costType.toLowerCase();
  return (['tax', 'adjustment', 'rounding'] as const).find((kind) => type.startsWith(kind)) ?? 'usage';
}

/** The days of `month` from `start` to `end`. An end at midnight is exclusive unless `inclusive` is set. */
export function getUsageDays(month: string, start: ParsedDate, end: ParsedDate | null, inclusive: boolean): DayMask {
  if (end === null || end.day <= start.day) return start.month === month ? toDayMask(start.dayOfMonth) : 0;
  const until = inclusive || end.time !== '00:00' ? addDays(end.day, 1) : end.day;
  return getWindowDayMask(month, { since: start.day, until });
}

/** The month and days of a table whose rows have no dates. */
export function getUndatedPeriod({
  period,
  accumulator,
}: Pick<BillingTable<never>, 'period' | 'accumulator'>): Pick<Charge, 'month' | 'days'> {
  const month = getSingleMonth(period);
  if (period && month === null) {
    accumulator.addNote(GCP_SPEND_MESSAGES.multiMonthSum({ window: describeWindow(period) }));
    accumulator.statement.range = period;
  }
  return { month, days: period && month ? getWindowDayMask(month, period) : 0 };
}
