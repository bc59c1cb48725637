import type { Difference, DriftReport, Finding } from '../../model/drift-report.ts';
import type { Json } from '../../model/json.ts';
import { isObject } from '../../model/values.ts';
import { countComparedResources, DRIFT_VERDICTS, isDrift, SEVERITIES, type Verdict } from '../../model/verdict.ts';
import { formatCount, formatNumber, truncateText } from '../../text/format.ts';
import { formatFileLocation, formatPercentRange, formatResourceSubject } from '../formatting.ts';
import { getDeclaredValue, isNotableFinding } from '../remediation.ts';
import { escapeControlCharacters, type TerminalStyle } from './style.ts';

const MAX_FINDINGS = 6;
const MAX_VALUE_LENGTH = 40;
const MAX_LINE_LENGTH = 240;

const CAUSE_SUFFIXES: Record<Difference['cause'], string> = {
  changed_outside_terraform: ' (changed outside Terraform)',
  not_applied: ' (not applied yet)',
  state_stale: ' (the state is stale)',
  undetermined: '',
};

/** The counts, then the worst findings. */
export function formatDriftLines(report: DriftReport, style: TerminalStyle): string[] {
  const { bold, dim, green, red, yellow } = style.colours;
  const { summary } = report;
  const formatVerdictCount = (verdict: Verdict): string =>
    formatCount(summary[verdict], formatVerdict(verdict), formatVerdict(verdict));
  if (!report.assessed)
    return [
      `${bold('Drift:')} ${yellow('not assessed')}. It needs both Terraform and a capture of the same provider.`,
      ...formatTopFindingLines(report, style),
    ];

  const otherVerdicts = (['unverified', 'out_of_scope', 'platform_owned', 'ignored'] as const).filter(
    (verdict) => summary[verdict] > 0,
  );
  if (countComparedResources(summary) === 0) {
    const explanation =
      otherVerdicts.length > 0
        ? `Every resource is set aside: ${otherVerdicts.map(formatVerdictCount).join(', ')}.`
        : 'There are no resources.';
    return [
      `${bold('Drift:')} ${yellow('nothing was compared')}. ${explanation}`,
      ...formatTopFindingLines(report, style),
    ];
  }
  const drift = DRIFT_VERDICTS.map((verdict) =>
    summary[verdict] > 0 ? red(formatVerdictCount(verdict)) : formatVerdictCount(verdict),
  );
  const lines = [`${bold('Drift:')} ${[...drift, green(formatVerdictCount('in_sync'))].join(', ')}`];
  if (otherVerdicts.length > 0) lines.push(`  ${dim(`Also ${otherVerdicts.map(formatVerdictCount).join(', ')}`)}`);
  const { low, high } = summary.terraform_coverage;
  if (low !== null && high !== null) {
    lines.push(`  Terraform manages ${formatPercentRange(low, high)} of the live resources that were seen`);
  }
  return [...lines, ...formatTopFindingLines(report, style)];
}

function formatTopFindingLines({ resources }: DriftReport, style: TerminalStyle): string[] {
  const notable = resources.filter(isNotableFinding);
  if (notable.length === 0) return [];
  // What is certain comes before what is only likely or was made by the platform, however severe.
  const displayedFindings = [...notable.filter(isDrift), ...notable.filter((finding) => !isDrift(finding))].slice(
    0,
    MAX_FINDINGS,
  );
  const omittedCount = notable.length - displayedFindings.length;
  return [
    '',
    style.colours.bold('Worst findings'),
    ...displayedFindings.flatMap((finding) => formatFindingLines(finding, style)),
    ...(omittedCount > 0
      ? [`  ${style.colours.dim(`and ${omittedCount} more: stocktake report --format html --out report.html`)}`]
      : []),
  ];
}

function formatFindingLines(finding: Finding, { colours }: TerminalStyle): string[] {
  const { severity, verdict, likely, declared_at: declaredAt, state_file, monthly_cost: cost } = finding;
  const applyColour = { high: colours.red, medium: colours.yellow, low: colours.dim, none: colours.dim }[severity];
  const label = likely ? `likely ${formatVerdict(likely)}` : formatVerdict(verdict);
  const subject = escapeControlCharacters(formatResourceSubject(finding));
  const fallbackLocation = verdict === 'unverified' ? 'owner unknown' : 'not in Terraform';
  const sourceLocation = declaredAt
    ? formatFileLocation(declaredAt)
    : (state_file ?? finding.address ?? fallbackLocation);
  const details = [formatFindingDetail(finding), cost && `${formatNumber(cost.amount)} ${cost.currency} a month`]
    .filter(Boolean)
    .join('; ');
  return [
    `  ${applyColour(severity.padEnd(6))}  ${colours.bold(label)}  ${truncateText(subject, MAX_LINE_LENGTH)}`,
    `          ${colours.cyan(escapeControlCharacters(sourceLocation))}${details === '' ? '' : `  ${truncateText(escapeControlCharacters(details), MAX_LINE_LENGTH)}`}`,
  ];
}

function formatFindingDetail({ differences, notes, verdict, reason }: Finding): string {
  const getSeverityRank = ({ severity }: Difference): number => SEVERITIES.indexOf(severity);
  const [topDifference, ...others] = differences.toSorted((a, b) => getSeverityRank(a) - getSeverityRank(b));
  if (!topDifference)
    return verdict === 'missing' ? reason.replaceAll('_', ' ').replace('terraform', 'Terraform') : (notes[0] ?? '');
  const [declaredText, liveText] = removeCommonParts(getDeclaredValue(topDifference), topDifference.live).map(
    formatDisplayValue,
  );
  return `${topDifference.field}: ${declaredText} → ${liveText}${CAUSE_SUFFIXES[topDifference.cause]}${others.length > 0 ? `, and ${others.length} more` : ''}`;
}

/** Of two maps or two long paths, only the parts that differ are displayed. */
function removeCommonParts(a: Json, b: Json): Json[] {
  if (typeof a === 'string' && typeof b === 'string' && Math.max(a.length, b.length) > MAX_VALUE_LENGTH) {
    const [leftSegments, rightSegments] = [a.split('/'), b.split('/')];
    const commonLength = leftSegments.findIndex((segment, index) => segment !== rightSegments[index]);
    return commonLength > 0
      ? [leftSegments, rightSegments].map((segments) => `…/${segments.slice(commonLength).join('/')}`)
      : [a, b];
  }
  if (!isObject(a) || !isObject(b)) return [a, b];
  const isDifferent = ([key]: [string, Json]): boolean => JSON.stringify(a[key]) !== JSON.stringify(b[key]);
  return [a, b].map((side) => Object.fromEntries(Object.entries(side).filter(isDifferent)));
}

function formatDisplayValue(value: Json): string {
  if (value === null) return 'unset';
  if (typeof value !== 'object') return truncateText(String(value), MAX_VALUE_LENGTH);
  const parts = Array.isArray(value)
    ? value.map(formatDisplayValue)
    : Object.entries(value).map(([key, item]) => `${key}=${formatDisplayValue(item)}`);
  return truncateText(parts.join(', ') || 'none', MAX_VALUE_LENGTH);
}

function formatVerdict(verdict: Verdict): string {
  return verdict === 'platform_owned' ? 'platform-owned' : verdict.replaceAll('_', ' ');
}
