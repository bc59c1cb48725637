import * as fc from 'fast-check';

/** Runs `property` for `seconds` and returns the number of runs. A failure throws with its seed and input, unshrunk. */
export async function assertForSeconds<Values extends [unknown, ...unknown[]]>(
  seconds: number,
  arbitraries: { [Index in keyof Values]: fc.Arbitrary<Values[Index]> },
  check: (...values: Values) => Promise<void> | void,
): Promise<number> {
  let runCount = 0;
  const property = fc.property(fc.tuple<Values>(...arbitraries), async (values) => {
    await check(...values);
    runCount += 1;
  });
  await fc.assert(property, {
    numRuns: Number.MAX_SAFE_INTEGER,
    endOnFailure: true,
    plugins: [fc.interruptAfterTimeLimit(seconds * 1000)],
  });
  return runCount;
}
