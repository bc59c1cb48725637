import { type NodeReaders, OutlineBuilder } from './builder.ts';
import { removeDeadStores } from './dead-stores.ts';
import { GO_READERS } from './go.ts';
import { JAVA_READERS } from './java.ts';
import { JAVASCRIPT_READERS } from './javascript.ts';
import type { SourceDialect, SourceOutline } from './outline.ts';
import { type Grammar, getGrammar, type SyntaxParser } from './parser.ts';
import { PHP_READERS } from './php.ts';
import { PYTHON_READERS } from './python.ts';
import { RUBY_READERS } from './ruby.ts';
import { RUST_READERS } from './rust.ts';
import { copyTree } from './tree.ts';

const LANGUAGES: Record<Grammar, [SourceDialect, NodeReaders]> = {
  python: ['python', PYTHON_READERS],
  javascript: ['javascript', JAVASCRIPT_READERS],
  typescript: ['javascript', JAVASCRIPT_READERS],
  tsx: ['javascript', JAVASCRIPT_READERS],
  go: ['go', GO_READERS],
  java: ['java', JAVA_READERS],
  ruby: ['ruby', RUBY_READERS],
  rust: ['rust', RUST_READERS],
  php: ['php', PHP_READERS],
};

export function getDialect(path: string): SourceDialect | null {
  const grammar = getGrammar(path);
  if (grammar) return LANGUAGES[grammar][0];
  return /\.(kt|scala)$/i.test(path) ? 'jvm' : null;
}

export function readOutline(parser: SyntaxParser, path: string, text: string, onAbort: () => void): SourceOutline {
  const grammar = getGrammar(path);
  if (!grammar) return readTokens(path, text);
  const { root, comments } = parser.parse(grammar, text, copyTree, onAbort);
  removeDeadStores(root, text);
  const [dialect, readers] = LANGUAGES[grammar];
  const builder = new OutlineBuilder(path, dialect, text, readers, comments);
  builder.read(root);
  return builder.finish();
}

const JVM_TOKEN =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|"""[\s\S]*?(?:"""|$(?![\s\S]))|'(?:\\.|[^'\\\n])'|"((?:\\.|[^"\\\n])*)"?|^[ \t]*import[ \t]+([\w.]*\w)/gm;

/** Kotlin and Scala have no grammar here: their imports and strings are read, and their comments dropped. */
function readTokens(path: string, text: string): SourceOutline {
  const builder = new OutlineBuilder(path, 'jvm', text, {}, []);
  for (const match of text.matchAll(JVM_TOKEN)) {
    const span = { start: match.index, end: match.index + match[0].length };
    const [, string, module] = match;
    if (module !== undefined) builder.addImport(span, module);
    else if (string !== undefined) builder.addLiteral(span, string);
    else builder.blankSpan(span);
  }
  return builder.finish();
}
