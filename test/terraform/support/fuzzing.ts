import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { readTerraformDirectory, toComparableJson } from './read.ts';

export type RandomIntGenerator = (upperBound: number) => number;

/** Seconds of CPU time for one input, above what the limits of a root allow. */
const MAX_CPU_SECONDS = 30;

function createRandomGenerator(seed: number): RandomIntGenerator {
  let state = seed;
  return (upperBound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * upperBound);
  };
}

const getCpuSeconds = () => process.cpuUsage().user / 1e6;

/**
 * Reads generated workspaces until the seconds in the first argument are up. A second argument is the seed. The work is
 * done in a thread, so that this one can see it hang. A finding leaves its workspace on disk.
 */
export async function runFuzzer(
  script: string,
  generateWorkspace: (nextRandomInt: RandomIntGenerator) => Record<string, string | Buffer>,
  checkOutput = (_text: string) => {},
) {
  if (!isMainThread) {
    const { directory, seed, deadline } = workerData;
    const nextRandomInt = createRandomGenerator(seed);
    while (Date.now() < deadline) {
      rmSync(directory, { recursive: true });
      for (const [name, content] of Object.entries(generateWorkspace(nextRandomInt))) {
        mkdirSync(dirname(join(directory, name)), { recursive: true });
        writeFileSync(join(directory, name), content);
      }
      checkOutput(JSON.stringify(toComparableJson(await readTerraformDirectory(directory))));
      parentPort!.postMessage(null);
    }
    return;
  }

  const [seconds = 60, seed = Date.now() % 1e9] = process.argv.slice(2).map(Number);
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'stocktake-fuzz-')));
  const worker = new Worker(new URL(script), {
    workerData: { directory, seed, deadline: Date.now() + seconds * 1000 },
    resourceLimits: { stackSizeMb: 1, maxOldGenerationSizeMb: 2048 },
  });
  let [inputCount, lastCpuSeconds, peakCpuSeconds] = [0, getCpuSeconds(), 0];
  const reportFailure = (reason: unknown) => {
    console.error(`Input ${inputCount} of seed ${seed}, left in ${directory}:`, reason);
    process.exit(1);
  };
  const watchdogTimer = setInterval(
    () => getCpuSeconds() - lastCpuSeconds > MAX_CPU_SECONDS && reportFailure('no result'),
    1000,
  );
  worker.on('error', reportFailure).on('message', () => {
    peakCpuSeconds = Math.max(peakCpuSeconds, inputCount++ === 0 ? 0 : getCpuSeconds() - lastCpuSeconds);
    lastCpuSeconds = getCpuSeconds();
  });
  await new Promise((resolve) => worker.on('exit', resolve));
  clearInterval(watchdogTimer);
  rmSync(directory, { recursive: true });
  console.log(
    `${inputCount} workspaces from seed ${seed}: no crash or hang. The slowest took ${peakCpuSeconds.toFixed(2)} s of CPU time.`,
  );
}
