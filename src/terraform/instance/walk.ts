import type { PartialObject } from '../../model/partial.ts';
import { isPartialObject } from '../../model/partial.ts';
import { formatAddressSteps, type InstanceKey } from '../address.ts';
import { parseAddressExpression } from '../config/traversal.ts';
import { type AbsentModule, isModuleLoaded, type ModuleNode } from '../config/tree.ts';
import { listCollectionEntries } from '../eval/access.ts';
import type { VariableBindings } from '../eval/evaluator.ts';
import { toPartialValue } from '../eval/json.ts';
import { getMarks, markValue } from '../eval/marks.ts';
import { isCollection, unmarkValue } from '../eval/value.ts';
import type { HclBlock, HclExpression } from '../hcl/syntax.ts';
import { findTypeHints } from '../hints.ts';
import { TERRAFORM_MESSAGES } from '../messages.ts';
import { evaluateResourceConfiguration, type ResourceConfiguration } from './code.ts';
import { RootContext, type RootSettings } from './context.ts';
import { createEachBinding, type InstanceExpansion } from './expansion.ts';
import { type ModuleCall, ModuleInstance } from './module-instance.ts';
import type { ProviderDefaults } from './providers.ts';
import { isSensitiveVariable } from './variables.ts';

export interface SourceInstance extends ResourceConfiguration {
  address: string;
  type: string;
  block: HclBlock;
  providerDefaults: PartialObject;
  isPlaceholder: boolean;
}

/** What a root's source declares. */
export interface RootEvaluation {
  context: RootContext;
  root: ModuleInstance;
  instances: SourceInstance[];
  /** Every instance of a module that was reached. */
  scopes: ModuleInstance[];
  absent: { call: ModuleCall; module: AbsentModule }[];
  /** The `id` or the `identity` of each `import` block, by address. */
  imports: Map<string, string | PartialObject>;
}

export function evaluateRoot(tree: ModuleNode, settings: RootSettings): RootEvaluation {
  const context = new RootContext(settings);
  const root = new ModuleInstance(context, tree);
  // Their values have to be known as secrets before anything is read from state.
  for (const [name, block] of tree.module.variables) if (isSensitiveVariable(block)) root.getVariable(name);
  context.unset.clear();

  const evaluation: RootEvaluation = { context, root, instances: [], scopes: [root], absent: [], imports: new Map() };
  const partialDefaultsCache = new Map<ProviderDefaults, PartialObject>();
  // With a state, a block of unknown size has the instances that are recorded and no others that could exist.
  const listInstances = <Instance>(expansion: InstanceExpansion<Instance> | null): Instance[] =>
    expansion?.placeholder && !settings.records.hasState ? [expansion.placeholder] : (expansion?.instances ?? []);

  for (const scope of evaluation.scopes) {
    const { module, children } = scope.node;
    if (scope.caller)
      for (const [name, block] of module.variables) if (isSensitiveVariable(block)) scope.getVariable(name);
    for (const [key, block] of module.resources) {
      if (block.type !== 'resource' || !findTypeHints(settings.providers, block.labels[0] ?? '')) continue;
      for (const instance of listInstances(scope.expandResource(key, block))) {
        const { address, type, isPlaceholder, defaults } = instance;
        const providerDefaults = partialDefaultsCache.getOrInsertComputed(defaults, () =>
          Object.fromEntries([...defaults].map(([name, value]) => [name, toPartialValue(value)])),
        );
        const { code, attributes, references, lookups } = evaluateResourceConfiguration(instance);
        evaluation.instances.push({
          address,
          type,
          block,
          providerDefaults,
          isPlaceholder,
          code,
          attributes,
          references,
          lookups,
        });
      }
    }
    for (const [name, block] of module.calls) {
      const child = children.get(name);
      for (const call of listInstances(scope.expandCall(name, block))) {
        if (call.instance && !context.isOverLimit) evaluation.scopes.push(call.instance);
        else if (child) evaluation.absent.push({ call, module: isModuleLoaded(child) ? OVER_LIMIT_MODULE : child });
      }
    }
  }
  // An outer module's block wins over an inner one's.
  for (const scope of evaluation.scopes.toReversed()) {
    for (const block of scope.node.module.imports) readImport(scope, block, evaluation.imports);
  }
  return evaluation;
}

const OVER_LIMIT_MODULE: AbsentModule = {
  reason: 'over_limit',
  problem: TERRAFORM_MESSAGES.rootOverLimit(),
  fix: TERRAFORM_MESSAGES.splitRoot(),
};

function readImport(
  { context, evaluator, address }: ModuleInstance,
  block: HclBlock,
  imports: RootEvaluation['imports'],
): void {
  const [to, forEachAttribute] = ['to', 'for_each'].map((name) => block.attributes.get(name));
  const id = block.attributes.get('id') ?? block.attributes.get('identity');
  if (!to || !id) return;
  context.evaluateIsolated(block, () => {
    const source = forEachAttribute ? evaluator.evaluate(forEachAttribute.value, null) : null;
    const collection = unmarkValue(source);
    const entries = isCollection(collection) ? listCollectionEntries(collection) : [];
    const iterations: VariableBindings[] = forEachAttribute
      ? entries.map(([key, value]) =>
          createEachBinding(markValue(key, getMarks(source)), markValue(value, getMarks(source))),
        )
      : [null];
    for (const bindings of iterations) {
      const evaluateKey = (expression: HclExpression): InstanceKey => {
        const value = toPartialValue(evaluator.evaluate(expression, bindings));
        return typeof value === 'string' || typeof value === 'number' ? value : null;
      };
      const steps = parseAddressExpression(to.value, evaluateKey);
      const value = toPartialValue(evaluator.evaluate(id.value, bindings));
      if (!steps || !(isPartialObject(value) || typeof value === 'string' || typeof value === 'number')) continue;
      imports.set(
        [address, formatAddressSteps(steps)].filter(Boolean).join('.'),
        isPartialObject(value) ? value : String(value),
      );
    }
    return null;
  });
}
