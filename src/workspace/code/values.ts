import type { SourceLocation } from '../../model/diagnostic.ts';
import type { Json } from '../../model/json.ts';
import type { CallExpr, LexicalScope, ListExpr, RecordExpr, SourceDialect } from '../syntax/outline.ts';
import type { LocalModule } from './modules.ts';

/** One call of a function or constructor of the workspace, which binds its parameters. */
export interface CallFrame {
  scope: LexicalScope;
  call: CallExpr;
  /** The frame in which the arguments are evaluated. */
  caller: CallFrame | null;
  /** The frame in which the function or its object was created. */
  parent: CallFrame | null;
}

export interface CallStep {
  call: CallExpr;
  frame: CallFrame | null;
}

/** A library value, identified by its access path: `openai.OpenAI().chat`. `steps` are the calls in that path. */
export interface ExternalValue {
  kind: 'external';
  path: string;
  steps: CallStep[];
  /** Known only from a type annotation. */
  declared?: true;
}

/** A text with `UNKNOWN_SEGMENT` in it is only partly known. */
export interface TextValue extends SourceLocation {
  kind: 'text';
  value: string;
}

export const UNKNOWN_SEGMENT = '\0';

/** One possible value of an expression. An unknown expression has no values. */
export type AbstractValue =
  | ExternalValue
  | TextValue
  | { kind: 'number'; value: number }
  | { kind: 'flag'; value: boolean }
  | { kind: 'null' }
  | { kind: 'env'; name: string }
  /** A field named like a model setting, on an object that could not be resolved. */
  | { kind: 'field'; name: string; scope: LexicalScope }
  | { kind: 'data'; content: Json; file: string }
  | { kind: 'record'; expr: RecordExpr; frame: CallFrame | null }
  | { kind: 'list'; expr: ListExpr; frame: CallFrame | null }
  | { kind: 'scope'; scope: LexicalScope; frame: CallFrame | null }
  | { kind: 'instance'; scope: LexicalScope; frame: CallFrame | null; declared?: true }
  | { kind: 'module'; module: LocalModule; dialect: SourceDialect };

export function filterValuesByKind<Kind extends AbstractValue['kind']>(
  values: AbstractValue[],
  kind: Kind,
): Extract<AbstractValue, { kind: Kind }>[] {
  return values.filter((value): value is Extract<AbstractValue, { kind: Kind }> => value.kind === kind);
}

/** The strings that are completely known and not empty. */
export function getCompleteTexts(values: AbstractValue[]): TextValue[] {
  return filterValuesByKind(values, 'text').filter(({ value }) => value !== '' && !value.includes(UNKNOWN_SEGMENT));
}

export function getFunctionScopes(values: AbstractValue[]): LexicalScope[] {
  return filterValuesByKind(values, 'scope').flatMap(({ scope }) => (scope.kind === 'function' ? [scope] : []));
}

/** Whether an option that is present is not explicitly disabled. */
export function isOptionEnabled(values: AbstractValue[]): boolean {
  const isDisabled = (value: AbstractValue): boolean =>
    value.kind === 'null' ||
    (value.kind === 'flag' && !value.value) ||
    (value.kind === 'list' && value.expr.items.length === 0);
  return values.length === 0 || !values.every(isDisabled);
}

/** `max_tokens`, `maxTokens` and `MaxTokens` are one key. */
export function normalizeOptionKey(name: string): string {
  return name.replace(/[^A-Za-z0-9]/g, '').toLowerCase();
}

export function getNodeLocation({ scope, line }: { scope: LexicalScope; line: number }): SourceLocation {
  return { file: scope.outline.path, line };
}

export function getScopeLocation({ outline, line }: LexicalScope): SourceLocation {
  return { file: outline.path, line };
}
