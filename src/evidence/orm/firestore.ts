import { posix } from 'node:path';
import { asArray, asObject, asText } from '../../model/values.ts';
import { parseJson } from '../../text/json.ts';
import { blankComments } from '../../workspace/comments.ts';
import { blankText, createLineFinder } from '../../workspace/lines.ts';
import {
  type CatalogColumn,
  type CatalogTable,
  createCatalogColumn,
  createCatalogKey,
  type ParsedSchema,
  SchemaCatalog,
} from '../schema/catalog.ts';
import type { EvidenceSources } from '../sources.ts';

/** A `match` block or a function, with its text excluding nested blocks. */
interface RulesBlock {
  path: string | null;
  name: string | null;
  parent: RulesBlock | null;
  start: number;
  spans: { text: string; offset: number }[];
}

const DOCUMENT_DATA = String.raw`\b(?:resource\.data|data|incomingData\(\)|existingData\(\))`;
const FIELD_ACCESS = new RegExp(
  String.raw`${DOCUMENT_DATA}(?:\.(\w+)\b(?!\()|\[['"]([\w.-]+)['"]\]|\.get\(['"]([\w.-]+)['"])(?:\s+is\s+(\w+))?|['"]([\w-]+)['"]\s+in\s+(?:request\.)?resource\.data`,
  'g',
);
const KEY_LIST = /[kK]eys\(\)\s*\.(hasAll|hasOnly|hasAny)\(\s*\[([^\]]*)\]/g;
/** A rule that forbids a field does not show that documents have it. */
const FORBIDDEN_FIELD_RULE =
  /!\s*\(\s*['"][\w-]+['"]\s+in\s+request\.resource\.data(?:\.keys\(\))?\s*\)|![\s(]*request\.resource\.data\.keys\(\)\s*\.hasAny\(\s*\[[^\]]*\]/g;
const BLOCK_TOKEN =
  /\bmatch\s+((?:\/(?:\{[^}/]*\}|[^\s/{]+))+)\s*\{|\bfunction\s+(\w+)\s*\([^)]*\)\s*\{|"[^"\n]*"|'[^'\n]*'|[{}]/g;

/**
 * Rules show the collections and the fields that they test. A document may have more fields, so no collection is
 * complete.
 */
export function readFirestore(sources: EvidenceSources): ParsedSchema[] {
  return sources.files
    .filter((file) => /\.rules$/i.test(file))
    .flatMap((file): ParsedSchema[] => {
      const text = blankComments(sources.readText(file) ?? '', 'slash');
      if (!/\bservice\s+cloud\.firestore\b/.test(text)) return [];
      const catalog = new SchemaCatalog(null);
      const getLineNumber = createLineFinder(text);
      const blocks = parseBlocks(text);
      const functions = new Map(blocks.flatMap((block) => (block.name ? [[block.name, block] as const] : [])));
      for (const block of blocks) {
        const name = block.path === null ? '' : getCollectionPath(block);
        if (name === '') continue;
        const at = { file, line: getLineNumber(block.start) };
        const table =
          catalog.getTable(name) ??
          catalog.addTable(name, at, {
            kind: 'collection',
            unverifiedReason: `${file}:${at.line}: rules name only the fields that they test`,
          });
        const visitedBlocks = new Set([block]);
        for (const { text: spanText, offset } of walkReachableSpans(visitedBlocks, functions))
          addFields(table, spanText, (index) => getLineNumber(offset + index));
      }
      if (catalog.tables.size === 0) sources.addGap(file, null, 'These rules name no collection');
      const indexesPath = posix.join(posix.dirname(file), 'firestore.indexes.json');
      const hasIndexes = sources.allFiles.includes(indexesPath) && addIndexes(sources, catalog, indexesPath);
      return catalog.tables.size > 0
        ? [{ format: 'firestore', path: file, files: hasIndexes ? [file, indexesPath] : [file], catalog }]
        : [];
    });
}

function parseBlocks(text: string): RulesBlock[] {
  const blocks: RulesBlock[] = [];
  const openBlocks: RulesBlock[] = [];
  let offset = 0;
  for (const match of text.matchAll(BLOCK_TOKEN)) {
    if (/^["']/.test(match[0])) continue;
    openBlocks.at(-1)?.spans.push({ text: text.slice(offset, match.index), offset });
    offset = match.index + match[0].length;
    if (match[0] === '}') openBlocks.pop();
    else {
      const block: RulesBlock = {
        path: match[1] ?? null,
        name: match[2] ?? null,
        parent: openBlocks.at(-1) ?? null,
        start: match.index,
        spans: [],
      };
      blocks.push(block);
      openBlocks.push(block);
    }
  }
  return blocks;
}

/** `/databases/{d}/documents/users/{id}/posts/{post}` is the collection `users/{id}/posts`. */
function getCollectionPath(block: RulesBlock): string {
  let path = '';
  for (let current: RulesBlock | null = block; current && path.length < 2000; current = current.parent)
    path = (current.path ?? '') + path;
  const segments = path.split('/').slice(4);
  while (segments.at(-1)?.includes('=**')) segments.pop();
  if (segments.length % 2 === 0 || segments[0]?.includes('=**')) segments.pop();
  return segments.at(-1)?.startsWith('{') ? '' : segments.join('/');
}

/** A block's text excluding nested blocks, and the text of the functions that it calls. */
function* walkReachableSpans(
  visitedBlocks: Set<RulesBlock>,
  functions: Map<string, RulesBlock>,
): Generator<RulesBlock['spans'][number]> {
  for (const { spans } of visitedBlocks) {
    for (const span of spans) {
      for (const [, name = ''] of span.text.matchAll(/\b(\w+)\(/g)) {
        const calledFunction = functions.get(name);
        if (calledFunction) visitedBlocks.add(calledFunction);
      }
      yield span;
    }
  }
}

function addFields(table: CatalogTable, rules: string, getLineNumber: (index: number) => number): void {
  const text = rules.replace(FORBIDDEN_FIELD_RULE, blankText);
  const getOrCreateColumn = (name: string, index: number): CatalogColumn => {
    const existingColumn = table.columns.find((column) => column.name === name);
    if (existingColumn) return existingColumn;
    const column = createCatalogColumn(name, { file: table.at.file, line: getLineNumber(index) });
    table.columns.push(column);
    return column;
  };
  for (const match of text.matchAll(FIELD_ACCESS)) {
    // `get(/path).data.role` is a field of another document.
    if (text.startsWith(').', match.index - 2)) continue;
    const column = getOrCreateColumn(match[1] ?? match[2] ?? match[3] ?? match[5] ?? '', match.index);
    column.type ??= match[4]?.replace(/^list$/, 'array') ?? null;
  }
  for (const match of text.matchAll(KEY_LIST)) {
    for (const [, name = ''] of (match[2] ?? '').matchAll(/['"]([^'"]+)['"]/g)) {
      const column = getOrCreateColumn(name, match.index);
      if (match[1] === 'hasAll') column.nullable = false;
    }
  }
}

/** False when the file cannot be read. */
function addIndexes(sources: EvidenceSources, catalog: SchemaCatalog, file: string): boolean {
  const at = { file, line: 1 };
  const content = sources.tryParse(file, () => asObject(parseJson(sources.readText(file) ?? '{}', file)));
  for (const index of asArray(content?.indexes).map(asObject)) {
    const group = asText(index.collectionGroup);
    if (group === null) continue;
    const tables = [...catalog.tables.values()].filter(({ name }) => name === group || name.endsWith(`/${group}`));
    if (tables.length === 0)
      tables.push(
        catalog.addTable(group, at, { kind: 'collection', unverifiedReason: `${file}: only an index names it` }),
      );
    const fields = asArray(index.fields).map(asObject);
    const names = fields.map((field) => asText(field.fieldPath) ?? '');
    const key = createCatalogKey('index', names, at);
    for (const [position, part] of key.parts.entries()) part.descending = fields[position]?.order === 'DESCENDING';
    for (const table of tables) {
      table.keys.push(key);
      for (const name of names) if (!catalog.getColumn(table, name)) table.columns.push(createCatalogColumn(name, at));
    }
  }
  return content !== null;
}
