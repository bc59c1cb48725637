import { describe, expect, it } from 'vitest';
import { ANTHROPIC_PY, OPENAI_PY, scanTestFiles } from './scan.ts';

describe('a model call in each language', () => {
  it.each([
    [
      'a.py',
      `${OPENAI_PY}client.chat.completions.create(model="gpt-4o", messages=[])`,
      'openai gpt-4o openai chat_completions',
    ],
    [
      'a.py',
      'import openai\nopenai.ChatCompletion.create(model="gpt-4", messages=[])',
      'openai gpt-4 openai chat_completions',
    ],
    [
      'a.py',
      'from openai import AsyncOpenAI as Ai\nasync def f():\n  async with Ai() as c:\n    await c.responses.create(model="o3", input="x")',
      'openai o3 openai responses',
    ],
    [
      'a.py',
      `${ANTHROPIC_PY}client.messages.create(model="claude-3-7-sonnet-latest")`,
      'anthropic claude-3-7-sonnet-latest anthropic messages',
    ],
    [
      'a.py',
      'from openai import AzureOpenAI\nAzureOpenAI().chat.completions.create(model="prod-chat")',
      'azure_openai prod-chat openai chat_completions',
    ],
    [
      'a.py',
      'from anthropic import AnthropicBedrock\nAnthropicBedrock().messages.create(model="anthropic.claude-v2:1")',
      'bedrock anthropic.claude-v2:1 anthropic messages',
    ],
    [
      'a.py',
      'import boto3\nboto3.client("bedrock-runtime").converse(modelId="us.amazon.nova-pro-v1:0")',
      'bedrock us.amazon.nova-pro-v1:0 boto3 converse',
    ],
    [
      'a.py',
      'from google import genai\ngenai.Client().models.generate_content(model="gemini-2.5-pro", contents="x")',
      'google_genai gemini-2.5-pro google-genai generate_content',
    ],
    [
      'a.py',
      'import google.generativeai as genai\nm = genai.GenerativeModel("gemini-1.5-pro-002")\nm.start_chat().send_message("x")',
      'google_genai gemini-1.5-pro-002 google-generativeai generate_content',
    ],
    [
      'a.py',
      'from vertexai.generative_models import GenerativeModel\nm = GenerativeModel("gemini-2.0-flash")',
      'google_genai gemini-2.0-flash google-cloud-aiplatform generate_content',
    ],
    [
      'a.py',
      'import cohere\ncohere.Client().generate(model="command-r", prompt="x")',
      'unknown command-r cohere generate',
    ],
    [
      'a.js',
      'const { OpenAI } = require("openai");\nnew OpenAI().embeddings.create({ model: "text-embedding-3-small" });',
      'openai text-embedding-3-small openai embeddings',
    ],
    [
      'a.ts',
      'import Anthropic from "@anthropic-ai/sdk";\nclass A { private c = new Anthropic(); go() { return this.c.messages.stream({ model: `claude-opus-4-1` as const }); } }',
      'anthropic claude-opus-4-1 @anthropic-ai/sdk messages',
    ],
    [
      'a.tsx',
      'import { GoogleGenerativeAI } from "@google/generative-ai";\nconst m = new GoogleGenerativeAI(k).getGenerativeModel({ model: "gemini-2.0-flash" });\nconst A = () => <b onClick={() => m.generateContent("x")}>gpt-4o</b>;',
      'google_genai gemini-2.0-flash @google/generative-ai generate_content',
    ],
    [
      'a.ts',
      'import { BedrockRuntimeClient, InvokeModelCommand } from "@aws-sdk/client-bedrock-runtime";\nnew BedrockRuntimeClient().send(new InvokeModelCommand({ modelId: "amazon.titan-text-v1" }));',
      'bedrock amazon.titan-text-v1 @aws-sdk/client-bedrock-runtime invoke_model',
    ],
    [
      'a.go',
      'package main\nimport openai "github.com/sashabaranov/go-openai"\ntype S struct { c *openai.Client }\nfunc (s *S) Ask() { s.c.CreateChatCompletion(ctx, openai.ChatCompletionRequest{Model: openai.GPT4oMini}) }\n',
      'openai gpt-4o-mini github.com/sashabaranov/go-openai chat_completions',
    ],
    [
      'a.go',
      'package main\nimport (\n\t"github.com/anthropics/anthropic-sdk-go"\n)\nfunc main() { c := anthropic.NewClient()\nc.Messages.New(ctx, anthropic.MessageNewParams{Model: anthropic.ModelClaude3_7SonnetLatest}) }\n',
      'anthropic claude-3-7-sonnet-latest github.com/anthropics/anthropic-sdk-go messages',
    ],
    [
      'a.go',
      'package main\nimport "google.golang.org/genai"\nconst model = "gemini-2.5-flash"\nfunc main() { c, _ := genai.NewClient(ctx, nil)\nc.Models.GenerateContent(ctx, model, genai.Text("x"), nil) }\n',
      'google_genai gemini-2.5-flash google.golang.org/genai generate_content',
    ],
    [
      'A.java',
      'import com.openai.client.OpenAIClient;\nimport com.openai.models.ChatModel;\nimport com.openai.models.chat.completions.*;\nclass A { OpenAIClient c; void f() { var p = ChatCompletionCreateParams.builder().model(ChatModel.GPT_4_1).build(); c.chat().completions().create(p); } }',
      'openai gpt-4.1 openai-java chat_completions',
    ],
    [
      'a.rb',
      'class A\n  MODEL = "gpt-4o".freeze\n  def client\n    @client ||= OpenAI::Client.new\n  end\n  def ask\n    client.chat(parameters: { model: MODEL })\n  end\nend',
      'openai gpt-4o openai chat_completions',
    ],
    [
      'a.rb',
      'require "anthropic"\nc = Anthropic::Client.new\nc.messages.create(model: :"claude-opus-4-1", max_tokens: 9)',
      'anthropic claude-opus-4-1 anthropic messages',
    ],
    [
      'src/main.rs',
      'use async_openai::{Client, types::CreateChatCompletionRequestArgs};\nconst M: &str = "gpt-4o";\nasync fn f() { let r = CreateChatCompletionRequestArgs::default().model(M).build()?; Client::new().chat().create(r).await?; }',
      'openai gpt-4o async-openai chat_completions',
    ],
    [
      'a.php',
      "<?php\nclass A { const M = 'gpt-4o'; function f() { $c = OpenAI::client($k); $c->chat()->create(['model' => self::M]); } }",
      'openai gpt-4o openai chat_completions',
    ],
    [
      'a.mjs',
      'import OpenAI from "openai";\nnew OpenAI().responses.create({ model: "o3" });',
      'openai o3 openai responses',
    ],
    [
      'A.kt',
      'import com.openai.client.OpenAIClient\n// "gpt-4"\nval model = "gpt-4o"',
      'openai gpt-4o openai-java unknown',
    ],
    [
      'a.py',
      'import requests\nURL = "https://api.anthropic.com/v1/messages"\nrequests.post(URL, json={"model": "claude-opus-4-1"})',
      'anthropic claude-opus-4-1 http messages',
    ],
    [
      'a.js',
      'const m = "gemini-2.0-flash";\nfetch(`https://generativelanguage.googleapis.com/v1beta/models/${m}:generateContent?key=${k}`, {});',
      'google_genai gemini-2.0-flash http generate_content',
    ],
    [
      'a.go',
      'package main\nimport (\n\t"bytes"\n\t"encoding/json"\n\t"net/http"\n)\nfunc main() { b, _ := json.Marshal(Body{Model: "gpt-4o"})\nhttp.NewRequest("POST", "https://api.openai.com/v1/chat/completions", bytes.NewBuffer(b)) }\n',
      'openai gpt-4o http chat_completions',
    ],
    [
      'a.py',
      'from langchain_anthropic import ChatAnthropic\nChatAnthropic(model="claude-opus-4-1")',
      'anthropic claude-opus-4-1 langchain-anthropic messages',
    ],
    [
      'a.py',
      'from langchain.chat_models import init_chat_model\ninit_chat_model("google_genai:gemini-2.5-pro")',
      'google_genai google_genai:gemini-2.5-pro langchain unknown',
    ],
    [
      'a.ts',
      'import { openai } from "@ai-sdk/openai";\nimport { generateText } from "ai";\ngenerateText({ model: openai.chat("gpt-4o") });',
      'openai gpt-4o @ai-sdk/openai chat_completions',
    ],
    [
      'A.java',
      'import dev.langchain4j.model.openai.OpenAiChatModel;\nclass A { Object m = OpenAiChatModel.builder().modelName("gpt-4o").build(); }',
      'openai gpt-4o langchain4j chat_completions',
    ],
  ])('%s: %#', async (file, code, expected) => {
    const { source } = await scanTestFiles({ [file]: code });
    expect([source?.provider, ...(source?.model_ids ?? []), source?.sdk, source?.api_surface].join(' ')).toBe(expected);
    expect(source?.source_paths).toEqual([file]);
  });
});

describe('what is not a model call', () => {
  const call = `${OPENAI_PY}client.chat.completions.create(model="gpt-4o")`;
  it.each([
    [
      'comments',
      {
        'a.py': call.replace(/^/gm, '# '),
        'a.ts': '/* import OpenAI from "openai";\nnew OpenAI().responses.create({model: "o3"}) */',
      },
    ],
    ['docstrings and strings', { 'a.py': `"""\n${call}\n"""\nHELP = """\n${call}\n"""` }],
    [
      'tests, fixtures and docs',
      {
        'a.py': '',
        'tests/a.py': call,
        'test_a.py': call,
        'fixtures/a.py': call,
        'docs/a.py': call,
        'README.md': call,
      },
    ],
    ['examples beside real code', { 'a.py': '', 'examples/a.py': call }],
    [
      'generated, vendored and ignored files',
      {
        'a.py': `# Code generated by a tool. DO NOT EDIT.\n${call}`,
        'vendor/a.py': call,
        'old.py': call,
        '.gitignore': 'old.py',
      },
    ],
    [
      "Rust's test modules",
      {
        'src/main.rs':
          '#[cfg(test)]\nmod tests { use async_openai::Client; fn f() { Client::new().chat().create(r); } }',
      },
    ],
    [
      "another library's method of the same name",
      { 'a.py': 'from twilio.rest import Client\nClient().messages.create(body="claude-opus-4-1", model="x")' },
    ],
    [
      'a local class of the same name',
      { 'a.ts': 'class OpenAI { chat: any }\nnew OpenAI().chat.completions.create({ model: "gpt-4o" });' },
    ],
    [
      'a local module called agents',
      { 'agents.py': 'class Agent: pass', 'a.py': 'from agents import Agent\nAgent(name="estate")' },
    ],
    ['an import of types', { 'a.ts': 'import type OpenAI from "openai";\nlet x: OpenAI;' }],
    [
      'a table of model names',
      {
        'a.py': 'PRICES = {"gpt-4o": 2.5, "claude-opus-4-1": 15}',
      },
    ],
    [
      'a route that imitates the API',
      {
        'a.js':
          'const app = require("express")();\napp.post("/v1/chat/completions", (q, r) => r.json({ model: "gpt-4o", messages: [] }));',
      },
    ],
  ])('%s', async (_, files) => {
    const { signals, profile } = await scanTestFiles(files);
    expect(profile).toBeNull();
    expect(signals).toMatchObject({ model_provider: 'none', framework: 'none', ai_confidence: { confidence: 0 } });
  });

  it("an API's address alone proves no call, and rules none out", async () => {
    const { signals, profile } = await scanTestFiles({ 'a.go': 'package a\nconst URL = "https://api.openai.com"\n' });
    expect(profile).toBeNull();
    expect(signals).not.toHaveProperty('model_provider');
  });

  it("Twilio's call stays out even beside Anthropic's", async () => {
    const code = `${ANTHROPIC_PY}from twilio.rest import Client\nClient().messages.create(model="x")\nclient.messages.create(model="claude-opus-4-1")`;
    expect((await scanTestFiles({ 'a.py': code })).profile?.workloads.flatMap(({ call_sites }) => call_sites)).toEqual([
      { file: 'a.py', line: 5 },
    ]);
  });
});
