import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildSearchTerms, createTermMatcher } from '../../src/workspace/code/word-search.ts';
import { runDetectors } from '../../src/workspace/detect.ts';
import { describeWorkspace } from '../../src/workspace/index.ts';
import { describeTerraformOnlyWorkspace } from '../../src/workspace/stack/terraform-only.ts';
import { createCursor } from '../../src/workspace/syntax/cursor.ts';
import { loadParser } from '../../src/workspace/syntax/parser.ts';
import { copyTree } from '../../src/workspace/syntax/tree.ts';
import { walkWorkspace } from '../../src/workspace/walk.ts';
import { createTempDirectory } from '../support/directories.ts';
import { NOW } from './scan.ts';

describe('the search for words', () => {
  it('agrees with a regular expression', async () => {
    const hasWord = createTermMatcher([
      'abc.',
      ...buildSearchTerms(['abc', 'bca'], /\s*\(/),
      { start: '.ab', rest: /(?<=@\w+\.ab)/ },
    ]);
    const pieces = fc.array(fc.constantFrom('a', 'b', 'c', 'ab', 'abc', '.', '(', ' ', '@', 'š', '😀'), {
      maxLength: 12,
    });
    await fc.assert(
      fc.property(pieces, (parts) => {
        const text = parts.join('');
        expect(hasWord(text)).toBe(/abc\.|(abc|bca)\s*\(|@\w+\.ab/.test(text));
      }),
      { numRuns: 2000 },
    );
  });

  it('rejects a term that it could never match', () => {
    expect(() => createTermMatcher(['ab'])).toThrow('too short');
  });
});

describe('the direct cursor', () => {
  it("is in use, and copies the same tree as the library's cursor", async () => {
    const source = `# é 😀\ndef f(a, b="x"):\n  return g(${'['.repeat(300)}a${']'.repeat(300)}, c=b)\ndef (:\n`;
    (await loadParser(['python'])).parse('python', source, (root) => {
      const cursor = createCursor(root);
      cursor.delete();
      expect(cursor.constructor.name).toBe('DirectCursor');
      expect(copyTree(root)).toEqual(copyTree(root, (node) => node.walk()));
    });
  });
});

describe('a workspace of Terraform alone', () => {
  it.each([
    [true, ['main.tf', 'terraform.tfstate']],
    [true, ['.terraform.lock.hcl', 'a.auto.tfvars', 'envs/prod/main.tf', 'examples/a.tf', 'terraform.tfstate.backup']],
    [true, ['.gitignore', 'ignored.py', 'main.tf']],
    [false, ['terraform.tfstate']],
    [false, ['main.tf', 'README.md']],
    [false, ['main.tf', 'license.tf']],
    [false, ['main.tf', 'data-source.tf']],
    [false, ['main.tf', 'Dockerfile.tf']],
    [false, ['docs/a.tf', 'main.tf']],
    [false, ['a.gen.tf', 'main.tf']],
  ])('is described as the detectors would (without them: %s): %j', async (isTerraformOnly, paths) => {
    const tree = walkWorkspace(createTempDirectory(Object.fromEntries(paths.map((path) => [path, 'ignored.py']))));
    const request = { tree, corrections: undefined, now: NOW };
    expect(describeTerraformOnlyWorkspace(tree, NOW) !== null).toBe(isTerraformOnly);
    expect(JSON.stringify(await describeWorkspace(request))).toBe(JSON.stringify(await runDetectors(request)));
  });

  it('is left to the detectors when paths are excluded', async () => {
    const tree = walkWorkspace(createTempDirectory({ 'a.tf': '', 'b.tf': '' }));
    const { memory } = await describeWorkspace({ tree, corrections: { exclude: ['a.tf'] }, now: NOW });
    expect(memory.semantic.evidence.files_analyzed).toEqual(['b.tf']);
  });
});
