import { describe, expect, it } from 'vitest';
import { buildStateFromAttributes } from './support/state.ts';
import { buildTopicBlock, readTerraformFiles } from './support/workspace.ts';

const buildModuleCall = (name: string, source: string, extraArguments = '') =>
  `module "${name}" {\n source = "${source}"\n${extraArguments}\n}\n`;
const buildBackendBlock = (type: string, settings = '') => `terraform {\n backend "${type}" {\n${settings}\n }\n}\n`;
const listRootNames = ({ roots }) => roots.map(({ name }) => name);
const buildTopicState = (name: string, header = {}) =>
  buildStateFromAttributes({ 'google_pubsub_topic.t': { name, project: 'shop' } }, header);
const STAGED = `variable "stage" {\n default = "dev"\n}\n${buildTopicBlock('t', '"t-${var.stage}"', 'project = "shop"')}`;

describe('the search for roots', () => {
  it('takes each directory that no other calls, but no stateless module, example or test', async () => {
    const analysis = await readTerraformFiles({
      'live/a/main.tf': buildModuleCall('s', '../../shared'),
      'live/b/main.tf': buildTopicBlock('b'),
      'live/b/tests/setup/main.tf': buildModuleCall('b', '../..'),
      'shared/main.tf': buildTopicBlock('s'),
      'modules/unused/main.tf': buildTopicBlock('u'),
      'examples/plain/main.tf': buildTopicBlock('e'),
      'examples/applied/main.tf': buildTopicBlock('t'),
      'examples/applied/terraform.tfstate': buildTopicState('t'),
    });
    expect(analysis.addresses).toEqual([
      'examples/applied::google_pubsub_topic.t',
      'live/a::module.s.google_pubsub_topic.s',
      'live/b::google_pubsub_topic.b',
    ]);
  });

  it('says so when there are only modules, and reads one that is named', async () => {
    const files = { 'modules/m/main.tf': buildTopicBlock('t') };
    expect((await readTerraformFiles(files)).notices).toEqual([
      expect.stringContaining('Name a root with --terraform'),
    ]);
    expect((await readTerraformFiles(files, { roots: ['modules/m'] })).addresses).toEqual(['google_pubsub_topic.t']);
  });

  it('reads a downloaded module through the index, unless its version has changed', async () => {
    const files = (version: string) => ({
      'main.tf': buildModuleCall('net', 'shop/net/google//inner', `version = "${version}"`),
      '.terraform/modules/modules.json': {
        Modules: [{ Key: 'net', Version: '1.2.0', Dir: '.terraform/modules/net/inner' }],
      },
      '.terraform/modules/net/inner/main.tf': buildModuleCall('up', '../other'),
      '.terraform/modules/net/other/main.tf': buildTopicBlock('t'),
    });
    expect((await readTerraformFiles(files('~> 1.0'))).addresses).toEqual([
      'module.net.module.up.google_pubsub_topic.t',
    ]);
    expect((await readTerraformFiles(files('2.0.0'))).blockers).toMatchObject([
      { message: 'The module net was downloaded at another version.' },
    ]);
  });
});

describe('states given by flag', () => {
  const files = {
    'dev/main.tf': buildTopicBlock('t', '"t-dev"'),
    'prod/main.tf': buildTopicBlock('t', '"t-prod"'),
    'in/1.json': buildTopicState('t-prod'),
    'in/2.json': buildTopicState('t-dev'),
  };
  const stateFiles = ({ roots }) => Object.fromEntries(roots.map(({ name, stateFiles }) => [name, stateFiles[0]]));

  it('each go to the root that they agree with, in either order', async () => {
    const states = ['in/1.json', 'in/2.json'].map((path) => ({ root: null, path }));
    const analysis = await readTerraformFiles(files, { states });
    expect(stateFiles(analysis)).toEqual({ dev: 'in/2.json', prod: 'in/1.json' });
    expect((await readTerraformFiles(files, { states: states.toReversed() })).text).toBe(analysis.text);
  });

  it('go where ROOT=FILE says, and a wrong ROOT is refused', async () => {
    expect(stateFiles(await readTerraformFiles(files, { states: [{ root: 'dev', path: 'in/1.json' }] }))).toEqual({
      dev: 'in/1.json',
    });
    await expect(readTerraformFiles(files, { states: [{ root: 'qa', path: 'in/1.json' }] })).rejects.toThrow(
      'no root has that name. The roots are: dev, prod.',
    );
  });

  it('are not read a second time as local states', async () => {
    const gone = buildStateFromAttributes({ 'google_pubsub_topic.gone': {} });
    const analysis = await readTerraformFiles(
      { ...files, 'dev/terraform.tfstate': gone },
      { states: [{ root: null, path: 'dev/terraform.tfstate' }] },
    );
    expect(analysis.addresses.filter((address) => address.endsWith('gone'))).toEqual(['dev::google_pubsub_topic.gone']);
  });

  it('become separate roots when they match no root', async () => {
    const analysis = await readTerraformFiles(
      { ...files, 'in/3.json': buildStateFromAttributes({ 'heroku_app.a': {} }) },
      { states: [{ root: null, path: 'in/3.json' }] },
    );
    expect(analysis.addresses).toContain('in/3.json::heroku_app.a');
  });
});

it('leaves out copies of a state, and lets an unrelated one only lower verdicts', async () => {
  const lineage = '11111111-2222-3333-4444-555555555555';
  const analysis = await readTerraformFiles({
    'main.tf': buildTopicBlock('t'),
    'terraform.tfstate': buildTopicState('t', { lineage, serial: 9 }),
    'before-upgrade.tfstate': buildTopicState('t', { lineage, serial: 4 }),
    'pulled.tfstate': buildTopicState('t', { lineage, serial: 9 }),
    'other.tfstate': buildTopicState('t'),
  });
  expect(listRootNames(analysis)).toEqual(['.']);
  expect(analysis.blockers).toContainEqual(
    expect.objectContaining({ reason: 'stale_state', at: { file: 'other.tfstate' } }),
  );
});

describe('workspaces', () => {
  const source = buildTopicBlock('t', '"t-${terraform.workspace}"');
  const files = {
    'main.tf': source,
    'terraform.tfstate.d/dev/terraform.tfstate': buildTopicState('t-dev'),
    'terraform.tfstate.d/prod/terraform.tfstate': buildTopicState('t-prod'),
  };

  it('uses the selected one, and bounds the blocker to the resources of the others', async () => {
    const { resources, blockers } = await readTerraformFiles({ ...files, '.terraform/environment': 'prod' });
    expect(resources).toMatchObject([
      { address: 'google_pubsub_topic.t', code: { name: 't-prod' }, state: { name: 't-prod' } },
    ]);
    expect(blockers).toMatchObject([
      { reason: 'other_workspace', types: ['google_pubsub_topic'], scopes: ['shop'], names: ['t-dev'] },
    ]);
  });

  it('reads each one when none is selected, or when each is asked for', async () => {
    const each = { '.:dev::google_pubsub_topic.t': 't-dev', '.:prod::google_pubsub_topic.t': 't-prod' };
    expect((await readTerraformFiles(files)).namesByAddress).toEqual(each);
    expect(
      (await readTerraformFiles({ ...files, '.terraform/environment': 'prod' }, { workspaces: ['dev', 'prod'] }))
        .namesByAddress,
    ).toEqual(each);
  });

  it("adds a blocker for the names in a remote backend's other workspaces", async () => {
    const pulled = {
      'main.tf': source + buildTopicBlock('fixed') + buildBackendBlock('gcs'),
      'in.json': buildTopicState('t-dev'),
    };
    const states = [{ root: null, path: 'in.json' }];
    expect((await readTerraformFiles(pulled, { states })).blockers).toMatchObject([
      { reason: 'other_workspace', names: ['<t-*>'] },
    ]);
    expect((await readTerraformFiles(pulled, { states, workspaces: ['dev'] })).blockers).toEqual([]);
  });

  it('does not guess the workspace of a remote backend', async () => {
    expect((await readTerraformFiles(source)).namesByAddress['google_pubsub_topic.t']).toBe('t-default');
    expect((await readTerraformFiles(source + buildBackendBlock('gcs'))).namesByAddress['google_pubsub_topic.t']).toBe(
      '<t-*>',
    );
  });
});

describe('variable files', () => {
  it('give each stack of one root its own values, state and project', async () => {
    const stacks = [
      { name: 'dev', root: 'app', project: 'shop-dev' },
      { name: 'prod', root: 'app', var_files: ['prod.tfvars'], state: 'prod.json' },
    ];
    const { resources } = await readTerraformFiles(
      {
        'app/main.tf': STAGED,
        'prod.tfvars': 'stage = "prod"',
        'prod.json': buildTopicState('t-prod'),
        'other/main.tf': buildTopicBlock('o'),
      },
      { stacks },
    );
    expect(resources).toMatchObject([
      {
        address: 'dev::google_pubsub_topic.t',
        code: { name: 't-dev' },
        state: null,
        providerDefaults: { project: 'shop-dev' },
      },
      { address: 'prod::google_pubsub_topic.t', code: { name: 't-prod' }, stateFile: 'prod.json' },
    ]);
  });

  it('that nothing loads get a warning, and a blocker for only the resources that they would declare', async () => {
    const { namesByAddress, warnings, blockers } = await readTerraformFiles({
      'main.tf': STAGED + buildTopicBlock('fixed'),
      'envs/prod.tfvars': 'stage = "prod"',
      'unrelated.tfvars': 'other = 1',
    });
    expect(namesByAddress['google_pubsub_topic.t']).toBe('t-dev');
    expect(warnings).toEqual([
      expect.stringMatching(/^envs\/prod.tfvars: Nothing loads/),
      expect.stringMatching(/^unrelated.tfvars: Nothing loads/),
    ]);
    expect(blockers).toMatchObject([
      { reason: 'unused_var_file', types: ['google_pubsub_topic'], scopes: ['shop'], names: ['t-prod'] },
    ]);
  });

  it('that fit the state better than the defaults make those defaults unknown', async () => {
    const evaluateNames = async (applied: string) =>
      (
        await readTerraformFiles({
          'main.tf': STAGED,
          'prod.tfvars': 'stage = "prod"',
          'terraform.tfstate': buildTopicState(applied),
        })
      ).namesByAddress;
    expect(await evaluateNames('t-prod')).toEqual({ 'google_pubsub_topic.t': '<t-*>' });
    expect(await evaluateNames('t-dev')).toEqual({ 'google_pubsub_topic.t': 't-dev' });
  });

  it.each([
    ['terraform.tfvars', 'stage = "planted-secret\n'],
    ['terraform.tfvars', 'stage = "a"\nstage = "b"\n'],
    ['terraform.tfvars', 'other = [\n  stage = "prod"\n'],
    ['terraform.tfvars.json', '{ "other": planted-secret'],
  ])('that are broken do not fall back on a default: %s %j', async (name, content) => {
    const { namesByAddress, warnings, text } = await readTerraformFiles({ 'main.tf': STAGED, [name]: content });
    expect([namesByAddress['google_pubsub_topic.t'], warnings.length]).toEqual(['<t-*>', 1]);
    expect(text).not.toContain('planted');
  });
});

describe('a blocker is bounded', () => {
  const provider = 'provider "google" {\n project = "shop"\n}\n';

  it('by the source, when a remote or encrypted state is not read', async () => {
    const remote = await readTerraformFiles({
      'main.tf': buildBackendBlock('gcs', 'bucket = "states"\nprefix = "/app"') + buildTopicBlock('t'),
      'terraform.tfstate': '',
    });
    expect(remote.blockers).toMatchObject([
      { reason: 'remote_backend', types: [], advice: expect.stringContaining('stocktake capture state') },
    ]);
    expect(remote.roots[0].backend.stateObject).toEqual({ bucket: 'states', name: 'app/default.tfstate' });
    const encrypted = await readTerraformFiles({
      'main.tf': buildTopicBlock('t'),
      'terraform.tfstate': { encrypted_data: '' },
    });
    expect([encrypted.blockers[0].reason, encrypted.blockers[0].types, encrypted.resources[0].pending]).toEqual([
      'encrypted_state',
      [],
      null,
    ]);
  });

  it.each([
    ['shop/net/google', 'project_id = "net"\nhost_project = "host"', [{ clouds: ['gcp'], scopes: ['net', 'host'] }]],
    ['shop/net/google', '', [{ clouds: ['gcp'], scopes: ['shop'] }]],
    ['shop/net/google', 'project_id = "net-${timestamp()}"', [{ scopes: ['<net-*>'] }]],
    ['shop/project-factory/google', '', [{ scopes: null }]],
    ['shop/app/heroku', '', [{ clouds: ['heroku'], scopes: null }]],
    ['git::https://planted-secret@example.com/net.git', '', [{ clouds: ['gcp'] }]],
    ['shop/vpc/aws', '', []],
    ['shop/net/google', 'count = 0', []],
  ])('by the address and the projects of the absent module %s %j', async (source, extraArguments, expected) => {
    const { blockers, text } = await readTerraformFiles(provider + buildModuleCall('m', source, extraArguments));
    expect(blockers).toMatchObject(expected);
    expect(text).not.toContain('planted');
  });

  it('by the state, when a module is absent', async () => {
    const { blockers, resources } = await readTerraformFiles({
      'main.tf': buildModuleCall('m', 'shop/net/google'),
      'terraform.tfstate': buildStateFromAttributes({ 'module.m.google_pubsub_topic.t': {} }),
    });
    expect([blockers, resources[0].pending, resources[0].declaredAt]).toEqual([[], null, { file: 'main.tf', line: 1 }]);
  });

  it('by the type of a broken block', async () => {
    const { blockers, warnings } = await readTerraformFiles(
      `${buildTopicBlock('bad', '=')}output "o" {\n value = =\n}\nresource "aws_vpc" "v" {\n =\n}\n`,
    );
    expect(blockers).toMatchObject([
      { reason: 'unreadable_source', types: ['google_pubsub_topic'], at: { file: 'main.tf', line: 2 } },
    ]);
    expect(warnings).toHaveLength(3);
  });

  it('by the module and the project of a Terragrunt unit', async () => {
    const analysis = await readTerraformFiles({
      'terragrunt.hcl': 'remote_state {\n backend = "gcs"\n}\n',
      'live/prod/terragrunt.hcl':
        'terraform {\n source = "../../catalog//queue"\n}\ninputs = {\n project_id = "shop"\n}\n',
      'live/own/terragrunt.hcl': 'inputs = { stage = run_cmd("stage") }',
      'live/own/main.tf': STAGED,
      'catalog/queue/main.tf': buildTopicBlock('t'),
    });
    expect(analysis.namesByAddress).toEqual({ 'live/own::google_pubsub_topic.t': '<t-*>' });
    expect(analysis.blockers).toMatchObject([
      { root: 'live/own', reason: 'terragrunt', types: [] },
      {
        root: 'live/prod',
        types: ['google_pubsub_topic'],
        scopes: ['shop'],
        advice: expect.stringContaining('terragrunt state pull | stocktake capture state --stack live/prod'),
      },
    ]);
  });
});
