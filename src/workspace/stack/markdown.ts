import { maskProse } from '../../secrets/free-text.ts';
import { blankComments } from '../comments.ts';

export interface MarkdownSection {
  /** Empty for what precedes the first heading. */
  title: string;
  level: number;
  line: number;
  /** Up to the next heading of any level. */
  lines: string[];
}

const MAX_TEXT_LENGTH = 300;

/** Splits Markdown, or reStructuredText with underlined titles, at its headings. Code blocks and comments are dropped. */
export function parseMarkdownSections(text: string): MarkdownSection[] {
  // An HTML heading may span lines; its line ends are moved after it.
  const lines = blankComments(text, 'markup')
    .replace(
      /<h1\b[^<>]*>[^<>]{0,300}<\/h1>/g,
      (heading) => heading.replaceAll('\n', ' ') + heading.replace(/[^\n]/g, ''),
    )
    .split('\n');
  let current: MarkdownSection = { title: '', level: 0, line: 1, lines: [] };
  const sections = [current];
  const frontMatterEnd =
    lines[0]?.trim() === '---' ? lines.findIndex((line, index) => index > 0 && line.trim() === '---') : -1;
  let fence: string | null = null;
  for (const [index, rawLine] of lines.entries()) {
    const line = rawLine.slice(0, 2000).trimEnd();
    const fenceMarker = /^\s*(```|~~~)/.exec(line)?.[1];
    if (fenceMarker && (fence === null || fence === fenceMarker)) fence = fence === null ? fenceMarker : null;
    if (fenceMarker || fence !== null) continue;
    const [, hashes, atxTitle] = /^ {0,3}(#{1,6})\s(.*)/.exec(line) ?? [];
    const [, tag, htmlTitle] = /^\s*<h([1-6])\b[^>]*>(.*)<\/h/.exec(line) ?? [];
    const previousLine = current.lines.at(-1) ?? '';
    const underlined = index > frontMatterEnd && /^(={3,}|-{3,})$/.test(line) && /^\s*[^\s*|-]/.test(previousLine);
    if (!hashes && !tag && !underlined) current.lines.push(index <= frontMatterEnd ? `| ${line}` : line);
    else {
      const title = stripMarkdown((underlined ? current.lines.pop() : (atxTitle ?? htmlTitle)) ?? '').replace(
        / #+$/,
        '',
      );
      const level = hashes?.length ?? (tag ? Number(tag) : line.startsWith('=') ? 1 : 2);
      current = { title, level, line: underlined ? index : index + 1, lines: [] };
      sections.push(current);
    }
  }
  return sections;
}

/** The sections beneath the one at `index`. */
export function getSubsections(sections: MarkdownSection[], index: number): MarkdownSection[] {
  const level = sections[index]?.level ?? 0;
  let end = index + 1;
  while ((sections[end]?.level ?? 0) > level) end++;
  return sections.slice(index + 1, end);
}

/** One line of text without its markup, and without anything that looks like a credential. */
export function stripMarkdown(markdown: string): string {
  const text = markdown
    .slice(0, 2000)
    .replace(/!\[[^[\]]*\](\([^()]*\)|\[[^[\]]*\])/g, '')
    .replace(/\[([^[\]]*)\](\([^()]*\)|\[[^[\]]*\])/g, '$1')
    .replace(/<\/?[a-z][^<>]*>|\*\*|__|`|^\[[ x]\] /gi, '')
    .replace(/(?<![\w*])[*_]([^*_]+)[*_](?![\w*])/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
  const maskedText = maskProse(text);
  return maskedText.length > MAX_TEXT_LENGTH
    ? `${maskedText.slice(0, MAX_TEXT_LENGTH).replace(/\s\S*$/, '')}…`
    : maskedText;
}

export interface MarkdownListItem {
  /** With its markup. */
  text: string;
  nested: string[];
}

/** The items of the lists in a section, each with the lines that continue it. */
export function parseListItems({ lines }: MarkdownSection): MarkdownListItem[] {
  const items: MarkdownListItem[] = [];
  let [topLevelIndent, isItemOpen] = [Number.POSITIVE_INFINITY, false];
  for (const line of lines) {
    const [, indent = '', text] = /^(\s*)(?:[-*+]|\d+[.)])\s+(.+)/.exec(line) ?? [];
    const last = items.at(-1);
    if (text !== undefined && last && indent.length > topLevelIndent + 1) last.nested.push(text);
    else if (text !== undefined) {
      items.push({ text, nested: [] });
      topLevelIndent = indent.length;
    } else if (isItemOpen && last && last.nested.length === 0 && line !== '') last.text += ` ${line.trim()}`;
    isItemOpen = line !== '' && (isItemOpen || text !== undefined);
  }
  return items;
}

/** The paragraphs of prose in a section: not lists, tables, badges or directives. */
export function parseParagraphs({ lines }: MarkdownSection): string[] {
  return lines
    .join('\n')
    .split(/\n{2,}/)
    .filter((block) => !/^\s*([-*+|:]\s|\||\d+[.)]\s|\.\. |>\s*\[!|\[[^\]]+\]:|[=-]{3})|^ {4}/.test(block))
    .map((block) => stripMarkdown(block.replace(/^>/gm, '').replace(/\n\s*[-*+] [\s\S]*/, '')))
    .filter((text) => /\p{L}/u.test(text));
}

/** The body rows of the tables in a section. */
export function parseMarkdownTableRows({ lines }: MarkdownSection): string[][] {
  const isDelimiterRow = (line: string | undefined): boolean => /^\s*\|[\s:|-]+$/.test(line ?? '');
  return lines
    .filter((line, index) => /^\s*\|/.test(line) && !isDelimiterRow(line) && !isDelimiterRow(lines[index + 1]))
    .map((line) => line.split('|').map(stripMarkdown).filter(Boolean));
}
