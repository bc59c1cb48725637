import type { Decision, SemanticMemory } from '../../model/memory.ts';
import { compareText, sortUniqueStrings } from '../../model/values.ts';
import type { WorkspaceFiles } from '../files.ts';
import { toKebabCase } from '../names.ts';
import { getFileStem, getPathDepth } from '../paths.ts';
import {
  getSubsections,
  type MarkdownSection,
  parseListItems,
  parseMarkdownSections,
  parseMarkdownTableRows,
  parseParagraphs,
  stripMarkdown,
} from './markdown.ts';

type Persona = SemanticMemory['personas'][number];

export interface ProjectDocuments {
  readme: { path: string; title: string | null; summary: string | null } | null;
  personas: Persona[];
  constraints: string[];
  nonGoals: string[];
  decisions: Omit<Decision, 'expires_at'>[];
  analysed: string[];
}

const README = /^readme(\.(md|markdown|rst|txt))?$/i;
const DECISION_RECORD =
  /(^|\/)(adrs?|decisions|decision[-_]records|architecture[-_]decisions?)\/(?!.*(readme|index|template))[^/]+$|(^|\/)adr[-_]?\d[^/]*$/i;
/** Deeper in a manual, "Constraints" is likelier to be about SQL than about the project. */
const PROJECT_DOCUMENT =
  /prd|requirement|spec|design|architecture|product|vision|scope|goal|persona|overview|roadmap|plan/i;

const HEADINGS = {
  personas: /^((user|target|key|primary) )?personas?$|^target (users?|audiences?)$|^user types$/,
  constraints:
    /^((key|project|product|technical|design|business|architectur(e|al)|system|hard|known) )?constraints( (and|&) \w+)?$|^\w+ (and|&) constraints$/,
  nonGoals: /^non[- ]?goals?$|^out[- ]of[- ]scope$|^not in scope$/,
};

/** The statements under dedicated headings in the README, the docs and the decision records. */
export function readDocuments(files: WorkspaceFiles): ProjectDocuments {
  const documents: ProjectDocuments = {
    readme: null,
    personas: [],
    constraints: [],
    nonGoals: [],
    decisions: [],
    analysed: [],
  };
  for (const path of [...files.active, ...files.docs, ...files.tests].filter(isRelevantDocument)) {
    const text = files.read(path);
    if (text === null) continue;
    documents.analysed.push(path);
    if (/^(changelog|licen[cs]e)/i.test(path)) continue;
    const sections = parseMarkdownSections(text);
    if (README.test(path)) documents.readme ??= { path, ...parseIntroduction(sections) };
    const decision = DECISION_RECORD.test(path) ? parseDecision(path, sections) : null;
    if (decision) documents.decisions.push(decision);
    if (/^(superseded|deprecated|rejected)/.test(decision?.status ?? '')) continue;
    for (const [index, section] of sections.entries()) {
      const title = normalizeHeading(section);
      const getStatements = (): string[] => [section, ...getSubsections(sections, index)].flatMap(extractStatements);
      if (HEADINGS.constraints.test(title)) for (const item of getStatements()) documents.constraints.push(item);
      if (HEADINGS.nonGoals.test(title)) for (const item of getStatements()) documents.nonGoals.push(item);
      if (!HEADINGS.personas.test(title)) continue;
      for (const item of extractPersonas(section, getSubsections(sections, index))) documents.personas.push(item);
    }
  }
  const personas = [...Map.groupBy(documents.personas, ({ name }) => name)]
    .map(([name, duplicates]) => ({ name, needs: sortUniqueStrings(duplicates.flatMap(({ needs }) => needs)) }))
    .sort((a, b) => compareText(a.name, b.name));
  return {
    ...documents,
    personas,
    constraints: sortUniqueStrings(documents.constraints),
    nonGoals: sortUniqueStrings(documents.nonGoals),
  };
}

function isRelevantDocument(path: string): boolean {
  if (README.test(path) || /^(changelog|licen[cs]e)(\.\w+)?$/i.test(path)) return true;
  if (!/\.(md|markdown|rst)$/i.test(path) || path.startsWith('.')) return false;
  if (getPathDepth(path) === 0 || DECISION_RECORD.test(path)) return true;
  return /^(docs?|specs?)\//i.test(path) && (getPathDepth(path) === 1 || PROJECT_DOCUMENT.test(path));
}

/** A title in lower case, without its number, emoji or remark in brackets. */
function normalizeHeading({ title }: MarkdownSection): string {
  return title
    .toLowerCase()
    .replace(/^[^a-z]+|\(.*/g, '')
    .replace(/[^a-z]{1,9}$/, '');
}

function parseIntroduction(sections: MarkdownSection[]): { title: string | null; summary: string | null } {
  const [preamble, first, second] = sections;
  const overviewSections =
    second && /^(about|overview|introduction|description|what is)/.test(normalizeHeading(second)) ? [second] : [];
  const isTitle =
    first?.level === 1 &&
    !/^(readme|getting started|introduction|overview|installation|setup|usage)$/.test(normalizeHeading(first));
  const paragraphs = [...(isTitle ? [first] : []), ...(preamble ? [preamble] : []), ...overviewSections].flatMap(
    parseParagraphs,
  );
  return {
    title: (isTitle && first.title.replace(/^[^\p{L}\p{N}@.]+/u, '').replace(/[^\p{L}\p{N})]{1,9}$/u, '')) || null,
    summary: paragraphs.find((text) => text.split(' ').length >= 3 && !text.includes(' | ')) ?? null,
  };
}

function extractStatements(section: MarkdownSection): string[] {
  const items = parseListItems(section).map(({ text }) => stripMarkdown(text));
  const rows = parseMarkdownTableRows(section).map((cells) => cells.join(': '));
  const listEntries = [...items, ...rows].filter(Boolean);
  return listEntries.length > 0
    ? listEntries
    : parseParagraphs(section).filter((text) => !/:$|^(none|n\/a|tbd|todo)\b/i.test(text));
}

function extractPersonas(section: MarkdownSection, nested: MarkdownSection[]): Persona[] {
  const parseNeeds = (text: string): string[] =>
    text
      .replace(/^(needs|wants)( to)?:? /i, '')
      .split(/[,;] /)
      .map((need) => need.replace(/^and |\.$/g, '').trim())
      .filter(Boolean);
  const headingPersonas = nested.flatMap((item, index) => {
    if (item.level !== nested[0]?.level) return [];
    const needs = [item, ...getSubsections(nested, index)]
      .flatMap(parseListItems)
      .map(({ text }) => stripMarkdown(text));
    return [{ name: item.title.replace(/^(persona ?\d*:|\d+[.)]) */i, ''), needs }];
  });
  const listEntries = parseListItems(section).map(({ text, nested: nestedItems }) => {
    const [name = '', ...rest] = stripMarkdown(text.replace(/^\*\*([^*]+)\*\* +(?=\w)/, '$1: '))
      .replace(/::/, ':')
      .split(/:(?: |$)| [-–—] /);
    return { name, needs: [...parseNeeds(rest.join(': ')), ...nestedItems.map(stripMarkdown)] };
  });
  const tablePersonas = parseMarkdownTableRows(section).map(([name = '', ...rest]) => ({
    name,
    needs: parseNeeds(rest.at(-1) ?? ''),
  }));
  return [...headingPersonas, ...listEntries, ...tablePersonas].filter(({ name }) => name !== '' && name.length <= 80);
}

function parseDecision(path: string, sections: MarkdownSection[]): ProjectDocuments['decisions'][number] | null {
  const findSection = (heading: RegExp): MarkdownSection | undefined =>
    sections.find((section) => heading.test(normalizeHeading(section)));
  const getFirstParagraph = (section: MarkdownSection | undefined): string | null =>
    section ? (parseParagraphs(section)[0] ?? extractStatements(section)[0] ?? null) : null;
  const getLabelValue = (label: string): string | null => {
    const pattern = new RegExp(`^[-*| ]*${label}[*:]*:[* ]*(.+)`, 'i');
    const value = sections.flatMap(({ lines }) => lines).find((line) => pattern.test(line));
    return value
      ? stripMarkdown(pattern.exec(value)?.[1] ?? '').replaceAll('"', '')
      : getFirstParagraph(findSection(new RegExp(`^${label}$`)));
  };
  const [, heading] = sections;
  const decision = getFirstParagraph(findSection(/^decision( outcome)?$/));
  const status = getLabelValue('status')?.toLowerCase() ?? null;
  if (!heading || (decision === null && status === null)) return null;
  const consequences = sections.flatMap((section, index) =>
    /^(consequences|trade-?offs)$/.test(normalizeHeading(section)) ? [section, ...getSubsections(sections, index)] : [],
  );
  return {
    id: toKebabCase(getFileStem(path)),
    title: heading.title.replace(/^(adr[- ]?)?\d+[.:]? +(- )?/i, ''),
    status,
    date: /\d{4}-\d\d-\d\d/.exec(getLabelValue('date') ?? '')?.[0] ?? null,
    decision,
    rationale: getFirstParagraph(findSection(/^(rationale|reasons?|decision drivers)$/) ?? findSection(/^context/)),
    trade_offs: consequences.flatMap(extractStatements),
    source: `${path}:${heading.line}`,
  };
}
