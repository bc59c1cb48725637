import { formatUtcMonth, getMonthWindow } from '../model/calendar.ts';
import { DAY_MS } from '../model/clock.ts';
import type { Provider } from '../model/provider.ts';
import type { Basis } from '../model/spend-profile.ts';
import { compareText, sortUniqueStrings } from '../model/values.ts';
import { countMaskDays, coversMonth } from './days.ts';
import { getCoveredDays, type LedgerPartition, matchesStatedTotal } from './ledger.ts';
import type { BillingExport } from './select.ts';

/** Google's export and OpenAI's costs keep arriving for some days after the usage. */
const REPORTING_DELAY_DAYS = 5;

export interface MonthStatus {
  open: boolean;
  provisional: boolean;
  complete: boolean;
  daysCovered: number;
}

/** How far the exports of one month can be trusted to be all of it. */
export function getMonthStatus(exports: readonly BillingExport[], now: Date): MonthStatus {
  const partitions = exports.flat();
  const month = partitions[0]?.month ?? null;
  if (month === null) return { open: false, provisional: false, complete: false, daysCovered: 0 };

  const getReadTime = ({ statement }: LedgerPartition): number =>
    statement.capturedAt ? Date.parse(statement.capturedAt) : now.getTime();
  // A later capture finalises earlier days, so for a daily source only the newest capture time decides.
  const times = partitions.map(getReadTime);
  const asOf = partitions[0]?.statement.daily ? Math.max(...times) : Math.min(...times);
  const open = partitions.some((partition) => partition.open) || month >= formatUtcMonth(asOf);
  const recent = asOf < Date.parse(getMonthWindow(month).until) + REPORTING_DELAY_DAYS * DAY_MS;

  const daysWithoutAccount = getCoveredDays(partitions.filter(({ account }) => account === null));
  const partitionsByAccount = Map.groupBy(
    partitions.filter(({ account }) => account !== null),
    ({ account }) => account,
  );
  const covered =
    partitionsByAccount.size > 0
      ? [...partitionsByAccount.values()].map(
          (accountPartitions) => getCoveredDays(accountPartitions) | daysWithoutAccount,
        )
      : [daysWithoutAccount];
  const intact = partitions.every(({ statement }) => statement.rowsRejected === 0 && !statement.isTruncated);
  const provisional = open || (recent && partitions.some(({ statement }) => statement.basis === 'reported'));
  const isCertain = partitions.every(({ uncertainties }) => uncertainties.length === 0);
  return {
    open,
    provisional,
    complete:
      !provisional &&
      intact &&
      isCertain &&
      covered.every((days) => coversMonth(month, days)) &&
      !exports.some(differsFromInvoiceTotal),
    daysCovered: Math.min(...covered.map((days) => countMaskDays(month, days))),
  };
}

/** A cost table that was downloaded with a filter still states the whole invoice's total. */
export function differsFromInvoiceTotal(partitions: BillingExport): boolean {
  return partitions.some(({ statement, currency }) => {
    const { statedTotal, basis } = statement;
    if (statedTotal === null || basis !== 'invoiced') return false;
    return (
      !matchesStatedTotal(statement, statement.partitions, currency) &&
      !matchesStatedTotal(statement, partitions, currency)
    );
  });
}

/** One provider's exports of one month, currency and basis, which sum to one total. */
export interface MonthlySpend extends MonthStatus {
  provider: Provider;
  month: string | null;
  currency: string;
  basis: Basis;
  /** The exports that count, and all their partitions. */
  exports: BillingExport[];
  partitions: LedgerPartition[];
  sources: string[];
}

/** In order of provider, currency, basis and month. */
export function groupSpendByMonth(exports: readonly BillingExport[], now: Date): MonthlySpend[] {
  const groups = Map.groupBy(
    exports.filter((partitions) => partitions.length > 0),
    ([partition]) =>
      `${partition?.statement.provider} ${partition?.currency} ${partition?.statement.basis} ${partition?.month ?? ''}`,
  );
  return [...groups]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, monthExports]) => {
      const partitions = monthExports.flat();
      if (!partitions[0]) return [];
      const {
        month,
        currency,
        statement: { provider, basis },
      } = partitions[0];
      const sources = sortUniqueStrings(partitions.map(({ statement }) => statement.source));
      return {
        ...getMonthStatus(monthExports, now),
        provider,
        month,
        currency,
        basis,
        exports: monthExports,
        partitions,
        sources,
      };
    });
}
