import { CONFIG_FILE } from '../../../model/config.ts';
import type { Difference, Finding, IgnoreRuleStatus } from '../../../model/drift-report.ts';
import type { Json } from '../../../model/json.ts';
import { DRIFT_VERDICTS, SEVERITIES } from '../../../model/verdict.ts';
import { formatNumber, truncateText } from '../../../text/format.ts';
import {
  CAUSE_TITLES,
  formatDayTitle,
  formatFileLocation,
  formatJsonEntries,
  formatJsonValue,
  getScopeTitle,
  toSentenceCase,
  VERDICT_ORDER,
  VERDICT_TITLES,
} from '../../formatting.ts';
import { buildImportBlocks } from '../../import-blocks.ts';
import { countDriftFindings } from '../../overview.ts';
import { describeUncheckedFields, getFindingRemediation, summarizeFinding } from '../../remediation.ts';
import type { Report } from '../../report.ts';
import { formatEvidence } from '../../tables.ts';
import {
  type HtmlSection,
  renderCard,
  renderCode,
  renderCostCell,
  renderDefinitionList,
  renderHeading,
  renderHtmlTable,
  renderNotes,
  renderSeverityBadge,
  renderStatusBadge,
  renderVerdictBadge,
} from '../components.ts';
import { type ListingFilter, renderListing } from '../listing.ts';
import { type HtmlContent, html, joinContent, type Markup } from '../markup.ts';

const MAX_FINDINGS = 2000;
const MAX_ENTRIES = 40;
const MAX_VALUE_LENGTH = 600;

export const VERDICT_CHOICES: ListingFilter<unknown>['choices'] = [
  { title: 'Any drift', values: DRIFT_VERDICTS },
  ...VERDICT_ORDER.map((verdict) => ({ title: VERDICT_TITLES[verdict], values: [verdict] })),
];

export function renderDriftSection({ drift }: Report): HtmlSection | null {
  if (!drift || drift.resources.length === 0) return null;
  const imports = buildImportBlocks(drift.resources);
  const findings = renderListing<Finding>({
    noun: 'findings',
    rows: drift.resources,
    maxRows: MAX_FINDINGS,
    overflowHint: html`the CSV: ${renderCode('stocktake report --format csv')}`,
    perPage: 20,
    maxPrintRows: Math.min(Math.max(drift.resources.filter(({ severity }) => severity !== 'none').length, 20), 300),
    id: (index) => `finding-${index}`,
    name: {
      title: 'Resource',
      width: 27,
      text: ({ name }) => truncateText(name, 200),
      renderSubtitle: ({ type }) => type,
    },
    columns: [
      {
        title: 'Verdict',
        width: 12.5,
        cell: ({ verdict }) => renderVerdictBadge(verdict),
        rank: ({ verdict }) => VERDICT_ORDER.indexOf(verdict),
      },
      {
        title: 'Severity',
        width: 9,
        cell: ({ severity }) => renderSeverityBadge(severity),
        rank: ({ severity }) => SEVERITIES.indexOf(severity),
      },
      {
        title: 'Where',
        width: 16,
        cell: (finding) => html`${getScopeTitle(finding)}<small>${finding.location}</small>`,
      },
      { title: 'Finding', width: 24.5, cell: summarizeFinding },
      {
        title: 'A month',
        width: 11,
        amount: true,
        cell: ({ monthly_cost }) => renderCostCell(monthly_cost),
        rank: ({ monthly_cost }) => monthly_cost && Number(monthly_cost.amount),
      },
    ],
    filters: [
      { key: 'verdict', unfilteredLabel: 'All verdicts', value: ({ verdict }) => verdict, choices: VERDICT_CHOICES },
      {
        key: 'severity',
        unfilteredLabel: 'All severities',
        value: ({ severity }) => severity,
        choices: SEVERITIES.map((severity) => ({ title: toSentenceCase(severity), values: [severity] })),
      },
      { key: 'scope', unfilteredLabel: 'All projects and apps', value: getScopeTitle },
      { key: 'type', unfilteredLabel: 'All types', value: ({ type }) => type },
    ],
    detail: (finding) => renderFindingDetail(finding, imports.get(finding)),
  });
  const introduction = 'Every resource that is declared or live, worst first. An empty cost is unknown, not zero.';
  const content = html`${renderHeading('Drift', introduction)}${findings}${renderIgnoreRulesCard(drift.ignore_rules)}`;
  return { id: 'drift', title: 'Drift', count: countDriftFindings(drift.summary), content };
}

function renderFindingDetail(finding: Finding, importBlock: string | undefined): Markup {
  const { differences, address, declared_at, state_file, evidence, compared_fields } = finding;
  const remediation = getFindingRemediation(finding);
  return html`${differences.length > 0 && renderDifferenceTable(differences)}
    ${renderNotes(
      finding.notes
        .filter((note) => note !== summarizeFinding(finding))
        .slice(0, MAX_ENTRIES)
        .map((note) => truncateText(note, MAX_VALUE_LENGTH)),
    )}
    ${remediation && html`<div class="step"><p><b>Next step.</b> ${remediation}</p>${importBlock && html`<pre>${importBlock}</pre>`}</div>`}
    ${renderDefinitionList([
      ['Address', address && renderCode(address)],
      ['Declared at', declared_at && renderCode(formatFileLocation(declared_at))],
      ['State', state_file && renderCode(state_file)],
      ['Evidence', evidence && renderCode(formatEvidence(evidence))],
      ['Compared', finding.verdict === 'in_sync' && compared_fields.join(', ')],
      ['Not checked', describeUncheckedFields(finding).join(', ')],
      ['Reason', renderCode(finding.reason)],
    ])}`;
}

const DIVERGENT_SIDE_BY_CAUSE = {
  changed_outside_terraform: 'live',
  not_applied: 'code',
  state_stale: 'state',
  undetermined: 'live',
};

function renderDifferenceTable(differences: Difference[]): Markup {
  const rows = differences.map((difference) => {
    const declaredValues = [difference.code, difference.state].filter((value) => value !== null);
    const entrySets = [...declaredValues, difference.live].map((value) => new Set(formatJsonEntries(value)));
    const isShared = (entry: string): boolean => entrySets.every((entries) => entries.has(entry));
    const cells = (['code', 'state', 'live'] as const).map((side) => {
      const value = difference[side];
      const cellContent =
        value === null
          ? html`<span class="faint">${side === 'live' ? 'unset' : 'unset or unknown'}</span>`
          : renderSideValue(value, isShared);
      return html`<td data-label="${toSentenceCase(side)}"${DIVERGENT_SIDE_BY_CAUSE[difference.cause] === side && html` class="odd"`}>${cellContent}</td>`;
    });
    return html`<tr><td>${renderCode(difference.field)}<small>${CAUSE_TITLES[difference.cause]}</small></td>${cells}</tr>`;
  });
  const headers = ['Field', 'Code', 'State', 'Live'].map((title) => html`<th scope="col">${title}</th>`);
  return html`<table class="sides stacks"><thead><tr>${headers}</tr></thead><tbody>${rows}</tbody></table>`;
}

/** A list or a map gets a line for each entry, with those marked that another side lacks. Marked ones are never cut first. */
function renderSideValue(value: Json, isShared: (entry: string) => boolean): Markup {
  const entries = formatJsonEntries(value);
  if (entries.length === 0) return renderCode(truncateText(formatJsonValue(value), MAX_VALUE_LENGTH));
  const isTruncated = entries.length > MAX_ENTRIES;
  const displayedEntries = isTruncated
    ? entries.toSorted((a, b) => Number(isShared(a)) - Number(isShared(b))).slice(0, MAX_ENTRIES)
    : entries;
  const lines = displayedEntries.map((entry) => {
    const text = truncateText(entry, MAX_VALUE_LENGTH);
    return isShared(entry) ? text : html`<mark>${text}</mark>`;
  });
  return html`<code>${joinContent(lines, '\n')}</code>${isTruncated && html`<small>and ${formatNumber(entries.length - displayedEntries.length)} more</small>`}`;
}

function renderIgnoreRulesCard(ruleStatuses: IgnoreRuleStatus[]): HtmlContent {
  const rows = renderHtmlTable(
    ['Rule', 'Reason', 'Expires', '>Findings', 'Status'],
    ruleStatuses,
    ({ line, reason, expires, matched, status }) => [
      renderCode(`${CONFIG_FILE}:${line}`),
      reason,
      expires === null ? 'Never' : formatDayTitle(expires),
      formatNumber(matched),
      renderStatusBadge(status, status === 'used' ? 'In use' : undefined),
    ],
    'drift-report.json',
  );
  return rows && renderCard('Ignore rules', 'An ignored finding is accepted, not resolved', rows);
}
