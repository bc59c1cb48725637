import { describe, expect, it } from 'vitest';
import { type AppSpec, buildHerokuError, type HerokuAccountSpec } from '../../../cloud/heroku.ts';
import { auditHerokuAccount, type HerokuCaptureTestOptions, stubPathResponse } from './audit.ts';

const spaces = [
  { name: 'plain', team: 'acme' },
  { name: 'guarded', team: 'acme', shield: true },
  { name: 'next', team: 'acme', generation: 'fir' as const },
];

async function priceTwoDynos(size: string, app: Partial<AppSpec>, capture: HerokuCaptureTestOptions = {}) {
  const apps = [{ name: 'shop', team: 'acme', formation: { web: { size, quantity: 2 } }, ...app }];
  const { finding, resource } = await auditHerokuAccount({ apps, spaces }, capture);
  expect(resource('formation:shop:web').config.dyno_type).toMatch(new RegExp(`^${size}$`, 'i'));
  return finding('formation:shop:web').monthly_cost?.amount ?? null;
}

describe('the list price of two dynos', () => {
  it.each([
    ['Private-S', 'plain', '250.00'],
    ['Private-M', 'plain', '500.00'],
    ['Private-L-RAM', 'plain', '1000.00'],
    ['Private-M', 'guarded', '600.00'],
    ['Private-2XL', 'guarded', '3600.00'],
    ['Shield-L', 'guarded', '1200.00'],
    ['dyno-1c-0.5gb', 'next', '50.00'],
    ['dyno-16c-32gb', 'next', '2000.00'],
    ['dyno-16c-64gb', 'next', '2400.00'],
    ['dyno-64c-512gb', 'next', null],
  ])('of size %s in the space %s is %s', async (size, space, amount) => {
    expect(await priceTwoDynos(size, { space })).toBe(amount);
  });

  it("is not the API's Private price in a Shield space", async () => {
    const faults = [
      stubPathResponse(/^\/dyno-sizes$/, { body: [{ name: 'Private-M', cost: { cents: 11_100, unit: 'month' } }] }),
    ];
    expect(await priceTwoDynos('Private-M', { space: 'plain' }, { faults })).toBe('222.00');
    expect(await priceTwoDynos('Private-M', { space: 'guarded' }, { faults })).toBe('600.00');
  });

  it("follows the space when only its team's list gives the app, and is unknown without the space", async () => {
    const app = { space: 'guarded', unjoined: true };
    const buildDeniedOptions = (path: RegExp) => ({
      faults: [stubPathResponse(path, buildHerokuError(403, 'forbidden'))],
    });
    expect(await priceTwoDynos('Private-M', app, buildDeniedOptions(/^\/apps\/shop$/))).toBe('600.00');
    expect(await priceTwoDynos('Private-M', app, buildDeniedOptions(/^\/(?:apps\/shop|spaces)$/))).toBeNull();
  });
});

describe('a metered add-on', () => {
  const addons = [
    { name: 'model', plan: 'heroku-inference:standard', metered: true },
    { name: 'clock', plan: 'scheduler:standard' },
  ];
  const account: HerokuAccountSpec = { apps: [{ name: 'shop', team: 'acme', addons }] };

  it.each([{}, { apps: ['shop'] }, { teams: ['acme'] }])('is not taken for a free one, given %j', async (scope) => {
    const { resource } = await auditHerokuAccount(account, scope);
    const getAddonPrice = (plan: string) => resource(`addon:shop:${plan}`).config.monthly_price_usd;
    expect(addons.map(({ plan }) => getAddonPrice(plan))).toEqual([null, 0]);
  });
});
