import type { Convention } from '../../model/memory.ts';
import { compareText } from '../../model/values.ts';
import { getFileLanguage } from '../file-roles.ts';
import { findMatchLine, formatFileLine } from '../lines.ts';
import { toKebabCase } from '../names.ts';
import { getFileStem, getParentDirectory, getPathBaseName } from '../paths.ts';
import { CI_FILE } from '../settings.ts';
import type { WorkspaceIndex } from '../workspace-index.ts';
import type { StackAnalysis } from './index.ts';

const LAYOUT: [id: string, directory: RegExp, contents: string][] = [
  ['code-location', /^(src|lib|app)\//, 'The main code is'],
  ['schema-location', /^(?:[^/]+\/)*?(schemas|migrations|migrate)\//, 'Database schemas and migrations are'],
  ['component-location', /^(?:[^/]+\/)*?(components)\//, 'UI components are'],
  ['api-location', /^(?:[^/]+\/)*?(api|routes)\//, 'API routes are'],
];

const NAMING: [style: string, pattern: RegExp][] = [
  ['kebab-case', /^[a-z0-9]+(-[a-z0-9]+)+$/],
  ['snake_case', /^[a-z0-9]+(_[a-z0-9]+)+$/],
  ['camelCase', /^[a-z][a-z0-9]*[A-Z][A-Za-z0-9]*$/],
  ['PascalCase', /^[A-Z][a-z0-9]+[A-Z][A-Za-z0-9]*$/],
];

const TEST_NAME = /^test_|[._-](test|spec)\.\w+$|Tests?\.\w+$/;

const COMMANDS: [name: string, category: Convention['category'], purpose: string][] = [
  ['test', 'test', 'Run the tests'],
  ['lint', 'code', 'Check the code'],
  ['format', 'code', 'Format the code'],
  ['build', 'deploy', 'Build'],
  ['deploy', 'deploy', 'Deploy'],
];

/**
 * Patterns are conventions that occur at least twice in the files. Heuristics are the commands that the project
 * defines.
 */
export function findConventions(
  workspaceIndex: WorkspaceIndex,
  stack: StackAnalysis,
): { patterns: Convention[]; heuristics: Convention[] } {
  const { files } = workspaceIndex;
  const patterns: Convention[] = [];

  /** Records the most frequent key, if enough of the files that have a key agree on it. */
  function recordConvention(
    id: string,
    category: Convention['category'],
    paths: string[],
    getKey: (path: string) => string | undefined,
    minRatio: number,
    describeKey: (key: string) => string,
  ): void {
    const groups = [...Map.groupBy(paths, getKey)].filter(([key]) => key !== undefined);
    const [key, matchingPaths = []] = groups.toSorted((a, b) => b[1].length - a[1].length)[0] ?? [];
    const total = groups.reduce((sum, [, group]) => sum + group.length, 0);
    if (key === undefined || matchingPaths.length < 2 || matchingPaths.length < total * minRatio) return;
    patterns.push({ id, category, description: describeKey(key), evidence: matchingPaths.slice(0, 3) });
  }

  for (const [id, directoryPattern, descriptionPrefix] of LAYOUT) {
    recordConvention(
      id,
      'code',
      files.sources,
      (path) => directoryPattern.exec(path)?.[0],
      0.5,
      (key) => `${descriptionPrefix} in ${key}.`,
    );
  }
  const primaryLanguageFiles = files.sources.filter((path) => getFileLanguage(path) === stack.language);
  const getNamingStyle = (path: string): string | undefined =>
    NAMING.find(([, pattern]) => pattern.test(getFileStem(path)))?.[0];
  recordConvention(
    'file-naming',
    'code',
    primaryLanguageFiles,
    getNamingStyle,
    0.9,
    (style) => `${stack.language} files are named in ${style}.`,
  );

  const tests = files.tests.filter((path) => getFileLanguage(path) && TEST_NAME.test(getPathBaseName(path)));
  const getTestDirectory = (path: string): string =>
    /(?:^|\/)(tests?|__tests__|spec)\//.exec(getParentDirectory(path))?.[1] ?? '';
  recordConvention('test-location', 'test', tests, getTestDirectory, 0.8, (key) =>
    key ? `Tests are in ${key}/.` : 'Tests lie beside the code that they test.',
  );
  recordConvention(
    'test-naming',
    'test',
    tests,
    (path) => TEST_NAME.exec(getPathBaseName(path))?.[0],
    0.8,
    (key) => `Test files are named ${key === 'test_' ? 'test_*' : `*${key}`}.`,
  );

  const ci = workspaceIndex.configs.filter(({ path }) => CI_FILE.test(path));
  const testStep =
    /\b((npm|pnpm|yarn|bun)( run)?|go|cargo|make|mvnw?|gradlew?|rails|artisan) test\b|\b(pytest|rspec|phpunit|vitest|jest)\b/;
  const testStepLocations = ci.flatMap(({ path, text }) =>
    testStep.test(text) ? [`${path}:${findMatchLine(text, testStep)}`] : [],
  );
  const heuristics = findCommands(workspaceIndex);
  if (testStepLocations.length > 0)
    heuristics.push({
      id: 'tests-in-ci',
      category: 'test',
      description: 'CI runs the tests.',
      evidence: testStepLocations,
    });
  for (const { name, category, file, line } of stack.technologies) {
    const evidence = [formatFileLine({ file, line })];
    if (category === 'lint')
      heuristics.push({
        id: `check-${toKebabCase(name)}`,
        category: 'code',
        description: `Code is checked with ${name}.`,
        evidence,
      });
  }
  const { deployment } = stack.sources;
  if (deployment) {
    const description = `Deployment is configured for ${stack.techStack.deployment}.`;
    heuristics.push({
      id: 'deployment',
      category: 'deploy',
      description,
      evidence: [formatFileLine(deployment)],
    });
  }
  const compareById = (a: Convention, b: Convention): number => compareText(a.id, b.id);
  return { patterns: patterns.sort(compareById), heuristics: heuristics.sort(compareById) };
}

/** Only the names of scripts and targets are retained, since their commands may contain a secret. */
function findCommands({ files, manifests, configs }: WorkspaceIndex): Convention[] {
  const root = manifests.find(({ path }) => path === 'package.json');
  const makefile = configs.find(({ path }) => path === 'Makefile');
  const runner = files.has('pnpm-lock.yaml') ? 'pnpm' : files.has('yarn.lock') ? 'yarn' : 'npm';
  return COMMANDS.flatMap(([name, category, purpose]) => {
    const script = root?.scripts?.[name];
    const scriptLine =
      root &&
      script &&
      !script.includes('no test specified') &&
      (findMatchLine(root.text, new RegExp(`"${name}"\\s*:\\s*"`)) ?? 1);
    const targetLine = makefile && findMatchLine(makefile.text, new RegExp(`^${name}:`, 'm'));
    if (!scriptLine && !targetLine) return [];
    const [command, location] = scriptLine
      ? [`${runner} run ${name}`, `package.json:${scriptLine}`]
      : [`make ${name}`, `Makefile:${targetLine}`];
    return [{ id: `${name}-command`, category, description: `${purpose} with \`${command}\`.`, evidence: [location] }];
  });
}
