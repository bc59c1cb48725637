import { isPathRetained } from '../../../../allowlist/field-path.ts';
import { readFieldValue } from '../../../../drift/field.ts';
import type { Evidence } from '../../../../model/drift-report.ts';
import type { JsonObject } from '../../../../model/json.ts';
import { asArray, asObject, asText, isEmpty, isObject, memoize } from '../../../../model/values.ts';
import { getListItemName, type ServiceList } from '../../allowlist/lists.ts';
import {
  extractAssetData,
  getAssetLocation,
  getCanonicalAssetName,
  getCanonicalName,
  getCompleteAssetData,
  getLastSegment,
  removeChannelSettings,
  resolveAssetTypeVariant,
} from '../../allowlist/names.ts';
import type { AssetObservation, GcpCaptureRoute } from './parsed-source.ts';

export type CapturedPathPredicate = (path: string) => boolean;

/** Where an item was read, and which of its absent fields can be taken as unset. */
export interface ObservationOrigin {
  route: GcpCaptureRoute;
  project: string;
  evidence: Evidence;
  isPathCaptured: CapturedPathPredicate;
}

/** Types that others carry in their own data, or repeat. They are no sign of anything unmapped. */
const INDIRECTLY_MAPPED_TYPES = ['container.googleapis.com/NodePool', 'cloudfunctions.googleapis.com/CloudFunction'];

export function countUnmappedAsset(counts: Map<string, number>, assetType: string): void {
  if (!INDIRECTLY_MAPPED_TYPES.includes(assetType)) counts.set(assetType, (counts.get(assetType) ?? 0) + 1);
}

/** The same few paths are asked of every resource. */
export function createCapturedPathPredicate(
  fields: readonly string[],
  isExcluded: CapturedPathPredicate = () => false,
): CapturedPathPredicate {
  return memoize((path) => isPathRetained(fields, path) && !isExcluded(path));
}

const INSTANCE_ASSET_TYPE = 'compute.googleapis.com/Instance';

/** The asset inventory promises only these of a machine's metadata keys, and may leave out the rest. */
const GUARANTEED_METADATA_KEYS = ['block-project-ssh-keys', 'enable-osconfig', 'enable-oslogin', 'serial-port-enable'];

/** A list of keys is known to be complete only if it has one that a filter would have dropped. */
function removeFilteredMetadata(instance: JsonObject): JsonObject {
  const keys = asArray(asObject(instance.metadata).items).map((item) => String(asObject(item).key));
  if (keys.length === 0 || keys.some((key) => !GUARANTEED_METADATA_KEYS.includes(key))) return instance;
  const { metadata: _, ...rest } = instance;
  return rest;
}

const ENVIRONMENT_VARIABLE_PATH = /(?:\.env\.name|[eE]nvironmentVariables|userEnvVars)(?:\|keys)?$/;

/** The asset inventory withholds some sensitive fields without saying which, so their absence shows nothing. */
export function createOmittedPathPredicate(assetType: string): CapturedPathPredicate {
  return (path) =>
    ENVIRONMENT_VARIABLE_PATH.test(path) || (assetType === INSTANCE_ASSET_TYPE && /^metadata\b/.test(path));
}

/**
 * The retained fields that the asset list may give under an older name, which is not retained:
 * https://docs.cloud.google.com/asset-inventory/docs/legacy-fields
 */
const RENAMED_FIELDS = new Map([
  ['compute.googleapis.com/ExternalVpnGateway', 'interfaces'],
  ['compute.googleapis.com/GlobalAddress', 'users'],
  ['compute.googleapis.com/InstanceTemplate', 'properties.networkInterfaces'],
  ['compute.googleapis.com/SecurityPolicy', 'rules'],
  ['compute.googleapis.com/SslPolicy', 'customFeatures'],
]);

/** An export was brought to today's names as it was read, and the search has no others. */
function excludeRenamedPaths(
  assetType: string,
  data: JsonObject,
  { route, isPathCaptured }: ObservationOrigin,
): CapturedPathPredicate {
  const field = route === 'inventory' ? RENAMED_FIELDS.get(assetType) : undefined;
  if (field === undefined || readFieldValue(data, field) !== undefined) return isPathCaptured;
  return (path) => !path.startsWith(field) && isPathCaptured(path);
}

/** An item of the asset list, of an export or of a search. */
export function createInventoryObservation(item: JsonObject, origin: ObservationOrigin): AssetObservation {
  const rawName = asText(item.name) ?? '';
  const assetType = resolveAssetTypeVariant(String(item.assetType), rawName);
  const settings =
    assetType === INSTANCE_ASSET_TYPE ? removeFilteredMetadata(getCompleteAssetData(item)) : getCompleteAssetData(item);
  const isComplete = !isEmpty(settings);
  const { data, isPathCaptured } = isComplete
    ? { data: settings, isPathCaptured: excludeRenamedPaths(assetType, settings, origin) }
    : extractLabelsOnly(item, origin.isPathCaptured);
  const name = getCanonicalAssetName(item, origin.project, settings);
  const location = getAssetLocation(assetType, name, data, asObject(item.resource).location ?? item.location);
  const { route, project, evidence } = origin;
  const observation: AssetObservation = {
    assetType,
    name,
    project,
    location,
    data,
    isPathCaptured,
    evidence,
    route,
  };
  if (!isComplete) observation.summary = true;
  if (!isComplete && asText(item.displayName)) observation.displayName = String(item.displayName);
  const alias =
    getLastSegment(name) === getLastSegment(rawName) ? name : getCanonicalName(assetType, rawName, project, {});
  return addAlias(observation, alias);
}

const LABEL_PATHS = ['labels', 'metadata.labels', 'settings.userLabels', 'resourceLabels', 'userLabels'];

/** A search result without resource data and a truncated asset still have their labels, which go where the type's own shape has them. */
function extractLabelsOnly(
  item: JsonObject,
  isRetained: CapturedPathPredicate,
): Pick<AssetObservation, 'data' | 'isPathCaptured'> {
  const path = LABEL_PATHS.find((each) => isRetained(`${each}.*`));
  const labels = removeChannelSettings(item).labels ?? (path && readFieldValue(extractAssetData(item).data, path));
  if (path === undefined || !isObject(labels)) return { data: {}, isPathCaptured: () => false };
  const data = path.split('.').reduceRight((inner, segment): JsonObject => ({ [segment]: inner }), labels);
  return {
    data,
    isPathCaptured: (requestedPath) =>
      requestedPath === path || requestedPath.startsWith(`${path}.`) || requestedPath.startsWith(`${path}[`),
  };
}

/** An item of a service's own list, or null when it lacks a part of its name. */
export function createServiceObservation(
  list: ServiceList,
  params: Record<string, string>,
  data: JsonObject,
  { route, project, evidence, isPathCaptured }: ObservationOrigin,
): AssetObservation | null {
  const rawName = getListItemName(list, params, data);
  // Redis lists a resource named `-` in place of a region that did not answer.
  if (rawName === null || rawName.endsWith('/-')) return null;
  const assetType = resolveAssetTypeVariant(list.assetType, rawName);
  const name = getCanonicalName(assetType, rawName, project, data);
  const location = getAssetLocation(assetType, name, data);
  const observation: AssetObservation = {
    assetType,
    name,
    project,
    location,
    data,
    isPathCaptured,
    evidence,
    route,
  };
  if (list.summary) observation.summary = true;
  return addAlias(observation, name);
}

/** An account's keys and policy may go by its numeric id, whichever name the account itself was listed under. */
function addAlias(observation: AssetObservation, listedAlias: string): AssetObservation {
  const { name, data } = observation;
  const alias = asText(data.uniqueId) ? name.slice(0, name.lastIndexOf('/') + 1) + data.uniqueId : listedAlias;
  if (alias !== name) observation.alias = alias;
  return observation;
}
