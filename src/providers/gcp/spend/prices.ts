import type { Artifacts } from '../../../model/artifacts.ts';
import { selectProfileMonth } from '../../../model/calendar.ts';
import type { Finding } from '../../../model/drift-report.ts';
import { BASES } from '../../../model/spend-profile.ts';
import type { ResourceCost } from '../../../spend/ledger.ts';
import { Money, ZERO } from '../../../spend/money.ts';
import { groupSpendByMonth } from '../../../spend/months.ts';
import type { ResourcePrice } from '../../../spend/resource-price.ts';
import { removeOverlappingExports } from '../../../spend/select.ts';
import type { SpendLedger } from '../../../spend/spend-ledger.ts';
import type { SpendContext } from '../../../spend/spend-source.ts';
import { createServiceTypeMatcher } from './services.ts';

/** The Terraform types, without `google_`, of each collection in a resource's global name. */
const COLLECTIONS: Record<string, RegExp> = {
  'compute/instances': /^compute_instance(?:_from_\w+)?$/,
  'compute/disk': /^compute_(?:region_)?disk$/,
  'compute/disks': /^compute_(?:region_)?disk$/,
  'compute/addresses': /^compute_(?:global_)?address$/,
  'compute/forwardingRules': /^compute_(?:global_)?forwarding_rule$/,
  'compute/snapshots': /^compute_snapshot$/,
  'compute/images': /^compute_image$/,
  'compute/routers': /^compute_router$/,
  'compute/securityPolicies': /^compute_(?:region_)?security_policy$/,
  'compute/vpnTunnels': /^compute_vpn_tunnel$/,
  'container/clusters': /^container_cluster$/,
  'sqladmin/instances': /^sql_database_instance$/,
  'cloudsql/instances': /^sql_database_instance$/,
  'storage/buckets': /^storage_bucket$/,
  'run/services': /^cloud_run_(?:v2_)?service$/,
  'run/jobs': /^cloud_run_v2_job$/,
  'cloudfunctions/functions': /^cloudfunctions2?_function$/,
  'bigquery/datasets': /^bigquery_dataset$/,
  'redis/instances': /^redis_instance$/,
  'spanner/instances': /^spanner_instance$/,
  'bigtable/instances': /^bigtable_instance$/,
  'bigtableadmin/instances': /^bigtable_instance$/,
  'file/instances': /^filestore_instance$/,
  'firestore/databases': /^firestore_database$/,
  'alloydb/clusters': /^alloydb_cluster$/,
  'pubsub/topics': /^pubsub_topic$/,
  'pubsub/subscriptions': /^pubsub_subscription$/,
  'secretmanager/secrets': /^secret_manager_secret$/,
  'artifactregistry/repositories': /^artifact_registry_repository$/,
  'dns/managedZones': /^dns_managed_zone$/,
  'composer/environments': /^composer_environment$/,
};

const GLOBAL_NAME =
  /^\/\/([a-z]+)\.googleapis\.com\/(?:.*?\/(?:zones|regions|locations)\/([^/]+)\/|.*\/)?([a-zA-Z]+)\/([^/]+)$/;

/** Prices that were retained from the previous parse take precedence. */
export function priceGcpResources(
  findings: readonly Finding[],
  { ledger, retainedArtifacts }: SpendContext,
): Map<string, ResourcePrice> {
  return new Map([...computeBilledPrices(findings, ledger), ...listStoredPrices(retainedArtifacts ?? {})]);
}

/** The billed prices of the previous parse, by finding id. */
function listStoredPrices({ drift, spendProfile }: Artifacts): [string, ResourcePrice][] {
  const { month = null, partial = false } =
    spendProfile?.drift_cost?.totals.find(({ provider }) => provider === 'gcp') ?? {};
  return (drift?.resources ?? []).flatMap(({ id, provider, monthly_cost: cost }): [string, ResourcePrice][] => {
    const basis = BASES.find((candidate) => candidate === cost?.basis);
    if (provider !== 'gcp' || !cost || !basis) return [];
    return [[id, { amount: new Money(cost.amount), currency: cost.currency, basis, month, partial }]];
  });
}

/**
 * What each resource cost in one month, from rows that name it. A service's total is never spread over its resources,
 * and a row that could be either of two resources prices neither.
 */
function computeBilledPrices(
  findings: readonly Finding[],
  { exports, requestedMonth, now }: SpendLedger,
): Map<string, ResourcePrice> {
  // The invoice counts in the totals and names no resources, so the best export that does is used here.
  const usable = exports.filter((partitions) => partitions.some(({ resources }) => resources.length > 0));
  if (usable.length === 0) return new Map();
  const preferredExports = [...Map.groupBy(usable, ([partition]) => partition?.month).values()].flatMap(
    removeOverlappingExports,
  );
  const months = groupSpendByMonth(preferredExports, now);
  const selectedMonth = selectProfileMonth(months, requestedMonth);
  const byName = Map.groupBy(findings, ({ scope, name }) => `${scope} ${name}`);
  const prices = new Map<string, ResourcePrice>();

  for (const { month, currency, complete, partitions } of months.filter(
    (each) => each.month === selectedMonth?.month,
  )) {
    for (const { resources, statement } of partitions) {
      for (const resource of resources) {
        const id = findBilledFinding(resource, byName)?.id;
        if (id === undefined) continue;
        const price = prices.get(id) ?? { amount: ZERO, currency, basis: statement.basis, month, partial: !complete };
        if (price.currency === currency && price.basis === statement.basis) {
          prices.set(id, { ...price, amount: price.amount.plus(resource.net.value) });
        }
      }
    }
  }
  return prices;
}

function findBilledFinding(
  { scope, service, region, name, globalName }: ResourceCost,
  byName: Map<string, Finding[]>,
): Finding | undefined {
  const [, api, location, collection, id] = GLOBAL_NAME.exec(globalName) ?? [];
  // A VM's resource name is `projects/123/instances/web`, and its global name may end in a number.
  const steps = name.split('/');
  const nameCollectionKey = /^compute engine/i.test(service) && steps.length > 1 ? `compute/${steps.at(-2)}` : null;
  const key = api ? `${api}/${collection}` : nameCollectionKey;
  const isServiceType = createServiceTypeMatcher(service);
  const collectionPattern = key !== null && Object.hasOwn(COLLECTIONS, key) ? COLLECTIONS[key] : undefined;
  const matchesType = (type: string): boolean =>
    key === null ? isServiceType(type) : (collectionPattern?.test(type.replace(/^google_/, '')) ?? false);

  const names = new Set([id, steps.at(-1)].filter(Boolean));
  const nameMatches = [...names]
    .flatMap((each) => byName.get(`${scope} ${each}`) ?? [])
    .filter(({ type }) => matchesType(type));
  const locationMatches = nameMatches.filter((finding) => isSameLocation(finding.location, location));
  // The region of a charge can differ from its resource's, so it only breaks a tie.
  const owners =
    locationMatches.length > 1
      ? locationMatches.filter((finding) => isSameLocation(finding.location, region ?? undefined))
      : locationMatches;
  return owners.length === 1 ? owners[0] : undefined;
}

/** A zone matches its region, and an unknown location matches any. */
function isSameLocation(resourceLocation: string | null, billedLocation: string | undefined): boolean {
  if (resourceLocation === null || billedLocation === undefined) return true;
  const [a, b] = [resourceLocation.toLowerCase(), billedLocation.toLowerCase()];
  return a === b || a.startsWith(`${b}-`) || b.startsWith(`${a}-`);
}
