import type { DriftOutcome } from '../../../drift/drift-input.ts';
import type { Artifacts } from '../../../model/artifacts.ts';
import type { TerraformAnalysis } from '../../../model/declared.ts';
import { createNotice, createWarning, type Diagnostic } from '../../../model/diagnostic.ts';
import type { GcpInventory, GcpInventoryResource } from '../../../model/gcp-inventory.ts';
import { deduplicateMessages, withMessages } from '../../../model/message.ts';
import { getCloudForType } from '../../../model/provider.ts';
import { compareText, sortUniqueStrings } from '../../../model/values.ts';
import { formatCount, formatTruncatedList } from '../../../text/format.ts';
import { toDiagnosticMessage } from '../../../text/message-templates.ts';
import type { GcpLive } from '../drift/live/types.ts';
import { hasResourceDefinition } from '../drift/resources.ts';
import { detectAi } from './ai.ts';
import { buildClusters } from './clusters.ts';
import { findEdges } from './edges.ts';
import { buildGcpInventoryEntries, isExcludedType } from './entries.ts';
import { findServedPrimaries } from './serves.ts';

export interface GcpInventoryInputs {
  live: GcpLive;
  terraform: TerraformAnalysis;
  /** Google Cloud's alone. */
  outcomes: DriftOutcome[];
  workspace: string;
  now: Date;
}

/** With more primaries than this in Terraform, those of one type and region share a cluster. */
const MAX_SIMPLIFIED_PRIMARIES = 8;

/** Called when there is Google Terraform or a capture. */
export function buildGcpInventory(
  inputs: GcpInventoryInputs,
): Required<Pick<Artifacts, 'gcpInventory' | 'gcpClusters'>> & { diagnostics: Diagnostic[] } {
  const { live, terraform, outcomes, workspace, now } = inputs;
  const declared = terraform.resources.filter(({ type }) => getCloudForType(type) === 'gcp');
  const hasTerraform = declared.length > 0;
  const entries = buildGcpInventoryEntries(
    declared.filter(({ type }) => !isExcludedType(type)),
    outcomes,
  );
  const primaries = entries.filter(({ role }) => role === null);
  const simplified = primaries.filter((entry) => entry.declared).length <= MAX_SIMPLIFIED_PRIMARIES;

  const edges = findEdges(
    entries,
    outcomes.map((outcome) => outcome.live).filter((each) => each !== null),
  );
  const served = findServedPrimaries(entries, edges);
  const { clusterByEntry, warnings, ...gcpClusters } = buildClusters({ entries, edges, served, simplified });

  const resources = entries.map((entry): GcpInventoryResource => {
    const { address, type, name, tier, confidence, role, config, provenance } = entry;
    const cluster = clusterByEntry.get(entry);
    return {
      address,
      type,
      name,
      classification: role ? 'SECONDARY' : 'PRIMARY',
      tier,
      confidence,
      ...(role && { secondary_role: role, serves: (served.get(entry) ?? []).map((primary) => primary.address) }),
      config,
      depth: cluster?.creation_order_depth ?? 0,
      cluster_id: cluster?.cluster_id ?? '',
      ...provenance,
    };
  });

  const unmapped = countUnmappedTypes(live);
  const parseWarnings = terraform.diagnostics.filter(({ severity }) => severity === 'warning').map(toDiagnosticMessage);
  const gcpInventory: GcpInventory = {
    metadata: {
      report_date: now.toISOString().slice(0, 10),
      project_directory: workspace,
      terraform_version: terraform.terraformVersion,
      discovery_sources: [
        ...(hasTerraform || !live.capture ? (['terraform'] as const) : []),
        ...(live.capture ? (['live'] as const) : []),
      ],
      ...(simplified && { clustering_mode: hasTerraform || !live.capture ? 'simplified' : 'simplified_live' }),
      ...withMessages({ parse_warnings: deduplicateMessages([...parseWarnings, ...warnings]) }),
    },
    summary: {
      total_resources: entries.length,
      primary_resources: primaries.length,
      secondary_resources: entries.length - primaries.length,
      total_clusters: gcpClusters.clusters.length,
      classification_coverage: '100%',
    },
    resources,
    ai_detection: detectAi(entries, unmapped, terraform.names),
    ...(live.capture && {
      live_metadata: buildLiveMetadata(live, { ...live.capture, unmapped }, hasTerraform ? outcomes : null),
    }),
  };

  const excludedAddresses = declared.filter(({ type }) => isExcludedType(type)).map(({ address }) => address);
  const diagnostics = warnings.map((message) => createWarning(message));
  if (excludedAddresses.length > 0) {
    const description = `${formatCount(excludedAddresses.length, 'resource')} for end users' sign-in`;
    diagnostics.push(
      createNotice(`The inventory leaves out ${description}: ${formatTruncatedList(excludedAddresses)}.`),
    );
  }
  return { gcpInventory, gcpClusters, diagnostics };
}

/** Those that were only counted, and those that were captured although Terraform has no type for them. */
function countUnmappedTypes({ capture, assets }: GcpLive): Record<string, number> {
  const counts = new Map(Object.entries(capture?.unmapped ?? {}));
  for (const asset of assets) {
    if (!hasResourceDefinition(asset)) counts.set(asset.assetType, (counts.get(asset.assetType) ?? 0) + 1);
  }
  return Object.fromEntries([...counts].sort(([a], [b]) => compareText(a, b)));
}

function buildLiveMetadata(
  { projects }: GcpLive,
  capture: NonNullable<GcpLive['capture']>,
  comparedOutcomes: DriftOutcome[] | null,
): NonNullable<GcpInventory['live_metadata']> {
  const ids = sortUniqueStrings(projects.map(({ id }) => id));
  const billingAccountEntries = projects.flatMap(({ id, billingAccount }) =>
    billingAccount ? [[id, billingAccount] as const] : [],
  );
  return {
    found: true,
    captured_at: capture.capturedAt,
    project: ids[0] ?? null,
    projects: ids,
    method: capture.method,
    cai_enable_offered: capture.enableOffered,
    cai_enable_accepted: capture.enableAccepted,
    ...withMessages({ capture_warnings: capture.warnings }),
    unmapped_asset_types: capture.unmapped,
    ...(billingAccountEntries.length > 0 && {
      billing_accounts: Object.fromEntries(billingAccountEntries.sort(([a], [b]) => compareText(a, b))),
    }),
    ...(comparedOutcomes && { drift: summarizeDrift(comparedOutcomes) }),
  };
}

function summarizeDrift(outcomes: DriftOutcome[]): NonNullable<GcpInventory['live_metadata']>['drift'] {
  const findings = outcomes.map(({ finding }) => finding);
  const conflicts = findings.flatMap(({ verdict, address, differences }) =>
    verdict === 'changed' && address !== null
      ? differences.map(({ field, code, state, live, cause }) => ({
          address,
          field,
          terraform_value: cause === 'state_stale' ? state : (code ?? state),
          live_value: live,
        }))
      : [],
  );
  return {
    resources_live_only: findings.filter(({ verdict }) => verdict === 'unmanaged').length,
    resources_terraform_only: findings.filter(({ verdict }) => verdict === 'missing').length,
    config_conflicts: conflicts.sort((a, b) => compareText(a.address, b.address) || compareText(a.field, b.field)),
  };
}
