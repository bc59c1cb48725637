import { prepareCapture } from '../../src/api/prepare-capture.ts';
import type { CaptureSettings } from '../../src/collect/capture.ts';
import type { Provider } from '../../src/model/provider.ts';
import { withRun } from '../../src/run/directory.ts';
import type { MockCloud } from '../cloud/server.ts';
import { createFakeClock } from './clock.ts';
import { FAKE_CREDENTIALS } from './command.ts';
import { createTempDirectory } from './directories.ts';

export { createFakeClock, NOW } from './clock.ts';

/** Captures from the loopback cloud in this process, with consent and a fake clock. */
export async function captureFromMockCloud(
  cloud: MockCloud,
  provider: Provider,
  settings: Partial<CaptureSettings> & { run?: string } = {},
) {
  const { run = createTempDirectory(), clock = createFakeClock() } = settings;
  const offer = await prepareCapture(provider, {
    env: FAKE_CREDENTIALS,
    consent: [provider],
    endpoint: cloud.url,
    clock,
    ...settings,
  });
  const consentResult = await offer.requestConsent();
  if (!consentResult.agreed) throw new Error('Consent was not given');
  const record = await withRun(
    { workspace: createTempDirectory(), run, use: 'newest', now: clock.now() },
    consentResult.capture,
  );
  return { run, ...record };
}
