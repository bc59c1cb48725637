import * as z from 'zod';
import { DATE_ORDERS, DECIMAL_MARKS } from './billing-options.ts';
import { PROVIDERS } from './provider.ts';

const boundFileSchema = z.object({ root: z.string().nullable(), path: z.string() });

export const billingFlagsSchema = z.object({
  currency: z.string().optional(),
  decimal_mark: z.enum(DECIMAL_MARKS).optional(),
  date_order: z.enum(DATE_ORDERS).optional(),
});

const flagInputsSchema = z.object({
  roots: z.array(z.string()).default([]),
  states: z.array(boundFileSchema).default([]),
  plans: z.array(boundFileSchema).default([]),
  variables: z
    .array(z.union([boundFileSchema, z.object({ name: z.string() })]))
    .default([])
    .describe('`--var-file` and `--var` in order. Of a `--var`, only the name is retained.'),
  workspaces: z.array(z.string()).default([]),
  environment: z
    .array(z.string())
    .optional()
    .describe('The variables that `TF_VAR_*` set. Only the names are retained.'),
  billing: z.array(z.string()).default([]),
  billing_flags: billingFlagsSchema.optional().describe('How the files in `billing` were read.'),
});

export const runInputsSchema = z.object({
  given: flagInputsSchema.prefault({}).describe('The inputs last given by flag, which a re-parse uses again.'),
  origin: z
    .string()
    .optional()
    .describe('Ties the paths in `given` to this directory. Without it, those outside the workspace are not read.'),
  files: z.array(z.object({ path: z.string(), role: z.string(), sha256: z.string() })).default([]),
  declined: z.array(z.enum(PROVIDERS)).default([]).describe('Sources that a resumed run does not offer again.'),
  routes: z.array(z.string()).default([]).describe('The artifacts that the last parse had a source for.'),
});

export type RunInputs = z.infer<typeof runInputsSchema>;
export type InputFile = RunInputs['files'][number];
