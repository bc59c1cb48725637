import { parse, stringify } from 'yaml';
import type { JsonObject } from '../model/json.ts';
import { isObject } from '../model/values.ts';

export function toSingleLine(text: string): string {
  return text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();
}

/** Escapes text to one line that cannot start a link, tag, code span, heading or table cell. */
export function escapeMarkdownLine(text: string): string {
  return toSingleLine(text).replace(/[\\`|]|<(?=[A-Za-z/!?])|\](?=[([])|^[#>]/g, '\\$&');
}

export function unescapeMarkdown(text: string): string {
  return text.replace(/\\([\\`|<\]#>])/g, '$1');
}

export function renderFrontMatter(values: JsonObject): string {
  return `---\n${stringify(values, { lineWidth: 0 })}---\n`;
}

/**
 * Null unless the text starts with a YAML mapping. Every scalar is a string, so that version 1.10 is not parsed as 1.1.
 */
export function readFrontMatter(text: string): JsonObject | null {
  const yaml = /^---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)/.exec(text)?.[1];
  try {
    const values: unknown = parse(yaml ?? '', { schema: 'failsafe', logLevel: 'error' });
    return isObject(values) ? values : null;
  } catch {
    return null;
  }
}

/** ISO 8601 with second precision and an explicit offset. */
export function formatEvidenceTimestamp(date: Date): string {
  return `${date.toISOString().slice(0, 19)}+00:00`;
}
