import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ISOLATED_ENV, runStocktake } from './command.ts';
import { createTempDirectory } from './directories.ts';

describe.skipIf(process.platform === 'win32')('the sealed environment', () => {
  it.each(['gcloud', 'bq', 'heroku'])('has a %s that fails first on its PATH', (name) => {
    const [first] = ISOLATED_ENV.PATH.split(delimiter);
    expect(first).toMatch(/stubs$/);
    const { status, stderr } = spawnSync(join(first, name), { env: ISOLATED_ENV, encoding: 'utf8' });
    expect([status, stderr]).toEqual([127, `${name} is a stand-in: no test starts the real one\n`]);
  });

  it.each([
    ['gcloud', ['gcp', '--consent', 'gcp', '--project', 'shop'], 'No Google Cloud credential was found'],
    ['heroku', ['heroku', '--consent', 'heroku'], 'HEROKU_API_KEY'],
  ])('keeps the command from a %s on the PATH that a test gives', async (name, args, expectedMessage) => {
    const PATH = createTempDirectory({ [name]: '#!/bin/sh\n: > "$0.started"\nexit 1\n' });
    chmodSync(join(PATH, name), 0o755);
    const { code, stderr } = await runStocktake(['capture', ...args, '--endpoint', 'http://127.0.0.1:1'], {
      cwd: createTempDirectory(),
      env: { PATH },
    });
    expect([code, readdirSync(PATH)]).toEqual([1, [name]]);
    expect(stderr).toContain(expectedMessage);
  });
});
