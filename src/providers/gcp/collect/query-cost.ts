import type { ConnectContext, RequestFailure } from '../../../collect/collector.ts';
import { createNotice, createWarning } from '../../../model/diagnostic.ts';
import type { Json } from '../../../model/json.ts';
import { asObject, asText } from '../../../model/values.ts';
import { formatNumber } from '../../../text/format.ts';
import { MEGABYTE } from '../../../text/read.ts';
import { GCP_COLLECT_MESSAGES } from './messages.ts';

/** BigQuery bills at least 10 MiB for a table, and the export grows between the dry run and the query. */
const MIN_BILLED_BYTES = 10 * MEGABYTE;
const BYTE_LIMIT_FACTOR = 1.1;

/** With nobody to ask, a capture's jobs scan no more than this together. */
const MAX_UNCONFIRMED_BYTES = 1024 * 1024 * MEGABYTE;

/** What one job of the billing query scans, and who pays. */
export interface QueryCost {
  table: string;
  project: string;
  bytes: number;
  /** The bytes at which BigQuery is told to stop. */
  maxBytes: number;
}

/** The jobs that this capture has started, and why the last one gave nothing. */
interface JobHistory {
  startedJobCount: number;
  failureNote: string | null;
}

/** Null when the dry run's response gives no size. */
export function estimateQueryCost(
  dryRun: Json | undefined,
  { table, project }: Pick<QueryCost, 'table' | 'project'>,
): QueryCost | null {
  const bytes = Number(asText(asObject(dryRun).totalBytesProcessed) ?? Number.NaN);
  if (!(Number.isSafeInteger(bytes) && bytes >= 0)) return null;
  return {
    table,
    project,
    bytes,
    maxBytes: Math.max(MIN_BILLED_BYTES, Math.ceil((bytes * BYTE_LIMIT_FACTOR) / MEGABYTE) * MEGABYTE),
  };
}

/** Shows what one more job would scan, and says why it must not run, if it must not. */
export async function checkQueryConsent(
  { table, project, bytes, maxBytes }: QueryCost,
  { startedJobCount, failureNote }: JobHistory,
  { consent, prompter, report }: ConnectContext,
): Promise<Pick<RequestFailure, 'reason' | 'note' | 'advice'> | null> {
  const advice = GCP_COLLECT_MESSAGES.confirmQuery();
  const priceMessage = `scans ${formatByteSize(bytes)}. BigQuery bills ${project} for that, and is told to stop at ${formatByteSize(maxBytes)}.`;
  const costMessage = failureNote
    ? `The query gave no result (${failureNote}) and may have been billed. Running it again ${priceMessage}`
    : `Summing ${table} ${priceMessage}`;
  if (consent === 'prompt' && prompter) {
    prompter.show(costMessage);
    return (await prompter.confirm(`Run the billed query${failureNote ? ' again' : ''}?`))
      ? null
      : { reason: 'not_asked', note: GCP_COLLECT_MESSAGES.queryDeclined(), advice };
  }
  const totalBytes = bytes * (startedJobCount + 1);
  if (totalBytes > MAX_UNCONFIRMED_BYTES) {
    const [size, limit] = [formatByteSize(totalBytes), formatByteSize(MAX_UNCONFIRMED_BYTES)];
    if (failureNote)
      report(createWarning(`The billed query is not run again: ${size} is over the limit of ${limit} for --consent.`));
    return { reason: 'rejected', note: GCP_COLLECT_MESSAGES.queryOverLimit({ size, limit }), advice };
  }
  report(createNotice(costMessage));
  return null;
}

function formatByteSize(bytes: number): string {
  const units = ['bytes', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  const power = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log2(bytes) / 10)));
  const exactSize = `${formatNumber(bytes)} bytes`;
  return power === 0 ? exactSize : `${(bytes / 1024 ** power).toFixed(1)} ${units[power]} (${exactSize})`;
}
