import type { DriftReport } from '../../model/drift-report.ts';
import type { Cloud } from '../../model/provider.ts';
import { formatCount } from '../../text/format.ts';

interface InventoryDrift {
  resources_live_only: number;
  resources_terraform_only: number;
  config_conflicts: unknown[];
}

/** An inventory's drift counts. Zeros after a failed capture would read as a clean bill, so the unverified follow. */
export function formatDriftCheckLine(counts: InventoryDrift, cloud: Cloud, report: DriftReport | undefined): string {
  const unverified = report?.resources.filter(
    ({ provider, verdict }) => provider === cloud && verdict === 'unverified',
  );
  return (
    `Drift check: ${formatCount(counts.resources_live_only, 'resource')} live but not in Terraform, ` +
    `${counts.resources_terraform_only} in Terraform but not live, ` +
    `${formatCount(counts.config_conflicts.length, 'config conflict')} (live values used).` +
    (unverified?.length ? ` ${formatCount(unverified.length, 'resource')} could not be verified.` : '')
  );
}
