import type { Command } from 'commander';
import { JSON_FLAG } from '../flags.ts';
import type { Terminal } from '../terminal.ts';

export function defineDemo(program: Command, terminal: Terminal): void {
  program
    .command('demo')
    .description('see a summary and an HTML report of sample infrastructure, with no account')
    .option(...JSON_FLAG)
    .action(async ({ json }: { json?: boolean }) => {
      const [{ demo }, { printResult }] = await Promise.all([import('../../api/demo.ts'), import('../output.ts')]);
      const { result, workspace, report, now } = await demo();
      const { bold } = terminal.style.colours;
      if (!json)
        terminal.print([`${bold('Demo:')} Larkspur Outfitters, a synthetic company. Nothing is sent anywhere.`, '']);
      printResult(result, now, json && { workspace, report }, terminal);
      if (!json) terminal.print(['', `${bold('Report:')} ${report}`, `${bold('Workspace:')} ${workspace}`]);
    });
}
