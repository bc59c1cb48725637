import type { CaptureSession, ConnectContext, ListingRequest, Pager } from '../../../collect/collector.ts';
import { getNoteCause } from '../../../collect/messages.ts';
import type { Json } from '../../../model/json.ts';
import type { Capture } from '../../../model/manifest.ts';
import type { Message } from '../../../model/message.ts';
import { asObject, asText } from '../../../model/values.ts';
import { hasJobFailed, RESULTS_CALL } from './job-errors.ts';
import { GCP_COLLECT_MESSAGES, GCP_NOTE_CODES } from './messages.ts';

/** The server holds a poll for up to 30 seconds, but need not. */
const POLL_INTERVAL_MS = 5000;
const JOB_TIMEOUT_MS = 30 * 60_000;

export interface QueryJobResult {
  /** Why the job has nothing to give, where a new one might. Null if it gave its rows, or no new job would help. */
  failureNote: string | null;
  /** The call that read the job after its first response, if one did. */
  results?: ListingRequest;
}

/** Starts the query, or takes up the one that the session has, and stores all its rows. */
export async function runQueryJob(
  query: ListingRequest,
  session: CaptureSession,
  context: ConnectContext,
): Promise<QueryJobResult> {
  const queryCapture = await session.capture({ ...query, inspect: inspectJobPage });
  if (queryCapture.status !== 'ok') return { failureNote: getJobFailureNote(queryCapture) };
  const [page] = session.readPages(queryCapture);
  const { jobComplete, jobReference, pageToken: token } = asObject(page);
  const pageToken = asText(token);
  if (jobComplete === true && pageToken === null) return { failureNote: null };

  const { jobId, location: rawLocation } = asObject(jobReference);
  const location = asText(rawLocation);
  const results: ListingRequest = {
    call: RESULTS_CALL,
    params: {
      path: { project: query.params?.path?.project ?? '', job: asText(jobId) ?? '' },
      query: { ...(location && { location }), ...(pageToken && { pageToken }) },
    },
    covers: query.covers,
    pager: PAGER,
    inspect: inspectJobPage,
  };
  const resultsCapture = await pollJobResults(results, session, context);
  // BigQuery keeps a job's rows for about a day.
  const isResultUnavailable =
    resultsCapture.reason === 'not_found' ||
    hasJobFailed(resultsCapture, jobComplete === true || resultsCapture.items > 0);
  return { failureNote: isResultUnavailable ? resultsCapture.note : null, results };
}

/** Why a query that may have started a job has none to read. Null if it was refused before it could start one. */
export function getJobFailureNote(queryCapture: Capture): string | null {
  const hasNoResponse = ['unavailable', 'malformed', 'interrupted'].includes(queryCapture.reason ?? '');
  return hasNoResponse || hasJobFailed(queryCapture, false) ? queryCapture.note : null;
}

/** Each poll takes the place of the last. Time is counted here, since the clock may be a fixed one. */
async function pollJobResults(
  results: ListingRequest,
  session: CaptureSession,
  { clock, wait }: ConnectContext,
): Promise<Capture> {
  for (let elapsedMs = 0; ;) {
    const sentAt = clock.now().getTime();
    const capture = await session.capture(results);
    const durationMs = Math.max(0, clock.now().getTime() - sentAt);
    elapsedMs += Math.max(durationMs, POLL_INTERVAL_MS);
    const isRunning = getNoteCause(capture)?.code === GCP_NOTE_CODES.jobRunning;
    if (!isRunning || elapsedMs > JOB_TIMEOUT_MS || session.stopped) return capture;
    if (durationMs < POLL_INTERVAL_MS) await wait(POLL_INTERVAL_MS - durationMs, `${RESULTS_CALL}: ${capture.note}`);
  }
}

const PAGER: Pager = {
  getPageParams: (params, pageToken) => ({ ...params, query: { ...params.query, pageToken } }),
  getNextCursor(page) {
    const { jobComplete, pageToken } = asObject(page);
    return jobComplete === true ? asText(pageToken) : { pagingError: GCP_COLLECT_MESSAGES.jobRunning() };
  },
};

/** A job can fail with status 200. Its `errors` may be mere warnings, but even an empty result has a count. */
function inspectJobPage(page: Json): { incomplete?: Message } {
  const { jobComplete, totalRows } = asObject(page);
  return jobComplete === true && totalRows === undefined ? { incomplete: GCP_COLLECT_MESSAGES.jobWithoutResult() } : {};
}
