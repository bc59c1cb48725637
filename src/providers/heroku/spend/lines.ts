import type { HerokuCategory } from '../../../model/heroku-billing.ts';
import type { Charge } from '../../../spend/ledger.ts';
import { type Money, ZERO } from '../../../spend/money.ts';

/** The ledger's service for each category of Heroku charge. */
export const HEROKU_BILLING_SERVICES = {
  dyno: 'Dynos',
  addon: 'Add-ons',
  platform: 'Platform',
  other: 'Other',
} as const satisfies Record<HerokuCategory, string>;

/** Team invoices count Heroku's own databases apart from other add-ons. */
export const DATABASES_SERVICE = 'Databases';

const APP_SUFFIX_PATTERN = /(?:\bfor ([a-z][a-z0-9-]*)|\(([a-z][a-z0-9-]*)\))$/;

export function getHerokuServiceCategory(service: string): HerokuCategory {
  if (service === HEROKU_BILLING_SERVICES.dyno) return 'dyno';
  if (service === HEROKU_BILLING_SERVICES.addon || service === DATABASES_SERVICE) return 'addon';
  return service === HEROKU_BILLING_SERVICES.platform ? 'platform' : 'other';
}

export function inferHerokuCategory(input: string): HerokuCategory | null {
  const text = input.replace(/\s+/g, ' ');
  if (/^add-?[ _]?ons?\b/i.test(text)) return 'addon';
  if (/\bdynos?\b/i.test(text)) return 'dyno';
  if (/add-?on|postgres|redis|key-value|kafka|database/i.test(text)) return 'addon';
  return /platform|support|private space|\bteams?\b|\bssl\b|heroku ci/i.test(text) ? 'platform' : null;
}

type InvoiceLine = Pick<Charge, 'scope' | 'service' | 'sku' | 'kind' | 'amount' | 'credits'>;

/** A line of an invoice. Its description names the app as `Dyno usage for APP`, `Add-on: X for APP` or `X (APP)`. */
export function parseInvoiceLine(text: string, amount: Money, app: string = ''): InvoiceLine {
  // Text that was pasted from a page has no-break spaces.
  const description = text.replace(/\s+/g, ' ');
  const [appSuffix = '', appAfterFor, appInParentheses] = APP_SUFFIX_PATTERN.exec(description) ?? [];
  const scope = app || appAfterFor || appInParentheses || '';
  // An app may be called tax-api or dyno-metrics.
  const product = description.slice(0, description.length - appSuffix.length);
  if (/\b(?:tax(?:es)?|vat|gst)\b/i.test(product) && !/^add-?on/i.test(product))
    return { scope, sku: description, kind: 'tax', amount };
  const category = inferHerokuCategory(product) ?? (appInParentheses && amount.isPositive() ? 'addon' : 'other');
  return createInvoiceLine(scope, HEROKU_BILLING_SERVICES[category], description, amount);
}

/** Heroku's files have no column for credits: a negative line is one. */
export function createInvoiceLine(scope: string, service: string, sku: string, amount: Money): InvoiceLine {
  return amount.isNegative()
    ? { scope, service, sku, amount: ZERO, credits: [{ kind: 'other', amount }] }
    : { scope, service, sku, amount };
}
