import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { capture, planCapture } from '../../src/api/capture.ts';
import { checkAgainstAllowlists } from '../../src/pipeline/verify-allowlist.ts';
import { openCaptures } from '../../src/run/captures.ts';
import { startCloud } from '../cloud/server.ts';
import { createStateBucketService } from '../cloud/state-bucket.ts';
import { createFakeClock } from '../support/capture.ts';
import { FAKE_CREDENTIALS } from '../support/command.ts';
import { createTempDirectory, readTree } from '../support/directories.ts';
import { readTerraformDirectory } from '../terraform/support/read.ts';
import { buildStateFromAttributes } from '../terraform/support/state.ts';
import { buildTopicBlock } from '../terraform/support/workspace.ts';

const REAL_STATE = readFileSync(new URL('../terraform/fixtures/applied/state.json', import.meta.url));
const buildGcsRoot = (settings: string) => `terraform {\n backend "gcs" {\n${settings}\n }\n}\n${buildTopicBlock('t')}`;
const buildTopicState = (name: string) =>
  buildStateFromAttributes(
    {
      'google_pubsub_topic.t': { name, never_heard_of: 'planted-secret', $private: 'planted-secret' },
      'random_password.p': { id: 'planted-secret' },
    },
    { outputs: { password: { value: 'planted-secret' } } },
  );
const pipeState = (directory: string, state: unknown, stack?: string) =>
  capture('state', {
    directory,
    stack,
    clock: createFakeClock(),
    stateContent: state instanceof Uint8Array ? state : Buffer.from(JSON.stringify(state)),
  });
const readCapturedStates = async (directory: string, run: string) => {
  const { resources } = await readTerraformDirectory(directory, { captures: openCaptures(run) });
  return Object.fromEntries(resources.map(({ address, state }) => [address, state]));
};

describe('from standard input', () => {
  it('stores what reads like the state itself, with no secret and no unlisted field', async () => {
    const directory = createTempDirectory();
    const { run } = await pipeState(directory, REAL_STATE);
    const { resources } = await readTerraformDirectory(createTempDirectory({ 'terraform.tfstate': REAL_STATE }));
    expect(await readCapturedStates(directory, run)).toEqual(
      Object.fromEntries(resources.map(({ address, state }) => [address, state])),
    );
    expect(JSON.stringify(readTree(directory))).not.toContain('planted-secret');
    expect(checkAgainstAllowlists(openCaptures(run)).problems).toEqual([]);
  });

  it('keeps one state for each root, and replaces only the one that is captured again', async () => {
    const directory = createTempDirectory({ 'a/main.tf': buildGcsRoot(''), 'b/main.tf': buildGcsRoot('') });
    await pipeState(directory, buildTopicState('first'), 'a');
    await pipeState(directory, buildTopicState('second'), './b/');
    const { run } = await pipeState(directory, buildTopicState('third'), 'a');
    expect(await readCapturedStates(directory, run)).toEqual({
      'a::google_pubsub_topic.t': { name: 'third' },
      'b::google_pubsub_topic.t': { name: 'second' },
    });
    expect(JSON.stringify(readTree(directory))).not.toContain('planted-secret');
  });

  it('asks whose state it is, and stores nothing that it cannot read', async () => {
    const directory = createTempDirectory({ 'a/main.tf': buildGcsRoot(''), 'b/main.tf': buildGcsRoot('') });
    await expect(pipeState(directory, buildTopicState('x'))).rejects.toThrow(
      '--stack NAME. The roots and stacks are: a, b.',
    );
    await expect(pipeState(directory, buildTopicState('x'), 'c')).rejects.toThrow('no root or stack has that name');
    await expect(pipeState(directory, { encrypted_data: '' }, 'a')).rejects.toThrow(
      /encrypted by OpenTofu. Nothing was stored.*tofu state pull/,
    );
    await expect(pipeState(directory, REAL_STATE.subarray(0, 900), 'a')).rejects.toThrow('it ends early');
    expect(Object.keys(readTree(directory)).filter((path) => path.includes('live-capture'))).toEqual([]);
  });
});

describe('from gcs backends', async () => {
  const objects = {
    'states/a/default.tfstate': buildTopicState('a'),
    'states/b/prod.tfstate': buildTopicState('b'),
    'states/denied/default.tfstate': 403,
    'states/encrypted/default.tfstate': { encrypted_data: 'planted-secret' },
    'states/kms/default.tfstate': [403, 'Permission denied on Cloud KMS key.'],
    'states/quota/default.tfstate': [
      403,
      'a@example.com does not have serviceusage.services.use access to the project.',
    ],
    'states/supplied/default.tfstate': [400, 'The target object is encrypted by a customer-supplied encryption key.'],
    'states/unnamed/default.tfstate': buildTopicState('never read'),
  };
  const cloud = await startCloud([createStateBucketService(objects)]);
  afterAll(() => cloud.close());
  const roots = ['a', 'absent', 'b', 'denied', 'encrypted'].map((name) => [
    `${name}/main.tf`,
    buildGcsRoot(`bucket = "states"\nprefix = "${name}"`),
  ]);
  const createWorkspace = () =>
    createTempDirectory({
      ...Object.fromEntries(roots),
      'b/.terraform/environment': 'prod',
      'partial/main.tf': buildGcsRoot(''),
    });
  const getCaptureOptions = (directory: string) => ({
    directory,
    env: FAKE_CREDENTIALS,
    endpoint: cloud.url,
    clock: createFakeClock(),
  });

  it('shows each object before consent, and sends nothing without it', async () => {
    const directory = createWorkspace();
    expect(JSON.stringify(await planCapture('state', getCaptureOptions(directory)))).toMatch(
      /gs:\/\/states\/b\/prod.tfstate.*for partial/,
    );
    await expect(capture('state', getCaptureOptions(directory))).rejects.toThrow('No consent');
    expect([cloud.requests, existsSync(join(directory, '.migration'))]).toEqual([[], false]);
  });

  it('reads the objects that the blocks name and no others, and a failure affects only its own root', async () => {
    const directory = createWorkspace();
    const { run, gaps } = await capture('state', { ...getCaptureOptions(directory), consent: ['gcp'] });
    const requested = cloud.requests.splice(0).map(({ method, path, query }) => `${method} ${path}?${query}`);
    const expectedObjects = ['a%2Fdefault', 'absent%2Fdefault', 'b%2Fprod', 'denied%2Fdefault', 'encrypted%2Fdefault'];
    expect(requested.sort()).toEqual(
      expectedObjects.map((name) => `GET /storage/v1/b/states/o/${name}.tfstate?alt=media`),
    );
    expect(Object.fromEntries(gaps.map(({ scope, reason }) => [scope, reason]))).toEqual({
      absent: 'not_found',
      denied: 'denied',
      encrypted: 'malformed',
    });

    const { resources, blockers } = await readTerraformDirectory(directory, { captures: openCaptures(run) });
    expect(resources.flatMap(({ state }) => state?.name ?? [])).toEqual(['a', 'b']);
    expect(blockers.map(({ root }) => root)).toEqual(['absent', 'denied', 'encrypted', 'partial']);
    expect(String(blockers[1].advice)).toContain('roles/storage.objectViewer');
    expect(String(blockers[1].advice).match(/--stack/g)).toHaveLength(1);
    expect(JSON.stringify(readTree(directory))).not.toContain('planted-secret');
    expect(checkAgainstAllowlists(openCaptures(run)).problems).toEqual([]);
  });

  it.each([
    ['', 'default'],
    ['/', 'default'],
    ['//envs/prod/', 'envs/prod/default'],
    ['./envs//prod', 'envs/prod/default'],
    ['envs/dev/../prod', 'envs/prod/default'],
  ])('cleans the prefix "%s" as the backend does', async (prefix, object) => {
    const directory = createTempDirectory({ 'main.tf': buildGcsRoot(`bucket = "states"\nprefix = "${prefix}"`) });
    expect(JSON.stringify(await planCapture('state', getCaptureOptions(directory)))).toContain(
      `gs://states/${object}.tfstate`,
    );
  });

  it.each([
    ['kms', 'roles/cloudkms.cryptoKeyEncrypterDecrypter'],
    ['quota', 'roles/serviceusage.serviceUsageConsumer'],
    ['supplied', 'encryption_key'],
  ])('advises on the refusal of the %s state', async (prefix, advice) => {
    const directory = createTempDirectory(
      Object.fromEntries(
        ['a', prefix].map((name) => [`${name}/main.tf`, buildGcsRoot(`bucket = "states"\nprefix = "${name}"`)]),
      ),
    );
    const { gaps } = await capture('state', { ...getCaptureOptions(directory), consent: ['gcp'] });
    expect(gaps).toMatchObject([{ scope: prefix, advice: expect.stringContaining(advice) }]);
  });

  it.each([
    ['reads a state without a quota project that is refused', undefined, []],
    [
      'reports that quota project when the bucket needs one',
      { status: 400 },
      [expect.stringContaining('serviceUsageConsumer')],
    ],
  ])('%s', async (_, responseWithoutQuotaProject, advice) => {
    const refusal = { status: 403, body: objects['states/quota/default.tfstate'][1] };
    cloud.services.unshift(({ path, headers }) =>
      path.includes('/o/b') ? (headers['x-goog-user-project'] ? refusal : responseWithoutQuotaProject) : undefined,
    );
    const directory = createWorkspace();
    const { gaps } = await capture('state', {
      ...getCaptureOptions(directory),
      consent: ['gcp'],
      quotaProject: 'theirs',
    });
    cloud.services.shift();
    expect(gaps.filter(({ scope }) => scope === 'b').map((gap) => gap.advice)).toEqual(advice);
  });

  it.each([
    ['USER_PROJECT_DENIED', 'roles/serviceusage.serviceUsageConsumer'],
    ['forbidden', 'roles/storage.objectViewer'],
  ])('selects the advice for a JSON error by its reason %s', async (reason, role) => {
    const body = JSON.stringify({ error: { code: 403, message: 'Denied.', errors: [{ reason }] } });
    cloud.services.unshift(({ path }) => (path.includes('/o/b') ? { status: 403, body } : undefined));
    const { gaps } = await capture('state', { ...getCaptureOptions(createWorkspace()), consent: ['gcp'] }).finally(() =>
      cloud.services.shift(),
    );
    expect(gaps.find(({ scope }) => scope === 'b').advice).toContain(role);
  });

  it('keeps a piped state when its object cannot be read', async () => {
    const directory = createWorkspace();
    await pipeState(directory, buildTopicState('piped'), 'denied');
    const { run } = await capture('state', { ...getCaptureOptions(directory), consent: ['gcp'] });
    expect((await readCapturedStates(directory, run))['denied::google_pubsub_topic.t']).toEqual({ name: 'piped' });
  });
});
