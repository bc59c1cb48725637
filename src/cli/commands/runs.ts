import type { Command } from 'commander';
import { DIRECTORY_ARGUMENT, JSON_FLAG } from '../flags.ts';
import type { Terminal } from '../terminal.ts';

export function defineRuns(program: Command, terminal: Terminal): void {
  program
    .command('runs')
    .description("list the workspace's runs and their status, newest first")
    .argument(...DIRECTORY_ARGUMENT)
    .option(...JSON_FLAG)
    .action(async (directory: string | undefined, { json }: { json?: boolean }) => {
      const [{ listRuns, resolveWorkspace }, { formatRunRows }] = await Promise.all([
        import('../../run/directory.ts'),
        import('../../report/terminal/runs.ts'),
      ]);
      const runs = listRuns(resolveWorkspace(directory));
      if (json) return terminal.printJson({ runs });
      terminal.print(
        runs.length > 0 ? formatRunRows(runs, terminal.clock.now()) : 'No runs yet. Start one with: stocktake discover',
      );
    });
}
