// Capture plus parse against `terraform plan -refresh-only`, on one set of resources and one loopback server.
// TERRAFORM_MIRROR names a filesystem mirror that holds the Google provider; TERRAFORM, the program.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buildMockAsset, createGcpService } from '../cloud/gcp.ts';
import { type MockService, startCloud } from '../cloud/server.ts';
import {
  createBenchmarkDirectory,
  MACHINE_DESCRIPTION,
  measureCommand,
  measureMedians,
  measureProgram,
} from './measure.ts';

const { TERRAFORM = 'terraform', TERRAFORM_MIRROR } = process.env;
if (!TERRAFORM_MIRROR) {
  console.log('Skipped: set TERRAFORM_MIRROR to a filesystem mirror that holds the Google provider.');
  process.exit(0);
}

const project = 'bench';
const labels = { team: 'platform', env: 'prod' };
const indexes = Array.from({ length: 1000 }, (_, index) => index);
// The provider takes a bucket that comes back without an `id` for deleted.
const buckets = indexes
  .map((n) => `bench-bucket-${n}`)
  .map((id) => buildMockAsset('storage/Bucket', id, { id, projectNumber: '1234', storageClass: 'STANDARD', labels }));
const topics = indexes.map((n) => buildMockAsset('pubsub/Topic', `projects/${project}/topics/topic-${n}`, { labels }));
const byPath = new Map([
  ...buckets.map(({ data }) => [`/storage/v1/b/${data.name}`, data]),
  ...topics.map(({ data }) => [`/pubsub/v1/${data.name}`, data]),
]);
const serveProviderRequest: MockService = ({ path, headers }) =>
  headers['x-forwarded-host'] ? undefined : byPath.has(path) ? { body: byPath.get(path) } : { status: 403 };
const cloud = await startCloud([
  serveProviderRequest,
  createGcpService({ projects: [{ id: project, number: '1234', assets: [...buckets, ...topics] }] }),
]);

// The provider also asks the metadata server and Google itself. Both are turned away here.
const denyAllServer = createServer((_, response) => response.writeHead(403).end());
denyAllServer.on('connect', (_, socket) => socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'));
await new Promise((resolve) => denyAllServer.listen(0, '127.0.0.1', resolve));
const denyAllHost = `127.0.0.1:${denyAllServer.address().port}`;

const directory = createBenchmarkDirectory();
const cwd = join(directory, 'infra');
mkdirSync(cwd);
const buildResourceBlock = (type: string, n: number, body: string) =>
  `resource "${type}" "r${n}" {\n${body}  labels = local.labels\n}\n`;
writeFileSync(
  join(cwd, 'main.tf'),
  [
    `provider "google" {\n  project = "${project}"\n  add_terraform_attribution_label = false\n`,
    `  storage_custom_endpoint = "${cloud.url}/storage/v1/"\n  pubsub_custom_endpoint = "${cloud.url}/pubsub/v1/"\n}\n`,
    `locals {\n  labels = ${JSON.stringify(labels)}\n}\n`,
    ...indexes.map((n) =>
      buildResourceBlock('google_storage_bucket', n, `  name = "bench-bucket-${n}"\n  location = "US"\n`),
    ),
    ...indexes.map((n) => buildResourceBlock('google_pubsub_topic', n, `  name = "topic-${n}"\n`)),
  ].join(''),
);
const buildStateResource = (type: string, n: number, attributes: object) => ({
  mode: 'managed',
  type,
  name: `r${n}`,
  provider: 'provider["registry.terraform.io/hashicorp/google"]',
  instances: [
    {
      schema_version: type === 'google_storage_bucket' ? 3 : 0,
      attributes: { project, labels, terraform_labels: labels, ...attributes },
    },
  ],
});
const resources = indexes.flatMap((n) => [
  buildStateResource('google_storage_bucket', n, {
    id: `bench-bucket-${n}`,
    name: `bench-bucket-${n}`,
    location: 'US',
  }),
  buildStateResource('google_pubsub_topic', n, { id: `projects/${project}/topics/topic-${n}`, name: `topic-${n}` }),
]);
writeFileSync(
  join(cwd, 'terraform.tfstate'),
  JSON.stringify({ version: 4, terraform_version: '1.0.0', serial: 1, lineage: 'bench', resources }),
);
writeFileSync(
  join(directory, 'cli.tfrc'),
  `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(TERRAFORM_MIRROR)}\n  }\n}\n`,
);

const env = {
  HOME: directory,
  TF_CLI_CONFIG_FILE: join(directory, 'cli.tfrc'),
  CHECKPOINT_DISABLE: '1',
  GCE_METADATA_HOST: denyAllHost,
  HTTP_PROXY: `http://${denyAllHost}`,
  HTTPS_PROXY: `http://${denyAllHost}`,
};
const runTerraform = (...args: string[]) =>
  measureProgram(TERRAFORM, [...args, '-no-color', '-input=false'], { cwd, env });
await runTerraform('init');
// Terraform rewrites the state with every attribute, so both programs read a state of its own making.
await runTerraform('apply', '-refresh-only', '-auto-approve', '-backup=-');

async function measureRefresh() {
  cloud.requests.length = 0;
  const measurement = await runTerraform('plan', '-refresh-only', '-detailed-exitcode');
  const requestedPaths = new Set(cloud.requests.map(({ path }) => path));
  if (requestedPaths.size !== byPath.size)
    throw new Error(`Terraform read ${requestedPaths.size} of ${byPath.size} resources`);
  return measurement;
}

async function measureDiscover() {
  const measurement = await measureCommand(['discover', cwd, '--consent', 'gcp', '--endpoint', cloud.url]);
  if (!measurement.stdout.includes('0 changed, 0 unmanaged, 0 missing, 2,000 in sync'))
    throw new Error(`Unexpected result:\n${measurement.stdout}`);
  return measurement;
}

const [planMeasurement, discoverMeasurement] = await measureMedians(7, measureRefresh, measureDiscover);
console.log(MACHINE_DESCRIPTION);
console.log(
  `2,000 resources: terraform plan -refresh-only ${planMeasurement.seconds.toFixed(1)} s, discover ${discoverMeasurement.seconds.toFixed(2)} s`,
);
console.log(`${(planMeasurement.seconds / discoverMeasurement.seconds).toFixed(1)} times faster (target: 40)`);
await cloud.close();
denyAllServer.close().closeAllConnections();
