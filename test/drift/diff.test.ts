import { describe, expect, it } from 'vitest';
import { diffRuns } from '../../src/api/diff.ts';
import { formatRunDiffLines } from '../../src/report/terminal/diff.ts';
import { createTerminalStyle } from '../../src/report/terminal/style.ts';
import { buildInjectionRun, createTempRun } from '../report/render.ts';
import {
  buildSampleArtifacts,
  buildSampleDifference,
  buildSampleFinding,
  buildSampleGap,
  buildSampleManifest,
  buildSampleSpendLine,
  buildSampleSpendProfile,
  buildTypicalRun,
  DENIED_CAPTURE,
} from '../report/sample.ts';
import { writeFiles } from '../support/directories.ts';

const diff = (old, now) => diffRuns(createTempRun(old), createTempRun(now));
const formatChanges = (changes) => formatRunDiffLines(changes, createTerminalStyle(false, 100)).join('\n');

/** The names in each group that has any. */
function listGroupNames(groups) {
  return Object.fromEntries(
    Object.entries(groups).flatMap(([key, all]) => (all.length ? [[key, all.map(({ name }) => name)]] : [])),
  );
}

const inSyncFinding = buildSampleFinding('steady', 'in_sync');
const unmanagedFinding = buildSampleFinding('stray', 'unmanaged');
const resized = buildSampleFinding('db', 'changed', {
  differences: [buildSampleDifference('storage_class', 'A', 'B')],
});

describe('findings', () => {
  it('lists nothing when nothing changed', () => {
    const changes = diff(buildTypicalRun(), buildTypicalRun());
    expect([changes.findings, changes.resources, changes.spend, changes.gaps].flatMap(Object.values).flat()).toEqual(
      [],
    );
    expect(formatChanges(changes)).toContain('No change');
  });

  it('finds one new bucket, and leaves the findings of a newly denied project unverified', () => {
    const [lost, declared] = [
      buildSampleFinding('lost', 'unmanaged', { scope: 'shut' }),
      buildSampleFinding('sql', 'missing', { scope: 'shut' }),
    ];
    const now = buildSampleArtifacts(
      [inSyncFinding, unmanagedFinding, { ...declared, verdict: 'unverified', reason: 'denied' }],
      {
        drift: { gaps: [buildSampleGap('shut')] },
        manifest: buildSampleManifest({ 'zorbix-prod': true, shut: DENIED_CAPTURE }),
      },
    );
    const changes = diff(buildSampleArtifacts([inSyncFinding, lost, declared]), now);
    expect(listGroupNames(changes.findings)).toEqual({ new: ['stray'], unverified: ['lost', 'sql'] });
    expect(listGroupNames(changes.resources)).toEqual({ added: ['stray'], unverified: ['lost'] });
    expect(changes.gaps.opened).toHaveLength(1);
    expect(formatChanges(changes)).not.toMatch(/resolved|steady|removed/i);
  });

  it('resolves what was deleted, imported, corrected or no longer declared', () => {
    const old = buildSampleArtifacts([
      inSyncFinding,
      unmanagedFinding,
      resized,
      buildSampleFinding('adopted', 'unmanaged'),
      buildSampleFinding('dropped', 'missing'),
    ]);
    const changes = diff(
      old,
      buildSampleArtifacts([
        inSyncFinding,
        buildSampleFinding('db', 'in_sync'),
        buildSampleFinding('adopted', 'in_sync'),
      ]),
    );
    expect(listGroupNames(changes.findings)).toEqual({ resolved: ['stray', 'db', 'adopted', 'dropped'] });
  });

  it('resolves a deletion that the same call shows, although another call failed', () => {
    const now = buildSampleArtifacts([inSyncFinding], {
      drift: { gaps: [buildSampleGap('zorbix-prod', { kind: 'sql', reason: 'disabled' })] },
    });
    expect(listGroupNames(diff(buildSampleArtifacts([inSyncFinding, unmanagedFinding]), now).findings)).toEqual({
      resolved: ['stray'],
    });
  });

  const covers = { kinds: ['bucket'], scope: 'zorbix-prod', locations: ['*'], unreachable: ['europe-west1'] };
  it.each([
    ['its project was not asked for', { manifest: buildSampleManifest({ elsewhere: true }) }],
    ['its listing failed and left no gap', { manifest: buildSampleManifest({ 'zorbix-prod': DENIED_CAPTURE }) }],
    [
      'another method did not list its kind',
      {
        manifest: buildSampleManifest(
          { 'zorbix-prod': { key: 'other', covers: { ...covers, kinds: ['vm'], unreachable: [] } } },
          { method: 'asset_list' },
        ),
      },
    ],
    ['nothing was captured', { manifest: undefined }],
    [
      'the capture is an export not said to be complete',
      { manifest: buildSampleManifest({ 'zorbix-prod': true }, { method: 'asset_export' }) },
    ],
    [
      'another account made the capture',
      { manifest: buildSampleManifest({ '*': true }, { account: 'guest@example.com' }) },
    ],
    [
      'its region was unreachable',
      {
        manifest: buildSampleManifest({ 'zorbix-prod': { covers } }),
        drift: { gaps: [buildSampleGap('zorbix-prod')] },
      },
    ],
    [
      'the listing was cut short',
      {
        manifest: buildSampleManifest({ 'zorbix-prod': { status: 'partial' } }),
        drift: { gaps: [buildSampleGap(null, { reason: 'cut_short' })] },
      },
    ],
  ])('does not resolve an absent finding when %s', (_, overrides) => {
    expect(
      listGroupNames(
        diff(buildSampleArtifacts([inSyncFinding, unmanagedFinding]), buildSampleArtifacts([inSyncFinding], overrides))
          .findings,
      ),
    ).toEqual({
      unverified: ['stray'],
    });
  });

  it("resolves a deletion between a vendor CLI's captures only when the same file was made again", () => {
    const buildCliRun = (findings, file) => {
      const run = createTempRun(buildSampleArtifacts(findings, { manifest: undefined }));
      writeFiles(run, { 'live-capture/manifest.json': { project: 'zorbix-prod', captures: [{ file, status: 'ok' }] } });
      return run;
    };
    const old = buildCliRun(
      [inSyncFinding, { ...unmanagedFinding, evidence: { file: 'live-capture/buckets.json', position: '/0' } }],
      'buckets.json',
    );
    expect(listGroupNames(diffRuns(old, buildCliRun([inSyncFinding], 'buckets.json')).findings)).toEqual({
      resolved: ['stray'],
    });
    expect(listGroupNames(diffRuns(old, buildCliRun([inSyncFinding], 'sql.json')).findings)).toEqual({
      unverified: ['stray'],
    });
  });

  it('does not resolve a difference in a field that is no longer compared', () => {
    const { findings } = diff(
      buildSampleArtifacts([resized]),
      buildSampleArtifacts([buildSampleFinding('db', 'in_sync', { compared_fields: ['labels'] })]),
    );
    expect(findings.unverified).toMatchObject([{ note: 'No longer compared: storage_class.' }]);
  });

  it('does not resolve a missing resource whose Terraform was not read', () => {
    const other = buildSampleFinding('gone', 'missing', { state_file: 'other/a.tfstate', declared_at: null });
    expect(
      listGroupNames(
        diff(buildSampleArtifacts([inSyncFinding, other]), buildSampleArtifacts([inSyncFinding])).findings,
      ),
    ).toEqual({
      unverified: ['gone'],
    });
    const blocked = buildSampleArtifacts([inSyncFinding], {
      drift: { gaps: [buildSampleGap(null, { kind: null, reason: 'unreadable_state' })] },
    });
    expect(
      listGroupNames(
        diff(buildSampleArtifacts([inSyncFinding, buildSampleFinding('gone', 'missing')]), blocked).findings,
      ),
    ).toEqual({
      unverified: ['gone'],
    });
  });

  it('keeps what is ignored apart from what is resolved', () => {
    const now = buildSampleArtifacts([buildSampleFinding('stray', 'ignored', { source: 'live' })]);
    expect(listGroupNames(diff(buildSampleArtifacts([unmanagedFinding]), now).findings)).toEqual({
      ignored: ['stray'],
    });
  });

  it('calls drift changed when its values move, and not when its line or notes do', () => {
    const moved = { ...resized, differences: [buildSampleDifference('storage_class', 'A', 'C')] };
    expect(formatChanges(diff(buildSampleArtifacts([resized]), buildSampleArtifacts([moved])))).toMatch(
      /Changed findings: 1\n.*\n.*A → B\n.*A → C/,
    );
    const reworded = { ...resized, notes: ['Another note.'], declared_at: { file: 'x.tf', line: 99 } };
    expect(listGroupNames(diff(buildSampleArtifacts([resized]), buildSampleArtifacts([reworded])).findings)).toEqual(
      {},
    );
  });

  it('says when a new finding may only be newly visible', () => {
    const old = buildSampleArtifacts([inSyncFinding], {
      drift: { gaps: [buildSampleGap('zorbix-prod')] },
      manifest: buildSampleManifest({ 'zorbix-prod': DENIED_CAPTURE }),
    });
    const changes = diff(old, buildSampleArtifacts([inSyncFinding, unmanagedFinding]));
    expect(changes.findings.new[0]?.note).toContain('may have been there already');
    expect(changes.gaps.closed).toHaveLength(1);
  });
});

describe('resources', () => {
  const buildConfiguredRun = (config, overrides = {}) =>
    buildSampleArtifacts([buildSampleFinding('vm', 'in_sync', { config })], overrides);

  it('lists what was added, removed and reconfigured through Terraform', () => {
    expect(
      listGroupNames(
        diff(
          buildSampleArtifacts([inSyncFinding, buildSampleFinding('a', 'in_sync')]),
          buildSampleArtifacts([inSyncFinding, buildSampleFinding('b', 'in_sync')]),
        ).resources,
      ),
    ).toEqual({
      added: ['b'],
      removed: ['a'],
    });
    const changes = diff(
      buildConfiguredRun({ settings: [{ tier: 'small' }], labels: {} }),
      buildConfiguredRun({ settings: [{ tier: 'large' }] }),
    );
    expect(changes.resources.changed[0]?.settings).toEqual([
      { field: 'settings.tier', before: 'small', after: 'large' },
    ]);
  });

  it('takes a setting that is absent behind a gap for unknown', () => {
    const [before, after] = [{ name: 'vm', labels: { a: 'b' } }, { name: 'vm' }];
    expect(diff(buildConfiguredRun(before), buildConfiguredRun(after)).resources.changed).toHaveLength(1);
    expect(
      diff(buildConfiguredRun(before), buildConfiguredRun(after, { drift: { gaps: [buildSampleGap('zorbix-prod')] } }))
        .resources.changed,
    ).toEqual([]);
  });
});

describe('spend', () => {
  const buildSpendArtifacts = (...lines) => ({ spendProfile: buildSampleSpendProfile(lines) });

  it('gives exact changes with the lines behind them', () => {
    const { spend } = diff(
      buildSpendArtifacts(buildSampleSpendLine('SQL', '0.10'), buildSampleSpendLine('Run', '5.00')),
      buildSpendArtifacts(buildSampleSpendLine('SQL', '0.30'), buildSampleSpendLine('Run', '5.00')),
    );
    expect(spend.changed).toMatchObject([
      { before: '5.10', after: '5.30', change: '0.20', lines: [{ service: 'SQL', change: '0.20' }] },
    ]);
  });

  it('takes a month, a currency or a basis that one run lacks for unknown, not zero', () => {
    const changes = diff(
      buildSpendArtifacts(buildSampleSpendLine('SQL', '9.00')),
      buildSpendArtifacts(buildSampleSpendLine('SQL', '7.00', { basis: 'invoiced' })),
    );
    expect(changes.spend).toMatchObject({
      new: [{ before: null, change: null }],
      changed: [],
      unverified: [{ after: null, change: null }],
    });
  });

  it('marks a change against a month that is incomplete', () => {
    expect(
      formatChanges(
        diff(
          buildSpendArtifacts(buildSampleSpendLine('SQL', '9.00')),
          buildSpendArtifacts(buildSampleSpendLine('SQL', '4.00', { complete: false })),
        ),
      ),
    ).toContain('not a whole month: $9.00 → $4.00 (-$5.00)');
  });
});

it('sends no control character to the terminal', () => {
  const text = formatChanges(diff(buildSampleArtifacts([inSyncFinding]), buildInjectionRun()));
  expect(text).toContain('\\u001b[31mred');
  expect(text).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});

it('warns when the runs are given newest first, and refuses a run that was not parsed', () => {
  const later = buildSampleArtifacts([inSyncFinding], { drift: { generated_at: '2026-04-01T00:00:00.000Z' } });
  expect(diff(later, buildSampleArtifacts([inSyncFinding])).diagnostics[0]?.message).toContain(
    'Give the older run first',
  );
  expect(() => diff({}, later)).toThrow('no drift report and no spend');
});
