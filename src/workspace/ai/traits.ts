import type { Capability } from '../../model/ai-profile.ts';
import type { SourceLocation } from '../../model/diagnostic.ts';
import type { SourceEvaluator } from '../code/evaluator.ts';
import { getCallOptions } from '../code/library-calls.ts';
import { getNodeLocation } from '../code/values.ts';
import { getLineAtOffset } from '../lines.ts';
import { findNamedScope, getScopeCode } from '../syntax/outline.ts';
import type { CallSite, ModelCall } from './model-call.ts';
import type { ModelRequest, RequestTrait } from './trait-rules.ts';
import { TRAITS } from './trait-rules.ts';

const MESSAGE_KEYS = [
  'messages',
  'input',
  'contents',
  'system',
  'requests',
  'generatecontent',
  'generatecontentstream',
];

/** The traits of a site, and of the calls that use its model, each with its first location. */
export function detectRequestTraits(ev: SourceEvaluator, site: CallSite): Map<RequestTrait, SourceLocation> {
  const traits = new Map<RequestTrait, SourceLocation>();
  const requests = [
    { options: site.request, name: site.call?.name ?? '', at: getNodeLocation(site) },
    // AutoGen's `run_stream` streams complete messages between agents, not a model's tokens.
    ...site.uses
      .filter(({ name }) => name !== 'run_stream' || !site.path.startsWith('autogen'))
      .map((use) => ({ options: getCallOptions(ev, use), name: use.name, at: getNodeLocation(use) })),
  ];
  for (const { options, name, at: location } of requests) {
    const [messages, tools] = [[...options.collectTokens(...MESSAGE_KEYS)], [...options.collectTokens('tools')]];
    const request: ModelRequest = {
      ev,
      options,
      name,
      surface: site.method.surface,
      hasMessageToken: (pattern) => messages.some((token) => pattern.test(token)),
      hasToolToken: (pattern) => tools.some((token) => pattern.test(token)),
    };
    for (const [trait, hasTrait] of Object.entries(TRAITS) as [RequestTrait, (request: ModelRequest) => boolean][]) {
      if (!traits.has(trait) && hasTrait(request)) traits.set(trait, location);
    }
  }
  const enclosingScope = findNamedScope(site.scope);
  const refusalOffset = getScopeCode(enclosingScope).search(/["':]refusal\b|StopReasonRefusal|\.REFUSAL\b/);
  if (refusalOffset !== -1)
    traits.set('refusal', {
      file: enclosingScope.outline.path,
      line: getLineAtOffset(enclosingScope.outline.code, enclosingScope.start + refusalOffset),
    });

  return traits;
}

export const FEATURE_CODES: Record<'anthropic' | 'openai', Record<string, RequestTrait[]>> = {
  anthropic: {
    agent_infra: ['agentInfra'],
    assistant_prefill: ['prefill'],
    budget_tokens: ['budget'],
    citations: ['citations'],
    conversation_state: ['serverState'],
    fallbacks: ['fallbacks'],
    files_api: ['files'],
    max_tokens_headroom: ['maxTokens'],
    message_batches: ['batches'],
    models_api: ['models'],
    prompt_caching: ['caching'],
    refusal_handling: ['refusal'],
    sampling_parameters: ['sampling'],
    server_tools: ['serverTools'],
    streaming: ['streaming'],
    structured_output: ['structured'],
    tokenizer_rebaseline: ['counting'],
    tool_use: ['tools'],
    url_sources: ['urlSources'],
    vision: ['vision'],
  },
  openai: {
    assistants_threads: ['assistants'],
    audio_modality: ['audio'],
    conversation_state: ['serverState'],
    embeddings: ['embeddings'],
    file_search_retrieval: ['fileSearch'],
    files_api: ['files'],
    image_input_vision: ['vision'],
    images: ['images'],
    max_tokens: ['maxTokens'],
    multiple_candidates_n: ['candidates'],
    reasoning: ['reasoning'],
    sampling_params: ['sampling', 'penalties'],
    streaming: ['streaming'],
    structured_output_json: ['structured'],
    tool_or_function_calling: ['tools'],
    vector_stores: ['vectorStores'],
    web_search: ['webSearch'],
  },
};

/** The provider whose feature codes describe a call. Other providers have none. */
export function getFeatureCodeProvider({ provider, model, site }: ModelCall): keyof typeof FEATURE_CODES | null {
  if (provider === 'anthropic' || site.provider === 'anthropic' || /claude/.test(model?.value ?? ''))
    return 'anthropic';
  return provider === 'openai' || provider === 'azure_openai' || site.method.name.startsWith('openai.')
    ? 'openai'
    : null;
}

const CAPABILITIES: Partial<Record<RequestTrait, Capability>> = {
  text: 'text_generation',
  streaming: 'streaming',
  tools: 'function_calling',
  vision: 'vision',
  embeddings: 'embeddings',
  batches: 'batch_processing',
  structured: 'json_mode',
  images: 'image_generation',
};

export function getCallCapabilities({ traits, site: { method }, model }: ModelCall): Capability[] {
  // Bedrock's one method serves every kind of model.
  if (/embed/.test(model?.value ?? '')) return ['embeddings'];
  if (method.surface === 'audio') return [method.name.includes('speech') ? 'text_to_speech' : 'speech_to_text'];
  return [...traits.keys()].flatMap((trait) => CAPABILITIES[trait] ?? []);
}
