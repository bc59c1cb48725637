import type { SourceLocation } from '../../model/diagnostic.ts';
import { findMatchLine } from '../lines.ts';
import type { Ecosystem, PackageManifest } from '../manifests/manifest.ts';
import { parseFirstVersion } from '../manifests/versions.ts';
import { listAncestorDirectories } from '../paths.ts';
import { DOCKERFILE } from '../settings.ts';
import type { WorkspaceIndex } from '../workspace-index.ts';

interface RuntimeDefinition {
  name: string;
  languages: string[];
  /** How many parts of a version name a release. */
  versionPartCount: number;
  versionFiles: string[];
  /** Its names as an image and in `.tool-versions`. */
  aliases: string;
}

const RUNTIMES: Record<Ecosystem, RuntimeDefinition> = {
  npm: {
    name: 'Node.js',
    languages: ['JavaScript', 'TypeScript'],
    versionPartCount: 1,
    versionFiles: ['.nvmrc', '.node-version'],
    aliases: 'node|nodejs',
  },
  pypi: {
    name: 'Python',
    languages: ['Python'],
    versionPartCount: 2,
    versionFiles: ['.python-version', 'runtime.txt'],
    aliases: 'python',
  },
  go: { name: 'Go', languages: ['Go'], versionPartCount: 2, versionFiles: ['.go-version'], aliases: 'golang' },
  maven: {
    name: 'Java',
    languages: ['Java', 'Kotlin', 'Scala'],
    versionPartCount: 1,
    versionFiles: ['.java-version'],
    aliases: 'openjdk|eclipse-temurin|amazoncorretto',
  },
  cargo: { name: 'Rust', languages: ['Rust'], versionPartCount: 2, versionFiles: ['rust-toolchain'], aliases: 'rust' },
  gem: { name: 'Ruby', languages: ['Ruby'], versionPartCount: 2, versionFiles: ['.ruby-version'], aliases: 'ruby' },
  composer: { name: 'PHP', languages: ['PHP'], versionPartCount: 2, versionFiles: ['.php-version'], aliases: 'php' },
};

export function getLanguageEcosystem(language: string | null): Ecosystem | undefined {
  return (Object.keys(RUNTIMES) as Ecosystem[]).find((key) => RUNTIMES[key].languages.includes(language ?? ''));
}

export interface DetectedRuntime extends SourceLocation {
  name: string;
  version: string | null;
}

/**
 * The runtime of a manifest. Its declared version takes precedence, unless it is a lower bound and a version is pinned
 * elsewhere.
 */
export function detectRuntime(workspaceIndex: WorkspaceIndex, ecosystem: Ecosystem, file: string): DetectedRuntime {
  const { files, configs } = workspaceIndex;
  const { name, versionPartCount, versionFiles, aliases } = RUNTIMES[ecosystem];
  const directories = listAncestorDirectories(file);
  const parseRuntime = (
    versionText: string | null | undefined,
    path: string,
    line: number | null,
  ): DetectedRuntime | undefined => {
    const version = parseFirstVersion(versionText)?.replace(ecosystem === 'maven' ? /^1\./ : /^$/, '');
    return version
      ? { name, version: version.split('.').slice(0, versionPartCount).join('.'), file: path, line: line ?? 1 }
      : undefined;
  };
  const getDeclaredRuntime = ({ runtime, path, text }: PackageManifest): DetectedRuntime | undefined =>
    parseRuntime(
      runtime,
      path,
      findMatchLine(
        text,
        new RegExp(String.raw`(node|python|go|java|compiler|rust|ruby|php)\b.{0,40}${parseFirstVersion(runtime)}`, 'i'),
      ),
    );

  const alternativeRuntimeFile =
    ecosystem === 'npm' &&
    directories
      .flatMap((directory) => ['deno.json', 'bunfig.toml'].map((fileName) => directory + fileName))
      .find((path) => files.has(path));
  if (alternativeRuntimeFile)
    return {
      name: alternativeRuntimeFile.endsWith('deno.json') ? 'Deno' : 'Bun',
      version: null,
      file: alternativeRuntimeFile,
      line: 1,
    };

  const declaringManifests = workspaceIndex.manifests
    .filter(
      (manifest) => manifest.ecosystem === ecosystem && directories.includes(manifest.directory) && manifest.runtime,
    )
    .reverse();
  const pinnedRuntimes = directories
    .flatMap((directory) => [...versionFiles, '.tool-versions'].map((fileName) => directory + fileName))
    .filter((path) => files.has(path))
    .map((path) => {
      const text = files.read(path) ?? '';
      const entry = new RegExp(`^(?:${aliases}) +(.+)`, 'm');
      return path.endsWith('.tool-versions')
        ? parseRuntime(entry.exec(text)?.[1], path, findMatchLine(text, entry))
        : parseRuntime(text, path, 1);
    });
  const image = new RegExp(String.raw`^FROM +(?:--\S+ +)?(?:[\w.-]+/)*(?:${aliases}):(\S+)`, 'im');
  const imageRuntimes = configs
    .filter(({ path }) => DOCKERFILE.test(path) && directories.includes(workspaceIndex.getPackageDirectory(path)))
    .map(({ path, text }) => parseRuntime(image.exec(text)?.[1], path, findMatchLine(text, image)));
  const exactManifests = declaringManifests.filter(({ runtime }) => !/^\s*>/.test(runtime ?? ''));
  return (
    [
      ...exactManifests.map(getDeclaredRuntime),
      ...pinnedRuntimes,
      ...declaringManifests.map(getDeclaredRuntime),
      ...imageRuntimes,
    ].find(Boolean) ?? {
      name,
      version: null,
      file,
      line: 1,
    }
  );
}
