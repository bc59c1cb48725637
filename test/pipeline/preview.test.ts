import { expect, it } from 'vitest';
import { buildPreview } from '../../src/pipeline/preview.ts';
import { NOW } from '../support/capture.ts';

const createPrimary = (type, tier = 'compute') => ({ type, tier, classification: 'PRIMARY' });
const run = createPrimary('google_cloud_run_v2_service');
const createGcpArtifacts = (...resources) => ({
  gcpInventory: { resources, ai_detection: { has_ai_workload: false } },
});
const createHerokuArtifacts = (...services) => ({
  herokuInventory: {
    resources: services.map((addon_service) => ({ resource_type: 'addon', config: { addon_service } })),
  },
});
const createBillingArtifacts = (total_monthly_spend, currency = 'USD') => ({
  billingProfile: { summary: { total_monthly_spend, currency }, services: [], ai_signals: { detected: false } },
});
const createAiArtifacts = (count, more = {}, integration = {}) => ({
  aiProfile: {
    models: Array(count).fill({ capabilities_used: ['text_generation'] }),
    summary: { ai_source: 'openai' },
    integration: { pattern: 'direct_sdk', frameworks: [], gateway_type: 'direct', ...integration },
    ...more,
  },
});

it.each([
  ['three primaries', createGcpArtifacts(run, run, run), 'likely_simple'],
  ['four primaries', createGcpArtifacts(run, run, run, run), 'standard'],
  ['nine primaries', createGcpArtifacts(...Array(9).fill(run)), 'complex'],
  ['a database', createGcpArtifacts(createPrimary('google_sql_database_instance', 'database')), 'standard'],
  ['a Heroku database', createHerokuArtifacts('heroku-postgresql'), 'standard'],
  ['a Heroku log add-on', createHerokuArtifacts('papertrail'), 'likely_simple'],
  ['BigQuery', createGcpArtifacts(createPrimary('google_bigquery_dataset')), 'complex'],
  ['1,000 a month', { ...createGcpArtifacts(run), ...createBillingArtifacts(1000) }, 'standard'],
  ['over 10,000 a month', { ...createGcpArtifacts(run), ...createBillingArtifacts(10_001) }, 'complex'],
  ['a bill in yen', { ...createGcpArtifacts(run), ...createBillingArtifacts(20_000, 'JPY') }, 'standard'],
  ['a bill that says only $', { ...createGcpArtifacts(run), ...createBillingArtifacts(20_000, '$') }, 'complex'],
  [
    'agents beside infrastructure',
    { ...createGcpArtifacts(run), ...createAiArtifacts(1, { agentic_profile: {} }) },
    'complex',
  ],
  ['one model alone', createAiArtifacts(1), 'likely_simple'],
  ['two models alone', createAiArtifacts(2), 'standard'],
  ['four models alone', createAiArtifacts(4), 'complex'],
  ['a model router alone', createAiArtifacts(1, {}, { gateway_type: 'llm_router' }), 'complex'],
])('signals %s', (_, artifacts, signal) => expect(buildPreview(artifacts, NOW).complexity_signal).toBe(signal));

it.each([
  [createGcpArtifacts(run), ['infra', true, false]],
  [{ ...createGcpArtifacts(run), ...createAiArtifacts(2) }, ['infra', false, true]],
  [{ ...createGcpArtifacts(run), ...createAiArtifacts(3) }, ['infra', false, false]],
  [createAiArtifacts(1), ['ai_only', false, false]],
])('gives the route and its short paths: %#', (artifacts, expected) => {
  const preview = buildPreview(artifacts, NOW);
  expect([preview.route, preview.eligible_for_clarify_fast_path, preview.eligible_for_clarify_simple_path]).toEqual(
    expected,
  );
});
