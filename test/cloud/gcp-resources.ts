/** A resource as the asset inventory holds it. */
export interface MockAsset {
  /** Such as `compute.googleapis.com/Instance`. */
  assetType: string;
  /** The full resource name, written with the project's id: `//compute.googleapis.com/projects/p/zones/z/instances/vm`. */
  name: string;
  /** In the service's REST shape. */
  data: Record<string, unknown>;
  /** Its IAM policy: `{ bindings: [...] }`. */
  policy?: Record<string, unknown>;
  /** Plays the inventory's lag: the resource is gone from its service, or has not reached the inventory. */
  onlyIn?: 'inventory' | 'service';
  /** The inventory says that it cut the settings, or the policy, short. */
  truncated?: boolean;
  /** What the inventory still holds, when the service has moved on. */
  staleData?: Record<string, unknown>;
}

export interface MockProject {
  id: string;
  number: string;
  state?: 'ACTIVE' | 'DELETE_REQUESTED';
  /** Nearest first: `['folders/2', 'organizations/1']`. */
  ancestors?: string[];
  displayName?: string;
  labels?: Record<string, string>;
  billingAccount?: string;
  policy?: Record<string, unknown>;
  assets?: MockAsset[];
  /** APIs that are off here, such as `cloudasset.googleapis.com`. */
  disabled?: string[];
  /** The credential may read these datasets, and holds no BigQuery role on the project. */
  readableDatasets?: string[];
  /** Every call about this project answers 403. */
  denied?: boolean;
}

export interface MockResources {
  projects: MockProject[];
  /** `full` has every permission, `viewer` all but listing assets, and `asset_viewer` the asset inventory alone. */
  access?: 'full' | 'viewer' | 'asset_viewer';
  /** The bearer token that is accepted. */
  token?: string;
  /** A user's login, which the asset API refuses without a quota project. */
  userLogin?: boolean;
  /** The project that calls are charged to when they name none. The default is the project that is asked about. */
  consumer?: string;
  /** Pages hold no more than this, whatever size is asked for. */
  pageSize?: number;
  /** Types that the asset inventory refuses, besides those that it is known to lack. */
  unsupported?: string[];
  /** Search results come without `versionedResources`. */
  bareSearch?: boolean;
}

const API_DOMAIN_SUFFIX = '.googleapis.com';

/** Shorthand: `asset('pubsub/Topic', 'projects/p/topics/t')`. `data.name` defaults to what the service gives. */
export function buildMockAsset(type: string, path: string, data = {}, overrides: Partial<MockAsset> = {}): MockAsset {
  const [service, kind] = type.split('/');
  const host = { sqladmin: 'cloudsql', bigtableadmin: 'bigtable' }[service] ?? service;
  const shortName = path.split('/').at(-1)!;
  const [, scope, location] = /\/(zones|regions|locations)\/([^/]+)/.exec(path) ?? [];
  const link = `https://www${API_DOMAIN_SUFFIX}/compute/v1/${path}`;
  const defaultData = {
    compute: {
      name: shortName,
      selfLink: link,
      ...(scope && { [scope.slice(0, -1)]: link.split('/').slice(0, 9).join('/') }),
    },
    run: { metadata: { name: shortName, labels: { 'cloud.googleapis.com/location': location } } },
    container: { name: shortName, location },
    sqladmin: { name: shortName },
    storage: { name: shortName, location: 'US' },
    dns: kind === 'ManagedZone' ? { name: shortName } : { name: path.split('/').at(-2), type: shortName },
    logging: { name: shortName },
    bigquery: { datasetReference: { projectId: path.split('/')[1], datasetId: path.split('/')[3] }, location: 'US' },
    iam: { name: path, ...(kind === 'ServiceAccount' && { email: shortName, uniqueId: deriveNumericId(shortName) }) },
  }[service] ?? { name: path };
  return {
    assetType: `${service}${API_DOMAIN_SUFFIX}/${kind}`,
    name: `//${host}${API_DOMAIN_SUFFIX}/${path}`,
    data: { ...defaultData, ...data },
    ...overrides,
  };
}

/** A made-up id that is the same for the same name. */
export function deriveNumericId(name: string): string {
  let hash = 7n;
  for (const character of name) hash = (hash * 131n + BigInt(character.charCodeAt(0))) % 10n ** 18n;
  return `1${String(hash).padStart(18, '0')}`;
}
