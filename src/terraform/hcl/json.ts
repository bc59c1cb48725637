import { createRequire } from 'node:module';
import type { Node, ParseError } from 'jsonc-parser';
import { MAX_SYNTAX_ERRORS, parseExpressionText, parseTemplateText } from './native.ts';
import { HclNestingError, HclSyntaxError, MAX_NESTING_DEPTH } from './scanner.ts';
import { type HclBlock, type HclBody, type HclExpression, HclSourceFile, type ParsedHclFile } from './syntax.ts';

/**
 * JSON does not say what is a block. These are Terraform's own, with their numbers of labels, by their parent block.
 */
const BLOCKS: Record<string, Record<string, number>> = {
  '': {
    resource: 2,
    data: 2,
    ephemeral: 2,
    module: 1,
    variable: 1,
    output: 1,
    provider: 1,
    locals: 0,
    terraform: 0,
    moved: 0,
    import: 0,
    removed: 0,
  },
  terraform: { backend: 1, cloud: 0, required_providers: 0, encryption: 0 },
  cloud: { workspaces: 0 },
  variable: { validation: 0 },
  resource: { lifecycle: 0, dynamic: 1, provisioner: 1, connection: 0 },
  data: { lifecycle: 0, dynamic: 1 },
  removed: { lifecycle: 0 },
  dynamic: { content: 0 },
};

/** Arguments whose strings are expressions without `${}`. */
const EXPRESSION_ARGUMENTS = new Set([
  'variable.type',
  'resource.provider',
  'resource.depends_on',
  'data.provider',
  'data.depends_on',
  'module.providers',
  'module.depends_on',
  'lifecycle.ignore_changes',
  'dynamic.iterator',
  'moved.from',
  'moved.to',
  'import.to',
  'removed.from',
]);

/** Blocks that hold a provider's arguments, some of which are blocks of its own. */
const PROVIDER_DEFINED_BLOCKS = new Set(['resource', 'data', 'content', 'nested']);

type StringMode = 'literal' | 'template' | 'expression';
type Property = { name: string; start: number; value: Node };

/** Parses a `.tf.json` file, or with `arguments` a `.tfvars.json` file, to the same tree as the native syntax gives. */
export function parseJsonSyntax(source: HclSourceFile, contentKind: 'blocks' | 'arguments' = 'blocks'): ParsedHclFile {
  const file: ParsedHclFile = { attributes: new Map(), blocks: [], problems: [] };
  const tryParse = (header: string[], read: () => void): void => {
    try {
      if (file.problems.length < MAX_SYNTAX_ERRORS) read();
      else if (file.problems.length === MAX_SYNTAX_ERRORS)
        file.problems.push({
          message: `the file is over the limit of ${MAX_SYNTAX_ERRORS} errors`,
          line: 1,
          header: [],
        });
    } catch (error) {
      if (!(error instanceof HclSyntaxError)) throw error;
      file.problems.push({ message: error.message, line: source.getLineNumber(error.offset), header });
    }
  };

  tryParse([], () => {
    for (const { name, start, value } of listObjectNodes(readTree(source.text)).flatMap(listProperties)) {
      const labels = getLabelCount('', name);
      if (contentKind === 'arguments') {
        const end = value.offset + value.length;
        file.attributes.set(name, { start, end, name, value: toExpression(source, value, 'literal'), source });
      } else if (labels !== null) {
        tryParse([], () => {
          for (const blockNode of collectLabelledNodes(value, labels, [], start)) {
            tryParse([name, ...blockNode.labels], () => file.blocks.push(toBlock(source, name, name, blockNode)));
          }
        });
      }
    }
  });
  return file;
}

/** Parses any JSON text to a constant expression. Throws `HclSyntaxError`. */
export function parseJsonValue(text: string): HclExpression {
  return toExpression(new HclSourceFile('', text, 'json'), readTree(text), 'literal');
}

function readTree(text: string): Node {
  const { parseTree, visit } = createRequire(import.meta.url)('jsonc-parser') as typeof import('jsonc-parser');
  let depth = 0;
  const enterContainer = (offset: number): void => {
    if (++depth > MAX_NESTING_DEPTH) throw new HclNestingError(offset);
  };
  const leaveContainer = (): void => void depth--;
  const throwSyntaxError = (_code: ParseError['error'], offset: number): never => {
    throw new HclSyntaxError('this is not valid JSON', offset);
  };
  const visitor = {
    onObjectBegin: enterContainer,
    onArrayBegin: enterContainer,
    onObjectEnd: leaveContainer,
    onArrayEnd: leaveContainer,
    onError: throwSyntaxError,
  };
  visit(text, visitor, { disallowComments: true });
  return parseTree(text) ?? throwSyntaxError(1, 0);
}

function getLabelCount(parent: string, name: string): number | null {
  const labelCounts = Object.hasOwn(BLOCKS, parent) ? BLOCKS[parent] : undefined;
  return labelCounts && Object.hasOwn(labelCounts, name) ? (labelCounts[name] ?? null) : null;
}

function listObjectNodes(node: Node): Node[] {
  const nodes = node.type === 'array' ? (node.children ?? []) : node.type === 'null' ? [] : [node];
  const invalidNode = nodes.find(({ type }) => type !== 'object');
  if (invalidNode) throw new HclSyntaxError('expected a JSON object', invalidNode.offset);
  return nodes;
}

function listProperties(object: Node): Property[] {
  return (object.children ?? []).flatMap(({ children: [key, value] = [], offset }) =>
    key && value ? [{ name: String(key.value), start: offset, value }] : [],
  );
}

function collectLabelledNodes(
  node: Node,
  count: number,
  labels: string[],
  start: number,
): { labels: string[]; start: number; body: Node }[] {
  const objects = listObjectNodes(node);
  if (count === 0) return objects.map((body) => ({ labels, start: objects.length > 1 ? body.offset : start, body }));
  return objects
    .flatMap(listProperties)
    .filter(({ name }) => name !== '//')
    .flatMap((property) => collectLabelledNodes(property.value, count - 1, [...labels, property.name], property.start));
}

function toBlock(
  source: HclSourceFile,
  type: string,
  role: string,
  blockNode: ReturnType<typeof collectLabelledNodes>[number],
): HclBlock {
  const body: HclBody = { attributes: new Map(), blocks: [] };
  for (const { name, start, value } of listProperties(blockNode.body)) {
    if (name === '//') continue;
    const childLabelCount =
      getLabelCount(role, name) ?? (PROVIDER_DEFINED_BLOCKS.has(role) && name === 'dynamic' ? 1 : null);
    if (childLabelCount !== null || (PROVIDER_DEFINED_BLOCKS.has(role) && containsDynamicBlock(value))) {
      const childRole = childLabelCount === null ? 'nested' : name;
      for (const each of collectLabelledNodes(value, childLabelCount ?? 0, [], start))
        body.blocks.push(toBlock(source, name, childRole, each));
    } else {
      const stringMode = EXPRESSION_ARGUMENTS.has(`${role}.${name}`)
        ? 'expression'
        : role === 'variable'
          ? 'literal'
          : 'template';
      const end = value.offset + value.length;
      body.attributes.set(name, { start, end, name, value: toExpression(source, value, stringMode), source });
    }
  }
  const end = blockNode.body.offset + blockNode.body.length;
  return { start: blockNode.start, end, type, labels: blockNode.labels, ...body, source };
}

function containsDynamicBlock({ type, children = [] }: Node): boolean {
  const [key, value] = children;
  if (type === 'property' && key?.value === 'dynamic' && value?.type !== 'string')
    return (value?.children?.length ?? 0) > 0;
  return children.some(containsDynamicBlock);
}

function toExpression(source: HclSourceFile, node: Node, stringMode: StringMode): HclExpression {
  const range = { start: node.offset, end: node.offset + node.length };
  const { type, value, children = [] } = node;
  if (type === 'array')
    return { kind: 'tuple', ...range, items: children.map((item) => toExpression(source, item, stringMode)) };
  if (type === 'object') {
    const items = children.flatMap(({ children: [key, item] = [] }) =>
      key && item
        ? [{ key: toExpression(source, key, stringMode), value: toExpression(source, item, stringMode) }]
        : [],
    );
    return { kind: 'object', ...range, items };
  }
  if (type === 'number') return { kind: 'number', ...range, text: source.text.slice(range.start, range.end) };
  if (type !== 'string') return { kind: 'literal', ...range, value: value === null ? null : value === true };
  const text = String(value);
  if (stringMode === 'literal') return { kind: 'literal', ...range, value: text.normalize() };
  try {
    const expression =
      stringMode === 'expression' && !text.startsWith('${') ? parseExpressionText(text) : parseTemplateText(text);
    return { ...expression, ...range };
  } catch (error) {
    if (!(error instanceof HclSyntaxError)) throw error;
    // `*` is the legacy form of `all` in ignore_changes, and a label key may be no valid name.
    if (stringMode === 'expression') return { kind: 'literal', ...range, value: text };
    throw new HclSyntaxError(error.message, node.offset);
  }
}
