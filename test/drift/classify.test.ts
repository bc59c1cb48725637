import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { driftReportSchema } from '../../src/model/drift-report.ts';
import { UNKNOWN, Unknown } from '../../src/model/partial.ts';
import { buildExpectedResource, buildLiveResource, computeDriftReport } from './drift-inputs.ts';

const getVerdicts = (report) =>
  Object.fromEntries(report.resources.map(({ name, verdict, reason }) => [name, `${verdict} ${reason}`]));
const buildBlocker = (overrides) => ({
  root: '.',
  reason: 'absent_module',
  message: 'Not downloaded.',
  advice: 'Run init.',
  at: null,
  clouds: null,
  types: null,
  scopes: null,
  ...overrides,
});

describe('a declared resource that is not live', () => {
  it('is missing after a complete listing, with the reason', () => {
    const expectedResources = [
      buildExpectedResource('gone', { state: {} }),
      buildExpectedResource('new', { code: {}, pending: 'not_applied' }),
      buildExpectedResource('plain', { code: {} }),
    ];
    expect(getVerdicts(computeDriftReport(expectedResources, []))).toEqual({
      gone: 'missing deleted_outside_terraform',
      new: 'missing not_applied',
      plain: 'missing not_found',
    });
  });

  it.each([
    ['unverified denied', { getCoverage: () => ({ status: 'gap', reason: 'denied', note: '' }) }],
    ['out_of_scope not_asked', { getCoverage: () => ({ status: 'out_of_scope' }) }],
    ['unverified not_captured', { captured: false }],
  ])('is %s without one', (verdict, inputOverrides) =>
    expect(getVerdicts(computeDriftReport([buildExpectedResource('a')], [], inputOverrides))).toEqual({ a: verdict }),
  );

  it('is never missing when its project or its count is unknown', () => {
    const expectedResources = [
      buildExpectedResource('a', { scope: UNKNOWN }),
      buildExpectedResource('b', { instances: 'unknown' }),
    ];
    expect(getVerdicts(computeDriftReport(expectedResources, []))).toEqual({
      a: 'unverified unknown_scope',
      b: 'unverified unknown_count',
    });
  });
});

describe('a live resource that nothing declares', () => {
  it('is unmanaged, with its import id', () => {
    expect(
      computeDriftReport([buildExpectedResource('a')], [buildLiveResource('a'), buildLiveResource('b')]).resources[0],
    ).toMatchObject({
      name: 'b',
      verdict: 'unmanaged',
      import_id: 'b',
      address: null,
    });
  });

  it('is unverified, and drift is not assessed, without any Terraform', () => {
    const report = computeDriftReport([], [buildLiveResource('a')]);
    expect([report.assessed, getVerdicts(report)]).toEqual([false, { a: 'unverified no_terraform' }]);
  });

  it('keeps a high severity without any Terraform, and no lower one', () => {
    const exposed = { defaultVerdict: { verdict: 'unmanaged', reason: 'not_declared', severity: 'high' } };
    expect(
      computeDriftReport([], [buildLiveResource('a'), buildLiveResource('b', {}, exposed)]).resources.map(
        ({ severity }) => severity,
      ),
    ).toEqual(['high', 'none']);
  });

  it('is unverified only if an unknown name could be its own', () => {
    const report = computeDriftReport(
      [buildExpectedResource(new Unknown(['app-', '-db']))],
      [buildLiveResource('app-eu-db'), buildLiveResource('app-db'), buildLiveResource('app-us-db', {}, { scope: 'q' })],
    );
    expect(getVerdicts(report)).toEqual({
      'app-*-db': 'unverified unknown_name',
      'app-eu-db': 'unverified unknown_name',
      'app-db': 'unmanaged not_declared',
      'app-us-db': 'unmanaged not_declared',
    });
    expect(report.resources.find(({ name }) => name === 'app-eu-db').likely).toBe('unmanaged');
  });

  it.each([
    [{}, 'unverified'],
    [{ scopes: ['p'], types: ['google_thing'] }, 'unverified'],
    [{ scopes: ['q'] }, 'unmanaged'],
    [{ types: ['google_other'] }, 'unmanaged'],
    [{ clouds: ['heroku'] }, 'unmanaged'],
    [{ names: ['b'] }, 'unverified'],
    [{ names: ['c', new Unknown(['x', ''])] }, 'unmanaged'],
  ])('beside a blocker bounded by %j is %s', (bounds, verdict) => {
    const report = computeDriftReport([buildExpectedResource('a')], [buildLiveResource('a'), buildLiveResource('b')], {
      blockers: [buildBlocker(bounds)],
    });
    expect(report.resources[0].verdict).toBe(verdict);
    expect(report.gaps.some(({ closable }) => closable)).toBe(verdict === 'unverified');
  });

  it('has one closable gap for duplicate blockers, when only the first could own it', () => {
    const blockers = [buildBlocker({ names: ['b'] }), buildBlocker({ names: ['c'] })];
    expect(computeDriftReport([], [buildLiveResource('b')], { blockers }).gaps).toMatchObject([{ closable: true }]);
  });
});

describe('matching', () => {
  it('goes by alias first, so that a rename is one resource', () => {
    const report = computeDriftReport(
      [buildExpectedResource('old', { overrides: { aliases: ['uuid'] } })],
      [buildLiveResource('new', {}, { aliases: ['uuid'] })],
    );
    expect(getVerdicts(report)).toEqual({ new: 'in_sync fields_agree' });
  });

  it('goes by name when the project is unknown and there is one candidate', () => {
    const expectedResources = [buildExpectedResource('a', { scope: UNKNOWN })];
    expect(computeDriftReport(expectedResources, [buildLiveResource('a')]).summary.in_sync).toBe(1);
    expect(
      computeDriftReport(expectedResources, [buildLiveResource('a'), buildLiveResource('a', {}, { scope: 'q' })])
        .summary,
    ).toMatchObject({
      in_sync: 0,
      unverified: 3,
    });
  });

  it('reports one finding for a resource that two states own', () => {
    const expectedResources = ['one', 'two'].map((root) =>
      buildExpectedResource('a', { state: {}, address: `${root}::google_thing.a` }),
    );
    expect(computeDriftReport(expectedResources, [buildLiveResource('a')]).resources).toMatchObject([
      { verdict: 'changed', reason: 'owned_twice', notes: [expect.stringContaining('two::')] },
    ]);
  });

  it('does not merge two roots that declare one resource from source alone', () => {
    const expectedResources = ['one', 'two'].map((root) =>
      buildExpectedResource('a', { code: {}, address: `${root}::google_thing.a` }),
    );
    expect(getVerdicts(computeDriftReport(expectedResources, [buildLiveResource('a')]))).toEqual({
      a: 'unverified claimed_twice',
    });
  });

  it('gives each shared expected resource its own finding and id', () => {
    const expectedResources = ['x', 'y'].map((address) =>
      buildExpectedResource('a', { state: {}, address, overrides: { shared: true } }),
    );
    expect(
      computeDriftReport(expectedResources, [buildLiveResource('a')]).resources.map(({ id, verdict }) => [id, verdict]),
    ).toEqual([
      ['gcp:thing/p/a', 'in_sync'],
      ['gcp:thing/p/a#2', 'in_sync'],
    ]);
  });
});

describe('the report', () => {
  const platform = { defaultVerdict: { verdict: 'platform_owned', reason: 'default', severity: 'none' } };
  const live = [
    buildLiveResource('a'),
    buildLiveResource('b', { size: 2 }),
    buildLiveResource('c'),
    buildLiveResource('x-1'),
    buildLiveResource('default', {}, platform),
  ];
  const expectedResources = [
    buildExpectedResource('a'),
    buildExpectedResource('b', { code: { size: 1 } }),
    buildExpectedResource('gone'),
    buildExpectedResource(new Unknown(['x-', ''])),
  ];

  it('gives coverage excluding and including unverified resources, without platform-owned ones', () => {
    expect(driftReportSchema.parse(computeDriftReport(expectedResources, live)).summary.terraform_coverage).toEqual({
      low: 0.5,
      high: 0.75,
    });
  });

  it('is the same in any order of its inputs', async () => {
    const shuffleItems = (items) => fc.shuffledSubarray(items, { minLength: items.length });
    await fc.assert(
      fc.property(shuffleItems(expectedResources), shuffleItems(live), (shuffledExpected, shuffledLive) => {
        expect(computeDriftReport(shuffledExpected, shuffledLive)).toEqual(computeDriftReport(expectedResources, live));
      }),
      { seed: 3, numRuns: 50 },
    );
  });
});
