import { type AddonSpec, deriveHerokuId, type HerokuAccountSpec } from './heroku-account.ts';

const toInfoRows = (table: Record<string, string>) =>
  Object.entries(table).map(([name, value]) => ({ name, values: [value] }));

/** The paths of the data API, with their responses. Their shapes are those that Heroku's CLI reads. */
export function buildDataApiResponses({ apps = [] }: HerokuAccountSpec, secret: string): Map<string, unknown> {
  const addons = apps.flatMap((app) => app.addons ?? []).filter(({ state }) => state !== 'provisioning');
  return new Map(addons.flatMap((addon) => Object.entries(buildAddonResponses(addon, secret))));
}

function buildAddonResponses({ name, plan, details }: AddonSpec, secret: string): Record<string, unknown> {
  const id = deriveHerokuId('addon', name);
  const buildConnectionUrl = (scheme: string) => `${scheme}://user:${secret}@db.example.com:5432/${secret}`;

  if (plan.startsWith('heroku-postgresql:advanced')) {
    const limits = [
      { name: 'storage-limit-in-gb', current: 140.26, limit: 128_000 },
      { name: 'table-limit', current: 310, limit: 4000 },
    ];
    const pools = [{ name: 'leader', endpoints: [{ host: secret }] }];
    return {
      [`/data/postgres/v1/${id}/info`]: {
        version: '17.5',
        status: 'available',
        plan_limits: limits,
        pools,
        ...details,
      },
    };
  }
  if (plan.startsWith('heroku-postgresql:')) {
    const pooling = plan.includes(':essential') ? {} : { 'Connection Pooling': 'Available' };
    const info = [
      ...toInfoRows({
        Plan: plan,
        Status: 'Available',
        'Data Size': '12.5 GB / 64 GB (19.53%)',
        Tables: '42',
        'PG Version': '16.4',
        ...pooling,
      }),
      { name: 'Following', values: [buildConnectionUrl('postgres')], resolve_db_name: true },
      ...toInfoRows({ 'Customer Encryption Key': secret }),
    ];
    const credentials = {
      resource_url: buildConnectionUrl('postgres'),
      database_user: secret,
      database_password: secret,
      following: buildConnectionUrl('postgres'),
    };
    const metrics = { postgres_version: '16.4', num_bytes: 12.5 * 2 ** 30, num_tables: 42 };
    return { [`/client/v11/databases/${id}`]: { addon_id: id, name, ...credentials, ...metrics, info, ...details } };
  }
  if (plan.startsWith('heroku-redis:')) {
    const standby = plan.endsWith(':mini') ? 'Unavailable' : 'Available';
    const info = toInfoRows({
      Plan: plan,
      Version: '7.2.4',
      Maxmemory: 'noeviction',
      'HA Status': standby,
      'Requires TLS': 'Yes',
    });
    return {
      [`/redis/v0/databases/${id}`]: {
        name,
        version: '7.2.4',
        resource_url: buildConnectionUrl('rediss'),
        info,
        ...details,
      },
    };
  }
  if (!plan.startsWith('heroku-kafka:')) return {};
  const topics = [
    { name: '__consumer_offsets', partitions: 50, replication_factor: 3 },
    { name: 'orders', partitions: 8, replication_factor: 3 },
    { name: 'audit', partitions: 2, replication_factor: 3 },
  ];
  const cluster = { version: ['3.7.1'], state: { message: 'available' }, customer_encryption_key: secret };
  return {
    [`/data/kafka/v0/clusters/${id}`]: { ...cluster, topics: topics.map((topic) => topic.name), ...details },
    [`/data/kafka/v0/clusters/${id}/topics`]: { topics },
  };
}
