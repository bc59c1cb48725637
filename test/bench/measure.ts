import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { COMMAND, FAKE_CREDENTIALS, ISOLATED_ENV } from '../support/command.ts';

export interface Measurement {
  seconds: number;
  /** Peak resident memory, when it was asked for. */
  megabytes: number;
  stdout: string;
}

const REPORT_MEMORY =
  '--import=data:text/javascript,process.on("exit",()=>console.error("peak:"+process.resourceUsage().maxRSS))';

/** Times a program from its start to its end. */
export async function measureProgram(
  program: string,
  args: string[],
  { cwd = undefined, env = {} } = {},
): Promise<Measurement> {
  const start = performance.now();
  const child = spawn(program, args, {
    cwd,
    env: { ...ISOLATED_ENV, ...FAKE_CREDENTIALS, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const readStream = async (stream) => Buffer.concat(await stream.toArray()).toString();
  const [code, stdout, stderr] = await Promise.all([
    new Promise((resolve) => child.on('close', resolve)),
    readStream(child.stdout),
    readStream(child.stderr),
  ]);
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited ${code}:\n${stderr.slice(-2000)}`);
  return {
    seconds: (performance.now() - start) / 1000,
    megabytes: Number(/peak:(\d+)/.exec(stderr)?.[1]) / 1024,
    stdout,
  };
}

export function measureCommand(args: string[], { memory = false } = {}): Promise<Measurement> {
  return measureProgram(process.execPath, [...(memory ? [REPORT_MEMORY] : []), COMMAND, ...args]);
}

/** The median measurement of each subject. They take turns, so that a busy moment costs them alike. */
export async function measureMedians(
  roundCount: number,
  ...benchmarks: (() => Promise<Measurement>)[]
): Promise<Measurement[]> {
  const results = benchmarks.map((): Measurement[] => []);
  for (let round = 0; round < roundCount; round++) {
    for (const [index, runBenchmark] of benchmarks.entries()) results[index].push(await runBenchmark());
  }
  return results.map((each) => each.sort((a, b) => a.seconds - b.seconds)[each.length >> 1]);
}

/** A directory that is removed when the benchmark ends. With KEEP set it stays, for profiling. */
export function createBenchmarkDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'stocktake-bench-'));
  process.on('exit', () =>
    process.env.KEEP ? console.log(`Kept ${directory}`) : rmSync(directory, { recursive: true, force: true }),
  );
  return directory;
}

export const MACHINE_DESCRIPTION = `Node.js ${process.versions.node}, ${cpus().length} cores, ${cpus()[0].model}`;
