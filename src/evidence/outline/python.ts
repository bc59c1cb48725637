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
  type OutlineValue,
  type OutlineValueReader,
} from './model.ts';

export function buildPythonOutline(root: SyntaxNode, outline: DeclarationOutline): void {
  for (const node of findDescendants(root, 'class_definition'))
    outline.definitions.push(readClass(node, outline.file, true));
  for (const statement of getNamedChildren(root)) {
    const inner = statement.type === 'expression_statement' ? getNamedChildren(statement)[0] : undefined;
    if (inner?.type === 'call') outline.calls.push(readValue(inner));
    if (inner?.type === 'assignment') {
      outline.bindings.push({
        key: getNodeFieldText(inner, 'left'),
        value: readValue(inner.childForFieldName('right')),
        line: getNodeLine(inner),
      });
    }
  }
}

function readDecorators(node: SyntaxNode): OutlineValue[] {
  const decorators = node.parent?.type === 'decorated_definition' ? getNamedChildren(node.parent) : [];
  return decorators.filter(({ type }) => type === 'decorator').map((child) => readValue(getNamedChildren(child)[0]));
}

function readClass(node: SyntaxNode, file: string, includeNested: boolean): OutlineDefinition {
  const argumentNodes = getNamedChildren(node.childForFieldName('superclasses'));
  const result = createOutlineDefinition(getNodeFieldText(node, 'name'), 'class', file, getNodeLine(node), {
    bases: argumentNodes.filter(({ type }) => type !== 'keyword_argument').map(({ text }) => text),
    options: readKeywordArguments(argumentNodes, readValue),
    decorators: readDecorators(node),
  });
  for (const statement of getNamedChildren(node.childForFieldName('body'))) {
    const member =
      statement.childForFieldName('definition') ??
      (statement.type === 'expression_statement' ? getNamedChildren(statement)[0] : statement);
    if (member?.type === 'class_definition' && includeNested) result.inner.push(readClass(member, file, false));
    if (member?.type === 'function_definition') addMethod(result, member);
    if (member?.type !== 'assignment') continue;
    const type = getTypeText(member.childForFieldName('type'));
    const initializer = member.childForFieldName('right');
    const optional = /\bOptional\[|\bNone\b|\bNotRequired\[/.test(type ?? '');
    result.fields.push(
      createOutlineField(getNodeFieldText(member, 'left'), getNodeLine(member), {
        type,
        optional,
        value: initializer && readValue(initializer),
      }),
    );
  }
  return result;
}

function addMethod(owner: OutlineDefinition, node: SyntaxNode): void {
  const name = getNodeFieldText(node, 'name');
  const decorators = readDecorators(node);
  if (decorators.some(({ text }) => /property$|declared_attr|computed_field/.test(text))) {
    const returned = getNamedChildren(findChildOfType(node.childForFieldName('body'), 'return_statement'))[0];
    const isDeclaredAttribute = decorators.some(({ text }) => text.includes('declared_attr'));
    const type = getTypeText(node.childForFieldName('return_type'));
    owner.fields.push(
      createOutlineField(name, getNodeLine(node), {
        type,
        decorators,
        value: isDeclaredAttribute ? readValue(returned) : null,
      }),
    );
    return;
  }
  owner.methods.push({ name, line: getNodeLine(node), calls: [] });
  for (const assignment of name === '__init__' ? findDescendants(node, 'assignment') : []) {
    const attributeName = /^self\.(\w+)$/.exec(getNodeFieldText(assignment, 'left'))?.[1];
    if (attributeName && !owner.fields.some((existingField) => existingField.name === attributeName)) {
      owner.fields.push(
        createOutlineField(attributeName, getNodeLine(assignment), {
          type: getTypeText(assignment.childForFieldName('type')),
        }),
      );
    }
  }
}

function readKeywordArguments(nodes: SyntaxNode[], readChild: OutlineValueReader): OutlineEntry[] {
  return nodes
    .filter(({ type }) => type === 'keyword_argument' || type === 'dictionary_splat')
    .map((node) => ({
      key: getNodeFieldText(node, 'name') || '...',
      value: readChild(node.childForFieldName('value')),
      line: getNodeLine(node),
    }));
}

const readValue = createValueReader(convertNode);

function convertNode(node: SyntaxNode, line: number, readChild: OutlineValueReader): OutlineValue {
  const children = getNamedChildren(node);
  switch (node.type) {
    case 'string': {
      const text = children
        .slice(1, -1)
        .map((part) => part.text)
        .join('');
      return createOutlineValue(findChildOfType(node, 'interpolation') ? 'template' : 'text', text, line);
    }
    case 'concatenated_string':
      return createOutlineValue('text', children.map((part) => readChild(part).text).join(''), line);
    case 'integer':
    case 'float':
    case 'true':
    case 'false':
      return createOutlineValue('constant', node.text.toLowerCase(), line);
    case 'none':
      return createOutlineValue('constant', 'null', line);
    case 'identifier':
      return createOutlineValue('name', node.text, line);
    case 'attribute':
      return createMemberAccess(readChild(node.childForFieldName('object')), getNodeFieldText(node, 'attribute'), node);
    case 'parenthesized_expression':
      return readChild(children[0]);
    case 'list':
    case 'tuple':
    case 'set':
    case 'expression_list':
      return createOutlineValue('list', '', line, { items: children.map(readChild) });
    case 'dictionary': {
      const entries = children.map((pair) => ({
        key: readChild(pair.childForFieldName('key')).text,
        value: readChild(pair.childForFieldName('value')),
        line: getNodeLine(pair),
      }));
      return createOutlineValue('record', '', line, { entries });
    }
    case 'call': {
      const callee = node.childForFieldName('function');
      const argumentNodes = getNamedChildren(node.childForFieldName('arguments'));
      const callArguments = {
        items: argumentNodes.filter(({ type }) => !/keyword_argument|dictionary_splat/.test(type)).map(readChild),
        entries: readKeywordArguments(argumentNodes, readChild),
      };
      if (callee?.type === 'attribute')
        return createMethodCall(
          readChild(callee.childForFieldName('object')),
          getNodeFieldText(callee, 'attribute'),
          line,
          callArguments,
        );
      return createOutlineValue(
        'call',
        readChild(callee?.type === 'subscript' ? callee.childForFieldName('value') : callee).text,
        line,
        callArguments,
      );
    }
    default:
      return createOpaqueValue(node);
  }
}
