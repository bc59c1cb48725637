import type { Language, Node } from 'web-tree-sitter';
import { getFileExtension } from '../paths.ts';
import { parseSyntaxTree } from './bounded-parse.ts';
import { loadRuntime, readWasmFile, type TreeSitterRuntime } from './runtime.ts';

export type SyntaxNode = Node;

export type Grammar = 'python' | 'javascript' | 'typescript' | 'tsx' | 'go' | 'java' | 'ruby' | 'rust' | 'php';

const GRAMMARS = new Map<string, Grammar>([
  ['py', 'python'],
  ['js', 'javascript'],
  ['jsx', 'javascript'],
  ['mjs', 'javascript'],
  ['cjs', 'javascript'],
  ['ts', 'typescript'],
  ['mts', 'typescript'],
  ['cts', 'typescript'],
  ['tsx', 'tsx'],
  ['go', 'go'],
  ['java', 'java'],
  ['rb', 'ruby'],
  ['rake', 'ruby'],
  ['rs', 'rust'],
  ['php', 'php'],
]);

/** The grammar for a file's extension, or null if there is none. */
export function getGrammar(path: string): Grammar | null {
  return GRAMMARS.get(getFileExtension(path)) ?? null;
}

export interface SyntaxParser {
  /**
   * Parses `text` and passes the root to `read`. The tree is in WebAssembly memory and is freed when `read` returns, so
   * the result must not reference a node. Invalid syntax yields a tree with ERROR nodes. Input that would take minutes,
   * such as thousands of unclosed comments, calls `onAbort` and yields the tree of an empty file.
   */
  parse<Result>(grammar: Grammar, text: string, read: (root: SyntaxNode) => Result, onAbort?: () => void): Result;
}

/** Loads tree-sitter and the given grammars: about 40 ms, and 10 ms for each. With no grammar it loads nothing. */
export async function loadParser(grammars: Iterable<Grammar>): Promise<SyntaxParser> {
  const languages = new Map<Grammar, Language>();
  let runtime: TreeSitterRuntime | undefined;
  for (const grammar of new Set(grammars)) {
    runtime = await loadRuntime();
    const bytes = readWasmFile(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
    languages.set(grammar, await runtime.treeSitter.Language.load(bytes));
  }

  return {
    parse(grammar, text, read, onAbort) {
      const language = languages.get(grammar);
      if (!runtime || !language) throw new Error(`The ${grammar} grammar was not loaded.`);
      let tree = parseSyntaxTree(runtime, language, text);
      if (!tree) onAbort?.();
      tree ??= parseSyntaxTree(runtime, language, '');
      if (!tree) throw new Error(`The ${grammar} grammar cannot parse an empty file.`);
      try {
        return read(tree.rootNode);
      } finally {
        tree.delete();
      }
    },
  };
}

/** The line on which a node starts, counted from 1. */
export function getNodeLine(node: SyntaxNode): number {
  return node.startPosition.row + 1;
}
