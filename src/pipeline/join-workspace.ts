import type { Artifacts } from '../model/artifacts.ts';
import type { TerraformAnalysis } from '../model/declared.ts';
import type { WorkspaceAnalysis } from '../workspace/index.ts';
import { joinAiCosts } from './join-ai-costs.ts';
import { joinAiTerraform } from './join-ai-terraform.ts';

/** Adds the context signals and the AI profile, merged with Terraform and priced from the spend artifacts. */
export function joinWorkspace(artifacts: Artifacts, code: WorkspaceAnalysis, terraform: TerraformAnalysis): Artifacts {
  const aiProfile = joinAiTerraform(code.profile, artifacts.gcpInventory, terraform);
  return joinAiCosts({
    ...artifacts,
    ...(code.signals && { contextSignals: code.signals }),
    ...(aiProfile && { aiProfile }),
  });
}
