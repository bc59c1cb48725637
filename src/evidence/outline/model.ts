import { getNodeLine, type SyntaxNode } from '../../workspace/syntax/parser.ts';
import { getLastNameSegment } from '../inflection.ts';

/** An expression in any language, reduced to the forms that occur in declarations. */
export interface OutlineValue {
  /** A `template` is text with something interpolated. A `constant` is a number, `true`, `false` or `null`. */
  kind: 'text' | 'template' | 'constant' | 'name' | 'call' | 'list' | 'record' | 'function' | 'other';
  /** The content, the dotted name, the name called, or the source. */
  text: string;
  /** A list's items, a call's arguments, or what a function returns. */
  items: OutlineValue[];
  /** A record's entries, or a call's keyword arguments. A spread has the key `...`. */
  entries: OutlineEntry[];
  /** The call before this one in a chain. */
  target: OutlineValue | null;
  /** The statements of a Ruby block. */
  block: OutlineValue[];
  line: number;
}

export interface OutlineEntry {
  key: string;
  value: OutlineValue;
  line: number;
}

export interface OutlineField {
  name: string;
  type: string | null;
  optional: boolean;
  value: OutlineValue | null;
  decorators: OutlineValue[];
  line: number;
}

export interface OutlineMethod {
  name: string;
  line: number;
  /** Ruby's statements, and every call in TypeScript's `up`, since migrations are read from those. */
  calls: OutlineValue[];
}

export interface OutlineDefinition {
  name: string;
  kind: 'class' | 'interface' | 'type' | 'enum' | 'struct' | 'record' | 'schema';
  bases: string[];
  /** Python's `class A(B, table=True)`. */
  options: OutlineEntry[];
  decorators: OutlineValue[];
  fields: OutlineField[];
  methods: OutlineMethod[];
  /** Calls in the class body, such as Ruby's `belongs_to`. */
  calls: OutlineValue[];
  inner: OutlineDefinition[];
  file: string;
  line: number;
}

/** What one source file declares. */
export interface DeclarationOutline {
  file: string;
  definitions: OutlineDefinition[];
  bindings: OutlineEntry[];
  /** Calls that stand as statements or are exported. */
  calls: OutlineValue[];
}

export const MAX_OUTLINE_VALUE_DEPTH = 60;

export function createOutlineValue(
  kind: OutlineValue['kind'],
  text: string,
  line: number,
  overrides: Partial<OutlineValue> = {},
): OutlineValue {
  return { kind, text, items: [], entries: [], target: null, block: [], line, ...overrides };
}

export function createOpaqueValue(node: SyntaxNode): OutlineValue {
  return createOutlineValue('other', node.endIndex - node.startIndex > 2000 ? '' : node.text, getNodeLine(node));
}

export function createOutlineDefinition(
  name: string,
  kind: OutlineDefinition['kind'],
  file: string,
  line: number,
  overrides: Partial<OutlineDefinition> = {},
): OutlineDefinition {
  return {
    name,
    kind,
    bases: [],
    options: [],
    decorators: [],
    fields: [],
    methods: [],
    calls: [],
    inner: [],
    file,
    line,
    ...overrides,
  };
}

export function createOutlineField(name: string, line: number, overrides: Partial<OutlineField> = {}): OutlineField {
  return { name, type: null, optional: false, value: null, decorators: [], line, ...overrides };
}

export function getNamedChildren(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return (node?.namedChildren ?? []).filter(
    (child): child is SyntaxNode => child !== null && !child.type.endsWith('comment'),
  );
}

export function findChildOfType(node: SyntaxNode | null | undefined, ...types: string[]): SyntaxNode | undefined {
  return getNamedChildren(node).find((child) => types.includes(child.type));
}

export function findDescendants(node: SyntaxNode | null | undefined, ...types: string[]): SyntaxNode[] {
  return (node?.descendantsOfType(types) ?? []).filter((child): child is SyntaxNode => child !== null);
}

export function getNodeFieldText(node: SyntaxNode | null | undefined, name: string): string {
  return node?.childForFieldName(name)?.text ?? '';
}

/** The source text of a type, on one line. */
export function getTypeText(node: SyntaxNode | null | undefined): string | null {
  return node ? node.text.replace(/^:\s*/, '').replace(/\s+/g, ' ') : null;
}

/** The name called, without its qualifier. */
export function getCalleeName(call: OutlineValue | null | undefined): string {
  return call?.kind === 'call' || call?.kind === 'name' ? getLastNameSegment(call.text) : '';
}

export function getOptionValue(
  parent: { entries: OutlineEntry[] } | null | undefined,
  key: string,
): OutlineValue | undefined {
  return parent?.entries.findLast((entry) => entry.key === key)?.value;
}

export function getStringLiteral(node: OutlineValue | null | undefined): string | null {
  return node?.kind === 'text' ? node.text : null;
}

/** Null unless the value is a boolean literal. */
export function getBooleanLiteral(node: OutlineValue | null | undefined): boolean | null {
  return node?.kind === 'constant' && (node.text === 'true' || node.text === 'false') ? node.text === 'true' : null;
}

/** A boolean option: `defaultValue` when it is omitted, and null when it is computed or a spread may set it. */
export function getBooleanOption(
  parent: OutlineValue | undefined,
  key: string,
  defaultValue: boolean | null,
): boolean | null {
  const optionValue = getOptionValue(parent, key);
  if (optionValue) return getBooleanLiteral(optionValue);
  return getOptionValue(parent, '...') ? null : defaultValue;
}

/** A list of allowed values. Null unless all are literals, since a partial list would be treated as complete. */
export function getStringLiterals(nodes: (OutlineValue | null | undefined)[]): string[] | null {
  const texts = nodes.filter((node) => node?.kind !== 'constant' || node.text !== 'null').map(getStringLiteral);
  return texts.length > 0 && texts.every((text) => text !== null) ? texts : null;
}

export function getNumberLiteral(node: OutlineValue | null | undefined): string | null {
  return (node?.kind === 'constant' || node?.kind === 'text') && /^\d+$/.test(node.text) ? node.text : null;
}

/** A list's items, or the one value. */
export function toValueList(node: OutlineValue | null | undefined): OutlineValue[] {
  return !node ? [] : node.kind === 'list' ? node.items : [node];
}

/** What a function returns, or the value itself. */
export function getReturnValue(node: OutlineValue | null | undefined): OutlineValue | undefined {
  return node?.kind === 'function' ? node.items[0] : (node ?? undefined);
}

/** `a().b().c()` as its three calls, in that order. */
export function getCallChain(node: OutlineValue | null | undefined): OutlineValue[] {
  const chain: OutlineValue[] = [];
  for (let link = node ?? null; link?.kind === 'call'; link = link.target) chain.unshift(link);
  return chain;
}

export function findDecorator(parent: { decorators: OutlineValue[] }, ...names: string[]): OutlineValue | undefined {
  return parent.decorators.find((call) => names.includes(getCalleeName(call)));
}

/** A call whose callee is `qualifier.name`, where the qualifier is a dotted name or an earlier call. */
export function createMethodCall(
  qualifier: OutlineValue | null,
  name: string,
  line: number,
  overrides: Partial<OutlineValue>,
): OutlineValue {
  const isDottedName = qualifier?.kind === 'name';
  return createOutlineValue('call', isDottedName ? `${qualifier.text}.${name}` : name, line, {
    target: isDottedName ? null : qualifier,
    ...overrides,
  });
}

/** `owner.name`, which is a dotted name only if its owner is one. */
export function createMemberAccess(owner: OutlineValue, name: string, node: SyntaxNode): OutlineValue {
  return owner.kind === 'name'
    ? createOutlineValue('name', `${owner.text}.${name}`, getNodeLine(node))
    : createOpaqueValue(node);
}

export type OutlineValueReader = (node: SyntaxNode | null | undefined) => OutlineValue;

/**
 * Creates a language's value converter. `convertNode` handles one node; absent nodes and the depth limit are handled
 * here.
 */
export function createValueReader(
  convertNode: (node: SyntaxNode, line: number, read: OutlineValueReader) => OutlineValue,
): OutlineValueReader {
  const readAtDepth = (node: SyntaxNode | null | undefined, depth: number): OutlineValue => {
    if (!node) return createOutlineValue('other', '', 1);
    return depth > MAX_OUTLINE_VALUE_DEPTH
      ? createOpaqueValue(node)
      : convertNode(node, getNodeLine(node), (child) => readAtDepth(child, depth + 1));
  };
  return (node) => readAtDepth(node, 0);
}
