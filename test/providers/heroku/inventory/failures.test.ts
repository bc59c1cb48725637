import { describe, expect, it } from 'vitest';
import { discover } from '../../../../src/api/discover.ts';
import type { Prompter } from '../../../../src/collect/collector.ts';
import { buildHerokuError, HEROKU_SECRET } from '../../../cloud/heroku.ts';
import { createTempDirectory, readTree } from '../../../support/directories.ts';
import { auditHerokuAccount, captureAccount, parseHerokuWorkspace, stubPathResponse } from '../drift/audit.ts';
import { buildCompanyAccount, buildCompanyStateEntries } from '../drift/company.ts';
import { APP, type Audit, formatSummaryLines } from './support.ts';

describe('what goes wrong', () => {
  it('an empty account is a valid result', async () => {
    expect((await auditHerokuAccount({})).inventory).toMatchObject({
      resources: [],
      metadata: { discovery_sources: ['live'], confidence: 'full' },
    });
  });

  it('a declined capture leaves the files as the only source', async () => {
    const prompter = { show() {}, confirm: async () => false } as unknown as Prompter;
    const { artifacts, exitCode } = await discover({
      directory: createTempDirectory({ 'main.tf': APP }),
      env: {},
      prompter,
    });
    expect([exitCode, artifacts.herokuInventory?.metadata.discovery_sources]).toEqual([0, ['terraform']]);
    expect(artifacts.herokuInventory?.live_metadata).toBeUndefined();
  });

  it('a billing file gives a billing profile, and a line in the summary', async () => {
    const invoice = 'description,amount,period_start,period_end\nDyno usage for shop,1250.50,2026-01-01,2026-01-31\n';
    const result = await parseHerokuWorkspace({ files: { 'main.tf': APP, 'heroku-invoice.csv': invoice } });
    expect(result.inventory.metadata.discovery_sources).toEqual(['terraform', 'billing']);
    expect(formatSummaryLines(result)).toContain('Parsed billing data ($1,250.50/month).');
  });

  it('a malformed block is a warning with its line, and the rest is listed', async () => {
    const { inventory, resource } = await parseHerokuWorkspace({
      files: { 'main.tf': `resource "heroku_addon" "db" {\n  plan = = 1\n}\n${APP}` },
    });
    expect(inventory.terraform_metadata?.parse_warnings).toEqual([expect.stringContaining('main.tf:2')]);
    expect([inventory.metadata.confidence, resource('app:shop').tf_file]).toEqual(['reduced', 'main.tf']);
  });

  it.each([
    [null, 'unknown'],
    ['container', 'unknown'],
    ['heroku-22', 'cedar'],
    ['cnb', 'fir'],
  ])('an app of the stack %s is of the generation %s', async (stack, generation) => {
    const { inventory } = await parseHerokuWorkspace({
      files: { 'main.tf': APP.replace('}', `stack = ${JSON.stringify(stack)}\n}`) },
    });
    expect(inventory.apps).toMatchObject([
      { heroku_generation: generation, generation_action: 'detect_only', app_id: null },
    ]);
    expect(inventory.apps[0].generation_diagnostics).toHaveLength(generation === 'unknown' ? 1 : 0);
  });

  it('a pipeline is recorded with the stages that the source determines', async () => {
    const formatCouplingBlock = (label: string, app: string, stage: string) =>
      `resource "heroku_pipeline_coupling" "${label}" {\n app_id = ${app}\n pipeline = heroku_pipeline.line.id\n stage = "${stage}"\n}\n`;
    const main = [
      APP,
      APP.replaceAll('shop', 'trial'),
      'variable "app" {}\nresource "heroku_pipeline" "line" { name = "line" }\n',
      formatCouplingBlock('a', 'heroku_app.shop.id', 'production'),
      formatCouplingBlock('b', 'heroku_app.trial.id', 'staging'),
      formatCouplingBlock('c', 'var.app', 'development'),
    ];
    const { resource } = await parseHerokuWorkspace({ files: { 'main.tf': main.join('') } });
    expect(resource('pipeline:line').config).toMatchObject({
      review_apps_enabled: false,
      stages: [
        { stage: 'staging', app: 'trial' },
        { stage: 'production', app: 'shop' },
      ],
    });
    expect(resource('pipeline_coupling:unassociated').config).toEqual({ pipeline_name: 'line', stage: 'development' });
  });

  it('an app fails only when all of its own calls do', async () => {
    const account = { apps: [{ name: 'vault', forbidden: true }, { name: 'shop' }] };
    const result = await auditHerokuAccount(account, {
      faults: [stubPathResponse(/shop\/formation$/, buildHerokuError(403, 'forbidden'))],
    });
    expect(result.inventory.apps).toMatchObject([
      { app_name: 'shop', discovery_status: 'success', failure_reason: null },
      { app_name: 'vault', discovery_status: 'discovery_failed', failure_reason: expect.stringContaining('HTTP 403') },
    ]);
    expect(result.inventory.metadata).toMatchObject({ total_apps_discovered: 2, confidence: 'reduced' });
    expect(formatSummaryLines(result)).toContain('1 app could not be captured: vault.');
  });

  it('a peering or a review app setting that was not read is unknown, not absent', async () => {
    const { resource } = await auditHerokuAccount(buildCompanyAccount(), {
      faults: [stubPathResponse(/peerings$|review-app-config$/, buildHerokuError(403, 'forbidden'))],
    });
    expect([
      resource('space:core').config.peering,
      resource('pipeline:storefront').config.review_apps_enabled,
    ]).toMatchObject([{ detected: null }, null]);
  });

  it('a shared variable is not called undeclared when attachments were not read', async () => {
    const { resource } = await auditHerokuAccount(buildCompanyAccount(), {
      faults: [stubPathResponse(/attachments$/, buildHerokuError(403, 'forbidden'))],
    });
    expect(resource('config:blog').config).toEqual({
      config_var_keys: ['SHOP_DB_URL'],
      addon_var_keys: null,
      undeclared_keys: null,
    });
  });

  it('without a capture, the state alone gives the same resources', async () => {
    const [alone, both] = [
      await parseHerokuWorkspace({ state: buildCompanyStateEntries() }),
      await auditHerokuAccount(buildCompanyAccount(), { state: buildCompanyStateEntries() }),
    ];
    const listResourceIds = ({ inventory }: Audit) =>
      inventory.resources.filter(({ source }) => source !== 'live').map((each) => each.resource_id);
    expect(listResourceIds(alone)).toEqual(listResourceIds(both));
    expect(alone.inventory.metadata).toMatchObject({ discovery_sources: ['terraform'], confidence: 'full' });
    expect(alone.inventory.live_metadata).toBeUndefined();
  });
});

describe('secrets', () => {
  it.each([
    ['every call answers', []],
    ['the config vars are refused', [stubPathResponse(/config-vars$/, buildHerokuError(403, 'forbidden'))]],
  ])('from responses and from the state are in no file of the run when %s', async (_, faults) => {
    const account = buildCompanyAccount();
    Object.assign(account.apps[1], {
      buildpacks: [`https://ci:${HEROKU_SECRET}@git.example.com/pack.git?key=${HEROKU_SECRET}`],
      formation: {
        web: {
          command: `KEY=${HEROKU_SECRET} bin/run --token ${HEROKU_SECRET} '${HEROKU_SECRET}' redis://:${HEROKU_SECRET}@cache.example.com`,
        },
      },
      certificates: [{ name: 'pasted', chain: `-----BEGIN PRIVATE KEY-----\n${HEROKU_SECRET}` }],
      addons: ['heroku-redis:mini', 'heroku-kafka:basic-0', 'heroku-postgresql:advanced'].map((plan, index) => ({
        name: `data-${index}`,
        plan,
      })),
    });
    const { run } = await captureAccount(account, { faults, heroku: { unknownFields: true } });
    const { diagnostics, resource } = await parseHerokuWorkspace({ state: buildCompanyStateEntries() }, run);
    const serializedOutput = JSON.stringify([readTree(run), diagnostics]);
    expect(serializedOutput).not.toContain(HEROKU_SECRET);
    expect(serializedOutput).not.toContain('fake-heroku-token');
    expect(resource('config:shop').config.config_var_keys).toContain('STRIPE_KEY');
    expect(resource('formation:blog:web').config.command).toMatch(/^KEY=\S+ bin\/run --token /);
  });
});
