import type { CaptureSession, ConnectContext } from '../../../collect/collector.ts';
import type { ServiceList } from '../allowlist/lists.ts';
import type { ProjectRegistry } from './projects.ts';

/** What the steps of one capture share. */
export interface GcpCollectionContext {
  session: CaptureSession;
  context: ConnectContext;
  registry: ProjectRegistry;
  lists: ServiceList[];
}
