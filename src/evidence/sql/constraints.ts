import type { SourceLocation } from '../../model/diagnostic.ts';
import {
  type CatalogKey,
  type CatalogKeyPart,
  type CatalogTable,
  createCatalogKey,
  createForeignKey,
  type ForeignKey,
} from '../schema/catalog.ts';
import { TokenCursor } from './cursor.ts';
import { createColumnExpression, parseExpressionOrOpaque } from './expression.ts';
import { addCatalogKey, addCheckConstraint, addForeignKey } from './naming.ts';
import type { SqlReplay } from './replay.ts';

/** A parsed constraint. Constraints are added after the columns, keys first, as servers do. */
export interface PendingConstraint {
  order: number;
  add(): void;
}

const CONSTRAINT_KINDS = ['PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY', 'CHECK'];
const MYSQL_KINDS = ['KEY', 'INDEX', 'FULLTEXT', 'SPATIAL', 'PERIOD FOR'];
const REFERENTIAL_ACTIONS = ['CASCADE', 'RESTRICT', 'SET NULL', 'SET DEFAULT', 'NO ACTION'];

export function applyPendingConstraints(pending: PendingConstraint[]): void {
  for (const { add } of pending.sort((a, b) => a.order - b.order)) add();
}

export function createPendingKey(
  replay: SqlReplay,
  table: CatalogTable,
  key: CatalogKey,
  label?: string,
): PendingConstraint {
  // SQLite does not store constraint names, so an index may have the same name.
  if (replay.dialect === 'sqlite') key.name = null;
  return { order: key.kind === 'primary' ? 0 : 1, add: () => addCatalogKey(replay, table, key, label) };
}

export function isAtConstraint(cursor: TokenCursor): boolean {
  if (cursor.isAt('CONSTRAINT', ...CONSTRAINT_KINDS)) return true;
  if (cursor.dialect === 'postgres') return cursor.isAt('EXCLUDE USING', 'EXCLUDE (', 'NOT NULL');
  return cursor.dialect === 'mysql' && cursor.isAt(...MYSQL_KINDS);
}

/** Reads table constraints to the end of `cursor`. SQLite needs no comma between them. */
export function readConstraints(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): PendingConstraint[] {
  const pending: PendingConstraint[] = [];
  while (!cursor.done) {
    pending.push(...readConstraint(replay, table, cursor));
    cursor.readUntil(...(replay.dialect === 'sqlite' ? ['CONSTRAINT', ...CONSTRAINT_KINDS] : []));
  }
  return pending;
}

function readConstraint(replay: SqlReplay, table: CatalogTable, cursor: TokenCursor): PendingConstraint[] {
  const at = replay.getLocation(cursor);
  let ignoreMismatch = false;
  const readOptionalName = (...stopPhrases: string[]): string | null => {
    ignoreMismatch = cursor.accept('IF NOT EXISTS') !== null || ignoreMismatch;
    return cursor.isAt(...stopPhrases) ? null : cursor.readName();
  };
  let name = cursor.accept('CONSTRAINT') ? readOptionalName(...CONSTRAINT_KINDS) : null;
  const kind = cursor.expect(...CONSTRAINT_KINDS, ...MYSQL_KINDS, 'EXCLUDE', 'NOT NULL');
  const isNew = (constraints: { name: string | null }[]): boolean => {
    const isDuplicate =
      replay.dialect !== 'sqlite' && constraints.some((other) => replay.catalog.isSameName(other.name, name));
    if (isDuplicate) replay.reportMismatch(`${table.name} has ${name} already`, ignoreMismatch);
    return !isDuplicate;
  };

  if (kind === 'PERIOD FOR') return [];
  if (kind === 'NOT NULL') {
    const column = cursor.readName();
    return [{ order: 0, add: () => Object.assign(replay.catalog.getColumn(table, column) ?? {}, { nullable: false }) }];
  }
  if (kind === 'CHECK') {
    const check = { name, test: parseExpressionOrOpaque(cursor.readGroup()), column: null, at };
    return isNew(table.checks) ? [{ order: 2, add: () => addCheckConstraint(replay, table, check) }] : [];
  }
  if (kind === 'FOREIGN KEY') {
    const indexName = readOptionalName('(');
    const columns = cursor.readNames();
    cursor.expect('REFERENCES');
    const key = { ...readReferencesClause(replay, cursor, columns, at), name };
    return isNew(table.foreignKeys) ? [{ order: 3, add: () => addForeignKey(replay, table, key, indexName) }] : [];
  }

  const key = createCatalogKey(kind === 'PRIMARY KEY' ? 'primary' : kind === 'UNIQUE' ? 'unique' : 'index', [], at);
  if (cursor.accept('USING INDEX')) return [promoteIndex(replay, table, cursor, key.kind, name)];
  if (kind === 'FULLTEXT' || kind === 'SPATIAL') key.method = kind.toLowerCase();
  if (replay.dialect === 'mysql') {
    cursor.accept('KEY', 'INDEX');
    name = readOptionalName('(', 'USING') ?? name;
  }
  cursor.accept('NULLS NOT DISTINCT', 'NULLS DISTINCT');
  readKeyBody(cursor, Object.assign(key, { name }));
  return isNew(table.keys) ? [createPendingKey(replay, table, key, kind === 'EXCLUDE' ? 'excl' : undefined)] : [];
}

function promoteIndex(
  replay: SqlReplay,
  table: CatalogTable,
  cursor: TokenCursor,
  kind: CatalogKey['kind'],
  name: string | null,
): PendingConstraint {
  const indexName = cursor.readName();
  const index = table.keys.find((key) => key.name === indexName) ?? cursor.fail(`there is no index ${indexName}`);
  table.keys = table.keys.filter((key) => key !== index);
  return createPendingKey(replay, table, { ...index, kind, name: name ?? indexName });
}

/** `[USING method] (parts) [INCLUDE (...)] ... [WHERE ...]` */
export function readKeyBody(cursor: TokenCursor, key: CatalogKey): void {
  if (cursor.accept('USING')) {
    const method = cursor.readName().toLowerCase();
    // InnoDB builds a B-tree regardless of the requested method.
    if (method !== 'btree' && cursor.dialect !== 'mysql') key.method = method;
  }
  key.parts = cursor.readGroup().readItems().map(readKeyPart);
  if (cursor.accept('INCLUDE')) key.include = cursor.readNames();
  if (!cursor.containsPhrase('WHERE')) return;
  cursor.readUntil('WHERE');
  cursor.next();
  key.where = parseExpressionOrOpaque(cursor.readUntil('DEFERRABLE', 'NOT DEFERRABLE'));
}

function readKeyPart(cursor: TokenCursor): CatalogKeyPart {
  const details: string[] = [];
  let value = createColumnExpression('');
  if (cursor.dialect === 'sqlite') {
    const partCursor = cursor.readUntil('ASC', 'DESC', 'COLLATE', 'AUTOINCREMENT');
    value =
      partCursor.tokens.length === 1
        ? createColumnExpression(partCursor.readName())
        : parseExpressionOrOpaque(partCursor);
  } else if (cursor.isAt('(')) {
    value = parseExpressionOrOpaque(cursor.readGroup());
  } else {
    const start = cursor.position;
    value = createColumnExpression(cursor.readUnqualifiedName());
    if (cursor.isAt('(')) {
      const groupCursor = cursor.readGroup();
      if (cursor.dialect === 'mysql') details.push(`(${groupCursor.next().text})`);
      else
        value = parseExpressionOrOpaque(new TokenCursor(cursor.tokens.slice(start, cursor.position), cursor.dialect));
    }
  }
  let descending = false;
  while (!cursor.done && !cursor.isAt('WITH')) {
    const word = cursor.accept('ASC', 'DESC', 'NULLS FIRST', 'NULLS LAST', 'COLLATE', 'AUTOINCREMENT');
    if (word === 'DESC') descending = true;
    else if (word === 'COLLATE') cursor.readPath();
    else if (word === (descending ? 'NULLS LAST' : 'NULLS FIRST')) details.push(word.toLowerCase());
    else if (word === null && cursor.isAt('(')) cursor.skip();
    else if (word === null) {
      // Postgres does not print a type's default operator class, so only classes that are never a default are retained.
      const operatorClass = cursor.readUnqualifiedName();
      if (/_(?:pattern|trgm|path|cosine|ip)_ops$/.test(operatorClass)) details.push(operatorClass);
    }
  }
  return { value, descending, detail: details.join(' ') };
}

/** What follows `REFERENCES`. */
export function readReferencesClause(
  replay: SqlReplay,
  cursor: TokenCursor,
  columns: string[],
  at: SourceLocation,
): ForeignKey {
  const key = createForeignKey(columns, replay.resolveTableName(cursor.readPath()), at);
  if (cursor.isAt('(')) key.references = cursor.readNames();
  while (cursor.isAt('ON DELETE', 'ON UPDATE', 'MATCH')) {
    const event = cursor.accept('ON DELETE', 'ON UPDATE');
    if (event === null) cursor.position += 2;
    else key[event === 'ON DELETE' ? 'onDelete' : 'onUpdate'] = cursor.expect(...REFERENTIAL_ACTIONS).toLowerCase();
    if (cursor.isAt('(')) cursor.skip();
  }
  return key;
}
