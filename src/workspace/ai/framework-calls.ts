import type { ModelProvider } from '../../model/signal-values.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { findLibraryCalls, findLibraryImport, getCallOptions, type LibraryCall } from '../code/library-calls.ts';
import { flattenValues } from '../code/lookup.ts';
import { CallOptions } from '../code/options.ts';
import { type AbstractValue, filterValuesByKind, getCompleteTexts } from '../code/values.ts';
import { combinePatterns } from '../patterns.ts';
import type { CallExpr, SourceOutline } from '../syntax/outline.ts';
import type { CallSite } from './model-call.ts';
import { findProviderByName } from './model-ids.ts';
import { extractModelIds, MODEL_KEYS } from './model-values.ts';
import { getPackageName } from './sdks.ts';

interface FrameworkCallRule {
  path: RegExp;
  /** By default the provider is the one that the class or its module is named after. */
  provider?: CallSite['provider'];
  /** The first argument is the model's id. */
  positional?: true;
  /** An agent or a request, which takes a model's id or a model object. With neither it uses this provider. */
  fallback?: ModelProvider | 'none';
}

const LANGCHAIN = String.raw`^(langchain\w*|@langchain\/[\w/-]+|langchain\/[\w/]+)(\.\w+)*\.`;

const RULES: FrameworkCallRule[] = [
  {
    path: new RegExp(`${LANGCHAIN}(init_chat_model|initChatModel|init_embeddings)$`),
    provider: 'slug',
    positional: true,
  },
  {
    path: new RegExp(
      `${LANGCHAIN}((Azure)?Chat(?!Prompt|Message|Generation|Result|Agent|Session|Vector)[A-Z]\\w+|(?!Fake|Cache|Deterministic|HuggingFace|Sentence)\\w+Embeddings|(Azure)?OpenAI|VertexAI|GoogleGenerativeAI|Bedrock(LLM|Chat)?|Ollama(LLM)?)$`,
    ),
    positional: true,
  },
  {
    path: /^llama_index\.(llms|embeddings)\.(?!hugging|base|mock)(\w+\.)*[A-Z]\w+$|^(llamaindex|@llamaindex\/\w+)\.(OpenAI|Anthropic|Gemini)(Embedding)?$/,
    positional: true,
  },
  { path: /^crewai\.(llm\.)?LLM$/, provider: 'slug', positional: true },
  { path: /^autogen_ext\.models\.(?!replay|cache)(\w+\.)*\w+ChatCompletionClient$/ },
  {
    path: /^(strands\.models|pydantic_ai\.models|@strands-agents\/sdk[\w/]*)\.(\w+\.)*(?!Test|Function|Fallback)[A-Z]\w*Model$/,
    positional: true,
  },
  {
    path: /^(agno\.models|phi\.model)\.(?!base|message|response)(\w+\.)+[A-Z]\w+$|^agno\.(knowledge\.)?embedder\.\w+\.[A-Z]\w+$/,
    positional: true,
  },
  {
    path: /^agents\.(\w+\.)*(OpenAI(ChatCompletions|Responses)|Litellm)Model$|^google\.adk\.(\w+\.)+(LiteLlm|Gemini)$|^smolagents\.(LiteLLM|OpenAIServer|OpenAI)Model$/,
    positional: true,
  },
  {
    path: /^(@ai-sdk\/(?!react|vue|svelte|rsc|provider|mcp|ui)[\w/-]+|@openrouter\/ai-sdk-provider|ollama-ai-provider)\.(create\w+\(\)|(?!create)[a-z]\w*)(\.(chat|responses|completion|languageModel|chatModel|(text)?[eE]mbedding(Model)?|image(Model)?|speech|transcription))?$/,
    positional: true,
  },
  { path: /^@genkit-ai\/[\w-]+\.\w+\.(model|embedder)$/, positional: true },
  { path: /^dev\.langchain4j\.model\.\w+\.\w+Model\.builder\(\).*\.build$/ },
  { path: /^github\.com\/tmc\/langchaingo\/llms\/[\w/]+\.New$/ },
  { path: /^rig\.providers\.\w+\.Client\..*\.(agent|completion_model|embedding_model|extractor)$/, positional: true },
  { path: /^RubyLLM\.(chat|embed|paint|Chat)$/, provider: 'slug' },
  { path: /^Langchain\.LLM\.\w+$/ },
  {
    path: /^claude_(agent|code)_sdk\.Claude(Agent|Code)Options$|^@anthropic-ai\/claude-(agent-sdk|code)\.query$/,
    provider: 'anthropic',
  },
  {
    path: /^(agents(\.agent)?|@openai\/agents(\/realtime)?)\.(Realtime)?Agent(\.create)?$/,
    provider: 'slug',
    fallback: 'openai',
  },
  { path: /^(strands(\.agent)?|@strands-agents\/sdk)\.Agent$/, provider: 'bedrock', fallback: 'bedrock' },
  { path: /^pydantic_ai(\.agent)?\.Agent$/, provider: 'slug', positional: true, fallback: 'none' },
  { path: /^(crewai|agno\.agent(\.agent)?|@mastra\/core[\w/]*)\.Agent$/, provider: 'slug', fallback: 'unknown' },
  { path: /^google\.adk(\.\w+)*\.(Llm)?Agent$/, provider: 'google_genai', fallback: 'none' },
  { path: /^(autogen|ag2)(\.\w+)*\.(\w*Agent|GroupChatManager)$/, provider: 'openai', fallback: 'none' },
  {
    path: /^(langgraph\.prebuilt|langchain(\.agents)?|deepagents)\.create_?(react_|deep_)?agent$/i,
    provider: 'slug',
    positional: true,
    fallback: 'none',
  },
  { path: /^ai\.(generate|stream)(Text|Object)$/, provider: 'slug', fallback: 'none' },
];

const ANY_RULE = combinePatterns(
  RULES.map(({ path }) => path),
  'i',
);

const PROVIDER_PATTERNS: [RegExp, CallSite['provider']][] = [
  [/openrouter|litellm|gateway/i, 'slug'],
  [/bedrock|\.aws\./i, 'bedrock'],
  [/azure(?!AI)/i, 'azure_openai'],
  [/anthropic|claude/i, 'anthropic'],
  [/openai(?!-?compatible|_?like)/i, 'openai'],
  [/google|gemini|vertex/i, 'google_genai'],
];

export const FRAMEWORK_MODULE =
  /^(lang(chain|graph)|@langchain|llama_?index|@llamaindex|crewai|autogen|ag2|@?strands|pydantic_ai|agno|phi\.|agents\b|@openai\/agents|google\.adk|smolagents|deepagents|@ai-sdk|ai$|@openrouter|ollama-ai|@genkit-ai|@mastra|dev\.langchain4j|org\.springframework\.ai|github\.com\/tmc|rig::|claude_|@anthropic-ai\/claude)/;

const USES_MODEL =
  /^(bind_?tools|with_?structured_?output|a?stream(_?events)?|a?invoke|a?run(_?(sync|stream(ed)?))?|a?batch|predict|ask|chat|generate|with_tools?|with_schema|embed_\w+)$/i;
const TAKES_MODEL =
  /agent(executor)?$|^(generate|stream)(Text|Object)$|^embed(Many)?$|^(Team|pipe|create_supervisor|SelectorGroupChat)$/i;
const MODEL_OBJECT_KEYS = ['model', 'llm', 'modelclient', 'agent'];

/** The models that are passed to frameworks. `outlines` are the seed files. */
export function findFrameworkCalls(ev: SourceEvaluator, outlines: SourceOutline[]): CallSite[] {
  // The AI SDK's providers are functions that can have any name, so every call in these files is resolved.
  const frameworkOutlines = outlines.filter(
    (outline) => outline.dialect === 'ruby' || findLibraryImport(ev, outline, FRAMEWORK_MODULE),
  );
  const sites = findLibraryCalls(ev, frameworkOutlines, /./, ANY_RULE).flatMap(
    (libraryCall) => buildFrameworkCallSite(ev, libraryCall) ?? [],
  );

  const byCall = Map.groupBy(sites, (site) => site.call);
  const calls = sites.length > 0 ? outlines.flatMap((outline) => outline.calls) : [];
  // An agent or a chain that receives a model is an alias of it, so those are processed first.
  for (const call of [
    ...calls.filter(({ name }) => TAKES_MODEL.test(name)),
    ...calls.filter(({ name }) => USES_MODEL.test(name)),
  ]) {
    const values = USES_MODEL.test(call.name) ? ev.evaluate(call.callee) : getModelObjects(ev, call);
    const constructorCalls = new Set(
      filterValuesByKind(values, 'external').flatMap(({ steps }) => steps.map((step) => step.call)),
    );
    const usedSites = new Set(
      [...constructorCalls].flatMap((constructorCall) =>
        constructorCall === call ? [] : (byCall.get(constructorCall) ?? []),
      ),
    );
    for (const site of usedSites) site.uses.push(call);
    if (usedSites.size > 0 && TAKES_MODEL.test(call.name)) byCall.set(call, [...usedSites]);
  }
  return [...sites, ...findSpringCalls(ev, outlines)];
}

function getModelObjects(ev: SourceEvaluator, call: CallExpr): AbstractValue[] {
  const options = getCallOptions(ev, call);
  return options.has(...MODEL_OBJECT_KEYS) ? options.get(...MODEL_OBJECT_KEYS) : ev.evaluate(call.args[0]);
}

function buildFrameworkCallSite(ev: SourceEvaluator, { call, path, steps }: LibraryCall): CallSite | null {
  const rule = RULES.find((candidate) => candidate.path.test(path));
  if (!rule) return null;
  const options = new CallOptions(ev, [...steps, { call, frame: null }]);
  const keys = [
    ...MODEL_KEYS,
    'llm',
    'chatmodel',
    ...(/^(agno\.(models|knowledge|embedder)|phi)/.test(path) ? ['id'] : []),
  ];
  const deploymentKeys = ['azuredeployment', 'deploymentname', 'azureopenaiapideploymentname'];
  const presentKeys = [keys, deploymentKeys].find((candidate) => options.has(...candidate));
  const positionalArgument =
    rule.positional && call.args[0] && call.args[0].kind !== 'record' ? call.args[0] : undefined;
  const values = presentKeys ? options.get(...presentKeys) : ev.evaluate(positionalArgument);
  const models = extractModelIds(ev, values, call);

  let provider =
    rule.provider ?? PROVIDER_PATTERNS.find(([name]) => name.test(path.replace(/^google\.adk/, '')))?.[1] ?? 'unknown';
  if (rule.fallback && models.length === 0) {
    // A model object has its own site.
    const isObject = flattenValues(ev, values).some(({ kind }) => kind === 'external' || kind === 'instance');
    const isConfigured =
      options.isEnabled('llmconfig') || ((presentKeys ?? positionalArgument) !== undefined && rule.fallback === 'none');
    if (isObject || (rule.fallback === 'none' && !isConfigured)) return null;
    provider = rule.fallback === 'none' || (presentKeys && rule.fallback === 'bedrock') ? 'unknown' : rule.fallback;
  }
  const [providerOption] = getCompleteTexts(options.get('modelprovider', 'apitype'));
  if (providerOption) provider = findProviderByName(providerOption.value) ?? 'unknown';

  const sdk = getPackageName(path, ev.program.workspaceIndex.dependencyNames);
  const name = path
    .replace(/\.builder\(\).*/, '')
    .replaceAll('()', '')
    .replace(/^.*\./, '');
  const method = { name: `${sdk}.${name}`, surface: getApiSurface(path, provider, options) };
  return {
    scope: call.scope,
    line: call.line,
    call,
    path,
    style: 'framework',
    sdk,
    provider,
    method,
    request: options,
    client: options,
    models,
    uses: [],
  };
}

/** The API that a framework's class calls, when the class or its documented default determines it. */
function getApiSurface(path: string, provider: CallSite['provider'], options: CallOptions): string {
  if (/embed/i.test(path)) return provider === 'google_genai' ? 'embed_content' : 'embeddings';
  if (/\.image(Model)?$|\.paint$/.test(path)) return 'images';
  if (provider === 'anthropic') return 'messages';
  if (provider === 'google_genai') return 'generate_content';
  if (provider === 'bedrock') {
    if (/Converse|strands|ai-sdk|agno/.test(path)) return 'converse';
    return /langchain/.test(path) ? 'invoke_model' : 'unknown';
  }
  if (
    /responses/i.test(path) ||
    options.isEnabled('useresponsesapi') ||
    /^(agents|@openai\/agents)\.(agent\.)?Agent/.test(path)
  )
    return 'responses';
  return /Chat(?!_)|\.chat$|LiteLLM|OpenAIModel$/i.test(path) && provider !== 'unknown' && !/init|Ruby/.test(path)
    ? 'chat_completions'
    : 'unknown';
}

const SPRING_PROVIDERS: [starter: RegExp, ModelProvider, property: string][] = [
  [/azure-openai/, 'azure_openai', 'azure.openai.chat.options.deployment-name'],
  [/(?<!azure-)openai/, 'openai', 'openai.chat.options.model'],
  [/anthropic/, 'anthropic', 'anthropic.chat.options.model'],
  [/vertex-ai-gemini/, 'google_genai', 'vertex.ai.gemini.chat.options.model'],
  [/google-genai/, 'google_genai', 'google.genai.chat.options.model'],
  [/bedrock-converse/, 'bedrock', 'bedrock.converse.chat.options.model'],
  [/ollama/, 'unknown', 'ollama.chat.options.model'],
];

/** In Spring AI the starter chooses the provider, and the properties the model. */
function findSpringCalls(ev: SourceEvaluator, outlines: SourceOutline[]): CallSite[] {
  const starters = [...ev.program.workspaceIndex.dependencyNames].filter((name) =>
    name.startsWith('org.springframework.ai:'),
  );
  const providers = SPRING_PROVIDERS.filter(([starter]) => starters.some((name) => starter.test(name)));
  const calls = findLibraryCalls(ev, outlines, /^(call|stream)$/, /^org\.springframework\.ai\..*Chat(Client|Model)\b/);
  return calls.flatMap(({ call, path, steps }) =>
    providers.map(([, provider, property]): CallSite => {
      const getSetting = (key: string): AbstractValue[] =>
        ev.configuration.lookUpSpringProperty(`spring.ai.${key}`, call.scope.outline.path);
      const request = new CallOptions(ev, [...steps, { call, frame: null }]);
      const client = new CallOptions(ev);
      const address = getSetting(property.replace(/chat\..*/, 'base-url'));
      if (address.length > 0) client.add('baseurl', () => address);
      const models = extractModelIds(ev, request.has('model') ? request.get('model') : getSetting(property), call);
      const method = { name: `spring-ai.${call.name}`, surface: getApiSurface('Chat', provider, request) };
      return {
        scope: call.scope,
        line: call.line,
        call,
        path,
        style: 'framework',
        sdk: 'spring-ai',
        provider,
        method,
        request,
        client,
        models,
        uses: [],
      };
    }),
  );
}
