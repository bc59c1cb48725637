import { randomBytes, randomInt } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync, utimes, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorCode, StocktakeError } from '../model/diagnostic.ts';
import { computeSha256 } from '../text/hash.ts';
import { FILE_MODE, runWrite } from './files.ts';

export const LOCK_FILE = /^\.lock-([0-9a-f]+)-(\d+)-([0-9a-f]+)(?:-(\d+))?$/;
const HEARTBEAT_MS = 10_000;
/** A process on another machine cannot be queried, so its lock holds only while its heartbeat continues. */
const REMOTE_EXPIRY_MS = 60_000;
/** For a live pid whose start time is unavailable. A synchronous parse delays the heartbeat, so this is longer. */
const LOCAL_EXPIRY_MS = 5 * 60_000;
const MAX_ATTEMPTS = 4;

/** Makes `lockDirectory` wait for the lock, where it would otherwise fail. */
export interface LockQueue {
  signal?: AbortSignal;
  onWait?(message: string): void;
}

/**
 * Locks `directory` for this process until the result is disposed. Disposing it twice is harmless.
 *
 * Each process creates a lock file of its own and then looks for others. Unlike taking over one shared file, that has
 * no moment in which two processes can both believe that they replaced a dead owner.
 */
export async function lockDirectory(directory: string, queue?: LockQueue): Promise<Disposable> {
  const machine = computeSha256(hostname()).slice(0, 8);
  const startTime = readProcessStat(process.pid)?.startTime;
  const name = `.lock-${machine}-${process.pid}-${randomBytes(4).toString('hex')}${startTime ? `-${startTime}` : ''}`;
  const path = join(directory, name);

  for (let attempt = 1; ; attempt++) {
    runWrite(directory, () => writeFileSync(path, '', { mode: FILE_MODE }));
    const owner = findLockOwner(directory, name, machine);
    if (owner === null) break;
    rmSync(path, { force: true });
    const inUseMessage = `The run ${directory} is in use by process ${owner}.`;
    if (queue?.signal?.aborted) throw new StocktakeError(`Interrupted. ${inUseMessage}`, 130);
    if (attempt === MAX_ATTEMPTS) {
      if (!queue) throw new StocktakeError(`${inUseMessage} Wait for it, or use another --run.`);
      queue.onWait?.(`${inUseMessage} Waiting for it to finish.`);
    }
    // Two that started together both back off; the random delay lets one of them through.
    await sleep(randomInt(10, attempt < MAX_ATTEMPTS ? 80 : 400));
  }

  const heartbeat = setInterval(() => utimes(path, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  return {
    [Symbol.dispose]() {
      clearInterval(heartbeat);
      rmSync(path, { force: true });
    },
  };
}

/** The pid that holds another lock in `directory`. Expired locks are removed. */
function findLockOwner(directory: string, currentLockName: string, machine: string): number | null {
  for (const name of readdirSync(directory)) {
    const [, lockMachine, pid, , startTime] = LOCK_FILE.exec(name) ?? [];
    if (pid === undefined || name === currentLockName) continue;
    const modifiedMs = statSync(join(directory, name), { throwIfNoEntry: false })?.mtimeMs;
    if (modifiedMs === undefined) continue;
    const ageMs = Math.abs(Date.now() - modifiedMs);
    if (lockMachine === machine ? isLockOwner(Number(pid), startTime, ageMs) : ageMs < REMOTE_EXPIRY_MS)
      return Number(pid);
    rmSync(join(directory, name), { force: true });
  }
  return null;
}

/** A pid is reused, so a live one proves nothing without its start time or a recent heartbeat. */
function isLockOwner(pid: number, startTime: string | undefined, ageMs: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (getErrorCode(error) !== 'EPERM') return false;
  }
  const stat = readProcessStat(pid);
  // In a container nothing may reap a killed process, and it answers signal 0 for ever.
  if (stat?.state === 'Z') return false;
  return stat && startTime ? stat.startTime === startTime : ageMs < LOCAL_EXPIRY_MS;
}

/** Fields 3 and 22 of `/proc/PID/stat`, or null where there is no such file. */
function readProcessStat(pid: number): { state?: string; startTime?: string } | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { state: fields[0], startTime: fields[19] };
  } catch {
    return null;
  }
}
