import { BUCKETS, type Bucket, type EvidenceItem } from '../../model/evidence.ts';
import { escapeMarkdownLine, renderFrontMatter, toSingleLine, unescapeMarkdown } from '../markdown.ts';

const HEADINGS: Record<Bucket, string> = {
  verified: '## Verified (confirmed this session)',
  assumed: '## Assumed (from card) — hypothesis, confirm before use',
  gaps: '## Gaps (missing evidence)',
};

export const GLOBAL_LABEL = 'Assumed (from card · GLOBAL, unverified): ';

const METADATA_KEYS = ['observed_at', 'source', 'version', 'origin', 'trust', 'searched', 'not_searched'] as const;

export function renderEmptyReport(task: string, generatedAt: string, head: string): string {
  const sections = BUCKETS.map((bucket) => `${HEADINGS[bucket]}\n`);
  return [
    renderFrontMatter({ task: toSingleLine(task), generated_at: generatedAt, head }),
    '# Evidence Report\n',
    ...sections,
  ].join('\n');
}

export function formatEvidenceItem(item: EvidenceItem): string {
  const values = { ...item, origin: item.origin === 'global' ? 'GLOBAL' : undefined };
  const parts = METADATA_KEYS.flatMap((key) =>
    values[key] ? [`${key}=${toSingleLine(values[key]).replaceAll('`', "'").replaceAll('·', '.')}`] : [],
  );
  return `- ${escapeMarkdownLine(item.claim)}  \`[${parts.join(' · ')}]\``;
}

/** The bullets of a report, which a person may have edited, each with the index of its line. */
export function parseReportItems(lines: string[]): { item: EvidenceItem; index: number }[] {
  let bucket: Bucket | undefined;
  return lines.flatMap((line, index) => {
    if (line.startsWith('## ')) bucket = BUCKETS.find((candidate) => HEADINGS[candidate] === line.trim());
    if (!bucket || !/^[-*] \S/.test(line)) return [];
    const start = line.trimEnd().endsWith(']`') ? line.lastIndexOf(' `[') : -1;
    const item: EvidenceItem = {
      bucket,
      claim: unescapeMarkdown(line.slice(2, start === -1 ? undefined : start).trim()),
    };
    const metadata = start === -1 ? '' : line.trimEnd().slice(start + 3, -2);
    for (const part of metadata.split(' · ')) {
      const key = METADATA_KEYS.find((candidate) => part.startsWith(`${candidate}=`));
      if (key === 'origin') item.origin = part === 'origin=GLOBAL' ? 'global' : 'local';
      else if (key === 'trust') item.trust = 'low';
      else if (key) item[key] = part.slice(key.length + 1);
    }
    return [{ item, index }];
  });
}

/** The key that two bullets share when they state the same fact. */
export function getClaimKey({ claim }: EvidenceItem): string {
  return toSingleLine(claim.replace(GLOBAL_LABEL, '')).replace(/\.$/, '');
}

export function removeReportItems(report: string, shouldRemove: (item: EvidenceItem) => boolean): string {
  const lines = report.split('\n');
  const removedIndexes = new Set(
    parseReportItems(lines).flatMap(({ item, index }) => (shouldRemove(item) ? [index] : [])),
  );
  return lines.filter((_, index) => !removedIndexes.has(index)).join('\n');
}

/** Inserts a bullet under its heading, replacing an equivalent one. A verified fact removes its gap. */
export function upsertReportItem(report: string, item: EvidenceItem): string {
  const supersededBucket = item.bucket === 'verified' ? 'gaps' : item.bucket;
  const isReplaced = (other: EvidenceItem): boolean =>
    [item.bucket, supersededBucket].includes(other.bucket) && getClaimKey(other) === getClaimKey(item);
  const lines = removeReportItems(report, isReplaced).trimEnd().split('\n');
  let start = lines.findIndex((line) => line.trim() === HEADINGS[item.bucket]);
  if (start === -1) start = lines.push('', HEADINGS[item.bucket]) - 1;
  let end = lines.findIndex((line, index) => index > start && line.startsWith('## '));
  if (end === -1) end = lines.length;
  while (lines[end - 1]?.trim() === '') end--;
  lines.splice(end, 0, ...(end === start + 1 ? [''] : []), formatEvidenceItem(item));
  return `${lines.join('\n').replace(/\n{3,}/g, '\n\n')}\n`;
}
