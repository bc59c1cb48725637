import { addDays, countWindowDays, describeWindow, formatUtcDay, MAX_MONTH_DAYS } from '../../../model/calendar.ts';
import type { JsonObject } from '../../../model/json.ts';
import { WILDCARD } from '../../../model/manifest.ts';
import { type Message, withMessages } from '../../../model/message.ts';
import {
  type OpenaiModelUsage,
  type OpenaiUsage,
  USAGE_ENDPOINTS,
  type UsageEndpoint,
} from '../../../model/openai-usage.ts';
import { asText, compareText, sortUniqueStrings } from '../../../model/values.ts';
import { getCaptureNote } from '../../../run/captures.ts';
import { UNATTRIBUTED } from '../../../spend/ledger.ts';
import { type Money, sumMoney, toRoundedNumber } from '../../../spend/money.ts';
import type { OpenaiCapture } from './captures.ts';
import { COSTS_CALL, describeZeroSpend, getLineItemModel, parseOpenaiCost, stripModelDate } from './costs.ts';
import { OPENAI_SPEND_MESSAGES } from './messages.ts';

const KEY_COSTS_CALL = 'costs.by_key';
const SUMMARY_DAYS = 30;

/** What each endpoint counts besides tokens and model requests. */
const ENDPOINT_UNITS: Partial<Record<UsageEndpoint, keyof OpenaiModelUsage>> = {
  completions: 'input_cached_tokens',
  images: 'images',
  audio_speeches: 'characters',
  audio_transcriptions: 'seconds',
  vector_stores: 'usage_bytes',
  code_interpreter_sessions: 'num_sessions',
  file_search_calls: 'num_requests',
  web_search_calls: 'num_requests',
};

type Result = { day: string; result: JsonObject };
type Cost = Result & { amount: Money };

/** The profile of the newest capture, with earlier captures of other projects over the same window. */
export function buildOpenaiUsageProfile(allCaptures: readonly OpenaiCapture[], now: Date): OpenaiUsage | undefined {
  const [newest] = allCaptures;
  if (!newest) return undefined;
  const { window } = newest;
  const captures = allCaptures.filter((capture) => describeWindow(capture.window) === describeWindow(window));
  const since = countWindowDays(window) > MAX_MONTH_DAYS ? addDays(window.until, -SUMMARY_DAYS) : window.since;
  const listResults = (call: string): Result[] => captures.flatMap((capture) => capture.listResults(call));
  const filterRecent = <Item extends Result>(items: Item[]): Item[] => items.filter(({ day }) => day >= since);

  const problems = getCallProblems(captures);
  const costResults = listResults(COSTS_CALL);
  const allCosts = toUsdCosts(costResults);
  const invalidCount = costResults.length - allCosts.length;
  const costsKnown = !problems.has(COSTS_CALL);
  const costs = costsKnown ? filterRecent(allCosts) : [];
  const byDay = [...Map.groupBy(allCosts, ({ day }) => day)];
  const activeDays = sortUniqueStrings(byDay.flatMap(([day, groupRows]) => (sumCosts(groupRows).isZero() ? [] : day)));
  const usage = USAGE_ENDPOINTS.filter((endpoint) => !problems.has(`usage.${endpoint}`))
    .flatMap((endpoint) => summarizeUsage(endpoint, filterRecent(listResults(`usage.${endpoint}`))))
    .sort(compareByTokenCount);
  const keyCosts = captures.every(({ calls }) => calls.get(KEY_COSTS_CALL)?.status === 'ok');

  const warnings = [
    ...problems.values(),
    ...(invalidCount > 0
      ? [OPENAI_SPEND_MESSAGES.resultsWithoutUsd({ call: COSTS_CALL, resultCount: invalidCount })]
      : []),
  ];
  const notes = [
    ...(costsKnown && activeDays.length === 0 ? captures.map(describeZeroSpend) : []),
    ...getCaptureNotes(newest),
    ...(captures.length < allCaptures.length ? [OPENAI_SPEND_MESSAGES.otherWindows()] : []),
  ];
  return {
    metadata: {
      report_date: formatUtcDay(now),
      source: 'openai_usage_api',
      captured_at: newest.source.captured_at,
      window,
      window_days: countWindowDays(window),
      summary_since: since,
      active_days: activeDays.length,
      partial_window: activeDays[0] !== window.since,
      projects: listProjects(captures, costResults),
      unknown_endpoints: [...problems.keys()].map((call) => call.replace('usage.', '')),
      ...withMessages({ capture_warnings: warnings, notes }),
    },
    summary: {
      monthly_cost_usd: costsKnown ? toRoundedNumber(sumCosts(costs), 'USD') : null,
      currency: 'USD',
      models_seen: new Set(usage.flatMap(({ model }) => (model === null ? [] : stripModelDate(model)))).size,
      total_requests: usage.reduce((requests, row) => requests + row.num_model_requests, 0),
    },
    costs_by_line_item: rankCostGroups(costs, ({ line_item }) => asText(line_item) ?? UNATTRIBUTED).map(
      ([line_item, monthly_cost_usd]) => ({ line_item, monthly_cost_usd }),
    ),
    costs_by_model: rankCostGroups(costs, ({ line_item }) => getLineItemModel(asText(line_item) ?? '')).flatMap(
      ([model, monthly_cost_usd]) => (model === null ? [] : { model, monthly_cost_usd }),
    ),
    ...(keyCosts && {
      costs_by_api_key: rankCostGroups(filterRecent(toUsdCosts(listResults(KEY_COSTS_CALL))), (result) =>
        asText(result.api_key_id),
      ).map(([api_key_id, monthly_cost_usd]) => ({ api_key_id, monthly_cost_usd })),
    }),
    usage_by_model: usage,
  };
}

/** A warning for each call that is incomplete, by call id. */
function getCallProblems(captures: readonly OpenaiCapture[]): Map<string, Message> {
  const problems = new Map<string, Message>();
  for (const call of [COSTS_CALL, ...USAGE_ENDPOINTS.map((endpoint) => `usage.${endpoint}`)]) {
    for (const capture of captures.map(({ calls }) => calls.get(call))) {
      if (capture?.status === 'ok') continue;
      problems.set(
        call,
        capture
          ? OPENAI_SPEND_MESSAGES.callIncomplete({ call, status: capture.status, cause: getCaptureNote(capture) })
          : OPENAI_SPEND_MESSAGES.callNotCaptured({ call }),
      );
    }
  }
  return problems;
}

function getCaptureNotes({ calls }: OpenaiCapture): Message[] {
  const [projects, keys] = [calls.get('projects.list'), calls.get(KEY_COSTS_CALL)];
  return [
    ...(projects && projects.status !== 'ok'
      ? [OPENAI_SPEND_MESSAGES.projectNamesUnavailable({ cause: getCaptureNote(projects) })]
      : []),
    ...(keys && keys.status !== 'ok'
      ? [OPENAI_SPEND_MESSAGES.keyCostsUnavailable({ cause: getCaptureNote(keys) })]
      : []),
  ];
}

function toUsdCosts(results: Result[]): Cost[] {
  return results.flatMap((item) => {
    const cost = parseOpenaiCost(item.result);
    return cost?.currency === 'USD' ? { ...item, amount: cost.amount } : [];
  });
}

function sumCosts(costs: Cost[]): Money {
  return sumMoney(costs, ({ amount }) => amount);
}

function rankCostGroups<Key extends string | null>(
  costs: Cost[],
  getKey: (result: JsonObject) => Key,
): [Key, number][] {
  return [...Map.groupBy(costs, ({ result }) => getKey(result))]
    .map(([key, groupRows]) => ({ key, amount: sumCosts(groupRows) }))
    .sort((a, b) => b.amount.comparedTo(a.amount) || compareText(a.key ?? '', b.key ?? ''))
    .map(({ key, amount }) => [key, toRoundedNumber(amount, 'USD')]);
}

function listProjects(captures: readonly OpenaiCapture[], costs: Result[]): OpenaiUsage['metadata']['projects'] {
  const names = new Map(captures.flatMap((capture) => [...capture.names]));
  const requested = captures.flatMap(({ source, names }) =>
    source.scope.includes(WILDCARD) ? [...names.keys()] : source.scope,
  );
  const billed = costs.flatMap(({ result }) => asText(result.project_id) ?? []);
  return sortUniqueStrings([...requested, ...billed]).map((id) => ({ id, label: names.get(id) ?? id }));
}

function summarizeUsage(endpoint: UsageEndpoint, results: Result[]): OpenaiModelUsage[] {
  const unit = ENDPOINT_UNITS[endpoint];
  return [...Map.groupBy(results, ({ result }) => asText(result.model))].map(([model, groupRows]) => {
    // Stored bytes are a level: adding up the days would count the same files thirty times.
    const lastDay = sortUniqueStrings(groupRows.map(({ day }) => day)).at(-1);
    const rows = endpoint === 'vector_stores' ? groupRows.filter(({ day }) => day === lastDay) : groupRows;
    const sumMetric = (metric: string): number =>
      rows.reduce((runningTotal, { result }) => runningTotal + parseCount(result[metric]), 0);
    return {
      model,
      endpoint_type: endpoint,
      input_tokens: sumMetric('input_tokens'),
      output_tokens: sumMetric('output_tokens'),
      num_model_requests: sumMetric('num_model_requests'),
      ...(unit && { [unit]: sumMetric(unit) }),
    };
  });
}

function parseCount(value: unknown): number {
  const count = Number(value);
  return count > 0 && count <= Number.MAX_SAFE_INTEGER ? count : 0;
}

function compareByTokenCount(a: OpenaiModelUsage, b: OpenaiModelUsage): number {
  return (
    b.input_tokens + b.output_tokens - a.input_tokens - a.output_tokens ||
    b.num_model_requests - a.num_model_requests ||
    compareText(`${a.endpoint_type} ${a.model}`, `${b.endpoint_type} ${b.model}`)
  );
}
