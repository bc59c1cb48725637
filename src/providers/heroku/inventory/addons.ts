import { readFieldValue } from '../../../drift/field.ts';
import { getAddonDetailCalls } from '../../../model/heroku-api.ts';
import type { Json, JsonObject } from '../../../model/json.ts';
import { asArray, asObject, asText, isObject } from '../../../model/values.ts';
import { findSnapshotListing } from '../drift/account/snapshot.ts';
import type { HerokuLiveResource } from '../drift/live.ts';

/** Heroku counts in powers of 1,024 and writes GB. */
const BYTES_PER_UNIT: Record<string, number> = { b: 1, kb: 2 ** 10, mb: 2 ** 20, gb: 2 ** 30, tb: 2 ** 40 };
const GB = 2 ** 30;

/** It is internal to Kafka, and Heroku's own count leaves it out. */
const INTERNAL_TOPIC = '__consumer_offsets';

/** An add-on's price, and what the data API says of a database. Null stands for what is not known. */
export function getAddonDetails(service: Json | undefined, live: HerokuLiveResource | null): JsonObject {
  const [mainResponse = null, topics = null] = live
    ? getAddonDetailCalls(live.data).map((call) => getDataApiResponse(live, call))
    : [];
  const price = { monthly_price_usd: live && getMonthlyPrice(live.data) };
  if (service === 'heroku-postgresql') return { ...price, ...getPostgresDetails(mainResponse) };
  if (service === 'heroku-redis') return { ...price, ...getRedisDetails(mainResponse ?? {}) };
  return service === 'heroku-kafka' ? { ...price, ...getKafkaDetails(mainResponse ?? {}, topics ?? {}) } : price;
}

function getDataApiResponse(
  { parent: { snapshot, scope }, data, name }: HerokuLiveResource,
  call: string,
): JsonObject | null {
  // The CLI has one command for every tier of Postgres.
  const requestedCall = snapshot.method === 'cli' ? call.replace('.advanced', '') : call;
  return findSnapshotListing(snapshot, requestedCall, scope, asText(data.id) ?? name).items[0]?.data ?? null;
}

/** What is billed beats the plan's list price. A contract or metered price shows as 0, and is not free. */
function getMonthlyPrice({ billed_price: billedPrice, plan }: JsonObject): number | null {
  const listPrice = asObject(asObject(plan).price);
  const { cents, unit, contract, metered } = isObject(billedPrice) ? billedPrice : listPrice;
  if (typeof cents !== 'number' || contract || metered || listPrice.metered || (unit ?? 'month') !== 'month')
    return null;
  return cents / 100;
}

function getPostgresDetails(response: JsonObject | null): JsonObject {
  const page = response ?? {};
  const getPlanUsage = (name: string): number | null =>
    parseLeadingNumber(
      asArray(page.plan_limits)
        .filter(isObject)
        .find((each) => each.name === name)?.current,
    );
  const bytes = parseLeadingNumber(page.num_bytes) ?? parseByteSize(getInfoValue(page, 'Data Size'));
  const gigabytes = bytes === null ? getPlanUsage('storage-limit-in-gb') : bytes / GB;
  return {
    pg_version: asText(page.postgres_version) ?? asText(page.version) ?? getInfoValue(page, 'PG Version'),
    data_size_gb: gigabytes === null ? null : Math.round(gigabytes * 10) / 10,
    table_count:
      parseLeadingNumber(page.num_tables) ??
      getPlanUsage('table-limit') ??
      parseLeadingNumber(getInfoValue(page, 'Tables')),
    // Plans that have no pooling leave the row out. The Advanced tier's response has no rows.
    connection_pooling:
      response && !('plan_limits' in response) ? (isEnabled(getInfoValue(page, 'Connection Pooling')) ?? false) : null,
  };
}

function getRedisDetails(page: JsonObject): JsonObject {
  const nativeTls = typeof page.prefer_native_tls === 'boolean' ? page.prefer_native_tls : null;
  return {
    redis_version: asText(page.version) ?? getInfoValue(page, 'Version'),
    maxmemory_policy: getInfoValue(page, 'Maxmemory Policy') ?? getInfoValue(page, 'Maxmemory'),
    ha_enabled: isEnabled(getInfoValue(page, 'HA Status')),
    encryption_in_transit: isEnabled(getInfoValue(page, 'Requires TLS')) ?? nativeTls,
  };
}

/** Topics can differ, so the largest figure stands for the cluster. */
function getKafkaDetails(cluster: JsonObject, list: JsonObject): JsonObject {
  const topics = asArray(list.topics)
    .filter(isObject)
    .filter(({ name }) => name !== INTERNAL_TOPIC);
  const getMaxTopicValue = (key: string): number | null =>
    topics.flatMap((topic) => parseLeadingNumber(topic[key]) ?? []).toSorted((a, b) => b - a)[0] ?? null;
  const listedTopicCount = Array.isArray(cluster.topics)
    ? cluster.topics.filter((name) => name !== INTERNAL_TOPIC).length
    : null;
  return {
    topic_count: parseLeadingNumber(cluster.topic_count) ?? listedTopicCount,
    partitions_per_topic: parseLeadingNumber(cluster.partitions_per_topic) ?? getMaxTopicValue('partitions'),
    replication_factor: parseLeadingNumber(cluster.replication_factor) ?? getMaxTopicValue('replication_factor'),
  };
}

function getInfoValue(page: JsonObject, name: string): string | null {
  const infoRow = asArray(page.info)
    .filter(isObject)
    .find((each) => each.name === name);
  const [value = null] = [(infoRow && readFieldValue(infoRow, 'values')) ?? null].flat();
  return value === null ? null : asText(String(value));
}

function isEnabled(text: string | null): boolean | null {
  return text === null ? null : /^(?:available|active|enabled|on|yes|true|required)\b/i.test(text);
}

/** A number, or the one that text such as `1,204/4000 (In compliance)` starts with. */
function parseLeadingNumber(value: Json | undefined): number | null {
  if (typeof value === 'number') return value;
  const digits = typeof value === 'string' ? /^\d[\d,]*(?:\.\d+)?/.exec(value.trim())?.[0] : undefined;
  return digits ? Number(digits.replaceAll(',', '')) : null;
}

function parseByteSize(size: string | null): number | null {
  const [, prefix] = /^[\d,.]+\s*([kmgt]?)i?b/.exec(size?.toLowerCase() ?? '') ?? [];
  const unit = prefix === undefined ? undefined : BYTES_PER_UNIT[`${prefix}b`];
  const amount = parseLeadingNumber(size);
  return amount === null || unit === undefined ? null : amount * unit;
}
