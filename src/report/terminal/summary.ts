import type { RunOverview } from '../../model/run-overview.ts';
import { formatCount, formatTruncatedList } from '../../text/format.ts';
import type { ProviderPresenter } from '../presenter.ts';
import { formatCompletenessLines } from './completeness.ts';
import { formatDriftLines } from './drift.ts';
import { formatSpendLines } from './spend.ts';
import { escapeControlCharacters, type TerminalStyle, wrapTerminalLine } from './style.ts';
import { formatWorkspaceLines } from './workspace.ts';

const FILE_ROLE_LABELS = { state: 'state', plan: 'plans', var_file: 'variables', billing: 'billing' };

/** The summary of `discover` and `parse`: completeness, counts and the worst findings first, then each subject. */
export function formatSummaryLines(
  overview: RunOverview,
  now: Date,
  style: TerminalStyle,
  presenters: readonly ProviderPresenter[],
): string[] {
  const { artifacts } = overview;
  const sections = [
    formatCompletenessLines(overview, now, style, presenters),
    artifacts.drift ? formatDriftLines(artifacts.drift, style) : [],
    ...presenters.map((presenter) => presenter.formatSummaryLines?.(artifacts, style) ?? []),
    formatSpendLines(artifacts, style, presenters),
    formatWorkspaceLines(artifacts, style),
    formatClosingLines(overview, style),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]))
    .flatMap((line) => wrapTerminalLine(line, style));
}

function formatClosingLines(
  { run, artifacts: { preview }, terraform, files }: RunOverview,
  { colours: { bold } }: TerminalStyle,
): string[] {
  const inputs = Object.entries(FILE_ROLE_LABELS).flatMap(([role, label]) => {
    const paths = files.filter((file) => file.role === role).map(({ path }) => path);
    return paths.length > 0 ? [`${label} ${formatTruncatedList(paths)}`] : [];
  });
  inputs.unshift(
    terraform.roots.length > 0 ? `Terraform in ${formatTruncatedList(terraform.roots)}` : 'no Terraform found',
  );
  const signal =
    preview && `${preview.complexity_signal} (${formatCount(preview.primary_resource_count, 'primary resource')})`;
  return [
    ...(signal ? [`${bold('Complexity signal:')} ${signal}`] : []),
    `${bold('Inputs:')} ${escapeControlCharacters(inputs.join('; '))}`,
    `${bold('Run:')} ${escapeControlCharacters(run)}`,
  ];
}
