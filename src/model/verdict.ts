export const VERDICTS = [
  'in_sync',
  'changed',
  'unmanaged',
  'missing',
  'unverified',
  'out_of_scope',
  'platform_owned',
  'ignored',
] as const;
export type Verdict = (typeof VERDICTS)[number];

/** The verdicts that `--fail-on drift` stands for. */
export const DRIFT_VERDICTS: readonly Verdict[] = ['changed', 'unmanaged', 'missing'];

export function isDrift({ verdict }: { verdict: Verdict }): boolean {
  return DRIFT_VERDICTS.includes(verdict);
}

/** Worst first. */
export const SEVERITIES = ['high', 'medium', 'low', 'none'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const CAUSES = ['changed_outside_terraform', 'not_applied', 'state_stale', 'undetermined'] as const;
export type Cause = (typeof CAUSES)[number];

export function getHighestSeverity(severities: readonly Severity[]): Severity {
  return SEVERITIES.find((severity) => severities.includes(severity)) ?? 'none';
}

/** How many resources got a verdict from looking at both sides. */
export function countComparedResources(counts: Record<Verdict, number>): number {
  return counts.in_sync + counts.changed + counts.unmanaged + counts.missing;
}

/** Why a declared attribute was not compared, with the words that reports use. */
export const UNCHECKED_REASON_LABELS = {
  unknown_value: 'its value is not known',
  sensitive: 'its value is sensitive',
  not_retained: 'its value is not retained',
  partly_retained: 'only a part of its value is retained',
  not_captured: 'the capture lacks it',
  not_compared: 'it is not among the compared fields',
} as const;
export const UNCHECKED_REASONS = Object.keys(UNCHECKED_REASON_LABELS) as (keyof typeof UNCHECKED_REASON_LABELS)[];
