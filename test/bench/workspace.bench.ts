// npm run bench workspace [directory]
// Times `parse` on a generated repository of 5,000 files, or on the given directory, and the tech-stack pass against
// @specfy/stack-analyser. Set STACK_ANALYSER to the directory of that package; without it the comparison is skipped.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  createBenchmarkDirectory,
  MACHINE_DESCRIPTION,
  measureCommand,
  measureMedians,
  measureProgram,
} from './measure.ts';

const ROUND_COUNT = Number(process.env.ROUNDS ?? 5);
const SERVICE_COUNT = Number(process.env.SERVICES ?? 20);
const FILES_PER_SERVICE = 250;

const generateLines = (count: number, formatLine: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => formatLine(index)).join('\n');

const generatePython = (n: number): string =>
  `import os\nfrom .m${n >> 1} import f0\n\n${generateLines(30, (i) => `def f${i}(order, limit=${i}):\n    """Totals an order."""\n    rows = [row for row in order.lines if row.price > limit]\n    return {"id": order.id, "total": sum(row.price for row in rows), "more": f0(order)}\n`)}`;

const generateTypescript = (n: number): string =>
  `import { f0 as base } from './m${n >> 1}.js';\n\n${generateLines(30, (i) => `/** Totals an order. */\nexport function f${i}(order: Order, limit = ${i}): Total {\n  const rows = order.lines.filter((row) => row.price > limit);\n  return { id: order.id, count: rows.length, more: base(order) };\n}`)}`;

/** Twenty services in Python and TypeScript, with files of about 6 kB. One file in twenty calls a model. */
function generateRepository(root: string): string {
  const writeSourceFile = (path: string, text: string): void => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  for (let service = 0; service < SERVICE_COUNT; service++) {
    const [serviceDirectory, isPython] = [`services/s${service}`, service % 2 === 0];
    const callers = Array.from({ length: FILES_PER_SERVICE - 3 }, (_, n) => n).filter((n) => n % 20 === 19);
    writeSourceFile(`${serviceDirectory}/Dockerfile`, isPython ? 'FROM python:3.12' : 'FROM node:22');
    if (isPython) {
      writeSourceFile(`${serviceDirectory}/requirements.txt`, 'fastapi==0.115.0\nopenai==1.50.0\npsycopg==3.2.0\n');
      writeSourceFile(
        `${serviceDirectory}/app/main.py`,
        `from fastapi import FastAPI\n${callers.map((n) => `from . import m${n}\n`).join('')}app = FastAPI()\n`,
      );
    } else {
      writeSourceFile(
        `${serviceDirectory}/package.json`,
        JSON.stringify({ name: `s${service}`, dependencies: { express: '^4', openai: '^4', pg: '^8' } }),
      );
      writeSourceFile(
        `${serviceDirectory}/app/main.ts`,
        `import express from 'express';\n${callers.map((n) => `import './m${n}.js';\n`).join('')}express();\n`,
      );
    }
    for (let n = 0; n < FILES_PER_SERVICE - 3; n++) {
      const call = isPython
        ? 'from openai import OpenAI\ndef ask(q):\n    return OpenAI().chat.completions.create(model=os.getenv("M", "gpt-4o"), messages=q)\n'
        : "import OpenAI from 'openai';\nexport const ask = (input) => new OpenAI().responses.create({ model: 'o3', input });\n";
      writeSourceFile(
        `${serviceDirectory}/app/m${n}.${isPython ? 'py' : 'ts'}`,
        `${(isPython ? generatePython : generateTypescript)(n)}\n${callers.includes(n) ? call : ''}`,
      );
    }
  }
  return root;
}

const directory = process.argv[2] ? resolve(process.argv[2]) : generateRepository(createBenchmarkDirectory());
const run = createBenchmarkDirectory();
const [parseMeasurement] = await measureMedians(ROUND_COUNT, () =>
  measureCommand(['parse', directory, '--run', run], { memory: true }),
);
console.log(MACHINE_DESCRIPTION);
console.log(/^Code: .*/m.exec(parseMeasurement.stdout)?.[0]);
console.log(
  `parse: ${parseMeasurement.seconds.toFixed(2)} s and ${parseMeasurement.megabytes.toFixed(0)} MB (targets: 3 s and 400 MB)`,
);

/** Times a library call apart from its loading, and prints the milliseconds of each. */
function createBenchmark(load: string, taskCode: string) {
  const code = `const a = performance.now(); ${load}; const b = performance.now(); ${taskCode}; console.log(b - a, performance.now() - b);`;
  return () => measureProgram(process.execPath, ['--input-type=module', '-e', code]);
}

const getSourceUrl = (path: string): string =>
  JSON.stringify(new URL(`../../src/workspace/${path}`, import.meta.url).href);
const measureStocktake = createBenchmark(
  `const [w, s, d] = await Promise.all([${['walk.ts', 'workspace-index.ts', 'stack/index.ts'].map(getSourceUrl)}].map((url) => import(url)))`,
  `d.describeStack(s.indexWorkspace(w.walkWorkspace(${JSON.stringify(directory)})))`,
);
const getAnalyserUrl = (path: string): string =>
  JSON.stringify(pathToFileURL(join(process.env.STACK_ANALYSER ?? '', 'dist', path)).href);
const measureAnalyser = createBenchmark(
  `await import(${getAnalyserUrl('autoload.js')}); const p = await import(${getAnalyserUrl('index.js')})`,
  `await p.analyser({ provider: new p.FSProvider({ path: ${JSON.stringify(directory)} }) })`,
);

const results = await measureMedians(
  ROUND_COUNT,
  ...(process.env.STACK_ANALYSER ? [measureStocktake, measureAnalyser] : [measureStocktake]),
);
const [[load, scan], analyserTimings] = results.map(({ stdout }) => stdout.trim().split(' ').map(Number));
console.log(`tech stack: ${scan.toFixed(0)} ms, after ${load.toFixed(0)} ms to load`);
if (!analyserTimings) console.log('@specfy/stack-analyser: skipped, because STACK_ANALYSER is not set');
else {
  console.log(
    `@specfy/stack-analyser: ${analyserTimings[1].toFixed(0)} ms, after ${analyserTimings[0].toFixed(0)} ms to load`,
  );
  console.log(
    `ours over theirs: ${(scan / analyserTimings[1]).toFixed(2)} for the scan, ${((load + scan) / (analyserTimings[0] + analyserTimings[1])).toFixed(2)} with loading`,
  );
}
