import { setMaxListeners } from 'node:events';
import { loadAllowlist } from '../allowlist/calls.ts';
import { type Clock, systemClock } from '../model/clock.ts';
import type { Provider, SourceName } from '../model/provider.ts';
import { CaptureWriter } from '../run/capture-writer.ts';
import type { SourceRecord } from '../run/manifest.ts';
import type {
  CaptureScope,
  Collector,
  ConnectContext,
  Environment,
  PlanContext,
  Progress,
  Prompter,
} from './collector.ts';
import { describePlan, type PlanDescription, requestConsent } from './consent.ts';
import { parseEndpoint } from './endpoint.ts';
import { openHttpTransport } from './http-transport.ts';
import { openSession } from './session.ts';

export interface CaptureSettings extends CaptureScope {
  /** The providers that the user has agreed to in advance. */
  consent?: readonly Provider[];
  endpoint?: string;
  resume?: boolean;
  /** Where credentials are looked up. */
  env: Environment;
  clock?: Clock;
  prompter?: Prompter | null;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  getDeclaredScopes?: PlanContext['getDeclaredScopes'];
  /** Milliseconds without data after which a request times out. */
  stallTimeout?: number;
}

/** A capture that has been planned. Nothing has been sent, and no credential has been read. */
export interface PlannedCapture {
  plan: PlanDescription;
  /** Asks, unless the flag has answered. Only an agreed offer has a way to capture. */
  requestConsent(): Promise<
    { agreed: false; how: 'declined' | 'not_asked' } | { agreed: true; capture: CaptureRunner }
  >;
}

/** Captures into a run whose lock the caller holds. */
export type CaptureRunner = (run: string) => Promise<SourceRecord>;

/** A collector, with the provider whose consent and allowlist it needs. */
export interface CaptureTarget {
  provider: Provider;
  collector: Collector;
  /** The name under which the result is stored: the provider's, or `state` for a state backend. */
  source: SourceName;
}

export async function prepareCollector(
  { provider, collector, source: sourceName }: CaptureTarget,
  settings: CaptureSettings,
): Promise<PlannedCapture> {
  const { env, clock = systemClock(), prompter = null, onProgress = () => {} } = settings;
  const endpoint = settings.endpoint === undefined ? null : parseEndpoint(settings.endpoint);
  const allowlist = loadAllowlist(provider);
  const { getDeclaredScopes = async () => [] } = settings;
  const planContext: PlanContext = { allowlist, env, clock, prompter, getDeclaredScopes };
  const plan = await collector(settings, planContext);
  const description = describePlan(plan, allowlist, endpoint);

  async function runCapture(run: string, consentMethod: 'prompt' | 'flag', consentedAt: string): Promise<SourceRecord> {
    const abortController = new AbortController();
    const signal = settings.signal
      ? AbortSignal.any([settings.signal, abortController.signal])
      : abortController.signal;
    setMaxListeners(0, signal);
    const transport = openHttpTransport(endpoint, settings.stallTimeout);
    const context: ConnectContext = {
      ...planContext,
      transport,
      consent: consentMethod,
      signal,
      report: (diagnostic) => onProgress({ type: 'diagnostic', diagnostic }),
      wait(milliseconds, reason) {
        onProgress({ type: 'wait', provider, milliseconds, why: reason });
        return clock.sleep(milliseconds, signal);
      },
    };
    try {
      const connection = await plan.connect(context);
      const source = {
        provider: sourceName,
        account: null,
        scope: [],
        topics: plan.topics,
        method: 'api',
        captured_at: clock.now().toISOString(),
        ...(endpoint && { endpoint: endpoint.href }),
        consent: { how: consentMethod, at: consentedAt, allowlist_sha256: allowlist.sha256 },
        asked: plan.asked,
        contents: plan.contents ?? {},
        ...(plan.period && { period: plan.period }),
        details: {},
      };
      const writer = new CaptureWriter(run, source, () => clock.now());
      const session = openSession({
        plan,
        connection,
        context,
        writer,
        resume: settings.resume,
        onProgress,
        stop: () => abortController.abort(),
      });
      try {
        await connection.collect(session);
        await session.waitUntilIdle();
      } catch (error) {
        // The journal stays, and the next command that opens the run recovers what had been finished.
        abortController.abort();
        await session.waitUntilIdle();
        throw error;
      }
      return writer.finish(session.stopped);
    } finally {
      transport.close();
    }
  }

  return {
    plan: description,
    async requestConsent() {
      const { how: consentMethod } = await requestConsent(
        description,
        settings.consent?.includes(provider) ?? false,
        prompter,
      );
      if (consentMethod === 'declined' || consentMethod === 'not_asked') return { agreed: false, how: consentMethod };
      const consentedAt = clock.now().toISOString();
      return { agreed: true, capture: (run) => runCapture(run, consentMethod, consentedAt) };
    },
  };
}
