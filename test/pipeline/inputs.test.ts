import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { resolveInputs } from '../../src/pipeline/inputs.ts';
import { createTempDirectory } from '../support/directories.ts';

it.skipIf(process.platform === 'win32')('names a broken link that a pattern matches', () => {
  const directory = createTempDirectory({ 'a.tfstate': '{}' });
  symlinkSync('gone', join(directory, 'b.tfstate'));
  expect(() => resolveInputs({ state: ['*.tfstate'] }, directory, directory)).toThrow(
    /^--state .*b.tfstate is a link that leads nowhere/,
  );
});
