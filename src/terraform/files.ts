import { readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { TerraformAnalysis, TerraformInputs } from '../model/declared.ts';
import { type Diagnostic, describeDiagnostic, getErrorCode } from '../model/diagnostic.ts';
import { compareText } from '../model/values.ts';
import { computeSha256 } from '../text/hash.ts';
import { isInside, toDisplayPath, toPosix } from '../text/paths.ts';
import { MEGABYTE, readBytes, UnreadableFile } from '../text/read.ts';
import { throwUnknownResult } from './eval/convert.ts';
import type { FileAccess } from './eval/functions/signature.ts';
import { EVALUATION_LIMITS } from './eval/limits.ts';

export const MAX_TERRAFORM_SOURCE_BYTES = 50 * MEGABYTE;

type InputFile = TerraformAnalysis['files'][number];

/** The file access of one analysis: the readable directories, the files that were read, and their diagnostics. */
export class TerraformFiles {
  private readonly inputs = new Map<string, InputFile>();
  private readonly messages = new Map<string, Diagnostic>();
  private readonly allowedDirectories: string[];

  /** The files given by flag, which may be pipes. */
  private readonly flagPaths: Set<string>;
  private readonly unavailablePaths: Set<string>;
  readonly workspace: string;

  /** The roots in `inputs` may lie outside the workspace. */
  constructor(workspace: string, { roots, states, plans, variables, unavailable = [] }: TerraformInputs) {
    this.workspace = workspace;
    this.allowedDirectories = [workspace, ...roots].map(resolveRealPath);
    this.flagPaths = new Set(
      [...states, ...plans, ...variables].flatMap((input) => ('path' in input ? input.path : [])),
    );
    this.unavailablePaths = new Set(unavailable.map(({ path }) => path));
  }

  getDisplayPath(path: string): string {
    return toDisplayPath(this.workspace, path);
  }

  /** Whether a path, with symbolic links resolved, is inside the workspace or a root that was passed by flag. */
  canRead(path: string): boolean {
    const real = resolveRealPath(path);
    return real !== '' && this.allowedDirectories.some((directory) => isInside(directory, real));
  }

  /** Throws `UnreadableFile`. */
  read(path: string, role: InputFile['role'], limit?: number): Buffer {
    if (role !== 'source' && this.unavailablePaths.has(path))
      throw new UnreadableFile(path, 'was given to an earlier parse, and is not available');
    if (!this.flagPaths.has(path) && !this.canRead(path))
      throw new UnreadableFile(path, 'is a link that leads out of the workspace');
    const bytes = readBytes(path, limit, this.flagPaths.has(path));
    const displayPath = this.getDisplayPath(path);
    this.inputs.set(displayPath, { path: displayPath, role, sha256: computeSha256(bytes) });
    return bytes;
  }

  report(diagnostic: Diagnostic): void {
    this.messages.set(describeDiagnostic(diagnostic), diagnostic);
  }

  get inputFiles(): InputFile[] {
    return [...this.inputs.values()].sort((a, b) => compareText(a.path, b.path));
  }

  get diagnostics(): Diagnostic[] {
    return [...this.messages.values()].sort(
      (a, b) =>
        compareText(a.file ?? '', b.file ?? '') || (a.line ?? 0) - (b.line ?? 0) || compareText(a.message, b.message),
    );
  }

  /**
   * File access for Terraform's functions, relative to `directory`. `onFailure` receives the reason for an unknown
   * result.
   */
  createFileAccess(directory: string, onFailure: (problem: string) => void): FileAccess {
    const resolveReadablePath = (inputPath: string): string => {
      const path = resolve(directory, inputPath);
      const isRunOutput = this.getDisplayPath(path).split('/').includes('.migration');
      if (!inputPath.startsWith('~') && !inputPath.includes('\0') && !isRunOutput && this.canRead(path)) return path;
      onFailure('a file outside the workspace is never read');
      return throwUnknownResult();
    };
    return {
      toAbsolutePath: (path) => toPosix(resolve(directory, path)),
      getPathKind: (path) => getPathKind(resolveReadablePath(path)),
      list: (path) => listDirectoryNames(resolveReadablePath(path)).filter((name) => name !== '.migration'),
      read(inputPath) {
        const path = resolveReadablePath(inputPath);
        try {
          return getPathKind(path) === 'file' ? readBytes(path, EVALUATION_LIMITS.textLength) : null;
        } catch (error) {
          if (!(error instanceof UnreadableFile)) throw error;
          onFailure(`a file that it reads ${error.problem}`);
          return throwUnknownResult();
        }
      },
    };
  }
}

function runWithFallback<Result>(attempt: () => Result, fallback: () => Result): Result {
  try {
    return attempt();
  } catch (error) {
    if (getErrorCode(error) === null) throw error;
    return fallback();
  }
}

/** A path that does not exist resolves to its nearest existing ancestor. */
function resolveRealPath(path: string): string {
  return runWithFallback(
    () => realpathSync.native(path),
    () => (dirname(path) === path || path.length > 4096 ? '' : resolveRealPath(dirname(path))),
  );
}

export function getPathKind(path: string): 'file' | 'directory' | null {
  const stats = runWithFallback(
    () => statSync(path, { throwIfNoEntry: false }),
    () => undefined,
  );
  return stats?.isFile() ? 'file' : stats?.isDirectory() ? 'directory' : null;
}

/** Sorted. Empty for a directory that cannot be listed. */
export function listDirectoryNames(directory: string): string[] {
  return runWithFallback(
    () => readdirSync(directory).sort(compareText),
    () => [],
  );
}
