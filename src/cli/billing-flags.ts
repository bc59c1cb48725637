import { type Command, InvalidArgumentError, Option } from 'commander';
import { type BillingOptions, DATE_ORDERS, DECIMAL_MARKS } from '../model/billing-options.ts';

/** Adds the flags that disambiguate a billing file, for `spend`, `parse` and `discover`. */
export function addBillingFlags(command: Command): Command {
  return command
    .option('--currency <CODE>', 'the currency of billing files that give only a symbol, or none', parseCurrencyCode)
    .addOption(
      new Option('--decimal-mark <MARK>', 'how to read 1,234 where a file does not show').choices(DECIMAL_MARKS),
    )
    .addOption(
      new Option('--date-order <ORDER>', 'how to read 03/04/2026 where a file does not show').choices(DATE_ORDERS),
    );
}

export function pickBillingOptions({ currency, decimalMark, dateOrder }: BillingOptions): BillingOptions {
  return { currency, decimalMark, dateOrder };
}

function parseCurrencyCode(text: string): string {
  const code = text.toUpperCase();
  if (Intl.supportedValuesOf('currency').includes(code)) return code;
  throw new InvalidArgumentError('Give an ISO 4217 code such as USD.');
}
