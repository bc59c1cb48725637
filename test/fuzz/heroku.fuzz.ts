// Damages Procfile, app.json, heroku.yml, netrc and the output of the Heroku CLI. Whatever is left must give an
// inventory that passes its postconditions, or a warning; and a damaged capture must prove nothing missing by itself.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { detectDrift } from '../../src/drift/index.ts';
import { herokuInventorySchema } from '../../src/model/heroku-inventory.ts';
import { findNetrcPassword } from '../../src/providers/heroku/collect/netrc.ts';
import { buildHerokuDriftInput } from '../../src/providers/heroku/drift/index.ts';
import { buildHerokuInventory } from '../../src/providers/heroku/inventory/index.ts';
import { TERRAFORM_HINTS } from '../../src/providers/registry.ts';
import { openCaptures } from '../../src/run/captures.ts';
import { readTerraform } from '../../src/terraform/index.ts';
import { walkWorkspace } from '../../src/workspace/walk.ts';
import { buildHerokuCliOutput } from '../providers/heroku/drift/cli-output.ts';
import { buildCompanyAccount, buildCompanyStateEntries, buildHerokuState } from '../providers/heroku/drift/company.ts';
import { assertForSeconds } from './time-limit.ts';

const seconds = Number(process.argv[2] ?? 30);
const root = mkdtempSync(join(tmpdir(), 'stocktake-fuzz-'));
const run = join(root, '.migration/run');
const output = buildHerokuCliOutput(buildCompanyAccount());
const captures = Object.keys(output).map((file) => ({ command: 'heroku', file, status: 'ok', note: null }));
const manifest = {
  captured_at: '2026-03-09T12:00:00Z',
  cli_version: '11',
  apps_selected: ['shop', 'blog', 'api'],
  captures,
};
const samples = {
  ...Object.fromEntries(
    Object.entries({ ...output, 'manifest.json': manifest }).map(([name, content]) => [
      join(run, 'live-capture', name),
      content,
    ]),
  ),
  [join(root, 'shop/Procfile')]: 'web: bin/web --port $PORT\n# note\nclock: env A=b bin/clock "x"\n',
  [join(root, 'shop/app.json')]: {
    name: 'shop',
    addons: ['papertrail', { plan: 'heroku-redis:mini' }],
    buildpacks: [{ url: 'heroku/go' }],
    env: { A: { value: 'b' } },
    formation: { worker: {} },
  },
  [join(root, 'shop/heroku.yml')]: {
    setup: { addons: [{ plan: 'heroku-kafka' }], config: { B: 'c' } },
    build: { docker: { web: 'Dockerfile' } },
    release: { command: ['a'] },
    run: { mail: 'b' },
  },
};
const serializeContent = (content): string =>
  typeof content === 'string' ? content : JSON.stringify(content, null, 1);

mkdirSync(join(run, 'live-capture'), { recursive: true });
mkdirSync(join(root, 'shop'));
for (const [path, content] of Object.entries(samples)) writeFileSync(path, serializeContent(content));
writeFileSync(join(root, 'terraform.tfstate'), serializeContent(buildHerokuState(buildCompanyStateEntries())));
const tree = walkWorkspace(root);
const inputs = { roots: [], states: [], plans: [], variables: [], workspaces: [] };
const terraform = await readTerraform({ providers: TERRAFORM_HINTS, tree, inputs, stacks: [], captures: null });

function listJsonPaths(value, path: string[] = []): string[][] {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return [path, ...entries.flatMap(([key, item]) => listJsonPaths(item, [...path, key]))];
}

function replaceAtPath(value, [step, ...rest]: string[], item) {
  if (step === undefined) return item;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [step]: replaceAtPath(value[step], rest, item),
  });
}

const edgeCaseStrings = fc.constantFrom(
  '',
  '__proto__',
  'constructor',
  'edges',
  'config_vars',
  'a=b',
  ':',
  '*',
  '\n',
  '&a',
  '*a',
  '"',
  'shop',
);
const names = fc.oneof(edgeCaseStrings, fc.string({ unit: 'binary', maxLength: 20 }));
const values = fc.oneof(names, fc.jsonValue({ maxDepth: 2 }), fc.array(names), fc.dictionary(names, names));

const mutatedFileArbitrary = fc.constantFrom(...Object.entries(samples)).chain(([path, content]) => {
  const text = serializeContent(content);
  const spliced = fc
    .tuple(fc.nat(text.length), fc.nat(20), names)
    .map(
      ([offset, deleteCount, insertedText]) => text.slice(0, offset) + insertedText + text.slice(offset + deleteCount),
    );
  const retyped = fc
    .tuple(fc.constantFrom(...listJsonPaths(content)), values)
    .map(([jsonPath, value]) => serializeContent(replaceAtPath(content, jsonPath, value)));
  return fc.oneof(spliced, retyped).map((mutatedText) => ({ path, changed: mutatedText }));
});

function checkMutatedFile({ path, changed: mutatedText }): void {
  findNetrcPassword(mutatedText, 'api.heroku.com');
  writeFileSync(path, mutatedText);
  try {
    const now = new Date(0);
    const driftInput = buildHerokuDriftInput(openCaptures(run), terraform);
    const { outcomes, report } = detectDrift({ driftInputs: [driftInput], blockers: [], ignore: [], now });
    herokuInventorySchema.parse(buildHerokuInventory({ driftInput, terraform, outcomes, tree, now }).herokuInventory);
    if (driftInput.diagnostics.length > 0 && report.summary.missing > 0)
      throw new Error('An unreadable file proved something missing');
  } finally {
    writeFileSync(path, serializeContent(samples[path]));
  }
}

const runCount = await assertForSeconds(seconds, [mutatedFileArbitrary], checkMutatedFile);
// A run that was interrupted may still be reading its files.
process.on('exit', () => rmSync(root, { recursive: true }));
console.log(`${runCount} damaged files, no finding`);
