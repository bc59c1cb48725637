import type { RequestFailure } from '../../../collect/collector.ts';
import { getNoteCause } from '../../../collect/messages.ts';
import type { AllowedRequest } from '../../../collect/request-validator.ts';
import type { Capture } from '../../../model/manifest.ts';
import { GCP_COLLECT_MESSAGES, GCP_NOTE_CODES } from './messages.ts';

export const RESULTS_CALL = 'billing.results';

/** The job has ended, and a new one may do better. */
const JOB_ERROR_REASONS = ['jobBackendError', 'jobInternalError', 'jobRateLimitExceeded'];

/** A call reports a job's failure as its own. On a poll, these are about the job only if they outlast the retries. */
const AMBIGUOUS_ERROR_REASONS = ['backendError', 'internalError', 'rateLimitExceeded'];

/** Says what BigQuery's reasons mean for the billing query, or null if they mean nothing special. */
export function explainJobError(reasons: string[], { call }: AllowedRequest): Partial<RequestFailure> | null {
  if (!call.billed && call.id !== RESULTS_CALL) return null;
  if (reasons.includes('bytesBilledLimitExceeded')) {
    return {
      reason: 'rejected',
      note: GCP_COLLECT_MESSAGES.tableGrown(),
      advice: GCP_COLLECT_MESSAGES.measureTableAgain(),
    };
  }
  if (reasons.some((reason) => JOB_ERROR_REASONS.includes(reason))) {
    return { reason: 'rejected', note: GCP_COLLECT_MESSAGES.jobFailed(), advice: GCP_COLLECT_MESSAGES.rerunQuery() };
  }
  const ambiguousReason = reasons.find((reason) => AMBIGUOUS_ERROR_REASONS.includes(reason));
  if (ambiguousReason === undefined) return null;
  const reason = ambiguousReason === 'rateLimitExceeded' ? 'rate_limited' : 'unavailable';
  return { reason, note: GCP_COLLECT_MESSAGES.jobMayHaveFailed(), advice: GCP_COLLECT_MESSAGES.rerunQuery() };
}

/** Whether `capture` shows that the job has no result. A job that `hasFinished` with rows is not affected by an ambiguous error. */
export function hasJobFailed(capture: Capture, hasFinished: boolean): boolean {
  const code = getNoteCause(capture)?.code;
  if (code === GCP_NOTE_CODES.jobMayHaveFailed) return !hasFinished;
  return code === GCP_NOTE_CODES.jobFailed || code === GCP_NOTE_CODES.jobWithoutResult;
}
