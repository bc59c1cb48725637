import { compareText } from '../../model/values.ts';
import { UnreadableFile } from '../../text/read.ts';
import type { WorkspaceFiles } from '../files.ts';
import { getPathDepth } from '../paths.ts';
import { readCargoToml, readGemfile, readGoMod } from './go-rust-ruby.ts';
import { readComposerJson, readPackageJson } from './json-manifests.ts';
import { readBuildScript, readGradleSettings, readPom, readVersionCatalog } from './jvm.ts';
import type { Ecosystem, ManifestFacts, PackageManifest } from './manifest.ts';
import { readPipfile, readPyproject, readRequirements, readSetupPy } from './python.ts';

const READERS: [string, Ecosystem, (path: string, text: string) => ManifestFacts][] = [
  ['package\\.json', 'npm', readPackageJson],
  ['pyproject\\.toml', 'pypi', readPyproject],
  ['(?:[\\w.-]*requirements[\\w.-]*|requirements/[\\w.-]+)\\.txt', 'pypi', readRequirements],
  ['setup\\.py', 'pypi', readSetupPy],
  ['Pipfile', 'pypi', readPipfile],
  ['go\\.mod', 'go', readGoMod],
  ['pom\\.xml', 'maven', readPom],
  ['build\\.(?:gradle|gradle\\.kts|sbt)', 'maven', readBuildScript],
  ['settings\\.gradle(?:\\.kts)?', 'maven', readGradleSettings],
  ['gradle/libs\\.versions\\.toml', 'maven', readVersionCatalog],
  ['Cargo\\.toml', 'cargo', readCargoToml],
  ['Gemfile|[\\w.-]+\\.gemspec', 'gem', readGemfile],
  ['composer\\.json', 'composer', readComposerJson],
];

/** One group for each reader. */
const MANIFEST = new RegExp(`(?:^|/)(?:${READERS.map(([name]) => `(${name})`).join('|')})$`);

export function isManifest(path: string): boolean {
  return MANIFEST.test(path);
}

/** Reads one manifest. Throws `UnreadableFile` for broken syntax. */
function readManifest(path: string, text: string): PackageManifest | null {
  const names = MANIFEST.exec(path)?.slice(1) ?? [];
  const index = names.findIndex((name) => name !== undefined);
  const reader = READERS[index];
  if (!reader) return null;
  const [, ecosystem, parseManifest] = reader;
  const facts = parseManifest(path, text);
  // `setup.py` is also a common name for an ordinary module.
  if (parseManifest === readSetupPy && !/\bsetuptools\b|\bdistutils\b/.test(text)) return null;
  const dependencies = facts.dependencies.map((dependency) => {
    const name = dependency.name.toLowerCase();
    return { ...dependency, name: ecosystem === 'pypi' ? name.replace(/[_.]+/g, '-') : name, ecosystem, file: path };
  });
  const directory = path.slice(0, -(names[index]?.length ?? 0));
  return { ...facts, path, directory, ecosystem, text, dependencies };
}

/** Every manifest that can be read, those nearest the root first. */
export function readManifests(files: WorkspaceFiles): PackageManifest[] {
  const manifests: PackageManifest[] = [];
  for (const path of files.active.filter(isManifest)) {
    const text = files.read(path);
    try {
      const manifest = text === null ? null : readManifest(path, text);
      if (manifest) manifests.push(manifest);
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      files.warn(`This manifest ${error.problem}, so its dependencies are left out.`, path, error.line);
    }
  }
  return manifests.sort((a, b) => getPathDepth(a.directory) - getPathDepth(b.directory) || compareText(a.path, b.path));
}
