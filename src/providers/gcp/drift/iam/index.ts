import type { ListingStatus } from '../../../../drift/drift-input.ts';
import type { DeclaredResource } from '../../../../model/declared.ts';
import { UNKNOWN } from '../../../../model/partial.ts';
import type { GcpNameResolver } from '../../resources/naming.ts';
import { IAM_TYPES, type IamType } from '../../resources/registry.ts';
import { type GcpExpectedResource, type GcpLiveContext, UNKNOWN_SCOPE_COVERAGE } from '../expected-resources.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import type { GcpLiveResource } from '../resources.ts';
import { groupDatasetAccessResources } from './dataset-access.ts';
import { createIamReferenceResolver, parseIamStatement } from './declared.ts';
import { buildExpectedGrants, type DeclaredIamResource } from './expected-grants.ts';
import { describeGrantTarget, type IamGrant, indexLiveGrants } from './grants.ts';
import { applyGrantRules } from './rules.ts';

/** The live grants, and those that Terraform's IAM members, bindings and policies declare. */
export function buildIamDriftInput(
  declared: DeclaredResource[],
  nameResolver: GcpNameResolver,
  liveContext: GcpLiveContext,
  expectedByKey: Map<string, GcpExpectedResource>,
): { grants: IamGrant[]; expectedGrants: GcpExpectedResource[] } {
  const byParent = indexLiveGrants(liveContext);
  const byAlias = new Map<string, GcpLiveResource>();
  for (const resource of liveContext.resources.values())
    for (const alias of resource.aliases ?? []) byAlias.set(alias, resource);

  function describeIamResource(resource: DeclaredResource, type: IamType): DeclaredIamResource {
    const parts = nameResolver.resolveTarget(resource, type.kind, type.naming);
    const declaredParentKey = type.kind.getKey(parts);
    const parent =
      declaredParentKey === null
        ? undefined
        : (liveContext.resources.get(declaredParentKey) ?? byAlias.get(declaredParentKey));
    const parentKey = parent?.key ?? declaredParentKey;
    const grants = byParent.get(parentKey ?? '') ?? new Map<string, IamGrant>();
    const [firstGrant] = grants.values();
    // A bucket's name does not say which project it is in.
    const scope =
      parent?.scope ?? firstGrant?.scope ?? expectedByKey.get(parentKey ?? '')?.scope ?? parts.project ?? UNKNOWN;
    const targetNote = typeof parts.name === 'string' ? describeGrantTarget(type.kind, parts.name) : null;
    const resolveUnknown = createIamReferenceResolver(resource, nameResolver);
    const getCoverage = (): ListingStatus => {
      if (typeof scope !== 'string') return UNKNOWN_SCOPE_COVERAGE;
      if ([...grants.values()].some(({ role }) => role.includes('_withcond_'))) return UNCAPTURED_CONDITIONS_COVERAGE;
      return liveContext.live.getPolicyCoverage(type.kind.assetType, scope);
    };
    return {
      declared: targetNote === null ? resource : { ...resource, notes: [targetNote, ...resource.notes] },
      type,
      code: resource.code && parseIamStatement(resource.code, type, resolveUnknown),
      state: resource.state && parseIamStatement(resource.state, type, resolveUnknown),
      parentKey,
      scope,
      location: parent?.location ?? null,
      grants,
      getCoverage,
    };
  }

  const iamResources = declared.flatMap((resource) => {
    const type = IAM_TYPES.get(resource.type);
    return type ? [describeIamResource(resource, type)] : [];
  });
  const entries = groupDatasetAccessResources(declared, nameResolver);
  const projectNumbers = new Map(liveContext.live.projects.map(({ id, number }) => [id, number]));

  for (const [key, grants] of byParent) {
    applyGrantRules([...grants.values()], {
      projectNumbers,
      expectedParent: expectedByKey.get(key),
      accessEntries: entries.get(key) ?? [],
    });
  }

  // An expected resource with an unknown name makes every undeclared resource of its kind unverified. So each parent
  // gets its own kind, unless the parent of some IAM resource is unknown.
  const unknownParentKindIds = new Set(
    iamResources.flatMap(({ parentKey, type }) => (parentKey === null ? [type.kind.id] : [])),
  );
  const grants = [...byParent.values()].flatMap((each) => [...each.values()]);
  for (const grant of grants) if (!unknownParentKindIds.has(grant.parentKind.id)) grant.kind = `iam ${grant.parentKey}`;
  const expectedGrants = iamResources.flatMap((iamResource) => {
    const resourceGrants = buildExpectedGrants(iamResource);
    if (!unknownParentKindIds.has(iamResource.type.kind.id))
      for (const grant of resourceGrants) grant.kind = `iam ${iamResource.parentKey}`;
    return resourceGrants;
  });
  return { grants, expectedGrants };
}

const UNCAPTURED_CONDITIONS_COVERAGE: ListingStatus = {
  status: 'gap',
  reason: 'conditions_not_captured',
  note: GCP_DRIFT_MESSAGES.policyConditionsNotCaptured(),
};
