import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { SourceLocation } from '../../model/diagnostic.ts';
import type { Json } from '../../model/json.ts';
import { asText, isObject } from '../../model/values.ts';
import { isInside, toDisplayPath } from '../../text/paths.ts';
import { getNodeLine, loadParser, type SyntaxNode } from '../../workspace/syntax/parser.ts';
import { findChildOfType, findDescendants, getNamedChildren, getNodeFieldText } from '../outline/model.ts';
import type { EvidenceSources } from '../sources.ts';
import { type InstalledPackage, readJsonOrEmpty, readTextOrEmpty } from './installed.ts';
import { addPackageMember, MAX_PACKAGE_FILES, type PackageSurface } from './surface.ts';

/** Every path under the conditions of an `exports` entry. */
function getExportTargets(entry: Json | undefined): string[] {
  if (isObject(entry))
    return '.' in entry
      ? getExportTargets(entry['.'])
      : Object.entries(entry).flatMap(([key, inner]) => (key.startsWith('.') ? [] : getExportTargets(inner)));
  return Array.isArray(entry) ? entry.flatMap(getExportTargets) : [asText(entry) ?? []].flat();
}

function resolveModuleFile(path: string, typed: boolean): string | undefined {
  const stem = path.replace(/(?:\.d)?\.[cm]?[jt]s$/, '');
  const suffixes = typed ? ['.d.ts', '.d.mts', '.d.cts', '/index.d.ts'] : ['.js', '.mjs', '.cjs', '/index.js'];
  return suffixes.map((suffix) => stem + suffix).find((file) => existsSync(file) && statSync(file).isFile());
}

interface ModuleExports {
  exports: Map<string, SourceLocation>;
  /** The modules that `export *` names. */
  wildcardExports: string[];
  /** The module exports by assignment, so its export list may be incomplete. */
  hasDynamicExports: boolean;
}

export async function readNpmDeclarations(
  sources: EvidenceSources,
  installed: InstalledPackage,
  surface: PackageSurface,
): Promise<void> {
  const { root } = sources.repository;
  const packageDirectory = resolve(root, installed.path);
  const typesDirectory = join(
    packageDirectory.slice(0, packageDirectory.lastIndexOf('node_modules')),
    'node_modules/@types',
    installed.name.replace(/^@(.*)\//, '$1__'),
  );
  const findEntryPoint = (directory: string, typed: boolean): string | undefined => {
    const { types, typings, exports, main } = readJsonOrEmpty(join(directory, 'package.json'));
    return [...getExportTargets(exports), ...[types, typings, main].flatMap(getExportTargets), 'index']
      .map((path) => resolveModuleFile(join(directory, path), typed))
      .find((file) => file && isInside(directory, file));
  };
  const typedEntry = findEntryPoint(packageDirectory, true) ?? findEntryPoint(typesDirectory, true);
  const entry = typedEntry ?? findEntryPoint(packageDirectory, false);
  surface.typed = typedEntry !== undefined;
  if (!entry) return sources.addGap(installed.manifest, null, 'Its entry point was not found');

  const parser = await loadParser(['typescript']);
  const modules = new Map<string, ModuleExports>();
  const queue = new Set([entry]);
  const resolveImport = (from: string, target: string): string | undefined => {
    const file = target.startsWith('.') ? resolveModuleFile(resolve(dirname(from), target), surface.typed) : undefined;
    return file && (isInside(packageDirectory, file) || isInside(typesDirectory, file)) ? file : undefined;
  };
  for (const file of queue) {
    if (modules.size >= MAX_PACKAGE_FILES) {
      sources.addGap(installed.path, null, `Only its first ${MAX_PACKAGE_FILES} files were read`);
      break;
    }
    const text = readTextOrEmpty(file);
    const displayPath = toDisplayPath(root, file);
    const module = parser.parse(
      'typescript',
      text,
      (tree) => readModuleExports(tree, displayPath, surface),
      () => sources.addSyntaxGap(displayPath),
    );
    modules.set(file, { ...module, hasDynamicExports: module.hasDynamicExports || sources.gapPaths.has(displayPath) });
    for (const [, target = ''] of text.matchAll(/(?:from |import\(|require\(|reference path=)['"](\.[^'"\n]*)['"]/g))
      queue.add(resolveImport(file, target) ?? entry);
  }

  surface.complete = surface.typed && entry.startsWith(packageDirectory);
  const visitedFiles = new Set([entry]);
  for (const file of visitedFiles) {
    const module = modules.get(file);
    surface.complete &&= module?.hasDynamicExports === false;
    for (const [name, at] of module?.exports ?? [])
      if (!surface.exports.has(name) && (file === entry || name !== 'default')) surface.exports.set(name, at);
    for (const wildcardExport of module?.wildcardExports ?? []) {
      const target = resolveImport(file, wildcardExport);
      if (target) visitedFiles.add(target);
      else surface.complete = false;
    }
  }
}

const METHOD_NODE_TYPES = [
  'method_signature',
  'method_definition',
  'abstract_method_signature',
  'function_signature',
  'function_declaration',
];
const TOP_LEVEL_NODE_TYPES = [
  'class_declaration',
  'abstract_class_declaration',
  'interface_declaration',
  'type_alias_declaration',
  'enum_declaration',
  'internal_module',
  'variable_declarator',
  'function_signature',
  'function_declaration',
];

function readModuleExports(tree: SyntaxNode, file: string, surface: PackageSurface): ModuleExports {
  const module: ModuleExports = { exports: new Map(), wildcardExports: [], hasDynamicExports: tree.hasError };
  const getLocation = (node: SyntaxNode): SourceLocation => ({ file, line: getNodeLine(node) });
  const methods = new Set<string>();
  for (const node of findDescendants(
    tree,
    ...METHOD_NODE_TYPES,
    ...TOP_LEVEL_NODE_TYPES,
    'property_signature',
    'public_field_definition',
  )) {
    const name = getNodeFieldText(node, 'name');
    if (/^[_#]/.test(name) || findChildOfType(node, 'accessibility_modifier')?.text.startsWith('pr')) continue;
    const parentDeclaration = node.parent?.parent;
    addPackageMember(
      surface,
      name,
      TOP_LEVEL_NODE_TYPES.includes(node.type) ? null : getNodeFieldText(parentDeclaration, 'name'),
      getLocation(node),
    );
    if (METHOD_NODE_TYPES.includes(node.type) && name !== 'constructor')
      methods.add(`${node.parent?.type.endsWith('body') ? node.parent.id : ''} ${name}`);
  }
  surface.methods += methods.size;

  const statements = getNamedChildren(tree);
  // A declaration file exports everything unless it has an `export {}` or an export assignment.
  const hasExplicitExports =
    !surface.typed ||
    statements.some((node) => node.type === 'export_statement' && !node.childForFieldName('declaration'));
  for (const statement of statements) {
    const exported = statement.type === 'export_statement';
    const keywords = statement.children.map((part) => part?.type);
    if ((exported && keywords.includes('=')) || /^declare module\b/.test(statement.text.slice(0, 20)))
      module.hasDynamicExports = true;
    if (exported && keywords.includes('default')) module.exports.set('default', getLocation(statement));
    else if (exported && keywords.includes('*'))
      module.wildcardExports.push(getNodeFieldText(statement, 'source').slice(1, -1));
    else if (exported || !hasExplicitExports) {
      const exportSpecifiers = [
        ...findDescendants(findChildOfType(statement, 'export_clause'), 'export_specifier'),
        ...getNamedChildren(findChildOfType(statement, 'namespace_export')),
      ];
      const [first] = findDescendants(statement, ...TOP_LEVEL_NODE_TYPES);
      const declared = first?.type === 'variable_declarator' ? getNamedChildren(first.parent) : first ? [first] : [];
      for (const node of exportSpecifiers.length > 0 ? exportSpecifiers : declared)
        module.exports.set(
          getNodeFieldText(node, 'alias') || getNodeFieldText(node, 'name') || node.text,
          getLocation(node),
        );
    }
  }
  for (const node of surface.typed ? [] : findDescendants(tree, 'assignment_expression')) {
    const [, name] = /^(?:module\.)?exports(?:\.(\w+))?$/.exec(getNodeFieldText(node, 'left')) ?? [null, null];
    const keys =
      name === undefined
        ? getNamedChildren(node.childForFieldName('right')).filter(({ parent }) => parent?.type === 'object')
        : [];
    for (const key of [
      name ?? [],
      ...keys.map((part) => getNodeFieldText(part, 'key') || getNodeFieldText(part, 'name') || part.text),
    ].flat()) {
      module.exports.set(key, getLocation(node));
      addPackageMember(surface, key, null, getLocation(node));
    }
  }
  return module;
}
