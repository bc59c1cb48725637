import { isDeepStrictEqual } from 'node:util';
import { applyProjection, getChildProjection, maskSecretFlag, type Projection } from '../../allowlist/projection.ts';
import type { DataSourceReference, DeclaredAttribute, ResourceReference } from '../../model/declared.ts';
import { isPartialObject, type PartialObject, type PartialValue, UNKNOWN } from '../../model/partial.ts';
import { toPartialValue } from '../eval/json.ts';
import { getDeepMarks } from '../eval/marks.ts';
import type { ValueMarks } from '../eval/value.ts';
import { getValueWeight, type HclValue, PUBLIC, SECRET, unmarkValue } from '../eval/value.ts';
import type { HclBlock } from '../hcl/syntax.ts';
import { getBlockType, type HclAttribute } from '../hcl/syntax.ts';
import { type BoundBlock, expandBlocks } from './blocks.ts';
import type { ResourceInstance } from './resource-instance.ts';

export interface ResourceConfiguration {
  code: PartialObject;
  references: ResourceReference[];
  attributes: readonly DeclaredAttribute[];
  lookups: DataSourceReference[];
}

const META_ARGUMENTS = new Set(['count', 'for_each', 'provider', 'lifecycle', 'provisioner', 'connection']);

/** These configure Terraform itself, and are not settings of the resource. */
const UNMANAGED_ARGUMENT = /^(?:depends_on$|timeouts\b)/;

/** The instances of a block nearly always set the same arguments, so they share one list. */
const lastAttributes = new WeakMap<HclBlock, readonly DeclaredAttribute[]>();

function shareAttributes(block: HclBlock, attributes: DeclaredAttribute[]): readonly DeclaredAttribute[] {
  const last = lastAttributes.get(block);
  const isSameAttribute = (each: DeclaredAttribute, index: number): boolean =>
    each.path === last?.[index]?.path && each.retention === last[index]?.retention;
  if (last?.length === attributes.length && attributes.every(isSameAttribute)) return last;
  lastAttributes.set(block, attributes);
  return attributes;
}

/**
 * Evaluates a resource's arguments. Those that the allowlist does not retain are evaluated only for their references.
 */
export function evaluateResourceConfiguration({
  scope,
  block,
  bindings,
  type,
  address,
}: ResourceInstance): ResourceConfiguration {
  const { context, evaluator } = scope;
  const references = new Map<string, ResourceReference>();
  const lookups = new Map<string, DataSourceReference>();
  const declared: DeclaredAttribute[] = [];

  /** Projects the value of an argument, and notes how much of it remains. */
  function retainValue(
    path: string,
    value: PartialValue,
    node: Projection | undefined,
    isSensitive: boolean,
  ): PartialValue | undefined {
    const retained = node && applyProjection(value, node);
    if (value === null || UNMANAGED_ARGUMENT.test(path)) return retained;
    const isComplete = retained === value || (retained !== undefined && isDeepStrictEqual(retained, value));
    declared.push({
      path,
      retention: retained === undefined ? 'none' : isSensitive ? 'sensitive' : isComplete ? 'full' : 'partial',
    });
    return retained;
  }

  function recordMarks(field: string, { origins, secrecy }: ValueMarks, retained: boolean): void {
    // A state that is older than the variable's `sensitive` has the same text with no mark on it.
    const recorded =
      secrecy === SECRET && retained ? context.settings.records.current.get(address)?.attributes[field] : null;
    if (typeof recorded === 'string') context.settings.secrets.add(recorded);
    for (const { address: target, attribute, lookup } of origins) {
      const key = `${field} ${target} ${attribute}`;
      const lookupTarget = lookup?.();
      if (lookupTarget) lookups.set(key, { field, ...lookupTarget, attribute });
      else if (!lookup && target !== address) references.set(key, { field, address: target, attribute });
    }
  }

  function readArgument(
    attribute: HclAttribute,
    { bindings }: BoundBlock,
    field: string,
    node: Projection | undefined,
  ): PartialValue | undefined {
    const { value: expression } = attribute;
    if (expression.kind === 'literal') return retainValue(field, expression.value, node, false);
    let partial: PartialValue = UNKNOWN;
    let isSensitive = false;
    const computeArgument = (): HclValue => {
      const value = evaluator.evaluate(expression, bindings);
      context.runtime.budget.consumeSteps(getValueWeight(value));
      const marks = getDeepMarks(value);
      recordMarks(field, marks, node !== undefined);
      isSensitive = marks.secrecy !== PUBLIC;
      if (node)
        partial = attribute.source.syntax === 'json' ? asBlocks(toPartialValue(value), node) : toPartialValue(value);
      else if (unmarkValue(value) === null) partial = null;
      return null;
    };
    context.evaluateIsolated(attribute, computeArgument, !node);
    return retainValue(field, partial, node, isSensitive);
  }

  function readBody(bound: BoundBlock, prefix: string, projection: Projection | undefined): PartialObject {
    const { attributes, blocks } = bound.body;
    const code: PartialObject = {};
    for (const attribute of attributes.values()) {
      const { name } = attribute;
      if (prefix === '' && META_ARGUMENTS.has(name)) continue;
      const value = readArgument(attribute, bound, prefix + name, projection && getChildProjection(projection, name));
      if (value !== undefined) code[name] = value;
    }
    if (blocks.length === 0) return code;
    for (const [name, declaredBlocks] of Map.groupBy(blocks, getBlockType)) {
      if (prefix === '' && META_ARGUMENTS.has(name)) continue;
      const node = projection && getChildProjection(projection, name);
      const list = expandBlocks(scope, declaredBlocks, bound.bindings, !node);
      const bodies = list.blocks.map((each) => maskSecretFlag(readBody(each, `${prefix}${name}.`, node)));
      if (!list.known) retainValue(prefix + name, UNKNOWN, node, false);
      if (!node || (list.known && bodies.length === 0)) continue;
      const value = !list.known ? UNKNOWN : node.leaf === null ? bodies : applyProjection(bodies, node);
      if (value !== undefined) code[name] = value;
    }
    return code;
  }

  const code = readBody({ body: block, bindings }, '', context.settings.allowlist.getProjection(type));
  return {
    code,
    attributes: shareAttributes(block, declared),
    references: [...references.values()],
    lookups: [...lookups.values()],
  };
}

/** JSON syntax writes a single block as an object, like a map. The shape of its projection distinguishes them. */
function asBlocks(value: PartialValue, node: Projection): PartialValue {
  const isBlock = node.leaf === null && [...node.children.keys()].every((name) => /^[a-z\d_]+$/.test(name));
  if (!isBlock || !(Array.isArray(value) || isPartialObject(value))) return value;
  return [value].flat().map((block) => {
    if (!isPartialObject(block)) return block;
    const members = Object.entries(block).map(([name, member]) => {
      const child = node.children.get(name);
      return [name, child ? asBlocks(member, child) : member];
    });
    return Object.fromEntries(members);
  });
}
