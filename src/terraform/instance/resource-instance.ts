import { getIgnoredChanges } from '../config/lifecycle.ts';
import { eraseCollectionKind } from '../eval/convert.ts';
import type { VariableBindings } from '../eval/evaluator.ts';
import { getMarks, getSecrecyMarks, markValue } from '../eval/marks.ts';
import {
  type HclValue,
  isWhollyKnown,
  LazyObject,
  PUBLIC,
  SequenceValue,
  UNKNOWN_NOT_NULL,
  UNKNOWN_NULLABLE,
  UnknownValue,
  unmarkValue,
  type ValueOrigin,
} from '../eval/value.ts';
import { getBlockType, type HclAttribute, type HclBlock } from '../hcl/syntax.ts';
import type { TerraformHints } from '../hints.ts';
import { findTypeHints } from '../hints.ts';
import { type BoundBlock, expandBlocks } from './blocks.ts';
import type { EvaluationMemo } from './context.ts';
import { deriveAttribute } from './derived.ts';
import { evaluateJsonAttribute } from './json-attribute.ts';
import type { ModuleInstance } from './module-instance.ts';
import { getProviderDefaults, NO_PROVIDER_DEFAULTS, type ProviderDefaults } from './providers.ts';
import { getRecordedValue } from './recorded.ts';

/** Computed attributes that are never null. */
const NON_NULL_ATTRIBUTES = new Set(['id', 'self_link', 'email', 'member', 'number', 'hex', 'result']);

/** One instance of a resource or a data source, as other blocks see it. */
export class ResourceInstance {
  readonly type: string;
  /** Undefined for a type of an unsupported provider. */
  private readonly hints: TerraformHints | undefined;
  private lazy: LazyObject | null = null;
  private memo: EvaluationMemo | null = null;
  readonly scope: ModuleInstance;
  readonly block: HclBlock;
  readonly address: string;
  readonly bindings: VariableBindings;
  readonly isPlaceholder: boolean;

  /** @param isPlaceholder Whether this represents an unknown number of instances. */
  constructor(
    scope: ModuleInstance,
    block: HclBlock,
    address: string,
    bindings: VariableBindings,
    isPlaceholder: boolean,
  ) {
    this.scope = scope;
    this.block = block;
    this.address = address;
    this.bindings = bindings;
    this.isPlaceholder = isPlaceholder;
    this.type = block.labels[0] ?? '';
    this.hints = findTypeHints(scope.context.settings.providers, this.type);
  }

  get value(): HclValue {
    this.lazy ??= new LazyObject((name) => this.getAttribute(name), null, this.getOrigin(null));
    return this.lazy;
  }

  get defaults(): ProviderDefaults {
    return this.hints ? getProviderDefaults(this.scope, this.hints, this.block, this.bindings) : NO_PROVIDER_DEFAULTS;
  }

  private getAttribute(name: string): HclValue {
    const { context } = this.scope;
    this.memo ??= new Map();
    return context.memoizeValue(this.memo, name, this.block, () => {
      const value = context.evaluateIsolated(this.block.attributes.get(name) ?? this.block, () =>
        this.computeAttribute(name),
      );
      const origin = this.getOrigin(name);
      if (!origin) return value;
      // An unknown argument that is passed on still says which resource it came from at first.
      const propagatesMarks =
        !isWhollyKnown(value) &&
        (this.block.attributes.has(name) || this.hints?.jsonAttributes?.has(`${this.type}.${name}`));
      return markValue(
        markValue(unmarkValue(value), { secrecy: PUBLIC, origins: [origin] }),
        propagatesMarks ? getMarks(value) : getSecrecyMarks(value),
      );
    });
  }

  private getOrigin(attribute: string | null): ValueOrigin | null {
    const { address, type, block } = this;
    if (!this.hints) return null;
    if (block.type === 'resource') return { address, attribute };
    const getLookup = (): { type: string; name: string } | null => {
      const name = block.attributes.has('name') ? this.getAttribute('name') : null;
      const text = unmarkValue(name);
      return typeof text === 'string' && getMarks(name).secrecy === PUBLIC ? { type, name: text } : null;
    };
    return { address, attribute, lookup: getLookup };
  }

  private computeAttribute(name: string): HclValue {
    const { scope, type, block, bindings } = this;
    const { settings } = scope.context;
    const record = this.isPlaceholder ? undefined : settings.records.current.get(this.address);
    const recorded = record && getRecordedValue(record, name, settings);
    const argument = block.attributes.get(type === 'terraform_data' && name === 'output' ? 'input' : name);
    const declared = argument ? this.evaluateArgument(argument, { body: block, bindings }) : null;

    if (unmarkValue(declared) !== null && !(unmarkValue(declared) === '' && this.getInheritedDefault(name) !== null)) {
      if (recorded === undefined || !this.prefersRecordedValue(recorded, declared, name))
        return this.normalizeArgument(name, declared);
      return markValue(recorded, getMarks(declared));
    }
    const buildJson = this.hints?.jsonAttributes?.get(`${type}.${name}`);
    if (buildJson) return evaluateJsonAttribute(scope, { body: block, bindings }, buildJson);
    const nested = this.evaluateNestedBlocks({ body: block, bindings }, name);
    if (recorded !== undefined && (nested === undefined || isWhollyKnown(recorded)))
      return this.resolveRecordedValue(name, recorded);
    return nested ?? this.deriveValue(name) ?? (NON_NULL_ATTRIBUTES.has(name) ? UNKNOWN_NOT_NULL : UNKNOWN_NULLABLE);
  }

  /**
   * State has the provider's normalized form of the same value, and the value itself when the source does not determine
   * it.
   */
  private prefersRecordedValue(recorded: HclValue, declared: HclValue, name: string): boolean {
    const [previous, current] = [unmarkValue(recorded), unmarkValue(declared)];
    if (previous instanceof UnknownValue) return false;
    if (current instanceof UnknownValue) return true;
    if (typeof previous === 'string' && typeof current === 'string') {
      if (previous.toLowerCase() === current.toLowerCase() || previous.endsWith(`/${current}`)) return true;
    }
    return getIgnoredChanges(this.block).some(({ path }) => path.length <= 1 && (path[0] ?? name) === name);
  }

  /** An id in state is that of the old object when the source has since changed the name. */
  private resolveRecordedValue(name: string, recorded: HclValue): HclValue {
    const { settings } = this.scope.context;
    const recordedAttributes = settings.records.current.get(this.address)?.attributes ?? {};
    const renamed = this.hints?.renameArguments?.some((key) => {
      const currentName = key !== name && this.block.attributes.has(key) ? unmarkValue(this.getAttribute(key)) : null;
      return (
        typeof currentName === 'string' &&
        typeof recordedAttributes[key] === 'string' &&
        currentName !== recordedAttributes[key]
      );
    });
    return (renamed ? this.deriveValue(name) : undefined) ?? recorded;
  }

  private deriveValue(name: string): HclValue | undefined {
    const inheritedDefault = this.getInheritedDefault(name);
    if (inheritedDefault !== null) return this.defaults.get(inheritedDefault);
    const formulas = this.hints?.formulas;
    return (
      formulas &&
      deriveAttribute(formulas, this.type, name, (other) =>
        other === name ? UNKNOWN_NULLABLE : this.getAttribute(other),
      )
    );
  }

  private getInheritedDefault(name: string): string | null {
    return this.hints?.getInheritedDefault?.(this.type, name, this.block.type === 'data') ?? null;
  }

  private normalizeArgument(name: string, value: HclValue): HclValue {
    const text = unmarkValue(value);
    if (typeof text !== 'string') return value;
    const normalized = this.hints?.normalizeArgument?.(this.type, name, text) ?? text;
    return normalized === text ? value : markValue(normalized, getMarks(value));
  }

  /** Only the provider's schema says whether a collection is a list, a set or a map. */
  private evaluateArgument(argument: HclAttribute, { bindings }: BoundBlock): HclValue {
    const value = this.scope.evaluator.evaluate(argument.value, bindings);
    return this.type === 'terraform_data' ? value : eraseCollectionKind(value);
  }

  /**
   * The nested blocks in the source. An argument that they leave unset is unknown, since the provider may compute it.
   */
  private evaluateNestedBlocks({ body, bindings }: BoundBlock, name: string): HclValue | undefined {
    const declared = body.blocks.filter((block) => getBlockType(block) === name);
    if (declared.length === 0) return undefined;
    const { blocks, known } = expandBlocks(this.scope, declared, bindings, true);
    if (!known || blocks.length === 0) return UNKNOWN_NULLABLE;
    const getMember = (block: BoundBlock, key: string): HclValue => {
      const argument = block.body.attributes.get(key);
      if (!argument) return this.evaluateNestedBlocks(block, key) ?? UNKNOWN_NULLABLE;
      const value = this.scope.context.evaluateIsolated(argument, () => this.evaluateArgument(argument, block), true);
      return unmarkValue(value) === null ? UNKNOWN_NULLABLE : value;
    };
    return new SequenceValue(
      null,
      blocks.map((block) => new LazyObject((key) => getMember(block, key))),
    );
  }
}
