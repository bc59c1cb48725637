import { deriveNumericId, type MockAsset, type MockProject, type MockResources } from './gcp-resources.ts';
import { buildGoogleError, buildListResponse, buildPolicyResponse, paginateItems } from './gcp-responses.ts';
import type { MockRequest, MockResponse } from './server.ts';

const READ_TIME = '2026-03-10T09:29:00Z';
const NOT_IN_INVENTORY = /^(?:cloudscheduler\.|sqladmin\.googleapis\.com\/(?:Database|User)$)/;
const NAMED_BY_NUMBER =
  /^(?:cloudresourcemanager|secretmanager|firestore|aiplatform|logging|serviceusage|cloudtasks|dns)\./;

const SEARCH_TYPE_ALIASES = {
  GlobalAddress: 'Address',
  GlobalForwardingRule: 'ForwardingRule',
  RegionDisk: 'Disk',
  RegionBackendService: 'BackendService',
};

function toSearchAssetType(assetType: string): string {
  return assetType.replace(/(?<=^compute\.googleapis\.com\/).*/, (kind) => SEARCH_TYPE_ALIASES[kind] ?? kind);
}

/** The project's resources, with the project itself. */
export function listInventoryAssets(project: MockProject): MockAsset[] {
  const [collection, id] = project.ancestors?.[0]?.split('/') ?? [];
  const data = {
    projectNumber: project.number,
    projectId: project.id,
    lifecycleState: project.state ?? 'ACTIVE',
    name: project.displayName ?? project.id,
    labels: project.labels,
    parent: id && { type: collection.slice(0, -1), id },
  };
  const name = `//cloudresourcemanager.googleapis.com/projects/${project.id}`;
  const projectAsset = { assetType: 'cloudresourcemanager.googleapis.com/Project', name, data, policy: project.policy };
  const assets = project.assets ?? [];
  return [...(assets.some((each) => each.name === name) ? [] : [projectAsset]), ...assets].filter(
    ({ assetType, onlyIn }) => onlyIn !== 'service' && !NOT_IN_INVENTORY.test(assetType),
  );
}

/** The inventory names some types by project number or by a numeric id, and a zonal cluster under `zones`. */
function getInventoryName({ assetType, name, data }: MockAsset, project: MockProject): string {
  const nameWithNumber = NAMED_BY_NUMBER.test(assetType)
    ? name.replace(`/projects/${project.id}`, `/projects/${project.number}`)
    : name;
  if (assetType.endsWith('/ManagedZone')) return nameWithNumber.replace(/[^/]+$/, deriveNumericId);
  if (assetType.endsWith('/ServiceAccount') && data.uniqueId) return name.replace(/[^/]+$/, String(data.uniqueId));
  return assetType.startsWith('container.')
    ? name.replace(/\/locations\/(?=[^/]+-[a-z]\/)/, '/zones/')
    : nameWithNumber;
}

function getLocation({ name, data }: MockAsset): string {
  const locationInName = /\/(?:zones|regions|locations)\/([^/]+)/.exec(name)?.[1];
  return String(locationInName ?? data.region ?? data.location ?? data.locationId ?? 'global').toLowerCase();
}

const getApiVersion = ({ assetType }: MockAsset) => (assetType.endsWith('/Function') ? 'v2' : 'v1');

const getAssetExceptions = ({ truncated }: MockAsset) =>
  truncated && { assetExceptions: [{ exceptionType: 'TRUNCATION' }] };

/** An item of `listAssets`, which is also a line of an export. */
export function buildListedAsset(asset: MockAsset, project: MockProject, contentType: string | null) {
  const resource = {
    version: getApiVersion(asset),
    discoveryName: asset.assetType.split('/')[1],
    parent: `//cloudresourcemanager.googleapis.com/projects/${project.number}`,
    data: asset.staleData ?? asset.data,
    location: getLocation(asset),
  };
  return {
    name: getInventoryName(asset, project),
    assetType: asset.assetType,
    ...(contentType === 'RESOURCE' && { resource }),
    ...(contentType === 'IAM_POLICY' && { iamPolicy: buildPolicyResponse(asset.policy, 3) }),
    ancestors: [`projects/${project.number}`, ...(project.ancestors ?? [])],
    updateTime: READ_TIME,
    ...getAssetExceptions(asset),
  };
}

function buildSearchResult(
  asset: MockAsset,
  project: MockProject,
  mask: string[] | undefined,
  omitVersionedResources: boolean,
) {
  const data = asset.staleData ?? asset.data;
  const { metadata, settings } = data as Record<string, Record<string, unknown>>;
  const result = {
    name: asset.assetType.endsWith('/Project') ? asset.name : getInventoryName(asset, project),
    assetType: toSearchAssetType(asset.assetType),
    project: `projects/${project.number}`,
    displayName: asset.name.split('/').at(-1),
    location: getLocation(asset),
    labels: data.labels ?? data.resourceLabels ?? settings?.userLabels ?? metadata?.labels,
    versionedResources: omitVersionedResources
      ? undefined
      : [{ version: getApiVersion(asset), resource: data, ...getAssetExceptions(asset) }],
  };
  const isFieldIncluded = (key: string) =>
    mask ? mask.includes(key) || mask.includes('*') : key !== 'versionedResources';
  return Object.fromEntries(Object.entries(result).filter(([key]) => isFieldIncluded(key)));
}

/** `listAssets` and `searchAllResources` over some projects. */
export function handleAssetInventoryRequest(
  resources: MockResources,
  projects: MockProject[],
  request: MockRequest,
): MockResponse {
  const { query } = request;
  const isSearch = request.path.endsWith(':searchAllResources');
  const types = query.getAll('assetTypes');
  const unsupportedType = types.find(
    (type) =>
      NOT_IN_INVENTORY.test(type) ||
      resources.unsupported?.includes(type) ||
      (isSearch && toSearchAssetType(type) !== type),
  );
  if (unsupportedType)
    return buildGoogleError(400, `No supported asset type matches: ${unsupportedType}. See the supported asset types.`);

  const pattern = new RegExp(`^(?:${types.join('|') || '.*'})$`);
  const matchCache = new Map<string, boolean>();
  const isRequested = ({ assetType }: MockAsset) => {
    if (!matchCache.has(assetType))
      matchCache.set(assetType, pattern.test(isSearch ? toSearchAssetType(assetType) : assetType));
    return matchCache.get(assetType);
  };
  const contentType = { 1: 'RESOURCE', 2: 'IAM_POLICY' }[query.get('contentType')!] ?? query.get('contentType');
  const matchedAssets = projects.flatMap((project) =>
    listInventoryAssets(project)
      .filter((asset) => isRequested(asset) && (contentType !== 'IAM_POLICY' || asset.policy))
      .map((asset) => ({ asset, project })),
  );
  const page = paginateItems(matchedAssets, request, 100, isSearch ? 500 : 1000, resources.pageSize);
  const mask = query.get('readMask')?.split(',');
  const items = page?.items.map(({ asset, project }) =>
    isSearch
      ? buildSearchResult(asset, project, mask, resources.bareSearch ?? false)
      : buildListedAsset(asset, project, contentType),
  );
  const responsePage = page && { items: items!, next: page.next };
  return isSearch
    ? buildListResponse('results', responsePage)
    : buildListResponse('assets', responsePage, { readTime: READ_TIME });
}
