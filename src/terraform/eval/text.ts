import { toHclString, UNKNOWN_RESULT } from './convert.ts';
import { checkStringLength } from './limits.ts';
import { getMarks, joinMarks, markValue, NO_MARKS } from './marks.ts';
import { type HclValue, normalizeUnicode, UnknownValue, unmarkValue } from './value.ts';

/** Further unknown parts would not narrow the match of a name. */
const MAX_FRAGMENTS = 32;

/** Joins values into a string. Around unknown ones, the known text is kept as fragments. */
export function concatenateValues(parts: Iterable<HclValue>): HclValue {
  const fragments: string[] = [];
  let current = '';
  let length = 0;
  let marks = NO_MARKS;
  for (const part of parts) {
    marks = joinMarks(marks, getMarks(part));
    const partFragments = typeof part === 'string' ? [part] : getTextFragments(part);
    for (const [index, fragment] of partFragments.entries()) {
      length += fragment.length;
      checkStringLength(length);
      if (index > 0) {
        if (fragments.length === 0 || (current !== '' && fragments.length < MAX_FRAGMENTS)) fragments.push(current);
        current = '';
      }
      current += fragment;
    }
  }
  return markValue(
    fragments.length === 0 ? normalizeUnicode(current) : new UnknownValue(true, [...fragments, current]),
    marks,
  );
}

function getTextFragments(part: HclValue): readonly string[] {
  const value = unmarkValue(part);
  if (value instanceof UnknownValue) return value.fragments.length > 0 ? value.fragments : ['', ''];
  try {
    return [toHclString(value)];
  } catch (error) {
    if (error !== UNKNOWN_RESULT) throw error;
    return ['', ''];
  }
}

/** What Terraform counts as the characters of a string. */
export function splitGraphemes(text: string): string[] {
  if (!/[^\n\x20-\x7e]/.test(text)) return text.split('');
  const segmenter = new Intl.Segmenter('en');
  const segments: string[] = [];
  // Each step of a segmenter takes time proportional to the length of its input, so the text is passed in chunks.
  for (let offset = 0; offset < text.length;) {
    const chunk = Array.from(segmenter.segment(text.slice(offset, offset + 512)), ({ segment }) => segment);
    if (chunk.length > 2 && offset + 512 < text.length) chunk.length -= 2;
    for (const grapheme of chunk) offset += grapheme.length;
    segments.push(...chunk);
  }
  return segments;
}
