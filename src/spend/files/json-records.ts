import { MEGABYTE, UnreadableFile } from '../../text/read.ts';
import type { TextStream } from './text.ts';

/** One record, or one document that is not a list of them. Lists and JSON Lines are streamed, whatever their size. */
const MAX_RECORD_BYTES = 100 * MEGABYTE;

const [NEWLINE, QUOTE, COMMA, BACKSLASH] = [0x0a, 0x22, 0x2c, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

export type RecordHandler = (text: string, line: number) => void;

/** Whether a text starts as JSON does, and not as a title such as `[Draft] costs`. */
export function looksLikeJson(head: Buffer): boolean {
  return /^\s*(?:\{\s*["}]|\[\s*(?:[{[\]"]|[-\d]|$))/.test(head.toString('utf8', 0, 4096));
}

/** Cuts a list of objects, JSON Lines, or objects one after another into the text of each, without parsing it. */
export function splitJsonRecords(stream: TextStream, file: string, onRecord: RecordHandler): Promise<void> {
  const isJsonLines = /^\s*\{[^\n]*\}[ \t]*\n\s*\{/.test(stream.head.toString());
  return (isJsonLines ? splitLines : splitValues)(stream.chunks, new RecordBuffer(file), onRecord);
}

/** The start of a record that continues in the next chunk. */
class RecordBuffer {
  private chunks: Buffer[] = [];
  private size = 0;
  readonly file: string;

  constructor(file: string) {
    this.file = file;
  }

  appendChunk(chunk: Buffer, line: number): void {
    this.size += chunk.length;
    this.chunks.push(chunk);
    if (this.size <= MAX_RECORD_BYTES) return;
    const problem = `has a JSON object over the limit of ${MAX_RECORD_BYTES / MEGABYTE} MB. Give a list of rows, or JSON Lines`;
    throw new UnreadableFile(this.file, problem, line);
  }

  flushText(last: Buffer): string {
    this.size = 0;
    return this.chunks.length === 0 ? last.toString() : Buffer.concat([...this.chunks.splice(0), last]).toString();
  }
}

/** An invalid line does not affect the other lines. */
async function splitLines(
  chunks: AsyncIterable<Buffer>,
  recordBuffer: RecordBuffer,
  onRecord: RecordHandler,
): Promise<void> {
  let line = 1;
  const emitRecord = (last: Buffer): void => {
    const text = recordBuffer.flushText(last).trim();
    if (text !== '') onRecord(text, line);
    line += 1;
  };
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      emitRecord(chunk.subarray(start, end));
      start = end + 1;
    }
    recordBuffer.appendChunk(chunk.subarray(start), line);
  }
  emitRecord(Buffer.alloc(0));
}

async function splitValues(
  chunks: AsyncIterable<Buffer>,
  recordBuffer: RecordBuffer,
  onRecord: RecordHandler,
): Promise<void> {
  let [line, firstLine, depth, listDepth] = [1, 1, 0, 0];
  let [quoted, escaped] = [false, false];
  for await (const chunk of chunks) {
    let start = 0;
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index] ?? 0;
      if (byte === NEWLINE) line += 1;
      if (quoted) {
        quoted = escaped || byte !== QUOTE;
        escaped = !escaped && byte === BACKSLASH;
      } else if (byte === OPEN_OBJECT) {
        if (depth++ === 0) [start, firstLine] = [index, line];
      } else if (depth > 0) {
        if (byte === QUOTE) quoted = true;
        else if (byte === CLOSE_OBJECT && --depth === 0) {
          onRecord(recordBuffer.flushText(chunk.subarray(start, index + 1)), firstLine);
        }
      } else if (byte === OPEN_LIST) listDepth += 1;
      else if (byte === CLOSE_LIST && listDepth > 0) listDepth -= 1;
      else if (byte > 0x20 && byte !== COMMA)
        throw new UnreadableFile(recordBuffer.file, 'is not a JSON list of objects', line);
    }
    if (depth > 0) recordBuffer.appendChunk(chunk.subarray(start), firstLine);
  }
  if (depth > 0 || listDepth > 0) throw new UnreadableFile(recordBuffer.file, 'is not valid JSON: it ends early', line);
}
