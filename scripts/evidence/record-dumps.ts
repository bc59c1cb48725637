// Applies the test migrations to real servers and records their dumps, before and after a manual schema change. Needs
// PostgreSQL, MariaDB and SQLite installed. Usage: node scripts/evidence/record-dumps.ts [postgres|mariadb|sqlite]
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DATABASE_SERVERS } from './servers.ts';

const FIXTURES = fileURLToPath(new URL('../../test/evidence/fixtures', import.meta.url));

for (const [name, startServer] of Object.entries(DATABASE_SERVERS)) {
  if (process.argv[2] && process.argv[2] !== name) continue;
  const getFixturePath = (...segments: string[]): string => join(FIXTURES, name, ...segments);
  const server = await startServer();
  try {
    const applyMigrations = (): void => {
      server.reset();
      for (const file of readdirSync(getFixturePath('migrations')).sort())
        server.run(readFileSync(getFixturePath('migrations', file), 'utf8'));
    };
    applyMigrations();
    writeFileSync(getFixturePath('clean.dump'), server.dump());
    for (const change of ['one-column', 'many-changes']) {
      applyMigrations();
      server.run(readFileSync(getFixturePath(`${change}.txt`), 'utf8'));
      writeFileSync(getFixturePath(`${change}.dump`), server.dump());
    }
    console.log(`Recorded ${name}`);
  } finally {
    await server.stop();
  }
}
