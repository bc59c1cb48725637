// Damages valid schemas and API descriptions. A reader may refuse its input or list gaps; it may not crash or stall.
// Usage: node test/fuzz/evidence.fuzz.ts [seconds] [seed]
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { lintCards, openRepository, readApi, readSchema } from '../../src/evidence/index.ts';
import { StocktakeError } from '../../src/model/diagnostic.ts';

const seconds = Number(process.argv[2] ?? 60);
const seed = Number(process.argv[3] ?? Date.now() % 2 ** 31);
const MAX_CPU_MICROSECONDS = 5_000_000;

const readFixture = (path: string): string =>
  readFileSync(new URL(`../evidence/fixtures/${path}`, import.meta.url), 'utf8');
const readMigrations = (name: string, lastMigration: string) => ({
  'm/1.sql': readFixture(`${name}/migrations/001_start.sql`),
  'm/2.sql': readFixture(`${name}/migrations/002_rename.sql`),
  'm/3.sql': readFixture(`${name}/migrations/003_${lastMigration}.sql`),
  'live.dump': readFixture(`${name}/clean.dump`),
});

const SAMPLES: Record<string, string>[] = [
  readMigrations('postgres', 'reshape'),
  readMigrations('mariadb', 'reshape'),
  readMigrations('sqlite', 'rebuild'),
  { 'shop/models.py': readFixture('django/shop/models.py'), 'live.dump': readFixture('django/clean.dump') },
  { 'models.py': readFixture('sqlalchemy/models.py') },
  {
    'db/migrate/1_a.rb': readFixture('rails/db/migrate/20300101000000_start.rb'),
    'db/migrate/2_b.rb': readFixture('rails/db/migrate/20300102000000_reshape.rb'),
  },
  {
    'a.prisma':
      'datasource d {\n provider = "mysql"\n}\nenum E {\n X @map("x")\n}\nmodel A {\n id Int @id @default(autoincrement())\n e E @default(X)\n a A? @relation(fields: [id], references: [id])\n l A[]\n m A[]\n @@index([id(sort: Desc)])\n}',
  },
  {
    'a.ts':
      "import 'drizzle-orm/pg-core';\nconst s = { b: text().default(sql`x`) };\nconst a = pgTable('a', { id: serial().references(() => a.id), ...s }, (t) => [index('i').on(t.id)]);",
  },
  {
    'a.ts':
      "import 'typeorm';\nclass B { @Column(() => A) a: A }\n@Entity() class A extends B { @Column(() => B) b: B; @ManyToMany(() => A) @JoinTable() c: A[] }",
  },
  {
    'a.js':
      "require('mongoose');\nconst s = new Schema({ a: [{ type: s, ref: 'A' }], b: { c: s, ...s } });\nmodel('A', s);",
  },
  {
    'a.rules':
      'service cloud.firestore { match /databases/{d}/documents { function f() { return f() && resource.data.a is int; } match /a/{b} { allow read: if f(); } } }',
  },
  {
    'openapi.yaml':
      'openapi: 3.0.0\npaths:\n  /a: { get: { responses: { 200: { $ref: "#/r" } } } }\nr: &r { schema: { items: { $ref: "#/r/schema" }, allOf: [{ properties: { a: { $ref: "#/r" } } }] } }\ns: { <<: *r }',
  },
  { 'a.graphql': 'type Query { a(b: [Int!] = [1]): A! }\ntype A { b: A }\nunion U = A\nextend type A { c: Int }' },
  {
    'agents/knowledge/a.md':
      '---\ntype: x\nlinks: { local: a.md }\n---\n## Positive\n- a (observed_at: 2030-01-01, source_version: abcdef1, source=a.md:1)\n## Negative\n| a | b |',
  },
];
const NOISE = [
  '(',
  ')',
  '[',
  '{',
  '"',
  "'",
  '`',
  '$$',
  '/*',
  ';',
  ',',
  '.',
  '\n',
  ' ',
  '\\',
  '-',
  'NOT ',
  '::',
  '\ud800',
  '__proto__',
  'constructor',
  '1e999',
  'a',
];

let state = seed;
function nextRandomInt(limit: number): number {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}

function mutateText(text: string): string {
  const [offset, sourceOffset] = [nextRandomInt(text.length), nextRandomInt(text.length)];
  const noise = NOISE[nextRandomInt(NOISE.length)]!;
  const inserted = [
    '',
    noise,
    noise,
    text.slice(sourceOffset, sourceOffset + nextRandomInt(200)),
    nextRandomInt(4) === 0 ? noise.repeat(50_000) : noise,
  ][nextRandomInt(5)];
  return text.slice(0, offset) + inserted + text.slice(offset + nextRandomInt(3) * nextRandomInt(20));
}

let roundCount = 0;
for (const end = Date.now() + seconds * 1000; Date.now() < end; roundCount++) {
  const files = { ...SAMPLES[nextRandomInt(SAMPLES.length)] };
  const names = Object.keys(files);
  for (let edits = 1 + nextRandomInt(6); edits > 0; edits--) {
    const name = names[nextRandomInt(names.length)]!;
    files[name] = mutateText(files[name]!);
  }
  const directory = mkdtempSync(join(tmpdir(), 'stocktake-fuzz-'));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
  const before = process.cpuUsage();
  try {
    const repository = openRepository({ directory });
    lintCards(repository, { strict: true });
    JSON.stringify([
      await readApi(repository),
      await readSchema(repository, { live: files['live.dump'] && 'live.dump' }),
    ]);
    if (process.cpuUsage(before).user > MAX_CPU_MICROSECONDS) throw new Error('It took over five seconds of CPU time');
  } catch (error) {
    if (!(error instanceof StocktakeError)) {
      console.error(`Seed ${seed}, round ${roundCount}, input kept in ${directory}`, error);
      process.exit(1);
    }
  }
  rmSync(directory, { recursive: true });
}
console.log(`evidence: ${roundCount} damaged inputs, no finding (seed ${seed})`);
