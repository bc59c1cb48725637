import type { OpenaiUsage } from '../../../model/openai-usage.ts';
import { formatDayTitle, formatMoney, humanizeIdentifier } from '../../../report/formatting.ts';
import {
  renderCard,
  renderCardBody,
  renderDefinitionList,
  renderHtmlTable,
  renderNotes,
} from '../../../report/html/components.ts';
import { html, type Markup } from '../../../report/html/markup.ts';
import type { ProviderSections } from '../../../report/presenter.ts';
import { buildReportTable, definePropertyColumns } from '../../../report/tables.ts';
import { formatNumber } from '../../../text/format.ts';

export const openaiReportSections: ProviderSections = {
  renderUsageCard: ({ usage }) => usage && renderUsageCard(usage),
  buildUsageSheets: ({ usage }) => ({
    'OpenAI usage':
      usage &&
      buildReportTable(usage.usage_by_model, [
        ...definePropertyColumns('text', 'model', 'endpoint_type'),
        ...definePropertyColumns('count', 'num_model_requests', 'input_tokens', 'input_cached_tokens', 'output_tokens'),
      ]),
  }),
};

function renderUsageCard({ metadata, summary, usage_by_model }: OpenaiUsage): Markup {
  const rows = renderHtmlTable(
    ['Model', 'Endpoint', '>Requests', '>Input tokens', '>Of those cached', '>Output tokens'],
    usage_by_model,
    (row) => [
      html`<b>${row.model ?? 'No model'}</b>`,
      humanizeIdentifier(row.endpoint_type),
      formatNumber(row.num_model_requests),
      formatNumber(row.input_tokens),
      row.input_cached_tokens === undefined ? null : formatNumber(row.input_cached_tokens),
      formatNumber(row.output_tokens),
    ],
    'openai-usage-profile.json',
  );
  const window = `From ${formatDayTitle(metadata.summary_since)} until the start of ${formatDayTitle(metadata.window.until)}, UTC`;
  const definitionList = renderDefinitionList([
    ['Cost', summary.monthly_cost_usd === null ? 'Unknown' : formatMoney(summary.monthly_cost_usd, summary.currency)],
    [
      'Projects',
      metadata.projects
        .slice(0, 30)
        .map(({ label }) => label)
        .join(', '),
    ],
    ['Usage unknown', metadata.unknown_endpoints.map(humanizeIdentifier).join(', ')],
    ['Notes', renderNotes([...metadata.capture_warnings, ...metadata.notes])],
  ]);
  return renderCard('OpenAI usage', window, [renderCardBody(definitionList), rows]);
}
