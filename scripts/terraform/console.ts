import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXPRESSIONS_DIRECTORY } from '../../test/terraform/support/expression-cases.ts';
import type { TerraformSandbox } from './sandbox.ts';

export type TerraformConsoleResult = { error: true } | { json: string; type: string };

/** A piped console stops at its first error and prints its last value alone, so all expressions go into one tuple. */
export async function runTerraformConsole(
  sandbox: TerraformSandbox,
  expressions: string[],
): Promise<TerraformConsoleResult[]> {
  const directory = sandbox.copy(EXPRESSIONS_DIRECTORY);
  const results = expressions.map((text) => `try([\n${text}\n], []),`);
  writeFileSync(join(directory, 'cases.tf'), `locals {\nresults = [\n${results.join('\n')}\n]\n}\n`);
  const encoded = '[for result in local.results : try(nonsensitive(jsonencode(result[0])), null)]';
  const output = await sandbox.run(directory, ['console'], `base64encode(jsonencode(${encoded}))\n`);
  const values = JSON.parse(Buffer.from(JSON.parse(output), 'base64').toString());
  const types = await sandbox.run(
    directory,
    ['console'],
    'type([for result in local.results : try(result[0], null)])\n',
  );
  const kinds = [...types.matchAll(/^ {4}([a-z]+)/gm)].map(([, kind]) => kind);
  if (kinds.length !== expressions.length) throw new Error('The types that the console printed could not be read');
  return values.map((json, index) => (json === null ? { error: true } : { json, type: kinds[index] }));
}
