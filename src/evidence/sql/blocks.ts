import type { CatalogTable } from '../schema/catalog.ts';
import { getTokenIdentifier, type TokenCursor } from './cursor.ts';
import type { SqlReplay } from './replay.ts';
import { type SqlToken, tokenizeStatements } from './tokens.ts';

const SCHEMA_CHANGE =
  /\b(?:(?:create|alter|drop)\s+(?:(?:or\s+replace|unique|materialized|unlogged|fulltext)\s+){0,2}(?:table|index|view|type)|rename\s+table)\b/i;
const ACTION_KEYWORD = /^(?:CREATE|ALTER|DROP|RENAME|PERFORM|CALL)$/;
const BLOCK_KEYWORD = /^(?:IF|CASE|LOOP|WHILE)$/;
const BEFORE_STATEMENT = /^(?:|BEGIN|THEN|ELSE|LOOP|DO)$/;
const SYSTEM_CATALOG_NAME = /^(?:INFORMATION_SCHEMA|PG_\w+|TO_REG\w+)$/;

export function changesSchema(tokens: SqlToken[]): boolean {
  return SCHEMA_CHANGE.test(tokens.map(({ text }) => text).join(' '));
}

/** The statements of a routine or a DO block: a quoted body in Postgres, and the rest of the statement in MySQL. */
export function readRoutineBody({ tokens, position, dialect }: TokenCursor): SqlToken[][] {
  const rest = tokens.slice(position);
  if (dialect === 'postgres') {
    const [quoted] = rest.filter(({ kind }) => kind === 'string').sort((a, b) => b.text.length - a.text.length);
    return quoted ? [...tokenizeStatements(quoted.text, 'postgres', quoted.line)] : [];
  }
  const statements: SqlToken[][] = [[]];
  for (const token of rest) {
    if (token.key === ';') statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements;
}

/**
 * A block's conditions cannot be evaluated without the database, so each change is applied when it is applicable. That
 * is correct for an idempotency check; any other condition marks its tables as unverified. `caller` is the statement
 * that called the routine.
 */
export function runSqlBlock(
  replay: SqlReplay,
  statements: SqlToken[][],
  caller: SqlToken[],
  runStatement: (statement: SqlToken[]) => void,
): void {
  const wasGuarded = replay.guarded;
  replay.guarded = true;
  // For each open condition, the names that it looks up in the server's catalog.
  const conditions: Set<string>[] = [];
  for (const tokens of statements) {
    const isStatementStart = (index: number): boolean =>
      index === 0 || (tokens[index - 1]?.kind === 'word' && BEFORE_STATEMENT.test(tokens[index - 1]?.key ?? ''));
    const start = tokens.findIndex(({ key }, index) => ACTION_KEYWORD.test(key) && isStatementStart(index));
    const prefixTokens = tokens.slice(0, start === -1 ? undefined : start);
    const queriedNames = prefixTokens.some(({ key }) => SYSTEM_CATALOG_NAME.test(key))
      ? prefixTokens.filter(({ kind }) => kind === 'string')
      : [];
    if (prefixTokens[0]?.key === 'END' && BLOCK_KEYWORD.test(prefixTokens[1]?.key ?? '')) conditions.pop();
    else {
      const blockKeywords = prefixTokens.filter(
        ({ key }, index) =>
          key === 'LOOP' ||
          (BLOCK_KEYWORD.test(key) && isStatementStart(index) && !(key === 'WHILE' && replay.dialect === 'postgres')),
      );
      for (const _ of blockKeywords)
        conditions.push(new Set(queriedNames.map(({ text }) => text.toLowerCase().replace(/^public\.|"/g, ''))));
    }
    if (prefixTokens.some(({ key }) => /^(?:ELSE|ELSE?IF)$/.test(key))) conditions.at(-1)?.clear();
    if (start === -1) {
      markDynamicSqlUnverified(replay, tokens, caller);
      continue;
    }
    const statement = tokens.slice(start);
    const tablesBefore = findTablesInTokens(replay, statement);
    runStatement(statement);
    const isIdempotent = conditions.every((names) => statement.some(({ text }) => names.has(text.toLowerCase())));
    if (!isIdempotent && changesSchema(statement)) {
      replay.markTablesUnverified(
        statement[0]?.line ?? 1,
        'This change depends on a condition, and was taken to happen',
        [...tablesBefore, ...findTablesInTokens(replay, statement)],
      );
    }
  }
  replay.guarded = wasGuarded;
}

/** Dynamic SQL, which is built as a string and then executed. */
export function markDynamicSqlUnverified(replay: SqlReplay, tokens: SqlToken[], caller: SqlToken[] = []): void {
  const texts = tokens.filter(({ kind, text }) => kind === 'string' && SCHEMA_CHANGE.test(text));
  if (!texts[0] || tokens.some(({ key }) => key === 'RAISE')) return;
  const reason = 'This change is put together as text at run time, and was not applied';
  const tables = findTablesByName(
    replay,
    [...texts, ...caller].flatMap(({ text }) => text.split(/[^\w$]+/)),
  );
  const isTableScoped = tables.length > 0 && !texts.some(({ text }) => /create\s+table|rename/i.test(text));
  if (isTableScoped) replay.markTablesUnverified(texts[0].line, reason, tables);
  else replay.markCatalogUnverified(texts[0].line, reason);
}

export function findTablesInTokens(replay: SqlReplay, tokens: SqlToken[]): CatalogTable[] {
  return findTablesByName(
    replay,
    tokens.map((token) => getTokenIdentifier(token, replay.dialect)),
  );
}

export function findTablesByName(replay: SqlReplay, names: string[]): CatalogTable[] {
  return names.flatMap((name, index) => {
    const path = names[index - 1] === '.' ? [names[index - 2] ?? '', name] : [name];
    return replay.catalog.getTable(replay.resolveTableName(path)) ?? [];
  });
}
