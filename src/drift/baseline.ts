import type { Difference, DriftReport, Finding } from '../model/drift-report.ts';
import { SEVERITIES } from '../model/verdict.ts';
import { computeValueFingerprint } from './normalizers.ts';

/**
 * The findings that `--fail-on` counts when there is a `--baseline`: those that the baseline lacks or gave another
 * verdict, and those with a difference or a severity that it did not have. A finding that only lost differences is not new.
 */
export function listNewFindings(baseline: DriftReport, report: DriftReport): Finding[] {
  const baselineById = new Map(baseline.resources.map((finding) => [finding.id, finding]));
  return report.resources.filter((finding) => {
    const previous = baselineById.get(finding.id);
    return !previous || previous.verdict !== finding.verdict || hasWorsened(previous, finding);
  });
}

function hasWorsened(previous: Finding, current: Finding): boolean {
  if (current.reason === 'owned_twice' && previous.reason !== 'owned_twice') return true;
  // An unmanaged resource has no differences. High severity means that it is exposed, and its first note says how.
  const [exposure] = current.verdict === 'unmanaged' && current.severity === 'high' ? current.notes : [];
  if (exposure !== undefined && previous.notes[0] !== undefined && !previous.notes.includes(exposure)) return true;
  if (SEVERITIES.indexOf(current.severity) < SEVERITIES.indexOf(previous.severity)) return true;
  const previousKeys = new Set(previous.differences.map(getDifferenceKey));
  return current.differences.some((difference) => !previousKeys.has(getDifferenceKey(difference)));
}

/** Omits the state's value when the source sets one, since a refresh changes the state and resolves no drift. */
export function getDifferenceKey({ field, code, state, live }: Difference): string {
  return computeValueFingerprint([field, code ?? state, live]);
}
