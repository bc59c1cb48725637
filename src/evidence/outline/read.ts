import { type Grammar, getGrammar, getNodeLine, loadParser, type SyntaxNode } from '../../workspace/syntax/parser.ts';
import type { EvidenceSources } from '../sources.ts';
import { type DeclarationOutline, findDescendants } from './model.ts';
import { buildPythonOutline } from './python.ts';
import {
  buildConstructorOutline,
  buildGoOutline,
  buildJavaOutline,
  buildPhpOutline,
  buildRustOutline,
} from './records.ts';
import { buildRubyOutline } from './ruby.ts';
import { buildTypeScriptOutline } from './typescript.ts';

const READERS: Record<Grammar, (root: SyntaxNode, outline: DeclarationOutline) => void> = {
  javascript: buildTypeScriptOutline,
  typescript: buildTypeScriptOutline,
  tsx: buildTypeScriptOutline,
  python: buildPythonOutline,
  ruby: buildRubyOutline,
  go: buildGoOutline,
  java: buildJavaOutline,
  rust: buildRustOutline,
  php: buildPhpOutline,
};

export const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;

export interface CodeFile {
  file: string;
  text: string;
}

export function isCodeFile(path: string): boolean {
  return getGrammar(path) !== null || /\.(?:kt|scala)$/.test(path);
}

/** The code files that match `pattern`. Testing the text first avoids parsing nearly all files. */
export function findCodeMatching(
  sources: EvidenceSources,
  pattern: RegExp,
  files: string[] = sources.files,
): CodeFile[] {
  return files.flatMap((file) => {
    const text = isCodeFile(file) ? sources.readCode(file) : '';
    return pattern.test(text) ? [{ file, text }] : [];
  });
}

export async function readOutlines(sources: EvidenceSources, files: CodeFile[]): Promise<DeclarationOutline[]> {
  const parser = await loadParser(files.flatMap(({ file }) => getGrammar(file) ?? []));
  return files.map(({ file, text }) => {
    const outline: DeclarationOutline = { file, definitions: [], bindings: [], calls: [] };
    const grammar = getGrammar(file);
    if (grammar === null) buildConstructorOutline(text, outline);
    else {
      parser.parse(
        grammar,
        `${text}\n`,
        (root) => {
          READERS[grammar](root, outline);
          if (root.hasError)
            sources.addGap(
              file,
              getNodeLine(findDescendants(root, 'ERROR')[0] ?? root),
              'The syntax here was not understood, so a declaration may be missed',
            );
        },
        () => sources.addSyntaxGap(file),
      );
    }
    return outline;
  });
}
