import { asArray, asObject, asText } from '../../model/values.ts';
import { blankComments } from '../comments.ts';
import { parseData } from '../data-files.ts';
import { createDependencyLineFinder, type DeclaredDependency, type ManifestFacts } from './manifest.ts';

export function readGoMod(_path: string, text: string): ManifestFacts {
  const dependencies: DeclaredDependency[] = [];
  let block = '';
  for (const [index, rawLine] of text.split('\n').entries()) {
    const line = rawLine.replace(/\/\/.*/, '').trim();
    if (line.endsWith('(')) block = line.slice(0, -1).trim();
    if (line === ')') block = '';
    const [, keyword, name, versionRange] = /^(require\s+)?"?([^\s"]+)"?\s+(v\S+)$/.exec(line) ?? [];
    // An indirect requirement belongs to a dependency and says nothing of this module.
    if (name && versionRange && (keyword || block === 'require') && !/\/\/\s*indirect/.test(rawLine)) {
      dependencies.push({ name, versionRange, dev: false, line: index + 1 });
    }
  }
  return {
    name: /^[ \t]*module[ \t]+"?([^\s"]+)/m.exec(text)?.[1] ?? null,
    runtime: /^[ \t]*go[ \t]+([\d.]+)/m.exec(text)?.[1] ?? null,
    dependencies,
  };
}

export function readCargoToml(path: string, text: string): ManifestFacts {
  const content = asObject(parseData(path, text));
  const [crate, workspace] = [asObject(content.package), asObject(content.workspace)];
  const findLine = createDependencyLineFinder(text);
  const tables = [content, workspace, ...Object.values(asObject(content.target)).map(asObject)];
  const dependencies = tables.flatMap((table) =>
    ['dependencies', 'dev-dependencies'].flatMap((section) =>
      Object.entries(asObject(table[section])).flatMap(([key, value]) => {
        const entry = asObject(value);
        const name = asText(entry.package) ?? key;
        const commonFields = {
          versionRange: asText(value) ?? asText(entry.version),
          dev: section !== 'dependencies',
          line: findLine(key),
        };
        // Features choose the database of sqlx, Diesel and SeaORM.
        const features = asArray(entry.features).map((feature) => `${name}/${asText(feature)}`);
        return [name, ...features].map((dependencyName) => ({ ...commonFields, name: dependencyName }));
      }),
    ),
  );
  return {
    name: asText(crate.name),
    description: asText(crate.description),
    runtime: asText(crate['rust-version']) ?? asText(asObject(workspace.package)['rust-version']),
    builds: content.lib ? 'library' : null,
    dependencies,
  };
}

const GEM =
  /^\s*(?:gem|\w+\.add_(?:runtime_|(development)_)?dependency)[\s(]+["']([\w.-]+)["'](?:\s*,\s*["']([^"']+))?/;

/** A Gemfile or a gemspec. */
export function readGemfile(path: string, sourceText: string): ManifestFacts {
  const text = blankComments(sourceText, 'hash');
  const dependencies: DeclaredDependency[] = [];
  const isDev = (groups: string): boolean => /development|test/.test(groups) && !/production/.test(groups);
  const blocks: boolean[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    if (/\bdo\b[^"']*$|^\s*(if|unless|case)\b/.test(line)) blocks.push(/^\s*group\b/.test(line) && isDev(line));
    else if (/^\s*end\b/.test(line)) blocks.pop();
    const [, development, name, versionRange] = GEM.exec(line) ?? [];
    const dev = Boolean(development) || blocks.includes(true) || isDev(/\bgroups?\b.*/.exec(line)?.[0] ?? '');
    if (name) dependencies.push({ name, versionRange: versionRange ?? null, dev, line: index + 1 });
  }
  const readLiteral = (key: string): string | null =>
    new RegExp(String.raw`^[ \t]*${key}[ \t(=]+(["'])(.*?)\1`, 'm').exec(text)?.[2] ?? null;
  return {
    name: readLiteral(String.raw`\w+\.name`),
    description: readLiteral(String.raw`\w+\.summary`),
    runtime: readLiteral('ruby') ?? readLiteral(String.raw`\w+\.required_ruby_version`),
    builds: path.endsWith('.gemspec') ? 'library' : null,
    dependencies,
  };
}
