import type { CaptureSettings, PlannedCapture } from '../collect/capture.ts';
import { prepareCollector } from '../collect/capture.ts';
import type { Provider } from '../model/provider.ts';
import { getProviderModule } from '../providers/registry.ts';

/** Plans a capture with the provider's own collector. Nothing is sent, and no credential is read. */
export async function prepareCapture(provider: Provider, settings: CaptureSettings): Promise<PlannedCapture> {
  const collector = await getProviderModule(provider).loadCollector();
  return prepareCollector({ provider, collector, source: provider }, settings);
}
