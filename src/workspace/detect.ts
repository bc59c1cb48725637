import type { WorkspaceAnalysis, WorkspaceRequest } from './analysis.ts';
import { addImportedTechnologies, describeStack } from './stack/index.ts';
import { describeProject } from './stack/project-memory.ts';
import { indexWorkspace } from './workspace-index.ts';

/** Runs every detector. Those that read source are loaded only when there is some, or a manifest. */
export async function runDetectors({ tree, corrections, now }: WorkspaceRequest): Promise<WorkspaceAnalysis> {
  const workspaceIndex = indexWorkspace(tree, corrections?.exclude);
  const { files } = workspaceIndex;
  const declaredStack = describeStack(workspaceIndex);
  if (files.sources.length + workspaceIndex.manifests.length === 0) {
    const memory = describeProject(workspaceIndex, declaredStack, now);
    return { memory, signals: null, profile: null, usesOpenai: false, diagnostics: files.getDiagnostics() };
  }

  const [{ describeCode }, { applyCorrections }] = await Promise.all([
    import('./describe-code.ts'),
    import('./units/corrections.ts'),
  ]);
  const code = await describeCode(workspaceIndex, declaredStack, now);
  const stack = addImportedTechnologies(declaredStack, code.imported);
  const memory = describeProject(workspaceIndex, stack, now);
  const { signals, diagnostics } = applyCorrections(code.signals, corrections ?? {});
  const aiSource = code.profile?.summary.ai_source;
  return {
    memory,
    signals: {
      ...signals,
      project: memory.semantic.project,
      tech_stack: stack.techStack,
      technologies: stack.technologies,
      scan: { source_files: files.sources.length, skipped: files.getSkipCounts() },
    },
    profile: code.profile,
    usesOpenai: aiSource === 'openai' || aiSource === 'both',
    diagnostics: [...files.getDiagnostics(), ...diagnostics],
  };
}
