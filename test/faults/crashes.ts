import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { startCloud } from '../cloud/server.ts';
import { buildCompanyFlags, COMPANY_ENV } from '../demo/workspace.ts';
import { startStocktake } from '../support/command.ts';
import { createEdgeCaseServices, createEdgeCaseWorkspace } from './edge-cases.ts';

const PRELOAD = `--import=${new URL('break-writes.js', import.meta.url).href}`;

/** Runs `discover` undisturbed, and returns the means to disturb it and to compare the resumed run with that one. */
export async function createCrashHarness() {
  const directory = mkdtempSync(join(tmpdir(), 'stocktake-crash-'));
  const cwd = createEdgeCaseWorkspace(join(directory, 'workspace'));
  const run = join(directory, 'run');
  const cloud = await startCloud([]);

  function startDiscover(env = {}, flags: string[] = []) {
    return startStocktake(['discover', '--run', run, ...buildCompanyFlags(cloud), ...flags], {
      cwd,
      env: { ...COMPANY_ENV, ...env },
    });
  }

  function resetRun() {
    rmSync(run, { recursive: true, force: true });
    cloud.services = createEdgeCaseServices();
    cloud.requests = [];
  }

  function readRunFiles(): Map<string, string> {
    const files = readdirSync(run, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = files.map(({ parentPath, name }) => join(parentPath, name));
    return new Map(
      paths.map((path) => [relative(run, path), readFileSync(path, 'utf8').replace(/"run_id": ".*"/, '')]),
    );
  }

  resetRun();
  const { stderr } = await startDiscover({ NODE_OPTIONS: PRELOAD, BREAK_WRITE: 'kill:1e9' }).result;
  const writeCount = Number(/changes: (\d+)/.exec(stderr)![1]);
  const requestCount = cloud.requests.length;
  const baselineFiles = readRunFiles();

  /** Resumes, and lists the files that differ from the undisturbed run's. */
  async function resumeRun(): Promise<string[]> {
    const { code, stderr } = await startDiscover({}, ['--resume']).result;
    if (code !== 0) return [`resuming exited ${code}: ${stderr}`];
    const resumedFiles = readRunFiles();
    return [...new Set([...baselineFiles.keys(), ...resumedFiles.keys()])].filter(
      (file) => baselineFiles.get(file) !== resumedFiles.get(file),
    );
  }

  function injectWriteFault(faultType: 'kill' | 'full', writeIndex: number) {
    resetRun();
    return startDiscover({ NODE_OPTIONS: PRELOAD, BREAK_WRITE: `${faultType}:${writeIndex}` }).result;
  }

  async function closeHarness() {
    await cloud.close();
    rmSync(directory, { recursive: true, force: true });
  }
  return {
    cloud,
    run,
    changes: writeCount,
    requests: requestCount,
    start: startDiscover,
    reset: resetRun,
    breakAt: injectWriteFault,
    resume: resumeRun,
    close: closeHarness,
  };
}
