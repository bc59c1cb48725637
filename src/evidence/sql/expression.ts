import { SqlParseError, type TokenCursor } from './cursor.ts';
import { quoteSqlString, readSqlType } from './types.ts';

export type SqlExpression =
  | { kind: 'column'; name: string }
  | { kind: 'string'; text: string }
  /** A number, `true`, `false` or `null`. */
  | { kind: 'constant'; text: string }
  /** Unsupported syntax, which can be displayed but not compared. */
  | { kind: 'opaque'; text: string }
  | { kind: 'operator' | 'call' | 'cast'; name: string; args: SqlExpression[] };

const MAX_DEPTH = 200;

/** Operator precedence. Other symbols rank between comparison and addition, as in Postgres. */
const PRECEDENCES = new Map<string, number>(
  [['OR'], ['XOR'], ['AND'], [], ['IS', 'ISNULL', 'NOTNULL'], ['=', '==', '<', '>', '<=', '>=', '<>', '!=', '<=>']]
    .concat([['IN', 'BETWEEN', 'LIKE', 'ILIKE', 'SIMILAR', 'REGEXP', 'RLIKE', 'GLOB', 'MATCH'], [], ['+', '-']])
    .concat([['*', '/', '%', 'DIV', 'MOD'], ['^'], ['AT'], ['COLLATE'], [], ['::', '[']])
    .flatMap((keys, index) => keys.map((key): [string, number] => [key, index + 1])),
);
const [NOT_PRECEDENCE, COMPARISON_PRECEDENCE, PATTERN_PRECEDENCE, OTHER_PRECEDENCE, UNARY_PRECEDENCE] = [
  4, 6, 7, 8, 14,
];
const OPERATOR_ALIASES: Record<string, string> = {
  '==': '=',
  '!=': '<>',
  '~~': 'like',
  '~~*': 'ilike',
  rlike: 'regexp',
};
const NILADIC_FUNCTION =
  /^(?:CURRENT_(?:TIMESTAMP|DATE|TIME|USER|SCHEMA)|LOCALTIME(?:STAMP)?|SESSION_USER|UTC_TIMESTAMP)$/;
const ARGUMENT_SEPARATORS = ['FROM', 'FOR', 'IN', 'PLACING', 'USING', ',', '=>', ':='];

export const createColumnExpression = (name: string): SqlExpression => ({ kind: 'column', name });
export const createConstantExpression = (text: string): SqlExpression => ({ kind: 'constant', text });
export const createOperatorExpression = (name: string, ...args: SqlExpression[]): SqlExpression => ({
  kind: 'operator',
  name,
  args,
});
export const createCallExpression = (name: string, ...args: SqlExpression[]): SqlExpression => ({
  kind: 'call',
  name,
  args,
});

/** Parses all of `cursor` as one expression, which is opaque if parsing fails. */
export function parseExpressionOrOpaque(cursor: TokenCursor): SqlExpression {
  const start = cursor.position;
  try {
    return parseCompleteExpression(cursor, 0);
  } catch (error) {
    if (!(error instanceof SqlParseError)) throw error;
    const words = cursor.tokens.slice(start).map(({ kind, text }) => (kind === 'string' ? quoteSqlString(text) : text));
    return { kind: 'opaque', text: words.join(' ') };
  }
}

/** Reads a default, which ends where `NOT NULL`, `COLLATE` or another constraint begins. */
export function parseDefaultExpression(cursor: TokenCursor): SqlExpression {
  if (cursor.isAt('(') && cursor.dialect === 'sqlite') return parseExpressionOrOpaque(cursor.readGroup());
  return parseExpression(cursor, PATTERN_PRECEDENCE, 0, true);
}

function parseCompleteExpression(cursor: TokenCursor, depth: number): SqlExpression {
  const result = parseExpression(cursor, 0, depth);
  return cursor.done ? result : cursor.fail();
}

function parseExpression(
  cursor: TokenCursor,
  minPrecedence: number,
  depth: number,
  isDefault: boolean = false,
): SqlExpression {
  if (depth > MAX_DEPTH) cursor.fail(`an expression is nested over ${MAX_DEPTH} deep`);
  let left = parseOperand(cursor, depth + 1);
  for (let length = 0; ; length++) {
    const negated =
      cursor.isAt('NOT') && (PRECEDENCES.get(cursor.peekKey(1)) === PATTERN_PRECEDENCE || cursor.peekKey(1) === 'NULL');
    const precedence = negated ? PATTERN_PRECEDENCE : getPrecedence(cursor);
    if (precedence <= minPrecedence || (isDefault && cursor.isAt('COLLATE'))) return left;
    if (depth + length > MAX_DEPTH) cursor.fail(`an expression has over ${MAX_DEPTH} terms`);
    if (negated) cursor.next();
    left = parseInfix(cursor, left, precedence, depth + 1);
    if (negated) left = createOperatorExpression('not', left);
  }
}

function getPrecedence(cursor: TokenCursor): number {
  const key = cursor.peekKey();
  if (cursor.dialect === 'mysql' && (key === '&&' || key === '||'))
    return PRECEDENCES.get(key === '&&' ? 'AND' : 'OR') ?? 0;
  return PRECEDENCES.get(key) ?? (cursor.peek()?.kind === 'symbol' && /^[|&~!@#<>?-]/.test(key) ? OTHER_PRECEDENCE : 0);
}

function parseInfix(cursor: TokenCursor, left: SqlExpression, precedence: number, depth: number): SqlExpression {
  const parseRightOperand = (minPrecedence: number = precedence): SqlExpression =>
    parseExpression(cursor, minPrecedence, depth);
  if (cursor.isAt('['))
    return createCallExpression('subscript', left, parseCompleteExpression(cursor.readGroup(), depth));
  const key = cursor.next().key.toLowerCase();
  switch (key) {
    case '::':
      return { kind: 'cast', name: readSqlType(cursor).text, args: [left] };
    case 'collate':
      cursor.readPath();
      return left;
    case 'at':
      cursor.expect('TIME ZONE');
      return createCallExpression('timezone', parseRightOperand(), left);
    case 'null':
    case 'isnull':
      return createOperatorExpression('is', left, createConstantExpression('null'));
    case 'notnull':
      return createOperatorExpression('not', createOperatorExpression('is', left, createConstantExpression('null')));
    case 'is': {
      const negated = cursor.accept('NOT') !== null;
      const test = createOperatorExpression(
        cursor.accept('DISTINCT FROM') ? 'is distinct from' : 'is',
        left,
        parseRightOperand(COMPARISON_PRECEDENCE),
      );
      return negated ? createOperatorExpression('not', test) : test;
    }
    case 'in':
      return createOperatorExpression('in', left, ...parseExpressionList(cursor, depth));
    case 'between': {
      const low = parseRightOperand();
      cursor.expect('AND');
      return createOperatorExpression(
        'and',
        createOperatorExpression('>=', left, low),
        createOperatorExpression('<=', left, parseRightOperand()),
      );
    }
    case 'similar':
      cursor.expect('TO');
      return createOperatorExpression('~', left, createCallExpression('similar_to_escape', parseRightOperand()));
    case '!~~':
    case '!~~*':
      return createOperatorExpression(
        'not',
        createOperatorExpression(key === '!~~' ? 'like' : 'ilike', left, parseRightOperand()),
      );
    default:
      return createBinaryExpression(
        cursor.dialect === 'mysql' && precedence < NOT_PRECEDENCE && key !== 'xor'
          ? normalizeLogicalOperator(key)
          : key,
        left,
        parseRightOperand(),
      );
  }
}

function normalizeLogicalOperator(key: string): string {
  return key === '&&' ? 'and' : key === '||' ? 'or' : key;
}

/** Postgres prints `x IN (...)` back as `x = ANY (ARRAY[...])`. */
function createBinaryExpression(key: string, left: SqlExpression, right: SqlExpression): SqlExpression {
  const name = OPERATOR_ALIASES[key] ?? key;
  const quantified = right.kind === 'call' && right.name === (name === '=' ? 'any' : name === '<>' ? 'all' : '');
  let list = quantified ? right.args[0] : undefined;
  while (list?.kind === 'cast') list = list.args[0];
  if (list?.kind !== 'call' || list.name !== 'array') return createOperatorExpression(name, left, right);
  const test = createOperatorExpression('in', left, ...list.args);
  return name === '=' ? test : createOperatorExpression('not', test);
}

function parseExpressionList(cursor: TokenCursor, depth: number): SqlExpression[] {
  const items = cursor.readGroup().readItems();
  return items.map((item) => parseCompleteExpression(item, depth));
}

function parseOperand(cursor: TokenCursor, depth: number): SqlExpression {
  const token = cursor.peek();
  if (token?.kind === 'string') return { kind: 'string', text: cursor.next().text };
  if (token?.kind === 'number' || cursor.isAt('TRUE', 'FALSE', 'NULL'))
    return createConstantExpression(cursor.next().text.toLowerCase());
  if (cursor.isAt('NOT', '!'))
    return createOperatorExpression(
      'not',
      parseExpression(cursor, cursor.next().key === '!' ? UNARY_PRECEDENCE : NOT_PRECEDENCE, depth),
    );
  if (cursor.accept('+')) return parseExpression(cursor, UNARY_PRECEDENCE, depth);
  if (cursor.accept('-')) {
    const value = parseExpression(cursor, UNARY_PRECEDENCE, depth);
    return value.kind === 'constant' ? createConstantExpression(`-${value.text}`) : createCallExpression('-', value);
  }
  if (cursor.isAt('(')) {
    const items = parseExpressionList(cursor, depth);
    return items.length === 1 && items[0] ? items[0] : createCallExpression('row', ...items);
  }
  if (cursor.accept('CASE')) return parseCaseExpression(cursor, depth);
  if (cursor.isAt('[') || (cursor.peekKey(1) === '[' && cursor.accept('ARRAY')))
    return createCallExpression('array', ...parseExpressionList(cursor, depth));
  if (cursor.isAt('SELECT')) cursor.fail();
  return parseIdentifierExpression(cursor, depth);
}

function parseIdentifierExpression(cursor: TokenCursor, depth: number): SqlExpression {
  const key = cursor.peekKey();
  if (key === 'INTERVAL' && cursor.dialect === 'mysql') {
    cursor.next();
    return createCallExpression(
      'interval',
      parseExpression(cursor, OTHER_PRECEDENCE, depth),
      createConstantExpression(cursor.readName().toLowerCase()),
    );
  }
  const path = cursor.readPath();
  const name = path.at(-1) ?? '';
  if (cursor.isAt('(')) return parseFunctionCall(name.toLowerCase(), cursor.readGroup(), depth);
  if (NILADIC_FUNCTION.test(key)) return createCallExpression(key.toLowerCase());
  if (/^TIME(?:STAMP)?$/.test(key)) cursor.accept('WITH TIME ZONE', 'WITHOUT TIME ZONE');
  if (cursor.peek()?.kind !== 'string') return createColumnExpression(name);
  // A typed literal: `DATE '2020-01-01'`, `b'1'`.
  const text = cursor.readString();
  if (key === 'B' && cursor.dialect === 'mysql') return createConstantExpression(String(Number.parseInt(text, 2)));
  if (key === 'X') return createConstantExpression(`0x${text.toLowerCase()}`);
  const unit = key === 'INTERVAL' ? cursor.accept('YEAR', 'MONTH', 'DAY', 'HOUR', 'MINUTE', 'SECOND') : null;
  return { kind: 'cast', name, args: [{ kind: 'string', text: unit ? `${text} ${unit.toLowerCase()}` : text }] };
}

function parseFunctionCall(name: string, argumentCursor: TokenCursor, depth: number): SqlExpression {
  if (name === 'cast') {
    const value = parseExpression(argumentCursor, 0, depth);
    argumentCursor.expect('AS');
    return { kind: 'cast', name: readSqlType(argumentCursor).text, args: [value] };
  }
  if (name === 'extract') {
    const field: SqlExpression = { kind: 'string', text: argumentCursor.next().text.toLowerCase() };
    argumentCursor.expect('FROM');
    return createCallExpression('date_part', field, parseCompleteExpression(argumentCursor, depth));
  }
  const side = name === 'trim' ? argumentCursor.accept('BOTH', 'LEADING', 'TRAILING') : null;
  const reversed = name === 'trim' && argumentCursor.containsPhrase('FROM');
  const args: SqlExpression[] = [];
  while (!argumentCursor.done) {
    if (argumentCursor.accept(...ARGUMENT_SEPARATORS, 'VARIADIC')) continue;
    args.push(
      argumentCursor.accept('*')
        ? createConstantExpression('*')
        : parseExpression(argumentCursor, name === 'position' ? PATTERN_PRECEDENCE : 0, depth),
    );
  }
  const functionName = side === 'LEADING' ? 'ltrim' : side === 'TRAILING' ? 'rtrim' : name;
  return { kind: 'call', name: functionName, args: reversed ? args.reverse() : args };
}

function parseCaseExpression(cursor: TokenCursor, depth: number): SqlExpression {
  const subject = cursor.isAt('WHEN') ? null : parseExpression(cursor, 0, depth);
  const args: SqlExpression[] = [];
  while (cursor.accept('WHEN')) {
    const test = parseExpression(cursor, 0, depth);
    cursor.expect('THEN');
    args.push(subject ? createOperatorExpression('=', subject, test) : test, parseExpression(cursor, 0, depth));
  }
  args.push(cursor.accept('ELSE') ? parseExpression(cursor, 0, depth) : createConstantExpression('null'));
  cursor.expect('END');
  return { kind: 'call', name: 'case', args };
}

/** The expression and its descendants. The nodes are not copies, so a rename can mutate them. */
export function* walkSqlExpression(root: SqlExpression | null): Generator<SqlExpression> {
  if (root === null) return;
  yield root;
  if ('args' in root) for (const arg of root.args) yield* walkSqlExpression(arg);
}
