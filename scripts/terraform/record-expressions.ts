// Records what `terraform console` makes of test/terraform/fixtures/expressions/cases.txt.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXPRESSIONS_DIRECTORY, readCases } from '../../test/terraform/support/expression-cases.ts';
import { runTerraformConsole } from './console.ts';
import { openSandbox } from './sandbox.ts';

const sandbox = await openSandbox();
try {
  const texts = readCases().map(({ text }) => text);
  const consoleResults = await runTerraformConsole(sandbox, texts);
  const { terraform_version: version } = JSON.parse(await sandbox.run(EXPRESSIONS_DIRECTORY, ['version', '-json']));
  const lines = texts.map((text, index) => `    ${JSON.stringify(text)}: ${JSON.stringify(consoleResults[index])}`);
  writeFileSync(
    join(EXPRESSIONS_DIRECTORY, 'answers.json'),
    `{\n  "terraform": "${version}",\n  "answers": {\n${lines.join(',\n')}\n  }\n}\n`,
  );
  console.log(`Recorded ${texts.length} answers from version ${version}.`);
} finally {
  sandbox.close();
}
