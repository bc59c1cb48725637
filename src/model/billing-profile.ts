import * as z from 'zod';
import { messagesSchema } from './message-schema.ts';
import { currencySchema, monthSchema } from './spend-profile.ts';

const serviceSchema = z.object({
  gcp_service: z.string(),
  gcp_service_type: z.string().nullable().describe('The Terraform type that the service mostly bills for.'),
  monthly_cost: z.number(),
  percentage_of_total: z.number().min(0).max(1),
  top_skus: z.array(z.object({ sku_description: z.string(), monthly_cost: z.number() })).max(3),
  ai_signals: z.array(z.string()).describe('The AI products that the service or its SKUs name, such as `vertex_ai`.'),
});

const commitmentSchema = z.object({
  type: z.enum(['resource_based', 'dollar_based']),
  term: z.enum(['1_year', '3_year']).nullable(),
  covered_services: z.array(z.string()),
  region: z.string().nullable(),
  monthly_fee: z.number(),
  sku_description: z.string(),
});

/** One month of Google Cloud spend. Amounts are numbers rounded to cents; credits and discounts are negative. */
export const billingProfileSchema = z.object({
  metadata: z.object({
    report_date: z.iso.date(),
    project_directory: z.string(),
    billing_source: z.string().describe('The files or captures that count, separated by commas.'),
    billing_period: monthSchema.nullable().describe('Null when the source does not say which month it covers.'),
    complete: z.boolean().describe('The month is closed and every day of it is covered.'),
    warnings: z.array(z.string()),
    messages: messagesSchema,
  }),
  summary: z.object({
    total_monthly_spend: z
      .number()
      .describe(
        'Usage alone, without commitment fees, adjustments, credits and tax; at list price if the source has it.',
      ),
    service_count: z.int().nonnegative(),
    currency: currencySchema,
  }),
  services: z.array(serviceSchema).describe('Those that cost anything, dearest first. Commitment fees are left out.'),
  commitments: z.object({
    has_active_cuds: z.boolean(),
    total_monthly_commitment_fees: z.number(),
    total_monthly_cud_credits: z.number(),
    effective_discount_percent: z.number().describe('Commitment credits less their fees, as a percentage of usage.'),
    details: z.array(commitmentSchema),
  }),
  cost_basis: z.object({
    uses_list_price: z.boolean(),
    total_at_list: z.number(),
    total_net_of_discounts: z.number().describe('Usage and commitment fees after every credit, before tax.'),
    discount_breakdown: z.object({
      committed_usage_discount: z.number(),
      sustained_usage_discount: z.number(),
      free_tier: z.number(),
      other: z.number(),
    }),
  }),
  ai_signals: z.object({
    detected: z.boolean(),
    confidence: z.number().min(0).max(1),
    services: z.array(z.string()).describe('The `gcp_service` of each service that has a signal.'),
  }),
});

export type BillingProfile = z.infer<typeof billingProfileSchema>;
