import { parseHclExpression } from './expression.ts';
import { CLOSE_BRACE, END, EQUALS, HclScanner, HclSyntaxError, NEWLINE, OPEN_BRACE, QUOTE } from './scanner.ts';
import type { HclBlock, HclBody, HclExpression, HclSourceFile, ParsedHclFile } from './syntax.ts';
import { parseQuoted, parseUnquotedTemplate } from './template.ts';

/** Each error may cost a pass over the rest of the file. */
export const MAX_SYNTAX_ERRORS = 100;

const BLOCK_TYPES =
  'resource|data|module|variable|output|locals|provider|terraform|moved|import|removed|check|ephemeral';
const HEREDOC = String.raw`<<-?([\w-]+)\r?\n`;

/** Where reading continues after an error: at a block or an argument that starts in the first column. */
const RECOVERY_PATTERNS = {
  blocks: String.raw`${HEREDOC}|^(?:${BLOCK_TYPES})(?:[ \t]+(?:"[^"\n]*"|[\w-]+)){0,2}[ \t]*\{`,
  arguments: String.raw`${HEREDOC}|^[A-Za-z_][\w-]*[ \t]*=`,
};

/** Parses a file in HCL's own syntax. A syntax error discards only the block that contains it. */
export function parseNativeSyntax(
  source: HclSourceFile,
  contentKind: keyof typeof RECOVERY_PATTERNS = 'blocks',
): ParsedHclFile {
  const scanner = new HclScanner(source.text);
  const file: ParsedHclFile = { attributes: new Map(), blocks: [], problems: [] };
  for (;;) {
    const header: string[] = [];
    let start = scanner.position;
    try {
      if (scanner.peek(true) === END) return file;
      start = scanner.position;
      parseItem(scanner, source, file, header);
    } catch (error) {
      if (!(error instanceof HclSyntaxError)) throw error;
      const line = source.getLineNumber(Math.min(error.offset, source.text.length - 1));
      file.problems.push({ message: error.message, line, header });
      if (file.problems.length >= MAX_SYNTAX_ERRORS) {
        file.problems.push({ message: `the file is over the limit of ${MAX_SYNTAX_ERRORS} errors`, line, header: [] });
        return file;
      }
      // An unclosed block has consumed the ones after it, so the search starts from its own first line.
      scanner.restart(findRecoveryOffset(source.text, start + 1, RECOVERY_PATTERNS[contentKind]));
    }
  }
}

/** Parses one whole expression. Throws `HclSyntaxError`. */
export function parseExpressionText(text: string): HclExpression {
  const scanner = new HclScanner(text);
  scanner.bracketed = true;
  const expression = parseHclExpression(scanner);
  if (scanner.peek() !== END) scanner.fail('expected the end of the expression');
  return expression;
}

/** Throws `HclSyntaxError`. */
export function parseTemplateText(text: string): HclExpression {
  return parseUnquotedTemplate(new HclScanner(text));
}

function findRecoveryOffset(text: string, from: number, pattern: string): number {
  const candidates = new RegExp(pattern, 'gm');
  candidates.lastIndex = from;
  let heredocsClose = true;
  for (let match = candidates.exec(text); match; match = candidates.exec(text)) {
    if (match[1] === undefined) return match.index;
    if (!heredocsClose) continue;
    const terminatorPattern = new RegExp(String.raw`^[ \t]*${match[1].slice(0, 1000)}[ \t]*$`, 'gm');
    terminatorPattern.lastIndex = candidates.lastIndex;
    heredocsClose = terminatorPattern.test(text);
    if (heredocsClose) candidates.lastIndex = terminatorPattern.lastIndex;
  }
  return text.length;
}

/** `header` receives the item's name and labels as they are read, for the report of an error further on. */
function parseItem(scanner: HclScanner, source: HclSourceFile, body: HclBody, header: string[] | null): void {
  const start = scanner.position;
  const name = scanner.name() ?? scanner.fail('expected an argument or a block');
  header?.push(name);
  if (scanner.consumeChar(EQUALS)) {
    const value = parseHclExpression(scanner);
    const end = scanner.position;
    expectItemEnd(scanner, header === null);
    if (body.attributes.has(name)) scanner.fail('this argument is set twice', start);
    body.attributes.set(name, { start, end, name, value, source });
    return;
  }

  const labels: string[] = [];
  while (!scanner.consumeChar(OPEN_BRACE)) {
    const label = parseLabel(scanner);
    labels.push(label);
    header?.push(label);
  }
  const block: HclBlock = { start, end: start, type: name, labels, attributes: new Map(), blocks: [], source };
  const outer = scanner.enterScope(false);
  for (let code = scanner.peek(true); code !== CLOSE_BRACE; code = scanner.peek(true)) {
    if (code === END) scanner.fail('this block is never closed', start);
    parseItem(scanner, source, block, null);
  }
  scanner.leaveScope(outer);
  block.end = ++scanner.position;
  expectItemEnd(scanner, header === null);
  body.blocks.push(block);
}

function parseLabel(scanner: HclScanner): string {
  if (scanner.peek() !== QUOTE) return scanner.name() ?? scanner.fail('expected "=", a label or "{"');
  const label = parseQuoted(scanner);
  if (label.kind !== 'literal' || typeof label.value !== 'string') scanner.fail('a label cannot hold a template');
  return label.value;
}

function expectItemEnd(scanner: HclScanner, nested: boolean): void {
  const code = scanner.peek();
  if (code !== NEWLINE && code !== END && !(nested && code === CLOSE_BRACE)) scanner.fail('expected a new line');
}
