import { posix } from 'node:path';
import { expect, it } from 'vitest';
import { resolvePackagePath } from '../src/model/package.ts';
import { readTree } from './support/directories.ts';

const BASE = ['model', 'text', 'secrets'];
const ENGINES = ['terraform', 'drift', 'spend', 'report', 'workspace', 'evidence'];
const REGISTRY = 'providers/registry';

/** Each layer of src/, and the others that it may import. */
const ALLOWED_IMPORTS = {
  model: [],
  text: ['model'],
  secrets: ['model', 'text'],
  allowlist: BASE,
  run: [...BASE, 'allowlist'],
  collect: [...BASE, 'allowlist', 'run'],
  terraform: [...BASE, 'allowlist', 'run'],
  drift: [...BASE, 'allowlist'],
  spend: [...BASE, 'allowlist', 'run', 'drift'],
  workspace: [...BASE, 'allowlist'],
  evidence: [...BASE, 'allowlist', 'run', 'workspace'],
  report: [...BASE, 'drift'],
  provider: [...BASE, 'allowlist', 'run', 'collect', ...ENGINES, REGISTRY],
  [REGISTRY]: [...BASE, 'allowlist', 'run', 'collect', ...ENGINES, 'provider'],
  // A state is projected to its listed fields by the same reader that parses one.
  backends: [...BASE, 'allowlist', 'run', 'collect', 'terraform'],
  pipeline: [...BASE, 'allowlist', 'run', ...ENGINES, REGISTRY],
  api: [...BASE, 'allowlist', 'run', 'collect', 'backends', ...ENGINES, REGISTRY, 'pipeline'],
  cli: [...BASE, 'allowlist', 'run', 'collect', ...ENGINES, REGISTRY, 'pipeline', 'api'],
  'index.ts': ['model', 'allowlist', 'run', 'collect', 'api'],
};

const NETWORK_DIRECTORY = /^(?:collect|backends|providers\/\w+\/collect)\//;
const NETWORK_PACKAGE =
  /^(?:node:)?(?:net|tls|dgram|dns|https?|http2|child_process|cluster|inspector)(?:\/|$)|^@google-cloud\/|^google-|^gaxios|^heroku-client|^openai|proxy|^undici/;

const sources = Object.entries(readTree(resolvePackagePath('src'))).filter(([file]) => file.endsWith('.ts'));

const getProviderName = (file: string) => /^providers\/(\w+)\//.exec(file)?.[1];
const getLayer = (file: string) =>
  getProviderName(file) ? 'provider' : file.startsWith('providers/') ? REGISTRY : file.split('/')[0];

const IMPORT_PATTERN =
  /^(?:import|export)\b( type\b)?[^;'"`=]*?\bfrom '([^']+)'|^import '([^']+)'|(?:\bimport|\brequire|meta\.url\))\('([^']+)'\)/gm;

const imports = sources.flatMap(([file, text]) =>
  [...text.matchAll(IMPORT_PATTERN)].map(([, typeOnly, from, bare, dynamic]) => {
    const specifier = from ?? bare ?? dynamic;
    const target = specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : null;
    return { file, specifier, target, isTypeOnly: typeOnly !== undefined, isDynamic: dynamic !== undefined };
  }),
);
const localImports = imports.filter(({ target }) => target !== null);
const describeImport = ({ file, target, specifier }) => `${file} imports ${target ?? specifier}`;

/** The code without its comments, strings and regular expressions, which name what the detectors look for. */
function stripLiterals(text: string): string {
  return text.replace(
    /\/\*[\s\S]*?\*\/|\/\/.*|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\[\s\S]|[^`\\])*`|(?<=[=(,:!|&?[]\s*)\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n])+\//g,
    '',
  );
}

it('imports only the layers below', () => {
  const violations = localImports.filter(({ file, target }) => {
    if (file === 'backends/gcs.ts' && target.startsWith('providers/gcp/collect/')) return false;
    return getLayer(target) !== getLayer(file) && !ALLOWED_IMPORTS[getLayer(file)].includes(getLayer(target));
  });
  expect(violations.map(describeImport)).toEqual([]);
});

it('imports no provider from another, and the registry from none', () => {
  const violations = localImports.filter(
    ({ file, target }) =>
      getProviderName(file) &&
      (target === 'providers/registry.ts' ||
        (getProviderName(target) ?? getProviderName(file)) !== getProviderName(file)),
  );
  expect(violations.map(describeImport)).toEqual([]);
});

it('names no provider in an engine', () => {
  // The detectors describe code that calls these vendors, so `workspace` and `evidence` name them as data.
  const engineSources = sources.filter(([file]) => /^(?:collect|terraform|drift|spend|report)\//.test(file));
  const pattern = /['"](?:gcp|heroku|openai|google)['"]|\b(?:google|heroku)_\w|\b(?:gcp|heroku|openai)[A-Z]\w+/g;
  const violations = engineSources.flatMap(([file, text]) => {
    // `CaptureScope` holds the library's documented options, such as `openaiProjects`.
    if (file === 'collect/collector.ts') return [];
    const code = text.replace(/^\s*(?:\/\/|\/?\*).*$/gm, '');
    return [...new Set(code.match(pattern))].map((name) => `${file} names ${name}`);
  });
  expect(violations).toEqual([]);
});

it('opens no socket outside the collectors, and starts no program outside them and the command line', () => {
  const packages = imports.filter(
    ({ file, specifier, target }) =>
      target === null &&
      NETWORK_PACKAGE.test(specifier) &&
      !NETWORK_DIRECTORY.test(file) &&
      !((getLayer(file) === 'cli' || file === 'api/git-runner.ts') && specifier === 'node:child_process'),
  );
  const globalUsers = sources.filter(
    ([file, text]) =>
      !NETWORK_DIRECTORY.test(file) &&
      /(?<![.\w])(?:fetch|WebSocket|EventSource|XMLHttpRequest)\(/.test(stripLiterals(text)),
  );
  expect([...packages.map(describeImport), ...globalUsers.map(([file]) => file)]).toEqual([]);
});

it('loads no network code with the offline pipeline', () => {
  const staticImports = Map.groupBy(
    localImports.filter(({ isTypeOnly, isDynamic }) => !isTypeOnly && !isDynamic),
    ({ file }) => file,
  );
  const reachable = new Set(['api/parse.ts', 'api/spend.ts', 'api/report.ts', 'api/diff.ts', 'api/verify.ts']);
  for (const file of reachable) for (const { target } of staticImports.get(file) ?? []) reachable.add(target);
  expect([...reachable].filter((file) => NETWORK_DIRECTORY.test(file) && !file.endsWith('/messages.ts'))).toEqual([]);
});

it('has no import cycle outside the recursive grammars and their evaluators', () => {
  const RECURSIVE = /^terraform\/(?:hcl|eval|instance)\/|^evidence\/sql\/|^workspace\/(?:syntax|code)\//;
  const graph = Map.groupBy(
    localImports.filter(({ isDynamic }) => !isDynamic),
    ({ file }) => file,
  );
  const cycles: string[] = [];
  const visited = new Set<string>();
  function visitFile(file: string, path: string[]) {
    const cycle = path.includes(file) ? path.slice(path.indexOf(file)) : [];
    if (!cycle.every((member) => RECURSIVE.test(member))) cycles.push(cycle.join(' -> '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const { target } of graph.get(file) ?? []) visitFile(target, [...path, file]);
  }
  for (const [file] of sources) visitFile(file, []);
  expect(cycles).toEqual([]);
});

it('uses the process only in the command line and the API, but for the lock, the proxy and debug logging', () => {
  const users = sources.filter(
    ([file, text]) =>
      !['cli', 'api'].includes(getLayer(file)) &&
      /(?<![.\w])process\.(?:env|pid|kill|exit|argv|std|cwd|on\b|platform)/.test(stripLiterals(text)),
  );
  expect(users.map(([file]) => file).sort()).toEqual(['collect/debug-logging.ts', 'collect/proxy.ts', 'run/lock.ts']);
});
