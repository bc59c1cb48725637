import { describe, expect, it } from 'vitest';
import { createTempDirectory, readTree, writeFiles } from '../support/directories.ts';
import {
  createGitRepository,
  EVIDENCE_REPORT_PATH,
  INSTALLED_PACKAGE_FILES,
  NOW,
  runEvidenceCommand,
  runGitCommand,
} from './support.ts';

const CARD = 'agents/knowledge/pay.md';
const getDateAfterDays = (days: number) => new Date(NOW.getTime() + days * 86_400_000);

async function createProjectWithCard(createDirectory = createTempDirectory) {
  const directory = createDirectory({ ...INSTALLED_PACKAGE_FILES, 'db/1.sql': 'CREATE TABLE users (email text);' });
  expect((await runEvidenceCommand(directory, ['card', 'write', 'pay'])).code).toBe(0);
  return directory;
}

const editCard = (directory, change) => writeFiles(directory, { [CARD]: change(readTree(directory)[CARD]) });
const runLint = async (directory, ...flags) =>
  (await runEvidenceCommand(directory, ['card', 'lint', '--json', ...flags])).json.violations.map(({ rule }) => rule);

describe('write', () => {
  it('pins the card to the installed version, and it passes the strict lint', async () => {
    const directory = await createProjectWithCard();
    expect(readTree(directory)[CARD]).toMatch(
      /^---\ntype: anti-hallucination\ntrust: durable\n.*\nref: 2\.1\.0\n.*- pay has verify \(observed_at: 2030-05-01, source_version: 2\.1\.0/s,
    );
    expect(await runLint(directory, '--strict')).toEqual([]);
  });

  it('replaces a card only when forced, and retains its negative facts', async () => {
    const directory = createTempDirectory({
      ...INSTALLED_PACKAGE_FILES,
      'src/wrong.ts': "import { refund } from 'pay';",
    });
    await runEvidenceCommand(directory, ['card', 'write', 'pay']);
    writeFiles(directory, { 'src/wrong.ts': '' });
    expect((await runEvidenceCommand(directory, ['card', 'write', 'pay'])).code).toBe(1);
    await runEvidenceCommand(directory, ['card', 'write', 'pay', '--force']);
    expect(readTree(directory)[CARD]).toContain('| pay exports no refund |');
  });

  const remote = ['--url', 'https://docs.example.com/v2', '--fact', 'a', '--fact', 'b'];
  it.each([
    [['billing', ...remote, '--fact', 'c', '--ref', 'v2'], 0],
    [['billing', ...remote, '--ref', 'v2'], 1],
    [['users', ...remote, '--fact', 'c', '--ref', 'v2'], 1],
    [['billing', ...remote, '--fact', 'c', '--ref', 'main'], 2],
    [['billing', ...remote, '--fact', 'password=canary12345', '--ref', 'v2'], 1],
  ])('%j exits %i', async (args, code) => {
    const directory = createTempDirectory({ 'db/1.sql': 'CREATE TABLE users (email text);' });
    expect((await runEvidenceCommand(directory, ['card', 'write', ...args])).code).toBe(code);
    expect(Object.keys(readTree(directory))).toHaveLength(code === 0 ? 2 : 1);
  });

  it('writes a negative card only after an exhausted search', async () => {
    const directory = await createProjectWithCard();
    expect(
      (await runEvidenceCommand(directory, ['find', 'users.phone', '--card', '--from', 'db', '--json'])).json.card,
    ).toBeNull();
    const { card } = (await runEvidenceCommand(directory, ['find', 'users.phone', '--card', '--json'])).json;
    expect(readTree(directory)[card]).toMatch(
      /polarity: negative\nactionable: true\n.*revalidate_if: .*next_step: .*\| users\.phone does not exist \| db /s,
    );
    expect(await runLint(directory, '--strict')).toEqual([]);
  });
});

describe('lint', () => {
  it.each([
    ['C1', (text) => text + 'more\n'.repeat(150)],
    ['C2', (text) => text.replace(/ {2}authoritative.*\n/, '')],
    ['C3', (text) => text.replace('local: node_modules', 'local: gone')],
    ['C4', (text) => text.replace('trust: durable\n', '')],
    ['C4', (text) => text.replace('anti-hallucination', 'note')],
    ['C5', (text) => text.replace('ref: 2.1.0', 'ref: main')],
    ['C5', (text) => text.replace('(observed_at: 2030-05-01', '(observed_at: 2030-04-23')],
    ['C6', (text) => text.replace('source=node_modules', 'source=gone')],
  ])('finds %s', async (rule, change) => {
    const directory = await createProjectWithCard();
    editCard(directory, change);
    expect(await runLint(directory, '--strict')).toEqual([rule]);
    expect((await runEvidenceCommand(directory, ['card', 'lint'])).code).toBe(rule === 'C6' ? 0 : 1);
  });

  it('accepts SHAs on one line of ancestry, and no others', async () => {
    const directory = await createProjectWithCard(createGitRepository);
    const createCommit = (...parents) => runGitCommand(directory, 'commit-tree', 'HEAD^{tree}', '-m', 'm', ...parents);
    const original = readTree(directory)[CARD];
    for (const [other, rules] of [
      [createCommit('-p', 'HEAD'), []],
      [createCommit(), ['C5']],
    ]) {
      editCard(directory, () =>
        original
          .replace('source_version: 2.1.0', `source_version: ${other}`)
          .replace('source_version: 2.1.0', `source_version: ${runGitCommand(directory, 'rev-parse', 'HEAD')}`),
      );
      expect(await runLint(directory)).toEqual(rules);
    }
  });

  it('exits 3 when a card cannot be read', async () => {
    expect(
      (await runEvidenceCommand(createTempDirectory({ 'agents/knowledge/a.md/x': '' }), ['card', 'lint'])).code,
    ).toBe(3);
  });
});

describe('staleness', () => {
  it.each([
    [90, 'fresh'],
    [91, 'hypothesis'],
    [180, 'hypothesis'],
    [181, 'stale'],
  ])('after %i days a card is %s', async (days, state) => {
    expect(
      (
        await runEvidenceCommand(await createProjectWithCard(), ['card', 'status', '--json'], {
          now: getDateAfterDays(days),
        })
      ).json.cards,
    ).toMatchObject([{ state }]);
  });

  it('another installed version leaves only the pointers', async () => {
    const directory = await createProjectWithCard();
    writeFiles(directory, { 'node_modules/pay/package.json': { version: '3.0.0' } });
    expect((await runEvidenceCommand(directory, ['card', 'status'])).stdout).toContain(
      'stale: it is about 2.1.0, and 3.0.0 is installed',
    );
    expect(
      (await runEvidenceCommand(directory, ['card', 'leads', 'pay', '--json'])).json.leads.map(({ kind }) => kind),
    ).toEqual(['pointer', 'pointer']);
  });
});

describe('the shared store', () => {
  it('is written only on request, and suggests promotion from the second repository on', async () => {
    const [home, first, second] = [
      createTempDirectory(),
      await createProjectWithCard(createGitRepository),
      await createProjectWithCard(createGitRepository),
    ];
    for (const args of [
      ['package', 'pay'],
      ['find', 'pay.verify'],
      ['card', 'status'],
    ])
      await runEvidenceCommand(first, args, { home });
    expect(readTree(home)).toEqual({});
    const recordUsage = async (directory) =>
      (await runEvidenceCommand(directory, ['card', 'seen', 'pay', '--json'], { home })).json.suggest_promotion;
    expect([await recordUsage(first), await recordUsage(first), await recordUsage(second)]).toEqual([
      false,
      false,
      true,
    ]);
    expect(Object.keys(readTree(home))).toEqual(['knowledge/sightings.json']);
  });

  it("gives another project a promoted card's structure as assumed, unless sharing is off", async () => {
    const [home, other] = [createTempDirectory(), createTempDirectory(INSTALLED_PACKAGE_FILES)];
    await runEvidenceCommand(await createProjectWithCard(), ['card', 'promote', 'pay'], { home });
    expect(readTree(home)['knowledge/pay.md']).toMatch(
      /first_seen: 2030-05-01\npromoted_at: .*\nlast_verified: .*\ntier: public\nseen_in: \[\w+\]/,
    );
    await runEvidenceCommand(other, ['init']);
    await runEvidenceCommand(other, ['card', 'leads', 'pay'], { home });
    expect(readTree(other)[EVIDENCE_REPORT_PATH]).toMatch(
      /before use\n\n- Assumed \(from card · GLOBAL, unverified\): pay has Client .*origin=GLOBAL/,
    );
    writeFiles(home, { 'agent-settings.yml': 'knowledge:\n  global_sharing:\n    enabled: false\n' });
    expect((await runEvidenceCommand(other, ['card', 'leads', 'pay', '--json'], { home })).json.leads).toEqual([]);
  });

  it('promotes a proprietary card only manually, and none that contains a secret', async () => {
    const [home, directory] = [createTempDirectory(), await createProjectWithCard()];
    const promoteCard = (...flags) => runEvidenceCommand(directory, ['card', 'promote', 'pay', ...flags], { home });
    const original = readTree(directory)[CARD].replaceAll('www.npmjs.com', 'packages.example.com');
    editCard(directory, () => `${original}- https://u:canary@example.com\n`);
    expect(await promoteCard('--manual')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^(?!.*canary).*a password in a URL/),
    });
    editCard(directory, () => original);
    expect((await promoteCard()).code).toBe(1);
    expect(readTree(home)).toEqual({});
    expect((await promoteCard('--manual')).code).toBe(0);
  });
});
