import type { ConnectContext } from '../../../collect/collector.ts';
import { formatCount } from '../../../text/format.ts';

/** An account has one bucket of requests, which its deploys and its dashboard draw from too. */
export const RATE_LIMIT_CAPACITY = 4500;
export const REFILL_PER_MINUTE = 75;

/** Left in the bucket for everything else that the account does. */
export const RESERVED_REQUESTS = 450;

const MINUTE_MS = 60_000;

export interface RateLimiter {
  /** Waits until a request would not use the reserve. Call the result with the response's `RateLimit-Remaining`, or null. */
  acquireSlot(): Promise<(remaining: number | null) => void>;
}

/** Follows `RateLimit-Remaining`. Nothing is slowed until Heroku itself says that the bucket is low. */
export function createRateLimiter({ wait, signal }: Pick<ConnectContext, 'wait' | 'signal'>): RateLimiter {
  let remaining = Number.POSITIVE_INFINITY;
  let inFlightCount = 0;
  let completedCount = 0;
  let pendingRefill: Promise<void> | null = null;

  async function waitForRefill(): Promise<void> {
    const availableCount = Math.max(0, remaining - inFlightCount);
    const refillCount = RESERVED_REQUESTS - availableCount + REFILL_PER_MINUTE;
    const reason = `the account has ${formatCount(availableCount, 'request')} left, and ${RESERVED_REQUESTS} are kept for your deploys`;
    await wait(Math.ceil((refillCount / REFILL_PER_MINUTE) * MINUTE_MS), reason);
    remaining += refillCount;
    pendingRefill = null;
  }

  return {
    async acquireSlot() {
      while (!signal.aborted && (pendingRefill || remaining - inFlightCount <= RESERVED_REQUESTS)) {
        pendingRefill ??= waitForRefill();
        await pendingRefill;
      }
      inFlightCount += 1;
      const completedCountAtStart = completedCount;
      return (reportedRemaining) => {
        // Responses arrive out of order, so `reportedRemaining` may not count the requests that completed meanwhile.
        remaining =
          reportedRemaining === null ? remaining - 1 : reportedRemaining - (completedCount - completedCountAtStart);
        inFlightCount -= 1;
        completedCount += 1;
      };
    },
  };
}
