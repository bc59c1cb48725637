import type { LiveResource } from '../../../drift/drift-input.ts';
import { formatUtcMonth } from '../../../model/calendar.ts';
import type { Finding } from '../../../model/drift-report.ts';
import type { JsonObject } from '../../../model/json.ts';
import { asObject, asText, sortUniqueStrings } from '../../../model/values.ts';
import type { CaptureSet } from '../../../run/captures.ts';
import { CostAccumulator } from '../../../spend/accumulator.ts';
import { SOURCE_RANKS } from '../../../spend/ledger.ts';
import { Money, parseAmount, ZERO } from '../../../spend/money.ts';
import type { ResourcePrice } from '../../../spend/resource-price.ts';
import type { SpendLedger } from '../../../spend/spend-ledger.ts';
import type { RunRate } from '../../../spend/spend-source.ts';
import { createUnknownSpend } from '../../../spend/unknown-spend.ts';
import { HEROKU_BILLING_SERVICES } from './lines.ts';
import { HEROKU_SPEND_MESSAGES } from './messages.ts';

/**
 * US dollars for a month of one dyno, for the sizes that the API gives no price for. They are those of
 * https://devcenter.heroku.com/articles/dyno-sizes, last updated 2025-07-24. The table behind `heroku ps:type` (CLI
 * 11.9) differs: it is 1.8 times as high for Private and Shield S, M and L, and swaps dyno-16c-32gb and dyno-16c-64gb.
 */
const DYNO_PRICES = new Map([
  ['eco', 0],
  ['basic', 7],
  ['standard-1x', 25],
  ['standard-2x', 50],
  ['performance-m', 250],
  ['performance-l', 500],
  ['performance-l-ram', 500],
  ['performance-xl', 750],
  ['performance-2xl', 1500],
  ['private-s', 125],
  ['private-m', 250],
  ['private-l', 500],
  ['private-l-ram', 500],
  ['private-xl', 750],
  ['private-2xl', 1500],
  ['shield-s', 150],
  ['shield-m', 300],
  ['shield-l', 600],
  ['shield-l-ram', 600],
  ['shield-xl', 900],
  ['shield-2xl', 1800],
  ['dyno-1c-0.5gb', 25],
  ['dyno-2c-1gb', 50],
  ['dyno-1c-4gb', 80],
  ['dyno-2c-8gb', 160],
  ['dyno-4c-16gb', 320],
  ['dyno-8c-32gb', 640],
  ['dyno-16c-64gb', 1200],
  ['dyno-2c-4gb', 150],
  ['dyno-4c-8gb', 300],
  ['dyno-8c-16gb', 600],
  ['dyno-16c-32gb', 1000],
  ['dyno-32c-64gb', 2400],
  ['dyno-1c-8gb', 100],
  ['dyno-2c-16gb', 250],
  ['dyno-4c-32gb', 500],
  ['dyno-8c-64gb', 750],
  ['dyno-16c-128gb', 1500],
]);

/** The live resources that Heroku charges for. */
const BILLED_KINDS = ['formation', 'addon', 'space'];

const RUN_RATE_SOURCE = 'Heroku list prices';

/** Without its live resource, a finding retains the price from the last parse. */
export function priceHerokuResources(
  findings: readonly Finding[],
  liveById: ReadonlyMap<string, LiveResource>,
): Map<string, ResourcePrice> {
  const prices = new Map<string, ResourcePrice>();
  for (const { id, monthly_cost: previousCost } of findings) {
    const live = liveById.get(id);
    const amount = live ? getHerokuListPrice(live) : previousCost && new Money(previousCost.amount);
    if (amount) prices.set(id, { amount, currency: 'USD', basis: 'list_price', month: null, partial: false });
  }
  return prices;
}

/** US dollars a month at list price, or null: a contract or metered price is unknown, and not free. */
function getHerokuListPrice({ kind, data }: LiveResource): Money | null {
  if (kind === 'addon') {
    const plan = asObject(asObject(data.plan).price);
    return plan.metered === true ? null : getMonthlyPrice(data.billed_price ? asObject(data.billed_price) : plan);
  }
  const quantity = kind === 'formation' ? parseAmount(data.quantity) : null;
  if (!quantity || quantity.isZero()) return quantity && ZERO;
  const tablePrice = DYNO_PRICES.get(getDynoSize(data).toLowerCase());
  const unitPrice =
    getMonthlyPrice(asObject(data.dyno_cost)) ?? (tablePrice === undefined ? null : new Money(tablePrice));
  return unitPrice?.times(quantity) ?? null;
}

function getMonthlyPrice({ cents, unit = 'month', contract, metered }: JsonObject): Money | null {
  return contract === true || metered === true || unit !== 'month'
    ? null
    : (parseAmount(cents)?.dividedBy(100) ?? null);
}

/** A `billed_size` of null means that the capture does not determine the size. */
function getDynoSize(data: JsonObject): string {
  if (data.billed_size !== undefined) return asText(data.billed_size) ?? '';
  return asText(data.size) ?? asText(asObject(data.dyno_size).name) ?? '';
}

/** What a month of the captured dynos and add-ons would cost at list price. It is no bill, and is added to none. */
export function computeHerokuRunRate(live: readonly LiveResource[], { captures, now }: SpendLedger): RunRate {
  const month = getCaptureMonth(captures, now);
  const accumulator = new CostAccumulator(RUN_RATE_SOURCE, {
    provider: 'heroku',
    layout: 'run_rate',
    basis: 'list_price',
    rank: SOURCE_RANKS.summary,
  });
  const unpriced: string[] = [];
  for (const resource of live.filter(({ kind }) => BILLED_KINDS.includes(kind))) {
    const { kind, scope, name, data } = resource;
    const amount = getHerokuListPrice(resource);
    if (!amount) {
      unpriced.push(scope === null ? name : `${scope}/${name}`);
      continue;
    }
    const [service, sku] =
      kind === 'addon'
        ? [HEROKU_BILLING_SERVICES.addon, asText(asObject(data.plan).name) ?? '']
        : [HEROKU_BILLING_SERVICES.dyno, getDynoSize(data)];
    if (sku.toLowerCase() === 'eco') accumulator.addNote(HEROKU_SPEND_MESSAGES.ecoSubscription());
    accumulator.add({ month, monthBasis: 'usage', days: 0, currency: 'USD', scope: scope ?? '', service, sku, amount });
    accumulator.statement.rowsRead += 1;
  }
  const what = HEROKU_SPEND_MESSAGES.noListPrice({
    resourceCount: unpriced.length,
    resources: sortUniqueStrings(unpriced),
  });
  return {
    statement: accumulator.statement.rowsRead > 0 ? accumulator.statement : undefined,
    unknown: unpriced.length > 0 ? [createUnknownSpend('heroku', what, HEROKU_SPEND_MESSAGES.seeInvoice())] : [],
  };
}

/** The month in which the dynos and add-ons were captured. */
function getCaptureMonth(captures: CaptureSet, now: Date): string {
  const source = captures.getSources('heroku').findLast(({ topics }) => topics.includes('inventory'));
  return formatUtcMonth(Date.parse(source?.captured_at ?? String(captures.vendorManifest?.captured_at)) || now);
}
