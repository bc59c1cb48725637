import type { Json, JsonObject } from '../../../model/json.ts';
import { asArray, asObject, asText } from '../../../model/values.ts';

export const PROJECT = 'cloudresourcemanager.googleapis.com/Project';
export const FUNCTION = 'cloudfunctions.googleapis.com/Function';
export const FIRST_GENERATION_FUNCTION = 'cloudfunctions.googleapis.com/CloudFunction';
const SERVICE_ACCOUNT = 'iam.googleapis.com/ServiceAccount';
const DNS_NUMERIC_ID_TYPES = ['dns.googleapis.com/ManagedZone', 'dns.googleapis.com/Policy'];
const ALERT_POLICY = 'monitoring.googleapis.com/AlertPolicy';
const WORKBENCH = 'notebooks.googleapis.com/Instance';
const GKE_CLUSTER = 'container.googleapis.com/Cluster';

/** The location of what has none, in a capture's `covers`. */
export const GLOBAL = 'global';

/**
 * Searches and Compute Engine's aggregated lists return each `variantType` as the type that it is listed under here.
 */
const TYPE_VARIANTS: Record<string, { variantType: string; namePattern: RegExp }> = {
  'compute.googleapis.com/Address': { variantType: 'compute.googleapis.com/GlobalAddress', namePattern: /\/global\// },
  'compute.googleapis.com/ForwardingRule': {
    variantType: 'compute.googleapis.com/GlobalForwardingRule',
    namePattern: /\/global\//,
  },
  'compute.googleapis.com/Disk': { variantType: 'compute.googleapis.com/RegionDisk', namePattern: /\/regions\// },
  'compute.googleapis.com/BackendService': {
    variantType: 'compute.googleapis.com/RegionBackendService',
    namePattern: /\/regions\//,
  },
};

export function isAssetType(text: string): boolean {
  return /^[a-z0-9]+\.googleapis\.com\/\w+$/.test(text);
}

export function isKubernetesType(assetType: string): boolean {
  return /(?:^|\.)k8s\.io\//.test(assetType);
}

export function isVariantAssetType(assetType: string): boolean {
  return Object.values(TYPE_VARIANTS).some(({ variantType }) => variantType === assetType);
}

/** The types that a search or a service's list for this type returns. */
export function listAssetTypeVariants(assetType: string): string[] {
  const variant = Object.hasOwn(TYPE_VARIANTS, assetType) ? TYPE_VARIANTS[assetType] : undefined;
  return variant ? [assetType, variant.variantType] : [assetType];
}

export function resolveAssetTypeVariant(assetType: string, name: string): string {
  const variant = Object.hasOwn(TYPE_VARIANTS, assetType) ? TYPE_VARIANTS[assetType] : undefined;
  return variant?.namePattern.test(name.slice(0, name.lastIndexOf('/'))) ? variant.variantType : assetType;
}

/** What a capture's `covers.kinds` calls the IAM policies of a type. */
export function getPolicyKind(assetType: string): string {
  return `${assetType}#iam`;
}

/** The segment that follows `collection` in a resource name. */
export function getSegmentAfter(name: string, collection: string): string | null {
  const start = name.indexOf(`/${collection}/`);
  if (start < 0) return null;
  const segmentStart = start + collection.length + 2;
  const end = name.indexOf('/', segmentStart);
  return asText(end < 0 ? name.slice(segmentStart) : name.slice(segmentStart, end));
}

export function getLastSegment(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1);
}

/** A zone's region. Any other location is returned as it is. */
export function getZoneRegion(location: string): string {
  return location.replace(/(?<=\d)-\w+$/, '');
}

/** The id or number of the project in `projects/x` or in a longer name. */
export function parseProjectFromName(name: Json | undefined): string | null {
  return typeof name === 'string' ? (/(?:^|\/)projects\/([^/]+)/.exec(name)?.[1] ?? null) : null;
}

/** The project of an item of the asset inventory or its search, as the ids and numbers that the item gives. */
export function getAssetProjects({ name, ancestors, project, resource }: JsonObject): string[] {
  const names = [name, Array.isArray(ancestors) ? ancestors[0] : project, asObject(resource).parent];
  return names.map(parseProjectFromName).filter((entry) => entry !== null);
}

/**
 * The canonical form of a full resource name. The asset inventory, its search and the services differ on project
 * numbers,
 * on `zones` for `locations`, and on whether an account, a DNS zone or a DNS policy goes by its name or by a numeric
 * id.
 */
export function getCanonicalName(assetType: string, name: string, project: string, data: JsonObject): string {
  const match = /^(\/\/[^/]+\/projects\/)([^/]+)/.exec(name);
  const nameWithProjectId = match && match[2] !== project ? match[1] + project + name.slice(match[0].length) : name;
  const replaceLastSegment = (shortName: Json | undefined): string =>
    typeof shortName === 'string' && shortName !== ''
      ? nameWithProjectId.slice(0, nameWithProjectId.lastIndexOf('/') + 1) + shortName
      : nameWithProjectId;
  if (assetType === SERVICE_ACCOUNT) return replaceLastSegment(data.email);
  if (DNS_NUMERIC_ID_TYPES.includes(assetType)) return replaceLastSegment(data.name);
  // Older tables of asset names have the shorter word.
  if (assetType === ALERT_POLICY) return nameWithProjectId.replace(/\/policies(?=\/[^/]+$)/, '/alertPolicies');
  return assetType === GKE_CLUSTER ? nameWithProjectId.replace('/zones/', '/locations/') : nameWithProjectId;
}

/** The canonical name of an item of the asset inventory or of its search, whose settings are `data`. */
export function getCanonicalAssetName(item: JsonObject, project: string, data: JsonObject): string {
  // A search result has these beside the settings, and may come without the settings.
  const identityFields = {
    email: data.email ?? asObject(item.additionalAttributes).email ?? null,
    name: data.name ?? item.displayName ?? null,
  };
  return getCanonicalName(String(item.assetType), String(item.name), project, identityFields);
}

/** Whether a resource is known by its numeric id alone, so that Terraform's name for it would not match. */
export function isUnidentified(assetType: string, name: string): boolean {
  return (assetType === SERVICE_ACCOUNT || DNS_NUMERIC_ID_TYPES.includes(assetType)) && /\/\d+$/.test(name);
}

/** The types that have a location and do not give it in their names, with the field that does. */
const LOCATION_FIELDS = new Map([
  ['sqladmin.googleapis.com/Instance', 'region'],
  ['storage.googleapis.com/Bucket', 'location'],
  ['bigquery.googleapis.com/Dataset', 'location'],
  ['firestore.googleapis.com/Database', 'locationId'],
]);

/** Lower case, and null for a global resource. `reportedLocation` is what the asset inventory says beside the data. */
export function getAssetLocation(
  assetType: string,
  name: string,
  data: JsonObject,
  reportedLocation?: Json,
): string | null {
  const field = LOCATION_FIELDS.get(assetType);
  const location = field
    ? (asText(data[field]) ?? asText(reportedLocation))
    : /^\/\/[^/]+\/projects\/[^/]+\/(?:locations|regions|zones)\/([^/]+)/.exec(name)?.[1];
  return !location || location === GLOBAL ? null : location.toLowerCase();
}

/** Whether the asset inventory says that it truncated the content of an asset, or of one version of it. */
export function isTruncated({ assetExceptions }: JsonObject): boolean {
  return asArray(assetExceptions).some((entry) => asObject(entry).exceptionType === 'TRUNCATION');
}

/** The settings in an item of the asset inventory or of its search, and whether they are only a part. */
export function extractAssetData(item: JsonObject): { data: JsonObject; isPartial: boolean } {
  const { assetType, resource, versionedResources } = item;
  if (!Array.isArray(versionedResources))
    return { data: asObject(asObject(resource).data), isPartial: isTruncated(item) };
  const versions = versionedResources.map(asObject);
  const preferredVersion = assetType === FUNCTION || assetType === WORKBENCH ? 'v2' : 'v1';
  const preferred = versions.find(({ version }) => version === preferredVersion) ?? versions[0] ?? {};
  return { data: asObject(preferred.resource), isPartial: isTruncated(preferred) };
}

/** Empty when the item has no settings, or only a part. */
export function getCompleteAssetData(item: JsonObject): JsonObject {
  const { data, isPartial } = extractAssetData(item);
  return isPartial ? {} : data;
}

/** A notification channel's own `labels` are its tokens and webhook URLs, and a search result's may be those. */
export function removeChannelSettings(item: JsonObject): JsonObject {
  if (item.assetType !== 'monitoring.googleapis.com/NotificationChannel') return item;
  const { labels: _, ...rest } = item;
  return rest;
}
