import { isPossiblyUnparsed } from '../config/module.ts';
import { parseAddressExpression } from '../config/traversal.ts';
import { getElementValue } from '../eval/access.ts';
import type { VariableBindings } from '../eval/evaluator.ts';
import { type HclValue, SequenceValue, UNKNOWN_NULLABLE, unmarkValue } from '../eval/value.ts';
import type { HclBlock, HclExpression } from '../hcl/syntax.ts';
import type { TerraformHints } from '../hints.ts';
import { createEachBinding } from './expansion.ts';
import type { ModuleInstance } from './module-instance.ts';

/** What a provider block gives its resources. The block's other arguments, among them credentials, are never read. */
export type ProviderDefaults = ReadonlyMap<string, HclValue>;

export const NO_PROVIDER_DEFAULTS: ProviderDefaults = new Map();

/** A provider configuration, with the key that picks an instance of it when OpenTofu's `for_each` makes several. */
interface ProviderReference {
  name: string;
  key: HclValue;
}

/** The defaults of the provider configuration that `block` selects, or else of the default configuration in `scope`. */
export function getProviderDefaults(
  scope: ModuleInstance,
  hints: TerraformHints,
  block: HclBlock,
  bindings: VariableBindings,
): ProviderDefaults {
  if (!hints.defaultArguments) return NO_PROVIDER_DEFAULTS;
  const providerAttribute = block.attributes.get('provider');
  const reference = providerAttribute
    ? parseProviderReference(providerAttribute.value, scope, block, bindings)
    : { name: hints.name, key: null };
  return getCachedDefaults(scope, hints, reference);
}

function getReferenceName(expression: HclExpression): string {
  const steps = parseAddressExpression(expression, () => 0) ?? [];
  return steps.map(({ name }) => name).join('.');
}

function parseProviderReference(
  expression: HclExpression,
  scope: ModuleInstance,
  block: HclBlock,
  bindings: VariableBindings,
): ProviderReference {
  const last = expression.kind === 'traversal' ? expression.steps.at(-1) : undefined;
  const key =
    last?.kind === 'index'
      ? scope.context.evaluateIsolated(block, () => scope.evaluator.evaluate(last.key, bindings))
      : null;
  return { name: getReferenceName(expression), key };
}

function getCachedDefaults(
  scope: ModuleInstance,
  hints: TerraformHints,
  reference: ProviderReference,
): ProviderDefaults {
  if (reference.key !== null) return resolveDefaults(scope, hints, reference);
  return scope.providers.getOrInsertComputed(reference.name, () => resolveDefaults(scope, hints, reference));
}

function resolveDefaults(scope: ModuleInstance, hints: TerraformHints, reference: ProviderReference): ProviderDefaults {
  const { caller, node, context } = scope;
  const { defaultArguments = [] } = hints;
  const block = node.module.providers.get(reference.name);
  // A block with nothing but an alias is the old way to say that the caller passes this provider in.
  const isProxy = !block || [...block.attributes.keys()].every((name) => name === 'alias' || name === 'version');
  if (!block && isPossiblyUnparsed(node.module, 'provider', reference.name.split('.')[0] ?? '')) {
    return new Map(defaultArguments.map((name) => [name, UNKNOWN_NULLABLE]));
  }
  if (isProxy && caller) {
    const providersArgument = caller.block.attributes.get('providers')?.value;
    const item =
      providersArgument?.kind === 'object'
        ? providersArgument.items.find(({ key }) => getReferenceName(key) === reference.name)
        : undefined;
    return getCachedDefaults(
      caller.scope,
      hints,
      item ? parseProviderReference(item.value, caller.scope, caller.block, caller.bindings) : reference,
    );
  }

  const defaults = new Map<string, HclValue>();
  const { project } = context.settings;
  if (project !== null && hints.projects) defaults.set('project', project);
  for (const name of defaultArguments) {
    const attribute = block?.attributes.get(name);
    if (!block || !attribute) continue;
    const computeDefault = (): HclValue =>
      context.evaluateIsolated(attribute, () =>
        scope.evaluator.evaluate(attribute.value, getProviderBindings(scope, block, reference.key)),
      );
    const value =
      reference.key === null
        ? context.memoizeValue(scope.memo, `provider.${reference.name}.${name}`, attribute, computeDefault)
        : computeDefault();
    const fromStack = name === 'project' && project !== null && unmarkValue(value) === UNKNOWN_NULLABLE;
    if (unmarkValue(value) !== null && unmarkValue(value) !== '' && !fromStack) defaults.set(name, value);
  }
  return defaults;
}

function getProviderBindings(
  { evaluator, context }: ModuleInstance,
  { attributes }: HclBlock,
  key: HclValue,
): VariableBindings {
  const forEachAttribute = attributes.get('for_each');
  if (!forEachAttribute) return null;
  const collection = evaluator.evaluate(forEachAttribute.value, null);
  return createEachBinding(
    key,
    unmarkValue(collection) instanceof SequenceValue ? key : getElementValue(collection, key, context.runtime.budget),
  );
}
