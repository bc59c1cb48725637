import type { Dialect } from '../../model/evidence-schema.ts';
import { SqlParseError, TokenCursor } from './cursor.ts';

export interface SqlType {
  /** The canonical name of each type of the dialect. */
  text: string;
  /** Declared as `serial`, which implies an integer, auto-increment and NOT NULL. */
  serial: boolean;
  values: string[] | null;
}

function buildAliasMap(groups: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(groups).flatMap(([name, list]) => list.split(',').map((alias) => [alias, name])));
}

const ALIASES: Record<Dialect, Map<string, string>> = {
  postgres: buildAliasMap({
    integer: 'int,int4,serial,serial4',
    bigint: 'int8,bigserial,serial8',
    smallint: 'int2,smallserial,serial2',
    boolean: 'bool',
    varchar: 'character varying,char varying,national character varying,nchar varying',
    char: 'character,nchar,national character',
    numeric: 'decimal,dec',
    real: 'float4',
    'double precision': 'float8',
    varbit: 'bit varying',
  }),
  mysql: buildAliasMap({
    int: 'integer,int4',
    bigint: 'int8',
    smallint: 'int2',
    tinyint: 'int1',
    mediumint: 'int3,middleint',
    varchar: 'character varying,char varying,nvarchar,national varchar,national character varying,nchar varying',
    char: 'character,nchar,national char,national character',
    decimal: 'numeric,dec,fixed',
    double: 'double precision,real,float8',
    float: 'float4',
    mediumtext: 'long,long varchar',
    mediumblob: 'long varbinary',
    geometrycollection: 'geomcollection',
  }),
  sqlite: buildAliasMap({}),
};

const TYPE_NAME_SUFFIXES: Record<string, string[]> = {
  double: ['PRECISION'],
  character: ['VARYING'],
  char: ['VARYING'],
  nchar: ['VARYING'],
  bit: ['VARYING'],
  long: ['VARCHAR', 'VARBINARY'],
  national: ['CHARACTER VARYING', 'CHARACTER', 'CHAR', 'VARCHAR'],
};

const SQLITE_CONSTRAINTS =
  'CONSTRAINT PRIMARY NOT NULL UNIQUE CHECK DEFAULT COLLATE REFERENCES GENERATED AS AUTOINCREMENT'.split(' ');
const INTERVAL_FIELDS = ['YEAR', 'MONTH', 'DAY', 'HOUR', 'MINUTE', 'SECOND', 'TO'];

export function readSqlType(cursor: TokenCursor): SqlType {
  if (cursor.dialect === 'sqlite') return readSqliteType(cursor);
  const quoted = cursor.peek()?.kind === 'quoted';
  const first = cursor.dialect === 'mysql' ? cursor.readUnqualifiedName().toLowerCase() : cursor.readUnqualifiedName();
  const suffix =
    quoted || !Object.hasOwn(TYPE_NAME_SUFFIXES, first) ? null : cursor.accept(...(TYPE_NAME_SUFFIXES[first] ?? []));
  const declaredName = suffix ? `${first} ${suffix.toLowerCase()}` : first;
  const name = ALIASES[cursor.dialect].get(declaredName) ?? declaredName;
  const sizes = readSizes(cursor);
  if (cursor.dialect === 'mysql') return readMysqlType(cursor, name, sizes);
  const serial = /^(?:big|small)?serial\d?$/.test(declaredName);
  return { text: readPostgresType(cursor, name, sizes) + readArraySuffix(cursor), serial, values: null };
}

/** The canonical form of a type that an ORM specifies as a string. */
export function normalizeSqlType(text: string, dialect: Dialect): string {
  try {
    const cursor = TokenCursor.fromText(text, dialect);
    const type = readSqlType(cursor);
    return cursor.done ? type.text : text;
  } catch (error) {
    if (error instanceof SqlParseError) return text;
    throw error;
  }
}

export function quoteSqlString(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

function readSizes(cursor: TokenCursor): string[] {
  if (!cursor.isAt('(')) return [];
  const items = cursor.readGroup().readItems();
  return items.map(({ tokens }) =>
    tokens.map(({ kind, text }) => (kind === 'word' ? text.toLowerCase() : text)).join(''),
  );
}

/** `varchar(80)`. Absent sizes are omitted. */
export function formatSizedType(name: string, sizes: (string | null)[]): string {
  const declaredSizes = sizes.filter((size) => size !== null);
  return declaredSizes.length > 0 ? `${name}(${declaredSizes.join(',')})` : name;
}

function readSqliteType(cursor: TokenCursor): SqlType {
  const words: string[] = [];
  while (cursor.isAtName() && !cursor.isAt(...SQLITE_CONSTRAINTS)) words.push(cursor.readName().toLowerCase());
  return {
    text: formatSizedType(words.join(' '), words.length > 0 ? readSizes(cursor) : []),
    serial: false,
    values: null,
  };
}

function readPostgresType(cursor: TokenCursor, name: string, sizes: string[]): string {
  const [size] = sizes;
  if (name === 'timestamp' || name === 'time') {
    const hasTimeZone = cursor.accept('WITH TIME ZONE', 'WITHOUT TIME ZONE') === 'WITH TIME ZONE';
    return formatSizedType(hasTimeZone ? `${name}tz` : name, sizes);
  }
  if (name === 'interval') {
    const words = [name];
    while (cursor.isAt(...INTERVAL_FIELDS)) words.push(cursor.next().text.toLowerCase());
    return formatSizedType(words.join(' '), [...sizes, ...readSizes(cursor)]);
  }
  if (name === 'float') return Number(size) <= 24 ? 'real' : 'double precision';
  if (name === 'numeric' && sizes.length === 1) return formatSizedType(name, [...sizes, '0']);
  if (name === 'bpchar' && size !== undefined) return formatSizedType('char', sizes);
  return (name === 'char' || name === 'bit') && size === undefined ? `${name}(1)` : formatSizedType(name, sizes);
}

/** Postgres stores neither the length nor the number of an array's dimensions. */
function readArraySuffix(cursor: TokenCursor): string {
  let array = cursor.accept('ARRAY') !== null;
  for (; cursor.isAt('['); array = true) cursor.skip();
  return array ? '[]' : '';
}

function readMysqlType(cursor: TokenCursor, name: string, sizes: string[]): SqlType {
  let unsigned = name === 'serial';
  while (cursor.isAt('UNSIGNED', 'ZEROFILL', 'SIGNED')) unsigned = cursor.next().key !== 'SIGNED' || unsigned;
  const hasValueList = name === 'enum' || name === 'set';
  const text = hasValueList ? formatSizedType(name, sizes.map(quoteSqlString)) : normalizeMysqlType(name, sizes);
  return { text: unsigned ? `${text} unsigned` : text, serial: name === 'serial', values: hasValueList ? sizes : null };
}

function normalizeMysqlType(name: string, sizes: string[]): string {
  const [size, scale] = sizes;
  if (name === 'serial') return 'bigint';
  if (name === 'bool' || name === 'boolean' || (name === 'tinyint' && size === '1')) return 'tinyint(1)';
  // A display width changes nothing that is stored, and MySQL 8 no longer prints it.
  if (/^(?:tiny|small|medium|big)?int$|^year$/.test(name)) return name;
  if (name === 'decimal') return formatSizedType(name, [size ?? '10', scale ?? '0']);
  if (name === 'float' && sizes.length === 1) return Number(size) > 24 ? 'double' : 'float';
  if (/^(?:char|binary|bit)$/.test(name)) return formatSizedType(name, [size ?? '1']);
  if (/^(?:datetime|timestamp|time)$/.test(name) && size === '0') return name;
  if ((name === 'blob' || name === 'text') && size !== undefined) {
    // The server picks the smallest type that holds that many characters, of four bytes each in utf8mb4.
    const bytes = Number(size) * (name === 'text' ? 4 : 1);
    if (bytes > 0 && bytes < 2 ** 8) return `tiny${name}`;
    if (bytes < 2 ** 16) return name;
    return bytes < 2 ** 24 ? `medium${name}` : `long${name}`;
  }
  return formatSizedType(name, sizes);
}

const FAMILIES = [
  ['array', /\[\]$|^array\b/],
  ['boolean', /^(?:bool(?:ean)?$|tinyint\(1\))/],
  ['enum', /^(?:enum|set)\b/],
  ['integer', /^(?:unsigned )?(?:(?:tiny|small|medium|big) ?)?(?:int(?:eger|[1248])?|serial)\b/],
  ['number', /^(?:numeric|decimal(?:128)?|real|float|double|money|number)\b/],
  ['text', /^(?:n?(?:var)?char(?:acter)?|bpchar|(?:tiny|medium|long|ci)?text|clob|string)\b/],
  ['time', /^(?:date(?:time)?|time(?:stamp)?(?:tz)?|interval|year)\b/],
  ['identifier', /^(?:uuid|objectid|inet|cidr|macaddr|ltree)\b/],
  ['json', /^(?:jsonb?|hstore|mixed|map|object)\b/],
  ['binary', /^(?:bytea|bytes|buffer|(?:var)?binary|(?:tiny|medium|long)?blob|(?:var)?bit)\b/],
  ['search', /^(?:tsvector|tsquery|vector|halfvec)\b/],
  ['spatial', /^(?:geometry|geography|point|line(?:string)?|polygon|circle|box|path)\b/],
  ['xml', /^xml$/],
] as const;

export type TypeFamily = (typeof FAMILIES)[number][0];

export function getTypeFamily(type: string | null): TypeFamily | null {
  const text = type?.toLowerCase() ?? '';
  return FAMILIES.find(([, pattern]) => pattern.test(text))?.[0] ?? null;
}
