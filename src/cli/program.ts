import { Command, CommanderError } from 'commander';
import { StocktakeError } from '../model/diagnostic.ts';
import { TOOL } from '../model/package.ts';
import { escapeControlCharacters } from '../report/terminal/style.ts';
import { defineAllowlist } from './commands/allowlist.ts';
import { defineCapture } from './commands/capture.ts';
import { defineDemo } from './commands/demo.ts';
import { defineDiff } from './commands/diff.ts';
import { defineDiscover } from './commands/discover.ts';
import { defineEvidence } from './commands/evidence.ts';
import { defineParse } from './commands/parse.ts';
import { defineReport } from './commands/report.ts';
import { defineRuns } from './commands/runs.ts';
import { defineSpend } from './commands/spend.ts';
import { defineVerify } from './commands/verify.ts';
import { DIRECTORY_ARGUMENT } from './flags.ts';
import { addRunArguments, type RunPaths } from './run-paths.ts';
import type { Terminal } from './terminal.ts';

const COMMANDS = [
  defineDiscover,
  defineCapture,
  defineParse,
  defineSpend,
  defineReport,
  defineDiff,
  defineVerify,
  defineAllowlist,
  defineRuns,
  defineEvidence,
  defineDemo,
];

const HELP_EPILOG = `
Start with:
  stocktake demo         sample infrastructure, with no account
  stocktake discover     in your Terraform repository

Exit: 0 done; 1 failed; 2 bad usage or no consent; 3 --fail-on met by findings; 4 --fail-on met by gaps.`;

export async function runProgram(args: string[], terminal: Terminal): Promise<void> {
  const program = new Command(TOOL.name)
    .description('Counts what runs in Google Cloud, Heroku and OpenAI against what Terraform declares.')
    .version(TOOL.version)
    .addHelpText('after', HELP_EPILOG)
    .exitOverride()
    .showHelpAfterError('Add --help for the usage.')
    .configureOutput({
      writeOut: terminal.write,
      writeErr: (text) => terminal.printStderr(text.trimEnd()),
      // A mistyped flag is echoed, and its value may be a credential or a variable's value.
      outputError: (text, write) => write(text.replace(/(unknown option '[^'=]*)=.*'/, "$1'")),
    })
    .enablePositionalOptions();
  for (const defineCommand of COMMANDS) defineCommand(program, terminal);
  let runPaths: RunPaths = {};
  program.hook('preAction', (_, command) => {
    runPaths = getRunPaths(command);
  });

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return terminal.setExitCode(error.exitCode === 0 ? 0 : 2);
    if (!(error instanceof StocktakeError)) {
      // The stack alone: an error object can carry a request with its headers.
      terminal.printStderr(
        `${error instanceof Error ? error.stack : 'Unknown error'}\nThis is a bug in ${TOOL.name} ${TOOL.version}.`,
      );
      return terminal.setExitCode(1);
    }
    const message = addRunArguments(error.message.split('\n').map(escapeControlCharacters).join('\n'), runPaths);
    terminal.printStderr(`${error.exitCode === 130 ? '' : 'error: '}${message}`);
    terminal.setExitCode(error.exitCode);
  }
}

function getRunPaths(command: Command): RunPaths {
  const index = command.registeredArguments.findIndex((argument) => `[${argument.name()}]` === DIRECTORY_ARGUMENT[0]);
  return { directory: command.args[index], run: command.opts<RunPaths>().run };
}
