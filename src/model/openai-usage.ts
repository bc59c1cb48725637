import * as z from 'zod';
import { messagesSchema } from './message-schema.ts';

/** The usage endpoints, each by the last step of its path. */
export const USAGE_ENDPOINTS = [
  'completions',
  'embeddings',
  'moderations',
  'images',
  'audio_speeches',
  'audio_transcriptions',
  'vector_stores',
  'code_interpreter_sessions',
  'file_search_calls',
  'web_search_calls',
] as const;
export type UsageEndpoint = (typeof USAGE_ENDPOINTS)[number];

const count = z.number().nonnegative();

const modelUsageSchema = z.object({
  model: z.string().nullable().describe('Null for an endpoint that has no models, such as vector stores.'),
  endpoint_type: z.enum(USAGE_ENDPOINTS),
  input_tokens: count.describe('Cached tokens are part of this figure.'),
  output_tokens: count,
  num_model_requests: count,
  input_cached_tokens: count.optional(),
  images: count.optional(),
  characters: count.optional(),
  seconds: count.optional(),
  usage_bytes: count.optional().describe('The level on the last day that reports one.'),
  num_sessions: count.optional(),
  num_requests: count.optional(),
});

export const openaiUsageSchema = z.object({
  metadata: z.object({
    report_date: z.iso.date(),
    source: z.literal('openai_usage_api'),
    captured_at: z.iso.datetime(),
    window: z.object({ since: z.iso.date(), until: z.iso.date() }).describe('UTC days; `until` is exclusive.'),
    window_days: z.int().positive(),
    summary_since: z.iso.date().describe('Where the figures start: the last 30 days of a window longer than 31.'),
    active_days: z.int().nonnegative(),
    partial_window: z.boolean().describe('The first spend is later than the start of the window, or there is none.'),
    projects: z.array(z.object({ id: z.string(), label: z.string() })),
    capture_warnings: z.array(z.string()).describe('One for each endpoint that failed or is partial.'),
    unknown_endpoints: z.array(z.string()).describe('Their usage is unknown, not zero.'),
    notes: z.array(z.string()),
    messages: messagesSchema,
  }),
  summary: z.object({
    monthly_cost_usd: z.number().nullable().describe('The actual sum, never extrapolated. Null if costs failed.'),
    currency: z.string(),
    models_seen: z.int().nonnegative(),
    total_requests: count,
  }),
  costs_by_line_item: z.array(z.object({ line_item: z.string(), monthly_cost_usd: z.number() })),
  costs_by_model: z
    .array(z.object({ model: z.string(), monthly_cost_usd: z.number() }))
    .describe('The line items that name a model, under its name without a date suffix.'),
  costs_by_api_key: z
    .array(z.object({ api_key_id: z.string().nullable(), monthly_cost_usd: z.number() }))
    .optional()
    .describe('Only when the capture asked for it and OpenAI allowed it.'),
  usage_by_model: z.array(modelUsageSchema).describe('Most tokens first.'),
});

export type OpenaiUsage = z.infer<typeof openaiUsageSchema>;
export type OpenaiModelUsage = z.infer<typeof modelUsageSchema>;
