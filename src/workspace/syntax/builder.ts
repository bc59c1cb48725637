import { blankText, createLineFinder } from '../lines.ts';
import {
  type CallExpr,
  createMemberExpr,
  createUnionExpr,
  findEnclosingScope,
  getTrailingName,
  type LexicalScope,
  type Loop,
  type OutlineExpr,
  type RecordEntry,
  type RecordExpr,
  type SourceDialect,
  type SourceOutline,
  UNKNOWN_EXPR,
} from './outline.ts';
import { getFieldNode, type OffsetSpan, type TreeNode } from './tree.ts';

/** The reader for each node type. Nodes of other types are traversed for descendants of the listed types. */
export type NodeReaders = Record<string, (node: TreeNode, b: OutlineBuilder) => OutlineExpr | undefined>;

const TYPE_WRAPPERS =
  /^(typing\.)?(Optional|Union|Annotated|Final|ClassVar|None|Promise|Readonly|Partial|Arc|Rc|Box|Option|Result|Mutex|RwLock|mut|dyn|impl|typeof|null|undefined)$/;
const BUILTIN_TYPES = /^(str|string|int|float|bool|boolean|number|any|unknown|object|dict|list|error|void|array|map)$/i;
const APPENDS = new Set(['append', 'push', 'add', 'Add']);

/** Every name that is used in a class is looked for in each of its bases. */
const MAX_BASE_CLASSES = 100;

/** Builds a file's outline while the readers of its language traverse the tree. */
export class OutlineBuilder {
  readonly outline: SourceOutline;
  scope: LexicalScope;
  private loop: Loop | null = null;
  private readonly findLine: (offset: number) => number;
  private readonly types = new Map<string, LexicalScope>();
  private readonly source: string;
  private readonly readers: NodeReaders;
  private readonly blanks: OffsetSpan[];

  constructor(path: string, dialect: SourceDialect, source: string, readers: NodeReaders, blanks: OffsetSpan[]) {
    this.source = source;
    this.readers = readers;
    this.blanks = blanks;
    this.findLine = createLineFinder(source);
    const lists = { scopes: [], imports: [], wildcards: [], calls: [], records: [], texts: [] };
    // The root scope and the outline refer to each other, so one of them is completed afterwards.
    this.outline = { path, dialect, code: '', ...lists } as Omit<SourceOutline, 'root'> as SourceOutline;
    this.scope = this.createScope('module', '', { start: 0, end: source.length }, null);
    this.outline.root = this.scope;
  }

  finish(): SourceOutline {
    const parts: string[] = [];
    let offset = 0;
    for (const { start, end } of this.blanks.sort((a, b) => a.start - b.start)) {
      if (end <= offset) continue;
      const blankStart = Math.max(offset, start);
      parts.push(this.source.slice(offset, blankStart), blankText(this.source.slice(blankStart, end)));
      offset = end;
    }
    this.outline.code = parts.join('') + this.source.slice(offset);
    for (const { bases } of this.outline.scopes) bases.splice(MAX_BASE_CLASSES);
    return this.outline;
  }

  getText(node: OffsetSpan | undefined): string {
    return node ? this.source.slice(node.start, node.end) : '';
  }

  getLine(node: OffsetSpan): number {
    return this.findLine(node.start);
  }

  blankSpan(node: OffsetSpan): void {
    this.blanks.push(node);
  }

  read(node: TreeNode | undefined): OutlineExpr {
    if (!node) return UNKNOWN_EXPR;
    const reader = Object.hasOwn(this.readers, node.type) ? this.readers[node.type] : undefined;
    if (reader) return reader(node, this) ?? UNKNOWN_EXPR;
    for (const inner of node.children) this.read(inner);
    return UNKNOWN_EXPR;
  }

  readAll(nodes: TreeNode[] | undefined): OutlineExpr[] {
    return nodes?.map((node) => this.read(node)) ?? [];
  }

  createName(name: string): OutlineExpr {
    return { kind: 'name', name, scope: this.scope };
  }

  /** `a.b.c`, `a::b::c` or `a\b\c`. */
  createDottedName(text: string): OutlineExpr {
    const [first = '', ...rest] = text.split(/[.:\\]+/).filter(Boolean);
    return rest.reduce(createMemberExpr, this.createName(first));
  }

  /** An instance of the type that an annotation names, or null when that type is uninformative. */
  readTypeAnnotation(node: TreeNode | undefined): OutlineExpr | null {
    const text = this.getText(node).slice(0, 200);
    if (/^:?\s*[[{(]|\[\]$/.test(text)) return null;
    const name = text.match(/[A-Za-z_]\w*(?:(?:\.|::|\\)\w+)*/g)?.find((word) => !TYPE_WRAPPERS.test(word));
    return name === undefined || BUILTIN_TYPES.test(name) ? null : { kind: 'typed', type: this.createDottedName(name) };
  }

  addLiteral(node: OffsetSpan, value: string): OutlineExpr {
    if (/\s/.test(value)) this.blankSpan(node);
    const text = { kind: 'text', value, line: this.getLine(node), scope: this.scope } as const;
    this.outline.texts.push(text);
    return text;
  }

  /** A string whose children are pieces of text and interpolations. */
  readString(node: TreeNode): OutlineExpr {
    const parts: OutlineExpr[] = [];
    for (const part of node.children) {
      if (/^(string|heredoc)_(start|end)$/.test(part.type)) continue;
      const isText = /content$|fragment$|escape/.test(part.type);
      const inner = /interpolation|substitution/.test(part.type) ? part.children[0] : part;
      parts.push(isText ? this.addLiteral(part, this.getText(part)) : this.read(inner));
    }
    const [firstPart] = parts;
    if (!firstPart) return this.addLiteral(node, '');
    return parts.length === 1 && firstPart.kind === 'text' ? firstPart : this.createConcatenation(node, parts);
  }

  createConcatenation(node: OffsetSpan, parts: OutlineExpr[]): OutlineExpr {
    return { kind: 'join', parts, line: this.getLine(node), scope: this.scope };
  }

  readNumber(node: TreeNode): OutlineExpr {
    const value = Number.parseFloat(this.getText(node).replaceAll('_', ''));
    return Number.isNaN(value) ? UNKNOWN_EXPR : { kind: 'number', value };
  }

  readBinary(node: TreeNode): OutlineExpr {
    const [left, right] = [getFieldNode(node, 'left'), getFieldNode(node, 'right')];
    const operands = [this.read(left), this.read(right)];
    const operator = left && right ? this.getText({ start: left.end, end: right.start }).replace(/[\s\\]/g, '') : '';
    if (['or', '||', '??', '|'].includes(operator)) return createUnionExpr(...operands);
    if (operator === '&&' || operator === 'and') return operands[1] ?? UNKNOWN_EXPR;
    if (operator === '+' || operator === '.') return this.createConcatenation(node, operands);
    if (operator === '/') return this.createConcatenation(node, operands.toSpliced(1, 0, this.addLiteral(node, '/')));
    return operator === '*' ? { kind: 'product', factors: operands } : UNKNOWN_EXPR;
  }

  addRecord(node: OffsetSpan, entries: RecordEntry[], type: OutlineExpr | null = null): RecordExpr {
    const record = { kind: 'record', type, entries, line: this.getLine(node), scope: this.scope } as const;
    this.outline.records.push(record);
    return record;
  }

  /** `at` is the name that is called: in a chain over several lines, that is the line to cite. */
  addCall(
    node: OffsetSpan,
    callee: OutlineExpr,
    args: OutlineExpr[],
    named: RecordEntry[] = [],
    nameSpan: OffsetSpan = node,
  ): CallExpr {
    const call: CallExpr = {
      kind: 'call',
      callee,
      name: getTrailingName(callee),
      args,
      named,
      start: node.start,
      end: node.end,
      line: this.getLine(nameSpan),
      scope: this.scope,
      loop: this.loop,
      assignedTo: null,
    };
    this.outline.calls.push(call);
    for (let scope: LexicalScope | null = this.scope; scope?.parent; scope = scope.parent) scope.calls.push(call);
    if (callee.kind === 'member') {
      if (APPENDS.has(callee.name)) this.recordMutation(callee.object, { kind: 'list', items: args, appended: true });
      const [key, value] = args;
      if (callee.name === 'put' && value)
        this.assign(node, { kind: 'index', object: callee.object, key: key ?? UNKNOWN_EXPR }, value);
      if (callee.name === 'update' && key?.kind === 'record') this.recordMutation(callee.object, key);
    }
    return call;
  }

  addImport(node: OffsetSpan, module: string, names: string[] = []): OutlineExpr {
    this.outline.imports.push({ module, names, line: this.getLine(node) });
    return { kind: 'import', module, scope: this.scope };
  }

  bind(name: string, value: OutlineExpr | null, scope: LexicalScope = this.scope): void {
    const values = scope.bindings.get(name) ?? [];
    scope.bindings.set(name, values);
    if (!value) return;
    values.push(value);
    if (value.kind === 'scope' && value.scope.name === '') value.scope.name = name;
    let chainNode: OutlineExpr = value;
    while (chainNode.kind === 'call' || chainNode.kind === 'member') {
      if (chainNode.kind === 'call') chainNode.assignedTo ??= name;
      chainNode = chainNode.kind === 'call' ? chainNode.callee : chainNode.object;
    }
  }

  /** The scope that has declared `name` so far. */
  findDeclaringScope(name: string): LexicalScope | null {
    let scope: LexicalScope | null = this.scope;
    while (scope && !scope.bindings.has(name)) scope = scope.parent;
    return scope;
  }

  /** An assignment that declares nothing: to a variable in scope, a field of the object, or a key of a variable. */
  assign(node: OffsetSpan, target: OutlineExpr, value: OutlineExpr): void {
    if (target.kind === 'name') this.bind(target.name, value, this.findDeclaringScope(target.name) ?? this.scope);
    if (target.kind !== 'member' && target.kind !== 'index') return;
    const key = getTrailingName(target);
    if (key === '') return;
    if (target.object.kind === 'self')
      this.bind(key, value, findEnclosingScope(this.scope, 'class') ?? this.outline.root);
    else this.recordMutation(target.object, this.addRecord(node, [{ key, value }]));
  }

  private recordMutation(target: OutlineExpr, addition: OutlineExpr): void {
    const isField = target.kind === 'member' && target.object.kind === 'self';
    const owner = isField
      ? findEnclosingScope(this.scope, 'class')
      : target.kind === 'name'
        ? this.findDeclaringScope(target.name)
        : null;
    if (owner) this.bind(getTrailingName(target), addition, owner);
    else if (target.kind === 'member' || target.kind === 'index') {
      const entries = [{ key: getTrailingName(target), value: addition }];
      this.recordMutation(target.object, {
        kind: 'record',
        type: null,
        entries,
        line: this.scope.line,
        scope: this.scope,
      });
    }
  }

  addParameter(name: string, fallback: OutlineExpr | null, type: TreeNode | undefined): OutlineExpr {
    const index = this.scope.parameters.push(name) - 1;
    const parameter: OutlineExpr = { kind: 'parameter', scope: this.scope, name, index, fallback };
    if (name !== '') {
      this.bind(name, parameter);
      this.bind(name, this.readTypeAnnotation(type));
    }
    return parameter;
  }

  /** Reads a class or function, binding its name in the scope around it. */
  defineScope(
    kind: 'class' | 'function',
    name: string,
    node: OffsetSpan,
    readBody: (scope: LexicalScope) => void,
  ): OutlineExpr {
    const scope = this.createScope(kind, name, node, this.scope);
    const expr = { kind: 'scope', scope } as const;
    if (name !== '') this.bind(name, expr);
    const loop = this.loop;
    if (name !== '') this.loop = null;
    this.runInScope(scope, () => readBody(scope));
    this.loop = loop;
    return expr;
  }

  /** The single scope of a Go or Rust type in this file, whose fields and methods are declared separately. */
  getTypeScope(name: string, node: OffsetSpan): LexicalScope {
    return this.types.getOrInsertComputed(name, () => {
      const scope = this.createScope('class', name, node, this.outline.root);
      this.bind(name, { kind: 'scope', scope }, this.outline.root);
      return scope;
    });
  }

  /**
   * Binds the field values of a literal to its type, if this file defines the type, so that any instance resolves them.
   */
  bindTypeFields(name: string, record: RecordExpr): void {
    const scope = this.types.get(name);
    for (const { key, value } of record.entries) if (scope && key !== null) this.bind(key, value, scope);
  }

  runInScope(scope: LexicalScope, read: () => void): void {
    const outer = this.scope;
    this.scope = scope;
    read();
    this.scope = outer;
  }

  readLoop(kind: Loop['kind'], node: TreeNode, read: () => void = () => this.readAll(node.children)): undefined {
    const parent = this.loop;
    this.loop = { kind, start: node.start, end: node.end, line: this.getLine(node), parent };
    read();
    this.loop = parent;
  }

  addReturn(value: OutlineExpr): undefined {
    this.scope.returns.push(value);
  }

  private createScope(
    kind: LexicalScope['kind'],
    name: string,
    node: OffsetSpan,
    parent: LexicalScope | null,
  ): LexicalScope {
    const { outline } = this;
    const scope: LexicalScope = {
      kind,
      name,
      start: node.start,
      end: node.end,
      line: this.getLine(node),
      outline,
      parent,
      bindings: new Map(),
      parameters: [],
      decorators: [],
      bases: [],
      returns: [],
      doc: null,
      calls: parent ? [] : outline.calls,
    };
    if (parent) outline.scopes.push(scope);
    return scope;
  }
}
