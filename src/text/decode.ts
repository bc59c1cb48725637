import { isUtf8 } from 'node:buffer';

const UTF8_BOM = Buffer.from('\ufeff');

/**
 * Decodes a text file as people save it: UTF-8 or UTF-16, with or without a byte order mark, and Windows-1252 when
 * it is not valid UTF-8. Line ends are left as they are.
 */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(detectEncoding(bytes)).decode(bytes);
}

/** As `decodeText` for a stream, whose first chunk decides the encoding. The result has no byte order mark. */
export async function* transcodeToUtf8(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of chunks) {
    const start = decoder === undefined && chunk.subarray(0, 3).equals(UTF8_BOM) ? UTF8_BOM.length : 0;
    // The first chunk can end inside a character.
    decoder ??= new TextDecoder(detectEncoding(chunk.subarray(0, chunk.findLastIndex((byte) => byte < 0x80) + 1)));
    yield decoder.encoding === 'utf-8' ? chunk.subarray(start) : Buffer.from(decoder.decode(chunk, { stream: true }));
  }
}

/** No library does this: chardet and jschardet guess from statistics, and misread UTF-8 that is mostly ASCII. */
function detectEncoding(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return UTF8_BOM.equals(bytes.subarray(0, 3)) || isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}
