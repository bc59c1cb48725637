import { Decimal } from 'decimal.js';
import type { MockRequest, MockResponse, MockService } from './server.ts';

/** A row of the billing export. */
export interface MockBillingRow {
  /** The invoice month, YYYY-MM. */
  month: string;
  /** The day of the month on which it was used. Default: every day. */
  day?: number;
  project?: string;
  service: string;
  sku?: string;
  region?: string;
  costType?: string;
  resource?: { name?: string; global_name?: string };
  labels?: Record<string, string>;
  cost: number | string;
  list?: number | string;
  /** Negative amounts by credit type. */
  credits?: Record<string, number | string>;
}

export interface MockBillingExport {
  /** PROJECT.DATASET.TABLE. */
  table: string;
  rows: MockBillingRow[];
  /** Whether the table has the resource column. Default: whether its name says so. */
  detailed?: boolean;
  account?: string;
  currency?: string;
  token?: string;
  /** What a query scans. */
  bytes?: number;
  /** How many responses say that the job is still running. */
  polls?: number;
  pageSize?: number;
  /** Added to every response, as fields that no schema has. */
  extra?: Record<string, unknown>;
}

const COMMITMENTS = ['COMMITTED_USAGE_DISCOUNT', 'COMMITTED_USAGE_DISCOUNT_DOLLAR_BASE', 'FEE_UTILIZATION_OFFSET'];
const MIN_BILLED_BYTES = 10 * 1024 * 1024;

/** BigQuery's jobs.query and jobs.getQueryResults, answering the one query that sums a billing export. */
export function createBigqueryService(source: MockBillingExport): MockService {
  const { token = 'fake-google-token', bytes = 52_428_800, pageSize = 100_000, extra } = source;
  let jobCount = 0;
  let job: { id: string; columns: string[]; rows: (string | null)[][]; polls: number } | undefined;

  function buildResultsPage(projectId: string, offset: number): MockResponse {
    const jobReference = { projectId, jobId: job!.id, location: 'EU' };
    if (job!.polls-- > 0) return { body: { jobReference, jobComplete: false, ...extra } };
    const { columns, rows } = job!;
    const getColumnType = (index: number) =>
      index < 13 ? 'STRING' : index < columns.length - 1 ? 'NUMERIC' : 'INTEGER';
    const page = rows.slice(offset, offset + pageSize).map((row) => ({ f: row.map((v) => ({ v })) }));
    return {
      body: {
        schema: { fields: columns.map((name, index) => ({ name, type: getColumnType(index), mode: 'NULLABLE' })) },
        jobReference,
        totalRows: String(rows.length),
        ...(offset + pageSize < rows.length && { pageToken: `row-${offset + pageSize}` }),
        ...(page.length > 0 && { rows: page }),
        totalBytesProcessed: String(bytes),
        jobComplete: true,
        cacheHit: false,
        ...extra,
      },
    };
  }

  function runQuery(project: string, { body }: MockRequest): MockResponse {
    const { query: sql, useLegacySql = true, dryRun, maximumBytesBilled, queryParameters } = JSON.parse(body);
    if (useLegacySql)
      return buildBigqueryError(400, 'invalidQuery', 'Query parameters are not supported in legacy SQL.');
    if (!sql.includes(`FROM \`${source.table}\``)) return buildBigqueryError(404, 'notFound', 'Not found: Table');
    const detailed = sql.includes('resource.name');
    if (detailed && !(source.detailed ?? source.table.includes('_resource_'))) {
      return buildBigqueryError(400, 'invalidQuery', 'Unrecognized name: resource at [1:290]');
    }
    if (dryRun) return { body: { totalBytesProcessed: String(bytes), jobComplete: true, ...extra } };
    if (Number(maximumBytesBilled) < Math.max(bytes, MIN_BILLED_BYTES)) {
      return buildBigqueryError(400, 'bytesBilledLimitExceeded', 'Query exceeded limit for bytes billed.');
    }
    const [firstMonth, lastMonth] = queryParameters.map(({ parameterValue }) => parameterValue.value);
    const sums = aggregateBillingRows(source, firstMonth, lastMonth, detailed);
    const columns = [...sql.matchAll(/ AS (\w+)(?=, | FROM `)/g)].map((match) => match[1]);
    const rows = sums.map((row) => columns.map((name) => row[name] ?? null));
    job = { id: `job_${++jobCount}`, columns, rows, polls: source.polls ?? 0 };
    return buildResultsPage(project, 0);
  }

  return (request) => {
    const [, project, jobId] = /^\/bigquery\/v2\/projects\/([^/]+)\/queries(?:\/([^/]+))?$/.exec(request.path) ?? [];
    if (request.host !== 'bigquery.googleapis.com' || !project) return undefined;
    if (request.headers.authorization !== `Bearer ${token}`)
      return buildBigqueryError(401, 'authError', 'Invalid Credentials');
    if (request.method === 'POST' && !jobId) return runQuery(project, request);
    if (!job || jobId !== job.id || request.query.get('location') !== 'EU') {
      return buildBigqueryError(404, 'notFound', 'Not found: Job');
    }
    return buildResultsPage(project, Number(request.query.get('pageToken')?.replace('row-', '') ?? 0));
  };
}

export function buildBigqueryError(code: number, reason: string, message: string): MockResponse {
  return { status: code, body: { error: { code, message, errors: [{ message, domain: 'global', reason }] } } };
}

/** What the query returns for the table's rows, by column. */
function aggregateBillingRows(source: MockBillingExport, firstMonth: string, lastMonth: string, detailed: boolean) {
  const groups = new Map<string, Record<string, string | null>>();
  for (const row of source.rows) {
    const month = row.month.replace('-', '');
    if (month < firstMonth || month > lastMonth) continue;
    const dimensions = {
      account_id: source.account ?? '0123AB-4567CD-89EF01',
      invoice_month: month,
      currency_code: source.currency ?? 'USD',
      project_id: row.project ?? null,
      project_name: row.project ?? null,
      service_description: row.service,
      sku_description: row.sku ?? row.service,
      region_name: row.region ?? null,
      charge_type: row.costType ?? 'regular',
      resource_name: (detailed && row.resource?.name) || null,
      resource_global_name: (detailed && row.resource?.global_name) || null,
      own_labels: JSON.stringify(Object.entries(row.labels ?? {}).map(([key, value]) => ({ key, value }))),
      project_labels: '[]',
    };
    const key = JSON.stringify(dimensions);
    const group = groups.get(key) ?? { ...dimensions };
    groups.set(key, group);
    const addAmount = (column: string, amount: number | string) => {
      group[column] = new Decimal(group[column] ?? 0).plus(amount).toFixed();
    };
    addAmount('gross', row.cost);
    addAmount('at_list', row.list ?? row.cost);
    for (const [type, amount] of Object.entries(row.credits ?? {})) {
      addAmount('credited', amount);
      if (COMMITMENTS.includes(type)) addAmount('committed_usage_discount', amount);
      if (type === 'SUSTAINED_USAGE_DISCOUNT' || type === 'FREE_TIER') addAmount(type.toLowerCase(), amount);
    }
    const daysInMonth = new Date(Date.UTC(Number(month.slice(0, 4)), Number(month.slice(4)), 0)).getUTCDate();
    group.usage_days = String(Number(group.usage_days ?? 0) | (row.day ? 2 ** (row.day - 1) : 2 ** daysInMonth - 1));
  }
  return [...groups.values()];
}
