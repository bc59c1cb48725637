import type { AiProfile } from '../model/ai-profile.ts';
import type { Config } from '../model/config.ts';
import type { ContextSignals } from '../model/context-signals.ts';
import type { Diagnostic } from '../model/diagnostic.ts';
import type { WorkspaceTree } from '../model/workspace.ts';
import type { ProjectMemory } from './stack/memory.ts';

export interface WorkspaceRequest {
  tree: WorkspaceTree;
  corrections: Config['signals'];
  now: Date;
}

/** What the detectors found in the code. */
export interface WorkspaceAnalysis {
  memory: ProjectMemory;
  /** Null when the workspace has neither source nor a manifest. */
  signals: ContextSignals | null;
  /** Null when the AI confidence is below `PROFILE_THRESHOLD`. */
  profile: AiProfile | null;
  /** Whether the code calls OpenAI, which makes `discover` offer that source. */
  usesOpenai: boolean;
  diagnostics: Diagnostic[];
}
