import { describe, expect, it } from 'vitest';
import { listNewFindings } from '../../src/drift/baseline.ts';
import { createIgnoreRuleSet } from '../../src/drift/ignore.ts';
import { DRIFT_MESSAGES } from '../../src/drift/messages.ts';
import { withMessages } from '../../src/model/message.ts';
import { buildSampleDifference, buildSampleDriftReport, buildSampleFinding, NOW } from '../report/sample.ts';

const buildRuleSet = (...rules) =>
  createIgnoreRuleSet(
    rules.map((rule, index) => ({ reason: 'Agreed', line: index + 2, ...rule })),
    NOW,
  );
const tier = buildSampleDifference('settings.tier', 'small', 'large', { severity: 'high' });
const labels = buildSampleDifference('labels', { a: '1' }, { a: '2' }, { severity: 'low' });
const database = buildSampleFinding('db', 'changed', { severity: 'high', differences: [tier, labels] });

describe('ignore rules', () => {
  it('accepts a finding that every pattern matches, and cites the rule', () => {
    const rules = buildRuleSet({ provider: 'gcp', scope: 'zorbix-*', name: 'tmp-*', expires: '2026-03-10' });
    expect(rules.apply(buildSampleFinding('tmp-1', 'unmanaged'))).toMatchObject({
      verdict: 'ignored',
      severity: 'none',
      notes: ['Ignored by the rule at .stocktake.yaml:2 until 2026-03-10: Agreed'],
    });
    for (const miss of [
      buildSampleFinding('xtmp-1', 'unmanaged'),
      buildSampleFinding('tmp-1', 'unmanaged', { scope: 'other' }),
    ]) {
      expect(rules.apply(miss)).toBe(miss);
    }
    expect(rules.getRuleStatuses(true)).toMatchObject([{ status: 'used', matched: 1 }]);
  });

  it('lets * cross slashes and dots, and takes every other character literally', () => {
    const getVerdict = (name, pattern) =>
      buildRuleSet({ name: pattern }).apply(buildSampleFinding(name, 'unmanaged')).verdict;
    expect(getVerdict('roles/viewer user:ops@example.com', '*@example.com')).toBe('ignored');
    expect(getVerdict('axb', 'a.b')).toBe('unmanaged');
    expect(getVerdict('ab', 'a[b]')).toBe('unmanaged');
  });

  it('takes away only the field that it names, and the severity follows', () => {
    expect(buildRuleSet({ field: 'settings' }).apply(database)).toMatchObject({
      verdict: 'changed',
      severity: 'low',
      differences: [labels],
    });
    expect(buildRuleSet({ field: 'settings.*' }, { field: 'labels' }).apply(database).verdict).toBe('ignored');
    expect(buildRuleSet({ field: 'setting' }).apply(database)).toBe(database);
  });

  it('does not hide an unmanaged resource or double ownership behind a field', () => {
    const rules = buildRuleSet({ field: '*' });
    expect(rules.apply(buildSampleFinding('b', 'unmanaged')).verdict).toBe('unmanaged');
    expect(rules.apply({ ...database, reason: 'owned_twice' })).toMatchObject({
      verdict: 'changed',
      severity: 'medium',
    });
  });

  it('can accept a platform default that has a severity, and leaves the others', () => {
    const rules = buildRuleSet({});
    expect(rules.apply(buildSampleFinding('ssh', 'platform_owned', { severity: 'medium' })).verdict).toBe('ignored');
    expect(rules.apply(buildSampleFinding('icmp', 'platform_owned')).verdict).toBe('platform_owned');
  });

  it('stops applying the day after it expires, and says so on the finding and as a warning', () => {
    const rules = buildRuleSet({ name: 'db', expires: '2026-03-09' });
    expect(rules.apply(database)).toMatchObject({
      verdict: 'changed',
      notes: ['The ignore rule at .stocktake.yaml:2 covered this until 2026-03-09.'],
    });
    expect(rules.getRuleWarnings(true)).toMatchObject([
      { line: 2, message: expect.stringContaining('expired on 2026-03-09') },
    ]);
  });

  it('adds the code of each note at the index of its text', () => {
    const rules = buildRuleSet({ field: 'labels' }, { name: 'db', expires: '2026-03-09' });
    const notes = ['A note without a code.', DRIFT_MESSAGES.notInState()];
    const finding = rules.apply({ ...database, ...withMessages({ notes }) });
    expect(finding.notes.slice(1, 3)).toEqual(notes.map(String));
    expect(finding.messages.notes).toMatchObject([
      { code: 'drift.field_ignored', parameters: { field: 'labels', reason: 'Agreed' } },
      null,
      { code: 'drift.not_in_state' },
      { code: 'drift.rule_expired' },
    ]);
  });

  it('reports an unused rule, but not when nothing was compared', () => {
    const rules = buildRuleSet({ name: 'db' }, { name: 'db', field: 'labels' }, { name: 'gone' });
    rules.apply(database);
    expect(rules.getRuleWarnings(true)).toMatchObject([{ line: 4, message: expect.stringContaining('unused') }]);
    expect(rules.getRuleWarnings(false)).toEqual([]);
  });
});

describe('a baseline', () => {
  const isNew = (before, after) =>
    listNewFindings(buildSampleDriftReport(before ? [before] : []), buildSampleDriftReport([after])).length === 1;
  const withDifferences = (...differences) => ({ ...database, differences });

  it.each([
    ['a resource that it lacks', null, buildSampleFinding('b', 'unmanaged')],
    ['another verdict', database, buildSampleFinding('db', 'missing')],
    ['a finding that was ignored', buildSampleFinding('b', 'ignored'), buildSampleFinding('b', 'unmanaged')],
    ['a further field', withDifferences(labels), database],
    ['a field that moved again', withDifferences(tier), withDifferences({ ...tier, live: 'huge' })],
    [
      'an unmanaged resource that became more severe',
      buildSampleFinding('b', 'unmanaged', { severity: 'medium' }),
      buildSampleFinding('b', 'unmanaged', { severity: 'high' }),
    ],
    ['a second owner', database, { ...database, reason: 'owned_twice' }],
  ])('counts %s as new', (_, before, after) => expect(isNew(before, after)).toBe(true));

  it.each([
    [
      'a moved line and a new price',
      database,
      { ...database, declared_at: { file: 'x.tf', line: 1 }, monthly_cost: {} },
    ],
    [
      'notes that gained codes',
      { ...database, notes: [String(DRIFT_MESSAGES.notInState())] },
      { ...database, ...withMessages({ notes: [DRIFT_MESSAGES.notInState()] }) },
    ],
    ['a finding that shrank', database, withDifferences(tier)],
    ['a refreshed state', withDifferences(tier), withDifferences({ ...tier, state: 'large', cause: 'not_applied' })],
  ])('does not count %s', (_, before, after) => expect(isNew(before, after)).toBe(false));
});
