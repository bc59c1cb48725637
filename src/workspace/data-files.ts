import { createRequire } from 'node:module';
import type { Json } from '../model/json.ts';
import { parseJson } from '../text/json.ts';
import { UnreadableFile } from '../text/read.ts';
import { getFileExtension, getPathBaseName } from './paths.ts';

/** The parsers take tens of milliseconds to load, and most workspaces need few of them. */
const requireModule = createRequire(import.meta.url);

export const DATA_FILE = /\.(json|jsonc|ya?ml|toml)$/i;

/** Parses JSON, YAML, TOML or XML by the file's name. Throws `UnreadableFile`, which quotes none of the text. */
export function parseData(path: string, text: string): Json {
  const extension = getFileExtension(path);
  if (extension === 'json') return parseJson(text, path);
  try {
    if (extension === 'jsonc')
      return (requireModule('jsonc-parser') as typeof import('jsonc-parser')).parse(text) as Json;
    if (extension === 'xml') return parseXml(path, text);
    if (extension === 'toml' || getPathBaseName(path) === 'Pipfile') {
      return (requireModule('smol-toml') as typeof import('smol-toml')).parse(text) as Json;
    }
    const [firstDocument] = (requireModule('yaml') as typeof import('yaml')).parseAllDocuments(text, {
      merge: true,
      uniqueKeys: false,
    });
    if (firstDocument?.errors[0]) throw firstDocument.errors[0];
    return (firstDocument?.toJS() ?? null) as Json;
  } catch (error) {
    if (error instanceof UnreadableFile) throw error;
    const { line, linePos } = error as { line?: number; linePos?: { line: number }[] };
    const format = { yml: 'YAML', '': 'TOML' }[extension] ?? extension.toUpperCase();
    throw new UnreadableFile(path, `is not valid ${format}`, line ?? linePos?.[0]?.line);
  }
}

/** The content of a data file, or null if it has none that can be read. */
export function tryParseData(path: string, text: string | null): Json {
  try {
    return text === null ? null : parseData(path, text);
  } catch (error) {
    if (error instanceof UnreadableFile) return null;
    throw error;
  }
}

function parseXml(path: string, sourceText: string): Json {
  const { XMLParser, XMLValidator } = requireModule('fast-xml-parser') as typeof import('fast-xml-parser');
  const text = sourceText.replace(/^\s*<\?xml[^>]*>/, (declaration) => declaration.replace(/[^\n]/g, ''));
  const validationResult = XMLValidator.validate(text);
  if (validationResult !== true) throw new UnreadableFile(path, 'is not valid XML', validationResult.err.line);
  return new XMLParser({ parseTagValue: false, removeNSPrefix: true }).parse(text) as Json;
}
