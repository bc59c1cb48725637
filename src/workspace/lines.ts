import type { SourceLocation } from '../model/diagnostic.ts';

/** The line of an offset, counted from 1. For many offsets of one text, use `createLineFinder`. */
export function getLineAtOffset(text: string, offset: number): number {
  let line = 1;
  for (let index = text.indexOf('\n'); index !== -1 && index < offset; index = text.indexOf('\n', index + 1)) line++;
  return line;
}

export function createLineFinder(text: string): (offset: number) => number {
  const lineStartOffsets = [0];
  for (let index = text.indexOf('\n'); index !== -1; index = text.indexOf('\n', index + 1))
    lineStartOffsets.push(index + 1);
  return (offset) => {
    let [low, high] = [0, lineStartOffsets.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((lineStartOffsets[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  };
}

/** The line of the first match, or null. */
export function findMatchLine(text: string, pattern: RegExp | string): number | null {
  const index = typeof pattern === 'string' ? text.indexOf(pattern) : text.search(pattern);
  return index === -1 ? null : getLineAtOffset(text, index);
}

/** Replaces every character except line ends with a space, which preserves offsets and line numbers. */
export function blankText(text: string): string {
  return text.replace(/[^\n]+/g, (line) => ' '.repeat(line.length));
}

export function formatFileLine({ file, line }: SourceLocation): string {
  return `${file}:${line}`;
}
