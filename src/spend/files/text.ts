import type { Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getErrorCode } from '../../model/diagnostic.ts';
import { transcodeToUtf8 } from '../../text/decode.ts';
import { asUnreadable, MEGABYTE, UnreadableFile } from '../../text/read.ts';

/** Unzipped. Beyond this, BigQuery should do the summing. */
export const MAX_EXPORT_BYTES = 50 * 1024 * MEGABYTE;
export const EXPORT_TOO_LARGE_MESSAGE =
  'is over the limit of 50 GB. Let BigQuery sum it: stocktake capture gcp --billing-table';

/** Enough for any preamble and header, and to tell an encoding by. */
const HEAD_BYTES = 256 * 1024;
const CARRIAGE_RETURN = 0x0d;

/** A text file as UTF-8 with `\n` line ends and no byte order mark, whatever it was saved as and whether zipped. */
export interface TextStream {
  /** The first chunk. */
  head: Buffer;
  /** All of them, the head included. */
  chunks: AsyncIterable<Buffer>;
  close(): Promise<void>;
}

/** `hash` gets the bytes as they are on disk. */
export async function openTextStream(path: string, name: string, zipped: boolean, hash: Hash): Promise<TextStream> {
  const rest = normalizeNewlines(transcodeToUtf8(streamBytes(path, name, zipped, hash)));
  const head: Buffer = (await rest.next()).value ?? Buffer.alloc(0);
  async function* iterateChunks(): AsyncGenerator<Buffer> {
    yield head;
    yield* rest;
  }
  return { head, chunks: iterateChunks(), close: async () => void (await rest.return(undefined)) };
}

async function* streamBytes(path: string, name: string, zipped: boolean, hash: Hash): AsyncGenerator<Buffer> {
  async function* streamFileBytes(): AsyncGenerator<Buffer> {
    for await (const chunk of createReadStream(path, { highWaterMark: HEAD_BYTES })) {
      hash.update(chunk);
      yield chunk;
    }
  }
  const source = zipped
    ? pipeline(Readable.from(streamFileBytes()), createGunzip({ chunkSize: HEAD_BYTES }), () => {})
    : streamFileBytes();
  let headChunks: Buffer[] | null = [];
  let size = 0;
  try {
    for await (const chunk of source as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_EXPORT_BYTES) throw new UnreadableFile(name, EXPORT_TOO_LARGE_MESSAGE);
      if (headChunks === null) yield chunk;
      else headChunks.push(chunk);
      if (headChunks !== null && size >= HEAD_BYTES) {
        yield Buffer.concat(headChunks);
        headChunks = null;
      }
    }
  } catch (error) {
    if (getErrorCode(error)?.startsWith('Z_')) throw new UnreadableFile(name, 'is a damaged or unfinished gzip file');
    throw asUnreadable(name, error);
  }
  if (headChunks !== null) yield Buffer.concat(headChunks);
}

/** csv-parse takes the first line end that it meets for all, and files that were joined by hand mix them. */
async function* normalizeNewlines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer, undefined> {
  let afterReturn = false;
  for await (const rawChunk of chunks) {
    const chunk: Buffer = afterReturn && rawChunk[0] === 0x0a ? rawChunk.subarray(1) : rawChunk;
    afterReturn = chunk.at(-1) === CARRIAGE_RETURN;
    yield chunk.includes(CARRIAGE_RETURN)
      ? Buffer.from(chunk.toString('latin1').replace(/\r\n?/g, '\n'), 'latin1')
      : chunk;
  }
}
