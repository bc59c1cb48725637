import type { Difference, Finding } from '../model/drift-report.ts';
import { type Cause, isDrift, UNCHECKED_REASON_LABELS } from '../model/verdict.ts';
import { formatCount, formatTruncatedList, truncateText } from '../text/format.ts';
import { formatJsonEntries, formatJsonValue, toSentenceCase } from './formatting.ts';

const SUMMARY_BY_REASON: Record<string, string> = {
  owned_twice: 'Two Terraform states claim it',
  claimed_twice: 'Two Terraform roots declare it',
  edited_default: 'A platform default that was edited',
  deleted_outside_terraform: 'Deleted outside Terraform',
  not_applied: 'Declared, and not applied yet',
  state_stale: 'Gone, and still in the state',
  not_found: 'Declared, and not found live',
  no_terraform: 'No Terraform to compare it with',
  not_captured: 'Its provider was not captured',
  not_asked: 'Outside what was captured',
  unsupported_type: 'This type is not compared',
  unknown_value: 'A field that decides access has no known value',
  newer_than_capture: 'Created too recently for the capture to show',
  dataset_access: 'Declared as an access entry of its dataset',
  one_off: 'Stands for nothing lasting',
  maybe_default: 'May be on by default',
  denied: 'Reading it was denied',
  disabled: 'Its API is disabled',
  ignore_rule: 'Accepted by an ignore rule',
  ignore_changes: 'Differs only under ignore_changes',
  expected_growth: 'Differs only by expected growth',
};

/** Drift, or something else that has a severity, such as an open default rule. */
export function isNotableFinding(finding: Finding): boolean {
  return isDrift(finding) || finding.severity !== 'none';
}

/** The side of a difference that the live value is shown against. */
export function getDeclaredValue({ code, state, cause }: Difference): Difference['code'] {
  return cause === 'state_stale' ? state : (code ?? state);
}

/** A sentence on the declared fields that the `in_sync` verdicts do not rest on, or null when there are none. */
export function describeUncheckedTotal(findings: Finding[]): string | null {
  const partiallyChecked = findings.filter(
    ({ verdict, unchecked_fields: unchecked }) => verdict === 'in_sync' && unchecked?.length,
  );
  if (partiallyChecked.length === 0) return null;
  return `Declared fields were not checked on ${formatCount(partiallyChecked.length, 'resource')} in sync. The HTML and CSV reports name them.`;
}

/** One line for each declared attribute that was not compared. */
export function describeUncheckedFields({ unchecked_fields: unchecked = [] }: Finding): string[] {
  return unchecked.map(({ field, reason }) => `${field} (${UNCHECKED_REASON_LABELS[reason]})`);
}

/** What was found, in a few words. */
export function summarizeFinding(finding: Finding): string {
  const {
    verdict,
    reason,
    differences,
    likely,
    compared_fields,
    unchecked_fields: unchecked = [],
    severity,
    notes,
  } = finding;
  const [first] = differences;
  if (verdict === 'changed' && reason !== 'owned_twice' && first) {
    if (differences.length > 1) return `${formatTruncatedList(differences.map(({ field }) => field))} differ`;
    return summarizeDifference(first);
  }
  const reasonSummary = Object.hasOwn(SUMMARY_BY_REASON, reason) ? SUMMARY_BY_REASON[reason] : undefined;
  // What makes an undeclared resource urgent, such as public access, is in its first note.
  const isUrgent = verdict === 'platform_owned' ? severity !== 'none' : verdict === 'unmanaged' && severity === 'high';
  if (isUrgent && notes[0]) return truncateText(notes[0], 140);
  if (verdict === 'unmanaged')
    return reason === 'edited_default' && reasonSummary ? reasonSummary : 'Live, and not in Terraform';
  if (verdict === 'in_sync' && !reasonSummary) {
    const skipped = unchecked.length > 0 ? `; ${formatCount(unchecked.length, 'field')} not checked` : '';
    return `${compared_fields.length > 0 ? 'Every compared field agrees' : 'It exists'}${skipped}`;
  }
  return `${reasonSummary ?? toSentenceCase(reason)}${likely ? `; likely ${likely.replace('_', ' ')}` : ''}`;
}

function summarizeDifference(difference: Difference): string {
  const { field, live } = difference;
  const declared = getDeclaredValue(difference);
  const [declaredEntries, liveEntries] = [formatJsonEntries(declared), formatJsonEntries(live)];
  const formatSetDifference = (entries: string[], others: string[]): string => {
    const otherEntries = new Set(others);
    return formatTruncatedList(
      entries.filter((entry) => !otherEntries.has(entry)),
      2,
    );
  };
  const [addedText, removedText] = [
    formatSetDifference(liveEntries, declaredEntries),
    formatSetDifference(declaredEntries, liveEntries),
  ];
  const [from, to] = [declared, live].map((value) => (value === null ? 'unset' : formatJsonValue(value)));
  let text = `${from} → ${to}`;
  if (addedText && removedText) text = `${removedText} → ${addedText}`;
  else if (addedText || removedText) text = addedText ? `live adds ${addedText}` : `live lacks ${removedText}`;
  return text.length > 80 ? `${field} differs` : `${field}: ${text}`;
}

const REMEDIATION_BY_CAUSE: Record<Cause, string> = {
  changed_outside_terraform: 'To keep the live value, write it into the code. To undo it, run terraform apply.',
  not_applied: 'The code is ahead of the cloud. Review terraform plan, then apply it.',
  state_stale: 'The code and the cloud agree. Update the state with terraform apply -refresh-only.',
  undetermined: 'Decide which value is right, and check with terraform plan what an apply would do.',
};

/** What to do about a finding, or null when it asks for nothing. */
export function getFindingRemediation(finding: Finding): string | null {
  switch (finding.verdict) {
    case 'changed':
      return getChangedRemediation(finding);
    case 'unmanaged':
      if (finding.type.includes('_iam_'))
        return 'Check that this access is meant. If not, revoke it; if so, bring it into Terraform.';
      return `Find out who made it. Then ${finding.import_id === null ? 'declare it in' : 'import it into'} Terraform, remove it, or accept it with an ignore rule.`;
    case 'missing':
      if (finding.reason === 'not_applied') return 'Review terraform plan, then apply it to create the resource.';
      if (finding.reason === 'state_stale') return 'Drop it from the state with terraform apply -refresh-only.';
      return 'If it is still needed, terraform apply creates it, without any data that it held. If not, remove it from the code.';
    case 'unverified':
      return getUnverifiedRemediation(finding);
    case 'out_of_scope':
      return 'To check it, include its project or app in the next capture.';
    case 'platform_owned':
      return finding.severity === 'none'
        ? null
        : 'The platform made it. Narrow it or remove it, unless you rely on it.';
    default:
      return null;
  }
}

function getChangedRemediation({ reason, differences }: Finding): string {
  if (reason === 'owned_twice') return 'Choose one owner, and take it out of the other state with a removed block.';
  const [cause = 'undetermined', ...others] = new Set(differences.map((difference) => difference.cause));
  return REMEDIATION_BY_CAUSE[others.length > 0 ? 'undetermined' : cause];
}

function getUnverifiedRemediation({ reason, likely }: Finding): string | null {
  if (reason === 'one_off') return null;
  if (reason === 'maybe_default') return 'If someone turned it on, declare it in Terraform.';
  if (reason === 'unsupported_type') return 'Check it with terraform plan.';
  if (reason === 'claimed_twice') return 'Give the state with --state, or name the root in use with --terraform.';
  if (reason === 'scaled_to_zero') return 'Capture through the API, which also shows formations that run no dyno.';
  if (likely === 'unmanaged') return 'Terraform may own it. Close the gap and parse again before importing it.';
  return 'Close the gap that hides it, then run stocktake again.';
}
