import type { DriftReport, Finding, Gap } from '../model/drift-report.ts';
import { GAP_REASONS, type Source, WILDCARD } from '../model/manifest.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import { asText } from '../model/values.ts';
import { type CaptureSet, getCaptureEvidence } from '../run/captures.ts';
import { isHerokuManifest } from '../run/manifest.ts';
import { formatAge, formatCount } from '../text/format.ts';

/** The reasons that mean a listing was attempted and did not arrive. */
const FAILURE_REASONS = new Set<string>(GAP_REASONS.filter((reason) => reason !== 'not_asked'));

const UNKNOWN_IDENTITY_REASONS = new Set(['unknown_name', 'unknown_count', 'unknown_scope']);

/** Why declared resources were not checked because a capture was denied, failed or never made; else null. */
export function explainFailedCapture(report: DriftReport, gaps: Gap[], captures: CaptureSet): string | null {
  const sourceGroups = [
    ...Map.groupBy(captures.getSources(), ({ provider, asked: requestedScope }) =>
      JSON.stringify([provider, requestedScope]),
    ).values(),
  ];
  const isInterrupted = sourceGroups.some((sources) => sources.at(-1)?.status === 'interrupted');
  if (isInterrupted || gaps.some(({ reason }) => reason === 'capture_failed')) return 'a provider stopped early';

  const uncaptured = new Set<string>(
    gaps
      .filter(({ reason, kind, scope }) => reason === 'not_captured' && kind === null && scope === null)
      .map(({ provider }) => provider),
  );
  const isSuperseded = createSupersededPredicate(captures, gaps);
  const failures = gaps.filter(
    ({ reason, closable, kind }) => closable && kind !== 'spend' && FAILURE_REASONS.has(reason),
  );
  const unchecked = report.resources.filter((finding) => {
    const { address, verdict, likely, reason, provider, scope } = finding;
    if (address === null || verdict === 'ignored') return false;
    const isUnlisted =
      verdict === 'unverified' && likely === null && (FAILURE_REASONS.has(reason) || uncaptured.has(provider));
    // An unknown name or count is reported in place of the failure, although nothing could have been matched.
    const isUnmatchable =
      verdict === 'unverified' &&
      finding.evidence === null &&
      UNKNOWN_IDENTITY_REASONS.has(reason) &&
      failures.some((gap) => gap.provider === provider && (!gap.scope || !scope || gap.scope === scope));
    return isUnlisted || isUnmatchable || isSuperseded(finding);
  });
  const [first] = unchecked;
  if (!first) return null;
  return `${formatCount(unchecked.length, 'declared resource')} not checked, such as ${first.address}, because a capture was denied, failed or not made`;
}

/** Returns the test for a finding that rests on an earlier capture because a later one of its scope failed. */
function createSupersededPredicate(captures: CaptureSet, gaps: Gap[]): (finding: Finding) => boolean {
  const sources = captures.getSources().filter(({ topics }) => topics.includes('inventory'));
  const sourceByFile = indexSourcesByFile(captures);
  const failedScopes = new Set(
    gaps.filter(({ reason }) => FAILURE_REASONS.has(reason)).map(({ provider, scope }) => `${provider} ${scope}`),
  );
  const partialSources = sources.filter(({ status }) => status !== 'complete');
  return ({ provider, scope, evidence }) => {
    const source = sourceByFile.get(evidence?.file ?? '');
    if (!source || !(failedScopes.has(`${provider} ${scope}`) || failedScopes.has(`${provider} null`))) return false;
    return partialSources.some(
      (laterSource) =>
        laterSource.provider === provider &&
        sources.indexOf(laterSource) > sources.indexOf(source) &&
        (laterSource.scope.includes(scope ?? WILDCARD) ||
          (laterSource.scope.includes(WILDCARD) &&
            (laterSource.account === null || laterSource.account === source.account))),
    );
  };
}

function indexSourcesByFile(captures: CaptureSet): Map<string | undefined, Source> {
  return new Map(
    captures
      .getSources()
      .flatMap((source) =>
        captures.getCaptures(source).map((capture) => [getCaptureEvidence(capture)?.file, source] as const),
      ),
  );
}

/** Why the result is too old: a capture that a finding rests on is older than `maxAgeMs`; else null. */
export function explainStaleCapture(
  report: DriftReport,
  captures: CaptureSet,
  maxAgeMs: number,
  now: Date,
): string | null {
  const sourceByFile = indexSourcesByFile(captures);
  const files = new Set(report.resources.flatMap(({ evidence, state_file: stateFile }) => [evidence?.file, stateFile]));
  const referencedSources = [...files].flatMap(
    (file): Pick<Source, 'provider' | 'captured_at'>[] | Source => (file && sourceByFile.get(file)) || [],
  );
  const { vendorManifest } = captures;
  if (vendorManifest) {
    referencedSources.push({
      provider: isHerokuManifest(vendorManifest) ? 'heroku' : 'gcp',
      captured_at: asText(vendorManifest.captured_at) ?? '',
    });
  }
  // A capture without a date cannot be shown to be recent.
  const staleSource = referencedSources.find(
    ({ captured_at: capturedAt }) => !(now.getTime() - Date.parse(capturedAt) <= maxAgeMs),
  );
  if (!staleSource) return null;
  return `${SOURCE_TITLES[staleSource.provider]} was captured ${formatAge(staleSource.captured_at, now)}. Capture it again, or raise --max-age`;
}
