import type { IgnoreRule } from '../model/config.ts';
import type { Blocker } from '../model/declared.ts';
import type { DriftReport, Finding, Gap } from '../model/drift-report.ts';
import { FORMAT_VERSION } from '../model/manifest.ts';
import type { MessageText } from '../model/message.ts';
import { withMessages } from '../model/message.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import { compareText, sortUniqueStrings } from '../model/values.ts';
import { SEVERITIES, VERDICTS, type Verdict } from '../model/verdict.ts';
import { classifyResources } from './classify.ts';
import type { DriftComparison, DriftInput, DriftOutcome } from './drift-input.ts';
import { createIgnoreRuleSet } from './ignore.ts';
import { DRIFT_MESSAGES } from './messages.ts';
import { describeBlocker, isBlockingProvider } from './uncertainty.ts';

export interface ComparisonInputs {
  driftInputs: DriftInput[];
  blockers: Blocker[];
  ignore: IgnoreRule[];
  /** Gaps that belong to none of `driftInputs`, such as those of other sources. */
  gaps?: Gap[];
  now: Date;
}

const VERDICT_SORT_ORDER: Verdict[] = [
  'changed',
  'missing',
  'unmanaged',
  'unverified',
  'platform_owned',
  'ignored',
  'out_of_scope',
  'in_sync',
];

const UNCERTAIN_REASONS = ['unknown_name', 'unknown_count', 'unknown_scope'];

export function detectDrift({
  driftInputs,
  blockers,
  ignore,
  gaps: otherGaps = [],
  now,
}: ComparisonInputs): DriftComparison {
  const rules = createIgnoreRuleSet(ignore, now);
  const gaps = [...otherGaps];
  const failedProviders = new Set(
    otherGaps.filter(({ reason }) => reason === 'capture_failed').map(({ provider }) => provider),
  );
  let assessed = false;

  const outcomes = driftInputs.flatMap((driftInput) => {
    const providerBlockers = blockers.filter((blocker) => isBlockingProvider(blocker, driftInput.provider));
    const hasTerraform = driftInput.expectedResources.length > 0 || providerBlockers.length > 0;
    const providerOutcomes = classifyResources(driftInput, providerBlockers, hasTerraform);
    for (const outcome of providerOutcomes) outcome.finding = rules.apply(outcome.finding);
    assessed ||= hasTerraform && driftInput.captured;
    // A capture that was tried and failed has a gap already, which says more than that there is none.
    const isExplained = !driftInput.captured && failedProviders.has(driftInput.provider);
    const terraformSideGaps = isExplained
      ? []
      : getTerraformGaps(driftInput, providerBlockers, hasTerraform, providerOutcomes);
    for (const gap of [...driftInput.gaps, ...terraformSideGaps]) gaps.push(gap);
    return providerOutcomes;
  });

  deduplicateFindingIds(outcomes);
  outcomes.sort((a, b) => compareFindings(a.finding, b.finding));
  const report: DriftReport = {
    format_version: FORMAT_VERSION,
    generated_at: now.toISOString(),
    assessed,
    summary: summarizeOutcomes(outcomes),
    gaps: sortGaps(gaps),
    ignore_rules: rules.getRuleStatuses(assessed),
    resources: outcomes.map(({ finding }) => finding),
  };
  return { report, outcomes, diagnostics: rules.getRuleWarnings(assessed) };
}

function compareFindings(a: Finding, b: Finding): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    VERDICT_SORT_ORDER.indexOf(a.verdict) - VERDICT_SORT_ORDER.indexOf(b.verdict) ||
    compareText(a.id, b.id)
  );
}

/** The gaps on the Terraform side of one cloud. */
function getTerraformGaps(
  driftInput: DriftInput,
  blockers: Blocker[],
  hasTerraform: boolean,
  outcomes: DriftOutcome[],
): Gap[] {
  const { provider } = driftInput;
  const title = SOURCE_TITLES[provider];
  const createGap = (reason: string, detail: MessageText, advice: MessageText, closable: boolean): Gap => ({
    provider,
    scope: null,
    kind: null,
    reason,
    ...withMessages({ detail, advice }),
    closable,
  });
  if (!driftInput.captured) {
    if (driftInput.expectedResources.length === 0) return [];
    const remediation = DRIFT_MESSAGES.notCapturedAdvice({ provider });
    return [createGap('not_captured', DRIFT_MESSAGES.notCaptured({ title }), remediation, true)];
  }
  if (!hasTerraform)
    return [
      createGap('no_terraform', DRIFT_MESSAGES.noTerraform({ title }), DRIFT_MESSAGES.noTerraformAdvice(), false),
    ];

  const unverified = outcomes.filter(({ finding }) => finding.verdict === 'unverified');
  const effectiveBlockers = new Set(unverified.map(({ blocker }) => blocker));
  const gaps = blockers.map((blocker) =>
    createGap(blocker.reason, describeBlocker(blocker), blocker.advice, effectiveBlockers.has(blocker)),
  );
  // The instances of one module give duplicate gaps, and a finding refers to only one of their blockers.
  const closableKeys = new Set(gaps.filter(({ closable }) => closable).map(getGapKey));
  for (const gap of gaps) gap.closable = closableKeys.has(getGapKey(gap));

  const declared = Map.groupBy(
    unverified.map(({ finding }) => finding).filter(({ address }) => address !== null),
    ({ reason }) => reason,
  );
  const uncertain = UNCERTAIN_REASONS.flatMap((reason) => declared.get(reason) ?? []);
  if (uncertain.length > 0) {
    const addresses = sortUniqueStrings(uncertain.map(({ address }) => address ?? ''));
    const detail = DRIFT_MESSAGES.unidentifiedResources({ count: uncertain.length, addresses });
    gaps.push(createGap('unknown_value', detail, DRIFT_MESSAGES.unidentifiedResourcesAdvice(), true));
  }
  for (const [type, findings] of Map.groupBy(declared.get('unsupported_type') ?? [], ({ type }) => type)) {
    const detail = DRIFT_MESSAGES.unsupportedType({ type, count: findings.length });
    gaps.push({ ...createGap('unsupported_type', detail, DRIFT_MESSAGES.unsupportedTypeAdvice(), false), kind: type });
  }
  return gaps;
}

/** Several findings can share a key. All but the first by address get a suffix, so ids do not depend on input order. */
function deduplicateFindingIds(outcomes: DriftOutcome[]): void {
  for (const duplicates of Map.groupBy(outcomes, ({ finding }) => finding.id).values()) {
    if (duplicates.length === 1) continue;
    const getSortKey = ({ finding }: DriftOutcome): string => `${finding.address} ${finding.name}`;
    for (const [index, { finding }] of duplicates.sort((a, b) => compareText(getSortKey(a), getSortKey(b))).entries()) {
      if (index > 0) finding.id += `#${index + 1}`;
    }
  }
}

function summarizeOutcomes(outcomes: DriftOutcome[]): DriftReport['summary'] {
  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) as Record<Verdict, number>;
  const managed = new Set<DriftOutcome['live']>();
  let unverifiedCount = 0;
  for (const { finding, expectedResource, live } of outcomes) {
    counts[finding.verdict] += 1;
    if (!live || finding.verdict === 'ignored') continue;
    if (expectedResource) managed.add(live);
    else if (finding.verdict === 'unverified') unverifiedCount += 1;
  }
  const total = managed.size + unverifiedCount + counts.unmanaged;
  const toRatio = (count: number): number | null =>
    total === 0 ? null : Math.round((count / total) * 10_000) / 10_000;
  return {
    ...counts,
    terraform_coverage: { low: toRatio(managed.size), high: toRatio(managed.size + unverifiedCount) },
  };
}

function getGapKey({ provider, scope, kind, reason, detail }: Gap): string {
  return [provider, scope, kind, reason, detail].join('\n');
}

function sortGaps(gaps: Gap[]): Gap[] {
  const gapsByKey = new Map(gaps.map((gap) => [getGapKey(gap), gap]));
  return [...gapsByKey].sort(([a], [b]) => compareText(a, b)).map(([, gap]) => gap);
}
