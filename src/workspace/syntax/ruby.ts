import { getLastComponent } from '../../text/format.ts';
import type { NodeReaders, OutlineBuilder } from './builder.ts';
import { createMemberExpr, findEnclosingScope, type OutlineExpr, type RecordEntry } from './outline.ts';
import * as shared from './shared-readers.ts';
import { getFieldNode, type TreeNode } from './tree.ts';

function readEntry(node: TreeNode, b: OutlineBuilder): RecordEntry {
  if (node.type !== 'pair') return { key: null, value: b.read(node.children[0]) };
  const key = shared.readEntryKey(getFieldNode(node, 'key'), b);
  const value = getFieldNode(node, 'value');
  return { key, value: value ? b.read(value) : readIdentifier(node, key, b) };
}

/** An identifier is a local variable if one is in scope, else a call. */
function readIdentifier(node: TreeNode, identifier: string, b: OutlineBuilder): OutlineExpr {
  const owner = b.findDeclaringScope(identifier);
  const isLocal = owner && owner.kind !== 'class' && owner.bindings.get(identifier)?.[0]?.kind !== 'scope';
  return isLocal ? b.createName(identifier) : b.addCall(node, b.createName(identifier), []);
}

function readFunction(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  return b.defineScope('function', b.getText(getFieldNode(node, 'name')), node, () => {
    for (const parameter of getFieldNode(node, 'parameters')?.children ?? []) {
      const name = b.getText(getFieldNode(parameter, 'name') ?? parameter);
      const fallback = getFieldNode(parameter, 'value');
      if (parameter.type === 'hash_splat_parameter') {
        b.bind(name, { kind: 'parameter', scope: b.scope, name, index: -1, fallback: null });
      } else b.addParameter(name, fallback ? b.read(fallback) : null, undefined);
    }
    b.addReturn(b.read(getFieldNode(node, 'body')));
  });
}

function readClass(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  const bases = b.readAll(getFieldNode(node, 'superclass')?.children);
  const name = getLastComponent(b.getText(getFieldNode(node, 'name')), '::');
  const classExpr = b.defineScope('class', name, node, (scope) => {
    scope.bases = bases;
    b.read(getFieldNode(node, 'body'));
  });
  // Other files reference the class by its unqualified name, regardless of its modules.
  if (b.scope.parent) b.bind(name, classExpr, b.outline.root);
  return classExpr;
}

function readCall(node: TreeNode, b: OutlineBuilder): OutlineExpr | undefined {
  const [receiver, method, block] = [
    getFieldNode(node, 'receiver'),
    getFieldNode(node, 'method'),
    getFieldNode(node, 'block'),
  ];
  const name = b.getText(method);
  const object = receiver && b.read(receiver);
  const [args, namedArguments]: [OutlineExpr[], RecordEntry[]] = [[], []];
  for (const argument of getFieldNode(node, 'arguments')?.children ?? []) {
    if (argument.type === 'pair' || argument.type === 'hash_splat_argument')
      namedArguments.push(readEntry(argument, b));
    else args.push(b.read(argument));
  }
  const [first] = args;
  if (!object && first?.kind === 'text' && /^require(_relative)?$/.test(name)) {
    return b.addImport(node, name === 'require' ? first.value : `./${first.value}`);
  }
  if (!object && name === 'include' && b.scope.kind === 'class') b.scope.bases.push(...args);
  if (block && /^(loop|times|upto|each\w*|map|find_each)$/.test(name)) {
    b.readLoop(/^(loop|times|upto)$/.test(name) ? 'open' : 'each', node, () => args.push(readFunction(block, b)));
  } else if (block) args.push(readFunction(block, b));
  if (!object) return b.addCall(node, b.createName(name), args, namedArguments, method);
  return b.addCall(node, name === 'new' ? object : createMemberExpr(object, name), args, namedArguments, method);
}

function readAssignment(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  const left = getFieldNode(node, 'left');
  const value = b.read(getFieldNode(node, 'right'));
  if (left?.type === 'identifier' || left?.type === 'constant') {
    const name = b.getText(left);
    const owner = b.scope.name === '' ? b.findDeclaringScope(name) : null;
    b.bind(name, value, owner && owner.kind !== 'class' ? owner : b.scope);
  } else if (left?.type === 'call') {
    b.assign(
      node,
      createMemberExpr(b.read(getFieldNode(left, 'receiver')), b.getText(getFieldNode(left, 'method'))),
      value,
    );
  } else b.assign(node, b.read(left), value);
  return value;
}

const readField: NodeReaders[string] = (node, b) => {
  const name = b.getText(node).replace(/^@+/, '');
  return findEnclosingScope(b.scope, 'class')
    ? createMemberExpr({ kind: 'self', scope: b.scope }, name)
    : b.createName(name);
};

export const RUBY_READERS: NodeReaders = {
  identifier: (node, b) => readIdentifier(node, b.getText(node), b),
  constant: shared.readNameNode,
  global_variable: shared.readNameNode,
  scope_resolution: shared.readDottedName,
  instance_variable: readField,
  class_variable: readField,
  self: shared.readSelf,
  string: shared.readStringNode,
  delimited_symbol: shared.readStringNode,
  heredoc_body: (node, b) => void b.blankSpan(node),
  simple_symbol: (node, b) => b.addLiteral(node, b.getText(node).slice(1)),
  integer: shared.readNumberNode,
  float: shared.readNumberNode,
  true: shared.readBooleanLiteral,
  false: shared.readBooleanLiteral,
  nil: shared.readNull,
  array: shared.readListNode,
  binary: shared.readBinary,
  conditional: shared.readConditional,
  if: shared.readConditional,
  // biome-ignore lint/suspicious/noThenProperty: the grammar names the node so, and this table is never awaited.
  then: shared.readLastChild,
  else: shared.readLastChild,
  begin: shared.readLastChild,
  parenthesized_statements: shared.readLastChild,
  block_body: shared.readLastChild,
  body_statement: (node, b) =>
    b.readAll(node.children).findLast((_, index) => !/^(rescue|ensure)$/.test(node.children[index]?.type ?? '')),
  return: (node, b) => b.addReturn(b.read(node.children[0]?.children[0])),
  while: shared.readConditionLoop,
  until: shared.readConditionLoop,
  hash: (node, b) =>
    b.addRecord(
      node,
      node.children.map((entry) => readEntry(entry, b)),
    ),
  element_reference: (node, b) => shared.createIndexExpr(b.read(node.children[0]), b.read(node.children[1])),
  call: readCall,
  assignment: readAssignment,
  operator_assignment: readAssignment,
  method: readFunction,
  singleton_method: readFunction,
  class: readClass,
  module: readClass,
};
