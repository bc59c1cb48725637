import * as z from 'zod';
import {
  agentFrameworkSchema,
  couplingModeSchema,
  modelProviderSchema,
  scoringSchema,
  temporalServerSchema,
  triggerSchema,
  unitIdSchema,
  workloadClassSchema,
} from './signal-values.ts';

const nonEmptyStringSchema = z.string().min(1);

const unitCorrectionSchema = z.strictObject({
  rename: unitIdSchema.optional().describe('The id to use instead.'),
  merge_into: unitIdSchema.optional().describe('The unit that runs in the same process and absorbs this one.'),
  remove: z.boolean().optional().describe('The unit is not deployed.'),
  workload_class: workloadClassSchema.optional().describe('With an id that was not detected, this adds a unit.'),
  trigger: triggerSchema.optional(),
  framework: agentFrameworkSchema.optional(),
  provider: modelProviderSchema.optional(),
  model_ids: z.array(nonEmptyStringSchema).optional(),
  queues: z.array(nonEmptyStringSchema).optional(),
  task_queue: nonEmptyStringSchema.optional(),
  coupling: z.strictObject({ interacts_with: z.array(unitIdSchema).default([]), mode: couplingModeSchema }).optional(),
});
export type UnitCorrection = z.infer<typeof unitCorrectionSchema>;

/** The `signals` key of `.stocktake.yaml`. */
export const signalCorrectionsSchema = z.strictObject({
  ...scoringSchema.shape,
  model_provider: modelProviderSchema.optional(),
  temporal_server: temporalServerSchema.optional(),
  exclude: z
    .array(nonEmptyStringSchema)
    .optional()
    .describe('Paths that the detectors leave out, written as in .gitignore.'),
  units: z.record(unitIdSchema, unitCorrectionSchema).optional().describe('By the id that was detected.'),
});
export type SignalCorrections = z.infer<typeof signalCorrectionsSchema>;
