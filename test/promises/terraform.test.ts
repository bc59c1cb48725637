import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createTempDirectory, writeFiles } from '../support/directories.ts';
import {
  createBucketAsset,
  createBucketState,
  createFirewallAsset,
  createProject,
  declareBucket,
  PROVIDER_BLOCK,
} from './support.ts';

const declareRoot = (name: string) => PROVIDER_BLOCK + declareBucket(name);
const BACKEND = 'terraform {\n backend "gcs" { bucket = "states" }\n}\n';
const PROD = { 'envs/prod/main.tf': declareRoot('prod') };
const MODULE = { 'modules/bucket/main.tf': `variable "name" {}\n${declareBucket('${var.name}')}` };
const OLD_LINEAGE = { lineage: '99999999-1111-1111-1111-111111111111' };

/** A project in which the buckets `prod`, `other` and `rogue` are live, with a firewall rule that nothing declares. */
async function createCapturedProject(files: Record<string, unknown>) {
  const project = createProject(files);
  await project.importAssets([
    ...['prod', 'other', 'rogue'].map((name) => createBucketAsset(name)),
    createFirewallAsset(),
  ]);
  return project;
}
const expectVerdicts = (other: string, rogue = 'unmanaged') => ({ prod: 'in_sync', other, rogue, ssh: 'unmanaged' });

describe('Terraform that a search could skip', () => {
  it.each([
    ['envs/test', { 'envs/test/main.tf': declareRoot('other') }, expectVerdicts('in_sync')],
    [
      'a backend under modules',
      { 'modules/shared/main.tf': BACKEND + declareRoot('other') },
      expectVerdicts('in_sync'),
    ],
    ['an example', { 'examples/basic/main.tf': declareRoot('other') }, expectVerdicts('unverified')],
    ['an uncalled module', { 'modules/shared/main.tf': declareRoot('other') }, expectVerdicts('unmanaged')],
    [
      'a root that stacks leave out',
      { 'net/main.tf': declareRoot('other'), '.stocktake.yaml': 'stacks: [{ name: prod, root: envs/prod }]' },
      expectVerdicts('unverified'),
    ],
    [
      'a git-ignored root',
      { '.gitignore': 'archive/', 'archive/main.tf': declareRoot('other') + declareBucket('gone', '', 'gone') },
      expectVerdicts('unverified'),
    ],
    [
      'terragrunt.hcl.json',
      { ...MODULE, 'live/terragrunt.hcl.json': { terraform: { source: '../modules/bucket' } } },
      expectVerdicts('unverified', 'unverified'),
    ],
    [
      'terragrunt.stack.hcl',
      { ...MODULE, 'live/terragrunt.stack.hcl': 'unit "a" {\n source = "../modules/bucket"\n path = "a"\n}' },
      expectVerdicts('unverified', 'unverified'),
    ],
    [
      'a component file',
      { ...MODULE, 'main.tfcomponent.hcl': 'component "a" { source = "./modules/bucket" }' },
      expectVerdicts('unverified', 'unverified'),
    ],
    [
      'a backup state',
      { 'backups/2021.tfstate': createBucketState(['other', 'gone'], OLD_LINEAGE) },
      expectVerdicts('unverified'),
    ],
  ])('with %s', async (_, files, expected) => {
    expect((await (await createCapturedProject({ ...PROD, ...files })).parse()).verdicts).toEqual(expected);
  });

  it('lowers the verdicts of a root that --terraform leaves out', async () => {
    const project = await createCapturedProject({ ...PROD, 'net/main.tf': declareRoot('other') });
    expect((await project.parse(['--terraform', 'envs/prod'])).verdicts).toEqual(expectVerdicts('unverified'));
  });

  it.each([
    [{ 'main.tf': declareRoot('other') }, 'unverified'],
    [{ 'notes.txt': '' }, 'unmanaged'],
  ])('behind a link that leaves the workspace, to %j', async (files, verdict) => {
    const project = await createCapturedProject(PROD);
    symlinkSync(createTempDirectory(files), join(project.directory, 'envs/shared'));
    expect((await project.parse()).verdicts).toMatchObject({ prod: 'in_sync', other: verdict });
  });
});

it('trusts a local state beside a remote backend only when it is named', async () => {
  const project = await createCapturedProject({
    'main.tf': BACKEND + declareRoot('prod'),
    'terraform.tfstate': createBucketState(['prod', 'other', 'gone']),
  });
  expect((await project.parse()).verdicts).toEqual(expectVerdicts('unverified'));
  expect((await project.parse(['--state', 'terraform.tfstate'])).verdicts).toEqual({
    ...expectVerdicts('in_sync'),
    gone: 'missing',
  });
});

describe('a variable with a default', () => {
  const SOURCE = `${PROVIDER_BLOCK}variable "name" { default = "dev" }\nvariable "unused" { default = 1 }\n${declareBucket('${var.name}')}`;

  it('takes TF_VAR_, and is unknown in a later parse without it', async () => {
    const project = await createCapturedProject({ 'main.tf': SOURCE });
    expect((await project.parse()).verdicts).toMatchObject({ dev: 'missing', prod: 'unmanaged' });
    expect((await project.parse([], { env: { TF_VAR_name: 'prod', TF_VAR_unused: 'plum-gecko' } })).verdicts).toEqual(
      expectVerdicts('unmanaged'),
    );
    expect(project.readRunText()).not.toContain('plum-gecko');
    expect((await project.parse()).verdicts).toMatchObject({ prod: 'unverified' });
  });

  it('compares a TF_VAR_ value that is not live, and does not store it', async () => {
    const source = `${PROVIDER_BLOCK}variable "owner" {}\nvariable "name" {}
      resource "google_storage_bucket" "a" {\n name = "prod"\n location = "US"\n labels = { owner = var.owner }\n}
      resource "google_storage_bucket" "b" {\n name = "\${var.name}-logs"\n location = "US"\n}`;
    const project = await createCapturedProject({ 'main.tf': source });
    const { verdicts } = await project.parse([], { env: { TF_VAR_owner: 'otter', TF_VAR_name: 'plum-gecko' } });
    expect(verdicts).toMatchObject({ prod: 'changed', '${var.name}-logs': 'missing' });
    expect(project.readRunText()).not.toMatch(/otter|plum-gecko/);
  });

  it('leaves message codes intact when a TF_VAR_ value is a word in them', async () => {
    const source = `${PROVIDER_BLOCK}variable "stage" {}\nvariable "name" {}\n${declareBucket('${var.name}')}`;
    const project = await createCapturedProject({ 'main.tf': source });
    await project.parse([], { env: { TF_VAR_stage: 'drift' } });
    expect(project.readRunText()).toMatch(/"code": ?"drift\./);
    expect(project.readRunText()).not.toMatch(/"code": ?"\$\{var\.stage\}/);
  });

  it('is unknown when its --var is not repeated and another is given', async () => {
    const project = await createCapturedProject({ 'main.tf': SOURCE });
    await project.parse(['--var', 'name=prod']);
    const { verdicts } = await project.parse(['--var', 'unused=2']);
    expect([verdicts.prod, verdicts.dev]).toEqual(['unverified', undefined]);
  });

  it('is unknown when terraform.tfvars is a link out of the workspace', async () => {
    const project = await createCapturedProject({ 'main.tf': SOURCE });
    symlinkSync(
      join(createTempDirectory({ 'x.tfvars': 'name = "prod"' }), 'x.tfvars'),
      join(project.directory, 'terraform.tfvars'),
    );
    const { verdicts } = await project.parse();
    expect([verdicts.prod, verdicts.dev]).toEqual(['unverified', undefined]);
  });

  it('proves nothing missing while a variable file that nothing loads sets it', async () => {
    const project = await createCapturedProject({ 'main.tf': SOURCE, 'prod.tfvars': 'name = "prod"' });
    expect((await project.parse()).verdicts).toMatchObject({
      dev: 'unverified',
      prod: 'unverified',
      rogue: 'unmanaged',
    });
  });
});

it('takes the workspace from TF_WORKSPACE', async () => {
  const project = await createCapturedProject({ 'main.tf': declareRoot('${terraform.workspace}') });
  expect((await project.parse([], { env: { TF_WORKSPACE: 'prod' } })).verdicts).toEqual(expectVerdicts('unmanaged'));
});

it.each([
  [
    'an import by identity',
    {
      'main.tf': `${PROVIDER_BLOCK}${MODULE['modules/bucket/main.tf']}import {\n to = google_storage_bucket.data\n identity = { name = "prod" }\n}`,
    },
  ],
  [
    'an import inside a module',
    {
      ...MODULE,
      'modules/bucket/import.tf': 'import {\n to = google_storage_bucket.data\n id = "prod"\n}',
      'main.tf': `${PROVIDER_BLOCK}variable "name" {}\nmodule "a" {\n source = "./modules/bucket"\n name = var.name\n}`,
    },
  ],
  [
    'a module source from a local and a variable',
    {
      'parts/bucket/main.tf': MODULE['modules/bucket/main.tf'],
      'main.tf': `${PROVIDER_BLOCK}variable "base" { default = "./parts" }\nlocals { source = "\${var.base}/bucket" }\nmodule "a" {\n source = local.source\n name = "prod"\n}`,
    },
  ],
])('reads %s', async (_, files) => {
  expect((await (await createCapturedProject(files)).parse()).verdicts).toEqual(expectVerdicts('unmanaged'));
});

it.each([
  ['storage_custom_endpoint = "https://storage.example.com/storage/v1/"', 2],
  ['universe_domain = "example.com"', 2],
  ['universe_domain = "googleapis.com"', 0],
])('plans to ask the default host for a gcs state with %s: exit %i', async (setting, code) => {
  const project = createProject({
    'main.tf': `terraform {\n backend "gcs" {\n bucket = "states"\n ${setting}\n }\n}\n${declareRoot('prod')}`,
  });
  expect((await project.runCommand(['capture', 'state', '--consent', 'gcp', '--dry-run'])).code).toBe(code);
});

it("matches an alert policy in the client script's capture by its display name", async () => {
  const project = createProject({
    'main.tf': `${PROVIDER_BLOCK}resource "google_monitoring_alert_policy" "a" { display_name = "High CPU" }`,
  });
  const results = ['High CPU', 'By hand'].map((displayName, index) => ({
    name: `//monitoring.googleapis.com/projects/111/alertPolicies/${index + 1}`,
    assetType: 'monitoring.googleapis.com/AlertPolicy',
    project: 'projects/111',
    displayName,
  }));
  const captures = [{ command: 'gcloud asset search-all-resources', file: 'assets.json', status: 'ok' }];
  writeFiles(join(project.run, 'live-capture'), {
    'manifest.json': { project: 'shop', gcloud_version: '528', captures },
    'assets.json': results,
  });
  const { verdicts, getFinding } = await project.parse();
  expect([verdicts['By hand'], getFinding('High CPU')]).toMatchObject([
    'unmanaged',
    { address: 'google_monitoring_alert_policy.a', likely: 'in_sync' },
  ]);
});
