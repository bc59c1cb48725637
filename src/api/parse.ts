import { resolve } from 'node:path';
import { ARTIFACT_NAMES, ARTIFACTS } from '../model/artifacts.ts';
import { summariseSource } from '../model/capture-summary.ts';
import { type Clock, systemClock } from '../model/clock.ts';
import type { TerraformAnalysis } from '../model/declared.ts';
import { type Diagnostic, describeDiagnostic, StocktakeError, UsageError } from '../model/diagnostic.ts';
import type { Gap } from '../model/drift-report.ts';
import { PHASES } from '../model/phase-status.ts';
import type { RunOverview } from '../model/run-overview.ts';
import { runAnalysis } from '../pipeline/analyse.ts';
import { evaluateFailOn, type FailOnPolicy, type FailOnResult, readFailOn } from '../pipeline/fail-on.ts';
import { type InputFlags, type ResolvedInputs, resolveInputs } from '../pipeline/inputs.ts';
import { writeMemory } from '../pipeline/memory.ts';
import { scanWorkspace, type WorkspaceScan } from '../pipeline/scan.ts';
import { serializeInputs, signStoredInputs } from '../pipeline/stored-inputs.ts';
import { writeArtifacts } from '../run/artifacts.ts';
import { type CaptureSet, openCaptures } from '../run/captures.ts';
import { findSelectedRun, type RunSelection, resolveWorkspace, withRun } from '../run/directory.ts';
import { assertNoDownstreamWork, checkHandoff, type Handoff } from '../run/handoff.ts';
import { hasDownstreamWork, readInputs, readStatus, updateInputs, updateStatus } from '../run/status.ts';
import { isInside } from '../text/paths.ts';
import { describeWorkspace, type WorkspaceAnalysis } from '../workspace/index.ts';

export interface ParseOptions extends InputFlags {
  /** The workspace. The default is the current directory. */
  directory?: string;
  /** The run directory to use or create. The default is the workspace's newest, else a new one. */
  run?: string;
  /** Start a new run. */
  fresh?: boolean;
  /** Parse although later phases are done, and set them to pending; or although the run's Terraform is absent. */
  force?: boolean;
  initiatedBy?: string;
  /** YYYY-MM: the month to profile. */
  month?: string;
  /** Verdicts, `drift` or `incomplete`. */
  failOn?: string[];
  /** A run whose findings `failOn` does not count. */
  baseline?: string;
  /** The age of a capture, in days or as `36h` or `7d`, above which `failOn` gives exit code 4. The default is 7 days. */
  maxAge?: string | number;
  clock?: Clock;
}

export interface ParseResult extends RunOverview {
  /** The run holds a capture made with a vendor's CLI. */
  vendorMade: boolean;
  handoff: Handoff;
  /** Set when `failOn` is met. */
  ruling: FailOnResult | null;
  /** What the command would exit with. */
  exitCode: number;
}

/** The options, checked. Nothing has been written yet. */
export interface ParseJob {
  options: ParseOptions;
  runSelection: RunSelection;
  flagInputs: ResolvedInputs;
  failOn: FailOnPolicy | null;
  clock: Clock;
}

/** Reads the workspace and the run's captures, offline, and writes every artifact that they are a source for. */
export async function parse(options: ParseOptions = {}): Promise<ParseResult> {
  const job = prepareParse(options);
  guardReentry(job);
  return withRun(job.runSelection, async (run) => {
    const captures = openCaptures(run);
    return finishParse(job, await readWorkspaceSources(job, captures), captures);
  });
}

export function prepareParse(options: ParseOptions): ParseJob {
  const { clock = systemClock(), run, initiatedBy, month } = options;
  const workspace = resolveWorkspace(options.directory);
  if (month !== undefined && !/^\d{4}-(?:0[1-9]|1[0-2])$/.test(month)) {
    throw new UsageError(`--month ${month} is not a month. Give it as YYYY-MM.`);
  }
  return {
    options,
    runSelection: { workspace, run, use: options.fresh ? 'fresh' : 'newest', initiatedBy, now: clock.now() },
    flagInputs: resolveInputs({ ...options, env: options.env ?? process.env }, workspace, resolve()),
    failOn: readFailOn(options.failOn, options.baseline, options.maxAge),
    clock,
  };
}

export function guardReentry({ runSelection, options }: ParseJob): void {
  const run = findSelectedRun(runSelection);
  if (run !== null && !options.force) assertNoDownstreamWork(run);
}

export interface WorkspaceSources {
  scan: WorkspaceScan;
  code: WorkspaceAnalysis;
}

export async function readWorkspaceSources(
  { runSelection, flagInputs, clock }: ParseJob,
  captures: CaptureSet | null,
): Promise<WorkspaceSources> {
  const scan = await scanWorkspace(runSelection.workspace, flagInputs, captures);
  const code = await describeWorkspace({ tree: scan.tree, corrections: scan.config.signals, now: clock.now() });
  return { scan, code };
}

/** Writes the artifacts and passes the gate. `captureFailures` are the sources that were agreed to and left no capture. */
export async function finishParse(
  job: ParseJob,
  sources: WorkspaceSources,
  captures: CaptureSet,
  captureFailures: Gap[] = [],
): Promise<ParseResult> {
  const { scan, code } = sources;
  const { run } = captures;
  const { workspace } = job.runSelection;
  const { month } = job.options;
  if (!job.options.force) rejectMissingTerraform(run, workspace, scan.terraform);
  const now = job.clock.now();
  const { artifacts, gaps, files, ...analysis } = await runAnalysis({
    scan,
    code,
    captures,
    gaps: captureFailures,
    month,
    replacesBilling: job.flagInputs.billing.length > 0,
    now,
  });
  const diagnostics = [...scan.diagnostics, ...analysis.diagnostics];
  const routes = ARTIFACT_NAMES.filter((name) => artifacts[name]).map((name) => ARTIFACTS[name].file);
  if (routes.length === 0) throw createNoSourceError(workspace, diagnostics);

  writeArtifacts(run, artifacts);
  diagnostics.push(...writeMemory(getMemoryBaseDirectory(workspace, run), code));
  updateInputs(run, {
    ...signStoredInputs(run, workspace, serializeInputs(scan.inputs, workspace), job.flagInputs),
    files,
    routes,
  });
  const handoff = checkHandoff(run);
  if (handoff.ok) completeDiscover(run, now, Boolean(artifacts.herokuInventory && !artifacts.gcpInventory));

  const summaries = captures.getSources().map((source) => summariseSource(source, captures.getCaptures(source)));
  const failOnResult = job.failOn && evaluateFailOn(job.failOn, { report: artifacts.drift, gaps, captures, now });
  return {
    run,
    artifacts,
    sources: summaries,
    gaps,
    terraform: { roots: scan.terraform.roots.map(({ name }) => name), resources: scan.terraform.resources.length },
    files,
    diagnostics: [...new Map(diagnostics.map((diagnostic) => [describeDiagnostic(diagnostic), diagnostic])).values()],
    vendorMade: captures.vendorManifest !== null,
    handoff,
    ruling: failOnResult,
    exitCode: handoff.ok ? (failOnResult?.code ?? 0) : 1,
  };
}

/** Parsing in the wrong directory would replace a comparison that only the right one can produce again. */
function rejectMissingTerraform(run: string, workspace: string, { roots, blockers }: TerraformAnalysis): void {
  const [previous] = readInputs(run).files.filter(({ role }) => role === 'source');
  if (!previous || roots.length + blockers.length > 0) return;
  throw new UsageError(
    `This run was compared with Terraform such as ${previous.path}, and ${workspace} has none. ` +
      'Give the directory that holds it, or --force to replace the comparison.',
  );
}

/** With a run outside the workspace, nothing is written inside it. */
export function getMemoryBaseDirectory(workspace: string, run: string): string {
  return isInside(workspace, run) ? workspace : run;
}

function completeDiscover(run: string, now: Date, herokuOnly: boolean): void {
  const status = readStatus(run);
  const shouldReset = hasDownstreamWork(run);
  const resetPhases = shouldReset ? Object.fromEntries(PHASES.map((phase) => [phase, 'pending'])) : {};
  const isPastDiscover = !shouldReset && status !== null && status.current_phase !== 'discover';
  updateStatus(run, now, {
    owning_skill: herokuOnly ? 'HEROKU_TO_AWS' : 'GCP_TO_AWS',
    current_phase: isPastDiscover ? status.current_phase : 'clarify',
    phases: { ...resetPhases, discover: 'completed' },
  });
}

function createNoSourceError(workspace: string, diagnostics: Diagnostic[]): StocktakeError {
  const lines = [
    `No source was found in ${workspace}. Supply at least one of:`,
    '  Terraform with google_ or heroku_ resources: .tf files, or --state FILE',
    '  a live capture of Google Cloud: stocktake capture gcp',
    '  a live capture of Heroku: stocktake capture heroku',
    '  a billing export: --billing FILE',
    '  application code, or its manifests',
    ...diagnostics.slice(0, 20).map((diagnostic) => `${diagnostic.severity}: ${describeDiagnostic(diagnostic)}`),
  ];
  return new StocktakeError(lines.join('\n'));
}
