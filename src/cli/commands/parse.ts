import type { Command } from 'commander';
import type { ParseResult } from '../../api/parse.ts';
import { createNotice } from '../../model/diagnostic.ts';
import { addParseFlags, addRunFlags, DIRECTORY_ARGUMENT, type ParseFlags, toParseOptions } from '../flags.ts';
import type { Terminal } from '../terminal.ts';

export function defineParse(program: Command, terminal: Terminal): void {
  const command = program
    .command('parse')
    .description('turn files and earlier captures into inventories and a drift report, offline')
    .argument(...DIRECTORY_ARGUMENT);
  addParseFlags(addRunFlags(command)).action(async (directory: string | undefined, flags: ParseFlags) => {
    const [{ parse }, { printParse }] = await Promise.all([import('../../api/parse.ts'), import('../output.ts')]);
    const { run, json } = flags;
    const { isRun } = await import('../../run/directory.ts');
    const isNew = run !== undefined && !flags.fresh && !isRun(run);

    async function runParse(): Promise<ParseResult> {
      const result = await parse(toParseOptions(directory, flags, terminal));
      // A mistyped path would otherwise look like a received capture that is empty.
      if (isNew)
        terminal.reportDiagnostics([
          createNotice(`--run ${run} held no live-capture/manifest.json, so it is a new run.`),
        ]);
      return result;
    }

    await printParse(runParse, { directory, run, json }, terminal);
  });
}
