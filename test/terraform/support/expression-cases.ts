import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const EXPRESSIONS_DIRECTORY = fileURLToPath(new URL('../fixtures/expressions', import.meta.url));

/** A case is a line, or the lines between `{{{` and `}}}`. `?` before it says that we leave its value unknown. */
export function readCases(): { text: string; unknown: boolean }[] {
  const content = readFileSync(join(EXPRESSIONS_DIRECTORY, 'cases.txt'), 'utf8');
  return [...content.matchAll(/^(\? )?(?:\{\{\{\n([\s\S]*?)\n\}\}\}|([^#\n].*))$/gm)].map(
    ([, unknownMarker, lines, line]) => ({
      text: lines ?? line,
      unknown: unknownMarker !== undefined,
    }),
  );
}
