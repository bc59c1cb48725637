import { describe, expect, it } from 'vitest';
import { renderSignalMessages, scanTestFiles } from './scan.ts';
import { AGENT, API, buildRoute, TASKS, WORKSPACE_FILES } from './unit-samples.ts';

describe('classes and triggers', () => {
  it.each([
    ['a webhook', { 'hooks.py': API + buildRoute('/stripe/webhook') + buildRoute('/health') }, 'hooks light_io event'],
    ['a thin API', { 'main.py': API + buildRoute('/a') }, 'server light_io request'],
    ['a server with routers', { 'main.py': `${API}app.include_router(r)` }, 'server service request'],
    [
      'a WebSocket daemon',
      { 'live.js': 'const { WebSocketServer } = require("ws");\nnew WebSocketServer({ port: 1 });' },
      'live service request',
    ],
    [
      'an Express app and the HTTP server around it',
      {
        'app.js': 'const app = require("express")();\napp.use("/a", r);\nmodule.exports = app;',
        'www.js': 'const app = require("./app");\nrequire("http").createServer(app);',
      },
      'server service request',
    ],
    [
      'a Go server',
      {
        'go.mod': 'module x',
        'cmd/shop/main.go': 'package main\nimport "net/http"\nfunc main() { http.ListenAndServe(":80", nil) }\n',
      },
      'shop service request',
    ],
    ['Rails', { Gemfile: 'gem "rails"', 'app/a.rb': 'x = 1' }, 'web service request'],
    ['a chat bot', { 'main.py': 'import discord\ndiscord.Client()' }, 'bot service event'],
    [
      'a scheduler',
      {
        'a.py':
          'from apscheduler.schedulers.blocking import BlockingScheduler\ndef nightly(): pass\nBlockingScheduler().add_job(nightly, "cron")',
      },
      'nightly batch schedule',
    ],
    ['node-cron', { 'sweep.js': 'require("node-cron").schedule("0 0 * * *", () => {});' }, 'sweep batch schedule'],
    [
      'a Kubernetes CronJob',
      { 'r.py': 'x = 1', 'k8s/job.yaml': 'kind: CronJob\nmetadata:\n  name: report\ncommand: [python, r.py]' },
      'report batch schedule',
    ],
    [
      'a Procfile clock',
      { 'tick.py': 'x = 1', Procfile: 'clock: python tick.py\nrelease: python tick.py' },
      'clock batch schedule',
    ],
    ['a Procfile worker', { 'a.py': 'x = 1', Procfile: 'worker: rq worker mail' }, 'worker batch event'],
    ['a task queue', { 'tasks.py': TASKS }, 'tasks batch event'],
    [
      'a task queue on a timer',
      { 'tasks.py': `${TASKS}queue.conf.beat_schedule = {"n": {"task": "tasks.summarise"}}` },
      'tasks batch schedule',
    ],
    ['Sidekiq', { 'mail_job.rb': 'class MailJob\n  include Sidekiq::Job\nend' }, 'mail-job batch event'],
    [
      'a subscriber',
      {
        'orders.py':
          'from google.cloud import pubsub_v1\ndef on(m): pass\npubsub_v1.SubscriberClient().subscribe(p, callback=on)',
      },
      'orders light_io event',
    ],
    [
      'an HTTP function',
      { 'main.py': 'import functions_framework\n@functions_framework.http\ndef resize(r): pass' },
      'resize light_io request',
    ],
    [
      'an S3 handler',
      { 'thumbs.py': 'def lambda_handler(event, context):\n  return event["Records"]' },
      'thumbs light_io event',
    ],
    [
      'an SNS handler',
      { 'alerts.py': 'def lambda_handler(event, context):\n  return event["Records"][0]["Sns"]' },
      'alerts light_io event',
    ],
    ['nothing', { 'lib.py': 'x = 1' }, 'app service unknown'],
  ])('%s', async (_, files, expected) => {
    expect((await scanTestFiles(files)).outline).toEqual([expected]);
  });

  it('writes no signals for a workspace without code', async () => {
    expect((await scanTestFiles({ 'main.tf': '', 'README.md': '# x' })).signals).toBeNull();
  });
});

describe('a dependency that no code imports', () => {
  it.each([
    ['langchain\nlanggraph', 'langgraph'],
    ['langchain', 'langchain'],
    ['strands_agents', 'strands'],
    ['crewai[tools]', 'crewai'],
    ['pyautogen', 'autogen'],
    ['openai-agents', 'openai'],
    ['pydantic-ai', 'custom'],
    ['openai', 'none'],
  ])('%j gives the framework %s, and no agent', async (requirements, framework) => {
    const { signals, outline } = await scanTestFiles({ 'requirements.txt': requirements });
    expect([signals?.framework, outline]).toEqual([framework, ['app service unknown']]);
  });

  it('names no framework when it is for development, or the code uses another', async () => {
    expect((await scanTestFiles({ 'package.json': { devDependencies: { langchain: '*' } } })).signals?.framework).toBe(
      'none',
    );
    expect((await scanTestFiles({ 'requirements.txt': 'crewai', 'a.py': AGENT })).signals?.framework).toBe('strands');
  });

  it('is reported for Temporal, without a worker pool', async () => {
    const { signals, outline } = await scanTestFiles({ 'requirements.txt': 'temporalio' });
    expect(signals?._detected).toContainEqual(expect.stringMatching(/^temporal declared: .*requirements.txt:1/));
    expect([signals?.temporal, outline]).toEqual([undefined, ['app service unknown']]);
  });
});

describe('grouping', () => {
  it('puts an agent in the server that loads it, and a task behind its queue', async () => {
    const { units, signals } = await scanTestFiles(WORKSPACE_FILES);
    expect(units).toMatchObject([
      {
        id: 'chat',
        workload_class: 'agent_session',
        trigger: 'request',
        source: 'detected',
        framework: 'strands',
        coupling: { interacts_with: ['tasks'], mode: 'queue' },
        model_source: { provider: 'bedrock', source_paths: ['agent.py'] },
      },
      {
        id: 'tasks',
        workload_class: 'batch',
        coupling: { interacts_with: [], mode: 'none' },
        model_source: { provider: 'openai', model_ids: ['o3'] },
      },
    ]);
    expect(units[0]).not.toHaveProperty('other_model_sources');
    expect(signals).toMatchObject({ model_provider: 'bedrock', primary_unit: 'chat' });
  });

  it('merges agents that one program loads, and not those that only share a helper', async () => {
    const separateAgents = { 'a.py': `import log\n${AGENT}`, 'b.py': `import log\n${AGENT}`, 'log.py': 'x = 1' };
    expect(await scanTestFiles(separateAgents)).toMatchObject({
      outline: ['helper agent_session unknown', 'helper-2 agent_session unknown'],
      signals: { multi_agent: 'no' },
    });
    expect(await scanTestFiles({ ...separateAgents, 'main.py': 'import a, b' })).toMatchObject({
      outline: ['helper agent_session unknown'],
      signals: { multi_agent: 'yes' },
    });
  });

  it('takes the agent with most tools as primary', async () => {
    const { signals } = await scanTestFiles({
      'a.py': AGENT,
      'b.py': 'from agents import Agent\ndef f(): pass\ndef g(): pass\nbig = Agent(tools=[f, g])',
    });
    expect(signals).toMatchObject({ primary_unit: 'big', model_provider: 'openai', framework: 'openai' });
  });

  it.each([
    [
      'api',
      {
        'front/requirements.txt': '',
        'front/main.py': `import httpx\n${API}httpx.get("http://prices:8000/a")`,
        'svc/requirements.txt': '',
        'svc/main.py': API,
        'compose.yml': 'services:\n  prices:\n    build: ./svc',
      },
    ],
    [
      'a2a',
      {
        'front.py': `from a2a.client import A2AClient\n${API}A2AClient(url="http://localhost:9000")`,
        'svc.py': 'from strands.multiagent.a2a import A2AServer\nA2AServer(agent=a).serve(port=9000)',
      },
    ],
    [
      'queue',
      {
        'front.js':
          'const { Queue } = require("bullmq");\nrequire("express")();\nconst express = require("express");\nexpress();\nnew Queue("mail").add("one", {});',
        'svc.js': 'const { Worker } = require("bullmq");\nnew Worker("mail", async () => {});',
        'z.js': 'const { Worker } = require("bullmq");\nnew Worker("other", async () => {});',
      },
    ],
  ])('couples separate processes by %s', async (mode, files) => {
    expect((await scanTestFiles(files)).units[0]).toMatchObject({
      id: 'front',
      coupling: { interacts_with: ['svc'], mode },
    });
  });
});

it('stores file, process and Activity names only in message parameters that are aliased', async () => {
  const { signals } = await scanTestFiles({
    Procfile: 'weasel: python weasel_job.py\n',
    'weasel_job.py': `import torch.weasel\n${AGENT}`,
    'weasel_tasks.py': 'from temporalio import activity\n@activity.defn\nasync def feed_weasel():\n  pass\n',
  });
  expect(renderSignalMessages(signals!).join('\n')).toContain('feed_weasel');
  const aliased = renderSignalMessages(signals!, 'alias');
  expect(aliased).toContainEqual(expect.stringContaining('Procfile process alias (alias:1)'));
  expect(aliased).toContainEqual(expect.stringContaining('Temporal Activity alias'));
  expect(aliased.join('\n')).not.toContain('weasel');
});

describe('corrections', () => {
  it('replace detected values and report the override', async () => {
    const { signals } = await scanTestFiles(WORKSPACE_FILES, { multi_agent: 'yes', traffic_pattern: 'bursty' });
    expect(signals).toMatchObject({ multi_agent: 'yes', traffic_pattern: 'bursty' });
    expect(signals?._detected.filter((line) => /multi_agent|traffic/.test(line))).toEqual([
      'multi_agent yes: set in .stocktake.yaml',
      'traffic_pattern bursty: set in .stocktake.yaml',
    ]);
  });

  it('rename, change and add units, and keep the links between them', async () => {
    const units = {
      tasks: { rename: 'summariser', trigger: 'schedule' },
      chat: { provider: 'anthropic' },
      admin: { workload_class: 'service' },
    };
    const result = await scanTestFiles(WORKSPACE_FILES, { units });
    expect(result.outline).toEqual([
      'admin service unknown',
      'chat agent_session request',
      'summariser batch schedule',
    ]);
    expect(result.units[1]).toMatchObject({ corrected: true, coupling: { interacts_with: ['summariser'] } });
    expect(result.signals?.model_provider).toBe('anthropic');
  });

  it('merge units', async () => {
    const { units } = await scanTestFiles(WORKSPACE_FILES, { units: { tasks: { merge_into: 'chat' } } });
    expect(units).toMatchObject([
      { id: 'chat', coupling: { interacts_with: [], mode: 'none' }, other_model_sources: [{ model_ids: ['o3'] }] },
    ]);
  });

  it('exclude paths from every detector', async () => {
    expect((await scanTestFiles(WORKSPACE_FILES, { exclude: ['tasks.py'] })).models).toEqual([
      'us.amazon.nova-pro-v1:0',
    ]);
  });

  it('that no longer apply are skipped with a warning', async () => {
    const { diagnostics, outline } = await scanTestFiles(WORKSPACE_FILES, {
      temporal_server: 'cloud',
      units: { gone: { trigger: 'event' }, chat: { rename: 'tasks' } },
    });
    expect(outline).toEqual(['chat agent_session request', 'tasks batch event']);
    expect(diagnostics.map(({ message }) => message.split(' ')[0])).toEqual([
      'signals.units.gone',
      'signals.units.chat.rename',
      'signals.temporal_server',
    ]);
  });
});
