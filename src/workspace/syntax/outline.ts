import type { OffsetSpan } from './tree.ts';

/** `javascript` includes TypeScript, and `jvm` is Kotlin and Scala, which have no grammar here. */
export type SourceDialect = 'python' | 'javascript' | 'go' | 'java' | 'ruby' | 'rust' | 'php' | 'jvm';

/** What the detectors need of a source file, in the same shape for every language. */
export interface SourceOutline {
  path: string;
  dialect: SourceDialect;
  /** The source with comments, docstrings and prose strings blanked. Offsets and lines are those of the file. */
  code: string;
  root: LexicalScope;
  /** Every class and function, outermost first. */
  scopes: LexicalScope[];
  imports: ImportStatement[];
  /** The modules that are imported or re-exported with a wildcard. */
  wildcards: string[];
  calls: CallExpr[];
  records: RecordExpr[];
  texts: TextExpr[];
}

export interface ImportStatement {
  module: string;
  names: string[];
  line: number;
}

export interface LexicalScope extends OffsetSpan {
  kind: 'module' | 'class' | 'function';
  /** Empty for an anonymous closure. */
  name: string;
  line: number;
  outline: SourceOutline;
  parent: LexicalScope | null;
  /** Every expression that is assigned to each name, regardless of order and branches. */
  bindings: Map<string, OutlineExpr[]>;
  parameters: string[];
  decorators: OutlineExpr[];
  bases: OutlineExpr[];
  returns: OutlineExpr[];
  doc: string | null;
  /** The calls in it, those of nested scopes included. */
  calls: CallExpr[];
}

export interface Loop extends OffsetSpan {
  /** `each` iterates over a collection; `open` runs until a condition or a count ends it. */
  kind: 'each' | 'open';
  line: number;
  parent: Loop | null;
}

/** A null key spreads the value. */
export interface RecordEntry {
  key: string | null;
  value: OutlineExpr;
}

export interface CallExpr extends OffsetSpan {
  kind: 'call';
  callee: OutlineExpr;
  /** The last name component of the callee. */
  name: string;
  args: OutlineExpr[];
  named: RecordEntry[];
  line: number;
  scope: LexicalScope;
  loop: Loop | null;
  /** The variable that receives the result, or the result of the chain that the call begins. */
  assignedTo: string | null;
}

export interface TextExpr {
  kind: 'text';
  value: string;
  line: number;
  scope: LexicalScope;
}

export interface RecordExpr {
  kind: 'record';
  type: OutlineExpr | null;
  entries: RecordEntry[];
  line: number;
  scope: LexicalScope;
}

export interface ListExpr {
  kind: 'list';
  items: OutlineExpr[];
  /** Set when the items are appended to a list that was created elsewhere. */
  appended?: true;
}

export interface ParameterExpr {
  kind: 'parameter';
  scope: LexicalScope;
  name: string;
  /** -1 collects the named arguments that no other parameter takes. */
  index: number;
  fallback: OutlineExpr | null;
}

export type OutlineExpr =
  | CallExpr
  | TextExpr
  | RecordExpr
  | ListExpr
  | ParameterExpr
  | { kind: 'number'; value: number }
  | { kind: 'flag'; value: boolean }
  | { kind: 'null' }
  | { kind: 'name'; name: string; scope: LexicalScope }
  | { kind: 'self'; scope: LexicalScope }
  | { kind: 'member'; object: OutlineExpr; name: string }
  | { kind: 'index'; object: OutlineExpr; key: OutlineExpr }
  | { kind: 'element'; of: OutlineExpr }
  | { kind: 'either'; options: OutlineExpr[] }
  | { kind: 'join'; parts: OutlineExpr[]; line: number; scope: LexicalScope }
  | { kind: 'product'; factors: OutlineExpr[] }
  | { kind: 'scope'; scope: LexicalScope }
  | { kind: 'import'; module: string; scope: LexicalScope }
  | { kind: 'typed'; type: OutlineExpr }
  | { kind: 'other' };

export const UNKNOWN_EXPR: OutlineExpr = { kind: 'other' };

export const CONSTRUCTORS = ['__init__', 'constructor', 'initialize', '__construct'];

export function createMemberExpr(object: OutlineExpr, name: string): OutlineExpr {
  return { kind: 'member', object, name };
}

export function createUnionExpr(...options: OutlineExpr[]): OutlineExpr {
  return { kind: 'either', options };
}

export function createListExpr(items: OutlineExpr[]): ListExpr {
  return { kind: 'list', items };
}

/** The name that an expression ends in: `model` for `config.model`, `config["model"]` and `config.model()`. */
export function getTrailingName(expr: OutlineExpr): string {
  if (expr.kind === 'name' || expr.kind === 'member' || expr.kind === 'call') return expr.name;
  return expr.kind === 'index' && expr.key.kind === 'text' ? expr.key.value : '';
}

export function findEnclosingScope(scope: LexicalScope | null, kind: LexicalScope['kind']): LexicalScope | null {
  let currentScope = scope;
  while (currentScope && currentScope.kind !== kind) currentScope = currentScope.parent;
  return currentScope;
}

/** The nearest function or class that has a name, else the module. */
export function findNamedScope(scope: LexicalScope): LexicalScope {
  let currentScope = scope;
  while (currentScope.name === '' && currentScope.parent) currentScope = currentScope.parent;
  return currentScope;
}

export function getScopeCode(scope: LexicalScope): string {
  return scope.outline.code.slice(scope.start, scope.end);
}
