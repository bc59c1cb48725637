// Compares generated expressions with `terraform console`. Arguments: how many, and a seed.
import * as fc from 'fast-check';
import { createConsoleEvaluator, toConsoleResult } from '../../test/terraform/support/console.ts';
import { EXPRESSIONS_DIRECTORY } from '../../test/terraform/support/expression-cases.ts';
import { createExpressionArbitrary } from '../../test/terraform/support/generate.ts';
import { runTerraformConsole } from './console.ts';
import { openSandbox } from './sandbox.ts';

const [count = 5000, seed = 1] = process.argv.slice(2).map(Number);
const samples = await Promise.all(
  [1, 2, 3].map((depth) =>
    fc.sample(createExpressionArbitrary([], depth), { numRuns: count / 3, seed: seed + depth, unbiased: true }),
  ),
);
const texts = [...new Set(samples.flat())].sort((a, b) => a.length - b.length);
const sandbox = await openSandbox();
const consoleResults = await runTerraformConsole(sandbox, texts).finally(sandbox.close);
const evaluateExpression = createConsoleEvaluator(EXPRESSIONS_DIRECTORY);

const outcomeCounts = {
  agree: 0,
  unknown: 0,
  'value where Terraform fails': 0,
  'failure where Terraform has a value': 0,
  'wrong value': 0,
};
for (const [index, text] of texts.entries()) {
  const expected = consoleResults[index];
  const actual = toConsoleResult(evaluateExpression(text), expected);
  let outcome: keyof typeof outcomeCounts = 'wrong value';
  if (actual === 'unknown') outcome = 'unknown';
  else if (JSON.stringify(actual) === JSON.stringify(expected)) outcome = 'agree';
  else if ('error' in expected) outcome = 'value where Terraform fails';
  else if ('error' in actual) outcome = 'failure where Terraform has a value';
  if (++outcomeCounts[outcome] <= 25 && outcome !== 'agree' && outcome !== 'unknown') {
    console.log(
      `${outcome}: ${text}\n  Terraform ${JSON.stringify(expected).slice(0, 150)}\n  ours      ${JSON.stringify(actual).slice(0, 150)}`,
    );
  }
}
console.log(`${texts.length} expressions`, outcomeCounts);
process.exitCode = outcomeCounts['wrong value'] > 0 ? 1 : 0;
