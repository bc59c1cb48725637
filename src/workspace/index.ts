import type { WorkspaceAnalysis, WorkspaceRequest } from './analysis.ts';
import { describeTerraformOnlyWorkspace } from './stack/terraform-only.ts';

export type { WorkspaceAnalysis, WorkspaceRequest };

/** Describes the code in a workspace. It reads files and writes nothing. */
export async function describeWorkspace(request: WorkspaceRequest): Promise<WorkspaceAnalysis> {
  const { tree, corrections, now } = request;
  const memory = corrections?.exclude?.length ? null : describeTerraformOnlyWorkspace(tree, now);
  if (memory) return { memory, signals: null, profile: null, usesOpenai: false, diagnostics: [] };
  const { runDetectors } = await import('./detect.ts');
  return runDetectors(request);
}
