import { expect, it } from 'vitest';
import { PROVIDER_PRESENTERS } from '../../src/providers/registry.ts';
import { createTerminalStyle } from '../../src/report/terminal/style.ts';
import { formatSummaryLines } from '../../src/report/terminal/summary.ts';
import { buildExpectedResource, buildLiveResource, computeDriftReport } from '../drift/drift-inputs.ts';
import { NOW } from '../support/clock.ts';
import { buildSampleSpendLine, buildSampleSpendProfile } from './sample.ts';

function formatSummary(drift, style = createTerminalStyle(false, Number.POSITIVE_INFINITY), more = {}) {
  const overview = {
    run: 'run',
    artifacts: { drift, ...more },
    sources: [],
    gaps: drift.gaps,
    terraform: { roots: [], resources: 0 },
    files: [],
  };
  return formatSummaryLines(overview, NOW, style, PROVIDER_PRESENTERS);
}

it("shows a provider's escape codes and line breaks as text", () => {
  const injectionText = 'a\u001b[2J\nHANDOFF_OK\u202e';
  const lines = formatSummary(
    computeDriftReport(
      [buildExpectedResource('b', { code: { size: injectionText } })],
      [buildLiveResource(injectionText), buildLiveResource('b', { size: 1 })],
    ),
  );
  expect(lines.filter((line) => /[\p{Cc}\u202e]/u.test(line))).toEqual([]);
  expect(lines.filter((line) => line.includes('a\\u001b[2J\\nHANDOFF_OK\\u202e'))).toHaveLength(2);
});

it('folds to the width of the terminal, and loses no word', () => {
  const drift = computeDriftReport(
    [buildExpectedResource('a', { code: { size: 'small' }, state: { size: 'small' } })],
    [buildLiveResource('a', { size: 'large' })],
  );
  const narrow = formatSummary(drift, createTerminalStyle(false, 50));
  expect(narrow.filter((line) => line.length > 50)).toEqual([]);
  expect(narrow.join(' ').split(/ +/)).toEqual(formatSummary(drift).join(' ').split(/ +/));
});

it('never says "in sync" when nothing was compared', () => {
  const text = formatSummary(
    computeDriftReport([buildExpectedResource('a')], [], {
      getCoverage: () => ({ status: 'gap', reason: 'denied', note: '' }),
    }),
  ).join('\n');
  expect(text).toContain('Drift: nothing was compared. Every resource is set aside: 1 unverified.');
  expect(text).not.toContain('in sync');
});

it('says that no Terraform was found', () =>
  expect(formatSummary(computeDriftReport([], [buildLiveResource('a')]))).toContain('Inputs: no Terraform found'));

it('does not round one unmanaged resource in a thousand up to full coverage', () => {
  const names = Array.from({ length: 999 }, (_, n) => `n${n}`);
  expect(
    formatSummary(
      computeDriftReport(
        names.map((name) => buildExpectedResource(name)),
        [...names, 'stray'].map((name) => buildLiveResource(name)),
      ),
    ),
  ).toContain('  Terraform manages 99.9% of the live resources that were seen');
});

function spendSummary(profile): string {
  return formatSummary(computeDriftReport([], []), undefined, { spendProfile: profile }).join('\n');
}

it('shows the run rate whichever month is asked for, and no other month in place of that one', () => {
  const lines = [
    buildSampleSpendLine('Dynos', '25.00', { provider: 'heroku', basis: 'list_price' }),
    buildSampleSpendLine('Cloud SQL', '9.00'),
  ];
  const text = spendSummary(buildSampleSpendProfile(lines, { month: '2025-01' }));
  expect(text).toMatch(/Heroku +run rate +25\.00/);
  expect(text).not.toContain('9.00');
});

it('says that a source misses its total only when by over a cent', () => {
  const formatDifferenceText = (difference) =>
    spendSummary(
      buildSampleSpendProfile([buildSampleSpendLine('Cloud SQL', '9.00')], { reconciliation: [{ difference }] }),
    );
  expect(formatDifferenceText('-0.01')).not.toContain('misses');
  expect(formatDifferenceText('-0.02')).toContain('1 source misses its stated total.');
});
