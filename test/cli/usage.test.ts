import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory } from '../support/directories.ts';

it.each([
  [['nonsense'], /unknown command/],
  [['capture', 'azure'], /gcp, heroku, openai, state/],
  [['discover', '--consent', 'all'], /Name the providers/],
  [['discover', '--fresh', '--resume'], /cannot be used with/],
  [['discover', '--token=hunter2'], /unknown option '--token'/],
  [['parse', 'absent'], /does not exist/],
  [['parse', '--state', 'states/*.tfstate'], /--state states\/\*.tfstate: no file matches/],
  [['parse', '--var', 'hunter2'], /NAME=VALUE/],
  [['parse', '--fail-on', 'drfit'], /does not know "drfit"/],
  [['parse', '--month', '2026-13'], /YYYY-MM/],
  [['capture', 'gcp', '--consent', 'gcp'], /--project/],
  [['capture', 'heroku', '--consent', 'heroku', '--endpoint', 'http://example.com'], /must be https/],
  [['report'], /--format: html, /],
  [['allowlist', 'openai', '--script', 'bash'], /gcp\|heroku/],
])('exits 2 on %j, with the cause and no trace or file', async (args, message) => {
  const cwd = createTempDirectory();
  const { code, stdout, stderr } = await runStocktake(args, { cwd });
  expect([code, stdout, readdirSync(cwd)]).toEqual([2, '', []]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/hunter2|\n +at /);
});

it('lists what could be supplied when there is no source', async () => {
  const { code, stderr } = await runStocktake(['parse'], { cwd: createTempDirectory() });
  expect(code).toBe(1);
  expect(stderr).toMatch(/No source was found[\s\S]*--state[\s\S]*stocktake capture[\s\S]*--billing/);
});

it('lists every call of every provider, with its permission', async () => {
  const { allowlists } = JSON.parse((await runStocktake(['allowlist', '--json'])).stdout);
  const { stdout } = await runStocktake(['allowlist']);
  expect(allowlists.map(({ provider }) => provider)).toEqual(['gcp', 'heroku', 'openai']);
  for (const { host, path, permission } of allowlists.flatMap(({ calls }) => calls)) {
    expect(stdout).toContain(`${host}${path}\n`);
    expect(stdout).toContain(`Needs ${permission}\n`);
  }
});
