import type { TerraformAnalysis } from '../../model/declared.ts';
import type { CaptureSet } from '../../run/captures.ts';
import type { ProviderAnalysis } from '../types.ts';
import { buildGcpDriftInput } from './drift/index.ts';
import { readGcpLive } from './drift/live/index.ts';
import { buildGcpInventory } from './inventory/index.ts';

export function analyzeGcp(captures: CaptureSet, terraform: TerraformAnalysis): ProviderAnalysis {
  const live = readGcpLive(captures);
  return {
    driftInput: buildGcpDriftInput(live, terraform),
    buildInventory: ({ outcomes, tree, now }) =>
      buildGcpInventory({ live, terraform, outcomes, workspace: tree.root, now }),
  };
}
