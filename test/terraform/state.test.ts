import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { readTree } from '../support/directories.ts';
import { buildSensitivePath, buildStateFromAttributes } from './support/state.ts';
import { buildTopicBlock, readTerraformFiles } from './support/workspace.ts';

const applied = readTree(fileURLToPath(new URL('fixtures/applied', import.meta.url)));
const getStageSource = (stage: string) => ({
  'main.tf': applied[`${stage}/main.tf`],
  'queue/main.tf': applied[`${stage}/queue/main.tf`],
});
const toBoundFiles = (path: string) => [{ root: null, path }];
const getPendingByAddress = ({ resources }) =>
  Object.fromEntries(resources.filter(({ pending }) => pending).map(({ address, pending }) => [address, pending]));

describe('what real Terraform wrote', () => {
  it('reads the same from the state, from show -json of it, and from UTF-16', async () => {
    const { resources } = await readTerraformFiles({ 'terraform.tfstate': applied['state.json'] });
    expect(resources).toHaveLength(10);
    expect((await readTerraformFiles({ 'terraform.tfstate': applied['shown-state.json'] })).resources).toEqual(
      resources,
    );
    const powerShell = Buffer.from(`\ufeff${applied['state.json'].replaceAll('\n', '\r\n')}`, 'utf16le');
    expect((await readTerraformFiles({ 'terraform.tfstate': powerShell })).resources).toEqual(resources);
  });

  it('pairs each object with the block that made it', async () => {
    const analysis = await readTerraformFiles({
      ...getStageSource('before'),
      'terraform.tfstate': applied['state.json'],
    });
    expect([getPendingByAddress(analysis), analysis.warnings]).toEqual([{}, []]);
    expect(analysis.byAddress['google_storage_bucket.files["logs"]']).toMatchObject({
      declaredAt: { file: 'main.tf', line: 11 },
      stateFile: 'terraform.tfstate',
      code: { name: 'shop-logs', location: 'eu' },
      state: { name: 'shop-logs', location: 'EU' },
      notes: [expect.stringContaining('tainted')],
    });
  });

  it('derives from the source alone the id that the apply gave', async () => {
    const address = 'module.queue.google_pubsub_subscription.this';
    const [source, state] = [
      await readTerraformFiles(getStageSource('before')),
      await readTerraformFiles({ 'terraform.tfstate': applied['state.json'] }),
    ];
    expect([source.byAddress[address].code.topic, state.byAddress[address].state.topic]).toEqual(
      Array(2).fill('projects/shop-prod/topics/queue'),
    );
  });

  it.each([
    ['source and state', { ...getStageSource('after'), 'terraform.tfstate': applied['state.json'] }, {}],
    [
      'source and a plan',
      { ...getStageSource('after'), 'plan.json': applied['plan.json'] },
      { plans: toBoundFiles('plan.json') },
    ],
    ['a plan alone', { 'plan.json': applied['plan.json'] }, { plans: toBoundFiles('plan.json') }],
  ])('follows moved, import and removed as the plan does, from %s', async (_, files, options) => {
    const analysis = await readTerraformFiles(files, options);
    const changes = JSON.parse(applied['plan.json']).resource_changes;
    expect(analysis.addresses).toEqual(changes.map(({ address }) => address).sort());
    expect(getPendingByAddress(analysis)).toEqual({
      'google_pubsub_topic.added': 'not_applied',
      'google_pubsub_topic.adopted': 'not_applied',
      'google_pubsub_topic.dropped': 'removed',
    });
    expect(analysis.byAddress['google_pubsub_topic.adopted'].importId).toBe('projects/shop-prod/topics/adopted');
    expect(analysis.byAddress['google_storage_bucket.files["media.v2"]']).toMatchObject({
      code: { labels: { team: 'data' } },
      state: { labels: { team: 'shop' } },
    });
    expect(analysis.text).not.toContain('planted-secret');
  });

  it.each(['state.json', 'shown-state.json'])(
    'withholds a sensitive name from %s, with the unmarked ids made of it',
    async (name) => {
      const { text, byAddress } = await readTerraformFiles({ 'terraform.tfstate': applied[name] });
      expect(applied[name]).toContain('topics/planted-secret-name');
      expect(text).not.toContain('planted-secret');
      expect(byAddress['google_pubsub_subscription.copy'].state).toMatchObject({ name: 'copy', project: 'shop-prod' });
      expect(byAddress['google_pubsub_subscription.copy'].state).not.toHaveProperty('labels');
    },
  );
});

describe('state', () => {
  it('reads version 3, with its flat attributes, modules and deposed objects', async () => {
    const attributes = {
      name: 'web',
      'allow.#': '1',
      'allow.1486.protocol': 'tcp',
      'allow.1486.ports.#': '2',
      'allow.1486.ports.0': '80',
      'allow.1486.ports.1': '443',
      disabled: 'false',
    };
    const bucket = {
      primary: { id: 'b', attributes: { 'labels.%': '1', 'labels.a.b': 'c' } },
      deposed: [{ id: 'old', attributes: {} }],
    };
    const modules = [
      { path: ['root'], resources: { 'google_compute_firewall.web.1': { primary: { id: 'web', attributes } } } },
      {
        path: ['root', 'm'],
        resources: { 'google_storage_bucket.b': bucket, 'data.google_project.p': { primary: {} } },
      },
    ];
    const { resources } = await readTerraformFiles({ 'terraform.tfstate': { version: 3, modules } });
    expect(resources).toMatchObject([
      {
        address: 'google_compute_firewall.web[1]',
        state: { allow: [{ protocol: 'tcp', ports: ['80', '443'] }], disabled: false },
      },
      { address: 'module.m.google_storage_bucket.b', state: { labels: { 'a.b': 'c' } } },
      { address: 'module.m.google_storage_bucket.b (deposed 1)', state: { id: 'old' }, pending: 'removed' },
    ]);
  });

  it.each([
    ['is encrypted by OpenTofu', { encrypted_data: 'AAAA', encryption_version: 'v0' }, 'tofu state pull'],
    [
      'is not valid JSON: it ends early',
      '{"version": 4, "resources": [{"password": "planted-secret',
      'terraform state pull',
    ],
    ['has state version 5', { version: 5 }, 'terraform state pull'],
    ['holds the settings of a backend', { version: 3, backend: { type: 'gcs' } }, 'terraform state pull'],
    ['is not a Terraform state', [1], 'terraform state pull'],
    ['is a binary plan', 'PK\u0003\u0004', 'terraform show -json'],
    ['is empty', '', 'terraform state pull'],
  ])('says that a file %s, and continues with the others', async (problem, content, advice) => {
    const { addresses, blockers, warnings, text } = await readTerraformFiles({
      'a.tfstate': buildStateFromAttributes({ 'google_pubsub_topic.a': {} }),
      'b.tfstate': content,
    });
    expect(addresses).toEqual(['a.tfstate::google_pubsub_topic.a']);
    expect(blockers).toMatchObject([
      {
        at: { file: 'b.tfstate' },
        types: null,
        message: expect.stringContaining(problem),
        advice: expect.stringContaining(advice),
      },
    ]);
    expect(warnings).toHaveLength(1);
    expect(text).not.toContain('planted');
  });

  it('adds a blocker for a malformed entry', async () => {
    const state = buildStateFromAttributes({ 'google_pubsub_topic.a': {} });
    const { addresses, blockers } = await readTerraformFiles({
      'terraform.tfstate': { ...state, resources: [...state.resources, { type: 7 }] },
    });
    expect([addresses, blockers[0].message]).toEqual([['google_pubsub_topic.a'], 'This state has 1 malformed entry.']);
  });

  it('determines a count that the source does not', async () => {
    const { namesByAddress, resources } = await readTerraformFiles({
      'main.tf': `variable "names" {}\n${buildTopicBlock('t', '"t-${each.key}"', 'for_each = var.names')}${buildTopicBlock('none', '"x"', 'count = length(var.names)')}`,
      'terraform.tfstate': buildStateFromAttributes({ 'google_pubsub_topic.t["a"]': { name: 't-a' } }),
    });
    expect([namesByAddress, resources[0].pending]).toEqual([{ 'google_pubsub_topic.t["a"]': 't-a' }, null]);
  });

  it('does not call an object removed when the block that declares it is broken', async () => {
    const state = buildStateFromAttributes({ 'google_pubsub_topic.broken': {}, 'google_pubsub_topic.gone': {} });
    const analysis = await readTerraformFiles({
      'main.tf': buildTopicBlock('broken', '= 1'),
      'terraform.tfstate': state,
    });
    expect([getPendingByAddress(analysis), analysis.blockers]).toEqual([{ 'google_pubsub_topic.gone': 'removed' }, []]);
  });
});

describe('a sensitive variable', () => {
  const variable = 'variable "hidden" {\n sensitive = true\n}\n';

  it('reaches nothing through a module, a key, an import, a provider or a failure', async () => {
    const { text, addresses } = await readTerraformFiles({
      'terraform.tfvars': 'hidden = "planted-secret"',
      'main.tf': `${variable}provider "google" {\n project = var.hidden\n}\nmodule "m" {\n source = "./m"\n name = "a-\${var.hidden}"\n}
        import {\n to = google_pubsub_topic.fails\n id = var.hidden\n}
        ${buildTopicBlock('keyed', 'each.key', 'for_each = nonsensitive(toset([var.hidden]))')}${buildTopicBlock('fails', '{ a = 1 }[var.hidden]')}${buildTopicBlock('out', 'module.m.name')}`,
      'm/main.tf': `variable "name" {}\noutput "name" {\n value = google_pubsub_topic.inner.id\n}\n${buildTopicBlock('inner', 'base64encode(var.name)')}`,
      'terraform.tfstate': buildStateFromAttributes({
        'google_pubsub_topic.keyed["planted-secret"]': {
          name: 'planted-secret',
          id: 'projects/p/topics/planted-secret',
        },
      }),
    });
    expect(text).not.toMatch(/planted|YS1wbGFu/);
    expect(addresses).toContain('google_pubsub_topic.keyed["(sensitive 1)"]');
  });

  it('is withheld from a state that does not mark it', async () => {
    const { text, resources } = await readTerraformFiles({
      'terraform.tfvars': 'hidden = "planted"',
      'main.tf': variable + buildTopicBlock('t', '"t-${var.hidden}"'),
      'terraform.tfstate': buildStateFromAttributes({
        'google_pubsub_topic.t': {
          name: 't-planted',
          id: 'topics/t-planted',
          project: 'shop',
          labels: { planted: 'x' },
        },
      }),
    });
    expect([resources[0].state, text.includes('planted')]).toEqual([{ project: 'shop' }, false]);
  });

  it('does not take a common word out of other values', async () => {
    const { byAddress } = await readTerraformFiles({
      'terraform.tfstate': buildStateFromAttributes({
        'google_sql_user.u': { name: 'admin', id: 'admin//main', $sensitive_attributes: [buildSensitivePath('name')] },
        'google_project_iam_member.m': { role: 'roles/storage.admin' },
      }),
    });
    expect([byAddress['google_sql_user.u'].state, byAddress['google_project_iam_member.m'].state]).toEqual([
      {},
      { role: 'roles/storage.admin' },
    ]);
  });

  it('leaves the names of config vars, whose entire map is marked', async () => {
    const app = {
      name: 'web',
      sensitive_config_vars: { KEY: 'planted-secret' },
      $sensitive_attributes: [buildSensitivePath('sensitive_config_vars')],
    };
    expect(
      (await readTerraformFiles({ 'terraform.tfstate': buildStateFromAttributes({ 'heroku_app.a': app }) }))
        .resources[0].state,
    ).toEqual({
      name: 'web',
      sensitive_config_vars: { KEY: null },
    });
  });

  it('is not read from a field of state that is neither retained nor identifying', async () => {
    const { namesByAddress } = await readTerraformFiles({
      'main.tf': `resource "random_password" "p" {}\n${buildTopicBlock('t', 'random_password.p.result')}`,
      'terraform.tfstate': buildStateFromAttributes({ 'random_password.p': { result: 'planted-secret' } }),
    });
    expect(namesByAddress).toEqual({ 'google_pubsub_topic.t': '<*>' });
  });
});
