import { afterAll, expect, it } from 'vitest';
import { capture } from '../../src/api/capture.ts';
import { parse } from '../../src/api/parse.ts';
import { createGcpService } from '../cloud/gcp.ts';
import { buildMockAsset } from '../cloud/gcp-resources.ts';
import { startCloud } from '../cloud/server.ts';
import { createStateBucketService } from '../cloud/state-bucket.ts';
import { createFakeClock } from '../support/capture.ts';
import { FAKE_CREDENTIALS } from '../support/command.ts';
import { createTempDirectory, readJsonAtPath } from '../support/directories.ts';
import { buildStateFromAttributes } from './support/state.ts';

// Forty roots on a gcs backend. The first ten call a registry module that is not downloaded, and one serves two stages.
const teams = Array.from({ length: 39 }, (_, index) => ({
  name: `team${index}`,
  project: index < 10 ? 'shop-net' : 'shop-prod',
  hasModule: index < 10,
}));
const stages = ['dev', 'prod'];

const buildHeader = (prefix: string, project: string) =>
  `terraform {\n backend "gcs" {\n bucket = "states"\n prefix = "${prefix}"\n }\n}\nprovider "google" {\n project = "${project}"\n}\n`;
const buildTopicBlock = (name: string, retention: string) =>
  `resource "google_pubsub_topic" "t" {\n name = "${name}"\n message_retention_duration = "${retention}"\n}\n`;
const buildStateAttributes = (project: string, name: string, retention = '600s') => ({
  project,
  name,
  message_retention_duration: retention,
});
const buildLiveAsset = (project: string, name: string, retention = '600s') =>
  buildMockAsset('pubsub/Topic', `projects/${project}/topics/${name}`, { messageRetentionDuration: retention });

const files = {
  'app/main.tf': `variable "stage" {}\n${buildHeader('app', 'shop-${var.stage}')}${buildTopicBlock('app-${var.stage}', '600s')}`,
  ...Object.fromEntries(stages.map((stage) => [`app/${stage}.tfvars`, `stage = "${stage}"`])),
};
const objects = Object.fromEntries(
  stages.map((stage) => [
    `states/app/${stage}.tfstate`,
    buildStateFromAttributes({ 'google_pubsub_topic.t': buildStateAttributes(`shop-${stage}`, `app-${stage}`) }),
  ]),
);
const assets = Object.fromEntries(
  ['shop-dev', 'shop-prod', 'shop-net'].map((project) => [project, [buildLiveAsset(project, 'planted')]]),
);
for (const stage of stages) assets[`shop-${stage}`].push(buildLiveAsset(`shop-${stage}`, `app-${stage}`));

/** Code, state and live, in which each of three roots has one side that differs. */
const SIDES = { team20: ['600s', '600s', '900s'], team21: ['900s', '600s', '600s'], team22: ['900s', '600s', '900s'] };
for (const { name, project, hasModule } of teams) {
  const [code, state, actual] = SIDES[name] ?? ['600s', '600s', '600s'];
  files[`${name}/main.tf`] =
    buildHeader(name, project) +
    buildTopicBlock(name, code) +
    (hasModule ? 'module "m" {\n source = "shop/queue/google"\n}\n' : '');
  objects[`states/${name}/default.tfstate`] = buildStateFromAttributes({
    'google_pubsub_topic.t': buildStateAttributes(project, name, state),
    ...(hasModule && { 'module.m.google_pubsub_topic.inner': buildStateAttributes(project, `${name}-inner`) }),
  });
  assets[project].push(
    buildLiveAsset(project, name, actual),
    ...(hasModule ? [buildLiveAsset(project, `${name}-inner`)] : []),
  );
}
const stacks = [
  ...teams.map(({ name }) => ({ name, root: name })),
  ...stages.map((stage) => ({
    name: `app-${stage}`,
    root: 'app',
    workspace: stage,
    var_files: [`app/${stage}.tfvars`],
  })),
];

const projects = Object.entries(assets).map(([id, projectAssets], index) => ({
  id,
  number: `10000000000${index}`,
  assets: projectAssets,
}));
const cloud = await startCloud([createGcpService({ projects }), createStateBucketService(objects)]);
afterAll(() => cloud.close());

async function captureAndParse(extraFiles: object, sources: ('gcp' | 'state')[]) {
  const options = { directory: createTempDirectory({ ...files, ...extraFiles }), clock: createFakeClock() };
  const captureOptions = {
    env: FAKE_CREDENTIALS,
    endpoint: cloud.url,
    consent: ['gcp' as const],
    projects: Object.keys(assets),
  };
  for (const source of sources) await capture(source, { ...options, ...captureOptions });
  const { run } = await parse(options);
  const { resources, gaps } = readJsonAtPath(run, 'drift-report.json');
  const topics = resources.filter(({ type }) => type === 'google_pubsub_topic');
  const planted = Object.fromEntries(
    topics
      .filter(({ name }) => name === 'planted')
      .map(({ scope, verdict, likely, reason }) => [scope, likely ? `likely ${likely}: ${reason}` : verdict]),
  );
  return { planted, others: topics.filter(({ name }) => name !== 'planted'), gaps };
}

it('with captured states, calls every planted resource unmanaged and gives each difference its cause', async () => {
  const { planted, others } = await captureAndParse({ '.stocktake.yaml': { stacks } }, ['gcp', 'state']);
  expect(planted).toEqual({ 'shop-dev': 'unmanaged', 'shop-prod': 'unmanaged', 'shop-net': 'unmanaged' });
  expect(others).toHaveLength(51);
  const changed = others
    .filter(({ verdict }) => verdict !== 'in_sync')
    .map(({ name, differences }) => [name, differences[0]?.cause]);
  expect(Object.fromEntries(changed)).toEqual({
    team20: 'changed_outside_terraform',
    team21: 'not_applied',
    team22: 'state_stale',
  });
});

it.each([
  ['with stacks', { '.stocktake.yaml': { stacks } }],
  ['with no configuration file', {}],
])('without states and %s, marks as unverified only the project of the absent modules', async (_, extraFiles) => {
  const { planted, others, gaps } = await captureAndParse(extraFiles, ['gcp']);
  expect(planted).toEqual({
    'shop-dev': 'unmanaged',
    'shop-prod': 'unmanaged',
    'shop-net': 'likely unmanaged: absent_module',
  });
  expect(others.filter(({ verdict }) => verdict === 'unmanaged' || verdict === 'missing')).toEqual([]);
  expect(gaps.find(({ reason }) => reason === 'remote_backend').advice).toContain('stocktake capture state');
});
