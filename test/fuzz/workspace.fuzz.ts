// npm run fuzz workspace [seconds]
// Damages a workspace of manifests, configuration, docs and source in every language. A finding is a crash, a slow
// scan, or a result that fails its gate.

import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { aiProfileSchema } from '../../src/model/ai-profile.ts';
import { contextSignalsSchema } from '../../src/model/context-signals.ts';
import { episodicMemorySchema, semanticMemorySchema } from '../../src/model/memory.ts';
import { describeWorkspace } from '../../src/workspace/index.ts';
import { walkWorkspace } from '../../src/workspace/walk.ts';
import { MANIFESTS } from '../workspace/manifest-samples.ts';
import { assertForSeconds } from './time-limit.ts';

const MAX_CPU_SECONDS = 5;

const SAMPLES: [string, string][] = [
  ...MANIFESTS.map(([file, text]): [string, string] => [file, text]),
  [
    'README.md',
    '# Shop\n\nSells [things](a) to people.\n\n## Personas\n- **Lead**: plan, track\n\n## Constraints\n| a | b |\n|---|---|\n| c | d |\n',
  ],
  ['docs/adr/1-a.md', '---\nstatus: accepted\n---\n# A\n## Decision\nDo it.\n## Consequences\n- More\n'],
  [
    'compose.yml',
    'services:\n  api:\n    build: ./api\n    image: postgres:16\n    environment:\n      - CHAT_MODEL=${M:-gpt-4o}\n    cpus: 1\n    mem_limit: 1g\n',
  ],
  ['Procfile', 'web: python a.py\nclock: node a.ts\n'],
  ['vercel.json', '{"crons": [{"path": "/api/a"}]}'],
  ['langgraph.json', '{"graphs": {"a": "./a.py:graph"}}'],
  ['config/database.yml', 'production:\n  adapter: postgresql\n'],
  [
    'a.py',
    'import os, yaml\nfrom langgraph.graph import StateGraph\nfrom openai import OpenAI\nfrom agents import Agent, function_tool\nfrom temporalio.worker import Worker\nfrom fastapi import FastAPI\napp = FastAPI()\nclass A(B):\n    def __init__(self, m="gpt-4o", **kw):\n        self.m = os.getenv("CHAT_MODEL") or m\n    @function_tool\n    def go(self):\n        while True:\n            OpenAI().chat.completions.create(model=f"{self.m}", tools=[{"name": "go"}])\ng = StateGraph(dict).add_node("n", A().go)\nAgent(name="x", tools=[A.go])\nWorker(c, task_queue="q", activities=[A().go])\n',
  ],
  [
    'a.ts',
    'import Anthropic from "@anthropic-ai/sdk";\nimport { Worker } from "bullmq";\nexport * from "./a";\nconst { m = "claude-opus-4-1" } = process.env;\nclass A { constructor(private c: Anthropic) {} go = async () => this.c.messages.create({ ...x, model: `${m}` }) }\nnew Worker("q", () => fetch("https://api.openai.com/v1/responses", { body: JSON.stringify({ model: "o3" }) }));\n',
  ],
  [
    'a.go',
    'package main\nimport (\n\topenai "github.com/sashabaranov/go-openai"\n\t"go.temporal.io/sdk/worker"\n)\ntype S struct { c *openai.Client }\nfunc (s *S) Ask() { for { s.c.CreateChatCompletion(ctx, openai.R{Model: openai.GPT4o}) } }\nfunc main() { w := worker.New(c, "q", nil)\nw.RegisterActivity(&S{}) }\n',
  ],
  [
    'A.java',
    'import com.openai.client.*;\nclass A extends B { @Value("${a:gpt-4o}") String m; OpenAIClient c; void f() { c.chat().completions().create(P.builder().model(m).build()); } }',
  ],
  [
    'a.rb',
    'class A < B\n  include Sidekiq::Job\n  def f(m: "gpt-4o")\n    (@c ||= OpenAI::Client.new).chat(parameters: { model: "#{m}" })\n  end\nend\n',
  ],
  [
    'src/main.rs',
    'use async_openai::{Client, types::*};\nimpl S { async fn f(&self) { Client::new().chat().create(Args::default().model(format!("{}", "gpt-4o")).x(json!({"a": 1}))).await?; } }',
  ],
  [
    'a.php',
    "<?php use A\\{B, C}; class D { const M = 'gpt-4o'; function f() { OpenAI::chat()->create(['model' => self::M]); } }",
  ],
  ['A.kt', 'import com.openai.client.OpenAIClient\n/* a */ val m = "gpt-4o" // b'],
];

const FRAGMENTS = [
  ...'"\'`()[]{}<>,.:;=#\\*|$@ \t\n',
  '"""',
  '/*',
  '<!--',
  '${',
  'null',
  'self',
  '__proto__',
  'constructor',
  '😀',
  '\u001b[2J',
  'import ',
  'a.',
  'f(',
  '- ',
];

const editArbitrary = fc.record({
  at: fc.nat(),
  cut: fc.nat(12),
  piece: fc.oneof(fc.constantFrom(...FRAGMENTS), fc.string({ maxLength: 4 })),
  times: fc.constantFrom(0, 1, 1, 1, 1, 2, 300, 30_000),
});
const mutatedFileArbitrary = fc
  .tuple(fc.constantFrom(...SAMPLES), fc.array(editArbitrary, { maxLength: 4 }))
  .map(([[file, sample], edits]) => {
    const text = edits.reduce((text, { at: offset, cut: deleteCount, piece: fragment, times: repeatCount }) => {
      const start = offset % (text.length + 1);
      return text.slice(0, start) + fragment.repeat(repeatCount) + text.slice(start + deleteCount);
    }, sample);
    return [file, text];
  });

async function checkWorkspaceScan(files: string[][]): Promise<void> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'stocktake-fuzz-')));
  try {
    for (const [file, text] of files) {
      mkdirSync(dirname(join(root, file)), { recursive: true });
      writeFileSync(join(root, file), text);
    }
    const start = process.cpuUsage();
    const { memory, signals, profile } = await describeWorkspace({
      tree: walkWorkspace(root),
      corrections: undefined,
      now: new Date(0),
    });
    const seconds = process.cpuUsage(start).user / 1e6;
    if (seconds > MAX_CPU_SECONDS) throw new Error(`The scan took ${seconds.toFixed(1)} s.`);
    semanticMemorySchema.parse(memory.semantic);
    episodicMemorySchema.nullable().parse(memory.episodic);
    contextSignalsSchema.nullable().parse(signals);
    aiProfileSchema.nullable().parse(profile);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

const workspaceArbitrary = fc.array(mutatedFileArbitrary, { minLength: 1, maxLength: 4 });
const runCount = await assertForSeconds(Number(process.argv[2] ?? 10), [workspaceArbitrary], checkWorkspaceScan);
console.log(`workspace: ${runCount} damaged workspaces, no finding`);
