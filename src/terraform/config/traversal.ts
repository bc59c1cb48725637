import type { AddressStep, InstanceKey } from '../address.ts';
import type { HclExpression } from '../hcl/syntax.ts';

function getLiteralKey(key: HclExpression): InstanceKey {
  if (key.kind === 'number') return Number(key.text);
  return key.kind === 'literal' && typeof key.value === 'string' ? key.value : null;
}

/** Reads an expression that stands for an address and is not evaluated, such as `module.db["eu"]`. Null if it is none. */
export function parseAddressExpression(
  expression: HclExpression | undefined,
  getKey: (key: HclExpression) => InstanceKey = getLiteralKey,
): AddressStep[] | null {
  // Terraform 0.11 wrote these in quotes.
  if (expression?.kind === 'literal' && typeof expression.value === 'string') {
    return expression.value.split('.').map((name) => ({ name, key: null }));
  }
  const base = expression?.kind === 'traversal' ? expression.base : expression;
  if (base?.kind !== 'name') return null;
  let last: AddressStep = { name: base.name, key: null };
  const steps = [last];
  for (const step of expression?.kind === 'traversal' ? expression.steps : []) {
    if (step.kind === 'splat') return null;
    if (step.kind === 'attribute' || last.key !== null) {
      last = { name: step.kind === 'attribute' ? step.name : '', key: null };
      steps.push(last);
    }
    if (step.kind === 'index') {
      last.key = getKey(step.key);
      if (last.key === null) return null;
    }
  }
  return steps;
}
