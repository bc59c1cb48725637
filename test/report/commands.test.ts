import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { diffRuns } from '../../src/api/diff.ts';
import { writeReport } from '../../src/pipeline/report-file.ts';
import { runStocktake } from '../support/command.ts';
import { createTempDirectory, readTree, writeFiles } from '../support/directories.ts';
import { createTempRun, parseCsvRows, renderTestReport } from './render.ts';
import { buildSampleArtifacts, buildSampleFinding, buildTypicalRun, writeRun } from './sample.ts';

describe('stocktake report', () => {
  it("prints the newest run's report, writes a workbook to --out, and leaves the run as it was", async () => {
    const workspace = createTempDirectory();
    const run = writeRun(join(workspace, '.migration', '0310-0930'), buildTypicalRun());
    const before = readTree(run);
    const [csv, xlsx] = await Promise.all([
      runStocktake(['report', workspace, '--format', 'csv', '--table', 'gaps']),
      runStocktake(['report', '--format', 'xlsx', '--out', 'out/book.xlsx'], { cwd: workspace }),
    ]);
    expect(csv).toMatchObject({ code: 0, stderr: '' });
    expect(parseCsvRows(csv.stdout)).toMatchObject([{ scope: 'zorbix-data' }]);
    expect(xlsx).toEqual({ code: 0, stdout: '', stderr: 'Wrote out/book.xlsx\n' });
    expect(readFileSync(join(workspace, 'out/book.xlsx'), 'latin1')).toMatch(/^PK/);
    expect(readTree(run)).toEqual(before);
  });

  it('ships a page whose script is the built one', async () => {
    const { stdout } = await runStocktake(['report', '--run', createTempRun(buildTypicalRun()), '--format', 'html']);
    const script = /<script>(.*)<\/script>/s.exec(stdout)![1];
    const declared = new Set([...script.matchAll(/^function (\w+)/gm)].map(([, name]) => name));
    const source = readFileSync(new URL('../../src/report/html/browser.ts', import.meta.url), 'utf8');
    expect(declared).toEqual(new Set([...source.matchAll(/^function (\w+)/gm)].map(([, name]) => name)));
  });

  it('exits 2 for a format that it does not know, naming those that it does', async () => {
    const { code, stderr } = await runStocktake(['report', '--format', 'pdf']);
    expect(code).toBe(2);
    expect(stderr).toContain('html, markdown, csv, xlsx, focus, mermaid, import');
  });

  it('refuses --table with another format, a run that was not parsed, and a damaged artifact', async () => {
    await expect(renderTestReport(buildTypicalRun(), 'html', { table: 'spend' })).rejects.toMatchObject({
      exitCode: 2,
    });
    await expect(renderTestReport({}, 'html')).rejects.toThrow('stocktake parse');
    await expect(renderTestReport({ drift: { format_version: 1 } }, 'html')).rejects.toThrow(
      /drift-report.json.*generated_at/,
    );
    await expect(renderTestReport({ drift: { format_version: 2 } }, 'html')).rejects.toThrow('format_version 2');
  });

  it.each([
    ['drift-report.json', 'parse'],
    ['spend-profile.json', 'spend'],
  ])('names the command that writes a damaged %s again, as diff does', async (file, command) => {
    const run = createTempRun(buildTypicalRun());
    writeFiles(run, { [file]: '{"format_version": 1,' });
    const advice = `it ends early\nTo write it again, run this in the workspace that it describes: stocktake ${command} --run ${run}`;
    await expect(renderTestReport(run, 'html')).rejects.toThrow(advice);
    expect(() => diffRuns(run, run)).toThrow(advice);
  });

  it('never writes into the run, even through a link, nor over a directory', () => {
    const [run, elsewhere] = [createTempRun({}), createTempDirectory()];
    symlinkSync(run, join(elsewhere, 'link'), 'junction');
    for (const out of [join(run, 'a', 'r.html'), join(elsewhere, 'link', 'r.html')]) {
      expect(() => writeReport(out, 'x', run)).toThrow('inside the run');
    }
    expect(() => writeReport(elsewhere, 'x', run)).toThrow('is a directory');
    expect(readdirSync(run)).toEqual(['.phase-status.json']);
    expect(existsSync(join(elsewhere, 'r.html'))).toBe(false);
  });
});

it('stocktake diff prints what changed, as text and as JSON', async () => {
  const runs = [[], [buildSampleFinding('stray', 'unmanaged')]].map((more) =>
    createTempRun(buildSampleArtifacts([buildSampleFinding('steady', 'in_sync'), ...more])),
  );
  const [text, json] = await Promise.all([runStocktake(['diff', ...runs]), runStocktake(['diff', ...runs, '--json'])]);
  expect(text).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('New findings: 1\n  + google_storage_bucket stray in zorbix-prod'),
  });
  expect(JSON.parse(json.stdout).findings).toMatchObject({ new: [{ name: 'stray', before: null }], resolved: [] });
  expect(json.stdout).not.toContain('steady');
});

it('stocktake diff says which run has a capture that cannot be read', () => {
  const [intactRun, damaged] = [createTempRun(buildTypicalRun()), createTempRun(buildTypicalRun())];
  writeFiles(damaged, { 'live-capture/manifest.json': '{' });
  expect(diffRuns(intactRun, damaged).diagnostics).toMatchObject([
    { severity: 'warning', file: join(damaged, 'live-capture/manifest.json') },
  ]);
});
