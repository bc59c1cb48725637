import type { NodeReaders, OutlineBuilder } from './builder.ts';
import {
  createListExpr,
  createMemberExpr,
  createUnionExpr,
  getTrailingName,
  type OutlineExpr,
  type RecordEntry,
} from './outline.ts';
import * as shared from './shared-readers.ts';
import { findChildByType, findChildrenByType, getFieldNode, getFieldNodes, type TreeNode } from './tree.ts';

function readArguments(node: TreeNode | undefined, b: OutlineBuilder): [OutlineExpr[], RecordEntry[]] {
  if (node?.type !== 'argument_list') return [node ? [b.read(node)] : [], []];
  const [args, namedArguments]: [OutlineExpr[], RecordEntry[]] = [[], []];
  for (const argument of node.children) {
    if (argument.type === 'keyword_argument') {
      namedArguments.push({
        key: b.getText(getFieldNode(argument, 'name')),
        value: b.read(getFieldNode(argument, 'value')),
      });
    } else if (argument.type === 'dictionary_splat')
      namedArguments.push({ key: null, value: b.read(argument.children[0]) });
    else args.push(b.read(argument));
  }
  return [args, namedArguments];
}

function readParameters(node: TreeNode | undefined, b: OutlineBuilder): void {
  for (const [parameterIndex, parameter] of (node?.children ?? []).entries()) {
    const target = parameter.type.endsWith('parameter') ? parameter.children[0] : parameter;
    const name = b.getText(target);
    if (parameterIndex === 0 && b.scope.parent?.kind === 'class' && (name === 'self' || name === 'cls')) continue;
    if (name.startsWith('**')) {
      b.bind(name.slice(2), { kind: 'parameter', scope: b.scope, name, index: -1, fallback: null });
    } else if (target?.type === 'identifier') {
      const fallback = getFieldNode(parameter, 'value');
      b.addParameter(name, fallback ? b.read(fallback) : null, getFieldNode(parameter, 'type'));
    }
  }
}

function readBody(node: TreeNode, b: OutlineBuilder): void {
  const body = getFieldNode(node, 'body');
  const statement = body?.children[0];
  const first = statement?.type === 'expression_statement' ? statement.children[0] : undefined;
  if (first?.type === 'string') b.scope.doc = b.getText(findChildByType(first, 'string_content')).trim();
  b.read(body);
}

function bindTarget(target: TreeNode | undefined, value: OutlineExpr, b: OutlineBuilder): void {
  if (!target) return;
  if (target.type === 'identifier') b.bind(b.getText(target), value);
  else if (/^(pattern_list|tuple_pattern|list_pattern|tuple)$/.test(target.type)) {
    for (const [index, part] of target.children.entries()) {
      bindTarget(part, shared.createIndexExpr(value, { kind: 'number', value: index }), b);
    }
  } else b.assign(target, b.read(target), value);
}

function readComprehension(node: TreeNode, b: OutlineBuilder): OutlineExpr {
  const items: OutlineExpr[] = [];
  b.readLoop('each', node, () => items.push(...b.readAll(node.children).slice(0, 1)));
  return createListExpr(items);
}

function readImportedName(node: TreeNode, b: OutlineBuilder): { name: string; alias: string | null } {
  const alias = getFieldNode(node, 'alias');
  return { name: b.getText(getFieldNode(node, 'name') ?? node), alias: alias ? b.getText(alias) : null };
}

export const PYTHON_READERS: NodeReaders = {
  identifier: (node, b) => (/^(self|cls)$/.test(b.getText(node)) ? shared.readSelf : shared.readNameNode)(node, b),
  string: shared.readStringNode,
  concatenated_string: (node, b) => b.createConcatenation(node, b.readAll(node.children)),
  integer: shared.readNumberNode,
  float: shared.readNumberNode,
  true: shared.readBooleanLiteral,
  false: shared.readBooleanLiteral,
  none: shared.readNull,
  list: shared.readListNode,
  tuple: shared.readListNode,
  set: shared.readListNode,
  expression_list: shared.readListNode,
  list_splat: (node, b) => shared.createElementExpr(b.read(node.children[0])),
  list_comprehension: readComprehension,
  generator_expression: readComprehension,
  await: shared.readInnerExpression,
  parenthesized_expression: shared.readInnerExpression,
  boolean_operator: shared.readBinary,
  binary_operator: shared.readBinary,
  return_statement: shared.readReturn,
  yield: shared.readReturn,
  while_statement: shared.readConditionLoop,
  type: shared.skipNode,

  expression_statement(node, b) {
    // A string statement is a docstring or disabled code.
    if (node.children[0]?.type === 'string') b.blankSpan(node);
    else b.readAll(node.children);
    return undefined;
  },
  if_statement(node, b) {
    const [condition, consequence] = [getFieldNode(node, 'condition'), getFieldNode(node, 'consequence')];
    if (consequence && /^(False|0)$/.test(b.getText(condition))) b.blankSpan(consequence);
    else {
      b.read(condition);
      const importCount = b.outline.imports.length;
      b.read(consequence);
      // Imports for the type checker still bind names, and never run.
      if (/TYPE_CHECKING$(?<!\bnot +[\w.]+)/.test(b.getText(condition))) b.outline.imports.length = importCount;
    }
    b.readAll(node.children.filter((inner) => inner !== condition && inner !== consequence));
    return undefined;
  },
  conditional_expression(node, b) {
    const [first, , second] = b.readAll(node.children);
    return createUnionExpr(...[first, second].filter((option) => option !== undefined));
  },
  attribute: (node, b) =>
    createMemberExpr(b.read(getFieldNode(node, 'object')), b.getText(getFieldNode(node, 'attribute'))),
  subscript: (node, b) =>
    shared.createIndexExpr(b.read(getFieldNode(node, 'value')), b.read(getFieldNode(node, 'subscript'))),
  dictionary: (node, b) =>
    b.addRecord(
      node,
      node.children.map((entry) => {
        if (entry.type !== 'pair') return { key: null, value: b.read(entry.children[0]) };
        const key = b.read(getFieldNode(entry, 'key'));
        return { key: key.kind === 'text' ? key.value : '', value: b.read(getFieldNode(entry, 'value')) };
      }),
    ),
  call(node, b) {
    const target = getFieldNode(node, 'function');
    const targetExpr = b.read(target);
    // `Agent[Context](...)` calls `Agent`.
    const callee =
      targetExpr.kind === 'index' && /^[A-Z][a-z]/.test(getTrailingName(targetExpr.object))
        ? targetExpr.object
        : targetExpr;
    const [args, namedArguments] = readArguments(getFieldNode(node, 'arguments'), b);
    if (b.getText(target) === 'dict')
      return b.addRecord(node, [...args.map((value) => ({ key: null, value })), ...namedArguments]);
    return b.addCall(node, callee, args, namedArguments, getFieldNode(target, 'attribute'));
  },
  assignment(node, b) {
    const [left, right] = [getFieldNode(node, 'left'), getFieldNode(node, 'right')];
    const value = b.read(right);
    const typed = b.readTypeAnnotation(getFieldNode(node, 'type'));
    bindTarget(left, value, b);
    if (typed) bindTarget(left, typed, b);
    return value;
  },
  named_expression(node, b) {
    const value = b.read(getFieldNode(node, 'value'));
    bindTarget(getFieldNode(node, 'name'), value, b);
    return value;
  },
  as_pattern(node, b) {
    bindTarget(getFieldNode(node, 'alias')?.children[0], b.read(node.children[0]), b);
    return undefined;
  },
  global_statement(node, b) {
    for (const name of node.children.map((identifier) => b.getText(identifier))) {
      b.bind(name, null, b.outline.root);
      b.scope.bindings.set(name, b.outline.root.bindings.get(name) ?? []);
    }
    return undefined;
  },
  for_in_clause(node, b) {
    bindTarget(getFieldNode(node, 'left'), shared.createElementExpr(b.read(getFieldNode(node, 'right'))), b);
    return undefined;
  },
  for_statement(node, b) {
    const iterable = getFieldNode(node, 'right');
    bindTarget(getFieldNode(node, 'left'), shared.createElementExpr(b.read(iterable)), b);
    const isCounterLoop = /^(range\((?!.*len\()|(itertools\.)?count\()/.test(b.getText(iterable));
    return b.readLoop(isCounterLoop ? 'open' : 'each', node, () => b.read(getFieldNode(node, 'body')));
  },
  lambda: (node, b) =>
    b.defineScope('function', '', node, () => {
      readParameters(getFieldNode(node, 'parameters'), b);
      b.addReturn(b.read(getFieldNode(node, 'body')));
    }),
  function_definition: (node, b) =>
    b.defineScope('function', b.getText(getFieldNode(node, 'name')), node, () => {
      readParameters(getFieldNode(node, 'parameters'), b);
      readBody(node, b);
      const typed = b.readTypeAnnotation(getFieldNode(node, 'return_type'));
      if (typed) b.addReturn(typed);
    }),
  class_definition(node, b) {
    const [bases] = readArguments(getFieldNode(node, 'superclasses'), b);
    return b.defineScope('class', b.getText(getFieldNode(node, 'name')), node, (scope) => {
      scope.bases = bases.map((base) => (base.kind === 'index' ? base.object : base));
      readBody(node, b);
    });
  },
  decorated_definition(node, b) {
    const decorators = findChildrenByType(node, 'decorator').map((decorator) => b.read(decorator.children[0]));
    return shared.addDecorators(b.read(getFieldNode(node, 'definition')), decorators);
  },
  import_statement(node, b) {
    for (const { name, alias } of getFieldNodes(node, 'name').map((entry) => readImportedName(entry, b))) {
      const imported = b.addImport(node, name);
      const [topLevelName = name] = name.split('.');
      if (alias !== null) b.bind(alias, imported);
      else if (!b.scope.bindings.has(topLevelName))
        b.bind(topLevelName, { kind: 'import', module: topLevelName, scope: b.scope });
    }
    return undefined;
  },
  import_from_statement(node, b) {
    const module = b.getText(getFieldNode(node, 'module_name'));
    const names = getFieldNodes(node, 'name').map((entry) => readImportedName(entry, b));
    const imported = b.addImport(
      node,
      module,
      names.map(({ name }) => name),
    );
    if (findChildByType(node, 'wildcard_import')) b.outline.wildcards.push(module);
    for (const { name, alias } of names) b.bind(alias ?? name, createMemberExpr(imported, name));
    return undefined;
  },
};
