import type { Finding } from '../../../model/drift-report.ts';
import { SOURCE_TITLES } from '../../../model/provider.ts';
import { DRIFT_VERDICTS, isDrift, SEVERITIES } from '../../../model/verdict.ts';
import { formatCount, formatNumber, truncateText } from '../../../text/format.ts';
import { formatResourceType } from '../../diagrams.ts';
import {
  formatCaptureAge,
  formatDayTitle,
  formatMoney,
  formatTimeTitle,
  getScopeTitle,
  humanizeIdentifier,
  VERDICT_ORDER,
  VERDICT_TITLES,
} from '../../formatting.ts';
import {
  formatReportScope,
  formatSourceScope,
  formatTerraformCoverage,
  getReportHeadline,
  hasComparedResources,
  summarizeUnmanagedCost,
} from '../../overview.ts';
import type { ProviderPresenter, RenderContext } from '../../presenter.ts';
import { summarizeFinding } from '../../remediation.ts';
import type { Report } from '../../report.ts';
import { buildSpendSeries, formatBasis, formatSpendPeriod } from '../../spend-series.ts';
import {
  type HtmlSection,
  renderAside,
  renderCard,
  renderCardBody,
  renderSeverityBadge,
  renderStackedBar,
  renderStatusBadge,
  renderVerdictBadge,
} from '../components.ts';
import { type HtmlContent, html, type Markup } from '../markup.ts';

const MAX_TOP_FINDINGS = 6;
const MAX_SOURCES = 6;

export function renderOverviewSection(report: Report, { presenters }: RenderContext): HtmlSection {
  const { title, remark } = getReportHeadline(report);
  const scope = formatReportScope(report, presenters);
  const isCompared = hasComparedResources(report);
  const metricCards = isCompared
    ? [renderCoverageCard(report), renderDriftCard(report), renderCostCard(report), renderCompletenessCard(report)]
    : [report.drift && renderCoverageCard(report), ...renderSummaryCards(report), renderCompletenessCard(report)];
  const sidebarCards = [renderSourcesCard(report, presenters), isCompared && renderSpendCard(report)].filter(Boolean);
  const content = html`<header>
      <p class="eyebrow">${report.anonymized ? 'Anonymized report' : 'Report'} · ${formatDayTitle(report.rendered_at)}</p>
      <h1>${title}</h1>
      <p>${scope && `${scope}. `}${remark}</p>
    </header>
    ${report.cautions.slice(0, 5).map((caution) => html`<p class="notice">${caution}</p>`)}
    <h2 class="unseen">Overview</h2>
    <div class="figures">${metricCards}</div>
    ${renderVerdictsCard(report)}
    <div class="split">${renderTopFindingsCard(report)}${sidebarCards.length > 0 && html`<div class="column">${sidebarCards}</div>`}</div>`;
  return { id: 'overview', title: 'Overview', content };
}

function renderMetricCard(title: HtmlContent, value: HtmlContent, ...details: HtmlContent[]): Markup {
  return html`<div class="card figure"><h3>${title}</h3><strong>${value}</strong>${details}</div>`;
}

/** Set in another type than a figure, so that it cannot be taken for one. */
function renderEmptyMetricCard(title: string, value: string, reason: string): Markup {
  return html`<div class="card figure"><h3>${title}</h3><strong class="faint">${value}</strong><p>${reason}</p></div>`;
}

function renderCoverageCard(report: Report): Markup {
  const text = formatTerraformCoverage(report);
  const { low, high } = report.drift?.summary.terraform_coverage ?? {};
  if (text === null || typeof low !== 'number' || typeof high !== 'number') {
    const reason = report.drift?.assessed
      ? 'No live resource counts toward it.'
      : 'It takes both Terraform and a capture.';
    return renderEmptyMetricCard('Terraform coverage', 'Not assessed', reason);
  }
  const shares: [string, number][] = [
    ['in_sync', low],
    ['uncertain', high - low],
    ['none', 1 - high],
  ];
  const caption = `of live resources are managed${text.includes(' to ') ? '; the range is what could not be verified' : ''}`;
  return renderMetricCard(
    'Terraform coverage',
    text.replace('% to ', '–'),
    renderStackedBar(shares, 'thin'),
    html`<p>${caption}</p>`,
  );
}

function renderDriftCard(report: Report): Markup {
  const drifted = report.drift?.resources.filter(isDrift) ?? [];
  const counts = SEVERITIES.map((level): [string, number] => [
    level,
    drifted.filter(({ severity }) => severity === level).length,
  ]).filter(([, count]) => count > 0);
  const severitySummary = counts
    .map(([level, count]) => `${formatNumber(count)} ${level === 'none' ? 'other' : level}`)
    .join(', ');
  return renderMetricCard(
    html`<a href="#drift" data-show="${DRIFT_VERDICTS.join(' ')}">Drift</a>`,
    html`${formatNumber(drifted.length)} <span>${drifted.length === 1 ? 'finding' : 'findings'}</span>`,
    counts.length > 0 && renderStackedBar(counts, 'thin'),
    html`<p>${severitySummary ? `by severity: ${severitySummary}` : 'among the resources compared'}</p>`,
  );
}

function renderCostCard(report: Report): Markup {
  const title = 'Cost of unmanaged resources';
  const { sums, partial, priced, unpriced } = summarizeUnmanagedCost(report);
  const [first, ...others] = sums;
  if (!first && unpriced === 0)
    return renderEmptyMetricCard(title, 'None found', 'No resource is known to be unmanaged.');
  if (!first)
    return renderEmptyMetricCard(
      title,
      'Unknown',
      `No cost is known for ${formatCount(unpriced, 'unmanaged resource')}.`,
    );
  const otherAmounts = others.map(
    ({ amount, currency, basis }) => html`, and <b>${formatMoney(amount, currency)}</b> ${formatBasis(basis)}`,
  );
  return renderMetricCard(
    title,
    html`${formatMoney(first.amount, first.currency)} <span>${partial ? 'in part of a month' : 'a month'}</span>`,
    html`<p>${formatBasis(first.basis)}${otherAmounts}.
      ${unpriced > 0 && ` Unknown for ${formatNumber(unpriced)} of ${formatNumber(priced + unpriced)}.`}</p>`,
  );
}

function renderCompletenessCard({ calls, gaps, sources }: Report): Markup {
  const title = 'Completeness';
  if (sources.every(({ provider }) => provider === 'state')) {
    return renderEmptyMetricCard(title, 'No capture', 'This report rests on files alone.');
  }
  const completeCallCount = calls.filter((call) => call.isComplete).length;
  const remediableGapCount = gaps.filter((gap) => gap.closable).length;
  const parts: [string, number][] = [
    ['ok', completeCallCount],
    ['partial', calls.length - completeCallCount],
  ];
  const limitCount = gaps.length - remediableGapCount;
  // A failed call is no gap to close where no verdict rests on it, and the capture is partial all the same.
  const statusLabel =
    completeCallCount === calls.length && sources.every(({ status }) => status === 'complete') ? 'Complete' : 'Partial';
  const displayValue =
    remediableGapCount > 0
      ? html`${formatNumber(remediableGapCount)} <span>${remediableGapCount === 1 ? 'gap' : 'gaps'} to close</span>`
      : statusLabel;
  return renderMetricCard(
    gaps.length > 0 ? html`<a href="#gaps">${title}</a>` : title,
    sources.some(({ status }) => status === 'interrupted') ? 'Interrupted' : displayValue,
    renderStackedBar(parts, 'thin'),
    html`<p>${formatNumber(completeCallCount)} of ${formatCount(calls.length, 'call')} complete${limitCount > 0 && `; ${formatCount(limitCount, 'stated limit')}`}</p>`,
  );
}

/** What a run has to show when it compared nothing. */
function renderSummaryCards(report: Report): HtmlContent[] {
  const { inventory, signals, ai } = report;
  const spend = buildSpendSeries(report.spend).map(({ focus }) =>
    renderMetricCard(
      `${SOURCE_TITLES[focus.provider]} spend`,
      formatMoney(focus.net, focus.currency),
      html`<p>${formatSpendPeriod(focus)}, ${humanizeIdentifier(focus.basis)}</p>`,
    ),
  );
  const technologies = new Set(signals?.technologies?.map(({ name }) => name)).size;
  return [
    inventory &&
      renderMetricCard('Inventory', formatNumber(inventory.resources.length), html`<p>resources, declared or live</p>`),
    ...spend.slice(0, MAX_SOURCES),
    !inventory &&
      signals &&
      renderMetricCard('Technologies', formatNumber(technologies), html`<p>named in the workspace</p>`),
    ai &&
      renderMetricCard(
        'AI models',
        formatNumber(ai.models.length),
        html`<p>in ${formatCount(ai.workloads.length, 'workload')}</p>`,
      ),
  ];
}

function renderVerdictsCard({ drift }: Report): HtmlContent {
  if (!drift || drift.resources.length === 0) return null;
  const presentVerdicts = VERDICT_ORDER.filter((verdict) => drift.summary[verdict] > 0);
  const legend = presentVerdicts.map(
    (verdict) =>
      html`<li class="${verdict}"><a href="#drift" data-show="${verdict}"><b>${formatNumber(drift.summary[verdict])}</b> ${VERDICT_TITLES[verdict].toLowerCase()}</a></li>`,
  );
  return html`<div class="card">${renderCardBody([
    renderStackedBar(presentVerdicts.map((verdict) => [verdict, drift.summary[verdict]])),
    html`<ul class="legend">${legend}</ul>`,
  ])}</div>`;
}

/** The report lists findings worst first. One kind of finding repeated must not crowd out the others of its severity. */
function selectTopFindings(findings: Finding[]): { finding: Finding; index: number }[] {
  const countByKind = new Map<string, number>();
  return findings
    .flatMap((finding, index) => {
      if (finding.severity === 'none' || index >= 1000) return [];
      const kind = `${finding.verdict} ${finding.type}`;
      countByKind.set(kind, (countByKind.get(kind) ?? 0) + 1);
      return { finding, index, level: SEVERITIES.indexOf(finding.severity), repeat: countByKind.get(kind) ?? 0 };
    })
    .sort((a, b) => a.level - b.level || a.repeat - b.repeat || a.index - b.index)
    .slice(0, MAX_TOP_FINDINGS);
}

function renderTopFindingsCard({ drift }: Report): HtmlContent {
  const items = selectTopFindings(drift?.resources ?? []).map(({ finding, index }) => {
    const { monthly_cost: price } = finding;
    return html`<li><a class="item" href="#finding-${index}">
      ${renderSeverityBadge(finding.severity)}
      <div><b>${truncateText(finding.name, 120)}</b> <span>${formatResourceType(finding.type)} in ${getScopeTitle(finding)}</span><p>${summarizeFinding(finding)}</p></div>
      ${price && html`<span class="amount">${formatMoney(price.amount, price.currency)}<small> a month</small></span>`}
      <span class="end">${renderVerdictBadge(finding.verdict)}</span>
    </a></li>`;
  });
  const allFindingsLink = html`<a class="screen-only" href="#drift" data-show="">All findings</a>`;
  return items.length > 0 && renderCard('Worst findings', allFindingsLink, html`<ul class="items">${items}</ul>`);
}

function renderSourcesCard(
  { sources: allSources, rendered_at: now }: Report,
  presenters: readonly ProviderPresenter[],
): HtmlContent {
  const items = allSources.slice(0, MAX_SOURCES).map((source) => {
    const { provider, captured_at: time, status } = source;
    return html`<li class="item">
      <div><b>${SOURCE_TITLES[provider]}</b> <span>${formatSourceScope(source, presenters)}</span><small>${formatTimeTitle(time)}${time && `, ${formatCaptureAge(time, now)}`}</small></div>
      ${renderStatusBadge(status)}
    </li>`;
  });
  const overflowNote =
    allSources.length > MAX_SOURCES && renderAside(html`<a href="#record">All ${allSources.length} captures</a>`);
  return items.length > 0 && renderCard('Sources', null, html`<ul class="items">${items}</ul>${overflowNote}`);
}

function renderSpendCard(report: Report): HtmlContent {
  const items = buildSpendSeries(report.spend)
    .slice(0, MAX_SOURCES)
    .map(({ focus }) => {
      const period = `${formatSpendPeriod(focus)}, ${humanizeIdentifier(focus.basis)}`;
      return html`<li class="item">
        <div><b>${SOURCE_TITLES[focus.provider]}</b> <span>${period}</span></div>
        <b class="amount">${formatMoney(focus.net, focus.currency)}</b>
      </li>`;
    });
  return items.length > 0 && renderCard('Spend', null, html`<ul class="items">${items}</ul>`);
}
