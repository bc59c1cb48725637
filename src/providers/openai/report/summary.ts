import type { Artifacts } from '../../../model/artifacts.ts';
import { countWindowDays, describeWindow } from '../../../model/calendar.ts';
import { formatMoney } from '../../../report/formatting.ts';
import { alignColumns, escapeControlCharacters } from '../../../report/terminal/style.ts';
import { formatCount, formatNumber, truncateText } from '../../../text/format.ts';

const MAX_ROWS = 8;
const MAX_NAME_LENGTH = 32;

/** The usage lines in the spend summary of `discover` and `parse`. */
export function formatOpenaiUsageSummary({ openaiUsage }: Artifacts): string[] {
  if (!openaiUsage) return [];
  const { summary, metadata } = openaiUsage;
  const spend = summary.monthly_cost_usd === null ? 'cost unknown' : formatMoney(summary.monthly_cost_usd, 'USD');
  const days = countWindowDays({ ...metadata.window, since: metadata.summary_since });
  const failedEndpointCount = metadata.unknown_endpoints.length;
  return [
    `Captured OpenAI usage via Admin API (${spend} in ${formatCount(days, 'day')} across ${formatCount(summary.models_seen, 'model')}).`,
    ...(failedEndpointCount > 0
      ? [`${formatCount(failedEndpointCount, 'usage endpoint')} failed: the affected categories are unknown, not zero.`]
      : []),
    ...metadata.notes.map(escapeControlCharacters),
  ];
}

/** The usage section of `stocktake spend`. */
export function formatOpenaiUsageLines({ openaiUsage }: Artifacts): string[] {
  if (!openaiUsage) return [];
  const { metadata, summary, usage_by_model: usage } = openaiUsage;
  const cost =
    summary.monthly_cost_usd === null ? 'unknown cost' : `${formatNumber(summary.monthly_cost_usd.toFixed(2))} USD`;
  const rows = usage
    .filter(({ model }) => model !== null)
    .slice(0, MAX_ROWS)
    .map(({ model, endpoint_type, input_tokens, output_tokens, num_model_requests }) => [
      truncateText(escapeControlCharacters(model ?? ''), MAX_NAME_LENGTH),
      endpoint_type,
      ...[input_tokens, output_tokens, num_model_requests].map((count) => formatNumber(String(count))),
    ]);
  return [
    `${describeWindow({ ...metadata.window, since: metadata.summary_since })}: ${cost}, ${formatCount(summary.total_requests, 'request')}, ${formatCount(summary.models_seen, 'model')}`,
    ...(rows.length > 0
      ? alignColumns([['Model', 'Endpoint', 'Tokens in', 'Tokens out', 'Requests'], ...rows], [2, 3, 4])
      : []),
    ...[...metadata.capture_warnings, ...metadata.notes].map(escapeControlCharacters),
  ];
}
