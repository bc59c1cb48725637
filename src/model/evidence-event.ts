import * as z from 'zod';
import { jsonSchema } from './json.ts';

const nonEmptyStringSchema = z.string().trim().min(1).max(2000);
const ts = z.iso.datetime({ offset: true });
const shape = jsonSchema.refine((value) => value !== undefined, 'is missing');

/** One line of the knowledge intake. */
export const knowledgeEventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('api_shape_learned'),
    ts,
    endpoint: nonEmptyStringSchema,
    method: z
      .string()
      .toUpperCase()
      .pipe(z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'QUERY', 'MUTATION', 'SUBSCRIPTION'])),
    requestSchema: shape,
    responseSchema: shape,
  }),
  z.object({
    type: z.literal('convention_detected'),
    ts,
    pattern: nonEmptyStringSchema,
    evidence: z
      .array(z.string().regex(/^.+:\d+$/, 'must be file:line'))
      .refine((locations) => new Set(locations).size >= 2, 'needs two or more different places'),
    sampleSize: z.int().min(2),
    scope: z.enum(['project', 'global']),
  }),
  z.object({
    type: z.literal('mistake_made'),
    ts,
    errorCategory: nonEmptyStringSchema,
    contextSource: nonEmptyStringSchema.nullable(),
    correction: nonEmptyStringSchema,
    recurrenceKey: nonEmptyStringSchema,
  }),
  z.object({
    type: z.literal('context_stale'),
    ts,
    pagePath: nonEmptyStringSchema,
    field: nonEmptyStringSchema,
    expected: nonEmptyStringSchema,
    actual: nonEmptyStringSchema,
    evidence: nonEmptyStringSchema,
  }),
]);

export type KnowledgeEvent = z.infer<typeof knowledgeEventSchema>;
