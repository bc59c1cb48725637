import { createRequire } from 'node:module';

/** The switches with which our dependencies log requests, responses or proxy passwords. */
export const DEBUG_VARIABLES = ['DEBUG', 'GOOGLE_SDK_NODE_LOGGING', 'GRPC_TRACE', 'GRPC_NODE_TRACE', 'OPENAI_LOG'];

// Like the environment itself, this is one for the whole process: loads overlap, and only the last may put a value back.
const suppressedVariables = new Map<string, { value: string; loads: number }>();

/**
 * Loads or constructs a vendor's client with its logging off. They read their switches from the environment at that
 * moment, so the variables are hidden meanwhile, together with any `extraVariables`, and put back for a host program.
 */
export async function runWithoutDebugLogging<Result>(
  load: () => Result | Promise<Result>,
  extraVariables: string[] = [],
): Promise<Result> {
  const suppressedEntries = [...DEBUG_VARIABLES, ...extraVariables].flatMap((name) => {
    const value = process.env[name];
    const entry = suppressedVariables.get(name) ?? (value === undefined ? null : { value, loads: 0 });
    if (!entry) return [];
    entry.loads += 1;
    suppressedVariables.set(name, entry);
    delete process.env[name];
    return [{ name, entry }];
  });
  try {
    // `debug` decides once, when it is first loaded, and some clients load it only on their first request.
    if (suppressedVariables.has('DEBUG')) createRequire(import.meta.url)('debug');
    return await load();
  } finally {
    for (const { name, entry } of suppressedEntries) {
      if (--entry.loads > 0) continue;
      process.env[name] = entry.value;
      suppressedVariables.delete(name);
    }
  }
}
