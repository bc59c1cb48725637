import type { TerraformAllowlist } from '../../allowlist/terraform.ts';
import type { TerraformInputs } from '../../model/declared.ts';
import { UnreadableFile } from '../../text/read.ts';
import type { ModuleCache } from '../config/module.ts';
import type { ModuleNode } from '../config/tree.ts';
import type { TerraformFiles } from '../files.ts';
import type { TerraformHints } from '../hints.ts';
import { parseSnapshot } from '../state/index.ts';
import type { StateSnapshot } from '../state/snapshot.ts';

/** A state or a plan that has not been read yet. */
export interface StateSource {
  /** As reports name it. */
  file: string;
  /** Null for one that `capture state` stored. */
  path: string | null;
  /** Discovered under a nonstandard name, so it may be an old copy of another state. */
  isUnassociated?: boolean;
  /** Nothing shows that it is current: it is in a root with a remote backend, or is named like a backup. */
  isPossiblyStale?: boolean;
  load(): StateSnapshot | UnreadableFile;
}

/** One root module in one workspace, with its inputs. A state that belongs to no source is a root too. */
export interface RootConfiguration {
  name: string;
  /** Absolute. */
  directory: string | null;
  /** The root module and then every module under it. Empty when there is no source to read. */
  nodes: ModuleNode[];
  /** Null when nothing has chosen one. */
  workspace: string | null;
  /** The workspace is only the one that is selected on this machine, and the backend may hold others. */
  isWorkspaceSelected?: boolean;
  project: string | null;
  /** Besides the files that Terraform loads by itself. Later ones win. */
  variables: TerraformInputs['variables'];
  /** Variable files beside it that nothing loads. */
  unusedVarFiles: string[];
  state: StateSource | null;
  plan: StateSource | null;
  /** The local states of its other workspaces. */
  otherStates: [workspace: string, state: StateSource][];
  /** States that may be out of date. They give no verdict, and lower those of the resources that they record. */
  staleStates: StateSource[];
  terragrunt: TerragruntUnit | null;
}

export interface TerragruntUnit {
  file: string;
  /** Whether the unit names a module, which then takes the place of any files beside it. */
  hasSource: boolean;
  /** That module's directory, when it is a local one. */
  sourceDirectory: string | null;
  project: string | null;
}

/** The context that the analyses of all roots share. */
export interface AnalysisContext {
  files: TerraformFiles;
  modules: ModuleCache;
  allowlist: TerraformAllowlist;
  providers: readonly TerraformHints[];
  inputs: TerraformInputs;
}

export function createEmptyRoot(name: string): RootConfiguration {
  return {
    name,
    directory: null,
    nodes: [],
    workspace: null,
    project: null,
    variables: [],
    unusedVarFiles: [],
    state: null,
    plan: null,
    otherStates: [],
    staleStates: [],
    terragrunt: null,
  };
}

export function catchUnreadable<Result>(read: () => Result): Result | UnreadableFile {
  try {
    return read();
  } catch (error) {
    if (error instanceof UnreadableFile) return error;
    throw error;
  }
}

export function createStateSource(files: TerraformFiles, path: string, role: 'state' | 'plan' = 'state'): StateSource {
  const file = files.getDisplayPath(path);
  return { file, path, load: () => catchUnreadable(() => parseSnapshot(files.read(path, role), file)) };
}

/** For a state that is needed twice. Others are not held, since each can be hundreds of megabytes. */
export function memoizeStateSource(source: StateSource): StateSource {
  let loaded: ReturnType<StateSource['load']> | undefined;
  return { ...source, load: () => (loaded ??= source.load()) };
}
