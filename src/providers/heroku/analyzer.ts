import type { TerraformAnalysis } from '../../model/declared.ts';
import type { CaptureSet } from '../../run/captures.ts';
import type { ProviderAnalysis } from '../types.ts';
import { buildHerokuDriftInput } from './drift/index.ts';
import { buildHerokuInventory } from './inventory/index.ts';

export function analyzeHeroku(captures: CaptureSet, terraform: TerraformAnalysis): ProviderAnalysis {
  const driftInput = buildHerokuDriftInput(captures, terraform);
  return { driftInput, buildInventory: (inputs) => buildHerokuInventory({ ...inputs, driftInput, terraform }) };
}
