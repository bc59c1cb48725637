import { dirname, join, posix } from 'node:path';
import type { Blocker } from '../../model/declared.ts';
import { createWarning } from '../../model/diagnostic.ts';
import type { WorkspaceTree } from '../../model/workspace.ts';
import { COMMON_MESSAGES } from '../../text/message-templates.ts';
import { UnreadableFile } from '../../text/read.ts';
import { getModuleBounds } from '../bounds.ts';
import { parseHclFile } from '../config/parse.ts';
import { resolveLocalSource } from '../config/tree.ts';
import { getLiteralText } from '../hcl/syntax.ts';
import { TERRAFORM_MESSAGES } from '../messages.ts';
import { type AnalysisContext, catchUnreadable } from './root.ts';

/** Terragrunt's stacks, and HCP Terraform's under their present and their earlier name. */
const STACK_FILE = /^terragrunt\.stack\.hcl$|\.tf(?:component|stack)\.(?:hcl|json)$/;

/** A file that deploys modules with inputs which stocktake does not evaluate. */
export interface StackFile {
  file: string;
  /** The directory of each `unit`, `stack` or `component`; null for one that is not a local path. */
  directories: (string | null)[];
}

export function readStackFiles(
  tree: WorkspaceTree,
  { files }: AnalysisContext,
  isSkipped: (directory: string) => boolean,
): StackFile[] {
  return tree.files
    .filter(({ path }) => STACK_FILE.test(posix.basename(path)) && !isSkipped(posix.dirname(path)))
    .map(({ path: file }) => {
      const path = join(tree.root, file);
      const parsed = file.endsWith('.hcl') ? catchUnreadable(() => parseHclFile(files, path, 'source')) : null;
      if (!parsed || parsed instanceof UnreadableFile || parsed.problems.length > 0)
        return { file, directories: [null] };
      const calls = parsed.blocks.filter(({ type }) => ['unit', 'stack', 'component'].includes(type));
      return {
        file,
        directories: calls.map(({ attributes }) =>
          resolveLocalSource(dirname(path), getLiteralText(attributes.get('source'))),
        ),
      };
    });
}

export function getStackBlockers({ file, directories }: StackFile, shared: AnalysisContext): Blocker[] {
  const message = TERRAFORM_MESSAGES.stackFileNotEvaluated();
  const advice = TERRAFORM_MESSAGES.passDeploymentStates();
  if (directories.length > 0)
    shared.files.report(createWarning(COMMON_MESSAGES.sentences({ sentences: [message, advice] }), { file }));
  return [...new Set(directories)].map((directory) => ({
    root: file,
    reason: 'unread_stack',
    message,
    advice,
    at: { file },
    ...getModuleBounds(directory, shared),
  }));
}
