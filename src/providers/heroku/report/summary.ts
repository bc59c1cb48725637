import type { Artifacts } from '../../../model/artifacts.ts';
import type { HerokuInventory } from '../../../model/heroku-inventory.ts';
import { formatMoney } from '../../../report/formatting.ts';
import { formatDriftCheckLine } from '../../../report/terminal/drift-check.ts';
import { escapeControlCharacters, type TerminalStyle } from '../../../report/terminal/style.ts';
import { formatCount, formatTruncatedList } from '../../../text/format.ts';

/** This subject's lines in the summary of `discover` and `parse`. */
export function formatHerokuLines(
  { herokuInventory: inventory, drift }: Artifacts,
  { colours }: TerminalStyle,
): string[] {
  if (!inventory) return [];
  const { resources, apps } = inventory;
  const pipelineCount = resources.filter(({ resource_type: type }) => type === 'pipeline').length;
  const lines = [
    `Discovered ${formatCount(resources.length, 'total resource')} across ${formatCount(apps.length, 'app')}.`,
    ...formatBillingLines(inventory),
    ...formatLiveLines(inventory, drift),
    ...(pipelineCount > 0 ? [`Detected ${formatCount(pipelineCount, 'pipeline')} (detect-only).`] : []),
    ...formatGenerationLines(inventory),
  ];
  return [colours.bold('Heroku'), ...lines.map((line) => `  ${escapeControlCharacters(line)}`)];
}

function formatBillingLines({ billing_profile: billing }: HerokuInventory): string[] {
  if (!billing?.available || billing.total_monthly_cost === null) return [];
  return [`Parsed billing data (${formatMoney(billing.total_monthly_cost, billing.currency ?? 'unknown')}/month).`];
}

function formatLiveLines(
  { live_metadata: live, apps, resources }: HerokuInventory,
  drift: Artifacts['drift'],
): string[] {
  if (!live) return [];
  const methodLabel = live.method === 'cli' ? 'the Heroku CLI' : 'the Platform API';
  const lines = [`Live discovery captured ${formatCount(live.apps_captured, 'app')} via ${methodLabel}.`];
  const failedApps = apps.filter(({ discovery_status: status }) => status === 'discovery_failed');
  if (failedApps.length > 0) {
    lines.push(
      `${formatCount(failedApps.length, 'app')} could not be captured: ${formatTruncatedList(failedApps.map((app) => app.app_name))}.`,
    );
  }
  if (!live.drift) return lines;

  const conflictCount = live.drift.config_conflicts.length;
  lines.push(formatDriftCheckLine(live.drift, 'heroku', drift));
  if (resources.some(({ source, app_files: files }) => source === 'terraform' && !files)) {
    lines.push(`Supplemented with Terraform-sourced resources (${formatCount(conflictCount, 'conflict')} resolved).`);
  }
  return lines;
}

/** Only a mix is worth a line. */
function formatGenerationLines({ apps }: HerokuInventory): string[] {
  const countApps = (generation: string): number => apps.filter((app) => app.heroku_generation === generation).length;
  if (new Set(apps.map((app) => app.heroku_generation)).size < 2) return [];
  return [
    `Generation detection: ${countApps('cedar')} Cedar, ${countApps('fir')} Fir, ${countApps('unknown')} unknown.`,
  ];
}
