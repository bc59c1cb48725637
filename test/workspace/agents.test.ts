import { describe, expect, it } from 'vitest';
import { computeSha256 } from '../../src/text/hash.ts';
import { ANTHROPIC_PY, OPENAI_PY, scanTestFiles } from './scan.ts';

const GRAPH = `from langgraph.graph import StateGraph
from langgraph.prebuilt import ToolNode
from langchain_openai import ChatOpenAI
from langchain_core.tools import tool
import os, requests

@tool
def weather(city):
    return requests.get(URL, params={"key": os.environ["WEATHER_API_KEY"]})

@tool("add_up")
def add(a, b):
    return a + b

llm = ChatOpenAI(model="gpt-4o").bind_tools([weather])

def plan(state):
    """Decides what to look up. More text."""
    return llm.invoke(state)

builder = StateGraph(dict)
builder.add_node("planner", plan)
builder.add_node("tools", ToolNode([weather]))
`;

describe('agent frameworks', () => {
  it('reads a LangGraph graph, its agents and its tools', async () => {
    const { profile, signals, outline } = await scanTestFiles({ 'helpdesk.py': `${GRAPH}graph = builder.compile()` });
    expect(outline).toEqual(['helpdesk agent_session unknown']);
    expect(signals).toMatchObject({ framework: 'langgraph', multi_agent: 'yes', model_provider: 'openai' });
    expect(signals).not.toHaveProperty('session_state');
    expect(profile?.agentic_profile).toEqual({
      is_agentic: true,
      framework: 'langgraph',
      agents: [
        {
          agent_id: 'planner',
          file: 'helpdesk.py',
          line: 17,
          model_id: 'gpt-4o',
          tools: ['weather'],
          memory_type: 'none',
          role: 'Decides what to look up.',
        },
      ],
      orchestration_pattern: 'graph',
      agent_count: 1,
      tool_count: 2,
      has_human_in_loop: false,
      has_memory: false,
      memory_backend: null,
    });
    expect(profile?.tool_manifest).toEqual([
      { name: 'add_up', file: 'helpdesk.py', line: 12, transport: 'function', auth_hint: 'none', used_by_agents: [] },
      {
        name: 'weather',
        file: 'helpdesk.py',
        line: 8,
        transport: 'api',
        auth_hint: 'api_key',
        used_by_agents: ['planner'],
      },
    ]);
  });

  it.each([
    [
      'from crewai import Agent, Crew\na = Agent(role="R", llm="gpt-4o")\nb = Agent(role="W", llm="gpt-4o")\nCrew(agents=[a, b])',
      'crewai crewai sequential yes openai a,b',
    ],
    [
      'from crewai import Agent, Crew, Process\na = Agent(role="R")\nb = Agent(role="W")\nCrew(agents=[a, b], process=Process.hierarchical)',
      'crewai crewai hierarchical yes unknown a,b',
    ],
    [
      'import autogen\nc = {"config_list": [{"model": "gpt-4"}]}\na = autogen.AssistantAgent("a", llm_config=c)\nb = autogen.ConversableAgent("b", llm_config=c)\nautogen.GroupChat(agents=[a, b])',
      'autogen autogen swarm yes openai a,b',
    ],
    [
      'from agents import Agent\nfaqAgent = Agent[Ctx](name="F")\ntriage = Agent(name="T", handoffs=[faqAgent])',
      'openai openai_agents hierarchical yes openai faq-agent,triage',
    ],
    [
      'from agents import Agent\na = Agent(name="A", model="litellm/anthropic/claude-opus-4-1")',
      'openai openai_agents single no anthropic a',
    ],
    [
      `${OPENAI_PY}helper = client.beta.assistants.create(model="gpt-4o")`,
      'openai openai_agents single no openai helper',
    ],
    [
      'from strands import Agent\nfrom strands.multiagent import Swarm\na = Agent()\nb = Agent()\nSwarm([a, b])',
      'strands strands swarm yes bedrock a,b',
    ],
    [
      'from strands import Agent, tool\n@tool\ndef expert(q):\n  return Agent()(q)\nboss = Agent(tools=[expert])',
      'strands strands hierarchical yes bedrock boss,expert',
    ],
    [
      'from pydantic_ai import Agent\nhelper = Agent("anthropic:claude-opus-4-1")',
      'custom pydantic_ai single no anthropic helper',
    ],
    [
      'from agno.agent import Agent\nfrom agno.models.google import Gemini\ndef get_sage():\n  return Agent(model=Gemini(id="gemini-2.5-pro"))',
      'custom agno single no google_genai sage',
    ],
    [
      'from langchain.agents import AgentExecutor\nfrom langchain_openai import ChatOpenAI\nllm = ChatOpenAI()\nrunner = AgentExecutor(agent=a)',
      'langchain custom single no openai runner',
    ],
    [
      'from google.adk.agents import Agent\nroot = Agent(model="gemini-2.5-flash")',
      'custom custom single no google_genai root',
    ],
  ])('%#: gives framework, pattern, provider and agents', async (code, expected) => {
    const { signals, profile, units } = await scanTestFiles({ 'a.py': code });
    const agentic = profile!.agentic_profile!;
    const actual = [
      signals?.framework,
      agentic.framework,
      agentic.orchestration_pattern,
      signals?.multi_agent,
      signals?.model_provider,
    ];
    expect([...actual, agentic.agents.map(({ agent_id }) => agent_id).join()].join(' ')).toBe(expected);
    expect(units.map((unit) => unit.workload_class)).toEqual(['agent_session']);
  });

  it('selects the framework with most agents, and retains the other as a signal', async () => {
    const { profile } = await scanTestFiles({
      'a.py': 'from strands import Agent\nAgent()',
      'b.py': 'from crewai import Agent\nAgent()\nAgent()',
    });
    expect(profile?.agentic_profile?.framework).toBe('crewai');
    expect(profile?.detection_signals.map(({ pattern }) => pattern)).toContain('import of strands');
  });

  it('reads a TypeScript graph that is built in one chain', async () => {
    const code =
      'import { StateGraph } from "@langchain/langgraph";\nexport const g = new StateGraph(S).addNode("a", f).addNode("b", h).compile();';
    expect((await scanTestFiles({ 'a.ts': code })).units[0]?.evidence).toBe('langgraph: graph with 2 nodes (a.ts:2)');
  });

  it('attaches decorated and MCP tools to their agent', async () => {
    const code =
      'from pydantic_ai import Agent\nfrom pydantic_ai.mcp import MCPServerStdio\nfiles = MCPServerStdio("x")\nhelper = Agent("openai:gpt-4o", toolsets=[files])\n@helper.tool\ndef look(ctx): pass';
    const { profile } = await scanTestFiles({ 'a.py': code });
    expect(profile?.tool_manifest?.map((tool) => `${tool.name} ${tool.transport} ${tool.used_by_agents}`)).toEqual([
      'files mcp helper',
      'look function helper',
    ]);
  });
});

describe('a custom agent loop', () => {
  const tools =
    'TOOLS = [{"name": "look", "input_schema": {}}, {"name": "remote", "input_schema": {}}]\ndef look(): pass\n';
  it('is an agent when it calls a model, runs tools and feeds back the results', async () => {
    const code = `${ANTHROPIC_PY}${tools}def ask(m):\n  return client.messages.create(model="claude-opus-4-1", tools=TOOLS, messages=m)\ndef assist(m):\n  while True:\n    r = ask(m)\n    if r.stop_reason != "tool_use": break\n    m.append({"type": "tool_result"})`;
    const { profile, signals } = await scanTestFiles({ 'a.py': code });
    expect(signals).toMatchObject({ framework: 'custom', multi_agent: 'no' });
    expect(profile?.agentic_profile?.agents).toMatchObject([
      { agent_id: 'assist', line: 8, model_id: 'claude-opus-4-1', tools: ['look', 'remote'] },
    ]);
    expect(profile?.tool_manifest?.map(({ transport }) => transport)).toEqual(['function', 'unknown']);
  });

  it.each([
    ['a chat without tools', 'while True:\n  client.messages.create(model="claude-opus-4-1", messages=[input()])'],
    ['a retry', 'for attempt in range(3):\n  client.messages.create(model="claude-opus-4-1", tools=TOOLS)'],
    ['one request for each document', 'for d in docs:\n  client.messages.create(model="claude-opus-4-1", tools=TOOLS)'],
    [
      'MCP or memory alone',
      'import mcp\nfrom langchain.memory import ConversationBufferMemory\nConversationBufferMemory()',
    ],
  ])('is not %s', async (_, code) => {
    const { profile } = await scanTestFiles({ 'a.py': ANTHROPIC_PY + tools + code });
    expect(profile).not.toHaveProperty('agentic_profile');
    expect(profile).not.toHaveProperty('tool_manifest');
  });
});

describe('hints', () => {
  it.each([
    [
      'from langgraph.checkpoint.memory import MemorySaver\nbuilder.compile(checkpointer=MemorySaver())',
      { session_state: 'stateful', memory_needs: 'session_only' },
    ],
    [
      'from langgraph.checkpoint.redis import RedisSaver\nRedisSaver.from_conn_string(u)',
      { session_state: 'stateful', memory_needs: 'cross_session' },
    ],
    [
      'import redis\nredis.Redis().rpush(f"history:{user}", m)',
      { memory_needs: 'cross_session', data_stores: [{ name: 'Redis' }] },
    ],
    ['from langgraph.types import interrupt\ninterrupt("Approve?")', { session_state: 'hitl' }],
    ['builder.compile(interrupt_before=["tools"])', { session_state: 'hitl' }],
    ['SESSION_TIMEOUT_SECONDS = 2 * 60 * 60', { session_duration: '15min_to_8hr' }],
    ['from e2b_code_interpreter import Sandbox', { isolation: 'required' }],
    ['def scope(tenant_id): pass', { isolation: 'required' }],
    ['import torch\nnet.to("cuda")', { compute_tier: 'gpu' }],
    ['from sentence_transformers import SentenceTransformer', { compute_tier: 'heavy_non_gpu' }],
    ['import chromadb\nchromadb.Client()', { data_stores: [{ name: 'Chroma' }] }],
    ['import subprocess\nsubprocess.run(["gcc", source])', { compute_tier: 'heavy_non_gpu' }],
    ['import boto3\nboto3.resource("dynamodb")', { data_stores: [{ name: 'DynamoDB' }] }],
  ])('%s', async (code, expected) => {
    expect((await scanTestFiles({ 'a.py': GRAPH + code })).signals).toMatchObject(expected);
  });

  it('are left out when only a comment, a prompt or an unrelated setting suggests them', async () => {
    const code =
      '# interrupt_before, tenant_id\nP = "ask for human_input=True on cuda"\nrequests.get(u, timeout=30)\nfrom langgraph.checkpoint.memory import MemorySaver';
    const { signals } = await scanTestFiles({ 'a.py': GRAPH + code });
    expect(signals?._detected.map((line) => line.split(' ')[0])).toEqual([
      'framework',
      'multi_agent',
      'model_provider',
    ]);
  });

  it.each([
    ['cpu: 500m\n  memory: 1Gi', 'light'],
    ['cpu: "4"\n  memory: 16Gi', 'heavy_non_gpu'],
    ['nvidia.com/gpu: 1', 'gpu'],
  ])('take the compute tier from limits of %s', async (limits, tier) => {
    expect((await scanTestFiles({ 'a.py': GRAPH, 'k8s/app.yaml': `limits:\n  ${limits}` })).signals?.compute_tier).toBe(
      tier,
    );
  });
});

describe('the AI profile', () => {
  it.each([
    ['two SDKs', { 'a.py': OPENAI_PY + ANTHROPIC_PY }, 0.95, 'very_high', 'both'],
    ['one SDK', { 'a.py': OPENAI_PY }, 0.9, 'high', 'openai'],
    ['the Vertex platform', { 'a.py': 'from google.cloud import aiplatform' }, 0.9, 'high', 'other'],
    ["one of Google's AI APIs", { 'a.js': 'require("@google-cloud/vision")' }, 0.9, 'high', 'other'],
    ['BigQuery ML', { 'm.sql': 'CREATE OR REPLACE MODEL `a.b` OPTIONS(x=1)' }, 0.65, 'medium', undefined],
    ['an unused dependency', { 'requirements.txt': 'openai==1.2.0' }, 0.65, 'medium', undefined],
    [
      'BigQuery and a vector store',
      { 'a.py': 'from google.cloud import bigquery\nimport pinecone', 'm.sql': '-- CREATE MODEL a' },
      0,
      'none',
      undefined,
    ],
  ])('with %s', async (_, files, confidence, level, source) => {
    const { signals, profile } = await scanTestFiles(files);
    expect(signals?.ai_confidence).toMatchObject({ confidence, level });
    expect(profile?.summary.ai_source).toBe(source);
  });

  it('has one workload for each model, method and form', async () => {
    const buildChatCall = (extraOptions: string) => `client.chat.completions.create(model="gpt-4o"${extraOptions})\n`;
    const code = `${OPENAI_PY}${buildChatCall('')}${buildChatCall(', stream=True')}${buildChatCall(', response_format=Answer')}client.embeddings.create(model="text-embedding-3-small")\nclient.responses.create(model="o3")\nclient.audio.transcriptions.create(model="whisper-1")`;
    const { profile, usesOpenai } = await scanTestFiles({ 'a.py': code, 'requirements.txt': 'openai==1.40.2' });
    const getWorkloadId = (key: string) =>
      profile?.workloads.find(({ workload_id }) => workload_id === `wl_${computeSha256(key).slice(0, 6)}`);
    expect(profile?.workloads).toHaveLength(5);
    expect(getWorkloadId('gpt-4o|openai.chat.completions.create|plain')).toMatchObject({
      capability: 'text_generation',
      capability_confidence: 'medium',
      call_sites: [{ line: 3 }, { line: 4 }],
    });
    expect(getWorkloadId('gpt-4o|openai.chat.completions.create|structured')).toMatchObject({
      capability: 'structured_output',
      capability_confidence: 'high',
      structured_output: true,
    });
    expect(getWorkloadId('text-embedding-3-small|openai.embeddings.create|plain')).toMatchObject({
      capability: 'embedding',
      capability_confidence: 'high',
    });
    expect(getWorkloadId('o3|openai.responses.create|plain')).toMatchObject({
      capability: 'unknown',
      capability_confidence: 'low',
    });
    expect(getWorkloadId('whisper-1|openai.audio.transcriptions.create|plain')?.capability).toBe('speech_to_text');
    expect(profile?.models[0]?.capabilities_used).toEqual(['json_mode', 'streaming', 'text_generation']);
    expect(profile?.integration).toMatchObject({
      primary_sdk: 'openai',
      sdk_version: '1.40.2',
      pattern: 'direct_sdk',
      languages: ['python'],
      capabilities_summary: { streaming: true, embeddings: true, vision: false },
    });
    expect(usesOpenai).toBe(true);
  });

  it('collapses Gemini variants and marks 1.5 as legacy, while the signals retain the raw id', async () => {
    const ids = ['gemini-1.5-pro-002', 'gemini-2.5-flash-preview-05-20', 'gemini-2.5-flash-thinking'];
    const calls = ids.map(
      (id) => `c.models.generate_content(model="${id}", config={"response_mime_type": "application/json"})`,
    );
    const { profile, source, models } = await scanTestFiles({
      'a.py': `from google import genai\nc = genai.Client(vertexai=True)\n${calls.join('\n')}`,
    });
    expect(source?.model_ids).toEqual(ids);
    expect(models).toEqual(['gemini-1.5-pro', 'gemini-2.5-flash', 'gemini-2.5-flash-thinking']);
    expect(profile?.models[0]).toMatchObject({
      service: 'vertex_ai_generative',
      lifecycle_status: 'legacy',
      eol_date: '2025-09-24',
    });
    expect(profile?.workloads.map(({ capability }) => capability)).toEqual(Array(3).fill('structured_output'));
    expect(JSON.stringify(profile?.detection_signals)).toContain('gemini-1.5-pro-002');
  });

  it.each([
    ['from vapi import Vapi', 'voice_platform', 'unknown'],
    ['from langchain_openai import ChatOpenAI\nChatOpenAI()', 'framework', 'framework'],
    [
      `from langchain_openai import ChatOpenAI\nChatOpenAI()\n${OPENAI_PY}client.responses.create(input="x")`,
      'framework',
      'mixed',
    ],
    ['import httpx\nhttpx.post("https://api.openai.com/v1/responses", json={"model": "o3"})', 'direct', 'rest_api'],
  ])('names the gateway and the pattern of %s', async (code, gateway_type, pattern) => {
    expect((await scanTestFiles({ 'a.py': code })).profile?.integration).toMatchObject({ gateway_type, pattern });
  });

  it('keeps WebSockets and Google Cloud imports as side results, and leaves auth SDKs out', async () => {
    const { signals, profile } = await scanTestFiles({
      'a.py': `${OPENAI_PY}from google.cloud import storage, pubsub_v1\nfrom firebase_admin import auth\n# from google.cloud import bigquery`,
      'live.js': 'const { Server } = require("socket.io");',
    });
    expect(signals).toMatchObject({ websocket_signals_found: true, websocket_signal_files: ['live.js'] });
    expect(signals?.gcp_imports).toEqual([
      {
        file_path: 'a.py',
        line: 3,
        import_statement: 'from google.cloud import storage',
        inferred_gcp_service: 'storage',
        confidence: 0.8,
      },
      {
        file_path: 'a.py',
        line: 3,
        import_statement: 'from google.cloud import pubsub_v1',
        inferred_gcp_service: 'pubsub',
        confidence: 0.8,
      },
    ]);
    expect(JSON.stringify(profile)).not.toMatch(/firebase/i);
  });
});
