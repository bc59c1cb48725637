import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, posix, resolve } from 'node:path';
import type { JsonObject } from '../../model/json.ts';
import { asArray, asObject, asText, compareText, sortUniqueStrings } from '../../model/values.ts';
import { readJson } from '../../text/json.ts';
import { toDisplayPath } from '../../text/paths.ts';
import { MEGABYTE, readText, UnreadableFile } from '../../text/read.ts';
import { isManifest } from '../../workspace/manifests/index.ts';
import { capitalizeName } from '../inflection.ts';
import type { EvidenceSources } from '../sources.ts';

export interface InstalledPackage {
  ecosystem: 'npm' | 'pypi' | 'composer' | 'go' | 'gem';
  name: string;
  version: string;
  /** The installation directory. */
  path: string;
  /** The file that states the version. */
  manifest: string;
  readme: string | null;
  /** What code imports: modules, namespaces or a path. */
  modules: string[];
  /** False for a package of this repository that is only symlinked. */
  external: boolean;
  /** The registry page of this exact version. Null when the package is not from the public registry. */
  url: string | null;
}

export function listPackageManifests(sources: EvidenceSources): string[] {
  return sources.files.filter(isManifest);
}

export function isPackageName(name: string): boolean {
  return /^@?\w[\w.-]*(?:\/\w[\w.-]*)*$/.test(name);
}

function listDirectoryEntries(directory: string): string[] {
  return existsSync(directory) && statSync(directory).isDirectory() ? readdirSync(directory).sort(compareText) : [];
}

/** Returns no data for a file that is absent or malformed. */
export function readJsonOrEmpty(path: string): JsonObject {
  return readWithFallback(() => asObject(readJson(path, 20 * MEGABYTE)), {});
}

export function readTextOrEmpty(path: string): string {
  return readWithFallback(() => readText(path, 20 * MEGABYTE), '');
}

function readWithFallback<Result>(read: () => Result, fallback: Result): Result {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableFile) return fallback;
    throw error;
  }
}

type PackageFinder = (directory: string, name: string) => Omit<InstalledPackage, 'readme'> | null;

/**
 * Every installed copy beside the repository's manifests, the working directory's first. Nothing is fetched or
 * executed.
 */
export function findInstalledPackages(
  sources: EvidenceSources,
  name: string,
  environment?: string,
): InstalledPackage[] {
  if (!isPackageName(name)) return [];
  const { root, directory: workingDirectory } = sources.repository;
  const directories = [
    ...new Set([
      workingDirectory,
      root,
      ...listPackageManifests(sources).map((path) => resolve(root, posix.dirname(path))),
    ]),
  ];
  const candidates = [
    ...directories.flatMap((directory) =>
      [findNpmPackage, findPythonPackage, findComposerPackage, findGoModule, findRubyGem].map((findPackage) =>
        findPackage(directory, name),
      ),
    ),
    environment ? findPackageInVirtualEnv(environment, name) : null,
  ];
  const copies = Map.groupBy(
    candidates.filter((candidate) => candidate !== null),
    ({ ecosystem, version }) => `${ecosystem} ${version}`,
  );
  return [...copies.values()]
    .flatMap((duplicates) => duplicates.slice(0, 1))
    .map((candidate) => {
      const readme = findReadme(candidate);
      return {
        ...candidate,
        path: toDisplayPath(root, candidate.path),
        manifest: toDisplayPath(root, candidate.manifest),
        readme: readme && toDisplayPath(root, readme),
      };
    });
}

/** A Python package's README is the body of its METADATA. */
function findReadme({ ecosystem, path, manifest }: Omit<InstalledPackage, 'readme'>): string | null {
  if (ecosystem === 'pypi') return /\n\n[\s\S]{200}/.test(readTextOrEmpty(manifest)) ? manifest : null;
  const file = listDirectoryEntries(path).find((entry) => /^readme/i.test(entry));
  return file ? join(path, file) : null;
}

const findNpmPackage: PackageFinder = (directory, name) => {
  const path = join(directory, 'node_modules', name);
  const manifest = join(path, 'package.json');
  const { version, private: isPrivate, publishConfig } = readJsonOrEmpty(manifest);
  if (typeof version !== 'string') return null;
  const external = /[\\/](?:node_modules|\.yarn|\.store)[\\/]/.test(realpathSync(path));
  const lockEntry = asObject(
    asObject(readJsonOrEmpty(join(directory, 'node_modules/.package-lock.json')).packages)[`node_modules/${name}`],
  );
  const registry = asText(lockEntry.resolved) ?? asText(asObject(publishConfig).registry) ?? 'npmjs.org';
  const url =
    external && isPrivate !== true && /npmjs\.|yarnpkg\./.test(registry)
      ? `https://www.npmjs.com/package/${name}/v/${version}`
      : null;
  return { ecosystem: 'npm', name, version, path, manifest, modules: [name], external, url };
};

const findPythonPackage: PackageFinder = (directory, name) =>
  ['.venv', 'venv', 'env'].map((venv) => findPackageInVirtualEnv(join(directory, venv), name)).find(Boolean) ?? null;

const findPackageInVirtualEnv: PackageFinder = (environment, name) => {
  const normalizeName = (text: string): string => text.toLowerCase().replace(/[-_.]+/g, '-');
  const libraries = [...listDirectoryEntries(join(environment, 'lib')).map((version) => join('lib', version)), 'Lib'];
  for (const path of libraries.map((library) => join(environment, library, 'site-packages'))) {
    const distInfo = listDirectoryEntries(path).find(
      (entry) =>
        entry.endsWith('.dist-info') && normalizeName(entry.replace(/-[^-]*\.dist-info$/, '')) === normalizeName(name),
    );
    const manifest = join(path, distInfo ?? '', 'METADATA');
    const version = distInfo && /^Version: *(\S+)/m.exec(readTextOrEmpty(manifest))?.[1];
    if (!version) continue;
    const files = readTextOrEmpty(join(path, distInfo, 'RECORD'))
      .split('\n')
      .flatMap((line) => /^(\w[\w/]*)\.pyi?,/.exec(line)?.[1] ?? []);
    // The shallowest packages, which under a namespace such as `google.cloud` are not at the top.
    const packages = files
      .filter((file) => file.endsWith('/__init__') || !file.includes('/'))
      .map((file) => file.replace('/__init__', ''));
    const modules = sortUniqueStrings(
      packages
        .filter((candidate) => !packages.some((other) => candidate.startsWith(`${other}/`)))
        .map((candidate) => candidate.replaceAll('/', '.')),
    );
    const directUrl = readJsonOrEmpty(join(path, distInfo, 'direct_url.json'));
    const url = directUrl.url ? null : `https://pypi.org/project/${normalizeName(name)}/${version}/`;
    return {
      ecosystem: 'pypi',
      name,
      version,
      path,
      manifest,
      modules: modules.length > 0 ? modules : [normalizeName(name).replaceAll('-', '_')],
      external: !asObject(directUrl.dir_info).editable,
      url,
    };
  }
  return null;
};

const findComposerPackage: PackageFinder = (directory, name) => {
  const manifest = join(directory, 'vendor/composer/installed.json');
  const entry = asArray(readJsonOrEmpty(manifest).packages)
    .map(asObject)
    .find((candidate) => candidate.name === name);
  const version = asText(entry?.version);
  if (!version) return null;
  const modules = Object.keys(asObject(asObject(entry?.autoload)['psr-4']));
  const url = asText(entry?.['notification-url'])?.includes('packagist.org')
    ? `https://packagist.org/packages/${name}#${version}`
    : null;
  return {
    ecosystem: 'composer',
    name,
    version,
    path: join(directory, 'vendor', name),
    manifest,
    modules,
    external: asObject(entry?.dist).type !== 'path',
    url,
  };
};

const findGoModule: PackageFinder = (directory, name) => {
  const manifest = join(directory, 'vendor/modules.txt');
  const [, , version, arrow, replacement] =
    readTextOrEmpty(manifest)
      .split('\n')
      .find((line) => line.startsWith(`# ${name} `))
      ?.trim()
      .split(' ') ?? [];
  if (!version) return null;
  return {
    ecosystem: 'go',
    name,
    version,
    path: join(directory, 'vendor', name),
    manifest,
    modules: [name],
    external: !replacement?.startsWith('.'),
    url: arrow ? null : `https://pkg.go.dev/${name}@${version}`,
  };
};

const findRubyGem: PackageFinder = (directory, name) => {
  const gemDirectories = listDirectoryEntries(join(directory, 'vendor/bundle/ruby')).map((ruby) =>
    join(directory, 'vendor/bundle/ruby', ruby, 'gems'),
  );
  const paths = gemDirectories.flatMap((gemDirectory) =>
    listDirectoryEntries(gemDirectory)
      .filter((entry) => entry.startsWith(`${name}-`) && /^\d/.test(entry.slice(name.length + 1)))
      .map((entry) => join(gemDirectory, entry)),
  );
  const lockfileText = readTextOrEmpty(join(directory, 'Gemfile.lock'));
  const path =
    paths.find((candidate) => lockfileText.includes(`${name} (${basename(candidate).slice(name.length + 1)})`)) ??
    paths.at(-1);
  if (!path) return null;
  const version = basename(path).slice(name.length + 1);
  const modules = [name.split(/[-_]/).map(capitalizeName).join('')];
  return {
    ecosystem: 'gem',
    name,
    version,
    path,
    manifest: path,
    modules,
    external: true,
    url: `https://rubygems.org/gems/${name}/versions/${version}`,
  };
};
