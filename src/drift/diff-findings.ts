import type { Finding } from '../model/drift-report.ts';
import { isDrift } from '../model/verdict.ts';
import { formatTruncatedList } from '../text/format.ts';
import { getDifferenceKey } from './baseline.ts';
import type { RunCoverage } from './diff-coverage.ts';

export interface FindingChange extends Pick<Finding, 'id' | 'provider' | 'scope' | 'type' | 'name'> {
  /** Null where that run does not list the resource. */
  before: Finding | null;
  after: Finding | null;
  note: string | null;
}

/** Only drift counts as a finding here: changed, unmanaged and missing. */
export interface FindingChanges {
  new: FindingChange[];
  /** The newer run shows that the drift is gone. */
  resolved: FindingChange[];
  /** Drift in both runs, and not the same drift. */
  changed: FindingChange[];
  /** The newer run cannot verify it, so the drift may persist. */
  unverified: FindingChange[];
  /** An ignore rule accepts it now. */
  ignored: FindingChange[];
}

export function diffFindings(
  oldFindings: Finding[],
  newFindings: Finding[],
  coverages: { old: RunCoverage; new: RunCoverage },
): FindingChanges {
  const changes: FindingChanges = { new: [], resolved: [], changed: [], unverified: [], ignored: [] };
  const oldById = new Map(oldFindings.map((finding) => [finding.id, finding]));
  const newById = new Map(newFindings.map((finding) => [finding.id, finding]));
  const addChange = (group: keyof FindingChanges, { id }: Finding, note: string | null): void => {
    const [before = null, after = null] = [oldById.get(id), newById.get(id)];
    const subject = after ?? before;
    if (!subject) return;
    const { provider, scope, type, name } = subject;
    changes[group].push({ id, provider, scope, type, name, before, after, note });
  };

  for (const after of newFindings.filter(isDrift)) {
    const before = oldById.get(after.id);
    if (!before || !isDrift(before)) addChange('new', after, explainNewFinding(before, after, coverages.old));
    else if (getDriftSignature(before) !== getDriftSignature(after))
      addChange('changed', after, describeUncomparedFields(before, after));
  }
  for (const before of oldFindings.filter(isDrift)) {
    const after = newById.get(before.id);
    if (after && isDrift(after)) continue;
    if (after?.verdict === 'ignored') addChange('ignored', before, after.notes[0] ?? null);
    else {
      const unverifiedReason = after
        ? getUnverifiedReason(before, after)
        : getAbsenceUnverifiedReason(before, coverages.new);
      addChange(unverifiedReason === null ? 'resolved' : 'unverified', before, unverifiedReason);
    }
  }
  return changes;
}

/** Excludes line numbers, notes, `messages` and costs, which change between runs while the drift stays the same. */
function getDriftSignature({ verdict, reason, severity, differences }: Finding): string {
  return [verdict, reason, severity, ...differences.map(getDifferenceKey).sort()].join('\n');
}

function explainNewFinding(before: Finding | undefined, after: Finding, coverage: RunCoverage): string | null {
  if (before?.verdict === 'ignored') return 'An ignore rule covered it before.';
  const wasUnverified = before
    ? ['unverified', 'out_of_scope'].includes(before.verdict)
    : coverage.getLiveGapReason(after) !== null;
  return wasUnverified ? 'The older run could not tell, so it may have been there already.' : null;
}

function getUnverifiedReason(before: Finding, after: Finding): string | null {
  if (after.verdict === 'out_of_scope') return `${after.scope ?? 'It'} was not captured.`;
  if (after.reason === 'no_terraform') return 'The newer run has no Terraform to compare it with.';
  if (after.verdict === 'unverified')
    return after.notes[0] ?? `It is unverified: ${after.reason.replaceAll('_', ' ')}.`;
  return after.verdict === 'in_sync' ? describeUncomparedFields(before, after) : null;
}

/** A field that differed and was not compared in the newer run is not resolved. */
function describeUncomparedFields(before: Finding, after: Finding): string | null {
  if (after.verdict === 'missing' || after.verdict === 'unmanaged') return null;
  const fields = before.differences.map(({ field }) => field).filter((field) => !after.compared_fields.includes(field));
  return fields.length > 0 ? `No longer compared: ${formatTruncatedList(fields)}.` : null;
}

function getAbsenceUnverifiedReason(before: Finding, coverage: RunCoverage): string | null {
  return before.verdict === 'missing' ? coverage.getCodeGapReason(before) : coverage.getLiveGapReason(before);
}
