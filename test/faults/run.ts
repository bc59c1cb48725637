// npm run faults [seeds|writes] [first] [last] [step]
import { createCrashHarness } from './crashes.ts';
import { createFaultHarness } from './seeds.ts';

const [mode, first = 1, last, step = 1] = process.argv.slice(2);
let failureCount = 0;

function reportFailures(label: string, mismatches: string[]): void {
  if (mismatches.length === 0) return;
  failureCount += 1;
  console.log(`${label}:\n  ${mismatches.join('\n  ')}`);
}

if (mode !== 'writes') {
  const harness = await createFaultHarness();
  const total = { seeds: 0, findings: 0, unverified: 0 };
  for (let seed = Number(first); seed <= Number(last ?? 1000); seed += Number(step)) {
    const { wrong: mismatches, findings, unverified } = await harness.run(seed);
    reportFailures(`seed ${seed}`, mismatches);
    Object.assign(total, {
      seeds: total.seeds + 1,
      findings: total.findings + findings,
      unverified: total.unverified + unverified,
    });
  }
  await harness.close();
  console.log(`${total.seeds} seeds gave ${total.findings} verdicts, ${total.unverified} of them unverified`);
}

if (mode !== 'seeds') {
  const harness = await createCrashHarness();
  let testedCount = 0;
  for (let writeIndex = Number(first); writeIndex <= Number(last ?? harness.changes); writeIndex += Number(step)) {
    for (const faultType of ['kill', 'full'] as const) {
      const { stderr } = await harness.breakAt(faultType, writeIndex);
      reportFailures(`${faultType} at write ${writeIndex}`, [
        ...(stderr.match(/^.*\n +at .*/) ?? []),
        ...(await harness.resume()),
      ]);
    }
    testedCount += 1;
  }
  await harness.close();
  console.log(`A kill and a full disk at ${testedCount} of ${harness.changes} writes`);
}

console.log(`${failureCount} failed`);
process.exit(failureCount > 0 ? 1 : 0);
