import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { createHerokuService, HEROKU_SECRET } from '../../../cloud/heroku.ts';
import { startCloud } from '../../../cloud/server.ts';
import { FAKE_CREDENTIALS, runStocktake } from '../../../support/command.ts';
import { createTempDirectory, readJsonAtPath, readTree } from '../../../support/directories.ts';
import { buildChangedCompanyAccount, buildCompanyStateEntries, buildHerokuState } from '../drift/company.ts';

it('the built command finds the drift, and shows no secret with every debug switch on', {
  timeout: 120_000,
}, async () => {
  const cloud = await startCloud([createHerokuService(buildChangedCompanyAccount(), { unknownFields: true })]);
  onTestFinished(() => cloud.close());
  const [workspace, run] = [
    createTempDirectory({ 'terraform.tfstate': buildHerokuState(buildCompanyStateEntries()) }),
    createTempDirectory(),
  ];
  const token = FAKE_CREDENTIALS.HEROKU_API_KEY;
  const env = {
    HEROKU_API_KEY: token,
    DEBUG: '*',
    NODE_DEBUG: 'http,https,net',
    HEROKU_DEBUG: '1',
    HEROKU_DEBUG_HEADERS: '1',
  };
  const flags = [workspace, '--run', run, '--consent', 'heroku', '--endpoint', cloud.url];

  const planned = await runStocktake(['capture', 'heroku', ...flags, '--dry-run'], { env });
  expect([planned.stdout, cloud.requests]).toEqual([expect.stringContaining('9 calls per app'), []]);

  const { code, stdout, stderr } = await runStocktake(['discover', ...flags, '--fail-on', 'drift'], { env });
  expect(code).toBe(3);
  expect(readJsonAtPath(join(run, 'drift-report.json')).summary).toMatchObject({
    changed: 27,
    unmanaged: 0,
    missing: 0,
    unverified: 0,
  });
  const everything = JSON.stringify([stdout, stderr, readTree(run)]);
  for (const secret of [HEROKU_SECRET, token, btoa(`:${token}`)])
    expect(everything.includes(secret), secret).toBe(false);
});
