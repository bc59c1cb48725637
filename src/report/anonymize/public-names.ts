/** The names of a provider that are the same for every customer, which an anonymized report retains. */
export interface PublicNames {
  /**
   * The lowercase words of its public products and plans, separated by whitespace. A marketplace product or a custom
   * plan has a word that is not listed.
   */
  catalogWords: string;
  /** What is retained next to a slash or a colon in an id, a URL or a member, separated by whitespace. */
  structureWords: string;
  /** Tokens that are retained inside an id, a URL or a value, such as regions and API hosts. */
  tokenPatterns: RegExp[];
  /** As `tokenPatterns`, and also retained as the name of a resource or a scope. */
  namePatterns?: RegExp[];
  /** Matches the prefix of a scope that is not of the provider's `scopeNoun`. Group 1 is the scope's type. */
  scopePrefix?: RegExp;
  /** Matches the email domain of a service account. */
  serviceAccountDomain?: RegExp;
}

/** The words of which the ids of public models are made. */
const MODEL_WORDS = new Set(
  splitWords(`
  unknown gpt chatgpt chat mini nano turbo preview latest instruct realtime audio search transcribe tts hd whisper dall
  image text embedding embeddings embed small large ada davinci babbage omni moderation codex sora oss pro deep research
  computer use vision claude sonnet opus haiku instant gemini flash lite exp thinking live ultra gemma imagen veo bison
  gecko textembedding multilingual english generate fast llama mistral mixtral codestral medium command plus titan nova
  micro express deepseek reasoner qwen grok openai anthropic google meta amazon cohere mistralai models azure bedrock
  vertex ai openrouter us eu apac global
`),
);

export function splitWords(text: string): string[] {
  return text.trim().split(/\s+/);
}

export function isPublicModel(id: string): boolean {
  const words = id.toLowerCase().match(/\p{L}{2,}/gu) ?? [];
  return /^[\w./:@ -]+$/.test(id) && !/\d{9}/.test(id) && words.every((word) => MODEL_WORDS.has(word));
}

/** Whether every word of three or more letters in `name` is in `catalogWords`. Shorter ones are series, as in `n2d`. */
export function isCatalogTerm(name: string, catalogWords: ReadonlySet<string>): boolean {
  const words = name.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  return words.every((word) => catalogWords.has(word));
}
