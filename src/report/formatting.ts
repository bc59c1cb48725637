import type { Json } from '../model/json.ts';
import { SOURCE_TITLES, type SourceName } from '../model/provider.ts';
import { isObject } from '../model/values.ts';
import type { Cause, Verdict } from '../model/verdict.ts';
import { formatAge, formatNumber } from '../text/format.ts';

export const VERDICT_TITLES = {
  changed: 'Changed',
  missing: 'Missing',
  unmanaged: 'Unmanaged',
  unverified: 'Unverified',
  in_sync: 'In sync',
  platform_owned: 'Platform-owned',
  ignored: 'Ignored',
  out_of_scope: 'Out of scope',
} as const satisfies Record<Verdict, string>;

/** Drift first. */
export const VERDICT_ORDER = Object.keys(VERDICT_TITLES) as Verdict[];

export const CAUSE_TITLES = {
  changed_outside_terraform: 'Changed outside Terraform',
  not_applied: 'Code not applied yet',
  state_stale: 'State is stale',
  undetermined: 'Cause undetermined',
} as const satisfies Record<Cause, string>;

const MONTH_ABBREVIATIONS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
const CURRENCY_SYMBOLS: Record<string, string> = { USD: '$', $: '$', EUR: '€', '€': '€', GBP: '£', '£': '£' };

/** `list_price` as `list price`. */
export function humanizeIdentifier(code: string): string {
  return code
    .replaceAll('_', ' ')
    .replace(/\b(?:ai|api|cli|dns|gke|gpu|iam|io|kms|llm|nat|sdk|sql|vm|vpc)\b/g, (word) => word.toUpperCase());
}

/** `list_price` as `List price`. */
export function toSentenceCase(code: string): string {
  return humanizeIdentifier(code).replace(/^./, (first) => first.toUpperCase());
}

/** A decimal string is shown digit for digit, since it was rounded once already. */
export function formatMoney(amount: string | number, currency: string): string {
  const digits = typeof amount === 'number' ? amount.toFixed(2) : amount;
  const sign = digits.startsWith('-') ? '-' : '';
  const formattedDigits = formatNumber(digits.slice(sign.length));
  const code = currency.toUpperCase();
  if (Object.hasOwn(CURRENCY_SYMBOLS, code)) return `${sign}${CURRENCY_SYMBOLS[code]}${formattedDigits}`;
  return `${sign}${formattedDigits} ${currency === 'unknown' ? '(currency unknown)' : code}`;
}

export function formatSignedMoney(amount: string, currency: string): string {
  return `${Number(amount) > 0 ? '+' : ''}${formatMoney(amount, currency)}`;
}

/** Never rounds to 0% or 100% what is neither. */
export function formatPercent(ratio: number): string {
  const rounded = Math.round(ratio * 100);
  if (rounded === 100 && ratio < 1) return `${Math.floor(ratio * 1000) / 10}%`;
  return rounded === 0 && ratio > 0 ? `${Math.ceil(ratio * 1000) / 10}%` : `${rounded}%`;
}

/** `72%`, or `72% to 80%` when the two differ. */
export function formatPercentRange(low: number, high: number): string {
  return formatPercent(low) === formatPercent(high)
    ? formatPercent(low)
    : `${formatPercent(low)} to ${formatPercent(high)}`;
}

/** `2026-03` as `Mar 2026`. */
export function formatMonthTitle(month: string | null): string {
  return month === null
    ? 'Unknown month'
    : `${MONTH_ABBREVIATIONS[Number(month.slice(5, 7)) - 1]} ${month.slice(0, 4)}`;
}

export function formatDayTitle(iso: string): string {
  return `${Number(iso.slice(8, 10))} ${formatMonthTitle(iso)}`;
}

export function formatTimeTitle(iso: string | null): string {
  return iso === null ? 'Date not recorded' : `${formatDayTitle(iso)}, ${iso.slice(11, 16)} UTC`;
}

/** On the report's date. A page that is read a month later cannot say "ago". */
export function formatCaptureAge(capturedAt: string, renderedAt: string): string {
  return formatAge(capturedAt, new Date(renderedAt), { underOneMinute: 'under a minute old', suffix: 'old' });
}

export function getScopeTitle({ provider, scope }: { provider: SourceName; scope: string | null }): string {
  return scope ?? SOURCE_TITLES[provider];
}

/** `google_storage_bucket logs in shop`. An app is its own scope, and is named once. */
export function formatResourceSubject({
  type,
  name,
  scope,
}: {
  type: string;
  name: string;
  scope: string | null;
}): string {
  return `${type} ${name}${scope === null || scope === name ? '' : ` in ${scope}`}`;
}

/** A value on one line. Null is shown as a dash, since it may mean unset or unknown. */
export function formatJsonValue(value: Json | undefined): string {
  if (value === null || value === undefined) return '-';
  if (typeof value === 'string') return value;
  const isFlatArray = Array.isArray(value) && value.length > 0 && value.every((item) => typeof item !== 'object');
  return isFlatArray ? value.join(', ') : JSON.stringify(value);
}

/** The items of a list or a map, each on its own. Any other value has none. */
export function formatJsonEntries(value: Json): string[] {
  if (Array.isArray(value)) return value.map(formatJsonValue);
  return isObject(value) ? Object.entries(value).map(([key, item]) => `${key} = ${formatJsonValue(item)}`) : [];
}

export function formatFileLocation(sourceLocation: { file: string; line?: number }): string {
  return sourceLocation.line === undefined ? sourceLocation.file : `${sourceLocation.file}:${sourceLocation.line}`;
}
