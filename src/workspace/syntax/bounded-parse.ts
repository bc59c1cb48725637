import type { Language, Parser, Tree } from 'web-tree-sitter';
import type { TreeSitterRuntime } from './runtime.ts';

let parser: Parser | undefined;

/**
 * Parsers whose stack overflowed while freeing memory. They are retained because their finalizers would cause a double
 * free.
 */
const leakedParsers: Parser[] = [];

/** The syntax tree of a text, or null when the parser exceeds a limit. */
export function parseSyntaxTree(
  { treeSitter, resetStack }: TreeSitterRuntime,
  language: Language,
  text: string,
): Tree | null {
  parser ??= new treeSitter.Parser();
  try {
    return parseWithLimits(parser.setLanguage(language), text);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    resetStack();
    leakedParsers.push(parser);
    parser = undefined;
    return null;
  }
}

const CHUNK_LENGTH = 2048;
const MAX_REREADS = 40;

/** Far above what real code needs. */
const CPU_MICROSECONDS = { base: 2_000_000, perCharacter: 10 };

/**
 * The first limit is on the amount of text that the lexer requests, so that every machine aborts on the same files. The
 * second is on CPU time, the only measure of the work that a long ambiguous expression causes.
 */
function parseWithLimits(parser: Parser, text: string): Tree | null {
  let remainingCharacters = MAX_REREADS * (text.length + CHUNK_LENGTH);
  const readChunk = (index: number): string => {
    remainingCharacters -= CHUNK_LENGTH;
    return remainingCharacters < 0 ? '' : text.slice(index, index + CHUNK_LENGTH);
  };
  const deadline = process.cpuUsage().user + CPU_MICROSECONDS.base + CPU_MICROSECONDS.perCharacter * text.length;
  const tree = parser.parse(readChunk, null, { progressCallback: () => process.cpuUsage().user > deadline });
  const isAborted = remainingCharacters < 0 || !tree;
  // A node's text comes through the same function.
  remainingCharacters = Number.POSITIVE_INFINITY;
  if (!isAborted) return tree;
  tree?.delete();
  // An aborted parser would resume on the same text.
  parser.reset();
  return null;
}
