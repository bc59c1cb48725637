import { basename, resolve } from 'node:path';
import type { Stack } from '../../model/config.ts';
import type { TerraformInputs } from '../../model/declared.ts';
import { UsageError } from '../../model/diagnostic.ts';
import type { WorkspaceTree } from '../../model/workspace.ts';
import type { CaptureSet } from '../../run/captures.ts';
import { formatTruncatedList } from '../../text/format.ts';
import type { TerraformHints } from '../hints.ts';
import type { AnalysisContext, RootConfiguration } from './root.ts';

export interface TerraformRequest {
  tree: WorkspaceTree;
  inputs: TerraformInputs;
  stacks: Stack[];
  providers: readonly TerraformHints[];
  /** For the states that `capture state` stored. Null before there is a run. */
  captures: CaptureSet | null;
}

/** Whether the roots are left to a search of the workspace. */
export function isRootSearchEnabled({ inputs, stacks }: TerraformRequest): boolean {
  return inputs.roots.length === 0 && stacks.length === 0;
}

/** The roots that the `ROOT` of `ROOT=VALUE` means: a name, a directory, or the last part of one. */
export function findRootsByName(
  flag: string,
  name: string,
  roots: RootConfiguration[],
  { files }: AnalysisContext,
): RootConfiguration[] {
  const directory = resolve(files.workspace, name);
  const predicates: ((root: RootConfiguration) => boolean)[] = [
    (root) => root.name === name,
    (root) => root.directory === directory,
    (root) => root.directory !== null && basename(root.directory) === basename(directory),
  ];
  const matches = predicates.map((predicate) => roots.filter(predicate)).find((matching) => matching.length > 0);
  if (matches && new Set(matches.map((root) => root.directory)).size === 1) return matches;
  const rootListMessage =
    roots.length > 0
      ? `The roots are: ${formatTruncatedList(
          roots.map((root) => root.name),
          20,
        )}.`
      : 'No root was found.';
  throw new UsageError(
    `${flag} ${name}=...: ${matches ? 'several roots have' : 'no root has'} that name. ${rootListMessage}`,
  );
}
