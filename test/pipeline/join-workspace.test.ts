import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from '../../src/api/parse.ts';
import { verify } from '../../src/api/verify.ts';
import { aiProfileSchema } from '../../src/model/ai-profile.ts';
import { joinAiCosts } from '../../src/pipeline/join-ai-costs.ts';
import { PROVIDER_PRESENTERS } from '../../src/providers/registry.ts';
import { formatSpendLines } from '../../src/report/terminal/spend.ts';
import { createTerminalStyle } from '../../src/report/terminal/style.ts';
import { formatWorkspaceLines } from '../../src/report/terminal/workspace.ts';
import { createOpenaiService } from '../cloud/openai.ts';
import { startCloud } from '../cloud/server.ts';
import { captureFromMockCloud, createFakeClock } from '../support/capture.ts';
import { createTempDirectory, readJsonAtPath, readTree, writeFiles } from '../support/directories.ts';
import { OPENAI_PY } from '../workspace/scan.ts';

const clock = createFakeClock();
const CODE = { 'a.py': `${OPENAI_PY}client.responses.create(model="gpt-4o")\nclient.responses.create(model="o3")` };
const AGENT = { 'a.py': 'from agents import Agent\ndef look(): pass\nhelper = Agent(model="gpt-4o", tools=[look])' };
const buildResource = (type: string, body = '') => `resource "google_${type}" "a" {\n project = "p"\n ${body}\n}\n`;
const VERTEX = {
  'main.tf':
    buildResource('vertex_ai_endpoint', 'name = "e"') +
    buildResource('service_account', 'account_id = "runner"') +
    buildResource(
      'project_iam_member',
      'role = "roles/aiplatform.user"\n member = "serviceAccount:${google_service_account.a.email}"',
    ) +
    buildResource('storage_bucket', 'name = "unrelated"'),
};
const BILL = {
  'billing.csv': [
    'Service description,SKU description,Usage start date,Usage end date,Cost,Currency',
    'Vertex AI,Gemini 2.5 Pro Text Input - Predictions,2026-01-01,2026-01-31,40.10,USD',
    'BigQuery,Analysis,2026-01-01,2026-01-31,900.00,USD',
    'BigQuery,BigQuery ML model creation,2026-01-01,2026-01-31,2.00,USD',
  ].join('\n'),
};
const OPENAI_FILE = {
  'cost_2026-01-13_2026-01-16.csv':
    'start_time,end_time,start_time_iso,end_time_iso,amount_value,amount_currency,line_item,project_id\n1768262400,1768348800,2026-01-13T00:00:00,2026-01-14T00:00:00,7.5,usd,,\n',
};

async function parseFiles(files: Record<string, unknown>, run = createTempDirectory()) {
  const directory = createTempDirectory(files);
  const result = await parse({ directory, run, clock });
  expect(result.handoff.failures).toEqual([]);
  return { ...result, directory, profile: result.artifacts.aiProfile };
}

async function createUsageRun(intercept = (_request) => undefined) {
  const day = new Date(clock.now().getTime() - 3 * 86_400_000).toISOString().slice(0, 10);
  const models = [
    ['gpt-4o-2024-08-06', 10],
    ['gpt-4.1-mini-2025-04-14', 2.5],
  ] as const;
  const cloud = await startCloud([
    intercept,
    createOpenaiService({
      costs: models.map(([model, amount]) => ({ day, line_item: `${model}, input`, amount })),
      usage: { completions: models.map(([model]) => ({ day, model, input_tokens: 5, num_model_requests: 2 })) },
    }),
  ]);
  const { run } = await captureFromMockCloud(cloud, 'openai', { clock });
  await cloud.close();
  return run;
}

describe('a parse of code', () => {
  it('passes handoff validation, completes the phase, and writes the same bytes again', async () => {
    const { run, directory, handoff } = await parseFiles(AGENT);
    expect(handoff.artifacts).toEqual(expect.arrayContaining(['context-signals.json', 'ai-workload-profile.json']));
    expect(readJsonAtPath(run, '.phase-status.json').phases.discover).toBe('completed');
    const first = readTree(run);
    await parse({ directory, run, clock });
    expect(readTree(run)).toEqual(first);
  });

  it('writes no profile below the threshold, and warns of failed memory checks without failing', async () => {
    const { run, directory, diagnostics } = await parseFiles({ 'a.py': '', 'requirements.txt': 'openai' });
    expect(existsSync(join(run, 'ai-workload-profile.json'))).toBe(false);
    expect(diagnostics.map(({ message }) => message.split(':')[0])).toEqual([
      'project_identified',
      'tech_stack_detected',
    ]);
    expect([false, true].map((strict) => verify({ directory, run, strict }).ok)).toEqual([true, false]);
  });

  it.each([
    ['context-signals.json', null, 'missing'],
    ['context-signals.json', '{', 'invalid'],
    ['ai-workload-profile.json', null, 'missing'],
    ['migration-preview.json', null, 'missing'],
  ])('fails validation when %s is %j, and patches nothing', async (field, content, reason) => {
    const { run, directory } = await parseFiles(AGENT);
    if (content === null) rmSync(join(run, field));
    else writeFiles(run, { [field]: content });
    const before = readTree(run);
    expect(verify({ directory, run }).handoff?.failures).toMatchObject([{ field, reason }]);
    expect(readTree(run)).toEqual(before);
  });

  it('fails validation when the preview has no complexity signal, or a bill that was read has no profile', async () => {
    const { run, directory, artifacts } = await parseFiles({ ...CODE, ...BILL });
    writeFiles(run, { 'migration-preview.json': { ...artifacts.preview, complexity_signal: undefined } });
    rmSync(join(run, 'billing-profile.json'));
    expect(verify({ directory, run }).handoff?.failures).toMatchObject([
      { field: 'migration-preview.json:complexity_signal', reason: 'invalid' },
      { field: 'billing-profile.json', reason: 'missing' },
    ]);
  });

  it('fails validation when the profile lacks the OpenAI usage that was captured', async () => {
    const { run, directory } = await parseFiles(CODE, await createUsageRun());
    writeFiles(run, { 'ai-workload-profile.json': (await parseFiles(CODE)).profile });
    expect(verify({ directory, run }).handoff?.failures).toMatchObject([
      { field: 'ai-workload-profile.json:metadata.sources_analyzed.openai_usage_api', reason: 'invalid' },
    ]);
  });

  it('changes no source, writes only JSON, and names no target cloud or estimate', async () => {
    const files = { ...AGENT, ...VERTEX, ...BILL };
    const { run, directory } = await parseFiles(files);
    expect(readTree(directory)).toEqual(files);
    const artifactFiles = readTree(run);
    expect(Object.keys(artifactFiles).filter((file) => !file.endsWith('.json'))).toEqual([]);
    const { '.phase-status.json': _status, ...artifacts } = artifactFiles;
    expect(Object.values(artifacts).join()).not.toMatch(/\b(aws|amazon|bedrock|sagemaker|fargate|effort|timeline)\b/i);
  });

  it.each(['py', 'js', 'ts', 'jsx', 'tsx', 'go', 'java', 'scala', 'kt', 'rs'])(
    'starts from a .%s file',
    async (type) => {
      expect((await parseFiles({ [`deep/a.${type}`]: '' })).artifacts.contextSignals?.scan?.source_files).toBe(1);
    },
  );

  it('stops when the workspace has no source of any kind', async () => {
    const result = await parse({
      directory: createTempDirectory({ 'notes.txt': '' }),
      run: createTempDirectory(),
      clock,
    }).catch(String);
    expect(result).toMatch(/No .*Terraform/s);
  });

  it('applies the corrections in .stocktake.yaml', async () => {
    const { artifacts } = await parseFiles({
      ...AGENT,
      '.stocktake.yaml': 'signals:\n  multi_agent: yes\n  units:\n    helper: { trigger: request }',
    });
    expect(artifacts.contextSignals).toMatchObject({ multi_agent: 'yes', units: [{ trigger: 'request' }] });
    await expect(parseFiles({ ...AGENT, '.stocktake.yaml': 'signals:\n  isolation: strong' })).rejects.toThrow(
      /\.stocktake\.yaml:2: signals\.isolation/,
    );
  });

  it.each([
    ['summary.total_models_detected', (draft) => draft.models.pop()],
    ['workloads.0.model_id', (draft) => draft.models.pop()],
    ['workloads.1.workload_id', (draft) => draft.workloads.push(draft.workloads[0])],
    ['workloads.0.call_sites', (draft) => draft.workloads[0].call_sites.pop()],
    ['models.0.detected_via', (draft) => draft.models[0].detected_via.push('terraform')],
    ['agentic_profile.agent_count', (draft) => draft.agentic_profile.agents.pop()],
    ['agentic_profile.tool_count', (draft) => draft.tool_manifest.pop()],
    ['tool_manifest.0.used_by_agents', (draft) => draft.tool_manifest[0].used_by_agents.push('ghost')],
    ['tool_manifest', (draft) => delete draft.tool_manifest],
    ['agentic_profile', (draft) => delete draft.agentic_profile],
  ])("the profile's schema rejects an invalid %s", async (path, corruptProfile) => {
    const { profile } = await parseFiles(AGENT);
    corruptProfile(profile);
    expect(aiProfileSchema.safeParse(profile).error?.issues.map((issue) => issue.path.join('.'))).toContain(path);
  });
});

describe('Terraform', () => {
  const infrastructure = [
    { address: 'google_service_account.a', role: 'supports_ai' },
    { address: 'google_vertex_ai_endpoint.a', file: 'main.tf' },
  ];

  it('alone gives a Vertex profile, which weak code does not displace', async () => {
    const { profile, artifacts } = await parseFiles({ ...VERTEX, 'requirements.txt': 'openai' });
    expect(profile).toMatchObject({
      metadata: { profile_source: 'iac_vertex', sources_analyzed: { terraform: true, application_code: false } },
      summary: {
        overall_confidence: artifacts.gcpInventory?.ai_detection.confidence,
        confidence_level: 'very_high',
        ai_source: 'gemini',
        inferred_from_iac: true,
      },
      models: [],
      workloads: [],
      integration: { primary_sdk: null, gateway_type: null, pattern: 'unknown' },
      infrastructure,
    });
  });

  it('gives `other` without an endpoint or index, and no profile for other AI services', async () => {
    expect((await parseFiles({ 'main.tf': buildResource('vertex_ai_dataset') })).profile?.summary.ai_source).toBe(
      'other',
    );
    const { artifacts } = await parseFiles({ 'main.tf': buildResource('document_ai_processor') });
    expect([artifacts.aiProfile, artifacts.contextSignals]).toEqual([undefined, undefined]);
  });

  it.each([
    ['publisher_model_name = "publishers/meta/models/llama3@llama-3-8b"', ['llama3@llama-3-8b'], 'other'],
    ['hugging_face_model_id = "Qwen/Qwen3-0.6B"', ['Qwen/Qwen3-0.6B'], 'other'],
    ['publisher_model_name = var.not_given', [], 'gemini'],
  ])('names a deployed model only when it is literal: %s', async (body, ids, source) => {
    const type = 'vertex_ai_endpoint_with_model_garden_deployment';
    const { profile } = await parseFiles({ 'main.tf': `variable "not_given" {}\n${buildResource(type, body)}` });
    expect(profile?.summary.ai_source).toBe(source);
    expect(profile?.models).toMatchObject(
      ids.map((model_id) => ({
        model_id,
        detected_via: ['terraform'],
        evidence: [{ file: 'main.tf', resource: `google_${type}.a` }],
      })),
    );
  });

  it('alone gives no warning about the project memory', async () => {
    expect((await parseFiles(VERTEX)).diagnostics).toEqual([]);
  });

  it('adds only its infrastructure to a profile of the code', async () => {
    const { profile } = await parseFiles({ ...VERTEX, ...CODE });
    expect(profile).toMatchObject({
      metadata: { profile_source: 'merged' },
      summary: { ai_source: 'openai', inferred_from_iac: false },
      infrastructure,
    });
    expect(new Set(profile?.detection_signals.map(({ method }) => method))).toEqual(new Set(['code']));
  });
});

describe('costs', () => {
  it('are absent without billing or usage data', async () => {
    expect((await parseFiles(CODE)).profile).not.toHaveProperty('current_costs');
  });

  it("are unknown, not zero, when only another vendor's bill was given", async () => {
    const bill = BILL['billing.csv']
      .split('\n')
      .filter((row) => !/Vertex|ML/.test(row))
      .join('\n');
    expect((await parseFiles({ ...CODE, 'billing.csv': bill })).profile?.current_costs?.monthly_ai_spend).toBeNull();
  });

  it('add up over providers, count only the AI part of a service, and prefer the API to a file', async () => {
    const { profile, artifacts } = await parseFiles({ ...CODE, ...BILL, ...OPENAI_FILE }, await createUsageRun());
    expect(profile?.metadata.sources_analyzed).toMatchObject({ billing_data: true, openai_usage_api: true });
    expect(profile?.current_costs).toMatchObject({
      monthly_ai_spend: 54.6,
      source: 'mixed',
      services_detected: ['BigQuery', 'OpenAI', 'Vertex AI'],
      breakdown: [
        { provider: 'gcp', monthly_spend: 42.1 },
        { provider: 'openai', monthly_spend: 12.5 },
      ],
      conflicting_sources: [{ source: 'billing_export', monthly_spend: 7.5 }],
    });
    expect(joinAiCosts(artifacts)).toEqual(artifacts);
  });

  it('show the models that are paid for and absent from the code, and the reverse', async () => {
    const { profile, artifacts } = await parseFiles({ ...CODE, ...BILL }, await createUsageRun());
    expect(profile?.models.map(({ detected_via }) => detected_via)).toEqual([['code', 'billing'], ['code']]);
    expect(profile?.model_usage).toMatchObject({
      paid_not_in_code: [
        { model: 'gemini-2.5-pro', monthly_cost: 40.1 },
        { model: 'gpt-4.1-mini', monthly_cost: 2.5, requests: 2 },
      ],
      in_code_not_paid: [{ model: 'o3', file: 'a.py', line: 4 }],
    });
    const summary = formatWorkspaceLines(artifacts, createTerminalStyle(false, 100)).join('\n');
    expect(summary).toContain('Detected AI workloads (source: openai).');
    expect(summary).toContain('Paid for, and not in this code: gemini-2.5-pro (40.10 USD), gpt-4.1-mini (2.50 USD)');
    expect(summary).toContain('In the code, with no usage: o3 (a.py:4)');
  });

  it('report no model as unused or free when OpenAI denied a request', async () => {
    const run = await createUsageRun(({ path }) =>
      /costs|embeddings/.test(path) ? { status: 403, body: {} } : undefined,
    );
    const { profile } = await parseFiles(CODE, run);
    expect(profile).toMatchObject({ current_costs: { monthly_ai_spend: null }, model_usage: { in_code_not_paid: [] } });
  });
});

describe('the summary', () => {
  it('names every provider that a unit calls', async () => {
    const claude = 'import anthropic\nanthropic.Anthropic().messages.create(model="claude-opus-4-1")';
    const { artifacts } = await parseFiles({ 'a.py': `${CODE['a.py']}\n${claude}` });
    expect(formatWorkspaceLines(artifacts, createTerminalStyle(false, 100)).join('\n')).toContain(
      'openai gpt-4o, o3; anthropic claude-opus-4-1; a.py:',
    );
  });

  it('states the bill and the usage that priced the profile, and what OpenAI denied', async () => {
    const run = await createUsageRun(({ path }) => (/embeddings/.test(path) ? { status: 403, body: {} } : undefined));
    const { artifacts } = await parseFiles({ ...CODE, ...BILL }, run);
    expect(artifacts.billingProfile?.services).toMatchObject([
      { gcp_service: 'BigQuery', top_skus: [{ monthly_cost: 900 }, { monthly_cost: 2 }] },
      { gcp_service: 'Vertex AI', top_skus: [{ monthly_cost: 40.1 }] },
    ]);
    const summary = formatSpendLines(artifacts, createTerminalStyle(false, 100), PROVIDER_PRESENTERS).join('\n');
    expect(summary).toContain('Parsed billing data ($942.10/month across 2 services');
    expect(summary).toMatch(/Captured OpenAI usage via Admin API \(\$12.50 .* across 2 models\)/);
    expect(summary).toContain('1 usage endpoint failed: the affected categories are unknown, not zero.');
  });

  it('prints each signal as detected and correctable, with control characters escaped', async () => {
    const { artifacts } = await parseFiles({ ...AGENT, 'package.json': { name: 'a\u001b[2Jb' } });
    const summary = formatWorkspaceLines(artifacts, createTerminalStyle(false, 100)).join('\n');
    for (const signal of artifacts.contextSignals!._detected) expect(summary).toContain(`Detected: ${signal}`);
    expect(summary).toMatch(/helper +agent_session +unknown +openai gpt-4o; a\.py:3/);
    expect(summary).toContain('merge, split or rename units, under signals in .stocktake.yaml');
    expect(summary).not.toContain('\u001b');
  });
});

it('does not classify provisioned capacity as computer vision', async () => {
  const bill = `${BILL['billing.csv']}\nBigQuery,Provisioned slots,2026-01-01,2026-01-31,500.00,USD`;
  const { profile } = await parseFiles({ ...CODE, 'billing.csv': bill });
  expect(profile?.current_costs?.breakdown).toMatchObject([{ provider: 'gcp', monthly_spend: 42.1 }]);
});
