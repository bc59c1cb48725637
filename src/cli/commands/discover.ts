import type { Command } from 'commander';
import {
  addCaptureFlags,
  addParseFlags,
  addRunFlags,
  type CaptureFlags,
  DIRECTORY_ARGUMENT,
  type ParseFlags,
  toCaptureSettings,
  toParseOptions,
} from '../flags.ts';
import type { Terminal } from '../terminal.ts';

export function defineDiscover(program: Command, terminal: Terminal): void {
  const command = program
    .command('discover')
    .description('the main job: ask for consent, capture, compare with Terraform, summarise')
    .argument(...DIRECTORY_ARGUMENT);
  addParseFlags(addRunFlags(addCaptureFlags(command))).action(
    async (directory: string | undefined, flags: ParseFlags & CaptureFlags) => {
      const [{ discover, planDiscover }, { printParse, printPlans }] = await Promise.all([
        import('../../api/discover.ts'),
        import('../output.ts'),
      ]);
      const options = { ...toParseOptions(directory, flags, terminal), ...toCaptureSettings(flags, terminal) };
      if (flags.dryRun) return printPlans(await planDiscover(options), flags.json, terminal);
      await printParse(
        () => terminal.runInterruptible((signal) => discover({ ...options, signal })),
        { directory, run: flags.run, json: flags.json },
        terminal,
      );
    },
  );
}
