import type { WorkspaceTree } from '../model/workspace.ts';
import { WorkspaceFiles } from './files.ts';
import { readManifests } from './manifests/index.ts';
import type { PackageDependency, PackageManifest } from './manifests/manifest.ts';
import { VersionResolver } from './manifests/versions.ts';
import { listAncestorDirectories } from './paths.ts';
import { EnvironmentSettings, type ProjectConfigFile, readConfigFiles } from './settings.ts';

/** What is known of a workspace before any source is parsed. */
export interface WorkspaceIndex {
  files: WorkspaceFiles;
  /** Those nearest the root first. */
  manifests: PackageManifest[];
  dependencies: PackageDependency[];
  /** The names of the dependencies. */
  dependencyNames: Set<string>;
  versions: VersionResolver;
  configs: ProjectConfigFile[];
  settings: EnvironmentSettings;
  /** The directory of the nearest manifest above a file, else the root. */
  getPackageDirectory(path: string): string;
}

export function indexWorkspace(tree: WorkspaceTree, exclude?: string[]): WorkspaceIndex {
  const files = new WorkspaceFiles(tree, exclude);
  const manifests = readManifests(files);
  const packageDirectories = new Set(manifests.map(({ directory }) => directory));
  const getPackageDirectory = (path: string): string =>
    listAncestorDirectories(path).find((directory) => packageDirectories.has(directory)) ?? '';
  const configs = readConfigFiles(files);
  const dependencies = manifests.flatMap((manifest) => manifest.dependencies);
  return {
    files,
    manifests,
    dependencies,
    dependencyNames: new Set(dependencies.map(({ name }) => name)),
    versions: new VersionResolver(files),
    configs,
    settings: new EnvironmentSettings(configs, getPackageDirectory),
    getPackageDirectory,
  };
}
