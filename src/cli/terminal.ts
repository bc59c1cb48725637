import type { Environment, Progress, Prompter } from '../collect/collector.ts';
import type { Clock } from '../model/clock.ts';
import type { Diagnostic } from '../model/diagnostic.ts';
import type { TerminalStyle } from '../report/terminal/style.ts';

/** The process, as a command sees it. */
export interface Terminal {
  /** Writes a result to stdout, as it is. */
  write(content: string | Uint8Array): void;
  /** Writes lines of a result to stdout. External text must have passed through `escapeControlCharacters`. */
  print(lines: string | string[]): void;
  /** Prints the result of `--json`. */
  printJson(value: unknown): void;
  /** Writes a remark to stderr. */
  printStderr(text: string): void;
  /** Writes warnings and notices to stderr. */
  reportDiagnostics(diagnostics: readonly Diagnostic[]): void;
  reportProgress(progress: Progress): void;
  setExitCode(code: number): void;
  /** Null when stdin is a terminal. */
  readInput(maxBytes: number): Promise<Buffer | null>;
  /** A signal that aborts on Ctrl-C or SIGTERM while `callback` runs, so that it can save what it has. */
  runInterruptible<Result>(callback: (signal: AbortSignal) => Promise<Result>): Promise<Result>;
  /** Null without a terminal. */
  prompter: Prompter | null;
  style: TerminalStyle;
  env: Environment;
  cwd: string;
  /** Fixed by `SOURCE_DATE_EPOCH`. */
  clock: Clock;
}
