import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { resolvePackagePath } from '../src/model/package.ts';

const pagePaths = [
  'README.md',
  'CHANGELOG.md',
  'captures/README.md',
  ...readdirSync(resolvePackagePath('docs')).flatMap((file) => (file.endsWith('.md') ? [`docs/${file}`] : [])),
].map(resolvePackagePath);

function listAnchors(pagePath: string): string[] {
  const headings = readFileSync(pagePath, 'utf8').match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

it('links only to pages and headings that exist', () => {
  const brokenLinks = pagePaths.flatMap((pagePath) =>
    [...readFileSync(pagePath, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const targetPath = file === '' ? pagePath : join(dirname(pagePath), file);
        return existsSync(targetPath) && (anchor === undefined || listAnchors(targetPath).includes(anchor))
          ? []
          : [`${pagePath}: ${link}`];
      },
    ),
  );
  expect(brokenLinks).toEqual([]);
});
