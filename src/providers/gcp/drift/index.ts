import type { DriftInput } from '../../../drift/drift-input.ts';
import type { TerraformAnalysis } from '../../../model/declared.ts';
import { createNotice, type Diagnostic } from '../../../model/diagnostic.ts';
import { memoize, sortUniqueStrings } from '../../../model/values.ts';
import { formatCount, formatTruncatedList } from '../../../text/format.ts';
import { createGcpNameResolver } from '../resources/naming.ts';
import { DEFINITIONS_BY_ASSET_TYPE, GCP_TERRAFORM_TYPES, IAM_TYPES } from '../resources/registry.ts';
import { toRelativeResourcePath } from '../resources/template.ts';
import {
  buildGcpExpectedResource,
  buildUnsupportedGcpResource,
  type GcpExpectedResource,
} from './expected-resources.ts';
import { buildIamDriftInput } from './iam/index.ts';
import type { GcpAsset, GcpLive } from './live/types.ts';
import { GCP_DRIFT_MESSAGES } from './messages.ts';
import { applyGcpPlatformRules } from './platform/index.ts';
import { hasResourceDefinition, indexGcpLiveResources } from './resources.ts';

export { buildGcpConfig } from './config.ts';
export { createGcpReferenceFinder } from './references.ts';

/** When this many resources are all absent from a project that was only assumed, it is more likely the wrong project. */
const MIN_REFUTING_RESOURCES = 3;
const UNCONFIRMED_PROJECT = {
  reason: 'unknown_scope',
  note: GCP_DRIFT_MESSAGES.unconfirmedProject(),
};

/** Converts Google Cloud's live resources and Terraform's declared ones to the drift engine's input. */
export function buildGcpDriftInput(live: GcpLive, terraform: TerraformAnalysis): DriftInput {
  const resources = indexGcpLiveResources(live.assets);
  const liveContext = { live, resources };
  const nameResolver = createGcpNameResolver(live, terraform);
  const declared = terraform.resources.filter(({ type }) => type.startsWith('google_'));

  const expectedResources = declared
    .filter(({ type }) => !IAM_TYPES.has(type))
    .map((resource): GcpExpectedResource => {
      const type = GCP_TERRAFORM_TYPES.get(resource.type);
      const parts = nameResolver.resolveResource(resource);
      return type && parts
        ? buildGcpExpectedResource(resource, type, parts, liveContext)
        : buildUnsupportedGcpResource(resource);
    });
  const expectedByKey = new Map<string, GcpExpectedResource>();
  for (const expectedResource of expectedResources)
    if (expectedResource.key !== null) expectedByKey.set(expectedResource.key, expectedResource);
  applyGcpPlatformRules(liveContext, expectedByKey);
  const assumedProjectResources = expectedResources.filter(({ declared }) =>
    nameResolver.inAssumedProject.has(declared),
  );
  if (
    assumedProjectResources.length >= MIN_REFUTING_RESOURCES &&
    !assumedProjectResources.some(({ key }) => resources.has(key ?? ''))
  ) {
    for (const expectedResource of assumedProjectResources) expectedResource.assumption = UNCONFIRMED_PROJECT;
  }
  const iam = buildIamDriftInput(declared, nameResolver, liveContext, expectedByKey);

  const [isResourceDeclared, isGrantDeclared] = [
    createDeclarationPredicate(expectedResources),
    createDeclarationPredicate(iam.expectedGrants),
  ];
  return {
    provider: 'gcp',
    captured: live.capture !== null,
    live: [...resources.values(), ...iam.grants],
    expectedResources: [...expectedResources, ...iam.expectedGrants],
    getCoverage: (expectedResource: GcpExpectedResource) => expectedResource.getCoverage(),
    gaps: live.listGaps((assetType, project, policy) =>
      (policy ? isGrantDeclared : isResourceDeclared)(assetType, project),
    ),
    diagnostics: [...live.diagnostics, ...reportUncomparedAssets(live.assets)],
  };
}

/** Names what a reader would take to be compared, because its type is compared in other locations. */
function reportUncomparedAssets(assets: GcpAsset[]): Diagnostic[] {
  const names = assets
    .filter((asset) => DEFINITIONS_BY_ASSET_TYPE.has(asset.assetType) && !hasResourceDefinition(asset))
    // A regional instance group exists only as a part of its manager.
    .filter(({ assetType }) => assetType !== 'compute.googleapis.com/InstanceGroup')
    .map(({ name }) => toRelativeResourcePath(name));
  if (names.length === 0) return [];
  const description = formatCount(names.length, 'live resource');
  return [
    createNotice(
      `No supported type covers ${description}, counted and not compared: ${formatTruncatedList(sortUniqueStrings(names))}.`,
    ),
  ];
}

/** Returns a predicate: whether any of `expectedResources` could be of an asset type in a project. */
function createDeclarationPredicate(
  expectedResources: GcpExpectedResource[],
): (assetType: string, project: string) => boolean {
  const byType = Map.groupBy(expectedResources, ({ assetType }) => assetType);
  const getProjectsByAssetType = memoize(
    (assetType: string) =>
      new Set(byType.get(assetType)?.map(({ scope }) => (typeof scope === 'string' ? scope : '*'))),
  );
  return (assetType, project) =>
    getProjectsByAssetType(assetType).has(project) || getProjectsByAssetType(assetType).has('*');
}
