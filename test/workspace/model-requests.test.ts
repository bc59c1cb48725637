import { describe, expect, it } from 'vitest';
import { ANTHROPIC_PY, OPENAI_PY, scanTestFiles } from './scan.ts';

describe('gateways', () => {
  const buildGatewayCall = (client: string, model: string) =>
    `import os\nfrom openai import OpenAI\nOpenAI(${client}).chat.completions.create(model="${model}")`;
  it.each([
    [
      'a base URL',
      { 'a.py': buildGatewayCall('base_url="https://openrouter.ai/api/v1"', 'anthropic/claude-sonnet-4-6') },
      'anthropic anthropic/claude-sonnet-4-6 openai (via OpenRouter) llm_router',
    ],
    [
      'OPENAI_BASE_URL',
      {
        'a.py': buildGatewayCall('', 'google/gemini-2.5-pro'),
        '.env.sample': 'OPENAI_BASE_URL=https://openrouter.ai/api/v1',
      },
      'google_genai google/gemini-2.5-pro openai (via OpenRouter) llm_router',
    ],
    [
      'a key in the code',
      { 'a.py': buildGatewayCall('api_key=os.getenv("OR_API_KEY")', 'openai/gpt-5.4') },
      'openai openai/gpt-5.4 openai (via OpenRouter) llm_router',
    ],
    [
      'a key in CI',
      {
        'a.py': buildGatewayCall('', 'openai/gpt-5.4'),
        '.github/workflows/a.yml': 'env:\n  OPENROUTER_API_KEY: ${{ secrets.K }}',
      },
      'openai openai/gpt-5.4 openai (via OpenRouter) llm_router',
    ],
    [
      "another maker's slug",
      { 'a.py': buildGatewayCall('base_url="https://openrouter.ai/api/v1"', 'meta-llama/llama-3-70b') },
      'unknown meta-llama/llama-3-70b openai (via OpenRouter) llm_router',
    ],
    [
      'an import of LiteLLM',
      { 'a.py': 'from litellm import completion\ncompletion(model="anthropic/claude-opus-4-1")' },
      'anthropic anthropic/claude-opus-4-1 openai (via LiteLLM) llm_router',
    ],
    [
      'a LiteLLM proxy',
      { 'a.py': buildGatewayCall('base_url=os.environ["LITELLM_PROXY_BASE_URL"]', 'gpt-4o') },
      'openai gpt-4o openai (via LiteLLM) llm_router',
    ],
    [
      "Helicone's header",
      { 'a.py': buildGatewayCall('default_headers={"x-helicone-auth": k}', 'gpt-4o') },
      'openai gpt-4o openai llm_router',
    ],
    [
      'a gateway of its own',
      { 'a.py': buildGatewayCall('base_url="https://kong.example.com/ai"', 'gpt-4o') },
      'openai gpt-4o openai api_gateway',
    ],
    [
      "another vendor's compatible API",
      { 'a.py': buildGatewayCall('base_url="https://api.groq.com/openai/v1"', 'openai/gpt-oss-20b') },
      'unknown openai/gpt-oss-20b openai null',
    ],
    [
      "a router's key that this call does not use",
      { 'a.py': buildGatewayCall('', 'gpt-4o'), '.env.example': 'OPENAI_API_KEY=\nOPENROUTER_API_KEY=' },
      'openai gpt-4o openai direct',
    ],
    [
      'a key that is commented out',
      { 'a.py': buildGatewayCall('', 'gpt-4o'), '.env.example': '# OPENROUTER_API_KEY=' },
      'openai gpt-4o openai direct',
    ],
  ])('%s', async (_, files, expected) => {
    const { source, profile } = await scanTestFiles(files);
    expect(`${source?.provider} ${source?.model_ids} ${source?.sdk} ${profile?.integration.gateway_type}`).toBe(
      expected,
    );
  });
});

describe('features', () => {
  const buildClaudeCall = (options: string) => `client.messages.create(model="claude-opus-4-1", ${options})`;
  it.each([
    ['budget_tokens', buildClaudeCall('thinking={"type": "enabled", "budget_tokens": 2000}')],
    ['sampling_parameters', buildClaudeCall('top_k=3')],
    ['assistant_prefill', buildClaudeCall('messages=[{"role": "user"}, {"role": "assistant", "content": "{"}]')],
    ['refusal_handling', `r = ${buildClaudeCall('')}\nif r.stop_reason == "refusal": pass`],
    ['max_tokens_headroom', buildClaudeCall('max_tokens=10')],
    ['tokenizer_rebaseline', `${buildClaudeCall('')}\nclient.messages.count_tokens(model="claude-opus-4-1")`],
    ['structured_output', buildClaudeCall('output_config={"format": {"type": "json_schema"}}')],
    ['prompt_caching', buildClaudeCall('system=[{"type": "text", "cache_control": {"type": "ephemeral"}}]')],
    ['citations', buildClaudeCall('messages=[{"content": [{"citations": {"enabled": True}}]}]')],
    ['streaming', buildClaudeCall('stream=True')],
    ['tool_use', buildClaudeCall('tools=[{"name": "look"}]')],
    ['vision', buildClaudeCall('messages=[{"content": [{"type": "image"}]}]')],
    ['server_tools', buildClaudeCall('tools=[{"type": "web_search_20250305", "name": "web_search"}]')],
    ['files_api', `${buildClaudeCall('')}\nclient.beta.files.upload(file=f)`],
    [
      'url_sources',
      buildClaudeCall('messages=[{"content": [{"type": "document", "source": {"type": "url", "url": u}}]}]'),
    ],
    ['message_batches', 'client.messages.batches.create(requests=[{"params": {"model": "claude-opus-4-1"}}])'],
    ['models_api', `${buildClaudeCall('')}\nclient.models.list()`],
    ['fallbacks', buildClaudeCall('fallbacks=[other]')],
    ['conversation_state', buildClaudeCall('container="cont_1"')],
    ['agent_infra', buildClaudeCall('mcp_servers=[server]')],
  ])('Anthropic: %s', async (feature, code) => {
    const { source } = await scanTestFiles({ 'a.py': ANTHROPIC_PY + code });
    expect(source).toMatchObject({ model_ids: ['claude-opus-4-1'], detected_features: [feature] });
    expect(source?.feature_evidence).toEqual([{ feature, file: 'a.py', line: code.split('\n').length + 2 }]);
  });

  const buildChatCall = (options: string) => `client.chat.completions.create(model="gpt-4o", ${options})`;
  const buildResponsesCall = (options: string) => `client.responses.create(model="gpt-4o", ${options})`;
  it.each([
    ['tool_or_function_calling', buildChatCall('tools=TOOLS')],
    ['structured_output_json', buildChatCall('response_format={"type": "json_object"}')],
    ['structured_output_json', 'client.responses.parse(model="gpt-4o", text_format=Answer)'],
    ['streaming', buildChatCall('stream=True')],
    ['image_input_vision', `m = []\nm.append({"content": [{"type": "image_url"}]})\n${buildChatCall('messages=m')}`],
    ['reasoning', buildResponsesCall('reasoning={"effort": "low"}')],
    ['sampling_params', buildChatCall('temperature=0')],
    ['max_tokens', buildChatCall('max_completion_tokens=5')],
    ['multiple_candidates_n', buildChatCall('n=3')],
    ['web_search', buildResponsesCall('tools=[{"type": "web_search_preview"}]')],
    ['file_search_retrieval', buildResponsesCall('tools=[{"type": "file_search"}]')],
    ['files_api', `${buildChatCall('')}\nclient.files.create(file=f)`],
    ['vector_stores', `${buildChatCall('')}\nclient.vector_stores.create(name="x")`],
    ['assistants_threads', 'client.beta.threads.runs.create(thread_id=t)'],
    ['audio_modality', 'client.audio.speech.create(model="tts-1")'],
    ['embeddings', 'client.embeddings.create(model="text-embedding-3-small")'],
    ['images', 'client.images.generate(model="dall-e-3", n=2)'],
    ['conversation_state', buildResponsesCall('previous_response_id=last')],
  ])('OpenAI: %s', async (feature, code) => {
    expect((await scanTestFiles({ 'a.py': OPENAI_PY + code })).source?.detected_features).toEqual([feature]);
  });

  it('are absent when disabled, or only in the history', async () => {
    const messages = '[{"role": "assistant", "content": "temperature image"}, {"role": "user"}]';
    const { source } = await scanTestFiles({
      'a.py': ANTHROPIC_PY + buildClaudeCall(`stream=False, tools=[], temperature=None, messages=${messages}`),
    });
    expect(source?.detected_features).toEqual([]);
    expect(new Set(Object.values(source!.feature_status!))).toEqual(new Set(['absent']));
  });

  it('are unknown, not absent, when a file was too large to read', async () => {
    const { source } = await scanTestFiles({
      'a.py': ANTHROPIC_PY + buildClaudeCall(''),
      'big.py': 'x = 1\n'.repeat(200_000),
    });
    expect(source?.feature_status?.streaming).toBe('unknown');
  });

  it("include the limit that LangChain sends by default, and what is done with the framework's model", async () => {
    const code =
      'from langchain_anthropic import ChatAnthropic\nllm = ChatAnthropic(model="claude-opus-4-1")\nllm.bind_tools([t]).stream("x")';
    expect((await scanTestFiles({ 'a.py': code })).source?.detected_features).toEqual([
      'max_tokens_headroom',
      'streaming',
      'tool_use',
    ]);
  });
});
