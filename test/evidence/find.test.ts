import { expect, it } from 'vitest';
import { findEvidence } from '../../src/evidence/index.ts';
import { createTestRepository, INSTALLED_PACKAGE_FILES, readEvidenceFixture } from './support.ts';

const FILES = {
  ...INSTALLED_PACKAGE_FILES,
  'migrations/1.sql':
    "CREATE TYPE tier AS ENUM ('free');\nCREATE TABLE users (\n email text UNIQUE,\n fax text,\n tier tier);",
  'migrations/2.sql': 'ALTER TABLE users DROP fax;',
  'seeds/users.json': [],
  'openapi.yaml': 'openapi: 3.0.0\nservers: [{url: /v1}]\npaths:\n  /users/{id}:\n    get: {operationId: getUser}',
  'src/dto.ts': 'export interface UserDto {\n  name: string;\n}',
};
const findInFiles = (name: string, files = FILES, options = {}) =>
  findEvidence(createTestRepository(files), name, { configHome: '/nonexistent', ...options });

it.each([
  ['users', 'migrations/1.sql:2'],
  ['users.email', 'migrations/1.sql:3'],
  ['email', 'migrations/1.sql:3'],
  ['users.tier.free', 'migrations/1.sql:5'],
  ['get /users/:userId', 'openapi.yaml:5'],
  ['/v1/users/42/', 'openapi.yaml:5'],
  ['getUser', 'openapi.yaml:5'],
  ['UserDto.name', 'src/dto.ts:2'],
  ['pay.verify', 'node_modules/pay/index.d.ts:2'],
])('verifies %s at %s', async (name, location) => {
  const { status, matches } = await findInFiles(name);
  expect([status, ...matches.map(({ at }) => `${at.file}:${at.line}`)]).toEqual(['verified', location]);
});

it.each([
  'users.fax',
  'users.tier.gold',
  'DELETE /users/{id}',
  'GET /users/me',
  'UserDto.age',
  'pay.refund',
  'invoices',
])('reports %s as a gap after an exhausted search', async (name) => {
  const finding = await findInFiles(name);
  expect(finding).toMatchObject({ status: 'gap', exhausted: true, plan: { steps: expect.any(Array) } });
  expect(finding.searched).toContain('openapi.yaml (openapi)');
  expect(finding.not_searched).toContain('the live database and running services');
});

it.each(['users.emial', 'user.email', 'users.Email'])(
  'suggests the real name for %s, and verifies nothing',
  async (name) => {
    expect(await findInFiles(name)).toMatchObject({ status: 'gap', similar: ['users.email'] });
  },
);

it.each([
  [
    'a migration in an unsupported format contains it',
    'users.phone_number',
    { 'knex/1.js': "knex.schema.table('users', (t) => t.text('phoneNumber'));" },
  ],
  ['its table is not known in full', 'users.phone', { 'migrations/3.sql': 'ALTER TABLE users FROB;' }],
  ['code contains a route that no description has', 'GET /health', { 'src/server.ts': "app.get('/health', ok);" }],
  ['a schema file cannot be opened', 'invoices', { 'more.sql': Buffer.from([1, 1, 0, 0]) }],
])('is not exhausted, and makes no plan, when %s', async (_, name, extraFiles) => {
  expect(await findInFiles(name, { ...FILES, ...extraFiles })).toMatchObject({
    status: 'gap',
    exhausted: false,
    open: [expect.any(String)],
    plan: null,
  });
});

it('is not exhausted when --from narrows it', async () => {
  expect((await findInFiles('users.phone', FILES, { from: ['migrations'] })).exhausted).toBe(false);
});

it('says when a model has a column that its migrations lack', async () => {
  const prisma = 'model User {\n phone String\n @@map("users")\n}';
  expect(await findInFiles('users.phone', { ...FILES, 'schema.prisma': prisma })).toMatchObject({
    status: 'verified',
    absent_from: ['migrations'],
  });
});

it.each([
  [FILES, 'users.phone', /after migrations\/2\.sql: ALTER TABLE users ADD COLUMN phone.*seeds\/users\.json/s],
  [readEvidenceFixture('rails'), 'users.phone', /bin\/rails generate migration AddPhoneToUsers/],
  [readEvidenceFixture('django'), 'Customer.phone', /shop\/models\.py:\d+.*makemigrations/s],
])('plans the extension by the conventions of the stack', async (files, name, plan) => {
  expect((await findInFiles(name, files)).plan.steps.join('\n')).toMatch(plan);
});

const SQL = {
  'migrations/1.sql': `CREATE TABLE orders (meta jsonb, "shipTo" text, status text CHECK (status IN ('new', 'paid')));
    CREATE FUNCTION recalc() RETURNS int AS $$ SELECT 1 $$ LANGUAGE sql;
    CREATE SEQUENCE IF NOT EXISTS public.invoice_no;
    CREATE TABLE places (id int); SELECT AddGeometryColumn('places', 'geom', 4326, 'POINT', 2);`,
};
const PRISMA = {
  'schema.prisma':
    'model User {\n id Int @id\n posts Post[]\n}\nmodel Post {\n title String\n}\nenum Role {\n USER @map("usr")\n}',
};
const DJANGO = {
  'shop/models.py': `from django.db import models
class Tag(models.Model):
    name = models.TextField()
class Order(models.Model):
    tags = models.ManyToManyField(Tag, related_name="sales")`,
};
const GO = {
  'car.go':
    'package m\ntype Car struct {\n gorm.Model\n}\ntype Van struct {\n Make string `json:"brand"`\n}\nfunc (v *Van) Drive() {}',
};
const RULES = {
  'firestore.rules': `service cloud.firestore { match /databases/{d}/documents { match /rooms/{id} {
    allow create: if !('admin' in request.resource.data) && !request.resource.data.keys().hasAny(['banned']);
    match /messages/{m} { allow read: if resource.data.owner == request.auth.uid; } } } }`,
};
const DRIZZLE = {
  'db.ts':
    "export const users = pgTable('users', { id: integer() });\nrelations(users, ({ many }) => ({ posts: many(posts) }));",
};
const buildTypeOrmFiles = (strategy: string) => ({
  'user.ts': "import { Entity } from 'typeorm';\n@Entity() class User { @Column() nickName: string }",
  'source.ts': `new DataSource({ namingStrategy: new ${strategy}() });`,
});

it.each([
  ['orders.status.paid', SQL],
  ['User.posts', PRISMA],
  ['shop_order_tags.id', DJANGO],
  ['messages.owner', RULES],
  ['user.nick_name', buildTypeOrmFiles('SnakeNamingStrategy')],
])('verifies %s', async (name, files) => {
  expect((await findInFiles(name, files)).status).toBe('verified');
});

it.each([
  ['orders.meta.theme', SQL],
  ['orders.meta.theme.colour', SQL],
  ['orders.STATUS', SQL],
  ['orders.ship_to', SQL],
  ['orders.ctid', SQL],
  ['recalc', SQL],
  ['invoice_no', SQL],
  ['places.geom', SQL],
  ['Role.USER', PRISMA],
  ['Post.title.length', PRISMA],
  ['Tag.sales', DJANGO],
  ['Order.pk', DJANGO],
  ['django_session', DJANGO],
  ['Car.ID', GO],
  ['Van.brand', GO],
  ['Van.Drive', GO],
  ['rooms.admin', RULES],
  ['rooms.banned', RULES],
  ['users.posts', DRIZZLE],
  ['user.usr_nick', buildTypeOrmFiles('PrefixStrategy')],
  ['Cfg.db.host', { 'cfg.ts': 'interface Cfg { db: { host: string } }' }],
  ['User.email', { 'user.rb': 'class User < ApplicationRecord\nend' }],
  ['GET /users/:id/edit', { 'config/routes.rb': 'Rails.application.routes.draw do\n resources :users\nend' }],
  [
    'User.tags',
    { ...readEvidenceFixture('rails'), 'user.rb': 'class User < ApplicationRecord\n include Taggable\nend' },
  ],
  ['Job.result', { 'job.py': 'class Job:\n  def run(self):\n    self.result = 1' }],
  ['Job.LIMIT', { 'job.js': 'class Job { static LIMIT = 1 }' }],
  ['pay.create', INSTALLED_PACKAGE_FILES],
  ['Ghost', { 'old.ts': '// const types = gql`type Ghost { id: ID }`;' }],
  ['Ghost', { 'old.ts': '/*\nconst types = gql`\ntype Ghost { id: ID }`;\n*/' }],
  ['GET /api/health', { 'app/api/health/route.ts': 'export function GET() {}' }],
])('reports %s as neither verified nor absent', async (name, files) => {
  expect(await findInFiles(name, files)).toMatchObject({ status: 'gap', exhausted: false, plan: null });
});

it.each([
  ['orders.status.void', SQL],
  ['orders.total', SQL],
  ['User.title', PRISMA],
  ['Tag.colour', DJANGO],
  ['Van.Wheels', GO],
  ['users.name', DRIZZLE],
])('still reports %s as absent', async (name, files) => {
  expect((await findInFiles(name, files)).exhausted).toBe(true);
});

it.each([
  ['conf/settings.py', 'DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"'],
  ['shop/apps.py', 'class Shop(AppConfig):\n    default_auto_field = "django.db.models.BigAutoField"'],
  ['shop/migrations/0001_initial.py', 'fields = [("id", models.BigAutoField(primary_key=True))]'],
])("takes the type of Django's automatic key from %s", async (file, text) => {
  const { matches } = await findInFiles('shop_order_tags.tag_id', { ...DJANGO, [file]: text });
  expect(matches.map(({ detail }) => detail)).toEqual(['bigint, not null']);
});

it.each([
  ['Job.id', 'job.ts', 'class Job { id: string }'],
  ['pay.verify', 'node_modules/pay/index.d.ts', 'export declare function verify(): void;'],
])('does not report %s as absent when the parser aborts on its file', async (name, file, text) => {
  const finding = await findInFiles(name, {
    ...INSTALLED_PACKAGE_FILES,
    [file]: `${text}\n${'/* a\n'.repeat(20_000)}`,
  });
  expect(finding).toMatchObject({ status: 'gap', exhausted: false });
  expect(finding.not_searched).toContain(`${file} (Its syntax is too broken to be read)`);
});

it('does not report a value as absent when the check that allows it is masked', async () => {
  const files = { 'm/1.sql': "CREATE TABLE users (auth_provider text CHECK (auth_provider IN ('google', 'github')));" };
  expect(await findInFiles('users.auth_provider.google', files)).toMatchObject({ status: 'gap', exhausted: false });
});
