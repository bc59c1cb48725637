import * as z from 'zod';
import { projectSchema, technologySchema, techStackSchema } from './memory.ts';
import { messagesSchema } from './message-schema.ts';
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

const stringListSchema = z.array(z.string());
const locationFields = { file: z.string(), line: z.int().min(1) };

const modelSourceSchema = z.object({
  provider: modelProviderSchema,
  model_ids: stringListSchema.describe('As they appear in the code.'),
  sdk: z.string(),
  api_surface: z.string(),
  source_paths: stringListSchema,
  detected_features: stringListSchema,
  feature_evidence: z.array(z.object({ feature: z.string(), ...locationFields })).optional(),
  feature_status: z.record(z.string(), z.enum(['detected', 'absent', 'unknown'])).optional(),
});
export type ModelSource = z.infer<typeof modelSourceSchema>;

const unitSchema = z.object({
  id: unitIdSchema,
  workload_class: workloadClassSchema,
  trigger: triggerSchema,
  source: z.literal('detected'),
  framework: agentFrameworkSchema.optional(),
  model_source: modelSourceSchema.optional().describe('The provider that the unit calls most.'),
  other_model_sources: z.array(modelSourceSchema).optional().describe('Its further providers.'),
  queues: stringListSchema.optional(),
  queues_unresolved: z.literal(true).optional().describe('A queue is named only when the worker runs.'),
  task_queue: z.string().optional(),
  coupling: z.object({ interacts_with: z.array(unitIdSchema), mode: couplingModeSchema }),
  evidence: z.string().regex(/^[^\r\n]+$/),
  messages: messagesSchema,
  locations: z.array(z.object(locationFields)).optional(),
  corrected: z.literal(true).optional().describe('Set when .stocktake.yaml changed or added the unit.'),
});
export type WorkloadUnit = z.infer<typeof unitSchema>;

const count = z.int().min(0);

const scanSchema = z.object({
  source_files: count.describe('Source files that were searched.'),
  skipped: z.object({ secret: count, binary: count, minified: count, too_large: count, unreadable: count }),
});
export type ScanCounts = z.infer<typeof scanSchema>;

const baseSchema = scoringSchema.extend({
  model_provider: modelProviderSchema.optional(),
  primary_unit: unitIdSchema.optional(),
  _detected: stringListSchema.describe('Each signal, with its basis.'),
  messages: messagesSchema,
  units: z.array(unitSchema).min(1),
  temporal: z
    .object({
      detected: z.literal(true),
      server: temporalServerSchema,
      sdks: stringListSchema,
      task_queues: stringListSchema,
      activity_count: count.optional(),
    })
    .optional(),
  data_stores: z.array(z.object({ name: z.string(), ...locationFields })).optional(),
  websocket_signals_found: z.boolean().optional(),
  websocket_signal_files: stringListSchema.optional(),
  gcp_imports: z
    .array(
      z.object({
        file_path: z.string(),
        line: z.int().min(1),
        import_statement: z.string(),
        inferred_gcp_service: z.string(),
        confidence: z.number().min(0.6).max(0.8),
      }),
    )
    .optional(),
  ai_confidence: z
    .object({ confidence: z.number().min(0).max(1), level: z.string(), signals: stringListSchema })
    .optional()
    .describe('How sure it is that the code uses AI. From 0.70 the run has an AI profile.'),
  project: projectSchema.optional(),
  tech_stack: techStackSchema.optional(),
  technologies: z.array(technologySchema).optional(),
  scan: scanSchema.optional(),
});
export type ContextSignals = z.infer<typeof baseSchema>;

export const contextSignalsSchema = baseSchema.superRefine((signals, context) => {
  const addIssue = (message: string, ...path: (string | number)[]): void =>
    context.addIssue({ code: 'custom', message, path });
  const { units, temporal } = signals;
  const ids = new Set(units.map(({ id }) => id));
  const polledQueues = new Set(units.flatMap((unit) => unit.queues ?? []));
  const seenIds = new Set<string>();

  for (const [index, unit] of units.entries()) {
    if (seenIds.has(unit.id)) addIssue('Two units have this id.', 'units', index, 'id');
    seenIds.add(unit.id);
    if (unit.coupling.interacts_with.some((id) => !ids.has(id) || id === unit.id)) {
      addIssue('This must name other units.', 'units', index, 'coupling', 'interacts_with');
    }
    if (unit.workload_class === 'temporal_worker_poll' && !unit.queues?.length && !unit.queues_unresolved) {
      addIssue('A worker pool lists its queues.', 'units', index, 'queues');
    }
    if (unit.task_queue !== undefined && temporal && !temporal.task_queues.includes(unit.task_queue)) {
      addIssue('This queue is not in temporal.task_queues.', 'units', index, 'task_queue');
    }
    const features = unit.model_source?.detected_features ?? [];
    if (new Set(features).size < features.length) {
      addIssue('A feature is listed twice.', 'units', index, 'model_source', 'detected_features');
    }
  }
  if (signals.model_provider === undefined && units.some((unit) => unit.model_source)) {
    addIssue('A unit calls a model, so the provider must be given.', 'model_provider');
  }
  const workerUnits = units.filter((unit) => unit.workload_class === 'temporal_worker_poll');
  if (temporal && workerUnits.length === 0) addIssue('Temporal was found, so a worker pool must be listed.', 'units');
  if (temporal?.activity_count && !units.some((unit) => unit.trigger === 'temporal' && !workerUnits.includes(unit))) {
    addIssue('Activities were found, so their units must be listed.', 'units');
  }
  if (!temporal && (workerUnits.length > 0 || units.some((unit) => unit.trigger === 'temporal'))) {
    addIssue('Temporal units need the temporal object.', 'temporal');
  }
  if (temporal && [...polledQueues].some((queue) => !temporal.task_queues.includes(queue))) {
    addIssue('A queue that a worker pool polls is not listed.', 'temporal', 'task_queues');
  }
});
