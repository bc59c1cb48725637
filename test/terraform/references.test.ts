import { describe, expect, it } from 'vitest';
import { buildStateFromAttributes } from './support/state.ts';
import { buildTopicBlock, evaluateNameExpression, readTerraformFiles } from './support/workspace.ts';

const PROVIDER = 'provider "google" {\n project = "shop"\n region = "europe-west1"\n}\n';
const buildBlock = (header: string, ...lines: string[]) => `${header} {\n${lines.join('\n')}\n}\n`;

describe('an attribute of another resource', () => {
  it.each([
    [
      'google_compute_network',
      'name = "n"',
      'self_link',
      'https://www.googleapis.com/compute/v1/projects/shop/global/networks/n',
    ],
    ['google_compute_subnetwork', 'name = "n"', 'id', 'projects/shop/regions/europe-west1/subnetworks/n'],
    ['google_sql_database_instance', 'name = "n"\nproject = "other"', 'connection_name', 'other:europe-west1:n'],
    [
      'google_service_account',
      'account_id = "n"\nproject = "example.com:shop"',
      'email',
      'n@shop.example.com.iam.gserviceaccount.com',
    ],
    ['google_pubsub_topic', 'name = "n-${var.open}"', 'id', '<projects/shop/topics/n-*>'],
    ['google_compute_instance', 'name = "n"', 'id', '<projects/shop/zones/*/instances/n>'],
    ['google_storage_bucket', 'name = "n"\nlocation = "eu"', 'location', 'EU'],
    ['google_compute_address', 'name = "n"', 'address', '<*>'],
  ])('%s with %j has the %s %s', async (type, lines, attribute, value) => {
    expect(
      await evaluateNameExpression(`${type}.x.${attribute}`, PROVIDER + buildBlock(`resource "${type}" "x"`, lines)),
    ).toBe(value);
  });

  it('comes from a data source that the source or the state determines', async () => {
    const source = `${PROVIDER}data "google_project" "this" {}\n${buildBlock('resource "random_id" "suffix"', 'byte_length = 2')}`;
    const dependentSource = buildTopicBlock(
      't',
      '"${data.google_project.this.project_id}-${data.google_project.this.number}-${random_id.suffix.hex}"',
    );
    const state = buildStateFromAttributes({
      'data.google_project.this': { number: '42' },
      'random_id.suffix': { hex: 'beef' },
    });
    expect((await readTerraformFiles(source + dependentSource)).namesByAddress).toEqual({
      'google_pubsub_topic.t': '<shop-*-*>',
    });
    expect(
      (await readTerraformFiles({ 'main.tf': source + dependentSource, 'terraform.tfstate': state })).namesByAddress,
    ).toEqual({
      'google_pubsub_topic.t': 'shop-42-beef',
    });
  });

  it('follows a rename in the source, unless ignore_changes holds the old name', async () => {
    const state = buildStateFromAttributes({
      'google_pubsub_topic.a': { name: 'old', id: 'projects/shop/topics/old' },
    });
    const dependentBlock = buildTopicBlock('b', 'google_pubsub_topic.a.id');
    const evaluateId = async (extraArguments: string) =>
      (
        await readTerraformFiles({
          'main.tf': PROVIDER + buildTopicBlock('a', '"new"', extraArguments) + dependentBlock,
          'terraform.tfstate': state,
        })
      ).namesByAddress['google_pubsub_topic.b'];
    expect(await evaluateId('')).toBe('projects/shop/topics/new');
    expect(await evaluateId('lifecycle { ignore_changes = [name] }')).toBe('projects/shop/topics/old');
  });
});

describe('references', () => {
  it('name the one instance that reaches an argument through locals, variables and outputs', async () => {
    const { byAddress } = await readTerraformFiles({
      'main.tf':
        buildBlock('module "apps"', 'source = "./apps"') +
        buildBlock('locals', 'ids = merge({ for name, app in module.apps.all : name => app.id }, {})') +
        buildBlock('module "scale"', 'source = "./scale"', 'for_each = local.ids', 'app = { id = each.value }'),
      'apps/main.tf':
        buildBlock('resource "heroku_app" "this"', 'for_each = toset(["web", "admin"])', 'name = each.key') +
        buildBlock('output "all"', 'value = heroku_app.this'),
      'scale/main.tf':
        buildBlock('variable "app"', 'type = object({ id = string })') +
        buildBlock('resource "heroku_formation" "web"', 'app_id = var.app.id'),
    });
    expect(byAddress['module.scale["admin"].heroku_formation.web']).toMatchObject({
      code: { app_id: '<*>' },
      references: [{ field: 'app_id', address: 'module.apps.heroku_app.this["admin"]', attribute: 'id' }],
    });
  });

  it('come from arguments whose values are not retained, and from depends_on', async () => {
    const dependentSource = [
      'template {',
      'containers {',
      'env {',
      'name = "TOPIC"',
      'value = "planted-${google_pubsub_topic.a.name}"',
      '}',
      '}',
      '}',
      'depends_on = [google_pubsub_topic.b]',
    ];
    const { byAddress, text } = await readTerraformFiles(
      buildTopicBlock('a') +
        buildTopicBlock('b') +
        buildBlock('resource "google_cloud_run_v2_service" "web"', ...dependentSource),
    );
    expect(byAddress['google_cloud_run_v2_service.web'].references).toEqual([
      { field: 'depends_on', address: 'google_pubsub_topic.b', attribute: null },
      { field: 'template.containers.env.value', address: 'google_pubsub_topic.a', attribute: 'name' },
    ]);
    expect(text).not.toContain('planted');
  });

  it('name the attribute that is read, and not those that it follows from', async () => {
    const { byAddress } = await readTerraformFiles(
      buildTopicBlock('a') + buildTopicBlock('b', 'google_pubsub_topic.a.id'),
    );
    expect(byAddress['google_pubsub_topic.b'].references).toEqual([
      { field: 'name', address: 'google_pubsub_topic.a', attribute: 'id' },
    ]);
  });

  it('say what a data source looks up', async () => {
    const { resources } = await readTerraformFiles(
      buildBlock('data "heroku_app" "web"', 'name = "shop-web"') +
        buildBlock('resource "heroku_domain" "www"', 'app_id = data.heroku_app.web.id'),
    );
    expect(resources).toMatchObject([
      { references: [], lookups: [{ field: 'app_id', type: 'heroku_app', name: 'shop-web', attribute: 'id' }] },
    ]);
  });
});

describe('lifecycle', () => {
  it.each([
    [
      '[labels["team"], settings[0].tier, a.0.b]',
      [
        ['labels', 'team'],
        ['settings', 'tier'],
        ['a', 'b'],
      ],
    ],
    ['["labels.%", "node_config.0.tags"]', [['labels'], ['node_config', 'tags']]],
    ['all', [[]]],
    ['["*"]', [[]]],
  ])('reads ignore_changes = %s with its line', async (value, paths) => {
    const { resources } = await readTerraformFiles(
      buildTopicBlock('t', '"t"', `lifecycle {\n ignore_changes = ${value}\n}`),
    );
    expect(resources[0].ignoreChanges).toEqual(paths.map((path) => ({ path, at: { file: 'main.tf', line: 4 } })));
  });

  it("follows OpenTofu's enabled and its providers with for_each", async () => {
    const provider = buildBlock(
      'provider "google"',
      'alias = "by"',
      'for_each = { eu = "shop-eu" }',
      'project = each.value',
    );
    const { resources } = await readTerraformFiles({
      'main.tofu':
        provider +
        buildTopicBlock('off', '"x"', 'lifecycle { enabled = false }') +
        buildTopicBlock('on', '"x"', 'provider = google.by["eu"]'),
    });
    expect(resources).toMatchObject([{ address: 'google_pubsub_topic.on', providerDefaults: { project: 'shop-eu' } }]);
  });
});
