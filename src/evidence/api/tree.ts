import { type Node as JsonNode, type ParseError, parseTree } from 'jsonc-parser';
import { isAlias, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import type { SourceLocation } from '../../model/diagnostic.ts';
import { MEGABYTE, UnreadableFile } from '../../text/read.ts';
import { createLineFinder } from '../../workspace/lines.ts';

/** A JSON or YAML node with its line number. An entry's line is that of its key. */
export interface DocumentNode {
  /** The source text of a scalar. */
  text: string | null;
  entries: Map<string, DocumentNode>;
  items: DocumentNode[];
  at: SourceLocation;
}

const MAX_DEPTH = 200;
/** The YAML parser takes about a second and 100 MB of memory for each megabyte. */
const MAX_YAML_BYTES = 20 * MEGABYTE;

export function parseDocumentTree(text: string, file: string): DocumentNode {
  try {
    return /^\s*(?:\{|\/[/*])/.test(text) && !/\.ya?ml$/i.test(file) ? fromJson(text, file) : fromYaml(text, file);
  } catch (error) {
    if (error instanceof RangeError) throw new UnreadableFile(file, `is nested over ${MAX_DEPTH} deep`);
    throw error;
  }
}

function fromJson(text: string, file: string): DocumentNode {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const getLineNumber = createLineFinder(text);
  if (!root || errors[0]) throw new UnreadableFile(file, 'is not valid JSON', getLineNumber(errors[0]?.offset ?? 0));
  const convertNode = (node: JsonNode, offset: number, depth: number): DocumentNode => {
    if (depth > MAX_DEPTH) throw new RangeError();
    const children = node.children ?? [];
    const pairs = node.type === 'object' ? children.map((pair) => pair.children ?? []) : [];
    return {
      text: node.children ? null : String(node.value),
      entries: new Map(
        pairs.flatMap(([key, value]) =>
          key && value ? [[String(key.value), convertNode(value, key.offset, depth + 1)]] : [],
        ),
      ),
      items: node.type === 'array' ? children.map((item) => convertNode(item, item.offset, depth + 1)) : [],
      at: { file, line: getLineNumber(offset) },
    };
  };
  return convertNode(root, 0, 0);
}

function fromYaml(text: string, file: string): DocumentNode {
  if (text.length > MAX_YAML_BYTES)
    throw new UnreadableFile(file, `is over the limit of ${MAX_YAML_BYTES / MEGABYTE} MB for YAML; convert it to JSON`);
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const getLineNumber = createLineFinder(text);
  if (document.errors[0]) throw new UnreadableFile(file, 'is not valid YAML', getLineNumber(document.errors[0].pos[0]));
  // An alias shares its anchor's tree, so nested aliases cannot expand exponentially.
  const anchors = new Map<string, DocumentNode>();
  const getOffset = (node: unknown): number =>
    isScalar(node) || isMap(node) || isSeq(node) ? (node.range?.[0] ?? 0) : 0;
  const convertNode = (node: unknown, offset: number, depth: number): DocumentNode => {
    if (depth > MAX_DEPTH) throw new RangeError();
    const tree: DocumentNode = {
      text: isScalar(node) ? String(node.value) : null,
      entries: new Map(),
      items: [],
      at: { file, line: getLineNumber(offset) },
    };
    if (isAlias(node)) return anchors.get(node.source) ?? tree;
    if (isSeq(node)) tree.items = node.items.map((item) => convertNode(item, getOffset(item), depth + 1));
    for (const { key, value } of isMap(node) ? node.items : []) {
      const childNode = convertNode(value, getOffset(key), depth + 1);
      const name = isScalar(key) ? String(key.value) : '';
      if (name !== '<<') tree.entries.set(name, childNode);
      else
        for (const [merged, part] of [childNode, ...childNode.items].flatMap((mergedNode) => [...mergedNode.entries]))
          tree.entries.getOrInsert(merged, part);
    }
    if ((isScalar(node) || isMap(node) || isSeq(node)) && node.anchor) anchors.set(node.anchor, tree);
    return tree;
  };
  return convertNode(document.contents, 0, 0);
}

export function getDocumentNode(tree: DocumentNode | undefined, ...path: string[]): DocumentNode | undefined {
  return path.reduce(
    (current, key) => current?.entries.get(key) ?? (/^\d+$/.test(key) ? current?.items[Number(key)] : undefined),
    tree,
  );
}

export function getDocumentText(tree: DocumentNode | undefined, ...path: string[]): string | null {
  return getDocumentNode(tree, ...path)?.text ?? null;
}

export function isDocumentFlagSet(tree: DocumentNode, key: string): boolean {
  return /^(?:true|yes|on)$/i.test(getDocumentText(tree, key) ?? '');
}

export function getDocumentItems(tree: DocumentNode | undefined, ...path: string[]): DocumentNode[] {
  return getDocumentNode(tree, ...path)?.items ?? [];
}

export function getDocumentEntries(tree: DocumentNode | undefined, ...path: string[]): [string, DocumentNode][] {
  return [...(getDocumentNode(tree, ...path)?.entries ?? [])];
}
