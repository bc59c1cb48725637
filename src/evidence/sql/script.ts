import { splitTableName } from '../schema/catalog.ts';
import { renameTable } from '../schema/edits.ts';
import { alterTable, renameIndex } from './alter.ts';
import {
  changesSchema,
  findTablesByName,
  findTablesInTokens,
  markDynamicSqlUnverified,
  readRoutineBody,
  runSqlBlock,
} from './blocks.ts';
import { createIndex, createTable, createView } from './create.ts';
import { getTokenIdentifier, SqlParseError, TokenCursor } from './cursor.ts';
import { dropObjects } from './drop.ts';
import { alterEnumType, createEnumType, renameFunction } from './enums.ts';
import type { SqlReplay } from './replay.ts';
import { type SqlToken, tokenizeStatements } from './tokens.ts';

const splitWords = (list: string): string[] => list.split(/\s+/);

const TRACKED_OBJECTS = splitWords('TABLE VIEW INDEX TYPE DOMAIN SCHEMA FUNCTION PROCEDURE');
/** Objects that the schema does not list. */
const IGNORED_OBJECTS =
  splitWords(`SEQUENCE TRIGGER EXTENSION DATABASE ROLE USER GROUP POLICY RULE EVENT AGGREGATE OPERATOR
  CAST COLLATION STATISTICS PUBLICATION SUBSCRIPTION SERVER LANGUAGE TABLESPACE TEXT PRIVILEGES SYSTEM PREPARE OWNED
  ROUTINE WRAPPER`);
/** Statements that change rows, privileges or the session. */
const IGNORED_STATEMENTS = new Set(
  splitWords(`INSERT UPDATE DELETE REPLACE MERGE TRUNCATE WITH VALUES COPY LOAD BEGIN START COMMIT END SAVEPOINT RELEASE GRANT
  REVOKE COMMENT ANALYZE ANALYSE VACUUM REINDEX CLUSTER REFRESH OPTIMIZE PRAGMA USE LOCK UNLOCK FLUSH RESET SHOW EXPLAIN
  NOTIFY LISTEN DEALLOCATE EXECUTE DISCARD CHECKPOINT SECURITY REASSIGN ATTACH DETACH DECLARE FETCH CLOSE (`),
);
/** Functions of PostGIS and TimescaleDB that add or drop a column or an index. */
const TABLE_ALTERING_FUNCTION = /^(?:(?:ADD|DROP)(?:TOPO)?GEOMETRYCOLUMN|CREATE_HYPERTABLE)$/;
const MAX_CALL_DEPTH = 3;

/**
 * Executes a script on the catalog. An unsupported statement becomes a gap, and marks the tables that it names as
 * unverified.
 */
export function runSqlScript(replay: SqlReplay, file: string, text: string, firstLine: number = 1): void {
  replay.file = file;
  for (const tokens of tokenizeStatements(text, replay.dialect, firstLine)) runStatement(replay, tokens, 0);
}

/** Each migration runs in a separate session. */
export function endSession(replay: SqlReplay): void {
  replay.schema = 'public';
  for (const [key, table] of replay.catalog.tables) if (table.role === 'temporary') replay.catalog.tables.delete(key);
}

function runStatement(replay: SqlReplay, tokens: SqlToken[], depth: number): void {
  const cursor = new TokenCursor(tokens, replay.dialect);
  const unclosed = tokens.find(({ kind }) => kind === 'unclosed');
  if (unclosed) {
    replay.markCatalogUnverified(
      unclosed.line,
      `The rest of the file was not read: a ${unclosed.text} is never closed`,
    );
    return;
  }
  if (tokens[0]?.kind === 'include') {
    replay.markCatalogUnverified(cursor.line, 'The file that is included here is not followed');
    return;
  }
  try {
    dispatchStatement(replay, cursor, depth);
  } catch (error) {
    if (!(error instanceof SqlParseError)) throw error;
    const [first] = tokens;
    const keywordPrefix =
      first?.kind === 'word' && /^(?:CREATE|ALTER|DROP|RENAME)$/.test(first.key) ? `${first.key} ` : '';
    const reason = `This ${keywordPrefix}statement was not applied: ${error.message}`;
    const tables = findTablesInTokens(replay, tokens);
    if (tables.length > 0 || cursor.tokens[1]?.key === 'INDEX')
      replay.markTablesUnverified(first?.line ?? 1, reason, tables);
    else replay.markCatalogUnverified(first?.line ?? 1, reason);
  }
}

function dispatchStatement(replay: SqlReplay, cursor: TokenCursor, depth: number): void {
  const verb = cursor.peekKey();
  if (cursor.accept('CREATE', 'ALTER', 'DROP')) changeObject(replay, cursor, verb);
  else if (cursor.accept('RENAME TABLE', 'RENAME TABLES')) {
    for (const item of cursor.readItems()) {
      const table = replay.getOrCreateTable(item.readUnqualifiedName(), replay.getLocation(item));
      item.expect('TO');
      renameTable(replay.catalog, table, item.readUnqualifiedName());
    }
  } else if (cursor.accept('DO')) runRoutine(replay, readRoutineBody(cursor), [], depth);
  else if (cursor.isAt('SET', 'PREPARE')) setVariable(replay, cursor);
  else if (cursor.isAt('SELECT', 'CALL', 'PERFORM')) runQuery(replay, cursor, depth);
  else if (cursor.isAt('ROLLBACK'))
    replay.markCatalogUnverified(cursor.line, 'What this ROLLBACK undoes is not followed');
  else if (!IGNORED_STATEMENTS.has(verb)) cursor.fail('it is of no known kind');
}

function changeObject(replay: SqlReplay, cursor: TokenCursor, verb: string): void {
  const modifiers = cursor.readUntil(...TRACKED_OBJECTS, ...IGNORED_OBJECTS).tokens.map(({ key }) => key);
  if (cursor.isAt(...IGNORED_OBJECTS)) return;
  const object = cursor.accept(...TRACKED_OBJECTS) ?? cursor.fail('its object is of no known kind');
  if (verb === 'DROP') dropObjects(replay, cursor, object);
  else if (verb === 'ALTER') alterObject(replay, cursor, object);
  else if (object === 'TABLE') createTable(replay, cursor, modifiers);
  else if (object === 'INDEX') createIndex(replay, cursor, modifiers);
  else if (object === 'VIEW') createView(replay, cursor, modifiers);
  else if (object === 'TYPE') createEnumType(replay, cursor);
  else if (object === 'FUNCTION' || object === 'PROCEDURE') {
    cursor.accept('IF NOT EXISTS');
    const name = cursor.readUnqualifiedName().toLowerCase();
    const body = readRoutineBody(cursor);
    if (body.some(changesSchema)) replay.routines.set(name, body);
    else replay.routines.delete(name);
  }
}

function alterObject(replay: SqlReplay, cursor: TokenCursor, object: string): void {
  if (object === 'VIEW' && replay.dialect === 'mysql') createView(replay, cursor, []);
  else if (object === 'TABLE' || object === 'VIEW') alterTable(replay, cursor);
  else if (object === 'TYPE' || object === 'DOMAIN') alterEnumType(replay, cursor);
  else if (object === 'FUNCTION') renameFunction(replay, cursor);
  else if (object === 'INDEX') {
    const ignoreMismatch = cursor.accept('IF EXISTS') !== null;
    const path = cursor.readPath();
    if (cursor.isAt('RENAME TO') && !renameIndex(replay, path, cursor))
      replay.reportMismatch(`there is no index ${path.at(-1)}`, ignoreMismatch);
  } else if (object === 'SCHEMA') {
    const oldName = cursor.readName();
    const name = cursor.accept('RENAME TO') ? cursor.readName() : oldName;
    for (const table of [...replay.catalog.tables.values()]) {
      const { schema, unqualifiedName } = splitTableName(table.name);
      if (schema === oldName && name !== oldName)
        renameTable(replay.catalog, table, replay.qualifyName([name, unqualifiedName]));
    }
  }
}

function setVariable(replay: SqlReplay, cursor: TokenCursor): void {
  if (cursor.accept('SET SEARCH_PATH', 'SET LOCAL SEARCH_PATH', 'SET SESSION SEARCH_PATH')) {
    cursor.expect('TO', '=');
    const searchPath = cursor
      .readItems()
      .flatMap((item) => getTokenIdentifier(item.next(), 'postgres').split(/\s*,\s*/));
    replay.schema = searchPath.find((name) => !/^(?:|\$user|"\$user"|default|pg_catalog)$/.test(name)) ?? 'public';
  } else markDynamicSqlUnverified(replay, cursor.tokens);
}

function runQuery(replay: SqlReplay, cursor: TokenCursor, depth: number): void {
  const { tokens, line } = cursor;
  for (const [index, token] of tokens.entries()) {
    const isCall = tokens[index + 1]?.key === '(' || (cursor.isAt('CALL') && index === tokens.length - 1);
    const body = isCall ? replay.routines.get(token.text.toLowerCase()) : undefined;
    // The routine may be in another file, so the objects that it creates get the location of the call.
    const relocatedBody = body?.map((inner) => inner.map((part) => ({ ...part, line })));
    if (relocatedBody) runRoutine(replay, relocatedBody, tokens, depth);
    else if (isCall && TABLE_ALTERING_FUNCTION.test(token.key)) {
      const tableNames = tokens.filter(({ kind }) => kind === 'string').flatMap(({ text }) => text.split('.'));
      const reason = `What ${token.text} does to the table is not followed`;
      replay.markTablesUnverified(line, reason, findTablesByName(replay, tableNames));
    }
  }
  if (replay.dialect !== 'postgres') markDynamicSqlUnverified(replay, tokens);
  else if (depth === 0 && cursor.containsPhrase('INTO')) {
    cursor.readUntil('INTO');
    const temporary = cursor.accept('INTO TEMPORARY', 'INTO TEMP', 'INTO UNLOGGED', 'INTO')?.includes('TEMP');
    cursor.accept('TABLE');
    const name = replay.qualifyName(cursor.readPath());
    const unverifiedReason = `${replay.file}:${line}: the columns of ${name} come from a query`;
    replay.catalog.addTable(
      name,
      { file: replay.file, line },
      { unverifiedReason, role: temporary ? 'temporary' : null },
    );
  }
}

function runRoutine(replay: SqlReplay, body: SqlToken[][], caller: SqlToken[], depth: number): void {
  if (depth >= MAX_CALL_DEPTH) throw new SqlParseError(`routines call each other over ${MAX_CALL_DEPTH} deep`);
  runSqlBlock(replay, body, caller, (statement) => runStatement(replay, statement, depth + 1));
}
