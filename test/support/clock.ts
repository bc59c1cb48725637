import type { Clock } from '../../src/model/clock.ts';

export const NOW = new Date('2026-03-10T09:30:00Z');

/** A clock that a wait moves on at once. Waits that overlap end at their own times, as real ones do. */
export function createFakeClock(start: Date = NOW): Clock & { waits: number[] } {
  let time = start.getTime();
  const waits: number[] = [];
  return {
    waits,
    now: () => new Date(time),
    async sleep(milliseconds) {
      waits.push(milliseconds);
      const wakeTime = time + milliseconds;
      await new Promise((resolve) => setImmediate(resolve));
      time = Math.max(time, wakeTime);
    },
  };
}
