import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import * as evidence from '../../src/api/evidence.ts';
import { createTempDirectory } from '../support/directories.ts';
import { createGitRepository, INSTALLED_PACKAGE_FILES, runGitCommand } from './support.ts';

const MIGRATION = { 'migrations/1.sql': 'CREATE TABLE users (id serial PRIMARY KEY, email text NOT NULL);' };

it('runs git by default, and honours the in-progress guard', async () => {
  const directory = createGitRepository(MIGRATION);
  expect(evidence.gitState({ directory }).head).toBe(runGitCommand(directory, 'rev-parse', '--short', 'HEAD'));
  evidence.init({ directory });
  evidence.add({ bucket: 'verified', claim: 'users exists', source: 'migrations/1.sql:1' }, { directory });
  expect(evidence.check({ directory }).ok).toBe(true);
  runGitCommand(directory, 'commit', '--allow-empty', '-m', 'next');
  expect(evidence.check({ directory }).voided).toHaveLength(1);
  writeFileSync(join(directory, '.git/MERGE_HEAD'), '');
  await expect(evidence.schema({ directory })).rejects.toBeInstanceOf(evidence.GitBusy);
});

it('finds names, and writes a negative card only after an exhausted search', async () => {
  const options = {
    directory: createTempDirectory({ ...MIGRATION, ...INSTALLED_PACKAGE_FILES }),
    env: { EVENT4U_CONFIG_HOME: createTempDirectory() },
  };
  expect((await evidence.find('users.email', options)).status).toBe('verified');
  expect((await evidence.installedPackage('pay', options)).installed.version).toBe('2.1.0');
  const partial = await evidence.find('users.phone', { ...options, from: ['migrations'] });
  expect(() => evidence.writeNegativeCard(partial, options)).toThrow(/exhausted/);
  evidence.writeNegativeCard(await evidence.find('users.phone', options), options);
  expect(evidence.lintCards(options)).toEqual({ cards: 1, violations: [] });
});

it('sends no probe without consent', async () => {
  await expect(evidence.probe('http://127.0.0.1:1/users')).rejects.toThrow('Nothing was sent');
});
