import type { RunChanges } from '../../drift/diff.ts';
import type { FindingChange } from '../../drift/diff-findings.ts';
import type { ResourceChange } from '../../drift/diff-resources.ts';
import type { SpendChange } from '../../drift/diff-spend.ts';
import type { Finding, Gap } from '../../model/drift-report.ts';
import { SOURCE_TITLES } from '../../model/provider.ts';
import { isRunRate } from '../../model/spend-profile.ts';
import { formatNumber, truncateText } from '../../text/format.ts';
import {
  formatJsonValue,
  formatMoney,
  formatMonthTitle,
  formatResourceSubject,
  formatSignedMoney,
  getScopeTitle,
  humanizeIdentifier,
} from '../formatting.ts';
import { summarizeFinding } from '../remediation.ts';
import { escapeControlCharacters, type TerminalStyle } from './style.ts';

const MAX_ENTRIES = 50;
const MAX_DETAILS = 5;

type ColourName = 'red' | 'green' | 'yellow' | 'cyan' | 'dim';

/** A line, and the lines under it. */
type DiffEntry = [subject: string, ...details: (string | null | false)[]];

export function formatRunDiffLines({ findings, resources, spend, gaps }: RunChanges, style: TerminalStyle): string[] {
  // A resource that a finding speaks of already is not listed a second time.
  const reportedIds = new Set(
    Object.values(findings).flatMap((changes: FindingChange[]) => changes.map(({ id }) => id)),
  );
  const formatUnreportedChanges = (changes: ResourceChange[]): DiffEntry[] =>
    changes.filter(({ id }) => !reportedIds.has(id)).map(formatResourceEntry);
  const groups: [title: string, mark: string, tone: ColourName, entries: DiffEntry[]][] = [
    ['New findings', '+', 'red', findings.new.map(formatFindingEntry)],
    ['Changed findings', '~', 'yellow', findings.changed.map(formatFindingEntry)],
    ['Resolved findings', '-', 'green', findings.resolved.map(formatFindingEntry)],
    ['Findings that are now unverified', '?', 'yellow', findings.unverified.map(formatFindingEntry)],
    ['Findings that are now ignored', '=', 'dim', findings.ignored.map(formatFindingEntry)],
    ['Other resources added', '+', 'cyan', formatUnreportedChanges(resources.added)],
    ['Other resources removed', '-', 'cyan', formatUnreportedChanges(resources.removed)],
    ['Other resources changed', '~', 'cyan', formatUnreportedChanges(resources.changed)],
    ['Other resources that can no longer be seen', '?', 'yellow', formatUnreportedChanges(resources.unverified)],
    ['New spend', '+', 'cyan', spend.new.map(formatSpendEntry)],
    ['Changed spend', '~', 'cyan', spend.changed.map(formatSpendEntry)],
    ['Spend that the newer run does not have', '?', 'dim', spend.unverified.map(formatSpendEntry)],
    ['New gaps', '!', 'yellow', gaps.opened.map((gap) => [formatGap(gap), gap.advice])],
    ['Closed gaps', '-', 'green', gaps.closed.map((gap) => [formatGap(gap)])],
  ];

  const { colours } = style;
  const lines = groups.flatMap(([title, marker, colourName, entries]) => {
    if (entries.length === 0) return [];
    const entryLines = entries
      .slice(0, MAX_ENTRIES)
      .flatMap(([subject, ...details]) => [
        `  ${colours[colourName](marker)} ${escapeControlCharacters(truncateText(subject, 300))}`,
        ...details.flatMap((detail) =>
          detail ? `      ${colours.dim(escapeControlCharacters(truncateText(detail, 300)))}` : [],
        ),
      ]);
    const omittedCount = entries.length - MAX_ENTRIES;
    const overflowLines =
      omittedCount > 0 ? [`  ${colours.dim(`and ${formatNumber(omittedCount)} more; --json lists them all`)}`] : [];
    return ['', colours.bold(`${title}: ${formatNumber(entries.length)}`), ...entryLines, ...overflowLines];
  });
  return lines.length > 0 ? lines : ['', 'No change in what the two runs could see.'];
}

function formatFindingEntry({ before, after, note, ...resource }: FindingChange): DiffEntry {
  const describeFinding = (finding: Finding): string => {
    const { verdict, severity, monthly_cost: cost } = finding;
    const price = cost ? `; ${formatMoney(cost.amount, cost.currency)} a month` : '';
    return `${humanizeIdentifier(verdict)}${severity === 'none' ? '' : `, ${severity}`}: ${summarizeFinding(finding)}${price}`;
  };
  const removedLabel = before?.verdict === 'missing' ? 'no longer declared' : 'gone';
  const currentDescription = after
    ? after.verdict !== 'unverified' && describeFinding(after)
    : note === null && removedLabel;
  return [
    formatResourceSubject(resource),
    before && `was ${describeFinding(before)}`,
    currentDescription && `now ${currentDescription}`,
    note,
  ];
}

function formatResourceEntry({ settings, note, ...resource }: ResourceChange): DiffEntry {
  const formatSettingValue = (value: Parameters<typeof formatJsonValue>[0]): string =>
    value === null ? 'unset' : truncateText(formatJsonValue(value), 80);
  const lines = settings.map(
    ({ field, before, after }) => `${field}: ${formatSettingValue(before)} → ${formatSettingValue(after)}`,
  );
  return [formatResourceSubject(resource), ...truncateLines(lines), note];
}

function formatSpendEntry({ provider, month, basis, currency, complete, lines, ...total }: SpendChange): DiffEntry {
  const formatAmountChange = ({ before, after, change }: Pick<SpendChange, 'before' | 'after' | 'change'>): string => {
    const [from, to] = [before, after].map((amount) =>
      amount === null ? 'not listed' : formatMoney(amount, currency),
    );
    return `${from} → ${to}${change === null ? '' : ` (${formatSignedMoney(change, currency)})`}`;
  };
  const amountText =
    total.change === null ? formatMoney(total.after ?? total.before ?? '', currency) : formatAmountChange(total);
  const runRate = isRunRate({ provider, basis });
  const caveat = complete || runRate ? '' : ', not a whole month';
  return [
    `${SOURCE_TITLES[provider]}, ${runRate ? 'run rate' : formatMonthTitle(month)}, ${humanizeIdentifier(basis)}${caveat}: ${amountText}`,
    ...truncateLines(
      lines.map(
        (line) => `${line.service}${line.scope === null ? '' : ` in ${line.scope}`}: ${formatAmountChange(line)}`,
      ),
    ),
  ];
}

function formatGap(gap: Gap): string {
  const scopeLabel = getScopeTitle(gap);
  return gap.detail.startsWith(`${scopeLabel} `) ? gap.detail : `${scopeLabel}: ${gap.detail}`;
}

function truncateLines(lines: string[]): string[] {
  const omittedCount = lines.length - MAX_DETAILS;
  return omittedCount > 0 ? [...lines.slice(0, MAX_DETAILS), `and ${formatNumber(omittedCount)} more`] : lines;
}
