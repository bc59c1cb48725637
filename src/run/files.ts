import { randomInt } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { getErrorCode, StocktakeError } from '../model/diagnostic.ts';
import { MAX_TEXT_BYTES, MEGABYTE } from '../text/read.ts';

/** A run describes the infrastructure in detail, so only its owner may read it. */
export const FILE_MODE = 0o600;
const DIRECTORY_MODE = 0o700;

export const TEMPORARY_FILE = /\.\d+\.tmp$/;

const WRITE_ERROR_MESSAGES: Record<string, string> = {
  ENOSPC: 'the disk is full. Free some space and run the command again',
  EDQUOT: 'the disk quota is used up. Free some space and run the command again',
  EFBIG: 'the file is larger than this system allows',
  EACCES: 'permission denied. Choose a directory that you can write to',
  EPERM: 'permission denied. Choose a directory that you can write to',
  EROFS: 'the file system is read-only. Choose a directory that you can write to',
  EISDIR: 'it is a directory',
  ENOTDIR: 'a part of that path is a file',
  EEXIST: 'a part of that path is a file',
};

export class WriteError extends StocktakeError {
  override name = 'WriteError';
}

/** Runs a write, turning a system error into a message that names the file and the remediation. */
export function runWrite<Result>(path: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    const code = getErrorCode(error);
    if (code === null || !code.startsWith('E') || code.startsWith('ERR_')) throw error;
    throw new WriteError(`Cannot write ${path}: ${WRITE_ERROR_MESSAGES[code] ?? code}.`);
  }
}

export function createDirectory(path: string): void {
  runWrite(path, () => mkdirSync(path, { recursive: true, mode: DIRECTORY_MODE }));
}

/** Writes a file so that a reader, or a crash, finds the old content or the new and never a part. */
export function writeAtomic(path: string, content: string | Uint8Array | Iterable<Uint8Array>): void {
  const temporaryPath = `${path}.${randomInt(1e9)}.tmp`;
  createDirectory(dirname(path));
  runWrite(path, () => {
    try {
      const file = openSync(temporaryPath, 'w', FILE_MODE);
      try {
        const isSingleChunk = typeof content === 'string' || content instanceof Uint8Array;
        for (const chunk of isSingleChunk ? [content] : content) writeFileSync(file, chunk);
        fsyncSync(file);
      } finally {
        closeSync(file);
      }
      renameSync(temporaryPath, path);
    } finally {
      rmSync(temporaryPath, { force: true });
    }
  });
}

/** A temporary file of this age is stale: no write takes that long. */
const TEMPORARY_FILE_EXPIRY_MS = 60_000;

/** Removes the stale temporary files of a file, in a directory that no lock protects. */
export function removeExpiredTemporaryFiles(path: string): void {
  const directory = dirname(path);
  runWrite(path, () => {
    for (const name of existsSync(directory) ? readdirSync(directory) : []) {
      if (!TEMPORARY_FILE.test(name) || name.replace(TEMPORARY_FILE, '') !== basename(path)) continue;
      const stats = lstatSync(join(directory, name), { throwIfNoEntry: false });
      if (stats?.isFile() && Date.now() - stats.mtimeMs > TEMPORARY_FILE_EXPIRY_MS)
        rmSync(join(directory, name), { force: true });
    }
  });
}

/** A list longer than this is written an item to a line, which is smaller, quicker and still easy to search. */
const MAX_INDENTED_LIST_LENGTH = 1000;

/** Writes an object as indented JSON, in pieces, and refuses one that could not be read back. */
export function writeJson(path: string, value: object, maxBytes: number = MAX_TEXT_BYTES): void {
  const createSizeLimitError = (): WriteError =>
    new WriteError(
      `${path} would be over the limit of ${maxBytes / MEGABYTE} MB. Take fewer projects or states in one run.`,
    );
  function* encodeChunks(): Generator<Uint8Array> {
    let size = 0;
    for (const text of generateJsonChunks(value)) {
      const chunk = Buffer.from(text);
      size += chunk.length;
      if (size > maxBytes) throw createSizeLimitError();
      yield chunk;
    }
  }
  try {
    writeAtomic(path, encodeChunks());
  } catch (error) {
    // A single piece was longer than the longest string.
    throw error instanceof RangeError ? createSizeLimitError() : error;
  }
}

function* generateJsonChunks(value: object): Generator<string> {
  let separator = '\n';
  yield '{';
  for (const [key, item] of Object.entries(value)) {
    if (item === undefined) continue;
    const start = `${separator}  ${JSON.stringify(key)}: `;
    separator = ',\n';
    if (!Array.isArray(item) || item.length <= MAX_INDENTED_LIST_LENGTH) {
      yield start + JSON.stringify(item, null, 2).replaceAll('\n', '\n  ');
      continue;
    }
    for (let offset = 0; offset < item.length; offset += MAX_INDENTED_LIST_LENGTH) {
      const lines = item.slice(offset, offset + MAX_INDENTED_LIST_LENGTH).map((element) => JSON.stringify(element));
      yield `${offset === 0 ? `${start}[` : ','}\n    ${lines.join(',\n    ')}`;
    }
    yield '\n  ]';
  }
  yield '\n}\n';
}
