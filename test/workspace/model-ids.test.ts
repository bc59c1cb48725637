import { describe, expect, it } from 'vitest';
import { OPENAI_PY, scanTestFiles } from './scan.ts';

describe('a model id', () => {
  const buildPythonCall = (model: string) =>
    `${OPENAI_PY}client.chat.completions.create(model=${model}, messages=[])\n`;
  const buildTypeScriptCall = (model: string) =>
    `import OpenAI from "openai";\nnew OpenAI().chat.completions.create({ model: ${model} });\n`;

  it.each([
    [
      'a constant of another module',
      { 'app/a.py': `from .config import MODEL\n${buildPythonCall('MODEL')}`, 'app/config.py': 'MODEL = "gpt-4o"' },
    ],
    [
      'the default of an environment lookup',
      { 'a.py': `import os\n${buildPythonCall('os.environ.get("MODEL", "gpt-4o")')}` },
    ],
    [
      'a template, when the code has no default',
      { 'a.py': `import os\n${buildPythonCall('os.environ["CHAT_MODEL"]')}`, '.env.example': 'CHAT_MODEL=gpt-4o\n' },
    ],
    [
      'a compose file',
      {
        'a.ts': buildTypeScriptCall('process.env.CHAT_MODEL'),
        'compose.yaml': 'services:\n  a:\n    environment:\n      - CHAT_MODEL=${CHAT_MODEL:-gpt-4o}\n',
      },
    ],
    [
      'a YAML file',
      {
        'a.py': `import yaml\nwith open("conf/app.yaml") as f:\n  c = yaml.safe_load(f)\n${buildPythonCall('c["llm"]["name"]')}`,
        'conf/app.yaml': 'other: gpt-4\nllm:\n  name: gpt-4o\n',
      },
    ],
    [
      'an imported JSON file',
      {
        'a.ts': `import c from "./c.json";\n${buildTypeScriptCall('c.chat')}`,
        'c.json': { chat: 'gpt-4o', unused: 'o3' },
      },
    ],
    [
      'a settings class',
      {
        'a.py': `from s import settings\n${buildPythonCall('settings.chat')}`,
        's.py':
          'from pydantic_settings import BaseSettings\nfrom pydantic import Field\nclass S(BaseSettings):\n  chat: str = Field(default="gpt-4o")\nsettings = S()',
      },
    ],
    [
      'a re-export behind a path alias',
      {
        'package.json': {},
        'src/a.ts': `import { M } from "@/lib";\n${buildTypeScriptCall('M.fast')}`,
        'src/lib/index.ts': 'export * from "./m.js";',
        'src/lib/m.ts': 'export const M = { fast: "gpt-4o", slow: "o3" } as const;',
      },
    ],
    [
      'an argument from another file',
      {
        'a.py': `${OPENAI_PY}def ask(model="o3"):\n  client.chat.completions.create(model=model)`,
        'b.py': 'from a import ask\nask(model="gpt-4o")',
      },
    ],
    [
      'a constructor argument',
      {
        'a.py': `${OPENAI_PY}class A:\n  def __init__(self, m):\n    self.m = m\n  def go(self):\n    client.chat.completions.create(model=self.m)\nA("gpt-4o")`,
      },
    ],
    [
      'a slug that is split, from the default of an unseen settings object',
      {
        'a.py': `${OPENAI_PY}class C:\n  model: str = "gpt-4o"\ndef f(runtime):\n  _, m = runtime.context.model.split("/", 1)\n  client.responses.create(model=m)`,
      },
    ],
    [
      'an enumeration',
      {
        'a.py': `${OPENAI_PY}class M(str, Enum):\n  a = "gpt-4o"\ndef f(m: M):\n  client.responses.create(model=m.value)`,
      },
    ],
    [
      'a request whose host and path are given apart',
      { 'a.js': 'httpsPost("api.openai.com", "/v1/chat/completions", { model: "gpt-4o" });' },
    ],
    [
      'an assistant on a shared client',
      {
        'lib.js': 'import OpenAI from "openai";\nexport const ai = new OpenAI();',
        'a.js': 'import { ai } from "./lib.js";\nai.beta.assistants.create({ model: "gpt-4o" });',
      },
    ],
    [
      'spread keywords',
      { 'a.py': `${OPENAI_PY}kw = {}\nkw["model"] = "gpt-4o"\nclient.chat.completions.create(**kw)` },
    ],
    [
      'a command-line default',
      {
        'a.py': `import argparse\np = argparse.ArgumentParser()\np.add_argument("--model", default="gpt-4o")\nargs = p.parse_args()\n${buildPythonCall('args.model')}`,
      },
    ],
    [
      "Django's settings",
      {
        'a.py': `from django.conf import settings\n${buildPythonCall('settings.CHAT')}`,
        'site/settings.py': 'CHAT = "gpt-4o"',
      },
    ],
    [
      "Laravel's configuration",
      {
        'a.php': "<?php OpenAI::chat()->create(['model' => config('ai.model')]);",
        'config/ai.php': "<?php return ['model' => env('M', 'gpt-4o')];",
      },
    ],
    [
      'a client that another file made',
      {
        'lib.js': 'const OpenAI = require("openai");\nmodule.exports = { ai: new OpenAI() };',
        'a.js': 'const { ai } = require("./lib");\nai.chat.completions.create({ model: "gpt-4o" });',
      },
    ],
    [
      "Spring's properties",
      {
        'pom.xml':
          '<project><dependencies><dependency><groupId>org.springframework.ai</groupId><artifactId>spring-ai-starter-model-openai</artifactId></dependency></dependencies></project>',
        'src/main/resources/application.properties': 'spring.ai.openai.chat.options.model=gpt-4o',
        'src/main/java/A.java':
          'import org.springframework.ai.chat.client.ChatClient;\nclass A { ChatClient c; String f() { return c.prompt().user("x").call().content(); } }',
      },
    ],
  ])('is found through %s', async (_, files) => {
    expect((await scanTestFiles(files)).source?.model_ids).toEqual(['gpt-4o']);
  });

  it('is left out when it is only known at run time', async () => {
    const { source, profile } = await scanTestFiles({
      'a.py': `import os\nPRICES = {"gpt-4": 1}\n${buildPythonCall('f"gpt-{os.environ[\'V\']}"')}`,
    });
    expect(source).toMatchObject({ provider: 'openai', model_ids: [] });
    expect(profile?.workloads.map(({ model_id }) => model_id)).toEqual(['unknown']);
  });

  it.each([
    ['a.py', `M = "gpt-4"  # the old M\nN = 1\nM: str = "o3"\n${buildPythonCall('M')}`],
    ['a.ts', `let m: string = "gpt-4";\nm = "o3";\n${buildTypeScriptCall('m')}`],
    ['a.rb', 'm = "gpt-4"\nm = "o3"\nOpenAI::Client.new.chat(parameters: { model: m })'],
    ['a.php', "<?php $m = 'gpt-4';\n$m = 'o3';\nOpenAI::chat()->create(['model' => $m]);"],
    [
      'a.go',
      'package a\nimport "github.com/sashabaranov/go-openai"\nfunc f() {\n\tm := "gpt-4"\n\tm = "o3"\n\topenai.NewClient(k).CreateChatCompletion(c, openai.ChatCompletionRequest{Model: m})\n}\n',
    ],
  ])('that is overwritten before any use is left out, in %s', async (file, code) => {
    expect((await scanTestFiles({ [file]: code })).models).toEqual(['o3']);
  });

  it.each([
    ['in a branch', `M = "gpt-4"\nif fast:\n  M = "o3"\n${buildPythonCall('M')}`],
    ['after a use', `M = "gpt-4"\n${buildPythonCall('M')}M = "o3"\n${buildPythonCall('M')}`],
    ['after a copy', `M = "gpt-4"\nN = M\nM = "o3"\n${buildPythonCall('M')}${buildPythonCall('N')}`],
    ['by a choice that includes it', `M = "gpt-4"\nM = "o3" if fast else M\n${buildPythonCall('M')}`],
    [
      'after a call that reads it',
      `${OPENAI_PY}def f(): client.responses.create(model=M)\nM = "gpt-4"\nf()\nM = "o3"\nf()`,
    ],
    ['after a way out', `for x in y:\n  M = "gpt-4"\n  if x: break\n  M = "o3"\n${buildPythonCall('M')}`],
  ])('is retained when it is replaced %s', async (_, code) => {
    expect((await scanTestFiles({ 'a.py': code })).models).toEqual(['gpt-4', 'o3']);
  });

  it('goes only to the vendor that can serve it', async () => {
    const code =
      'import openai, anthropic\ndef ask(m):\n  if x: openai.OpenAI().chat.completions.create(model=m)\n  else: anthropic.Anthropic().messages.create(model=m)\nask("gpt-4o")\nask("claude-opus-4-1")';
    const [unit] = (await scanTestFiles({ 'a.py': code })).units;
    const sources = [unit!.model_source!, ...unit!.other_model_sources!].map((item) => [item.provider, item.model_ids]);
    expect(sources).toEqual([
      ['anthropic', ['claude-opus-4-1']],
      ['openai', ['gpt-4o']],
    ]);
  });

  it('terminates on cyclic definitions', async () => {
    const { source } = await scanTestFiles({
      'a.py': `from b import X\ndef f(n): return f(n) + X\nY = X\n${buildPythonCall('f(Y)')}`,
      'b.py': 'from a import Y\nX = Y',
    });
    expect(source?.model_ids).toEqual([]);
  });
});
