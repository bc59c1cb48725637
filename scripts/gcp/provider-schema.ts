import { readFileSync } from 'node:fs';
import { parseFieldPath } from '../../src/allowlist/field-path.ts';
import type { Json } from '../../src/model/json.ts';

type AttributeType = string | [string, AttributeType | Record<string, AttributeType>];

export interface ProviderSchemaBlock {
  attributes?: Record<string, { type: AttributeType; sensitive?: boolean; optional?: boolean; required?: boolean }>;
  block_types?: Record<string, { block: ProviderSchemaBlock }>;
}

/** The Google provider's resources, from the output of `terraform providers schema -json`. */
export function loadProviderSchema(file: string): Record<string, { block: ProviderSchemaBlock }> {
  const providers: Record<string, { resource_schemas: Record<string, { block: ProviderSchemaBlock }> }> = JSON.parse(
    readFileSync(file, 'utf8'),
  ).provider_schemas;
  return Object.entries(providers).find(([address]) => address.endsWith('/google'))?.[1].resource_schemas ?? {};
}

/** What stands at a path: a scalar or a list of them, something with keys, or nothing. */
export function getAttributeAtPath(
  block: ProviderSchemaBlock,
  path: string,
): { holds: 'value' | 'keys'; sensitive: boolean } | null {
  const [step = '', ...rest] = parseFieldPath(path).steps;
  const nested = block.block_types?.[step]?.block;
  if (nested)
    return rest.length === 0
      ? { holds: 'keys', sensitive: false }
      : getAttributeAtPath(nested, rest.map((key) => `['${key}']`).join(''));
  const attribute = block.attributes?.[step];
  const contentKind = attribute && getTypeAtPath(attribute.type, rest);
  return contentKind ? { holds: contentKind, sensitive: attribute.sensitive === true } : null;
}

function getTypeAtPath(type: AttributeType | undefined, steps: string[]): 'value' | 'keys' | null {
  if (type === undefined) return null;
  if (typeof type === 'string') return steps.length === 0 ? 'value' : null;
  const [typeKind, elementType] = type;
  if (typeKind === 'list' || typeKind === 'set') return getTypeAtPath(elementType as AttributeType, steps);
  const [step, ...rest] = steps;
  if (step === undefined) return 'keys';
  return getTypeAtPath(
    typeKind === 'map' ? (elementType as AttributeType) : (elementType as Record<string, AttributeType>)[step],
    rest,
  );
}

/** A complete resource, with a marker that contains its path in every attribute. */
export function buildMarkedBlock(
  { attributes = {}, block_types: blocks = {} }: ProviderSchemaBlock,
  path: string[] = [],
): Json {
  return Object.fromEntries([
    ...Object.entries(attributes).map(([name, { type }]) => [name, buildMarkedType(type, [...path, name])]),
    ...Object.entries(blocks).map(([name, { block }]) => [name, [buildMarkedBlock(block, [...path, name])]]),
  ]);
}

function buildMarkedType(type: AttributeType, path: string[]): Json {
  if (typeof type === 'string') return `MARKER ${path.join('.')}`;
  const [typeKind, elementType] = type;
  if (typeKind === 'list' || typeKind === 'set') return [buildMarkedType(elementType as AttributeType, path)];
  const fields =
    typeKind === 'map' ? { '*': elementType as AttributeType } : (elementType as Record<string, AttributeType>);
  return Object.fromEntries(
    Object.entries(fields).map(([name, each]) => [name, buildMarkedType(each, [...path, name])]),
  );
}
