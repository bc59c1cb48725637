import type { ScanCounts } from '../model/context-signals.ts';
import { createNotice, createWarning, type Diagnostic } from '../model/diagnostic.ts';
import { sortUniqueStrings } from '../model/values.ts';
import type { WorkspaceTree } from '../model/workspace.ts';
import { isSecretFile } from '../secrets/files.ts';
import { formatCount, formatTruncatedList } from '../text/format.ts';
import { type FileRole, getDirectoryRole, getFileLanguage, getFileRole } from './file-roles.ts';
import { createIgnoreRules } from './ignore-rules.ts';
import { getParentDirectory } from './paths.ts';
import { readWorkspaceSource, type SkipReason } from './source-file.ts';

/** The files that the detectors may read. All of their reads go through this class. */
export class WorkspaceFiles {
  readonly root: string;
  /** Sorted, like the others. */
  readonly active: string[] = [];
  readonly tests: string[] = [];
  readonly docs: string[] = [];
  /** The active files that are source code. */
  readonly sources: string[];
  private readonly paths: Set<string>;
  private readonly unreadableDirectories: string[];
  private readonly skipReasons = new Map<string, SkipReason>();
  private readonly recordedDiagnostics: Diagnostic[] = [];

  constructor(tree: WorkspaceTree, exclude: string[] = []) {
    this.root = tree.root;
    const excludeRules = exclude.length > 0 ? createIgnoreRules(exclude) : null;
    const directoryRoles = new Map<string, FileRole>();
    const examples: string[] = [];
    const pathsByRole = {
      active: this.active,
      test: this.tests,
      docs: this.docs,
      example: examples,
      foreign: [] as string[],
    };
    for (const { path, gitIgnored } of tree.files) {
      if (gitIgnored || excludeRules?.ignores(path)) continue;
      const directory = getParentDirectory(path);
      const role = getFileRole(path, directoryRoles.getOrInsertComputed(directory, getDirectoryRole));
      if (!isSecretFile(path)) pathsByRole[role].push(path);
      else if (role !== 'foreign') this.skipReasons.set(path, 'secret');
    }
    // Examples are excluded, unless the project has no other source.
    if (!this.active.some(getFileLanguage)) this.active = sortUniqueStrings([...this.active, ...examples]);
    else if (examples.some(getFileLanguage)) {
      const formattedCount = formatCount(examples.filter(getFileLanguage).length, 'source file');
      this.recordedDiagnostics.push(
        createNotice(`Left out as examples: ${formattedCount}. To describe them, give their directory as DIR.`),
      );
    }
    this.sources = this.active.filter(getFileLanguage);
    this.paths = new Set(this.active);
    this.unreadableDirectories = (tree.unlisted ?? []).filter(
      (directory) => !excludeRules?.ignores(directory) && getFileRole(`${directory}any`) === 'active',
    );
  }

  has(path: string): boolean {
    return this.paths.has(path);
  }

  /** The text of a file, or null when it is skipped, which is counted. */
  read(path: string, maxBytes?: number): string | null {
    const source = readWorkspaceSource(this.root, path, maxBytes);
    if ('text' in source) return source.text;
    this.skipReasons.set(path, source.skipped);
    return null;
  }

  skip(path: string, reason: SkipReason): void {
    this.skipReasons.set(path, reason);
  }

  warn(message: string, file: string, line?: number): void {
    this.recordedDiagnostics.push(createWarning(message, line === undefined ? { file } : { file, line }));
  }

  /** Source files and directories whose contents are unknown, because they could not be read. */
  listUnavailablePaths(): string[] {
    return [...this.listSkippedPaths('unreadable'), ...this.listSkippedPaths('too_large')]
      .filter(getFileLanguage)
      .concat(this.unreadableDirectories);
  }

  getSkipCounts(): ScanCounts['skipped'] {
    const countSkipped = (reason: SkipReason): number => this.listSkippedPaths(reason).length;
    return {
      secret: countSkipped('secret'),
      binary: countSkipped('binary'),
      minified: countSkipped('minified'),
      too_large: countSkipped('too_large'),
      unreadable: countSkipped('unreadable'),
    };
  }

  getDiagnostics(): Diagnostic[] {
    const [unreadable, oversized] = [this.listSkippedPaths('unreadable'), this.listSkippedPaths('too_large')];
    return [
      ...this.recordedDiagnostics,
      ...(unreadable.length > 0
        ? [createWarning(`Not searched, because unreadable: ${formatTruncatedList(unreadable)}.`)]
        : []),
      ...(oversized.length > 0
        ? [createNotice(`Not searched, because over the size limit: ${formatTruncatedList(oversized)}.`)]
        : []),
    ];
  }

  private listSkippedPaths(reason: SkipReason): string[] {
    return sortUniqueStrings(
      [...this.skipReasons].filter(([, skipReason]) => skipReason === reason).map(([path]) => path),
    );
  }
}
