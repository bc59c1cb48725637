import type { Json } from '../../model/json.ts';
import { asArray, asObject, asText } from '../../model/values.ts';
import { blankComments } from '../comments.ts';
import { parseData } from '../data-files.ts';
import { createLineFinder } from '../lines.ts';
import { getPathBaseName } from '../paths.ts';
import { createDependencyLineFinder, type DeclaredDependency, type ManifestFacts } from './manifest.ts';

const REQUIREMENT = /^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\]\s*)?(?:\(?([<>=~!][^;#\\)]*)|@|;|\\|$)/;
const DEV_GROUP = /(^|[/_.-])(dev|develop|development|tests?|testing|lint|docs?|typing|ci)([/_.-]|$)/i;

function parseRequirement(text: string, dev: boolean, findLine: (name: string) => number): DeclaredDependency[] {
  const [, name, versionRange] = REQUIREMENT.exec(text.trim()) ?? [];
  return name
    ? [{ name, versionRange: versionRange?.replace(/ --.*/, '').trim() ?? null, dev, line: findLine(name) }]
    : [];
}

export function readRequirements(path: string, text: string): ManifestFacts {
  const dev = DEV_GROUP.test(getPathBaseName(path));
  const lines = blankComments(text, 'hash').split('\n');
  const isDirectLine = createDirectLinePredicate(text);
  return {
    dependencies: lines.flatMap((line, index) =>
      isDirectLine(index) ? parseRequirement(line, dev, () => index + 1) : [],
    ),
  };
}

/** pip-compile and uv list each package's dependents in a `# via` comment. Only direct dependencies count. */
function createDirectLinePredicate(text: string): (index: number) => boolean {
  const indirect = new Set<number>();
  let requirementIndex = 0;
  let hasSourceAnnotation = false;
  for (const [index, line] of text.split('\n').entries()) {
    if (/^\w/.test(line)) requirementIndex = index;
    if (/^\s+# via\b/.test(line)) indirect.add(requirementIndex);
    if (!/^\s+#.*(-r |\.toml\)|setup\.(py|cfg)\))/.test(line)) continue;
    indirect.delete(requirementIndex);
    hasSourceAnnotation = true;
  }
  return (index) => !hasSourceAnnotation || !indirect.has(index);
}

/** The tables of Poetry and Pipenv: `name = "^1"` or `name = { version = "^1" }`. */
function parseDependencyTable(
  table: Json | undefined,
  dev: boolean,
  findLine: (name: string) => number,
): DeclaredDependency[] {
  return Object.entries(asObject(table))
    .filter(([name]) => name !== 'python')
    .map(([name, value]) => ({
      name,
      versionRange: asText(value) ?? asText(asObject(value).version),
      dev,
      line: findLine(name),
    }));
}

export function readPyproject(path: string, text: string): ManifestFacts {
  const content = asObject(parseData(path, text));
  const [project, tool] = [asObject(content.project), asObject(content.tool)];
  const poetry = asObject(tool.poetry);
  const findLine = createDependencyLineFinder(text);
  const parseRequirementList = (items: Json | undefined, dev: boolean): DeclaredDependency[] =>
    asArray(items).flatMap((item) => parseRequirement(asText(item) ?? '', dev, findLine));
  return {
    name: asText(project.name) ?? asText(poetry.name),
    description: asText(project.description) ?? asText(poetry.description),
    runtime: asText(project['requires-python']) ?? asText(asObject(poetry.dependencies).python),
    builds: Object.keys(asObject(project.scripts ?? poetry.scripts)).length > 0 ? 'cli' : null,
    dependencies: [
      ...parseRequirementList(project.dependencies, false),
      ...parseDependencyTable(poetry.dependencies, false, findLine),
      ...Object.entries(asObject(project['optional-dependencies'])).flatMap(([group, items]) =>
        parseRequirementList(items, DEV_GROUP.test(group)),
      ),
      ...Object.values(asObject(content['dependency-groups'])).flatMap((items) => parseRequirementList(items, true)),
      ...parseRequirementList(asObject(tool.uv)['dev-dependencies'], true),
      ...parseDependencyTable(poetry['dev-dependencies'], true, findLine),
      ...Object.values(asObject(poetry.group)).flatMap((group) =>
        parseDependencyTable(asObject(group).dependencies, true, findLine),
      ),
    ],
  };
}

export function readPipfile(path: string, text: string): ManifestFacts {
  const content = asObject(parseData(path, text));
  const findLine = createDependencyLineFinder(text);
  return {
    runtime: asText(asObject(content.requires).python_version),
    dependencies: [
      ...parseDependencyTable(content.packages, false, findLine),
      ...parseDependencyTable(content['dev-packages'], true, findLine),
    ],
  };
}

/** `setup.py` is never run: its literal arguments are read, and a list given by name is looked up once. */
export function readSetupPy(_path: string, sourceText: string): ManifestFacts {
  const text = blankComments(sourceText, 'hash');
  const findLine = createLineFinder(text);
  const readLiteral = (key: string): string | null =>
    new RegExp(String.raw`\b${key}\s*=\s*(["'])(.*?)\1`).exec(text)?.[2] ?? null;

  function parseRequirementList(key: string, dev: boolean): DeclaredDependency[] {
    const name = new RegExp(String.raw`\b${key}\s*=\s*(\w+)`).exec(text)?.[1] ?? key;
    const openingMatch = new RegExp(String.raw`\b${name}\s*=\s*[[({]`).exec(text);
    if (!openingMatch) return [];
    const dependencies: DeclaredDependency[] = [];
    let depth = 0;
    for (const token of text
      .slice(openingMatch.index)
      .matchAll(/[[({]|[\])}]|"([^"\n]*)"(\s*:)?|'([^'\n]*)'(\s*:)?/g)) {
      const value = token[1] ?? token[3];
      if (value === undefined) depth += '[({'.includes(token[0]) ? 1 : -1;
      else if (!token[2] && !token[4])
        dependencies.push(...parseRequirement(value, dev, () => findLine(openingMatch.index + token.index)));
      if (depth === 0) break;
    }
    return dependencies;
  }

  return {
    name: readLiteral('name'),
    description: readLiteral('description'),
    runtime: readLiteral('python_requires'),
    builds: text.includes('console_scripts') ? 'cli' : null,
    dependencies: [
      ...parseRequirementList('install_requires', false),
      ...parseRequirementList('tests_require', true),
      ...parseRequirementList('extras_require', true),
    ],
  };
}
