import { CONFIG_FILE } from '../model/config.ts';
import type { Finding } from '../model/drift-report.ts';
import { TOOL } from '../model/package.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import { formatCount, formatNumber, formatTruncatedList } from '../text/format.ts';
import {
  CAUSE_TITLES,
  formatCaptureAge,
  formatFileLocation,
  formatJsonValue,
  formatMoney,
  formatSignedMoney,
  formatTimeTitle,
  getScopeTitle,
  humanizeIdentifier,
  VERDICT_ORDER,
  VERDICT_TITLES,
} from './formatting.ts';
import {
  escapeMarkdownText,
  renderMarkdownCode,
  renderMarkdownDetails,
  renderMarkdownSection,
  renderMarkdownTable,
} from './markdown-syntax.ts';
import {
  formatReportScope,
  formatSourceScope,
  formatTerraformCoverage,
  getReportHeadline,
  hasComparedResources,
  summarizeUnmanagedCost,
} from './overview.ts';
import type { ProviderPresenter } from './presenter.ts';
import { describeUncheckedTotal, isNotableFinding, summarizeFinding } from './remediation.ts';
import type { Report } from './report.ts';
import { buildSpendSeries, filterRowsByTotal, formatSpendPeriod, getCompleteMonthChange } from './spend-series.ts';

/** The bytes that each table may take. GitHub refuses a comment of over 65,536 characters, and these add up to less. */
const MAX_TABLE_BYTES = {
  findings: 22_000,
  differences: 12_000,
  gaps: 9_000,
  spend: 2_000,
  services: 1_500,
  models: 2_000,
  code: 1_500,
  rules: 2_000,
  sources: 4_000,
};
const MAX_SERVICES = 5;

export function renderMarkdown(report: Report, presenters: readonly ProviderPresenter[]): string {
  const { title, remark } = getReportHeadline(report);
  const scope = formatReportScope(report, presenters);
  const blocks = [
    `## ${TOOL.name}: ${title}`,
    [scope && `${escapeMarkdownText(scope)}.`, remark && escapeMarkdownText(remark)].filter(Boolean).join(' '),
    ...report.cautions.slice(0, 2).map((caution) => `> **Caution:** ${escapeMarkdownText(caution)}`),
    ...renderDriftBlocks(report),
    ...renderSpendBlocks(report),
    ...(report.drift ? [] : [renderServiceBlock(report), renderCodeBlock(report)]),
    ...renderClosingBlocks(report, presenters),
    `_${TOOL.name} ${TOOL.version}, ${formatTimeTitle(report.rendered_at)}${report.anonymized ? ', anonymized' : ''}_`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function renderDriftBlocks(report: Report): string[] {
  if (!report.drift || !hasComparedResources(report)) {
    const inventorySummary =
      report.inventory && `The inventory has ${formatCount(report.inventory.resources.length, 'resource')}.`;
    // An open default rule needs no Terraform to be a finding.
    return [
      inventorySummary ?? '',
      renderFindingBlock(report.drift?.resources.filter(({ severity }) => severity !== 'none') ?? []),
    ];
  }
  const { summary, resources } = report.drift;
  const verdicts = VERDICT_ORDER.filter((verdict, index) => index < 5 || summary[verdict] > 0);
  const counts = renderMarkdownTable(
    [...verdicts.map((verdict) => `>${VERDICT_TITLES[verdict]}`), '>Terraform coverage'],
    [[...verdicts.map((verdict) => formatNumber(summary[verdict])), formatTerraformCoverage(report) ?? 'unknown']],
    (row) => row,
  );
  const findings = resources.filter(isNotableFinding);
  const differences = findings.flatMap((finding) => finding.differences.map((each) => ({ finding, ...each })));
  return [
    counts,
    describeUncheckedTotal(resources) ?? '',
    describeUnmanagedCost(report),
    renderFindingBlock(findings),
    renderMarkdownDetails(
      `Code, state and live: ${formatCount(differences.length, 'field')}`,
      renderMarkdownTable(
        ['Resource', 'Field', 'Code', 'State', 'Live', 'Cause'],
        differences,
        ({ finding, field, cause, ...sides }) => [
          `${renderMarkdownCode(finding.address ?? finding.name)}${finding.declared_at ? ` ${renderMarkdownCode(formatFileLocation(finding.declared_at))}` : ''}`,
          renderMarkdownCode(field),
          ...[sides.code, sides.state, sides.live].map((value) =>
            value === null ? '-' : renderMarkdownCode(formatJsonValue(value)),
          ),
          CAUSE_TITLES[cause],
        ],
        { maxBytes: MAX_TABLE_BYTES.differences, overflowSource: '`stocktake report --format csv`' },
      ),
    ),
  ];
}

function renderFindingBlock(findings: Finding[]): string {
  const headers = ['Severity', 'Verdict', 'Resource', 'Where', 'What', '>A month'];
  const limits = { maxBytes: MAX_TABLE_BYTES.findings, overflowSource: '`stocktake report --format csv`' };
  return renderMarkdownSection('Findings', renderMarkdownTable(headers, findings, renderFindingRow, limits));
}

function renderFindingRow(finding: Finding): string[] {
  const { severity, verdict, name, type, monthly_cost: cost } = finding;
  return [
    severity === 'high' ? '**high**' : severity,
    VERDICT_TITLES[verdict],
    `${renderMarkdownCode(name)} ${renderMarkdownCode(type)}`,
    renderMarkdownCode(getScopeTitle(finding)),
    escapeMarkdownText(summarizeFinding(finding)),
    cost ? escapeMarkdownText(formatMoney(cost.amount, cost.currency)) : '',
  ];
}

function describeUnmanagedCost(report: Report): string {
  const { sums, partial, unpriced } = summarizeUnmanagedCost(report);
  if (sums.length === 0) return unpriced > 0 ? 'What the unmanaged resources cost is unknown.' : '';
  const amounts = sums
    .slice(0, 6)
    .map(
      (sum) =>
        `**${escapeMarkdownText(formatMoney(sum.amount, sum.currency))}** (${escapeMarkdownText(humanizeIdentifier(sum.basis))})`,
    );
  const unpricedNote = unpriced > 0 ? ` ${formatCount(unpriced, 'more has', 'more have')} no known cost.` : '';
  return `Unmanaged resources cost ${amounts.join(' and ')} ${partial ? 'in part of a month' : 'a month'}.${unpricedNote}`;
}

function renderSpendBlocks(report: Report): string[] {
  const totals = buildSpendSeries(report.spend).flatMap((series) => {
    // Without a complete month, the last few days alone would hide most of a 30-day window.
    const first = series.months.indexOf(series.focus) - (series.focus.complete ? 0 : 1);
    return series.months
      .slice(Math.max(first, 0))
      .map((total) => ({ ...total, change: getCompleteMonthChange(series, total) }));
  });
  const { paid_not_in_code: unused = [], in_code_not_paid: unpaid = [], notes = [] } = report.ai?.model_usage ?? {};
  const models = [
    ...unused.map(({ model, monthly_cost: cost, currency }) => ({
      model,
      what: `Paid for, and not found in the code${cost === null ? '' : `: ${formatMoney(cost, currency)}`}`,
    })),
    ...unpaid.map((each) => ({
      model: each.model,
      what: `In the code at ${formatFileLocation(each)}, with no spend seen`,
    })),
  ];
  const modelTable = renderMarkdownTable(
    ['Model', 'What'],
    models,
    ({ model, what }) => [renderMarkdownCode(model), escapeMarkdownText(what)],
    {
      maxBytes: MAX_TABLE_BYTES.models,
    },
  );
  return [
    renderMarkdownSection(
      'Spend',
      renderMarkdownTable(
        ['Provider', 'Month', 'Basis', '>Net', '>Change'],
        totals,
        (total) => [
          SOURCE_TITLES[total.provider],
          formatSpendPeriod(total),
          humanizeIdentifier(total.basis),
          escapeMarkdownText(formatMoney(total.net, total.currency)),
          total.change === null ? '' : escapeMarkdownText(formatSignedMoney(total.change, total.currency)),
        ],
        { maxBytes: MAX_TABLE_BYTES.spend, overflowSource: '`stocktake report --format csv --table spend`' },
      ),
    ),
    renderMarkdownSection(
      'AI models',
      modelTable && [modelTable, ...notes.slice(0, 2).map(escapeMarkdownText)].join('\n\n'),
    ),
  ];
}

function renderServiceBlock(report: Report): string {
  const rows = buildSpendSeries(report.spend).flatMap(({ focus }) =>
    filterRowsByTotal(report.spend?.by_service ?? [], focus)
      .toSorted((a, b) => Number(b.net) - Number(a.net))
      .slice(0, MAX_SERVICES)
      .map(({ service, net }) => ({ focus, service, net })),
  );
  return renderMarkdownSection(
    'Largest services',
    renderMarkdownTable(
      ['Provider', 'Month', 'Service', '>Net'],
      rows,
      ({ focus, service, net }) => [
        SOURCE_TITLES[focus.provider],
        formatSpendPeriod(focus),
        escapeMarkdownText(service),
        escapeMarkdownText(formatMoney(net, focus.currency)),
      ],
      { maxBytes: MAX_TABLE_BYTES.services, overflowSource: '`stocktake report --format csv --table spend`' },
    ),
  );
}

function renderCodeBlock({ signals, ai }: Report): string {
  const namesByCategory: [string, string[]][] = [
    ['Technologies', signals?.technologies?.map(({ name }) => name) ?? []],
    ['Units', signals?.units.map(({ id }) => id) ?? []],
    ['AI models', ai?.models.map(({ model_id }) => model_id) ?? []],
    ['Agents', ai?.agentic_profile?.agents.map(({ agent_id }) => agent_id) ?? []],
  ];
  return renderMarkdownSection(
    'Code',
    renderMarkdownTable(
      ['What', 'Found'],
      namesByCategory.filter(([, names]) => names.length > 0),
      ([title, names]) => [title, escapeMarkdownText(formatTruncatedList([...new Set(names)], 12))],
      { maxBytes: MAX_TABLE_BYTES.code },
    ),
  );
}

function renderClosingBlocks(
  { gaps, sources, drift, rendered_at }: Report,
  presenters: readonly ProviderPresenter[],
): string[] {
  const inactiveRules = drift?.ignore_rules.filter(({ status }) => status === 'expired' || status === 'unused') ?? [];
  return [
    renderMarkdownSection(
      'Gaps',
      renderMarkdownTable(
        ['Where', 'What is not known', 'How to close it'],
        gaps,
        (gap) => [
          renderMarkdownCode(getScopeTitle(gap)),
          escapeMarkdownText(gap.detail),
          escapeMarkdownText(gap.advice),
        ],
        { maxBytes: MAX_TABLE_BYTES.gaps, overflowSource: '`stocktake report --format csv --table gaps`' },
      ),
    ),
    renderMarkdownSection(
      'Ignore rules to review',
      renderMarkdownTable(
        ['Rule', 'Status'],
        inactiveRules,
        ({ line, status, expires }) => [
          `\`${CONFIG_FILE}:${line}\``,
          status === 'expired' ? `expired on ${expires}` : status,
        ],
        { maxBytes: MAX_TABLE_BYTES.rules },
      ),
    ),
    renderMarkdownSection(
      'Sources',
      renderMarkdownTable(
        ['Source', 'Scope', 'Captured', 'Status'],
        sources,
        (source) => [
          SOURCE_TITLES[source.provider],
          escapeMarkdownText(formatSourceScope(source, presenters)),
          `${formatTimeTitle(source.captured_at)}${source.captured_at ? ` (${formatCaptureAge(source.captured_at, rendered_at)})` : ''}`,
          source.status,
        ],
        { maxBytes: MAX_TABLE_BYTES.sources },
      ),
    ),
  ];
}
