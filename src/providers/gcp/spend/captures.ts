import { isMonth } from '../../../model/calendar.ts';
import type { Gap } from '../../../model/drift-report.ts';
import type { Capture, Source } from '../../../model/manifest.ts';
import { type Message, withMessages } from '../../../model/message.ts';
import { asArray, asObject, asText } from '../../../model/values.ts';
import { type CaptureSet, getCaptureEvidence, getCaptureGap } from '../../../run/captures.ts';
import { CostAccumulator } from '../../../spend/accumulator.ts';
import type { CapturedSpend } from '../../../spend/captured.ts';
import type { CostCenters } from '../../../spend/cost-centers.ts';
import { type BillingStatement, type Charge, SOURCE_RANKS } from '../../../spend/ledger.ts';
import { parseAmount, sumMoney } from '../../../spend/money.ts';
import { toUnknownSpend } from '../../../spend/unknown-spend.ts';
import { getChargeKind } from './columns.ts';
import { GCP_SPEND_MESSAGES } from './messages.ts';
import { createLabelReader } from './nested.ts';

const QUERY_CALL = 'billing.query';
const RESULTS_CALL = 'billing.results';
const NAMED_CREDITS = ['committed_usage_discount', 'sustained_usage_discount', 'free_tier'] as const;

/** What `--billing-table` captured. Where two captures have one account and month, the newer counts. */
export function readGcpSpend(captures: CaptureSet, centers: CostCenters): CapturedSpend {
  const sources = captures.getSources('gcp').filter(({ topics }) => topics.includes('spend'));
  const queryResults = sources.map((source) => readQuery(captures, source, centers));
  const gaps = queryResults.at(-1)?.gaps ?? [];
  return {
    statements: queryResults.flatMap(({ statement }) => statement ?? []),
    gaps,
    unknown: gaps.map((gap) => toUnknownSpend(gap, 'gcp')),
  };
}

function readQuery(
  captures: CaptureSet,
  source: Source,
  centers: CostCenters,
): { statement?: BillingStatement; gaps: Gap[] } {
  const calls = captures.getCaptures(source).filter(({ topic }) => topic === 'spend');
  const responses = [QUERY_CALL, RESULTS_CALL].flatMap((id) =>
    calls.filter(({ call, status }) => call === id && status === 'ok'),
  );
  const failed = calls.flatMap((capture) => getCaptureGap(capture, 'spend') ?? []);
  if (failed.length > 0) return { gaps: failed.slice(0, 1) };
  const last = responses.at(-1);
  const file = last && getCaptureEvidence(last)?.file;
  if (!last || !file)
    return {
      gaps: calls.length === 0 ? [] : [createTruncationGap(GCP_SPEND_MESSAGES.queryNotRun({ call: QUERY_CALL }))],
    };

  const accumulator = new CostAccumulator(file, {
    provider: 'gcp',
    layout: 'bigquery_query',
    basis: 'reported',
    rank: SOURCE_RANKS.export,
  });
  const { statement } = accumulator;
  statement.capturedAt = source.captured_at;
  const expectedRowCount = addRows(accumulator, captures, responses, centers);
  // The rows come in no order, so a part of them is short in every month and counts for none.
  if (expectedRowCount !== statement.rowsRead + statement.rowsRejected)
    return { gaps: [createTruncationGap(GCP_SPEND_MESSAGES.queryRowsMissing({ call: QUERY_CALL }))] };
  if (expectedRowCount === 0) accumulator.addNote(GCP_SPEND_MESSAGES.tableEmpty());
  return { statement, gaps: [] };
}

/** Returns how many rows BigQuery said that the result has. */
function addRows(
  accumulator: CostAccumulator,
  captures: CaptureSet,
  responses: Capture[],
  centers: CostCenters,
): number | null {
  const getCostCenter = createLabelReader(centers);
  let columns = new Map<unknown, number>();
  let expectedRowCount: number | null = null;
  for (const capture of responses) {
    for (const content of captures.readPages(capture)) {
      const page = asObject(content);
      const fields = asArray(asObject(page.schema).fields);
      if (fields.length > 0) columns = new Map(fields.map((field, index) => [asObject(field).name, index]));
      if (page.totalRows !== undefined) expectedRowCount = Number(page.totalRows);
      for (const row of asArray(page.rows)) {
        const cells = asArray(asObject(row).f);
        const getCellText = (name: string): string => asText(asObject(cells[columns.get(name) ?? -1]).v) ?? '';
        const charge = parseCharge(getCellText);
        accumulator.statement[charge ? 'rowsRead' : 'rowsRejected'] += 1;
        if (charge)
          accumulator.add({
            ...charge,
            labelCenter: getCostCenter(getCellText('own_labels'), getCellText('project_labels')),
          });
      }
    }
  }
  return expectedRowCount;
}

function parseCharge(getCellText: (column: string) => string): Charge | null {
  const month = getCellText('invoice_month').replace(/^\d{4}/, '$&-');
  const [amount, credited] = [parseAmount(getCellText('gross')), parseAmount(getCellText('credited') || 0)];
  if (!isMonth(month) || !amount || !credited) return null;
  const namedCredits = NAMED_CREDITS.flatMap((kind) => {
    const credit = parseAmount(getCellText(kind));
    return credit ? { kind, amount: credit } : [];
  });
  const [name, globalName] = [getCellText('resource_name'), getCellText('resource_global_name')];
  return {
    account: getCellText('account_id'),
    month,
    monthBasis: 'invoice',
    days: Number(getCellText('usage_days')) || 0,
    currency: getCellText('currency_code'),
    scope: getCellText('project_id'),
    scopeName: getCellText('project_name'),
    service: getCellText('service_description'),
    sku: getCellText('sku_description'),
    region: getCellText('region_name'),
    kind: getChargeKind(getCellText('charge_type')),
    resource: name || globalName ? { name, globalName } : undefined,
    amount,
    list: parseAmount(getCellText('at_list')),
    credits: [
      ...namedCredits,
      { kind: 'other', amount: credited.minus(sumMoney(namedCredits, (credit) => credit.amount)) },
    ],
  };
}

function createTruncationGap(detail: Message): Gap {
  return {
    provider: 'gcp',
    scope: null,
    kind: 'spend',
    reason: 'cut_short',
    ...withMessages({ detail, advice: GCP_SPEND_MESSAGES.rerunQuery() }),
    closable: true,
  };
}
