import type { JsonObject } from '../../model/json.ts';
import { asObject, asText } from '../../model/values.ts';
import { listManagedFiles, readManagedFile } from '../files.ts';
import { escapeMarkdownLine, readFrontMatter, renderFrontMatter, unescapeMarkdown } from '../markdown.ts';

export const CARDS_DIRECTORY = 'agents/knowledge';
export const MAX_CARD_LINES = 150;

const NEGATIVE_COLUMNS = ['claim', 'searched', 'not_searched', 'observed_at', 'revalidate_if', 'next_step'] as const;
export type NegativeFact = Record<(typeof NEGATIVE_COLUMNS)[number], string>;

export interface CardLine {
  claim: string;
  /** The source text of the entire line. */
  text: string;
  line: number;
}

/** Cached facts about an external source. A card is never authoritative, and never a build input. */
export interface Card {
  path: string;
  text: string;
  /** Null when the card does not start with valid front matter. */
  frontMatter: JsonObject | null;
  negatives: CardLine[];
  positives: CardLine[];
  pointers: CardLine[];
}

export function parseCard(path: string, text: string): Card {
  const card: Card = { path, text, frontMatter: readFrontMatter(text), negatives: [], positives: [], pointers: [] };
  let section: CardLine[] | null = null;
  for (const [index, line] of text.split('\n').entries()) {
    if (/^##? |^<!-- global/.test(line)) section = getSectionForHeading(card, line);
    const claim = extractClaim(line);
    if (claim && !/^(?:claim|[-: ]+)$/i.test(claim))
      section?.push({ claim: unescapeMarkdown(claim), text: line, line: index + 1 });
  }
  return card;
}

function getSectionForHeading(card: Card, heading: string): CardLine[] | null {
  if (/negative/i.test(heading)) return card.negatives;
  if (/positive/i.test(heading)) return card.positives;
  return /pointer/i.test(heading) ? card.pointers : null;
}

/** A row's first cell, or a bullet up to its date. */
function extractClaim(line: string): string {
  if (line.startsWith('|')) return (line.split(/(?<!\\)\|/)[1] ?? '').trim();
  if (!/^[-*] /.test(line)) return '';
  const [claim = ''] = line.slice(2).split(/ `?[[(]?observed_at\b/);
  return claim.replace(/[—·]$/, '').trim();
}

export function listCards(root: string, directory: string = CARDS_DIRECTORY): Card[] {
  return listManagedFiles(root, directory, /^(?!(?:readme|index)\.md$).+\.md$/i).map((path) =>
    parseCard(path, readManagedFile(root, path) ?? ''),
  );
}

export function getFrontMatterText({ frontMatter: frontMatterValues }: Card, key: string): string | null {
  return asText(frontMatterValues?.[key]);
}

export function getCardLink({ frontMatter: frontMatterValues }: Card, key: 'authoritative' | 'local'): string | null {
  return asText(asObject(frontMatterValues?.links)[key]);
}

export function renderNegativeRow(fact: NegativeFact): string {
  return `| ${NEGATIVE_COLUMNS.map((column) => escapeMarkdownLine(fact[column])).join(' | ')} |`;
}

/** `negatives` are table rows, and the others are bullets. */
export function renderCard(
  title: string,
  frontMatterValues: JsonObject,
  negatives: string[],
  positives: string[],
  pointers: string[],
): string {
  const table = [`| ${NEGATIVE_COLUMNS.join(' | ')} |`, `|${'---|'.repeat(NEGATIVE_COLUMNS.length)}`, ...negatives];
  const blocks = [
    renderFrontMatter({ type: 'anti-hallucination', trust: 'durable', ...frontMatterValues }).trimEnd(),
    `# ${escapeMarkdownLine(title)}`,
    'A cache, never the truth or a build input.',
    '## Negative facts',
    table.join('\n'),
    '## Positive structure (hypothesis: confirm before use)',
    positives.join('\n'),
    '## Pointers',
    pointers.join('\n'),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** The first cell of the row that records `name` as absent. Existing cards are matched by this text. */
export function formatAbsenceFact(name: string): string {
  return `${name} does not exist`;
}

/** A tag or a SHA contains a digit and is not a common branch name. */
export function isPinnedRef(ref: string): boolean {
  return /\d/.test(ref) && !/^(?:refs\/heads|origin|feature|release|hotfix)\/|\.x$|-(?:stable|branch)$|\s/.test(ref);
}
