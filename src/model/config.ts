import * as z from 'zod';
import { signalCorrectionsSchema } from './signal-corrections.ts';

const nonEmptyStringSchema = z.string().min(1);

const stackSchema = z.strictObject({
  name: nonEmptyStringSchema.describe('Prefixes the addresses of this stack.'),
  root: nonEmptyStringSchema.describe('The root module, relative to the workspace.'),
  var_files: z
    .array(nonEmptyStringSchema)
    .default([])
    .describe('Variable files, relative to the workspace. Later ones win.'),
  workspace: nonEmptyStringSchema.optional().describe('The Terraform workspace.'),
  state: nonEmptyStringSchema.optional().describe('A state file, relative to the workspace.'),
  project: nonEmptyStringSchema.optional().describe('The Google Cloud project of resources that name none.'),
});

const pattern = nonEmptyStringSchema.optional().describe('A pattern in which * stands for any text.');

const ignoreRuleSchema = z.strictObject({
  provider: pattern,
  scope: pattern,
  type: pattern,
  name: pattern,
  field: pattern,
  reason: nonEmptyStringSchema.describe('Why the finding is accepted. Reports cite it.'),
  expires: z.iso.date().optional().describe('The last day on which the rule applies, in UTC.'),
});

const costCenterSchema = z.strictObject({
  projects: z.array(nonEmptyStringSchema).default([]),
  apps: z.array(nonEmptyStringSchema).default([]),
  labels: z.record(z.string(), z.coerce.string()).default({}),
});

/** `.stocktake.yaml`. It has no key that could give consent or set an endpoint, and unknown keys are refused. */
export const configSchema = z.strictObject({
  stacks: z.array(stackSchema).default([]),
  ignore: z.array(ignoreRuleSchema).default([]),
  cost_centers: z.record(z.string(), costCenterSchema).default({}),
  closed_accounts: z
    .record(z.string(), z.string().regex(/^\d{4}-(?:0[1-9]|1[0-2])$/, 'must be a month as YYYY-MM'))
    .default({})
    .describe('For each billing account that is closed, by id or name, its last billed month.'),
  signals: signalCorrectionsSchema.optional(),
});

export type Stack = z.infer<typeof stackSchema>;
export type IgnoreRule = z.infer<typeof ignoreRuleSchema> & { line: number };
export type Config = Omit<z.infer<typeof configSchema>, 'ignore'> & { ignore: IgnoreRule[] };

export const CONFIG_FILE = '.stocktake.yaml';
