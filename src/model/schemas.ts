import * as z from 'zod';
import { ARTIFACTS } from './artifacts.ts';
import { configSchema } from './config.ts';
import { manifestSchema } from './manifest.ts';
import { episodicMemorySchema, proceduralMemorySchema, semanticMemorySchema } from './memory.ts';
import { phaseStatusSchema } from './phase-status.ts';
import { runInputsSchema } from './run-inputs.ts';

const MODELS: Record<string, z.ZodType> = {
  ...Object.fromEntries(Object.values(ARTIFACTS).map(({ file, schema }) => [file.replace('.json', ''), schema])),
  manifest: manifestSchema,
  'phase-status': phaseStatusSchema,
  'run-inputs': runInputsSchema,
  'semantic-memory': semanticMemorySchema,
  'episodic-memory': episodicMemorySchema,
  'procedural-memory': proceduralMemorySchema,
  'stocktake-config': configSchema,
};

/** The contents of `schemas/`, by file name. They describe what is read, so fields that a later version adds pass. */
export function buildJsonSchemas(): Record<string, object> {
  return Object.fromEntries(
    Object.entries(MODELS).map(([name, model]) => [
      `${name}.schema.json`,
      { title: name, ...z.toJSONSchema(model, { io: 'input' }) },
    ]),
  );
}
