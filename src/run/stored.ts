import * as z from 'zod';
import { StocktakeError } from '../model/diagnostic.ts';
import { JITLESS_OPTIONS, type Json } from '../model/json.ts';
import { FORMAT_VERSION } from '../model/manifest.ts';
import { TOOL } from '../model/package.ts';
import { asObject } from '../model/values.ts';
import { readJson } from '../text/json.ts';
import { UnreadableFile } from '../text/read.ts';

/** A file of a run that does not match its schema. */
export class InvalidFile extends UnreadableFile {
  override name = 'InvalidFile';
  /** The path of the first value that is wrong. */
  readonly field: string;

  constructor(file: string, field: string, problem: string) {
    super(file, `is not valid${field === '' ? '' : ` at ${field}`}: ${problem}`);
    this.field = field;
  }
}

/** From about this many items, compiling a schema takes less time than it saves. */
const COMPILE_THRESHOLD_ITEMS = 300;

function hasLongList(content: Json): boolean {
  return Object.values(asObject(content)).some(
    (value) => Array.isArray(value) && value.length > COMPILE_THRESHOLD_ITEMS,
  );
}

/** Reads one of a run's JSON files and checks it against its schema. */
export function readValidatedJson<Schema extends z.ZodType>(path: string, schema: Schema): z.infer<Schema> {
  return validateStoredJson(path, readJson(path), schema);
}

export function validateStoredJson<Schema extends z.ZodType>(
  path: string,
  content: Json,
  schema: Schema,
): z.infer<Schema> {
  const version = asObject(content).format_version;
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new StocktakeError(
      `${path} has format_version ${version}, and ${TOOL.name} ${TOOL.version} reads up to ${FORMAT_VERSION}. ` +
        `Use the newer ${TOOL.name} that wrote it.`,
    );
  }
  const result = hasLongList(content)
    ? z.compile(schema).safeParse(content)
    : schema.safeParse(content, JITLESS_OPTIONS);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new InvalidFile(path, issue?.path.join('.') ?? '', issue?.message ?? 'unexpected content');
}
