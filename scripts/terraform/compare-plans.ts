// Plans each directory given, and compares the plan with our analysis of the source. The first argument is the workspace
// that holds them. It runs `terraform init` in them, so give it scratch copies. A plan.json already there is reused.
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { compareWithPlan, getPlannedValues } from '../../test/terraform/support/plans.ts';
import { readTerraformDirectory } from '../../test/terraform/support/read.ts';
import { runTerraformPlan } from './plan.ts';
import { openSandbox } from './sandbox.ts';

const [workspace, ...directories] = process.argv.slice(2).map((path) => realpathSync(path));
const totals = { planned: 0, exact: 0, addresses: 0, agree: 0, unknown: 0, ahead: 0, wrong: 0 };
const sandbox = await openSandbox();
for (const directory of directories) {
  const [name, planPath] = [relative(workspace, directory), join(directory, 'plan.json')];
  try {
    if (!existsSync(planPath)) writeFileSync(planPath, JSON.stringify(await runTerraformPlan(sandbox, directory)));
  } catch (error) {
    console.log(`${name}: not planned. ${/Error: .*/.exec(error.message)?.[0] ?? ''}`);
    continue;
  }
  const planned = getPlannedValues(JSON.parse(readFileSync(planPath, 'utf8')));
  if (Object.keys(planned).length === 0) continue;
  const { resources, diagnostics } = await readTerraformDirectory(workspace, { roots: [name] });
  const parsedAddresses = new Set(
    resources.map(({ address, instances }) => (instances === 'one' ? address : `${address} (any number)`)),
  );
  const addressMismatches = [
    ...Object.keys(planned)
      .filter((address) => !parsedAddresses.has(address))
      .map((address) => `only in the plan: ${address}`),
    ...[...parsedAddresses].filter((address) => !(address in planned)).map((address) => `only ours: ${address}`),
  ];
  const { matchCount, unknown, inferredCount, mismatches } = compareWithPlan(resources, planned);
  const counts = {
    planned: 1,
    exact: Number(addressMismatches.length === 0),
    addresses: Object.keys(planned).length,
    agree: matchCount,
    unknown: unknown.length,
    ahead: inferredCount,
    wrong: mismatches.length,
  };
  for (const [key, count] of Object.entries(counts)) totals[key] += count;
  console.log(`${name}: ${counts.addresses} addresses, ${matchCount} values agree`);
  const warnings = diagnostics
    .filter(({ severity }) => severity === 'warning')
    .map(({ file, line, message }) => `${file}:${line} ${message}`);
  for (const line of [
    ...addressMismatches,
    ...mismatches.map((each) => `WRONG ${each}`),
    ...unknown.map((each) => `unknown: ${each}`),
    ...warnings,
  ])
    console.log(`  ${line}`);
}
sandbox.close();
console.log(totals);
process.exitCode = totals.wrong > 0 ? 1 : 0;
