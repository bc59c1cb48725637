import { describe, expect, it } from 'vitest';
import { TECHNOLOGIES } from '../../src/workspace/stack/technologies.ts';
import { MANIFESTS } from './manifest-samples.ts';
import { scanTestFiles } from './scan.ts';

const formatStack = (stack) => Object.values(stack).filter(Boolean).join(', ');
const buildPackageJson = (...names: string[]) => ({
  dependencies: Object.fromEntries(names.map((name) => [name, '*'])),
});

describe('manifests', () => {
  it.each(MANIFESTS)('%s (%#) yields its stack in any encoding', async (file, text, expected) => {
    const crlfText = text.replaceAll('\n', '\r\n');
    for (const encodedText of [text, `\ufeff${crlfText}`, Buffer.from(`\ufeff${crlfText}`, 'utf16le')]) {
      const { stack, semantic } = await scanTestFiles({ [file]: encodedText });
      expect(formatStack(stack)).toBe(expected);
      const framework = semantic.evidence.technologies!.find(({ category }) => category === 'framework')!;
      expect(text.split('\n')[framework.line - 1]).toMatch(
        new RegExp(framework.name.replace('Ruby on ', '').slice(0, 3), 'i'),
      );
    }
  });

  it.each([
    ['package.json', '{\n"name": "hunter2",\n}', 3],
    ['pyproject.toml', '[project]\nname = hunter2', 2],
    ['pom.xml', '<project>\n<hunter2>\n</project>', 3],
  ])('a broken %s is reported by line, unquoted, and the others still count', async (file, text, line) => {
    const { diagnostics, stack } = await scanTestFiles({ [file]: text, 'go.mod': 'module a\ngo 1.22' });
    expect(diagnostics).toMatchObject([{ severity: 'warning', file, line }]);
    expect(JSON.stringify(diagnostics)).not.toContain('hunter2');
    expect(stack.runtime).toBe('Go 1.22');
  });

  it('takes versions from a lock file, and nothing else', async () => {
    const lock = { packages: { 'node_modules/react': { version: '19.0.1' }, 'node_modules/pg': { version: '8.0.0' } } };
    expect(
      formatStack(
        (await scanTestFiles({ 'package.json': buildPackageJson('react'), 'package-lock.json': lock })).stack,
      ),
    ).toBe('Node.js, React 19');
  });

  it("omits pip-compile's transitive dependencies", async () => {
    const text =
      'flask==3.0.0\n    # via quart\npyjwt==2.0.0\n    # via msal\nsanic==23.0.0\n    # via -r requirements.in\n';
    expect(formatStack((await scanTestFiles({ 'requirements.txt': text })).stack)).toBe('Python, Sanic 23');
  });
});

describe('the tables', () => {
  it('contain over 200 technologies, in seven ecosystems, each named once', () => {
    const entries = TECHNOLOGIES.flatMap(({ technologies }) => Object.entries(technologies));
    const kinds = new Set(
      entries.flatMap(([, indicators]) => indicators.split(' ').map((indicator) => indicator.split(':')[0])),
    );
    expect(new Set(entries.map(([name]) => name)).size).toBe(entries.length);
    expect(entries.length).toBeGreaterThan(200);
    expect([...kinds].sort().join(' ')).toBe('cargo composer engine file gem go image maven npm pypi step test');
  });

  it.each(
    Object.entries({
      framework: {
        react: 'React',
        vue: 'Vue.js',
        '@angular/core': 'Angular',
        express: 'Express.js',
        fastify: 'Fastify',
      },
      database: {
        pg: 'PostgreSQL',
        postgres: 'PostgreSQL',
        mysql2: 'MySQL',
        mongodb: 'MongoDB',
        mongoose: 'MongoDB',
        redis: 'Redis',
      },
      orm: { prisma: 'Prisma', typeorm: 'TypeORM' },
      auth: {
        '@auth0/nextjs-auth0': 'Auth0',
        'next-auth': 'NextAuth.js',
        passport: 'Passport.js',
        '@clerk/nextjs': 'Clerk',
        '@supabase/supabase-js': 'Supabase Auth',
      },
    }).flatMap(([field, names]) => Object.entries(names).map(([name, display]) => [name, field, display])),
  )('%s is the %s %s', async (name, field, display) => {
    expect((await scanTestFiles({ 'package.json': buildPackageJson(name) })).stack[field]).toBe(display);
  });

  it.each([
    ['firebase.json', '', 'Firebase'],
    ['.firebaserc', '', 'Firebase'],
    ['wrangler.toml', '', 'Cloudflare Workers'],
    ['vercel.json', '{}', 'Vercel'],
    ['netlify.toml', '', 'Netlify'],
    ['Procfile', '', 'Heroku'],
    ['Dockerfile', '', 'Docker'],
    ['docker-compose.yml', '', 'Docker Compose'],
    ['cloudbuild.yaml', "- entrypoint: gcloud\n  args: ['run', 'deploy', 'api']", 'Cloud Run'],
    ['.github/workflows/a.yml', 'run: npm run deploy\n# gcloud run deploy', null],
  ])('%s deploys to %s %s', async (file, text, deployment) => {
    const { stack, semantic } = await scanTestFiles({ [file]: text });
    expect(stack.deployment).toBe(deployment);
    expect(semantic.evidence.files_analyzed).toEqual([file]);
  });
});

describe('the choice among several', () => {
  it.each([
    [
      'the root beats a nested manifest',
      { 'package.json': buildPackageJson('express'), 'web/package.json': buildPackageJson('next') },
      { framework: 'Express.js' },
    ],
    [
      'a monorepo is read through',
      {
        'package.json': {},
        'apps/web/package.json': buildPackageJson('react'),
        'apps/api/requirements.txt': 'fastapi',
      },
      { framework: 'FastAPI', runtime: 'Python' },
    ],
    [
      'a primary store beats a cache',
      { 'package.json': buildPackageJson('redis'), 'api/package.json': buildPackageJson('mysql2') },
      { database: 'MySQL' },
    ],
    [
      "the ORM's configuration names the database",
      {
        'package.json': buildPackageJson('pg'),
        'prisma/schema.prisma': 'datasource db {\n // provider = "sqlite"\n provider = "mysql"\n}',
      },
      { database: 'MySQL' },
    ],
    [
      "an image gives the database's version, and a driver does not",
      { 'package.json': { dependencies: { pg: '^8' } }, 'compose.yml': 'image: postgres:16-alpine' },
      { database: 'PostgreSQL 16' },
    ],
    [
      'a template names the database',
      { 'app.env.example': 'DATABASE_URL=postgres://u:p@h/d' },
      { database: 'PostgreSQL' },
    ],
    [
      'a platform beats Docker',
      { Dockerfile: 'FROM node:22-slim', 'fly.toml': '', 'package.json': {} },
      { deployment: 'Fly.io', runtime: 'Node.js 22' },
    ],
    [
      'the runner in the test script wins',
      { 'package.json': { ...buildPackageJson('jest', 'mocha'), scripts: { test: 'mocha a' } } },
      { testing: 'Mocha' },
    ],
    [
      'imports fill what no manifest says',
      { 'a.py': 'import sqlite3\nfrom flask import Flask\nFlask("a")', 'test_a.py': 'import pytest' },
      { framework: 'Flask', database: 'SQLite', testing: 'pytest' },
    ],
  ])('%s', async (_, files, expected) => {
    expect((await scanTestFiles(files)).stack).toMatchObject(expected);
  });
});

describe('the project', () => {
  it('is named by its manifest, and its language is the one with most bytes', async () => {
    const files = {
      'package.json': { name: 'shop', description: 'Sells things', ...buildPackageJson('next') },
      'a.ts': 'let a;'.repeat(9),
      'b.js': '',
      'c.js': '',
    };
    const { semantic } = await scanTestFiles(files);
    expect(semantic.project).toEqual({
      name: 'shop',
      type: 'web-application',
      primary_language: 'TypeScript',
      description: 'Sells things',
    });
    expect(semantic.evidence).toMatchObject({
      last_scan: '2026-03-01T12:00:00Z',
      sources: { 'project.name': 'package.json:2' },
    });
  });

  it('falls back on the README, past its badges', async () => {
    const { semantic } = await scanTestFiles({
      'README.md': '# 🛒 Shop\n\n[![ci](a.svg)](b)\n\nSells **things** to [people](c).\n',
    });
    expect(semantic.project).toMatchObject({ name: 'Shop', description: 'Sells things to people.' });
  });

  it('is null without evidence, and lists the searched files', async () => {
    const { semantic } = await scanTestFiles({ 'requirements.txt': 'requests' });
    expect(semantic).toMatchObject({
      project: { name: null },
      tech_stack: { database: null },
      personas: [],
      constraints: [],
    });
    expect(semantic.evidence.unresolved).toContainEqual({
      field: 'tech_stack.database',
      searched: ['requirements.txt'],
      reason: expect.any(String),
    });
  });

  it('takes personas, constraints and non-goals only from sections so headed', async () => {
    const { semantic } = await scanTestFiles({
      'README.md':
        '# Shop\n\nIt must be fast.\n\n```\n## Constraints\n- in code\n```\n## Database constraints\n- a key\n',
      'docs/PRD.md':
        '## 2. Personas\n### Team Lead\n- assign tasks\n### Guest\n\nConstraints\n---\n- Must work\n  offline\n\n## Non-Goals\n1. A `native` app\n## Later\n- SSO\n',
      'CONTRIBUTING.md': '## Target users\n- **Developer**: see my tasks, update status\n',
    });
    expect(semantic).toMatchObject({
      personas: [
        { name: 'Developer', needs: ['see my tasks', 'update status'] },
        { name: 'Guest', needs: [] },
        { name: 'Team Lead', needs: ['assign tasks'] },
      ],
      constraints: ['Must work offline'],
      non_goals: ['A native app'],
    });
  });

  it('lists the docs that it read, and takes no statement from a changelog or a licence', async () => {
    const files = ['CHANGELOG.md', 'CONTRIBUTING.md', 'LICENSE', 'README.md', 'docs/PRD.md'];
    const { semantic } = await scanTestFiles(
      Object.fromEntries(files.map((file) => [file, `## Constraints\n- of ${file}`])),
    );
    expect(semantic.evidence.files_analyzed).toEqual(files);
    expect(semantic.constraints).toEqual(['of CONTRIBUTING.md', 'of README.md', 'of docs/PRD.md']);
  });

  it.each([
    ['lib', '', 'The main code is in lib/.'],
    ['app', '', 'The main code is in app/.'],
    ['schemas', '', 'Database schemas and migrations are in schemas/.'],
    ['db/migrations', '', 'Database schemas and migrations are in db/migrations/.'],
    ['components', '', 'UI components are in components/.'],
    ['routes', '', 'API routes are in routes/.'],
    ['__tests__', '.test', 'Tests are in __tests__/.'],
    ['spec', '.spec', 'Tests are in spec/.'],
  ])('describes the contents of %s/', async (directory, suffix, description) => {
    const { memory } = await scanTestFiles({ [`${directory}/a${suffix}.ts`]: '', [`${directory}/b${suffix}.ts`]: '' });
    expect(memory.procedural?.patterns).toContainEqual(expect.objectContaining({ description }));
  });

  it('records its CI, and how it is tested and deployed', async () => {
    const { semantic, memory } = await scanTestFiles({
      '.github/workflows/ci.yml': 'steps:\n  - run: npm test',
      'vercel.json': {},
    });
    expect(semantic.evidence.technologies).toContainEqual(expect.objectContaining({ name: 'GitHub Actions' }));
    expect(memory.procedural?.heuristics).toMatchObject([
      { description: 'Deployment is configured for Vercel.', evidence: ['vercel.json:1'] },
      { description: 'CI runs the tests.', evidence: ['.github/workflows/ci.yml:2'] },
    ]);
  });

  it('has decisions that expire, from its decision records', async () => {
    const record =
      '# 1. Use Postgres\n\nDate: 2025-02-03\n\n## Status\n\nAccepted\n\n## Context\n\nWe need joins.\n\n## Decision\n\nUse it.\n\n## Consequences\n\n- One more server\n';
    const { memory } = await scanTestFiles({ 'docs/adr/0001-postgres.md': record, 'docs/adr/template.md': record });
    expect(memory.episodic).toEqual({
      $schema: 'episodic-memory-v1',
      default_ttl_days: 30,
      decisions: [
        {
          id: '0001-postgres',
          title: 'Use Postgres',
          status: 'accepted',
          date: '2025-02-03',
          decision: 'Use it.',
          rationale: 'We need joins.',
          trade_offs: ['One more server'],
          source: 'docs/adr/0001-postgres.md:1',
          expires_at: '2026-03-31T12:00:00.000Z',
        },
      ],
    });
  });

  it('has conventions where two files or more show them', async () => {
    const sources = ['src/api/a-b', 'src/api/c-d', 'src/components/e-f', 'tests/a.test', 'tests/b.test'].map((name) => [
      `${name}.ts`,
      '',
    ]);
    const { procedural } = (
      await scanTestFiles({ ...Object.fromEntries(sources), 'package.json': { scripts: { test: 'TOKEN=hunter2 x' } } })
    ).memory;
    expect([...procedural!.patterns, ...procedural!.heuristics].map(({ description }) => description)).toEqual([
      'API routes are in src/api/.',
      'The main code is in src/.',
      'TypeScript files are named in kebab-case.',
      'Tests are in tests/.',
      'Test files are named *.test.ts.',
      'Run the tests with `npm run test`.',
    ]);
    expect((await scanTestFiles({ 'a.py': '' })).memory).toMatchObject({ episodic: null, procedural: null });
  });
});
