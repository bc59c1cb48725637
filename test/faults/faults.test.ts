import { afterAll, describe, expect, it } from 'vitest';
import { createCrashHarness } from './crashes.ts';
import { createFaultHarness } from './seeds.ts';

// `npm run faults` tries 1,000 seeds and every write.

describe('under network faults', async () => {
  const rig = await createFaultHarness();
  afterAll(() => rig.close());

  it("every verdict is the clean run's or unverified", async () => {
    const results = [];
    for (let seed = 1; seed <= 12; seed++) results.push(await rig.run(seed));
    expect(results.flatMap(({ wrong: mismatches }) => mismatches)).toEqual([]);
    expect(results.some(({ unverified }) => unverified > rig.clean.drift.summary.unverified)).toBe(true);
  });
});

describe('the resumed run equals an uninterrupted one', async () => {
  const rig = await createCrashHarness();
  afterAll(() => rig.close());

  it.each([0.02, 0.3, 0.7, 0.98])('after a kill at %f of the writes', async (share) => {
    expect((await rig.breakAt('kill', Math.ceil(share * rig.changes))).code).toBeNull();
    expect(await rig.resume()).toEqual([]);
  });

  it.each([0.4, 0.97])('after the disk fills at %f of the writes', async (share) => {
    const { code, stderr } = await rig.breakAt('full', Math.ceil(share * rig.changes));
    expect(code).toBe(1);
    expect(stderr).toMatch(/error: Cannot write .*: the disk is full/);
    expect(stderr).not.toMatch(/\n +at /);
    expect(await rig.resume()).toEqual([]);
  });

  it('after Ctrl-C, which a second writer could not lock, and no finished call is made again', async () => {
    rig.reset();
    const { child, result } = rig.start();
    let second: Awaited<typeof result>;
    rig.cloud.services.unshift(async ({ host }) => {
      if (host !== 'api.openai.com') return undefined;
      second = await rig.start().result;
      child.kill('SIGINT');
      return { fault: 'stall' };
    });
    expect(await result).toMatchObject({ code: 130, stderr: expect.stringContaining('--resume') });
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining(`in use by process ${child.pid}`) });

    rig.cloud.services.shift();
    expect(await rig.resume()).toEqual([]);
    expect(rig.cloud.requests.length - rig.requests).toBeLessThan(rig.requests / 10);
  });
});
