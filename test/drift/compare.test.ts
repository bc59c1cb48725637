import { describe, expect, it } from 'vitest';
import { caseInsensitive, createListNormalizer, createSetNormalizer } from '../../src/drift/normalizers.ts';
import { UNKNOWN } from '../../src/model/partial.ts';
import { buildExpectedResource, buildLiveResource, computeDriftReport } from './drift-inputs.ts';

const computeFinding = (declared, data, live = {}) =>
  computeDriftReport([buildExpectedResource('a', declared)], [buildLiveResource('a', data, live)]).resources[0];
const buildFields = (more) => [{ field: 'size', live: 'size', severity: 'low', ...more }];
const at = { file: 'main.tf', line: 9 };

describe('the cause of a difference', () => {
  it.each([
    ['changed_outside_terraform', { size: 1 }, { size: 1 }, 2],
    ['changed_outside_terraform', {}, { size: 1 }, 2],
    ['not_applied', { size: 2 }, { size: 1 }, 1],
    ['state_stale', { size: 2 }, { size: 1 }, 2],
    ['undetermined', { size: 1 }, { size: 2 }, 3],
    ['undetermined', { size: 1 }, null, 2],
    ['undetermined', null, { size: 1 }, 2],
    ['undetermined', { size: UNKNOWN }, { size: 1 }, 2],
  ])('is %s for code %j, state %j and live %j', (cause, code, state, size) => {
    expect(computeFinding({ code, state }, { size })).toMatchObject({
      verdict: 'changed',
      differences: [{ field: 'size', live: size, cause }],
    });
  });
});

describe('a field is not compared', () => {
  it.each([
    ['when only the live side has it', { code: {} }],
    ['when the source sets it to null', { code: { size: null } }],
    ['when its value is unknown', { code: { size: [1, UNKNOWN] } }],
    [
      'when the platform moves it and only state records it',
      { code: {}, state: { size: 1 }, fields: buildFields({ onlyIfInCode: true }) },
    ],
  ])('%s', (_, declared) =>
    expect(computeFinding(declared, { size: 2 })).toMatchObject({ verdict: 'in_sync', compared_fields: [] }),
  );

  it('when the capture did not retain it', () => {
    expect(computeFinding({ code: { size: 1 } }, {}, { isPathCaptured: () => false })).toMatchObject({
      verdict: 'in_sync',
      compared_fields: [],
    });
  });

  it('when its call failed, and the resource is then unverified', () => {
    const getReadFailure = () => ({ reason: 'denied', note: 'Denied.' });
    expect(computeFinding({ code: { size: 1 } }, {}, { getReadFailure })).toMatchObject({
      verdict: 'unverified',
      reason: 'denied',
      likely: 'in_sync',
    });
  });
});

describe('normalization', () => {
  it.each([
    [null, {}, {}],
    ['', undefined, {}],
    [10, '10', {}],
    [false, undefined, { apiDefault: false }],
    ['caf\u00e9', 'cafe\u0301', {}],
    ['standard-1x', 'Standard-1X', { rule: caseInsensitive }],
    [['a', 'b'], ['b', 'a', 'a'], { rule: createSetNormalizer() }],
    [{ a: 1, b: 2 }, { b: 2, a: 1 }, {}],
  ])('%j equals %j', (size, live, more) => {
    expect(computeFinding({ state: { size }, fields: buildFields(more) }, { size: live })).toMatchObject({
      verdict: 'in_sync',
      compared_fields: ['size'],
    });
  });

  it.each([
    [null, { a: '1' }, {}],
    [true, undefined, { apiDefault: false }],
    [['a', 'b'], ['b', 'a'], { rule: createListNormalizer() }],
  ])('%j differs from %j', (size, live, more) => {
    expect(computeFinding({ state: { size }, fields: buildFields(more) }, { size: live }).verdict).toBe('changed');
  });

  it('reads a single block as its value', () => {
    const fields = [{ field: 'settings.tier', live: 'settings.tier', severity: 'low' }];
    expect(
      computeFinding({ state: { settings: [{ tier: 'a' }] }, fields }, { settings: { tier: 'b' } }).differences,
    ).toMatchObject([{ state: 'a', live: 'b' }]);
  });
});

describe('an accepted difference', () => {
  it.each([[['size']], [[]]])('under ignore_changes %j is in sync, citing the line', (path) => {
    expect(computeFinding({ code: { size: 1 }, ignoreChanges: [{ path, at }] }, { size: 2 })).toMatchObject({
      verdict: 'in_sync',
      reason: 'ignore_changes',
      notes: [expect.stringContaining('main.tf:9')],
    });
  });

  it('under one ignored map key leaves the other keys compared', () => {
    const declared = { code: { size: { a: 1, b: 1 } }, ignoreChanges: [{ path: ['size', 'a'], at }] };
    expect(computeFinding(declared, { size: { a: 2, b: 1 } }).reason).toBe('ignore_changes');
    expect(computeFinding(declared, { size: { a: 2, b: 2 } }).verdict).toBe('changed');
  });

  it('from expected growth is in sync, and shrinking is not', () => {
    const declared = {
      code: { size: 5 },
      fields: buildFields({ tolerate: (was, is) => (is > was ? 'It grew.' : null) }),
    };
    expect(computeFinding(declared, { size: 9 })).toMatchObject({
      verdict: 'in_sync',
      reason: 'expected_growth',
      notes: ['It grew.'],
    });
    expect(computeFinding(declared, { size: 2 }).verdict).toBe('changed');
  });
});
