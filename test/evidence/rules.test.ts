import { describe, expect, it } from 'vitest';
import { createTempDirectory, readTree, writeFiles } from '../support/directories.ts';
import {
  createGitRepository,
  EVIDENCE_REPORT_PATH,
  INSTALLED_PACKAGE_FILES,
  runEvidenceCommand,
  runGitCommand,
} from './support.ts';

const FILES = { ...INSTALLED_PACKAGE_FILES, 'db/1.sql': 'CREATE TABLE users (email text);' };
const CARD = 'agents/knowledge/pay.md';
const readBucket = (directory, heading) =>
  readTree(directory)
    [EVIDENCE_REPORT_PATH].split('\n## ')
    .find((section) => section.startsWith(heading));

/** A report is open, and a card states that the package has `refund`, which it lacks. */
async function createProjectWithCard() {
  const directory = createTempDirectory(FILES);
  await runEvidenceCommand(directory, ['card', 'write', 'pay', '--fact', 'pay.refund takes an amount']);
  await runEvidenceCommand(directory, ['init']);
  return directory;
}

describe('nobody plans against an unconfirmed field, endpoint or column', () => {
  it.each([
    ['find', 'users.phone'],
    ['find', 'GET /users'],
    ['model', 'Invoice'],
    ['schema', 'invoices'],
    ['package', 'absent'],
  ])('%s %s fails, and is recorded as a gap', async (...args) => {
    const directory = await createProjectWithCard();
    expect((await runEvidenceCommand(directory, args)).code).toBe(1);
    expect(readBucket(directory, 'Gaps')).toContain(args[1]);
    expect(readBucket(directory, 'Verified')).not.toContain('\n- ');
  });

  it('check fails until each assumed line is confirmed from a real source', async () => {
    const directory = await createProjectWithCard();
    const addItem = (...args) =>
      runEvidenceCommand(directory, ['add', '--claim', 'users.email is text', '--bucket', ...args]);
    await addItem('assumed');
    expect(await runEvidenceCommand(directory, ['check', '--json'])).toMatchObject({
      code: 1,
      json: { unconfirmed: [{ claim: 'users.email is text' }] },
    });
    await addItem('verified', '--source', 'db/1.sql:1');
    expect((await runEvidenceCommand(directory, ['check'])).code).toBe(0);
  });
});

describe('a card is neither a source of truth nor a build input', () => {
  it('what only a card states is a gap with a lead, and enters the report as assumed', async () => {
    const directory = await createProjectWithCard();
    expect((await runEvidenceCommand(directory, ['find', 'pay.refund', '--json'])).json).toMatchObject({
      status: 'gap',
      leads: [{ kind: 'structure' }],
    });
    expect(readBucket(directory, 'Assumed')).toContain('pay.refund takes an amount');
    expect(readBucket(directory, 'Verified')).not.toContain('refund');
  });

  it('no parser reads the card directory', async () => {
    const directory = createTempDirectory({
      'agents/knowledge/schema.sql': 'CREATE TABLE ghosts (a int);',
      'agents/knowledge/a.ts': 'class Ghost {}',
    });
    for (const name of ['ghosts', 'Ghost']) expect((await runEvidenceCommand(directory, ['find', name])).code).toBe(1);
  });

  it('the source takes precedence over a negative card', async () => {
    const directory = await createProjectWithCard();
    await runEvidenceCommand(directory, ['find', 'users.phone', '--card']);
    await runEvidenceCommand(directory, ['find', 'users.phone']);
    expect(readBucket(directory, 'Verified')).toContain('does not exist');
    writeFiles(directory, { 'db/2.sql': 'ALTER TABLE users ADD phone text;' });
    expect(await runEvidenceCommand(directory, ['find', 'users.phone'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('out of date'),
    });
    expect(readBucket(directory, 'Verified')).not.toContain('does not exist');
  });
});

describe("a card's positive structure is never verified on the card alone", () => {
  it('add rejects a card or a global origin as the source, but accepts a pointer', async () => {
    const directory = await createProjectWithCard();
    const findCardLine = (text) =>
      readTree(directory)
        [CARD].split('\n')
        .findIndex((line) => line.startsWith(text)) + 1;
    const addVerifiedItem = async (...args) =>
      (await runEvidenceCommand(directory, ['add', '--bucket', 'verified', '--claim', 'x', ...args])).code;
    expect(await addVerifiedItem('--source', `${CARD}:${findCardLine('- pay.refund')}`)).toBe(2);
    expect(await addVerifiedItem('--source', `./${CARD}`)).toBe(2);
    expect(await addVerifiedItem('--origin', 'global', '--source', 'db/1.sql:1')).toBe(2);
    expect(await addVerifiedItem('--source', `${CARD}:${findCardLine('- node_modules')}`)).toBe(0);
  });

  it('manually moving its line under Verified does not pass check', async () => {
    const directory = await createProjectWithCard();
    await runEvidenceCommand(directory, ['find', 'pay.refund']);
    const report = readTree(directory)[EVIDENCE_REPORT_PATH];
    writeFiles(directory, { [EVIDENCE_REPORT_PATH]: report.replace(/## Assumed.*\n/, '') });
    expect((await runEvidenceCommand(directory, ['check', '--json'])).json).toMatchObject({
      ok: false,
      unconfirmed: [{ claim: 'pay.refund takes an amount' }],
    });
  });

  it('reading the installed package confirms only the lines that match it', async () => {
    const directory = await createProjectWithCard();
    await runEvidenceCommand(directory, ['card', 'leads', 'pay']);
    expect((await runEvidenceCommand(directory, ['check', '--json'])).json.unconfirmed).toHaveLength(4);
    await runEvidenceCommand(directory, ['package', 'pay']);
    expect((await runEvidenceCommand(directory, ['check', '--json'])).json.unconfirmed).toMatchObject([
      { claim: 'pay.refund takes an amount' },
    ]);
  });
});

it('an extension is planned and never executed', async () => {
  const directory = createGitRepository(FILES);
  expect((await runEvidenceCommand(directory, ['find', 'users.phone'])).stdout).toContain(
    'ALTER TABLE users ADD COLUMN phone',
  );
  expect(runGitCommand(directory, 'status', '--porcelain')).toBe('');
  await runEvidenceCommand(directory, ['find', 'users.phone', '--card']);
  expect(runGitCommand(directory, 'status', '--porcelain', '-uall')).toBe('?? agents/knowledge/absent-users-phone.md');
});

describe.each(['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'rebase-merge/head-name', 'rebase-apply/head-name'])(
  'with .git/%s',
  (marker) => {
    it('no command reads the tree or writes to it', async () => {
      const files = { ...FILES, [`.git/${marker}`]: '' };
      const directory = createTempDirectory(files);
      const before = readTree(directory);
      const commands = `git-state,init,add --bucket gaps --claim x,check,schema,api,api --probe http://127.0.0.1:1/ --consent,model User,package pay,find users,card write pay,card lint,card status,card leads pay,card seen pay,card promote pay,event --type mistake_made,consolidate --write`;
      for (const command of commands.split(',')) {
        const { code, stdout, stderr } = await runEvidenceCommand(directory, command.split(' '));
        expect([command, code, (stdout + stderr).includes(`git-op-in-progress: ${marker.split('/')[0]}`)]).toEqual([
          command,
          3,
          true,
        ]);
      }
      expect(readTree(directory)).toEqual(before);
    });
  },
);

it.each(['L0', 'L4'])('the depth label %s relaxes nothing', async (label) => {
  const directory = await createProjectWithCard();
  await runEvidenceCommand(directory, ['init', '--task', `${label}: a quick look`]);
  writeFiles(directory, {
    [CARD]: readTree(directory)[CARD].replace('trust: durable', `trust: durable\ndepth: ${label}`),
  });
  await runEvidenceCommand(directory, ['find', 'pay.refund']);
  expect((await runEvidenceCommand(directory, ['check'])).code).toBe(1);
});

it('a written "verified" is no proof', async () => {
  const directory = await createProjectWithCard();
  const addItem = (...args) => runEvidenceCommand(directory, ['add', '--bucket', ...args]);
  await addItem('assumed', '--claim', 'a');
  expect((await addItem('verified', '--claim', 'a')).stderr).toContain('cites no source');
  await addItem('verified', '--claim', 'b', '--source', 'db/invented.sql:3');
  await addItem('verified', '--claim', 'c', '--source', 'db/1.sql:900');
  expect((await runEvidenceCommand(directory, ['check', '--json'])).json).toMatchObject({
    ok: false,
    unproven: [{ claim: 'a' }],
    unconfirmed: [{ claim: 'a' }],
    voided: [{ claim: 'b' }, { claim: 'c', reason: 'db/1.sql has no line 900' }],
  });
});
