import type { LiveResource } from '../../../../drift/drift-input.ts';
import { readFieldValue } from '../../../../drift/field.ts';
import { COMMON_MESSAGES } from '../../../../text/message-templates.ts';
import { flattenStrings } from '../../resources/fields.ts';
import { GCP_TERRAFORM_TYPES } from '../../resources/registry.ts';
import type { GcpExpectedResource, GcpLiveContext } from '../expected-resources.ts';
import { createGcpResourceResolver, type GcpResourceResolver } from '../references.ts';
import { type GcpLiveResource, getParentResourceKey } from '../resources.ts';
import { CHILD_RULES } from './children.ts';
import { GKE_RULES } from './gke.ts';
import { NETWORK_RULES } from './network.ts';
import { type GcpPlatformRule, type GcpRuleContext, type PlatformClassification, toComputeTypes } from './rule.ts';
import { SERVICE_RULES } from './services.ts';

/** The first rule that returns a classification decides. */
export const GCP_PLATFORM_RULES: readonly GcpPlatformRule[] = [
  ...NETWORK_RULES,
  ...GKE_RULES,
  ...CHILD_RULES,
  ...SERVICE_RULES,
];

/** Relabels the undeclared resources that Google or a parent resource made. Nothing is dropped. */
export function applyGcpPlatformRules(
  liveContext: GcpLiveContext,
  expectedByKey: Map<string, GcpExpectedResource>,
): void {
  const byType = Map.groupBy(liveContext.resources.values(), ({ definition }) => definition.type);
  const context = createRuleContext(liveContext, expectedByKey, byType);
  for (const [type, resources] of byType) {
    const rules = GCP_PLATFORM_RULES.filter(({ types }) => types?.includes(type) ?? true);
    for (const resource of resources) {
      if (expectedByKey.has(resource.key)) continue;
      for (const { reason, classify } of rules) {
        const classification = classify(resource, context);
        if (!classification) continue;
        resource.defaultVerdict = applyClassification(resource.defaultVerdict, reason, classification);
        break;
      }
    }
  }
}

function applyClassification(
  previous: LiveResource['defaultVerdict'],
  reason: string,
  { status, note, severity }: PlatformClassification,
): LiveResource['defaultVerdict'] {
  if (status === 'owned') return { verdict: 'platform_owned', reason, severity: severity ?? 'none', note };
  if (status === 'unverified') return { verdict: 'unverified', reason: 'owner_not_captured', severity: 'none', note };
  return {
    ...previous,
    reason: 'edited_default',
    note: previous.note ? COMMON_MESSAGES.sentences({ sentences: [note, previous.note] }) : note,
  };
}

/** For each resource that another names as its own, that other. */
function indexOwners(
  resources: GcpLiveResource[],
  findResource: GcpResourceResolver,
): Map<GcpLiveResource, GcpLiveResource> {
  const owners = new Map<GcpLiveResource, GcpLiveResource>();
  for (const owner of resources) {
    const { owns } = owner.definition;
    for (const link of owns ? flattenStrings(readFieldValue(owner.data, owns)) : []) {
      const child = findResource(link, owner);
      if (child) owners.set(child, owner);
    }
  }
  return owners;
}

function createRuleContext(
  { live, resources }: GcpLiveContext,
  expectedByKey: Map<string, GcpExpectedResource>,
  byType: Map<string, GcpLiveResource[]>,
): GcpRuleContext {
  const allResources = [...resources.values()];
  const findResource = createGcpResourceResolver(allResources);
  let owners: Map<GcpLiveResource, GcpLiveResource> | undefined;
  const projectNumbers = new Map(live.projects.map(({ id, number }) => [id, number]));
  const managers = Map.groupBy(
    toComputeTypes('instance_group_manager', 'region_instance_group_manager').flatMap((type) => byType.get(type) ?? []),
    ({ scope, data }) => `${scope} ${data.baseInstanceName}`,
  );
  const byProject = new Map<string, Map<string, GcpLiveResource[]>>();

  return {
    findResource,
    getOwner(resource) {
      owners ??= indexOwners(allResources, findResource);
      return owners.get(resource);
    },
    getParent: ({ key }) => resources.get(getParentResourceKey(key)),
    getExpectedResource: ({ key }) => expectedByKey.get(key),
    listGroupManagers: (baseName, project) => managers.get(`${project} ${baseName}`) ?? [],
    getProjectNumber: (project) => projectNumbers.get(project) ?? null,
    listByType(type, project) {
      if (project === null) return byType.get(type) ?? [];
      const resourcesByProject = byProject.getOrInsertComputed(type, () =>
        Map.groupBy(byType.get(type) ?? [], ({ scope }) => scope),
      );
      return resourcesByProject.get(project) ?? [];
    },
    isListed: (type, project) =>
      live.getCoverage(GCP_TERRAFORM_TYPES.get(type)?.kind.assetType ?? '', project, null).status === 'complete',
  };
}
