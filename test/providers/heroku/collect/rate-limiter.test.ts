import { describe, expect, it } from 'vitest';
import { HEROKU_CONCURRENCY } from '../../../../src/providers/heroku/collect/index.ts';
import { RESERVED_REQUESTS } from '../../../../src/providers/heroku/collect/rate-limiter.ts';
import type { HerokuAccountSpec } from '../../../cloud/heroku.ts';
import { createFakeClock } from '../../../support/capture.ts';
import { captureAccount, parseHerokuWorkspace } from '../drift/audit.ts';

function buildAccountWithApps(count: number): HerokuAccountSpec {
  const apps = Array.from({ length: count }, (_, index) => ({
    name: `app-${index}`,
    team: `team-${index % 4}`,
    forbidden: index % 20 === 19,
    formation: { web: {} },
    addons: index % 2 === 0 ? [{ name: `db-${index}`, plan: 'heroku-postgresql:essential-0' }] : [],
    pipeline: { name: `line-${index >> 3}`, stage: 'production' },
  }));
  return { apps };
}

describe('the request budget', { timeout: 180_000 }, () => {
  it('covers 400 apps, 20 of them forbidden, without a wait', async () => {
    const clock = createFakeClock();
    const { run, requests, bucket, captures, peak } = await captureAccount(buildAccountWithApps(400), {
      clock,
      heroku: { largestPage: 200 },
    });
    expect(requests.length).toBeLessThan(4500 - RESERVED_REQUESTS);
    expect([clock.waits, bucket.refused]).toEqual([[], 0]);
    expect(peak).toBeLessThanOrEqual(HEROKU_CONCURRENCY);
    expect(captures.find(({ call }) => call === 'apps')).toMatchObject({ pages: 2, items: 400 });
    expect(requests.filter(({ path }) => path.startsWith('/apps/app-19/'))).toHaveLength(2);

    const { inventory } = await parseHerokuWorkspace({}, run);
    expect(inventory.live_metadata).toMatchObject({ apps_captured: 380, apps_failed: 20 });
    expect(inventory.metadata).toMatchObject({ total_apps_discovered: 400, confidence: 'reduced' });
  });

  it('waits for the refill with 1,200 apps, says so, keeps the reserve and loses nothing', async () => {
    const clock = createFakeClock();
    const reasons = new Set<string>();
    const onProgress = (event) => event.type === 'wait' && reasons.add(event.why.replace(/\d+ requests?/, 'N'));
    const { captures, bucket, requests } = await captureAccount(buildAccountWithApps(1200), {
      clock,
      heroku: { clock },
      onProgress,
    });

    expect(bucket.refused).toBe(0);
    expect(bucket.lowest).toBeGreaterThanOrEqual(RESERVED_REQUESTS);
    expect([...reasons]).toEqual(['the account has N left, and 450 are kept for your deploys']);
    const expectedMinutes =
      (requests.filter(({ host }) => host === 'api.heroku.com').length - (4500 - RESERVED_REQUESTS)) / 75;
    expect(clock.waits.reduce((sum, wait) => sum + wait, 0) / 60_000).toBeLessThan(expectedMinutes + 2);

    const lost = captures.filter(({ status, reason }) => status !== 'ok' && reason !== 'not_applicable');
    expect(new Set(lost.map(({ reason }) => reason))).toEqual(new Set(['denied']));
    expect(new Set(lost.map(({ covers }) => covers.scope)).size).toBe(60);
    expect(captures.filter(({ call, status }) => call === 'app.webhooks' && status === 'ok')).toHaveLength(1140);
  });

  it('first lets the reserve fill when deploys have emptied the bucket', async () => {
    const clock = createFakeClock();
    const { source, bucket } = await captureAccount(buildAccountWithApps(2), {
      clock,
      heroku: { clock, remaining: 1 },
    });
    expect([source.status, bucket.refused, clock.waits]).toEqual(['complete', 0, [7 * 60_000]]);
  });

  it('ends a wait on Ctrl-C', async () => {
    const stop = new AbortController();
    const onProgress = (event) => event.type === 'wait' && stop.abort();
    const { source, paths } = await captureAccount(buildAccountWithApps(2), {
      heroku: { remaining: 10 },
      signal: stop.signal,
      onProgress,
    });
    expect([source.status, paths]).toEqual(['interrupted', ['/account']]);
  });
});
