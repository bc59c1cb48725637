import type { DecimalMark } from '../../model/billing-options.ts';
import { parseCurrency } from '../currency.ts';
import { type Money, parseAmount, ZERO } from '../money.ts';

/** What an amount's text can mean. `1,234` means something under each decimal mark, and `1,23` under one. */
export interface AmountCandidates extends Record<DecimalMark, Money | null> {
  /** The currency that the text carries, as `parseCurrency` gives it. */
  currency: string | null;
}

const SIGNED =
  /^(\(?) ?([-+]?) ?([^\d.,()+-]*?) ?(\(?)([-+]?) ?([\d.,][\d.,' ]*?(?:e[-+]?\d+)?) ?(\)?) ?([^\d.,()+-]*?) ?(\)?)(-?)$/i;

/** Groups of three, or of two and then three as in India. */
const DIGITS = {
  point: /^(?:\d*|[1-9]\d{0,2}([,' ])(?:\d{2,3}\1)*\d{3})(?:\.\d*)?(?:e[-+]?\d+)?$/i,
  comma: /^(?:\d*|[1-9]\d{0,2}([.' ])(?:\d{2,3}\1)*\d{3})(?:,\d*)?(?:e[-+]?\d+)?$/i,
};

const MAX_CELL_LENGTH = 120;

/** Reads `1,234.50`, `R$ 45.625,35`, `(5.00)`, `5.00-` and `1 234,50 €`. Null for text that is no amount. */
export function parseAmountCandidates(cell: string): AmountCandidates | null {
  if (cell.length > MAX_CELL_LENGTH) return null;
  const text = cell
    .normalize('NFKC')
    .replace(/\s+/g, ' ')
    .replace(/[−–]/g, '-')
    .replaceAll('’', "'")
    .replace(/^'/, '')
    .trim();
  // The accounting format writes zero as the currency's symbol and a dash.
  const zeroCurrency = text.includes('-') && parseCurrency(text.replace(/^- ?| ?-$/, ''));
  if (zeroCurrency) return { point: ZERO, comma: ZERO, currency: zeroCurrency };

  const match = SIGNED.exec(text);
  if (!match) return null;
  const [
    ,
    open = '',
    sign = '',
    prefix = '',
    openInside,
    signInside,
    digits = '',
    closeInside,
    suffix = '',
    close,
    trailingSign,
  ] = match;
  const brackets = open + openInside + closeInside + close;
  const signs = sign + signInside + trailingSign;
  const currency = prefix || suffix ? parseCurrency(prefix && suffix ? suffix : prefix || suffix) : null;
  if ((brackets !== '' && (brackets !== '()' || signs !== '')) || signs.length > 1) return null;
  if ((prefix || suffix) && currency === null) return null;

  const minus = brackets !== '' || signs === '-' ? '-' : '';
  const point = DIGITS.point.test(digits) ? parseAmount(minus + digits.replace(/[,' ]/g, '')) : null;
  const comma = DIGITS.comma.test(digits) ? parseAmount(minus + digits.replace(/[.' ]/g, '').replace(',', '.')) : null;
  return point || comma ? { point, comma, currency } : null;
}
