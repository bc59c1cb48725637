import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readJsonAtPath } from '../support/directories.ts';
import { CONFIGURATIONS_DIRECTORY, compareWithPlan } from './support/plans.ts';
import { readTerraformDirectory } from './support/read.ts';

/** Converts the Terraform flags of a fixture to test options. */
function readFixtureInputs(directory: string) {
  const flags = existsSync(join(directory, 'flags.json')) ? readJsonAtPath(directory, 'flags.json') : [];
  const variables = flags.flatMap((flag, index) => {
    const [name, value] = flags[index + 1]?.split('=') ?? [];
    return flag === '-var' ? [{ name, value }] : flag === '-var-file' ? [{ root: null, path: name }] : [];
  });
  const workspace = join(directory, 'workspace.txt');
  return { variables, workspaces: existsSync(workspace) ? [readFileSync(workspace, 'utf8').trim()] : [] };
}

describe('against the recorded plans of real Terraform', () => {
  it.each(readdirSync(CONFIGURATIONS_DIRECTORY))(
    '%s: has every address and every value that the plan knows',
    async (name) => {
      const directory = join(CONFIGURATIONS_DIRECTORY, name);
      const planned = readJsonAtPath(directory, 'planned.json');
      const { resources, diagnostics, blockers } = await readTerraformDirectory(
        directory,
        readFixtureInputs(directory),
      );

      expect(resources.map(({ address }) => address)).toEqual(Object.keys(planned).sort());
      const { matchCount, unknown, mismatches } = compareWithPlan(resources, planned);
      expect({ mismatches, unknown }).toEqual({ mismatches: [], unknown: [] });
      expect(matchCount).toBeGreaterThanOrEqual(resources.length);
      expect([...blockers, ...diagnostics.filter(({ severity }) => severity === 'warning')]).toEqual([]);
      expect(JSON.stringify(resources)).not.toContain('planted-secret');
    },
  );
});
