import type { Json } from '../../src/model/json.ts';
import { asObject } from '../../src/model/values.ts';
import type { MockAsset, MockProject, MockResources } from './gcp-resources.ts';
import { buildGoogleError, buildListResponse, buildPolicyResponse, paginateItems } from './gcp-responses.ts';
import type { MockRequest, MockResponse } from './server.ts';

const LOCATIONS = ['europe-west1', 'us-central1'];

/** The field of a response that holds its items, where that is not the last word of the path. */
const ITEMS_FIELD = { sqladmin: 'items', storage: 'items', serviceAccounts: 'accounts' };

/** The usual and the largest page, where the service documents them. */
const PAGE_SIZES = {
  compute: [500, 500],
  serviceAccounts: [20, 100],
  serviceusage: [50, 200],
  cloudscheduler: [500, 500],
  container: [Infinity, Infinity],
  firestore: [Infinity, Infinity],
};

/** These take no `-` for all locations. */
const SINGLE_LOCATION_SERVICES = ['aiplatform', 'cloudscheduler', 'artifactregistry', 'vpcaccess'];

const getRelativeName = ({ name }: MockAsset) => name.replace(/^\/\/[^/]+\//, '');

/** The name of the collection that holds a resource. A DNS record's name has two parts. */
const getParentPath = (asset: MockAsset) =>
  getRelativeName(asset).replace(asset.assetType.endsWith('/ResourceRecordSet') ? /(\/[^/]+){2}$/ : /\/[^/]+$/, '');

/** Each service's own lists, found from the resources' names as Google's resource-oriented APIs lay them out. */
export function handleServiceRequest(
  resources: MockResources,
  project: MockProject,
  request: MockRequest,
): MockResponse {
  const service = request.host.replace('.googleapis.com', '').replace(/^.*-(?=aiplatform)/, '');
  const assets = (project.assets ?? []).filter(
    ({ assetType, onlyIn }) => onlyIn !== 'inventory' && assetType.startsWith(`${service}.`),
  );
  const path = decodeURIComponent(request.path)
    .replace(/^\/apis\/[^/]+\/v1\/namespaces\/([^/]+)/, '/v1/projects/$1/locations/-')
    .replace(/^(?:\/[a-z]+)?\/v\d\w*\//, '')
    .replace(`projects/${project.number}`, `projects/${project.id}`);
  const collection = path.split('/').at(-1)!;
  const [defaultPageSize, maxPageSize] = PAGE_SIZES[service] ?? PAGE_SIZES[collection] ?? [100, 1000];
  const isUnpaginated = maxPageSize === Infinity || (service === 'sqladmin' && collection !== 'instances');
  const getPage = <Item>(items: Item[]) =>
    isUnpaginated
      ? { items, next: undefined }
      : paginateItems(items, request, defaultPageSize, maxPageSize, resources.pageSize);

  const policyResourcePath = /^(.*):getIamPolicy$/.exec(path)?.[1] ?? /^b\/([^/]+)\/iam$/.exec(path)?.[1];
  const matchedAsset = assets.find((asset) => getRelativeName(asset) === (policyResourcePath ?? path));
  if (policyResourcePath || matchedAsset || (path.split('/').length % 2 === 0 && service === 'bigquery')) {
    if (!matchedAsset) return buildGoogleError(404, 'Not found');
    const version =
      request.query.get('options.requestedPolicyVersion') ?? request.query.get('optionsRequestedPolicyVersion');
    return { body: policyResourcePath ? buildPolicyResponse(matchedAsset.policy, version) : matchedAsset.data };
  }
  if (collection === 'locations') {
    const usedLocations = assets.flatMap(({ name }) => /\/locations\/([^/]+)/.exec(name)?.[1] ?? []);
    const ids = [...new Set([...LOCATIONS, ...usedLocations])];
    return buildListResponse(
      'locations',
      getPage(ids.map((locationId) => ({ name: `${path}/${locationId}`, locationId }))),
    );
  }
  if (path.includes('/aggregated/')) return buildAggregatedList(collection, assets, getPage);
  if (path.includes('/locations/-/') && SINGLE_LOCATION_SERVICES.includes(service))
    return buildGoogleError(400, 'Invalid location: -');

  const parentName = /^(projects\/[^/]+\/(?:instances|managedZones)\/[^/]+)\//.exec(path)?.[1];
  const parent = assets.find((asset) => getRelativeName(asset) === parentName);
  if (parentName && !parent) return buildGoogleError(404, 'Not found');
  if (asObject(parent?.data.settings as Json).activationPolicy === 'NEVER') {
    return buildGoogleError(400, 'Invalid request: Invalid request since instance is not running.');
  }
  const toWildcardLocation = (name: string) => name.replace(/\/(?:locations|zones)\/[^/]+\//, '/locations/-/');
  const isInCollection = (asset: MockAsset) =>
    service === 'storage' || getParentPath(asset) === path || toWildcardLocation(getParentPath(asset)) === path;
  const items = assets
    .filter((asset) => isInCollection(asset) && !asset.assetType.endsWith('/CloudFunction'))
    .filter(({ data }) => request.query.get('filter') !== 'state:ENABLED' || data.state !== 'DISABLED')
    .filter((asset) => service !== 'bigquery' || isDatasetVisible(asset, project, request))
    .map(({ data }) => (service === 'bigquery' ? toDatasetSummary(data) : data));
  if (service === 'run') {
    const resultPage = getPage(items);
    return resultPage
      ? { body: { metadata: { continue: resultPage.next }, items: resultPage.items } }
      : buildListResponse('items', null);
  }
  const field = service === 'compute' ? 'items' : (ITEMS_FIELD[service] ?? ITEMS_FIELD[collection] ?? collection);
  return buildListResponse(field, getPage(items));
}

/** BigQuery leaves out, without a word, the datasets that the caller may not read and those that start with `_`. */
function isDatasetVisible({ name }: MockAsset, { readableDatasets }: MockProject, { query }: MockRequest): boolean {
  const id = name.split('/').at(-1)!;
  return (readableDatasets?.includes(id) ?? true) && (!id.startsWith('_') || query.get('all') === 'true');
}

function toDatasetSummary({ id, datasetReference, labels, friendlyName, location }: Record<string, unknown>) {
  return { kind: 'bigquery#dataset', id, datasetReference, labels, friendlyName, location };
}

/** Compute Engine lists every scope, and warns of those that are empty. */
function buildAggregatedList(collection: string, assets: MockAsset[], getPage): MockResponse {
  const resultPage = getPage(assets.filter((asset) => getParentPath(asset).endsWith(`/${collection}`)));
  if (!resultPage) return buildListResponse('items', null);
  const warning = {
    code: 'NO_RESULTS_ON_PAGE',
    message: "There are no results for scope 'zones/us-west1-a' on this page.",
  };
  const items: Record<string, Record<string, unknown>> = { 'zones/us-west1-a': { warning } };
  for (const asset of resultPage.items) {
    const scope = getParentPath(asset).split('/').slice(2, -1).join('/');
    items[scope] = { [collection]: [...((items[scope]?.[collection] as unknown[]) ?? []), asset.data] };
  }
  return { body: { items, nextPageToken: resultPage.next } };
}
