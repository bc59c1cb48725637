import type { Artifacts } from '../../../model/artifacts.ts';
import type { GcpInventory } from '../../../model/gcp-inventory.ts';
import { compareText } from '../../../model/values.ts';
import { formatMoney } from '../../../report/formatting.ts';
import { formatDriftCheckLine } from '../../../report/terminal/drift-check.ts';
import { escapeControlCharacters, type TerminalStyle } from '../../../report/terminal/style.ts';
import { formatCount, formatTruncatedList } from '../../../text/format.ts';

/** This subject's lines in the summary of `discover` and `parse`. */
export function formatGcpLines({ gcpInventory: inventory, drift }: Artifacts, { colours }: TerminalStyle): string[] {
  if (!inventory) return [];
  const { total_resources: resources, total_clusters: clusters } = inventory.summary;
  const lines = [
    `Discovered ${formatCount(resources, 'total resource')} across ${formatCount(clusters, 'cluster')}.`,
    ...formatLiveLines(inventory, drift),
  ];
  return [colours.bold('Google Cloud'), ...lines.map((line) => `  ${escapeControlCharacters(line)}`)];
}

function formatLiveLines({ resources, live_metadata: live }: GcpInventory, drift: Artifacts['drift']): string[] {
  if (!live) return [];
  const captured = formatCount(resources.filter(({ source }) => source !== 'terraform').length, 'resource');
  const projects =
    live.projects.length === 0
      ? 'no project'
      : `project${live.projects.length > 1 ? 's' : ''} ${formatTruncatedList(live.projects)}`;
  const lines = [`Live discovery captured ${captured} from ${projects}.`];
  if (live.drift) lines.push(formatDriftCheckLine(live.drift, 'gcp', drift));
  const unmapped = Object.entries(live.unmapped_asset_types).sort(([a, x], [b, y]) => y - x || compareText(a, b));
  if (unmapped.length > 0) {
    const topTypes = unmapped.slice(0, 3).map(([type]) => type);
    lines.push(
      `Skipped ${formatCount(unmapped.length, 'unmapped asset type')} (top: ${topTypes.join(', ')}); the full list is in live_metadata.`,
    );
  }
  return lines;
}

/** The billing profile's line in the spend summary of `discover` and `parse`. */
export function formatGcpBillingSummary({ billingProfile }: Artifacts): string[] {
  if (!billingProfile) return [];
  const { total_monthly_spend: spend, currency, service_count: serviceCount } = billingProfile.summary;
  const hasFees = billingProfile.commitments.total_monthly_commitment_fees !== 0;
  const basis = `${billingProfile.cost_basis.uses_list_price ? 'at list price, ' : ''}before ${hasFees ? 'commitment fees, ' : ''}credits and tax`;
  return [
    `Parsed billing data (${escapeControlCharacters(formatMoney(spend, currency))}/month across ${formatCount(serviceCount, 'service')}, ${basis}).`,
  ];
}
