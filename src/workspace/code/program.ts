import { hasGeneratedMarker } from '../file-roles.ts';
import { combinePatterns } from '../patterns.ts';
import type { SourceDialect, SourceOutline } from '../syntax/outline.ts';
import { getGrammar, loadParser, type SyntaxParser } from '../syntax/parser.ts';
import { getDialect, readOutline } from '../syntax/read-outline.ts';
import type { WorkspaceIndex } from '../workspace-index.ts';
import { ModuleResolver } from './modules.ts';
import { scanImportSpecifiers } from './specifiers.ts';
import { createTermMatcher, type SearchTerm } from './word-search.ts';

/** The imports and search terms that select a file for parsing, as a seed. */
export interface SeedFilter {
  imports: RegExp[];
  words: SearchTerm[];
}

/** Searches every source file for seeds, and loads the grammars that those files need. */
export async function loadProgram(workspaceIndex: WorkspaceIndex, seedFilter: SeedFilter): Promise<SourceProgram> {
  const specifiers = new Map<string, string[]>();
  const seeds = new Map<string, string>();
  const libraries = [...Map.groupBy(seedFilter.imports, ({ flags }) => flags)].map(([flags, patterns]) =>
    combinePatterns(patterns, flags),
  );
  const isLibrary = (module: string): boolean => libraries.some((pattern) => pattern.test(module));
  const hasWord = createTermMatcher(seedFilter.words);
  for (const path of workspaceIndex.files.sources) {
    const dialect = getDialect(path);
    const text = dialect && workspaceIndex.files.read(path);
    if (!dialect || !text || hasGeneratedMarker(text)) continue;
    const imported = scanImportSpecifiers(dialect, text);
    specifiers.set(path, imported);
    if (imported.some(isLibrary) || hasWord(text)) seeds.set(path, text);
  }
  const dialects = new Set([...seeds.keys()].map(getDialect));
  const requiredPaths = [...specifiers.keys()].filter((path) => dialects.has(getDialect(path)));
  return new SourceProgram(
    workspaceIndex,
    specifiers,
    seeds,
    await loadParser(requiredPaths.flatMap((path) => getGrammar(path) ?? [])),
  );
}

/** The workspace's source. Seed files are parsed eagerly, and other files when a name resolves to them. */
export class SourceProgram {
  readonly modules: ModuleResolver;
  /** The files that match the `SeedFilter`, sorted by path. */
  readonly seeds: SourceOutline[];
  private readonly seedPaths: Set<string>;
  private readonly dialects: Set<SourceDialect | null>;
  private readonly outlines = new Map<string, SourceOutline | null>();
  private readonly texts: Map<string, string>;
  private readonly imported = new Map<string, string[]>();
  private importers: Map<string, string[]> | undefined;
  private packages: Map<string, string[]> | undefined;
  readonly workspaceIndex: WorkspaceIndex;
  private readonly specifiers: Map<string, string[]>;
  private readonly parser: SyntaxParser;

  constructor(
    workspaceIndex: WorkspaceIndex,
    specifiers: Map<string, string[]>,
    seedTexts: Map<string, string>,
    parser: SyntaxParser,
  ) {
    this.workspaceIndex = workspaceIndex;
    this.specifiers = specifiers;
    this.parser = parser;
    this.modules = new ModuleResolver(workspaceIndex, [...specifiers.keys()]);
    this.seedPaths = new Set(seedTexts.keys());
    this.dialects = new Set([...this.seedPaths].map(getDialect));
    this.texts = new Map(seedTexts);
    this.seeds = [...this.seedPaths].flatMap((path) => this.getOutline(path) ?? []);
  }

  get paths(): string[] {
    return [...this.specifiers.keys()];
  }

  isSeed(path: string): boolean {
    return this.seedPaths.has(path);
  }

  getText(path: string): string {
    return this.texts.getOrInsertComputed(path, () => this.workspaceIndex.files.read(path) ?? '');
  }

  /** Null for a file that is not source, and for a language with no seed file, whose grammar is not loaded. */
  getOutline(path: string): SourceOutline | null {
    return this.outlines.getOrInsertComputed(path, () => {
      const markUnreadable = (): void => this.workspaceIndex.files.skip(path, 'unreadable');
      const canParse = this.specifiers.has(path) && (getGrammar(path) === null || this.dialects.has(getDialect(path)));
      return canParse ? readOutline(this.parser, path, this.getText(path), markUnreadable) : null;
    });
  }

  /** In these languages a package is built or loaded as a unit, and its files need no import to use each other. */
  isLoadedAsPackage(path: string): boolean {
    const dialect = getDialect(path);
    return dialect !== 'python' && dialect !== 'javascript' && dialect !== 'go';
  }

  /** The files of the same language under the same manifest. */
  listPackageFiles(path: string): string[] {
    const getPackageKey = (file: string): string =>
      `${getDialect(file)} ${this.workspaceIndex.getPackageDirectory(file)}`;
    this.packages ??= Map.groupBy(this.specifiers.keys(), getPackageKey);
    return this.packages.get(getPackageKey(path)) ?? [];
  }

  getImportedFiles(path: string): string[] {
    return this.imported.getOrInsertComputed(path, () => {
      const dialect = getDialect(path);
      const specifiers = this.specifiers.get(path) ?? [];
      const importedFiles = specifiers.flatMap(
        (module) => (dialect && this.modules.resolve(dialect, module, path)?.files) || [],
      );
      return [
        ...new Set(dialect === 'go' ? [...importedFiles, ...this.modules.listSiblingFiles(path)] : importedFiles),
      ];
    });
  }

  getImporters(path: string): string[] {
    if (this.isLoadedAsPackage(path)) return this.listPackageFiles(path);
    if (!this.importers) {
      this.importers = new Map();
      for (const importer of this.specifiers.keys()) {
        for (const file of this.isLoadedAsPackage(importer) ? [] : this.getImportedFiles(importer)) {
          if (!this.importers.get(file)?.push(importer)) this.importers.set(file, [importer]);
        }
      }
    }
    return this.importers.get(path) ?? [];
  }

  /** A file, and those that load it, directly or not. */
  getDependentFiles(path: string): Set<string> {
    const dependents = new Set([path]);
    for (const dependent of dependents) for (const importer of this.getImporters(dependent)) dependents.add(importer);
    return dependents;
  }

  /** The files that are loaded along with `rootPaths`. The search does not enter a file that `shouldSkip` names. */
  findReachableFiles(rootPaths: string[], shouldSkip: (path: string) => boolean = () => false): Set<string> {
    const reached = new Set(rootPaths);
    for (const files of new Set(
      rootPaths
        .filter((rootPath) => this.isLoadedAsPackage(rootPath))
        .map((rootPath) => this.listPackageFiles(rootPath)),
    )) {
      for (const file of files) if (!shouldSkip(file)) reached.add(file);
    }
    for (const path of reached) {
      for (const file of this.getImportedFiles(path)) if (!shouldSkip(file)) reached.add(file);
    }
    return reached;
  }
}
