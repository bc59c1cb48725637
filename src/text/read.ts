import { readFileSync, statSync } from 'node:fs';
import { getErrorCode, StocktakeError } from '../model/diagnostic.ts';
import { decodeText } from './decode.ts';

export const MEGABYTE = 1024 * 1024;

/** Just under the longest string that Node.js can hold. */
export const MAX_TEXT_BYTES = 500 * MEGABYTE;

/** A file that cannot be used. `problem` never quotes the file, which may hold secrets. */
export class UnreadableFile extends StocktakeError {
  override name = 'UnreadableFile';
  readonly file: string;
  readonly problem: string;
  readonly line: number | undefined;

  constructor(file: string, problem: string, line?: number) {
    super(`${file}${line === undefined ? '' : `:${line}`}: ${problem}`);
    this.file = file;
    this.problem = problem;
    this.line = line;
  }
}

const READ_ERROR_MESSAGES: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'cannot be read: permission denied',
  EPERM: 'cannot be read: permission denied',
  ELOOP: 'is a link that leads in a circle',
};

/**
 * Reads a file of at most `limit` bytes, refusing a larger one before reading any of it. Reading a pipe or a device may
 * never end, so those are refused unless `allowPipe` says that the user named the path.
 */
export function readBytes(path: string, maxBytes: number = MAX_TEXT_BYTES, allowPipe: boolean = false): Buffer {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new UnreadableFile(path, 'is a directory, not a file');
    if (!stats.isFile() && !allowPipe) throw new UnreadableFile(path, 'is not a regular file');
    if (stats.size > maxBytes) {
      throw new UnreadableFile(path, `is ${toMegabytes(stats.size)} MB, over the limit of ${toMegabytes(maxBytes)} MB`);
    }
    return readFileSync(path);
  } catch (error) {
    throw asUnreadable(path, error);
  }
}

/** A system error as an `UnreadableFile`. Any other error is returned as it is. */
export function asUnreadable(file: string, error: unknown): unknown {
  const code = getErrorCode(error);
  return code === null ? error : new UnreadableFile(file, READ_ERROR_MESSAGES[code] ?? `cannot be read (${code})`);
}

export function readText(path: string, maxBytes?: number): string {
  return decodeText(readBytes(path, maxBytes));
}

function toMegabytes(bytes: number): number {
  return Math.ceil((bytes / MEGABYTE) * 10) / 10;
}
