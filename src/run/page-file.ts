import { createHash, type Hash } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import type { Json } from '../model/json.ts';
import { computeSha256 } from '../text/hash.ts';
import { parseJson } from '../text/json.ts';
import { FILE_MODE, runWrite } from './files.ts';

// A capture file is a JSON array of response pages, one to a line. Any JSON tool reads it, and we can write
// and read it a page at a time.
const ARRAY_TERMINATOR = '\n]\n';

/** A capture file that is being written. */
export class PageFile {
  /** Written so far, without the closing bracket. */
  bytes = 0;
  private readonly hash: Hash = createHash('sha256');
  private readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  /** Appends after the pages of a closed file. */
  static reopen(path: string): PageFile {
    const file = new PageFile(path);
    const pages = readFileSync(path).subarray(0, -ARRAY_TERMINATOR.length);
    file.bytes = pages.length;
    file.hash.update(pages);
    return file;
  }

  /** The file is valid JSON after each page, so it stays readable however the process ends. */
  append(page: Json): void {
    const terminatedChunk = Buffer.from(`${this.bytes === 0 ? '[' : ','}\n${JSON.stringify(page)}${ARRAY_TERMINATOR}`);
    runWrite(this.path, () => {
      if (this.bytes === 0) {
        // A link of this name would be written through.
        rmSync(this.path, { force: true });
        return writeFileSync(this.path, terminatedChunk, { mode: FILE_MODE });
      }
      truncateSync(this.path, this.bytes);
      appendFileSync(this.path, terminatedChunk);
    });
    this.bytes += terminatedChunk.length - ARRAY_TERMINATOR.length;
    this.hash.update(terminatedChunk.subarray(0, -ARRAY_TERMINATOR.length));
  }

  get sha256(): string {
    return this.hash.copy().update(ARRAY_TERMINATOR).digest('hex');
  }
}

/** Truncates a page that was fully or partly written and never journalled. */
export function restorePages(path: string, bytes: number, expectedSha256: string): void {
  const content = readFileSync(path);
  if (content.length < bytes || computeSha256(content) === expectedSha256) return;
  runWrite(path, () => {
    truncateSync(path, bytes);
    appendFileSync(path, ARRAY_TERMINATOR);
  });
}

/** The pages of a capture file whose hash has been checked. */
export function* readPages(content: Buffer, file: string): Generator<Json> {
  for (let start = content.indexOf('\n') + 1; start > 0 && start < content.length - 2;) {
    const newline = content.indexOf('\n', start);
    const end = newline < 0 ? content.length : newline;
    yield parseJson(
      content.toString('utf8', start, content[end - 1] === 0x2c ? end - 1 : end),
      `${file}, at byte ${start}`,
    );
    start = newline + 1;
  }
}
