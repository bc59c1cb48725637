import * as z from 'zod';

const nullableStringSchema = z.string().nullable();
const stringListSchema = z.array(z.string());

export const STACK_FIELDS = [
  'runtime',
  'framework',
  'database',
  'auth',
  'deployment',
  'styling',
  'testing',
  'orm',
] as const;
export type StackField = (typeof STACK_FIELDS)[number];

export const projectSchema = z.looseObject({
  name: nullableStringSchema,
  type: nullableStringSchema,
  primary_language: nullableStringSchema,
  description: nullableStringSchema,
});
export type Project = z.infer<typeof projectSchema>;

export const techStackSchema = z.looseObject({
  runtime: nullableStringSchema,
  framework: nullableStringSchema,
  database: nullableStringSchema,
  auth: nullableStringSchema,
  deployment: nullableStringSchema,
  styling: nullableStringSchema,
  testing: nullableStringSchema,
  orm: nullableStringSchema,
});
export type TechStack = z.infer<typeof techStackSchema>;

export const technologySchema = z.object({
  name: z.string(),
  category: z.string().describe('A field of the tech stack, or queue, ai, cloud, ci, build and so on.'),
  version: nullableStringSchema.describe('The major version; for runtimes and 0.x releases the minor one too.'),
  file: z.string(),
  line: z.int().min(1),
});
export type Technology = z.infer<typeof technologySchema>;

const derived = z
  .record(z.string(), stringListSchema)
  .optional()
  .describe('Digests of what the last scan wrote, by field. A rescan replaces those values and keeps all others.');

/** `.gt/memory/semantic.json`. Its four checks produce warnings, so they are not refinements. */
export const semanticMemorySchema = z.looseObject({
  $schema: z.literal('semantic-memory-v1'),
  project: projectSchema,
  tech_stack: techStackSchema,
  personas: z.array(z.looseObject({ name: z.string(), needs: stringListSchema })),
  constraints: stringListSchema,
  non_goals: stringListSchema,
  evidence: z.looseObject({
    last_scan: z.iso.datetime(),
    files_analyzed: stringListSchema,
    unresolved: z.array(z.object({ field: z.string(), searched: stringListSchema, reason: z.string() })).optional(),
    sources: z.record(z.string(), z.string()).optional().describe('The file and line behind each field.'),
    technologies: z.array(technologySchema).optional(),
    derived,
  }),
});
export type SemanticMemory = z.infer<typeof semanticMemorySchema>;

const decisionSchema = z.object({
  id: z.string(),
  title: z.string(),
  status: nullableStringSchema,
  date: nullableStringSchema.describe('The date that the record gives.'),
  decision: nullableStringSchema,
  rationale: nullableStringSchema,
  trade_offs: stringListSchema,
  source: z.string().describe('File and line.'),
  expires_at: z.iso.datetime().describe('When to read the record again: the scan plus the time to live.'),
});
export type Decision = z.infer<typeof decisionSchema>;

/** `.gt/memory/episodic.json`. Entries that a person added may have any shape. */
export const episodicMemorySchema = z.looseObject({
  $schema: z.literal('episodic-memory-v1'),
  default_ttl_days: z.int().min(1),
  decisions: z.array(z.union([decisionSchema, z.unknown()])),
  derived,
});
export type EpisodicMemory = z.infer<typeof episodicMemorySchema>;

const conventionSchema = z.object({
  id: z.string(),
  category: z.enum(['code', 'test', 'deploy']),
  description: z.string(),
  evidence: stringListSchema.describe('Files, with a line where one applies.'),
});
export type Convention = z.infer<typeof conventionSchema>;

/** `.gt/memory/procedural.json`. Entries that a person added may have any shape. */
export const proceduralMemorySchema = z.looseObject({
  $schema: z.literal('procedural-memory-v1'),
  patterns: z.array(z.union([conventionSchema, z.unknown()])),
  heuristics: z.array(z.union([conventionSchema, z.unknown()])),
  derived,
});
export type ProceduralMemory = z.infer<typeof proceduralMemorySchema>;
