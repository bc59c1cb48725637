import { parseHclExpression } from './expression.ts';
import { CLOSE_BRACE, COMMA, END, type HclScanner, NEWLINE, OPEN_BRACE, QUOTE } from './scanner.ts';
import type { ForExpression, HclExpression, SourceRange } from './syntax.ts';

type LoopHead = Pick<ForExpression, 'keyName' | 'valueName' | 'collection'>;

type TemplateToken = SourceRange &
  (
    | { kind: 'text'; text: string }
    | { kind: 'value' | 'if'; expression: HclExpression }
    | { kind: 'for'; head: LoopHead }
    | { kind: 'else' | 'endif' | 'endfor' }
  );

const DOLLAR = 0x24;
const PERCENT = 0x25;
const BACKSLASH = 0x5c;
const TILDE = 0x7e;

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\' };
const CODE_POINT = /u([\da-fA-F]{4})|U([\da-fA-F]{8})/y;
const HEREDOC_START = /<<(-?)([\p{ID_Start}_][\p{ID_Continue}-]*)\r?\n/uy;

export function parseQuoted(scanner: HclScanner): HclExpression {
  const start = scanner.position++;
  const literalEnd = findLiteralEnd(scanner, scanner.position, true);
  if (scanner.getCharCode(literalEnd) === QUOTE) {
    scanner.position = literalEnd + 1;
    return { kind: 'literal', start, end: scanner.position, value: scanner.text.slice(start + 1, literalEnd) };
  }
  const tokens: TemplateToken[] = [];
  readLine(scanner, tokens, true);
  if (scanner.getCharCode(scanner.position) !== QUOTE) scanner.fail('this string is not closed on its line', start);
  scanner.position += 1;
  return assembleTemplate(scanner, tokens, start);
}

export function parseHeredoc(scanner: HclScanner): HclExpression {
  const { text, position: start } = scanner;
  HEREDOC_START.lastIndex = start;
  const [, indented, marker] = HEREDOC_START.exec(text) ?? scanner.fail('expected a marker and a new line after "<<"');
  scanner.position = HEREDOC_START.lastIndex;
  const tokens: TemplateToken[] = [];
  for (;;) {
    const newline = text.indexOf('\n', scanner.position);
    const lineEnd = newline < 0 ? text.length : newline;
    if (text.slice(scanner.position, lineEnd).trim() === marker) {
      scanner.position = lineEnd;
      if (indented) removeIndent(tokens);
      return assembleTemplate(scanner, tokens, start);
    }
    if (newline < 0) scanner.fail('this heredoc is never closed', start);
    readLine(scanner, tokens, false);
  }
}

/** Reads the rest of the text as a template, as in a template file or a string of JSON syntax. */
export function parseUnquotedTemplate(scanner: HclScanner): HclExpression {
  const start = scanner.position;
  const tokens: TemplateToken[] = [];
  while (scanner.position < scanner.text.length) readLine(scanner, tokens, false);
  return assembleTemplate(scanner, tokens, start);
}

/** Reads `KEY, VALUE in COLLECTION`. */
export function parseLoopHead(scanner: HclScanner): LoopHead {
  const first = scanner.expectName('a name after "for"');
  const second = scanner.consumeChar(COMMA) ? scanner.expectName('a second name after the comma') : null;
  if (!scanner.consumeKeyword('in')) scanner.fail('expected "in" after the names of a for expression');
  return {
    keyName: second === null ? null : first,
    valueName: second ?? first,
    collection: parseHclExpression(scanner),
  };
}

/** Plain text is ASCII that stands for itself. */
function findLiteralEnd({ text }: HclScanner, from: number, quoted: boolean): number {
  for (let offset = from; offset < text.length; offset++) {
    const code = text.charCodeAt(offset);
    if (code === DOLLAR || code === PERCENT || code === NEWLINE || code > 0x7f) return offset;
    if (quoted && (code === QUOTE || code === BACKSLASH)) return offset;
  }
  return text.length;
}

/** Reads up to the closing quote, or through the end of the line. `~` trims no further than that. */
function readLine(scanner: HclScanner, tokens: TemplateToken[], quoted: boolean): void {
  let start = scanner.position;
  let text = '';
  let ascii = true;
  let trimStart = false;
  const flushText = (): void => {
    const normalizedText = ascii ? text : text.normalize();
    if (text !== '')
      tokens.push({
        kind: 'text',
        start,
        end: scanner.position,
        text: trimStart ? normalizedText.trimStart() : normalizedText,
      });
    text = '';
  };

  for (;;) {
    const offset = findLiteralEnd(scanner, scanner.position, quoted);
    const code = scanner.getCharCode(offset);
    text += scanner.text.slice(scanner.position, offset);
    scanner.position = offset;
    if (code === END || code === QUOTE || (code === NEWLINE && quoted)) break;
    const isSequenceStart = code === DOLLAR || code === PERCENT;
    if (code === BACKSLASH) {
      text += readEscape(scanner);
      ascii = false;
    } else if (isSequenceStart && scanner.getCharCode(offset + 1) === OPEN_BRACE) {
      flushText();
      trimStart = readSequence(scanner, tokens);
      start = scanner.position;
    } else if (
      isSequenceStart &&
      scanner.getCharCode(offset + 1) === code &&
      scanner.getCharCode(offset + 2) === OPEN_BRACE
    ) {
      text += scanner.text.slice(offset + 1, offset + 3);
      scanner.position += 3;
    } else {
      text += scanner.text[scanner.position++];
      if (code === NEWLINE) break;
      ascii &&= isSequenceStart;
    }
  }
  flushText();
}

function readEscape(scanner: HclScanner): string {
  const simple = ESCAPES[scanner.text[scanner.position + 1] ?? ''];
  if (simple !== undefined) {
    scanner.position += 2;
    return simple;
  }
  CODE_POINT.lastIndex = scanner.position + 1;
  const [, short, long] = CODE_POINT.exec(scanner.text) ?? [];
  const point = Number.parseInt(short ?? long ?? '', 16);
  if (!(point <= 0x10ffff) || (point >= 0xd800 && point <= 0xdfff)) scanner.fail('this escape sequence is not valid');
  scanner.position = CODE_POINT.lastIndex;
  return String.fromCodePoint(point);
}

/** Reads `${...}` or `%{...}`. Returns whether it asks for the white space after it to be trimmed. */
function readSequence(scanner: HclScanner, tokens: TemplateToken[]): boolean {
  const start = scanner.position;
  scanner.position += 2;
  if (scanner.getCharCode(scanner.position) === TILDE) {
    scanner.position += 1;
    const previousToken = tokens.at(-1);
    if (previousToken?.kind === 'text') previousToken.text = previousToken.text.trimEnd();
  }
  const outer = scanner.enterScope(true);
  const token: TemplateToken =
    scanner.getCharCode(start) === DOLLAR
      ? { kind: 'value', start, end: start, expression: parseHclExpression(scanner) }
      : readDirective(scanner, start);
  const trimsNext = scanner.consumeChar(TILDE);
  scanner.expectChar(CLOSE_BRACE, 'at the end of the template sequence');
  scanner.leaveScope(outer);
  token.end = scanner.position;
  tokens.push(token);
  return trimsNext;
}

function readDirective(scanner: HclScanner, start: number): TemplateToken {
  scanner.peek();
  const kind = scanner.name();
  if (kind === 'if') return { kind, start, end: start, expression: parseHclExpression(scanner) };
  if (kind === 'for') return { kind, start, end: start, head: parseLoopHead(scanner) };
  if (kind === 'else' || kind === 'endif' || kind === 'endfor') return { kind, start, end: start };
  return scanner.fail('expected if, else, endif, for or endfor after "%{"', start);
}

/** `<<-` removes the indent that all lines share. Blank lines neither count nor change. */
function removeIndent(tokens: TemplateToken[]): void {
  const lines: { text: string }[] = [];
  let commonIndent = Number.POSITIVE_INFINITY;
  let startsLine = true;
  for (const token of tokens) {
    if (token.kind !== 'text') {
      if (startsLine) return;
      continue;
    }
    const indent = token.text.length - token.text.trimStart().length;
    const endsLine = token.text.endsWith('\n');
    if (startsLine && !(endsLine && indent === token.text.length)) {
      commonIndent = Math.min(commonIndent, indent);
      lines.push(token);
    }
    startsLine = endsLine;
  }
  for (const line of lines) line.text = line.text.slice(commonIndent);
}

function assembleTemplate(scanner: HclScanner, tokens: TemplateToken[], start: number): HclExpression {
  // An interpolation on its own keeps the type of its value.
  if (tokens.length === 1 && tokens[0]?.kind === 'value') return tokens[0].expression;
  const { body, closer: closingToken } = parseTemplateBody(scanner, tokens.values(), start);
  if (closingToken) scanner.fail(`this ${closingToken.kind} closes nothing`, closingToken.start);
  body.end = scanner.position;
  return body;
}

/** Collects template parts up to the directive that ends them. */
function parseTemplateBody(
  scanner: HclScanner,
  tokens: Iterator<TemplateToken>,
  start: number,
): { body: HclExpression; closer: TemplateToken | null } {
  const parts: HclExpression[] = [];
  let closingToken: TemplateToken | null = null;
  let text = '';
  let textStart = start;
  let end = start;
  for (let next = tokens.next(); !next.done; next = tokens.next()) {
    const token = next.value;
    if (token.kind === 'text') {
      if (text === '') textStart = token.start;
      text += token.text;
      end = token.end;
      continue;
    }
    if (token.kind === 'else' || token.kind === 'endif' || token.kind === 'endfor') {
      closingToken = token;
      break;
    }
    if (text !== '') parts.push({ kind: 'literal', start: textStart, end, value: text });
    text = '';
    const part = token.kind === 'value' ? token.expression : parseDirectiveBody(scanner, tokens, token);
    parts.push(part);
    end = part.end;
  }
  if (parts.length === 0) return { body: { kind: 'literal', start, end, value: text }, closer: closingToken };
  if (text !== '') parts.push({ kind: 'literal', start: textStart, end, value: text });
  return { body: { kind: 'template', start, end, parts }, closer: closingToken };
}

function parseDirectiveBody(
  scanner: HclScanner,
  tokens: Iterator<TemplateToken>,
  openingToken: TemplateToken,
): HclExpression {
  const { start } = openingToken;
  const outer = scanner.enterScope(scanner.bracketed);
  const first = parseTemplateBody(scanner, tokens, openingToken.end);
  const second =
    openingToken.kind === 'if' && first.closer?.kind === 'else'
      ? parseTemplateBody(scanner, tokens, first.closer.end)
      : null;
  scanner.leaveScope(outer);

  const { closer: closingToken } = second ?? first;
  if (openingToken.kind === 'for' && closingToken?.kind === 'endfor') {
    const range = { start, end: closingToken.end };
    const rest = { key: null, value: first.body, grouped: false, condition: null };
    return { kind: 'repeat', ...range, loop: { kind: 'for', ...range, ...openingToken.head, ...rest } };
  }
  if (openingToken.kind !== 'if' || closingToken?.kind !== 'endif')
    return scanner.fail(`this ${openingToken.kind} has no end${openingToken.kind}`, start);
  const { end } = closingToken;
  const whenFalse = second?.body ?? { kind: 'literal', start: end, end, value: '' };
  return { kind: 'conditional', start, end, condition: openingToken.expression, whenTrue: first.body, whenFalse };
}
