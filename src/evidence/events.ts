import { appendFileSync } from 'node:fs';
import { type SourceLocation, UsageError } from '../model/diagnostic.ts';
import { type KnowledgeEvent, knowledgeEventSchema } from '../model/evidence-event.ts';
import { compareText } from '../model/values.ts';
import { FILE_MODE, runWrite } from '../run/files.ts';
import { detectSecret } from '../secrets/detect.ts';
import { computeSha256 } from '../text/hash.ts';
import {
  createIgnoredDirectory,
  listManagedFiles,
  readManagedFile,
  resolveManagedPath,
  toFileSlug,
  writeManagedFile,
} from './files.ts';
import { escapeMarkdownLine, formatEvidenceTimestamp } from './markdown.ts';
import type { Repository } from './repository.ts';

const INTAKE_DIRECTORY = 'agents/knowledge/intake';
const CONCEPTS_DIRECTORY = 'agents/knowledge/concepts';
const MAX_EVENT_LENGTH = 100_000;

export interface Batch {
  pages: { path: string; exists: boolean; events: number; text: string }[];
  /** Lines of the intake file that are not valid events. */
  skipped: SourceLocation[];
  written: boolean;
}

/** Appends one event to the intake file, which git ignores. No tracked file changes. */
export function recordEvent({ root, clock }: Repository, fields: object): { path: string; event: KnowledgeEvent } {
  const ts = formatEvidenceTimestamp(clock.now());
  const parsed = knowledgeEventSchema.safeParse(
    { ...fields, ts },
    { error: ({ code, input }) => (code === 'invalid_type' && input === undefined ? 'is missing' : undefined) },
  );
  if (!parsed.success) {
    const getFlagName = (key: PropertyKey | undefined): string =>
      `--${String(key ?? 'type').replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const problems = parsed.error.issues.map(({ path, message }) => `${getFlagName(path[0])}: ${message}`);
    throw new UsageError(`The event is not valid. ${problems.join('; ')}.`);
  }
  const line = JSON.stringify(parsed.data);
  if (line.length > MAX_EVENT_LENGTH)
    throw new UsageError(
      `The event is over the limit of ${MAX_EVENT_LENGTH} characters. Give a shape, not a response.`,
    );
  const secret = detectSecret(line);
  if (secret)
    throw new UsageError(`The event seems to contain ${secret}, and was not stored. Give names and types, not values.`);
  const path = `${INTAKE_DIRECTORY}/events-${ts.slice(0, 7)}.jsonl`;
  createIgnoredDirectory(root, INTAKE_DIRECTORY);
  // A line that a crash truncated must not corrupt this one.
  const separator = /[^\n]$/.test(readManagedFile(root, path) ?? '') ? '\n' : '';
  runWrite(path, () => appendFileSync(resolveManagedPath(root, path), `${separator}${line}\n`, { mode: FILE_MODE }));
  return { path, event: parsed.data };
}

export function readEvents({ root }: Repository): { events: KnowledgeEvent[]; skipped: SourceLocation[] } {
  const events: KnowledgeEvent[] = [];
  const skipped: SourceLocation[] = [];
  for (const file of listManagedFiles(root, INTAKE_DIRECTORY, /^events-.*\.jsonl$/)) {
    for (const [index, line] of (readManagedFile(root, file) ?? '').split('\n').entries()) {
      const event = line.length > MAX_EVENT_LENGTH || detectSecret(line) ? undefined : parseEvent(line);
      if (event) events.push(event);
      else if (line.trim() !== '') skipped.push({ file, line: index + 1 });
    }
  }
  return { events, skipped };
}

function parseEvent(line: string): KnowledgeEvent | undefined {
  try {
    return knowledgeEventSchema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

/** The pages that the intake's events would be appended to. They are written only when `write` is set. */
export function consolidateEvents(repository: Repository, { write = false }: { write?: boolean } = {}): Batch {
  const { root } = repository;
  const { events, skipped } = readEvents(repository);
  const pages = [
    ...Map.groupBy(events, (event) => `${CONCEPTS_DIRECTORY}/${toFileSlug(getEventTitle(event))}.md`),
  ].flatMap(([path, group]) => {
    const existingText = readManagedFile(root, path);
    const newEvents = [...new Map(group.map((event) => [getEventMarker(event), event]))].filter(
      ([marker]) => !existingText?.includes(marker),
    );
    const [first] = group;
    if (newEvents.length === 0 || !first) return [];
    const headerLines =
      existingText === null
        ? [
            `# ${escapeMarkdownLine(getEventTitle(first))}`,
            'This says where to look. Read the source again before you rely on it.',
          ]
        : [];
    const sections = newEvents.map(([marker, event]) =>
      [`## ${event.ts.slice(0, 10)}`, marker, ...renderEventBody(event)].join('\n\n'),
    );
    return [
      {
        path,
        earlier: existingText,
        events: newEvents.length,
        text: `${[...headerLines, ...sections].join('\n\n')}\n`,
      },
    ];
  });
  if (write)
    for (const { path, earlier: existingText, text } of pages)
      writeManagedFile(root, path, existingText === null ? text : `${existingText.trimEnd()}\n\n${text}`);
  const pageResults = pages.map(({ earlier: existingText, ...page }) => ({ ...page, exists: existingText !== null }));
  return { pages: pageResults.sort((a, b) => compareText(a.path, b.path)), skipped, written: write };
}

/**
 * The key that shows whether a page already has the event. A repeated mistake counts each time, and a repeated fact
 * once.
 */
function getEventMarker(event: KnowledgeEvent): string {
  return `<!-- event ${computeSha256(JSON.stringify({ ...event, ts: event.type === 'mistake_made' ? event.ts : '' })).slice(0, 12)} -->`;
}

function getEventTitle(event: KnowledgeEvent): string {
  if (event.type === 'api_shape_learned') return `API ${event.method} ${event.endpoint}`;
  if (event.type === 'convention_detected') return `Convention: ${event.pattern}`;
  return event.type === 'mistake_made' ? `Lesson: ${event.recurrenceKey}` : `Stale: ${event.pagePath}`;
}

function renderEventBody(event: KnowledgeEvent): string[] {
  const renderBulletList = (items: Record<string, string | number | null>): string =>
    Object.entries(items)
      .flatMap(([label, value]) => (value === null ? [] : [`- ${label}: ${escapeMarkdownLine(String(value))}`]))
      .join('\n');
  const renderJsonBlock = (value: unknown): string =>
    `\`\`\`json\n${JSON.stringify(value, null, 2).replaceAll('`', '\\u0060')}\n\`\`\``;
  switch (event.type) {
    case 'api_shape_learned':
      return [
        `${event.method} ${escapeMarkdownLine(event.endpoint)} takes:`,
        renderJsonBlock(event.requestSchema),
        'It returns:',
        renderJsonBlock(event.responseSchema),
      ];
    case 'convention_detected':
      return [
        renderBulletList({
          Pattern: event.pattern,
          'Seen at': event.evidence.join(', '),
          Sample: event.sampleSize,
          Scope: event.scope,
        }),
      ];
    case 'mistake_made':
      return [
        renderBulletList({ Kind: event.errorCategory, 'Came from': event.contextSource, Correction: event.correction }),
      ];
    case 'context_stale':
      return [
        renderBulletList({
          Field: event.field,
          'The page says': event.expected,
          'The source says': event.actual,
          Evidence: event.evidence,
        }),
      ];
  }
}
