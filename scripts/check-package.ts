// Installs the package outside the checkout, from `npm pack` (or with --git, from this repository's HEAD), and runs
// the demo, a capture from the loopback cloud, and a typed program that uses the library.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { startCloud } from '../test/cloud/server.ts';
import { createCompanyServices } from '../test/demo/company.ts';
import { FAKE_CREDENTIALS, ISOLATED_ENV } from '../test/support/command.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const tempDirectory = mkdtempSync(join(tmpdir(), 'stocktake-package-'));

async function runNode(
  args,
  { cwd = tempDirectory, env = { ...ISOLATED_ENV, ...FAKE_CREDENTIALS, TMPDIR: tempDirectory } } = {},
) {
  return (await promisify(execFile)(process.execPath, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout;
}

const runNpm = (args, cwd = tempDirectory) => runNode([process.env.npm_execpath, ...args], { cwd, env: process.env });

const PROGRAM = `
import { capture, type Finding, parse, renderReport, UsageError } from 'stocktake';

const [directory = '', endpoint] = process.argv.slice(2);
const refusal: unknown = await capture('heroku', { directory, endpoint }).catch((error: unknown) => error);
const { run } = await capture('heroku', { directory, endpoint, consent: ['heroku'], fresh: true });
const { artifacts } = await parse({ directory, run });
const changed: Finding[] = artifacts.drift?.resources.filter(({ verdict }) => verdict === 'changed') ?? [];
const workbook: Uint8Array = await renderReport(run, { format: 'xlsx' });
console.log(refusal instanceof UsageError, changed.map(({ address }) => address).join(), workbook.length > 0);
`;

const cloud = await startCloud(createCompanyServices());
try {
  let source = `git+${pathToFileURL(root)}`;
  if (!process.argv.includes('--git')) {
    const [packed] = JSON.parse(await runNpm(['pack', '--json', '--pack-destination', tempDirectory], root));
    const unexpected = packed.files.filter(
      ({ path }) =>
        !/^(?:dist|allowlists|schemas|captures|docs)\/|^(?:package.json|README.md|CHANGELOG.md)$/.test(path),
    );
    assert.deepEqual(unexpected, []);
    source = join(tempDirectory, packed.filename);
  }
  const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  writeFileSync(join(tempDirectory, 'package.json'), '{ "type": "module", "private": true }');
  await runNpm([
    'install',
    '--no-audit',
    '--no-fund',
    '--engine-strict',
    '--prefer-offline',
    source,
    `@types/node@${devDependencies['@types/node']}`,
  ]);
  assert.ok(['stocktake', 'stocktake.cmd'].some((name) => existsSync(join(tempDirectory, 'node_modules/.bin', name))));
  const runStocktake = (...args) => runNode([join(tempDirectory, 'node_modules/stocktake/dist/cli/main.js'), ...args]);

  const demo = JSON.parse(await runStocktake('demo', '--json'));
  assert.ok(demo.handoff.ok && demo.drift.summary.ignored === 1 && existsSync(demo.report));
  assert.ok(demo.handoff.artifacts.includes('ai-workload-profile.json'));

  const liveFlags = [
    '--consent',
    'gcp,heroku,openai',
    '--endpoint',
    cloud.url,
    '--project',
    'larkspur-prod,larkspur-data',
  ];
  const discoverResult = JSON.parse(await runStocktake('discover', demo.workspace, '--json', ...liveFlags));
  assert.deepEqual(discoverResult.drift.summary, demo.drift.summary);

  writeFileSync(join(tempDirectory, 'program.ts'), PROGRAM);
  const options = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--types', 'node', '--skipLibCheck'];
  await runNode([join(root, 'node_modules/typescript/bin/tsc'), ...options, 'program.ts']);
  assert.match(
    await runNode(['program.js', demo.workspace, cloud.url]),
    /^true \S*heroku_formation.storefront_web true\n$/,
  );
  console.log(`The package works when installed from ${process.argv.includes('--git') ? 'git' : 'its tarball'}.`);
} finally {
  await cloud.close();
  rmSync(tempDirectory, { recursive: true, force: true });
}
