// A capture against what its requests need at the allowed concurrency, when each takes 50 ms.
import { GCP_CONCURRENCY } from '../../src/providers/gcp/collect/index.ts';
import { HEROKU_CONCURRENCY } from '../../src/providers/heroku/collect/index.ts';
import { buildMockAsset, createGcpService } from '../cloud/gcp.ts';
import { createHerokuService } from '../cloud/heroku.ts';
import { createOpenaiService } from '../cloud/openai.ts';
import { startCloud } from '../cloud/server.ts';
import { createBenchmarkDirectory, MACHINE_DESCRIPTION, measureCommand, measureMedians } from './measure.ts';

const LATENCY_MS = 50;
const buildArray = <Item>(length: number, createItem: (n: number) => Item) =>
  Array.from({ length }, (_, n) => createItem(n));

const projects = buildArray(100, (n) => ({
  id: `project-${n}`,
  number: String(1000 + n),
  assets: buildArray(20, (topic) => buildMockAsset('pubsub/Topic', `projects/project-${n}/topics/topic-${topic}`)),
}));
const apps = buildArray(120, (n) => ({
  name: `app-${n}`,
  formation: { web: {} },
  addons: [{ name: `db-${n}`, plan: 'heroku-postgresql:standard-0' }],
}));
const cloud = await startCloud([], { latency: LATENCY_MS });

const benchmarkCases = [
  ['gcp', '100 projects', GCP_CONCURRENCY, ['--project', projects.map(({ id }) => id).join(',')]],
  ['heroku', '120 apps', HEROKU_CONCURRENCY, []],
  ['openai', 'one year', 1, ['--since', '2025-01-01', '--until', '2026-01-01']],
] as const;

console.log(MACHINE_DESCRIPTION);
const workspace = createBenchmarkDirectory();
for (const [provider, size, concurrency, flags] of benchmarkCases) {
  const [{ seconds }] = await measureMedians(3, () => {
    cloud.requests = [];
    cloud.services = [createGcpService({ projects }), createHerokuService({ apps }), createOpenaiService()];
    return measureCommand([
      'capture',
      provider,
      workspace,
      '--fresh',
      '--consent',
      provider,
      '--endpoint',
      cloud.url,
      ...flags,
    ]);
  });
  const minSeconds = (Math.ceil(cloud.requests.length / concurrency) * LATENCY_MS) / 1000;
  const requestSummary = `${cloud.requests.length} requests, ${concurrency} at once, need ${minSeconds.toFixed(1)} s`;
  console.log(
    `${provider}, ${size}: ${requestSummary}; the command took ${seconds.toFixed(1)} s: ${(seconds / minSeconds).toFixed(2)} times (target: 1.3)`,
  );
}
await cloud.close();
