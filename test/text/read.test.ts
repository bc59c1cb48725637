import { join } from 'node:path';
import { expect, it } from 'vitest';
import { decodeText } from '../../src/text/decode.ts';
import { parseJson } from '../../src/text/json.ts';
import { MEGABYTE, readText } from '../../src/text/read.ts';
import { createTempDirectory } from '../support/directories.ts';

const TEXT = 'café = "€5"\r\n';

it.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a mark', Buffer.from(`\ufeff${TEXT}`)],
  ['UTF-16 as PowerShell writes it', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['UTF-16 without a mark', Buffer.from(TEXT, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
  ['Windows-1252', Buffer.from('caf\xe9 = "\x805"\r\n', 'latin1')],
])('decodes %s', (_, bytes) => expect(decodeText(bytes)).toBe(TEXT));

it.each([
  ['{\n  "password": hunter2\n}', 'state.json:2: is not valid JSON'],
  ['{\n  "a": 1,\n  "password": "hunter2', 'state.json:3: is not valid JSON: it ends early'],
  [' \n', 'state.json: is empty'],
])('names the line of broken JSON and quotes none of it: %j', (text, message) => {
  expect(() => parseJson(text, 'state.json')).toThrow(expect.objectContaining({ message }));
});

it('says why a file cannot be read', () => {
  const directory = createTempDirectory({ large: Buffer.alloc(2 * MEGABYTE) });
  expect(() => readText(join(directory, 'large'), MEGABYTE)).toThrow('is 2 MB, over the limit of 1 MB');
  expect(() => readText(join(directory, 'absent'))).toThrow('does not exist');
  expect(() => readText(directory)).toThrow('is a directory');
});
