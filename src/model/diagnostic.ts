import { type MessageText, type StoredMessages, withMessages } from './message.ts';

/** A location in a file. The path is POSIX, and relative to the workspace when the file is inside it. */
export interface SourceLocation {
  file: string;
  /** Starts at 1. */
  line: number;
}

/** A warning or notice that did not stop the work. It never quotes a file's values. */
export interface Diagnostic {
  severity: 'warning' | 'notice';
  /** What happened and what to do about it. */
  message: string;
  /** The code and parameters of `message`, if it can reach an artifact or a report. */
  messages?: StoredMessages;
  file?: string;
  line?: number;
}

export function createWarning(message: MessageText, location?: { file: string; line?: number }): Diagnostic {
  return { severity: 'warning', ...withMessages({ message }), ...location };
}

export function createNotice(message: MessageText, location?: { file: string; line?: number }): Diagnostic {
  return { severity: 'notice', ...withMessages({ message }), ...location };
}

export function describeDiagnostic({ file, line, message }: Diagnostic): string {
  if (file === undefined) return message;
  return `${file}${line === undefined ? '' : `:${line}`}: ${message}`;
}

/** An expected failure. Its message gives the cause, the location and the remediation, and no stack trace is shown. */
export class StocktakeError extends Error {
  override name = 'StocktakeError';
  readonly exitCode: number;

  constructor(message: string, exitCode: number = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** A wrong flag or argument, or missing consent. */
export class UsageError extends StocktakeError {
  override name = 'UsageError';

  constructor(message: string) {
    super(message, 2);
  }
}

/** The `code` of a Node.js system error, such as `ENOENT`. */
export function getErrorCode(error: unknown): string | null {
  const code = error instanceof Error && 'code' in error ? error.code : null;
  return typeof code === 'string' ? code : null;
}
