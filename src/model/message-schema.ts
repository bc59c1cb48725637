// Separate from message.ts, so that a diagnostic does not load zod.
import * as z from 'zod';
import { jsonObjectSchema } from './json.ts';

const storedMessageSchema = z.object({ code: z.string(), parameters: jsonObjectSchema });

/** The `messages` key of a record that has text fields. */
export const messagesSchema = z
  .record(z.string(), z.union([storedMessageSchema, z.array(storedMessageSchema.nullable())]))
  .optional()
  .describe(
    'The code and parameters of each text field of this record, by its key. A list has null for text without a code.',
  );
