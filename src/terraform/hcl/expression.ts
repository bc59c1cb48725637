import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  CLOSE_PAREN,
  COLON,
  COMMA,
  DOT,
  EQUALS,
  type HclScanner,
  isDigit,
  NEWLINE,
  OPEN_BRACE,
  OPEN_BRACKET,
  OPEN_PAREN,
  QUOTE,
  STAR,
} from './scanner.ts';
import type { BinaryOperator, ExpressionOf, HclExpression, TraversalStep } from './syntax.ts';
import { parseHeredoc, parseLoopHead, parseQuoted } from './template.ts';

const PRECEDENCE: Record<BinaryOperator, number> = {
  '||': 1,
  '&&': 2,
  '==': 3,
  '!=': 3,
  '<': 4,
  '<=': 4,
  '>': 4,
  '>=': 4,
  '+': 5,
  '-': 5,
  '*': 6,
  '/': 6,
  '%': 6,
};

const NUMBER = /\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const DIGITS = /\d+/y;

export function parseHclExpression(scanner: HclScanner): HclExpression {
  const condition = parseBinary(scanner, 0);
  if (!scanner.consumeChar(0x3f)) return condition;
  const outer = scanner.enterScope(scanner.bracketed);
  const whenTrue = parseHclExpression(scanner);
  scanner.expectChar(COLON, 'between the two results of a condition');
  const whenFalse = parseHclExpression(scanner);
  scanner.leaveScope(outer);
  return { kind: 'conditional', start: condition.start, end: whenFalse.end, condition, whenTrue, whenFalse };
}

function parseBinary(scanner: HclScanner, minPrecedence: number): HclExpression {
  let left = parseOperand(scanner);
  for (;;) {
    const operator = peekOperator(scanner);
    if (operator === null || PRECEDENCE[operator] <= minPrecedence) return left;
    scanner.position += operator.length;
    const right = parseBinary(scanner, PRECEDENCE[operator]);
    left = { kind: 'binary', start: left.start, end: right.end, operator, left, right };
  }
}

function peekOperator(scanner: HclScanner): BinaryOperator | null {
  const code = scanner.peek();
  if (code === NEWLINE || code === COMMA) return null;
  const next = scanner.getCharCode(scanner.position + 1);
  switch (code) {
    case 0x7c:
      return next === code ? '||' : null;
    case 0x26:
      return next === code ? '&&' : null;
    case EQUALS:
      return next === EQUALS ? '==' : null;
    case 0x21:
      return next === EQUALS ? '!=' : null;
    case 0x3c:
      return next === EQUALS ? '<=' : '<';
    case 0x3e:
      return next === EQUALS ? '>=' : '>';
    case 0x2b:
      return '+';
    case 0x2d:
      return '-';
    case STAR:
      return '*';
    case 0x2f:
      return '/';
    case 0x25:
      return '%';
    default:
      return null;
  }
}

function parseOperand(scanner: HclScanner): HclExpression {
  const code = scanner.peek();
  if (code !== 0x21 && code !== 0x2d) return parseTraversalSteps(scanner, parseTerm(scanner, code));
  const start = scanner.position++;
  const outer = scanner.enterScope(scanner.bracketed);
  const operand = parseOperand(scanner);
  scanner.leaveScope(outer);
  return { kind: 'unary', start, end: operand.end, operator: code === 0x21 ? '!' : '-', operand };
}

function parseTerm(scanner: HclScanner, code: number): HclExpression {
  const start = scanner.position;
  if (code === QUOTE) return parseQuoted(scanner);
  if (code === OPEN_BRACKET) return parseTuple(scanner);
  if (code === OPEN_BRACE) return parseObject(scanner);
  if (code === OPEN_PAREN) return parseEnclosed(scanner, CLOSE_PAREN);
  if (code === 0x3c && scanner.getCharCode(start + 1) === code) return parseHeredoc(scanner);
  if (isDigit(code)) return parseNumber(scanner, NUMBER);

  let name = scanner.name() ?? scanner.fail('expected a value');
  while (scanner.getCharCode(scanner.position) === COLON && scanner.getCharCode(scanner.position + 1) === COLON) {
    scanner.position += 2;
    name += `::${scanner.expectName('the name of a function')}`;
  }
  const end = scanner.position;
  if (scanner.peek() === OPEN_PAREN) return parseCall(scanner, name, start);
  if (name === 'true' || name === 'false') return { kind: 'literal', start, end, value: name === 'true' };
  return name === 'null' ? { kind: 'literal', start, end, value: null } : { kind: 'name', start, end, name };
}

function parseNumber(scanner: HclScanner, pattern: RegExp): HclExpression {
  const start = scanner.position;
  pattern.lastIndex = start;
  pattern.test(scanner.text);
  scanner.position = pattern.lastIndex;
  return { kind: 'number', start, end: scanner.position, text: scanner.text.slice(start, scanner.position) };
}

function parseEnclosed(scanner: HclScanner, closingCode: number): HclExpression {
  scanner.position += 1;
  const outer = scanner.enterScope(true);
  const inner = parseHclExpression(scanner);
  scanner.expectChar(closingCode, 'after the expression');
  scanner.leaveScope(outer);
  return inner;
}

function parseTraversalSteps(scanner: HclScanner, base: HclExpression): HclExpression {
  let steps: TraversalStep[] | null = null;
  let end = base.end;
  let legacySplat: { stepCount: number } | null = null;
  for (;;) {
    const code = scanner.peek();
    let step: TraversalStep;
    if (code === DOT && scanner.getCharCode(scanner.position + 1) !== DOT) {
      step = parseDotStep(scanner);
      if (step.kind === 'splat') legacySplat = step;
      else if (legacySplat) legacySplat.stepCount += 1;
    } else if (code === OPEN_BRACKET) {
      step = parseBracketStep(scanner);
      legacySplat = null;
    } else {
      return steps ? { kind: 'traversal', start: base.start, end, base, steps } : base;
    }
    end = scanner.position;
    if (steps) steps.push(step);
    else steps = [step];
  }
}

function parseDotStep(scanner: HclScanner): TraversalStep {
  scanner.position += 1;
  if (scanner.consumeChar(STAR)) return { kind: 'splat', stepCount: 0 };
  if (isDigit(scanner.peek())) return { kind: 'index', key: parseNumber(scanner, DIGITS) };
  return { kind: 'attribute', name: scanner.expectName('the name of an attribute after the dot') };
}

function parseBracketStep(scanner: HclScanner): TraversalStep {
  scanner.position += 1;
  const outer = scanner.enterScope(true);
  const step: TraversalStep = scanner.consumeChar(STAR)
    ? { kind: 'splat', stepCount: Number.POSITIVE_INFINITY }
    : { kind: 'index', key: parseHclExpression(scanner) };
  scanner.expectChar(CLOSE_BRACKET, 'after the index');
  scanner.leaveScope(outer);
  return step;
}

function parseCall(scanner: HclScanner, name: string, start: number): HclExpression {
  scanner.position += 1;
  const outer = scanner.enterScope(true);
  const args: HclExpression[] = [];
  let expandLast = false;
  while (scanner.peek() !== CLOSE_PAREN) {
    args.push(parseHclExpression(scanner));
    if (scanner.consumeChar(COMMA)) continue;
    expandLast = scanner.consumeText('...');
    break;
  }
  scanner.expectChar(CLOSE_PAREN, 'or a comma after an argument');
  scanner.leaveScope(outer);
  return { kind: 'call', start, end: scanner.position, name, args, expandLast };
}

function parseTuple(scanner: HclScanner): HclExpression {
  const start = scanner.position++;
  const outer = scanner.enterScope(true);
  if (scanner.consumeKeyword('for')) return parseFor(scanner, start, outer, CLOSE_BRACKET);
  const items: HclExpression[] = [];
  while (scanner.peek() !== CLOSE_BRACKET) {
    items.push(parseHclExpression(scanner));
    if (!scanner.consumeChar(COMMA)) break;
  }
  scanner.expectChar(CLOSE_BRACKET, 'or a comma after an item');
  scanner.leaveScope(outer);
  return { kind: 'tuple', start, end: scanner.position, items };
}

function parseObject(scanner: HclScanner): HclExpression {
  const start = scanner.position++;
  const outer = scanner.enterScope(true);
  if (scanner.consumeKeyword('for')) return parseFor(scanner, start, outer, CLOSE_BRACE);
  scanner.bracketed = false;
  const items: ExpressionOf<'object'>['items'] = [];
  for (let code = scanner.peek(true); code !== CLOSE_BRACE; code = scanner.peek(true)) {
    let key = parseHclExpression(scanner);
    // An unquoted name is the key itself. In parentheses it is a variable.
    if (
      code !== OPEN_PAREN &&
      code !== QUOTE &&
      (key.kind === 'name' || (key.kind === 'literal' && key.value === null))
    ) {
      key = { kind: 'literal', start: key.start, end: key.end, value: key.kind === 'name' ? key.name : 'null' };
    }
    if (!scanner.consumeChar(EQUALS) && !scanner.consumeChar(COLON)) scanner.fail('expected "=" after the key');
    items.push({ key, value: parseHclExpression(scanner) });
    if (!scanner.consumeChar(COMMA) && !scanner.consumeChar(NEWLINE) && scanner.peek() !== CLOSE_BRACE) {
      scanner.fail('expected "}", a comma or a new line after an item');
    }
  }
  scanner.position += 1;
  scanner.leaveScope(outer);
  return { kind: 'object', start, end: scanner.position, items };
}

function parseFor(scanner: HclScanner, start: number, outer: boolean, closingCode: number): HclExpression {
  const { keyName, valueName, collection } = parseLoopHead(scanner);
  scanner.expectChar(COLON, 'after the collection of a for expression');
  let key: HclExpression | null = null;
  if (closingCode === CLOSE_BRACE) {
    key = parseHclExpression(scanner);
    if (!scanner.consumeText('=>')) scanner.fail('expected "=>" after the key of a for expression');
  }
  const value = parseHclExpression(scanner);
  const grouped = key !== null && scanner.consumeText('...');
  const condition = scanner.consumeKeyword('if') ? parseHclExpression(scanner) : null;
  scanner.expectChar(closingCode, 'at the end of a for expression');
  scanner.leaveScope(outer);
  return { kind: 'for', start, end: scanner.position, keyName, valueName, collection, key, value, grouped, condition };
}
