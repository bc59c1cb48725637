import { type Clock, systemClock } from '../model/clock.ts';
import { type Diagnostic, describeDiagnostic, getErrorCode, StocktakeError, UsageError } from '../model/diagnostic.ts';
import { createTerminalStyle, escapeControlCharacters } from '../report/terminal/style.ts';
import { createProgressLine } from './progress.ts';
import { createTerminalPrompter } from './prompts.ts';
import type { Terminal } from './terminal.ts';

/** Beyond this many, warnings would push the summary off the screen. `--json` has them all. */
const MAX_DIAGNOSTICS = 40;

export function createProcessTerminal(): Terminal {
  const { stdout, stderr, env } = process;
  const interactive = Boolean(stderr.isTTY && process.stdin.isTTY) && env.TERM !== 'dumb';
  const supportsColour = (stream: NodeJS.WriteStream): boolean =>
    Boolean(stream.isTTY) && !env.NO_COLOR && env.TERM !== 'dumb';
  const errorStyle = createTerminalStyle(supportsColour(stderr), stderr.columns || 120);
  const progress = createProgressLine(
    (text) => stderr.write(text),
    Boolean(stderr.isTTY) && env.TERM !== 'dumb',
    errorStyle.width,
  );

  // `stocktake report | head` closes the pipe early, which is no failure.
  stdout.on('error', (error) => {
    if (getErrorCode(error) === 'EPIPE') return;
    printStderr(`error: Cannot write the output (${getErrorCode(error)}).`);
    process.exit(1);
  });
  stderr.on('error', () => {});

  function writeStdout(content: string | Uint8Array): void {
    progress.clear();
    stdout.write(content);
  }

  function printStderr(text: string): void {
    progress.clear();
    stderr.write(`${text}\n`);
  }

  function reportDiagnostics(diagnostics: readonly Diagnostic[]): void {
    const { yellow, dim } = errorStyle.colours;
    for (const diagnostic of diagnostics.slice(0, MAX_DIAGNOSTICS)) {
      const label = diagnostic.severity === 'warning' ? yellow('warning:') : dim('note:');
      printStderr(`${label} ${escapeControlCharacters(describeDiagnostic(diagnostic))}`);
    }
    if (diagnostics.length > MAX_DIAGNOSTICS)
      printStderr(dim(`and ${diagnostics.length - MAX_DIAGNOSTICS} more; --json lists them all`));
  }

  return {
    write: writeStdout,
    print: (lines) => writeStdout(`${[lines].flat().join('\n')}\n`),
    printJson: (value) =>
      writeStdout(`${JSON.stringify(value, null, 2).replace(/[\u007f-\u009f]/g, escapeControlCharacters)}\n`),
    printStderr,
    reportDiagnostics,
    reportProgress: (event) =>
      event.type === 'diagnostic' ? reportDiagnostics([event.diagnostic]) : progress.show(event),
    setExitCode(code) {
      process.exitCode = code;
    },
    readInput,
    runInterruptible,
    prompter: interactive ? createTerminalPrompter(printStderr, progress.clear) : null,
    style: createTerminalStyle(supportsColour(stdout), stdout.columns || Number.POSITIVE_INFINITY),
    env: { ...env },
    cwd: process.cwd(),
    get clock() {
      return createClockFromEpoch(env.SOURCE_DATE_EPOCH);
    },
  };
}

function createClockFromEpoch(epoch: string | undefined): Clock {
  if (!epoch) return systemClock();
  if (!/^\d{1,11}$/.test(epoch))
    throw new UsageError('SOURCE_DATE_EPOCH must be a whole number of seconds since 1970.');
  return systemClock(new Date(Number(epoch) * 1000));
}

async function readInput(maxBytes: number): Promise<Buffer | null> {
  const { fstatSync } = await import('node:fs');
  if (process.stdin.isTTY || fstatSync(0).isCharacterDevice()) return null;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes)
      throw new StocktakeError(`Standard input is over the limit of ${Math.round(maxBytes / 2 ** 20)} MB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The first signal asks the work to stop and save. The second finds no handler, and ends the process. */
async function runInterruptible<Result>(callback: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const removeSignalHandlers = (): void => void process.off('SIGINT', handleSignal).off('SIGTERM', handleSignal);
  function handleSignal(): void {
    removeSignalHandlers();
    controller.abort();
  }
  process.on('SIGINT', handleSignal).on('SIGTERM', handleSignal);
  try {
    return await callback(controller.signal);
  } finally {
    removeSignalHandlers();
  }
}
