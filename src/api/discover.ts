import type { PlannedCapture } from '../collect/capture.ts';
import type { Prompter } from '../collect/collector.ts';
import type { PlanDescription } from '../collect/consent.ts';
import { createNotice, createWarning, type Diagnostic, StocktakeError, UsageError } from '../model/diagnostic.ts';
import type { Gap } from '../model/drift-report.ts';
import { withMessages } from '../model/message.ts';
import { getCloudForType, PROVIDERS, type Provider, SOURCE_TITLES } from '../model/provider.ts';
import { PIPELINE_MESSAGES } from '../pipeline/messages.ts';
import { getProviderModule } from '../providers/registry.ts';
import { formatRunRows } from '../report/terminal/runs.ts';
import { type CaptureSet, openCaptures } from '../run/captures.ts';
import { findSelectedRun, listRuns, withRun } from '../run/directory.ts';
import { WriteError } from '../run/files.ts';
import { readInputs, updateInputs, updateStatus } from '../run/status.ts';
import { type LiveOptions, toCaptureResult } from './capture.ts';
import {
  finishParse,
  guardReentry,
  type ParseJob,
  type ParseOptions,
  type ParseResult,
  prepareParse,
  readWorkspaceSources,
  type WorkspaceSources,
} from './parse.ts';
import { prepareCapture } from './prepare-capture.ts';

export interface DiscoverOptions extends ParseOptions, LiveOptions {}

/** The user stopped the command. What had been captured is kept. */
class InterruptedError extends StocktakeError {
  override name = 'Interrupted';

  constructor(command: string) {
    super(
      `Interrupted. What was captured is kept; continue with: stocktake ${command} --resume (and the same other arguments)`,
      130,
    );
  }
}

/**
 * The main job: scans the workspace, offers each live source once, captures those agreed to, and parses. It starts a
 * new run unless told otherwise or, with a `prompter`, asks. Resolves to null when the user cancels.
 */
export async function discover(options: DiscoverOptions): Promise<ParseResult | null> {
  const prepared = prepareParse(options);
  const answer = await chooseRun(prepared, options);
  if (answer === 'cancel') return null;
  const job: ParseJob = {
    ...prepared,
    runSelection: { ...prepared.runSelection, use: answer === 'fresh' ? 'fresh' : 'newest' },
  };
  const resume = answer === 'named' ? undefined : answer === 'resume';
  guardReentry(job);

  return withRun(job.runSelection, async (run) => {
    const previousCaptures = openCaptures(run);
    const sources = await readWorkspaceSources(job, previousCaptures);
    const { consentedCount, captureFailures } = await captureConsentedProviders(
      job,
      { ...options, resume },
      sources,
      previousCaptures,
    );
    const result = await finishParse(
      job,
      sources,
      consentedCount > 0 ? openCaptures(run) : previousCaptures,
      captureFailures,
    );
    const allCapturesFailed = consentedCount > 0 && captureFailures.length === consentedCount;
    return allCapturesFailed && result.exitCode === 0 ? { ...result, exitCode: 1 } : result;
  });
}

/** What `discover` would offer. It reads no credential, sends nothing and writes nothing. */
export async function planDiscover(options: DiscoverOptions): Promise<PlanDescription[]> {
  const job = prepareParse({ ...options, fresh: !options.resume });
  const run = findSelectedRun(job.runSelection);
  const sources = await readWorkspaceSources(job, run ? openCaptures(run) : null);
  const plans: PlanDescription[] = [];
  for (const provider of PROVIDERS.filter(
    (candidate) => getProviderLikelihood(candidate, options, sources) === 'likely',
  )) {
    try {
      plans.push((await prepareConsentRequest(provider, { ...options, prompter: null }, sources)).plan);
    } catch (error) {
      if (!(error instanceof UsageError) || options.consent?.includes(provider)) throw error;
      options.onProgress?.({ type: 'diagnostic', diagnostic: createNotice(error.message) });
    }
  }
  return plans;
}

async function chooseRun(
  { runSelection }: ParseJob,
  { fresh, resume, prompter }: DiscoverOptions,
): Promise<'fresh' | 'resume' | 'named' | 'cancel'> {
  if (fresh || resume) return fresh ? 'fresh' : 'resume';
  if (runSelection.run !== undefined) return 'named';
  const runs = prompter ? listRuns(runSelection.workspace) : [];
  if (!prompter || !runs[0]) return 'fresh';
  prompter.show(formatRunRows(runs.slice(0, 5), runSelection.now).join('\n'));
  return prompter.choose('This workspace has earlier runs.', [
    { value: 'resume', label: `Resume: continue with ${runs[0].name}` },
    { value: 'fresh', label: 'Fresh: start a new run' },
    { value: 'cancel', label: 'Cancel' },
  ]);
}

async function captureConsentedProviders(
  job: ParseJob,
  options: DiscoverOptions,
  sources: WorkspaceSources,
  previousCaptures: CaptureSet,
): Promise<{ consentedCount: number; captureFailures: Gap[] }> {
  const { run } = previousCaptures;
  const { consent = [], prompter = null } = options;
  const reportDiagnostic = (diagnostic: Diagnostic): void => options.onProgress?.({ type: 'diagnostic', diagnostic });
  let declined = options.resume === false ? [] : readInputs(run).declined;
  const isResolved = (provider: Provider): boolean =>
    declined.includes(provider) ||
    (getProviderModule(provider).loadScriptGenerator !== undefined && previousCaptures.vendorManifest !== null) ||
    (options.resume !== false && previousCaptures.getSources(provider).at(-1)?.status === 'complete');

  // Planned first, so that an invalid flag stops the command before any request is sent.
  const consented = new Map<Provider, PlannedCapture>();
  for (const provider of consent) consented.set(provider, await prepareConsentRequest(provider, options, sources));

  const captureFailures: Gap[] = [];
  let consentedCount = 0;
  for (const provider of PROVIDERS) {
    const title = SOURCE_TITLES[provider];
    const likelihood = getProviderLikelihood(provider, options, sources);
    if (!consented.has(provider) && (likelihood === 'none' || isResolved(provider))) continue;
    if (!consented.has(provider) && !prompter) {
      if (likelihood === 'likely')
        reportDiagnostic(
          createNotice(`${title} is not read: there is no terminal to ask on. Give --consent ${provider} to read it.`),
        );
      continue;
    }
    const consentRequest =
      consented.get(provider) ??
      (prompter && (await prepareInteractiveConsentRequest(provider, options, sources, prompter, reportDiagnostic)));
    const answer = await consentRequest?.requestConsent();
    declined = [...declined.filter((other) => other !== provider), ...(answer?.agreed ? [] : [provider])];
    updateInputs(run, { declined });
    if (!answer?.agreed) continue;

    consentedCount += 1;
    const failure = await answer.capture(run).then(
      (record) => {
        const { captured, gaps } = toCaptureResult(run, record);
        return captured ? null : [gaps[0]?.detail, gaps[0]?.advice].filter(Boolean).join('. ');
      },
      (error: unknown) => {
        if (error instanceof StocktakeError && error.exitCode === 1 && !(error instanceof WriteError))
          return error.message;
        throw error;
      },
    );
    updateStatus(run, job.clock.now());
    if (options.signal?.aborted) throw new InterruptedError('discover');
    if (failure === null) continue;
    reportDiagnostic(createWarning(`Nothing was captured from ${title}. ${failure}`));

    captureFailures.push({
      provider,
      scope: null,
      kind: null,
      reason: 'capture_failed',
      ...withMessages({
        detail: PIPELINE_MESSAGES.nothingCaptured({ title }),
        advice: PIPELINE_MESSAGES.captureAgain({ provider }),
      }),
      closable: true,
    });
  }
  return { consentedCount, captureFailures };
}

/** A provider that nothing in the workspace points to gets one short question before its scope is asked for. */
async function prepareInteractiveConsentRequest(
  provider: Provider,
  options: DiscoverOptions,
  sources: WorkspaceSources,
  prompter: Prompter,
  reportDiagnostic: (diagnostic: Diagnostic) => void,
): Promise<PlannedCapture | null> {
  const title = SOURCE_TITLES[provider];
  if (
    getProviderLikelihood(provider, options, sources) === 'possible' &&
    !(await prompter.confirm(`No Terraform for ${title} was found. Look at ${title} too?`))
  )
    return null;
  try {
    return await prepareConsentRequest(provider, options, sources);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    reportDiagnostic(createNotice(`${title} is not read. ${error.message}`));
    return null;
  }
}

function prepareConsentRequest(
  provider: Provider,
  options: DiscoverOptions,
  { scan }: WorkspaceSources,
): Promise<PlannedCapture> {
  return prepareCapture(provider, {
    ...options,
    env: options.env ?? process.env,
    getDeclaredScopes: async () => getProviderModule(provider).listDeclaredScopes?.(scan.terraform) ?? [],
  });
}

function getProviderLikelihood(
  provider: Provider,
  options: DiscoverOptions,
  { scan, code }: WorkspaceSources,
): 'likely' | 'possible' | 'none' {
  const { scopeOptions, isInUse } = getProviderModule(provider);
  const hasScope = scopeOptions.some((name) => String(options[name] ?? '') !== '');
  if (options.consent?.includes(provider) || hasScope) return 'likely';
  if (isInUse) return isInUse({ env: options.env ?? process.env, code }) ? 'likely' : 'none';
  const { resources, blockers } = scan.terraform;
  if (
    resources.some(({ type }) => getCloudForType(type) === provider) ||
    blockers.some(({ clouds }) => clouds?.some((cloud) => cloud === provider))
  )
    return 'likely';
  // With no Terraform at all, the live account is the only source of an inventory.
  return resources.length === 0 && !options.prompter ? 'likely' : 'possible';
}
