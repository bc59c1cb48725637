import type { AiProfile, ModelUsageComparison } from '../../../model/ai-profile.ts';
import { CONFIG_FILE } from '../../../model/config.ts';
import type { ContextSignals, WorkloadUnit } from '../../../model/context-signals.ts';
import { STACK_FIELDS } from '../../../model/memory.ts';
import { SOURCE_TITLES } from '../../../model/provider.ts';
import { SCORING_KEYS } from '../../../model/signal-values.ts';
import { compareText } from '../../../model/values.ts';
import { formatCount, formatNumber, formatTruncatedList } from '../../../text/format.ts';
import {
  formatDayTitle,
  formatFileLocation,
  formatMoney,
  formatPercent,
  humanizeIdentifier,
  toSentenceCase,
} from '../../formatting.ts';
import type { Report } from '../../report.ts';
import {
  type HtmlSection,
  renderAside,
  renderCard,
  renderCardBody,
  renderChips,
  renderCode,
  renderDefinitionList,
  renderHeading,
  renderHtmlTable,
  renderNotes,
  renderStatusBadge,
} from '../components.ts';
import { type HtmlContent, html, joinContent, type Markup } from '../markup.ts';

const PROFILE_FILE = 'ai-workload-profile.json';
const MAX_SIGNALS = 40;

export function renderCodeSection({ signals, ai, anonymized }: Report): HtmlSection | null {
  if (!signals && !ai) return null;
  const title = ai ? 'Code and AI' : 'Code';
  const introduction = html`Detected in the workspace, with the source location of each signal. Correct a signal or a unit under ${renderCode('signals')} in ${renderCode(CONFIG_FILE)}.`;
  const content = html`${renderHeading(title, introduction)}
    <div class="pair">${signals && renderTechStackCard(signals)}${ai && renderIntegrationCard(ai)}</div>
    ${ai?.model_usage && renderModelUsageCards(ai.model_usage)}
    ${ai && [renderModelsCard(ai), renderWorkloadsCard(ai), renderAgentCards(ai, anonymized)]}
    ${signals && [renderUnitsCard(signals), renderSignalsCard(signals)]}`;
  return { id: 'code', title, content };
}

function renderSourceLocations(sites: { file: string; line?: number }[]): HtmlContent {
  const distinct = [...new Set(sites.map(formatFileLocation))];
  const overflowNote = distinct.length > 2 && html`<small>and ${formatNumber(distinct.length - 2)} more</small>`;
  return [joinContent(distinct.slice(0, 2).map(renderCode), html`<br>`), overflowNote];
}

function renderTechStackCard({ project, tech_stack, technologies = [], scan }: ContextSignals): Markup {
  const technologyByTitle = new Map(
    technologies.toReversed().map((each) => [each.version ? `${each.name} ${each.version}` : each.name, each]),
  );
  const stackTitles = STACK_FIELDS.map((field) => tech_stack?.[field]);
  const renderTechnology = (title: string): Markup => {
    const sourceLocation = technologyByTitle.get(title);
    return html`${title}${sourceLocation && html` <code class="faint">${formatFileLocation(sourceLocation)}</code>`}`;
  };
  const otherTechnologies = [...technologyByTitle]
    .filter(([title]) => !stackTitles.includes(title))
    .sort(([a], [b]) => compareText(a, b));
  const fields = renderDefinitionList([
    ['Project', [project?.name, project?.type].filter(Boolean).join(', ')],
    ['Language', project?.primary_language],
    ...STACK_FIELDS.map((field, index): [string, HtmlContent] => [
      field === 'orm' ? 'ORM' : toSentenceCase(field),
      stackTitles[index] && renderTechnology(stackTitles[index]),
    ]),
    [
      'Also found',
      renderChips(
        otherTechnologies.map(
          ([title, sourceLocation]) => html`<span title="${formatFileLocation(sourceLocation)}">${title}</span>`,
        ),
      ),
    ],
  ]);
  const skipped = Object.entries(scan?.skipped ?? {}).flatMap(([reason, count]) =>
    count > 0 ? `${formatNumber(count)} ${humanizeIdentifier(reason)}` : [],
  );
  return renderCard('Tech stack', scan && `${formatCount(scan.source_files, 'source file')} read`, [
    renderCardBody(fields),
    skipped.length > 0 && renderAside(`Files not read: ${skipped.join(', ')}.`),
  ]);
}

function renderIntegrationCard({
  summary,
  integration: integrationDetails,
  current_costs: costs,
  agentic_profile: agentic,
}: AiProfile): Markup {
  const spend = costs?.breakdown.map(
    ({ provider, monthly_spend, currency, period }) =>
      html`<b>${formatMoney(monthly_spend, currency)}</b> ${SOURCE_TITLES[provider]}${period && ` (${period.replace('/', ' to ')})`}`,
  );
  const capabilities = Object.entries(integrationDetails.capabilities_summary).flatMap(([name, used]) =>
    used ? humanizeIdentifier(name) : [],
  );
  const definitionList = renderDefinitionList([
    ['Spend', spend?.length ? joinContent(spend, html`<br>`) : 'Unknown'],
    ['Found in', summary.inferred_from_iac ? 'Terraform alone' : summary.languages_found.join(', ')],
    [
      'SDK',
      integrationDetails.primary_sdk && `${integrationDetails.primary_sdk} ${integrationDetails.sdk_version ?? ''}`,
    ],
    ['Frameworks', integrationDetails.frameworks.join(', ')],
    ['Pattern', humanizeIdentifier(integrationDetails.pattern)],
    ['Gateway', integrationDetails.gateway_type && humanizeIdentifier(integrationDetails.gateway_type)],
    [
      'Agents',
      agentic &&
        `${formatNumber(agentic.agent_count)} on ${humanizeIdentifier(agentic.framework)}, ${agentic.orchestration_pattern}`,
    ],
    ['Human in the loop', agentic?.has_human_in_loop && 'Yes'],
    ['Memory', agentic?.has_memory && humanizeIdentifier(agentic.memory_backend ?? 'unknown')],
    ['Capabilities', renderChips(capabilities)],
  ]);
  return renderCard(
    'AI use',
    `${formatPercent(summary.overall_confidence)} confidence`,
    renderCardBody(definitionList),
  );
}

function renderModelUsageCards({
  compared,
  paid_not_in_code,
  in_code_not_paid,
  notes: remarks,
}: ModelUsageComparison): HtmlContent {
  if (compared.length === 0)
    return (
      remarks.length > 0 && renderCard('Models against spend', 'Not compared', renderCardBody(renderNotes(remarks)))
    );
  const emptyMessage = renderCardBody(html`<p class="faint">None found.</p>`);
  const paidTable = renderHtmlTable(
    ['Model', '>Requests', '>Cost'],
    paid_not_in_code,
    ({ provider, model, requests, monthly_cost: cost, currency }) => [
      html`<b>${model}</b><small>${SOURCE_TITLES[provider]}</small>`,
      requests === null ? null : formatNumber(requests),
      cost === null ? html`<span class="faint">unknown</span>` : formatMoney(cost, currency),
    ],
    PROFILE_FILE,
  );
  const unpaidTable = renderHtmlTable(
    ['Model', 'Where'],
    in_code_not_paid,
    (row) => [
      html`<b>${row.model}</b><small>${SOURCE_TITLES[row.provider]}</small>`,
      renderCode(formatFileLocation(row)),
    ],
    PROFILE_FILE,
  );
  const comparisonLabel = `Against ${compared.map((provider) => SOURCE_TITLES[provider]).join(' and ')}`;
  return html`<div class="pair">
      ${renderCard('Paid for, and not in the code', comparisonLabel, paidTable || emptyMessage)}
      ${renderCard('In the code, with no spend seen', comparisonLabel, unpaidTable || emptyMessage)}
    </div>${renderNotes(remarks)}`;
}

function renderModelsCard({ models: items }: AiProfile): HtmlContent {
  const rows = renderHtmlTable(
    ['Model', 'Service', 'Capabilities', 'Evidence'],
    items,
    (model) => [
      html`<b>${model.model_id}</b>${model.eol_date && html` ${renderStatusBadge('partial', `End of life ${formatDayTitle(model.eol_date)}`)}`}`,
      humanizeIdentifier(model.service),
      model.capabilities_used.map(humanizeIdentifier).join(', '),
      renderSourceLocations(model.evidence),
    ],
    PROFILE_FILE,
  );
  return rows && renderCard('Models', formatNumber(items.length), rows);
}

function renderWorkloadsCard({ workloads: items }: AiProfile): HtmlContent {
  const rows = renderHtmlTable(
    ['Model', 'Method', 'Capability', 'Call sites'],
    items,
    (workload) => [
      html`<b>${workload.model_id}</b>`,
      renderCode(workload.sdk_method),
      html`${humanizeIdentifier(workload.capability)}<small>${workload.capability_confidence} confidence</small>`,
      renderSourceLocations(workload.call_sites),
    ],
    PROFILE_FILE,
  );
  return rows && renderCard('AI workloads', formatNumber(items.length), rows);
}

function renderAgentCards(
  { agentic_profile: agentic, tool_manifest: tools = [] }: AiProfile,
  anonymized: boolean,
): HtmlContent {
  const agentRows = renderHtmlTable(
    ['Agent', 'Model', 'Tools', 'Where'],
    agentic?.agents ?? [],
    (agent) => [
      html`<b>${agent.agent_id}</b>${!anonymized && html`<small>${agent.role}</small>`}`,
      agent.model_id,
      formatTruncatedList(agent.tools, 6),
      renderCode(formatFileLocation(agent)),
    ],
    PROFILE_FILE,
  );
  const toolRows = renderHtmlTable(
    ['Tool', 'Transport', 'Credential', 'Where'],
    tools,
    (tool) => [
      html`<b>${tool.name}</b>`,
      tool.transport,
      humanizeIdentifier(tool.auth_hint),
      renderCode(formatFileLocation(tool)),
    ],
    PROFILE_FILE,
  );
  return [
    agentRows && renderCard('Agents', formatNumber(agentic?.agent_count ?? 0), agentRows),
    toolRows && renderCard('Tools', formatNumber(tools.length), toolRows),
  ];
}

function renderUnitsCard({ units: items }: ContextSignals): HtmlContent {
  const rows = renderHtmlTable(
    ['Unit', 'Class', 'Trigger', 'Models', 'Works with'],
    items,
    renderUnitCells,
    'context-signals.json',
  );
  return renderCard('Units', 'What runs as one process', rows);
}

function renderUnitCells(unit: WorkloadUnit): HtmlContent[] {
  const sources = [unit.model_source ?? [], unit.other_model_sources ?? []].flat();
  const queues = unit.queues ?? (unit.task_queue === undefined ? [] : [unit.task_queue]);
  const { interacts_with: otherTechnologies, mode } = unit.coupling;
  return [
    html`<b>${unit.id}</b>${unit.corrected && html` ${renderStatusBadge('low', 'Corrected')}`}<small>${unit.evidence}</small>`,
    html`${humanizeIdentifier(unit.workload_class)}${unit.framework && unit.framework !== 'none' && html`<small>${unit.framework}</small>`}`,
    html`${unit.trigger}${queues.length > 0 && html`<small>${formatTruncatedList(queues)}</small>`}`,
    sources.map(
      ({ provider, model_ids, sdk }) =>
        html`${formatTruncatedList(model_ids) || 'unknown'}<small>${humanizeIdentifier(provider)}, through ${sdk}</small>`,
    ),
    otherTechnologies.length > 0 && html`${formatTruncatedList(otherTechnologies)}<small>by ${mode}</small>`,
  ];
}

function renderSignalsCard(signals: ContextSignals): HtmlContent {
  const signalChips = SCORING_KEYS.flatMap((key) =>
    signals[key] ? html`${toSentenceCase(key)}: <b>${humanizeIdentifier(signals[key])}</b>` : [],
  );
  if (signals.temporal) signalChips.push(html`Temporal server: <b>${humanizeIdentifier(signals.temporal.server)}</b>`);
  const omittedCount = signals._detected.length - MAX_SIGNALS;
  const evidenceNotes = renderNotes([
    ...signals._detected.slice(0, MAX_SIGNALS),
    ...(omittedCount > 0 ? [`and ${formatNumber(omittedCount)} more, in context-signals.json`] : []),
  ]);
  return (
    (signalChips.length > 0 || evidenceNotes) &&
    renderCard(
      'Signals',
      'Detected, and open to correction',
      renderCardBody(html`<div class="panel">${renderChips(signalChips)}${evidenceNotes}</div>`),
    )
  );
}
