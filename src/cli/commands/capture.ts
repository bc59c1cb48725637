import { Argument, type Command } from 'commander';
import type { CaptureResult } from '../../api/capture.ts';
import { createNotice, createWarning, type Diagnostic, StocktakeError, UsageError } from '../../model/diagnostic.ts';
import { SOURCE_TITLES, SOURCES, type SourceName } from '../../model/provider.ts';
import { createTerminalStyle, escapeControlCharacters } from '../../report/terminal/style.ts';
import {
  addCaptureFlags,
  addRunFlags,
  addTerraformFlags,
  type CaptureFlags,
  collectFlagValues,
  DIRECTORY_ARGUMENT,
  type TerraformFlags,
  toCaptureSettings,
  toTerraformInputFlags,
} from '../flags.ts';
import { addRunArguments, type RunPaths } from '../run-paths.ts';
import type { Terminal } from '../terminal.ts';

interface Flags extends CaptureFlags, TerraformFlags {
  spendOnly?: boolean;
  fromFile?: string[];
  complete?: boolean;
  stack?: string;
}

export function defineCapture(program: Command, terminal: Terminal): void {
  const command = program
    .command('capture')
    .description('read one provider, or Terraform state, into a run')
    .addArgument(new Argument('<SOURCE>', 'what to capture').choices(SOURCES))
    .argument(...DIRECTORY_ARGUMENT);
  addCaptureFlags(command)
    .optionsGroup('Spend:')
    .option('--spend-only', 'skip the inventory calls')
    .option('--month <YYYY-MM>', 'the month to capture')
    .optionsGroup('Without the network:')
    .option('--from-file <FILE>', 'capture gcp from an asset export; repeats', collectFlagValues)
    .option('--complete', 'the exports list everything, so they can prove a resource missing')
    .option('--stack <NAME>', 'capture state: the stack or root that the state belongs to');
  addTerraformFlags(addRunFlags(command)).action((source: SourceName, directory: string | undefined, flags: Flags) =>
    runCapture(source, directory, flags, terminal),
  );
}

async function runCapture(
  source: SourceName,
  directory: string | undefined,
  flags: Flags,
  terminal: Terminal,
): Promise<void> {
  const { capture, planCapture } = await import('../../api/capture.ts');
  const { run, fresh, initiatedBy, spendOnly, fromFile, complete, stack } = flags;
  const options = {
    directory,
    run,
    fresh,
    initiatedBy,
    spendOnly,
    fromFile,
    complete,
    stack,
    ...toTerraformInputFlags(flags),
    ...toCaptureSettings(flags, terminal),
  };
  terminal.reportDiagnostics(getInapplicableFlagWarnings(source, flags));
  if (flags.dryRun) {
    if (fromFile) throw new UsageError('--from-file makes no call, so --dry-run has nothing to show.');
    return (await import('../output.ts')).printPlans([await planCapture(source, options)], flags.json, terminal);
  }

  const stateContent = source === 'state' ? await readPipedState(flags, terminal) : undefined;
  const { result, interrupted } = await terminal.runInterruptible(async (signal) => ({
    result: await capture(source, { ...options, stateContent, signal }),
    interrupted: signal.aborted,
  }));
  const runPaths = { directory, run };
  await printCapture(result, runPaths, flags, terminal);
  const resumeCommand = `stocktake capture ${source} --resume (and the same consent and scope flags)`;
  if (interrupted)
    throw new StocktakeError(`Interrupted. What was captured is kept; continue with: ${resumeCommand}`, 130);
  if (!result.captured) throw new StocktakeError(`Nothing was captured from ${SOURCE_TITLES[source]}.`);
  if (result.source.status === 'interrupted') {
    const remediation = `What was captured is kept; renew it and continue with: ${addRunArguments(resumeCommand, runPaths)}`;
    terminal.printStderr(`The credential was refused part way. ${remediation}`);
  }
}

/** A warning and not an error, since a script may pass the same flags to each source. */
function getInapplicableFlagWarnings(source: SourceName, flags: Flags): Diagnostic[] {
  const scopeFlags = {
    gcp: {
      '--project': flags.project,
      '--folder': flags.folder,
      '--organization': flags.organization,
      '--billing-table': flags.billingTable,
    },
    heroku: { '--app': flags.app, '--team': flags.team },
    openai: { '--openai-project': flags.openaiProject },
    state: { '--stack': flags.stack },
  };
  const applicableFlags = Object.keys(scopeFlags[source]).join(', ');
  return SOURCES.filter((other) => other !== source).flatMap((other) =>
    Object.entries(scopeFlags[other])
      .filter(([, value]) => value !== undefined)
      .map(([flag]) =>
        createWarning(
          `${flag} is for capture ${other}, and has no effect here. This scope is set by ${applicableFlags}.`,
        ),
      ),
  );
}

/** With consent for Google Cloud the backends are read, and an idle stdin, as CI leaves open, is not awaited. */
async function readPipedState({ consent }: Flags, terminal: Terminal): Promise<Uint8Array | undefined> {
  if (consent?.includes('gcp')) {
    terminal.reportDiagnostics([
      createNotice(
        'With --consent gcp the gcs backends are read, and stdin is not. To pipe a state in, leave that flag out.',
      ),
    ]);
    return undefined;
  }
  const { MAX_TEXT_BYTES } = await import('../../text/read.ts');
  const content = await terminal.readInput(MAX_TEXT_BYTES);
  if (content?.length !== 0) return content ?? undefined;
  terminal.reportDiagnostics([
    createNotice('Standard input was empty. If a state was meant to be piped in, its command printed none.'),
  ]);
  return undefined;
}

async function printCapture(
  result: CaptureResult,
  runPaths: RunPaths,
  { json, spendOnly }: Flags,
  terminal: Terminal,
): Promise<void> {
  const { formatGapLines, formatSourceRow } = await import('../../report/terminal/completeness.ts');
  for (const line of formatGapLines(result.gaps, createTerminalStyle(false, 400), 20))
    terminal.printStderr(addRunArguments(line.replace(/^ {2}[!-]/, 'warning:'), runPaths));
  if (json) return terminal.printJson(result);
  if (!result.captured) return;
  const [title, status, details] = formatSourceRow(result.source, terminal.clock.now());
  const nextCommand = spendOnly || result.source.provider === 'openai' ? 'spend' : 'parse';
  terminal.print([
    `${title}: ${status}; ${details}`,
    `Run: ${escapeControlCharacters(result.run)}`,
    addRunArguments(`Next: stocktake ${nextCommand}`, runPaths),
  ]);
}
