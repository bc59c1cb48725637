import { existsSync, statSync } from 'node:fs';
import type { LiveResource } from '../drift/drift-input.ts';
import { ARTIFACT_NAMES, ARTIFACTS, type ArtifactName, type Artifacts } from '../model/artifacts.ts';
import type { TerraformAnalysis } from '../model/declared.ts';
import {
  createNotice,
  createWarning,
  type Diagnostic,
  describeDiagnostic,
  StocktakeError,
  UsageError,
} from '../model/diagnostic.ts';
import type { Provider } from '../model/provider.ts';
import type { InputFile, RunInputs } from '../model/run-inputs.ts';
import type { SpendProfile } from '../model/spend-profile.ts';
import type { WorkspaceTree } from '../model/workspace.ts';
import { readConfig } from '../pipeline/config.ts';
import { joinAiCosts } from '../pipeline/join-ai-costs.ts';
import { joinSpend } from '../pipeline/join-spend.ts';
import { buildPreview } from '../pipeline/preview.ts';
import { readParsedArtifacts } from '../pipeline/report-artifacts.ts';
import { findRetainedSpend } from '../pipeline/retained-spend.ts';
import { restoreInputs, serializeInputs, signStoredInputs } from '../pipeline/stored-inputs.ts';
import { getProviderModule, loadSpendSources } from '../providers/registry.ts';
import { writeArtifacts } from '../run/artifacts.ts';
import type { CaptureSet } from '../run/captures.ts';
import { openCaptures } from '../run/captures.ts';
import { withRun } from '../run/directory.ts';
import { hasDownstreamWork, readInputs, updateInputs, updateStatus } from '../run/status.ts';
import { describeBillingFiles, listUnsearchedTables } from '../spend/files/find.ts';
import { readSpend } from '../spend/index.ts';
import type { SpendSource } from '../spend/spend-source.ts';
import { formatTruncatedList } from '../text/format.ts';
import { walkWorkspace } from '../workspace/walk.ts';
import { type ParseOptions, prepareParse } from './parse.ts';

export type SpendOptions = Pick<
  ParseOptions,
  'directory' | 'run' | 'fresh' | 'billing' | 'month' | 'billingOptions' | 'clock'
>;

export interface SpendResult {
  run: string;
  /** All that the run now has. */
  artifacts: Artifacts & { spendProfile: SpendProfile };
  /** The billing files that were read. */
  files: InputFile[];
  /** The run holds a capture made with a vendor's CLI. */
  vendorMade: boolean;
  diagnostics: Diagnostic[];
}

/** The artifacts of the last parse that `spend` extends. Each provider adds its inventory. */
const PARSE_ARTIFACTS = ['drift', 'aiProfile'] as const;
/** Each provider adds its `outputArtifacts`. */
const OUTPUT_ARTIFACTS = [...PARSE_ARTIFACTS, 'spendProfile', 'preview'] as const;

const STORED_BILLING_NOTICE =
  'This run was given --billing before, so those files are read again and the directory is not searched. To search it, add --fresh.';

const NO_TERRAFORM: TerraformAnalysis = {
  roots: [],
  resources: [],
  blockers: [],
  diagnostics: [],
  terraformVersion: null,
  files: [],
  names: [],
  environmentNames: [],
};

/** Writes the spend profiles from billing files and the run's captures, offline. It reads no Terraform. */
export async function spend(options: SpendOptions = {}): Promise<SpendResult> {
  rejectFileAsWorkspace(options.directory);
  const { runSelection, flagInputs, clock } = prepareParse(options);
  const { workspace } = runSelection;
  const config = await readConfig(workspace);
  const sources = await loadSpendSources();
  const parseArtifacts = [...sources.flatMap(({ inventoryArtifact }) => inventoryArtifact ?? []), ...PARSE_ARTIFACTS];
  const outputArtifacts = [...sources.flatMap((source) => source.outputArtifacts), ...OUTPUT_ARTIFACTS];

  return withRun(runSelection, async (run) => {
    const now = clock.now();
    const captures = openCaptures(run);
    const stored = readInputs(run);
    const { inputs, diagnostics: restoreDiagnostics } = restoreInputs(flagInputs, run, workspace, 'billing');
    const { diagnostics: walkDiagnostics, ...tree } =
      inputs.billing.length > 0 ? { root: workspace, files: [], diagnostics: [] } : walkWorkspace(workspace);
    const spendAnalysis = await readSpend({
      sources,
      tree,
      captures,
      costCenters: config.cost_centers,
      closedAccounts: config.closed_accounts,
      files: inputs.billing,
      month: options.month,
      options: inputs.billingOptions,
      now,
    });
    const diagnostics = [
      ...restoreDiagnostics,
      ...walkDiagnostics,
      ...captures.diagnostics,
      ...spendAnalysis.diagnostics,
    ];
    if (flagInputs.billing.length === 0 && inputs.billing.length > 0)
      diagnostics.unshift(createNotice(STORED_BILLING_NOTICE));

    const retained =
      flagInputs.billing.length > 0 ? null : findRetainedSpend(run, spendAnalysis.files, spendAnalysis.ledger.months);
    diagnostics.push(...(retained?.diagnostics ?? []));
    const liveByProvider = await readRunRateResources(sources, captures);
    const joined = joinAiCosts(
      joinSpend(readParsedArtifacts(run, parseArtifacts), spendAnalysis, [], retained, liveByProvider),
    );
    const { spendProfile } = joined;
    if (!spendProfile) throw createNoSpendSourceError(sources, tree, diagnostics);
    const tables = listUnsearchedTables(tree);
    if (tables.length > 0) diagnostics.push(createNotice(describeUnsearchedTables(tables)));
    const artifacts = { ...joined, spendProfile, preview: buildPreview(joined, now) ?? undefined };

    if (hasDownstreamWork(run))
      diagnostics.push(createWarning('Later phases of this run were built on the spend figures that it had before.'));
    writeArtifacts(run, artifacts, outputArtifacts);
    const isRoute = (name: ArtifactName): boolean =>
      outputArtifacts.includes(name) ? Boolean(artifacts[name]) : stored.routes.includes(ARTIFACTS[name].file);
    updateInputs(run, {
      ...signStoredInputs(
        run,
        workspace,
        { ...stored.given, ...pickBillingInputs(serializeInputs(inputs, workspace)) },
        flagInputs,
      ),
      files: [
        ...stored.files.filter(({ role }) => role !== 'billing'),
        ...spendAnalysis.files,
        ...(retained?.files ?? []),
      ],
      // The hand-off check verifies the routes, and does not apply to a run that was never parsed.
      routes: stored.routes.length > 0 ? ARTIFACT_NAMES.filter(isRoute).map((name) => ARTIFACTS[name].file) : [],
    });
    updateStatus(run, now);
    return { run, artifacts, files: spendAnalysis.files, vendorMade: captures.vendorManifest !== null, diagnostics };
  });
}

/** The captured live resources of each provider that has a run rate. */
async function readRunRateResources(
  sources: readonly SpendSource[],
  captures: CaptureSet,
): Promise<Map<Provider, LiveResource[]>> {
  const liveByProvider = new Map<Provider, LiveResource[]>();
  for (const { provider, computeRunRate } of sources) {
    const analyze = computeRunRate && (await getProviderModule(provider).loadAnalyzer?.());
    if (analyze) liveByProvider.set(provider, analyze(captures, NO_TERRAFORM).driftInput.live);
  }
  return liveByProvider;
}

function pickBillingInputs({
  billing,
  billing_flags,
}: RunInputs['given']): Pick<RunInputs['given'], 'billing' | 'billing_flags'> {
  return { billing, billing_flags };
}

/** `spend bill.csv` ends here, and so does `--billing *.csv` once the shell has made it two files. */
function rejectFileAsWorkspace(directory: string | undefined): void {
  if (directory === undefined || !existsSync(directory) || statSync(directory).isDirectory()) return;
  throw new UsageError(
    `${directory} is a file, where a directory is expected. Give each billing file its own flag, as in --billing ${directory}, or quote a pattern: --billing "*.csv"`,
  );
}

function describeUnsearchedTables(tables: string[]): string {
  return `Not named like billing data, so read only with --billing: ${formatTruncatedList(tables)}`;
}

function createNoSpendSourceError(
  sources: readonly SpendSource[],
  tree: WorkspaceTree,
  diagnostics: Diagnostic[],
): StocktakeError {
  const tables = listUnsearchedTables(tree);
  const lines = [
    `No billing data was found in ${tree.root}, so its spend is unknown. Supply at least one of:`,
    `  ${describeBillingFiles(sources)}: --billing FILE`,
    ...sources.map(({ captureHint }) => `  ${captureHint}`),
    ...(tables.length > 0 ? [describeUnsearchedTables(tables)] : []),
    ...diagnostics.slice(0, 20).map((diagnostic) => `${diagnostic.severity}: ${describeDiagnostic(diagnostic)}`),
  ];
  return new StocktakeError(lines.join('\n'));
}
