import { styleText } from 'node:util';
import { wrapText } from '../../text/format.ts';

const FORMATS = ['bold', 'dim', 'red', 'green', 'yellow', 'cyan', 'magenta'] as const;

type Colours = Record<(typeof FORMATS)[number], (text: string) => string>;

export interface TerminalStyle {
  colours: Colours;
  /** Columns to fit into. Infinite for a pipe or a file. */
  width: number;
}

export function createTerminalStyle(useColour: boolean, width: number): TerminalStyle {
  const formatters = FORMATS.map((format) => [
    format,
    (text: string) => (useColour ? styleText(format, text, { validateStream: false }) : text),
  ]);
  return { colours: Object.fromEntries(formatters) as Colours, width };
}

/**
 * Makes text from a provider or a file safe to print: control characters, which a terminal would obey, and the marks
 * that reorder text are shown as escapes.
 */
export function escapeControlCharacters(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16).padStart(4, '0');
    return character === '\n' ? '\\n' : `\\u${code}`;
  });
}

/** Lines up rows of plain text in columns. `rightAlignedIndexes` lists the columns that hold numbers. */
export function alignColumns(rows: string[][], rightAlignedIndexes: number[] = []): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  const padCell = (cell: string, index: number): string =>
    rightAlignedIndexes.includes(index) ? cell.padStart(widths[index] ?? 0) : cell.padEnd(widths[index] ?? 0);
  return rows.map((row) => row.map(padCell).join('  ').trimEnd());
}

/** Breaks a line that is too wide at its spaces, and indents the rest under it. */
export function wrapTerminalLine(line: string, { width }: TerminalStyle): string[] {
  const getDisplayWidth = (part: string): number => part.replace(/\p{Cc}\[\d+m/gu, '').length;
  if (getDisplayWidth(line) <= width) return [line];
  const text = line.trimStart();
  const indent = line.slice(0, line.length - text.length);
  const lines = wrapText(text, width - indent.length - 2, getDisplayWidth);
  return lines.map((part, index) => (index === 0 ? indent + part : `${indent}  ${part.trimStart()}`));
}
