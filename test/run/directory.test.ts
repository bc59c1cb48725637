import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findRun, listRuns, resolveWorkspace, withRun } from '../../src/run/directory.ts';
import { updateStatus } from '../../src/run/status.ts';
import { NOW } from '../support/capture.ts';
import { createTempDirectory, readJsonAtPath, readTree, writeFiles } from '../support/directories.ts';

const addHours = (hours: number) => new Date(NOW.getTime() + hours * 3600_000);
const openRun = (workspace, use, more = {}) => withRun({ workspace, use, now: NOW, ...more }, async (run) => run);

describe('a run', () => {
  it('is named by its time, kept out of git, and readable by its owner alone', async () => {
    const workspace = createTempDirectory();
    const run = await openRun(workspace, 'newest', { initiatedBy: 'LLM_TO_BEDROCK' });
    expect(run).toBe(join(workspace, '.migration/0310-0930'));
    expect(readFileSync(join(workspace, '.migration/.gitignore'), 'utf8')).toBe(
      '# Auto-generated migration state (temporary, do not commit)\n*\n!.gitignore\n',
    );
    expect(readJsonAtPath(run, '.phase-status.json')).toEqual({
      migration_id: '0310-0930',
      run_id: expect.stringMatching(/^[0-9a-f-]{36}$/),
      owning_skill: 'GCP_TO_AWS',
      initiated_by: 'LLM_TO_BEDROCK',
      last_updated: NOW.toISOString(),
      current_phase: 'discover',
      phases: {
        discover: 'in_progress',
        clarify: 'pending',
        design: 'pending',
        estimate: 'pending',
        workshop: 'pending',
        generate: 'pending',
        feedback: 'pending',
      },
    });
    expect(readdirSync(run).sort()).toEqual(['.phase-status.json', 'run-inputs.json']);
    expect([run, join(run, 'run-inputs.json')].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);
  });

  it('gets a suffix when its name is taken', async () => {
    const workspace = createTempDirectory();
    await openRun(workspace, 'fresh');
    expect(basename(await openRun(workspace, 'fresh'))).toBe('0310-0930-2');
  });

  it('is the newest by its last update, not by its name', async () => {
    const workspace = createTempDirectory();
    await openRun(workspace, 'fresh', { now: new Date('2025-12-31T23:00:00Z') });
    await openRun(workspace, 'fresh');
    expect(listRuns(workspace).map(({ name }) => name)).toEqual(['0310-0930', '1231-2300']);
  });

  it('is captured into for a day, and no longer', async () => {
    const workspace = createTempDirectory();
    const run = await openRun(workspace, 'fresh');
    expect(await openRun(workspace, 'recent', { now: addHours(23) })).toBe(run);
    expect(await openRun(workspace, 'recent', { now: addHours(25) })).not.toBe(run);
  });

  it('outside the workspace leaves the workspace untouched', async () => {
    const workspace = createTempDirectory();
    await openRun(workspace, 'newest', { run: join(createTempDirectory(), 'a/b') });
    expect(readdirSync(workspace)).toEqual([]);
  });

  it('that fails while still empty does not hide the last good one', async () => {
    const workspace = createTempDirectory();
    const good = await openRun(workspace, 'fresh');
    await expect(
      withRun({ workspace, use: 'fresh', now: addHours(1) }, () => Promise.reject(new Error('no'))),
    ).rejects.toThrow('no');
    expect(findRun(workspace)).toBe(good);
  });

  it('given as the workspace gets a hint', async () => {
    const run = await openRun(createTempDirectory(), 'fresh');
    expect(() => resolveWorkspace(run)).toThrow(`--run ${run}`);
  });

  it('retains what other tools wrote into its status', async () => {
    const run = await openRun(createTempDirectory(), 'fresh');
    const status = readJsonAtPath(run, '.phase-status.json');
    writeFileSync(
      join(run, '.phase-status.json'),
      JSON.stringify({ ...status, theirs: 1, phases: { ...status.phases, design: 'completed' } }),
    );
    updateStatus(run, addHours(1), { phases: { discover: 'completed' } });
    expect(readJsonAtPath(run, '.phase-status.json')).toMatchObject({
      run_id: status.run_id,
      theirs: 1,
      phases: { discover: 'completed', design: 'completed' },
    });
  });
});

it("removes the temporary files of a killed process, and none of the user's files", async () => {
  const run = createTempDirectory({ '.phase-status.json.123.tmp': '{' });
  await openRun(createTempDirectory(), 'newest', { run });
  writeFiles(run, { 'notes.1.tmp': 'mine' });
  await openRun(createTempDirectory(), 'newest', { run });
  expect(readdirSync(run).sort()).toEqual(['.phase-status.json', 'notes.1.tmp', 'run-inputs.json']);
});

describe('the lock', () => {
  it('rejects a second writer', async () => {
    const workspace = createTempDirectory();
    await withRun({ workspace, use: 'fresh', now: NOW }, () =>
      expect(openRun(workspace, 'newest')).rejects.toThrow(`in use by process ${process.pid}`),
    );
  });

  it('of a dead process is taken over, and its half-written files are removed', async () => {
    const workspace = createTempDirectory();
    const { run, lock } = await withRun({ workspace, use: 'fresh', now: NOW }, async (run) => ({
      run,
      lock: readdirSync(run).find((name) => name.startsWith('.lock')),
    }));
    const { pid: dead } = spawnSync(process.execPath, ['--version']);
    writeFileSync(join(run, lock.replace(`-${process.pid}-`, `-${dead}-`)), '');
    writeFiles(run, { 'drift-report.json.123.tmp': '{' });
    await openRun(workspace, 'newest');
    expect(Object.keys(readTree(run)).sort()).toEqual(['.phase-status.json', 'run-inputs.json']);
  });
});
