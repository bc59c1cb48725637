// Reads damaged and recombined configurations, and calls every function with arguments of every kind.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { SPECIAL_FORMS } from '../../src/terraform/eval/functions/forms.ts';
import { BUILTINS } from '../../src/terraform/eval/functions/index.ts';
import { EXPRESSIONS_DIRECTORY, readCases } from '../terraform/support/expression-cases.ts';
import { type RandomIntGenerator, runFuzzer } from '../terraform/support/fuzzing.ts';
import { CONFIGURATIONS_DIRECTORY } from '../terraform/support/plans.ts';

function readFiles(directory: string): Record<string, string> {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => !/(?:planned|answers)\.json$|cases\.txt$/.test(path));
  return Object.fromEntries(paths.map((path) => [relative(directory, path), readFileSync(path, 'utf8')]));
}

const workspaces = readdirSync(CONFIGURATIONS_DIRECTORY).map((name) => readFiles(join(CONFIGURATIONS_DIRECTORY, name)));
const declarations = readFiles(EXPRESSIONS_DIRECTORY);
const cases = readCases().map(({ text }) => text);
const functions = [...BUILTINS.keys(), ...Object.keys(SPECIAL_FORMS)];
const SYMBOLS = [
  '{',
  '}',
  '[',
  ']',
  '(',
  ')',
  '"',
  '${',
  '%{',
  '~}',
  '<<-E\n',
  '\nE\n',
  '...',
  '[*]',
  '.*',
  '.0',
  '=>',
  '?',
  ':',
  '\\u',
  '/*',
  '#',
  '\n',
  '\r',
  '\0',
  '\ud800',
  'for ',
  '__proto__',
  'constructor',
];
const VALUES = [
  'null',
  '1e9',
  '-1',
  '0',
  '0.1',
  '1e999',
  '1e-999',
  '9007199254740993',
  '""',
  '"%999999d"',
  '"/(a*)*b/"',
  '"**"',
  '"../"',
  '"__proto__"',
  '"\\u0000"',
  '"::/0"',
  '[]',
  '{}',
  '[null]',
  'range(1024)',
  'var.open',
  '"a${var.open}"',
  'var.hidden',
  'local',
  'module',
  'path.module',
  'google_pubsub_topic.t0',
  'local.self',
];

function generateWorkspace(nextRandomInt: RandomIntGenerator): Record<string, string> {
  const pickRandom = <Item>(items: Item[]) => items[nextRandomInt(items.length)];
  const generateExpression = (depth: number): string => {
    if (depth === 0 || nextRandomInt(4) === 0)
      return nextRandomInt(2) ? pickRandom(VALUES) : `(${pickRandom(cases)}\n)`;
    const generateSubexpression = () => generateExpression(depth - 1);
    if (nextRandomInt(4) > 0)
      return `${pickRandom(functions)}(${Array.from({ length: 1 + nextRandomInt(3) }, generateSubexpression).join(', ')})`;
    return pickRandom([
      '(_ ? _ : _)',
      '(_ * _)',
      '(_ % _)',
      '(_ == _)',
      '_[_]',
      '[for k, v in _ : [k, v, _]]',
      '{ (_) = _ }',
      '"${_}${_}"',
    ]).replace(/_/g, generateSubexpression);
  };
  const mutateText = (text: string): string => {
    const index = nextRandomInt(text.length + 1);
    const fragment = text.slice(nextRandomInt(text.length + 1)).slice(0, nextRandomInt(80));
    if (nextRandomInt(2))
      return text.slice(0, index) + text.slice(index).replace(/= .*/, () => `= ${generateExpression(2)}`);
    return (
      text.slice(0, index) +
      pickRandom([pickRandom(SYMBOLS), pickRandom(SYMBOLS).repeat(nextRandomInt(3000)), fragment, '']) +
      text.slice(index + nextRandomInt(2) * nextRandomInt(40))
    );
  };

  if (nextRandomInt(2)) {
    const pickArgumentName = () => pickRandom(['name', 'name', 'name', 'labels', 'count', 'for_each', 'depends_on']);
    const topics = Array.from(
      { length: 40 },
      (_, index) =>
        `resource "google_pubsub_topic" "t${index}" {\n ${pickArgumentName()} = ${generateExpression(3)}\n}\n`,
    );
    const inputs =
      'variable "open" {}\nvariable "hidden" {\n sensitive = true\n default = { a = ["planted-secret"] }\n}\nlocals {\n self = local.self\n}\n';
    return { ...declarations, 'topics.tf': inputs + topics.join('') };
  }
  const files = { ...pickRandom(workspaces) };
  for (let remainingEdits = 1 + nextRandomInt(4); remainingEdits > 0; remainingEdits--) {
    const name = pickRandom(Object.keys(files));
    files[name] = mutateText(files[name]);
  }
  return files;
}

await runFuzzer(import.meta.url, generateWorkspace, (text) => {
  if (/planted-secret"/.test(text)) throw new Error('A sensitive value is in the reading');
});
