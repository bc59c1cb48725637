import { DIALECTS, type Dialect } from '../../model/evidence-schema.ts';

const DIALECT_NAME_PATTERNS: Record<Dialect, RegExp> = {
  postgres: /(?<![a-z])(?:postgres(?:ql)?|pg|pgsql|postgis|psycopg|asyncpg|cockroach(?:db)?|supabase)(?![a-z])/i,
  mysql: /(?<![a-z])(?:mysql|mariadb|pymysql|mysqlclient|trilogy|tidb)(?![a-z])/i,
  sqlite: /(?<![a-z])(?:sqlite|libsql|turso|aiosqlite)(?![a-z])/i,
};

const BANNERS: Partial<Record<Dialect, RegExp>> = {
  postgres: /^-- PostgreSQL database dump/m,
  mysql: /^-- (?:MySQL|MariaDB) dump/m,
};

/** Each pattern counts once, however often it matches. */
const SYNTAX_PATTERNS: Record<Dialect, RegExp[]> = {
  postgres: [
    /\w\s(?:big|small)?serial\b/i,
    /\s(?:timestamptz|jsonb|bytea|citext|tsvector)\b/i,
    /\bwith(?:out)? time zone\b/i,
    /[\w')"]::\w/,
    /\bcreate (?:type|extension|domain|sequence)\b/i,
    /\bplpgsql\b/i,
    /\bas identity\b|\bgen_random_uuid\b/i,
    /\b(?:set|drop) not null\b|\bset data type\b/i,
    /\busing (?:gin|gist|brin)\b|\bconcurrently\b/i,
  ],
  mysql: [
    /\bauto_increment\b/i,
    /\bengine ?= ?(?:innodb|myisam|aria)/i,
    /\b(?:tiny|medium|long)(?:text|blob)\b|\bvarbinary\b/i,
    /\b(?:character set|charset)\b/i,
    /\b(?:modify|change) (?:column )?\S+ \w/i,
    /\bdrop (?:foreign|primary) key\b|\brename table\b/i,
    /(?<!\bas)\senum ?\('/i,
    /\bon update current_timestamp\b|int(?:\(\d+\))? unsigned\b/i,
    /^\s{0,20}(?:unique )?(?:key|index) \S+ ?\(/im,
    /^(?:delimiter|use|source) |\bunique {1,9}key\b/im,
  ],
  sqlite: [
    /\bautoincrement\b/i,
    /^pragma /im,
    /\bwithout rowid\b|\) strict;/i,
    /\bsqlite_\w+/i,
    /\b(?:strftime|unixepoch|datetime) ?\('/i,
    /\bcollate nocase\b/i,
    /\busing fts\d/i,
  ],
};

/** Unsupported databases, whose SQL would be misparsed as a supported dialect. */
const UNSUPPORTED_DIALECTS: [string, RegExp][] = [
  ['ClickHouse', /\bengine ?= ?\w*MergeTree\b/i],
  ['SQL Server', /^GO$|\[dbo\]|\bidentity ?\(\d+, ?\d+\)/im],
  ['Oracle', /\bvarchar2\b/i],
  ['Spanner', /\sSTRING\((?:MAX|\d+)\)/],
];

export function detectUnsupportedDialect(text: string): string | null {
  const code = stripSqlComments(text);
  return UNSUPPORTED_DIALECTS.find(([, pattern]) => pattern.test(code))?.[0] ?? null;
}

/** The dialect that a path, a driver or a setting names, if it names just one. */
export function detectDialectFromName(text: string): Dialect | null {
  const matches = DIALECTS.filter((dialect) => DIALECT_NAME_PATTERNS[dialect].test(text));
  return matches.length === 1 ? (matches[0] ?? null) : null;
}

export function detectDialectFromBanner(text: string): Dialect | null {
  return DIALECTS.find((dialect) => BANNERS[dialect]?.test(text.slice(0, 1000))) ?? null;
}

/** Null when the SQL would run on more than one. */
export function detectDialectFromSql(text: string): Dialect | null {
  const banner = detectDialectFromBanner(text);
  if (banner) return banner;
  const code = stripSqlComments(text);
  const getScore = (dialect: Dialect): number =>
    SYNTAX_PATTERNS[dialect].filter((pattern) => pattern.test(code)).length;
  const [best, second] = DIALECTS.map((dialect) => ({ dialect, score: getScore(dialect) })).sort(
    (a, b) => b.score - a.score,
  );
  return best && best.score > (second?.score ?? 0) ? best.dialect : null;
}

export function stripSqlComments(text: string): string {
  return text.replace(/--.*/g, '');
}
