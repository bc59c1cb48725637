import type { ModelProvider } from '../../model/signal-values.ts';

/** A method of an SDK in any language, matched on its path in lower case without brackets and underscores. */
export interface SdkMethod {
  pattern: RegExp;
  /** Its name in the AI profile. */
  name: string;
  surface: string;
  /** It runs no model, and only shows that a feature is used. */
  auxiliary?: true;
}

export interface AiSdkDefinition {
  /** The start of an import or a library path. */
  module: RegExp;
  provider: ModelProvider;
  methods: SdkMethod[];
}

function defineMethod(name: string, surface: string, pattern: RegExp): SdkMethod {
  return { name, surface, pattern };
}

function defineAuxiliaryMethod(name: string, surface: string, pattern: RegExp): SdkMethod {
  return { name, surface, pattern, auxiliary: true };
}

const CREATE = '(a?create|new|parse|stream)(stream(ing|ed|raw)?|byot)?';

export const CHAT_COMPLETIONS = defineMethod(
  'openai.chat.completions.create',
  'chat_completions',
  new RegExp(
    `chat\\.?completions?\\.(${CREATE}|runtools)$|\\.(create|stream|get)chatcompletions?(stream)?$|\\.chat\\.create(stream(ed)?)?$|client\\.chat$`,
  ),
);
export const RESPONSES = defineMethod('openai.responses.create', 'responses', new RegExp(`\\.responses\\.${CREATE}$`));
export const EMBEDDINGS = defineMethod(
  'openai.embeddings.create',
  'embeddings',
  /\.embeddings?\.(a?create|new)$|\.(create|get)embeddings?$|client\.embeddings$/,
);
export const COMPLETIONS = defineMethod(
  'openai.completions.create',
  'completions',
  new RegExp(`\\.completions?\\.${CREATE}$|\\.createcompletion(stream)?$|client\\.completions$`),
);
export const IMAGES = defineMethod(
  'openai.images.generate',
  'images',
  /\.images?\.(generate|a?create)$|\.createimage$/,
);
export const SPEECH = defineMethod(
  'openai.audio.speech.create',
  'audio',
  /\.audio\.speech(\.(create|new))?$|\.createspeech$/,
);
export const TRANSCRIPTIONS = defineMethod(
  'openai.audio.transcriptions.create',
  'audio',
  /\.audio\.(transcriptions?\.(create|new)|a?transcribe)$|\.createtranscription$/,
);
export const REALTIME = defineMethod(
  'openai.realtime.connect',
  'realtime',
  /\.realtime\.(connect|(sessions|clientsecrets)\.create)$/,
);
export const MESSAGES = defineMethod(
  'anthropic.messages.create',
  'messages',
  new RegExp(`\\.messages\\.(${CREATE}|toolrunner)$|client\\.messages$|\\.createmessages(stream)?$`),
);
export const GENERATE_CONTENT = defineMethod(
  'ai.models.generateContent',
  'generate_content',
  /\.(generatecontent|sendmessage)(stream)?(async)?$|textgenerationmodel\.frompretrained\.predict$/,
);
export const EMBED_CONTENT = defineMethod(
  'ai.models.embedContent',
  'embed_content',
  /\.(embedcontent|batchembedcontents|getembeddings)(async)?$/,
);

const OPENAI_METHODS = [
  CHAT_COMPLETIONS,
  RESPONSES,
  COMPLETIONS,
  EMBEDDINGS,
  IMAGES,
  SPEECH,
  TRANSCRIPTIONS,
  REALTIME,
  defineMethod('openai.images.edit', 'images', /\.images\.(edit|createvariation)$/),
  defineMethod('openai.audio.translations.create', 'audio', /\.audio\.translations\.(create|new)$/),
  defineMethod('openai.moderations.create', 'moderations', /\.moderations?\.(create|new)$|client\.moderations$/),
  defineMethod('openai.beta.assistants.create', 'assistants', /\.assistants\.(create|new)$|\.createassistant$/),
  defineMethod(
    'openai.beta.threads.runs.create',
    'assistants',
    /\.threads\.(runs\.(create|new|stream)|createandrun)\w*$|\.createrun$/,
  ),
  defineMethod('openai.fine_tuning.jobs.create', 'fine_tuning', /\.finetuning\.jobs\.(create|new)$/),
  defineAuxiliaryMethod('openai.beta.threads.create', 'assistants', /\.threads\.(messages\.)?(create|new)$/),
  defineAuxiliaryMethod('openai.vector_stores', 'vector_stores', /\.vectorstores\.(\w+\.)?\w+$/),
  defineAuxiliaryMethod('openai.files', 'files', /\.files\.(create|new|upload)$/),
  defineAuxiliaryMethod('openai.batches.create', 'batches', /\.batches\.(create|new)$/),
];

const ANTHROPIC_METHODS = [
  defineMethod('anthropic.messages.batches.create', 'message_batches', /\.messages\.batches\.(create|new)$/),
  MESSAGES,
  defineMethod('anthropic.completions.create', 'completions', /\.completions\.(create|new)$/),
  defineAuxiliaryMethod('anthropic.messages.count_tokens', 'messages', /\.counttokens$/),
  defineAuxiliaryMethod('anthropic.files', 'files', /\.files\.(upload|download)$/),
  defineAuxiliaryMethod('anthropic.models', 'models', /\.models\.(list|retrieve|get)$/),
  defineAuxiliaryMethod('anthropic.agents', 'agents', /\.(skills|agents|sessions)\.(create|new)$/),
];

const GOOGLE_METHODS = [
  GENERATE_CONTENT,
  EMBED_CONTENT,
  defineMethod('ai.models.generateImages', 'generate_images', /\.generateimages$/),
  defineMethod('ai.models.generateVideos', 'generate_videos', /\.generatevideos$/),
  defineMethod('ai.live.connect', 'live', /\.live\.connect$/),
  defineMethod('ai.batches.create', 'batches', /\.batches\.create$/),
];

export const SDKS: AiSdkDefinition[] = [
  {
    module:
      /^(openai|OpenAI|@azure\/openai|async_openai|github\.com\/(openai\/openai-go|sashabaranov\/go-openai)|com\.(openai|theokanning\.openai|azure\.ai\.openai|aallam\.openai)|langfuse\.openai)(?![\w-])/,
    provider: 'openai',
    methods: OPENAI_METHODS,
  },
  {
    module:
      /^(anthropic|Anthropic|@anthropic-ai\/(bedrock-|vertex-)?sdk|github\.com\/(anthropics\/anthropic-sdk-go|liushuangls\/go-anthropic)|com\.anthropic)(?![\w-])/,
    provider: 'anthropic',
    methods: ANTHROPIC_METHODS,
  },
  {
    module:
      /^(google\.(genai|generativeai)|vertexai\.(preview\.)?(generative|language|vision)_models|@google\/(genai|generative-ai)|@google-cloud\/vertexai|google\.golang\.org\/genai|github\.com\/google\/generative-ai-go|cloud\.google\.com\/go\/vertexai|com\.google\.(genai|cloud\.vertexai|ai\.client\.generativeai)|Gemini)(?![\w-])/,
    provider: 'google_genai',
    methods: GOOGLE_METHODS,
  },
  {
    module: /^(cohere|cohere-ai)(?![\w-])/,
    provider: 'unknown',
    methods: [
      defineMethod('cohere.generate', 'generate', /\.generate$/),
      defineMethod('cohere.embed', 'embed', /\.embed$/),
      defineMethod('cohere.chat', 'chat', /\.chat(stream)?$/),
      defineMethod('cohere.rerank', 'rerank', /\.rerank$/),
    ],
  },
  {
    module: /^(mistralai|@mistralai\/mistralai)(?![\w-])/,
    provider: 'unknown',
    methods: [
      defineMethod('mistral.chat.complete', 'chat_completions', /\.chat(\.(complete|stream|parse)(async)?)?$/),
      defineMethod('mistral.embeddings.create', 'embeddings', /\.embeddings(\.create(async)?)?$/),
    ],
  },
  {
    module: /^replicate(?![\w-])/,
    provider: 'unknown',
    methods: [defineMethod('replicate.run', 'predictions', /\.(async)?(run|stream)$/)],
  },
  {
    module: /^ollama(?![\w-])/,
    provider: 'unknown',
    methods: [
      defineMethod('ollama.chat', 'chat', /\.chat$/),
      defineMethod('ollama.generate', 'generate', /\.generate$/),
      defineMethod('ollama.embed', 'embeddings', /\.embed(dings)?$/),
    ],
  },
  {
    module: /^(groq|groq-sdk|together|together-ai|cerebras|portkey_ai|portkey-ai|@openrouter\/sdk)(?![\w-])/,
    provider: 'unknown',
    methods: [CHAT_COMPLETIONS, EMBEDDINGS, TRANSCRIPTIONS, { ...CHAT_COMPLETIONS, pattern: /\.chat\.send$/ }],
  },
  {
    module: /^litellm(?![\w-])/,
    provider: 'unknown',
    methods: [
      { ...CHAT_COMPLETIONS, pattern: /\.a?(batch)?completion$/ },
      { ...RESPONSES, pattern: /\.a?responses$/ },
      { ...EMBEDDINGS, pattern: /\.a?embedding$/ },
      { ...IMAGES, pattern: /\.a?imagegeneration$/ },
      { ...TRANSCRIPTIONS, pattern: /\.a?transcription$/ },
    ],
  },
  {
    module:
      /^(a?i?o?boto3|@aws-sdk\/client-bedrock-runtime|aws_sdk_bedrockruntime|Aws\.BedrockRuntime|github\.com\/aws\/aws-sdk-go-v2\/service\/bedrockruntime|software\.amazon\.awssdk\.services\.bedrockruntime)(?![\w-])/,
    provider: 'bedrock',
    methods: [
      defineMethod('bedrock.invoke_model', 'invoke_model', /\.invokemodel(withresponsestream)?(command)?$/),
      defineMethod('bedrock.converse', 'converse', /\.converse(stream)?(command)?$/),
    ],
  },
];

/** The last name components of all those methods. A call with another name is not resolved. */
export const METHOD_NAME =
  /^(a?create|new|parse|stream|(async_)?run$|run_?tools|tool_?runner|a?generate|a?(batch_)?completion|a?responses|complete|chat|messages|a?embed|batch_?embed|get_?(embeddings|chat)|speech|a?transcri|connect|edit|moderations|upload|download|search|list|retrieve|get$|count_?tokens|send|predict|rerank|a?image_generation|invoke_?model|converse)/i;

const PACKAGES: [RegExp, string][] = [
  [/^google\.genai/, 'google-genai'],
  [/^google\.generativeai/, 'google-generativeai'],
  [/^(vertexai|google\.cloud\.aiplatform)/, 'google-cloud-aiplatform'],
  [/^google\.adk/, 'google-adk'],
  [/^com\.openai/, 'openai-java'],
  [/^com\.anthropic/, 'anthropic-java'],
  [/^com\.azure\.ai\.openai/, 'azure-ai-openai'],
  [/^com\.google\.genai/, 'google-genai'],
  [/^com\.google\.cloud\.vertexai/, 'google-cloud-vertexai'],
  [/^software\.amazon/, 'bedrockruntime'],
  [/^dev\.langchain4j/, 'langchain4j'],
  [/^org\.springframework\.ai/, 'spring-ai'],
  [/^langfuse\.openai/, 'openai'],
  [/^agents\b/, 'openai-agents'],
  [/^strands\b/, 'strands-agents'],
  [/^RubyLLM/, 'ruby_llm'],
];

/** The package that a library path comes from, as its registry names it. `dependencyNames` are the project's dependencies. */
export function getPackageName(path: string, dependencyNames: Set<string>): string {
  if (/^OpenAI\b/.test(path)) {
    return (
      ['ruby-openai', 'openai-php/laravel', 'openai-php/client'].find((name) => dependencyNames.has(name)) ?? 'openai'
    );
  }
  const knownPackage = PACKAGES.find(([pattern]) => pattern.test(path))?.[1];
  const qualifiedPackage =
    /^(github\.com\/[\w-]+\/[\w-]+|google\.golang\.org\/\w+|cloud\.google\.com\/go\/\w+|@[\w-]+\/[\w-]+|com\.\w+\.\w+)/.exec(
      path,
    )?.[0];
  return (
    knownPackage ??
    qualifiedPackage ??
    path
      .replace(/[./(].*/, '')
      .replaceAll('_', '-')
      .toLowerCase()
  );
}
