/** A text of three characters or more, alone or with a pattern that must match where it ends. */
export type SearchTerm = string | { start: string; rest: RegExp };

export function buildSearchTerms(prefixes: string[], rest: RegExp): SearchTerm[] {
  return prefixes.map((start) => ({ start, rest }));
}

const KEY_LENGTH = 3;
const BITS_PER_CHARACTER = 6;
const KEY_COUNT = 1 << (KEY_LENGTH * BITS_PER_CHARACTER);

/** Each character is shifted out again, so a key depends on the last three alone. */
function computeNextKey(key: number, character: number): number {
  return ((key << BITS_PER_CHARACTER) ^ character) & (KEY_COUNT - 1);
}

function computePrefixKey(start: string): number {
  if (start.length < KEY_LENGTH) throw new Error(`The word ${start} is too short to search for.`);
  let key = 0;
  for (let offset = 0; offset < KEY_LENGTH; offset++) key = computeNextKey(key, start.charCodeAt(offset));
  return key;
}

/**
 * Creates a predicate for whether a text contains any of the terms. Every source file is searched, and a regular
 * expression would try each term at each character, where this does one table lookup.
 */
export function createTermMatcher(terms: SearchTerm[]): (text: string) => boolean {
  const stickyTerms = terms.map((term) =>
    typeof term === 'string'
      ? { start: term, rest: null }
      : { start: term.start, rest: new RegExp(term.rest, `${term.rest.flags}y`) },
  );
  const byKey = Map.groupBy(stickyTerms, ({ start }) => computePrefixKey(start));
  const isKey = new Uint8Array(KEY_COUNT);
  for (const key of byKey.keys()) isKey[key] = 1;

  function hasTermAt(text: string, offset: number, key: number): boolean {
    for (const { start, rest } of byKey.get(key) ?? []) {
      if (!text.startsWith(start, offset)) continue;
      if (!rest) return true;
      rest.lastIndex = offset + start.length;
      if (rest.test(text)) return true;
    }
    return false;
  }

  return (text) => {
    let key = 0;
    for (let end = 0; end < text.length;) {
      key = computeNextKey(key, text.charCodeAt(end++));
      if (isKey[key] === 1 && hasTermAt(text, end - KEY_LENGTH, key)) return true;
    }
    return false;
  };
}
