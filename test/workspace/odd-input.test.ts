import { describe, expect, it } from 'vitest';
import { OPENAI_PY, scanTestFiles } from './scan.ts';

describe('a name that leads to a file of another language', () => {
  it('is not followed from PHP to a script of the same name', async () => {
    const { models } = await scanTestFiles({
      'app/Ask.php': `<?php\nuse App\\Models\\Bot;\nOpenAI::client('k')->chat()->create(['model' => Bot::MODEL]);`,
      'app/Models/Bot.php': `<?php\nclass Bot { const MODEL = 'gpt-4o'; }`,
      'resources/js/models/Bot.ts': `export class Bot { static MODEL = 'o3'; }`,
    });
    expect(models).toEqual(['gpt-4o']);
  });

  it('is unknown when a bundler would compile that file', async () => {
    const { source } = await scanTestFiles({
      'a.js': `import OpenAI from 'openai';\nimport { pick } from './lib.rs';\nnew OpenAI().responses.create({ model: pick() });`,
      'lib.rs': 'pub fn pick() {}',
    });
    expect(source).toMatchObject({ provider: 'openai', model_ids: [] });
  });
});

describe('a very long list', () => {
  it('in a request leaves its model known', async () => {
    const { models } = await scanTestFiles({
      'a.py': `import json\n${OPENAI_PY}client.responses.create(model="o3", input=json.load(open("ids.json")))`,
      'ids.json': `[${Array(300_000).fill(1)}]`,
    });
    expect(models).toEqual(['o3']);
  });

  it('of strings is not searched for the line of each', async () => {
    const { models } = await scanTestFiles({
      'a.py': `import json\n${OPENAI_PY}client.responses.create(model="o3", input=json.load(open("words.json")))`,
      'words.json': `[\n${Array.from({ length: 80_000 }, (_, index) => `"w${index}"`).join(',\n')}\n]`,
    });
    expect(models).toEqual(['o3']);
  });

  it('of constraints is read', async () => {
    const { semantic } = await scanTestFiles({ 'README.md': `# A\n\n## Constraints\n\n${'- a\n'.repeat(200_000)}` });
    expect(semantic.constraints).toEqual(['a']);
  });
});

describe('Python', () => {
  it.each([
    ['if TYPE_CHECKING:\n  import redis', []],
    ['if typing.TYPE_CHECKING:\n  import redis', []],
    ['if not TYPE_CHECKING:\n  import redis', ['Redis']],
    ['if TYPE_CHECKING:\n  pass\nelse:\n  import redis', ['Redis']],
    ['if False:\n  import redis', []],
  ])('counts the imports that run in %j', async (code, stores) => {
    const { signals } = await scanTestFiles({ 'a.py': code });
    expect(signals?.data_stores?.map(({ name }) => name)).toEqual(stores);
  });

  it('does not treat a returned string as a docstring', async () => {
    const node = `def ask(state):\n  return f"Our secret prompt. {client.responses.create(model='o3')}"\n`;
    const { profile } = await scanTestFiles({
      'a.py': `from langgraph.graph import StateGraph\n${OPENAI_PY}${node}graph = StateGraph(S)\ngraph.add_node("ask", ask)`,
    });
    expect(profile?.agentic_profile?.agents.map(({ role }) => role)).toEqual(['The ask agent, defined in a.py.']);
  });

  it('does not parse microseconds as minutes', async () => {
    const { signals } = await scanTestFiles({
      'a.py':
        'from datetime import timedelta\nfrom temporalio.client import Client\nclient = Client.connect("h")\nclient.start_workflow(w, run_timeout=timedelta(seconds=1, microseconds=500000))',
    });
    expect(signals?.session_duration).toBe('under_15min');
  });
});

it('finds a data store whose import contains capitals', async () => {
  const { signals } = await scanTestFiles({ 'a.php': '<?php\nuse Aws\\DynamoDb\\DynamoDbClient;' });
  expect(signals?.data_stores).toEqual([{ name: 'DynamoDB', file: 'a.php', line: 2 }]);
});

it('names no unit after the secret that ends the path of a cron job', async () => {
  const crons = [{ path: '/api/cron/9f86d081884c7d659a2feaa0c55ad015' }, { path: '/api/cron/digest' }];
  const { outline } = await scanTestFiles({ 'package.json': {}, 'vercel.json': { crons } });
  expect(outline).toEqual(['cron batch schedule', 'digest batch schedule']);
});

it('calls a Quart server by its name when it serves webhooks', async () => {
  const { units } = await scanTestFiles({
    'a.py': 'from quart import Quart\napp = Quart()\n@app.post("/webhook")\ndef f(): pass',
  });
  expect(units[0]?.evidence).toBe('Quart server for webhooks (a.py:2)');
});
