import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { createTempDirectory } from '../support/directories.ts';
import { findChromium, launchChromium } from './chromium.ts';
import { buildInjectionRun, INJECTION_STRINGS, renderTestReport } from './render.ts';
import { buildSampleArtifacts, buildSampleFinding, buildTypicalRun } from './sample.ts';

const chromium = findChromium();
if (!chromium) {
  const message = 'No Chromium was found on PATH or in CHROMIUM_PATH';
  if (process.env.STOCKTAKE_REQUIRE_BROWSER) throw new Error(message);
  process.stderr.write(`${message}, so the browser tests of the HTML report are skipped.\n`);
}

describe.skipIf(!chromium)('the HTML report in Chromium', () => {
  let browser;
  let page;
  let complaints: string[];

  beforeAll(async () => {
    browser = await launchChromium(chromium!);
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    await page.close();
    expect(complaints).toEqual([]);
  });

  /** Any console message, error or request other than the page itself fails the test. */
  async function openReport(run, options = {}) {
    const url = pathToFileURL(
      join(createTempDirectory({ 'r.html': await renderTestReport(run, 'html') }), 'r.html'),
    ).href;
    page = await browser.newPage({ viewport: { width: 1300, height: 850 }, ...options });
    complaints = [];
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('request', (request) => request.url() === url || complaints.push(request.url()));
    await page.goto(url);
  }
  const listRowNames = (section = 'drift') => page.locator(`#${section} .opens button:visible`).allTextContents();
  const selectFilter = (filter, label) => page.locator(`#drift [data-filter=${filter}]`).selectOption({ label });
  const sortBy = (title) => page.locator('#drift th button', { hasText: title }).click();
  const buildLargeRun = () =>
    buildSampleArtifacts(Array.from({ length: 130 }, (_, index) => buildSampleFinding(`bucket-${index}`, 'unmanaged')));

  it('has scope, coverage, cost, completeness and the worst findings on the first screen', async () => {
    await openReport(buildTypicalRun());
    for (const text of [
      'Google Cloud (3 projects)',
      '70–80%',
      '$1,259.75',
      '2 of 3 calls',
      'quokka-db',
      '8 Mar 2026',
    ]) {
      const { y, height } = await page.locator('#overview').getByText(text).first().boundingBox();
      expect(y + height, text).toBeLessThan(850);
    }
  });

  it('filters by verdict, project and words together, and clears them', async () => {
    await openReport(buildTypicalRun());
    await selectFilter('verdict', 'Unmanaged');
    expect(await listRowNames()).toEqual(['pangolin-exports', 'pangolin-scratch', 'pangolin-idle']);
    await selectFilter('scope', 'zorbix-prod');
    await page.locator('#drift input').fill('IDLE bucket');
    expect(await listRowNames()).toEqual(['pangolin-idle']);
    expect(await page.locator('#drift [role=status]').textContent()).toBe('Showing 1 of 1 that match, out of 12');
    await page.locator('#drift input').fill('nothing like it');
    expect(await page.locator('#drift [data-empty]').isVisible()).toBe(true);
    await page.locator('#drift [data-reset]').click();
    expect(await listRowNames()).toHaveLength(12);

    await page.locator('#drift input').fill('db-custom-8');
    expect(await listRowNames()).toEqual(['quokka-db']);
    await page.locator('#inventory input').fill('zorbix-dev');
    expect(await listRowNames('inventory')).toEqual(['pangolin-scratch']);
  });

  it('sorts costs as numbers, with unknown ones last in both directions', async () => {
    await openReport(buildTypicalRun());
    await sortBy('A month');
    expect((await listRowNames()).slice(0, 3)).toEqual(['pangolin-exports', 'quokka-db', 'pangolin-scratch']);
    await sortBy('A month');
    expect((await listRowNames()).slice(0, 3)).toEqual(['pangolin-scratch', 'quokka-db', 'pangolin-exports']);
    await sortBy('Resource');
    expect((await listRowNames()).slice(0, 2)).toEqual(['allow-kestrel', 'default-allow-ssh']);
    await sortBy('Severity');
    expect((await listRowNames()).slice(0, 2)).toEqual(['quokka-db', 'allow-kestrel']);
    expect(await page.locator('#drift [aria-sort=ascending]').textContent()).toBe('Severity');
  });

  it('works by keyboard alone', async () => {
    await openReport(buildTypicalRun());
    await page.keyboard.press('/');
    await page.keyboard.type('quokka-db');
    const getFocusedText = () => page.evaluate(() => document.activeElement!.textContent);
    for (let presses = 0; presses < 20 && (await getFocusedText()) !== 'quokka-db'; presses++)
      await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    expect(await page.locator('#drift .sides td:visible').allInnerTexts()).toEqual([
      'settings.tier\nChanged outside Terraform',
      'db-custom-2-7680',
      'db-custom-2-7680',
      'db-custom-8-30720',
    ]);
    expect(await page.locator('#drift .step:visible').textContent()).toContain('write it into the code');
  });

  it('leads from the overview to a verdict, and to a finding that a filter hides', async () => {
    await openReport(buildTypicalRun());
    await page.locator('.legend a', { hasText: 'missing' }).click();
    expect(await listRowNames()).toEqual(['tapir-events']);
    await page.locator('#overview a.item', { hasText: 'pangolin-exports' }).click();
    expect(await page.locator('#drift pre:visible').textContent()).toContain('id = "zorbix-prod/pangolin-exports"');
  });

  it('shows a long list a page at a time, and all of its findings on paper', async () => {
    await openReport(buildLargeRun());
    expect(await listRowNames()).toHaveLength(20);
    await page.locator('#drift [data-more]').click();
    expect(await listRowNames()).toHaveLength(100);
    await page.emulateMedia({ media: 'print' });
    await page.evaluate(() => window.dispatchEvent(new Event('beforeprint')));
    expect(await page.locator('#drift .step:visible').count()).toBe(130);
    expect(await page.locator('nav').isVisible()).toBe(false);
    await page.evaluate(() => window.dispatchEvent(new Event('afterprint')));
    expect(await listRowNames()).toHaveLength(100);
  });

  it('shows every row and its details where scripts are off', async () => {
    await openReport(buildLargeRun(), { javaScriptEnabled: false });
    expect(await page.locator('#drift .step:visible').count()).toBe(130);
    expect(await page.locator('#drift input').isVisible()).toBe(false);
  });

  it('follows the system theme, can be switched, and prints light', async () => {
    await openReport(buildTypicalRun(), { colorScheme: 'dark' });
    const getBrightness = () =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)![0]));
    expect(await getBrightness()).toBeLessThan(40);
    await page.emulateMedia({ media: 'print' });
    expect(await getBrightness()).toBe(255);
    await page.emulateMedia({ media: 'screen' });
    await page.locator('[data-switch]').click();
    expect(await getBrightness()).toBeGreaterThan(220);
  });

  it('shows injection strings as text, and fits them in a phone viewport', async () => {
    await openReport(buildInjectionRun(), { viewport: { width: 360, height: 740 } });
    const displayedTexts = await page.locator('#drift .opens button').allTextContents();
    for (const text of INJECTION_STRINGS.filter((each) => !each.includes('\u001b')))
      expect(displayedTexts).toContain(text);
    expect(await page.title()).toBe('stocktake report, 10 Mar 2026');
    expect(await page.locator('script').count()).toBe(1);
    expect(await page.locator('img, a:not([href^="#"])').count()).toBe(0);
    await page.locator('#drift .opens button').first().click();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
});
