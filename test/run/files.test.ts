import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { removeExpiredTemporaryFiles, writeJson } from '../../src/run/files.ts';
import { createTempDirectory, readJsonAtPath } from '../support/directories.ts';

it('writes indented JSON, and a long list an item to a line', () => {
  const path = join(createTempDirectory(), 'a.json');
  const small = { a: { b: ['x\ny'] }, absent: undefined, empty: [] };
  writeJson(path, small);
  expect(readFileSync(path, 'utf8')).toBe(`${JSON.stringify(small, null, 2)}\n`);

  const large = { items: Array.from({ length: 2001 }, (_, n) => ({ n, m: [n] })), after: 1 };
  writeJson(path, large);
  expect(readJsonAtPath(path)).toEqual(large);
  expect(readFileSync(path, 'utf8').split('\n')).toHaveLength(2007);
});

it('refuses an artifact that could not be read back, and keeps the old one', () => {
  const directory = createTempDirectory({ 'a.json': { old: true } });
  expect(() => writeJson(join(directory, 'a.json'), { items: Array(3000).fill('x'.repeat(1000)) }, 2 ** 21)).toThrow(
    'over the limit of 2 MB',
  );
  expect([readdirSync(directory), readJsonAtPath(directory, 'a.json')]).toEqual([['a.json'], { old: true }]);
});

it("removes a killed write's temporary file, and leaves a running one's and every other file", () => {
  const names = ['a.json.1.tmp', 'a.json.2.tmp', 'a.json.bak', 'b.json.3.tmp'];
  const directory = createTempDirectory(Object.fromEntries(names.map((name) => [name, ''])));
  for (const name of names) if (name !== 'a.json.2.tmp') utimesSync(join(directory, name), 0, 0);
  removeExpiredTemporaryFiles(join(directory, 'a.json'));
  expect(readdirSync(directory).sort()).toEqual(names.slice(1));
});
