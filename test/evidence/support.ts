import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { runProgram } from '../../src/cli/program.ts';
import { openRepository, readSchema } from '../../src/evidence/index.ts';
import { systemClock } from '../../src/model/clock.ts';
import { describeDiagnostic } from '../../src/model/diagnostic.ts';
import { createTerminalStyle } from '../../src/report/terminal/style.ts';
import { createTempDirectory, readTree } from '../support/directories.ts';

export const NOW = new Date('2030-05-01T12:00:00Z');

export function readEvidenceFixture(name: string): Record<string, string> {
  return readTree(fileURLToPath(new URL(`fixtures/${name}`, import.meta.url)));
}

export function createTestRepository(files: Record<string, unknown>) {
  return openRepository({ directory: createTempDirectory(files), clock: systemClock(NOW) });
}

export function readSchemaFromFiles(files: Record<string, unknown>, options = {}) {
  return readSchema(createTestRepository(files), options);
}

/** The first source's tables, by name. */
export async function readTablesFromFiles(files: Record<string, unknown>, options = {}) {
  const { sources } = await readSchemaFromFiles(files, options);
  return Object.fromEntries(sources[0].tables.map((table) => [table.name, table]));
}

/** `name type` for each column, with `?` where it may be null. */
export function formatColumnSignatures(table): string[] {
  return table.columns.map(({ name, type, nullable }) => `${name}${nullable ? '?' : ''} ${type}`);
}

export function runGitCommand(directory: string, ...args: string[]): string {
  const identity = ['-c', 'user.name=ci', '-c', 'user.email=ci@example.com', '-c', 'commit.gpgsign=false'];
  return execFileSync('git', [...identity, ...args], { cwd: directory, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function createGitRepository(files: Record<string, unknown>): string {
  const directory = createTempDirectory(files);
  runGitCommand(directory, 'init', '-q');
  runGitCommand(directory, 'add', '.');
  runGitCommand(directory, 'commit', '-q', '--allow-empty', '-m', directory);
  return directory;
}

/** Runs `stocktake evidence` in this process. */
export async function runEvidenceCommand(
  cwd: string,
  args: string[],
  { home = '/nonexistent', now = NOW, prompter = null } = {},
) {
  const result = { code: 0, stdout: '', stderr: '', json: undefined };
  const writeStdout = (text) => {
    result.stdout += text;
  };
  const writeStderr = (text) => {
    result.stderr += `${text}\n`;
  };
  await runProgram(['evidence', ...args], {
    write: writeStdout,
    printStderr: writeStderr,
    print: (lines) => writeStdout(`${[lines].flat().join('\n')}\n`),
    printJson: (value) => {
      writeStdout(JSON.stringify(value));
      result.json = JSON.parse(JSON.stringify(value));
    },
    reportDiagnostics: (diagnostics) => diagnostics.map(describeDiagnostic).forEach(writeStderr),
    setExitCode: (code) => {
      result.code = code;
    },
    prompter,
    cwd,
    style: createTerminalStyle(false, 120),
    env: { PATH: process.env.PATH, EVENT4U_CONFIG_HOME: home },
    clock: systemClock(now),
  });
  return result;
}

export const EVIDENCE_REPORT_PATH = 'agents/memory/knowledge/session/evidence-report.md';

/** An installed npm package, and a file that uses it. */
export const INSTALLED_PACKAGE_FILES = {
  'package.json': { dependencies: { pay: '^2.0.0' } },
  '.gitignore': 'node_modules\n',
  'node_modules/pay/package.json': { name: 'pay', version: '2.1.0', exports: { '.': { types: './index.d.ts' } } },
  'node_modules/pay/README.md': 'Takes payments.',
  'node_modules/pay/index.d.ts':
    "export * from './client.js';\nexport declare function verify(body: string): boolean;\n",
  'node_modules/pay/client.d.ts': [
    'declare class Charges { create(): void }',
    'declare class Refunds {',
    '  create(): void;',
    '}',
    'export declare class Client { charges: Charges; refunds: Refunds; private sign(): void }',
    'export {};',
  ].join('\n'),
  'src/app.ts':
    "import { Client, verify } from 'pay';\nconst client = new Client();\nclient.refunds.create();\n// client.charges.create();\n",
};
