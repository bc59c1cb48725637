import { getLastComponent } from '../../text/format.ts';
import type { NodeReaders, OutlineBuilder } from './builder.ts';
import { createListExpr, createMemberExpr, type OutlineExpr, UNKNOWN_EXPR } from './outline.ts';
import * as shared from './shared-readers.ts';
import { findChildByType, findChildrenByType, getFieldNode, getFieldNodes, type TreeNode } from './tree.ts';

/** By convention a package is named after its path, less a version and `go` affixes: `go-openai` is `openai`. */
function inferPackageName(path: string): string {
  const lastSegment = getLastComponent(path.replace(/[/.]v\d+$/, ''), '/');
  return lastSegment.replace(/^go-|([-.]sdk)?[-.]go$/g, '').replaceAll('-', '');
}

function readLiteral(body: TreeNode, type: OutlineExpr | null, b: OutlineBuilder): OutlineExpr {
  const keyedElements = findChildrenByType(body, 'keyed_element');
  if (keyedElements.length === 0 && (body.children.length > 0 || !type))
    return createListExpr(b.readAll(body.children));
  const entries = keyedElements.map(({ children: [key, value] }) => ({
    key: shared.readEntryKey(key?.children[0], b),
    value: b.read(value),
  }));
  const record = b.addRecord(body, entries, type);
  if (type?.kind === 'name') b.bindTypeFields(type.name, record);
  return record;
}

function readFunction(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  return b.defineScope('function', b.getText(getFieldNode(node, 'name')), node, () => {
    const receiver = getFieldNode(node, 'receiver')?.children[0];
    if (receiver)
      b.bind(b.getText(getFieldNode(receiver, 'name')), b.readTypeAnnotation(getFieldNode(receiver, 'type')));
    for (const parameter of getFieldNode(node, 'parameters')?.children ?? []) {
      for (const name of getFieldNodes(parameter, 'name'))
        b.addParameter(b.getText(name), null, getFieldNode(parameter, 'type'));
    }
    b.read(getFieldNode(node, 'body'));
    const result = getFieldNode(node, 'result');
    const typed = b.readTypeAnnotation(
      result?.type === 'parameter_list' ? getFieldNode(result.children[0], 'type') : result,
    );
    if (typed) b.addReturn(typed);
  });
}

function readSpec(node: TreeNode, b: OutlineBuilder): undefined {
  const values = b.readAll(getFieldNode(node, 'value')?.children);
  for (const [index, name] of getFieldNodes(node, 'name').entries()) {
    b.bind(b.getText(name), values[index] ?? null);
    b.bind(b.getText(name), b.readTypeAnnotation(getFieldNode(node, 'type')));
  }
}

function readAssignment(node: TreeNode, b: OutlineBuilder): undefined {
  const values = b.readAll(getFieldNode(node, 'right')?.children);
  for (const [index, target] of (getFieldNode(node, 'left')?.children ?? []).entries()) {
    const value = values[index] ?? UNKNOWN_EXPR;
    if (node.type === 'short_var_declaration') b.bind(b.getText(target), value);
    else {
      const expr = b.read(target);
      // The variable may be declared in another file of the package.
      if (expr.kind === 'name' && !b.findDeclaringScope(expr.name)) b.bind(expr.name, value, b.outline.root);
      else b.assign(node, expr, value);
    }
  }
}

export const GO_READERS: NodeReaders = {
  identifier: shared.readNameNode,
  type_identifier: shared.readNameNode,
  qualified_type: shared.readDottedName,
  interpreted_string_literal: shared.readStringNode,
  raw_string_literal: shared.readStringNode,
  int_literal: shared.readNumberNode,
  float_literal: shared.readNumberNode,
  true: shared.readBooleanLiteral,
  false: shared.readBooleanLiteral,
  nil: shared.readNull,
  parenthesized_expression: shared.readInnerExpression,
  unary_expression: shared.readInnerExpression,
  literal_element: shared.readInnerExpression,
  variadic_argument: (node, b) => shared.createElementExpr(b.read(node.children[0])),
  binary_expression: shared.readBinary,
  const_spec: readSpec,
  var_spec: readSpec,
  short_var_declaration: readAssignment,
  assignment_statement: readAssignment,
  func_literal: readFunction,
  function_declaration: readFunction,

  return_statement: (node, b) => b.addReturn(b.readAll(node.children[0]?.children)[0] ?? UNKNOWN_EXPR),
  selector_expression: (node, b) =>
    createMemberExpr(b.read(getFieldNode(node, 'operand')), b.getText(getFieldNode(node, 'field'))),
  index_expression: (node, b) =>
    shared.createIndexExpr(b.read(getFieldNode(node, 'operand')), b.read(getFieldNode(node, 'index'))),
  literal_value: (node, b) => readLiteral(node, null, b),
  composite_literal(node, b) {
    const [type, body] = [getFieldNode(node, 'type'), getFieldNode(node, 'body')];
    const isNamedType = type?.type === 'type_identifier' || type?.type === 'qualified_type';
    return body && readLiteral(body, isNamedType ? b.read(type) : null, b);
  },
  call_expression(node, b) {
    const target = getFieldNode(node, 'function');
    const callee = b.read(target);
    const args = b.readAll(getFieldNode(node, 'arguments')?.children);
    if (callee.kind === 'name' && callee.name === 'append') return { ...createListExpr(args.slice(1)), appended: true };
    return b.addCall(node, callee, args, [], getFieldNode(target, 'field'));
  },
  for_statement: (node, b) => b.readLoop(findChildByType(node, 'range_clause') ? 'each' : 'open', node),
  range_clause(node, b) {
    const item = getFieldNode(node, 'left')?.children[1];
    const iterable = b.read(getFieldNode(node, 'right'));
    if (item) b.bind(b.getText(item), shared.createElementExpr(iterable));
    return undefined;
  },
  method_declaration(node, b) {
    const type = b.getText(getFieldNode(getFieldNode(node, 'receiver')?.children[0], 'type')).replace(/^\*|\[.*/g, '');
    b.runInScope(b.getTypeScope(type, node), () => readFunction(node, b));
    return undefined;
  },
  type_spec(node, b) {
    const type = getFieldNode(node, 'type');
    if (type?.type !== 'struct_type') return undefined;
    const scope = b.getTypeScope(b.getText(getFieldNode(node, 'name')), node);
    for (const declaration of type.children[0]?.children ?? []) {
      const typed = b.readTypeAnnotation(getFieldNode(declaration, 'type'));
      const names = getFieldNodes(declaration, 'name');
      const tag = getFieldNode(declaration, 'tag');
      const fallback = /\b(?:default|envDefault|env-default):"([^"]+)"/.exec(b.getText(tag))?.[1];
      if (names.length === 0 && typed?.kind === 'typed') scope.bases.push(typed.type);
      for (const name of names) b.bind(b.getText(name), tag && fallback ? b.addLiteral(tag, fallback) : typed, scope);
    }
    return undefined;
  },
  import_spec(node, b) {
    const path = b.getText(getFieldNode(node, 'path')).slice(1, -1);
    const alias = b.getText(getFieldNode(node, 'name'));
    const imported = b.addImport(node, path);
    if (alias === '.') b.outline.wildcards.push(path);
    else b.bind(alias || inferPackageName(path), imported);
    return undefined;
  },
};
