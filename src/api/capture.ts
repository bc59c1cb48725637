import { resolve } from 'node:path';
import { selectStateBackend } from '../backends/registry.ts';
import { type CaptureSettings, type PlannedCapture, prepareCollector } from '../collect/capture.ts';
import type { PlanDescription } from '../collect/consent.ts';
import { type SourceSummary, summariseSource } from '../model/capture-summary.ts';
import { type Clock, systemClock } from '../model/clock.ts';
import type { TerraformAnalysis } from '../model/declared.ts';
import { createNotice, UsageError } from '../model/diagnostic.ts';
import type { Gap } from '../model/drift-report.ts';
import type { Provider } from '../model/provider.ts';
import { SOURCE_TITLES, type SourceName } from '../model/provider.ts';
import { type InputFlags, resolveInputs } from '../pipeline/inputs.ts';
import type { WorkspaceScan } from '../pipeline/scan.ts';
import { getProviderModule } from '../providers/registry.ts';
import { getCaptureGap, openCaptures } from '../run/captures.ts';
import { findSelectedRun, type RunSelection, resolveWorkspace, withRun } from '../run/directory.ts';
import type { SourceRecord } from '../run/manifest.ts';
import { hasData } from '../run/replacement.ts';
import { updateStatus } from '../run/status.ts';
import { prepareCapture } from './prepare-capture.ts';

export interface LiveOptions extends Omit<CaptureSettings, 'getDeclaredScopes' | 'env'> {
  /** Where credentials are looked up. The default is this process's environment. */
  env?: CaptureSettings['env'];
}

export interface CaptureOptions extends LiveOptions, InputFlags {
  /** The workspace. The default is the current directory. */
  directory?: string;
  /** The run directory to use or create. The default is the newest if it is under a day old, else a new one. */
  run?: string;
  /** Start a new run, and resume nothing. */
  fresh?: boolean;
  initiatedBy?: string;
  /** Google Cloud: asset exports to read in place of the API. */
  fromFile?: string[];
  /** The exports list everything, so they can prove a resource missing. */
  complete?: boolean;
  /** State: what `terraform state pull` printed. Without it, the `gcs` backends are read. */
  stateContent?: Uint8Array;
  /** State: the root or stack that it belongs to. */
  stack?: string;
}

export interface CaptureResult {
  run: string;
  source: SourceSummary;
  gaps: Gap[];
  /** False when nothing at all was captured. An earlier capture is then kept. */
  captured: boolean;
}

/** Says what a capture would call. It reads no credential, sends nothing and writes nothing. */
export async function planCapture(source: SourceName, options: CaptureOptions): Promise<PlanDescription> {
  return (await (await selectCollector(source, options, toRunSelection(options))).prepare()).plan;
}

/** Captures one source into a run. Without consent, by `consent` or by `prompter`, it throws having sent nothing. */
export async function capture(source: SourceName, options: CaptureOptions): Promise<CaptureResult> {
  const { clock = systemClock() } = options;
  const runSelection = toRunSelection(options);
  const executeCapture = await prepareSourceCapture(source, options, runSelection, clock);
  return withRun(runSelection, async (run) => {
    const record = await executeCapture(run);
    updateStatus(run, clock.now());
    return toCaptureResult(run, record);
  });
}

export function toCaptureResult(run: string, { source, captures }: SourceRecord): CaptureResult {
  const gaps = captures.flatMap((entry) => getCaptureGap(entry) ?? []);
  return { run, source: summariseSource(source, captures), gaps, captured: captures.some(hasData) };
}

async function prepareSourceCapture(
  source: SourceName,
  options: CaptureOptions,
  runSelection: RunSelection,
  clock: Clock,
): Promise<(run: string) => Promise<SourceRecord>> {
  const { fromFile = [], complete = false, stateContent: content, projects, stack } = options;
  const loadExportImporter = source === 'state' ? undefined : getProviderModule(source).loadExportImporter;
  if (fromFile.length > 0 && !loadExportImporter)
    throw new UsageError('--from-file reads asset exports, so it goes with: capture gcp');
  if (complete && fromFile.length === 0)
    throw new UsageError('--complete vouches for asset exports, so it needs --from-file.');

  if (fromFile.length > 0 && loadExportImporter) {
    const importExports = await loadExportImporter();
    const files = fromFile.map((file) => resolve(file));
    return (run) =>
      importExports({
        run,
        files,
        complete,
        projects,
        clock,
        report: (diagnostic) => options.onProgress?.({ type: 'diagnostic', diagnostic }),
      });
  }
  if (source === 'state' && content) {
    const { captureStateContent } = await import('../backends/piped-state.ts');
    const { roots } = (await scanSelectedWorkspace(options, runSelection)).terraform;
    return async (run) => captureStateContent({ run, content, roots, stack, clock });
  }

  const { provider, prepare } = await selectCollector(source, options, runSelection);
  const createConsentError = (reason: string, suffix = ''): UsageError =>
    new UsageError(`${reason} Nothing was sent to ${SOURCE_TITLES[provider]}.${suffix}`);
  if (!options.consent?.includes(provider) && !options.prompter) {
    const pipeHint = source === 'state' ? '\nOr pipe a state in: terraform state pull | stocktake capture state' : '';
    throw createConsentError(
      `No consent: run this in a terminal, or give --consent ${provider}. --dry-run shows what would be called.`,
      pipeHint,
    );
  }
  const answer = await (await prepare()).requestConsent();
  if (!answer.agreed) throw createConsentError('You declined.');
  return answer.capture;
}

/** Returns the provider whose consent the source needs, and the function that plans its capture. */
async function selectCollector(
  source: SourceName,
  options: CaptureOptions,
  runSelection: RunSelection,
): Promise<{ provider: Provider; prepare(): Promise<PlannedCapture> }> {
  const settings = { ...options, env: options.env ?? process.env, resume: options.fresh ? false : options.resume };
  const readWorkspaceTerraform = async (): Promise<TerraformAnalysis> =>
    (await scanSelectedWorkspace(options, runSelection)).terraform;
  if (source !== 'state') {
    const getDeclaredScopes = async (): Promise<string[]> =>
      getProviderModule(source).listDeclaredScopes?.(await readWorkspaceTerraform()) ?? [];
    return { provider: source, prepare: () => prepareCapture(source, { ...settings, getDeclaredScopes }) };
  }
  const { roots } = await readWorkspaceTerraform();
  const { provider, loadCollector } = selectStateBackend(roots);
  return {
    provider,
    prepare: async () =>
      prepareCollector({ provider, source, collector: await loadCollector(roots, options.stack) }, settings),
  };
}

/** Most captures are told their scope, and never load the Terraform reader. */
async function scanSelectedWorkspace(options: CaptureOptions, runSelection: RunSelection): Promise<WorkspaceScan> {
  const { scanWorkspace } = await import('../pipeline/scan.ts');
  const run = findSelectedRun(runSelection);
  return scanWorkspace(
    runSelection.workspace,
    resolveInputs({ ...options, env: options.env ?? process.env }, runSelection.workspace, resolve()),
    run ? openCaptures(run) : null,
  );
}

function toRunSelection(options: CaptureOptions): RunSelection {
  const { directory, run, fresh, resume, initiatedBy, signal, onProgress, clock = systemClock() } = options;
  const use = fresh ? 'fresh' : resume ? 'newest' : 'recent';
  const onWait = (message: string): void => onProgress?.({ type: 'diagnostic', diagnostic: createNotice(message) });
  return { workspace: resolveWorkspace(directory), run, use, initiatedBy, now: clock.now(), queue: { signal, onWait } };
}
