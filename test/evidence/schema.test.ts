import { describe, expect, it } from 'vitest';
import { createTempDirectory } from '../support/directories.ts';
import {
  formatColumnSignatures,
  readEvidenceFixture,
  readSchemaFromFiles,
  readTablesFromFiles,
  runEvidenceCommand,
} from './support.ts';

describe('SQL migrations', () => {
  it('yield keys, relations and column capabilities, each with its line', async () => {
    const { users, orders, order_lines, spend } = await readTablesFromFiles(readEvidenceFixture('postgres'));
    const findColumn = (table, name) => table.columns.find((candidate) => candidate.name === name);
    expect(findColumn(users, 'email')).toMatchObject({
      type: 'varchar(255)',
      nullable: false,
      indexed: true,
      sortable: true,
      at: { file: 'migrations/003_reshape.sql', line: 6 },
    });
    expect(findColumn(users, 'raw')).toMatchObject({ filterable: false, sortable: false, groupable: false });
    expect(findColumn(users, 'settings')).toMatchObject({
      filterable: true,
      sortable: false,
      groupable: true,
      indexed: false,
    });
    expect(findColumn(orders, 'state')).toMatchObject({
      default: "'paid'",
      values: ['new', 'paid', 'packed', 'shipped'],
    });
    expect(order_lines.primary_key).toEqual(['order_id', 'product_id']);
    expect(users.unique_keys).toEqual([['email']]);
    expect(orders.foreign_keys).toMatchObject([
      { columns: ['user_id'], table: 'users', references: ['user_id'], on_delete: 'cascade' },
    ]);
    expect(orders.relations.map(({ kind, table }) => `${kind} ${table}`)).toEqual([
      'one_to_many order_lines',
      'many_to_many products',
      'one_to_one totals',
      'many_to_one users',
    ]);
    expect([spend.kind, ...formatColumnSignatures(spend)]).toEqual(['view', 'user_id integer', 'spent null']);
  });

  const steps = ['CREATE TABLE t (a int);', 'ALTER TABLE t RENAME a TO b;', 'ALTER TABLE t RENAME b TO c;'];
  const undo = 'DROP TABLE t;';
  it.each([
    [
      'Flyway',
      { 'db/V1__a.sql': steps[0], 'db/V1.2__b.sql': steps[1], 'db/V10__c.sql': steps[2], 'db/U10__c.sql': undo },
    ],
    [
      'up and down files',
      { 'm/1_a.up.sql': steps[0], 'm/9_b.up.sql': steps[1], 'm/10_c.up.sql': steps[2], 'm/10_c.down.sql': undo },
    ],
    [
      'Diesel',
      {
        'm/2030-01-01-000000_a/up.sql': steps[0],
        'm/20300102000000_b/up.sql': steps[1],
        'm/2030-01-03-000000_c/up.sql': steps[2],
        'm/2030-01-03-000000_c/down.sql': undo,
      },
    ],
    [
      'goose and dbmate',
      {
        'm/1.sql': `-- +goose Up\n${steps[0]}\n-- +goose Down\n${undo}`,
        'm/2.sql': `-- migrate:up\n${steps[1]}${steps[2]}\n-- migrate:down\n${undo}`,
      },
    ],
    [
      'Sqitch',
      {
        'sqitch.plan': 'z 2030\ny [z] 2030\nx 2030',
        'deploy/z.sql': steps[0],
        'deploy/y.sql': steps[1],
        'deploy/x.sql': steps[2],
        'revert/z.sql': undo,
      },
    ],
    [
      'a title that ends in "down"',
      { 'm/1_a.sql': steps[0], 'm/2_b.sql': steps[1], 'm/3_add_drop_down.sql': steps[2] },
    ],
  ])('are applied in order and upwards only: %s', async (_, files) => {
    const { sources, gaps } = await readSchemaFromFiles(files);
    expect([sources.map(({ tables }) => formatColumnSignatures(tables[0])), gaps]).toEqual([[['c? integer']], []]);
  });

  it('retain the rest of a table when one column cannot be parsed', async () => {
    const { sources, gaps } = await readSchemaFromFiles({
      'schema.sql': 'CREATE TABLE t (\n a int,\n b int WIBBLE,\n c text);',
    });
    expect(sources[0].tables[0]).toMatchObject({
      complete: false,
      columns: [{ name: 'a' }, { name: 'b', type: null }, { name: 'c' }],
    });
    expect(gaps).toEqual([
      { file: 'schema.sql', line: 3, reason: 'A column of t was not read: WIBBLE is not understood here' },
    ]);
  });

  it('say when their dialect is only assumed', async () => {
    const files = { 'schema.sql': 'CREATE TABLE T (a int);' };
    expect((await readSchemaFromFiles(files)).sources).toMatchObject([{ dialect: 'postgres', dialect_assumed: true }]);
    expect((await readSchemaFromFiles(files, { dialect: 'mysql' })).sources).toMatchObject([
      { dialect_assumed: false, tables: [{ name: 'T' }] },
    ]);
  });
});

it('reads a directory or a file that is named outside the repository', async () => {
  const outside = createTempDirectory({ 'm/1.sql': 'CREATE TABLE a (id int);', 'b.txt': 'CREATE TABLE b (id int);' });
  const { sources } = await readSchemaFromFiles({}, { from: [`${outside}/m`, `${outside}/b.txt`] });
  expect(sources.map(({ tables }) => tables[0].name)).toEqual(['b', 'a']);
});

it('lists what it cannot read as gaps', async () => {
  const { sources, gaps } = await readSchemaFromFiles({
    'events/1.sql': 'CREATE TABLE e (a String) ENGINE = MergeTree;',
    'keyspace.cql': 'CREATE TABLE c (a int);',
    'knex/1.js': "exports.up = (knex) => knex.schema.createTable('k');",
    'alembic/versions/1.py': 'from alembic import op\n',
    'setup.go': 'db.Exec(`CREATE TABLE g (a int)`)',
    'binary.sql': Buffer.from([1, 1, 0, 0]),
    'test/schema.sql': 'CREATE TABLE for_tests (a int);',
  });
  expect(sources).toEqual([]);
  expect(gaps.map(({ file }) => file)).toEqual([
    'alembic/versions/1.py',
    'binary.sql',
    'events',
    'keyspace.cql',
    'knex/1.js',
    'setup.go',
    'test/schema.sql',
  ]);
});

it('prints no secret and no terminal escape sequence from a migration', async () => {
  const directory = createTempDirectory({
    'm/1.sql': `CREATE TABLE t (password text DEFAULT 'canary', url text DEFAULT 'postgres://u:canary@db/x', tier text DEFAULT 'free', "\x1b[2J" int);
      CREATE ROLE r PASSWORD 'canary'; ALTER TABLE t FROB 'canary'; INSERT INTO t VALUES ('canary');`,
    '.env.sql': 'CREATE TABLE canary (a int);',
  });
  for (const flags of [[], ['--json']]) {
    const { stdout, stderr } = await runEvidenceCommand(directory, ['schema', ...flags]);
    expect(stdout).toContain("'free'");
    expect(stdout + stderr).not.toContain('canary');
    expect(stdout).not.toContain('\x1b');
  }
});

it('reads Prisma: mapped names, native types, enums and implicit join tables', async () => {
  const tables = await readTablesFromFiles({
    'prisma/base.prisma':
      'datasource db {\n  provider = "postgresql"\n  url = "postgres://u:p@h/x"\n}\nenum Role {\n  ADMIN @map("admin")\n  USER\n}',
    'prisma/models/user.prisma': `model User {
  id    Int    @id @default(autoincrement()) // a comment }
  email String @unique @map("mail") @db.VarChar(120)
  role  Role   @default(ADMIN)
  posts Post[]
  likes Post[] @relation("Likes")
  @@map("users")
}
model Post {
  slug     String
  authorId Int?
  author   User?  @relation(fields: [authorId],
    references: [id], onDelete: Cascade)
  fans     User[] @relation("Likes")
  @@id([slug])
  @@index([authorId, slug(sort: Desc)])
}`,
  });
  expect(Object.keys(tables)).toEqual(['Post', '_Likes', 'users']);
  expect(formatColumnSignatures(tables.users)).toEqual(['id integer', 'mail varchar(120)', 'role Role']);
  expect(tables.users.columns[2]).toMatchObject({
    default: "'admin'",
    values: ['admin', 'USER'],
    at: { line: 4 },
  });
  expect(tables.Post).toMatchObject({
    indexes: [{ columns: ['authorId', 'slug'] }],
    foreign_keys: [{ table: 'users', on_delete: 'cascade' }],
  });
  expect(tables.Post.relations).toContainEqual({ kind: 'many_to_many', table: 'users', through: '_Likes' });
});

it('reads Drizzle: spreads from another file, casing, composite keys and partial indexes', async () => {
  const { users, members } = await readTablesFromFiles({
    'drizzle.config.ts': "export default { casing: 'snake_case' };",
    'db/shared.ts': 'export const stamps = { createdAt: timestamp({ withTimezone: true }).defaultNow().notNull() };',
    'db/schema.ts': `import * as p from 'drizzle-orm/pg-core';
export const role = p.pgEnum('role', ['admin', 'user']);
export const users = p.pgTable('users', { id: p.serial().primaryKey(), mail: p.varchar('email', { length: 64 }), role: role().notNull(), ...stamps },
  (t) => [p.uniqueIndex('live').on(t.mail.desc()).where(sql\`\${t.mail} is not null\`)]);
export const members = p.pgTable('members', { userId: p.integer().references(() => users.id, { onDelete: 'cascade' }), team: p.text().array() },
  (t) => ({ pk: p.primaryKey({ columns: [t.userId, t.team] }) }));`,
  });
  expect(formatColumnSignatures(users)).toEqual([
    'id integer',
    'email? varchar(64)',
    'role role',
    'created_at timestamptz',
  ]);
  expect(users.columns[3].at.file).toBe('db/shared.ts');
  expect(users.indexes).toMatchObject([{ columns: ['email desc'], unique: true, where: 'email is not null' }]);
  expect(members).toMatchObject({
    primary_key: ['user_id', 'team'],
    foreign_keys: [{ table: 'users', references: ['id'], on_delete: 'cascade' }],
  });
});

it('reads TypeORM: bases, embedded classes, join columns, and the SQL of its migrations', async () => {
  const { sources, gaps } = await readSchemaFromFiles({
    'src/entities.ts': `import { Entity } from 'typeorm';
abstract class Base { @PrimaryGeneratedColumn('uuid') id: string; @DeleteDateColumn() deletedAt: Date }
class Name { @Column({ length: 20 }) first: string }
@Entity() export class UserProfile extends Base { @Column(() => Name) name: Name; @Column('int', { nullable: true, unique: true }) age: number }
@Entity('posts') @Index(['author', 'draft']) export class Post extends Base {
  @Column() draft: boolean;
  @ManyToOne(() => UserProfile, { nullable: false }) author: UserProfile;
}`,
    'src/migrations/1-start.ts': `import type { QueryRunner } from 'typeorm';
export class Start { async up(runner) { await runner.query(\`CREATE TABLE "posts" ("id" SERIAL)\`);
  await runner.addColumn('posts', column); }
  async down(runner) { await runner.query('DROP TABLE "posts"'); } }`,
  });
  const [posts, profile] = sources[0].tables;
  expect([profile.name, ...formatColumnSignatures(profile)]).toEqual([
    'user_profile',
    'id uuid',
    'deletedAt? timestamp',
    'nameFirst varchar(20)',
    'age? int',
  ]);
  expect(posts).toMatchObject({
    indexes: [{ columns: ['authorId', 'draft'] }],
    foreign_keys: [{ columns: ['authorId'], table: 'user_profile' }],
  });
  expect(sources[1]).toMatchObject({ format: 'sql_migrations', tables: [{ name: 'posts', complete: false }] });
  expect(gaps).toMatchObject([{ file: 'src/migrations/1-start.ts', line: 3 }]);
});

it('reads Mongoose: nested paths, a field called type, references and indexes', async () => {
  const { categories } = await readTablesFromFiles({
    'category.js': `const mongoose = require('mongoose');
const schema = new mongoose.Schema({
  name: { type: String, required: [true, 'needed'], enum: ['a', 'b'] },
  place: { type: { type: String }, point: [Number] },
  owners: [{ type: mongoose.Schema.Types.ObjectId, ref: 'Person' }],
}, { timestamps: { updatedAt: false } });
schema.index({ name: 1, createdAt: -1 }, { unique: true });
module.exports = mongoose.models.Category || mongoose.model('Category', schema);`,
  });
  expect(formatColumnSignatures(categories)).toEqual([
    '_id ObjectId',
    'name String',
    'place? Object',
    'place.type? String',
    'place.point? Number[]',
    'owners? ObjectId[]',
    'createdAt Date',
  ]);
  expect(categories).toMatchObject({ unique_keys: [['name', 'createdAt']], relations: [{ table: 'people' }] });
});

it('reads Firestore rules, and never reports a collection as complete', async () => {
  const tables = await readTablesFromFiles({
    'firestore.rules': `service cloud.firestore {
  match /databases/{database}/documents {
    function valid(data) { return data.keys().hasAll(['name']) && data.age is int; }
    match /{anything=**} { allow read: if false; }
    match /users/{id} {
      // resource.data.commented
      allow write: if valid(request.resource.data) && get(/databases/$(database)/documents/admins/x).data.other;
      match /posts/{post} { allow read: if resource.data.public == true; }
    }
  }
}`,
  });
  expect(Object.keys(tables)).toEqual(['users', 'users/{id}/posts']);
  expect(tables.users).toMatchObject({
    complete: false,
    columns: [
      { name: 'age', type: 'int', at: { line: 3 } },
      { name: 'name', nullable: false },
    ],
  });
});

it('reports a model with an unresolved base as incomplete, and an outdated schema.rb', async () => {
  const { gaps } = await readSchemaFromFiles({
    'users/models.py': 'from django.db import models\nclass User(AbstractUser):\n    bio = models.TextField()\n',
    'db/schema.rb':
      'ActiveRecord::Schema[7.1].define(version: 2030_01_01_000000) do\n  create_table "a" do |t|\n  end\nend\n',
    'db/migrate/20300102000000_later.rb': 'class Later < ActiveRecord::Migration[7.1]\nend\n',
  });
  expect(gaps.map(({ reason }) => reason)).toEqual([
    'schema.rb lacks 1 newer migration',
    'users_user: the fields of its base AbstractUser are not listed',
  ]);
});

it('masks a hexadecimal default that is a key, and no other bytes', async () => {
  const { t } = await readTablesFromFiles(
    { 'm/1.sql': "CREATE TABLE t (signing_key binary(4) DEFAULT x'deadbeef', colour binary(3) DEFAULT 0xff8800);" },
    { dialect: 'mysql' },
  );
  expect(t.columns.map((column) => column.default)).toEqual(['[REDACTED]', '0xff8800']);
});
