import type { Collector } from '../collect/collector.ts';
import type { TerraformRoot } from '../model/declared.ts';
import type { Provider } from '../model/provider.ts';

/** Reads the states that one type of `backend` block names. */
export interface StateBackend {
  /** The label of the block. */
  type: string;
  /** The provider whose consent, credential and allowlist it uses. */
  provider: Provider;
  /** `stack` limits the capture to one root. The collector throws a `UsageError` when no root names a state. */
  loadCollector(roots: TerraformRoot[], stack: string | undefined): Promise<Collector>;
}
