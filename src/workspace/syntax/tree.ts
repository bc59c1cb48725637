import { createCursor, type SyntaxCursor } from './cursor.ts';
import type { SyntaxNode } from './parser.ts';

/** A named node, copied out of WebAssembly memory, where every access costs a call. */
export interface TreeNode {
  type: string;
  /** The field of its parent that it fills. */
  field: string | null;
  start: number;
  end: number;
  children: TreeNode[];
}

export interface OffsetSpan {
  start: number;
  end: number;
}

/** Deeper nodes are skipped, so that the recursive readers cannot overflow the stack. */
const MAX_DEPTH = 250;

const LEAVES = new Set(['identifier', 'property_identifier', 'field_identifier', 'type_identifier', 'string_fragment']);

type NodeCategory = 'token' | 'comment' | 'leaf' | 'branch';

function classifyNode(type: string, isNamed: boolean): NodeCategory {
  if (!isNamed) return 'token';
  if (type.endsWith('comment')) return 'comment';
  return LEAVES.has(type) ? 'leaf' : 'branch';
}

/** Copies all named nodes of a tree in one pass. Comments are returned in a separate list. */
export function copyTree(
  source: SyntaxNode,
  openCursor: (root: SyntaxNode) => SyntaxCursor = createCursor,
): { root: TreeNode; comments: OffsetSpan[] } {
  const { types, fields: fieldNames } = source.tree.language;
  const root: TreeNode = { type: source.type, field: null, start: 0, end: source.endIndex, children: [] };
  const comments: OffsetSpan[] = [];
  const parents = [root];
  const kinds = new Map<number, NodeCategory>();
  const cursor = openCursor(source);
  try {
    if (!cursor.gotoFirstChild()) return { root, comments };
    for (;;) {
      const id = cursor.nodeTypeId;
      const type = types[id] || 'ERROR';
      let kind = kinds.get(id);
      if (kind === undefined) {
        kind = classifyNode(type, cursor.nodeIsNamed);
        kinds.set(id, kind);
      }
      if (kind === 'comment') comments.push({ start: cursor.startIndex, end: cursor.endIndex });
      else if (kind !== 'token') {
        const fieldName = fieldNames[cursor.currentFieldId] ?? null;
        const node = { type, field: fieldName, start: cursor.startIndex, end: cursor.endIndex, children: [] };
        parents[parents.length - 1]?.children.push(node);
        if (kind === 'branch' && parents.length < MAX_DEPTH && cursor.gotoFirstChild()) {
          parents.push(node);
          continue;
        }
      }
      while (!cursor.gotoNextSibling()) {
        parents.pop();
        if (parents.length === 0 || !cursor.gotoParent()) return { root, comments };
      }
    }
  } finally {
    cursor.delete();
  }
}

export function getFieldNode(node: TreeNode | undefined, name: string): TreeNode | undefined {
  return node?.children.find((child) => child.field === name);
}

export function getFieldNodes(node: TreeNode | undefined, name: string): TreeNode[] {
  return node?.children.filter((child) => child.field === name) ?? [];
}

export function findChildByType(node: TreeNode | undefined, type: string): TreeNode | undefined {
  return node?.children.find((candidate) => candidate.type === type);
}

export function findChildrenByType(node: TreeNode | undefined, type: string): TreeNode[] {
  return node?.children.filter((candidate) => candidate.type === type) ?? [];
}
