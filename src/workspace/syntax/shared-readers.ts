import type { NodeReaders, OutlineBuilder } from './builder.ts';
import { createListExpr, createUnionExpr, type OutlineExpr } from './outline.ts';
import { getFieldNode, type TreeNode } from './tree.ts';

type Reader = NodeReaders[string];

export const readNameNode: Reader = (node, b) => b.createName(b.getText(node));
export const readDottedName: Reader = (node, b) => b.createDottedName(b.getText(node));
export const readStringNode: Reader = (node, b) => b.readString(node);
export const readNumberNode: Reader = (node, b) => b.readNumber(node);
export const readBinary: Reader = (node, b) => b.readBinary(node);
export const readListNode: Reader = (node, b) => createListExpr(b.readAll(node.children));
export const readNull: Reader = () => ({ kind: 'null' });
export const readSelf: Reader = (_, b) => ({ kind: 'self', scope: b.scope });
export const readBooleanLiteral: Reader = (node, b) => ({
  kind: 'flag',
  value: b.getText(node).toLowerCase() === 'true',
});
export const readReturn: Reader = (node, b) => b.addReturn(b.read(node.children[0]));
export const readConditionLoop: Reader = (node, b) => b.readLoop('open', node);
export const skipNode: Reader = () => undefined;

/** Parentheses, `await`, a cast, a reference: the value is that of the first child. */
export const readInnerExpression: Reader = (node, b) => b.read(getFieldNode(node, 'value') ?? node.children[0]);

/** The value is that of the last child, as in a block that is an expression. */
export const readLastChild: Reader = (node, b) => b.readAll(node.children).at(-1);

export const readConditional: Reader = (node, b) => {
  b.read(getFieldNode(node, 'condition'));
  return createUnionExpr(b.read(getFieldNode(node, 'consequence')), b.read(getFieldNode(node, 'alternative')));
};

/** The key of an entry: an identifier or a string. A computed key is empty. */
export function readEntryKey(node: TreeNode | undefined, b: OutlineBuilder): string {
  if (node && /identifier$|symbol$/.test(node.type)) return b.getText(node).replace(/^:/, '');
  const key = b.read(node);
  return key.kind === 'text' ? key.value : '';
}

export function createElementExpr(of: OutlineExpr): OutlineExpr {
  return { kind: 'element', of };
}

export function createIndexExpr(object: OutlineExpr, key: OutlineExpr): OutlineExpr {
  return { kind: 'index', object, key };
}

export function addDecorators(target: OutlineExpr | undefined, decorators: OutlineExpr[]): OutlineExpr | undefined {
  if (target?.kind === 'scope') target.scope.decorators.push(...decorators);
  return target;
}
