import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, posix, resolve } from 'node:path';
import { UsageError } from '../model/diagnostic.ts';
import type { EvidenceGap } from '../model/evidence.ts';
import { compareText } from '../model/values.ts';
import { isSecretFile } from '../secrets/files.ts';
import { formatCount, formatTruncatedList } from '../text/format.ts';
import { isInside, toDisplayPath, toPosix } from '../text/paths.ts';
import { MEGABYTE, readText, UnreadableFile } from '../text/read.ts';
import { readWorkspaceSource, type SkipReason } from '../workspace/source-file.ts';
import { walkWorkspace } from '../workspace/walk.ts';
import type { Repository } from './repository.ts';

const MAX_CODE_BYTES = 4 * MEGABYTE;
export const MAX_DEFINITION_BYTES = 100 * MEGABYTE;

const TEST_OR_VENDORED =
  /(?:^|\/)(?:tests?|__tests__|e2e|fixtures?|__fixtures__|testdata|test_data|__mocks__|vendor|third_party|\.?venv)\/|[._](?:test|spec)\.(?:[cm]?[jt]sx?|rb|go|py)$/i;
/** The report and the cards repeat names, and would confirm themselves. */
const EVIDENCE_OUTPUT_PATH = /^agents\/(?:memory\/)?knowledge\//;

const SKIP_MESSAGES: Record<SkipReason, string> = {
  secret: 'Files that may contain secrets are never opened',
  binary: 'It is not text',
  minified: 'It is minified',
  too_large: 'It is over the size limit',
  unreadable: 'It cannot be read',
};

interface RecordedGap extends EvidenceGap {
  /** The other files that were skipped for the same `reason`. */
  otherFiles: string[];
}

/** The files that one command may read, and its read failures. Nothing is cached between commands. */
export class EvidenceSources {
  readonly files: string[];
  /** Every file that git would track, for the configuration beside the sources. */
  readonly allFiles: string[];
  /** Every file or directory that has a gap. */
  readonly gapPaths = new Set<string>();
  private readonly excludedFiles: string[];
  private readonly explicitFiles = new Set<string>();
  private readonly gapsByKey = new Map<string, RecordedGap>();
  readonly repository: Repository;

  /** `from` lists files or directories to read instead of searching. */
  constructor(repository: Repository, from: string[] = []) {
    this.repository = repository;
    const { root, directory } = repository;
    const tree = walkWorkspace(root);
    for (const { file = '.', message } of tree.diagnostics) this.addGap(file, null, message);
    this.allFiles = tree.files
      .filter(({ path, gitIgnored }) => !gitIgnored && !EVIDENCE_OUTPUT_PATH.test(path))
      .map(({ path }) => path);
    this.excludedFiles = from.length > 0 ? [] : this.allFiles.filter((path) => TEST_OR_VENDORED.test(path));
    const selectedFiles = from.flatMap((inputPath) => {
      const absolute = resolve(directory, inputPath);
      if (!existsSync(absolute)) throw new UsageError(`${inputPath} does not exist.`);
      const path = toDisplayPath(root, absolute);
      if (statSync(absolute).isDirectory()) {
        const directoryFiles = walkWorkspace(absolute).files.filter(
          (file) => !file.gitIgnored && !TEST_OR_VENDORED.test(file.path),
        );
        return directoryFiles.map((file) => (path === '.' ? file.path : `${path}/${file.path}`));
      }
      this.explicitFiles.add(path);
      return [path];
    });
    this.files =
      from.length > 0
        ? [...new Set(selectedFiles)].sort(compareText)
        : this.allFiles.filter((path) => !TEST_OR_VENDORED.test(path));
  }

  get gaps(): EvidenceGap[] {
    return this.listSortedGaps().map(({ file, line, reason, otherFiles }) => ({
      file,
      line,
      reason: otherFiles.length > 0 ? `${reason} (also ${formatTruncatedList(otherFiles, 2)})` : reason,
    }));
  }

  /** Each gap as `file (reason)`, without its line or its other files. */
  summarizeGaps(): string[] {
    return this.listSortedGaps().map(({ file, reason }) => `${file} (${reason})`);
  }

  private listSortedGaps(): RecordedGap[] {
    return [...this.gapsByKey.values()].sort((a, b) => compareText(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0));
  }

  /** Whether the real path of `path` is in the repository, or beside the external file `from`. */
  canFollowReference(path: string, from: string): boolean {
    const { root } = this.repository;
    const baseDirectory = isAbsolute(from) ? realpathSync(dirname(from)) : root;
    const absolute = resolve(root, path);
    return !path.includes('\0') && isInside(baseDirectory, existsSync(absolute) ? realpathSync(absolute) : absolute);
  }

  /** Whether the user named this file explicitly. */
  isExplicitFile(path: string): boolean {
    return this.explicitFiles.has(path);
  }

  addGap(file: string, line: number | null, reason: string, otherFiles: string[] = []): void {
    for (const path of [file, ...otherFiles]) this.gapPaths.add(path);
    this.gapsByKey.set(`${file}:${line}:${reason}:${otherFiles.join()}`, {
      file,
      line,
      reason: reason.replace(/\.$/, ''),
      otherFiles,
    });
  }

  /** Records that the parser aborted on the file and treated it as empty. */
  addSyntaxGap(file: string): void {
    this.addGap(file, null, 'Its syntax is too broken to be read');
  }

  /** The callback's result, or null and a gap when the file is malformed. */
  tryParse<Result>(file: string, read: () => Result): Result | null {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      this.addGap(file, error.line ?? null, `It ${error.problem}`);
      return null;
    }
  }

  /** One gap for many files that share a reason. */
  addGapForFiles(files: string[], reason: string): void {
    const [first, ...otherFiles] = files;
    if (first !== undefined) this.addGap(first, null, reason, otherFiles);
  }

  /** Records that candidate files are in tests or vendored code, and are excluded. */
  addExcludedFilesGap(pattern: RegExp, noun: string): void {
    const files = this.excludedFiles.filter((path) => pattern.test(path));
    this.addGapForFiles(
      files,
      `${formatCount(files.length, noun)} among tests or vendored code left out; name one with --from`,
    );
  }

  /** The file's text with `\n` line ends, or null and a gap. */
  readText(path: string, maxBytes: number = MAX_CODE_BYTES): string | null {
    const source = this.openFile(path, maxBytes);
    if (typeof source !== 'string') return source.text;
    this.addGap(path, null, source);
    return null;
  }

  /** As `readText`, for a file that may be irrelevant: a failure records no gap. */
  tryReadText(path: string, maxBytes: number = MAX_CODE_BYTES): string {
    const source = this.openFile(path, maxBytes);
    return typeof source === 'string' ? '' : source.text;
  }

  /** As `readText`, for source code. Minified code is build output, and is skipped without a gap. */
  readCode(path: string): string {
    const source = this.openFile(path, MAX_CODE_BYTES);
    if (typeof source !== 'string') return source.text;
    if (source !== SKIP_MESSAGES.minified && source !== SKIP_MESSAGES.binary) this.addGap(path, null, source);
    return '';
  }

  private openFile(path: string, maxBytes: number): { text: string } | string {
    const absolute = resolve(this.repository.root, path);
    if (toPosix(absolute) !== path && !this.explicitFiles.has(path)) {
      const source = readWorkspaceSource(this.repository.root, path, maxBytes);
      if ('text' in source) return source;
      return source.skipped === 'too_large'
        ? `${SKIP_MESSAGES.too_large} of ${maxBytes / MEGABYTE} MB`
        : SKIP_MESSAGES[source.skipped];
    }
    if (!existsSync(absolute)) return SKIP_MESSAGES.unreadable;
    if (isSecretFile(path) || isSecretFile(toPosix(realpathSync(absolute)))) return SKIP_MESSAGES.secret;
    try {
      const text = readText(absolute, maxBytes);
      return text.includes('\0') ? SKIP_MESSAGES.binary : { text: text.replace(/\r\n?/g, '\n') };
    } catch (error) {
      if (error instanceof UnreadableFile) return `It ${error.problem}`;
      throw error;
    }
  }
}

/** The only file, or the deepest common directory of the files. */
export function getCommonPath(files: string[]): string {
  let [path = '.'] = files;
  for (const file of files) {
    while (path !== posix.dirname(path) && file !== path && !file.startsWith(`${path}/`)) path = posix.dirname(path);
  }
  return path;
}
