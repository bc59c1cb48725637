import { formatCount, truncateText } from '../text/format.ts';
import { escapeControlCharacters } from './terminal/style.ts';

const MAX_ROWS = 50;

export function renderMarkdownSection(title: string, body: string): string {
  return body && `### ${title}\n\n${body}`;
}

export function renderMarkdownDetails(title: string, body: string): string {
  return body && `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
}

/** A header that starts with `>` is aligned to the right. No rows make no table. */
export function renderMarkdownTable<Row>(
  headers: string[],
  rows: readonly Row[],
  renderCells: (row: Row) => string[],
  { maxBytes = 1_000, overflowSource = 'the HTML report' }: { maxBytes?: number; overflowSource?: string } = {},
): string {
  if (rows.length === 0) return '';
  const formatRow = (parts: string[]): string => `| ${parts.join(' | ')} |`;
  const lines: string[] = [];
  let byteCount = 0;
  for (const row of rows.slice(0, MAX_ROWS)) {
    const rowLine = formatRow(renderCells(row));
    byteCount += Buffer.byteLength(rowLine) + 1;
    if (byteCount > maxBytes) break;
    lines.push(rowLine);
  }
  const headerLines = [
    formatRow(headers.map((header) => header.replace(/^>/, ''))),
    formatRow(headers.map((header) => (header.startsWith('>') ? '--:' : '---'))),
  ];
  const omittedCount = rows.length - lines.length;
  return [
    ...headerLines,
    ...lines,
    ...(omittedCount > 0
      ? ['', `${formatCount(omittedCount, 'more row is', 'more rows are')} in ${overflowSource}.`]
      : []),
  ].join('\n');
}

/** What could end a code span or a table cell, and what a careless renderer would take for a tag or a link. */
const UNSAFE_IN_CODE = /[`|\\<>]|\]\(/;

/** What a forge turns into a link, a mention, a reference or an emoji even after the Markdown is parsed. */
const AUTOLINK_PATTERN = /@|:\/\/|www\.|#\d|:\w+:/i;

/** A name or a value, as code where that is safe. */
export function renderMarkdownCode(raw: string): string {
  const displayValue = escapeControlCharacters(truncateText(raw, 160));
  return UNSAFE_IN_CODE.test(displayValue) || displayValue.trim() === ''
    ? escapeMarkdownText(truncateText(raw, 160))
    : `\`${displayValue}\``;
}

export function escapeMarkdownText(raw: string): string {
  return escapeControlCharacters(truncateText(raw, 400)).replace(/\S+/g, (word) => {
    if (!AUTOLINK_PATTERN.test(word)) return escapeWord(word);
    // Where a code span cannot hold the word, a zero-width space breaks the pattern.
    return UNSAFE_IN_CODE.test(word) ? escapeWord(word.replace(/[@:.#]/g, '$&\u200b')) : `\`${word}\``;
  });
}

function escapeWord(word: string): string {
  const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\u200b': '&#8203;' };
  return word.replace(
    /[&<>\u200b\\`*[\]|~$]|(?<![a-z0-9])_|_(?![a-z0-9])/gi,
    (character) => entities[character] ?? `\\${character}`,
  );
}
