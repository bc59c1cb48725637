import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { createGcpService } from '../cloud/gcp.ts';
import { createHerokuService } from '../cloud/heroku.ts';
import { createOpenaiService } from '../cloud/openai.ts';
import { startCloud } from '../cloud/server.ts';
import { COST_TABLE, COST_TABLE_NAME } from '../spend/samples.ts';
import { FAKE_CREDENTIALS, runStocktake, startStocktake } from '../support/command.ts';
import { createTempDirectory, readJsonAtPath, readTree } from '../support/directories.ts';
import { createBucketAsset, createBucketState, createProject, declareBucket, PROVIDER_BLOCK } from './support.ts';

const declareApp = (name: string) => `resource "heroku_app" "${name}" {\n name = "${name}"\n region = "us"\n}\n`;
const listSources = (run: string, directory = 'live-capture') =>
  readJsonAtPath(run, directory, 'manifest.json').sources;
const serveBuckets = (names: string[], more = {}) =>
  createGcpService({
    projects: [
      {
        id: 'shop',
        number: '111',
        assets: names.map((name) => ({ ...createBucketAsset(name), data: { name, location: 'US' } })),
        ...more,
      },
    ],
  });

it('retains an OpenAI month when another is captured, and replaces the same month', async () => {
  const project = createProject();
  const captureSource = (month: string, amount: number) =>
    project.captureFrom(
      'openai',
      [createOpenaiService({ costs: [{ day: `${month}-05`, line_item: 'gpt-5, input', amount }] })],
      ['--month', month],
    );
  await captureSource('2025-10', 10);
  await captureSource('2025-11', 20);
  await captureSource('2025-11', 25);
  expect((await project.spend()).totals).toEqual(['2025-10 10.00', '2025-11 25.00']);
  expect(listSources(project.run, 'openai-capture')).toHaveLength(2);
});

it("retains one Heroku account's apps when another is captured, and still finds a deleted one", async () => {
  const project = createProject({ 'main.tf': ['shop', 'blog'].map(declareApp).join('') });
  const captureSource = (email: string, ...names: string[]) =>
    project.captureFrom('heroku', [createHerokuService({ email, apps: names.map((name) => ({ name })) })]);
  await captureSource('a@example.com', 'shop');
  await captureSource('b@example.com', 'blog');
  expect((await project.parse()).verdicts).toEqual({ shop: 'in_sync', blog: 'in_sync' });
  await captureSource('a@example.com');
  expect((await project.parse()).verdicts).toEqual({ shop: 'missing', blog: 'in_sync' });
});

it('retains a piped state when one of another lineage or a lower serial follows', async () => {
  const project = createProject({ 'main.tf': `${PROVIDER_BLOCK}variable "name" {}\n${declareBucket('${var.name}')}` });
  const pipeState = (name: string, lineage: string, serial: number) =>
    project.runOrThrow(['capture', 'state'], {
      input: JSON.stringify(
        createBucketState([name], { lineage: `${lineage.repeat(8)}-1111-1111-1111-111111111111`, serial }),
      ),
    });
  await project.importAssets(['prod', 'dev', 'next'].map((name) => createBucketAsset(name)));
  await pipeState('prod', 'a', 5);
  await pipeState('dev', 'b', 1);
  await pipeState('next', 'a', 4);
  expect((await project.parse()).verdicts).toEqual({ prod: 'in_sync', dev: 'in_sync', next: 'unmanaged' });
  await pipeState('next', 'a', 6);
  expect((await project.parse()).verdicts).toEqual({ prod: 'unmanaged', dev: 'in_sync', next: 'in_sync' });
});

it('joins an export of policies to an earlier one of resources, and lets a complete one replace its like', async () => {
  const project = createProject({ 'main.tf': PROVIDER_BLOCK + declareBucket('data') });
  const { resource: _, ...bucket } = createBucketAsset('data');
  const policies = {
    assets: [{ ...bucket, iamPolicy: { bindings: [{ role: 'roles/storage.objectViewer', members: ['allUsers'] }] } }],
  };
  await project.importAssets([createBucketAsset('data')], ['--complete'], 'resources.json');
  await project.importAssets(policies, ['--complete'], 'iam.json');
  const joined = await project.parse();
  expect(joined.verdicts).toEqual({ data: 'in_sync', 'roles/storage.objectViewer allUsers': 'unmanaged' });
  expect(readJsonAtPath(project.run, 'drift-report.json').gaps).toEqual([]);
  await project.importAssets([], ['--complete'], 'resources.json');
  expect((await project.parse()).verdicts.data).toBe('missing');
});

it('retains a capture when the next one is denied, and says so with exit code 4', async () => {
  const project = createProject({ 'main.tf': PROVIDER_BLOCK + declareBucket('data') });
  await project.captureFrom('gcp', [serveBuckets(['data', 'rogue'])]);
  await project.captureFrom('gcp', [serveBuckets([], { denied: true })]);
  expect(await project.parse(['--fail-on', 'missing'])).toMatchObject({
    code: 4,
    verdicts: { data: 'in_sync', rogue: 'unmanaged' },
  });
  await project.captureFrom('gcp', [serveBuckets(['data'])]);
  const replaced = await project.parse(['--fail-on', 'drift']);
  expect([replaced.code, replaced.verdicts, listSources(project.run).length]).toEqual([0, { data: 'in_sync' }, 1]);
});

it.each([
  ['gcp', () => serveBuckets(['data']), /assets$/, PROVIDER_BLOCK + declareBucket('data')],
  ['heroku', () => createHerokuService({ apps: [{ name: 'data' }] }), /buildpack-installations$/, declareApp('data')],
])('retains a capture of %s when the next one is interrupted', async (provider, serve, stalled, source) => {
  const project = createProject({ 'main.tf': source });
  await project.captureFrom(provider, [serve()]);
  const reached = Promise.withResolvers<void>();
  const stallRequest = ({ path }) => (stalled.test(path) ? (reached.resolve() ?? { fault: 'stall' }) : undefined);
  const cloud = await startCloud([stallRequest, serve()]);
  onTestFinished(cloud.close);
  const args = ['capture', provider, '--consent', provider, '--endpoint', cloud.url, '--run', project.run];
  const { child, result } = startStocktake(args, { cwd: project.directory, env: FAKE_CREDENTIALS });
  await reached.promise;
  child.kill('SIGINT');
  expect((await result).code).toBe(130);
  expect((await project.parse()).verdicts).toEqual({ data: 'in_sync' });
  expect(listSources(project.run).map(({ status }) => status)).toEqual(['complete', 'interrupted']);
});

it("retains a received run's spend without the sender's billing file, until other files are given", async () => {
  const sender = createProject({ 'main.tf': PROVIDER_BLOCK + declareBucket('data'), [COST_TABLE_NAME]: COST_TABLE });
  await sender.parse();
  const receiver = createProject({
    'main.tf': PROVIDER_BLOCK + declareBucket('data'),
    'other.csv': COST_TABLE.replaceAll('2026-01', '2026-03'),
  });
  cpSync(sender.run, receiver.run, { recursive: true });
  for (const _ of [1, 2]) await receiver.parse();
  for (const file of ['spend-profile.json', 'billing-profile.json']) {
    const { generated_at: _, ...stored } = readJsonAtPath(sender.run, file);
    expect(readJsonAtPath(receiver.run, file)).toMatchObject(stored);
  }
  expect((await receiver.spend()).totals).toEqual(['2026-01 1444.11']);
  expect((await receiver.spend(['--billing', 'other.csv'])).totals).toEqual(['2026-03 1444.11']);
});

it('refuses to replace a comparison from a directory without its Terraform', async () => {
  const project = createProject({ 'main.tf': PROVIDER_BLOCK + declareBucket('data') });
  await project.importAssets([createBucketAsset('data')]);
  await project.parse();
  rmSync(join(project.directory, 'main.tf'));
  expect(await project.parse()).toMatchObject({ code: 2, verdicts: { data: 'in_sync' } });
  expect(await project.parse(['--force'])).toMatchObject({ code: 0, verdicts: { data: 'unverified' } });
});

it('puts captures that start together into one run', async () => {
  const cloud = await startCloud([serveBuckets([]), createHerokuService({}), createOpenaiService()], { latency: 20 });
  onTestFinished(cloud.close);
  const cwd = createTempDirectory({ 'main.tf': PROVIDER_BLOCK + declareBucket('data') });
  const results = await Promise.all(
    ['gcp', 'heroku', 'openai'].map((provider) =>
      runStocktake(['capture', provider, '--consent', provider, '--endpoint', cloud.url], {
        cwd,
        env: FAKE_CREDENTIALS,
      }),
    ),
  );
  const [name, ...others] = readdirSync(join(cwd, '.migration')).filter((each) => each !== '.gitignore');
  expect([results.map(({ code }) => code), others]).toEqual([[0, 0, 0], []]);
  expect(
    listSources(join(cwd, '.migration', name))
      .map(({ provider }) => provider)
      .sort(),
  ).toEqual(['gcp', 'heroku']);
});

it('retains added claims when evidence init is run again, and archives them for another task', async () => {
  const cwd = createTempDirectory({ 'README.md': '# Shop\n' });
  const runEvidence = (...args: string[]) => runStocktake(['evidence', ...args], { cwd });
  const listFilesWithClaim = () =>
    Object.entries(readTree(`${cwd}/agents/memory/knowledge/session`)).flatMap(([file, text]) =>
      text.includes('Phones are optional') ? [file] : [],
    );
  await runEvidence('init', '--task', 'Add a phone');
  await runEvidence('add', '--bucket', 'gaps', '--claim', 'Phones are optional');
  await runEvidence('init', '--task', 'Add a phone');
  expect(listFilesWithClaim()).toEqual(['evidence-report.md']);
  await runEvidence('init', '--task', 'Remove a fax');
  expect(listFilesWithClaim()).toEqual(['archive/1/evidence-report.md']);
});
