import type { Command } from 'commander';
import { alignColumns, escapeControlCharacters } from '../../report/terminal/style.ts';
import { formatCount } from '../../text/format.ts';
import { DIRECTORY_ARGUMENT, JSON_FLAG, RUN_FLAG } from '../flags.ts';
import { addRunArgumentsToDiagnostic } from '../run-paths.ts';
import type { Terminal } from '../terminal.ts';

const CHECK_UNITS = { hashes: 'capture file', allowlist: 'call', schemas: 'artifact', memory: 'memory file' };

export function defineVerify(program: Command, terminal: Terminal): void {
  program
    .command('verify')
    .description('re-check a run from disk: hashes, allowlist, schemas and the hand-off gate')
    .argument(...DIRECTORY_ARGUMENT)
    .option(...RUN_FLAG)
    .option('--strict', 'also fail when the description of the workspace misses one of its gates')
    .option(...JSON_FLAG)
    .action(
      async (
        directory: string | undefined,
        { run, strict, json }: { run?: string; strict?: boolean; json?: boolean },
      ) => {
        const [{ verify }, { printHandoff }] = await Promise.all([
          import('../../api/verify.ts'),
          import('../output.ts'),
        ]);
        const result = verify({ directory, run, strict });
        const diagnostics = [...result.checks.flatMap(({ problems }) => problems), ...result.diagnostics];
        terminal.reportDiagnostics(
          diagnostics.map((diagnostic) => addRunArgumentsToDiagnostic(diagnostic, { directory, run })),
        );
        const rows = result.checks.map(({ name, checked, problems }) => [
          `  ${name}`,
          problems.length === 0 ? 'ok' : `FAILED, ${formatCount(problems.length, 'problem')}`,
          formatCount(checked, CHECK_UNITS[name]),
        ]);
        if (json) terminal.printJson(result);
        else terminal.print([`Run: ${escapeControlCharacters(result.run)}`, ...alignColumns(rows)]);
        // A run whose captures fail their checks must not be handed off, even with valid artifacts.
        if (result.handoff && (result.ok || !result.handoff.ok)) {
          printHandoff(result.handoff, json, terminal, { directory, run });
        }
        terminal.setExitCode(result.ok ? 0 : 1);
      },
    );
}
