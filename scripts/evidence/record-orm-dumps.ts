// Has Django, SQLAlchemy and Active Record build their test models in PostgreSQL, and records the dumps.
// Needs PostgreSQL, Python (or $PYTHON) with django, sqlalchemy and psycopg, and Ruby with activerecord and pg.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DATABASE_SERVERS } from './servers.ts';

const FIXTURES = fileURLToPath(new URL('../../test/evidence/fixtures', import.meta.url));
const buildPythonCommand = (code: string): string[] => [process.env.PYTHON ?? 'python3', '-B', '-c', code];

const BUILDS = {
  django: buildPythonCommand(`
import django
from django.conf import settings
from django.core.management import call_command
settings.configure(INSTALLED_APPS=['shop'], DATABASES={'default': {'ENGINE': 'django.db.backends.postgresql', 'NAME': 'shop'}})
django.setup()
call_command('migrate', run_syncdb=True)`),
  sqlalchemy: buildPythonCommand(`
import models, sqlalchemy
models.Base.metadata.create_all(sqlalchemy.create_engine('postgresql+psycopg://'))`),
  rails: [
    'ruby',
    '-e',
    `require 'active_record'
ActiveRecord::Base.establish_connection(adapter: 'postgresql', database: 'shop')
ActiveRecord::MigrationContext.new('db/migrate', ActiveRecord::SchemaMigration).migrate
schema = ActiveRecord::SchemaDumper.dump(ActiveRecord::Base.connection, StringIO.new).string
File.write('schema.rb.txt', schema.gsub(/^ *#.*\\n/, '').lstrip)`,
  ],
};

const server = await DATABASE_SERVERS.postgres();
try {
  for (const [name, [program, ...args]] of Object.entries(BUILDS)) {
    server.reset();
    execFileSync(program!, args, { cwd: join(FIXTURES, name), env: { ...process.env, ...server.env } });
    writeFileSync(join(FIXTURES, name, 'clean.dump'), server.dump());
    console.log(`Recorded ${name}`);
  }
} finally {
  await server.stop();
}
