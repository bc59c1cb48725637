import type { NodeReaders, OutlineBuilder } from './builder.ts';
import { createMemberExpr, type OutlineExpr } from './outline.ts';
import * as shared from './shared-readers.ts';
import { findChildByType, findChildrenByType, getFieldNode, getFieldNodes, type TreeNode } from './tree.ts';

function readAnnotations(node: TreeNode, b: OutlineBuilder): OutlineExpr[] {
  const annotations = findChildByType(node, 'modifiers')?.children ?? [];
  return annotations.map((annotation) => {
    const parts = getFieldNode(annotation, 'arguments')?.children ?? [];
    const namedArguments = findChildrenByType(getFieldNode(annotation, 'arguments'), 'element_value_pair').map(
      (pair) => ({
        key: b.getText(getFieldNode(pair, 'key')),
        value: b.read(getFieldNode(pair, 'value')),
      }),
    );
    const args = namedArguments.length > 0 ? [] : b.readAll(parts);
    return b.addCall(annotation, b.createDottedName(b.getText(getFieldNode(annotation, 'name'))), args, namedArguments);
  });
}

/** Spring's `@Value("${name:default}")` supplies the value of a field or parameter. */
function readInjectedValue(node: TreeNode, b: OutlineBuilder): OutlineExpr | null {
  return readAnnotations(node, b).find((call) => call.kind === 'call' && call.name === 'Value') ?? null;
}

function readParameters(node: TreeNode | undefined, b: OutlineBuilder): void {
  for (const parameter of node?.type === 'identifier' ? [node] : (node?.children ?? [])) {
    b.addParameter(
      b.getText(getFieldNode(parameter, 'name') ?? parameter),
      readInjectedValue(parameter, b),
      getFieldNode(parameter, 'type'),
    );
  }
}

function readMethod(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  const annotations = readAnnotations(node, b);
  const name = node.type === 'constructor_declaration' ? 'constructor' : b.getText(getFieldNode(node, 'name'));
  return b.defineScope('function', name, node, (scope) => {
    scope.decorators = annotations;
    readParameters(getFieldNode(node, 'parameters'), b);
    const body = getFieldNode(node, 'body');
    const value = b.read(body);
    if (node.type === 'lambda_expression' && body?.type !== 'block') b.addReturn(value);
    const typed = b.readTypeAnnotation(getFieldNode(node, 'type'));
    if (typed) b.addReturn(typed);
  });
}

function readType(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  const annotations = readAnnotations(node, b);
  const supertypes = [
    ...(getFieldNode(node, 'superclass')?.children ?? []),
    ...(getFieldNode(node, 'interfaces')?.children[0]?.children ?? []),
  ];
  const bases = b.readAll(supertypes);
  return b.defineScope('class', b.getText(getFieldNode(node, 'name')), node, (scope) => {
    scope.decorators = annotations;
    scope.bases = bases;
    readParameters(getFieldNode(node, 'parameters'), b);
    b.read(getFieldNode(node, 'body'));
  });
}

function readVariables(node: TreeNode, b: OutlineBuilder): undefined {
  const typed =
    b.getText(getFieldNode(node, 'type')) === 'var' ? null : b.readTypeAnnotation(getFieldNode(node, 'type'));
  const value = readInjectedValue(node, b);
  for (const declarator of node.type === 'resource' ? [node] : getFieldNodes(node, 'declarator')) {
    const name = b.getText(getFieldNode(declarator, 'name'));
    for (const expr of [b.read(getFieldNode(declarator, 'value')), value, typed]) b.bind(name, expr);
  }
}

export const JAVA_READERS: NodeReaders = {
  identifier: shared.readNameNode,
  type_identifier: shared.readNameNode,
  scoped_type_identifier: shared.readDottedName,
  generic_type: shared.readInnerExpression,
  class_literal: shared.readInnerExpression,
  this: shared.readSelf,
  string_literal: shared.readStringNode,
  decimal_integer_literal: shared.readNumberNode,
  decimal_floating_point_literal: shared.readNumberNode,
  true: shared.readBooleanLiteral,
  false: shared.readBooleanLiteral,
  null_literal: shared.readNull,
  array_initializer: shared.readListNode,
  element_value_array_initializer: shared.readListNode,
  parenthesized_expression: shared.readInnerExpression,
  cast_expression: shared.readInnerExpression,
  binary_expression: shared.readBinary,
  ternary_expression: shared.readConditional,
  return_statement: shared.readReturn,
  while_statement: shared.readConditionLoop,
  do_statement: shared.readConditionLoop,
  for_statement: shared.readConditionLoop,
  package_declaration: shared.skipNode,
  field_declaration: readVariables,
  constant_declaration: readVariables,
  local_variable_declaration: readVariables,
  resource: readVariables,
  method_declaration: readMethod,
  constructor_declaration: readMethod,
  lambda_expression: readMethod,
  class_declaration: readType,
  interface_declaration: readType,
  enum_declaration: readType,
  record_declaration: readType,

  field_access: (node, b) =>
    createMemberExpr(b.read(getFieldNode(node, 'object')), b.getText(getFieldNode(node, 'field'))),
  method_reference: (node, b) => createMemberExpr(b.read(node.children[0]), b.getText(node.children.at(-1))),
  method_invocation(node, b) {
    const [object, name] = [getFieldNode(node, 'object'), getFieldNode(node, 'name')];
    const callee = object ? createMemberExpr(b.read(object), b.getText(name)) : b.createName(b.getText(name));
    return b.addCall(node, callee, b.readAll(getFieldNode(node, 'arguments')?.children), [], name);
  },
  object_creation_expression(node, b) {
    b.read(findChildByType(node, 'class_body'));
    return b.addCall(node, b.read(getFieldNode(node, 'type')), b.readAll(getFieldNode(node, 'arguments')?.children));
  },
  assignment_expression(node, b) {
    const value = b.read(getFieldNode(node, 'right'));
    b.assign(node, b.read(getFieldNode(node, 'left')), value);
    return value;
  },
  enhanced_for_statement(node, b) {
    b.bind(b.getText(getFieldNode(node, 'name')), shared.createElementExpr(b.read(getFieldNode(node, 'value'))));
    return b.readLoop('each', node, () => b.read(getFieldNode(node, 'body')));
  },
  import_declaration(node, b) {
    const path = b.getText(node.children[0]);
    const name = path.slice(path.lastIndexOf('.') + 1);
    const imported = b.addImport(node, path);
    if (findChildByType(node, 'asterisk')) b.outline.wildcards.push(path);
    else if (!/^import\s+static\b/.test(b.getText(node))) b.bind(name, imported);
    else
      b.bind(name, createMemberExpr({ kind: 'import', module: path.slice(0, -name.length - 1), scope: b.scope }, name));
    return undefined;
  },
};
