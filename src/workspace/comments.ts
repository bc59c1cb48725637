import { blankText } from './lines.ts';

const STRING = String.raw`"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?`;

const COMMENTS = {
  hash: new RegExp(String.raw`${STRING}|((?<!\S)#.*)`, 'g'),
  slash: new RegExp(String.raw`${STRING}|(\/\/.*|\/\*[^]*?(?:\*\/|$))`, 'g'),
  sql: /'[^']*'?|(--.*|\/\*[\s\S]*?(?:\*\/|$))/g,
  markup: /(<!--[\s\S]*?(?:-->|$))/g,
};

/** Blanks the comments of a file that has no grammar here. Offsets and lines stay as they are. */
export function blankComments(text: string, style: keyof typeof COMMENTS): string {
  return text.replace(COMMENTS[style], (match, comment?: string) => (comment ? blankText(match) : match));
}
