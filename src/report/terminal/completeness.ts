import type { SourceSummary } from '../../model/capture-summary.ts';
import type { Gap } from '../../model/drift-report.ts';
import { WILDCARD } from '../../model/manifest.ts';
import { CLOUDS, SOURCE_TITLES } from '../../model/provider.ts';
import type { RunOverview } from '../../model/run-overview.ts';
import { sortUniqueStrings } from '../../model/values.ts';
import { formatAge, formatCount, formatTruncatedList } from '../../text/format.ts';
import type { ProviderPresenter } from '../presenter.ts';
import { alignColumns, escapeControlCharacters, type TerminalStyle } from './style.ts';

/** The top of the first screen: how much was seen, before anything is said about it. */
export function formatCompletenessLines(
  overview: RunOverview,
  now: Date,
  style: TerminalStyle,
  presenters: readonly ProviderPresenter[],
): string[] {
  const { sources, gaps, terraform, files } = overview;
  const { bold, green, yellow } = style.colours;
  const rows = [
    ...formatCliCaptureRows(overview, now, presenters),
    ...sources.map((source) => formatSourceRow(source, now)),
  ];
  const remediableGapCount = gaps.filter((gap) => gap.closable).length;
  let headline = green('complete');
  if (rows.length === 0) headline = yellow('none');
  else if (remediableGapCount > 0) headline = yellow(`incomplete, ${formatCount(remediableGapCount, 'gap')}`);
  else if (sources.some(({ status }) => status === 'interrupted')) headline = yellow('incomplete, interrupted');

  if (terraform.roots.length > 0) {
    const stateFileCount = files.filter(({ role }) => role === 'state').length;
    const parts = [
      formatCount(terraform.roots.length, 'root'),
      formatCount(stateFileCount, 'state file'),
      formatCount(terraform.resources, 'resource'),
    ];
    rows.push(['Terraform', 'read', parts.join(', ')]);
  }
  return [
    `${bold('Capture:')} ${headline}`,
    ...alignColumns(rows).map((row) => `  ${row}`),
    ...formatGapLines(gaps, style, 3),
  ];
}

/** A capture made with a vendor's CLI has no source record, so its row comes from the metadata of its inventory. */
function formatCliCaptureRows(
  { sources, gaps, artifacts }: RunOverview,
  now: Date,
  presenters: readonly ProviderPresenter[],
): string[][] {
  return presenters.flatMap(({ provider: cloud, cli }) => {
    const capture = cli?.getCaptureMetadata(artifacts);
    if (!capture || sources.some(({ provider }) => provider === cloud)) return [];
    const status = gaps.some(({ provider, closable }) => provider === cloud && closable) ? 'partial' : 'complete';
    return [[SOURCE_TITLES[cloud], status, `made with the vendor's CLI; ${formatAge(capture.captured_at ?? '', now)}`]];
  });
}

export function formatSourceRow(
  { provider, scope, status, calls, captured_at, topics }: SourceSummary,
  now: Date,
): string[] {
  const callCount = calls.ok + calls.partial + calls.failed;
  const scopeLabel = scope.includes(WILDCARD) || scope.length === 0 ? 'whole account' : formatTruncatedList(scope, 2);
  const callSummary =
    calls.ok === callCount
      ? formatCount(callCount, 'call')
      : `${calls.ok} of ${formatCount(callCount, 'call')} complete`;
  const topic = CLOUDS.some((cloud) => cloud === provider) && !topics.includes('inventory') ? ' (spend only)' : '';
  return [
    SOURCE_TITLES[provider],
    status,
    `${escapeControlCharacters(scopeLabel)}${topic}; ${callSummary}; ${formatAge(captured_at, now)}`,
  ];
}

/** Gaps with one cause are shown once. Those that the user can close come first. */
export function formatGapLines(gaps: Gap[], style: TerminalStyle, maxGroups: number): string[] {
  const { dim, yellow } = style.colours;
  const groups = [...groupGaps(gaps.filter((gap) => gap.closable)), ...groupGaps(gaps.filter((gap) => !gap.closable))];
  const lines = groups.slice(0, maxGroups).flatMap(([first, ...others]) => {
    if (!first) return [];
    const scopes = sortUniqueStrings([first, ...others].flatMap(({ scope }) => scope ?? []));
    const scopePrefix = scopes.length > 0 ? `${formatTruncatedList(scopes, 2)}: ` : '';
    const duplicateSuffix = others.length > 0 ? ` (and ${others.length} like it)` : '';
    const marker = first.closable ? yellow('!') : dim('-');
    return [
      `  ${marker} ${escapeControlCharacters(`${scopePrefix}${first.detail}`)}${duplicateSuffix}`,
      `    ${dim(escapeControlCharacters(first.advice))}`,
    ];
  });
  return groups.length > maxGroups
    ? [
        ...lines,
        `  ${dim(`and ${formatCount(groups.slice(maxGroups).flat().length, 'more gap')}: stocktake report --format csv --table gaps`)}`,
      ]
    : lines;
}

function groupGaps(gaps: Gap[]): Gap[][] {
  return [...Map.groupBy(gaps, ({ provider, reason }) => `${provider} ${reason}`).values()];
}
