import type { Json } from '../../../model/json.ts';
import { asArray, asObject, asText, sortUniqueStrings } from '../../../model/values.ts';
import type { CostAccumulator } from '../../../spend/accumulator.ts';
import type { ParsedDate } from '../../../spend/files/dates.ts';
import type { BillingLayout, BillingRow, ProviderFileFormats } from '../../../spend/files/layout.ts';
import { NotBillingDataError } from '../../../spend/files/problems.ts';
import type { Charge } from '../../../spend/ledger.ts';
import { getDailyPartitionFields, getLineItemService, OPENAI_COSTS, parseOpenaiCost } from './costs.ts';
import { OPENAI_SPEND_MESSAGES } from './messages.ts';

const USAGE_ONLY_MESSAGE =
  'is a response of an OpenAI usage endpoint, which has no money. Save the response of the costs endpoint';

const TIMES = { start: ['starttime'], startIso: ['starttimeiso'] } as const;

const COLUMNS = {
  ...TIMES,
  amount: ['amountvalue'],
  currency: ['amountcurrency'],
  item: ['lineitem'],
  projectId: ['projectid'],
  projectName: ['projectname'],
  organization: ['organizationid'],
  user: ['userid'],
  key: ['apikeyid'],
  source: ['apisource'],
  unit: ['quantityunit'],
} as const;

/** The columns that are empty unless the export is grouped by them. */
const GROUPS = ['item', 'projectId', 'user', 'key', 'source'] as const;

/** The dashboard's cost export. Its columns change from year to year, and an idle day is a row of times alone. */
const costExport: BillingLayout<keyof typeof COLUMNS> = {
  kind: { ...OPENAI_COSTS, layout: 'openai_cost_export' },
  columns: COLUMNS,
  totalFields: ['amount'],
  matchesHeader: (hasField) => hasField('amount') && (hasField('start') || hasField('startIso')),
  createReader({ accumulator }) {
    const idleDays: string[] = [];
    const grouping = new Set<string>();
    return {
      readRow(row) {
        const start = readStartTime(row);
        const [amount, code, sku] = [row.readAmount('amount'), row.readText('currency'), row.readText('item')];
        if (!amount && (code !== '' || sku !== '')) row.throwEmptyField('amount');
        if (!amount) {
          idleDays.push(start.day);
          return;
        }
        for (const field of GROUPS) if (row.readText(field) !== '') grouping.add(field);
        accumulator.add({
          ...getDailyPartitionFields(start.day),
          ...readDimensions(row),
          amount,
          detail: [
            start.time,
            row.readText('user'),
            row.readText('key'),
            row.readText('source'),
            row.readText('unit'),
          ].join(),
        });
      },
      finishTable: () => finishExport(accumulator, idleDays, grouping),
    };
  },
};

/** A response of the costs endpoint, saved to a file. */
const savedCosts: BillingLayout<keyof typeof TIMES | 'results'> = {
  kind: { ...OPENAI_COSTS, layout: 'openai_cost_export' },
  columns: { ...TIMES, results: ['results'] },
  totalFields: [],
  matchesHeader: (hasField, keys) => hasField('start') && hasField('results') && keys.has('object'),
  createReader({ accumulator }) {
    const days: string[] = [];
    const grouping = new Set<string>();
    return {
      readRow(row) {
        const { day } = readStartTime(row);
        const charges = asArray(row.getCell('results') as Json).map((item, index) => {
          const result = asObject(item);
          if (String(result.object).startsWith('organization.usage'))
            throw new NotBillingDataError(accumulator.statement.source, USAGE_ONLY_MESSAGE);
          for (const key of ['line_item', 'project_id', 'user_id', 'api_key_id']) if (result[key]) grouping.add(key);
          const sku = asText(result.line_item) ?? '';
          return {
            ...getDailyPartitionFields(day),
            ...(parseOpenaiCost(result) ??
              row.throwInvalidField('results', OPENAI_SPEND_MESSAGES.cellResultWithoutAmount(), [index])),
            account: asText(result.organization_id) ?? '',
            scope: asText(result.project_id) ?? '',
            service: getLineItemService(sku),
            sku,
            detail: [result.user_id, result.api_key_id].join(),
          };
        });
        for (const charge of charges) accumulator.add(charge);
        days.push(day);
      },
      finishTable: () => finishExport(accumulator, days, grouping),
    };
  },
};

/** The dashboard's export of 2024, in which `cost` is in cents and `cost_in_major` in dollars. */
const earlyCostExport: BillingLayout<
  'start' | 'amount' | 'currency' | 'item' | 'projectId' | 'projectName' | 'organization'
> = {
  kind: { ...OPENAI_COSTS, layout: 'openai_cost_export' },
  columns: {
    ...COLUMNS,
    start: ['date', 'timestamp'],
    amount: ['costinmajor'],
    currency: ['currency'],
    item: ['name'],
  },
  totalFields: ['amount'],
  matchesHeader: (hasField) => hasField('amount') && hasField('start') && hasField('item'),
  createReader: ({ accumulator }) => ({
    readRow(row) {
      const { day } = row.readDate('start') ?? row.throwEmptyField('start');
      accumulator.add({
        ...getDailyPartitionFields(day),
        ...readDimensions(row),
        amount: row.readRequiredAmount('amount'),
      });
    },
  }),
};

export const OPENAI_FILE_FORMATS: ProviderFileFormats = {
  // First, because a cost export has `line_item` and `start_time` columns, as other providers' files do.
  detectionOrder: 1,
  layouts: [costExport, earlyCostExport, savedCosts],
  getRejectionReason: (keys) =>
    keys.has('starttime') && keys.has('nummodelrequests')
      ? 'is an OpenAI usage export, which has tokens and no money. Export from the Cost tab of the usage page'
      : null,
};

function readDimensions<Field extends string>(
  row: BillingRow<Field | 'currency' | 'item' | 'projectId' | 'projectName' | 'organization'>,
): Pick<Charge, 'account' | 'currency' | 'scope' | 'scopeName' | 'service' | 'sku'> {
  const sku = row.readText('item');
  return {
    account: row.readText('organization'),
    currency: row.readCurrency('currency') ?? 'USD',
    scope: row.readText('projectId'),
    scopeName: row.readText('projectName'),
    service: getLineItemService(sku),
    sku,
  };
}

function readStartTime<Field extends string>(row: BillingRow<Field | keyof typeof TIMES>): ParsedDate {
  // A spreadsheet can round the Unix time to 1.79E+09 or give it separators, and leaves the ISO time as text.
  const exact = /^\d{10}(?:\.0+)?$/.test(row.readText('start'));
  return (exact ? null : row.readDate('startIso')) ?? row.readDate('start') ?? row.throwEmptyField('start');
}

/**
 * Exports that are grouped in different ways each hold all of a day's spend, so they are never shards of each other.
 * An idle day's row names no organisation, so it is covered for each that the file has.
 */
function finishExport(accumulator: CostAccumulator, days: string[], grouping: Set<string>): undefined {
  accumulator.statement.family = sortUniqueStrings(grouping).join();
  const accounts = new Map(accumulator.statement.partitions.map(({ account, currency }) => [account ?? '', currency]));
  for (const [account, currency] of accounts.size > 0 ? accounts : [['', 'USD']]) {
    for (const day of days) accumulator.recordCoverage({ ...getDailyPartitionFields(day), account, currency });
  }
}
