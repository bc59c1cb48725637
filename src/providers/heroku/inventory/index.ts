import type { DriftOutcome } from '../../../drift/drift-input.ts';
import type { Artifacts } from '../../../model/artifacts.ts';
import type { TerraformAnalysis } from '../../../model/declared.ts';
import type { Diagnostic } from '../../../model/diagnostic.ts';
import type { HerokuApp, HerokuInventory } from '../../../model/heroku-inventory.ts';
import { deduplicateMessages, readMessage, withMessages } from '../../../model/message.ts';
import { getCloudForType } from '../../../model/provider.ts';
import { compareText, sortUniqueStrings } from '../../../model/values.ts';
import type { WorkspaceTree } from '../../../model/workspace.ts';
import { COMMON_MESSAGES, toDiagnosticMessage } from '../../../text/message-templates.ts';
import { isFullAccountSnapshot } from '../drift/account/snapshot.ts';
import type { HerokuDriftInput } from '../drift/index.ts';
import { DEFAULT_DOMAIN } from '../resources/routing.ts';
import { mergeAppFiles } from './app-files/index.ts';
import { buildHerokuApps } from './apps.ts';
import { buildInventoryEntries } from './entries.ts';
import { HEROKU_INVENTORY_MESSAGES } from './messages.ts';
import { buildInventoryRows, type HerokuInventoryRow } from './resources.ts';
import { mergeAppConfigEntries } from './variables.ts';

export interface HerokuInventoryInputs {
  driftInput: HerokuDriftInput;
  terraform: TerraformAnalysis;
  /** Heroku's alone. */
  outcomes: DriftOutcome[];
  tree: WorkspaceTree;
  now: Date;
}

type LiveMetadata = NonNullable<HerokuInventory['live_metadata']>;

const CLI_LIMITATIONS = [
  HEROKU_INVENTORY_MESSAGES.cliOmitsIdleFormations(),
  HEROKU_INVENTORY_MESSAGES.cliOmitsResourceTypes(),
];

/** Called when there is Heroku Terraform or a capture. */
export function buildHerokuInventory(
  inputs: HerokuInventoryInputs,
): Required<Pick<Artifacts, 'herokuInventory'>> & { diagnostics: Diagnostic[] } {
  const { driftInput, terraform, outcomes, tree, now } = inputs;
  const rows = buildInventoryRows(
    driftInput,
    mergeAppConfigEntries(buildInventoryEntries(driftInput, outcomes), driftInput),
  );
  const apps = buildHerokuApps(driftInput.account, rows);
  const baseResources = rows.map(({ resource }) => resource);
  const { added, hasData: hasAppFileData, diagnostics } = mergeAppFiles(tree, apps, baseResources);
  const resources = [...baseResources, ...added].sort((a, b) => compareText(a.resource_id, b.resource_id));

  const declared = buildTerraformMetadata(terraform);
  const live = driftInput.captured ? buildLiveMetadata(inputs, apps, rows, declared !== undefined) : undefined;
  const hasAppsResponse = driftInput.account.snapshots.some((each) =>
    ['apps', 'team.apps', 'app'].flatMap(each.getListingsByCall).some(({ outcome }) => outcome === 'answered'),
  );
  const hasDataBySource = {
    terraform: baseResources.some(({ source }) => source.includes('terraform')),
    procfile: hasAppFileData,
    live: hasAppsResponse || driftInput.live.length > 0,
  };
  const problemCounts = [
    [declared?.parse_warnings.length ?? 0, HEROKU_INVENTORY_MESSAGES.terraformWarningCount],
    [diagnostics.length, HEROKU_INVENTORY_MESSAGES.appFileWarningCount],
    [live?.apps_failed ?? 0, HEROKU_INVENTORY_MESSAGES.failedAppCount],
    [live?.capture_warnings.length ?? 0, HEROKU_INVENTORY_MESSAGES.gapCount],
  ] as const;
  const problems = problemCounts.flatMap(([count, createMessage]) => (count > 0 ? [createMessage({ count })] : []));

  const herokuInventory: HerokuInventory = {
    metadata: {
      discovery_timestamp: now.toISOString(),
      total_apps_discovered: apps.length,
      discovery_sources: (['terraform', 'procfile', 'live'] as const).filter((source) => hasDataBySource[source]),
      confidence: problems.length === 0 ? 'full' : 'reduced',
      ...withMessages({
        confidence_note: problems.length === 0 ? null : HEROKU_INVENTORY_MESSAGES.confidenceNote({ problems }),
      }),
    },
    apps,
    resources,
    ...(declared && { terraform_metadata: declared }),
    ...(live && { live_metadata: live }),
  };
  return { herokuInventory, diagnostics };
}

function buildTerraformMetadata({
  resources,
  files,
  diagnostics,
}: TerraformAnalysis): HerokuInventory['terraform_metadata'] {
  const types = sortUniqueStrings(resources.map(({ type }) => type)).filter(
    (type) => getCloudForType(type) === 'heroku',
  );
  if (types.length === 0) return undefined;
  return {
    found: true,
    tf_files_scanned: files.filter(({ role }) => role === 'source').length,
    resource_types_extracted: types,
    ...withMessages({
      parse_warnings: diagnostics.filter(({ severity }) => severity === 'warning').map(toDiagnosticMessage),
    }),
  };
}

function buildLiveMetadata(
  { driftInput, outcomes }: HerokuInventoryInputs,
  apps: HerokuApp[],
  rows: HerokuInventoryRow[],
  isCompared: boolean,
): LiveMetadata {
  const { account } = driftInput;
  const [newestSnapshot] = account.snapshots;
  const failedApps = apps.filter(({ discovery_status: status }) => status === 'discovery_failed');
  const capturedApps = account.parentResources.filter((parent) => parent.type === 'app' && !account.getFailure(parent));
  const countVerdicts = (verdict: string): number =>
    outcomes.filter(({ finding }) => finding.verdict === verdict).length;
  const conflicts = rows
    .flatMap((row) => row.conflicts)
    .sort((a, b) => compareText(a.resource_id, b.resource_id) || compareText(a.field, b.field));
  const captureWarnings = driftInput.failures.map((gap) => {
    const message = readMessage(gap, 'detail');
    return gap.scope === null ? message : COMMON_MESSAGES.atLocation({ location: gap.scope, message });
  });
  return {
    found: true,
    captured_at: newestSnapshot?.capturedAt ?? null,
    method: newestSnapshot?.method ?? 'api',
    apps_captured: capturedApps.length,
    apps_failed: failedApps.length,
    ...withMessages({
      capture_warnings: deduplicateMessages(captureWarnings).sort((a, b) => compareText(String(a), String(b))),
      limitations: [
        ...(newestSnapshot?.method === 'cli' ? CLI_LIMITATIONS : []),
        ...(account.snapshots.some(isFullAccountSnapshot) ? [] : [HEROKU_INVENTORY_MESSAGES.partialAccount()]),
      ],
    }),
    default_heroku_domains_skipped: outcomes.filter(({ finding }) => finding.reason === DEFAULT_DOMAIN).length,
    ...(isCompared && {
      drift: {
        resources_live_only: countVerdicts('unmanaged'),
        resources_terraform_only: countVerdicts('missing'),
        config_conflicts: conflicts,
      },
    }),
  };
}
