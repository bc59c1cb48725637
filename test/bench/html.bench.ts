// npm run bench html [resources]
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { renderReport } from '../../src/api/report.ts';
import { findChromium, launchChromium } from '../report/chromium.ts';
import {
  buildSampleArtifacts,
  buildSampleDifference,
  buildSampleFinding,
  NOW,
  toUsdCost,
  writeRun,
} from '../report/sample.ts';

const LARGE_RESOURCE_COUNT = Number(process.argv[2] ?? 50_000);
const SMALL_RESOURCE_COUNT = 500;
const ROUND_COUNT = 3;
const VERDICTS = ['changed', 'unmanaged', 'missing', 'in_sync', 'in_sync'];

/** Three in five have drifted, so the rows that the page holds are the heaviest kind. */
function buildArtifacts(resourceCount: number) {
  const findings = Array.from({ length: resourceCount }, (_, index) => {
    const verdict = VERDICTS[index % VERDICTS.length]!;
    return buildSampleFinding(`resource-${index}`, verdict, {
      scope: `project-${index % 97}`,
      monthly_cost: toUsdCost(`${(index * 7919) % 1000}.25`),
      differences:
        verdict === 'changed'
          ? [buildSampleDifference('labels', { team: 'a', tier: 'b' }, { team: 'c', tier: 'b' })]
          : [],
      uses: index >= 97 && index % 3 === 0 ? [`resource-${index - 97}`] : [],
    });
  });
  return buildSampleArtifacts(findings);
}

async function measureDuration(runTask: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await runTask();
  return performance.now() - start;
}

async function measureReport(browser, directory: string, resourceCount: number) {
  const run = writeRun(join(directory, `run-${resourceCount}`), buildArtifacts(resourceCount));
  const file = join(directory, `${resourceCount}.html`);
  let html = '';
  const renderMs = await measureDuration(async () => {
    html = await renderReport(run, { format: 'html', now: NOW });
  });
  writeFileSync(file, html);

  const rounds: Record<string, number>[] = [];
  for (let round = 0; round < ROUND_COUNT; round++) {
    const page = await browser.newPage();
    /** From the action until the frame after it has been painted. */
    const measurePaint = (action: string) =>
      measureDuration(() =>
        page.evaluate(`${action}; new Promise((done) => requestAnimationFrame(() => setTimeout(done)))`),
      );
    const setControlValue = (selector: string, value: string) =>
      measurePaint(`{ const control = document.querySelector('#drift ${selector}'); control.value = '${value}';
        control.dispatchEvent(new Event('input', { bubbles: true })) }`);
    rounds.push({
      open: (await measureDuration(() => page.goto(pathToFileURL(file).href))) + (await measurePaint('')),
      sort: await measurePaint(`document.querySelector('#drift th.amount button').click()`),
      filter: await setControlValue('[data-filter=verdict]', 'unmanaged'),
      search: await setControlValue('input', 'resource-1'),
    });
    await page.close();
  }
  const getMedian = (key: string) => rounds.map((each) => each[key]!).sort((a, b) => a - b)[ROUND_COUNT >> 1]!;
  const steps = ['open', 'sort', 'filter', 'search'].map((key) => [`${key} (ms)`, getMedian(key)]);
  return {
    'size (kB)': Buffer.byteLength(html) / 1000,
    'read and render (ms)': renderMs,
    ...Object.fromEntries(steps),
  };
}

const chromium = findChromium();
if (chromium) {
  const directory = mkdtempSync(join(tmpdir(), 'stocktake-bench-'));
  const browser = await launchChromium(chromium);
  try {
    const [small, large] = [
      await measureReport(browser, directory, SMALL_RESOURCE_COUNT),
      await measureReport(browser, directory, LARGE_RESOURCE_COUNT),
    ];
    console.log(
      `HTML report: ${SMALL_RESOURCE_COUNT} resources, ${LARGE_RESOURCE_COUNT} resources, ratio. In the browser, the median of ${ROUND_COUNT}.`,
    );
    for (const key of Object.keys(small)) {
      const columns = [small[key].toFixed(0), large[key].toFixed(0), `${(large[key] / small[key]).toFixed(1)}x`];
      console.log(key.padEnd(22) + columns.map((each) => each.padStart(9)).join(''));
    }
  } finally {
    await browser.close();
    rmSync(directory, { recursive: true, force: true });
  }
} else console.log('No Chromium was found on PATH or in CHROMIUM_PATH, so the HTML benchmark is skipped.');
