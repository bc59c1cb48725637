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

function getVariableName(node: TreeNode | undefined, b: OutlineBuilder): string {
  return b.getText(node).replace(/^\$/, '');
}

function readCall(node: TreeNode, callee: OutlineExpr, b: OutlineBuilder): OutlineExpr {
  const [args, namedArguments]: [OutlineExpr[], RecordEntry[]] = [[], []];
  for (const argument of findChildByType(node, 'arguments')?.children ?? []) {
    const [name, value] = [getFieldNode(argument, 'name'), b.read(argument.children.at(-1))];
    if (name) namedArguments.push({ key: b.getText(name), value });
    else args.push(value);
  }
  const [first, second] = args;
  if (callee.kind === 'name' && callee.name === 'define' && first?.kind === 'text' && second) {
    b.bind(first.value, second, b.outline.root);
  }
  return b.addCall(node, callee, args, namedArguments, getFieldNode(node, 'name'));
}

function readFunction(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  return b.defineScope('function', b.getText(getFieldNode(node, 'name')), node, () => {
    for (const parameter of getFieldNode(node, 'parameters')?.children ?? []) {
      const name = getVariableName(getFieldNode(parameter, 'name'), b);
      const fallback = getFieldNode(parameter, 'default_value');
      b.addParameter(name, fallback ? b.read(fallback) : null, getFieldNode(parameter, 'type'));
      const owner = findEnclosingScope(b.scope, 'class');
      if (owner && parameter.type === 'property_promotion_parameter') b.bind(name, b.createName(name), owner);
    }
    const value = b.read(getFieldNode(node, 'body'));
    if (node.type === 'arrow_function') b.addReturn(value);
  });
}

function readClass(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  const supertypes = ['base_clause', 'class_interface_clause'].flatMap(
    (type) => findChildByType(node, type)?.children ?? [],
  );
  const bases = b.readAll(supertypes);
  return b.defineScope('class', b.getText(getFieldNode(node, 'name')), node, (scope) => {
    scope.bases = bases;
    b.read(getFieldNode(node, 'body'));
  });
}

const readMember = (node: TreeNode, b: OutlineBuilder): OutlineExpr =>
  createMemberExpr(b.read(node.children[0]), getVariableName(getFieldNode(node, 'name') ?? node.children[1], b));

export const PHP_READERS: NodeReaders = {
  name: shared.readNameNode,
  qualified_name: shared.readDottedName,
  variable_name: (node, b) =>
    b.getText(node) === '$this' ? shared.readSelf(node, b) : b.createName(getVariableName(node, b)),
  relative_scope: shared.readSelf,
  string: shared.readStringNode,
  encapsed_string: shared.readStringNode,
  heredoc: (node, b) => void b.blankSpan(node),
  nowdoc: (node, b) => void b.blankSpan(node),
  text: (node, b) => void b.blankSpan(node),
  integer: shared.readNumberNode,
  float: shared.readNumberNode,
  boolean: shared.readBooleanLiteral,
  null: shared.readNull,
  parenthesized_expression: shared.readInnerExpression,
  cast_expression: shared.readInnerExpression,
  binary_expression: shared.readBinary,
  return_statement: shared.readReturn,
  while_statement: shared.readConditionLoop,
  do_statement: shared.readConditionLoop,
  for_statement: shared.readConditionLoop,
  foreach_statement: (node, b) => b.readLoop('each', node),
  member_access_expression: readMember,
  nullsafe_member_access_expression: readMember,
  class_constant_access_expression: readMember,
  scoped_property_access_expression: readMember,
  member_call_expression: (node, b) => readCall(node, readMember(node, b), b),
  nullsafe_member_call_expression: (node, b) => readCall(node, readMember(node, b), b),
  scoped_call_expression: (node, b) => readCall(node, readMember(node, b), b),
  function_call_expression: (node, b) => readCall(node, b.read(node.children[0]), b),
  object_creation_expression: (node, b) => readCall(node, b.read(node.children[0]), b),
  function_definition: readFunction,
  method_declaration: readFunction,
  anonymous_function: readFunction,
  arrow_function: readFunction,
  class_declaration: readClass,
  trait_declaration: readClass,

  subscript_expression: (node, b) => shared.createIndexExpr(b.read(node.children[0]), b.read(node.children[1])),
  conditional_expression(node, b) {
    const condition = b.read(getFieldNode(node, 'condition'));
    const body = getFieldNode(node, 'body');
    return createUnionExpr(body ? b.read(body) : condition, b.read(getFieldNode(node, 'alternative')));
  },
  array_creation_expression(node, b) {
    const pairs = node.children.filter((element) => element.children.length === 2);
    if (pairs.length === 0) return createListExpr(node.children.map((element) => b.read(element.children[0])));
    const entries = pairs.map(({ children: [key, value] }) => ({
      key: shared.readEntryKey(key, b),
      value: b.read(value),
    }));
    return b.addRecord(node, entries);
  },
  assignment_expression(node, b) {
    const [target, value] = [b.read(getFieldNode(node, 'left')), b.read(getFieldNode(node, 'right'))];
    if (target.kind === 'name') b.bind(target.name, value);
    else b.assign(node, target, value);
    return value;
  },
  const_element: (node, b) => void b.bind(b.getText(node.children[0]), b.read(node.children[1])),
  property_declaration(node, b) {
    for (const element of findChildrenByType(node, 'property_element')) {
      const name = getVariableName(getFieldNode(element, 'name'), b);
      b.bind(name, b.read(getFieldNode(element, 'default_value')));
      b.bind(name, b.readTypeAnnotation(getFieldNode(node, 'type')));
    }
    return undefined;
  },
  namespace_definition: (node, b) => b.read(getFieldNode(node, 'body')),
  namespace_use_declaration(node, b) {
    const group = getFieldNode(node, 'body');
    const prefix = group ? `${b.getText(findChildByType(node, 'namespace_name'))}\\` : '';
    for (const clause of findChildrenByType(group ?? node, 'namespace_use_clause')) {
      const path = (prefix + b.getText(clause.children[0])).replace(/^\\/, '');
      b.bind(b.getText(getFieldNode(clause, 'alias')) || getLastComponent(path, '\\'), b.addImport(clause, path));
    }
    return undefined;
  },
};
