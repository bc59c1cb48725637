import { chmodSync, cpSync, existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from '../../src/api/parse.ts';
import { verify } from '../../src/api/verify.ts';
import { resolvePackagePath } from '../../src/model/package.ts';
import { findRun, listRuns } from '../../src/run/directory.ts';
import { CAPTURED_AT } from '../demo/company.ts';
import { createFakeClock } from '../support/capture.ts';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory, readJsonAtPath, readTree, writeFiles } from '../support/directories.ts';

const clock = createFakeClock(CAPTURED_AT);
const createWorkspace = () => createTempDirectory({ 'infra/main.tf': 'resource "heroku_app" "a" {\n name = "a"\n}\n' });

function createReceivedRun(): { outer: string; run: string } {
  const outer = createTempDirectory();
  cpSync(resolvePackagePath('captures/run'), join(outer, 'theirs'), { recursive: true });
  return { outer, run: join(outer, 'theirs') };
}

describe('--run', () => {
  it('refuses a source directory of the workspace, and leaves it as it was', async () => {
    const directory = createWorkspace();
    await expect(parse({ directory, run: join(directory, 'infra'), clock })).rejects.toThrow(
      /no part of a run: main.tf/,
    );
    expect(readdirSync(join(directory, 'infra'))).toEqual(['main.tf']);
  });

  it('points from the directory above a run, and from one inside it, to the run', async () => {
    const { outer, run } = createReceivedRun();
    for (const inputPath of [outer, join(run, 'live-capture')]) {
      await expect(parse({ directory: createWorkspace(), run: inputPath, clock })).rejects.toThrow(/: --run .*theirs$/);
    }
  });

  const manifest = { project: 'shop', captures: [] };

  it.each([
    ['two directories down', { 'a/b/live-capture/manifest.json': manifest }, /holds one. Give it as: --run .*a.b$/],
    ['unpacked flat', { 'manifest.json': manifest, 'sql.json': [] }, /Put them in a directory named live-capture,/],
    ['of OpenAI, flat', { 'manifest.json': { captures: [{ provider: 'openai' }] } }, /named openai-capture,/],
    ['renamed', { 'live-capture 2/manifest.json': manifest }, /live-capture 2 is a capture. Rename it to live-capture/],
    ['renamed further down', { 'a/copy/manifest.json': manifest }, /Rename it to live-capture, and give: --run .*a$/],
  ])('says what to do about a capture %s, and writes nothing', async (_, files, message) => {
    const run = createTempDirectory(files);
    const before = readTree(run);
    await expect(parse({ directory: createWorkspace(), run, clock })).rejects.toThrow(message);
    expect(() => verify({ run })).toThrow(message);
    expect(readTree(run)).toEqual(before);
  });

  it("does not take another tool's manifest.json for a capture", async () => {
    const run = createTempDirectory({ 'manifest.json': { name: 'site' }, 'site/manifest.json': '{' });
    await expect(parse({ directory: createWorkspace(), run, clock })).rejects.toThrow(
      /no part of a run: manifest.json, site/,
    );
  });

  it.each([
    ['capture.zip', /capture.zip is an archive. Unpack it/],
    ['capture.tar.gz', /is an archive/],
    ['notes.txt', /is a file, and a run is a directory/],
  ])('refuses the file %s', async (name, message) => {
    const run = join(createTempDirectory({ [name]: 'PK' }), name);
    await expect(parse({ directory: createWorkspace(), run, clock })).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringMatching(message),
    });
    expect(() => verify({ run })).toThrow(message);
  });

  it('refuses a directory that holds other files, and removes nothing that was in it', async () => {
    const directory = createWorkspace();
    writeFiles(directory, { 'out/result.json': '', 'out/.notes.1.tmp': 'mine' });
    await expect(parse({ directory, run: join(directory, 'out'), clock })).rejects.toMatchObject({ exitCode: 2 });
    expect(existsSync(join(directory, 'out/.notes.1.tmp'))).toBe(true);
  });

  it('leaves an empty directory in place when the command fails', async () => {
    const run = createTempDirectory();
    await expect(parse({ directory: createTempDirectory(), run, clock })).rejects.toThrow(/No source/);
    expect(readdirSync(run)).toEqual([]);
  });

  it('is suggested when the workspace cannot hold a run', async () => {
    await expect(parse({ directory: createTempDirectory({ '.migration': '' }), clock })).rejects.toThrow(
      /--run PATH outside/,
    );
  });
});

it.each(['.phase-status.json', 'run-inputs.json'])('says what to do about a damaged %s', async (file) => {
  const { run } = createReceivedRun();
  writeFiles(run, { [file]: '{' });
  await expect(parse({ directory: createWorkspace(), run, clock })).rejects.toThrow(/not valid JSON.*\nFix that file/);
});

describe('verify', () => {
  it('warns of a call that was resumed after the last parse', async () => {
    const [directory, { run }] = [createWorkspace(), createReceivedRun()];
    await parse({ directory, run, clock });
    const listLateWarnings = () =>
      verify({ directory, run }).diagnostics.filter(({ message }) => /last parse/.test(message));
    expect(listLateWarnings()).toEqual([]);
    const manifest = readJsonAtPath(run, 'live-capture/manifest.json');
    manifest.captures.find(({ provider }) => provider === 'heroku').captured_at = '2026-12-08T11:00:00.000Z';
    writeFiles(run, { 'live-capture/manifest.json': manifest });
    expect(listLateWarnings()).toMatchObject([
      { severity: 'warning', message: expect.stringMatching(/^Heroku was captured/) },
    ]);
  });

  const createApplication = () =>
    createTempDirectory({ 'package.json': { name: 'shop', dependencies: { next: '14', pg: '8' } } });

  it('finds the memory under a received run from the directory above it', async () => {
    const { outer, run } = createReceivedRun();
    await parse({ directory: createApplication(), run, clock });
    for (const directory of [[], ['.']]) {
      const args = ['verify', ...directory, '--strict', '--run', 'theirs'];
      const { code, stdout, stderr } = await runStocktake(args, { cwd: outer });
      expect([code, (stdout + stderr).includes('semantic')]).toEqual([0, false]);
    }
  });

  it("finds the memory of a run's workspace from elsewhere, and misses one that is gone", async () => {
    const directory = createApplication();
    const { run } = await parse({ directory, clock });
    const listProblems = () => verify({ run, strict: true }).checks.flatMap((check) => check.problems);
    expect(listProblems()).toEqual([]);
    renameSync(join(directory, '.gt'), join(directory, 'gone'));
    expect(listProblems()).toMatchObject([{ message: 'semantic_valid: .gt/memory/semantic.json does not exist.' }]);
  });

  it('works from inside a run', async () => {
    const { run } = createReceivedRun();
    await parse({ directory: createWorkspace(), run, clock });
    expect((await runStocktake(['verify', '--run', '.'], { cwd: run })).code).toBe(0);
  });
});

describe('capture state', () => {
  const resources = [{ mode: 'managed', type: 'heroku_app', name: 'a', instances: [{ attributes: { name: 'a' } }] }];
  const input = JSON.stringify({ version: 4, resources });

  it('says that consent takes the place of the pipe', async () => {
    const { stderr } = await runStocktake(['capture', 'state', '--consent', 'gcp'], { cwd: createWorkspace(), input });
    expect(stderr).toContain('stdin is not');
  });

  it('suggests a next command for the same workspace and run', async () => {
    const { stdout } = await runStocktake(['capture', 'state', 'infra', '--run', 'my run'], {
      cwd: createWorkspace(),
      input,
    });
    expect(stdout).toContain('Next: stocktake parse infra --run "my run"');
  });
});

// Neither root nor Windows is stopped by a directory's mode.
it.skipIf(!process.getuid?.())('names a runs directory that belongs to someone else', () => {
  const directory = createTempDirectory({ '.migration/0101-0000/.phase-status.json': '{}' });
  const runs = join(directory, '.migration');
  chmodSync(runs, 0);
  try {
    expect(() => listRuns(directory)).toThrow(/Cannot read .*permission denied/);
    expect(() => findRun(directory, runs)).toThrow(/Cannot read .*permission denied/);
  } finally {
    chmodSync(runs, 0o700);
  }
});
