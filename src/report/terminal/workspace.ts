import type { AiProfile } from '../../model/ai-profile.ts';
import type { Artifacts } from '../../model/artifacts.ts';
import { CONFIG_FILE } from '../../model/config.ts';
import type { ContextSignals, WorkloadUnit } from '../../model/context-signals.ts';
import { STACK_FIELDS } from '../../model/memory.ts';
import { formatCount, formatNumber, formatTruncatedList } from '../../text/format.ts';
import { alignColumns, escapeControlCharacters, type TerminalStyle } from './style.ts';

const MAX_UNITS = 12;

const SKIP_REASON_LABELS = {
  secret: 'secret',
  binary: 'binary',
  minified: 'minified',
  too_large: 'too large',
  unreadable: 'unreadable',
};

/** This subject's lines in the summary of `discover` and `parse`. */
export function formatWorkspaceLines({ contextSignals, aiProfile }: Artifacts, style: TerminalStyle): string[] {
  const code = contextSignals ? formatCodeLines(contextSignals, style) : [];
  const ai = aiProfile
    ? formatAiLines(aiProfile, style)
    : formatLowConfidenceLines(contextSignals?.ai_confidence, style);
  return [...code, ...(code.length > 0 && ai.length > 0 ? [''] : []), ...ai];
}

const indentLine = (line: string): string => `  ${escapeControlCharacters(line)}`;

function formatCodeLines(signals: ContextSignals, { colours: { bold, dim } }: TerminalStyle): string[] {
  const { project, tech_stack, technologies = [], scan, units, temporal } = signals;
  const stack = STACK_FIELDS.flatMap((field) => tech_stack?.[field] ?? []);
  const skips = Object.entries(SKIP_REASON_LABELS).flatMap(([reason, label]) => {
    const count = scan?.skipped[reason as keyof typeof SKIP_REASON_LABELS];
    return count ? [`${count} ${label}`] : [];
  });
  const projectSummary = [project?.name, project?.type, project?.primary_language].filter(Boolean).join(', ');
  const scanSummary = `${formatCount(scan?.source_files ?? 0, 'source file')}${skips.length > 0 ? `; skipped ${skips.join(', ')}` : ''}`;
  const auth = technologies.filter(({ category }) => category === 'auth').map(({ name }) => name);
  const rows = units
    .slice(0, MAX_UNITS)
    .map((unit) => [unit.id, unit.workload_class, unit.trigger, formatUnitDetail(unit)].map(escapeControlCharacters));
  return [
    `${bold('Code:')} ${escapeControlCharacters(projectSummary ? `${projectSummary} (${scanSummary})` : scanSummary)}`,
    ...(stack.length > 0 ? [indentLine(`Stack: ${stack.join(', ')}`)] : []),
    ...(auth.length > 1 ? [indentLine(`Auth SDKs: ${auth.join(', ')}`)] : []),
    ...signals._detected.map((signal) =>
      indentLine(signal.endsWith(CONFIG_FILE) ? `Corrected: ${signal}` : `Detected: ${signal}`),
    ),
    ...(temporal
      ? [
          indentLine(
            `Temporal: server ${temporal.server}; queues ${formatTruncatedList(temporal.task_queues, 6) || 'not resolved'}`,
          ),
        ]
      : []),
    `  ${formatCount(units.length, 'unit')}:`,
    ...alignColumns(rows).map((row) => `    ${row}`),
    ...(units.length > MAX_UNITS ? [`    and ${units.length - MAX_UNITS} more in context-signals.json`] : []),
    dim(`  If any of this is wrong, correct it, or merge, split or rename units, under signals in ${CONFIG_FILE}.`),
  ];
}

function formatUnitDetail(unit: WorkloadUnit): string {
  const { model_source: source, other_model_sources: others = [], queues, task_queue, coupling, locations } = unit;
  const [firstLocation] = locations ?? [];
  return [
    ...[source, ...others].map((each) => each && `${each.provider} ${formatTruncatedList(each.model_ids, 2)}`.trim()),
    queues && queues.length > 0 && `polls ${formatTruncatedList(queues, 2)}`,
    task_queue && `on ${task_queue}`,
    coupling.mode !== 'none' &&
      !queues &&
      !task_queue &&
      `${coupling.mode} to ${formatTruncatedList(coupling.interacts_with, 2)}`,
    firstLocation && `${firstLocation.file}:${firstLocation.line}`,
  ]
    .filter(Boolean)
    .join('; ');
}

function formatLowConfidenceLines(ai: ContextSignals['ai_confidence'], { colours: { bold } }: TerminalStyle): string[] {
  if (!ai || ai.signals.length === 0) return [];
  const headline = `weak signs only (confidence ${ai.confidence.toFixed(2)}), so no profile is written`;
  return [`${bold('AI:')} ${headline}`, ...ai.signals.slice(0, 5).map(indentLine)];
}

function formatAiLines(profile: AiProfile, { colours: { bold, yellow } }: TerminalStyle): string[] {
  const { summary, models, workloads, agentic_profile: agentic, current_costs: costs, model_usage: usage } = profile;
  const formatAmount = (amount: number, currency: string | null): string =>
    `${formatNumber(amount.toFixed(2))} ${currency ?? ''}`.trim();
  const ids = models.map(({ model_id }) => model_id);
  const workloadSuffix = workloads.length > 0 ? ` in ${formatCount(workloads.length, 'workload')}` : '';
  const legacyModels = models.filter(({ lifecycle_status }) => lifecycle_status);
  const paidModels = (usage?.paid_not_in_code ?? []).map(({ model, monthly_cost, currency }) =>
    monthly_cost === null ? model : `${model} (${formatAmount(monthly_cost, currency)})`,
  );
  const unusedModels = (usage?.in_code_not_paid ?? []).map(({ model, file, line }) => `${model} (${file}:${line})`);
  const spend = costs?.breakdown
    .map((cost) => `${cost.provider} ${formatAmount(cost.monthly_spend, cost.currency)}`)
    .join(', ');
  return [
    `${bold('AI:')} Detected AI workloads (source: ${summary.ai_source}). Confidence ${summary.overall_confidence.toFixed(2)}${summary.inferred_from_iac ? ', from Terraform alone' : ''}.`,
    ...(models.length + workloads.length > 0
      ? [
          indentLine(
            `${formatCount(models.length, 'model')}${workloadSuffix}${ids.length > 0 ? `: ${formatTruncatedList(ids, 6)}` : ''}`,
          ),
        ]
      : []),
    ...legacyModels.map(({ model_id, eol_date }) =>
      yellow(indentLine(`${model_id} is a legacy model, with its end of life on ${eol_date}`)),
    ),
    ...(agentic
      ? [
          indentLine(
            `${formatCount(agentic.agent_count, 'agent')} and ${formatCount(agentic.tool_count, 'tool')} (${agentic.framework}, ${agentic.orchestration_pattern})`,
          ),
        ]
      : []),
    ...(costs
      ? [
          indentLine(
            `Monthly AI spend: ${costs.monthly_ai_spend === null ? 'total unknown' : formatAmount(costs.monthly_ai_spend, costs.currency)}${spend ? ` (${spend})` : ''}`,
          ),
        ]
      : []),
    ...(paidModels.length > 0
      ? [yellow(indentLine(`Paid for, and not in this code: ${formatTruncatedList(paidModels, 5)}`))]
      : []),
    ...(unusedModels.length > 0
      ? [indentLine(`In the code, with no usage: ${formatTruncatedList(unusedModels, 5)}`)]
      : []),
    ...(paidModels.length > 0 ? (usage?.notes ?? []).map(indentLine) : []),
  ];
}
