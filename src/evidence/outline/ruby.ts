import { getNodeLine, type SyntaxNode } from '../../workspace/syntax/parser.ts';
import {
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
  type OutlineEntry,
  type OutlineValue,
  type OutlineValueReader,
} from './model.ts';

const MULTI_FIELD_MACRO = /^attr_(?:accessor|reader|writer)$/;
const SINGLE_FIELD_MACRO = /^(?:attribute|field|belongs_to|has_one|has_many|has_and_belongs_to_many)$/;
const ENTRY_NODE_TYPE = /^(?:pair|hash_splat_argument)$/;

export function buildRubyOutline(root: SyntaxNode, outline: DeclarationOutline): void {
  outline.calls.push(...readStatements(root, readValue).filter(({ kind }) => kind === 'call'));
  for (const node of findDescendants(root, 'class')) {
    const body = node.childForFieldName('body');
    const bases = getNamedChildren(node.childForFieldName('superclass')).map(({ text }) => text);
    const result = createOutlineDefinition(getNodeFieldText(node, 'name'), 'class', outline.file, getNodeLine(node), {
      bases,
    });
    for (const member of getNamedChildren(body)) {
      if (member.type === 'method' || member.type === 'singleton_method') {
        const name = getNodeFieldText(member, 'name');
        const calls =
          name === 'up' || name === 'change' ? readStatements(member.childForFieldName('body'), readValue) : [];
        result.methods.push({ name, line: getNodeLine(member), calls });
      } else if (member.type === 'call') result.calls.push(readValue(member));
      else if (member.type === 'assignment') {
        result.options.push({
          key: getNodeFieldText(member, 'left'),
          value: readValue(member.childForFieldName('right')),
          line: getNodeLine(member),
        });
      }
    }
    for (const { text, items, line } of result.calls) {
      const names = MULTI_FIELD_MACRO.test(text) ? items : SINGLE_FIELD_MACRO.test(text) ? items.slice(0, 1) : [];
      const type = text === 'attribute' ? (items[1]?.text ?? null) : /^(?:has|belongs)_/.test(text) ? text : null;
      for (const name of names)
        if (name.kind === 'text') result.fields.push(createOutlineField(name.text, line, { type }));
    }
    outline.definitions.push(result);
  }
}

function readStatements(body: SyntaxNode | null | undefined, readChild: OutlineValueReader): OutlineValue[] {
  return getNamedChildren(body).flatMap((node) => (node.type === 'heredoc_body' ? [] : [readChild(node)]));
}

const readValue = createValueReader(convertNode);

function convertNode(node: SyntaxNode, line: number, readChild: OutlineValueReader): OutlineValue {
  const readEntries = (nodes: SyntaxNode[]): OutlineEntry[] =>
    nodes
      .filter(({ type }) => ENTRY_NODE_TYPE.test(type))
      .map((pair) => ({
        key: pair.type === 'pair' ? readChild(pair.childForFieldName('key')).text : '...',
        value: readChild(pair.childForFieldName('value')),
        line: getNodeLine(pair),
      }));
  switch (node.type) {
    case 'string':
    case 'delimited_symbol':
    case 'bare_string':
    case 'bare_symbol': {
      const text = getNamedChildren(node)
        .map((part) => (part.type === 'escape_sequence' ? part.text.slice(1) : part.text))
        .join('');
      return createOutlineValue(findChildOfType(node, 'interpolation') ? 'template' : 'text', text, line);
    }
    case 'simple_symbol':
    case 'hash_key_symbol':
      return createOutlineValue('text', node.text.replace(/^:/, ''), line);
    case 'integer':
    case 'float':
    case 'true':
    case 'false':
    case 'unary':
      return /^(?:-?[\d_.]+|true|false)$/.test(node.text)
        ? createOutlineValue('constant', node.text.replaceAll('_', ''), line)
        : createOpaqueValue(node);
    case 'nil':
      return createOutlineValue('constant', 'null', line);
    case 'identifier':
    case 'constant':
    case 'scope_resolution':
    case 'element_reference':
      return createOutlineValue('name', node.text, line);
    case 'array':
    case 'string_array':
    case 'symbol_array':
      return createOutlineValue('list', '', line, { items: getNamedChildren(node).map(readChild) });
    case 'hash':
      return createOutlineValue('record', '', line, { entries: readEntries(getNamedChildren(node)) });
    case 'lambda':
      return createOutlineValue('function', '', line, {
        items: readStatements(node.childForFieldName('body')?.childForFieldName('body'), readChild).slice(-1),
      });
    case 'call': {
      const argumentNodes = getNamedChildren(node.childForFieldName('arguments'));
      const receiver = node.childForFieldName('receiver');
      return createMethodCall(receiver && readChild(receiver), getNodeFieldText(node, 'method'), line, {
        items: argumentNodes.filter(({ type }) => !ENTRY_NODE_TYPE.test(type) && type !== 'hash').map(readChild),
        entries: readEntries(
          argumentNodes.flatMap((child) => (child.type === 'hash' ? getNamedChildren(child) : [child])),
        ),
        block: readStatements(node.childForFieldName('block')?.childForFieldName('body'), readChild),
      });
    }
    default:
      return createOpaqueValue(node);
  }
}
