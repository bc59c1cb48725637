import { getNodeLine, type SyntaxNode } from '../../workspace/syntax/parser.ts';
import {
  createMemberAccess,
  createMethodCall,
  createOpaqueValue,
  createOutlineDefinition,
  createOutlineField,
  createOutlineValue,
  createValueReader,
  type DeclarationOutline,
  findChildOfType,
  findDescendants,
  getNamedChildren,
  getNodeFieldText,
  getTypeText,
  type OutlineDefinition,
  type OutlineEntry,
  type OutlineField,
  type OutlineValue,
  type OutlineValueReader,
} from './model.ts';

const WRAPPER_NODE_TYPES = new Set([
  'parenthesized_expression',
  'as_expression',
  'satisfies_expression',
  'non_null_expression',
  'await_expression',
  'decorator',
]);
const DEFINITION_KINDS = new Map<string, OutlineDefinition['kind']>([
  ['class_declaration', 'class'],
  ['abstract_class_declaration', 'class'],
  ['interface_declaration', 'interface'],
  ['type_alias_declaration', 'type'],
  ['enum_declaration', 'enum'],
]);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '' };

export function buildTypeScriptOutline(root: SyntaxNode, outline: DeclarationOutline): void {
  const { file } = outline;
  for (const node of findDescendants(root, ...DEFINITION_KINDS.keys()))
    outline.definitions.push(readDefinition(node, file));
  for (const node of findDescendants(root, 'variable_declarator')) {
    const initializer = node.childForFieldName('value');
    if (initializer)
      outline.bindings.push({
        key: getNodeFieldText(node, 'name'),
        value: readValue(initializer),
        line: getNodeLine(node),
      });
  }
  for (const node of findDescendants(root, 'import_specifier')) {
    const [key, line] = [getNodeFieldText(node, 'alias'), getNodeLine(node)];
    if (key)
      outline.bindings.push({ key, value: createOutlineValue('name', getNodeFieldText(node, 'name'), line), line });
  }
  for (const node of findDescendants(root, 'expression_statement', 'export_statement', 'return_statement')) {
    const inner = getNamedChildren(node).at(-1);
    const result = readValue(inner?.type === 'assignment_expression' ? inner.childForFieldName('right') : inner);
    // `models.User || model('User', schema)` guards against a second load.
    const alternatives = result.kind === 'list' ? result.items : [result];
    outline.calls.push(...alternatives.filter(({ kind }) => kind === 'call'));
  }
}

function readDefinition(node: SyntaxNode, file: string): OutlineDefinition {
  const name = node.childForFieldName('name');
  const kind = DEFINITION_KINDS.get(node.type) ?? 'class';
  const result = createOutlineDefinition(name?.text ?? '', kind, file, getNodeLine(name ?? node));
  const exported = node.parent?.type === 'export_statement' ? getNamedChildren(node.parent) : [];
  result.decorators = readDecorators([...exported, ...getNamedChildren(node)]);
  const heritage = findChildOfType(node, 'class_heritage');
  const extended =
    findChildOfType(heritage, 'extends_clause')?.childForFieldName('value') ??
    findChildOfType(heritage, 'identifier', 'member_expression', 'call_expression');
  result.bases = [
    ...(extended ? [extended] : []),
    ...getNamedChildren(findChildOfType(node, 'extends_type_clause')),
  ].map((base) => getTypeText(base) ?? '');

  const parts = [node.childForFieldName(kind === 'type' ? 'value' : 'body')];
  for (const part of parts) {
    if (part?.type === 'intersection_type') parts.push(...getNamedChildren(part));
    else if (kind === 'type' && part?.type !== 'object_type') result.bases.push(getTypeText(part) ?? '');
    else for (const member of getNamedChildren(part)) addMember(result, member);
  }
  return result;
}

function readDecorators(nodes: SyntaxNode[]): OutlineValue[] {
  return nodes.filter(({ type }) => type === 'decorator').map((node) => readValue(node));
}

function hasKeyword(node: SyntaxNode, keyword: string): boolean {
  return node.children.some((child) => child?.type === keyword);
}

function readField(node: SyntaxNode, name: SyntaxNode): OutlineField {
  const initializer = node.childForFieldName('value');
  return createOutlineField(name.text.replace(/^['"]|['"]$/g, ''), getNodeLine(name), {
    type: getTypeText(node.childForFieldName('type') ?? node.childForFieldName('return_type')),
    optional: hasKeyword(node, '?'),
    value: initializer && readValue(initializer),
    decorators: readDecorators(getNamedChildren(node)),
  });
}

function addMember(owner: OutlineDefinition, node: SyntaxNode): void {
  const name =
    node.childForFieldName('name') ?? node.childForFieldName('property') ?? (owner.kind === 'enum' ? node : null);
  if (!name) return;
  if (!node.type.includes('method') || hasKeyword(node, 'get')) {
    if (!hasKeyword(node, 'static')) owner.fields.push(readField(node, name));
  } else if (name.text !== 'constructor') {
    const calls = name.text === 'up' ? findDescendants(node, 'call_expression').map((call) => readValue(call)) : [];
    owner.methods.push({ name: name.text, line: getNodeLine(name), calls });
  } else {
    for (const parameter of getNamedChildren(node.childForFieldName('parameters'))) {
      const pattern = parameter.childForFieldName('pattern');
      if (pattern && (findChildOfType(parameter, 'accessibility_modifier') || hasKeyword(parameter, 'readonly')))
        owner.fields.push(readField(parameter, pattern));
    }
    for (const assignment of findDescendants(node, 'assignment_expression')) {
      const propertyName = /^this\.(\w+)$/.exec(getNodeFieldText(assignment, 'left'))?.[1];
      if (propertyName && !owner.fields.some((existingField) => existingField.name === propertyName))
        owner.fields.push(createOutlineField(propertyName, getNodeLine(assignment)));
    }
  }
}

const readValue = createValueReader(convertNode);

function convertNode(node: SyntaxNode, line: number, readChild: OutlineValueReader): OutlineValue {
  if (WRAPPER_NODE_TYPES.has(node.type)) return readChild(getNamedChildren(node)[0]);
  switch (node.type) {
    case 'string':
    case 'template_string': {
      const text = node.text.slice(1, -1).replace(/\\([\s\S])/g, (_, escaped: string) => ESCAPES[escaped] ?? escaped);
      return createOutlineValue(findChildOfType(node, 'template_substitution') ? 'template' : 'text', text, line);
    }
    case 'number':
    case 'true':
    case 'false':
    case 'null':
      return createOutlineValue('constant', node.text, line);
    case 'unary_expression':
      return /^-[\d.]+$/.test(node.text) ? createOutlineValue('constant', node.text, line) : createOpaqueValue(node);
    case 'identifier':
    case 'this':
      return createOutlineValue('name', node.text, line);
    case 'member_expression':
      return createMemberAccess(readChild(node.childForFieldName('object')), getNodeFieldText(node, 'property'), node);
    case 'array':
      return createOutlineValue('list', '', line, { items: getNamedChildren(node).map(readChild) });
    case 'object':
      return createOutlineValue('record', '', line, {
        entries: getNamedChildren(node).flatMap((child) => readEntry(child, readChild)),
      });
    case 'binary_expression': {
      const operands = [node.childForFieldName('left'), node.childForFieldName('right')].map(readChild);
      const operator = getNodeFieldText(node, 'operator');
      if (operator === '+' && operands.every(({ kind }) => kind === 'text'))
        return createOutlineValue('text', operands.map(({ text }) => text).join(''), line);
      return operator === '||' || operator === '??'
        ? createOutlineValue('list', operator, line, { items: operands })
        : createOpaqueValue(node);
    }
    case 'arrow_function':
    case 'function_expression': {
      const body = node.childForFieldName('body');
      const result =
        body?.type === 'statement_block' ? getNamedChildren(findChildOfType(body, 'return_statement'))[0] : body;
      return createOutlineValue('function', '', line, { items: result ? [readChild(result)] : [] });
    }
    case 'call_expression':
    case 'new_expression':
      return readCall(node, readChild);
    default:
      return createOpaqueValue(node);
  }
}

function readCall(node: SyntaxNode, readChild: OutlineValueReader): OutlineValue {
  let callee = node.childForFieldName('function') ?? node.childForFieldName('constructor');
  if (callee?.type === 'await_expression') callee = getNamedChildren(callee)[0] ?? null;
  const argumentsNode = node.childForFieldName('arguments');
  const items =
    argumentsNode?.type === 'template_string'
      ? [readChild(argumentsNode)]
      : getNamedChildren(argumentsNode).map(readChild);
  if (callee?.type !== 'member_expression')
    return createOutlineValue('call', callee?.type === 'identifier' ? callee.text : '', getNodeLine(node), { items });
  const name = callee.childForFieldName('property');
  return createMethodCall(readChild(callee.childForFieldName('object')), name?.text ?? '', getNodeLine(name ?? node), {
    items,
  });
}

function readEntry(node: SyntaxNode, readChild: OutlineValueReader): OutlineEntry[] {
  const line = getNodeLine(node);
  if (node.type === 'shorthand_property_identifier')
    return [{ key: node.text, value: createOutlineValue('name', node.text, line), line }];
  if (node.type === 'spread_element') return [{ key: '...', value: readChild(getNamedChildren(node)[0]), line }];
  if (node.type !== 'pair') return [];
  const key = node.childForFieldName('key');
  if (key?.type === 'computed_property_name') return [{ key: '...', value: createOpaqueValue(key), line }];
  return [
    {
      key: key?.type === 'string' ? readChild(key).text : (key?.text ?? ''),
      value: readChild(node.childForFieldName('value')),
      line,
    },
  ];
}
