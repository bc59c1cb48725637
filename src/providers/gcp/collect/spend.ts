import type {
  CapturePlanPart,
  CaptureScope,
  CaptureSession,
  ConnectContext,
  ListingRequest,
  PlanContext,
} from '../../../collect/collector.ts';
import { COLLECT_MESSAGES } from '../../../collect/messages.ts';
import { getMonthsWindow, resolveMonthRange } from '../../../collect/spend-window.ts';
import { UsageError } from '../../../model/diagnostic.ts';
import { GCP_COLLECT_MESSAGES } from './messages.ts';
import { checkQueryConsent, estimateQueryCost, type QueryCost } from './query-cost.ts';
import { getJobFailureNote, runQueryJob } from './query-job.ts';

const TABLE_PATTERN = /^((?:[a-z0-9.-]{1,100}:)?[a-z][a-z0-9-]{0,29})[.:](\w{1,1024})\.([\w-]{1,1024})$/;

/** The standard export has no resource column. These are the only two forms that the query has. */
const RESOURCE_COLUMNS = {
  detailed: { resource_name: 'resource.name', resource_global_name: 'resource.global_name' },
  standard: { resource_name: 'CAST(NULL AS STRING)', resource_global_name: 'CAST(NULL AS STRING)' },
};
type ExportFormat = keyof typeof RESOURCE_COLUMNS;

const MAX_JOBS = 3;
const JOB_RETRY_DELAY_MS = 5000;

interface BillingQuery {
  table: string;
  /** The project that runs the job and pays for it. */
  project: string;
  /** The forms to try, for a view or a copy whose name does not say which export it is. */
  exportFormats: ExportFormat[];
  months: { first_month: string; last_month: string };
}

/** The spend calls of a capture, or null when the flags ask for none. */
export function planGcpSpend(scope: CaptureScope, { clock }: PlanContext): CapturePlanPart | null {
  if (scope.billingTable === undefined) return null;
  const [, tableProject, dataset, name = ''] =
    TABLE_PATTERN.exec(scope.billingTable.trim().replace(/^`(.*)`$/, '$1')) ?? [];
  if (tableProject === undefined) {
    throw new UsageError(
      '--billing-table must be PROJECT.DATASET.TABLE, such as my-project.billing.gcp_billing_export_resource_v1_0123AB_4567CD_89EF01.',
    );
  }
  if (name.startsWith('gcp_billing_export_focus_')) {
    throw new UsageError(
      '--billing-table takes the standard or the detailed export. Give a FOCUS export as a file, with --billing.',
    );
  }
  const { first, last } = resolveMonthRange(scope, clock.now());
  const exportNameMatch = /^gcp_billing_export_(resource_)?v1_/.exec(name);
  const query: BillingQuery = {
    table: `${tableProject}.${dataset}.${name}`,
    project: scope.quotaProject ?? tableProject,
    exportFormats: exportNameMatch ? [exportNameMatch[1] ? 'detailed' : 'standard'] : ['detailed', 'standard'],
    months: { first_month: first.replace('-', ''), last_month: last.replace('-', '') },
  };

  return {
    scope: [`The billing export ${query.table}: invoice months ${first} to ${last}, for every project in it`],
    asked: { billing_table: query.table, billing_months: [first, last] },
    contents: { [query.table]: 0 },
    period: getMonthsWindow(first, last),
    calls: [
      { id: 'billing.dry_run', times: query.exportFormats.length > 1 ? 'once or twice' : 'once' },
      { id: 'billing.query', times: `once; up to ${MAX_JOBS} times if it fails or its response is lost` },
      { id: 'billing.results', times: 'until the query has finished and its rows are read' },
    ],
    notes: [
      `BigQuery bills ${query.project} for the bytes that the query scans. A free dry run shows how many before it starts.`,
    ],
    collect: (session, context) => collectSpend(query, session, context),
  };
}

async function collectSpend(query: BillingQuery, session: CaptureSession, context: ConnectContext): Promise<void> {
  const buildListing = (
    call: string,
    exportFormat: ExportFormat,
    extraBodyValues: Record<string, string> = {},
  ): ListingRequest => ({
    call,
    params: {
      path: { project: query.project },
      body: { table: query.table, ...RESOURCE_COLUMNS[exportFormat], ...query.months, ...extraBodyValues },
    },
    covers: { kinds: call === 'billing.dry_run' ? [] : ['spend'], scope: query.table },
  });

  for (const [index, exportFormat] of query.exportFormats.entries()) {
    const expected: ListingRequest['expected'] = index < query.exportFormats.length - 1 ? ['rejected'] : [];
    const dryRun = await session.capture({
      ...buildListing('billing.dry_run', exportFormat),
      expected,
      inspect: (page) =>
        estimateQueryCost(page, query) ? {} : { incomplete: GCP_COLLECT_MESSAGES.dryRunWithoutSize() },
    });
    if (dryRun.reason === 'not_applicable') continue;

    const [page] = dryRun.status === 'ok' ? session.readPages(dryRun) : [];
    const cost = estimateQueryCost(page, query);
    if (cost)
      await runQuery(
        buildListing('billing.query', exportFormat, { most_bytes: String(cost.maxBytes) }),
        cost,
        session,
        context,
      );
    return;
  }
}

/** Each job is billed on its own, so each is agreed to on its own. A job that an earlier capture started is free. */
async function runQuery(
  query: ListingRequest,
  cost: QueryCost,
  session: CaptureSession,
  context: ConnectContext,
): Promise<void> {
  const previousCapture = session.getPreviousCapture(query);
  let job = previousCapture?.status === 'ok' ? await runQueryJob(query, session, context) : null;
  for (
    let startedJobCount = 0;
    startedJobCount < MAX_JOBS && !session.stopped && job?.failureNote !== null;
    startedJobCount++
  ) {
    if (job && startedJobCount > 0)
      await context.wait(startedJobCount * JOB_RETRY_DELAY_MS, `${query.call}: ${job.failureNote}`);
    const failureNote = job?.failureNote ?? (previousCapture && getJobFailureNote(previousCapture));
    const skipReason = session.stopped
      ? null
      : await checkQueryConsent(cost, { startedJobCount, failureNote }, context);
    if (skipReason && !job) session.skip(query, skipReason);
    if (skipReason || session.stopped) return;
    if (job?.results)
      session.skip(job.results, { reason: 'not_applicable', note: GCP_COLLECT_MESSAGES.jobSuperseded() });
    // If the process dies now, the next capture must know that a job may be running.
    session.skip(query, { reason: 'interrupted', note: COLLECT_MESSAGES.interrupted() });
    job = await runQueryJob({ ...query, skipResume: true }, session, context);
  }
}
