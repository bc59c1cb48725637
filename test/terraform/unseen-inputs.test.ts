import { describe, expect, it } from 'vitest';
import { createTempDirectory } from '../support/directories.ts';
import { readTerraformDirectory, type TerraformTestOptions, toComparableJson } from './support/read.ts';
import { buildStateFromAttributes } from './support/state.ts';

const readWorkspace = async (files: Record<string, unknown>, options?: TerraformTestOptions) =>
  toComparableJson(await readTerraformDirectory(createTempDirectory(files), options));

const DATABASE = 'google_sql_database_instance.db';
const buildDatabaseSource = (name = '"db"', extraArguments = '') => `
variable "tier" { default = "small" }
resource "google_sql_database_instance" "db" {
  name = ${name}
  ${extraArguments}
  settings {
    tier      = var.tier
    disk_size = 10
  }
}
`;
const buildDatabaseState = (tier: string, name = 'db') =>
  buildStateFromAttributes({ [DATABASE]: { name, settings: [{ tier, disk_size: 10 }] } });
const readSettings = async (files: Record<string, unknown>) =>
  (await readWorkspace(files)).resources[0].code.settings[0];

describe('a default', () => {
  it.each([
    ['big', '<*>'],
    ['small', 'small'],
  ])('in a nested block is compared with an unused variable file: state %s', async (tier, expected) => {
    const files = {
      'main.tf': buildDatabaseSource(),
      'prod.tfvars': 'tier = "big"',
      'terraform.tfstate': buildDatabaseState(tier),
    };
    expect((await readSettings(files)).tier).toBe(expected);
  });

  it('does not mark as removed the instances that an unused variable file adds', async () => {
    const { resources } = await readWorkspace({
      'main.tf': `variable "n" { default = 1 }${buildDatabaseSource('"db${count.index}"', 'count = var.n')}`,
      'prod.tfvars': 'n = 2',
      'terraform.tfstate': buildStateFromAttributes({
        [`${DATABASE}[0]`]: { name: 'db0' },
        [`${DATABASE}[1]`]: { name: 'db1' },
      }),
    });
    expect(resources.map(({ pending }) => pending)).toEqual([null, null]);
  });

  it.each([
    ['variable "stage" {}', 'big', '<*>'],
    ['variable "stage" {}', 'small', 'small'],
    ['variable "password" { sensitive = true }', 'big', 'small'],
    ['', 'big', 'small'],
  ])(
    'is overridden by the state only when a required input is missing: %j, state %s',
    async (variable, tier, expected) => {
      const files = { 'main.tf': variable + buildDatabaseSource(), 'terraform.tfstate': buildDatabaseState(tier) };
      expect((await readSettings(files)).tier).toBe(expected);
    },
  );

  it.each(['project = "shop"', 'project = var.project'])(
    'is unknown with no state when an unused variable file configures the same object: %s',
    async (project) => {
      const files = {
        'main.tf': `variable "project" {}${buildDatabaseSource('"db"', project)}`,
        'prod.tfvars': 'tier = "big"\nproject = "shop"',
      };
      expect(await readSettings(files)).toEqual({ tier: '<*>', disk_size: 10 });
    },
  );

  it('is retained, with a note, when an unused variable file declares another object', async () => {
    const { resources } = await readWorkspace({
      'main.tf': buildDatabaseSource('"db-${var.tier}"'),
      'prod.tfvars': 'tier = "big"',
    });
    expect(resources).toMatchObject([
      {
        code: { name: 'db-small', settings: [{ tier: 'small' }] },
        assumption: { note: expect.stringContaining('prod.tfvars') },
      },
    ]);
  });
});

it('gives the source to each of several states that are bound to one root', async () => {
  const { resources } = await readWorkspace(
    {
      'infra/main.tf': buildDatabaseSource(),
      'a.json': buildDatabaseState('small'),
      'b.json': buildDatabaseState('small'),
    },
    { states: ['a.json', 'b.json'].map((path) => ({ root: 'infra', path })) },
  );
  expect(resources.map(({ root, stateFile, declaredAt }) => [root, stateFile, declaredAt?.file]).sort()).toEqual([
    ['infra#2', 'b.json', 'infra/main.tf'],
    ['infra', 'a.json', 'infra/main.tf'],
  ]);
});

describe('an absent module', () => {
  const CALL = 'module "m" {\n source = "shop/db/google"\n}\n';
  const REMOTE = 'terraform {\n backend "gcs" {}\n}\n';
  const recorded = buildStateFromAttributes({
    [`module.m[0].${DATABASE}`]: { name: 'inner' },
    [DATABASE]: { name: 'db' },
  });
  const listBlockerReasons = async (state: unknown, options?: TerraformTestOptions) =>
    (await readWorkspace({ 'main.tf': REMOTE + CALL, 'terraform.tfstate': state }, options)).blockers.map(
      ({ reason }) => reason,
    );

  it('has resources that say that their ignore_changes is not seen', async () => {
    const { resources } = await readWorkspace({
      'main.tf': CALL + buildDatabaseSource(),
      'terraform.tfstate': recorded,
    });
    expect(resources.map(({ notes }) => notes)).toEqual([[], [expect.stringContaining('ignore_changes')]]);
  });

  it('is resolved by a state left beside a remote backend only if that is named', async () => {
    expect(new Set(await listBlockerReasons(recorded))).toEqual(
      new Set(['remote_backend', 'stale_state', 'absent_module']),
    );
    expect(
      await listBlockerReasons(buildDatabaseState('small'), { states: [{ root: null, path: 'terraform.tfstate' }] }),
    ).toEqual([]);
  });

  it('gets a command that names its root when there are several', async () => {
    const { blockers } = await readWorkspace({ 'a/main.tf': CALL, 'b/main.tf': buildDatabaseSource() });
    expect(blockers).toMatchObject([{ advice: expect.stringMatching(/capture state --stack a$/) }]);
  });
});

it.each([
  ['${get_repo_root()}/catalog//db', ['live/prod'], ['google_sql_database_instance']],
  ['${get_terragrunt_dir()}/../../catalog/db/', ['live/prod'], ['google_sql_database_instance']],
  ['${dirname(find_in_parent_folders("root.hcl"))}/../catalog//db', ['live/prod'], ['google_sql_database_instance']],
  ['${local.repository}/catalog//db', ['catalog/db', 'live/prod'], null],
])(
  'takes the module of a Terragrunt unit for no root when the path can be followed: %s',
  async (source, names, types) => {
    const { roots, blockers } = await readWorkspace({
      'catalog/db/main.tf': buildDatabaseSource(),
      'live/prod/terragrunt.hcl': `terraform {\n source = "${source}"\n}\n`,
    });
    expect(roots.map(({ name }) => name)).toEqual(names);
    expect(blockers).toMatchObject([{ reason: 'terragrunt', types }]);
  },
);

it('adds a blocker for a stack whose directory does not exist', async () => {
  const stacks = ['infra', 'typo'].map((name) => ({ name, root: name }));
  const { blockers } = await readWorkspace({ 'infra/main.tf': buildDatabaseSource() }, { stacks });
  expect(blockers).toMatchObject([{ root: 'typo', reason: 'unreadable_source', types: null, scopes: null }]);
});
