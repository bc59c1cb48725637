// Records what `terraform plan` makes of each directory in test/terraform/fixtures/configurations, or of those named.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIGURATIONS_DIRECTORY, getPlannedValues } from '../../test/terraform/support/plans.ts';
import { runTerraformPlan } from './plan.ts';
import { openSandbox } from './sandbox.ts';

const names = process.argv.length > 2 ? process.argv.slice(2) : readdirSync(CONFIGURATIONS_DIRECTORY);
const sandbox = await openSandbox();
try {
  for (const name of names) {
    const directory = sandbox.copy(join(CONFIGURATIONS_DIRECTORY, name));
    const readOptionalFile = (file: string) =>
      existsSync(join(directory, file)) ? readFileSync(join(directory, file), 'utf8').trim() : null;
    const workspace = readOptionalFile('workspace.txt');
    if (workspace) await sandbox.run(directory, ['workspace', 'new', workspace]);
    const planned = getPlannedValues(
      await runTerraformPlan(sandbox, directory, JSON.parse(readOptionalFile('flags.json') ?? '[]')),
    );
    const lines = Object.entries(planned).map(
      ([address, values]) => `  ${JSON.stringify(address)}: ${JSON.stringify(values)}`,
    );
    writeFileSync(join(CONFIGURATIONS_DIRECTORY, name, 'planned.json'), `{\n${lines.join(',\n')}\n}\n`);
    console.log(`${name}: ${lines.length} resources`);
  }
} finally {
  sandbox.close();
}
