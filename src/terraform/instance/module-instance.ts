import { relative } from 'node:path';
import { toPosix } from '../../text/paths.ts';
import { formatInstanceKey, joinModuleAddress } from '../address.ts';
import { isAttributeEnabled, isPossiblyUnparsed } from '../config/module.ts';
import { isModuleLoaded, type ModuleNode } from '../config/tree.ts';
import { ExpressionEvaluator, type VariableBindings } from '../eval/evaluator.ts';
import { throwEvaluationFailure } from '../eval/limits.ts';
import { markSecrecy } from '../eval/marks.ts';
import {
  createObject,
  type HclValue,
  LazyObject,
  SENSITIVE,
  UNKNOWN_NOT_NULL,
  UNKNOWN_NULLABLE,
} from '../eval/value.ts';
import type { HclBlock } from '../hcl/syntax.ts';
import type { EvaluationMemo, RootContext } from './context.ts';
import { expandInstances, type InstanceExpansion } from './expansion.ts';
import type { ProviderDefaults } from './providers.ts';
import { ResourceInstance } from './resource-instance.ts';
import { evaluateVariable } from './variables.ts';

export interface ModuleCaller {
  scope: ModuleInstance;
  block: HclBlock;
  bindings: VariableBindings;
}

/** One instance of a module call. `instance` is null when the module's source is absent. */
export interface ModuleCall extends ModuleCaller {
  instance: ModuleInstance | null;
  value: HclValue;
}

/** The names that one instance of a module can refer to. Each value is computed when first needed. */
export class ModuleInstance {
  readonly evaluator: ExpressionEvaluator;
  readonly memo: EvaluationMemo = new Map();
  readonly providers = new Map<string, ProviderDefaults>();
  private readonly names = new Map<string, HclValue>();
  private readonly resources = new Map<string, InstanceExpansion<ResourceInstance>>();
  private readonly calls = new Map<string, InstanceExpansion<ModuleCall>>();
  readonly context: RootContext;
  readonly node: ModuleNode;
  readonly address: string;
  readonly caller: ModuleCaller | null;
  readonly isPlaceholder: boolean;

  /** @param isPlaceholder Whether this or an ancestor module represents an unknown number of instances. */
  constructor(
    context: RootContext,
    node: ModuleNode,
    address: string = '',
    caller: ModuleCaller | null = null,
    isPlaceholder: boolean = false,
  ) {
    this.context = context;
    this.node = node;
    this.address = address;
    this.caller = caller;
    this.isPlaceholder = isPlaceholder;
    this.evaluator = new ExpressionEvaluator(context.runtime, (name) =>
      this.names.getOrInsertComputed(name, () => new LazyObject((member) => this.getMember(name, member))),
    );
  }

  getVariable(name: string): HclValue {
    const block = this.node.module.variables.get(name);
    if (!block) return this.resolveUndeclared('variable', name);
    return this.context.memoizeValue(this.memo, `var.${name}`, block, () => evaluateVariable(this, name, block));
  }

  /** Null while the block's own `count` or `for_each` is being evaluated. */
  expandResource(key: string, block: HclBlock): InstanceExpansion<ResourceInstance> | null {
    this.context.memoizeValue(this.memo, key, block, () => {
      const address = joinModuleAddress(this.address, key);
      const expansion = expandInstances(this, block, address, ({ key: index, bindings }, isPlaceholder) => {
        return new ResourceInstance(
          this,
          block,
          address + formatInstanceKey(index),
          bindings,
          isPlaceholder || this.isPlaceholder,
        );
      });
      this.resources.set(key, expansion);
      return null;
    });
    return this.resources.get(key) ?? null;
  }

  expandCall(name: string, block: HclBlock): InstanceExpansion<ModuleCall> | null {
    this.context.memoizeValue(this.memo, `module.${name}`, block, () => {
      const address = joinModuleAddress(this.address, `module.${name}`);
      const node = this.node.children.get(name);
      const expansion = expandInstances(this, block, address, ({ key, bindings }, isPlaceholder): ModuleCall => {
        const caller = { scope: this, block, bindings };
        if (!isModuleLoaded(node)) return { ...caller, instance: null, value: UNKNOWN_NOT_NULL };
        const instance = new ModuleInstance(
          this.context,
          node,
          address + formatInstanceKey(key),
          caller,
          isPlaceholder || this.isPlaceholder,
        );
        return { ...caller, instance, value: instance.getOutputs() };
      });
      this.calls.set(name, expansion);
      return null;
    });
    return this.calls.get(name) ?? null;
  }

  private getOutputs(): HclValue {
    const { module } = this.node;
    let allOutputs: HclValue | undefined;
    const getAllOutputs = (): HclValue =>
      (allOutputs ??= createObject([...module.outputs.keys()].map((name) => [name, this.getOutput(name)])));
    return new LazyObject((name) => this.getOutput(name), isPossiblyUnparsed(module, 'output') ? null : getAllOutputs);
  }

  private getOutput(name: string): HclValue {
    const block = this.node.module.outputs.get(name);
    const attribute = block?.attributes.get('value');
    if (!block || !attribute)
      return isPossiblyUnparsed(this.node.module, 'output', name)
        ? UNKNOWN_NULLABLE
        : throwEvaluationFailure('the module has no such output');
    return this.context.memoizeValue(this.memo, `output.${name}`, block, () => {
      const value = this.context.evaluateIsolated(attribute, () => this.evaluator.evaluate(attribute.value, null));
      return isAttributeEnabled(block.attributes.get('sensitive')) ? markSecrecy(value, SENSITIVE) : value;
    });
  }

  private getMember(group: string, name: string): HclValue {
    const { context, node } = this;
    switch (group) {
      case 'var':
        return this.getVariable(name);
      case 'local': {
        const attribute = node.module.locals.get(name);
        if (!attribute) return this.resolveUndeclared('locals');
        const computeLocal = (): HclValue =>
          context.evaluateIsolated(attribute, () => this.evaluator.evaluate(attribute.value, null));
        return context.memoizeValue(this.memo, `local.${name}`, attribute, computeLocal);
      }
      case 'module': {
        const block = node.module.calls.get(name);
        const expansion = block && this.expandCall(name, block);
        return block ? (expansion ? expansion.value : UNKNOWN_NULLABLE) : this.resolveUndeclared('module', name);
      }
      case 'data':
        return new LazyObject((label) => this.getResourceValue('data', name, label));
      case 'resource':
        return new LazyObject((label) => this.getResourceValue('resource', name, label));
      case 'path':
        return this.getPathAttribute(name);
      case 'terraform':
      case 'tofu':
        if (name !== 'workspace' && name !== 'env') return UNKNOWN_NOT_NULL;
        context.readsWorkspace = true;
        return context.settings.workspace ?? UNKNOWN_NOT_NULL;
      case 'ephemeral':
      case 'self':
        return UNKNOWN_NULLABLE;
      default:
        return this.getResourceValue('resource', group, name);
    }
  }

  private getResourceValue(mode: 'resource' | 'data', type: string, label: string): HclValue {
    const key = `${mode === 'data' ? 'data.' : ''}${type}.${label}`;
    const block = this.node.module.resources.get(key);
    if (!block) return this.resolveUndeclared(mode, type, label);
    const expansion = this.expandResource(key, block);
    return expansion ? expansion.value : UNKNOWN_NULLABLE;
  }

  private getPathAttribute(name: string): HclValue {
    const { directory } = this.context.settings;
    if (name === 'module') return toPosix(relative(directory, this.node.module.directory)) || '.';
    return name === 'root'
      ? '.'
      : name === 'cwd'
        ? toPosix(directory)
        : throwEvaluationFailure('path has no such attribute');
  }

  /** `try` does not catch an undeclared reference. Its declaration may be in a file that another tool generates. */
  private resolveUndeclared(...header: string[]): HclValue {
    if (isPossiblyUnparsed(this.node.module, ...header)) return UNKNOWN_NULLABLE;
    return this.context.reportUnknown('it refers to something that is not declared');
  }
}
