import type { SourceLocation } from '../../model/diagnostic.ts';

export type Ecosystem = 'npm' | 'pypi' | 'go' | 'maven' | 'cargo' | 'gem' | 'composer';

export interface PackageDependency extends SourceLocation {
  ecosystem: Ecosystem;
  /** In lower case; `group:artifact` for Maven. */
  name: string;
  /** The source text of the version or range. */
  versionRange: string | null;
  /** Needed only to build or test. */
  dev: boolean;
}

/** A dependency as a manifest parser returns it. */
export type DeclaredDependency = Pick<PackageDependency, 'name' | 'versionRange' | 'dev' | 'line'>;

/** The result of a manifest parser. */
export interface ManifestFacts {
  name?: string | null;
  description?: string | null;
  /** The source text of the runtime's version or range. */
  runtime?: string | null;
  /** The declared kind of build output. */
  builds?: 'cli' | 'library' | null;
  scripts?: Record<string, string>;
  dependencies: DeclaredDependency[];
}

export interface PackageManifest extends Omit<ManifestFacts, 'dependencies'> {
  path: string;
  directory: string;
  ecosystem: Ecosystem;
  text: string;
  dependencies: PackageDependency[];
}

const NAME_IN_LINE = /(?:^\s*|["']|dependencies\.)(@?[\w][\w./-]*)/g;

/**
 * Finds the line of each dependency in a JSON or TOML manifest, since the parsers return no positions: the first line
 * that starts with the name or quotes it, after the first mention of dependencies.
 */
export function createDependencyLineFinder(text: string): (name: string) => number {
  const linesByName = new Map<string, number>();
  let isInDependencies = false;
  for (const [index, line] of text.split('\n').entries()) {
    isInDependencies ||= /dependenc|require|packages/i.test(line);
    if (!isInDependencies || /^\s*(#|"?(description|keywords)\b)/.test(line)) continue;
    for (const [, token = ''] of line.matchAll(NAME_IN_LINE)) linesByName.getOrInsert(token, index + 1);
  }
  return (name) => linesByName.get(name) ?? 1;
}
