import type { TerraformRoot } from '../model/declared.ts';
import type { StateBackend } from './types.ts';

const STATE_BACKENDS: readonly [StateBackend, ...StateBackend[]] = [
  {
    type: 'gcs',
    provider: 'gcp',
    loadCollector: async (roots, stack) => (await import('./gcs.ts')).createGcsCollector(roots, stack),
  },
];

/** The backend that a root uses. When no root uses a supported one, the first, whose collector then says so. */
export function selectStateBackend(roots: TerraformRoot[]): StateBackend {
  return STATE_BACKENDS.find(({ type }) => roots.some(({ backend }) => backend?.type === type)) ?? STATE_BACKENDS[0];
}
