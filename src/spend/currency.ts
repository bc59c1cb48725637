import type { Provider } from '../model/provider.ts';
import { sortUniqueStrings } from '../model/values.ts';
import { type BillingStatement, canShareAccount, UNKNOWN_CURRENCY } from './ledger.ts';
import { SPEND_MESSAGES } from './messages.ts';

/** The currencies that Google bills in under each symbol. A symbol with several names none of them. */
const SYMBOLS = new Map([
  ['$', ['USD', 'AUD', 'CAD', 'NZD', 'SGD', 'HKD', 'MXN', 'TWD', 'CLP', 'COP']],
  ['kr', ['SEK', 'NOK', 'DKK']],
  ['¥', ['JPY']],
  ['€', ['EUR']],
  ['£', ['GBP']],
  ['₹', ['INR']],
  ['₩', ['KRW']],
  ['₪', ['ILS']],
  ['₺', ['TRY']],
  ['₫', ['VND']],
  ['฿', ['THB']],
  ['r$', ['BRL']],
  ['us$', ['USD']],
  ['a$', ['AUD']],
  ['au$', ['AUD']],
  ['ca$', ['CAD']],
  ['nz$', ['NZD']],
  ['hk$', ['HKD']],
  ['mx$', ['MXN']],
  ['nt$', ['TWD']],
  ['s$', ['SGD']],
  ['rp', ['IDR']],
  ['rm', ['MYR']],
  ['zł', ['PLN']],
  ['kč', ['CZK']],
]);

const CODES = new Set(Intl.supportedValuesOf('currency'));

export function isCurrencyCode(text: string): boolean {
  return CODES.has(text);
}

/** The code that a code or symbol stands for, the symbol itself when several share it, or null for other text. */
export function parseCurrency(text: string): string | null {
  if (CODES.has(text)) return text;
  const symbol = text.normalize('NFKC').trim().toLowerCase();
  const codes = SYMBOLS.get(symbol) ?? [symbol.toUpperCase()].filter(isCurrencyCode);
  return codes.length > 1 ? symbol : (codes[0] ?? null);
}

/** Whether an amount marked `symbol`, as `parseCurrency` gives it, can be in the currency `code`. */
export function isCompatibleCurrency(symbol: string, code: string): boolean {
  return symbol === code || symbol === UNKNOWN_CURRENCY || (SYMBOLS.get(symbol)?.includes(code) ?? false);
}

/**
 * Assigns a code to the partitions that have only a symbol or nothing: the provider's fixed currency, else
 * `currencyFlag`, else the one that every other source of that billing account has. Returns the statements that still
 * have none.
 */
export function resolveCurrencies(
  statements: readonly BillingStatement[],
  sources: readonly { provider: Provider; fixedCurrency?: string }[],
  currencyFlag: string | undefined,
): BillingStatement[] {
  const fixedCurrencies = new Map(sources.map(({ provider, fixedCurrency }) => [provider, fixedCurrency]));
  const partitionsWithCode = statements
    .filter(({ basis }) => basis !== 'list_price')
    .flatMap(({ partitions }) => partitions.filter(({ currency }) => isCurrencyCode(currency)));
  function inferCode({ provider, partitions }: BillingStatement): string | undefined {
    const sameAccount = partitionsWithCode.filter(
      (other) =>
        other.statement.provider === provider && partitions.some((partition) => canShareAccount(partition, other)),
    );
    const [code, secondCode] = sortUniqueStrings(sameAccount.map(({ currency }) => currency));
    return secondCode === undefined ? code : undefined;
  }

  return statements.filter((statement) => {
    if (statement.partitions.every(({ currency }) => isCurrencyCode(currency))) return false;
    const explicitCode = fixedCurrencies.get(statement.provider) ?? currencyFlag;
    const code = explicitCode ?? inferCode(statement);
    if (code === undefined) return true;
    const unresolvedPartitions = statement.partitions.filter(({ currency }) => !isCurrencyCode(currency));
    const resolvedPartitions = unresolvedPartitions.filter(({ currency }) => isCompatibleCurrency(currency, code));
    for (const partition of resolvedPartitions) partition.currency = code;
    if (resolvedPartitions.length > 0 && explicitCode === undefined)
      statement.notes.push(SPEND_MESSAGES.currencyInferred({ currency: code }));
    return resolvedPartitions.length < unresolvedPartitions.length;
  });
}
