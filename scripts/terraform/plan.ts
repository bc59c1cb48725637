import type { TerraformSandbox } from './sandbox.ts';

/** Plans a root in place, and returns the plan as `terraform show -json` prints it. */
export async function runTerraformPlan(sandbox: TerraformSandbox, directory: string, flags: string[] = []) {
  await sandbox.run(directory, ['init', '-backend=false']);
  await sandbox.run(directory, ['plan', '-refresh=false', '-lock=false', '-out=saved.plan', ...flags]);
  return JSON.parse(await sandbox.run(directory, ['show', '-json', 'saved.plan']));
}
