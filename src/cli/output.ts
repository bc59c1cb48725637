import type { ParseResult } from '../api/parse.ts';
import { formatPlanLines, type PlanDescription } from '../collect/consent.ts';
import { SOURCE_TITLES } from '../model/provider.ts';
import { PROVIDER_PRESENTERS } from '../providers/registry.ts';
import { alignColumns, escapeControlCharacters, wrapTerminalLine } from '../report/terminal/style.ts';
import { formatSummaryLines } from '../report/terminal/summary.ts';
import { formatHandoffLines, GateRefusal, type Handoff } from '../run/handoff.ts';
import { readStatus } from '../run/status.ts';
import { addRunArguments, addRunArgumentsToDiagnostic, type RunPaths } from './run-paths.ts';
import type { Terminal } from './terminal.ts';

const REPORT_COMMAND = 'stocktake report --format html --out report.html';

/** Runs `discover` or `parse`, and prints how it ended. */
export async function printParse(
  runJob: () => Promise<ParseResult | null>,
  { json, ...runPaths }: RunPaths & { json?: boolean },
  terminal: Terminal,
): Promise<void> {
  let result: ParseResult | null;
  try {
    result = await runJob();
  } catch (error) {
    if (!(error instanceof GateRefusal)) throw error;
    const handoff = { ok: false, artifacts: [], failures: [error.failure] };
    if (json) terminal.printJson({ handoff, exit_code: 1 });
    printHandoff(handoff, json, terminal, runPaths);
    return terminal.setExitCode(1);
  }
  if (result) printResult(result, terminal.clock.now(), json && {}, terminal, runPaths);
  else terminal.printStderr('Cancelled. Nothing was changed.');
}

/** `json` holds further keys for the JSON form, and asks for it. Without a `runPaths`, no report is suggested. */
export function printResult(
  result: ParseResult,
  now: Date,
  json: object | false | undefined,
  terminal: Terminal,
  inputPaths?: RunPaths,
): void {
  const runPaths = { ...inputPaths, vendorMade: result.vendorMade };
  const { run, artifacts, sources, gaps, files, diagnostics, handoff, ruling: failOnResult, exitCode } = result;
  terminal.reportDiagnostics(diagnostics.map((diagnostic) => addRunArgumentsToDiagnostic(diagnostic, runPaths)));
  if (json) {
    const { drift = null, preview = null } = artifacts;
    terminal.printJson({
      run,
      ...json,
      exit_code: exitCode,
      handoff,
      sources,
      gaps,
      inputs: files,
      diagnostics,
      preview,
      drift,
    });
  } else {
    const { style } = terminal;
    const { bold } = style.colours;
    // Folded last, so that a command is still on one line when it is looked for.
    const lines = formatSummaryLines(result, now, { ...style, width: Number.POSITIVE_INFINITY }, PROVIDER_PRESENTERS);
    terminal.print(lines.flatMap((line) => wrapTerminalLine(addRunArguments(line, runPaths), style)));
    if (handoff.ok && inputPaths) terminal.print(`${bold('Report:')} ${addRunArguments(REPORT_COMMAND, runPaths)}`);
    if (handoff.ok)
      terminal.print(`${bold('Next phase:')} ${escapeControlCharacters(readStatus(run)?.current_phase ?? '')}`);
  }
  printHandoff(handoff, Boolean(json), terminal, runPaths);
  if (failOnResult) terminal.printStderr(`--fail-on is met: ${failOnResult.why}.`);
  terminal.setExitCode(exitCode);
}

/** With `--json` the hand-off lines go to stderr, so that stdout is JSON alone. */
export function printHandoff(
  handoff: Handoff,
  json: boolean | undefined,
  terminal: Terminal,
  runPaths: RunPaths,
): void {
  for (const line of formatHandoffLines(handoff).map(escapeControlCharacters))
    (json ? terminal.printStderr : terminal.print)(line);
  for (const { message } of handoff.failures)
    terminal.printStderr(`error: ${addRunArguments(escapeControlCharacters(message), runPaths)}`);
}

export function printPlans(plans: PlanDescription[], json: boolean | undefined, terminal: Terminal): void {
  if (json) {
    terminal.printJson({ dry_run: true, plans });
    return;
  }
  for (const plan of plans) {
    const calls = alignColumns(plan.calls.map(({ method, host, path, times }) => [`${method} ${host}${path}`, times]));
    terminal.print([
      terminal.style.colours.bold(SOURCE_TITLES[plan.provider]),
      ...formatPlanLines(plan, calls).map(escapeControlCharacters),
      '',
    ]);
  }
  terminal.print('This was a dry run: no credential was read, nothing was sent and nothing was written.');
}
