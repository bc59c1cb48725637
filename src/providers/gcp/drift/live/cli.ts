import type { Allowlist } from '../../../../allowlist/calls.ts';
import { applyProjection, compileFields, type Projection } from '../../../../allowlist/projection.ts';
import { createWarning, type Diagnostic } from '../../../../model/diagnostic.ts';
import type { JsonObject } from '../../../../model/json.ts';
import { readMessage } from '../../../../model/message.ts';
import { asObject, asText } from '../../../../model/values.ts';
import { createKeyNormalizer } from '../../allowlist/key-normalizer.ts';
import { getInventoryAssetTypes, getServiceLists, type ServiceList } from '../../allowlist/lists.ts';
import {
  FIRST_GENERATION_FUNCTION,
  FUNCTION,
  GLOBAL,
  isKubernetesType,
  listAssetTypeVariants,
  PROJECT,
  parseProjectFromName,
} from '../../allowlist/names.ts';
import { isProjectNumber } from '../../allowlist/projects.ts';
import { GCP_DRIFT_MESSAGES } from '../messages.ts';
import { listCliCoverageGaps } from './cli-coverage-gaps.ts';
import { type GcloudOutput, readGcloudOutputs } from './cli-files.ts';
import { isAssetTypeSearched, isFieldInFormat } from './cli-flags.ts';
import { applyCliOmissions } from './cli-omissions.ts';
import {
  countUnmappedAsset,
  createCapturedPathPredicate,
  createInventoryObservation,
  createServiceObservation,
} from './observations.ts';
import type { AssetObservation, ListingCoverage, ParsedGcpSource, PolicyObservation } from './parsed-source.ts';

const MANIFEST_PATH = 'live-capture/manifest.json';

/** `--format` may have left out any field, so none that is absent can be taken as unset. */
const isNeverCaptured = (): boolean => false;

/** Reads a capture made with gcloud. Null when the manifest is another vendor's. */
export function readGcloudCapture(
  runDirectory: string,
  manifest: JsonObject,
  allowlist: Allowlist,
  diagnostics: Diagnostic[],
): ParsedGcpSource | null {
  const project = asText(manifest.project);
  if (project === null) {
    if ('gcloud_version' in manifest)
      diagnostics.push(createWarning('names no project, so it is not used.', { file: MANIFEST_PATH }));
    return null;
  }
  const outputs = readGcloudOutputs(runDirectory, manifest, diagnostics);
  const lists = new Map(getServiceLists(allowlist).map((list) => [list.call.id, list]));
  const searchableTypes = new Set(getInventoryAssetTypes(allowlist));
  const projectFields = createFieldProjector(allowlist);
  const observations: AssetObservation[] = [];
  const policies: PolicyObservation[] = [];
  const listings: { file: string; listingCoverage: ListingCoverage }[] = [];
  const unmapped = new Map<string, number>();
  const projectNumbers = new Set<string>();

  function recordProjectNumber(name: string | null): void {
    if (name !== null && isProjectNumber(name)) projectNumbers.add(name);
  }

  /** Each returns whether it could tell what the item is. */
  function addSearchItem({ item, evidence }: GcloudOutput['items'][number], project: string): boolean {
    const result = projectFields(item, 'asset.search', null);
    const assetType = asText(result.assetType);
    if (assetType === null || !asText(result.name)?.startsWith('//')) return false;
    recordProjectNumber(parseProjectFromName(result.project));
    if (searchableTypes.has(assetType)) {
      const isPathCaptured = createCapturedPathPredicate(allowlist.shapes[assetType] ?? []);
      observations.push(createInventoryObservation(result, { route: 'search', project, evidence, isPathCaptured }));
    } else if (!isKubernetesType(assetType) && !Object.hasOwn(allowlist.shapes, assetType)) {
      countUnmappedAsset(unmapped, assetType);
    }
    return true;
  }

  function addListItem(
    list: ServiceList,
    { region, command }: GcloudOutput,
    { item, evidence }: GcloudOutput['items'][number],
    project: string,
  ): boolean {
    const origin = { route: 'service', project, evidence, isPathCaptured: isNeverCaptured } as const;
    if (list.policy_of) {
      const policy = projectFields(item, list.call.id, 'iam_policy');
      policies.push({ ...origin, assetType: PROJECT, name: getProjectResourceName(project), policy });
      return true;
    }
    const isFirstGeneration = list.assetType === FUNCTION && hasFirstGenerationShape(item, command);
    const assetType = isFirstGeneration ? FIRST_GENERATION_FUNCTION : list.assetType;
    const data = addFullName(list, projectFields(item, list.call.id, assetType), project, region);
    const observation = createServiceObservation({ ...list, assetType, summary: undefined }, { project }, data, origin);
    recordProjectNumber(parseProjectFromName(data.name));
    if (observation) observations.push(observation);
    return observation !== null;
  }

  for (const output of outputs) {
    const { call, region, isSingleResource, items, evidence } = output;
    const list = lists.get(call);
    if (call === 'project.get') {
      for (const each of items) {
        const data = projectFields(each.item, call, PROJECT);
        recordProjectNumber(asText(data.projectNumber));
        const projectIdentity = { assetType: PROJECT, name: getProjectResourceName(project), project, location: null };
        observations.push({
          ...projectIdentity,
          data,
          isPathCaptured: isNeverCaptured,
          evidence: each.evidence,
          route: 'service',
        });
      }
      continue;
    }
    const identifiedFlags = items.map((each) =>
      list ? addListItem(list, output, each, project) : addSearchItem(each, project),
    );
    if (!identifiedFlags.every(Boolean))
      output.failure ??= { reason: 'malformed', note: GCP_DRIFT_MESSAGES.cliUnidentifiedItem() };
    if (isSingleResource && !list?.policy_of) continue;
    const location = list?.global_only ? GLOBAL : region;
    const listingCoverage: ListingCoverage = {
      route: list ? 'service' : 'search',
      kinds: new Set(
        list?.kinds ??
          [...searchableTypes]
            .filter((type) => isAssetTypeSearched(output.command, type))
            .flatMap(listAssetTypeVariants),
      ),
      ...(location && { locations: [location] }),
      coverageGaps: listCliCoverageGaps(output, project, list?.assetType ?? null),
      evidence,
    };
    listings.push({ file: output.name, listingCoverage });
  }
  const search = {
    project,
    isComplete: listings.some(
      ({ listingCoverage }) => listingCoverage.route === 'search' && listingCoverage.coverageGaps.length === 0,
    ),
  };
  const conflictingObservations = new Set(
    listings.flatMap(({ file, listingCoverage }) => applyCliOmissions(file, listingCoverage, observations, search)),
  );

  const [number = null] = projectNumbers.size === 1 ? projectNumbers : [];
  return {
    capturedAt: asText(manifest.captured_at) ?? '',
    method: manifest.method === 'asset_search' ? 'asset_search' : 'per_service',
    enableOffered: manifest.cai_enable_offered === true,
    enableAccepted: manifest.cai_enable_accepted === true,
    projects: [{ id: project, number, state: null, within: [] }],
    observations: observations.filter((each) => !conflictingObservations.has(each)),
    policies,
    listCoverages: () => listings.map(({ listingCoverage }) => listingCoverage),
    containerGaps: [],
    absentProjectGaps: [],
    warnings: outputs.flatMap((output) =>
      listCliCoverageGaps(output, project, null).map(({ gap }) => readMessage(gap, 'detail')),
    ),
    unmapped,
  };
}

/** gcloud lists the first generation of functions from the older API, which has no `environment`. */
function hasFirstGenerationShape(
  { buildConfig, environment, runtime, entryPoint }: JsonObject,
  command: string,
): boolean {
  if (buildConfig) return false;
  return Boolean(runtime ?? entryPoint) || (!environment && isFieldInFormat(command, 'environment'));
}

function getProjectResourceName(project: string): string {
  return `//cloudresourcemanager.googleapis.com/projects/${project}`;
}

/** Returns the function that projects an item to the fields that a call and a shape retain. */
function createFieldProjector({
  calls,
  shapes,
}: Allowlist): (item: JsonObject, call: string, shape: string | null) => JsonObject {
  const projections = new Map<string, Projection>();
  const normalizeKeys = createKeyNormalizer(false);
  return (item, call, shape) => {
    const projection = projections.getOrInsertComputed(`${call} ${shape}`, () => {
      const callFields = (calls.get(call)?.items?.fields ?? []).filter(
        (field) => !field.startsWith('versionedResources'),
      );
      return compileFields([...callFields, ...(shapes[shape ?? ''] ?? [])]);
    });
    return asObject(applyProjection(normalizeKeys(item, projection), projection));
  };
}

/** A format may have cut a name down to its last part. The list's own path then gives the rest. */
function addFullName(
  { call, name }: ServiceList,
  data: JsonObject,
  project: string,
  region: string | null,
): JsonObject {
  const unqualifiedName = asText(data.name);
  const hasCustomNameFormat = call.host.startsWith('compute.') || /\{project\}|^\/\/storage\./.test(name ?? '');
  if (unqualifiedName === null || unqualifiedName.includes('/') || hasCustomNameFormat) return data;
  const collection = call.path
    .slice(call.path.indexOf('projects/'))
    .replace('{project}', () => project)
    .replace(/(?<=\/locations\/)[^/]+/, () => region ?? '-');
  return collection.includes('/-/') ? data : { ...data, name: `${collection}/${unqualifiedName}` };
}
