import { appendFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createTempDirectory, readTree } from '../support/directories.ts';
import { createGitRepository, INSTALLED_PACKAGE_FILES, runEvidenceCommand, runGitCommand } from './support.ts';

const INTAKE = 'agents/knowledge/intake/events-2030-05.jsonl';
const SHAPE = [
  '--type',
  'api_shape_learned',
  '--endpoint',
  '/users',
  '--method',
  'get',
  '--response-schema',
  '{"id":"string"}',
];
const CONVENTION = ['--type', 'convention_detected', '--pattern', 'ids are uuids', '--evidence', 'a.ts:1'];
const MISTAKE = [
  '--type',
  'mistake_made',
  '--error-category',
  'invented',
  '--correction',
  'pay has no refund',
  '--recurrence-key',
  'refund',
];
const STALE = [
  '--type',
  'context_stale',
  '--page-path',
  'a.md',
  '--field',
  'f',
  '--expected',
  'x',
  '--actual',
  'y',
  '--evidence',
  'a.ts:1',
];

it('appends each kind of event with only its fields, to a file that git ignores', async () => {
  const directory = createGitRepository({});
  for (const flags of [SHAPE, [...CONVENTION, '--evidence', 'b.ts:2'], MISTAKE, STALE])
    await runEvidenceCommand(directory, ['event', ...flags, '--json']);
  const ts = '2030-05-01T12:00:00+00:00';
  expect(
    readTree(directory)
      [INTAKE].trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual([
    {
      type: 'api_shape_learned',
      ts,
      endpoint: '/users',
      method: 'GET',
      requestSchema: null,
      responseSchema: { id: 'string' },
    },
    {
      type: 'convention_detected',
      ts,
      pattern: 'ids are uuids',
      evidence: ['a.ts:1', 'b.ts:2'],
      sampleSize: 2,
      scope: 'project',
    },
    {
      type: 'mistake_made',
      ts,
      errorCategory: 'invented',
      contextSource: null,
      correction: 'pay has no refund',
      recurrenceKey: 'refund',
    },
    { type: 'context_stale', ts, pagePath: 'a.md', field: 'f', expected: 'x', actual: 'y', evidence: 'a.ts:1' },
  ]);
  expect(runGitCommand(directory, 'status', '--porcelain')).toBe('');
});

it.each([
  [[...CONVENTION, '--evidence', 'a.ts:1'], '--evidence: needs two or more'],
  [SHAPE.slice(0, -2), '--response-schema: is missing'],
  [[...SHAPE.slice(0, -1), '{'], '--response-schema is not valid JSON'],
  [[...SHAPE.slice(0, -1), '{"token":"canary12345"}'], 'an assigned secret'],
  [MISTAKE.slice(0, -2), '--recurrence-key: is missing'],
])('rejects %j', async (flags, expectedMessage) => {
  const directory = createTempDirectory();
  expect(await runEvidenceCommand(directory, ['event', ...flags])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(expectedMessage),
  });
  expect(readTree(directory)).toEqual({});
});

it('shows the batch, writes only with --write, skips invalid lines, and never repeats or overwrites', async () => {
  const directory = createGitRepository({});
  const page = 'agents/knowledge/concepts/api-get-users.md';
  await runEvidenceCommand(directory, ['event', ...SHAPE]);
  appendFileSync(join(directory, INTAKE), '{"type":"api_sha');
  await runEvidenceCommand(directory, ['event', ...SHAPE]);
  expect((await runEvidenceCommand(directory, ['consolidate', '--json'])).json).toMatchObject({
    pages: [{ path: page, events: 1 }],
    skipped: [{ line: 2 }],
    written: false,
  });
  expect(runGitCommand(directory, 'status', '--porcelain')).toBe('');

  await runEvidenceCommand(directory, ['consolidate', '--write']);
  appendFileSync(join(directory, page), 'A note by the team.\n');
  expect((await runEvidenceCommand(directory, ['consolidate', '--json'])).json.pages).toEqual([]);
  await runEvidenceCommand(directory, ['event', ...SHAPE.slice(0, -1), '{"id":"number"}']);
  await runEvidenceCommand(directory, ['consolidate', '--write']);
  expect(readTree(directory)[page]).toMatch(/"string".*A note by the team.*"number"/s);
});

it('makes a package eligible for a card once a mistake about it is recorded', async () => {
  const directory = createTempDirectory({ ...INSTALLED_PACKAGE_FILES, 'src/app.ts': '' });
  const isCardEligible = async () =>
    (await runEvidenceCommand(directory, ['package', 'pay', '--json'])).json.card.worthy;
  expect(await isCardEligible()).toBe(false);
  await runEvidenceCommand(directory, ['event', ...MISTAKE]);
  expect(await isCardEligible()).toBe(true);
});

it('appends through no link to a file that it would create outside the repository', async () => {
  const [directory, outside] = [
    createTempDirectory({ 'agents/knowledge/intake/.gitignore': '*\n' }),
    createTempDirectory(),
  ];
  symlinkSync(join(outside, 'made'), join(directory, INTAKE));
  expect((await runEvidenceCommand(directory, ['event', ...MISTAKE])).code).toBe(1);
  expect(readTree(outside)).toEqual({});
});
