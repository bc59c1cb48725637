import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory } from '../support/directories.ts';

const TOPIC = { 'main.tf': 'resource "google_pubsub_topic" "t" {\n  project = "shop"\n  name = "orders"\n}\n' };

const LOAD_LOGGER = `
  require('node:module').registerHooks({
    load(url, context, nextLoad) {
      console.error('loaded', url);
      return nextLoad(url, context);
    },
  });`;

/** Runs the command, and returns the URLs of the modules that it loaded. */
async function listLoadedUrls(args: string[]) {
  const logger = `${createTempDirectory({ 'logger.cjs': LOAD_LOGGER })}/logger.cjs`;
  const { code, stderr } = await runStocktake(args, { env: { NODE_OPTIONS: `--require ${JSON.stringify(logger)}` } });
  expect({ code, stderr }).toMatchObject({ code: 0, stderr: expect.stringContaining('dist/cli/main.js') });
  return [...stderr.matchAll(/^loaded (.+)$/gm)].map(([, url]) => url);
}

async function listLoadedPackages(args: string[]) {
  const urls = await listLoadedUrls(args);
  return [...new Set(urls.flatMap((url) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(url)?.[1] ?? []))];
}

it('loads no installed package for --help', async () => {
  expect(await listLoadedPackages(['--help'])).toEqual([]);
});

it('loads neither zod nor a provider for --help', async () => {
  const files = (await listLoadedUrls(['--help'])).filter((url) => url.startsWith('file:'));
  const code = files.map((url) => readFileSync(new URL(url), 'utf8')).join('');
  expect(code.match(/^\/\/ \S*(?:node_modules\/zod|src\/providers)\/.*/gm)).toBeNull();
  expect(code).toMatch(/^\/\/ src\/cli\/program\.ts$/m);
});

it('loads no cloud client to parse', async () => {
  const packages = await listLoadedPackages(['parse', createTempDirectory(TOPIC)]);
  expect(packages.filter((name) => /google|heroku|openai|proxy/.test(name))).toEqual([]);
});
