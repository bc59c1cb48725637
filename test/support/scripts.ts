import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** Runs each `<name><suffix>` script of a directory in a process of its own, or only the named one, and exits. */
export function runScripts(
  directory: string,
  suffix: string,
  selectedName: string | undefined,
  args: string[] = [],
): never {
  const names = readdirSync(directory).flatMap((file) =>
    file.endsWith(suffix) ? [file.slice(0, -suffix.length)] : [],
  );
  if (selectedName !== undefined && !names.includes(selectedName)) {
    console.error(`There is no ${selectedName}. Choose from: ${names.join(', ')}`);
    process.exit(2);
  }
  const failedNames = (selectedName === undefined ? names : [selectedName]).filter((name) => {
    console.log(`\n== ${name}`);
    const script = join(directory, name + suffix);
    return spawnSync(process.execPath, [script, ...args], { stdio: 'inherit' }).status !== 0;
  });
  if (failedNames.length > 0) console.error(`\nFailed: ${failedNames.join(', ')}`);
  process.exit(failedNames.length > 0 ? 1 : 0);
}
