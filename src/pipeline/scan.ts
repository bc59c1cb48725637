import type { Config } from '../model/config.ts';
import type { TerraformAnalysis } from '../model/declared.ts';
import type { Diagnostic } from '../model/diagnostic.ts';
import type { WorkspaceTree } from '../model/workspace.ts';
import { TERRAFORM_HINTS } from '../providers/registry.ts';
import type { CaptureSet } from '../run/captures.ts';
import { readTerraform } from '../terraform/index.ts';
import { walkWorkspace } from '../workspace/walk.ts';
import { readConfig } from './config.ts';
import type { ResolvedInputs } from './inputs.ts';
import { restoreInputs } from './stored-inputs.ts';

/** The workspace's files, its settings and its Terraform. */
export interface WorkspaceScan {
  tree: WorkspaceTree;
  config: Config;
  inputs: ResolvedInputs;
  terraform: TerraformAnalysis;
  diagnostics: Diagnostic[];
}

/** `captures` are those of the run that is being used, or null when there is none yet. */
export async function scanWorkspace(
  workspace: string,
  flagInputs: ResolvedInputs,
  captures: CaptureSet | null,
): Promise<WorkspaceScan> {
  const config = await readConfig(workspace);
  const { diagnostics: walkDiagnostics, ...tree } = walkWorkspace(workspace);
  const { inputs, diagnostics: restoreDiagnostics } = restoreInputs(flagInputs, captures?.run ?? null, workspace);
  const terraform = await readTerraform({ tree, inputs, stacks: config.stacks, captures, providers: TERRAFORM_HINTS });
  const { environmentNames } = terraform;
  return {
    tree,
    config,
    inputs: { ...inputs, environmentNames },
    terraform,
    diagnostics: [...walkDiagnostics, ...restoreDiagnostics, ...terraform.diagnostics],
  };
}
