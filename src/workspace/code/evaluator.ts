import { DATA_FILE } from '../data-files.ts';
import {
  type CallExpr,
  CONSTRUCTORS,
  findEnclosingScope,
  getTrailingName,
  type LexicalScope,
  type OutlineExpr,
  type ParameterExpr,
} from '../syntax/outline.ts';
import { evaluateBuiltinCall } from './builtins.ts';
import { CallGraph } from './call-graph.ts';
import { Configuration } from './configuration.ts';
import { evaluateElements, evaluateFields, evaluateMember, getExpressionScope, lookUpName } from './lookup.ts';
import type { SourceProgram } from './program.ts';
import { type AbstractValue, type CallFrame, filterValuesByKind, UNKNOWN_SEGMENT } from './values.ts';

/** Limits on one evaluation, which bound its run time. Above them a value is unknown. */
const MAX_STEPS = 4000;
const MAX_DEPTH = 60;
const MAX_VALUES = 40;
const MAX_ASSIGNMENTS = 200;
const MAX_CHAINED_CALLS = 60;
const MAX_TEXT_LENGTH = 500;

/**
 * Computes the possible values of an expression, through variables, imports, functions and configuration. No code is
 * executed.
 */
export class SourceEvaluator {
  readonly calls: CallGraph;
  readonly configuration: Configuration;
  private readonly cache = new Map<OutlineExpr, AbstractValue[]>();
  private readonly cacheByFrame = new WeakMap<CallFrame, Map<OutlineExpr, AbstractValue[]>>();
  private depth = 0;
  private stepCount = 0;
  readonly program: SourceProgram;

  constructor(program: SourceProgram) {
    this.program = program;
    this.calls = new CallGraph(this);
    this.configuration = new Configuration(this);
  }

  evaluate(expr: OutlineExpr | null | undefined, frame: CallFrame | null = null): AbstractValue[] {
    if (!expr) return [];
    const valueCache = frame ? this.cacheByFrame.getOrInsertComputed(frame, () => new Map()) : this.cache;
    const cachedValues = valueCache.get(expr);
    if (cachedValues) return cachedValues;
    if (this.depth === 0) this.stepCount = 0;
    if (this.depth >= MAX_DEPTH || ++this.stepCount > MAX_STEPS) return [];
    // This cache entry terminates a cyclic definition.
    valueCache.set(expr, []);
    this.depth++;
    const values = deduplicateValues(this.computeValues(expr, frame));
    this.depth--;
    if (this.stepCount > MAX_STEPS && this.depth > 0) valueCache.delete(expr);
    else valueCache.set(expr, values);
    return values;
  }

  /** The values of all that is assigned to one name. A type annotation counts only when nothing better is known. */
  evaluateAll(exprs: OutlineExpr[], frame: CallFrame | null): AbstractValue[] {
    const values = exprs.slice(0, MAX_ASSIGNMENTS).flatMap((expr) => this.evaluate(expr, frame));
    const isDeclared = (value: AbstractValue): boolean => 'declared' in value;
    const isObject = (value: AbstractValue): boolean => value.kind === 'external' || value.kind === 'instance';
    return values.some((value) => isObject(value) && !isDeclared(value) && !isBuiltin(value))
      ? values.filter((value) => !isDeclared(value))
      : values;
  }

  /** The library paths that an expression may have. */
  getLibraryPaths(expr: OutlineExpr): string[] {
    return filterValuesByKind(this.evaluate(expr), 'external').map(({ path }) => path);
  }

  private computeValues(expr: OutlineExpr, frame: CallFrame | null): AbstractValue[] {
    switch (expr.kind) {
      case 'text':
        return [{ kind: 'text', value: expr.value, file: expr.scope.outline.path, line: expr.line }];
      case 'number':
      case 'flag':
      case 'null':
        return [expr];
      case 'record':
        return [{ kind: 'record', expr, frame }];
      case 'list':
        return [{ kind: 'list', expr, frame }];
      case 'scope':
        return [{ kind: 'scope', scope: expr.scope, frame }];
      case 'name':
        return lookUpName(this, expr.name, expr.scope, frame);
      case 'self': {
        const scope = findEnclosingScope(expr.scope, 'class');
        return scope ? [{ kind: 'instance', scope, frame }] : [];
      }
      case 'member':
        return addFieldFallback(
          expr,
          this.evaluate(expr.object, frame).flatMap((object) => evaluateMember(this, object, expr.name, expr.object)),
        );
      case 'index':
        return addFieldFallback(expr, this.evaluateIndex(expr.object, expr.key, frame));
      case 'element':
        return this.evaluate(expr.of, frame).flatMap((value) => evaluateElements(this, value));
      case 'either':
        return expr.options.flatMap((option) => this.evaluate(option, frame));
      case 'join':
        return this.evaluateConcatenation(expr, frame);
      case 'product': {
        const factors = expr.factors.map((factor) => this.evaluate(factor, frame).map(getNumericValue).find(Boolean));
        const value = factors.reduce((product: number, factor) => product * (factor ?? Number.NaN), 1);
        return Number.isNaN(value) ? [] : [{ kind: 'number', value }];
      }
      case 'import':
        return this.evaluateImport(expr.module, expr.scope);
      case 'typed':
        return this.evaluate(expr.type).flatMap((type): AbstractValue[] => {
          if (type.kind === 'external') return [{ ...type, path: `${type.path}()`, declared: true }];
          return type.kind === 'scope' ? [{ kind: 'instance', scope: type.scope, frame: null, declared: true }] : [];
        });
      case 'parameter':
        return this.evaluateParameter(expr, frame);
      case 'call':
        return this.evaluateCall(expr, frame);
      case 'other':
        return [];
    }
  }

  evaluateImport(specifier: string, { outline: { dialect, path } }: LexicalScope): AbstractValue[] {
    const module = this.program.modules.resolve(dialect, specifier, path);
    const [first = ''] = module?.files ?? [];
    if (DATA_FILE.test(first)) return this.configuration.loadFile(first);
    if (!module) {
      const name = specifier
        .replace(/^(npm:|jsr:|node:|https:\/\/esm\.sh\/)|(?<=\w)@[^/]*/g, '')
        .replace(/\\|::/g, '.');
      return specifier.startsWith('.') ? [] : [{ kind: 'external', path: name, steps: [] }];
    }
    const value = { kind: 'module', module, dialect } as const;
    return dialect === 'java' || dialect === 'php'
      ? evaluateMember(this, value, specifier.replace(/^.*[.\\]/, ''))
      : [value];
  }

  private evaluateIndex(object: OutlineExpr, key: OutlineExpr, frame: CallFrame | null): AbstractValue[] {
    const keys = this.evaluate(key, frame);
    const names = filterValuesByKind(keys, 'text').filter(({ value }) => !value.includes(UNKNOWN_SEGMENT));
    const [itemIndex] = key.kind === 'number' ? [key.value] : [];
    return this.evaluate(object, frame).flatMap((value) => {
      if (value.kind === 'list' && itemIndex !== undefined)
        return this.evaluate(value.expr.items[itemIndex], value.frame);
      if (names.length > 0) return names.flatMap((name) => evaluateMember(this, value, name.value, object));
      return value.kind === 'external' ? [] : evaluateElements(this, value);
    });
  }

  private evaluateConcatenation(
    { parts, scope, line }: Extract<OutlineExpr, { kind: 'join' }>,
    frame: CallFrame | null,
  ): AbstractValue[] {
    const values = parts.map((part) => this.evaluate(part, frame));
    const lists = filterValuesByKind(values.flat(), 'list');
    if (lists.length > 0) return lists.map((list) => ({ ...list, expr: { ...list.expr, appended: true } }));
    let texts = [''];
    for (const options of values) {
      const fragments = options.flatMap((value) =>
        value.kind === 'text' || value.kind === 'number' ? [`${value.value}`] : [],
      );
      texts = texts
        .flatMap((text) => (fragments.length > 0 ? fragments : [UNKNOWN_SEGMENT]).map((fragment) => text + fragment))
        .slice(0, MAX_VALUES);
      texts = texts.map((text) =>
        text.length > MAX_TEXT_LENGTH ? text.slice(0, MAX_TEXT_LENGTH) + UNKNOWN_SEGMENT : text,
      );
    }
    return texts.map((value) => ({ kind: 'text', value, file: scope.outline.path, line }));
  }

  private evaluateParameter(parameter: ParameterExpr, currentFrame: CallFrame | null): AbstractValue[] {
    let frame = currentFrame;
    while (frame && frame.scope !== parameter.scope) frame = frame.parent;
    const sites = frame ? [frame] : this.calls.getCallers(parameter.scope).map((call) => ({ call, caller: null }));
    const getDefaultValues = (): AbstractValue[] => [
      ...this.evaluate(parameter.fallback),
      ...this.configuration.getCommandOptionDefaults(parameter),
    ];
    if (sites.length === 0) return getDefaultValues();
    return sites.flatMap(({ call, caller }): AbstractValue[] => {
      if (parameter.index === -1) {
        const entries = call.named.filter(({ key }) => !parameter.scope.parameters.includes(key ?? ''));
        return [
          {
            kind: 'record',
            expr: { kind: 'record', type: null, entries, line: call.line, scope: call.scope },
            frame: caller,
          },
        ];
      }
      const argumentExpr = call.named.find(({ key }) => key === parameter.name)?.value ?? call.args[parameter.index];
      if (argumentExpr) return this.evaluate(argumentExpr, caller);
      const spread = call.named.flatMap(({ key, value }) => (key === null ? this.evaluate(value, caller) : []));
      const spreadValues = evaluateFields(this, spread, parameter.name);
      return spreadValues.length > 0 ? spreadValues : getDefaultValues();
    });
  }

  private evaluateCall(call: CallExpr, frame: CallFrame | null): AbstractValue[] {
    const callees = this.evaluate(call.callee, frame);
    const isUserDefined = callees.some(({ kind }) => kind === 'scope');
    return (
      (isUserDefined ? null : evaluateBuiltinCall(this, call, callees, frame)) ??
      callees.flatMap((callee) => this.invokeCallee(callee, call, frame))
    );
  }

  private invokeCallee(callee: AbstractValue, call: CallExpr, caller: CallFrame | null): AbstractValue[] {
    if (callee.kind === 'module') {
      return evaluateMember(this, callee, 'default').flatMap((value) =>
        value.kind === 'module' ? [] : this.invokeCallee(value, call, caller),
      );
    }
    if (callee.kind === 'external') {
      if (callee.steps.length >= MAX_CHAINED_CALLS) return [callee];
      const path = callee.path.endsWith('()') ? callee.path : `${callee.path}()`;
      return [{ ...callee, path, steps: [...callee.steps, { call, frame: caller }] }];
    }
    // Ruby's attributes and Java's records are read by a call.
    if (callee.kind !== 'scope')
      return call.args.length === 0 && /^(ruby|java)$/.test(call.scope.outline.dialect) ? [callee] : [];
    for (let outer = caller; outer; outer = outer.caller) if (outer.call === call) return [];
    const { scope } = callee;
    if (scope.kind === 'function')
      return this.evaluateAll(scope.returns, { scope, call, caller, parent: callee.frame });
    return [
      {
        kind: 'instance',
        scope,
        frame: { scope: this.findConstructor(scope) ?? scope, call, caller, parent: callee.frame },
      },
    ];
  }

  /** The constructor that a class defines or inherits from another class of the workspace. */
  findConstructor(scope: LexicalScope, seen: Set<LexicalScope> = new Set()): LexicalScope | undefined {
    const declaredConstructor = CONSTRUCTORS.flatMap((name) => scope.bindings.get(name) ?? []).find(
      (expr) => expr.kind === 'scope',
    );
    if (declaredConstructor || seen.has(scope)) return declaredConstructor?.scope;
    seen.add(scope);
    const bases = scope.bases.flatMap((base) => filterValuesByKind(this.evaluate(base), 'scope'));
    return bases.map((base) => this.findConstructor(base.scope, seen)).find(Boolean);
  }
}

function addFieldFallback(expr: OutlineExpr, values: AbstractValue[]): AbstractValue[] {
  const [name, scope] = [getTrailingName(expr), getExpressionScope(expr)];
  const isUnresolved =
    /model(_?(name|id))?$/i.test(name) && values.every(({ kind }) => kind === 'external' || kind === 'null');
  return isUnresolved && scope ? [...values, { kind: 'field', name, scope }] : values;
}

/** `Depends(...)`, `Field(...)` and similar placeholders are less informative than the type annotation. */
function isBuiltin(value: AbstractValue): boolean {
  return value.kind === 'external' && /^(global|fastapi|pydantic|dataclasses|flask|quart|streamlit)\./.test(value.path);
}

const GO_UNITS: Record<string, number> = { 'time.Second': 1, 'time.Minute': 60, 'time.Hour': 3600 };

/** Go's durations count as seconds. */
export function getNumericValue(value: AbstractValue): number | undefined {
  if (value.kind === 'number') return value.value;
  return value.kind === 'external' ? GO_UNITS[value.path] : undefined;
}

function getValueIdentity(value: AbstractValue): unknown[] {
  if (value.kind === 'external')
    return [value.path, value.steps[0]?.call, value.steps.at(-1)?.call, value.steps[0]?.frame];
  if (value.kind === 'record' || value.kind === 'list') return [value.expr, value.frame];
  if (value.kind === 'scope' || value.kind === 'instance') return [value.scope, value.frame];
  if (value.kind === 'env' || value.kind === 'field') return [value.name];
  if (value.kind === 'data') return [value.content];
  if (value.kind === 'module') return [value.module];
  return value.kind === 'null' ? [] : [value.value];
}

function deduplicateValues(values: AbstractValue[]): AbstractValue[] {
  if (values.length < 2) return values;
  const uniqueEntries: [AbstractValue, unknown[]][] = [];
  for (const value of values) {
    const identity = getValueIdentity(value);
    const isDuplicate = uniqueEntries.some(
      ([other, otherIdentity]) =>
        other.kind === value.kind && otherIdentity.every((part, index) => part === identity[index]),
    );
    if (!isDuplicate && uniqueEntries.push([value, identity]) === MAX_VALUES) break;
  }
  return uniqueEntries.map(([value]) => value);
}
