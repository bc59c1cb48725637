import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';
import { throwUnknownResult } from '../convert.ts';
import { EVALUATION_LIMITS, throwEvaluationFailure } from '../limits.ts';
import { createList, createObject, type HclValue, normalizeUnicode } from '../value.ts';
import { decodeJson, encodeJson } from './json.ts';
import {
  acceptAnyValue,
  type BuiltinTable,
  defineFixedFunction,
  type EvaluationRuntime,
  requireString,
} from './signature.ts';
import { decodeYaml, encodeYaml } from './yaml.ts';

/** Functions of bytes. Each has a form that takes a string, and one named `file...` that takes a path. */
export const DIGESTS: Record<string, (content: Buffer) => string> = Object.fromEntries(
  ['md5', 'sha1', 'sha256', 'sha512', 'base64sha256', 'base64sha512'].map((name) => {
    const algorithm = name.replace('base64', '');
    return [
      name,
      (content: Buffer) =>
        createHash(algorithm)
          .update(content)
          .digest(name === algorithm ? 'hex' : 'base64'),
    ];
  }),
);

const NAMESPACES: Record<string, string> = { dns: '0', url: '1', oid: '2', x500: '4' };

const ENCODINGS: Record<string, BufferEncoding> = { 'utf-8': 'utf8', 'utf-16le': 'utf16le', 'iso-8859-1': 'latin1' };

export function decodeUtf8(content: Buffer): string {
  return isUtf8(content) ? content.toString() : throwEvaluationFailure('the content is not UTF-8');
}

function fromBase64(value: string): Buffer {
  const compact = value.replace(/[\r\n]/g, '');
  if (compact.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(compact))
    throwEvaluationFailure('the text is not Base64');
  return Buffer.from(compact, 'base64');
}

function getEncoding(name: string): BufferEncoding {
  return Object.hasOwn(ENCODINGS, name.toLowerCase())
    ? (ENCODINGS[name.toLowerCase()] ?? throwUnknownResult())
    : throwUnknownResult();
}

function encodeText(value: string, name: string): string {
  const encoding = getEncoding(name);
  const bytes = Buffer.from(value, encoding);
  return bytes.toString(encoding) === value
    ? bytes.toString('base64')
    : throwEvaluationFailure('the encoding lacks a character');
}

function decodeText(value: string, name: string): string {
  const result = fromBase64(value).toString(getEncoding(name));
  return /[\ufffd\p{Cs}]/u.test(result) ? throwEvaluationFailure('the content is not in that encoding') : result;
}

function generateUuidV5(namespace: string, name: string): string {
  const id = Object.hasOwn(NAMESPACES, namespace)
    ? `6ba7b81${NAMESPACES[namespace]}-9dad-11d1-80b4-00c04fd430c8`
    : namespace;
  const hex = id.replace(/^urn:uuid:|[{}-]/g, '');
  if (!/^[\da-f]{32}$/i.test(hex)) throwEvaluationFailure('the namespace is no UUID');
  const bytes = createHash('sha1').update(Buffer.from(hex, 'hex')).update(name).digest();
  bytes[6] = (bytes.readUInt8(6) & 0x0f) | 0x50;
  bytes[8] = (bytes.readUInt8(8) & 0x3f) | 0x80;
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function decodeCsv(value: string, { budget }: EvaluationRuntime): HclValue {
  budget.consumeSteps(value.length);
  const { parse } = createRequire(import.meta.url)('csv-parse/sync') as typeof import('csv-parse/sync');
  const options = { skip_empty_lines: true, record_delimiter: '\n' };
  const [header, ...rows] = runOrFail('the text is not valid CSV', () =>
    parse(value.replaceAll('\r\n', '\n'), options),
  );
  if (!header || new Set(header).size < header.length)
    return throwEvaluationFailure('the header is absent or repeats a name');
  return createList(
    rows.map((row) => createObject(header.map((name, index) => [name, normalizeUnicode(row[index] ?? '')]))),
  );
}

/** A library's own message could quote the text. */
function runOrFail<Result>(message: string, run: () => Result): Result {
  try {
    return run();
  } catch {
    return throwEvaluationFailure(message);
  }
}

function encodeUrl(value: string): string {
  const escaped = encodeURIComponent(Buffer.from(value).toString());
  return escaped.replace(/[!'()*]|%20/g, (match) =>
    match === '%20' ? '+' : `%${match.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

export const ENCODING_FUNCTIONS: BuiltinTable = {
  ...Object.fromEntries(
    Object.entries(DIGESTS).map(([name, digest]) => [
      name,
      defineFixedFunction([requireString], (value) => digest(Buffer.from(value))),
    ]),
  ),
  base64decode: defineFixedFunction([requireString], (value) => decodeUtf8(fromBase64(value))),
  base64encode: defineFixedFunction([requireString], (value) => Buffer.from(value).toString('base64')),
  base64gunzip: defineFixedFunction([requireString], (value) => {
    try {
      return gunzipSync(fromBase64(value), { maxOutputLength: EVALUATION_LIMITS.textLength }).toString();
    } catch {
      return throwUnknownResult();
    }
  }),
  csvdecode: defineFixedFunction([requireString], decodeCsv),
  jsondecode: defineFixedFunction([requireString], (value, { budget }) => {
    budget.consumeSteps(value.length >> 1);
    return decodeJson(value);
  }),
  jsonencode: defineFixedFunction([acceptAnyValue], (value) => encodeJson(value)),
  textdecodebase64: defineFixedFunction([requireString, requireString], decodeText),
  textencodebase64: defineFixedFunction([requireString, requireString], encodeText),
  urldecode: defineFixedFunction([requireString], (value) =>
    runOrFail('the text is not URL-encoded', () => decodeURIComponent(value.replaceAll('+', ' '))),
  ),
  urlencode: defineFixedFunction([requireString], encodeUrl),
  uuidv5: defineFixedFunction([requireString, requireString], generateUuidV5),
  yamldecode: defineFixedFunction([requireString], decodeYaml),
  yamlencode: defineFixedFunction([acceptAnyValue], (value) => encodeYaml(value)),
};
