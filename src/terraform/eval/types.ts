import type { HclExpression } from '../hcl/syntax.ts';
import { type AttributeType, convertValue, type TypeConstraint } from './convert.ts';
import { throwEvaluationFailure } from './limits.ts';
import type { HclValue } from './value.ts';

/** Reads a type constraint such as `map(object({ size = optional(number, 10) }))`. */
export function parseTypeConstraint(
  expression: HclExpression,
  evaluate: (expression: HclExpression) => HclValue,
): TypeConstraint {
  const keyword = getTypeKeyword(expression);
  if (keyword === 'any' || keyword === 'string' || keyword === 'number' || keyword === 'bool') return keyword;
  if (keyword === 'list' || keyword === 'map') return { kind: keyword, element: 'any' };

  const [firstArgument] = expression.kind === 'call' ? expression.args : [];
  if (expression.kind !== 'call' || !firstArgument) return throwInvalidType();
  const { name } = expression;
  if (name === 'list' || name === 'set' || name === 'map')
    return { kind: name, element: parseTypeConstraint(firstArgument, evaluate) };
  if (name === 'tuple' && firstArgument.kind === 'tuple') {
    return { kind: name, elements: firstArgument.items.map((item) => parseTypeConstraint(item, evaluate)) };
  }
  if (name !== 'object' || firstArgument.kind !== 'object') return throwInvalidType();
  const attributes = new Map<string, AttributeType>();
  for (const { key, value } of firstArgument.items) {
    if (key.kind !== 'literal') return throwInvalidType();
    const optional = value.kind === 'call' && value.name === 'optional';
    const [declared = throwInvalidType(), fallback] = optional ? value.args : [value];
    const type = parseTypeConstraint(declared, evaluate);
    attributes.set(String(key.value), {
      type,
      optional,
      fallback: fallback ? convertValue(evaluate(fallback), type) : null,
    });
  }
  return { kind: name, attributes };
}

function getTypeKeyword(expression: HclExpression): HclValue {
  if (expression.kind === 'name') return expression.name;
  // Terraform 0.11 wrote types in quotes.
  return expression.kind === 'literal' ? expression.value : null;
}

function throwInvalidType(): never {
  return throwEvaluationFailure('the type constraint is not valid');
}
