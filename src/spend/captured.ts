import type { Artifacts } from '../model/artifacts.ts';
import type { Gap } from '../model/drift-report.ts';
import type { Capture, Source } from '../model/manifest.ts';
import type { Provider } from '../model/provider.ts';
import type { UnknownSpend, UsageUnits } from '../model/spend-profile.ts';
import type { CaptureSet } from '../run/captures.ts';
import type { BillingStatement } from './ledger.ts';

export interface SpendCapture {
  source: Source;
  capture: Capture;
}

/**
 * A provider's spend captures, oldest first. Each is left out when a newer one of the same call, subject and period is
 * at least as complete, or when it failed and an older one did not.
 */
export function listSpendCaptures(captures: CaptureSet, provider: Provider): SpendCapture[] {
  const latest = new Map<string, SpendCapture>();
  for (const source of captures.getSources(provider)) {
    for (const capture of captures.getCaptures(source)) {
      const key = JSON.stringify([capture.key, source.account]);
      const isFailedRetry = capture.status !== 'ok' && latest.get(key)?.capture.status === 'ok';
      if (capture.topic === 'spend' && !isFailedRetry) latest.set(key, { source, capture });
    }
  }
  return [...latest.values()];
}

/** What a provider's captures hold of its spend. */
export interface CapturedSpend {
  statements: BillingStatement[];
  /** Captures that were requested and are incomplete. */
  gaps: Gap[];
  unknown: UnknownSpend[];
  units?: UsageUnits[];
  /** Artifacts that need only the captures. */
  artifacts?: Artifacts;
}
