import { posix } from 'node:path';
import type { TerraformRoot } from '../model/declared.ts';
import { UsageError } from '../model/diagnostic.ts';
import type { JsonObject } from '../model/json.ts';
import { formatTruncatedList } from '../text/format.ts';
import { toPosix } from '../text/paths.ts';

/** What a captured state covers, in the manifest. */
export const STATE_KIND = 'terraform_state';

/** The entry of a source's `contents` for the stored state of `root`: its lineage, with its serial as the version. */
export function getStateContents(root: string, { lineage, serial }: JsonObject): Record<string, number> {
  return { [`${root} ${lineage}`]: Number(serial) || 0 };
}

export function formatRootList(roots: TerraformRoot[]): string {
  const names = roots.map(({ name }) => name);
  return names.length > 0
    ? `The roots and stacks are: ${formatTruncatedList(names, 50)}.`
    : 'No Terraform root was found.';
}

/** The roots that `--stack` means, by name or by directory. Without the flag, all of them. */
export function selectRoots(roots: TerraformRoot[], stack: string | undefined): TerraformRoot[] {
  if (stack === undefined) return roots;
  const nameMatches = roots.filter(({ name }) => name === stack);
  const stackDirectory = posix.join(toPosix(stack), '.').replace(/(?<=.)\/$/, '');
  const matches = nameMatches.length > 0 ? nameMatches : roots.filter(({ directory }) => directory === stackDirectory);
  if (matches.length === 0)
    throw new UsageError(`--stack ${stack}: no root or stack has that name. ${formatRootList(roots)}`);
  return matches;
}
