import { rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { toSingleLine } from '../../src/evidence/markdown.ts';
import { parseReportItems, renderEmptyReport, upsertReportItem } from '../../src/evidence/report/format.ts';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory, readTree, writeFiles } from '../support/directories.ts';
import {
  createGitRepository,
  EVIDENCE_REPORT_PATH,
  readEvidenceFixture,
  runEvidenceCommand,
  runGitCommand,
} from './support.ts';

const FILES = { 'db/1.sql': 'CREATE TABLE users (email text UNIQUE);' };
const addItem = (directory, bucket, claim, ...rest) =>
  runEvidenceCommand(directory, ['add', '--bucket', bucket, '--claim', claim, ...rest]);
const runCheck = (directory) => runEvidenceCommand(directory, ['check', '--json']);

async function createProjectWithReport(files = FILES) {
  const directory = createGitRepository(files);
  await runEvidenceCommand(directory, ['init', '--task', 'Add: a phone']);
  return directory;
}

describe('git-state', () => {
  it('is clean outside git, and with only a left-over REBASE_HEAD', async () => {
    expect((await runEvidenceCommand(createTempDirectory(), ['git-state', '--json'])).json).toEqual({
      clean: true,
      head: 'unknown',
      in_progress: [],
    });
    expect(await runEvidenceCommand(createTempDirectory({ '.git/REBASE_HEAD': '' }), ['git-state'])).toMatchObject({
      code: 0,
      stdout: 'clean\n',
    });
  });

  it('sees a real merge in a linked worktree, from a directory inside it', async () => {
    const main = createGitRepository(FILES);
    const worktree = join(createTempDirectory(), 'tree');
    runGitCommand(main, 'worktree', 'add', '-b', 'side', worktree);
    runGitCommand(main, 'commit', '--allow-empty', '-m', 'ahead');
    runGitCommand(worktree, 'merge', '--no-commit', '--no-ff', runGitCommand(main, 'rev-parse', 'HEAD'));
    expect(await runEvidenceCommand(join(worktree, 'db'), ['git-state'])).toMatchObject({
      code: 3,
      stdout: 'git-op-in-progress: MERGE_HEAD\n',
    });
    expect((await runEvidenceCommand(main, ['git-state'])).code).toBe(0);
  });
});

describe('the report', () => {
  it('has the documented format, and is ignored by git', async () => {
    const directory = await createProjectWithReport();
    await addItem(directory, 'gaps', 'users.phone', '--searched', 'db/', '--not-searched', 'live');
    await addItem(
      directory,
      'verified',
      'users.email is unique',
      '--source',
      'db/1.sql:1',
      '--version',
      '3',
      '--observed-at',
      '2030-04-30',
    );
    await addItem(directory, 'assumed', 'pay has refunds', '--origin', 'global');
    expect(readTree(directory)[EVIDENCE_REPORT_PATH]).toBe(`---
task: "Add: a phone"
generated_at: 2030-05-01T12:00:00+00:00
head: ${runGitCommand(directory, 'rev-parse', '--short', 'HEAD').replace(/^\d+(e\d+)?$/, '"$&"')}
---

# Evidence Report

## Verified (confirmed this session)

- users.email is unique  \`[observed_at=2030-04-30 · source=db/1.sql:1 · version=3]\`

## Assumed (from card) — hypothesis, confirm before use

- pay has refunds  \`[observed_at=2030-05-01T12:00:00+00:00 · origin=GLOBAL]\`

## Gaps (missing evidence)

- users.phone  \`[observed_at=2030-05-01T12:00:00+00:00 · searched=db/ · not_searched=live]\`
`);
    expect(readTree(directory)['agents/memory/knowledge/session/absence-log.md']).toContain('users.phone');
    expect(runGitCommand(directory, 'status', '--porcelain')).toBe('');
  });

  it('continues for the same task, and is archived for another', async () => {
    const directory = await createProjectWithReport();
    await runEvidenceCommand(directory, ['schema']);
    const before = readTree(directory)[EVIDENCE_REPORT_PATH];
    await runEvidenceCommand(directory, ['init']);
    expect(readTree(directory)[EVIDENCE_REPORT_PATH]).toBe(before);
    await runEvidenceCommand(directory, ['init', '--task', 'Another']);
    expect(readTree(directory)[EVIDENCE_REPORT_PATH]).toMatch(/task: Another(?!.*\n- )/s);
    expect(readTree(directory)[EVIDENCE_REPORT_PATH.replace('session/', 'session/archive/1/')]).toBe(before);
  });

  it('exits 1 before init and 2 on bad usage, and writes nothing', async () => {
    const directory = createTempDirectory(FILES);
    expect((await addItem(directory, 'gaps', 'x')).code).toBe(1);
    for (const args of [
      ['maybe', 'x'],
      ['gaps', ' '],
      ['gaps', 'x', '--observed-at', 'today'],
      ['gaps', 'uses postgres://u:canary@db'],
    ]) {
      expect(await addItem(directory, ...args)).toMatchObject({
        code: 2,
        stderr: expect.not.stringContaining('canary'),
      });
    }
    await runEvidenceCommand(directory, ['schema']);
    expect(readTree(directory)).toEqual(FILES);
  });

  it('is not opened for a task that holds a secret', async () => {
    const directory = createTempDirectory(FILES);
    expect((await runEvidenceCommand(directory, ['init', '--task', 'move to postgres://u:canary@db'])).code).toBe(2);
    expect(readTree(directory)).toEqual(FILES);
  });

  it('stores any text as one bullet in its bucket', async () => {
    const text = fc.string({
      unit: fc.constantFrom('a', ' ', '\n', '## Gaps (missing evidence)', '`', '[', ']', '\\', ' · ', '<b>', '|', '#'),
    });
    await fc.assert(
      fc.property(
        text.filter((claim) => toSingleLine(claim) !== ''),
        text,
        (claim, source) => {
          const report = upsertReportItem(renderEmptyReport(source, 'now', 'head'), {
            bucket: 'assumed',
            claim,
            source,
            observed_at: 'now',
          });
          expect(parseReportItems(report.split('\n'))).toMatchObject([
            { item: { bucket: 'assumed', claim: toSingleLine(claim) } },
          ]);
        },
      ),
      { seed: 9 },
    );
  });

  it('adds a few facts from a large schema, stores the full result beside it, and warns above the soft limit', async () => {
    const directory = await createProjectWithReport(readEvidenceFixture('postgres'));
    await runEvidenceCommand(directory, ['schema', '--live', 'many-changes.dump']);
    expect(parseReportItems(readTree(directory)[EVIDENCE_REPORT_PATH].split('\n'))).toHaveLength(7);
    expect(
      JSON.parse(readTree(directory)['agents/memory/knowledge/session/schema.json']).drift.differences,
    ).toHaveLength(11);
    for (let n = 0; n < 13; n++) expect((await addItem(directory, 'gaps', `gap ${n}`)).stderr).toBe('');
    expect(await addItem(directory, 'gaps', 'one more')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('21 items'),
    });
  });

  it('loses nothing when commands add to it at once', async () => {
    const directory = await createProjectWithReport();
    await Promise.all(
      ['a', 'b', 'c'].map((claim) =>
        runStocktake(['evidence', 'add', '--bucket', 'gaps', '--claim', claim], { cwd: directory }),
      ),
    );
    expect((await runCheck(directory)).json.gaps).toHaveLength(3);
  });

  it('is not written through a link that leaves the repository', async () => {
    const [directory, outside] = [createTempDirectory(), createTempDirectory()];
    symlinkSync(outside, join(directory, 'agents'), 'junction');
    expect((await runEvidenceCommand(directory, ['init'])).code).toBe(1);
    expect(readTree(outside)).toEqual({});
  });
});

describe('check', () => {
  it.each([
    ['db/1.sql changed', (directory) => utimesSync(join(directory, 'db/1.sql'), 1, 1)],
    ['db/2.sql changed', (directory) => writeFiles(directory, { 'db/2.sql': 'DROP TABLE users;' })],
    ['db/1.sql does not exist', (directory) => rmSync(join(directory, 'db/1.sql'))],
    ['db gained or lost a file', (directory) => writeFiles(directory, { 'db/3.sql': 'DROP TABLE users;' })],
    ['HEAD moved', (directory) => runGitCommand(directory, 'commit', '--allow-empty', '-m', 'next')],
  ])('invalidates a fact when %s', async (reason, change) => {
    const directory = await createProjectWithReport({ ...FILES, 'db/2.sql': '' });
    await runEvidenceCommand(directory, ['find', 'users.email']);
    expect(await runCheck(directory)).toMatchObject({ code: 0, json: { verified: 1 } });
    change(directory);
    expect(await runCheck(directory)).toMatchObject({
      code: 1,
      json: { verified: 0, voided: [{ reason: expect.stringContaining(reason) }] },
    });
  });

  it('replaces an invalidated fact with a new read', async () => {
    const directory = await createProjectWithReport();
    await runEvidenceCommand(directory, ['find', 'users.email']);
    runGitCommand(directory, 'commit', '--allow-empty', '-m', 'next');
    await runEvidenceCommand(directory, ['find', 'users.email']);
    expect(await runCheck(directory)).toMatchObject({ code: 0, json: { verified: 1, voided: [] } });
  });

  it('drops a gap once the thing is found, and a fact once it is gone', async () => {
    const directory = await createProjectWithReport();
    await runEvidenceCommand(directory, ['find', 'users.phone']);
    writeFiles(directory, { 'db/2.sql': 'ALTER TABLE users ADD phone text;' });
    await runEvidenceCommand(directory, ['find', 'users.phone']);
    expect((await runCheck(directory)).json).toMatchObject({ ok: true, verified: 1, gaps: [] });
    writeFiles(directory, { 'db/3.sql': 'ALTER TABLE users DROP phone;' });
    await runEvidenceCommand(directory, ['find', 'users.phone']);
    expect((await runCheck(directory)).json).toMatchObject({ ok: true, verified: 0, gaps: [{}] });
  });
});
