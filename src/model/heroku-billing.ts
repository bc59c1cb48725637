import * as z from 'zod';
import { messagesSchema } from './message-schema.ts';
import { currencySchema, monthSchema } from './spend-profile.ts';

export const HEROKU_CATEGORIES = ['dyno', 'addon', 'platform', 'other'] as const;
export type HerokuCategory = (typeof HEROKU_CATEGORIES)[number];

/** The `billing_profile` of the Heroku inventory: one billing period. */
export const herokuBillingSchema = z.object({
  available: z.boolean().describe('False when invoices were looked for and none could be used.'),
  total_monthly_cost: z.number().nullable(),
  currency: currencySchema.nullable(),
  billing_period: monthSchema.nullable(),
  source_file: z.string().nullable(),
  source_format: z.string().nullable(),
  line_items: z.array(
    z.object({
      resource_name: z.string().describe('The app, or `unknown` where a line names none.'),
      category: z.enum(HEROKU_CATEGORIES),
      cost: z.number(),
    }),
  ),
  parse_warnings: z.array(z.string()),
  messages: messagesSchema,
});

export type HerokuBilling = z.infer<typeof herokuBillingSchema>;
