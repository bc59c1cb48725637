import { PROVIDERS, SOURCE_TITLES } from '../../../model/provider.ts';
import { type SpendFigures, type SpendProfile, type SpendTotal, UNALLOCATED } from '../../../model/spend-profile.ts';
import { formatCount, formatNumber } from '../../../text/format.ts';
import {
  formatMoney,
  formatMonthTitle,
  formatSignedMoney,
  getScopeTitle,
  humanizeIdentifier,
} from '../../formatting.ts';
import type { ProviderPresenter, RenderContext } from '../../presenter.ts';
import { getScopeNoun } from '../../presenter.ts';
import type { Report } from '../../report.ts';
import {
  buildSpendSeries,
  filterRowsByTotal,
  formatSpendPeriod,
  getCompleteMonthChange,
  listReconciliationNotes,
  type SpendSeries,
} from '../../spend-series.ts';
import {
  type HtmlSection,
  renderAside,
  renderCard,
  renderCode,
  renderHeading,
  renderHtmlTable,
  renderStatusBadge,
} from '../components.ts';
import { type HtmlContent, html, type Markup } from '../markup.ts';

const MAX_MONTHS = 12;
const MAX_RANKED_ROWS = 6;
const MAX_BAR_HEIGHT_PX = 120;
const PROFILE_FILE = 'spend-profile.json';

export function renderSpendSection(report: Report, { presenters, sections }: RenderContext): HtmlSection | null {
  const { spend, usage } = report;
  if (!usage && !spend?.totals.length && !spend?.usage_units.length) return null;
  const introduction =
    'What each provider billed, reported or lists. Currencies and bases are never added together, and no month is extrapolated.';
  const content = html`${renderHeading('Spend', introduction)}
    ${spend && buildSpendSeries(spend).map((series) => renderSeriesCard(series, spend, presenters))}
    ${spend && [renderLargestChangesCard(spend), renderUnmatchedServicesCard(spend)]}
    ${sections.map((section) => section.renderUsageCard(report))}
    ${spend && [presenters.map((presenter) => renderUsageUnitsCard(spend, presenter)), renderReconciliationCard(spend)]}`;
  return { id: 'spend', title: 'Spend', content };
}

function renderSeriesCard(series: SpendSeries, spend: SpendProfile, presenters: readonly ProviderPresenter[]): Markup {
  const { months, focus } = series;
  const { provider, currency, basis } = focus;
  const noun = getScopeNoun(presenters, provider);
  const hasAdjustments = Number(focus.credits) !== 0 || Number(focus.tax) !== 0;
  const parts = (['gross', 'credits', 'tax'] as const).map((part) => `${formatMoney(focus[part], currency)} ${part}`);
  const changeAmount = getCompleteMonthChange(series, focus);
  const change = changeAmount !== null && `${formatSignedMoney(changeAmount, currency)} on the month before`;
  const total = html`<div class="figure">
    <h3>${SOURCE_TITLES[provider]}, ${humanizeIdentifier(basis)}</h3>
    <strong>${formatMoney(focus.net, currency)} <span>${formatSpendPeriod(focus)}</span></strong>
    <p>${[hasAdjustments && parts.join(', '), change, basis !== 'list_price' && `by ${focus.month_basis} month`].filter(Boolean).join(' · ')}</p>
  </div>`;
  const costCenterRows = filterRowsByTotal(spend.by_cost_center, focus);
  const rankings = [
    renderRanking('By service', filterRowsByTotal(spend.by_service, focus), ({ service }) => service),
    renderRanking(`By ${noun}`, filterRowsByTotal(spend.by_scope, focus), ({ scope }) => scope ?? `No ${noun}`),
    costCenterRows.some(({ cost_center }) => cost_center !== UNALLOCATED) &&
      renderRanking('By cost centre', costCenterRows, ({ cost_center }) => cost_center),
  ];
  return html`<div class="card series s${PROVIDERS.indexOf(provider)}">${total}
    <div class="body charts">${months.length > 1 && renderMonthChart(months)}${rankings}</div>
  </div>`;
}

function renderMonthChart(allRows: SpendTotal[]): Markup {
  const months = allRows.slice(-MAX_MONTHS);
  const maxAmount = Math.max(...months.map(({ net }) => Number(net)), 0) || 1;
  const bars = months.map((total) => {
    const height = Math.round((Math.max(Number(total.net), 0) / maxAmount) * MAX_BAR_HEIGHT_PX);
    return html`<li${!total.complete && html` class="open"`}><b>${formatMoney(total.net, total.currency)}</b><i style="height:${height}px"></i>
      <small>${formatMonthTitle(total.month)}${!total.complete && html`<br>${total.open ? 'open' : 'incomplete'}`}</small></li>`;
  });
  return html`<div${months.length > 4 && html` class="full-width"`}><h4>By month</h4><ul class="months">${bars}</ul></div>`;
}

function renderRanking<Row extends SpendFigures>(
  title: string,
  rows: Row[],
  getLabel: (row: Row) => string,
): HtmlContent {
  if (rows.length === 0) return null;
  const sorted = rows.toSorted((a, b) => Math.abs(Number(b.net)) - Math.abs(Number(a.net)));
  const maxAmount = Math.abs(Number(sorted[0]?.net)) || 1;
  const items = sorted.slice(0, MAX_RANKED_ROWS).map((row) => {
    const share = ((Math.max(Number(row.net), 0) / maxAmount) * 100).toFixed(1);
    return html`<li><span>${getLabel(row)}</span><b>${formatMoney(row.net, row.currency)}</b>
      <span class="track" aria-hidden="true"><i style="width:${share}%"></i></span></li>`;
  });
  const omittedCount = rows.length - MAX_RANKED_ROWS;
  return html`<div><h4>${title}</h4><ul class="ranking">${items}</ul>${omittedCount > 0 && html`<small>and ${formatNumber(omittedCount)} more, in the spend CSV</small>`}</div>`;
}

function renderLargestChangesCard({ movers: allRows }: SpendProfile): HtmlContent {
  // Compared with an incomplete month, every line would show a false change.
  const completeRows = allRows.filter(({ complete }) => complete).slice(0, 8);
  const rows = renderHtmlTable(
    ['Service', 'Where', 'Month', '>Before', '>Net', '>Change'],
    completeRows,
    (row) => [
      html`<b>${row.service}</b>`,
      getScopeTitle(row),
      formatMonthTitle(row.month),
      formatMoney(row.previous, row.currency),
      formatMoney(row.net, row.currency),
      html`<b>${formatSignedMoney(row.change, row.currency)}</b>`,
    ],
    PROFILE_FILE,
  );
  return rows && renderCard('Largest changes', 'Between complete months', rows);
}

function renderUnmatchedServicesCard({ drift_cost }: SpendProfile): HtmlContent {
  const rows = renderHtmlTable(
    ['Service', 'Where', 'Month', '>Amount'],
    drift_cost?.services_without_inventory ?? [],
    (row) => [
      html`<b>${row.service}</b>`,
      getScopeTitle(row),
      formatMonthTitle(row.month),
      formatMoney(row.amount, row.currency),
    ],
    PROFILE_FILE,
  );
  return (
    rows && renderCard('Billed, with nothing in the inventory', 'Services that cost money in a captured project', rows)
  );
}

function renderUsageUnitsCard(
  { usage_units }: SpendProfile,
  { provider, usageUnitsTitle }: ProviderPresenter,
): HtmlContent {
  const rows = renderHtmlTable(
    ['Where', 'Month', 'Units'],
    usage_units.filter((row) => row.provider === provider),
    (row) => [
      html`<b>${row.scope ?? row.account}</b>`,
      formatMonthTitle(row.month),
      Object.entries(row.units)
        .map(([unit, amount]) => `${humanizeIdentifier(unit)} ${formatNumber(amount)}`)
        .join(', '),
    ],
    PROFILE_FILE,
  );
  return (
    rows &&
    renderCard(usageUnitsTitle ?? `${SOURCE_TITLES[provider]} usage`, 'Units are not money, and are in no total', rows)
  );
}

function renderReconciliationCard({ reconciliation: sources }: SpendProfile): HtmlContent {
  const rows = renderHtmlTable(
    ['Source', '>Rows', '>It states', '>Its rows add up to', 'Status'],
    sources,
    (source) => {
      const remarks = listReconciliationNotes(source);
      const hasDifference = source.difference !== null && Number(source.difference) !== 0;
      return [
        html`${renderCode(source.source)}<small>${SOURCE_TITLES[source.provider]}, ${humanizeIdentifier(source.basis)}</small>${remarks.slice(0, 3).map((remark) => html`<small>${remark}</small>`)}`,
        html`${formatNumber(source.rows_read)}${source.rows_rejected > 0 && html`<small>${formatNumber(source.rows_rejected)} rejected</small>`}`,
        source.stated_total === null
          ? html`<span class="faint">no total</span>`
          : formatMoney(source.stated_total, source.currency),
        html`${formatMoney(source.our_total, source.currency)}${hasDifference && html`<small>${formatSignedMoney(source.difference ?? '', source.currency)}</small>`}`,
        source.counted ? renderStatusBadge('ok', 'Counted') : renderStatusBadge('skipped', 'Set aside'),
      ];
    },
    PROFILE_FILE,
  );
  const rejectedRowCount = sources.reduce((sum, { rows_rejected }) => sum + rows_rejected, 0);
  const caution =
    rejectedRowCount > 0 &&
    renderAside(`${formatCount(rejectedRowCount, 'row')} could not be read, and the totals lack them.`);
  return (
    rows && renderCard('Where the figures come from', 'One source counts for each account and period', [rows, caution])
  );
}
