import { execFileSync, spawn } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** A temporary server that listens on a Unix socket in a temporary directory, and on no TCP port. */
export interface DatabaseServer {
  /** Resets the server to an empty database. */
  reset(): void;
  run(sql: string): void;
  dump(): string;
  /** The connection settings for another program. */
  env?: Record<string, string>;
  stop(): Promise<void>;
}

const IS_ROOT = process.getuid?.() === 0;

function runCommand([program, ...args]: string[], input?: string): string {
  return execFileSync(program!, args, { input, encoding: 'utf8', stdio: 'pipe', cwd: tmpdir(), maxBuffer: 2 ** 28 });
}

function createServerDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'stocktake-db-'));
  // Neither server runs as root, so its own user must be able to write here.
  if (IS_ROOT) chmodSync(directory, 0o777);
  return directory;
}

async function startPostgres(): Promise<DatabaseServer> {
  const directory = createServerDirectory();
  const versionsDirectory = '/usr/lib/postgresql';
  const bin =
    process.env.PG_BIN ??
    (existsSync(versionsDirectory)
      ? join(versionsDirectory, readdirSync(versionsDirectory).sort().at(-1)!, 'bin')
      : '');
  const buildOwnerCommand = (tool: string): string[] => [
    ...(IS_ROOT ? ['runuser', '-u', 'postgres', '--'] : []),
    join(bin, tool),
    '-D',
    join(directory, 'data'),
  ];
  const clientArgs = ['-h', directory, '-U', 'app'];
  const runPsql = (database: string, sql: string) =>
    runCommand(['psql', ...clientArgs, '-qX', '-v', 'ON_ERROR_STOP=1', database], sql);
  runCommand([...buildOwnerCommand('initdb'), '-U', 'app', '-A', 'trust', '-E', 'UTF8', '--no-sync']);
  runCommand([
    ...buildOwnerCommand('pg_ctl'),
    '-w',
    '-l',
    join(directory, 'log'),
    '-o',
    `-k ${directory} -c listen_addresses= -c fsync=off -c timezone=UTC`,
    'start',
  ]);
  return {
    reset: () => void runPsql('postgres', 'DROP DATABASE IF EXISTS shop; CREATE DATABASE shop;'),
    env: { PGHOST: directory, PGUSER: 'app', PGDATABASE: 'shop' },
    run: (sql) => void runPsql('shop', sql),
    dump: () => runCommand([join(bin, 'pg_dump'), ...clientArgs, '--schema-only', 'shop']),
    async stop() {
      runCommand([...buildOwnerCommand('pg_ctl'), '-w', 'stop']);
      rmSync(directory, { recursive: true });
    },
  };
}

async function startMariadb(): Promise<DatabaseServer> {
  const directory = createServerDirectory();
  const socket = join(directory, 'socket');
  const settings = [
    '--no-defaults',
    `--datadir=${join(directory, 'data')}`,
    `--tmpdir=${directory}`,
    ...(IS_ROOT ? ['--user=mysql'] : []),
  ];
  const clientArgs = ['--no-defaults', `--socket=${socket}`, '--user=root', '--default-character-set=utf8mb4'];
  runCommand(['mariadb-install-db', ...settings, '--auth-root-authentication-method=normal', '--skip-test-db']);
  const server = spawn(
    'mariadbd',
    [...settings, `--socket=${socket}`, '--skip-networking', '--character-set-server=utf8mb4'],
    { stdio: 'ignore' },
  );
  const exited = new Promise((resolve) => server.on('exit', resolve));
  while (!existsSync(socket)) {
    if (server.exitCode !== null) throw new Error('mariadbd did not start');
    await setTimeout(200);
  }
  return {
    reset: () => void runCommand(['mariadb', ...clientArgs], 'DROP DATABASE IF EXISTS shop; CREATE DATABASE shop;'),
    run: (sql) => void runCommand(['mariadb', ...clientArgs, 'shop'], sql),
    dump: () => runCommand(['mariadb-dump', ...clientArgs, '--no-data', '--routines', '--skip-dump-date', 'shop']),
    async stop() {
      server.kill();
      await exited;
      rmSync(directory, { recursive: true });
    },
  };
}

async function startSqlite(): Promise<DatabaseServer> {
  const directory = createServerDirectory();
  const file = join(directory, 'shop.db');
  return {
    reset: () => rmSync(file, { force: true }),
    run: (sql) => void runCommand(['sqlite3', '-bail', file], sql),
    dump: () => runCommand(['sqlite3', file, '.schema']),
    stop: async () => rmSync(directory, { recursive: true }),
  };
}

export const DATABASE_SERVERS = { postgres: startPostgres, mariadb: startMariadb, sqlite: startSqlite };
