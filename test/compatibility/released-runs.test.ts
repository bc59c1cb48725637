import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import * as library from '../../src/index.ts';
import { resolvePackagePath } from '../../src/model/package.ts';
import { createTempDirectory, readJsonAtPath, readTree } from '../support/directories.ts';

// Each directory holds a run that a released version wrote, with its workspace. They are never recorded again.
const RELEASED = resolvePackagePath('test/fixtures/runs');

describe.each(readdirSync(RELEASED))('a run of %s', (version) => {
  function copyFixture() {
    const directory = createTempDirectory();
    cpSync(join(RELEASED, version), directory, { recursive: true });
    return { directory: join(directory, 'workspace'), run: join(directory, 'run') };
  }

  it('verifies, and opens with every artifact and every field', () => {
    const runPaths = copyFixture();
    const { ok, handoff } = library.verify(runPaths);
    expect([ok, handoff.artifacts.length]).toEqual([true, 10]);
    expect(Object.values(library.readArtifacts(runPaths.run))).toMatchObject(
      handoff.artifacts.map((file) => readJsonAtPath(runPaths.run, file)),
    );
  });

  it.each(['html', 'markdown', 'csv', 'import', 'mermaid'] as const)('renders as %s', async (format) => {
    expect(await library.renderReport(copyFixture().run, { format })).toContain('forecast-experiment');
  });

  it('parses again to the same findings and totals', async () => {
    const [stored, again] = [copyFixture(), copyFixture()];
    const before = library.readArtifacts(stored.run);
    const { artifacts, exitCode } = await library.parse({
      ...again,
      clock: library.systemClock(new Date(before.drift.generated_at)),
    });
    const getVerdicts = ({ drift }) => Object.fromEntries(drift.resources.map(({ id, verdict }) => [id, verdict]));
    expect([exitCode, getVerdicts(artifacts)]).toEqual([0, getVerdicts(before)]);
    expect(artifacts.spendProfile.totals).toMatchObject(before.spendProfile.totals);
  });

  it('has file names that Windows can hold, in any case', () => {
    const files = Object.keys(readTree(copyFixture().run));
    expect(
      files.filter((file) => !/^[\w./-]{1,100}$/.test(file) || /(^|\/)(con|prn|aux|nul|com\d|lpt\d)[./]/i.test(file)),
    ).toEqual([]);
    expect(new Set(files.map((file) => file.toLowerCase())).size).toBe(files.length);
  });
});

it('keeps the functions that the library has exported', () => {
  const released =
    'capture demo diffRuns discover findRun listRuns loadAllowlist parse planCapture planDiscover readArtifacts renderReport spend systemClock verify';
  expect(Object.keys(library)).toEqual(expect.arrayContaining(released.split(' ')));
});
