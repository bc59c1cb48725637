import { expect, it, vi } from 'vitest';
import { parse } from '../../src/api/parse.ts';
import { createFakeClock } from '../support/clock.ts';
import { createTempDirectory } from '../support/directories.ts';
import { EXPORT } from './samples.ts';

const { loaded, trackImport } = vi.hoisted(() => {
  const loaded: string[] = [];
  const trackImport = (name: string) => (original) => {
    loaded.push(name);
    return original();
  };
  return { loaded, trackImport };
});
vi.mock('csv-parse', trackImport('csv-parse'));
vi.mock('read-excel-file/node', trackImport('read-excel-file'));
vi.mock('../../src/spend/files/dates.ts', trackImport('cell readers'));
vi.mock('../../src/spend/captured.ts', trackImport('capture readers'));

it('loads the billing readers only once there is billing input, and then only those that it needs', async () => {
  const terraform = { 'main.tf': 'resource "heroku_app" "a" {\n  name = "shop"\n  region = "us"\n}\n' };
  await parse({ directory: createTempDirectory(terraform), clock: createFakeClock() });
  expect(loaded).toEqual([]);
  await parse({ directory: createTempDirectory({ ...terraform, 'billing.csv': EXPORT }), clock: createFakeClock() });
  expect(loaded.sort()).toEqual(['cell readers', 'csv-parse']);
});
