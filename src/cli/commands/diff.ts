import type { Command } from 'commander';
import { JSON_FLAG } from '../flags.ts';
import type { Terminal } from '../terminal.ts';

export function defineDiff(program: Command, terminal: Terminal): void {
  program
    .command('diff')
    .description('say what changed between two runs: findings, resources and spend')
    .argument('<OLD_RUN>', 'the older run directory')
    .argument('<NEW_RUN>', 'the newer run directory')
    .option(...JSON_FLAG)
    .action(async (oldRun: string, newRun: string, { json }: { json?: boolean }) => {
      const [{ diffRuns }, { formatRunDiffLines }, { formatTimeTitle }, { escapeControlCharacters }] =
        await Promise.all([
          import('../../api/diff.ts'),
          import('../../report/terminal/diff.ts'),
          import('../../report/formatting.ts'),
          import('../../report/terminal/style.ts'),
        ]);
      const diff = diffRuns(oldRun, newRun);
      terminal.reportDiagnostics(diff.diagnostics);
      if (json) return terminal.printJson(diff);
      terminal.print([
        `From ${escapeControlCharacters(oldRun)} (${formatTimeTitle(diff.old.generated_at)})`,
        `to   ${escapeControlCharacters(newRun)} (${formatTimeTitle(diff.new.generated_at)})`,
        ...formatRunDiffLines(diff, terminal.style),
      ]);
    });
}
