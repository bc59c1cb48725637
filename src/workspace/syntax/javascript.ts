import type { NodeReaders, OutlineBuilder } from './builder.ts';
import {
  createMemberExpr,
  createUnionExpr,
  findEnclosingScope,
  type OutlineExpr,
  type RecordEntry,
  UNKNOWN_EXPR,
} from './outline.ts';
import * as shared from './shared-readers.ts';
import { findChildByType, findChildrenByType, getFieldNode, getFieldNodes, type TreeNode } from './tree.ts';

function bindPattern(pattern: TreeNode | undefined, value: OutlineExpr, b: OutlineBuilder): void {
  if (!pattern) return;
  switch (pattern.type) {
    case 'identifier':
    case 'shorthand_property_identifier_pattern':
      b.bind(b.getText(pattern), value);
      return;
    case 'assignment_pattern':
    case 'object_assignment_pattern':
      bindPattern(getFieldNode(pattern, 'left'), createUnionExpr(value, b.read(getFieldNode(pattern, 'right'))), b);
      return;
    case 'array_pattern':
      for (const [index, part] of pattern.children.entries()) {
        bindPattern(part, shared.createIndexExpr(value, { kind: 'number', value: index }), b);
      }
      return;
    case 'object_pattern':
      for (const part of pattern.children) {
        const key = b.getText(getFieldNode(part, 'key') ?? getFieldNode(part, 'left') ?? part);
        if (part.type === 'rest_pattern') bindPattern(part.children[0], value, b);
        else bindPattern(getFieldNode(part, 'value') ?? part, createMemberExpr(value, key), b);
      }
  }
}

function readParameter(node: TreeNode, b: OutlineBuilder): void {
  const pattern = getFieldNode(node, 'pattern') ?? getFieldNode(node, 'left') ?? node;
  const fallback = getFieldNode(node, 'value') ?? getFieldNode(node, 'right');
  const name = pattern.type === 'identifier' ? b.getText(pattern) : '';
  const parameter = b.addParameter(name, fallback ? b.read(fallback) : null, getFieldNode(node, 'type'));
  if (name === '') bindPattern(pattern, parameter, b);
  // `constructor(private client: OpenAI)` also declares the field.
  const owner = findEnclosingScope(b.scope, 'class');
  if (owner && name !== '' && /^(private|public|protected|readonly)\b/.test(b.getText(node)))
    b.bind(name, b.createName(name), owner);
}

function readFunction(node: TreeNode, b: OutlineBuilder, name: string): OutlineExpr {
  return b.defineScope('function', name, node, (scope) => {
    const singleParameter = getFieldNode(node, 'parameter');
    for (const parameter of singleParameter ? [singleParameter] : (getFieldNode(node, 'parameters')?.children ?? []))
      readParameter(parameter, b);
    const body = getFieldNode(node, 'body');
    const value = b.read(body);
    if (body?.type !== 'statement_block') b.addReturn(value);
    const typed = b.readTypeAnnotation(getFieldNode(node, 'return_type'));
    if (typed) b.addReturn(typed);
    scope.decorators.push(...readDecorators(node, b));
    if (/^((private|public|protected|static) )*get \w/.test(b.getText({ start: node.start, end: node.start + 30 }))) {
      scope.decorators.push(b.createName('property'));
    }
  });
}

function readDecorators(node: TreeNode, b: OutlineBuilder): OutlineExpr[] {
  return findChildrenByType(node, 'decorator').map((decorator) => b.read(decorator.children[0]));
}

function readClass(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  const decorators = readDecorators(node, b);
  const heritage = findChildByType(node, 'class_heritage');
  const base = b.read(getFieldNode(findChildByType(heritage, 'extends_clause'), 'value') ?? heritage?.children[0]);
  return b.defineScope('class', b.getText(getFieldNode(node, 'name')), node, (scope) => {
    scope.decorators = decorators;
    if (base !== UNKNOWN_EXPR) scope.bases = [base];
    let pendingDecorators: OutlineExpr[] = [];
    for (const part of getFieldNode(node, 'body')?.children ?? []) {
      if (part.type === 'decorator') pendingDecorators.push(b.read(part.children[0]));
      else {
        shared.addDecorators(b.read(part), pendingDecorators);
        pendingDecorators = [];
      }
    }
  });
}

function readField(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  const name = b.getText(getFieldNode(node, 'name') ?? getFieldNode(node, 'property'));
  const value = b.read(getFieldNode(node, 'value'));
  b.bind(name, value);
  b.bind(name, b.readTypeAnnotation(getFieldNode(node, 'type')));
  return value;
}

function readEntry(node: TreeNode, b: OutlineBuilder): RecordEntry {
  if (node.type === 'spread_element') return { key: null, value: b.read(node.children[0]) };
  if (node.type === 'shorthand_property_identifier')
    return { key: b.getText(node), value: b.createName(b.getText(node)) };
  const key = shared.readEntryKey(getFieldNode(node, 'key') ?? getFieldNode(node, 'name'), b);
  const value = node.type === 'method_definition' ? readFunction(node, b, '') : b.read(getFieldNode(node, 'value'));
  if (value.kind === 'scope' && value.scope.name === '') value.scope.name = key;
  return { key, value };
}

function readCall(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  let target = getFieldNode(node, 'function') ?? getFieldNode(node, 'constructor');
  // The TypeScript grammar reads `await f<T>(x)` as a call of `await f`.
  if (target?.type === 'await_expression') target = target.children[0];
  const argumentsNode = getFieldNode(node, 'arguments');
  const callee = b.read(target);
  const args = b.readAll(
    argumentsNode?.type === 'arguments' ? argumentsNode.children : argumentsNode && [argumentsNode],
  );
  const [first] = args;
  if (first?.kind === 'text' && /^(require|import)$/.test(b.getText(target))) return b.addImport(node, first.value);
  return b.addCall(node, callee, args, [], getFieldNode(target, 'property'));
}

function readAssignment(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  const left = getFieldNode(node, 'left');
  const value = b.read(getFieldNode(node, 'right'));
  const exported = /^(?:module\.)?exports(?:\.(\w+))?$/.exec(b.getText(left));
  if (exported) b.bind(exported[1] ?? 'default', value, b.outline.root);
  else if (left?.type.endsWith('_pattern')) bindPattern(left, value, b);
  else b.assign(node, b.read(left), value);
  return value;
}

function getModuleSpecifier(node: TreeNode, b: OutlineBuilder): string | null {
  const source = getFieldNode(node, 'source') ?? getFieldNode(findChildByType(node, 'import_require_clause'), 'source');
  return source ? b.getText(source).slice(1, -1) : null;
}

export const JAVASCRIPT_READERS: NodeReaders = {
  identifier: shared.readNameNode,
  this: shared.readSelf,
  string: shared.readStringNode,
  template_string: shared.readStringNode,
  number: shared.readNumberNode,
  true: shared.readBooleanLiteral,
  false: shared.readBooleanLiteral,
  null: shared.readNull,
  undefined: shared.readNull,
  array: shared.readListNode,
  spread_element: (node, b) => shared.createElementExpr(b.read(node.children[0])),
  await_expression: shared.readInnerExpression,
  parenthesized_expression: shared.readInnerExpression,
  as_expression: shared.readInnerExpression,
  satisfies_expression: shared.readInnerExpression,
  non_null_expression: shared.readInnerExpression,
  binary_expression: shared.readBinary,
  ternary_expression: shared.readConditional,
  return_statement: shared.readReturn,
  while_statement: shared.readConditionLoop,
  do_statement: shared.readConditionLoop,
  for_statement: (node, b) =>
    b.readLoop(b.getText(getFieldNode(node, 'condition')).includes('.length') ? 'each' : 'open', node),
  type_annotation: shared.skipNode,
  type_alias_declaration: shared.skipNode,
  interface_declaration: shared.skipNode,
  jsx_text: (node, b) => void b.blankSpan(node),
  regex: (node, b) => void b.blankSpan(node),

  object: (node, b) =>
    b.addRecord(
      node,
      node.children.map((entry) => readEntry(entry, b)),
    ),
  member_expression: (node, b) =>
    createMemberExpr(b.read(getFieldNode(node, 'object')), b.getText(getFieldNode(node, 'property'))),
  subscript_expression: (node, b) =>
    shared.createIndexExpr(b.read(getFieldNode(node, 'object')), b.read(getFieldNode(node, 'index'))),
  call_expression: readCall,
  new_expression: readCall,
  assignment_expression: readAssignment,
  augmented_assignment_expression: (node, b) =>
    /^\S+\s*(\?\?|\|\|)=/.test(b.getText(node)) ? readAssignment(node, b) : void b.readAll(node.children),
  variable_declarator(node, b) {
    const name = getFieldNode(node, 'name');
    const typed = b.readTypeAnnotation(getFieldNode(node, 'type'));
    bindPattern(name, b.read(getFieldNode(node, 'value')), b);
    if (typed) bindPattern(name, typed, b);
    return undefined;
  },
  for_in_statement(node, b) {
    bindPattern(getFieldNode(node, 'left'), shared.createElementExpr(b.read(getFieldNode(node, 'right'))), b);
    return b.readLoop('each', node, () => b.read(getFieldNode(node, 'body')));
  },
  arrow_function: (node, b) => readFunction(node, b, ''),
  function_expression: (node, b) => readFunction(node, b, ''),
  generator_function: (node, b) => readFunction(node, b, ''),
  function_declaration: (node, b) => readFunction(node, b, b.getText(getFieldNode(node, 'name'))),
  generator_function_declaration: (node, b) => readFunction(node, b, b.getText(getFieldNode(node, 'name'))),
  method_definition: (node, b) => readFunction(node, b, b.getText(getFieldNode(node, 'name'))),
  class: readClass,
  class_declaration: readClass,
  abstract_class_declaration: readClass,
  field_definition: readField,
  public_field_definition: readField,
  enum_declaration(node, b) {
    const entries = findChildrenByType(getFieldNode(node, 'body'), 'enum_assignment').map((entry) =>
      readEntry(entry, b),
    );
    b.bind(b.getText(getFieldNode(node, 'name')), b.addRecord(node, entries));
    return undefined;
  },
  import_statement(node, b) {
    const module = getModuleSpecifier(node, b);
    if (module === null) return undefined;
    const clause = findChildByType(node, 'import_clause') ?? findChildByType(node, 'import_require_clause');
    const specifiers = findChildByType(clause, 'named_imports')?.children ?? [];
    const names = specifiers.map((specifier) => b.getText(getFieldNode(specifier, 'name')));
    const defaultBinding = findChildByType(clause, 'identifier');
    const isTypeOnly =
      b.getText(node).startsWith('import type ') ||
      (!defaultBinding &&
        specifiers.length > 0 &&
        specifiers.every((specifier) => b.getText(specifier).startsWith('type ')));
    const imported: OutlineExpr = isTypeOnly
      ? { kind: 'import', module, scope: b.scope }
      : b.addImport(node, module, names);
    if (defaultBinding) b.bind(b.getText(defaultBinding), createMemberExpr(imported, 'default'));
    bindPattern(findChildByType(clause, 'namespace_import')?.children[0], imported, b);
    for (const specifier of specifiers) {
      const name = b.getText(getFieldNode(specifier, 'name'));
      b.bind(b.getText(getFieldNode(specifier, 'alias')) || name, createMemberExpr(imported, name));
    }
    return undefined;
  },
  export_statement(node, b) {
    const module = getModuleSpecifier(node, b);
    const imported = module === null || b.getText(node).startsWith('export type ') ? null : b.addImport(node, module);
    const clause = findChildByType(node, 'export_clause');
    const namespace = findChildByType(node, 'namespace_export');
    if (imported && namespace) bindPattern(namespace.children[0], imported, b);
    else if (module !== null && !clause) b.outline.wildcards.push(module);
    for (const specifier of clause?.children ?? []) {
      const [name, alias] = [b.getText(getFieldNode(specifier, 'name')), b.getText(getFieldNode(specifier, 'alias'))];
      if (imported) b.bind(alias || name, createMemberExpr(imported, name));
      else if (alias !== '') b.bind(alias, b.createName(name));
    }
    const decorators = readDecorators(node, b);
    for (const value of b.readAll([...getFieldNodes(node, 'declaration'), ...getFieldNodes(node, 'value')])) {
      shared.addDecorators(value, decorators);
      if (b.getText({ start: node.start, end: node.start + 15 }) === 'export default ') b.bind('default', value);
    }
    return undefined;
  },
};
