import type { PublicNames } from '../../../report/anonymize/public-names.ts';

export const OPENAI_PUBLIC_NAMES: PublicNames = {
  // The words of line items, apart from model ids.
  catalogWords: `
  input output cached audio image images embeddings file tool calls vector stores code interpreter session sessions
  assistants fine tuning training`,
  structureWords: 'openai-capture',
  tokenPatterns: [/^(?:api|platform)\.openai\.com$/],
};
