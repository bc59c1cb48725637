import { expect, it, onTestFinished, vi } from 'vitest';
import { runWithoutDebugLogging } from '../../src/collect/debug-logging.ts';

it('hides a debug switch until the last of overlapping loads is done, then puts it back', async () => {
  vi.stubEnv('OPENAI_LOG', 'debug');
  onTestFinished(() => vi.unstubAllEnvs());
  const first = runWithoutDebugLogging(() => process.env.OPENAI_LOG);
  const second = runWithoutDebugLogging(() => first.then(() => process.env.OPENAI_LOG));
  expect(await Promise.all([first, second])).toEqual([undefined, undefined]);
  expect(process.env.OPENAI_LOG).toBe('debug');
});
