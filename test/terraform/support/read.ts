import { join } from 'node:path';
import type { Stack } from '../../../src/model/config.ts';
import type { TerraformInputs } from '../../../src/model/declared.ts';
import { Message } from '../../../src/model/message.ts';
import { Unknown } from '../../../src/model/partial.ts';
import { TERRAFORM_HINTS } from '../../../src/providers/registry.ts';
import type { CaptureSet } from '../../../src/run/captures.ts';
import type { TerraformHints } from '../../../src/terraform/hints.ts';
import { readTerraform } from '../../../src/terraform/index.ts';
import { walkWorkspace } from '../../../src/workspace/walk.ts';

export type TerraformTestOptions = Partial<TerraformInputs> & {
  stacks?: Partial<Stack>[];
  captures?: CaptureSet;
  providers?: TerraformHints[];
};

/** Reads a directory. Paths in the options are relative to it. */
export function readTerraformDirectory(
  directory: string,
  { stacks = [], captures, providers, ...options }: TerraformTestOptions = {},
) {
  const resolveInputPath = (input) => ('path' in input ? { ...input, path: join(directory, input.path) } : input);
  const inputs = {
    roots: (options.roots ?? []).map((root) => join(directory, root)),
    states: (options.states ?? []).map(resolveInputPath),
    plans: (options.plans ?? []).map(resolveInputPath),
    variables: (options.variables ?? []).map(resolveInputPath),
    workspaces: options.workspaces ?? [],
  };
  return readTerraform({
    providers: providers ?? TERRAFORM_HINTS,
    tree: walkWorkspace(directory),
    inputs,
    stacks: stacks.map((stack) => ({ var_files: [], ...stack }) as Stack),
    captures: captures ?? null,
  });
}

/** Plain JSON, in which a message is its text and an unknown value is its pattern in angle brackets: `<app-*>`. */
export function toComparableJson(value: unknown) {
  const replaceValue = (_key: string, each: unknown) =>
    each instanceof Unknown ? `<${each}>` : each instanceof Message ? each.text : each;
  return JSON.parse(JSON.stringify(value, replaceValue));
}
