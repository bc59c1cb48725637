import { expect, it } from 'vitest';
import { resolvePackagePath } from '../../src/model/package.ts';
import { buildJsonSchemas } from '../../src/model/schemas.ts';
import { readTree } from '../support/directories.ts';

it('has schemas/ as the models generate it (regenerate with: npm run schemas)', () => {
  const stored = Object.entries(readTree(resolvePackagePath('schemas'))).map(([file, text]) => [
    file,
    JSON.parse(text),
  ]);
  expect(Object.fromEntries(stored)).toEqual(buildJsonSchemas());
});
