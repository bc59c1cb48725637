import type { SourceDialect } from '../syntax/outline.ts';

const JVM = /^[ \t]*import[ \t]+(?:static[ \t]+)?([\w.]+)/gm;

const IMPORTS: Record<SourceDialect, RegExp> = {
  python: /^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^()]*\)|.*)|import[ \t]+([\w., \t]+))/gm,
  javascript: /\b(?:from|import|require)[ \t(]{0,3}["']([^"'\s]+)["']/g,
  go: /^(?:import[ \t]+|[ \t]+)(?:[\w.]+[ \t]+)?"([\w./~-]+)"(?![,:)])/gm,
  java: JVM,
  jvm: JVM,
  ruby: /^[ \t]*require[ \t(]+["']([^"'\s]+)/gm,
  rust: /^[ \t]*(?:pub[ \t]+)?use[ \t]+([\w:]+)/gm,
  php: /^[ \t]*use[ \t]+\\?([\w\\]+)/gm,
};

/**
 * The modules that a file seems to import, without parsing it. This decides which files to parse and which files belong
 * together; it proves nothing by itself.
 */
export function scanImportSpecifiers(dialect: SourceDialect, text: string): string[] {
  const specifiers: string[] = [];
  for (const { 1: module, 2: names, 3: moduleList, index } of text.matchAll(IMPORTS[dialect])) {
    if (dialect === 'javascript' && isCommentOrTypeImport(text.slice(Math.max(0, index - 200), index))) continue;
    if (module) specifiers.push(module);
    for (const name of parseImportedNames(moduleList)) specifiers.push(name);
    // In `from a import b`, b may be a module too.
    for (const name of parseImportedNames(names))
      specifiers.push(module?.endsWith('.') ? module + name : `${module}.${name}`);
  }
  return specifiers;
}

function parseImportedNames(list: string | undefined): string[] {
  return list?.split(',').flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []) ?? [];
}

function isCommentOrTypeImport(precedingText: string): boolean {
  return /^\s*(\/\/|\/?\*|(im|ex)port type )/.test(precedingText.slice(precedingText.lastIndexOf('\n') + 1));
}
