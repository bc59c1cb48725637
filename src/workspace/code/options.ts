import { type CallExpr, getTrailingName, type RecordEntry } from '../syntax/outline.ts';
import { listDataEntries } from './configuration.ts';
import type { SourceEvaluator } from './evaluator.ts';
import { evaluateElements } from './lookup.ts';
import { type AbstractValue, type CallFrame, type CallStep, isOptionEnabled, normalizeOptionKey } from './values.ts';

/** Options whose value is a further set of options. */
const NESTED =
  /^(parameters|params|config|generationconfig|inferenceconfig|modelkwargs|modelsettings|configuration|clientargs|httpoptions|extrabody|json|body|data|options|llmconfig|configlist|provider)$/;

const MAX_TOKEN_VALUES = 400;

/**
 * The named options of a call, however its language passes them: keywords, an object, a struct, a builder or functional
 * options. Keys are normalized, and lose a leading `set`, `with` or `add`.
 */
export class CallOptions {
  private readonly entries = new Map<string, (() => AbstractValue[])[]>();
  /** Set when some options come from an object that could not be resolved. */
  incomplete = false;
  private readonly ev: SourceEvaluator;

  constructor(ev: SourceEvaluator, steps: CallStep[] = []) {
    this.ev = ev;
    for (const step of steps) this.addCall(step, 0);
  }

  static fromValues(ev: SourceEvaluator, values: AbstractValue[]): CallOptions {
    const options = new CallOptions(ev);
    for (const value of values) options.addValue(value, 0);
    return options;
  }

  has(...keys: string[]): boolean {
    return keys.some((key) => this.entries.has(key));
  }

  /** Whether one of the keys is present and not explicitly disabled. */
  isEnabled(...keys: string[]): boolean {
    return keys.some((key) => this.has(key) && isOptionEnabled(this.get(key)));
  }

  get(...keys: string[]): AbstractValue[] {
    return keys.flatMap((key) => this.entries.get(key)?.flatMap((getValues) => getValues()) ?? []);
  }

  /**
   * The normalized keys, short strings and library names nested in the options with the given keys, or in all options.
   */
  collectTokens(...keys: string[]): Set<string> {
    const tokens = new Set<string>();
    const queue = keys.length > 0 ? this.get(...keys) : [...this.entries.keys()].flatMap((key) => this.get(key));
    for (const key of keys.length > 0 ? [] : this.entries.keys()) tokens.add(key);
    for (let index = 0; index < Math.min(queue.length, MAX_TOKEN_VALUES); index++) {
      const value = queue[index];
      if (value?.kind === 'text' && /^\S{1,60}$/.test(value.value)) tokens.add(normalizeOptionKey(value.value));
      if (value?.kind === 'list' || value?.kind === 'record' || value?.kind === 'data')
        queue.push(...evaluateElements(this.ev, value).slice(0, MAX_TOKEN_VALUES));
      if (value?.kind === 'record') {
        for (const { key } of value.expr.entries) tokens.add(normalizeOptionKey(key ?? ''));
        if (value.expr.type) tokens.add(normalizeOptionKey(getTrailingName(value.expr.type)));
      }
      // The last call in a response's path is the request that produced it, whose options do not apply to this call.
      if (value?.kind === 'external' && !/\b(create|invoke|stream|parse|New)\(\)/.test(value.path)) {
        for (const name of value.path.split('.').slice(1)) tokens.add(normalizeOptionKey(name));
        for (const { call, frame } of value.steps) {
          for (const { key } of call.named) tokens.add(normalizeOptionKey(key ?? ''));
          queue.push(
            ...[...call.args, ...call.named.map((entry) => entry.value)].flatMap((arg) => this.ev.evaluate(arg, frame)),
          );
        }
      }
    }
    return tokens;
  }

  add(declaredKey: string, getValues: () => AbstractValue[], depth: number = 0): void {
    const key = normalizeOptionKey(declaredKey.replace(/^(set|[wW]ith|add)(?=[A-Z_])/, ''));
    if (!this.entries.get(key)?.push(getValues)) this.entries.set(key, [getValues]);
    if (NESTED.test(key) && depth < 4) for (const value of getValues()) this.addValue(value, depth + 1);
  }

  private addEntries(entries: RecordEntry[], frame: CallFrame | null, depth: number): void {
    for (const { key, value } of entries) {
      if (key !== null) this.add(key, () => this.ev.evaluate(value, frame), depth);
      else if (depth < 4) {
        const spread = this.ev.evaluate(value, frame);
        this.incomplete ||= spread.length === 0;
        for (const spreadValue of spread) this.addValue(spreadValue, depth + 1);
      }
    }
  }

  private addCall({ call, frame }: CallStep, depth: number): void {
    this.addEntries(call.named, frame, depth);
    if (call.args.length > 0 && isSetter(call))
      this.add(call.name, () => call.args.flatMap((arg) => this.ev.evaluate(arg, frame)), depth);
    if (depth >= 3) return;
    for (const value of call.args.flatMap((arg) => this.ev.evaluate(arg, frame))) this.addValue(value, depth + 1);
  }

  private addValue(value: AbstractValue, depth: number): void {
    if (value.kind === 'record') this.addEntries(value.expr.entries, value.frame, depth);
    else if (value.kind === 'list' && depth > 0 && depth < 4 && !value.expr.appended) {
      for (const item of evaluateElements(this.ev, value))
        if (item.kind !== 'list' && !isMessage(item)) this.addValue(item, depth + 1);
    } else if (value.kind === 'external' && isSettings(value.path))
      for (const step of value.steps) this.addCall(step, depth);
    else if (value.kind === 'instance' && value.frame && depth > 0)
      this.addEntries(value.frame.call.named, value.frame.caller, depth);
    for (const [data, key] of listDataEntries([value]))
      this.add(key, () => this.ev.configuration.getEntryValues(data, key), depth);
    if (value.kind === 'data' && Array.isArray(value.content) && depth < 4) {
      for (const item of evaluateElements(this.ev, value)) this.addValue(item, depth + 1);
    }
  }
}

/** In languages without keyword arguments, a method or function is named after the option that it sets. */
function isSetter({ scope, callee }: CallExpr): boolean {
  return callee.kind === 'member' && scope.outline.dialect !== 'python';
}

/** A library object that contains settings, as opposed to a client or a response. */
function isSettings(path: string): boolean {
  return /(Config\w*|Params|Options|Settings|Args|Request|Command|Provider|Builder|[bB]uilder)(\(\)|\.)|\.With\w+\(\)$/.test(
    path,
  );
}

function isMessage(value: AbstractValue): boolean {
  return value.kind === 'record' && value.expr.entries.some(({ key }) => /^(role|type)$/i.test(key ?? ''));
}
