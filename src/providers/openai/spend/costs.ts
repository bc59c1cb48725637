import { describeWindow } from '../../../model/calendar.ts';
import type { JsonObject } from '../../../model/json.ts';
import { WILDCARD } from '../../../model/manifest.ts';
import type { Message } from '../../../model/message.ts';
import { asObject, asText } from '../../../model/values.ts';
import { getCaptureEvidence } from '../../../run/captures.ts';
import { CostAccumulator } from '../../../spend/accumulator.ts';
import { toDayMask } from '../../../spend/days.ts';
import {
  type BillingSourceKind,
  type BillingStatement,
  type PartitionFields,
  SOURCE_RANKS,
} from '../../../spend/ledger.ts';
import { type Money, parseAmount } from '../../../spend/money.ts';
import type { OpenaiCapture } from './captures.ts';
import { OPENAI_SPEND_MESSAGES } from './messages.ts';

export const COSTS_CALL = 'costs';

/** Overlaps are resolved by day: a capture of the last 30 days and an export of last month cover both months. */
export const OPENAI_COSTS: Omit<BillingSourceKind, 'layout'> = {
  provider: 'openai',
  basis: 'reported',
  rank: SOURCE_RANKS.export,
  keyed: true,
  daily: true,
};

/** What every OpenAI charge of a day has. */
export function getDailyPartitionFields(day: string): PartitionFields {
  return { day, month: day.slice(0, 7), monthBasis: 'usage', days: toDayMask(Number(day.slice(8))) };
}

/** The amount of a costs result, which the live API has sent as a number, as text, and not at all. */
export function parseOpenaiCost(result: JsonObject): { amount: Money; currency: string } | null {
  const { value, currency } = asObject(result.amount);
  const amount = parseAmount(value);
  return amount && { amount, currency: asText(currency)?.toUpperCase() ?? 'USD' };
}

/**
 * The model that a line item such as `gpt-image-1 image, output` names, without its date: costs and usage write one
 * model with and without it. Line items are free text, so null is an ordinary answer.
 */
export function getLineItemModel(lineItem: string): string | null {
  const item = lineItem.slice(lineItem.lastIndexOf('|') + 1).trim();
  const model =
    /^([\w.:-]+)(?: (?:text|image|audio))?,/.exec(item)?.[1] ?? /^(?:whisper|tts|text-embedding)\S*$/.exec(item)?.[0];
  return model === undefined ? null : stripModelDate(model);
}

export function stripModelDate(model: string): string {
  return model.replace(/-\d{4}-\d\d-\d\d$/, '');
}

/** The ledger's service: the model where the line item names one, else the line item. */
export function getLineItemService(lineItem: string): string {
  return getLineItemModel(lineItem) ?? lineItem;
}

export function buildCostsStatement(openai: OpenaiCapture): BillingStatement | null {
  const capture = openai.calls.get(COSTS_CALL);
  const file = capture && getCaptureEvidence(capture)?.file;
  if (!capture || !file) return null;
  const accumulator = new CostAccumulator(file, { ...OPENAI_COSTS, layout: 'openai_costs_api' });
  const { statement } = accumulator;
  statement.capturedAt = openai.source.captured_at;

  const results = openai.listResults(COSTS_CALL);
  for (const { day, result } of results) {
    const cost = parseOpenaiCost(result);
    statement[cost ? 'rowsRead' : 'rowsRejected'] += 1;
    if (!cost) continue;
    const scope = asText(result.project_id) ?? '';
    const sku = asText(result.line_item) ?? '';
    const scopeName = openai.names.get(scope);
    accumulator.add({
      ...getDailyPartitionFields(day),
      ...cost,
      scope,
      scopeName,
      service: getLineItemService(sku),
      sku,
    });
  }
  const currency = statement.partitions[0]?.currency ?? 'USD';
  for (const day of openai.listDays(COSTS_CALL))
    accumulator.recordCoverage({ ...getDailyPartitionFields(day), currency });

  if (statement.rowsRejected > 0)
    accumulator.addNote(OPENAI_SPEND_MESSAGES.resultsWithoutAmount({ resultCount: statement.rowsRejected }));
  if (!openai.source.scope.includes(WILDCARD)) statement.limitedTo = openai.source.scope;
  if (results.length === 0 && capture.status === 'ok') accumulator.addNote(describeZeroSpend(openai));
  return statement;
}

/** A valid key of the wrong organisation also returns no spend, so the note names the window and the projects. */
export function describeZeroSpend({ source, names, window }: OpenaiCapture): Message {
  const ids = source.scope.includes(WILDCARD) ? [...names.keys()] : source.scope;
  const parameters = { window: describeWindow(window), projects: ids.map((id) => names.get(id) ?? id) };
  return ids.length > 0
    ? OPENAI_SPEND_MESSAGES.noSpendInProjects(parameters)
    : OPENAI_SPEND_MESSAGES.noSpendInAnyProject(parameters);
}
