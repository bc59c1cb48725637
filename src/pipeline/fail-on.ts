import { listNewFindings } from '../drift/baseline.ts';
import { DAY_MS } from '../model/clock.ts';
import { StocktakeError, UsageError } from '../model/diagnostic.ts';
import type { DriftReport, Gap } from '../model/drift-report.ts';
import { countComparedResources, DRIFT_VERDICTS, VERDICTS, type Verdict } from '../model/verdict.ts';
import { readArtifacts } from '../run/artifacts.ts';
import type { CaptureSet } from '../run/captures.ts';
import { findRun, isRun } from '../run/directory.ts';
import { formatCount } from '../text/format.ts';
import { explainFailedCapture, explainStaleCapture } from './capture-health.ts';

export interface FailOnPolicy {
  verdicts: Verdict[];
  incomplete: boolean;
  baseline: DriftReport | null;
  maxAgeMs: number;
}

const DEFAULT_MAX_AGE_DAYS = 7;

interface ParsedRun {
  report: DriftReport | undefined;
  gaps: Gap[];
  captures: CaptureSet;
  now: Date;
}

/** The result of `--fail-on` for a run. */
export interface FailOnResult {
  code: 3 | 4;
  why: string;
}

/** Checks `--fail-on` and reads `--baseline`, before any work that could replace the baseline's report. */
export function readFailOn(
  conditions: readonly string[] = [],
  baseline?: string,
  maxAge?: string | number,
): FailOnPolicy | null {
  if (conditions.length === 0) {
    if (maxAge !== undefined) throw new UsageError('--max-age needs --fail-on: it sets when that flag exits with 4.');
    if (baseline !== undefined) throw new UsageError('--baseline needs --fail-on: it narrows what that flag counts.');
    return null;
  }
  const verdicts = conditions.flatMap((condition) => {
    if (condition === 'drift') return DRIFT_VERDICTS;
    if (condition === 'incomplete') return [];
    const verdict = VERDICTS.find((candidate) => candidate === condition);
    if (verdict) return [verdict];
    throw new UsageError(
      `--fail-on does not know "${condition}". Use drift, incomplete, or any of: ${VERDICTS.join(', ')}.`,
    );
  });
  return {
    verdicts,
    incomplete: conditions.includes('incomplete'),
    baseline: baseline === undefined ? null : readBaseline(baseline),
    maxAgeMs: parseMaxAge(maxAge ?? DEFAULT_MAX_AGE_DAYS),
  };
}

function parseMaxAge(maxAge: string | number): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(d|days?|h|hours?)?$/.exec(String(maxAge).trim()) ?? [];
  if (amount === undefined)
    throw new UsageError(`--max-age ${maxAge} is not an age. Give days, as in 30 or 30d, or hours, as in 36h.`);
  return Number(amount) * (unit?.startsWith('h') ? DAY_MS / 24 : DAY_MS);
}

function readBaseline(run: string): DriftReport {
  if (!isRun(run)) throw new UsageError(`--baseline ${run} is not a run. List the runs with: stocktake runs`);
  const { drift } = readArtifacts(findRun(undefined, run), ['drift']);
  if (!drift) throw new StocktakeError(`The baseline ${run} has no drift report. Parse it first.`, 2);
  return drift;
}

/** A run that could not check must not look like one without findings, so a gap fails any `--fail-on`. */
export function evaluateFailOn(failOn: FailOnPolicy, { report, gaps, captures, now }: ParsedRun): FailOnResult | null {
  const findings = report && failOn.baseline ? listNewFindings(failOn.baseline, report) : (report?.resources ?? []);
  const matchingFindings = findings.filter(({ verdict }) => failOn.verdicts.includes(verdict));
  if (matchingFindings.length > 0)
    return { code: 3, why: formatCount(matchingFindings.length, failOn.baseline ? 'new finding' : 'finding') };
  if (!report?.assessed || countComparedResources(report.summary) === 0)
    return { code: 4, why: 'nothing was compared' };
  const uncheckedReason =
    explainFailedCapture(report, gaps, captures) ?? explainStaleCapture(report, captures, failOn.maxAgeMs, now);
  if (uncheckedReason !== null) return { code: 4, why: uncheckedReason };
  const remediableGaps = gaps.filter((gap) => gap.closable);
  return failOn.incomplete && remediableGaps.length > 0
    ? { code: 4, why: `${formatCount(remediableGaps.length, 'gap')} that you can close` }
    : null;
}
