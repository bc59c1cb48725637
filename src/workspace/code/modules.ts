import { posix } from 'node:path';
import { asArray, asObject, asText } from '../../model/values.ts';
import { tryParseData } from '../data-files.ts';
import { toKebabCase } from '../names.ts';
import { getFileStem, getParentDirectory, getPathBaseName, listAncestorDirectories } from '../paths.ts';
import type { SourceDialect } from '../syntax/outline.ts';
import { getDialect } from '../syntax/read-outline.ts';
import type { WorkspaceIndex } from '../workspace-index.ts';

/** A module of the workspace. A Python package or a Rust module has submodules in its directory. */
export interface LocalModule {
  files: string[];
  directory: string | null;
}

const SCRIPT_SUFFIXES = [
  '',
  '.ts',
  '.tsx',
  '.js',
  '.jsx',
  '.mjs',
  '.cjs',
  '.mts',
  '.json',
  '/index.ts',
  '/index.tsx',
  '/index.js',
];

/** A file that is named after the SDK that it wraps does not shadow that SDK. */
const NEVER_LOCAL =
  /^(openai|anthropic|google|vertexai|litellm|cohere|groq|ollama|boto3|temporalio|celery|redis|langchain|langgraph|crewai|autogen|strands|os|json|yaml|http|requests)$/;

/** Finds the files that an import names, by each language's own rules. */
export class ModuleResolver {
  private readonly byDirectory: Map<string, string[]>;
  private readonly byStem: Map<string, string[]>;
  private readonly pythonDirectories: Set<string>;
  private readonly aliases = new Map<string, [prefix: string, target: string][]>();
  private readonly resolved = new Map<string, LocalModule | null>();
  private readonly workspaceIndex: WorkspaceIndex;

  constructor(workspaceIndex: WorkspaceIndex, sources: string[]) {
    this.workspaceIndex = workspaceIndex;
    this.byDirectory = Map.groupBy(sources, getParentDirectory);
    this.byStem = Map.groupBy(sources, getFileStem);
    this.pythonDirectories = new Set(
      [...this.byDirectory.values()]
        .flatMap((paths) => paths.find((path) => path.endsWith('.py')) ?? [])
        .flatMap(listAncestorDirectories),
    );
  }

  /** Null for an external module. */
  resolve(dialect: SourceDialect, specifier: string, from: string): LocalModule | null {
    const key = `${dialect} ${dialect === 'rust' ? from : getParentDirectory(from)} ${specifier}`;
    return this.resolved.getOrInsertComputed(key, () => this.findModule(dialect, specifier, from));
  }

  /** The files whose top-level names a Go or Java file sees without an import. */
  listSiblingFiles(path: string): string[] {
    return (this.byDirectory.get(getParentDirectory(path)) ?? []).filter(
      (other) => other !== path && getDialect(other) === getDialect(path),
    );
  }

  /** The file of a class that Ruby's or PHP's autoloader, or Java, finds by its name. */
  findClassFiles(dialect: SourceDialect, name: string, from: string): string[] {
    const stem = dialect === 'ruby' ? toKebabCase(name).replaceAll('-', '_') : name;
    const matchingFiles = (this.byStem.get(stem) ?? []).filter((path) => getDialect(path) === dialect);
    const siblingFiles = matchingFiles.filter((path) => getParentDirectory(path) === getParentDirectory(from));
    return siblingFiles.length > 0 || dialect !== 'ruby' ? siblingFiles : matchingFiles;
  }

  resolveSubmodule(dialect: SourceDialect, directory: string, name: string): LocalModule | null {
    const [suffix, index] = dialect === 'rust' ? ['rs', 'mod'] : ['py', '__init__'];
    const files = this.findFirstExisting([`${directory}${name}.${suffix}`, `${directory}${name}/${index}.${suffix}`]);
    const subdirectory = `${directory}${name}/`;
    return files.length > 0 || this.pythonDirectories.has(subdirectory) ? { files, directory: subdirectory } : null;
  }

  private findFirstExisting(paths: string[]): string[] {
    return paths.filter((path) => this.workspaceIndex.files.has(path)).slice(0, 1);
  }

  private findModule(dialect: SourceDialect, specifier: string, from: string): LocalModule | null {
    if (dialect === 'python') return this.resolvePythonImport(specifier, from);
    if (dialect === 'rust') return this.resolveRustImport(specifier, from);
    let files: string[];
    if (dialect === 'javascript') files = this.resolveScriptImport(specifier, from);
    else if (dialect === 'go') files = this.resolveGoImport(specifier);
    else files = this.resolveQualifiedName(specifier);
    return files.length > 0 ? { files, directory: null } : null;
  }

  private resolveSubmodulePath(dialect: SourceDialect, start: LocalModule | null, names: string[]): LocalModule | null {
    return names.reduce(
      (resolvedModule, name) =>
        resolvedModule?.directory == null ? null : this.resolveSubmodule(dialect, resolvedModule.directory, name),
      start,
    );
  }

  private resolvePythonImport(specifier: string, from: string): LocalModule | null {
    const dotCount = /^\.*/.exec(specifier)?.[0].length ?? 0;
    const names = specifier.slice(dotCount).split('.').filter(Boolean);
    const resolveInDirectory = (directory: string): LocalModule | null =>
      this.resolveSubmodulePath(
        'python',
        { files: this.findFirstExisting([`${directory}__init__.py`]), directory },
        names,
      );
    const ancestorDirectories = listAncestorDirectories(from);
    if (dotCount > 0) return resolveInDirectory(ancestorDirectories[dotCount - 1] ?? '');
    const [topLevelName = ''] = names;
    if (
      NEVER_LOCAL.test(topLevelName) ||
      (names.length === 1 &&
        this.workspaceIndex.dependencyNames.has(
          topLevelName === 'agents' ? 'openai-agents' : topLevelName.replaceAll('_', '-'),
        ))
    )
      return null;
    // The inside of a package is on the path only when one of its files is run as a script, so it comes last.
    const isPackage = (directory: string): boolean => this.workspaceIndex.files.has(`${directory}__init__.py`);
    const packageDirectories = this.workspaceIndex.manifests
      .filter(({ ecosystem }) => ecosystem === 'pypi')
      .map(({ directory }) => directory);
    const roots = [
      ...ancestorDirectories.filter((directory) => !isPackage(directory)),
      ...ancestorDirectories.filter(isPackage),
    ];
    for (const root of roots.flatMap((directory) => [directory, `${directory}src/`])) {
      const resolvedModule = this.pythonDirectories.has(root) ? resolveInDirectory(root) : null;
      if (resolvedModule) return resolvedModule;
    }
    const otherRoots = packageDirectories
      .flatMap((directory) => [directory, `${directory}src/`])
      .filter((root) => isPackage(`${root}${topLevelName}/`));
    return otherRoots.length === 1 && topLevelName !== 'agents' ? resolveInDirectory(otherRoots[0] ?? '') : null;
  }

  private resolveScriptImport(specifier: string, from: string): string[] {
    if (specifier.startsWith('.')) return this.resolveScriptPath(getParentDirectory(from) + specifier);
    const workspacePackage = this.workspaceIndex.manifests.find(
      ({ name, directory }) =>
        directory !== '' && name && `${specifier}/`.startsWith(`${name}/`) && !from.startsWith(directory),
    );
    if (
      !workspacePackage &&
      this.workspaceIndex.dependencyNames.has(specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/'))
    )
      return [];
    const packageDirectory = this.workspaceIndex.getPackageDirectory(from);
    const subpath = specifier.slice(workspacePackage?.name?.length);
    const unprefixedSpecifier = specifier.replace(/^[@~#]\/|^\$(?=lib)/, '');
    const candidates = [
      ...(workspacePackage
        ? [`${workspacePackage.directory}src${subpath}`, `${workspacePackage.directory}.${subpath}`]
        : []),
      ...this.getPathAliases(packageDirectory).flatMap(([prefix, target]) =>
        specifier.startsWith(prefix) ? [target + specifier.slice(prefix.length)] : [],
      ),
      ...(unprefixedSpecifier.includes('/') || unprefixedSpecifier !== specifier
        ? [packageDirectory + unprefixedSpecifier, `${packageDirectory}src/${unprefixedSpecifier}`]
        : []),
    ];
    return candidates.map((path) => this.resolveScriptPath(path)).find((files) => files.length > 0) ?? [];
  }

  private resolveScriptPath(path: string): string[] {
    const normalizedPath = posix.normalize(path).replace(/\/$/, '');
    // TypeScript names a module by the file that it compiles to.
    for (const stem of [normalizedPath, normalizedPath.replace(/\.[cm]?jsx?$/, '')]) {
      for (const suffix of SCRIPT_SUFFIXES) {
        const file = stem === '.' && suffix.startsWith('/') ? suffix.slice(1) : stem + suffix;
        if (this.workspaceIndex.files.has(file)) return [file];
      }
    }
    return [];
  }

  private getPathAliases(directory: string): [string, string][] {
    return this.aliases.getOrInsertComputed(directory, () => {
      const [path] = this.findFirstExisting([`${directory}tsconfig.json`, `${directory}jsconfig.json`]);
      const options = asObject(
        asObject(path && tryParseData('tsconfig.jsonc', this.workspaceIndex.files.read(path))).compilerOptions,
      );
      const base = `${directory}${asText(options.baseUrl) ?? '.'}/`;
      return Object.entries(asObject(options.paths)).map(([pattern, targets]) => [
        pattern.replace('*', ''),
        base + (asText(asArray(targets)[0]) ?? '').replace('*', ''),
      ]);
    });
  }

  private resolveGoImport(specifier: string): string[] {
    return this.workspaceIndex.manifests.flatMap(({ ecosystem, name, directory }) => {
      if (ecosystem !== 'go' || !`${specifier}/`.startsWith(`${name}/`)) return [];
      const subpath = `${specifier}/`.slice(`${name}/`.length);
      return (this.byDirectory.get(directory + subpath) ?? []).filter((path) => path.endsWith('.go'));
    });
  }

  /** Java and PHP store a class in a file of its name, in a directory named after the last component of its package. */
  private resolveQualifiedName(specifier: string): string[] {
    const [name = '', parent = ''] = specifier.split(/[.\\]/).reverse();
    const matchingFiles = this.byStem.get(name) ?? [];
    if (specifier.includes('\\')) {
      return matchingFiles.filter(
        (path) =>
          getDialect(path) === 'php' &&
          getPathBaseName(getParentDirectory(path)).toLowerCase() === parent.toLowerCase(),
      );
    }
    return matchingFiles.filter(
      (path) =>
        getPathBaseName(getParentDirectory(path)) === parent &&
        `/${path}`.includes(`/${specifier.replaceAll('.', '/')}.`),
    );
  }

  private resolveRustImport(specifier: string, from: string): LocalModule | null {
    const [first = '', ...rest] = specifier.split('::');
    const root = `${this.workspaceIndex.getPackageDirectory(from)}src/`;
    const moduleDirectory = /(^|\/)(main|lib|mod)\.rs$/.test(from)
      ? getParentDirectory(from)
      : `${getParentDirectory(from)}${getFileStem(from)}/`;
    const resolveInDirectory = (directory: string): LocalModule | null =>
      directory === root
        ? { files: this.findFirstExisting([`${root}lib.rs`, `${root}main.rs`]), directory }
        : this.resolveSubmodule('rust', getParentDirectory(directory), getPathBaseName(directory));
    const directory = new Map([
      ['crate', root],
      ['self', moduleDirectory],
      ['super', getParentDirectory(moduleDirectory)],
    ]).get(first);
    return this.resolveSubmodulePath(
      'rust',
      directory === undefined ? this.resolveSubmodule('rust', moduleDirectory, first) : resolveInDirectory(directory),
      rest,
    );
  }
}
