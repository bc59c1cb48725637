import type { JsonObject } from '../../model/json.ts';
import { asObject, asText } from '../../model/values.ts';
import { parseData } from '../data-files.ts';
import { createDependencyLineFinder, type DeclaredDependency, type ManifestFacts } from './manifest.ts';

function listDependencies(content: JsonObject, text: string, sections: Record<string, boolean>): DeclaredDependency[] {
  const findLine = createDependencyLineFinder(text);
  return Object.entries(sections).flatMap(([section, dev]) =>
    Object.entries(asObject(content[section])).map(([name, versionRange]) => ({
      name,
      versionRange: asText(versionRange),
      dev,
      line: findLine(name),
    })),
  );
}

function getArtifactType({ bin }: JsonObject, isLibrary: boolean): 'cli' | 'library' | null {
  if (bin) return 'cli';
  return isLibrary ? 'library' : null;
}

export function readPackageJson(path: string, text: string): ManifestFacts {
  const content = asObject(parseData(path, text));
  const isPublished = content.private !== true && (content.exports ?? content.types ?? content.files) !== undefined;
  const sections = { dependencies: false, optionalDependencies: false, peerDependencies: false, devDependencies: true };
  return {
    name: asText(content.name),
    description: asText(content.description),
    runtime: asText(asObject(content.engines).node) ?? asText(asObject(content.volta).node),
    builds: getArtifactType(content, isPublished),
    scripts: Object.fromEntries(
      Object.entries(asObject(content.scripts)).map(([name, command]) => [name, asText(command) ?? '']),
    ),
    dependencies: listDependencies(content, text, sections),
  };
}

export function readComposerJson(path: string, text: string): ManifestFacts {
  const content = asObject(parseData(path, text));
  return {
    name: asText(content.name),
    description: asText(content.description),
    runtime: asText(asObject(content.require).php),
    builds: getArtifactType(content, content.type === 'library'),
    dependencies: listDependencies(content, text, { require: false, 'require-dev': true }),
  };
}
