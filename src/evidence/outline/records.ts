import { blankText, createLineFinder } from '../../workspace/lines.ts';
import { getNodeLine, type SyntaxNode } from '../../workspace/syntax/parser.ts';
import {
  createOutlineDefinition,
  createOutlineField,
  createOutlineValue,
  type DeclarationOutline,
  findChildOfType,
  findDescendants,
  getNamedChildren,
  getNodeFieldText,
  getTypeText,
  type OutlineDefinition,
  type OutlineField,
} from './model.ts';

// Languages from which only the fields of a type are read.

function readField(
  name: SyntaxNode | null | undefined,
  parent: SyntaxNode,
  annotations: string[] = [],
): OutlineField[] {
  const type = getTypeText(parent.childForFieldName('type'));
  const optional = /^[*?]|^Option(?:al)?<|\|\s*null/.test(type ?? '');
  const decorators = annotations.map((annotationName) =>
    createOutlineValue('name', annotationName, getNodeLine(parent)),
  );
  return name
    ? [createOutlineField(name.text.replace(/^\$/, ''), getNodeLine(name), { type, optional, decorators })]
    : [];
}

function readMethods(members: SyntaxNode[]): OutlineDefinition['methods'] {
  return members
    .filter(({ type }) => type === 'method_declaration')
    .map((node) => ({ name: getNodeFieldText(node, 'name'), line: getNodeLine(node), calls: [] }));
}

export function buildGoOutline(root: SyntaxNode, outline: DeclarationOutline): void {
  for (const node of findDescendants(root, 'type_spec')) {
    const type = node.childForFieldName('type');
    if (type?.type !== 'struct_type') continue;
    const result = createOutlineDefinition(getNodeFieldText(node, 'name'), 'struct', outline.file, getNodeLine(node));
    for (const member of getNamedChildren(getNamedChildren(type)[0])) {
      const names = member.childrenForFieldName('name');
      const tags = getNodeFieldText(member, 'tag').match(/\w+:"[^"]*"/g) ?? [];
      if (names.length === 0) result.bases.push(getNodeFieldText(member, 'type'));
      for (const name of names)
        result.fields.push(
          ...readField(
            name,
            member,
            tags.filter((tag) => /^(?:json|db|bson|yaml):/.test(tag)),
          ),
        );
    }
    outline.definitions.push(result);
  }
}

export function buildRustOutline(root: SyntaxNode, outline: DeclarationOutline): void {
  for (const node of findDescendants(root, 'struct_item', 'enum_item')) {
    const fields = getNamedChildren(node.childForFieldName('body')).flatMap((member) =>
      readField(member.childForFieldName('name'), member),
    );
    outline.definitions.push(
      createOutlineDefinition(
        getNodeFieldText(node, 'name'),
        node.type === 'enum_item' ? 'enum' : 'struct',
        outline.file,
        getNodeLine(node),
        {
          fields,
        },
      ),
    );
  }
}

export function buildJavaOutline(root: SyntaxNode, outline: DeclarationOutline): void {
  for (const node of findDescendants(
    root,
    'class_declaration',
    'record_declaration',
    'interface_declaration',
    'enum_declaration',
  )) {
    const members = getNamedChildren(node.childForFieldName('body'));
    const fields = [...getNamedChildren(node.childForFieldName('parameters')), ...members].flatMap((member) => {
      const modifiers = findChildOfType(member, 'modifiers');
      const annotations = getNamedChildren(modifiers).map((annotation) => getNodeFieldText(annotation, 'name'));
      if (modifiers?.children.some((child) => child?.type === 'static')) return [];
      if (member.type === 'formal_parameter' || member.type === 'enum_constant')
        return readField(member.childForFieldName('name'), member, annotations);
      return member
        .childrenForFieldName('declarator')
        .flatMap((declarator) => readField(declarator?.childForFieldName('name'), member, annotations));
    });
    const kind = (['record', 'interface', 'enum'] as const).find((word) => node.type.startsWith(word)) ?? 'class';
    const bases = getNamedChildren(node.childForFieldName('superclass')).map(({ text }) => text);
    const line = getNodeLine(node.childForFieldName('name') ?? node);
    outline.definitions.push(
      createOutlineDefinition(getNodeFieldText(node, 'name'), kind, outline.file, line, {
        fields,
        bases,
        methods: readMethods(members),
      }),
    );
  }
}

export function buildPhpOutline(root: SyntaxNode, outline: DeclarationOutline): void {
  for (const node of findDescendants(root, 'class_declaration', 'trait_declaration', 'interface_declaration')) {
    const members = getNamedChildren(node.childForFieldName('body'));
    const declared = members
      .filter((member) => member.type === 'property_declaration' && !findChildOfType(member, 'static_modifier'))
      .flatMap((member) =>
        findDescendants(member, 'property_element').flatMap((element) =>
          readField(findChildOfType(element, 'variable_name'), member),
        ),
      );
    const promoted = findDescendants(node, 'property_promotion_parameter').flatMap((parameter) =>
      readField(parameter.childForFieldName('name'), parameter),
    );
    const parents = [findChildOfType(node, 'base_clause'), ...members.filter(({ type }) => type === 'use_declaration')];
    const bases = parents.flatMap((parent) => getNamedChildren(parent).map(({ text }) => text));
    const line = getNodeLine(node.childForFieldName('name') ?? node);
    outline.definitions.push(
      createOutlineDefinition(getNodeFieldText(node, 'name'), 'class', outline.file, line, {
        fields: [...declared, ...promoted],
        bases,
        methods: readMethods(members),
      }),
    );
  }
}

/** Kotlin and Scala have no grammar here, so only a class's primary constructor is read. */
export function buildConstructorOutline(source: string, outline: DeclarationOutline): void {
  const text = source.replace(/\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"/g, blankText);
  const getLineNumber = createLineFinder(text);
  for (const match of text.matchAll(/\bclass\s+(\w+)(?:[<[][^(\n]{0,200}[>\]])?\s*(?:constructor\s*)?(\()?/g)) {
    const start = match.index + match[0].length;
    const fields = (match[2] ? splitParameters(text, start) : []).flatMap(({ sourceText, offset }) => {
      const parameter = /\b(\w+)\s*:\s+([^=]+)/.exec(sourceText);
      if (!parameter) return [];
      const type = parameter[2]?.trim() ?? '';
      return [
        createOutlineField(parameter[1] ?? '', getLineNumber(offset + parameter.index), {
          type,
          optional: /\?$|^Option\[/.test(type),
        }),
      ];
    });
    const bases = ['its body, which is not read'];
    outline.definitions.push(
      createOutlineDefinition(match[1] ?? '', 'class', outline.file, getLineNumber(match.index), { fields, bases }),
    );
  }
}

const MAX_CONSTRUCTOR_LENGTH = 50_000;

/**
 * Splits the list that opens just before `start` at its top-level commas. The `>` of `->` and `=>` is not a bracket.
 */
function splitParameters(text: string, start: number): { sourceText: string; offset: number }[] {
  const parameters: { sourceText: string; offset: number }[] = [];
  const end = Math.min(text.length, start + MAX_CONSTRUCTOR_LENGTH);
  let [offset, depth] = [start, 1];
  for (let index = start; depth > 0 && index < end; index++) {
    const character = text.charAt(index);
    if ('(<['.includes(character)) depth++;
    else if (')>]'.includes(character) && !/[-=]/.test(text.charAt(index - 1))) depth--;
    if (depth === 0 || (depth === 1 && character === ',')) {
      parameters.push({ sourceText: text.slice(offset, index), offset });
      offset = index + 1;
    }
  }
  return parameters;
}
