import type { Json } from '../../model/json.ts';
import { isObject } from '../../model/values.ts';
import { hasSecretKeyword } from '../../secrets/patterns.ts';
import { getLastComponent } from '../../text/format.ts';
import { DATA_FILE, tryParseData } from '../data-files.ts';
import { findMatchLine } from '../lines.ts';
import { toKebabCase } from '../names.ts';
import { getPathBaseName, listAncestorDirectories } from '../paths.ts';
import { type CallExpr, getTrailingName, type LexicalScope, type ParameterExpr } from '../syntax/outline.ts';
import type { SourceEvaluator } from './evaluator.ts';
import { evaluateMember } from './lookup.ts';
import {
  type AbstractValue,
  type CallFrame,
  type ExternalValue,
  filterValuesByKind,
  getCompleteTexts,
  type TextValue,
  UNKNOWN_SEGMENT,
} from './values.ts';

type DataValue = Extract<AbstractValue, { kind: 'data' }>;

const SPRING_FILES = ['application.properties', 'application.yml', 'application.yaml'];
const GENERIC_CONFIG_FILES = [
  'config.yaml',
  'config.yml',
  'config.json',
  'config.toml',
  'default.json',
  'default.yaml',
];

/** Values that reach the code from outside it: the environment, configuration files and the command line. */
export class Configuration {
  private readonly loadedFiles = new Map<string, AbstractValue[]>();
  private byName: Map<string, string[]> | undefined;
  private readonly ev: SourceEvaluator;

  constructor(ev: SourceEvaluator) {
    this.ev = ev;
  }

  /**
   * The values that deployments assign to the variable. A template's sample counts only when there is no other value.
   */
  getEnvironmentValues(name: string, from: LexicalScope | undefined, defaults: AbstractValue[] = []): AbstractValue[] {
    const settings = this.ev.program.workspaceIndex.settings
      .findByName(name, from?.outline.path)
      .filter(({ value }) => value !== null);
    const deployed = settings.filter(({ origin }) => origin === 'deployment');
    const samples = getCompleteTexts(defaults).length > 0 ? [] : settings.filter(({ origin }) => origin === 'template');
    const texts = (deployed.length > 0 ? deployed : samples).map(
      ({ value, file, line }): TextValue => ({ kind: 'text', value: value ?? '', file, line }),
    );
    return [{ kind: 'env', name }, ...texts];
  }

  loadFile(path: string): AbstractValue[] {
    return this.loadedFiles.getOrInsertComputed(path, () => {
      const text = hasSecretKeyword(getPathBaseName(path)) ? '' : this.ev.program.getText(path);
      const content = path.endsWith('.properties') ? parseProperties(text) : tryParseData(path, text);
      return typeof content === 'object' && content ? [{ kind: 'data', content, file: path }] : [];
    });
  }

  getEntryValues({ content, file }: DataValue, key: string): AbstractValue[] {
    const value = content && Object.hasOwn(content as object, key) ? (content as Record<string, Json>)[key] : undefined;
    if (typeof value === 'number') return [{ kind: 'number', value }];
    if (typeof value === 'boolean') return [{ kind: 'flag', value }];
    if (typeof value !== 'string') return value ? [{ kind: 'data', content: value, file }] : [];
    // Only the last word of `key` is tested, so that `keyword_model` retains its value and `openai_key` does not.
    if (hasSecretKeyword(getLastComponent(toKebabCase(key), '-'))) return [];
    const { program } = this.ev;
    return [
      {
        kind: 'text',
        value: value.replace(/\$\{[\w.-]+(?::-?([^{}]*))?\}/g, (_, fallback?: string) => fallback ?? UNKNOWN_SEGMENT),
        file,
        // Computed lazily: it needs a search of the file, which may contain thousands of strings that are never cited.
        get line(): number {
          const pattern = new RegExp(`^[^#\\n]{0,200}?${RegExp.escape(value.slice(0, 100))}`, 'm');
          return findMatchLine(program.getText(file), pattern) ?? 1;
        },
      },
    ];
  }

  /** The files with a given name in the package of a source file, nearest first. */
  findFilesByName(declaredPath: string, from: string): string[] {
    const { files, getPackageDirectory } = this.ev.program.workspaceIndex;
    const relative = declaredPath.replace(/^(\.*\/)+/, '');
    const nearestPath = listAncestorDirectories(from)
      .map((directory) => directory + relative)
      .find((path) => files.has(path));
    if (nearestPath) return [nearestPath];
    this.byName ??= Map.groupBy(
      files.active.filter((path) => DATA_FILE.test(path) || path.endsWith('.properties')),
      getPathBaseName,
    );
    const matchingPaths = (this.byName.get(getPathBaseName(declaredPath)) ?? []).filter(
      (path) => getPackageDirectory(path) === getPackageDirectory(from),
    );
    return matchingPaths.length === 1 ? matchingPaths : [];
  }

  /** The result of `yaml.safe_load(open("config.yaml"))` and similar calls. The file name may be in a nested call. */
  evaluateLoadCall(call: CallExpr, frame: CallFrame | null): AbstractValue[] {
    const collectTexts = (values: AbstractValue[], depth: number): TextValue[] =>
      values.flatMap((value) => {
        if (value.kind !== 'external' || depth === 0) return value.kind === 'text' ? [value] : [];
        return value.steps.flatMap((step) =>
          step.call.args.flatMap((arg) => collectTexts(this.ev.evaluate(arg, step.frame), depth - 1)),
        );
      });
    return collectTexts(this.ev.evaluate(call.args[0], frame), 3)
      .filter(({ value }) => DATA_FILE.test(value))
      .flatMap(({ value, file }) => this.findFilesByName(value.slice(value.lastIndexOf(UNKNOWN_SEGMENT) + 1), file))
      .flatMap((path) => this.loadFile(path));
  }

  /** A lookup by dotted key in Spring, Viper, node-config or Laravel. Null if `path` is none of those. */
  lookUpKey(path: string, key: string | undefined, scope: LexicalScope): AbstractValue[] | null {
    const from = scope.outline.path;
    if (/^org\.springframework\..*\.Value$/.test(path)) {
      const [, name = '', fallback] = /^\$\{([^:}]+)(?::(.*))?\}$/.exec(key ?? '') ?? [];
      const springValues = this.lookUpSpringProperty(name, from);
      if (springValues.length > 0 || !fallback) return springValues;
      const line = findMatchLine(this.ev.program.getText(from), key ?? '') ?? 1;
      return [{ kind: 'text', value: fallback, file: from, line }];
    }
    if (/\/viper\.GetString$|^config\.get$/.test(path))
      return this.lookUpDottedKey(GENERIC_CONFIG_FILES, key ?? '', from);
    if (path !== 'config' || scope.outline.dialect !== 'php') return null;
    const [file, ...keys] = (key ?? '').split('.');
    const outline = this.ev.program.getOutline(
      `${this.ev.program.workspaceIndex.getPackageDirectory(from)}config/${file}.php`,
    );
    return this.resolveKeyPath(this.ev.evaluateAll(outline?.root.returns ?? [], null), keys);
  }

  lookUpSpringProperty(key: string, from: string): AbstractValue[] {
    return this.lookUpDottedKey(SPRING_FILES, key, from);
  }

  private lookUpDottedKey(names: string[], key: string, from: string): AbstractValue[] {
    const files = names.flatMap((name) => this.findFilesByName(name, from)).flatMap((path) => this.loadFile(path));
    return [
      ...this.resolveKeyPath(files, [key]),
      ...(key.includes('.') ? this.resolveKeyPath(files, key.split('.')) : []),
    ];
  }

  private resolveKeyPath(rootValues: AbstractValue[], keys: string[]): AbstractValue[] {
    return keys.reduce((values, key) => values.flatMap((value) => evaluateMember(this.ev, value, key)), rootValues);
  }

  /** A member of Django's settings or of parsed command-line options. Null for any other object. */
  lookUpSetting({ path, steps }: ExternalValue, name: string, from: LexicalScope | undefined): AbstractValue[] | null {
    const { program } = this.ev;
    if (path === 'django.conf.settings' && from) {
      const files = program
        .listPackageFiles(from.outline.path)
        .filter((file) => /(^|\/)settings(\/\w+)?\.py$/.test(file));
      return evaluateMember(this.ev, { kind: 'module', module: { files, directory: null }, dialect: 'python' }, name);
    }
    if (!/^argparse\..*\.parse_args\(\)$|^commander\b.*\.opts\(\)$/.test(path)) return null;
    return this.findOptionDefaults(steps[0]?.call.scope.outline.calls ?? [], name);
  }

  /** The default of the `@click.option` that fills a parameter. */
  getCommandOptionDefaults({ scope, name }: ParameterExpr): AbstractValue[] {
    return this.findOptionDefaults(
      scope.decorators.filter((decorator) => decorator.kind === 'call'),
      name,
    );
  }

  private findOptionDefaults(calls: CallExpr[], name: string): AbstractValue[] {
    const flag = new RegExp(`--${name.replace(/\W/g, '').replace(/_|(?=[A-Z])/g, '[-_]')}(?![\\w-])`, 'i');
    return calls
      .filter(
        (call) =>
          /^(add_argument|option)$/.test(getTrailingName(call)) &&
          call.args.some((arg) => arg.kind === 'text' && flag.test(arg.value)),
      )
      .flatMap(({ named, args, scope }) => {
        const positional = scope.outline.dialect === 'javascript' ? args[2] : undefined;
        return this.ev.evaluate(named.find(({ key }) => key === 'default')?.value ?? positional);
      });
  }
}

function parseProperties(text: string): Json {
  return Object.fromEntries(
    [...text.matchAll(/^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(.*)/gm)].map(([, key, value]) => [key, value?.trim()]),
  );
}

export function listDataEntries(values: AbstractValue[]): [DataValue, string][] {
  return filterValuesByKind(values, 'data').flatMap((data) =>
    isObject(data.content) ? Object.keys(data.content).map((key): [DataValue, string] => [data, key]) : [],
  );
}
