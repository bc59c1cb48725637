import * as z from 'zod';
import { jsonSchema } from './json.ts';
import { FORMAT_VERSION } from './manifest.ts';
import { messagesSchema } from './message-schema.ts';
import { CLOUDS, SOURCES } from './provider.ts';
import { CAUSES, SEVERITIES, UNCHECKED_REASONS, VERDICTS } from './verdict.ts';

const verdictSchema = z.enum(VERDICTS);
const count = z.int().nonnegative();
const ratioSchema = z.number().min(0).max(1).nullable();

const differenceSchema = z.object({
  field: z.string().describe('The dotted Terraform path, without block indexes.'),
  code: jsonSchema.describe('Null when the source does not set it, or when its value is unknown.'),
  state: jsonSchema,
  live: jsonSchema,
  cause: z.enum(CAUSES),
  severity: z.enum(SEVERITIES),
});

const uncheckedFieldSchema = z.object({
  field: z.string().describe('The dotted Terraform path, without block indexes.'),
  reason: z.enum(UNCHECKED_REASONS),
});

const findingSchema = z.object({
  id: z.string().describe('Stable across runs.'),
  provider: z.enum(CLOUDS),
  scope: z.string().nullable(),
  location: z.string().nullable(),
  type: z.string(),
  name: z.string().describe('A part that Terraform does not determine is shown as `*`.'),
  verdict: verdictSchema,
  reason: z.string(),
  severity: z.enum(SEVERITIES),
  likely: verdictSchema.nullable(),
  notes: z.array(z.string()),
  messages: messagesSchema,
  address: z.string().nullable(),
  declared_at: z.object({ file: z.string(), line: z.int().positive() }).nullable(),
  state_file: z.string().nullable(),
  differences: z.array(differenceSchema),
  compared_fields: z.array(z.string()),
  unchecked_fields: z
    .array(uncheckedFieldSchema)
    .optional()
    .describe(
      'For a resource on both sides, each attribute that the source declares and that was not compared in full.',
    ),
  monthly_cost: z.object({ amount: z.string(), currency: z.string(), basis: z.string() }).nullable(),
  evidence: z
    .object({ file: z.string(), position: z.string().describe('A JSON Pointer; empty for the whole file.') })
    .nullable()
    .describe('Relative to the run. For a missing resource, the listing that lacks it.'),
  import_id: z.string().nullable(),
});

const gapSchema = z.object({
  provider: z.enum(SOURCES),
  scope: z.string().nullable(),
  kind: z.string().nullable(),
  reason: z.string(),
  detail: z.string().describe('What happened.'),
  advice: z.string(),
  messages: messagesSchema,
  closable: z.boolean().describe('The user can close it. `--fail-on incomplete` counts these.'),
});

const ignoreRuleStatusSchema = z.object({
  line: z.int().positive().describe('In `.stocktake.yaml`.'),
  reason: z.string(),
  expires: z.string().nullable(),
  status: z
    .enum(['used', 'unused', 'expired', 'untested'])
    .describe('`untested` when nothing was compared, so that no rule had a chance to match.'),
  matched: count.describe('The findings that it applied to.'),
});

export const driftReportSchema = z.object({
  format_version: z.literal(FORMAT_VERSION),
  generated_at: z.iso.datetime(),
  assessed: z.boolean(),
  summary: z.object({
    in_sync: count,
    changed: count,
    unmanaged: count,
    missing: count,
    unverified: count,
    out_of_scope: count,
    platform_owned: count,
    ignored: count,
    terraform_coverage: z
      .object({ low: ratioSchema, high: ratioSchema })
      .describe('The managed share of live resources, from 0 to 1; null when there is none to count.'),
  }),
  gaps: z.array(gapSchema),
  ignore_rules: z.array(ignoreRuleStatusSchema),
  resources: z.array(findingSchema),
});

export type Difference = z.infer<typeof differenceSchema>;
export type UncheckedField = z.infer<typeof uncheckedFieldSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type IgnoreRuleStatus = z.infer<typeof ignoreRuleStatusSchema>;
export type Gap = z.infer<typeof gapSchema>;
export type DriftReport = z.infer<typeof driftReportSchema>;
export type Evidence = NonNullable<Finding['evidence']>;
