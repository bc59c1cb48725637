import { describe, expect, it } from 'vitest';
import { contextSignalsSchema } from '../../src/model/context-signals.ts';
import { scanTestFiles } from './scan.ts';
import { AGENT } from './unit-samples.ts';

describe('Temporal', () => {
  const summarizeUnits = (units) =>
    units.map((unit) => `${unit.workload_class} ${unit.queues ?? unit.task_queue} > ${unit.coupling.interacts_with}`);
  const PYTHON = {
    'shared.py': 'ORDERS = "orders"',
    'activities.py': `from temporalio import activity\n${AGENT}@activity.defn\nasync def charge(): pass\n@activity.defn\nasync def think(): return helper("x")\n@activity.defn\nasync def render(): pass`,
    'workflows.py':
      'from temporalio import workflow\nfrom datetime import timedelta\nfrom activities import charge, render\n@workflow.defn\nclass W:\n  async def run(self):\n    await workflow.execute_activity(charge, start_to_close_timeout=timedelta(minutes=15), schedule_to_close_timeout=timedelta(days=1))\n    await workflow.execute_activity(render, task_queue="heavy", start_to_close_timeout=timedelta(hours=2))',
    'worker.py':
      'from temporalio.worker import Worker\nfrom temporalio.client import Client\nfrom activities import *\nfrom shared import ORDERS\nasync def main():\n  c = await Client.connect("ns.a1.tmprl.cloud:7233")\n  await Worker(c, task_queue=ORDERS, activities=[charge, think, render]).run()',
    'heavy.py':
      'from temporalio.worker import Worker\nfrom activities import render\nWorker(c, task_queue="heavy", activities=[render])',
  };

  it('links each class of Activity only to the worker pool that polls its queue', async () => {
    const { units, signals } = await scanTestFiles(PYTHON);
    expect(signals?.temporal).toEqual({
      detected: true,
      server: 'cloud',
      sdks: ['temporalio'],
      task_queues: ['heavy', 'orders'],
      activity_count: 3,
    });
    expect(summarizeUnits(units)).toEqual([
      'batch heavy > heavy-worker',
      'temporal_worker_poll heavy > heavy-batch-activities',
      'agent_session orders > orders-worker',
      'light_io orders > orders-worker',
      'temporal_worker_poll orders > orders-agent-activities,orders-light-io-activities',
    ]);
    expect(units.map((unit) => unit.model_source?.provider)).toEqual([
      undefined,
      undefined,
      'bedrock',
      undefined,
      undefined,
    ]);
    expect(new Set(units.map(({ trigger }) => trigger))).toEqual(new Set(['temporal']));
  });

  it.each([
    [
      'go.temporal.io',
      'self_hosted',
      {
        'go.mod': 'module shop',
        'app.go':
          'package shop\nimport (\n\t"time"\n\t"go.temporal.io/sdk/workflow"\n)\nconst Queue = "q"\ntype Acts struct{}\nfunc (a *Acts) Pay() {}\nfunc (a *Acts) hidden() {}\nfunc Export() {}\nfunc W(ctx workflow.Context) {\n\tlong := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: 2 * time.Hour})\n\tworkflow.ExecuteActivity(long, Export)\n}\n',
        'worker/main.go':
          'package main\nimport (\n\t"shop"\n\t"go.temporal.io/sdk/client"\n\t"go.temporal.io/sdk/worker"\n)\nfunc main() {\n\tc, _ := client.Dial(client.Options{HostPort: "temporal.internal:7233"})\n\tw := worker.New(c, shop.Queue, worker.Options{})\n\tw.RegisterActivity(&shop.Acts{})\n\tw.RegisterActivity(shop.Export)\n}\n',
      },
    ],
    [
      'temporal-sdk',
      'unknown',
      {
        'Shared.java': 'interface Shared { String Q = "q"; }',
        'Impl.java':
          'class Impl implements Acts { public void pay() {} public void export() {} private void hidden() {} }',
        'Flow.java':
          'import io.temporal.workflow.Workflow;\nimport io.temporal.activity.ActivityOptions;\nimport java.time.Duration;\nclass Flow { Acts slow = Workflow.newActivityStub(Acts.class, ActivityOptions.newBuilder().setStartToCloseTimeout(Duration.ofHours(1)).build()); void run() { slow.export(); } }',
        'Main.java':
          'import io.temporal.worker.*;\nclass Main { void main() { WorkerFactory f = WorkerFactory.newInstance(c); Worker w = f.newWorker(Shared.Q); w.registerActivitiesImplementations(new Impl()); } }',
      },
    ],
    [
      '@temporalio/*',
      'unknown',
      {
        'activities.ts': 'export async function pay() {}\nexport const archive = async () => {};\nfunction hidden() {}',
        'workflows.ts':
          'import { proxyActivities } from "@temporalio/workflow";\nimport type * as all from "./activities";\nconst { archive } = proxyActivities<typeof all>({ startToCloseTimeout: "2 hours" });\nexport async function run() { await archive(); }',
        'worker.ts':
          'import { Worker, NativeConnection } from "@temporalio/worker";\nimport * as activities from "./activities";\nawait NativeConnection.connect({ address: "localhost:7233" });\nawait Worker.create({ workflowsPath: p, activities, taskQueue: process.env.Q ?? "q" });',
      },
    ],
  ])('reads %s', async (sdk, server, files) => {
    const { units, signals } = await scanTestFiles(files);
    expect(signals?.temporal).toEqual({ detected: true, server, sdks: [sdk], task_queues: ['q'], activity_count: 2 });
    expect(summarizeUnits(units)).toEqual([
      'batch q > q-worker',
      'light_io q > q-worker',
      'temporal_worker_poll q > q-batch-activities,q-light-io-activities',
    ]);
  });

  it('finds Java Activities by their annotations when no Worker registers them', async () => {
    const { signals, units } = await scanTestFiles({
      'Acts.java': 'import io.temporal.activity.*;\n@ActivityInterface\ninterface Acts { @ActivityMethod void pay(); }',
      'Impl.java': 'class Impl implements Acts { public void pay() {} public void setUp() {} }',
      'Flow.java': 'import io.temporal.workflow.*;\n@WorkflowInterface\ninterface Flow { @WorkflowMethod void run(); }',
    });
    expect(signals?.temporal).toMatchObject({ sdks: ['temporal-sdk'], activity_count: 1 });
    expect(units.map(({ workload_class }) => workload_class)).toEqual(['light_io', 'temporal_worker_poll']);
  });

  it('lists the queue of a client only when there is no Worker', async () => {
    const start = {
      'start.py':
        'from temporalio.client import Client\nc = Client.connect("localhost:7233")\nc.execute_workflow("W", task_queue="elsewhere")',
    };
    expect((await scanTestFiles(start)).units).toMatchObject([
      { workload_class: 'temporal_worker_poll', queues: ['elsewhere'] },
    ]);
    expect((await scanTestFiles({ ...PYTHON, ...start })).signals?.temporal?.task_queues).toEqual(['heavy', 'orders']);
  });

  it('takes the queue and the server from a configuration file', async () => {
    const { signals } = await scanTestFiles({
      'w.py':
        'import yaml\nfrom temporalio.worker import Worker\nWorker(c, task_queue=yaml.safe_load(open("config.yaml"))["queue"])',
      'config.yaml': 'queue: billing\naddress: a.b.tmprl.cloud:7233',
    });
    expect(signals?.temporal).toMatchObject({ server: 'cloud', task_queues: ['billing'] });
  });

  it("does not treat a test for Temporal Cloud's suffix as an address", async () => {
    const { signals } = await scanTestFiles({
      'w.py': 'import temporalio\ntls = address.endswith(".tmprl.cloud:7233")',
    });
    expect(signals?.temporal?.server).toBe('unknown');
  });

  it('invents no name for a queue that comes from outside', async () => {
    const { units } = await scanTestFiles({
      'w.py': 'import os\nfrom temporalio.worker import Worker\nWorker(c, task_queue=os.environ["Q"])',
    });
    expect(units).toMatchObject([{ queues: [], queues_unresolved: true }]);
  });

  it.each([
    ['units', (draft) => draft.units.splice(0)],
    ['_detected', (draft) => delete draft._detected],
    [
      'units.0.id',
      (draft) => {
        draft.units[0].id = 'Not_Kebab';
      },
    ],
    [
      'units.1.id',
      (draft) => {
        draft.units[1].id = draft.units[0].id;
      },
    ],
    [
      'units.0.workload_class',
      (draft) => {
        draft.units[0].workload_class = 'worker';
      },
    ],
    [
      'units.0.trigger',
      (draft) => {
        draft.units[0].trigger = 'cron';
      },
    ],
    [
      'units.0.coupling.mode',
      (draft) => {
        draft.units[0].coupling.mode = 'in_process';
      },
    ],
    ['units.0.coupling.interacts_with', (draft) => draft.units[0].coupling.interacts_with.push('ghost')],
    [
      'units.1.queues',
      (draft) => {
        draft.units[1].queues = [];
      },
    ],
    ['model_provider', (draft) => delete draft.model_provider],
    ['temporal.server', (draft) => delete draft.temporal.server],
    ['temporal', (draft) => delete draft.temporal],
    [
      'units',
      (draft) => {
        draft.units = draft.units.filter((unit) => unit.queues);
      },
    ],
    [
      'units',
      (draft) => {
        draft.units = draft.units.filter((unit) => !unit.queues);
      },
    ],
  ])('the schema rejects an invalid %s', async (path, corruptSignals) => {
    const { signals } = await scanTestFiles(PYTHON);
    corruptSignals(signals);
    expect(contextSignalsSchema.safeParse(signals).error?.issues.map((issue) => issue.path.join('.'))).toContain(path);
  });

  it('still passes its schema when a correction removes the worker pools', async () => {
    const { signals } = await scanTestFiles(PYTHON, {
      units: { 'orders-worker': { remove: true }, 'heavy-worker': { remove: true } },
    });
    expect(signals).not.toHaveProperty('temporal');
  });
});
