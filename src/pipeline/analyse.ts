import { detectDrift } from '../drift/index.ts';
import type { Artifacts } from '../model/artifacts.ts';
import type { TerraformAnalysis } from '../model/declared.ts';
import type { Diagnostic } from '../model/diagnostic.ts';
import type { Gap } from '../model/drift-report.ts';
import { withMessages } from '../model/message.ts';
import type { Provider } from '../model/provider.ts';
import { getCloudForType, PROVIDERS } from '../model/provider.ts';
import type { InputFile } from '../model/run-inputs.ts';
import { loadSpendSources, PROVIDER_MODULES } from '../providers/registry.ts';
import type { ProviderAnalysis } from '../providers/types.ts';
import { type CaptureSet, getCaptureGap } from '../run/captures.ts';
import { getCaptureDirectory } from '../run/manifest.ts';
import { readSpend } from '../spend/index.ts';
import type { WorkspaceAnalysis } from '../workspace/index.ts';
import { joinSpend } from './join-spend.ts';
import { joinWorkspace } from './join-workspace.ts';
import { PIPELINE_MESSAGES } from './messages.ts';
import { buildPreview } from './preview.ts';
import { redactEnvironmentValues } from './redact-environment.ts';
import { findRetainedSpend } from './retained-spend.ts';
import type { WorkspaceScan } from './scan.ts';

export interface AnalysisRequest {
  scan: WorkspaceScan;
  code: WorkspaceAnalysis;
  captures: CaptureSet;
  /** Sources that were agreed to and left nothing in the run. */
  gaps: Gap[];
  month?: string;
  /** `--billing` was given, so its files replace all that the run had. */
  replacesBilling: boolean;
  now: Date;
}

export interface PipelineAnalysis {
  artifacts: Artifacts;
  /** Every gap, also when there is no drift report to hold them. */
  gaps: Gap[];
  files: InputFile[];
  diagnostics: Diagnostic[];
}

/** Every stage between the files and the artifacts, in order. It writes nothing. */
export async function runAnalysis(request: AnalysisRequest): Promise<PipelineAnalysis> {
  const { scan, code, captures, now } = request;
  const { tree, config, terraform } = scan;
  const spend = await readSpend({
    sources: await loadSpendSources(),
    tree,
    captures,
    costCenters: config.cost_centers,
    closedAccounts: config.closed_accounts,
    files: scan.inputs.billing,
    month: request.month,
    options: scan.inputs.billingOptions,
    now,
  });

  const retained = request.replacesBilling ? null : findRetainedSpend(captures.run, spend.files, spend.ledger.months);
  const allAnalyses = await analyzeProviders(captures, terraform);
  const analyses = allAnalyses.filter(
    ({ driftInput }) => driftInput.captured || isDeclared(driftInput.provider, terraform),
  );
  const driftInputs = analyses.map(({ driftInput }) => driftInput);
  const otherGaps = [...request.gaps, ...spend.gaps, ...getStorageGaps(captures)];
  const comparison = detectDrift({
    driftInputs,
    blockers: terraform.blockers,
    ignore: config.ignore,
    gaps: otherGaps,
    now,
  });
  const inventories = analyses.map(({ driftInput: { provider }, buildInventory }) =>
    buildInventory({ outcomes: comparison.outcomes.filter(({ finding }) => finding.provider === provider), tree, now }),
  );
  const baseArtifacts: Artifacts = Object.assign(
    driftInputs.length > 0 ? { drift: comparison.report } : {},
    ...inventories.map(({ diagnostics: _, ...artifacts }) => artifacts),
  );

  const joinedArtifacts = redactEnvironmentValues(
    joinWorkspace(joinSpend(baseArtifacts, spend, comparison.outcomes, retained), code, terraform),
    scan,
    comparison.outcomes,
  );
  const preview = buildPreview(joinedArtifacts, now);
  return {
    artifacts: preview ? { ...joinedArtifacts, preview } : joinedArtifacts,
    gaps: (joinedArtifacts.drift ?? comparison.report).gaps,
    files: [...terraform.files, ...spend.files, ...(retained?.files ?? [])],
    diagnostics: [
      captures,
      ...allAnalyses.map(({ driftInput }) => driftInput),
      comparison,
      ...inventories,
      spend,
      retained,
      code,
    ].flatMap((stage) => stage?.diagnostics ?? []),
  };
}

/** Loads a provider's resource definitions only for a run that could need them. */
async function analyzeProviders(captures: CaptureSet, terraform: TerraformAnalysis): Promise<ProviderAnalysis[]> {
  const providers = PROVIDER_MODULES.filter(
    ({ id }) => captures.vendorManifest !== null || captures.getSources(id).length > 0 || isDeclared(id, terraform),
  );
  const analyzers = await Promise.all(providers.map(({ loadAnalyzer }) => loadAnalyzer?.()));
  return analyzers.flatMap((analyze) => analyze?.(captures, terraform) ?? []);
}

function isDeclared(provider: Provider, { resources }: TerraformAnalysis): boolean {
  return resources.some(({ type }) => getCloudForType(type) === provider);
}

/** Manifests that could not be read, and states that could not be fetched. */
function getStorageGaps(captures: CaptureSet): Gap[] {
  const manifests = captures.unreadable.flatMap((file) =>
    PROVIDERS.filter((provider) => file.startsWith(getCaptureDirectory(provider))).map((provider) => ({
      provider,
      scope: null,
      kind: null,
      reason: 'damaged',
      ...withMessages({
        detail: PIPELINE_MESSAGES.manifestUnreadable({ file }),
        advice: PIPELINE_MESSAGES.captureIntoNewRun(),
      }),
      closable: true,
    })),
  );
  const states = captures
    .getSources('state')
    .flatMap((source) => captures.getCaptures(source).flatMap((capture) => getCaptureGap(capture) ?? []));
  return [...manifests, ...states];
}
