import type { SourceLocation } from '../../model/diagnostic.ts';
import { isEnvTemplate } from '../../secrets/files.ts';
import { blankComments } from '../comments.ts';
import { createLineFinder, findMatchLine, getLineAtOffset } from '../lines.ts';
import type { PackageDependency } from '../manifests/manifest.ts';
import { getFileExtension, getPathBaseName } from '../paths.ts';
import { COMPOSE_FILE } from '../settings.ts';
import type { WorkspaceIndex } from '../workspace-index.ts';
import { TECHNOLOGIES } from './technologies.ts';
import type { TechnologyGroup } from './technology-group.ts';

interface TechnologyRule {
  name: string;
  category: string;
  tier: TechnologyGroup['tier'];
  /** Its index in the technology tables. */
  rank: number;
  versioned: boolean;
}

/** One occurrence of a technology's indicator. */
export interface TechnologyObservation extends TechnologyRule, SourceLocation {
  /** The ORM's configuration is the strongest evidence of a database; a sample URL is the weakest. */
  basis: 'orm_config' | 'dependency' | 'file' | 'sample';
  dependency?: PackageDependency;
  /** From an image's tag. */
  version?: string;
}

const VERSIONED = new Set(['framework', 'styling', 'testing', 'orm']);

/** Between the words of a step: spaces, or the punctuation of a list of arguments as Cloud Build writes them. */
const STEP_SEPARATOR = String.raw`(?:["',:[\s-]|args|beta){1,60}`;

class TechnologyRuleIndex {
  private readonly exact = new Map<string, TechnologyRule[]>();
  private readonly prefixes: [string, TechnologyRule][] = [];

  constructor() {
    let rank = 0;
    for (const { category, tier, technologies } of TECHNOLOGIES) {
      for (const [name, indicators] of Object.entries(technologies)) {
        rank++;
        for (const declaredIndicator of indicators.split(' ')) {
          const rule = {
            name,
            category,
            tier,
            rank,
            versioned: VERSIONED.has(category) && !declaredIndicator.includes(':~'),
          };
          const indicator = declaredIndicator.replace(':~', ':');
          if (indicator.endsWith('*')) this.prefixes.push([indicator.slice(0, -1), rule]);
          else this.exact.set(indicator, [...this.findByIndicator(indicator), rule]);
        }
      }
    }
  }

  findByIndicator(indicator: string): TechnologyRule[] {
    return this.exact.get(indicator) ?? [];
  }

  findByDependency({ ecosystem, name }: PackageDependency): TechnologyRule[] {
    const indicator = `${ecosystem}:${ecosystem === 'go' ? name.replace(/\/v\d+$/, '') : name}`;
    return [
      ...this.findByIndicator(indicator),
      ...this.prefixes.filter(([prefix]) => indicator.startsWith(prefix)).map(([, rule]) => rule),
    ];
  }

  listStepRules(): [RegExp, TechnologyRule[]][] {
    return [...this.exact]
      .filter(([indicator]) => indicator.startsWith('step:'))
      .map(([indicator, rules]) => [
        new RegExp(String.raw`\b${indicator.slice(5).replaceAll('+', STEP_SEPARATOR)}\b`),
        rules,
      ]);
  }
}

/** Where each ORM names its database. The first capture group is an `engine` indicator. */
const ORM_CONFIGS: [RegExp, 'hash' | 'slash', RegExp][] = [
  [/\.prisma$/, 'slash', /datasource\s+\w+\s*\{[^{}]*?provider\s*=\s*"(\w+)"/],
  [/(^|\/)drizzle\.config\.\w+$/, 'slash', /\bdialect["']?\s*:\s*["'](\w+)/],
  [
    /(^|\/)knexfile\.\w+$/,
    'slash',
    /(?:production[\s\S]{0,200}?|^(?![\s\S]*production)[\s\S]*?)\bclient\s*:\s*["'](\w+)/,
  ],
  [/(^|\/)(ormconfig|data-source)\.\w+$/, 'slash', /\btype["']?\s*:\s*["'](\w+)/],
  [
    /(^|\/)config\/database\.yml$/,
    'hash',
    /(?:\nproduction:(?:\n[ \t].*){0,20}?|^(?![\s\S]*\nproduction:(?:\n[ \t].*){0,20}?adapter)[\s\S]*?)adapter:\s*(\w+)/,
  ],
  [/(^|\/)settings(\/(base|prod\w*))?\.py$/, 'hash', /\.db\.backends\.(postg(?:resql|is)|mysql|oracle)/],
  [/(^|\/)application\.(properties|ya?ml)$/, 'hash', /\bjdbc:(\w+):/],
];

/** Every technology indicator in the manifests, the file names and the configuration. */
export function findTechnologyObservations(workspaceIndex: WorkspaceIndex): {
  observations: TechnologyObservation[];
  analysed: string[];
} {
  const { files, configs, dependencies, manifests } = workspaceIndex;
  const rules = new TechnologyRuleIndex();
  const observations: TechnologyObservation[] = [];
  const analysed: string[] = [];
  const addObservations = (
    matchedRules: TechnologyRule[],
    basis: TechnologyObservation['basis'],
    file: string,
    line: number,
    extraFields?: Partial<TechnologyObservation>,
  ): void => {
    for (const rule of matchedRules) observations.push({ ...rule, basis, file, line, ...extraFields });
  };

  for (const dependency of dependencies) {
    addObservations(rules.findByDependency(dependency), 'dependency', dependency.file, dependency.line, { dependency });
  }

  const seenKinds = new Set<string>();
  for (const path of [...files.active, ...files.tests]) {
    const kind =
      /^\.github\/workflows|^\.circleci/.exec(path)?.[0] ??
      (path.endsWith('_test.go') ? '*_test.go' : `*.${getFileExtension(path)}`);
    const matchedRules = [
      ...rules.findByIndicator(`file:${getPathBaseName(path)}`),
      ...(seenKinds.has(kind) ? [] : rules.findByIndicator(`file:${kind}`)),
    ];
    seenKinds.add(kind);
    if (matchedRules.length > 0 && !path.includes('.devcontainer/')) {
      addObservations(
        files.has(path) ? matchedRules : matchedRules.filter(({ category }) => category === 'testing'),
        'file',
        path,
        1,
      );
    }
  }

  for (const path of files.active) {
    const config = ORM_CONFIGS.find(([name]) => name.test(path));
    const text = config && files.read(path);
    if (!config || !text) continue;
    analysed.push(path);
    const code = blankComments(text, config[1]);
    const match = config[2].exec(code);
    if (match)
      addObservations(
        rules.findByIndicator(`engine:${match[1]}`),
        'orm_config',
        path,
        getLineAtOffset(code, match.index + match[0].length),
      );
    // Django starts every project on SQLite, and a URL from the environment usually replaces it.
    const sqlite = match ? null : findMatchLine(code, 'django.db.backends.sqlite3');
    if (sqlite) addObservations(rules.findByIndicator('engine:sqlite'), 'sample', path, sqlite);
  }

  for (const path of files.tests
    .filter((testPath) => /(^|\/)test(s|_\w+)\.py$|_test\.py$/.test(testPath))
    .slice(0, 5)) {
    const text = files.read(path) ?? '';
    const runner = /^(?:import|from) (pytest|unittest)(?![.\w]| import mock)/m.exec(text);
    if (runner)
      addObservations(rules.findByIndicator(`test:${runner[1]}`), 'sample', path, getLineAtOffset(text, runner.index));
  }

  const steps = rules.listStepRules();
  const scripts = manifests.filter((manifest) => manifest.scripts).map(({ path, text }) => ({ path, text }));
  for (const { path, text } of [...configs, ...scripts]) {
    const findLine = createLineFinder(text);
    for (const [pattern, matchedRules] of steps) {
      const matchOffset = text.search(pattern);
      if (matchOffset !== -1) addObservations(matchedRules, 'file', path, findLine(matchOffset));
    }
    if (/(^|\/)app\.yaml$/.test(path) && /^runtime:/m.test(text))
      addObservations(rules.findByIndicator('file:appengine-web.xml'), 'file', path, 1);
    for (const match of COMPOSE_FILE.test(path)
      ? text.matchAll(/^[ \t]*image:[ \t]*["']?(?:[\w.-]+\/)*([\w-]+)(?::(\d+))?/gm)
      : []) {
      addObservations(
        rules.findByIndicator(`image:${match[1]}`),
        'file',
        path,
        findLine(match.index),
        match[2] ? { version: match[2] } : {},
      );
    }
    const samples =
      /^(?:export )?(?:\w*(?:DATABASE|DB|POSTGRES|MONGO)\w*_UR[LI]=["']?(?:jdbc:)?([a-z]+)[\w+]*:|DB_CONNECTION=(\w+))/gm;
    for (const match of isEnvTemplate(path) ? text.matchAll(samples) : []) {
      addObservations(rules.findByIndicator(`engine:${match[1] ?? match[2]}`), 'sample', path, findLine(match.index));
    }
  }
  return { observations, analysed };
}
