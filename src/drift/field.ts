import { getPathSegments } from '../allowlist/field-path.ts';
import type { Json, JsonObject } from '../model/json.ts';
import type { MessageText } from '../model/message.ts';
import { containsUnknown, type PartialObject, type PartialValue, UNKNOWN, Unknown } from '../model/partial.ts';
import type { Severity } from '../model/verdict.ts';
import type { Normalizer } from './normalizers.ts';

/**
 * Where a value comes from: a field path, or several with a function over their values. Naming the paths lets a test
 * prove that the allowlist retains them. `to` gets null for a path that is absent, is not called when any value is
 * unknown, and returns undefined when this side has no value.
 */
export type FieldReader = string | { from: string[]; to: (...values: Json[]) => Json | undefined };

/** One thing that is compared. */
export interface ComparedField {
  /** The dotted Terraform path without block indexes, as reports name it. */
  field: string;
  live: FieldReader;
  /** Reads the source and the state. The default is `field`. */
  declared?: FieldReader;
  severity: Severity;
  /** Converts each side to its canonical form. */
  rule?: Normalizer;
  /** What an unset value means, on either side. */
  apiDefault?: Json;
  /** For a value that the platform fills in and moves by itself: compared only when the source sets it. */
  onlyIfInCode?: boolean;
  /** When agreeing is looser than being equal, as for declared keys among the live ones. Gets values after `rule`. */
  agrees?(declared: Json, live: Json): boolean;
  /** Returns a note when a difference is expected growth, such as autoscaling. */
  tolerate?(declared: Json, live: Json, liveData: JsonObject): MessageText | null;
  /** Parts of its value may have been masked, and those agree whatever they were. */
  mayBeMasked?: boolean;
  /** The paths to retain, where a reader takes an entire map or list and reads parts of it. The default is the reader's own. */
  allowlistPaths?: { live: string[]; declared: string[] };
  /** Other paths that cover this field when `ignore_changes` names them. */
  ignoredBy?: string[];
}

export function getReaderPaths(reader: FieldReader): string[] {
  return typeof reader === 'string' ? [reader] : reader.from;
}

export function listReaderPaths(readers: (FieldReader | undefined)[]): string[] {
  return readers.flatMap((reader) => (reader === undefined ? [] : getReaderPaths(reader)));
}

/** The value that a reader finds, or undefined when the object has none of its paths. */
export function readFieldValue(data: JsonObject, reader: FieldReader): Json | undefined;
export function readFieldValue(data: PartialObject, reader: FieldReader): PartialValue | undefined;
export function readFieldValue(data: PartialObject, reader: FieldReader): PartialValue | undefined {
  if (typeof reader === 'string') return getValueAtPath(data, getPathSegments(reader), 0);
  if (reader.from.length === 1) {
    const value = getValueAtPath(data, getPathSegments(reader.from[0] ?? ''), 0);
    if (value === undefined) return undefined;
    return containsUnknown(value) ? UNKNOWN : reader.to(value as Json);
  }
  const values: Json[] = [];
  let hasValue = false;
  for (const path of reader.from) {
    const value = getValueAtPath(data, getPathSegments(path), 0);
    if (containsUnknown(value)) return UNKNOWN;
    hasValue ||= value !== undefined;
    values.push((value ?? null) as Json);
  }
  return hasValue ? reader.to(...values) : undefined;
}

/** What a reader makes of a resource that has none of its paths. */
export function getUnsetValue(reader: FieldReader): Json | undefined {
  return typeof reader === 'string' ? null : reader.to(...reader.from.map(() => null));
}

/** A path passes through lists. A single block yields its value, several a list of theirs, and none yields null. */
function getValueAtPath(root: PartialValue, steps: string[], startIndex: number): PartialValue | undefined {
  let value: PartialValue | undefined = root;
  for (let index = startIndex; index < steps.length;) {
    if (typeof value !== 'object') return undefined;
    if (value === null) return null;
    if (value instanceof Unknown) return UNKNOWN;
    if (!Array.isArray(value)) {
      const step = steps[index++] ?? '';
      value = Object.hasOwn(value, step) ? value[step] : undefined;
    } else if (value.length <= 1) {
      value = value[0] ?? null;
    } else {
      return getValuesAtPath(value, steps, index);
    }
  }
  return value;
}

function getValuesAtPath(blocks: PartialValue[], steps: string[], startIndex: number): PartialValue | undefined {
  const values = blocks.map((block) => getValueAtPath(block, steps, startIndex));
  return values.every((item) => item === undefined) ? undefined : values.map((item) => item ?? null);
}
