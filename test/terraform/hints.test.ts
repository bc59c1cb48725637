import { describe, expect, it } from 'vitest';
import type { TerraformHints } from '../../src/terraform/hints.ts';
import { evaluateNameExpression, readTerraformFiles } from './support/workspace.ts';

describe('the provider hints that are passed in', () => {
  const source = `provider "google" {\n project = "shop"\n region = "eu"\n}
    resource "google_pubsub_topic" "a" {\n name = "a"\n}
    resource "google_pubsub_topic" "b" {\n name = provider::google::shorten(google_pubsub_topic.a.id)\n}
    resource "heroku_app" "web" {\n name = "web"\n}\n`;
  const minimalHints: TerraformHints = {
    cloud: 'gcp',
    name: 'google',
    getShortName: () => null,
    identityArguments: [],
  };

  it('select the resource types, and the engine adds no defaults or formulas', async () => {
    const { resources } = await readTerraformFiles(source, { providers: [minimalHints] });
    expect(resources.map(({ code, providerDefaults }) => [code.name, providerDefaults])).toEqual([
      ['a', {}],
      ['<*>', {}],
    ]);
  });

  it('supply the defaults, the formulas and the functions', async () => {
    const hints: TerraformHints = {
      ...minimalHints,
      defaultArguments: ['region'],
      getInheritedDefault: (_type, attribute) => (attribute === 'region' ? 'region' : null),
      formulas: {
        byType: { google_pubsub_topic: { id: 'x/{region}/{name}' } },
        placeholders: {},
        isApplicable: () => true,
      },
      functions: { shorten: (id) => id.slice(2) },
    };
    const { resources } = await readTerraformFiles(source, { providers: [hints] });
    expect(resources[1].code.name).toBe('eu/a');
    expect(resources[1].providerDefaults).toEqual({ region: 'eu' });
  });
});

it.each([
  ['provider::google::project_from_id("projects/shop/topics/t")', 'shop'],
  ['provider::google::region_from_zone("europe-west1-b")', 'europe-west1'],
  ['try(provider::google::zone_from_id("projects/shop"), "fallback")', '<*>'],
  ['provider::heroku::project_from_id("projects/shop/topics/t")', '<*>'],
])('evaluates %s to %s', async (expression, expected) => {
  expect(await evaluateNameExpression(expression)).toBe(expected);
});

describe('policy_data', () => {
  const evaluatePolicy = (...blocks: string[]) =>
    evaluateNameExpression(
      'data.google_iam_policy.p.policy_data',
      `variable "secret" {\n sensitive = true\n default = "planted"\n}\ndata "google_iam_policy" "p" {\n${blocks.join('')}}\n`,
    );
  const buildBinding = (role: string, members: string, condition = '') =>
    `binding {\n role = "${role}"\n members = ${members}\n${condition}\n}\n`;

  it('merges the bindings of one role and condition, and omits empty members', async () => {
    const policy = await evaluatePolicy(
      buildBinding('b', '["z"]'),
      buildBinding('b', '["y"]', 'condition {\n title = "t"\n expression = "e"\n description = ""\n}'),
      buildBinding('b', '["x"]'),
      buildBinding('a', '[]'),
      'audit_config {\n service = "s"\n audit_log_configs {\n log_type = "DATA_READ"\n}\n}\n',
    );
    expect(JSON.parse(policy)).toEqual({
      auditConfigs: [{ auditLogConfigs: [{ logType: 'DATA_READ' }], service: 's' }],
      bindings: [
        { role: 'a' },
        { role: 'b', members: ['x', 'z'] },
        { role: 'b', members: ['y'], condition: { title: 't', expression: 'e' } },
      ],
    });
  });

  it.each(['var.open', 'var.secret'])('is unknown when a member is %s', async (member) => {
    expect(await evaluatePolicy(buildBinding('a', '["x"]'), buildBinding('b', `[${member}]`))).toBe('<*>');
  });
});
