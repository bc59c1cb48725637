import { MEGABYTE } from '../../text/read.ts';
import type { WorkspaceFiles } from '../files.ts';
import { listAncestorDirectories } from '../paths.ts';
import type { Ecosystem, PackageDependency } from './manifest.ts';

const MAX_LOCK_FILE_BYTES = 50 * MEGABYTE;

const TOML_LOCK = String.raw`^name = "NAME"\nversion = "(\d[^"]*)`;

/** Lock files are searched for one name at a time: they can be megabytes long, and only a few versions are needed. */
const LOCKS: Partial<Record<Ecosystem, Record<string, string>>> = {
  npm: {
    'package-lock.json': String.raw`"(?:node_modules/)?NAME":\s*\{\s*"version":\s*"(\d[^"]*)`,
    'yarn.lock': String.raw`^"?NAME@.*\n +version:? "?(\d[^"\n]*)`,
    'pnpm-lock.yaml': String.raw`^ +'?NAME'?:\n +specifier: .*\n +version: (\d[\w.-]*)`,
  },
  pypi: {
    'uv.lock': TOML_LOCK,
    'poetry.lock': TOML_LOCK,
    'Pipfile.lock': String.raw`"NAME":\s*\{[^{}]*"version":\s*"==(\d[^"]*)`,
  },
  cargo: { 'Cargo.lock': TOML_LOCK },
  gem: { 'Gemfile.lock': String.raw`^ {4}NAME \((\d[\w.]*)` },
  composer: { 'composer.lock': String.raw`"name":\s*"NAME",\s*"version":\s*"v?(\d[^"]*)` },
};

/** The first version in a range or a version file: `18.2.0` in `^18.2.0`. */
export function parseFirstVersion(versionRange: string | null | undefined): string | null {
  return /^(?:[\s^~>=v[]|ruby-|python-)*(\d+(?:\.\d+)*)/.exec(versionRange ?? '')?.[1] ?? null;
}

/** Whether a range allows more than one major version, as `>=4.2` and `^17 || ^18` do. */
function spansMajorVersions(versionRange: string): boolean {
  if (versionRange.includes('|')) return true;
  if (!/^\s*>/.test(versionRange)) return false;
  const [major] = (parseFirstVersion(versionRange) ?? '').split('.');
  const [, upperMajor, rest = ''] = /<=?\s*(\d+)([\d.]*)/.exec(versionRange) ?? [];
  return upperMajor !== major && !(Number(upperMajor) === Number(major) + 1 && !/[1-9]/.test(rest));
}

export class VersionResolver {
  private readonly locks = new Map<string, string>();
  private readonly files: WorkspaceFiles;

  constructor(files: WorkspaceFiles) {
    this.files = files;
  }

  /** The lock files that were read. */
  listReadLockFiles(): string[] {
    return [...this.locks.keys()];
  }

  /** The locked version if there is one, else the requested version if its range allows only one major version. */
  getExactVersion(dependency: PackageDependency): string | null {
    return this.getLockedVersion(dependency) ?? this.getRequestedVersion(dependency);
  }

  /** Null for 0.x, whose major version is not meaningful. */
  getMajorVersion(dependency: PackageDependency): string | null {
    const [major = '0'] = (this.getRequestedVersion(dependency) ?? this.getLockedVersion(dependency))?.split('.') ?? [];
    return major === '0' ? null : major;
  }

  private getRequestedVersion({ versionRange }: PackageDependency): string | null {
    return versionRange === null || spansMajorVersions(versionRange) ? null : parseFirstVersion(versionRange);
  }

  private getLockedVersion({ ecosystem, name, file }: PackageDependency): string | null {
    for (const directory of listAncestorDirectories(file)) {
      for (const [lock, pattern] of Object.entries(LOCKS[ecosystem] ?? {})) {
        const path = directory + lock;
        if (!this.files.has(path)) continue;
        const lockText = this.locks.getOrInsertComputed(path, () => this.files.read(path, MAX_LOCK_FILE_BYTES) ?? '');
        const search = new RegExp(
          pattern.replace('NAME', () => RegExp.escape(name)),
          'm',
        );
        const version = search.exec(lockText)?.[1];
        if (version) return version;
      }
    }
    return null;
  }
}
