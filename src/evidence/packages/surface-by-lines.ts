import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { toDisplayPath } from '../../text/paths.ts';
import { blankText, createLineFinder } from '../../workspace/lines.ts';
import { walkWorkspace } from '../../workspace/walk.ts';
import type { EvidenceSources } from '../sources.ts';
import { type InstalledPackage, readTextOrEmpty } from './installed.ts';
import { addPackageMember, MAX_PACKAGE_FILES, type PackageSurface } from './surface.ts';

/** For each language: its files, and a public declaration, with the keyword, any indent and the name. */
const DECLARATIONS = {
  pypi: [
    /\.pyi?$/,
    /^(?<indent>[ \t]{0,8})(?:(?:async )?(?<keyword>def|class) (?<name>[A-Za-z]\w*)|(?<value>[A-Za-z]\w*) ?(?::[^=\n]|= ))/gm,
  ],
  composer: [
    /\.php$/,
    /^(?<indent>[ \t]{0,8})(?:(?:final|abstract|readonly|public|static) ){0,4}(?<keyword>function|class|interface|trait|enum|const) (?<name>[A-Za-z]\w*)/gm,
  ],
  go: [
    /(?<!_test)\.go$/,
    /^(?<keyword>func|type|var|const) (?<indent>\([^)\n]*\) )?(?<name>[A-Z]\w*)|^\t(?<value>[A-Z]\w*)\b(?![.(:])/gm,
  ],
  gem: [/\.rb$/, /^(?<indent>[ \t]{0,12})(?<keyword>def|class|module) (?:self\.)?(?<name>[A-Za-z]\w*)/gm],
} as const;

/**
 * These languages can add names at run time, or have export rules that a line scan misses, so the list is never
 * complete.
 */
export function readSurfaceByLines(
  sources: EvidenceSources,
  { ecosystem, path, modules }: InstalledPackage,
  surface: PackageSurface,
): void {
  if (ecosystem === 'npm') return;
  const { root } = sources.repository;
  const [filePattern, declaration] = DECLARATIONS[ecosystem];
  const moduleDirectories =
    ecosystem === 'pypi'
      ? modules.map((module) => resolve(root, path, module.replaceAll('.', '/')))
      : [resolve(root, path)];
  const files = moduleDirectories.flatMap((moduleDirectory) =>
    existsSync(moduleDirectory)
      ? walkWorkspace(moduleDirectory).files.map((file) => join(moduleDirectory, file.path))
      : [`${moduleDirectory}.py`],
  );
  const codeFiles = files.filter(
    (file) => filePattern.test(file) && !/[\\/](?:tests|spec)[\\/]/i.test(file.slice(resolve(root, path).length)),
  );
  if (codeFiles.length > MAX_PACKAGE_FILES)
    sources.addGap(path, null, `Only its first ${MAX_PACKAGE_FILES} files were read`);
  surface.typed = ecosystem === 'pypi' ? files.some((file) => /py\.typed$|\.pyi$/.test(file)) : codeFiles.length > 0;
  for (const file of codeFiles
    .sort((a, b) => a.split(/[\\/]/).length - b.split(/[\\/]/).length)
    .slice(0, MAX_PACKAGE_FILES)) {
    const text = readTextOrEmpty(file).replace(/"""[\s\S]*?"""/g, blankText);
    const getLineNumber = createLineFinder(text);
    let owner = '';
    const module = ecosystem === 'pypi' ? /(\w+)(?:[\\/]__init__)?\.pyi?$/.exec(file)?.[1] : undefined;
    if (module) addPackageMember(surface, module, '', { file: toDisplayPath(root, file), line: 1 });
    for (const { groups = {}, index } of text.matchAll(declaration)) {
      const name = groups.name ?? groups.value ?? '';
      const at = { file: toDisplayPath(root, file), line: getLineNumber(index) };
      if (/^(?:def|func|function)$/.test(groups.keyword ?? '')) surface.methods++;
      if (groups.keyword && !groups.indent && !surface.exports.has(name)) surface.exports.set(name, at);
      // At a deeper indent, an assignment is a local variable.
      const isMember = Boolean(groups.indent) || groups.value !== undefined;
      if (groups.keyword || (groups.indent ?? '').length <= 4)
        addPackageMember(surface, name, isMember ? (/(\w+)\) $/.exec(groups.indent ?? '')?.[1] ?? owner) : null, at);
      if (
        /^(?:class|interface|trait|type|module)$/.test(groups.keyword ?? '') &&
        (!groups.indent || ecosystem === 'gem')
      )
        owner = name;
    }
  }
}
