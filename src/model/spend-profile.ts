import * as z from 'zod';
import { FORMAT_VERSION } from './manifest.ts';
import { messagesSchema } from './message-schema.ts';
import { CLOUDS, PROVIDERS } from './provider.ts';

/** What a provider billed, what its export or API reports, or what its price list says. */
export const BASES = ['invoiced', 'reported', 'list_price'] as const;
export type Basis = (typeof BASES)[number];

/** The cost centre of whatever the user's mapping leaves out. */
export const UNALLOCATED = 'unallocated';

/** A table with a column whose name starts with this is one of our own reports, and is never read as billing. */
export const REPORT_COLUMN_PREFIX = 'x_Stocktake';

export const monthSchema = z.string().regex(/^\d{4}-(?:0[1-9]|1[0-2])$/);
export const currencySchema = z
  .string()
  .describe('An ISO 4217 code. Where a file gives none: its symbol, such as `$`, or `unknown`.');

const amount = z.string().regex(/^-?\d+(?:\.\d+)?$/);
const count = z.int().nonnegative();
const provider = z.enum(PROVIDERS);
const basis = z.enum(BASES);
const month = monthSchema.nullable().describe('Null when the source does not cover one known month.');

/** Rows that differ in provider, month, currency or basis belong to different totals. */
const figuresSchema = z.object({
  provider,
  month,
  currency: currencySchema,
  basis,
  gross: amount,
  credits: amount.describe('Negative.'),
  tax: amount,
  net: amount.describe('Gross plus credits plus tax.'),
  complete: z.boolean().describe('The month is closed, every day of it is covered, and no row was rejected.'),
  change: amount.nullable().describe('Net less the net of the month before; null when that month is not known.'),
});

const totalSchema = figuresSchema.extend({
  open: z.boolean().describe('The month is still being billed.'),
  month_basis: z
    .enum(['invoice', 'usage'])
    .describe('Whether a charge belongs to the month of its invoice or its use.'),
  provisional: z.boolean().describe('It is open, or ended so lately that late usage may still arrive.'),
  days_covered: count,
  accounts: z.array(z.string()).describe('Billing accounts, teams or organisations, where the sources name them.'),
  sources: z.array(z.string()).describe('The sources that count.'),
});

const scope = z.string().nullable().describe('The project or app; null for charges that belong to none.');
const service = z.string().describe('`Unattributed` where the source names none.');
const costCenter = z.string().describe('A name from `cost_centers`, or `unallocated`.');

const costChangeSchema = z.object({
  provider,
  month: monthSchema,
  currency: currencySchema,
  basis,
  scope,
  service,
  previous: amount,
  net: amount,
  change: amount,
  complete: z.boolean().describe('Both months are complete.'),
});

const sourceMonthSchema = z.object({
  month,
  currency: currencySchema,
  net: amount,
  counted: z.boolean().describe('All or part of it is in the totals.'),
  reason: z.string().nullable().describe('Why all or part of it is not.'),
  counted_net: amount.nullable().describe('What the sources that count in its place say.'),
  difference: amount.nullable().describe('What was set aside, less `counted_net`.'),
  messages: messagesSchema,
});

const reconciliationSchema = z.object({
  source: z.string().describe('A file, or a capture relative to the run.'),
  provider,
  layout: z.string(),
  basis,
  currency: currencySchema,
  stated_total: amount.nullable().describe('Null when the source states none.'),
  our_total: amount,
  difference: amount.nullable().describe('Our total less the stated one.'),
  rows_read: count,
  rows_rejected: count,
  counted: z.boolean().describe('All or part of it is in the totals.'),
  months: z.array(sourceMonthSchema),
  notes: z.array(z.string()),
  messages: messagesSchema,
});

const driftCostSchema = z.object({
  unmanaged_resources: count,
  priced: count,
  unpriced: count.describe('Unmanaged resources with no known cost. They are not free.'),
  totals: z
    .array(
      z.object({
        provider: z.enum(CLOUDS),
        month,
        currency: currencySchema,
        basis,
        amount,
        resources: count,
        partial: z.boolean().describe('The month is only partly covered.'),
      }),
    )
    .describe('What the priced ones cost in a month, after credits and before tax.'),
  services_without_inventory: z
    .array(z.object({ provider: z.enum(CLOUDS), month, currency: currencySchema, basis, scope, service, amount }))
    .describe('Billed in a captured project in which the inventory has nothing of that service.'),
});

const unknownSchema = z.object({
  provider,
  scope: z.string().nullable(),
  what: z.string(),
  advice: z.string(),
  messages: messagesSchema,
});

const unitsSchema = z.object({
  provider,
  account: z.string(),
  month: monthSchema,
  scope,
  units: z.record(z.string(), z.number()),
});

/**
 * Amounts are decimal strings, rounded once from exact sums. The rows of `breakdown`, and of each `by_` list, add up
 * to their total.
 */
export const spendProfileSchema = z.object({
  format_version: z.literal(FORMAT_VERSION),
  generated_at: z.iso.datetime(),
  month: monthSchema.nullable().describe('`--month`, if it was given.'),
  totals: z.array(totalSchema),
  breakdown: z.array(figuresSchema.extend({ scope, service, cost_center: costCenter })),
  by_scope: z.array(figuresSchema.extend({ scope })),
  by_service: z.array(figuresSchema.extend({ service })),
  by_cost_center: z.array(figuresSchema.extend({ cost_center: costCenter })).describe('Empty without a mapping.'),
  movers: z.array(costChangeSchema).describe('The largest changes from one month to the next, largest first.'),
  reconciliation: z.array(reconciliationSchema),
  usage_units: z.array(unitsSchema).describe('Heroku Enterprise usage. Units are not money and are in no total.'),
  drift_cost: driftCostSchema.optional().describe('Present when the run has a drift report.'),
  unknown: z.array(unknownSchema).describe('What could not be priced, and how to get it.'),
});

export type SpendProfile = z.infer<typeof spendProfileSchema>;
export type SpendFigures = z.infer<typeof figuresSchema>;
export type SpendTotal = z.infer<typeof totalSchema>;
export type CostChange = z.infer<typeof costChangeSchema>;
export type Reconciliation = z.infer<typeof reconciliationSchema>;
export type DriftCost = z.infer<typeof driftCostSchema>;
export type UnknownSpend = z.infer<typeof unknownSchema>;
export type UsageUnits = z.infer<typeof unitsSchema>;

/** A month of what runs now at list price, which belongs to no calendar month. */
export function isRunRate({ provider, basis }: Pick<SpendFigures, 'provider' | 'basis'>): boolean {
  return provider === 'heroku' && basis === 'list_price';
}
