import type { SourceLocation } from '../../model/diagnostic.ts';
import { getLineAtOffset } from '../lines.ts';
import type { SourceOutline } from '../syntax/outline.ts';

export interface CodeMatch extends SourceLocation {
  /** What matched. Patterns are written so that this is a name, never a value. */
  text: string;
}

const IMPORT_LINE = /^\s*(import|from|use|require)\b/;

/** The first use of a pattern in active code. An import of the name is not a use of it. */
export function findCodeMatch(outlines: SourceOutline[], pattern: RegExp): CodeMatch | null {
  for (const { path, code } of outlines) {
    for (const { 0: text, index } of code.matchAll(new RegExp(pattern, `${pattern.flags}g`))) {
      const precedingText = code.slice(Math.max(0, index - 200), index);
      if (!IMPORT_LINE.test(precedingText.slice(precedingText.lastIndexOf('\n') + 1))) {
        return {
          file: path,
          line: getLineAtOffset(code, index),
          text: text.replace(/\s+/g, ' ').replace(/[ ({]+$/, ''),
        };
      }
    }
  }
  return null;
}
