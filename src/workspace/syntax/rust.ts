import { getLastComponent } from '../../text/format.ts';
import type { NodeReaders, OutlineBuilder } from './builder.ts';
import {
  createListExpr,
  createMemberExpr,
  createUnionExpr,
  findEnclosingScope,
  type OutlineExpr,
  type RecordEntry,
} from './outline.ts';
import * as shared from './shared-readers.ts';
import { findChildByType, findChildrenByType, getFieldNode, type TreeNode } from './tree.ts';

function readUse(node: TreeNode | undefined, prefix: string[], b: OutlineBuilder): void {
  if (!node) return;
  const getPathSegments = (part: TreeNode | undefined): string[] => [
    ...prefix,
    ...b.getText(part).split('::').filter(Boolean),
  ];
  if (node.type === 'scoped_use_list')
    readUse(getFieldNode(node, 'list'), getPathSegments(getFieldNode(node, 'path')), b);
  else if (node.type === 'use_list') for (const item of node.children) readUse(item, prefix, b);
  else if (node.type === 'use_wildcard') {
    const module = getPathSegments(node.children[0]).join('::');
    b.addImport(node, module);
    b.outline.wildcards.push(module);
  } else {
    const path =
      node.type === 'self'
        ? prefix
        : getPathSegments(node.type === 'use_as_clause' ? getFieldNode(node, 'path') : node);
    const [first = '', ...rest] = path;
    b.addImport(node, path.join('::'));
    const value = rest.reduce(createMemberExpr, { kind: 'import', module: first, scope: b.scope });
    b.bind(b.getText(getFieldNode(node, 'alias')) || (path.at(-1) ?? ''), value);
  }
}

/** A macro's arguments are unparsed tokens. Braces, as in `json!`, contain `"key": value` pairs. */
function readTokens(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  const values = b.readAll(node.children);
  if (b.getText({ start: node.start, end: node.start + 1 }) !== '{') return createListExpr(values);
  const entries: RecordEntry[] = [];
  for (const [index, token] of node.children.entries()) {
    const [key, next, value] = [values[index], node.children[index + 1], values[index + 1]];
    const isPair = next && b.getText({ start: token.end, end: next.start }).trim() === ':';
    if (isPair && key?.kind === 'text' && value) entries.push({ key: key.value, value });
  }
  return b.addRecord(node, entries);
}

/** Reads items in order, giving each the attributes before it and leaving out test code. */
function readItems(node: TreeNode, b: OutlineBuilder): undefined {
  let attributes: TreeNode[] = [];
  for (const item of node.children) {
    if (item.type === 'attribute_item') attributes.push(item);
    else {
      if (attributes.some((attribute) => /^#\[(cfg\(test\)|(\w+::)?test\b)/.test(b.getText(attribute))))
        b.blankSpan(item);
      else {
        const decorators = attributes.map(({ children: [attribute] }) =>
          b.addCall(
            item,
            b.createDottedName(b.getText(attribute?.children[0])),
            b.readAll(getFieldNode(attribute, 'arguments')?.children),
          ),
        );
        shared.addDecorators(b.read(item), decorators);
      }
      attributes = [];
    }
  }
}

function readFunction(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  return b.defineScope('function', b.getText(getFieldNode(node, 'name')), node, () => {
    for (const parameter of getFieldNode(node, 'parameters')?.children ?? []) {
      if (parameter.type === 'self_parameter') continue;
      b.addParameter(b.getText(getFieldNode(parameter, 'pattern') ?? parameter), null, getFieldNode(parameter, 'type'));
    }
    b.addReturn(b.read(getFieldNode(node, 'body')));
  });
}

function readVariable(node: TreeNode, b: OutlineBuilder): undefined {
  const name = b
    .getText(getFieldNode(node, 'pattern') ?? getFieldNode(node, 'name'))
    .replace(/^(Some|Ok)\((\w+)\)$/, '$2');
  b.bind(name, b.read(getFieldNode(node, 'value')));
  b.bind(name, b.readTypeAnnotation(getFieldNode(node, 'type')));
}

const readPath: NodeReaders[string] = (node, b) => {
  const path = b.getText(node).replace(/(::)?<.*>/s, '');
  return b.createDottedName(path.replace(/^Self\b/, findEnclosingScope(b.scope, 'class')?.name ?? 'Self'));
};

export const RUST_READERS: NodeReaders = {
  source_file: readItems,
  declaration_list: readItems,
  identifier: readPath,
  type_identifier: readPath,
  scoped_identifier: readPath,
  scoped_type_identifier: readPath,
  self: shared.readSelf,
  string_literal: shared.readStringNode,
  raw_string_literal: shared.readStringNode,
  integer_literal: shared.readNumberNode,
  float_literal: shared.readNumberNode,
  boolean_literal: shared.readBooleanLiteral,
  array_expression: shared.readListNode,
  parenthesized_expression: shared.readInnerExpression,
  reference_expression: shared.readInnerExpression,
  await_expression: shared.readInnerExpression,
  try_expression: shared.readInnerExpression,
  generic_function: shared.readInnerExpression,
  else_clause: shared.readInnerExpression,
  block: shared.readLastChild,
  if_expression: shared.readConditional,
  binary_expression: shared.readBinary,
  return_expression: shared.readReturn,
  loop_expression: shared.readConditionLoop,
  while_expression: shared.readConditionLoop,
  for_expression: (node, b) =>
    b.readLoop(getFieldNode(node, 'value')?.type === 'range_expression' ? 'open' : 'each', node),
  token_tree: readTokens,
  function_item: readFunction,
  closure_expression: readFunction,
  let_declaration: readVariable,
  let_condition: readVariable,
  const_item: readVariable,
  static_item: readVariable,

  use_declaration: (node, b) => void readUse(getFieldNode(node, 'argument'), [], b),
  field_expression: (node, b) =>
    createMemberExpr(b.read(getFieldNode(node, 'value')), b.getText(getFieldNode(node, 'field'))),
  match_expression(node, b) {
    b.read(getFieldNode(node, 'value'));
    return createUnionExpr(
      ...findChildrenByType(getFieldNode(node, 'body'), 'match_arm').map((arm) => b.read(getFieldNode(arm, 'value'))),
    );
  },
  assignment_expression: (node, b) =>
    void b.assign(node, b.read(getFieldNode(node, 'left')), b.read(getFieldNode(node, 'right'))),
  call_expression(node, b) {
    const target = getFieldNode(node, 'function');
    return b.addCall(
      node,
      b.read(target),
      b.readAll(getFieldNode(node, 'arguments')?.children),
      [],
      getFieldNode(target, 'field'),
    );
  },
  macro_invocation(node, b) {
    const name = getLastComponent(b.getText(getFieldNode(node, 'macro')), '::');
    const tokens = b.read(findChildByType(node, 'token_tree'));
    if (tokens.kind !== 'list' || name === 'vec') return tokens;
    return name === 'json' ? tokens.items[0] : b.addCall(node, b.createName(name), tokens.items);
  },
  struct_expression(node, b) {
    const entries = (getFieldNode(node, 'body')?.children ?? []).map((entry) => ({
      key: entry.type === 'base_field_initializer' ? null : b.getText(getFieldNode(entry, 'field') ?? entry),
      value: b.read(getFieldNode(entry, 'value') ?? entry.children[0]),
    }));
    const type = b.read(getFieldNode(node, 'name'));
    const record = b.addRecord(node, entries, type);
    if (type.kind === 'name') b.bindTypeFields(type.name, record);
    return record;
  },
  struct_item(node, b) {
    const scope = b.getTypeScope(b.getText(getFieldNode(node, 'name')), node);
    for (const declaration of findChildrenByType(getFieldNode(node, 'body'), 'field_declaration')) {
      b.bind(
        b.getText(getFieldNode(declaration, 'name')),
        b.readTypeAnnotation(getFieldNode(declaration, 'type')),
        scope,
      );
    }
    return undefined;
  },
  impl_item(node, b) {
    const name = b.getText(getFieldNode(node, 'type')).replace(/<.*/s, '');
    b.runInScope(b.getTypeScope(name, node), () => b.read(getFieldNode(node, 'body')));
    return undefined;
  },
};
