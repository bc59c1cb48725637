import { createRequire } from 'node:module';
import type { Json } from '../model/json.ts';
import { readText, UnreadableFile } from './read.ts';

/** `JSON.parse` accepts any depth, and the recursive code that reads its result would overflow the stack. */
const MAX_DEPTH = 500;

/** Parses JSON. A failure names the line and, unlike the engine's own message, quotes none of the text. */
export function parseJson(text: string, file: string): Json {
  const value = parseJsonText(text, file);
  if (exceedsDepth(value, MAX_DEPTH)) throw new UnreadableFile(file, `is nested over the limit of ${MAX_DEPTH} levels`);
  return value;
}

function exceedsDepth(value: Json | undefined, remainingDepth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (remainingDepth === 0) return true;
  if (Array.isArray(value)) return value.some((item) => exceedsDepth(item, remainingDepth - 1));
  for (const key in value) if (exceedsDepth(value[key], remainingDepth - 1)) return true;
  return false;
}

function parseJsonText(text: string, file: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    if (text.trim() === '') throw new UnreadableFile(file, 'is empty');
    const { line, isTruncated } = findFirstSyntaxError(text);
    throw new UnreadableFile(file, isTruncated ? 'is not valid JSON: it ends early' : 'is not valid JSON', line);
  }
}

/** For text that may not be JSON, such as the error page of a gateway. */
export function parseJsonOrNull(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return null;
  }
}

export function readJson(path: string, maxBytes?: number): Json {
  return parseJson(readText(path, maxBytes), path);
}

/** `JSON.parse` gives no position for some syntax errors, such as an unexpected token, so a second parser finds it. */
function findFirstSyntaxError(text: string): { line?: number; isTruncated: boolean } {
  const { visit } = createRequire(import.meta.url)('jsonc-parser') as typeof import('jsonc-parser');
  const syntaxError: { line?: number; isTruncated: boolean } = { isTruncated: false };
  const onError = (_code: number, offset: number, length: number, line: number): never => {
    syntaxError.line = line + 1;
    syntaxError.isTruncated = offset + length >= text.trimEnd().length && !/[}\]]\s*$/.test(text.slice(offset));
    throw syntaxError;
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Thrown above to stop at the first error, or by a stack overflow, in which case the line stays unknown.
  }
  return syntaxError;
}
