import { Decimal } from 'decimal.js';
import type { Dialect } from '../../model/evidence-schema.ts';
import { compareText, isObject, sortUniqueStrings } from '../../model/values.ts';
import { createConstantExpression, createOperatorExpression, type SqlExpression } from './expression.ts';
import { getTypeFamily, quoteSqlString } from './types.ts';

/** Formats an expression for display. */
export function formatSqlExpression(node: SqlExpression, nested: boolean = false): string {
  if (node.kind === 'column') return node.name;
  if (node.kind === 'string') return quoteSqlString(node.text);
  if (!('args' in node)) return node.text;
  const [first = createConstantExpression('null'), ...rest] = node.args;
  const formatList = (args: SqlExpression[]): string => args.map((arg) => formatSqlExpression(arg)).join(', ');
  if (node.kind === 'cast') {
    const implied = first.kind === 'string' || first.kind === 'constant' || node.name === 'text';
    return implied ? formatSqlExpression(first, nested) : `cast(${formatSqlExpression(first)} as ${node.name})`;
  }
  if (node.kind === 'call') {
    if (node.name === 'array') return `array[${formatList(node.args)}]`;
    if (node.name === 'case') return formatCase(node.args.map((arg) => formatSqlExpression(arg)));
    return node.args.length === 0 && /^(?:current_|localtime)/.test(node.name)
      ? node.name
      : `${node.name}(${formatList(node.args)})`;
  }
  const formatOperand = (arg: SqlExpression): string => formatSqlExpression(arg, true);
  let text = node.args.map(formatOperand).join(` ${node.name} `);
  if (node.name === 'in') text = `${formatOperand(first)} in (${formatList(rest)})`;
  if (node.name === 'not') {
    text =
      first.kind === 'operator' && first.name === 'is'
        ? first.args.map(formatOperand).join(' is not ')
        : `not ${formatOperand(first)}`;
  }
  return nested ? `(${text})` : text;
}

function formatCase(parts: string[]): string {
  const getKeyword = (index: number): string =>
    index === parts.length - 1 ? 'else' : index % 2 === 0 ? 'when' : 'then';
  return `case ${parts.map((part, index) => `${getKeyword(index)} ${part}`).join(' ')} end`;
}

const COMMON_FUNCTION_ALIASES = {
  current_timestamp: 'now',
  transaction_timestamp: 'now',
  character_length: 'char_length',
  substring: 'substr',
  btrim: 'trim',
  power: 'pow',
  ceiling: 'ceil',
};

/** The function names that a server prints instead of their aliases. */
const FUNCTION_ALIASES: Record<Dialect, Map<string, string>> = {
  postgres: new Map(Object.entries(COMMON_FUNCTION_ALIASES)),
  sqlite: new Map(),
  mysql: new Map(
    Object.entries({
      ...COMMON_FUNCTION_ALIASES,
      localtime: 'now',
      localtimestamp: 'now',
      current_date: 'curdate',
      current_time: 'curtime',
      lcase: 'lower',
      ucase: 'upper',
      octet_length: 'length',
      mid: 'substr',
      position: 'locate',
      day: 'dayofmonth',
    }),
  ),
};

const NEGATED_OPERATORS = new Map(
  Object.entries({ '=': '<>', '<>': '=', '<': '>=', '>=': '<', '>': '<=', '<=': '>', and: 'or', or: 'and' }),
);

/**
 * The canonical form of an expression, however a server prints it. Casts are omitted, since Postgres adds implicit
 * ones. `type` is the column's type, for a default.
 */
export function normalizeSqlExpression(
  root: SqlExpression | null,
  dialect: Dialect,
  type: string | null = null,
): string {
  const value = simplifyExpression(root ?? createConstantExpression('null'), dialect);
  if (value.kind !== 'string' && value.kind !== 'constant') return toCanonicalText(value, dialect);
  if (value.kind === 'constant' && value.text === 'null') return 'null';
  const family = getTypeFamily(type);
  const isUnquoted = value.kind === 'constant';
  // MySQL stores an unquoted TRUE in a text column as 1.
  if (family === 'text' || family === 'enum')
    return quoteSqlString(isUnquoted && dialect === 'mysql' ? normalizeLiteral(value.text, false) : value.text);
  if (family === 'binary' && (!isUnquoted || value.text.startsWith('0x'))) return toHexLiteral(value.text, isUnquoted);
  if (family === 'boolean' && /^(?:t|true|y|yes|on)$/i.test(value.text)) return '1';
  if (family === 'boolean' && /^(?:f|false|n|no|off)$/i.test(value.text)) return '0';
  if (family === 'time' && /^0+$|^0000-00-00/.test(value.text)) return '0';
  return toCanonicalText(value, dialect);
}

function toHexLiteral(text: string, isUnquoted: boolean): string {
  const digits = isUnquoted || text.startsWith('\\x') ? text.slice(2).toLowerCase() : Buffer.from(text).toString('hex');
  // MySQL pads a fixed width with zero bytes.
  return `0x${digits.replace(/(?:00){1,255}$/, '')}`;
}

function simplifyExpression(node: SqlExpression, dialect: Dialect): SqlExpression {
  if (!('args' in node)) return node;
  const args = node.args.map((arg) => simplifyExpression(arg, dialect));
  const [first = createConstantExpression('null'), second = createConstantExpression('null')] = args;
  if (node.kind === 'cast') return first;
  if (node.name === 'in')
    return {
      kind: 'operator',
      name: 'or',
      args: args.slice(1).map((arg) => createOperatorExpression('=', first, arg)),
    };
  if (node.name === 'not') return negateExpression(first, dialect);
  if (node.name === 'mod') return createOperatorExpression('%', first, second);
  if (node.name === '-' && args.length === 1 && first.kind === 'constant')
    return createConstantExpression(`-${first.text}`);
  if (dialect === 'mysql') {
    if (node.name === 'date_add' || node.name === 'date_sub')
      return createOperatorExpression(node.name === 'date_add' ? '+' : '-', first, second);
    if (node.name === 'isnull') return createOperatorExpression('is', first, createConstantExpression('null'));
    if (node.name === 'regexp_like') return createOperatorExpression('regexp', first, second);
    if (node.name === '->') return { kind: 'call', name: 'json_extract', args };
    if (node.name === '->>')
      return { kind: 'call', name: 'json_unquote', args: [{ kind: 'call', name: 'json_extract', args }] };
  }
  return { kind: node.kind, name: FUNCTION_ALIASES[dialect].get(node.name) ?? node.name, args };
}

function negateExpression(node: SqlExpression, dialect: Dialect): SqlExpression {
  if (node.kind === 'column' && dialect === 'mysql')
    return createOperatorExpression('=', node, createConstantExpression('0'));
  if (node.kind !== 'operator') return createOperatorExpression('not', node);
  if (node.name === 'not') return node.args[0] ?? node;
  const name = NEGATED_OPERATORS.get(node.name);
  if (name === undefined) return createOperatorExpression('not', node);
  const isLogical = name === 'and' || name === 'or';
  return {
    kind: 'operator',
    name,
    args: isLogical ? node.args.map((arg) => negateExpression(arg, dialect)) : node.args,
  };
}

function toCanonicalText(node: SqlExpression, dialect: Dialect): string {
  if (node.kind === 'column') return `"${dialect === 'postgres' ? node.name : node.name.toLowerCase()}"`;
  if (node.kind === 'opaque') return node.text.toLowerCase();
  if (!('args' in node)) return normalizeLiteral(node.text, node.kind === 'string');
  if (node.name === 'and' || node.name === 'or') {
    const terms = sortUniqueStrings(flattenTerms(node, node.name).map((term) => toCanonicalText(term, dialect)));
    return terms.length === 1 ? terms.join() : `${node.name}(${terms.join()})`;
  }
  // MariaDB adds the column's precision to a CURRENT_TIMESTAMP without arguments.
  if (node.name === 'now' && dialect === 'mysql') return 'now()';
  return `${node.name}(${node.args.map((arg) => toCanonicalText(arg, dialect)).join()})`;
}

function flattenTerms(node: SqlExpression, operatorName: string): SqlExpression[] {
  const isSameOperator =
    node.kind === 'operator' &&
    (node.name === operatorName || (/^(?:and|or)$/.test(node.name) && node.args.length === 1));
  return isSameOperator ? node.args.flatMap((arg) => flattenTerms(arg, operatorName)) : [node];
}

const NUMERIC = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?$/i;
const TIMESTAMP_LITERAL =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?$/;
const DURATION_PART = /(?:([+-]?[\d.]{1,20}) ?([a-z]+)|(-?\d{1,9}):(\d\d)(?::([\d.]{1,20}))?) ?/giy;
const SECONDS_PER_UNIT: [RegExp, number][] = [
  [/^y(?:ears?|rs?)?$/, 360 * 86400],
  [/^mon(?:th)?s?$/, 30 * 86400],
  [/^w(?:eeks?)?$/, 7 * 86400],
  [/^d(?:ays?)?$/, 86400],
  [/^h(?:ours?|rs?)?$/, 3600],
  [/^m(?:in(?:ute)?s?)?$/, 60],
  [/^s(?:ec(?:ond)?s?)?$/, 1],
];

/** A server stores a literal as a value of its type, and prints it in that type's own form. */
function normalizeLiteral(text: string, quoted: boolean): string {
  if (!quoted && (text === 'true' || text === 'false')) return text === 'true' ? '1' : '0';
  if (NUMERIC.test(text)) return new Decimal(text).toString();
  if (!quoted) return text;
  const timestampMatch = TIMESTAMP_LITERAL.exec(text === 'epoch' ? '1970-01-01' : text);
  if (timestampMatch) {
    const [year = 0, month = 1, day, hour = 0, minute = 0, second = 0, zone = 0, zoneMinutes = 0] = timestampMatch
      .slice(1)
      .map((part) => Number(part ?? 0));
    return `@${Date.UTC(year, month - 1, day, hour - zone, minute - Math.sign(zone) * zoneMinutes) + second * 1000}`;
  }
  if (/^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) return quoteSqlString(text.toLowerCase());
  return normalizeDuration(text) ?? quoteSqlString(/^\s*[[{]/.test(text) ? normalizeStructuredLiteral(text) : text);
}

function normalizeDuration(text: string): string | null {
  let [total, length] = [0, 0];
  for (const [part, amount, unit, hours, minutes, seconds] of text.matchAll(DURATION_PART)) {
    const size = unit === undefined ? 0 : SECONDS_PER_UNIT.find(([pattern]) => pattern.test(unit.toLowerCase()))?.[1];
    if (size === undefined) return null;
    total += unit ? Number(amount) * size : Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds ?? 0);
    length += part.length;
  }
  return length > 0 && length === text.length ? `${total}s` : null;
}

/** JSON with its keys in order, or a Postgres array without optional quotes and spaces. */
function normalizeStructuredLiteral(text: string): string {
  try {
    return JSON.stringify(JSON.parse(text), (_key, value: unknown) =>
      isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value,
    );
  } catch {
    return text.replace(/["\s]/g, '');
  }
}
