export interface Clock {
  now(): Date;
  /** Resolves early when `signal` aborts. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

export const DAY_MS = 24 * 60 * 60 * 1000;

/** The real clock, or one that always shows `fixedTime` and still waits in real time. */
export function systemClock(fixedTime?: Date): Clock {
  return {
    now: () => fixedTime ?? new Date(),
    sleep: (milliseconds, signal) =>
      new Promise((resolve) => {
        const timer = setTimeout(finishSleep, signal?.aborted ? 0 : milliseconds);
        function finishSleep(): void {
          clearTimeout(timer);
          signal?.removeEventListener('abort', finishSleep);
          resolve();
        }
        signal?.addEventListener('abort', finishSleep);
      }),
  };
}
