import type { Json } from '../../../model/json.ts';
import { compareText, isObject } from '../../../model/values.ts';
import { formatCount, formatNumber, truncateText } from '../../../text/format.ts';
import { formatJsonValue, getScopeTitle, toSentenceCase, VERDICT_ORDER } from '../../formatting.ts';
import type { Report, ReportResource } from '../../report.ts';
import {
  type HtmlSection,
  renderCard,
  renderCardBody,
  renderChips,
  renderCode,
  renderCostCell,
  renderDefinitionList,
  renderHeading,
  renderVerdictBadge,
} from '../components.ts';
import { renderListing } from '../listing.ts';
import { type HtmlContent, html } from '../markup.ts';
import { VERDICT_CHOICES } from './drift.ts';

const MAX_RESOURCES = 2000;
const MAX_SETTINGS = 30;
const MAX_TYPES = 60;

const SOURCE_LABELS: Record<string, string> = {
  terraform: 'Terraform only',
  live: 'Live only',
  'live+terraform': 'Terraform and live',
  procfile: 'App files only',
};

export function renderInventorySection({ inventory }: Report): HtmlSection | null {
  if (!inventory || inventory.resources.length === 0) return null;
  const { resources, uncompared } = inventory;
  const rows = renderListing<ReportResource>({
    noun: 'resources',
    rows: resources.toSorted((a, b) => Number(b.primary) - Number(a.primary)),
    maxRows: MAX_RESOURCES,
    overflowHint: html`the CSV: ${renderCode('stocktake report --format csv --table inventory')}`,
    perPage: 15,
    maxPrintRows: 300,
    name: {
      title: 'Resource',
      width: 31,
      text: ({ name }) => truncateText(name, 200),
      renderSubtitle: ({ type }) => type,
    },
    columns: [
      { title: 'Category', width: 12, cell: ({ category }) => toSentenceCase(category) },
      {
        title: 'Where',
        width: 19,
        cell: (resource) => html`${getScopeTitle(resource)}<small>${resource.location}</small>`,
      },
      { title: 'Seen in', width: 14.5, cell: ({ seen_in }) => SOURCE_LABELS[seen_in] },
      {
        title: 'Verdict',
        width: 12.5,
        cell: ({ verdict }) => verdict && renderVerdictBadge(verdict),
        rank: ({ verdict }) => verdict && VERDICT_ORDER.indexOf(verdict),
      },
      {
        title: 'A month',
        width: 11,
        amount: true,
        cell: ({ monthly_cost }) => renderCostCell(monthly_cost),
        rank: ({ monthly_cost }) => monthly_cost && Number(monthly_cost.amount),
      },
    ],
    filters: [
      { key: 'category', unfilteredLabel: 'All categories', value: ({ category }) => toSentenceCase(category) },
      { key: 'verdict', unfilteredLabel: 'All verdicts', value: ({ verdict }) => verdict, choices: VERDICT_CHOICES },
      { key: 'scope', unfilteredLabel: 'All projects and apps', value: getScopeTitle },
      { key: 'type', unfilteredLabel: 'All types', value: ({ type }) => type },
    ],
    detail: renderResourceDetail,
  });

  const categories = [...Map.groupBy(resources, ({ category }) => category)]
    .sort(([a, first], [b, second]) => second.length - first.length || compareText(a, b))
    .map(([category, members]) => html`${toSentenceCase(category)} <b>${formatNumber(members.length)}</b>`);
  const uncomparedChips = uncompared
    .slice(0, MAX_TYPES)
    .map(({ type, count }) => html`${type} <b>${formatNumber(count)}</b>`);
  if (uncompared.length > MAX_TYPES)
    uncomparedChips.push(html`and ${formatCount(uncompared.length - MAX_TYPES, 'more type')}`);
  const introduction = `${formatCount(resources.length, 'resource')} with their settings, live values first. What the platform made for itself is under Drift.`;
  const content = html`${renderHeading('Inventory', introduction)}${renderChips(categories)}${rows}
    ${uncomparedChips.length > 0 && renderCard('Counted, not listed', 'Asset types that stocktake does not compare', renderCardBody(renderChips(uncomparedChips)))}`;
  return { id: 'inventory', title: 'Inventory', count: resources.length, content };
}

function renderResourceDetail({ address, config }: ReportResource): HtmlContent {
  const settings = flattenSettings(config, '');
  const omittedCount = settings.length - MAX_SETTINGS;
  if (address === null && settings.length === 0) return null;
  return renderDefinitionList([
    ['Address', address && renderCode(address)],
    ...settings.slice(0, MAX_SETTINGS).map(([path, value]): [string, HtmlContent] => [path, truncateText(value, 300)]),
    ['', omittedCount > 0 && `and ${formatCount(omittedCount, 'more setting')}, in the CSV`],
  ]);
}

/** Nested blocks as dotted paths, the way drift names fields. */
function flattenSettings(value: Json, path: string): [path: string, value: string][] {
  if (value === null || value === '' || (Array.isArray(value) && value.length === 0)) return [];
  if (Array.isArray(value) && value.length === 1) return flattenSettings(value[0] ?? null, path);
  if (!isObject(value)) return [[path, formatJsonValue(value)]];
  return Object.entries(value).flatMap(([key, item]) => flattenSettings(item, path === '' ? key : `${path}.${key}`));
}
