import { closeSync, createReadStream, existsSync, openSync, readSync, statSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getErrorCode } from '../../../model/diagnostic.ts';
import type { JsonObject } from '../../../model/json.ts';
import { decodeText, transcodeToUtf8 } from '../../../text/decode.ts';
import { MEGABYTE, readBytes, UnreadableFile } from '../../../text/read.ts';

/** The asset inventory caps an asset far below this. A saved response of a thousand assets fits too. */
const MAX_RECORD_BYTES = 100 * MEGABYTE;

type ExportRecord = { line: number } & ({ object: JsonObject } | { problem: string });

const [QUOTE, BACKSLASH, NEWLINE] = [0x22, 0x5c, 0x0a];
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = [0x7b, 0x7d, 0x5b, 0x5d];

/** White space, commas, byte order marks, and the mark with which old Windows tools end a file. */
const SEPARATOR_BYTES = new Set([0x20, 0x09, 0x0d, 0x0a, 0x2c, 0xef, 0xbb, 0xbf, 0x1a]);

/**
 * The top-level objects of a file of any size, whether it is one JSON array or has an object to a line. A broken
 * line is reported, and reading continues with the next.
 */
export async function* readExportRecords(file: string): AsyncGenerator<ExportRecord[]> {
  const splitter = new RecordSplitter(file);
  try {
    for await (const chunk of readUtf8Chunks(file)) yield splitter.processChunk(chunk);
  } catch (error) {
    const code = getErrorCode(error);
    if (code === null) throw error;
    yield [
      { line: splitter.line, problem: code.startsWith('Z_') ? 'is a damaged gzip file' : `cannot be read (${code})` },
    ];
    return;
  }
  yield splitter.end();
}

function readUtf8Chunks(file: string): AsyncGenerator<Buffer> {
  // Before the stream is opened: if this throws, an open stream would emit an error that has no listener.
  const isCompressed = isGzipFile(file);
  const raw = createReadStream(file, { highWaterMark: MEGABYTE });
  const source = isCompressed ? pipeline(raw, createGunzip(), () => {}) : raw;
  return transcodeToUtf8(source);
}

/** Throws for a file that is absent or a directory, with the same message as for every other input. */
export function checkReadable(file: string): void {
  if (!existsSync(file) || statSync(file).isDirectory()) readBytes(file);
}

function isGzipFile(file: string): boolean {
  // Looking into a pipe would use up its first bytes.
  if (!statSync(file).isFile()) return false;
  const [start, descriptor] = [Buffer.alloc(2), openSync(file, 'r')];
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  return start[0] === 0x1f && start[1] === 0x8b;
}

/** Finds where each object ends by counting braces, and leaves the parsing to `JSON.parse`. */
class RecordSplitter {
  line = 1;
  private firstLine = 1;
  private depth = 0;
  private arrayDepth = 0;
  private state: 'plain' | 'string' | 'escape' | 'skipping' = 'plain';
  private previousByte = 0;
  private parts: Buffer[] = [];
  private size = 0;
  private isBlank = true;
  private readonly file: string;

  constructor(file: string) {
    this.file = file;
  }

  processChunk(chunk: Buffer): ExportRecord[] {
    const records: ExportRecord[] = [];
    let start = 0;
    this.isBlank &&= chunk.every((byte) => SEPARATOR_BYTES.has(byte));
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index] ?? 0;
      if (byte === NEWLINE) {
        if (this.state === 'string' || this.state === 'escape') records.push(this.discardRecord());
        this.state = 'plain';
        this.line += 1;
      } else if (this.state === 'string') {
        if (byte === QUOTE) this.state = 'plain';
        else if (byte === BACKSLASH) this.state = 'escape';
      } else if (this.state === 'escape') {
        this.state = 'string';
      } else if (this.state === 'skipping') {
        // The rest of a broken line.
      } else if (byte === OPEN_OBJECT) {
        const startsNextLine =
          (index > 0 ? chunk[index - 1] : this.previousByte) === NEWLINE && this.line === this.firstLine + 1;
        if (this.depth > 0 && startsNextLine && !this.continuesList(chunk, start, index))
          records.push(this.discardRecord());
        if (this.depth++ === 0) [start, this.firstLine] = [index, this.line];
      } else if (this.depth > 0) {
        if (byte === QUOTE) this.state = 'string';
        else if (byte === CLOSE_OBJECT && --this.depth === 0)
          records.push(this.parseRecord(chunk.subarray(start, index + 1)));
      } else if (byte === OPEN_LIST || (byte === CLOSE_LIST && this.arrayDepth > 0)) {
        this.arrayDepth += byte === OPEN_LIST ? 1 : -1;
      } else if (!SEPARATOR_BYTES.has(byte)) {
        records.push({ line: this.line, problem: 'is not valid JSON' });
        this.state = 'skipping';
      }
    }
    this.previousByte = chunk.at(-1) ?? this.previousByte;
    if (this.depth > 0) this.bufferPart(chunk.subarray(start));
    return records;
  }

  end(): ExportRecord[] {
    // A download that failed leaves an empty file, which must not pass for an empty project.
    if (this.isBlank) return [{ line: 1, problem: 'is empty' }];
    return this.depth > 0 || this.arrayDepth > 0
      ? [{ line: this.line, problem: 'is not valid JSON: it ends early' }]
      : [];
  }

  /** A saved response may open its list of assets on its first line, and put one on each of the next. */
  private continuesList(chunk: Buffer, start: number, index: number): boolean {
    return /^\{\s*"(?:assets|results)"\s*:\s*\[\s*$/.test(
      chunk.toString('latin1', start, Math.min(index, start + 100)),
    );
  }

  private bufferPart(part: Buffer): void {
    this.size += part.length;
    if (this.size > MAX_RECORD_BYTES) {
      throw new UnreadableFile(
        this.file,
        `has a record over the limit of ${MAX_RECORD_BYTES / MEGABYTE} MB`,
        this.firstLine,
      );
    }
    this.parts.push(part);
  }

  private parseRecord(last: Buffer): ExportRecord {
    const bytes = this.parts.length === 0 ? last : Buffer.concat([...this.parts, last]);
    try {
      const object: JsonObject = JSON.parse(decodeText(bytes));
      [this.parts, this.size] = [[], 0];
      return { line: this.firstLine, object };
    } catch {
      return this.discardRecord();
    }
  }

  private discardRecord(): ExportRecord {
    [this.parts, this.size, this.depth] = [[], 0, 0];
    return { line: this.firstLine, problem: 'is not valid JSON' };
  }
}
