import type { ModelProvider } from '../../model/signal-values.ts';
import { isSafeIdentifier } from '../../secrets/patterns.ts';
import { normalizeOptionKey } from '../code/values.ts';

const FAMILIES: [RegExp, ModelProvider][] = [
  [
    /^(ft:)?(gpt-(?!oss|j\b|neo)|chatgpt-|o[134](-|$)|text-embedding-(3|ada)|dall-e-|whisper-1|tts-1|text-davinci|omni-moderation|codex-)/,
    'openai',
  ],
  [/^claude-/, 'anthropic'],
  [
    /^(models\/)?(gemini-|imagen-|veo-|text-embedding-00|text-multilingual-embedding|textembedding-gecko|(text|chat)-bison|embedding-001)/,
    'google_genai',
  ],
  [/^((us|eu|apac|global)\.)?(anthropic|amazon|meta|mistral|cohere|ai21|deepseek)\.[a-z]|^arn:aws:bedrock/, 'bedrock'],
];

const PREFIXES: [RegExp, ModelProvider][] = [
  [/^(openai|openai[-_](chat|responses))$/, 'openai'],
  [/^anthropic$/, 'anthropic'],
  [/^(google|gemini|googleai|vertex_?ai|google[-_](genai|gla|vertex|vertexai))$/, 'google_genai'],
  [/^azure([-_]openai)?$/, 'azure_openai'],
  [/^bedrock(_converse)?$/, 'bedrock'],
];

/** The vendor's provider for an unqualified model id, or null if the id is not recognized. */
export function getModelFamily(id: string): ModelProvider | null {
  return FAMILIES.find(([pattern]) => pattern.test(id))?.[1] ?? null;
}

export function findProviderByName(name: string): ModelProvider | null {
  return PREFIXES.find(([pattern]) => pattern.test(name))?.[1] ?? null;
}

/** The provider of `anthropic/claude-…`, `openai:gpt-…` or an unqualified id, as routers and frameworks parse them. */
export function getSlugProvider(slug: string): ModelProvider | null {
  const id = slug.replace(/^((openrouter|litellm(_proxy)?|gateway)[/:])+/, '');
  const [, prefix = '', rest = ''] = /^([\w-]+)[/:](.+)/.exec(id) ?? [];
  const prefixProvider = findProviderByName(prefix);
  if (prefixProvider === 'google_genai' && getModelFamily(rest) === 'anthropic') return 'anthropic';
  return prefixProvider ?? getModelFamily(id) ?? (prefix === '' ? null : 'unknown');
}

const PLACEHOLDER =
  /^(your|my|some|the|xxx|todo|changeme|replace|insert|example|dummy|placeholder)([-_]|$)|^(model([-_]?(name|id))?|default|none|null|unknown|auto|n\/a)$/i;

export function isModelId(text: string): boolean {
  return isSafeIdentifier(text) && /^[A-Za-z@].*[^/:-]$/.test(text) && !PLACEHOLDER.test(text);
}

const OPENAI_IDS =
  `gpt-5 gpt-5-mini gpt-5-nano gpt-5-chat-latest gpt-5.1 gpt-5.2 gpt-4.1 gpt-4.1-mini gpt-4.1-nano gpt-4o gpt-4o-mini
  gpt-4o-2024-05-13 gpt-4o-2024-08-06 gpt-4o-2024-11-20 gpt-4o-mini-2024-07-18 gpt-4o-audio-preview gpt-4o-transcribe
  gpt-4o-mini-tts gpt-4 gpt-4-32k gpt-4-0613 gpt-4-turbo gpt-4-turbo-preview gpt-4-vision-preview gpt-3.5-turbo
  gpt-3.5-turbo-16k gpt-3.5-turbo-0613 gpt-3.5-turbo-1106 gpt-3.5-turbo-0125 gpt-3.5-turbo-instruct o1 o1-mini o1-preview o3
  o3-mini o4-mini text-embedding-3-small text-embedding-3-large text-embedding-ada-002 dall-e-2 dall-e-3 gpt-image-1
  whisper-1 tts-1 tts-1-hd`.split(/\s+/);

/** The go-openai constants whose ids cannot be derived from their names. */
const IRREGULAR_CONSTANT_IDS = new Map([
  ['smallembedding3', 'text-embedding-3-small'],
  ['largeembedding3', 'text-embedding-3-large'],
  ['adaembeddingv2', 'text-embedding-ada-002'],
  ['ttsmodel1', 'tts-1'],
  ['ttsmodel1hd', 'tts-1-hd'],
]);

/** The id behind an SDK's constant, such as `openai.GPT4oMini` or `Model.CLAUDE_3_5_HAIKU_LATEST`. */
export function resolveModelConstant(path: string): string | null {
  if (!/openai|anthropic/i.test(path) || path.includes('()')) return null;
  const name = path
    .slice(path.lastIndexOf('.') + 1)
    .replace(/^(Chat|Embedding|Image|CreateImage|Audio|Speech)?Model/, '');
  if (/^claude/i.test(name) && /\d/.test(name)) {
    const words = name.replaceAll('Dot', '_').match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
    return words.join('-').toLowerCase();
  }
  const key = normalizeOptionKey(name).replaceAll('dot', '');
  return IRREGULAR_CONSTANT_IDS.get(key) ?? OPENAI_IDS.find((id) => normalizeOptionKey(id) === key) ?? null;
}

const GEMINI_STEM = /^(?:models\/)?(gemini-(?:2\.5|1\.5)-(?:flash|pro))(?:$|[-@])/;

/** In the AI profile, the variants of four Gemini models count as one. */
export function toProfileModelId(id: string): string {
  return id.includes('-thinking') ? id : (GEMINI_STEM.exec(id)?.[1] ?? id);
}
