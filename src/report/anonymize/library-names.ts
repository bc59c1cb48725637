import { splitWords } from './public-names.ts';

/** The words in the package, class and method names of public model SDKs and frameworks. */
const LIBRARY_WORDS = new Set(
  splitWords(`adk ag agent agents agno ai aiplatform anthropic api assistants async audio autogen aws azure batch
  batches bedrock bedrockruntime beta boto chain chat classic claude client cloud cohere com community complete
  completion completions connect content converse core count create crew crewai deepagents deepseek dev edit embed
  embedding embeddings face files fine fireworks gemini gen genai generate generative generativeai github go google
  graph groq haystack http hub hugging huggingface image images index inference init invoke io j java jobs js kernel
  lang langchain langchaingo langgraph language laravel litellm live llama llamaindex llm llms mastra message messages
  mistral mistralai model models moderations new object ollama open openai openrouter org parse php platform predict
  predictions pydantic react realtime replicate rerank response responses rest router ruby run runs runtime sdk
  semantic send smolagents speech spring springframework stores strands stream text threads tmc together tokens
  transcriptions translations tuning unknown v vector vercel vertex vertexai videos with xai`),
);

/** A detector's pattern can match the user's own package or class, so a name is public only if each word of it is. */
export function isPublicLibraryName(name: string): boolean {
  const words = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return (
    /^[\w@/.:() -]*$/.test(name) && !/\d{3}/.test(name) && words.every((word) => LIBRARY_WORDS.has(word.toLowerCase()))
  );
}
