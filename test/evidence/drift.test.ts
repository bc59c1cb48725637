import { describe, expect, it } from 'vitest';
import { describeDifference } from '../../src/evidence/descriptions.ts';
import { createTempDirectory } from '../support/directories.ts';
import { readEvidenceFixture, readSchemaFromFiles, runEvidenceCommand } from './support.ts';

const computeDrift = async (files, live = 'live.dump') => (await readSchemaFromFiles(files, { live })).drift;
const buildPostgresDump = (sql: string) =>
  `--\n-- PostgreSQL database dump\n--\n${sql}\n--\n-- PostgreSQL database dump complete\n--\n`;
const formatDifference = ({ object, table, name, change, property }) =>
  `${object} ${object === 'column' ? `${table}.` : ''}${name} ${property ?? change}`;

const MANUAL_CHANGES = {
  postgres: [
    'enum order_status values',
    'table bookings only_in_source',
    'check order_lines_quantity_check definition',
    'index open_orders definition',
    'foreign_key orders_customer_fkey definition',
    'column users.tier default',
    'column users.active nullable',
    'column users.raw only_in_source',
    'column users.hotfix only_in_live',
    'unique_key users_email_lower only_in_source',
    'table users_backup only_in_live',
  ],
  mariadb: [
    'table archived_lines only_in_source',
    'index by_title definition',
    'unique_key one_sku only_in_source',
    'foreign_key buyer definition',
    'column users.tier default',
    'column users.active nullable',
    'column users.essay only_in_source',
    'column users.hotfix only_in_live',
    'table users_backup only_in_live',
  ],
  sqlite: [
    'index open_orders definition',
    'table totals only_in_source',
    'column users.untyped only_in_source',
    'column users.hotfix only_in_live',
    'unique_key mail_lower only_in_source',
    'table users_backup only_in_live',
  ],
};

describe.each([
  ['postgres', 11, 'varchar(255)'],
  ['mariadb', 5, 'varchar(255)'],
  ['sqlite', 6, 'varchar(120)'],
])('migrations against what a real %s dumped', (name, tables, type) => {
  const files = readEvidenceFixture(name);

  it('show no drift, no unverified difference and no gap', async () => {
    const { drift, gaps } = await readSchemaFromFiles(files, { live: 'clean.dump' });
    expect(drift).toMatchObject({ tables_compared: tables, differences: [], unverified: [] });
    expect(gaps).toEqual([]);
  });

  it('show a manually altered column as the only difference', async () => {
    const { differences, unverified } = await computeDrift(files, 'one-column.dump');
    expect(differences.map(describeDifference)).toEqual([
      `column users.email: type is ${type} in the source and varchar(320) live`,
    ]);
    const { file, line } = differences[0].live_at;
    expect(files[file].split('\n')[line - 1]).toMatch(/email.*320/);
    expect(unverified).toEqual([]);
  });

  it("show each of many changes once, and neither a renamed index nor a migration tool's table", async () => {
    const { differences, ignored } = await computeDrift(files, 'many-changes.dump');
    expect(differences.map(formatDifference)).toEqual(MANUAL_CHANGES[name]);
    expect(ignored.map(({ table }) => table)).toContain('schema_migrations');
  });

  it('read the same when every file is saved as UTF-16 with CRLF', async () => {
    const encodedFiles = Object.entries(files).map(([path, text]) => [
      path,
      Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
    ]);
    const options = { live: 'many-changes.dump' };
    expect(await readSchemaFromFiles(Object.fromEntries(encodedFiles), options)).toEqual(
      await readSchemaFromFiles(files, options),
    );
  });
});

describe('models against what the real ORM built', () => {
  const rails = readEvidenceFixture('rails');
  it.each([
    ['django', readEvidenceFixture('django'), 'nick character varying(30)'],
    ['sqlalchemy', readEvidenceFixture('sqlalchemy'), 'email character varying(120)'],
    ['rails', rails, 'email character varying(120)'],
    [
      'rails',
      { 'clean.dump': rails['clean.dump'], 'db/schema.rb': rails['schema.rb.txt'] },
      'email character varying(120)',
    ],
  ])('%s shows no drift until a column is widened', async (format, files, column) => {
    expect(await computeDrift(files, 'clean.dump')).toMatchObject({
      source: { format },
      tables_compared: 4,
      differences: [],
      unverified: [],
    });
    const widened = files['clean.dump'].replace(column, column.replace(')', '0)'));
    const { differences } = await computeDrift({ ...files, 'clean.dump': widened }, 'clean.dump');
    expect(differences).toMatchObject([{ name: column.split(' ')[0], property: 'type' }]);
  });
});

describe('a gap is never drift', () => {
  const initialMigration = { 'migrations/1.sql': 'CREATE TABLE a (id int); CREATE TABLE b (id int);' };
  const live = buildPostgresDump('CREATE TABLE public.a (id integer, extra text); CREATE TABLE public.b (id bigint);');

  it('marks an enum difference as unverified after an unsupported statement', async () => {
    const drift = await computeDrift({
      'migrations/1.sql': "CREATE TYPE mood AS ENUM ('ok'); CREATE TABLE a (id int);",
      'migrations/2.sql': 'FROBNICATE everything;',
      'live.dump': buildPostgresDump(
        "CREATE TYPE public.mood AS ENUM ('ok', 'sad'); CREATE TABLE public.a (id integer);",
      ),
    });
    expect(drift.differences).toEqual([]);
    expect(drift.unverified.map(formatDifference)).toEqual(['enum mood values']);
  });

  it('marks the table that dynamic SQL names as unverified, and no other', async () => {
    const { drift, gaps } = await readSchemaFromFiles(
      {
        ...initialMigration,
        'migrations/2.sql': "DO $$ BEGIN\nEXECUTE 'ALTER TABLE a ADD ' || 'extra text'; END $$;",
        'live.dump': live,
      },
      { live: 'live.dump' },
    );
    expect(drift.differences.map(formatDifference)).toEqual(['column b.id type']);
    expect(drift.unverified.map(formatDifference)).toEqual(['column a.extra only_in_live']);
    expect(gaps).toMatchObject([{ file: 'migrations/2.sql', line: 2 }]);
  });

  it.each(["SELECT 'never closed", '\\i other.sql', 'FROBNICATE everything;'])(
    'marks every table as unverified after %s',
    async (sql) => {
      expect(await computeDrift({ ...initialMigration, 'migrations/2.sql': sql, 'live.dump': live })).toMatchObject({
        differences: [],
        unverified: [{}, {}],
      });
    },
  );

  it('applies a conditional change, and reports it as unverified when the dump lacks it', async () => {
    const sql = 'DO $$ BEGIN IF random() > 0.5 THEN ALTER TABLE b ADD maybe int; END IF; END $$;';
    const drift = await computeDrift({ ...initialMigration, 'migrations/2.sql': sql, 'live.dump': live });
    expect(drift.differences.map(formatDifference)).toEqual(['column a.extra only_in_live']);
    expect(drift.unverified.map(formatDifference)).toContain('column b.maybe only_in_source');
  });

  it('treats a change under an idempotency check as verified', async () => {
    const sql =
      "DO $$ BEGIN IF NOT EXISTS (SELECT 1 FROM information_schema.columns WHERE column_name = 'extra') THEN ALTER TABLE a ADD extra int; END IF; END $$;";
    const { drift, gaps } = await readSchemaFromFiles(
      { ...initialMigration, 'migrations/2.sql': sql, 'live.dump': live },
      { live: 'live.dump' },
    );
    expect([drift.differences.map(formatDifference), gaps]).toEqual([['column a.extra type', 'column b.id type'], []]);
  });

  it.each([
    ['the migrations start midway', 'ALTER TABLE a ADD id int;', 'public.b'],
    [
      "it is in a platform's schema",
      'CREATE TABLE a (id int); ALTER TABLE auth.b ENABLE ROW LEVEL SECURITY;',
      'auth.b',
    ],
  ])('reports a live table as unverified when %s', async (_, sql, name) => {
    const dump = buildPostgresDump(`CREATE TABLE public.a (id integer); CREATE TABLE ${name} (id integer);`);
    expect(await computeDrift({ 'migrations/1.sql': sql, 'live.dump': dump })).toMatchObject({
      differences: [],
      unverified: [{ change: 'only_in_live' }],
    });
  });

  it.each([
    ['is truncated', live.slice(0, 70)],
    ['pg_restore', 'PGDMP\x01\x0e'],
    ['is the database itself', 'SQLite format 3\0'],
    ['creates no table', ''],
  ])('rejects a dump with the message "%s"', async (expectedMessage, dump) => {
    await expect(computeDrift({ ...initialMigration, 'live.dump': dump })).rejects.toThrow(expectedMessage);
  });
});

describe('normalization', () => {
  it.each([
    ["bytea DEFAULT 'ab'", "bytea DEFAULT '\\x6162'::bytea", 0],
    ["bytea DEFAULT 'ab'", "bytea DEFAULT '\\x6163'::bytea", 1],
    ['numeric DEFAULT 1', 'numeric DEFAULT 1.00', 0],
    ["text DEFAULT '1'", "text DEFAULT '1.00'::text", 1],
    ["interval DEFAULT '1 hour'", "interval DEFAULT '02:00:00'::interval", 1],
    ['timestamp', 'timestamp with time zone', 1],
    ['serial', 'integer NOT NULL', 1],
    ["text CHECK (c IN ('a', 'b'))", "text CHECK ((c = ANY (ARRAY['b'::text, 'a'::text])))", 0],
    ["text CHECK (c IN ('a', 'b'))", "text CHECK ((c = ANY (ARRAY['a'::text])))", 1],
  ])('%s against %s is %i differences', async (sourceSql, dumpedSql, count) => {
    const drift = await computeDrift({
      'migrations/1.sql': `CREATE TABLE t (c ${sourceSql});`,
      'live.dump': buildPostgresDump(`CREATE TABLE public.t (c ${dumpedSql});`),
    });
    expect([drift.differences.length, drift.unverified.length]).toEqual([count, 0]);
  });
});

it('skips MySQL-only statements when the dump is from MariaDB', async () => {
  const migrations = { 'mysql/1.sql': 'CREATE TABLE t (/*!50705 place GEOMETRY,*/ a INT);' };
  const compareWithDump = async (tool) =>
    (
      await computeDrift({
        ...migrations,
        'live.dump': `-- ${tool} dump\nCREATE TABLE t (a int(11));\n-- Dump completed`,
      })
    ).differences.map(formatDifference);
  expect([await compareWithDump('MariaDB'), await compareWithDump('MySQL')]).toEqual([
    [],
    ['column t.place only_in_source'],
  ]);
});

it("compares the migrations of the dump's own dialect, and prefers them to models", async () => {
  const drift = await computeDrift({
    'db/mysql/1.sql': 'CREATE TABLE a (id int, only_here int);',
    'db/postgres/1.sql': 'CREATE TABLE a (id int);',
    'schema.prisma': 'datasource db {\n provider = "postgresql"\n}\nmodel a {\n id Int?\n}',
    'live.dump': buildPostgresDump('CREATE TABLE public.a (id integer);'),
  });
  expect(drift).toMatchObject({ source: { path: 'db/postgres' }, alternatives: ['schema.prisma'], differences: [] });
});

it('prefers models to an older dump in the repository', async () => {
  const files = readEvidenceFixture('django');
  expect((await computeDrift({ ...files, 'before.sql': files['clean.dump'] }, 'clean.dump')).source.format).toBe(
    'django',
  );
});

it('exits 1 on drift only with --fail-on', async () => {
  const directory = createTempDirectory(readEvidenceFixture('sqlite'));
  const runSchemaCommand = (...args) => runEvidenceCommand(directory, ['schema', '--live', ...args]);
  expect(await runSchemaCommand('clean.dump', '--fail-on', 'incomplete')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^No drift/),
  });
  expect(await runSchemaCommand('one-column.dump')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Drift: 1 difference/),
  });
  expect((await runSchemaCommand('one-column.dump', '--fail-on', 'drift')).code).toBe(1);
  expect((await runSchemaCommand('one-column.dump', 'orders', '--fail-on', 'drift')).code).toBe(0);
});
