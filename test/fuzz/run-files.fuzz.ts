// Damages a run's own files and .stocktake.yaml, and opens the run. Each must end in a result or a clear refusal.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from '../../src/api/parse.ts';
import { renderReport } from '../../src/api/report.ts';
import { verify } from '../../src/api/verify.ts';
import { StocktakeError } from '../../src/model/diagnostic.ts';
import { resolvePackagePath } from '../../src/model/package.ts';
import { computeSha256 } from '../../src/text/hash.ts';

const deadline = Date.now() + 1000 * Number(process.argv[2] ?? 60);
const tempDirectory = mkdtempSync(join(tmpdir(), 'stocktake-fuzz-'));
const [original, copy] = ['original', 'copy'].map((name) => join(tempDirectory, name));
const getRunPaths = (root: string) => ({ directory: join(root, 'workspace'), run: join(root, 'run') });
cpSync(resolvePackagePath('captures'), original, { recursive: true });
await parse(getRunPaths(original));
const files = readdirSync(original, { recursive: true }).filter(
  (file) => /^run|\.stocktake/.test(file) && statSync(join(original, file)).isFile(),
);
const records = files.filter((file) => /manifest|status|inputs|\.stocktake/.test(file));
const captures = files.filter((file) => /-[0-9a-f]{12}\.json$/.test(file) && statSync(join(original, file)).size > 100);

const EDGE_CASE_VALUES = [
  null,
  '',
  0,
  -1,
  1e308,
  true,
  [],
  {},
  [[]],
  [null],
  'x'.repeat(5000),
  '../..',
  '__proto__',
  'constructor',
  '*',
  '\u0000',
];

function mutateText(text: string, nextRandom: () => number): string {
  const pickOffset = () => Math.floor(nextRandom() * text.length);
  if (!/^[[{]/.test(text) || nextRandom() < 0.1)
    return text.slice(0, pickOffset()) + ':[{"*&!\n- '[pickOffset() % 10] + text.slice(pickOffset());
  const rate = 1 / (1 + nextRandom() * text.length * 0.02);
  return JSON.stringify(JSON.parse(text), (key, value) =>
    key !== '' && nextRandom() < rate
      ? [...EDGE_CASE_VALUES, undefined][Math.floor(nextRandom() * (EDGE_CASE_VALUES.length + 1))]
      : value,
  );
}

let caseCount = 0;
let findingCount = 0;
for (let seed = Number(process.argv[3] ?? 1); Date.now() < deadline; seed++, caseCount++) {
  let drawCount = 0;
  const nextRandom = () => Number.parseInt(computeSha256(`${seed} ${drawCount++}`).slice(0, 8), 16) / 2 ** 32;
  const pool = [records, captures, captures, files][seed % 4];
  const file = pool[Math.floor(nextRandom() * pool.length)];
  rmSync(copy, { recursive: true, force: true });
  cpSync(original, copy, { recursive: true });
  const before = readFileSync(join(copy, file), 'utf8');
  const after = mutateText(before, nextRandom);
  writeFileSync(join(copy, file), after);
  // With the hash made to match, the damage reaches the readers, as a provider's unexpected response would.
  for (const manifest of records.filter((each) => each.includes('manifest') && each !== file)) {
    writeFileSync(
      join(copy, manifest),
      readFileSync(join(copy, manifest), 'utf8').replace(computeSha256(before), computeSha256(after)),
    );
  }
  const { run } = getRunPaths(copy);
  for (const step of [
    () => verify(getRunPaths(copy)),
    () => parse(getRunPaths(copy)),
    () => renderReport(run, { format: 'html' }),
  ]) {
    try {
      const result = await step();
      if (result.exitCode === 1) throw new Error(`The gate failed: ${result.handoff.failures[0].message}`);
    } catch (error) {
      if (error instanceof StocktakeError) continue;
      findingCount += 1;
      console.log(`seed ${seed}, ${file}: ${error.stack.split('\n').slice(0, 3).join('\n')}`);
      break;
    }
  }
}
rmSync(tempDirectory, { recursive: true });
console.log(`${caseCount} damaged runs, ${findingCount} findings`);
process.exit(findingCount > 0 ? 1 : 0);
