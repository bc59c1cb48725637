import * as z from 'zod';
import { jsonObjectSchema } from './json.ts';
import { messagesSchema } from './message-schema.ts';
import { SOURCES } from './provider.ts';

export const FORMAT_VERSION = 1;

/** In a scope or a list of kinds or locations: all that the credential can see. */
export const WILDCARD = '*';

export const GAP_REASONS = [
  'denied',
  'disabled',
  'not_found',
  'unauthorized',
  'rejected',
  'rate_limited',
  'unavailable',
  'redirected',
  'malformed',
  'cut_short',
  'interrupted',
  'not_asked',
  'not_applicable',
  'damaged',
] as const;
export type GapReason = (typeof GAP_REASONS)[number];

const topicSchema = z.enum(['inventory', 'spend']);
export type Topic = z.infer<typeof topicSchema>;

const sourceSchema = z.object({
  id: z.string().describe('What `captures[].source` refers to.'),
  provider: z.enum(SOURCES),
  account: z.string().nullable(),
  scope: z.array(z.string()).describe('Project ids, app names or stack names; `*` is the whole account.'),
  topics: z.array(topicSchema),
  method: z.string(),
  status: z.enum(['complete', 'partial', 'interrupted']),
  captured_at: z.iso.datetime(),
  endpoint: z.string().optional(),
  consent: z
    .object({ how: z.enum(['prompt', 'flag']), at: z.iso.datetime(), allowlist_sha256: z.string() })
    .nullable()
    .describe('Null when nothing was sent: the capture came from files or standard input.'),
  contents: z
    .record(z.string(), z.number())
    .optional()
    .describe(
      'What it holds besides its scope, such as a state lineage, each with a version. ' +
        'Only a source with all of these, at the same or a higher version, replaces it.',
    ),
  period: z
    .object({ since: z.string(), until: z.string() })
    .optional()
    .describe('The days of spend that it holds; `until` is the first day left out.'),
  asked: jsonObjectSchema.describe('The scope as the user gave it. A capture resumes only when this is unchanged.'),
  details: jsonObjectSchema.describe('What the collector learned or decided, such as project numbers.'),
});

const coversSchema = z.object({
  kinds: z.array(z.string()),
  scope: z.string(),
  locations: z.array(z.string()),
  unreachable: z
    .array(z.string())
    .optional()
    .describe('Locations that the provider left out of a successful response.'),
});

const captureSchema = z.object({
  key: z.string().describe('Identifies the call with its parameters, across captures.'),
  source: z.string(),
  provider: z.enum(SOURCES),
  call: z.string(),
  topic: topicSchema,
  request: z.object({ method: z.string(), host: z.string(), path: z.string() }).nullable(),
  file: z.string().nullable().describe('Relative to the manifest: a JSON array of response pages, one to a line.'),
  status: z.enum(['ok', 'partial', 'failed', 'skipped']),
  http_status: z.int().nullable(),
  reason: z.enum(GAP_REASONS).optional(),
  note: z.string().nullable(),
  advice: z.string().optional(),
  messages: messagesSchema,
  captured_at: z.iso.datetime(),
  pages: z.int().nonnegative(),
  items: z.int().nonnegative(),
  items_path: z.string().nullable().describe('Where a page holds its items; null when the page is the one item.'),
  sha256: z.string().nullable(),
  covers: coversSchema,
  next_page: z.string().optional().describe('Where an interrupted listing continues.'),
});

export const manifestSchema = z.object({
  format_version: z.literal(FORMAT_VERSION),
  tool: z.object({ name: z.string(), version: z.string() }),
  captured_at: z.iso.datetime(),
  sources: z.array(sourceSchema),
  captures: z.array(captureSchema),
  kept_fields: z
    .record(z.string(), z.record(z.string(), z.array(z.string())))
    .describe('By source id, then by call or asset type. No other field is compared on these captures.'),
});

export type Source = z.infer<typeof sourceSchema>;
export type CaptureCoverage = z.infer<typeof coversSchema>;
export type Capture = z.infer<typeof captureSchema>;
export type Manifest = z.infer<typeof manifestSchema>;

export { captureSchema, sourceSchema };
