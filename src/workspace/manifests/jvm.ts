import type { Json } from '../../model/json.ts';
import { asObject, asText } from '../../model/values.ts';
import { blankComments } from '../comments.ts';
import { parseData } from '../data-files.ts';
import { createLineFinder } from '../lines.ts';
import { createDependencyLineFinder, type DeclaredDependency, type ManifestFacts } from './manifest.ts';

export function readPom(path: string, text: string): ManifestFacts {
  const project = asObject(asObject(parseData(path, text)).project);
  const properties = asObject(project.properties);
  const expandProperties = (value: Json | undefined): string | null =>
    asText(asText(value)?.replace(/\$\{([^${}]+)\}/g, (_, name: string) => asText(properties[name]) ?? ''));

  const findLine = createLineFinder(text);
  const lines = new Map<string, number>();
  for (const match of blankComments(text, 'markup').matchAll(/<artifactId>\s*([\w.-]+)/g)) {
    if (match[1] && !lines.has(match[1])) lines.set(match[1], findLine(match.index));
  }
  const entries = [project.parent, asObject(project.dependencies).dependency].flat().map(asObject);
  const versionKeys = ['java.version', 'maven.compiler.release', 'maven.compiler.target', 'maven.compiler.source'];
  return {
    name: expandProperties(project.artifactId),
    description: expandProperties(project.description),
    runtime: versionKeys.map((key) => expandProperties(properties[key])).find(Boolean) ?? null,
    dependencies: entries.flatMap((entry) => {
      const artifact = expandProperties(entry.artifactId);
      if (artifact === null) return [];
      const name = `${expandProperties(entry.groupId) ?? ''}:${artifact}`;
      return [
        {
          name,
          versionRange: expandProperties(entry.version),
          dev: entry.scope === 'test',
          line: lines.get(artifact) ?? 1,
        },
      ];
    }),
  };
}

const COORDINATES = /["']([\w.-]+):([\w.-]+)(?::([^"':]+))?["']/;
const MAP_NOTATION =
  /group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+)["'](?:,\s*version\s*[:=]\s*["']([^"']+))?/;
const SBT = /"([\w.-]+)"\s*%{1,3}\s*"([\w.-]+)"(?:\s*%\s*"([^"]+)")?/;
const PLUGIN = /^\s*id[\s(]*["']([\w.-]+)["']\)?(?:\s*version[\s(]*["']([^"']+))?/;

/** Gradle and sbt builds are programs. Only literal coordinates are read. */
export function readBuildScript(_path: string, sourceText: string): ManifestFacts {
  const text = blankComments(sourceText, 'slash');
  const dependencies = text.split('\n').flatMap((content, index): DeclaredDependency[] => {
    const line = index + 1;
    const [, plugin, pluginVersion] = PLUGIN.exec(content) ?? [];
    if (plugin) return [{ name: `${plugin}:plugin`, versionRange: pluginVersion ?? null, dev: false, line }];
    const [, group, artifact, version] =
      COORDINATES.exec(content) ?? MAP_NOTATION.exec(content) ?? SBT.exec(content) ?? [];
    if (!group || /^\s*exclude/.test(content)) return [];
    const dev = /^\s*(test|androidTest)|%\s*"?test/i.test(content);
    return [{ name: `${group}:${artifact}`, versionRange: version ?? null, dev, line }];
  });
  const runtime =
    /(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility\s*(?:=\s*)?(?:JavaVersion\.VERSION_|["'])?)([\d._]+)/;
  return {
    name: /^[ \t]*name\s*:=\s*"([^"]+)"/m.exec(text)?.[1] ?? null,
    runtime: runtime.exec(text)?.[1]?.replace('_', '.') ?? null,
    dependencies,
  };
}

export function readGradleSettings(_path: string, text: string): ManifestFacts {
  const name = /rootProject\.name\s*=\s*["']([^"']+)/.exec(blankComments(text, 'slash'))?.[1];
  return { name: name ?? null, dependencies: [] };
}

export function readVersionCatalog(path: string, text: string): ManifestFacts {
  const content = asObject(parseData(path, text));
  const findLine = createDependencyLineFinder(`dependencies${text}`);
  const dependencies = Object.entries(asObject(content.libraries)).map(([alias, value]) => {
    const entry = asObject(value);
    const [group, artifact, inlineVersion] = (asText(value) ?? asText(entry.module) ?? '').split(':');
    const referencedVersion = asObject(content.versions)[asText(asObject(entry.version).ref) ?? ''];
    const name = `${asText(entry.group) ?? group}:${asText(entry.name) ?? artifact}`;
    return {
      name,
      versionRange: inlineVersion ?? asText(entry.version) ?? asText(referencedVersion),
      dev: false,
      line: findLine(alias),
    };
  });
  return { dependencies };
}
