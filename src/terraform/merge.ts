import { applyProjection } from '../allowlist/projection.ts';
import type { DeclaredResource } from '../model/declared.ts';
import type { SourceLocation } from '../model/diagnostic.ts';
import type { MessageText } from '../model/message.ts';
import { asPartialObject } from '../model/partial.ts';
import { memoize } from '../model/values.ts';
import { formatAddressSteps, stripInstanceKeys } from './address.ts';
import { getIgnoredChanges } from './config/lifecycle.ts';
import { findNestedBlock, isAttributeEnabled, isPossiblyUnparsed } from './config/module.ts';
import { parseAddressExpression } from './config/traversal.ts';
import { isModuleLoaded, type ModuleNode } from './config/tree.ts';
import type { RecordedState } from './evaluate.ts';
import { getHclLocation, type HclBlock } from './hcl/syntax.ts';
import { findTypeHints } from './hints.ts';
import type { RootEvaluation } from './instance/walk.ts';
import { TERRAFORM_MESSAGES } from './messages.ts';
import { applyPlannedValues } from './planned.ts';
import type { AnalysisContext, RootConfiguration } from './roots/root.ts';
import { retainAttributes } from './state/retention.ts';
import type { SecretIndex } from './state/secrets.ts';
import { formatInstanceAddress, type InstanceAddress, type RecordedInstance } from './state/snapshot.ts';

/** Why the source does not declare an instance that a state or a plan has. */
interface DeclarationStatus {
  /** `unavailable`: the part of the source that would declare it could not be read. */
  status: 'unavailable' | 'removed' | 'forgotten';
  declaredAt: SourceLocation | null;
  block?: HclBlock;
}

/** Pairs what a root's source declares with what its state and its plan record. */
export function mergeRoot(
  root: RootConfiguration,
  { records, formerAddresses, plan }: RecordedState,
  evaluation: RootEvaluation | null,
  secrets: SecretIndex,
  { allowlist, providers }: AnalysisContext,
): DeclaredResource[] {
  const stateFile = (root.state ?? root.plan)?.file ?? null;
  const getBlockIgnoredChanges = memoize(getIgnoredChanges);
  const resources: DeclaredResource[] = [];
  const declared = new Set<string>();

  function addResource(
    address: string,
    { type, label }: Pick<InstanceAddress, 'type' | 'label'>,
    record?: RecordedInstance,
    block?: HclBlock,
  ): DeclaredResource {
    const notes: MessageText[] = [];
    if (record?.tainted) notes.push(TERRAFORM_MESSAGES.instanceTainted());
    const formerAddress = record && formerAddresses.get(address);
    if (formerAddress) notes.push(TERRAFORM_MESSAGES.instanceMoved({ address: secrets.maskAddress(formerAddress) }));
    const resource: DeclaredResource = {
      address,
      root: root.name,
      type,
      label,
      declaredAt: block ? getHclLocation(block) : null,
      stateFile: record ? stateFile : null,
      code: null,
      state: record ? retainAttributes(record, allowlist.getProjection(type), secrets) : null,
      providerDefaults: {},
      instances: 'one',
      pending: record || !records.hasState ? null : 'not_applied',
      importId: null,
      ignoreChanges: block ? getBlockIgnoredChanges(block) : [],
      references: [],
      notes,
    };
    resources.push(resource);
    return resource;
  }

  function addPlan(resource: DeclaredResource): void {
    const planned = records.planned.get(resource.address);
    if (planned)
      resource.code = applyPlannedValues(resource.code, planned, allowlist.getProjection(resource.type), secrets);
    const target = resource.state ? null : (evaluation?.imports.get(resource.address) ?? planned?.importId ?? null);
    if (typeof target === 'string') resource.importId = secrets.hasMatch(target) ? null : target;
    else if (target)
      resource.importIdentity = asPartialObject(applyProjection(target, allowlist.getProjection(resource.type)));
    declared.add(resource.address);
  }

  for (const {
    address,
    block,
    code,
    attributes,
    references,
    lookups,
    providerDefaults,
    isPlaceholder,
  } of evaluation?.instances ?? []) {
    const names = { type: block.labels[0] ?? '', label: block.labels[1] ?? '' };
    const resource = addResource(address, names, records.current.get(address), block);
    resource.code = code;
    resource.attributes = attributes;
    resource.references = references;
    resource.providerDefaults = providerDefaults;
    if (lookups.length > 0) resource.lookups = lookups;
    if (isPlaceholder) resource.instances = 'unknown';
    addPlan(resource);
  }

  const getDeclarationStatus = createDeclarationLookup(root.nodes, evaluation);
  for (const [address, instance] of [...records.planned, ...records.current]) {
    if (
      instance.mode === 'data' ||
      !findTypeHints(providers, instance.type) ||
      (declared.size > 0 && declared.has(address))
    )
      continue;
    const { status, declaredAt, block } = getDeclarationStatus(address);
    const resource = addResource(address, instance, records.current.get(address), block);
    resource.declaredAt ??= declaredAt;
    if (status === 'unavailable' && !block && (root.nodes.length > 0 || root.terragrunt))
      resource.notes.push(TERRAFORM_MESSAGES.instanceSourceUnavailable());
    if (records.planned.has(address)) addPlan(resource);
    else if (status === 'forgotten' || plan?.forgotten.has(address))
      resource.notes.push(TERRAFORM_MESSAGES.instanceForgotten());
    else if (status === 'removed' || plan?.complete) resource.pending = 'removed';
  }

  for (const instance of records.deposed) {
    const address = formatInstanceAddress(instance);
    // When the replacement has the same id, only one live object exists.
    if (
      !findTypeHints(providers, instance.type) ||
      records.current.get(address)?.attributes.id === instance.attributes.id
    )
      continue;
    const resource = addResource(`${address} (deposed ${instance.deposed?.replace(/\W/g, '')})`, instance, instance);
    resource.declaredAt = getDeclarationStatus(address).declaredAt;
    resource.pending = 'removed';
    resource.notes.push(TERRAFORM_MESSAGES.instanceDeposed());
  }
  return resources;
}

function createDeclarationLookup(
  [tree, ...descendants]: ModuleNode[],
  evaluation: RootEvaluation | null,
): (address: string) => DeclarationStatus {
  const unavailable: DeclarationStatus = { status: 'unavailable', declaredAt: null };
  if (!tree) return () => unavailable;
  const forgotten = new Set([tree, ...descendants].flatMap(listForgottenAddresses));

  function findBlockStatus(blockAddress: string): DeclarationStatus {
    const names = blockAddress.split('.');
    const prefixes = names.map((_, index) => names.slice(0, index + 1).join('.'));
    if (prefixes.some((prefix) => forgotten.has(prefix))) return { status: 'forgotten', declaredAt: null };
    let node = tree as ModuleNode;
    for (let index = 1; index < names.length - 2; index += 2) {
      const name = names[index] ?? '';
      const [call, child] = [node.module.calls.get(name), node.children.get(name)];
      if (!call)
        return isPossiblyUnparsed(node.module, 'module', name) ? unavailable : { status: 'removed', declaredAt: null };
      if (!isModuleLoaded(child)) return { status: 'unavailable', declaredAt: getHclLocation(call) };
      node = child;
    }
    const labels = names.slice(-2);
    const block = node.module.resources.get(labels.join('.'));
    const isUnavailable =
      evaluation?.context.isOverLimit || (!block && isPossiblyUnparsed(node.module, 'resource', ...labels));
    return {
      status: isUnavailable ? 'unavailable' : 'removed',
      declaredAt: block ? getHclLocation(block) : null,
      block,
    };
  }

  const getBlockStatus = memoize(findBlockStatus);
  return (address) => getBlockStatus(stripInstanceKeys(address));
}

/**
 * The addresses that `removed` blocks drop from the state without destroying them. OpenTofu does so when `destroy` is
 * not set.
 */
function listForgottenAddresses({ module, address }: ModuleNode): string[] {
  return module.removals.flatMap((block) => {
    const from = parseAddressExpression(block.attributes.get('from')?.value);
    const destroy = findNestedBlock(block, 'lifecycle')?.attributes.get('destroy');
    return from && !isAttributeEnabled(destroy) ? [[address, formatAddressSteps(from)].filter(Boolean).join('.')] : [];
  });
}
