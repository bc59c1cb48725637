import { stripVTControlCharacters } from 'node:util';

/** One database in the output of `heroku pg:info`, `redis:info` or `kafka:info`. */
export interface InfoSection {
  /** The words of its `===` line: the add-on's name or its config vars. */
  heading: string[];
  rows: Map<string, string>;
}

export function parseInfoSections(text: string): InfoSection[] {
  const sections: InfoSection[] = [];
  for (const line of stripVTControlCharacters(text).split(/\r\n|\r|\n/)) {
    const trimmed = line.trim();
    if (trimmed.startsWith('===')) {
      sections.push({ heading: trimmed.match(/[\w-]+/g) ?? [], rows: new Map() });
      continue;
    }
    const colon = trimmed.indexOf(':');
    if (colon <= 0) continue;
    if (sections.length === 0) sections.push({ heading: [], rows: new Map() });
    sections.at(-1)?.rows.set(trimmed.slice(0, colon).trim(), trimmed.slice(colon + 1).trim());
  }
  return sections.filter(({ rows }) => rows.size > 0);
}
