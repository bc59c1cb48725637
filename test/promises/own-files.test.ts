import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { COST_TABLE } from '../spend/samples.ts';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory, readJsonAtPath, readTree, writeFiles } from '../support/directories.ts';
import { createBucketState, createProject, declareBucket, PROVIDER_BLOCK } from './support.ts';

const SOURCE = { 'main.tf': PROVIDER_BLOCK + declareBucket('data') };

it.each([['parse'], ['spend'], ['verify'], ['report', '--format', 'html']])(
  'refuses an empty --run for %s',
  async (...args) => {
    const cwd = createTempDirectory(SOURCE);
    expect(await runStocktake([...args, '--run', ''], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--run is empty'),
    });
    expect(readdirSync(cwd)).toEqual(['main.tf']);
  },
);

it("refuses a --run directory with someone else's files, and changes none", async () => {
  const project = createProject(SOURCE);
  const files = { 'billing-profile.json': 'mine', 'notes.1.tmp': 'mine' };
  writeFiles(project.run, files);
  expect([(await project.parse()).code, readTree(project.run)]).toEqual([2, files]);
});

it('follows no link at .migration or --out', async () => {
  const [cwd, target] = [createTempDirectory(SOURCE), createTempDirectory({ 'mine.txt': 'mine' })];
  symlinkSync(target, join(cwd, '.migration'));
  expect((await runStocktake(['parse'], { cwd })).code).toBe(2);

  const project = createProject(SOURCE);
  await project.parse();
  symlinkSync(join(target, 'mine.txt'), join(project.directory, 'report.html'));
  symlinkSync(target, join(project.directory, 'reports'));
  const writeReport = async (out: string) =>
    (await project.runCommand(['report', '--format', 'html', '--out', out])).code;
  expect([
    await writeReport('report.html'),
    await writeReport('reports/mine.txt'),
    await writeReport('new.html'),
  ]).toEqual([2, 2, 0]);
  expect(readTree(target)).toEqual({ 'mine.txt': 'mine' });
});

it('reads no outside path that a received run names', async () => {
  const outside = createTempDirectory({
    'bill.csv': COST_TABLE,
    'x.tfstate': createBucketState(['private-name']),
    'x.tfvars': 'a = 1',
    'main.tf': declareBucket('private-name'),
  });
  const project = createProject(SOURCE);
  await project.parse();
  const bindFile = (name: string) => [{ root: null, path: join(outside, name) }];
  const storedInputs = {
    roots: [outside],
    states: bindFile('x.tfstate'),
    variables: bindFile('x.tfvars'),
    billing: [join(outside, 'bill.csv')],
  };
  writeFiles(project.run, { 'run-inputs.json': { given: storedInputs, origin: 'forged' } });
  for (const _ of [1, 2]) expect((await project.parse()).code).toBe(0);
  expect(readJsonAtPath(project.run, 'run-inputs.json').files.map(({ path }) => path)).toEqual(['main.tf']);
  expect(project.readRunText()).not.toContain('private-name');
});

it('keeps a run out of git wherever it lies in a repository', async () => {
  const cwd = createTempDirectory(SOURCE);
  const runGit = (...args: string[]) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  runGit('init', '--quiet');
  await runStocktake(['parse', '--run', 'audit/run'], { cwd });
  expect(runGit('status', '--porcelain', '--untracked-files=all', 'audit')).toBe('');
});

it('refuses a pipe, an oversized artifact and a deeply nested one without a stack trace', async () => {
  const piped = createProject(SOURCE);
  execFileSync('mkfifo', [join(piped.directory, '.stocktake.yaml')]);
  expect(await piped.parse()).toMatchObject({ code: 2, stderr: expect.stringContaining('is not a regular file') });

  const large = `locals { text = format("%08000000d", 1) }\n${declareBucket('b-${count.index}', 'count = 200\n labels = { a = local.text }\n storage_class = local.text')}`;
  expect((await createProject({ 'main.tf': PROVIDER_BLOCK + large }).runCommand(['parse'])).stderr).not.toMatch(
    /\n\s+at /,
  );

  const nested = createProject(SOURCE);
  await nested.parse();
  writeFiles(nested.run, {
    'gcp-resource-inventory.json': `{"resources":[{"config":{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}}]}`,
  });
  expect(await nested.runCommand(['report', '--format', 'html'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nested over the limit'),
  });
});

it('takes over a lock whose pid now belongs to another process', async () => {
  const project = createProject(SOURCE);
  await project.parse();
  const lock = `.lock-${createHash('sha256').update(hostname()).digest('hex').slice(0, 8)}-${process.pid}-abcd`;
  writeFiles(project.run, { [lock]: '' });
  expect((await project.parse()).stderr).toContain('in use by process');
  utimesSync(join(project.run, lock), new Date(0), new Date(0));
  expect((await project.parse()).code).toBe(0);
});
