// Reads states and plans in which any value may have been replaced, with and without their source.
import { readFileSync } from 'node:fs';
import { type RandomIntGenerator, runFuzzer } from '../terraform/support/fuzzing.ts';

const readAppliedFixture = (name: string) =>
  readFileSync(new URL(`../terraform/fixtures/applied/${name}`, import.meta.url), 'utf8');
const attributes = {
  name: 'a',
  'allow.#': '1',
  'allow.12.ports.#': '1',
  'allow.12.ports.0': '80',
  'labels.%': '1',
  'labels.a.b': 'c',
};
const resources = {
  'google_compute_firewall.a.0': { primary: { id: 'a', attributes }, deposed: [{ id: 'b', attributes }] },
};
const version3 = JSON.stringify({ version: 3, modules: [{ path: ['root', 'queue'], resources }] });
const seeds = [version3, ...['state.json', 'shown-state.json', 'plan.json'].map(readAppliedFixture)];
const source = {
  'main.tf': readAppliedFixture('after/main.tf'),
  'queue/main.tf': readAppliedFixture('after/queue/main.tf'),
};

const DEEPLY_NESTED_JSON = `${'['.repeat(5000)}${']'.repeat(5000)}`;
const VALUES = [
  null,
  true,
  -1,
  1e308,
  0.5,
  '',
  '__proto__',
  'module.',
  'module.a["\\',
  'a[',
  '\ud800',
  '.'.repeat(5000),
  [],
  {},
  [[]],
  [null],
  { '': 1 },
  '@deep',
  '@objects',
];

function generateWorkspace(nextRandomInt: RandomIntGenerator): Record<string, string | Buffer> {
  const pickRandom = <Item>(items: Item[]) => items[nextRandomInt(items.length)];
  const state = JSON.parse(pickRandom(seeds));
  const propertyRefs: [object, string][] = [];
  const visitValue = (value) => {
    for (const key of typeof value === 'object' && value !== null ? Object.keys(value) : []) {
      propertyRefs.push([value, key]);
      visitValue(value[key]);
    }
  };
  visitValue(state);
  for (let remainingEdits = 1 + nextRandomInt(12); remainingEdits > 0; remainingEdits--) {
    const [[parent, key], [otherParent, otherKey]] = [pickRandom(propertyRefs), pickRandom(propertyRefs)];
    const value = structuredClone(nextRandomInt(3) ? pickRandom(VALUES) : otherParent[otherKey]);
    if (nextRandomInt(6) === 0) delete parent[key];
    else
      Object.defineProperty(
        parent,
        nextRandomInt(8) || Array.isArray(parent) ? key : pickRandom(['__proto__', 'a.b.#', 'constructor']),
        { value, enumerable: true, configurable: true },
      );
  }
  const text = JSON.stringify(state)
    .replaceAll('"@deep"', DEEPLY_NESTED_JSON)
    .replaceAll('"@objects"', `${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`);
  const bytes = Buffer.from(text, nextRandomInt(20) ? 'utf8' : 'utf16le');
  return {
    ...(nextRandomInt(2) ? source : {}),
    [pickRandom(['terraform.tfstate', 'other.tfstate'])]: nextRandomInt(20)
      ? bytes
      : bytes.subarray(0, nextRandomInt(bytes.length)),
  };
}

await runFuzzer(import.meta.url, generateWorkspace);
