import type { SourceLocation } from '../../model/diagnostic.ts';
import { getGrammar, getNodeLine, loadParser, type SyntaxNode } from '../../workspace/syntax/parser.ts';
import { findChildOfType, findDescendants, getNamedChildren, getNodeFieldText } from '../outline/model.ts';
import { findCodeMatching, SCRIPT_FILE } from '../outline/read.ts';
import type { EvidenceSources } from '../sources.ts';
import type { InstalledPackage } from './installed.ts';

export interface PackageReference {
  /** An export, or the members reached from one, as `chat.completions.create`. */
  name: string;
  /** Imported by this name from the package's entry point, so that it must be among the exports. */
  imported: boolean;
  at: SourceLocation;
}

const FILE_PATTERNS = { npm: SCRIPT_FILE, pypi: /\.py$/, composer: /\.php$/, go: /\.go$/, gem: /\.rb$/ };
const MEMBER_NODE_TYPES = [
  'member_expression',
  'nested_type_identifier',
  'attribute',
  'selector_expression',
  'qualified_type',
  'member_call_expression',
  'scoped_call_expression',
  'scope_resolution',
];
const ASSIGNMENT_NODE_TYPES = [
  'variable_declarator',
  'assignment_expression',
  'public_field_definition',
  'assignment',
  'short_var_declaration',
];
/** `a.b.c`, `$a->b`, `A::B`. */
const MEMBER_CHAIN = /^[\w$@]+(?:\s*(?:\??\.|->|::)\s*[\w$]+)*/;
const FACTORY_NAME = /^(?:[A-Z]|new$|create[A-Z_]|client$)/;
const MEMBER_SEPARATOR = /\s*(?:\??\.|->|::)\s*/;

/**
 * Where active code imports the package, and the members that it accesses through those names or objects built from
 * them.
 */
export async function findPackageUses(
  sources: EvidenceSources,
  installed: InstalledPackage,
): Promise<PackageReference[]> {
  const modulePattern = new RegExp(
    installed.modules.map((module) => RegExp.escape(module.split('.')[0] ?? module)).join('|') || '$^',
  );
  const files = findCodeMatching(
    sources,
    modulePattern,
    sources.files.filter((path) => FILE_PATTERNS[installed.ecosystem].test(path)),
  );
  const parser = await loadParser(files.flatMap(({ file }) => getGrammar(file) ?? []));
  return files.flatMap(({ file, text }) =>
    parser.parse(
      getGrammar(file) ?? 'javascript',
      text,
      (root) => findUsesInFile(root, file, installed),
      () => sources.addSyntaxGap(file),
    ),
  );
}

function findUsesInFile(root: SyntaxNode, file: string, installed: InstalledPackage): PackageReference[] {
  const uses: PackageReference[] = [];
  const boundNames = new Set<string>(installed.ecosystem === 'gem' ? installed.modules : []);
  const functions = new Set<string>();
  const bindName: BindName = (local, name, node, imported = false) => {
    boundNames.add(local);
    if (name !== null && !FACTORY_NAME.test(name)) functions.add(local);
    if (name !== null) uses.push({ name, imported, at: { file, line: getNodeLine(node) } });
  };
  BINDERS[installed.ecosystem](root, installed.modules, bindName);
  const getMemberPath = (text: string): string[] | null => {
    const segments =
      MEMBER_CHAIN.exec(text.slice(0, 300).replace(/^(?:await|new) /, ''))?.[0].split(MEMBER_SEPARATOR) ?? [];
    const length = [1, 2, 3].findLast((count) => boundNames.has(segments.slice(0, count).join('.')));
    return length === undefined ? null : segments.slice(length);
  };
  for (const node of findDescendants(root, ...ASSIGNMENT_NODE_TYPES)) {
    const right = getNodeFieldText(node, 'value') || getNodeFieldText(node, 'right');
    const segments = getMemberPath(right);
    // A constructor or a factory returns an object of the package; a method mostly returns data.
    const isDirectCall =
      segments?.length === 0 && !functions.has(MEMBER_CHAIN.exec(right.replace(/^await /, ''))?.[0] ?? '');
    const isFactoryCall =
      segments &&
      right.includes('(') &&
      (right.startsWith('new ') || isDirectCall || FACTORY_NAME.test(segments.at(-1) ?? ''));
    const name = MEMBER_CHAIN.exec(getNodeFieldText(node, 'name') || getNodeFieldText(node, 'left'))?.[0]
      .split(MEMBER_SEPARATOR)
      .join('.');
    if (isFactoryCall && name) boundNames.add(node.type === 'public_field_definition' ? `this.${name}` : name);
  }
  const nodeTypes = installed.ecosystem === 'gem' ? [...MEMBER_NODE_TYPES, 'call'] : MEMBER_NODE_TYPES;
  for (const node of findDescendants(root, ...nodeTypes)) {
    const segments =
      nodeTypes.includes(node.parent?.type ?? '') && node.parent?.startIndex === node.startIndex
        ? null
        : getMemberPath(node.text);
    if (segments?.length)
      uses.push({ name: segments.join('.'), imported: false, at: { file, line: getNodeLine(node) } });
  }
  return uses;
}

/** A local name refers to the export `name`, or to the package namespace when `name` is null. */
type BindName = (local: string, name: string | null, node: SyntaxNode, imported?: boolean) => void;

const isWithinModules = (modules: string[], path: string, separator: string): boolean =>
  modules.some((module) => path === module || path.startsWith(module + separator));

const BINDERS: Record<
  InstalledPackage['ecosystem'],
  (root: SyntaxNode, modules: string[], bindName: BindName) => void
> = {
  npm(root, modules, bindName) {
    for (const node of findDescendants(root, 'import_statement', 'export_statement', 'variable_declarator')) {
      const requiredPath = /^(?:require|await import)\(\s*(['"][^'"]+['"])\s*\)$/.exec(
        getNodeFieldText(node, 'value').slice(0, 300),
      )?.[1];
      const path = (requiredPath ?? getNodeFieldText(node, 'source')).slice(1, -1);
      if (!isWithinModules(modules, path, '/')) continue;
      const target = requiredPath
        ? node.childForFieldName('name')
        : findChildOfType(node, 'import_clause', 'export_clause');
      const parts =
        target?.type === 'identifier'
          ? [target]
          : getNamedChildren(target).flatMap((part) =>
              /^(?:named_imports|namespace_import)$/.test(part.type) ? getNamedChildren(part) : [part],
            );
      for (const part of parts.filter(({ type }) => type !== 'rest_pattern')) {
        const sourceText = ['name', 'key', 'left'].map((key) => getNodeFieldText(part, key)).find(Boolean) ?? part.text;
        const name = part.type === 'identifier' ? null : sourceText;
        bindName(
          getNodeFieldText(part, 'alias') || getNodeFieldText(part, 'value') || sourceText,
          name,
          part,
          modules.includes(path),
        );
      }
    }
  },
  pypi(root, modules, bindName) {
    for (const node of findDescendants(root, 'import_statement', 'import_from_statement')) {
      const from = getNodeFieldText(node, 'module_name');
      for (const part of node.childrenForFieldName('name')) {
        const name = getNodeFieldText(part, 'name') || (part?.text ?? '');
        const path = from ? `${from}.${name}` : name;
        if (part && isWithinModules(modules, path, '.'))
          bindName(getNodeFieldText(part, 'alias') || name, from && !modules.includes(path) ? name : null, part);
      }
    }
  },
  go(root, modules, bindName) {
    for (const node of findDescendants(root, 'import_spec')) {
      const path = getNodeFieldText(node, 'path').slice(1, -1);
      const defaultName =
        path
          .replace(/[/.]v\d+$/, '')
          .split('/')
          .at(-1)
          ?.replace(/^go-|-go$/, '') ?? '';
      if (isWithinModules(modules, path, '/')) bindName(getNodeFieldText(node, 'name') || defaultName, null, node);
    }
  },
  composer(root, modules, bindName) {
    for (const node of findDescendants(root, 'namespace_use_clause')) {
      const [path = '', alias] = node.text.replace(/^\\/, '').split(/\s+as\s+/);
      const name = path.split('\\').at(-1) ?? '';
      if (modules.some((module) => path.startsWith(module))) bindName(alias ?? name, name, node);
    }
  },
  // Bundler loads every gem, so code names the module without importing it.
  gem() {},
};
