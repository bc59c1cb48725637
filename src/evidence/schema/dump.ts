import { resolve } from 'node:path';
import type { Dialect } from '../../model/evidence-schema.ts';
import { isSecretFile } from '../../secrets/files.ts';
import { decodeText } from '../../text/decode.ts';
import { toDisplayPath } from '../../text/paths.ts';
import { readBytes, UnreadableFile } from '../../text/read.ts';
import type { Repository } from '../repository.ts';
import { MAX_DEFINITION_BYTES } from '../sources.ts';
import { detectDialectFromBanner, detectDialectFromSql } from '../sql/dialect.ts';
import { SqlReplay } from '../sql/replay.ts';
import { runSqlScript } from '../sql/script.ts';

export interface SchemaDump {
  path: string;
  text: string;
  /** Null when the dump does not show it. */
  dialect: Dialect | null;
}

const DUMP_INSTRUCTIONS = 'Make one with `pg_dump --schema-only`, `mysqldump --no-data` or `sqlite3 DB .schema`';
const BINARY_SIGNATURES: [string, string][] = [
  ['PGDMP', 'is a pg_dump archive. Turn it into SQL with `pg_restore --schema-only -f dump.sql`'],
  ['SQLite format 3', 'is the database itself. Dump it with `sqlite3 DB .schema`'],
  ['\x1f\x8b', 'is compressed. Unpack it first'],
];

export function openDump({ root, directory }: Repository, inputPath: string): SchemaDump {
  const absolute = resolve(directory, inputPath);
  const path = toDisplayPath(root, absolute);
  if (isSecretFile(path)) throw new UnreadableFile(path, 'may contain secrets, and is never opened');
  const bytes = readBytes(absolute, MAX_DEFINITION_BYTES);
  const problem = BINARY_SIGNATURES.find(([signature]) => bytes.toString('latin1', 0, 16).startsWith(signature))?.[1];
  if (problem) throw new UnreadableFile(path, problem);
  const text = decodeText(bytes).replace(/\r\n?/g, '\n');
  const bannerDialect = detectDialectFromBanner(text);
  // A truncated dump would show every later table as dropped. MySQL's closing comment can be disabled, but only
  // together with its banner.
  if (bannerDialect && !/^-- (?:PostgreSQL database dump complete|Dump completed)/m.test(text.slice(-2000))) {
    if (!/^INSERT INTO \S*schema_migrations/im.test(text))
      throw new UnreadableFile(path, 'is truncated: its closing comment is missing. Dump it again');
  }
  if (!bannerDialect && !/\bcreate\b[\w\s]{1,30}\b(?:table|view)\b/i.test(text))
    throw new UnreadableFile(path, `is no schema dump: it creates no table. ${DUMP_INSTRUCTIONS}`);
  return {
    path,
    text,
    dialect: bannerDialect ?? (/^\/\*(?:!\d{5}|M!)/m.test(text) ? 'mysql' : detectDialectFromSql(text)),
  };
}

export function replayDump({ path, text }: SchemaDump, dialect: Dialect): SqlReplay {
  const replay = new SqlReplay(dialect);
  runSqlScript(replay, path, text);
  return replay;
}
