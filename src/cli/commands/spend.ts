import type { Command } from 'commander';
import type { BillingOptions } from '../../model/billing-options.ts';

import { addBillingFlags, pickBillingOptions } from '../billing-flags.ts';
import { collectFlagValues, DIRECTORY_ARGUMENT, JSON_FLAG, RUN_FLAG } from '../flags.ts';
import { addRunArguments } from '../run-paths.ts';
import type { Terminal } from '../terminal.ts';

interface SpendFlags extends BillingOptions {
  run?: string;
  fresh?: boolean;
  billing?: string[];
  month?: string;
  json?: boolean;
}

export function defineSpend(program: Command, terminal: Terminal): void {
  const command = program
    .command('spend')
    .description('total billing files and earlier captures by month, project and service, offline')
    .argument(...DIRECTORY_ARGUMENT)
    .option('--billing <FILE>', 'a billing export, in place of the search; repeats', collectFlagValues)
    .option('--month <YYYY-MM>', 'the month to profile (default: the latest complete one)');
  addBillingFlags(command)
    .option(...RUN_FLAG)
    .option('--fresh', 'start a new run')
    .option(...JSON_FLAG)
    .action(async (directory: string | undefined, flags: SpendFlags) => {
      const { run, fresh, billing, month } = flags;
      const { spend } = await import('../../api/spend.ts');
      const options = { directory, run, fresh, billing, month, billingOptions: pickBillingOptions(flags) };
      const result = await spend({ ...options, clock: terminal.clock });
      terminal.reportDiagnostics(result.diagnostics);
      if (flags.json) return terminal.printJson(result.artifacts.spendProfile);
      const { PROVIDER_PRESENTERS } = await import('../../providers/registry.ts');
      const { formatSpendReportLines } = await import('../../report/terminal/spend-report.ts');
      const runPaths = { directory, run, vendorMade: result.vendorMade };
      terminal.print(
        formatSpendReportLines(result, terminal.style, PROVIDER_PRESENTERS).map((line) =>
          addRunArguments(line, runPaths),
        ),
      );
    });
}
