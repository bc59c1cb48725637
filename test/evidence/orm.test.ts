import { describe, expect, it } from 'vitest';
import { formatColumnSignatures, readSchemaFromFiles, readTablesFromFiles } from './support.ts';

const buildDrizzleFiles = (code: string) => ({ 'schema.ts': `import 'drizzle-orm/pg-core';\n${code}` });
const buildTypeOrmFiles = (member: string, rest = '') => ({
  'a.ts': `import 'typeorm';\n${rest}\n@Entity() class T { ${member} }`,
});
const buildDjangoFiles = (body: string) => ({
  'shop/models.py': `from django.db import models\nclass T(models.Model):\n    ${body}\n`,
});
const buildSqlAlchemyFiles = (body: string) => ({
  'models.py': `class T(Base):\n    __tablename__ = "t"\n    ${body}\n`,
});
const buildMongooseFiles = (path: string) => ({ 'a.js': `require('mongoose');\nmodel('T', new Schema({ ${path} }));` });
const buildRailsFiles = (steps: string) => ({
  'db/migrate/1_a.rb': `class A < ActiveRecord::Migration[7.0]\n  def change\n${steps}\n  end\nend\n`,
});
const readLastColumn = async (files) => Object.values(await readTablesFromFiles(files))[0].columns.at(-1);

describe('a setting that is computed at run time', () => {
  it.each([
    [buildTypeOrmFiles('@Column({ nullable: lenient() }) a: string'), null],
    [buildTypeOrmFiles('@Column({ ...shared() }) a: string'), null],
    [buildTypeOrmFiles('@Column(LOOSE) a: string', 'const LOOSE = { nullable: true };'), true],
    [buildTypeOrmFiles('@Column({ ...LOOSE }) a: string', 'const LOOSE = { nullable: true };'), true],
    [buildTypeOrmFiles('@Column({ length: 5 }) a: string'), false],
    [buildDjangoFiles('a = models.TextField(null=settings.LENIENT)'), null],
    [buildDjangoFiles('a = models.TextField()'), false],
    [buildSqlAlchemyFiles('a = Column(Text, nullable=LENIENT)'), null],
    [buildSqlAlchemyFiles('a = Column(Text, **shared)'), null],
    [buildSqlAlchemyFiles('a = Column(Text)'), true],
    [buildMongooseFiles('a: { type: String, required: config.strict }'), null],
    [buildMongooseFiles("a: { type: String, required: [true, 'Give it'] }"), false],
    [buildMongooseFiles("a: { type: String, required: 'Give it' }"), false],
    [buildRailsFiles('create_table(:t) { |t| t.string :a, null: lenient? }'), null],
    [buildRailsFiles('create_table(:t) { |t| t.string :a, **SHARED }'), null],
    [buildRailsFiles('create_table(:t) { |t| t.string :a }'), true],
  ])('in %j leaves nullable %s', async (files, nullable) => {
    expect(await readLastColumn(files)).toMatchObject({ name: 'a', nullable });
  });

  it.each([
    [buildDjangoFiles('a = models.TextField(choices=[("x", "X"), (OTHER, "Y")])'), null],
    [buildDjangoFiles('a = models.TextField(choices=[("Audio", [("cd", "CD")]), ("x", "X")])'), ['cd', 'x']],
    [buildTypeOrmFiles("@Column({ type: 'enum', enum: ['x', ...others] }) a: string"), null],
    [
      buildTypeOrmFiles("@Column({ type: 'enum', enum: ALL }) a: string", "const ALL = ['x', 'y'] as const;"),
      ['x', 'y'],
    ],
    [buildDrizzleFiles("const t = pgTable('t', { a: text({ enum: ['x', other] }) });"), null],
    [buildMongooseFiles("a: { type: String, enum: ['x', other] }"), null],
    [buildDrizzleFiles("enum E { X = 'x' }; const t = pgTable('t', { a: text({ enum: Object.values(E) }) });"), ['x']],
    [buildMongooseFiles("a: { type: String, enum: ['x', null] }"), ['x']],
    [buildSqlAlchemyFiles('a = Column(Enum("x", OTHER))'), null],
  ])('in %j leaves the values %j', async (files, values) => {
    expect((await readLastColumn(files)).values).toEqual(values);
  });

  it.each([
    "const e = pgEnum('e', ['x', ...others]);",
    "const t = pgSchema(process.env.SCHEMA).table('t', {});",
    "const s = pgSchema(process.env.SCHEMA); const t = s.table('t', {});",
    "const make = pgTableCreator((name) => `${prefix}_${name}`); const t = make('t', {});",
    "const make = pgTableCreator((name) => prefix + name); const t = make('t', {});",
  ])('is a gap, and no invented name or list: %s', async (code) => {
    expect(
      await readSchemaFromFiles(buildDrizzleFiles(`const known = pgTable('known', { a: text() });\n${code}`)),
    ).toMatchObject({
      sources: [{ tables: [{ name: 'known' }], enums: [] }],
      gaps: [{ line: 3, reason: expect.stringContaining('worked out at run time') }],
    });
  });

  it("marks a Django table's name as unverified", async () => {
    const { shop_t } = await readTablesFromFiles(buildDjangoFiles('class Meta:\n        db_table = f"{PREFIX}_t"'));
    expect(shop_t.complete).toBe(false);
  });
});

describe('Drizzle', () => {
  it.each([
    ["const NAME = 'auth'; const s = pgSchema(NAME); const t = s.table('t', {});", 'auth.t'],
    ["const t = pgSchema('auth').table('t', {});", 'auth.t'],
    ["const make = pgTableCreator((name) => `app_${name}`); const t = make('t', {});", 'app_t'],
    ["import { pgTable as table } from 'drizzle-orm/pg-core'; const t = table('t', {});", 't'],
  ])('names the table in %s', async (code, name) => {
    expect(Object.keys(await readTablesFromFiles(buildDrizzleFiles(code)))).toEqual([name]);
  });

  it('reports a live table as unverified when a model has an unresolved table name', async () => {
    const files = buildDrizzleFiles(
      "const a = pgTable('a', { id: text() }); const b = pgTable(nameOf('b'), { id: text() });",
    );
    const dump = 'CREATE TABLE a (id text); CREATE TABLE b (id text);';
    const { drift } = await readSchemaFromFiles(
      { ...files, 'live.dump': dump },
      { live: 'live.dump', dialect: 'postgres' },
    );
    expect(drift).toMatchObject({ differences: [], unverified: [{ name: 'b', change: 'only_in_live' }] });
  });

  it('treats a foreign key as a self-reference only when it is one', async () => {
    const { t } = await readTablesFromFiles(
      buildDrizzleFiles(`const t = pgTable('t', { id: uuid(), boss: uuid() }, (row) => [
        foreignKey({ columns: [row.boss], foreignColumns: [row.id] }),
        foreignKey({ columns: [row.id], foreignColumns: [authUsers.id] })]);`),
    );
    expect(t).toMatchObject({ complete: false, foreign_keys: [{ columns: ['boss'], table: 't' }] });
  });

  it('distinguishes two tables that are bound to one name in two files', async () => {
    const buildSchemaFile = (prefix: string) => `import 'drizzle-orm/pg-core';
      const users = pgTable('${prefix}_users', { id: text() });
      const posts = pgTable('${prefix}_posts', { by: text().references(() => users.id) });`;
    const tables = await readTablesFromFiles({
      'a/schema.ts': buildSchemaFile('a'),
      'b/schema.ts': buildSchemaFile('b'),
    });
    expect(formatColumnSignatures(tables.a_users)).toEqual(['id? text']);
    expect([tables.a_posts, tables.b_posts].map((table) => table.foreign_keys[0].table)).toEqual([
      'a_users',
      'b_users',
    ]);
  });
});

describe('Rails migrations', () => {
  it('remove only the check that they specify', async () => {
    const { t } = await readTablesFromFiles(
      buildRailsFiles(`create_table(:t) { |t| t.integer :a }
        add_check_constraint :t, "a > 0"
        add_check_constraint :t, "a < 9"
        remove_check_constraint :t, "a > 0"`),
    );
    expect(t.checks.map(({ expression }) => expression)).toEqual(['a < 9']);
  });

  it('rename an index that has the default name with its table and its column', async () => {
    const { u } = await readTablesFromFiles(
      buildRailsFiles(`create_table(:t) { |t| t.integer :a, :b, index: true }
        add_index :t, [:a, :b], name: "own"
        rename_column :t, :a, :c
        rename_table :t, :u
        remove_index :u, name: "index_u_on_b"`),
    );
    expect(u.indexes.map(({ name }) => name)).toEqual(['index_u_on_c', 'own']);
  });
});

it('lists a SQLAlchemy table of the schema public under its unqualified name', async () => {
  const tables = await readTablesFromFiles({
    'models.py': 't = Table("t", meta, Column("a", Text), schema="public")\n',
  });
  expect(Object.keys(tables)).toEqual(['t']);
});

it('joins a Prisma file to the data source above it, and not to one in a similarly named directory', async () => {
  const { sources } = await readSchemaFromFiles({
    'db/schema.prisma': 'datasource db {\n provider = "sqlite"\n}',
    'db/models/a.prisma': 'model A {\n id Int\n}',
    'db-old/b.prisma': 'model B {\n id Int\n}',
  });
  expect(Object.fromEntries(sources.map(({ tables, dialect }) => [tables.map(({ name }) => name), dialect]))).toEqual({
    A: 'sqlite',
    B: null,
  });
});
