import { getCurrencyDecimals, Money, roundMoney, roundToTotal, sumMoney } from './money.ts';

export const AMOUNT_COLUMNS = ['gross', 'credits', 'tax'] as const;
export type Amounts = Record<(typeof AMOUNT_COLUMNS)[number], Money>;

export function getNetAmount({ gross, credits, tax }: Amounts): Money {
  return gross.plus(credits).plus(tax);
}

export function addAmounts(rows: readonly Amounts[]): Amounts {
  const [gross, credits, tax] = AMOUNT_COLUMNS.map((column) => sumMoney(rows, (row) => row[column])) as [
    Money,
    Money,
    Money,
  ];
  return { gross, credits, tax };
}

/** Rounds net once, as an invoice does, and the three columns so that they still add up to it. */
export function roundAmounts(
  exact: Amounts,
  currency: string,
  net: Money = roundMoney(getNetAmount(exact), currency),
): Amounts {
  const [gross, credits, tax] = roundToTotal(
    AMOUNT_COLUMNS.map((column) => exact[column]),
    net,
    currency,
  ) as [Money, Money, Money];
  return { gross, credits, tax };
}

/**
 * Rounds the rows of a total so that each adds up across and the nets add up down, with every cell less than a cent
 * from its exact value. The other columns are made to add up down too, wherever moving a cent within a row does it.
 */
export function roundRows(exact: readonly Amounts[], total: Amounts, currency: string): Amounts[] {
  const nets = roundToTotal(exact.map(getNetAmount), getNetAmount(total), currency);
  const rows = exact.map((row, index) => ({ exact: row, rounded: roundAmounts(row, currency, nets[index]) }));
  const minorUnit = new Money(10).pow(-getCurrencyDecimals(currency));
  const roundedTotal = addAmounts(rows.map((row) => row.rounded));
  const excess = Object.fromEntries(
    AMOUNT_COLUMNS.map((column) => [column, roundedTotal[column].minus(total[column]).dividedBy(minorUnit).toNumber()]),
  );

  for (const from of AMOUNT_COLUMNS) {
    for (const to of AMOUNT_COLUMNS) {
      for (const row of rows) {
        if ((excess[from] ?? 0) <= 0 || (excess[to] ?? 0) >= 0) break;
        if (!row.rounded[from].greaterThan(row.exact[from]) || !row.rounded[to].lessThan(row.exact[to])) continue;
        row.rounded = {
          ...row.rounded,
          [from]: row.rounded[from].minus(minorUnit),
          [to]: row.rounded[to].plus(minorUnit),
        };
        excess[from] = (excess[from] ?? 0) - 1;
        excess[to] = (excess[to] ?? 0) + 1;
      }
    }
  }
  return rows.map((row) => row.rounded);
}
