import { mkdtempSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemClock } from '../model/clock.ts';
import { resolvePackagePath } from '../model/package.ts';
import { openCaptures } from '../run/captures.ts';
import { withRun } from '../run/directory.ts';
import { runWrite, writeAtomic } from '../run/files.ts';
import { type ParseResult, parse } from './parse.ts';
import { renderReport } from './report.ts';

export interface Demo {
  result: ParseResult;
  /** A copy of the sample company's repository, with the run inside it. */
  workspace: string;
  /** The HTML report. */
  report: string;
  /** When the sample was captured, which the demo takes as the present. */
  now: Date;
}

/** Parses the sample run in a new temporary directory, and writes its HTML report there. */
export async function demo(): Promise<Demo> {
  const sampleRun = resolvePackagePath('captures/run');
  const now = new Date(openCaptures(sampleRun).getSources()[0]?.captured_at ?? Date.now());
  const directory = realpathSync(runWrite(tmpdir(), () => mkdtempSync(join(tmpdir(), 'stocktake-demo-'))));
  const workspace = join(directory, 'larkspur');
  copyDirectory(resolvePackagePath('captures/workspace'), workspace);
  await withRun({ workspace, use: 'fresh', now }, async (run) => copyDirectory(sampleRun, run));

  const result = await parse({ directory: workspace, clock: systemClock(now) });
  const report = join(directory, 'report.html');
  writeAtomic(report, await renderReport(result.run, { format: 'html', now }));
  return { result, workspace, report, now };
}

/** Not `cpSync`, which would carry over the modes of a read-only install. */
function copyDirectory(source: string, destination: string): void {
  for (const entry of readdirSync(source, { withFileTypes: true })) {
    if (entry.isDirectory()) copyDirectory(join(source, entry.name), join(destination, entry.name));
    else writeAtomic(join(destination, entry.name), readFileSync(join(source, entry.name)));
  }
}
