import { readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { resolvePackagePath } from '../../src/model/package.ts';
import { VERDICTS } from '../../src/model/verdict.ts';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory, readTree } from '../support/directories.ts';
import { recordCompany } from './record.ts';

it('ships the captures that the collector writes (regenerate with: npm run record:demo)', async () => {
  const run = createTempDirectory();
  await recordCompany(run);
  expect(readTree(resolvePackagePath('captures/run'))).toEqual(readTree(run));
});

it('shows every verdict, writes to a temporary directory alone, and says where', async () => {
  const cwd = createTempDirectory();
  const { code, stdout, stderr } = await runStocktake(['demo', '--json'], { cwd });
  const { drift, report, workspace } = JSON.parse(stdout);
  onTestFinished(() => rmSync(dirname(workspace), { recursive: true }));
  expect(code).toBe(0);
  expect(stderr).not.toContain('warning');
  expect(VERDICTS.filter((verdict) => drift.summary[verdict] === 0)).toEqual([]);
  expect(readFileSync(report, 'utf8')).toContain('allow-ssh-from-office');
  expect(readTree(cwd)).toEqual({});
  expect((await runStocktake(['verify', workspace])).code).toBe(0);
});
